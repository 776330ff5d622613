"""The applications get right answers on the CPU device, and a saved run becomes the page."""

import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from bench.results import Results, Target
from machine import ROOT

APPS = {"app_cg", "app_stencil", "app_pipeline"}


def run_script(name: str, *arguments: str | Path) -> int:
    return subprocess.call([sys.executable, ROOT / "scripts" / name, *arguments])


class BenchTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.saved = folder / "results.json"
        self.page = Path(shutil.copy(ROOT / "docs/performance.md", folder))

    def rewrite_page(self) -> int:
        return run_script("performance_page.py", self.saved, "--page", self.page)

    def test_the_applications_run_on_our_cpu_device(self) -> None:
        options = ["--cpu", "--rounds=1", "--groups=apps", "--columns=gantry"]
        self.assertEqual(run_script("bench/main.py", *options, "--save", self.saved), 0)
        self.assertEqual(set(Results.load(self.saved).figures["gantry"]), APPS)

    def test_a_run_replaces_the_table_and_the_chart(self) -> None:
        for ours in (9.0, 12.0):
            row = {"gantry": ours, "drop-in": 15.0, "stock": 30.0, "native": 10.0}
            figures = {column: {"a": figure} for column, figure in row.items()}
            targets = [Target("a", 1.15, "native", "a")]
            Results("cuda", "A <card>", "./dev bench", 1, figures, targets).save(self.saved)
            self.assertEqual(self.rewrite_page(), 0)

        rows = [line for line in self.page.read_text().splitlines() if line.startswith("| `a`")]
        verdict = "MISSED 1.2, at most 1.15 x native"
        self.assertEqual(rows, [f"| `a` | 12 | 15 | 30 | 10 | 0.4 | 1.2 | {verdict} |"])
        chart = ElementTree.parse(self.page.with_suffix(".svg")).getroot()
        self.assertLessEqual({"A <card>", "a", "1.2", "3"}, set(chart.itertext()))

    def test_another_kind_of_file_leaves_the_page_alone(self) -> None:
        before = self.page.read_text()
        self.saved.write_text('{"figures": 1}')
        self.assertEqual(self.rewrite_page(), 1)
        self.assertEqual(self.page.read_text(), before)


if __name__ == "__main__":
    unittest.main()
