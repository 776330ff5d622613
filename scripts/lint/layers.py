"""Checks that each of the product's files includes only its own folder and those below it."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from machine import ROOT


def stack(parent: str, folders: str) -> list[list[str]]:
    return [[f"{parent}/{folder}"] for folder in folders.split()]


def side_by_side(parent: str, folders: str) -> list[list[str]]:
    return [[f"{parent}/{folder}" for folder in folders.split()]]


# From the top down, as in docs/architecture.md. Folders in one row may not include each other.
LAYERS = [
    [f"utils/gantry-{tool}" for tool in "cc hipcc info link rtc run sim".split()],
    *stack("libomptarget", "api nowait constructs devices tasks images mapping ompt"),
    *stack("libomptarget", "diagnostics abi"),
    *stack("runtime", "api objects observers process"),
    *stack("plugins-nextgen/common", "modules devices launch copies queues memory table output"),
    *side_by_side("plugins-nextgen", "amdgpu cuda host level_zero opencl"),
    ["simulators"],
    ["compiler/driver", "compiler/plugin", "compiler/flang/actions"],
    *side_by_side("compiler/flang", "device host"),
    ["compiler/flang/ir"],
    *side_by_side("compiler/passes", "fortran host images kernels link spirv"),
    *stack("compiler/passes", "openmp ir"),
    ["compiler/passes"],
    ["compiler/client", "compiler/language", "compiler/marks"],
    *stack("device", "fortran openmp libc base arch interface"),
    ["support/plugin"],
    *side_by_side("support", "images system"),
    ["support"],
    ["hip"],
    ["include/gantry"],
]
DEPTHS = {folder: depth for depth, row in enumerate(LAYERS) for folder in row}
NOT_THE_PRODUCT = ("bench", "examples", "test")

# What else may include these folders, whatever lies above them.
INCLUDED_ONLY_BY = {
    # Only the table leads to a vendor.
    r"plugins-nextgen/(?!common)": (),
    # None of these belongs in a user's process.
    r"simulators": ("utils/gantry-sim",),
    r"compiler/(driver|passes)": ("compiler", "utils"),
    r"compiler/passes/": ("compiler/passes",),  # these need LLVM, unlike the headers above them
    r"compiler/marks": ("compiler/passes/", "compiler/plugin", "compiler/flang"),
    r"compiler/flang": ("compiler/flang",),
    r"compiler/language": (),
    r"device/(?!interface)": ("device", "compiler/language"),
}
SLOTS = set(re.findall(r"\(\*(\w+)\)\(", (ROOT / "include/gantry/plugin.h").read_text()))


def layer_of(path: Path) -> str | None:
    return next((str(folder) for folder in path.parents if str(folder) in DEPTHS), None)


def may_include(own: str, other: str | None) -> bool:
    if other is None or other == own:
        return other == own
    limits = [users for folders, users in INCLUDED_ONLY_BY.items() if re.match(folders, other)]
    return DEPTHS[other] > DEPTHS[own] and all(own.startswith(users) for users in limits)


def faults_of(path: Path, text: str) -> Iterator[str]:
    own = layer_of(path)
    if own is None:
        yield f"{path} is in no layer; add its folder to scripts/lint/layers.py"
        return
    for header in re.findall(r'^#include "(.+)"', text, re.MULTILINE):
        places = [path.parent / header, Path("include") / header, Path(header)]
        found = next((place for place in places if (ROOT / place).exists()), Path(header))
        if not may_include(own, layer_of(found)):
            yield f"{path} includes {header}, which {own}/ may not use"
    if own.startswith(("libomptarget", "runtime", "utils")):
        for slot in SLOTS.intersection(re.findall(r"\btable\(\)\.(\w+)", text)):
            yield f"{path} uses the plugin's slot {slot}, as only plugins-nextgen/common/ may"


def wrong_includes(files: Iterable[Path]) -> list[str]:
    """`files` are relative to the root."""
    product = [path for path in files if path.parts[0] not in NOT_THE_PRODUCT]
    return [fault for path in product for fault in faults_of(path, (ROOT / path).read_text())]
