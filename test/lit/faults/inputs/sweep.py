"""Fails each call that a program makes of a simulator, or of the wrapper plugin, in turn.

A first run lists the call sites. Each is then failed twice running, which defeats the one retry
after running out of memory. The program must pass, or end with an error that names the call; it
must not hang, crash, compute a wrong result or break a rule of the simulator. If it passes, it must
have leaked nothing: no host memory, as LeakSanitizer sees it, and no object of the vendor's, which
shows as more of them being alive at the end than in the first run. An allocation is also failed
just once, which must not stop the program. What was on a lost device is never freed, by design.
"""

import argparse
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

SAMPLE_SIZE = 12
SECONDS = 30
GAVE_UP = 3

# These return no status.
INFALLIBLE = re.compile(r"hsa_(signal|queue)_(load|store|silent|wait|add|subtract)_")

# The simulators and libomp have leaks of their own.
OUR_LEAK = re.compile(r"#1 .*(libomptarget|plugin-|gantry::(?!sim))")

ALLOCATIONS = {
    *("hsa_amd_memory_pool_allocate", "hsa_amd_memory_lock"),
    *("zeMemAllocDevice", "zeMemAllocHost", "zeMemAllocShared", "zeContextMakeMemoryResident"),
    "mem_alloc",
}

# The call that destroys an object, and those that make one.
OBJECTS = {
    "hsa_amd_memory_pool_free": ["hsa_amd_memory_pool_allocate"],
    "hsa_amd_memory_unlock": ["hsa_amd_memory_lock"],
    "hsa_code_object_reader_destroy": ["hsa_code_object_reader_create_from_memory"],
    "hsa_executable_destroy": ["hsa_executable_create_alt"],
    "hsa_queue_destroy": ["hsa_queue_create"],
    "hsa_signal_destroy": ["hsa_signal_create"],
    "zeCommandListDestroy": ["zeCommandListCreateImmediate"],
    "zeContextDestroy": ["zeContextCreate"],
    "zeEventDestroy": ["zeEventCreate"],
    "zeEventPoolDestroy": ["zeEventPoolCreate"],
    "zeKernelDestroy": ["zeKernelCreate"],
    "zeMemFree": ["zeMemAllocDevice", "zeMemAllocHost", "zeMemAllocShared"],
    "zeModuleDestroy": ["zeModuleCreate"],
}

# What an error says where it cannot name the call.
OTHER_WORDS = {
    "copy": "a copy failed",
    "dispatch": "a queue fault",
    "kernel": "ZE_RESULT_ERROR_DEVICE_LOST",
}


@dataclass(frozen=True)
class Failure:
    call: str
    nth: int
    times: int

    def spelled(self) -> list[str]:
        return [f"{self.call}:{self.nth + later}" for later in range(self.times)]


@dataclass(frozen=True)
class Run:
    status: int | None  # None if it hung
    output: str

    def injected(self) -> list[str]:
        return re.findall(r"injecting the failure (\w+):", self.output)

    def alive(self) -> Counter[str]:
        stats = re.findall(r"stats: (\w+) (\d+)", self.output)
        calls = Counter({name: int(count) for name, count in stats})
        succeeded = calls - Counter(self.injected())
        return Counter(
            {
                destroy: sum(succeeded[make] for make in makers) - calls[destroy]
                for destroy, makers in OBJECTS.items()
            }
        )


