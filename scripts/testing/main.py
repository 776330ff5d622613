"""Lints, then runs the test suites on the CPU device, the simulators and any GPU present."""

import argparse
import hashlib
import json
import shutil
import sys
import time
from functools import partial

import lint.main
from harness.toolchain import DEPS
from machine import BUILD, ROOT, capture, cards, intel_cards, version
from report import Outcome, Report, Step
from testing import fuzz, generated, intel_driver, matrix, packages, sanitized, spirv_modules
from testing.suites import add_step_options, chosen_steps, hip_step, run_ctest, soak_step, steps_of

CACHE_DAYS = 7


def check_library() -> Outcome:
    script = ROOT / "scripts/testing/check-library.sh"
    return Outcome.of(script.name, *capture([script, BUILD]))


def plan(arguments: argparse.Namespace) -> list[Step]:
    if arguments.fuzz:
        return chosen_steps(fuzz.steps(arguments.fuzz), arguments)
    filtering = [f"--filter={arguments.filter}"] if arguments.filter else []
    # Many laptops have an Intel GPU that lacks the double precision which the suites use.
    present = cards() | (intel_cards() if arguments.hardware else {})
    rows = [row for target, chip in present.items() for row in matrix.rows_for(target, chip)]
    steps = []
    if arguments.hardware and not rows:
        sys.exit("dev: --hardware: no card was found by amdgpu-arch, nvptx-arch or gantry-info")
    if not arguments.hardware:
        rows = matrix.ANY_MACHINE + rows
        steps += lint.main.steps()
        steps += [Step("library", check_library), Step("ctest", partial(run_ctest, []))]

    if arguments.full and not arguments.hardware:
        steps.append(hip_step(matrix.ON_ROCR))
    for index, row in enumerate(rows):
        if arguments.full or arguments.hardware:
            steps += steps_of(row, [*filtering, "-Dfull=1"])
            steps += [soak_step(row, [])] if row.soak else []
        elif row.quick == 1:
            steps += steps_of(row, filtering)
        elif row.quick:
            # Each row takes a different share, and the same one on every machine: lit's own order
            # follows the times of its last run.
            share = [f"--num-shards={row.quick}", f"--run-shard={index % row.quick + 1}"]
            steps += steps_of(row, [*filtering, "--order=lexical", *share])

    steps += generated.steps(arguments.full, present, only_cards=arguments.hardware)
    if not arguments.hardware:
        steps += spirv_modules.steps(arguments.full) + packages.steps(arguments.full)
    if arguments.full and not arguments.hardware:
        steps += intel_driver.steps() + sanitized.steps(filtering) + fuzz.steps()
    return chosen_steps(steps, arguments)


class Progress:
    """The steps of an unfinished --full run that have passed, as long as no source changes."""

    def __init__(self) -> None:
        digest = hashlib.sha256()
        for path in lint.main.sources():
            if path.suffix != ".md":
                digest.update(str(path).encode() + (ROOT / path).read_bytes())
        self.sources = digest.hexdigest()
        self.file = BUILD / "test/progress.json"
        saved = json.loads(self.file.read_text()) if self.file.exists() else {}
        self.passed = saved.get(self.sources, {})

    def resuming(self, step: Step) -> Step:
        def run() -> Outcome:
            if step.name in self.passed:
                passed, skipped = self.passed[step.name]
                return Outcome(passed, skipped, note="in an earlier run")
            outcome = step.run()
            if outcome.passed and not outcome.failures:
                self.passed[step.name] = [outcome.passed, outcome.skipped]
                unfinished = self.file.with_suffix(".part")
                unfinished.write_text(json.dumps({self.sources: self.passed}))
                unfinished.rename(self.file)
            return outcome

        return Step(step.name, run)


def prune_caches() -> None:
    for entry in [*DEPS.glob("test-programs/*"), *DEPS.glob("lint/*")]:
        if time.time() - entry.stat().st_mtime > CACHE_DAYS * 24 * 3600:
            if entry.is_dir():
                shutil.rmtree(entry)
            else:
                entry.unlink()


def main() -> int:
    parser = argparse.ArgumentParser("./dev test", description=__doc__)
    parser.add_argument("--full", action="store_true", help="the whole matrix; it resumes")
    parser.add_argument("--hardware", action="store_true", help="only this machine's GPUs")
    parser.add_argument("--fuzz", type=int, metavar="SECONDS", help="only fuzz, so long a parser")
    add_step_options(parser)
    parser.add_argument("--version", action="version", version=version())
    arguments = parser.parse_args()

    steps = plan(arguments)
    if arguments.list:
        print(*(step.name for step in steps), sep="\n")
        return 0
    prune_caches()

    progress = Progress() if arguments.full and not (arguments.filter or arguments.fuzz) else None
    with (BUILD / "test/failures.log").open("w") as log:
        report = Report(log)
        for step in steps:
            report.run(progress.resuming(step) if progress else step)
        status = report.finish()
    if progress and status == 0 and not arguments.only:
        progress.file.unlink()
    return status


if __name__ == "__main__":
    sys.exit(main())
