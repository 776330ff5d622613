"""Puts Fortran procedures into modules, and those into files."""

import textwrap

from generator import model
from generator.fortran import expressions

Lines = list[str]

WIDTH = 100
PRELUDE = """#ifndef _OPENMP
#define omp_is_initial_device() .false.
#define omp_lock_kind 8
#endif""".splitlines()
PROGRAM = ["program generated", "  use main", "  call run(command_argument_count())", "end program"]


def nested(head: str, lines: Lines, end: str) -> Lines:
    return [head, *(f"  {line}" for line in lines), end]


def continued(line: str) -> str:
    code = line.lstrip()
    margin = line[: -len(code)]
    onward = margin + ("!$omp & " if code.startswith("!$omp") else "    ")
    pieces = textwrap.wrap(
        line, WIDTH - 2, subsequent_indent=onward, break_long_words=False, break_on_hyphens=False
    )
    return " &\n".join(pieces)


def module(name: str, used: list[str], definitions: Lines, procedures: Lines) -> Lines:
    head = ["!$ use omp_lib", *(f"use {each}" for each in used), "implicit none", *definitions]
    return nested(f"module {name}", head, "contains") + nested("", procedures, "end module")[1:]


def support(code: str) -> dict[str, Lines]:
    """The module of the types and the functions that the code names, if it names any."""
    kinds = [kind for kind in model.STRUCTS if kind in code]
    types = [line for kind in kinds for line in expressions.struct_definition(kind)]
    functions = [line for kind in kinds for line in expressions.struct_functions(kind)]
    functions += expressions.RECURSE * ("recurse" in code)
    return {"support": module("support", [], types, functions)} if functions else {}


def files_of(procedures: dict[str, Lines]) -> dict[str, str]:
    """Takes the procedures of each module."""
    code = "\n".join(line for lines in procedures.values() for line in lines)
    # Flang cannot parse uses_allocators, which is the other way to allow an allocate clause.
    requires = ["!$omp requires dynamic_allocators"] * ("_mem_alloc" in code)
    units = support(code)
    for name in ("other", "main"):
        if name in procedures:
            units[name] = PRELUDE + module(name, list(units), requires, procedures[name])
    units["main"] += PROGRAM
    return {f"{name}.F90": "\n".join([*map(continued, each), ""]) for name, each in units.items()}
