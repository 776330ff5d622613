"""Checks that the runtime's files include only their own layer and those below it."""

import re
from collections.abc import Iterable
from pathlib import Path

from machine import ROOT

# From the top down, as in docs/architecture.md. Folders in one row may not include each other.
LAYERS = [
    ["compiler/driver"],
    [f"plugins-nextgen/{name}" for name in ("common", "amdgpu", "cuda", "host", "level_zero")],
    ["compiler", "device"],
    ["support"],
    ["gantry"],
]
DEPTHS = {folder: depth for depth, row in enumerate(LAYERS) for folder in row}
# Only the table leads to a vendor.
PLUGINS = {folder for folder in DEPTHS if re.match("plugins-nextgen/(?!common)", folder)}


def layer_of(path: Path) -> str | None:
    return next((str(folder) for folder in path.parents if str(folder) in DEPTHS), None)


def may_include(own: str, other: str | None) -> bool:
    if other is None:
        return False
    return other == own or (DEPTHS[other] > DEPTHS[own] and other not in PLUGINS)


def wrong_includes(files: Iterable[Path]) -> list[str]:
    """`files` are relative to the root."""
    found = []
    for path in files:
        if own := layer_of(path):
            for header in re.findall(r'^#include "(.+)"', (ROOT / path).read_text(), re.MULTILINE):
                is_beside = (ROOT / path.parent / header).exists()
                if not is_beside and not may_include(own, layer_of(Path(header))):
                    found.append(f"{path} includes {header}, which is not below {own}/")
    return found
