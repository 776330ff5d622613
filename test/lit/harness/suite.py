"""Turns lit's parameters into features, substitutions and an environment."""

import json
import os
import shlex
import sys
from pathlib import Path
from typing import Any

from .configuration import Configuration
from .format import COMPILE_SCRIPT, CompileOnlyTest, WitnessedTest
from .toolchain import DEPS, LLVM_TOOLS, fingerprint, stock_library_folder

SUITE = Path(__file__).resolve().parent.parent

# Parameters that say where and how to run, beside those of a Configuration.
RUN_PARAMETERS = ("build", "timeout", "preload", "prebuilt", "export")

# The simulator's rules that stock's AMDGPU plugin breaks.
STOCK_WAIVERS: tuple[str, ...] = ()

PASSED_ON = ("CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "HSA_XNACK", "ROCM_PATH", "CUDA_PATH")


def words(*arguments: object) -> str:
    return shlex.join(str(argument) for argument in arguments)


def search_path(*folders: object) -> str:
    return os.pathsep.join(str(folder) for folder in folders if folder)


def compile_substitutions(chosen: Configuration, build: Path) -> dict[str, str]:
    cached = words(sys.executable, "-S", COMPILE_SCRIPT)
    common = words(f"-{chosen.opt}", f"-I{SUITE}/include")
    offload = words(f"--offload-arch={chosen.arch}")
    if chosen.is_gpu:
        offload += f" --gantry-device-runtime={chosen.runtime}"
    return {
        "%cc": f"{cached} {words(build / 'bin/gantry-cc')} {offload} {common}",
        "%cxx": f"{cached} {words(build / 'bin/gantry-c++')} {offload} {common} -std=c++20",
        "%cached": cached,
        "%clang": f"clang-{chosen.clang}",
        "%arch": chosen.arch,
        "%deps": words(DEPS),
        "%build": words(build),
    }


def run_substitutions(chosen: Configuration, build: Path, preload: str) -> dict[str, str]:
    preloaded = search_path(preload, build / "test/libwitness.so")
    substitutions = {
        "%run": "%sim --devices 2 -- %witness" if chosen.simulated else "%witness",
        "%witness": f"env {words(f'LD_PRELOAD={preloaded}')} WITNESS_LOG=%t.witness",
        "%PLUGIN": chosen.plugin.upper(),
        "%plugin": chosen.plugin,
    }
    if chosen.simulated:
        simulator = [build / "bin/gantry-sim", chosen.plugin, "--arch", chosen.arch]
        simulator += ["--seed", chosen.seed]
        if chosen.library == "stock":
            simulator += [f"--waive={rule}" for rule in STOCK_WAIVERS]
        substitutions["%sim"] = words(*simulator)
    return substitutions


def plugin_environment(chosen: Configuration, build: Path) -> dict[str, str]:
    if not chosen.wrap:
        return {"GANTRY_PLUGINS": chosen.plugin}
    return {
        "GANTRY_PLUGINS": str(build / "test/plugin-wrapper.so"),
        "WRAPPER_PLUGIN": str(build / f"lib/gantry/plugin-{chosen.plugin}.so"),
        "WRAPPER_MODE": chosen.wrap,
    }


def program_environment(
    chosen: Configuration, build: Path, output: Path, parameters: dict[str, str]
) -> dict[str, str]:
    """What compile.py needs to know."""
    folders = {"OUTPUT": output, "BUILD": build, "SUITE": SUITE, "DEPS": DEPS}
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


def configure(config: Any, lit_config: Any) -> None:
    parameters: dict[str, str] = lit_config.params
    known = [*Configuration.parameters(), *RUN_PARAMETERS]
    for name in parameters.keys() - known:
        lit_config.fatal(f"unknown parameter {name}: choose from {', '.join(known)}")
    try:
        chosen = Configuration.from_parameters(parameters)
    except ValueError as error:
        lit_config.fatal(str(error))

    build = Path(parameters.get("build", SUITE.parent.parent / "build")).resolve()
    for needed in ("bin/gantry-cc", "test/libwitness.so"):
        if not (build / needed).exists():
            lit_config.fatal(f"{build / needed} is missing: run ./dev build")
    output = build / "test/lit" / chosen.name
    libraries = build / "lib" if chosen.library == "gantry" else stock_library_folder(chosen.clang)

    config.name = chosen.name
    config.suffixes = [".c", ".cpp", ".test"]
    config.excludes = ["harness", "include", "inputs"]
    config.test_source_root = str(SUITE)
    config.test_exec_root = str(output)
    if "export" in parameters:
        config.test_format = CompileOnlyTest()
    else:
        config.test_format = WitnessedTest(libraries / "libomptarget.so")

    config.available_features = chosen.features()
    if "prebuilt" not in parameters and "export" not in parameters:
        config.available_features.add("compiler")
    if "preload" in parameters:
        config.available_features.add("sanitizer")

    substitutions = compile_substitutions(chosen, build)
    substitutions |= run_substitutions(chosen, build, parameters.get("preload", ""))
    config.substitutions += substitutions.items()

    # lit's own time limit needs a package that a bare machine lacks.
    lit_config.bashPath = str(Path(__file__).with_name("timed-bash"))
    config.environment |= {name: os.environ[name] for name in PASSED_ON if name in os.environ}
    config.environment |= plugin_environment(chosen, build)
    config.environment |= program_environment(chosen, build, output, parameters)
    config.environment |= {
        "LD_LIBRARY_PATH": search_path(libraries, os.environ.get("LD_LIBRARY_PATH")),
        "PATH": search_path(build / "bin", LLVM_TOOLS, os.environ["PATH"]),
        "OMP_TARGET_OFFLOAD": "mandatory",
        "LIT_FEATURES": " ".join(sorted(config.available_features)),
        "LIT_TIMEOUT": parameters.get("timeout", "300"),
    }
