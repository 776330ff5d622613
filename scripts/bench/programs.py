"""The programs in bench/: what each is built from, which columns it fills, and how it is run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path


@dataclass(frozen=True)
class Program:
    name: str
    source: str  # under bench/, beside the targets.tsv of its rows
    groups: tuple[str, ...]  # with several, it takes the chosen ones as arguments
    columns: tuple[str, ...]
    twin: str = ""  # the source of the native column
    helper: str = ""  # the source of a program that it starts, which is built beside it
    defines: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ()
    one_core: bool = False

    def binary(self, folder: Path, column: str) -> Path:
        return folder / f"{self.name}.{'stock' if column == 'drop-in' else column}"

    def arguments_for(self, groups: Sequence[str]) -> list[str]:
        if len(self.groups) == 1:
            return list(self.arguments)
        return [group for group in groups if group in self.groups]


YARDSTICK = Program(
    "yardstick",
    "yardstick/openmp.cpp",
    ("launch", "copy", "alloc", "kernels", "tasks"),
    ("gantry", "drop-in", "stock", "native"),
    twin="yardstick/native.cu",
)
COSTS = Program(
    "costs",
    "cpu-device/costs.cpp",
    ("start", "launch", "mappings", "mapper"),
    ("gantry", "stock"),
    helper="cpu-device/start.c",
)
APPS = [
    Program(
        name, f"apps/{name}.cpp", ("apps",), ("gantry", "stock", "native"), twin=f"apps/{name}.cu"
    )
    for name in ("cg", "stencil", "pipeline")
]
PATTERNS = [
    Program(
        name,
        f"patterns/{name}.c",
        ("patterns",),
        ("gantry", "stock", "native"),
        twin=f"patterns/{name}.cu",
    )
    for name in (
        "private_arrays",
        "short_kernels",
        "uneven_lookups",
        "row_statistics",
        "collapsed_difference",
        "many_teams_reduction",
    )
]
HIP = Program("hip", "hip/calls.cu", ("hip",), ("gantry", "native"), twin="hip/calls.cu")
# No stock column: its mappers would take minutes at these sizes.
SIZES = Program("sizes", "scaling/sizes.cpp", ("scaling",), ("gantry",))
SCALING = [SIZES] + [
    replace(SIZES, name=f"kernels-{n}", source="scaling/kernels.cpp", defines=(f"-DKERNELS={n}",))
    for n in (20, 200)
]
ANY_GUARD = Program("guards", "guards/guards.cpp", ("guards",), ("gantry", "stock"))
GUARDS = [
    replace(ANY_GUARD, arguments=("one_core",), one_core=True),
    replace(ANY_GUARD, arguments=("light_then_heavy", "small_table", "waits")),
]

ON_A_GPU = [YARDSTICK, *APPS, *PATTERNS, HIP, *SCALING, *GUARDS]
SMALL_APPS = [replace(app, columns=("gantry", "stock"), arguments=("small",)) for app in APPS]
ON_THE_CPU = [COSTS, *SMALL_APPS, *SCALING]


def chosen(target: str, groups: Sequence[str]) -> list[Program]:
    """The programs that have rows in these groups. No groups means all of them."""
    programs = ON_THE_CPU if target == "host" else ON_A_GPU
    known = dict.fromkeys(group for program in programs for group in program.groups)
    for group in groups:
        if group not in known:
            raise SystemExit(f"error: {target} has no group '{group}', only {', '.join(known)}")
    return [program for program in programs if not groups or set(groups) & set(program.groups)]
