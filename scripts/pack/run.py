"""Runs the packed tests, then the benchmark. Set UNPACK_TO to a folder to keep what is unpacked."""

import argparse
import json
import sys
import tarfile
import warnings
from pathlib import Path

import bench.measure
from machine import ROOT
from report import Outcome, Report, Step
from testing import matrix
from testing.suites import add_step_options, chosen_steps, steps_of


def unpack(archive: Path, folder: Path) -> Path:
    # Newer Pythons ask for a filter, which older ones do not know.
    with tarfile.open(archive) as contents, warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        contents.extractall(folder)
    return folder


def main() -> int:
    pack = Path(sys.argv[1])
    packed = json.loads((ROOT / "packed.json").read_text())
    parser = argparse.ArgumentParser("run", description=__doc__)
    parser.add_argument("--tests", action="store_true", help="only the tests")
    parser.add_argument("--bench", action="store_true", help="only the benchmark")
    add_step_options(parser)
    # A GPU's driver starts one process at a time: seconds each, when many tests run at once.
    parser.add_argument("--timeout", type=int, default=120, help="seconds a test (default: 120)")
    parser.add_argument("--log", default="gantry-failures.log", help="gets failures in full")
    bench.measure.add_options(parser)
    parser.add_argument("--version", action="version", version=packed["version"])
    arguments = parser.parse_args(sys.argv[2:])
    tests_only = arguments.tests or arguments.only or arguments.filter

    steps: list[Step] = []
    options = [f"-Dprebuilt={ROOT / 'programs'}", f"-Dtimeout={arguments.timeout}"]
    options += [f"--filter={arguments.filter}"] if arguments.filter else []
    for row in matrix.rows_for(packed["target"], packed["chip"]):
        if row.name in packed["rows"] and (tests_only or not arguments.bench):
            steps += chosen_steps(steps_of(row, options), arguments)

    def measure() -> Outcome:
        programs = unpack(pack / "bench.tar.xz", ROOT / "bench")
        stock = ROOT / "stock"
        if "stock" in arguments.columns:
            unpack(pack / "stock.tar.xz", stock)
        return bench.measure.compare(packed["target"], programs, stock, arguments)

    if packed["bench"] and (arguments.bench or not tests_only):
        steps.append(Step("benchmark", measure))
    if arguments.list:
        print(*(step.name for step in steps), sep="\n")
        return 0

    for archive in pack.glob("programs-*.tar.xz"):
        unpack(archive, ROOT / "programs")
    with open(arguments.log, "w") as log:
        report = Report(log)
        for step in steps:
            report.run(step)
        return report.finish()


if __name__ == "__main__":
    sys.exit(main())
