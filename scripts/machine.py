"""Where things are on this machine, which cards it has, and running a command on it."""

import json
import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from harness.toolchain import LLVM_TOOLS

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
CORES = len(os.sched_getaffinity(0))

Command = Sequence[str | Path]


def capture(command: Command, environment: Mapping[str, str] | None = None) -> tuple[int, str]:
    """A command's exit status, and all that it printed."""
    done = subprocess.run(
        command,
        cwd=ROOT,
        env={**os.environ, **(environment or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    return done.returncode, done.stdout


def cards() -> dict[str, str]:
    """The chip of the first card of each target that is present."""
    found = {}
    for target, tool in (("amdgpu", "amdgpu-arch"), ("cuda", "nvptx-arch")):
        if not (LLVM_TOOLS / tool).exists():  # --list installs nothing
            continue
        listing = subprocess.run([LLVM_TOOLS / tool], capture_output=True, text=True)
        if listing.returncode == 0 and listing.stdout.split():
            found[target] = listing.stdout.split()[0]
    return found


def intel_cards() -> dict[str, str]:
    """As `cards`. LLVM has no tool for these, so the plugin is asked, if it has been built."""
    tool = BUILD / "bin/gantry-info"
    if not tool.exists():
        return {}
    environment = {**os.environ, "GANTRY_PLUGINS": "level_zero"}
    listing = subprocess.run([tool, "--json"], env=environment, capture_output=True, text=True)
    found = listing.returncode == 0 and json.loads(listing.stdout)["devices"]
    return {"level_zero": "spirv64"} if found else {}


def version() -> str:
    return subprocess.check_output([ROOT / "dev", "--version"], text=True).strip()
