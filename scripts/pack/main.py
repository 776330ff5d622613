"""Packs the tests and the benchmark into a folder whose `run` needs only a driver and python3."""

import argparse
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import bench.main
from bench.results import COLUMNS
from harness.configuration import Configuration
from harness.toolchain import DEPS, LLVM_TOOLS, fingerprint, kernels_fingerprint, llvm_library
from machine import BUILD, ROOT, version
from report import shortened
from testing import matrix
from testing.suites import regex, run_lit

PARTS = BUILD / "pack-parts"  # archives that are kept until what they hold changes
DEFAULT_CHIPS = {"cuda": "sm_90", "amdgpu": "gfx90a", "host": "host"}
BUILT_FILES = (
    "bin/gantry-cc",
    "bin/gantry-info",
    "bin/gantry-run",
    "lib/libgantry-hip.so*",
    "lib/libomptarget.so*",
    "lib/gantry/plugin-*.so",
    "test/*.so",
    "test/bin/conformance",
    "test/kernels/*",
)
TEST_SOURCES = ("examples", "include", "test/lit")
NOT_SOURCE = shutil.ignore_patterns("__pycache__")


def strip(paths: Iterable[Path]) -> None:
    """Function names stay, for profilers and debuggers."""
    for path in paths:
        if path.is_file() and not path.is_symlink() and path.read_bytes().startswith(b"\x7fELF"):
            subprocess.run(["strip", "--strip-debug", path], check=True)


def archive(folder: Path, output: Path, compressor: str) -> None:
    subprocess.run(["tar", "-C", folder, "-I", compressor, "-cf", output, "."], check=True)


def kept_archive(
    name: str, inputs: Iterable[Path], stamp: str, fill: Callable[[Path], bool]
) -> Path:
    """Has `fill` put the contents in a folder, unless it has succeeded on the same inputs."""
    digest = hashlib.sha256(stamp.encode())
    for path in sorted(inputs):
        if path.is_file() and "__pycache__" not in path.parts:
            digest.update(str(path).encode() + path.read_bytes())
    output, record = PARTS / f"{name}.tar.xz", PARTS / f"{name}.key"
    if output.exists() and record.exists() and record.read_text() == digest.hexdigest():
        return output

    print(f"packing {name}", file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        complete = fill(Path(folder))
        archive(Path(folder), output, "xz -T0 -2")
    record.write_text(digest.hexdigest() if complete else "")
    return output


def pack_programs(configurations: list[Configuration]) -> Path:
    """They share their binaries, but each may run tests that the others do not."""

    def fill(folder: Path) -> bool:
        failures: dict[str, str] = {}
        for configuration in configurations:
            failures |= run_lit(configuration, [f"-Dexport={folder}"]).failures
        for name, output in failures.items():
            print(f"warning: {name} does not compile, so it will fail:\n{shortened(output)}")
        return not failures

    first = configurations[0]
    stamp = repr([fingerprint(first, BUILD), configurations, (DEPS / "cuda-12/include").exists()])
    stamp += kernels_fingerprint(BUILD)
    sources = [path for part in TEST_SOURCES for path in (ROOT / part).rglob("*")]
    return kept_archive(f"programs-{first.build_name}", sources, stamp, fill)


def pack_benchmark(target: str, chip: str) -> Path:
    built = bench.main.build(target, chip, (), COLUMNS)

    def fill(folder: Path) -> bool:
        shutil.copytree(built, folder, dirs_exist_ok=True)
        strip(folder.rglob("*"))
        return True

    return kept_archive(f"bench-{chip}", built.iterdir(), "", fill)


def pack_stock(stock_version: str) -> Path:
    output = DEPS / f"stock-{stock_version}.tar.xz"
    if not output.exists():
        print(f"packing stock {stock_version}, once", file=sys.stderr)
        subprocess.run([ROOT / "scripts/pack/stock.sh", stock_version, output], check=True)
    return output


def add_tools(tree: Path) -> None:
    tools, system = tree / "tools", tree / "system"
    shutil.copytree(LLVM_TOOLS / "../utils/lit/lit", tools / "lit/lit", ignore=NOT_SOURCE)
    (tools / "lit/__main__.py").write_text("from lit.main import main\n\nmain()\n")
    for name in ("FileCheck", "count", "not"):
        shutil.copy(LLVM_TOOLS / name, tools)

    system.mkdir()
    shutil.copy(llvm_library("19", "libomp.so.5"), system)
    ffi = subprocess.check_output(["cc", "-print-file-name=libffi.so.8"], text=True).strip()
    shutil.copy(ffi, system)
    # FileCheck lists this large library, and calls nothing in it.
    empty = ["cc", "-shared", "-x", "c", os.devnull, "-o", str(system / "libz3.so.4")]
    subprocess.run(empty, check=True)


def pack_tree(description: dict[str, object], output: Path) -> None:
    """All that changes often, laid out as in a checkout."""
    with tempfile.TemporaryDirectory() as folder:
        tree = Path(folder)
        for part in ("scripts", *TEST_SOURCES):
            shutil.copytree(ROOT / part, tree / part, ignore=NOT_SOURCE)
        for pattern in BUILT_FILES:
            for path in BUILD.glob(pattern):
                copy = tree / path.relative_to(ROOT)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, copy, follow_symlinks=False)
        strip(path for path in (tree / "build").rglob("*") if path.parent.name != "kernels")
        add_tools(tree)
        (tree / "packed.json").write_text(json.dumps(description))
        archive(tree, output, "gzip -1")


