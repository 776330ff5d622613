"""On gfx942, no pattern has more scratch than its twin, or fewer waves in flight.

It compiles each twin as a kernel with gantry-rtc, and reads both code objects' metadata.
"""

import re
import struct
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bench.programs import PATTERNS, Program
from harness.toolchain import LLVM_TOOLS
from machine import BUILD, ROOT

CHIP = "gfx942"
EM_AMDGPU = 224
# The block with which each twin is launched.
TWIN_THREADS = {
    "private_arrays": 256,
    "short_kernels": 128,
    "uneven_lookups": 128,
    "row_statistics": 128,
    "collapsed_difference": 256,
    "many_teams_reduction": 256,
}
# Gantry's team, unless the kernel allows only fewer.
USUAL_THREADS = 256


def round_up(number: int, granule: int) -> int:
    return -(-number // granule) * granule


@dataclass(frozen=True)
class Kernel:
    name: str
    registers: int  # vector ones, with the accumulators
    scalar_registers: int
    scratch: int
    has_dynamic_stack: bool
    shared: int
    most_threads: int

    def waves(self, threads: int) -> int:
        """How many one compute unit holds: it has 64 KiB of shared memory, and four SIMDs."""
        each = min(8, 512 // round_up(max(self.registers, 1), 8), 800 // self.scalar_registers)
        in_block = round_up(threads, 64) // 64
        blocks = min(4 * each // in_block, 65536 // round_up(max(self.shared, 1), 512))
        return blocks * in_block


def code_object_in(path: Path) -> bytes:
    """It runs on to the end of the file, which a reader of ELF does not mind."""
    contents = path.read_bytes()
    starts = (found.start() for found in re.finditer(b"\x7fELF", contents))
    start = next(at for at in starts if struct.unpack_from("<H", contents, at + 18)[0] == EM_AMDGPU)
    return contents[start:]


def read_kernel(metadata: str) -> Kernel:
    fields = dict(re.findall(r"^    \.(\w+): +(\S+)$", metadata, re.MULTILINE))
    return Kernel(
        name=fields["name"],
        registers=int(fields["vgpr_count"]),
        scalar_registers=int(fields["sgpr_count"]),
        scratch=int(fields["private_segment_fixed_size"]),
        has_dynamic_stack=fields["uses_dynamic_stack"] == "true",
        shared=int(fields["group_segment_fixed_size"]),
        most_threads=int(fields["max_flat_workgroup_size"]),
    )


def build_kernel(command: list[str | Path], output: Path) -> Kernel:
    options: list[str | Path] = [f"--offload-arch={CHIP}", "-O3", f"-I{ROOT}", "-o", output]
    subprocess.run([*command, *options], check=True)
    image = output.with_suffix(".hsaco")
    image.write_bytes(code_object_in(output))
    notes = subprocess.check_output([LLVM_TOOLS / "llvm-readelf", "--notes", image], text=True)
    listed = notes.partition("amdhsa.kernels:")[2].partition("\namdhsa.")[0]
    kernels = [read_kernel(each) for each in listed.split("\n  - ")[1:]]
    # Beside the pattern's own, there is the region that proves that a device ran it.
    (kernel,) = (each for each in kernels if not re.search(r"_report_l|^amdgcn\.", each.name))
    return kernel


def compare(pattern: Program, folder: Path) -> bool:
    sources, tools = ROOT / "bench", BUILD / "bin"
    ours = build_kernel([tools / "gantry-cc", sources / pattern.source, "-lm"], folder / "program")
    twin = build_kernel([tools / "gantry-rtc", sources / pattern.twin], folder / "twin")
    our_waves = ours.waves(min(ours.most_threads, USUAL_THREADS))
    twin_waves = twin.waves(TWIN_THREADS[pattern.name])
    holds = (
        ours.scratch <= twin.scratch
        and ours.has_dynamic_stack <= twin.has_dynamic_stack
        and our_waves >= twin_waves
    )
    pairs = [
        (ours.registers, twin.registers),
        (ours.shared, twin.shared),
        (ours.scratch, twin.scratch),
        (our_waves, twin_waves),
    ]
    cells = "".join(f"{f'{left} / {right}':>14}" for left, right in pairs)
    print(f"{pattern.name:<22}{cells}  {'' if holds else 'WORSE'}".rstrip(), flush=True)
    return holds


def main() -> int:
    headings = "".join(f"{name:>14}" for name in ("registers", "shared", "scratch", "waves"))
    print(f"{'pattern / twin':<22}{headings}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        verdicts = [compare(pattern, Path(folder)) for pattern in PATTERNS]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
