"""Writes the tables of docs/settings.md from what gantry-info reports, or checks that they match."""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).resolve().parent.parent / "docs/settings.md"
MARK = "<!-- The rest follows support/settings.def: run scripts/settings_page.py to rewrite it. -->"


def tables(gantry_info: Path) -> str:
    report = json.loads(subprocess.check_output([gantry_info, "--env", "--json"]))
    lines = ["## Honoured", "", "| name | default | meaning |", "| --- | --- | --- |"]
    for setting in report["settings"]:
        default = f"`{setting['default']}`" if setting["default"] else ""
        takes = "" if setting["takes"] == "text" else f" Takes {setting['takes']}."
        lines.append(f"| `{setting['name']}` | {default} | {setting['meaning']}{takes} |")
    lines += ["", "## Other names", "", "| chipStar's name | ours, which wins | their value = ours |"]
    lines += ["| --- | --- | --- |"]
    for alias in report["aliases"]:
        values = re.sub(r"=(,|$)", r"=unset\1", alias["values"]).replace(",", ", ")
        lines.append(f"| `{alias['name']}` | `{alias['of']}` | {values} |")
    lines += ["", "## Ignored", "", "| LLVM's name | reason |", "| --- | --- |"]
    lines += [f"| `{setting['name']}` | {setting['reason']} |" for setting in report["ignored"]]
    return "\n".join(lines)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gantry-info", type=Path, default=PAGE.parent / "../build/bin/gantry-info")
    parser.add_argument("--check", action="store_true", help="change nothing; fail if it is stale")
    arguments = parser.parse_args()
    present = PAGE.read_text()
    wanted = f"{present.split(MARK)[0]}{MARK}\n\n{tables(arguments.gantry_info)}\n"
    if not arguments.check:
        PAGE.write_text(wanted)
    elif present != wanted:
        print(f"{PAGE} is out of date: run scripts/settings_page.py", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