class Sweep:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.simulator = shlex.split(arguments.simulator)
        self.program: list[str] = arguments.program
        self.cache: Path = arguments.scratch

    def run(self, failure: Failure | None) -> Run:
        # The second device's image is thus a hit in the module cache, and the first a miss.
        shutil.rmtree(self.cache, ignore_errors=True)
        environment = {**os.environ, "GANTRY_LOG": "info", "GANTRY_MODULE_CACHE": str(self.cache)}
        # Otherwise the calls would depend on which way a timed trial goes.
        environment["GANTRY_IN_PLACE"] = "never"
        environment["LSAN_OPTIONS"] = environment.get("LSAN_OPTIONS", "") + ":exitcode=0"
        command = self.program
        if self.simulator:
            options = ["--fail", ",".join(failure.spelled())] if failure else []
            command = [*self.simulator, "--stats", *options, "--", *command]
        elif failure:
            environment["WRAPPER_FAIL"] = ",".join(failure.spelled())
        if failure:
            command = [with_leak_checker(word) for word in command]
        else:
            environment["GANTRY_SIM_CALL_SITES"] = "1"
        try:
            done = subprocess.run(
                command,
                env=environment,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                timeout=SECONDS,
            )
        except subprocess.TimeoutExpired as expired:
            return Run(None, (expired.stdout or b"").decode(errors="replace"))
        return Run(done.returncode, done.stdout.decode(errors="replace"))


def with_leak_checker(word: str) -> str:
    needs_one = word.startswith("LD_PRELOAD=") and "san.so" not in word
    return word.replace("=", "=liblsan.so.0:", 1) if needs_one else word


def leak_in(run: Run, baseline: Run) -> str | None:
    if OUR_LEAK.search(run.output):
        return "it leaked host memory"
    leaked = run.alive() - baseline.alive()
    return f"it leaked: {dict(leaked)} more calls were due" if leaked else None


def objection(failure: Failure, run: Run, baseline: Run) -> str | None:
    if run.status is None:
        return "it hung"
    if re.search(r"^line \d+: ", run.output, re.MULTILINE):
        return "a result was wrong"
    if run.status == 0:
        if run.output.count("a kernel prints 42") != 1:
            return "a kernel's output was lost or repeated"
        # What the vendor refuses to destroy stays, with all that it depends on.
        return None if failure.call in OBJECTS else leak_in(run, baseline)
    if run.status not in (GAVE_UP, -signal.SIGABRT):
        return f"the status was {run.status}"
    if failure.times == 1 and failure.call in ALLOCATIONS:
        return "one failed allocation stopped it"
    said = "\n".join(re.findall(r"gantry: (?:error|warning): .*", run.output))
    if "gantry: error" not in said:
        return "it stopped without an error"
    if failure.call not in said and OTHER_WORDS.get(failure.call, "\0") not in said:
        return "no message names the call"
    return None


def failures_of(baseline: Run) -> list[Failure]:
    failures = []
    for call, nth in re.findall(r"call site: (\w+):(\d+)", baseline.output):
        if not INFALLIBLE.match(call):
            failures.append(Failure(call, int(nth), times=2))
        if call in ALLOCATIONS:
            failures.append(Failure(call, int(nth), times=1))
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="every call site, and not a sample")
    parser.add_argument("--only", default="", metavar="REGEX", help="only calls that match")
    parser.add_argument("--simulator", default="", help="its command; without it, the wrapper")
    parser.add_argument("--scratch", type=Path, required=True, help="a folder that is deleted")
    parser.add_argument("program", nargs="+")
    arguments = parser.parse_args()

    sweep = Sweep(arguments)
    baseline = sweep.run(None)
    failures = [each for each in failures_of(baseline) if re.search(arguments.only, each.call)]
    if baseline.status != 0 or not failures:
        print("With no failure:", baseline.output, sep="\n")
        return 1
    if not arguments.all:
        failures = failures[:: max(len(failures) // SAMPLE_SIZE, 1)]

    outcomes: Counter[str] = Counter()
    for failure in failures:
        run = sweep.run(failure)
        if problem := objection(failure, run, baseline):
            outcomes["bad"] += 1
            print(f"With {','.join(failure.spelled())}, {problem}:")
            print(re.sub(r".*stats: .*\n", "", run.output), flush=True)
        elif not run.injected():
            outcomes["not reached"] += 1  # how often a wait polls depends on timing
        else:
            outcomes["passed" if run.status == 0 else "stopped with an error"] += 1
    print(f"{len(failures)} runs: {dict(outcomes)}")
    return 1 if outcomes["bad"] or outcomes["not reached"] > len(failures) // 3 else 0


if __name__ == "__main__":
    sys.exit(main())
