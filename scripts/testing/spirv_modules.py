"""Shows the lit suite's SPIR-V modules to Khronos's validator and to Intel's GPU compiler."""

import shutil
import struct
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from harness.configuration import Configuration
from harness.toolchain import DEPS, GANTRY_LINK
from machine import BUILD, CORES, Command, capture
from report import Outcome, Step
from testing.suites import missing, run_lit

CONFIGURATION = Configuration.from_parameters({"target": "level_zero-sim"})
VALIDATOR = DEPS / "spirv-tools/bin/spirv-val"
OCLOC: Command = [
    *("timeout", "600", "ocloc", "compile", "-q", "-spirv_input", "-device", "pvc"),
    *("-options", "-cl-std=CL2.0 -cl-take-global-address"),
]

# The tests whose modules plain ./dev test checks.
SAMPLE = r":: (spirv/(language|waits)|launch/reductions|api/compiled_kernels)\."

NO_CLOCK = "22.43 lacks SPV_KHR_shader_clock, for omp_get_wtime"

# By tool and program, why it refuses that program's module. An entry that no longer holds fails.
EXCEPTIONS: dict[tuple[str, str], str] = {
    ("ocloc", "deferral/fortran.f90.tmp"): NO_CLOCK,
    ("ocloc", "deferral/observers.cpp.tmp"): NO_CLOCK,
    ("ocloc", "deferral/observers.cpp.tmp.lto"): NO_CLOCK,
    ("ocloc", "deferral/shared_data.c.tmp"): NO_CLOCK,
    ("ocloc", "device/parallel.cpp.tmp"): NO_CLOCK,
}

ELF_MAGIC = b"\x7fELF"
SPIRV_MAGIC = b"\x03\x02\x23\x07"
SAVED_COMPILATION_MAGIC = b"GANTRYKC"
INTEL_GPU = 205


def modules_in(program: bytes) -> Iterator[bytes]:
    """Clang wraps each module in a section of an ELF file, and that in the program's data."""
    if program.startswith(SAVED_COMPILATION_MAGIC):
        (size,) = struct.unpack_from("<32xQ", program)
        if (module := program[40 : 40 + size]).startswith(SPIRV_MAGIC):
            yield module
        return
    start = 0
    while (start := program.find(ELF_MAGIC, start + 1)) > 0:
        image = memoryview(program)[start:]
        machine, table, entry_bytes, count = struct.unpack_from("<18xH20xQ10xHH", image)
        for index in range(count if machine == INTEL_GPU else 0):
            offset, size = struct.unpack_from("<24xQQ", image, table + index * entry_bytes)
            if image[offset : offset + len(SPIRV_MAGIC)] == SPIRV_MAGIC:
                yield bytes(image[offset : offset + size])


def exported_modules(export: Path) -> dict[bytes, str]:
    """Each distinct module of the programs in `export`, with a name such as launch/teams.c.tmp."""
    outputs = BUILD / "test/lit" / CONFIGURATION.name
    modules: dict[bytes, str] = {}
    for key in sorted(outputs.rglob("*.key")):
        program = export / CONFIGURATION.build_name / key.read_text()
        name = str(key.relative_to(outputs).with_suffix("")).replace("Output/", "")
        for module in modules_in(program.read_bytes()) if program.exists() else ():
            modules.setdefault(module, name)
    return modules


def judge(tool: str, module: bytes, name: str) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "module.spv"
        file.write_bytes(module)
        if tool == "ocloc":
            status, output = capture([*OCLOC, "-file", file, "-out_dir", folder])
        else:
            status, output = capture([VALIDATOR, file])
    if reason := EXCEPTIONS.get((tool, name)):
        return Outcome(skipped=1) if status else Outcome(failures={name: f"no longer so: {reason}"})
    return Outcome.of(name, status, f"{output}exit status {status}")


def check(tool: str, lit_options: Command) -> Outcome:
    if not (BUILD / GANTRY_LINK).exists():
        return missing("gantry-link was not built, for want of llvm-22-dev")
    if not shutil.which(str(VALIDATOR) if tool == "spirv-val" else tool):
        return missing(f"{tool} is not installed")
    with tempfile.TemporaryDirectory() as export:
        built = run_lit(CONFIGURATION, [*lit_options, f"-Dexport={export}"])
        modules = exported_modules(Path(export))
    total = Outcome(failures=built.failures)
    if not modules:
        total.failures["modules"] = "no program holds a SPIR-V module"
    with ThreadPoolExecutor(CORES) as pool:
        for outcome in pool.map(partial(judge, tool), modules, modules.values()):
            total.add(outcome)
    return total


def steps(full: bool) -> list[Step]:
    options = [] if full else [f"--filter={SAMPLE}"]
    return [Step(tool, partial(check, tool, options)) for tool in ("spirv-val", "ocloc")]
