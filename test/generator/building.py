"""Compiles a program: serially for its reference, and with Gantry for the devices."""

import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from generator.languages import AnyProgram, language_of, sources_of
from generator.running import Failure, execute

WITNESS_SOURCE = Path(__file__).resolve().parents[1] / "lit/harness/witness.c"
BUILD_SECONDS = 120


def build_witness(folder: Path) -> Path:
    library = folder / "witness.so"
    options = ["-shared", "-fPIC", "-s", f"-I{WITNESS_SOURCE.parents[3] / 'include'}"]
    subprocess.run(["cc", *options, WITNESS_SOURCE, "-o", library], check=True)
    return library


def write_sources(program: AnyProgram, folder: Path) -> None:
    for name, text in sources_of(program).items():
        (folder / name).write_text(text)


def run_commands(steps: list[list[str]], folder: Path) -> Failure | None:
    for command in steps:
        status, _, errors = execute(command, folder, BUILD_SECONDS, {})
        if status is None:
            return Failure("build hangs")
        if status:
            telling = re.findall(r"(?im)^.*(?:error|undefined).*$", errors)
            return Failure("build fails", "\n".join(telling[:4]) or errors)
    return None


def reference(program: AnyProgram, folder: Path) -> str | Failure:
    """What the program prints without OpenMP."""
    language = language_of(program)
    steps = language.commands([language.serial, "-O0", "-w"], list(sources_of(program)), "serial")
    if failure := run_commands(steps, folder):
        return Failure("the reference does not build", failure.detail)
    status, output, errors = execute([folder / "serial"], folder, BUILD_SECONDS, {})
    return output if status == 0 else Failure("the reference fails", errors)


@dataclass(frozen=True)
class Compiler:
    build: Path
    clang: str

    def commands(self, program: AnyProgram, archs: Sequence[str], output: str) -> list[list[str]]:
        language, sources = language_of(program), sources_of(program)
        driver = ["env", f"GANTRY_CLANG=clang-{self.clang}", f"{self.build}/bin/{language.driver}"]
        driver += [f"--offload-arch={','.join(archs)}", f"-O{program.level}", "-w"]
        steps = language.commands(driver, list(sources), output)
        if any("_Complex" in text for text in sources.values()):
            # The host's atomics on these are calls, and a GPU machine may lack the shared library.
            steps[-1].append("-l:libatomic.a")
        return steps

    def compile(self, program: AnyProgram, archs: Sequence[str], output: Path) -> Failure | None:
        return run_commands(self.commands(program, archs, output.name), output.parent)
