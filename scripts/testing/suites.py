"""Runs the lit, conformance and ctest suites, and reads their results."""

import argparse
import json
import os
import re
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path
from xml.etree import ElementTree

from harness.configuration import Configuration
from harness.launching import plugin_environment, simulator_command
from harness.sanitizers import Sanitizer
from harness.toolchain import DEPS, LLVM_TOOLS
from machine import BUILD, CORES, ROOT, Command, capture
from report import Outcome, Step
from testing.matrix import Row


CONFORMANCE_SECONDS = 150
SOAK_SECONDS = 900


def without_trace(output: str) -> str:
    """lit's output, less the long command lines that bash echoes."""
    output = re.sub(r"(?m)^\+ .*\n|^--\n|^\n", "", output)
    return re.sub(r"(?m)^.*# (RUN: at line \d+)$", r"\1", output)


def run_lit(configuration: Configuration, options: Command) -> Outcome:
    parameters = [f"-D{name}={value}" for name, value in asdict(configuration).items() if value]
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder) / "results.json"
        command: Command = [sys.executable, LLVM_TOOLS / "lit", ROOT / "test/lit", *parameters]
        command = [*command, f"-j{CORES}", "--allow-empty-runs", "-o", results, *options]
        status, output = capture(command)
        if not results.exists():
            return Outcome.of("lit", status, output) if status else Outcome()
        tests = json.loads(results.read_text())["tests"]

    outcome = Outcome()
    for test in tests:
        if test["code"] in ("PASS", "XFAIL"):
            outcome.passed += 1
        elif test["code"] == "UNSUPPORTED":
            outcome.skipped += 1
        elif test["code"] != "EXCLUDED":
            name = test["name"].partition(" :: ")[2]
            outcome.failures[name] = f"{test['code']}. {without_trace(test['output'])}"
    return outcome


def read_junit(results: Path, status: int, output: str) -> Outcome:
    outcome = Outcome()
    for case in ElementTree.parse(results).iter("testcase") if results.exists() else ():
        if case.find("failure") is not None:
            name = dict.fromkeys((case.get("classname", ""), case.get("name", "")))
            outcome.failures[".".join(name)] = "".join(case.itertext())
        elif case.find("skipped") is not None:
            outcome.skipped += 1
        else:
            outcome.passed += 1
    if status and not outcome.failures:
        outcome.failures[f"exit status {status}"] = output
    return outcome


def build_folder(sanitizer: Sanitizer | None) -> Path:
    return ROOT / f"build-{sanitizer.name}" if sanitizer else BUILD


def run_ctest(options: Command, sanitizer: Sanitizer | None = None) -> Outcome:
    build = build_folder(sanitizer)
    environment = sanitizer.environment() if sanitizer else {}
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder) / "results.xml"
        command: Command = ["ctest", "--test-dir", build, f"-j{CORES}", "--timeout", "600"]
        command = [*command, "--output-junit", results, *options]
        return read_junit(results, *capture(command, environment))


def run_conformance(configuration: Configuration, sanitizer: Sanitizer | None) -> Outcome:
    build = build_folder(sanitizer)
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder) / "results.xml"
        command: list[str | Path] = ["timeout", "--verbose", "-k5", str(CONFORMANCE_SECONDS)]
        if configuration.simulated:
            command += [*simulator_command(configuration, BUILD), "--devices"]
            command += [str(configuration.simulated_devices), "--"]
        environment = plugin_environment(configuration, build)
        environment["POCL_CACHE_DIR"] = folder
        environment |= sanitizer.environment() if sanitizer else {}
        plugin = build / f"lib/gantry/plugin-{configuration.plugin}.so"
        if configuration.wrap:
            plugin = build / "test/plugin-wrapper.so"
        command += [build / "test/bin/conformance", plugin]
        command += [*sorted(build.glob("test/kernels/*")), f"--gtest_output=xml:{results}"]
        return read_junit(results, *capture(command, environment))


