"""Counts results, and prints them with the summary last."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TextIO

SHOWN_LINES = 40


@dataclass
class Outcome:
    passed: int = 0
    skipped: int = 0
    failures: dict[str, str] = field(default_factory=dict)  # the output of each, by name
    note: str = ""

    @classmethod
    def of(cls, name: str, status: int, output: str) -> "Outcome":
        return cls(failures={name: output}) if status else cls(passed=1)

    def add(self, other: "Outcome") -> None:
        self.passed += other.passed
        self.skipped += other.skipped
        self.failures |= other.failures

    def counts(self) -> str:
        return f"{self.passed} passed, {len(self.failures)} failed, {self.skipped} skipped"


@dataclass(frozen=True)
class Step:
    name: str
    run: Callable[[], Outcome]


def shortened(output: str) -> str:
    lines = output.strip().splitlines()
    if len(lines) > SHOWN_LINES:
        lines[SHOWN_LINES // 2 : -SHOWN_LINES // 2] = ["..."]
    return "\n".join("    " + line[:240] for line in lines)


class Report:
    def __init__(self, log: TextIO) -> None:
        self.log = log  # gets the whole output of each failure
        self.total = Outcome()
        self.lines: list[str] = []

    def run(self, step: Step) -> Outcome:
        start = time.monotonic()
        outcome = step.run()
        self.total.passed += outcome.passed
        self.total.skipped += outcome.skipped
        for name, output in outcome.failures.items():
            title = f"{step.name}: {name}"
            self.total.failures[title] = output
            print(f"FAILED {title}\n{shortened(output)}", flush=True)
            print(f"FAILED {title}\n{output}", file=self.log, flush=True)

        note = f" ({outcome.note})" if outcome.note else ""
        line = f"{time.monotonic() - start:4.0f} s  {step.name:<66} {outcome.counts()}{note}"
        self.lines.append(line)
        print(line, flush=True)
        return outcome

    def finish(self) -> int:
        """Returns the exit status."""
        if self.total.failures:
            print("\nSummary", *self.lines, sep="\n")
            print(f"Failed, with the whole output in {self.log.name}:")
            print(shortened("\n".join(self.total.failures)))
        print(self.total.counts())
        return 1 if self.total.failures or not self.total.passed else 0
