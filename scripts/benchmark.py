"""Runs a benchmark's programs in turn, and holds the medians against the targets.

A folder of benchmarks has one executable for each column. It prints a row's name and a figure on
each line, and fails if a result is wrong.
"""

import argparse
import os
import statistics
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from report import Outcome
from suites import capture

# "drop-in" is the program that was built for stock, running on our library.
COLUMNS = ("gantry", "drop-in", "stock", "native")
RATIOS = (("drop-in", "stock"), ("gantry", "stock"), ("gantry", "native"))
RUN_SECONDS = 180

Figures = dict[str, dict[str, float]]  # by column, then by row


class RunFailed(Exception):
    pass


@dataclass(frozen=True)
class Target:
    row: str
    most: float
    column: str  # `most` is a multiple of this column's `other_row`, or with "-" a plain figure
    other_row: str

    def judge(self, figures: Figures) -> tuple[bool | None, str]:
        """Whether it is met, or None where there is nothing to compare with, and why."""
        ours = figures["gantry"].get(self.row)
        theirs = 1.0 if self.column == "-" else figures[self.column].get(self.other_row)
        if ours is None or not theirs:
            return None, "not measured"
        met = ours / theirs <= self.most
        unit = "" if self.column == "-" else f" x {self.column}"
        if self.other_row not in (self.row, "-"):
            unit += f" {self.other_row}"
        return met, f"{'met' if met else 'MISSED'} {ours / theirs:.3g}, at most {self.most:g}{unit}"


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rounds", type=int, default=3, help="runs of each program (default: 3)")
    parser.add_argument("--groups", nargs="+", default=[], help="only these groups of rows")
    parser.add_argument("--columns", nargs="+", default=COLUMNS, choices=COLUMNS)


def read_targets(path: Path) -> list[Target]:
    lines = [line.split() for line in path.read_text().splitlines() if not line.startswith("#")]
    return [Target(row, float(most), column, other) for row, most, column, other in lines]


def run_once(program: Path, libraries: Path, groups: list[str]) -> dict[str, float]:
    search_path = filter(None, [str(libraries), os.environ.get("LD_LIBRARY_PATH")])
    environment = {"LD_LIBRARY_PATH": ":".join(search_path), "OMP_TARGET_OFFLOAD": "mandatory"}
    # With both libraries on the machine, a wrong path would measure the other one in silence.
    for line in capture(["ldd", program], environment)[1].splitlines():
        if "libomptarget" in line and f"=> {libraries}/" not in line:
            raise RunFailed(f"it would not run on {libraries}: {line.strip()}")

    status, output = capture(["timeout", str(RUN_SECONDS), program, *groups], environment)
    if status != 0:
        raise RunFailed(f"{output}exit status {status}")
    figures = {}
    for line in output.splitlines():
        try:
            row, figure = line.split()
            figures[row] = float(figure)
        except ValueError:
            print(f"{program.name}: {line}")
    return figures


def print_table(figures: Figures, targets: list[Target]) -> None:
    columns = [column for column in COLUMNS if figures[column]]
    ratios = [pair for pair in RATIOS if figures[pair[0]] and figures[pair[1]]]
    heading = "".join(f"{column:>11}" for column in columns)
    heading += "".join(f"{'/'.join(pair):>15}" for pair in ratios)
    print(f"{'':21}{heading}")

    verdicts = []
    for row in dict.fromkeys(row for column in columns for row in figures[column]):
        line = f"{row:<21}"
        for column in columns:
            line += f"{figures[column][row]:11.2f}" if row in figures[column] else f"{'':11}"
        for pair in ratios:
            ours, theirs = (figures[column].get(row) for column in pair)
            line += f"{ours / theirs:15.3f}" if ours and theirs else f"{'':15}"
        judged = [target.judge(figures) for target in targets if target.row == row]
        verdicts += [met for met, _ in judged if met is not None]
        print(f"{line}  {'; '.join(text for _, text in judged)}".rstrip())
    print(f"{sum(verdicts)} of {len(verdicts)} targets met")


def compare(folder: Path, ours: Path, stock: Path, options: argparse.Namespace) -> Outcome:
    """A program that fails or gets a wrong result is a failure. A missed target is only shown."""
    programs = {
        "gantry": (folder / "gantry", ours),
        "drop-in": (folder / "drop-in", ours),
        "stock": (folder / "stock", stock),
        "native": (folder / "native", ours),
    }
    running = [column for column in options.columns if programs[column][0].exists()]
    samples: dict[str, dict[str, list[float]]] = {column: defaultdict(list) for column in COLUMNS}
    failures = {}
    for number in range(options.rounds):
        print(f"round {number + 1} of {options.rounds}", file=sys.stderr, flush=True)
        for column in list(running):
            try:
                for row, figure in run_once(*programs[column], options.groups).items():
                    samples[column][row].append(figure)
            except RunFailed as failure:
                running.remove(column)
                failures[column] = str(failure)

    medians = {
        column: {row: statistics.median(values) for row, values in rows.items()}
        for column, rows in samples.items()
    }
    print(f"Medians of {options.rounds} runs; in microseconds unless the row names a unit.")
    print_table(medians, read_targets(folder / "targets.tsv"))
    return Outcome(passed=len(running), failures=failures)
