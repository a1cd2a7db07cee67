"""False alarms, detections and time of whyslow's verdicts, beside hyperfine's defaults and one ABBA block."""

import csv
import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from common import WHYSLOW, argument_parser, print_table, timed

THRESHOLD = 0.02
ROUNDS = 8_000_000
PROGRAM = """#include <stdlib.h>
int main(int count, char** words) {
  unsigned long x = count;
  for (long i = atol(words[1]); i > 0; --i) x = (x ^ (x >> 29)) * 0x9e3779b97f4a7c15UL + 1;
  return x == 42;
}
"""
# Takes the benchmark's core for a while, then leaves it alone for a while.
NEIGHBOUR = """import random, sys, time
random.seed(sys.argv[1])
while True:
    until = time.monotonic() + random.expovariate(1)
    while time.monotonic() < until:
        pass
    time.sleep(random.expovariate(1))
"""

# Each gives the slowdown that it reports, or 0.
Method = Callable[[str, str, Path], float]


def percent(share: str) -> str:
    return f"{float(share):.1%}"


def simulate(trials: int) -> None:
    build = Path(WHYSLOW).parent
    timed(["cmake", "--build", str(build), "--target", "simulate_verdicts"])
    rows = list(csv.DictReader(timed([str(build / "simulate_verdicts"), str(trials)]).output.splitlines(), delimiter="\t"))
    for slowdown, title in [("0", "False alarms"), ("0.05", "5% slower: found"), ("0.3", "30% slower: found")]:
        print_table(
            f"{title} ({trials} simulated comparisons a row)",
            ["noise", "whyslow", "hyperfine", "one block", "whyslow's runs a side", "its intervals that miss"],
            [
                [row["noise"], *(percent(row[name]) for name in ("whyslow", "hyperfine", "block")), row["runs"], percent(row["missed"])]
                for row in rows
                if row["slowdown"] == slowdown
            ],
        )


def with_whyslow(base: str, head: str, folder: Path) -> float:
    call = [WHYSLOW, "compare", "--base-cmd", base, "--head-cmd", head, "--budget", "6s", "--format", "json"]
    case = json.loads(timed(call, folder).output)["cases"][0]
    return -float(case["improvement"]) if case["verdict"] in ("regressed", "improved") else 0


def with_hyperfine(base: str, head: str, folder: Path) -> float:
    """It prints "R ± E times faster"; a reader believes R - E > 1."""
    timed(["hyperfine", "--export-json", "hyperfine.json", base, head], folder)
    first, second = json.loads((folder / "hyperfine.json").read_text())["results"]
    ratio = float(second["mean"] / first["mean"])
    size = max(ratio, 1 / ratio)
    error = size * math.hypot(first["stddev"] / first["mean"], second["stddev"] / second["mean"])
    return ratio - 1 if size - 1 > max(error, THRESHOLD) else 0


def with_one_block(base: str, head: str, folder: Path) -> float:
    a, b, c, d = (timed(command.split(), folder).seconds for command in (base, head, head, base))
    change = (b + c) / (a + d) - 1
    return change if abs(change) > THRESHOLD else 0


@contextmanager
def busy_neighbour() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    neighbour = subprocess.Popen([sys.executable, "-c", NEIGHBOUR, str(random.random())])
    try:
        yield
    finally:
        neighbour.kill()
        neighbour.wait()
        os.sched_setaffinity(0, cores)


def run_for_real(trials: int) -> None:
    methods: dict[str, Method] = {"whyslow": with_whyslow, "hyperfine": with_hyperfine, "one block": with_one_block}
    slowdowns = (0, 0.1)
    alarms = {(name, slowdown): 0 for name in methods for slowdown in slowdowns}
    seconds: dict[str, list[float]] = {name: [] for name in methods}
    with tempfile.TemporaryDirectory() as place, busy_neighbour():
        folder = Path(place)
        (folder / "work.c").write_text(PROGRAM)
        timed("cc -O2 work.c -o work", folder)
        for _ in range(trials):
            for name, slowdown in alarms:
                start = time.perf_counter()
                reported = methods[name](f"./work {ROUNDS}", f"./work {round(ROUNDS * (1 + slowdown))}", folder)
                seconds[name].append(time.perf_counter() - start)
                alarms[name, slowdown] += reported > 0 if slowdown else reported != 0
    print_table(
        "Real runs, on one core with a neighbour that is busy half the time",
        ["method", "false alarms", "10% slower: found", "mean seconds", "time against hyperfine"],
        [
            [
                name,
                *(f"{alarms[name, slowdown]} of {trials}" for slowdown in slowdowns),
                f"{statistics.mean(seconds[name]):.1f}",
                f"{statistics.mean(seconds[name]) / statistics.mean(seconds['hyperfine']):.2f}",
            ]
            for name in methods
        ],
    )


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--real-trials", type=int, help="comparisons of real programs for each figure")
    arguments = parser.parse_args()
    simulate(200 if arguments.quick else 2000)
    run_for_real(arguments.real_trials or (1 if arguments.quick else 10))


if __name__ == "__main__":
    main()
