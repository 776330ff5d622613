"""The compilers and stock libraries of this machine, and a fingerprint of what shapes a binary."""

import hashlib
import os
import re
import shutil
import subprocess
from pathlib import Path

from .configuration import Configuration

DEPS = Path(os.environ.get("GANTRY_DEPS_DIR", Path.home() / ".cache/gantry"))
LLVM_TOOLS = Path(os.environ.get("LIT_TOOLS_DIR", "/usr/lib/llvm-22/bin"))
GANTRY_LINK = "bin/gantry-link"
DEVICE_FILES = {
    "amdgpu": "amdgcn-amd-amdhsa/*.a",
    "cuda": "nvptx64-nvidia-cuda/*.a",
    "level_zero": "spirv64-intel/*.bc",
    "opencl": "spirv64-intel/*.bc",
}
LIBRARY_NAMES = ("libomptarget.so", "libomptarget.so.19.1", "libomptarget.so.22.1")


def llvm_library(version: str, name: str) -> Path:
    """A file of LLVM's lib folder. Set-up unpacks the packages that conflict with the user's."""
    relative = f"usr/lib/llvm-{version}/lib/{name}"
    return next(DEPS.glob(f"*/{relative}"), Path("/", relative))


def stock_library_folder(version: str) -> Path:
    """A folder in which every name of libomptarget leads to LLVM's own, of that version."""
    folder = DEPS / f"stock-{version}"
    folder.mkdir(parents=True, exist_ok=True)
    links = dict.fromkeys(LIBRARY_NAMES, llvm_library(version, f"libomptarget.so.{version}.1"))
    links |= dict.fromkeys(("libomp.so", "libomp.so.5"), llvm_library("19", "libomp.so.5"))
    companion = "libomptarget.devicertl.a" if version == "19" else "libLLVMOffload.so.22.1"
    links[companion] = llvm_library(version, companion)
    for name, destination in links.items():
        if (folder / name).resolve() != destination.resolve():
            # Several runs of lit may be here at once.
            link = folder / f"{name}.{os.getpid()}"
            link.symlink_to(destination)
            link.replace(folder / name)
    return folder


def cuda_major_version() -> str | None:
    """That of the toolkit on PATH, which gantry-cc uses."""
    if not shutil.which("ptxas"):
        return None
    release = re.search(r"release (\d+)", subprocess.check_output(["ptxas", "--version"], text=True))
    return release[1] if release else None


def fingerprint(configuration: Configuration, build: Path) -> str:
    """Changes with whatever goes into a binary, which libomptarget.so and the plugins do not."""
    files = build / f"lib/gantry/clang-{configuration.clang}"
    inputs = [Path(__file__).with_name("compile.py"), *sorted(files.parent.glob(f"{files.name}*.cfg"))]
    inputs += sorted(files.glob("include/*.h"))
    inputs += sorted([*files.glob("plugin.so"), *files.glob("host-passes.so")])
    if "fortran" in configuration.features():
        inputs += sorted([*files.glob("*/fortran.bc"), *files.glob("fortran_host.o"), *files.glob("flang-plugin.so")])
    if configuration.is_gpu and configuration.runtime == "gantry":
        inputs += sorted((files.parent / "clang-22").glob(DEVICE_FILES[configuration.plugin]))

    # Only the tools' code counts: their debug information names the checkout.
    code = ["readelf", "--hex-dump=.text", "--hex-dump=.rodata", "bin/gantry-cc"]
    if (build / GANTRY_LINK).exists():
        code.append(GANTRY_LINK)
    digest = hashlib.sha256(subprocess.check_output(code, cwd=build))
    for path in inputs:
        digest.update(path.read_bytes())
    for tool in (f"clang-{configuration.clang}", "flang-22", "ptxas"):
        if found := shutil.which(tool):
            status = os.stat(found)
            digest.update(f"{tool} {status.st_size} {status.st_mtime}".encode())
    return digest.hexdigest()[:12]


def kernels_fingerprint(build: Path) -> str:
    """Changes with whatever goes into a result of gantry-rtc or gantry-hipcc."""
    files = [build / f"bin/gantry-{tool}" for tool in ("cc", "hipcc", "link", "rtc")]
    files += [*(build / "lib/gantry/compiler").rglob("*"), *(build / "lib/gantry/hip").rglob("*")]
    files += (build / "lib/gantry/clang-22").glob("*.so")
    files += (build / "lib/gantry/clang-22").glob("*/*")
    files += (build / "lib/gantry").glob("*.cfg")
    if clang := shutil.which("clang-22"):
        files.append(Path(clang))
    stamps = [(path, path.stat().st_mtime_ns) for path in sorted(files) if path.is_file()]
    return hashlib.sha256(repr(stamps).encode()).hexdigest()[:12]