def missing(reason: str) -> Outcome:
    """The outcome of a step that lacks a tool, which CI must not."""
    if os.environ.get("CI"):
        return Outcome(failures={"set-up": reason})
    return Outcome(skipped=1, note=reason)


def absent(configuration: Configuration) -> Outcome | None:
    """The outcome where the plugin or the simulator was not built."""
    built = [BUILD / f"lib/gantry/plugin-{configuration.plugin}.so"]
    if configuration.simulated:
        built.append(BUILD / "bin/gantry-sim")
    needed = {path: f"{path.relative_to(ROOT)} was not built" for path in built}
    if configuration.target == "level_zero-sim":
        without = "is missing: it comes from conda-forge, through micromamba, mamba or conda"
        needed[BUILD / "lib/gantry/sim/level_zero/driver.so"] = f"llvm-spirv-19 {without}"
        if configuration.loader == "conda":
            needed[DEPS / "level-zero/lib/libze_loader.so.1"] = f"the newer loader {without}"
    if configuration.on_cpu_driver:
        needed[DEPS / configuration.target / "vendors"] = "set-up could not fetch the OpenCL driver"
    if configuration.on_vendor_runtime:
        driver = BUILD / "lib/gantry/sim/amdgpu/kfd/libgantry-sim-kfd.so"
        needed[driver] = "the emulated AMD driver was not built: it needs libdrm-dev"
    if configuration.rocr == "conda":
        needed[DEPS / "rocr-6.3/runtime"] = "ROCr 6.3 is missing: it comes from conda-forge"
    for path, reason in needed.items():
        if not path.exists():
            return missing(reason)
    return None


def steps_of(row: Row, lit_options: Command, sanitizer: Sanitizer | None = None) -> list[Step]:
    """With a sanitizer, the libraries of its build are tested in place of the usual ones."""
    name = f"{sanitizer.name}-{row.name}" if sanitizer else row.name
    if sanitizer:
        lit_options = [*lit_options, f"-Dsanitized={build_folder(sanitizer)}"]

    def conformance() -> Outcome:
        return absent(row.configuration) or run_conformance(row.configuration, sanitizer)

    def lit() -> Outcome:
        return absent(row.configuration) or run_lit(row.configuration, lit_options)

    steps = [Step(f"conformance {name}", conformance)] if row.conformance else []
    return [*steps, Step(f"lit {name}", lit)]


def soak_step(row: Row, lit_options: Command) -> Step:
    # Each of these needs the card to itself.
    tests = ["--filter=model_check|full_device", "-j1"]
    options = [*lit_options, "-Dsoak=1", f"-Dtimeout={SOAK_SECONDS}", *tests]

    def soak() -> Outcome:
        return absent(row.configuration) or run_lit(row.configuration, options)

    return Step(f"soak {row.name}", soak)


def hip_step(row: Row) -> Step:
    """AMD's HIP is too large to fetch for every run. Once it is here, other rows use it too."""

    def hip() -> Outcome:
        if capture([ROOT / "scripts/setup.sh", "hip"])[0] != 0:
            return missing("AMD's HIP is missing: it comes from conda-forge")
        options: Command = ["--filter=amdgpu/hip", "-Dfull=1"]
        return absent(row.configuration) or run_lit(row.configuration, options)

    return Step(f"hip {row.name}", hip)


def regex(text: str) -> str:
    try:
        return re.compile(text).pattern
    except re.error as error:
        raise argparse.ArgumentTypeError(f"'{text}' is no regular expression: {error}") from None


def add_step_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--only", type=regex, default="", metavar="REGEX", help="only the steps that match")
    add("--filter", type=regex, metavar="REGEX", help="only the lit tests that match")
    add("--list", action="store_true", help="name the steps and stop")


def chosen_steps(steps: list[Step], arguments: argparse.Namespace) -> list[Step]:
    if arguments.filter:
        steps = [step for step in steps if step.name.startswith("lit ")]
    return [step for step in steps if re.search(arguments.only, step.name)]
