"""Builds the libraries with each sanitizer, and runs the suites on them."""

from functools import partial
from pathlib import Path

from harness.sanitizers import ASAN, TSAN, Sanitizer
from harness.toolchain import DEPS
from machine import CORES, Command, capture
from report import Outcome, Step
from testing import matrix
from testing.suites import build_folder, missing, run_ctest, steps_of

LIBRARIES = ("omptarget", "gantry-hip", "gantry_plugin_host", "gantry_plugin_wrapper", "conformance")
# Each exists only where its vendor's headers do.
GPU_PLUGINS = ("gantry_plugin_amdgpu", "gantry_plugin_level_zero")
# They start no threads that the other suites do not, so only AddressSanitizer runs them.
UNIT_TESTS = ("unit_tests", "amdgpu_tests")


def build(folder: Path, options: Command, wanted: tuple[str, ...]) -> Outcome:
    """Builds those of the targets that exist on this machine."""
    common = ["-G", "Ninja", f"-DGANTRY_DEPS_DIR={DEPS}", "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache"]
    status, output = capture(["cmake", "-B", folder, *common, *options])
    if status == 0:
        listing = capture(["ninja", "-C", folder, "-t", "targets", "all"])[1]
        targets = [target for target in wanted if f"\n{target}: " in listing]
        if not targets:
            return missing(f"{', '.join(wanted)} cannot be built here")
        status, output = capture(["ninja", "-C", folder, f"-j{CORES}", *targets])
    return Outcome.of("build", status, output)


def build_libraries(sanitizer: Sanitizer) -> Outcome:
    # Unoptimised, it is quickest to build.
    options = ["-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_CXX_FLAGS_DEBUG=-g1"]
    options.append(f"-DGANTRY_SANITIZE={sanitizer.checks}")
    targets = LIBRARIES + GPU_PLUGINS + (UNIT_TESTS if sanitizer is ASAN else ())
    return build(build_folder(sanitizer), options, targets)


def after_building(sanitizer: Sanitizer, step: Step) -> Step:
    """A step that is chosen without the build's own must not test old libraries."""

    def run() -> Outcome:
        built = build_libraries(sanitizer)
        return step.run() if built.passed else built

    return Step(step.name, run)


def steps(lit_options: Command) -> list[Step]:
    found = []
    for sanitizer in (ASAN, TSAN):
        found.append(Step(f"build {sanitizer.name}", partial(build_libraries, sanitizer)))
        tests = []
        if sanitizer is ASAN:
            tests.append(Step("ctest asan", partial(run_ctest, ["-R", r"^unit|-unit$"], ASAN)))
        for row in matrix.SANITIZED:
            tests += steps_of(row, lit_options, sanitizer)
        found += [after_building(sanitizer, step) for step in tests]
    return found
