"""How a program is started in a configuration. The conformance suite is started the same way."""

from pathlib import Path

from .configuration import Configuration
from .toolchain import DEPS

# The simulator's rules that stock's AMDGPU plugin breaks: 19 the first, and 22 the second.
STOCK_WAIVERS: tuple[str, ...] = ("locked-pool-memory", "reader-lifetime")


def simulator_command(chosen: Configuration, build: Path) -> list[str]:
    command = [str(build / "bin/gantry-sim"), chosen.plugin]
    command += ["--seed", chosen.seed]
    if chosen.plugin == "level_zero":
        command += ["--driver", chosen.driver, "--loader", chosen.loader]
    else:
        command += ["--arch", chosen.arch]
    if chosen.on_vendor_runtime:
        command += ["--vendor-runtime", "--rocr", chosen.rocr]
    if chosen.on_apu:
        command.append("--apu")
    if chosen.library == "stock":
        command += [f"--waive={rule}" for rule in STOCK_WAIVERS]
    return command


def plugin_environment(chosen: Configuration, build: Path) -> dict[str, str]:
    environment = {"GANTRY_PLUGINS": chosen.plugin}
    if chosen.on_cpu_driver:
        environment["OCL_ICD_VENDORS"] = str(DEPS / chosen.target / "vendors")
    if chosen.alloc:
        environment["GANTRY_OPENCL_ALLOC"] = chosen.alloc
    if chosen.wrap:
        environment |= {
            "GANTRY_PLUGINS": str(build / "test/plugin-wrapper.so"),
            "WRAPPER_PLUGIN": str(build / f"lib/gantry/plugin-{chosen.plugin}.so"),
            "WRAPPER_MODE": chosen.wrap,
        }
    return environment
