"""Measures Gantry beside LLVM's own runtime ("stock") and, on an NVIDIA card, beside CUDA."""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import bench.measure
import bench.programs
from bench.programs import Program
from harness.configuration import Configuration
from harness.toolchain import DEPS, fingerprint, kernels_fingerprint, stock_library_folder
from machine import BUILD, ROOT, cards, version

BENCH = ROOT / "bench"
CUDA_12 = DEPS / "cuda-12"


def stock_version(target: str) -> str:
    """The faster stock on a GPU, and the newer on the CPU."""
    return "22" if target == "host" else "19"


def language_of(source: Path) -> str:
    return "-std=gnu17" if source.suffix == ".c" else "-std=c++20"


def compile_if_stale(
    command: list[str], source: Path, output: Path, stamp: str = "", **settings: str
) -> None:
    digest = hashlib.sha256(repr([command, stamp, settings]).encode())
    for path in [source, *sorted(BENCH.glob("*.h")), *sorted(source.parent.glob("*.h"))]:
        digest.update(path.read_bytes())
    record = output.with_name(f"{output.name}.key")
    if not (output.exists() and record.exists() and record.read_text() == digest.hexdigest()):
        print(f"building {output.relative_to(ROOT)}", file=sys.stderr)
        record.unlink(missing_ok=True)
        arguments = [*command, str(source), "-O3", f"-I{ROOT}", "-lm", "-o", str(output)]
        subprocess.run(arguments, env={**os.environ, **settings}, check=True)
        record.write_text(digest.hexdigest())


def build_with_gantry(
    source: Path, defines: Sequence[str], target: str, chip: str, output: Path
) -> None:
    if source.suffix == ".cu":
        hipcc = [str(BUILD / "bin/gantry-hipcc"), f"--offload-arch={chip}"]
        compile_if_stale(hipcc, source, output, kernels_fingerprint(BUILD))
        return
    configuration = Configuration(target, chip=chip)
    is_c = source.suffix == ".c"
    command = [str(BUILD / "bin" / ("gantry-cc" if is_c else "gantry-c++")), *defines]
    command += [f"--offload-arch={chip}", language_of(source)]
    if configuration.is_gpu:
        command.append(f"--gantry-device-runtime={configuration.runtime}")
    stamp = fingerprint(configuration, BUILD)
    compile_if_stale(command, source, output, stamp, GANTRY_CLANG=f"clang-{configuration.clang}")


def build_with_stock(source: Path, target: str, chip: str, output: Path) -> None:
    command = ["clang-19" if source.suffix == ".c" else "clang++-19", language_of(source)]
    command += ["-fopenmp", "-foffload-lto", f"--offload-arch={chip}"]
    # Clang does not find libomp-19-dev by itself where set-up had to unpack it.
    command += [f"-idirafter{BUILD}/lib/gantry/clang-19/include", f"-L{stock_library_folder('19')}"]
    if target == "amdgpu":
        compile_if_stale([*command, "-nogpulib", "-lomptarget.devicertl"], source, output)
    elif CUDA_12.exists():
        command += [f"--cuda-path={CUDA_12}", "-Wno-unknown-cuda-version"]
        compile_if_stale(command, source, output, PATH=f"{CUDA_12}/bin:{os.environ['PATH']}")
    else:
        print(f"no {output.name}: stock 19 needs cubins from CUDA 12", file=sys.stderr)


def build_program(
    program: Program, columns: set[str], target: str, chip: str, folder: Path
) -> None:
    source = BENCH / program.source
    ours, stock, native = (program.binary(folder, name) for name in ("gantry", "stock", "native"))
    if program.helper:
        helper = BENCH / program.helper
        build_with_gantry(helper, (), target, chip, folder / helper.stem)
    if target == "host":
        build_with_gantry(source, program.defines, target, chip, ours)
        shutil.copy(ours, stock)
        return

    if "gantry" in columns:
        build_with_gantry(source, program.defines, target, chip, ours)
    if columns & {"stock", "drop-in"}:
        build_with_stock(source, target, chip, stock)
    if "native" in columns and target == "cuda":
        if shutil.which("nvcc"):
            compile_if_stale(["nvcc", "-std=c++17", f"-arch={chip}"], BENCH / program.twin, native)
        else:
            print(f"no {native.name}: nvcc is not on PATH", file=sys.stderr)


def build(target: str, chip: str, groups: Sequence[str], columns: Sequence[str]) -> Path:
    """Returns the folder that holds the programs and their targets."""
    programs = bench.programs.chosen(target, groups)
    folder = BUILD / "bench" / chip
    folder.mkdir(parents=True, exist_ok=True)
    for program in programs:
        build_program(program, set(columns) & set(program.columns), target, chip, folder)
    tables = dict.fromkeys((BENCH / each.source).with_name("targets.tsv") for each in programs)
    (folder / "targets.tsv").write_text("".join(table.read_text() for table in tables))
    return folder


def main() -> int:
    parser = argparse.ArgumentParser("./dev bench", description=__doc__)
    parser.add_argument("--cpu", action="store_true", help="the CPU device, even beside a GPU")
    bench.measure.add_options(parser)
    parser.add_argument("--version", action="version", version=version())
    options = parser.parse_args()

    present = {} if options.cpu else cards()
    target, chip = next(iter(present.items()), ("host", "host"))
    folder = build(target, chip, options.groups, options.columns)
    stock = stock_library_folder(stock_version(target))
    failures = bench.measure.compare(target, folder, stock, options).failures
    for name, output in failures.items():
        print(f"FAILED {name}\n{output}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
