"""Runs a saved set of programs on this machine's cards. LD_LIBRARY_PATH must lead to Gantry."""

import argparse
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from generator.running import Failure, Runner, Target

FOLDER = Path(__file__).resolve().parents[1]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--timeout", type=int, default=60, metavar="SECONDS", help="of each run")
    arguments = parser.parse_args()
    folders = (os.environ.get("LD_LIBRARY_PATH"), str(FOLDER / "lib"))
    os.environ["LD_LIBRARY_PATH"] = ":".join(filter(None, folders))
    runner = Runner(FOLDER / "witness.so", arguments.timeout)

    def run(expected: Path) -> Failure | None:
        arch = expected.parent.name
        failure = runner.run(expected.with_suffix(""), Target(arch, "card"), expected.read_text())
        if failure:
            print(f"seed {expected.stem} on {arch}: {failure.kind}\n{failure.detail}", flush=True)
        return failure

    programs = sorted(FOLDER.glob("programs/*/*.expected"), key=lambda path: int(path.stem))
    with ThreadPoolExecutor(arguments.jobs) as pool:
        failed = sum(failure is not None for failure in pool.map(run, programs))
    print(f"{len(programs) - failed} passed, {failed} failed")
    return 1 if failed or not programs else 0
