"""The figures of one run of the benchmark, their targets, and the file that holds them."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

# "drop-in" is the program that was built for stock, running on our library.
COLUMNS = ("gantry", "drop-in", "stock", "native")

Figures = dict[str, dict[str, float]]  # by column, then by row


def rows_of(figures: Figures) -> list[str]:
    return list(dict.fromkeys(row for column in COLUMNS for row in figures[column]))


def ratio(figures: Figures, row: str, column: str, other_column: str) -> float | None:
    ours, theirs = figures[column].get(row), figures[other_column].get(row)
    return ours / theirs if ours and theirs else None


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


def read_targets(path: Path) -> list[Target]:
    lines = [line.split() for line in path.read_text().splitlines() if not line.startswith("#")]
    return [Target(row, float(most), column, other) for row, most, column, other in lines]


@dataclass(frozen=True)
class Results:
    target: str  # the plugin's name
    hardware: str
    command: str
    rounds: int
    figures: Figures
    targets: list[Target]

    def verdicts(self, row: str) -> str:
        """What the row's targets say, leaving out those that had nothing to compare with."""
        judged = [target.judge(self.figures) for target in self.targets if target.row == row]
        return "; ".join(text for met, text in judged if met is not None)

    def summary(self) -> str:
        judged = [target.judge(self.figures)[0] for target in self.targets]
        return f"{judged.count(True)} of {len(judged) - judged.count(None)} targets met"

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")

    @classmethod
    def load(cls, path: Path) -> "Results":
        fields = json.loads(path.read_text())
        targets = [Target(**target) for target in fields.pop("targets")]
        return cls(targets=targets, **fields)
