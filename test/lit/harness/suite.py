"""Turns lit's parameters into features, substitutions and an environment."""

import hashlib
import json
import os
import shlex
import sys
from pathlib import Path
from typing import Any

from .configuration import Configuration
from .format import COMPILE_SCRIPT, CompileOnlyTest, WitnessedTest
from .launching import plugin_environment, simulator_command
from .sanitizers import Sanitizer, sanitizer_of
from .toolchain import (
    DEPS,
    LLVM_TOOLS,
    cuda_major_version,
    fingerprint,
    kernels_fingerprint,
    stock_library_folder,
)

SUITE = Path(__file__).resolve().parent.parent
EXAMPLES = SUITE.parents[1] / "examples"
CUDA = Path("/usr/local/cuda")
HIP = DEPS / "hip-6.3/lib"

# Parameters that say where and how to run, beside those of a Configuration.
RUN_PARAMETERS = ("build", "timeout", "sanitized", "prebuilt", "export", "modules")
# Parameters that turn on the feature of the same name, which the long parts of tests ask for.
LENGTH_PARAMETERS = ("full", "soak")

PASSED_ON = (
    *("CUDA_VISIBLE_DEVICES", "CUDA_PATH"),
    *("ROCR_VISIBLE_DEVICES", "HSA_XNACK", "ROCM_PATH"),
    *("ZE_AFFINITY_MASK", "ZE_FLAT_DEVICE_HIERARCHY"),
    "OCL_ICD_VENDORS",
    *("HOME", "XDG_CACHE_HOME"),  # where the Level Zero simulator keeps its translations
)


def words(*arguments: object) -> str:
    return shlex.join(str(argument) for argument in arguments)


def search_path(*folders: object) -> str:
    return os.pathsep.join(str(folder) for folder in folders if folder)


def compile_substitutions(chosen: Configuration, build: Path, output: Path) -> dict[str, str]:
    cached = words(sys.executable, "-S", COMPILE_SCRIPT)
    common = words(f"-{chosen.opt}", f"-I{SUITE}/include")
    offload = words(f"--offload-arch={chosen.arch}")
    if chosen.is_gpu:
        offload += f" --gantry-device-runtime={chosen.runtime}"
    return {
        "%cc": f"{cached} {words(build / 'bin/gantry-cc')} {offload} {common}",
        "%cxx": f"{cached} {words(build / 'bin/gantry-c++')} {offload} {common} -std=c++20",
        "%fc": f"{cached} {words(build / 'bin/gantry-flang', f'-J{output}')} {offload} {common}",
        "%cached": cached,
        "%clang": f"clang-{chosen.clang}",
        "%stock": words(stock_library_folder(chosen.clang)),
        "%arch": chosen.arch,
        "%examples": words(EXAMPLES),
        "%deps": words(DEPS),
        "%cuda_flags": words(f"-I{CUDA}/include", f"-L{CUDA}/lib64", f"-L{CUDA}/lib64/stubs"),
        "%hip_flags": words(f"-L{HIP}", f"-Wl,-rpath,{HIP}", "-lamdhip64", "-lhsa-runtime64"),
        "%build": words(build),
    }


def kernel_substitutions(
    chosen: Configuration, build: Path, parameters: dict[str, str]
) -> dict[str, str]:
    """These results have a folder of their own, so that a change to the kernel language leaves
    OpenMP's programs alone."""
    command: list[object] = [sys.executable, "-S", COMPILE_SCRIPT]
    if "prebuilt" not in parameters:
        cache = DEPS / "test-programs" / f"kernels-{kernels_fingerprint(build)}"
        command = ["env", f"LIT_PROGRAM_CACHE={cache}", *command]
    options = [f"--offload-arch={chosen.arch}", f"-{chosen.opt}"]
    return {
        "%rtc": words(*command, build / "bin/gantry-rtc", "-c", *options),
        "%hipcc": words(*command, build / "bin/gantry-hipcc", *options, f"-I{SUITE}/include"),
        "%kernels_cached": words(*command),
    }


def run_substitutions(
    chosen: Configuration, build: Path, sanitizer: Sanitizer | None, modules: str | None
) -> dict[str, str]:
    # This replaces the list to which gantry-sim has added its driver.
    driver = chosen.on_vendor_runtime and build / "lib/gantry/sim/amdgpu/kfd/libgantry-sim-kfd.so"
    preloaded = search_path(sanitizer and sanitizer.runtime(), build / "test/libwitness.so", driver)
    on_simulator = f"%sim --devices {chosen.simulated_devices} -- %witness"
    settings = {"LD_PRELOAD": preloaded, "WITNESS_LOG": "%t.witness"}
    if sanitizer:
        settings |= sanitizer.environment(log="%t.sanitizer")
    substitutions = {
        "%run": on_simulator if chosen.simulated else "%witness",
        "%witness": words("env", *(f"{name}={value}" for name, value in settings.items())),
        "%seed": chosen.seed,
        "%PLUGIN": chosen.plugin.upper(),
        "%plugin": chosen.plugin,
    }
    if chosen.simulated:
        substitutions["%sim"] = words(*simulator_command(chosen, build))
    if modules:
        substitutions["%sim"] += f" --save-modules {words(Path(modules).resolve())}/%s"
    return substitutions


