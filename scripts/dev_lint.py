"""Checks the format and the layers, and runs clang-tidy, shellcheck and mypy."""

import argparse
import hashlib
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from harness.toolchain import DEPS
from layers import wrong_includes
from machine import BUILD, CORES, ROOT, version
from report import Outcome, Report, Step
from suites import capture

C_SUFFIXES = (".c", ".cpp", ".cu", ".h")
TIDY = "clang-tidy-22"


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


def included_files() -> dict[str, list[Path]]:
    """For each object, the files that the compiler read to build it."""
    listing = subprocess.check_output(["ninja", "-C", BUILD, "-t", "deps"], text=True)
    blocks = [block.splitlines() for block in listing.split("\n\n") if block.strip()]
    return {
        lines[0].partition(": #deps")[0]: [BUILD / line.strip() for line in lines[1:]]
        for lines in blocks
    }


@cache
def digest_of(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


def clang_tidy() -> Outcome:
    """Skips a file that has passed with the same command, settings and included text."""
    database = json.loads((BUILD / "compile_commands.json").read_text())
    commands = {Path(entry["file"]): entry["command"] for entry in database}
    included = included_files()
    tool = subprocess.check_output([TIDY, "--version"])
    passes = DEPS / "lint"
    passes.mkdir(parents=True, exist_ok=True)

    def check(source: Path) -> Outcome:
        command = commands[source]
        read = included.get(command.partition(" -o ")[2].split()[0], [])
        settings = [folder / ".clang-tidy" for folder in source.parents]
        digest = hashlib.sha256(tool + command.replace(str(ROOT), "").encode())
        for path in [source, *read, *settings]:
            digest.update(digest_of(path) if path.exists() else b"")
        record = passes / digest.hexdigest()

        status, output = 0, ""
        if not record.exists():
            status, output = capture([TIDY, "--quiet", "-p", BUILD, source])
        if status == 0 and read:
            record.touch()
        return Outcome.of(str(source.relative_to(ROOT)), status, output)

    total = Outcome()
    ours = [ROOT / path for path in sources() if ROOT / path in commands]
    with ThreadPoolExecutor(CORES) as pool:
        for outcome in pool.map(check, ours):
            total.add(outcome)
    # One linter counts as one test, however many files it reads.
    total.passed = 0 if total.failures else 1
    return total


def steps() -> list[Step]:
    return [
        Step("lint clang-format", lambda: clang_format("--dry-run", "--Werror")),
        Step("lint layers", layers),
        Step("lint shellcheck", shellcheck),
        Step("lint mypy", mypy),
        Step("lint clang-tidy", clang_tidy),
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
