"""Runs test/generator on fixed seeds."""

import re
import sys
from functools import partial

from harness.configuration import Configuration
from machine import CORES, ROOT, capture
from report import Outcome, Step
from testing.suites import absent

QUICK_SEEDS = "1-16"
FULL_SEEDS = "1-200"
ANY_MACHINE = {"host": "host", "amdgpu-sim": "gfx90a", "level_zero-sim": "spirv64"}
IMPORTS = {"PYTHONPATH": str(ROOT / "test")}


def test_generator() -> Outcome:
    command = [sys.executable, "-m", "unittest", "generator.test_generator"]
    return Outcome.of("unittest", *capture(command, IMPORTS))


def run(seeds: str, targets: dict[str, str]) -> Outcome:
    outcome, present = Outcome(), []
    for target, name in targets.items():
        if lacking := absent(Configuration.from_parameters({"target": target})):
            outcome.add(lacking)
        else:
            present.append(name)
    if not present:
        return outcome
    command = [sys.executable, "-m", "generator.main", f"--jobs={CORES}", "--no-shrink"]
    status, output = capture([*command, "--seeds", seeds, "--targets", ",".join(present)], IMPORTS)
    if counts := re.search(r"(?m)^(\d+) passed", output):
        outcome.passed += int(counts[1])
    if status:
        advice = "./dev generate --seeds SEED --targets TARGET shrinks one."
        outcome.failures[f"seeds {seeds}"] = output + advice
    return outcome


def steps(full: bool, cards: dict[str, str], only_cards: bool) -> list[Step]:
    """`cards` has the chip of each target that is present."""
    targets = {target: f"{chip}:card" for target, chip in cards.items()}
    targets |= {} if only_cards else ANY_MACHINE
    seeds = FULL_SEEDS if full or only_cards else QUICK_SEEDS
    programs = Step("generated programs", partial(run, seeds, targets))
    return [programs] if only_cards else [Step("generator", test_generator), programs]