def main() -> int:
    parser = argparse.ArgumentParser("./dev pack", description=__doc__)
    add = parser.add_argument
    add("--target", choices=DEFAULT_CHIPS, default="cuda", help="default: cuda")
    add("--chip", help="default: sm_90 for cuda, gfx90a for amdgpu")
    add("--only", type=regex, default="", metavar="REGEX", help="only configurations that match")
    add("--no-tests", action="store_true", help="leave the tests out")
    add("--no-bench", action="store_true", help="leave the benchmark out, and stock's 30 MiB")
    add("--output", type=Path, default=BUILD / "pack", metavar="FOLDER", help="default: build/pack")
    add("--version", action="version", version=version())
    arguments = parser.parse_args()
    target, output = arguments.target, arguments.output
    chip = arguments.chip or DEFAULT_CHIPS[target]

    rows = [] if arguments.no_tests else matrix.rows_for(target, chip)
    rows = [row for row in rows if re.search(arguments.only, row.name)]
    if not rows and not arguments.no_tests:
        parser.error(f"no configuration matches '{arguments.only}'")
    if output.exists() and any(output.iterdir()) and not (output / "tree.tar.gz").exists():
        parser.error(f"{output} holds something other than a pack")

    PARTS.mkdir(exist_ok=True)
    parts = {"run": ROOT / "scripts/pack/run.sh"}
    for name in dict.fromkeys(row.configuration.build_name for row in rows):
        sharing = [row.configuration for row in rows if row.configuration.build_name == name]
        parts[f"programs-{name}.tar.xz"] = pack_programs(sharing)
    if not arguments.no_bench:
        parts["bench.tar.xz"] = pack_benchmark(target, chip)
        parts["stock.tar.xz"] = pack_stock(bench.main.stock_version(target))

    output.mkdir(parents=True, exist_ok=True)
    for stale in output.glob("*.tar.xz"):
        stale.unlink()
    description = {
        "version": version(),
        "target": target,
        "chip": chip,
        "rows": [row.name for row in rows],
        "bench": not arguments.no_bench,
    }
    pack_tree(description, output / "tree.tar.gz")
    for name, path in parts.items():
        shutil.copy(path, output / name)

    size = sum(path.stat().st_size for path in output.iterdir()) / 2**20
    print(f"{output}: {size:.1f} MiB. Copy it to the other machine, and there start its `run`.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
