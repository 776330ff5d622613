"""Measures Gantry beside LLVM's own runtime ("stock") and, on an NVIDIA card, beside CUDA."""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import benchmark
from harness.configuration import Configuration
from harness.toolchain import DEPS, fingerprint, stock_library_folder
from machine import BUILD, ROOT, cards, version

BENCH = ROOT / "bench"
CUDA_12 = DEPS / "cuda-12"


def stock_version(target: str) -> str:
    """The faster stock on a GPU, and the newer on the CPU."""
    return "22" if target == "host" else "19"


def compile_if_stale(command: list[str], output: Path, stamp: str = "", **settings: str) -> None:
    digest = hashlib.sha256(repr([command, stamp, settings]).encode())
    for source in sorted(BENCH.rglob("*")):
        if source.suffix in (".c", ".cpp", ".cu", ".h"):
            digest.update(source.read_bytes())
    record = output.with_suffix(".key")
    if not (output.exists() and record.exists() and record.read_text() == digest.hexdigest()):
        print(f"building {output.relative_to(ROOT)}", file=sys.stderr)
        record.unlink(missing_ok=True)
        arguments = [*command, "-O3", f"-I{ROOT}", "-o", str(output)]
        subprocess.run(arguments, env={**os.environ, **settings}, check=True)
        record.write_text(digest.hexdigest())


def build_with_gantry(source: Path, configuration: Configuration, output: Path) -> None:
    is_c = source.suffix == ".c"
    command = [str(BUILD / "bin" / ("gantry-cc" if is_c else "gantry-c++")), str(source)]
    command += [f"--offload-arch={configuration.arch}", "-std=c17" if is_c else "-std=c++20"]
    if configuration.is_gpu:
        command.append(f"--gantry-device-runtime={configuration.runtime}")
    stamp = fingerprint(configuration, BUILD)
    compile_if_stale(command, output, stamp, GANTRY_CLANG=f"clang-{configuration.clang}")


def build_for_cpu_device(folder: Path) -> None:
    """One binary serves both columns."""
    configuration = Configuration(clang="22")
    build_with_gantry(BENCH / "cpu-device/costs.cpp", configuration, folder / "gantry")
    build_with_gantry(BENCH / "cpu-device/start.c", configuration, folder / "start")
    shutil.copy(folder / "gantry", folder / "stock")
    shutil.copy(BENCH / "cpu-device/targets.tsv", folder)


def build_yardstick(target: str, chip: str, folder: Path) -> None:
    source = BENCH / "yardstick/openmp.cpp"
    ours = Configuration(target, clang="22", chip=chip, runtime="gantry")
    build_with_gantry(source, ours, folder / "gantry")
    shutil.copy(BENCH / "yardstick/targets.tsv", folder)

    stock = ["clang++-19", "-std=c++20", "-fopenmp", "-foffload-lto", f"--offload-arch={chip}"]
    stock.append(str(source))
    if target == "amdgpu":
        compile_if_stale([*stock, "-nogpulib", "-lomptarget.devicertl"], folder / "stock")
    elif CUDA_12.exists():
        stock += [f"--cuda-path={CUDA_12}", "-Wno-unknown-cuda-version"]
        path = f"{CUDA_12}/bin:{os.environ['PATH']}"
        compile_if_stale(stock, folder / "stock", PATH=path)
    else:
        print("no stock column: stock 19 needs cubins from CUDA 12", file=sys.stderr)
    if (folder / "stock").exists():
        shutil.copy(folder / "stock", folder / "drop-in")

    if target == "cuda" and shutil.which("nvcc"):
        native = ["nvcc", "-std=c++17", f"-arch={chip}", str(BENCH / "yardstick/native.cu")]
        compile_if_stale(native, folder / "native")
    elif target == "cuda":
        print("no native column: nvcc is not on PATH", file=sys.stderr)


def build(target: str, chip: str) -> Path:
    """Returns the folder that holds the programs and their targets."""
    folder = BUILD / "bench" / chip
    folder.mkdir(parents=True, exist_ok=True)
    if target == "host":
        build_for_cpu_device(folder)
    else:
        build_yardstick(target, chip, folder)
    return folder


def main() -> int:
    parser = argparse.ArgumentParser("./dev bench", description=__doc__)
    parser.add_argument("--cpu", action="store_true", help="the CPU device, even beside a GPU")
    benchmark.add_options(parser)
    parser.add_argument("--version", action="version", version=version())
    options = parser.parse_args()

    present = {} if options.cpu else cards()
    target, chip = next(iter(present.items()), ("host", "host"))
    folder = build(target, chip)
    stock = stock_library_folder(stock_version(target))
    os.environ["GANTRY_PLUGINS"] = target
    failures = benchmark.compare(folder, BUILD / "lib", stock, options).failures
    for column, output in failures.items():
        print(f"FAILED {column}\n{output}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
