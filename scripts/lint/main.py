"""Checks the format and the layers, and runs clang-tidy, shellcheck and mypy."""

import argparse
import subprocess
import sys
from functools import cache
from pathlib import Path

from lint import tidy
from lint.layers import wrong_includes
from machine import BUILD, ROOT, capture, version
from report import Outcome, Report, Step

C_SUFFIXES = (".c", ".cpp", ".cu", ".h", ".hip")


@cache
def sources() -> list[Path]:
    """Every file that git tracks or would track, relative to the root."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(listing, cwd=ROOT, text=True).split("\0")
    return [Path(name) for name in sorted(set(names)) if (ROOT / name).is_file()]


def clang_format(*options: str) -> Outcome:
    files = [path for path in sources() if path.suffix in C_SUFFIXES]
    return Outcome.of("try ./dev lint --fix", *capture(["clang-format-22", *options, *files]))


def layers() -> Outcome:
    wrong = wrong_includes(path for path in sources() if path.suffix in C_SUFFIXES)
    return Outcome.of("layers", len(wrong), "\n".join(wrong))


def shellcheck() -> Outcome:
    def is_shell(path: Path) -> bool:
        with (ROOT / path).open("rb") as file:
            first = file.readline(80).strip()
        return first.startswith(b"#!") and first.endswith(b"sh")

    return Outcome.of("shellcheck", *capture(["shellcheck", *filter(is_shell, sources())]))


def mypy() -> Outcome:
    files = [path for path in sources() if path.suffix == ".py" and path.name != "lit.cfg.py"]
    return Outcome.of("mypy", *capture(["mypy", "--strict", "--cache-dir", BUILD / "mypy", *files]))


def steps() -> list[Step]:
    return [
        Step("lint clang-format", lambda: clang_format("--dry-run", "--Werror")),
        Step("lint layers", layers),
        Step("lint shellcheck", shellcheck),
        Step("lint mypy", mypy),
        Step("lint clang-tidy", lambda: tidy.check_all(sources())),
    ]


def main() -> int:
    parser = argparse.ArgumentParser("./dev lint", description=__doc__)
    parser.add_argument("--fix", action="store_true", help="reformat the sources first")
    parser.add_argument("--version", action="version", version=version())
    if parser.parse_args().fix:
        clang_format("-i")
    with (BUILD / "test/failures.log").open("w") as log:
        report = Report(log)
        for step in steps():
            report.run(step)
        return report.finish()


if __name__ == "__main__":
    sys.exit(main())
