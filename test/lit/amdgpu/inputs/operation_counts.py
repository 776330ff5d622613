"""Prints what one operation costs in calls to HSA, beside stock, and checks our budgets.

A cost is the difference between a long run and a short one, which leaves start-up out.
"""

import argparse
import math
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from harness.launching import STOCK_WAIVERS  # noqa: E402

WARM_UP = 8
# Our launches go round the ring of packets and the ring of arguments.
ROUNDS = {"launch_empty": 1200, "launch_8_present": 1200, "launch_map_3x4KiB": 300}
FEW_ROUNDS = 20
COPIES = [f"{way}_{size}" for size in ("8B", "1MiB") for way in ("h2d", "d2h", "d2d", "peer")]

SET_UP_CALLS = re.compile(r"signal_create|pool_allocate|memory_lock|allow_access|queue_create")


def count(command: list[str], environment: dict[str, str]) -> Counter[str]:
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
    found = re.findall(r"(?m)^gantry-sim: stats: (\S+) (\d+)$", done.stderr)
    return Counter({name: int(number) for name, number in found})


def cost(command: list[str], rounds: int, environment: dict[str, str]) -> tuple[float, float]:
    """All calls in one round, and those of them that make, pin or grant something."""
    extra = count([*command, str(WARM_UP + rounds)], environment)
    extra.subtract(count([*command, str(WARM_UP)], environment))
    set_up = sum(number for name, number in extra.items() if SET_UP_CALLS.search(name))
    return extra["calls"] / rounds, set_up / rounds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stock", help="the folder of stock's libomptarget")
    parser.add_argument("program", help="built from workloads.c")
    parser.add_argument("simulator", nargs=argparse.REMAINDER, help="gantry-sim and its options")
    arguments = parser.parse_args()
    simulator = [*arguments.simulator, "--devices", "2", "--stats"]
    waivers = [f"--waive={rule}" for rule in STOCK_WAIVERS]

    broken = []
    print(f"{'':18} {'calls':>7} {'stock':>7} {'set-up':>7} {'stock':>7}")
    for row in [*ROUNDS, *COPIES]:
        program = ["--", arguments.program, row]
        calls, set_up = cost([*simulator, *program], ROUNDS.get(row, FEW_ROUNDS), {})
        stock_calls, stock_set_up = cost(
            [*simulator, *waivers, *program], FEW_ROUNDS, {"LD_LIBRARY_PATH": arguments.stock}
        )
        print(f"{row:18} {calls:7.3f} {stock_calls:7.2f} {set_up:7.3f} {stock_set_up:7.2f}")
        budgets = {"launch_empty": 3, "launch_8_present": 3, "launch_map_3x4KiB": stock_calls / 2}
        # Start-up makes a few calls more or fewer from run to run.
        if not 0 < round(calls, 1) <= budgets.get(row, math.inf):
            broken.append(f"{row} makes {calls} calls")
        if set_up != 0:
            broken.append(f"{row} makes, pins or grants something in the steady state")
    print(*broken, sep="\n")
    return 1 if broken else 0


if __name__ == "__main__":
    sys.exit(main())
