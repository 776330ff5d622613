#!/usr/bin/env python3
"""Rewrites a table of docs/performance.md, and for a GPU its chart, from a benchmark's results."""

import argparse
import subprocess
import sys
from pathlib import Path

import bench.chart
from bench.results import COLUMNS, Results, ratio, rows_of

ROOT = Path(__file__).resolve().parent.parent
CHART = "performance.svg"


def shown(figure: float | None) -> str:
    if figure is None:
        return ""
    return f"{figure:,.0f}" if figure >= 100 else f"{figure:.3g}"


def table(results: Results) -> list[str]:
    figures = results.figures
    columns = [column for column in COLUMNS if figures[column]]
    others = [column for column in ("stock", "native") if figures[column]]
    lines = [
        ["row", *columns, *(f"gantry / {other}" for other in others), "target"],
        ["---", *["---:"] * (len(columns) + len(others)), "---"],
    ]
    for row in rows_of(figures):
        cells = [figures[column].get(row) for column in columns]
        cells += [ratio(figures, row, "gantry", other) for other in others]
        lines.append([f"`{row}`", *map(shown, cells), results.verdicts(row)])
    return [f"| {' | '.join(line)} |" for line in lines]


def with_section(page: str, name: str, lines: list[str]) -> str:
    begin, end = f"<!-- begin {name} -->\n", f"<!-- end {name} -->\n"
    before, _, rest = page.partition(begin)
    _, found, after = rest.partition(end)
    if not found:
        sys.exit(f"error: the page lacks {begin.strip()} or {end.strip()}")
    return before + begin + "".join(f"{line}\n" for line in lines) + end + after


def main() -> None:
    version = subprocess.check_output([ROOT / "dev", "--version"], text=True).strip()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="what the benchmark's --save wrote")
    parser.add_argument("--page", type=Path, default=ROOT / "docs/performance.md")
    parser.add_argument("--version", action="version", version=version)
    arguments = parser.parse_args()
    try:
        results = Results.load(arguments.results)
        rows = table(results)
        page = arguments.page.read_text()
    except OSError as error:
        sys.exit(f"error: {error}")
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        sys.exit(f"error: {arguments.results} is not a file that --save wrote: {error!r}")
    if not results.figures["gantry"]:
        sys.exit(f"error: {arguments.results} has no figure for Gantry")

    on_gpu = results.target != "host"
    lines = [f"{results.hardware}: `{results.command}`. {results.summary()}.", ""]
    if on_gpu:
        lines += [f"![The table below, as a chart]({CHART})", ""]
    page = with_section(page, "gpu" if on_gpu else "cpu", lines + rows)
    if on_gpu:
        arguments.page.with_name(CHART).write_text(bench.chart.draw(results))
    arguments.page.write_text(page)


if __name__ == "__main__":
    main()