def program_environment(
    chosen: Configuration, build: Path, output: Path, parameters: dict[str, str]
) -> dict[str, str]:
    """What compile.py needs to know."""
    folders = {"OUTPUT": output, "BUILD": build, "SUITE": SUITE, "DEPS": DEPS}
    folders["EXAMPLES"] = EXAMPLES
    environment = {
        "LIT_CLANG": f"clang-{chosen.clang}",
        "LIT_MOVABLE_FOLDERS": json.dumps({name: str(path) for name, path in folders.items()}),
    }
    if "prebuilt" in parameters:
        cache = Path(parameters["prebuilt"]).resolve() / chosen.build_name
        environment["LIT_PREBUILT"] = "1"
    else:
        cache = DEPS / "test-programs" / f"{chosen.build_name}-{fingerprint(chosen, build)}"
        cache.mkdir(parents=True, exist_ok=True)
        cache.touch()  # ./dev test removes the folders that have lain unused
    environment["LIT_PROGRAM_CACHE"] = str(cache)
    if "export" in parameters:
        export = Path(parameters["export"]).resolve() / chosen.build_name
        environment["LIT_PROGRAM_EXPORT"] = str(export)
    return environment


def cache_environment(chosen: Configuration, build: Path) -> dict[str, str]:
    """A CPU's driver takes seconds over a module, so its rows share what it has built."""
    plugin = build / "lib/gantry/plugin-opencl.so"
    if not chosen.on_cpu_driver or not plugin.exists():
        return {"GANTRY_MODULE_CACHE": "off"}
    cache = DEPS / "test-programs" / f"opencl-{hashlib.sha256(plugin.read_bytes()).hexdigest()[:12]}"
    return {"GANTRY_MODULE_CACHE": str(cache / "modules"), "POCL_CACHE_DIR": str(cache / "pocl")}


def machine_features(chosen: Configuration, build: Path, parameters: dict[str, str]) -> set[str]:
    """What depends on this machine, or on the one that did the packing."""
    if "prebuilt" in parameters:
        recorded = Path(parameters["prebuilt"]) / chosen.build_name / "features"
        return set(recorded.read_text().split())

    features = set()
    if chosen.plugin != "amdgpu" or (build / "lib/gantry/amdgcn-bitcode").exists():
        features.add("maths")
    if (DEPS / "cuda-12/include").exists():
        features.add("cuda-12")
    if (DEPS / "libamdhip64-dev").exists():
        features.add("amd-hip-headers")
    if all((CUDA / "lib64" / name).exists() for name in ("libcublas.so", "stubs/libcuda.so")):
        features.add("cuda-toolkit")
    if chosen.rocr == "conda" and "full" in parameters and (HIP / "libamdhip64.so").exists():
        features.add("hip")
    if chosen.plugin == "cuda" and (major := cuda_major_version()):
        features.add(f"cuda-{major}")
    if "export" in parameters:
        export = Path(parameters["export"]) / chosen.build_name
        export.mkdir(parents=True, exist_ok=True)
        (export / "features").write_text(" ".join(sorted(features)))
    else:
        features.add("compiler")
    return features


def configure(config: Any, lit_config: Any) -> None:
    parameters: dict[str, str] = lit_config.params
    known = [*Configuration.parameters(), *RUN_PARAMETERS, *LENGTH_PARAMETERS]
    for name in parameters.keys() - known:
        lit_config.fatal(f"unknown parameter {name}: choose from {', '.join(known)}")
    try:
        chosen = Configuration.from_parameters(parameters)
        sanitized = parameters.get("sanitized")
        sanitizer = sanitizer_of(Path(sanitized)) if sanitized else None
    except (ValueError, OSError) as error:
        lit_config.fatal(str(error))

    build = Path(parameters.get("build", SUITE.parent.parent / "build")).resolve()
    for needed in ("bin/gantry-cc", "test/libwitness.so"):
        if not (build / needed).exists():
            lit_config.fatal(f"{build / needed} is missing: run ./dev build")
    # A sanitized build lends only its libraries, so that the programs need no second compile.
    tested = Path(parameters.get("sanitized", build)).resolve()
    output = tested / "test/lit" / chosen.name
    libraries = tested / "lib" if chosen.library == "gantry" else stock_library_folder(chosen.clang)

    config.name = chosen.name
    config.suffixes = [".c", ".cpp", ".f90", ".hip", ".test"]
    config.excludes = ["harness", "include", "inputs"]
    config.recursiveExpansionLimit = 5  # so that a DEFINE can hold %if
    config.test_source_root = str(SUITE)
    config.test_exec_root = str(output)
    if "export" in parameters:
        config.test_format = CompileOnlyTest()
    else:
        config.test_format = WitnessedTest(libraries / "libomptarget.so")

    config.available_features = chosen.features() | machine_features(chosen, build, parameters)
    if sanitizer:
        config.available_features |= {"sanitizer", sanitizer.name}
    config.available_features |= parameters.keys() & LENGTH_PARAMETERS

    substitutions = compile_substitutions(chosen, build, output)
    substitutions |= kernel_substitutions(chosen, build, parameters)
    substitutions |= run_substitutions(chosen, build, sanitizer, parameters.get("modules"))
    config.substitutions += substitutions.items()

    # lit's own time limit needs a package that a bare machine lacks.
    lit_config.bashPath = str(Path(__file__).with_name("timed-bash"))
    config.environment |= {name: os.environ[name] for name in PASSED_ON if name in os.environ}
    config.environment |= plugin_environment(chosen, tested)
    config.environment |= program_environment(chosen, build, output, parameters)
    config.environment |= cache_environment(chosen, tested)
    config.environment |= {
        "LD_LIBRARY_PATH": search_path(libraries, os.environ.get("LD_LIBRARY_PATH")),
        "PATH": search_path(build / "bin", LLVM_TOOLS, os.environ["PATH"]),
        "OMP_TARGET_OFFLOAD": "mandatory",
        "LIT_FEATURES": " ".join(sorted(config.available_features)),
        "LIT_TIMEOUT": parameters.get("timeout", "300"),
    }
