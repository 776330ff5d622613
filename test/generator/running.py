"""Runs a built program on one target, and judges what it did."""

import os
import signal
import subprocess
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

SHOWN_LINES = 6


@dataclass(frozen=True)
class Failure:
    kind: str  # a shrunk program must fail in the same way
    detail: str = ""


@dataclass(frozen=True)
class Target:
    """An architecture, as --offload-arch names it, and what runs it.

    That is a simulator unless `place` is "card", or an OpenCL driver of set-up's, such as
    "opencl-pocl". One of GANTRY_OPENCL_ALLOC's values may follow that, after a colon.
    """

    arch: str
    place: str = ""

    @classmethod
    def parse(cls, name: str) -> "Target":
        arch, _, place = name.partition(":")
        return cls(arch, place)

    def __str__(self) -> str:
        return f"{self.arch}:{self.place}" if self.place else self.arch

    @property
    def simulated(self) -> bool:
        return not self.place and self.arch.startswith(("gfx", "spirv"))

    @property
    def plugin(self) -> str:
        plugins = {"gf": "amdgpu", "sp": "level_zero", "sm": "cuda"}
        return "opencl" if self.place.startswith("opencl") else plugins.get(self.arch[:2], "host")

    def settings(self, folder: Path) -> dict[str, str]:
        """What a driver builds is kept in the folder, for the program's run on the next target."""
        if self.plugin != "opencl":
            return {"GANTRY_PLUGINS": self.plugin, "GANTRY_MODULE_CACHE": "off"}
        driver, _, alloc = self.place.partition(":")
        deps = Path(os.environ.get("GANTRY_DEPS_DIR", Path.home() / ".cache/gantry"))
        return {
            "GANTRY_PLUGINS": self.plugin,
            "GANTRY_MODULE_CACHE": str(folder / "modules"),
            "GANTRY_OPENCL_ALLOC": alloc,
            "OCL_ICD_VENDORS": str(deps / driver / "vendors"),
            "POCL_CACHE_DIR": str(folder / "pocl"),
        }


def execute(
    command: Sequence[str | Path], folder: Path, seconds: int, settings: Mapping[str, str]
) -> tuple[int | None, str, str]:
    """The exit status, which is None after a hang, the output and the errors."""
    with subprocess.Popen(
        command,
        cwd=folder,
        env={**os.environ, **settings},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            output, errors = process.communicate(timeout=seconds)
            return process.returncode, output, errors
        except subprocess.TimeoutExpired:
            return None, "", ""
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)


def difference(expected: str, output: str) -> Failure | None:
    wanted, got = Counter(expected.splitlines()), Counter(output.splitlines())
    if wanted == got:
        return None
    missing, extra = list((wanted - got).elements()), list((got - wanted).elements())
    lines = [f"{len(missing)} lines are missing, and {len(extra)} are unexpected"]
    lines += [f"- {line}" for line in missing[:SHOWN_LINES]]
    lines += [f"+ {line}" for line in extra[:SHOWN_LINES]]
    return Failure("wrong result", "\n".join(lines))


def doubt(witnessed: list[str]) -> Failure | None:
    """Reads the lines of test/lit/harness/witness.c."""
    for line in witnessed:
        event, _, path = line.partition(" ")
        if event == "library" and b"GANTRY_PLUGINS" not in Path(path).read_bytes():
            return Failure("not Gantry's library", path)
    if "launched" not in witnessed or "declined" in witnessed:
        return Failure("not run on the device")
    return None


@dataclass(frozen=True)
class Runner:
    witness: Path
    seconds: int
    build: Path | None = None  # has the simulators

    def run(self, program: Path, target: Target, expected: str) -> Failure | None:
        command: list[str | Path] = []
        if target.simulated:
            assert self.build
            command = [self.build / "bin/gantry-sim", target.plugin]
            command += ["--arch", target.arch, "--"] if target.plugin == "amdgpu" else ["--"]
        command += ["env", f"LD_PRELOAD={self.witness}", program]
        with tempfile.NamedTemporaryFile("r") as log:
            settings = {
                "OMP_TARGET_OFFLOAD": "mandatory",
                **target.settings(program.parent),
                "WITNESS_LOG": log.name,
                # The CPU device has more threads than there are cores, so none should spin.
                "KMP_BLOCKTIME": "0",
            }
            status, output, errors = execute(command, program.parent, self.seconds, settings)
            witnessed = log.read().splitlines()
        if status is None:
            return Failure("hang", f"no end after {self.seconds} s")
        if status:
            return Failure("crash", f"status {status}\n{errors}")
        return doubt(witnessed) or difference(expected, output)
