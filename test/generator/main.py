"""Checks random OpenMP programs against the same sources run serially."""

import argparse
import os
import shlex
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from generator import building
from generator.building import Compiler
from generator.choice import generate
from generator.languages import LANGUAGES, AnyProgram, sources_of
from generator.running import Failure, Runner, Target
from generator.saved import SavedSet
from generator.sequences import choice as sequences
from generator.shrinking import shrink

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Checker:
    generate: Callable[[int], AnyProgram]
    compiler: Compiler
    runner: Runner
    targets: list[Target]
    saved_archs: list[str]  # built and saved, but not run
    saved: SavedSet | None
    trials: int

    def check(
        self, program: AnyProgram, targets: list[Target], seed: int | None = None
    ) -> dict[Target, Failure]:
        """The program is saved if it has a seed."""
        unrun = [Target(arch) for arch in self.saved_archs if seed is not None]
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            building.write_sources(program, folder)
            expected = building.reference(program, folder)
            if isinstance(expected, Failure):
                return dict.fromkeys(targets + unrun, expected)
            archs = list(dict.fromkeys(target.arch for target in targets + unrun))
            binary = folder / "program"
            refused = self.compiler.compile(program, archs, binary)
            failures = {}
            for target in targets + unrun:
                failure = refused
                if refused and len(archs) > 1:
                    failure = self.compiler.compile(program, [target.arch], binary)
                if not failure and target in targets:
                    failure = self.runner.run(binary, target, expected)
                elif not failure and self.saved and seed is not None:
                    self.saved.add(seed, target.arch, binary, expected)
                if failure:
                    failures[target] = failure
            return failures

    def shrunk(self, program: AnyProgram, target: Target, failure: Failure) -> str:
        details = {program: failure.detail}

        def fails(candidate: AnyProgram) -> bool:
            found = self.check(candidate, [target]).get(target)
            if found and found.kind == failure.kind:
                details[candidate] = found.detail
            return candidate in details

        small = shrink(program, fails, self.trials)
        steps = self.compiler.commands(small, [target.arch], "program")
        return "\n".join([f"Shrunk: {details[small]}", listing(small), *map(shlex.join, steps)])

    def check_seed(self, seed: int) -> bool:
        program = self.generate(seed)
        failures = self.check(program, self.targets, seed)
        lines = [
            f"seed {seed} on {target}: {failure.kind}\n{failure.detail.strip()}"
            for target, failure in failures.items()
        ]
        if failures and self.trials:
            lines.append(self.shrunk(program, *next(iter(failures.items()))))
        if lines:
            print("\n".join(lines), flush=True)
        return not failures


def listing(program: AnyProgram) -> str:
    return "\n".join(f"// {name}\n{text}" for name, text in sources_of(program).items())


def seeds(text: str) -> list[int]:
    ranges = (part.split("-") for part in text.split(","))
    return [seed for ends in ranges for seed in range(int(ends[0]), int(ends[-1]) + 1)]


def names(text: str) -> list[str]:
    return [name for name in text.split(",") if name]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("./dev generate", description=__doc__)
    add = parser.add_argument
    add("--language", choices=LANGUAGES, default="c")
    add("--kind", choices=("nests", "sequences"), default="nests",
        help="a nest of constructs in a kernel, or regions with the host's code between them")
    add("--seeds", type=seeds, default="1-20", metavar="A-B,...")
    add("--targets", type=names, default="host,gfx90a,spirv64", metavar="LIST",
        help="architectures to run on; AMD's and Intel's are simulated unless ':card' follows, "
        "or an OpenCL driver, as in spirv64:opencl-intel or spirv64:opencl-pocl:svm")
    add("--build", type=Path, default=ROOT / "build", metavar="DIR", help="the folder with bin/")
    add("--clang", choices=("19", "22"), default="22")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    add("--timeout", type=int, default=30, metavar="SECONDS", help="of each run")
    add("--trials", type=int, default=200, help="the most programs to try in shrinking one")
    add("--no-shrink", action="store_const", const=0, dest="trials")
    add("--save", type=Path, metavar="FILE.tar.xz", help="keep the programs for another machine")
    add("--save-for", type=names, default="sm_90", metavar="LIST", help="that machine's chips")
    add("--print", action="store_true", help="only print the sources")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    language = LANGUAGES[arguments.language]

    def program_of(seed: int) -> AnyProgram:
        if arguments.kind == "sequences":
            return sequences.generate(arguments.language, seed)
        return generate(language.chooser, seed)

    if arguments.print:
        for seed in arguments.seeds:
            program = program_of(seed)
            print(f"// seed {seed}, -O{program.level}\n{listing(program)}")
        return 0
    build = arguments.build.resolve()
    if not (build / "bin" / language.driver).exists():
        sys.exit(f"dev: {build} has no bin/{language.driver}; run ./dev build, or give --build")
    with tempfile.TemporaryDirectory() as folder:
        witness = building.build_witness(Path(folder))
        saved = SavedSet(arguments.save, witness) if arguments.save else None
        checker = Checker(
            program_of,
            Compiler(build, arguments.clang),
            Runner(witness, arguments.timeout, build),
            [Target.parse(name) for name in arguments.targets],
            arguments.save_for if saved else [],
            saved,
            arguments.trials,
        )
        with ThreadPoolExecutor(arguments.jobs) as pool:
            passed = list(pool.map(checker.check_seed, arguments.seeds))
        if saved:
            saved.close()
    print(f"{sum(passed)} passed, {len(passed) - sum(passed)} failed")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
