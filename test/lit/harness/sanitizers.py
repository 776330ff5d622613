"""The sanitized builds, and how a program is run on their libraries."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .toolchain import llvm_library

HERE = Path(__file__).resolve().parent
# Tells ThreadSanitizer of the order that libomp's barriers, tasks and dependences impose.
ARCHER = str(llvm_library("19", "libarcher.so"))
# Some tests run out of memory on purpose.
MAY_RUN_OUT = "allocator_may_return_null=1"
# A sanitizer also logs what is no finding, such as an allocation that it refused.
FINDING = re.compile(r"SUMMARY: \w+Sanitizer|: runtime error: |fatal error|FATAL|CHECK failed")


@dataclass(frozen=True)
class Sanitizer:
    name: str
    checks: str  # the value of GANTRY_SANITIZE
    options: dict[str, str]  # by environment variable
    settings: dict[str, str]  # other variables

    def runtime(self) -> str:
        """What a program that was built without the sanitizer must preload."""
        asking = ["c++", f"-print-file-name=lib{self.name}.so"]
        return subprocess.check_output(asking, text=True).strip()

    def environment(self, log: str = "stderr") -> dict[str, str]:
        logging = {name: f"{value}:log_path={log}" for name, value in self.options.items()}
        return self.settings | logging


ASAN = Sanitizer(
    "asan",
    "address,undefined",
    {
        # GCC 12 guesses the bounds of a plugin's thread-local data, and a bad guess ends the search
        # for leaks with a fatal error.
        "ASAN_OPTIONS": f"{MAY_RUN_OUT}:intercept_tls_get_addr=0",
        "LSAN_OPTIONS": f"suppressions='{HERE}/known-leaks.txt':print_suppressions=0",
        "UBSAN_OPTIONS": "print_stacktrace=1",
    },
    {},
)
TSAN = Sanitizer(
    "tsan",
    "thread",
    {
        "TSAN_OPTIONS": f"{MAY_RUN_OUT}:ignore_noninstrumented_modules=1:atexit_sleep_ms=0"
        f":suppressions='{HERE}/known-races.txt'",
    },
    {"OMP_TOOL_LIBRARIES": ARCHER},
)


def sanitizer_of(build: Path) -> Sanitizer:
    cache = (build / "CMakeCache.txt").read_text().splitlines()
    for sanitizer in (ASAN, TSAN):
        if f"GANTRY_SANITIZE:STRING={sanitizer.checks}" in cache:
            return sanitizer
    raise ValueError(f"{build} needs GANTRY_SANITIZE={ASAN.checks} or {TSAN.checks}")
