"""How a program of each language is chosen, written and built."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from generator.c import text as c_text
from generator.c.dialect import CChooser
from generator.choice import Chooser
from generator.fortran import text as fortran_text
from generator.fortran.choice import FortranChooser
from generator.model import Program
from generator.sequences import c_text as c_sequences
from generator.sequences import fortran_text as fortran_sequences
from generator.sequences import model as sequences

Commands = list[list[str]]
AnyProgram = Program | sequences.Sequence


@dataclass(frozen=True)
class Language:
    chooser: type[Chooser]
    sources_of: Callable[[Program], dict[str, str]]
    sequence_sources_of: Callable[[sequences.Sequence], dict[str, str]]
    serial: str  # the reference's compiler
    driver: str  # Gantry's
    commands: Callable[[list[str], Sequence[str], str], Commands]


def one_command(compiler: list[str], sources: Sequence[str], output: str) -> Commands:
    return [[*compiler, *sources, "-o", output]]


def c_commands(compiler: list[str], sources: Sequence[str], output: str) -> Commands:
    twice = c_text.TWICE
    copies = (1, 2) if twice in sources else ()
    compiles = [[*compiler, f"-DCOPY={n}", "-c", twice, "-o", f"copy{n}.o"] for n in copies]
    inputs = [name for name in sources if name != twice] + [f"copy{n}.o" for n in copies]
    return compiles + one_command(compiler, inputs, output)


FLANG = os.environ.get("GANTRY_FLANG", "flang-22")
LANGUAGES = {
    "c": Language(
        CChooser, c_text.sources_of, c_sequences.sources_of, "cc", "gantry-cc", c_commands
    ),
    "fortran": Language(
        FortranChooser,
        fortran_text.sources_of,
        fortran_sequences.sources_of,
        FLANG,
        "gantry-flang",
        one_command,
    ),
}


def language_of(program: AnyProgram) -> Language:
    return LANGUAGES[program.dialect.name if isinstance(program, Program) else program.language]


def sources_of(program: AnyProgram) -> dict[str, str]:
    """The text of each file, by name, in the order of compilation."""
    if isinstance(program, Program):
        return language_of(program).sources_of(program)
    return language_of(program).sequence_sources_of(program)
