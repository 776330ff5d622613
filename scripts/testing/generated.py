"""Runs test/generator on fixed seeds."""

import re
import sys
from functools import partial

from harness.configuration import Configuration
from machine import CORES, ROOT, capture
from report import Outcome, Step
from testing import matrix
from testing.suites import absent

QUICK_SEEDS = {"c": "1-16", "fortran": "1-8"}
QUICK_SEQUENCES = {"c": "1-8", "fortran": "1-3"}
FULL_SEEDS = "1-200"
OPENCL_SEEDS = "1-300"
ANY_MACHINE = {"host": "host", "amdgpu-sim": "gfx90a", "level_zero-sim": "spirv64"}
IMPORTS = {"PYTHONPATH": str(ROOT / "test")}


def test_generator() -> Outcome:
    command = [sys.executable, "-m", "unittest", "generator.test_generator"]
    return Outcome.of("unittest", *capture(command, IMPORTS))


def run(kind: str, language: str, seeds: str, targets: list[tuple[str, str]]) -> Outcome:
    """Each target has the harness's name, and then the generator's."""
    outcome, present = Outcome(), []
    for target, name in targets:
        configuration = Configuration.from_parameters({"target": target})
        if language == "fortran" and "fortran" not in configuration.features():
            continue
        if lacking := absent(configuration):
            outcome.add(lacking)
        else:
            present.append(name)
    if not present:
        return outcome
    command = [sys.executable, "-m", "generator.main", f"--jobs={CORES}", "--no-shrink"]
    chosen = ["--kind", kind, "--language", language]
    command += [*chosen, "--seeds", seeds, "--targets", ",".join(present)]
    status, output = capture(command, IMPORTS)
    if counts := re.search(r"(?m)^(\d+) passed", output):
        outcome.passed += int(counts[1])
    if status:
        advice = f"./dev generate {' '.join(chosen)} --seeds SEED --targets TARGET shrinks one."
        outcome.failures[f"seeds {seeds}"] = output + advice
    return outcome


def steps(full: bool, cards: dict[str, str], only_cards: bool) -> list[Step]:
    """`cards` has the chip of each target that is present."""
    targets = [(target, f"{chip}:card") for target, chip in cards.items()]
    targets += [] if only_cards else ANY_MACHINE.items()
    seeds = dict.fromkeys(QUICK_SEEDS, FULL_SEEDS) if full or only_cards else QUICK_SEEDS
    sequences = seeds if full or only_cards else QUICK_SEQUENCES
    programs = [
        Step("generated programs", partial(run, "nests", "c", seeds["c"], targets)),
        Step("generated Fortran", partial(run, "nests", "fortran", seeds["fortran"], targets)),
        Step("generated sequences", partial(run, "sequences", "c", sequences["c"], targets)),
        Step(
            "generated Fortran sequences",
            partial(run, "sequences", "fortran", sequences["fortran"], targets),
        ),
    ]
    if only_cards:
        return programs
    opencl = [
        (each.configuration.target, f"spirv64:{each.configuration.target}:{each.configuration.alloc}")
        for each in matrix.ANY_MACHINE
        if each.configuration.on_cpu_driver and (full or each.quick)
    ]
    on_opencl = partial(run, "nests", "c", OPENCL_SEEDS if full else QUICK_SEEDS["c"], opencl)
    return [Step("generator", test_generator), *programs, Step("generated opencl", on_opencl)]
