"""Runs the benchmark's programs in turn, and holds the medians against the targets.

A program prints a row's name and a figure on each line, and fails if a result is wrong.
"""

import argparse
import json
import os
import re
import statistics
import sys
import time
from collections import defaultdict
from pathlib import Path

import bench.programs
from bench.programs import Program
from bench.results import COLUMNS, Results, ratio, read_targets, rows_of
from machine import BUILD, CORES, capture
from report import Outcome

RATIOS = (("drop-in", "stock"), ("gantry", "stock"), ("gantry", "native"))


class RunFailed(Exception):
    pass


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def file_to_write(text: str) -> Path:
    """Refused now, rather than after minutes of measuring."""
    path = Path(text)
    if path.is_dir() or not os.access(path.parent, os.W_OK):
        raise argparse.ArgumentTypeError(f"cannot write a file at '{text}'")
    return path


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--rounds", type=positive, default=3, help="runs of each program (default: 3)")
    add("--groups", nargs="+", default=[], help="only these groups of rows")
    add("--columns", nargs="+", default=COLUMNS, choices=COLUMNS)
    add("--seconds", type=positive, default=180, help="the most for one program (default: 180)")
    add("--save", type=file_to_write, metavar="FILE", help="for scripts/performance_page.py")


def run_once(
    program: Program, binary: Path, libraries: Path, options: argparse.Namespace
) -> dict[str, float]:
    search_path = filter(None, [str(libraries), os.environ.get("LD_LIBRARY_PATH")])
    environment = {"LD_LIBRARY_PATH": ":".join(search_path), "OMP_TARGET_OFFLOAD": "mandatory"}
    # With both libraries on the machine, a wrong path would measure the other one in silence.
    for line in capture(["ldd", binary], environment)[1].splitlines():
        if "libomptarget" in line and f"=> {libraries}/" not in line:
            raise RunFailed(f"it would not run on {libraries}: {line.strip()}")

    command = ["timeout", str(options.seconds)]
    if program.one_core:
        command += ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
    command += [str(binary), *program.arguments_for(options.groups)]
    status, output = capture(command, environment)
    if status != 0:
        raise RunFailed(f"{output}exit status {status}")
    figures = {}
    for line in output.splitlines():
        try:
            row, figure = line.split()
            figures[row] = float(figure)
        except ValueError:
            print(f"{binary.name}: {line}")
    return figures


def print_table(results: Results) -> None:
    figures = results.figures
    columns = [column for column in COLUMNS if figures[column]]
    ratios = [pair for pair in RATIOS if figures[pair[0]] and figures[pair[1]]]
    heading = "".join(f"{column:>11}" for column in columns)
    heading += "".join(f"{'/'.join(pair):>15}" for pair in ratios)
    print(results.hardware)
    print(f"Medians of {results.rounds} runs; in microseconds unless the row names a unit.")
    print(f"{'':22}{heading}")

    for row in rows_of(figures):
        line = f"{row:<22}"
        for column in columns:
            line += f"{figures[column][row]:11.3f}" if row in figures[column] else f"{'':11}"
        for pair in ratios:
            value = ratio(figures, row, *pair)
            line += f"{value:15.3f}" if value else f"{'':15}"
        print(f"{line}  {results.verdicts(row)}".rstrip())
    print(results.summary())


def describe_hardware(target: str) -> str:
    model = re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    named = model and model[1] != "unknown"
    host = f"{CORES} cores of {model[1] if model and named else os.uname().machine}"
    if target == "host":
        return host
    status, listing = capture([BUILD / "bin/gantry-info", "--json"], {"GANTRY_LOG": "error"})
    devices = json.loads(listing)["devices"] if status == 0 else []
    return f"{devices[0]['name'] if devices else 'No device'}, with {host}"


def describe_command(target: str, options: argparse.Namespace) -> str:
    """The one that repeats this run from a checkout."""
    words = ["./dev bench", *(["--cpu"] if target == "host" else []), f"--rounds {options.rounds}"]
    if options.groups:
        words += ["--groups", *options.groups]
    if set(options.columns) != set(COLUMNS):
        words += ["--columns", *options.columns]
    return " ".join(words)


def compare(target: str, folder: Path, stock: Path, options: argparse.Namespace) -> Outcome:
    """A program that fails or gets a wrong result is a failure. A missed target is only shown."""
    os.environ["GANTRY_PLUGINS"] = target
    running = [
        (program, column)
        for program in bench.programs.chosen(target, options.groups)
        for column in program.columns
        if column in options.columns and program.binary(folder, column).exists()
    ]
    if not running:
        return Outcome(failures={"benchmark": "no program was built for these groups and columns"})

    samples: dict[str, dict[str, list[float]]] = {column: defaultdict(list) for column in COLUMNS}
    failures = {}
    for number in range(options.rounds):
        print(f"round {number + 1} of {options.rounds}:", end="", file=sys.stderr, flush=True)
        for program, column in list(running):
            name, started = f"{program.name}/{column}", time.monotonic()
            libraries = stock if column == "stock" else BUILD / "lib"
            try:
                measured = run_once(program, program.binary(folder, column), libraries, options)
                for row, figure in measured.items():
                    samples[column][row].append(figure)
            except RunFailed as failure:
                running.remove((program, column))
                failures[" ".join([name, *program.arguments])] = str(failure)
            print(f" {name} {time.monotonic() - started:.1f}s", end="", file=sys.stderr, flush=True)
        print(file=sys.stderr)

    medians = {
        column: {row: statistics.median(values) for row, values in rows.items()}
        for column, rows in samples.items()
    }
    results = Results(
        target=target,
        hardware=describe_hardware(target),
        command=describe_command(target, options),
        rounds=options.rounds,
        figures=medians,
        targets=read_targets(folder / "targets.tsv"),
    )
    print_table(results)
    if options.save:
        results.save(options.save)
    return Outcome(passed=len(running), failures=failures)
