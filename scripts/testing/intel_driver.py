"""Runs the Level Zero plugin on Intel's own driver, in its mode without hardware.

That driver checks every call and compiles every module, but executes nothing. So these steps judge
what it says, which test/intel_driver/loader.cpp records, and never a program's results.
"""

import re
import shutil
import struct
import tempfile
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

from harness.toolchain import DEPS
from machine import BUILD, CORES, ROOT, Command, capture
from report import Outcome, Step
from testing.spirv_modules import CONFIGURATION
from testing.suites import absent, missing, run_lit

DRIVER = DEPS / "intel-driver"
SOURCES = ROOT / "test/intel_driver"
SUITE = ROOT / "test/lit"
MODULES = BUILD / "test/intel-driver/modules"
PLUGIN = BUILD / "lib/gantry/plugin-level_zero.so"
SECONDS = 900

# Data Center GPU Max, Battlemage, Arc A and Tiger Lake, with the PCI device that each reports.
CHIPS = {"pvc": "0x0bd5", "bmg": "0xe202", "dg2": "0x4f80", "tgllp": "0x9a49"}

# The conformance suite's kernels take a double, so Meteor Lake is its integrated GPU.
CONFORMANCE_CHIPS = ("pvc", "bmg", "dg2", "mtl")

# On this chip, a module that computes in double precision must be refused with these words.
CHIP_WITHOUT_DOUBLE = "tgllp"
REFUSAL = "the image uses double precision, which this device lacks"
COMPILERS_REFUSAL = "Double type is not supported"
# The lit tests that show that nothing else brings double precision into a module.
WITHOUT_DOUBLE = "spirv/single_precision."

# The conformance tests that make a bad call on purpose, and how the driver must answer.
BAD_CALLS = {"Modules.ABinaryLoadsOnADeviceWithTheSameKey": {"rejected zeModuleCreate 0x70000004"}}
# These wait for a kernel to say that it runs.
ENDLESS = "Queues.TimestampsFollowTheWorkBetweenThem:Queues.ATimedLaunch*"

# Lit tests whose programs use no double, and go on to their end whatever their kernels give.
PROGRAMS = (
    *("globals/declare_target.c", "launch/teams.c", "level_zero/memory.c"),
    *("mapping/memory_reuse.c", "mapping/reference_counts.c", "routines/allocators.c"),
    *("routines/copy_threshold.c", "routines/memory.c", "spirv/single_precision.c"),
    *("tasks/interop.c", "tasks/queued_on_the_device.c"),
)

Item = TypeVar("Item")


@dataclass(frozen=True)
class Run:
    status: int
    output: str
    events: list[str]

    def lines(self, kind: str) -> set[str]:
        return {event for event in self.events if event.split()[0] == kind}

    def judge(self, name: str, holds: bool) -> Outcome:
        """It fails in any case unless the driver was Intel's, from set-up's folder."""
        drivers = {Path(line.partition(" ")[2]).resolve() for line in self.lines("driver")}
        is_intels = bool(drivers) and all(DRIVER.resolve() in path.parents for path in drivers)
        report = [*dict.fromkeys(self.events), self.output, f"exit status {self.status}"]
        return Outcome.of(name, not (holds and is_intels), "\n".join(report))


def run(chip: str, command: Command, settings: Mapping[str, str] | None = None) -> Run:
    with tempfile.NamedTemporaryFile("r") as log:
        environment = {
            "INTEL_DRIVER_LOG": log.name,
            "LD_LIBRARY_PATH": str(BUILD / "lib"),
            "GANTRY_PLUGINS": str(PLUGIN),
            "OMP_TARGET_OFFLOAD": "mandatory",
            # It is keyed by the module, the flags and the chip, and goes when the driver does.
            "GANTRY_MODULE_CACHE": str(DRIVER / "modules"),
            "GANTRY_MODULE_CACHE_LIMIT": "4G",
            **(settings or {}),
        }
        timed: Command = ["timeout", str(SECONDS), SOURCES / "run", chip, *command]
        return Run(*capture(timed, environment), log.read().splitlines())


def judge_each(judge: Callable[[Item], Outcome], items: Iterable[Item]) -> Outcome:
    total = Outcome()
    with ThreadPoolExecutor(CORES) as pool:
        for outcome in pool.map(judge, items):
            total.add(outcome)
    return total if total.passed or total.failures else Outcome(failures={"set-up": "none found"})


def check_device(chip: str) -> Outcome:
    done = run(chip, [BUILD / "bin/gantry-info"])
    return done.judge(chip, f"Intel(R) Graphics [{CHIPS[chip]}]" in done.output)


