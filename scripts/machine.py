"""Where things are on this machine, and which cards it has."""

import os
import subprocess
from pathlib import Path

from harness.toolchain import LLVM_TOOLS

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
CORES = len(os.sched_getaffinity(0))


def cards() -> dict[str, str]:
    """The chip of the first card of each target that is present."""
    found = {}
    for target, tool in (("amdgpu", "amdgpu-arch"), ("cuda", "nvptx-arch")):
        listing = subprocess.run([LLVM_TOOLS / tool], capture_output=True, text=True)
        if listing.returncode == 0 and listing.stdout.split():
            found[target] = listing.stdout.split()[0]
    return found


def version() -> str:
    return subprocess.check_output([ROOT / "dev", "--version"], text=True).strip()