def check_conformance(chip: str) -> Outcome:
    suite: Command = [BUILD / "test/bin/conformance", PLUGIN, BUILD / "test/kernels/spirv64.spv"]
    listing = run(chip, [*suite, "--gtest_list_tests", f"--gtest_filter=-{ENDLESS}"]).output
    groups = re.findall(r"(?m)^(\w+\.)\n((?:  .*\n)+)", listing)

    def judge(test: str) -> Outcome:
        # The copies take the way that they would on a card.
        settings = {"ExperimentalForceCopyThroughLock": "0"}
        done = run(chip, [*suite, f"--gtest_filter={test}"], settings)
        ended = done.status in (0, 1)
        return done.judge(test, ended and done.lines("rejected") == BAD_CALLS.get(test, set()))

    return judge_each(judge, (group + name for group, names in groups for name in names.split()))


def check_programs(chip: str) -> Outcome:
    def judge(test: str) -> Outcome:
        folder, _, name = test.rpartition("/")
        done = run(chip, [BUILD / f"test/lit/{CONFIGURATION.name}/{folder}/Output/{name}.tmp"])
        ended = done.status in (0, 1) and "checks failed" in done.output
        return done.judge(test, ended and "launched" in done.events and not done.lines("rejected"))

    outcome = judge_each(judge, PROGRAMS)
    outcome.failures |= simulated_suite().failures
    return outcome


def check_spills() -> Outcome:
    """The last source shows that a spill would be seen."""

    def judge(case: tuple[str, bool]) -> Outcome:
        name, spills = case
        with tempfile.TemporaryDirectory() as folder:
            program = Path(folder) / "program"
            compiler: Command = [BUILD / "bin/gantry-cc", "--offload-arch=spirv64", "-O2"]
            status, output = capture([*compiler, SOURCES / name, "-o", program])
            if status:
                return Outcome.of(name, status, output)
            done = run("pvc", [program])
        return done.judge(name, "launched" in done.events and bool(done.lines("spills")) == spills)

    return judge_each(judge, [("loops.c", False), ("many_values.c", True)])


@cache
def simulated_suite() -> Outcome:
    """Runs the lit suite on the simulator, which also sees the modules compiled at run time."""
    shutil.rmtree(MODULES, ignore_errors=True)
    return run_lit(CONFIGURATION, [f"-Dmodules={MODULES}"])


def kernels_of(module: bytes) -> list[str]:
    header_bytes, entry_point, function = 20, 15, 54
    names, start, opcode = [], header_bytes, 0
    while start < len(module) and opcode != function:
        opcode, words = struct.unpack_from("<HH", module, start)
        if opcode == entry_point:
            names.append(module[start + 12 : start + 4 * words].partition(b"\0")[0].decode())
        start += 4 * words
    return names


def judge_module(chip: str, file: Path) -> Outcome:
    name = str(file.relative_to(MODULES / SUITE.relative_to(SUITE.anchor)))
    done = run(chip, [BUILD / "test/bin/load-module", file, *kernels_of(file.read_bytes())])
    if done.status and chip == CHIP_WITHOUT_DOUBLE and not name.startswith(WITHOUT_DOUBLE):
        return done.judge(name, REFUSAL in done.output and COMPILERS_REFUSAL in done.output)
    return done.judge(name, done.status == 0 and not done.lines("rejected"))


def check_modules(chip: str) -> Outcome:
    distinct = {file.name: file for file in sorted(MODULES.rglob("*.spv"))}
    return judge_each(partial(judge_module, chip), distinct.values())


@cache
def set_up() -> Outcome | None:
    """The outcome of every step, if the driver cannot be had."""
    status, output = capture([ROOT / "scripts/setup.sh", "intel-driver"])
    return missing(f"Intel's driver was not fetched: {output.strip()}") if status else None


def step(name: str, check: Callable[[], Outcome], needs_suite: bool = False) -> Step:
    def prepared() -> Outcome:
        if lacking := absent(CONFIGURATION) or set_up():
            return lacking
        if needs_suite:
            simulated_suite()
        return check()

    return Step(f"intel-driver {name}", prepared)


def steps() -> list[Step]:
    return [
        step("devices", partial(judge_each, check_device, CHIPS)),
        step("spills", check_spills),
        *(
            step(f"conformance {chip}", partial(check_conformance, chip))
            for chip in CONFORMANCE_CHIPS
        ),
        *(step(f"programs {chip}", partial(check_programs, chip), True) for chip in CHIPS),
        *(step(f"modules {chip}", partial(check_modules, chip), True) for chip in CHIPS),
    ]
