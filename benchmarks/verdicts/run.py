"""How often and how soon whyslow's verdicts are right, beside hyperfine and Google Benchmark's compare.py."""

import csv
import json
import math
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from common import WHYSLOW, Timing, argument_parser, print_table, timed

HERE = Path(__file__).resolve().parent
COMPARE_PY = ["/usr/bin/python3", "/usr/share/benchmark/compare.py"]
THRESHOLD = 0.02
RUN_SECONDS = 0.2
SHORT_RUN_SECONDS = 0.02
SLOWER_CASE = "computing/4000"
PARTS = ("simulated", "computing", "allocating", "memory-bound", "fine", "suite", "alarms")
# Busy for a while, then idle for a while. Those with one seed and start keep in step.
NEIGHBOUR = """import random, sys, time
random.seed(sys.argv[1])
until = time.monotonic()
while True:
    until += random.expovariate(1)
    while time.monotonic() < until:
        pass
    until += random.expovariate(1)
    time.sleep(max(0, until - time.monotonic()))
"""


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


@contextmanager
def neighbour(is_wanted: bool) -> Iterator[None]:
    """Keeps every core busy half the time."""
    call = [sys.executable, "-c", NEIGHBOUR, str(random.random())]
    processes = [subprocess.Popen(call) for _ in os.sched_getaffinity(0) if is_wanted]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


def with_whyslow(options: Sequence[str], folder: Path) -> tuple[list[dict[str, Any]], Timing]:
    timing = timed([WHYSLOW, "compare", *options], folder)
    return json.loads((folder / "whyslow-out/result.json").read_text())["cases"], timing


def with_hyperfine(base: str, head: str, runs: int, threshold: float, folder: Path) -> str:
    """It prints "R ± E times faster". A reader believes R - E > 1, or R + E within the threshold."""
    timed(["hyperfine", "-N", "--runs", str(runs), "--export-json", "hyperfine.json", base, head], folder)
    first, second = json.loads((folder / "hyperfine.json").read_text())["results"]
    ratio = float(second["mean"] / first["mean"])
    size = max(ratio, 1 / ratio)
    error = size * math.hypot(first["stddev"] / first["mean"], second["stddev"] / second["mean"])
    if size - 1 > max(error, threshold):
        return "regressed" if ratio > 1 else "improved"
    return "unchanged" if size - 1 + error <= threshold else "inconclusive"


def steps_for(kind: str, seconds: float, folder: Path) -> tuple[float, float]:
    """The steps that make a run this long, and those that would take as long as all of it."""
    trial_steps = 30_000_000 if kind == "computing" else 500_000
    short, long = (min(timed(["./program", kind, str(steps)], folder).cpu_seconds for _ in range(5)) for steps in (0, trial_steps))
    each = (long - short) / trial_steps
    return (seconds - short) / each, seconds / each


def judge_program(kind: str, more: float, threshold: float, trials: int, folder: Path, seconds: float = RUN_SECONDS) -> list[object]:
    steps, whole = steps_for(kind, seconds, folder)
    base, head = (f"./program {kind} {round(steps + whole * added)}" for added in (0, more))
    right = "regressed" if more else "unchanged"
    options = ["--base-cmd", base, "--head-cmd", head] + ([] if threshold == THRESHOLD else ["--threshold", f"{threshold:.1%}"])
    ours, theirs, timings, estimates = [], [], [], []
    for _ in range(trials):
        (case,), timing = with_whyslow(options, folder)
        ours.append(case["verdict"])
        estimates.append(-case["improvement"])
        timings.append(timing)
        if seconds == RUN_SECONDS:  # As many runs as whyslow's time allowed, its warm-ups included.
            theirs.append(with_hyperfine(base, head, round(timing.cpu_seconds / seconds / 2), threshold, folder))
        print(f"{head}: {ours[-1]} {estimates[-1]:+.2%}, {timing.seconds:.1f} s, {timing.cpu_seconds:.1f} s of CPU", *theirs[-1:], file=sys.stderr)
    wrong = {"improved", "regressed", "unchanged"} - {right}
    return [
        f"{kind}, {seconds:g} s",
        f"{more:.0%}",
        f"{threshold:.1%}",
        *(f"{told.count(right)} / {sum(one in wrong for one in told)} of {len(told)}" if told else "" for told in (ours, theirs)),
        f"{statistics.mean(estimates):+.2%}",
        f"{statistics.mean(timing.seconds for timing in timings):.1f}",
        f"{statistics.mean(timing.cpu_seconds for timing in timings):.1f}",
    ]


def with_compare_py(seconds: float, cases: int, folder: Path) -> dict[str, str]:
    """A reader believes a change past the threshold at p < 0.01 over all cases, and takes a smaller one for none."""
    repetitions = 20  # Its U test then reaches that level.
    flags = [f"--benchmark_repetitions={repetitions}", f"--benchmark_min_time={seconds / cases / repetitions / 2 / 1.4:.4f}"]
    timed([*COMPARE_PY, "--dump_to_json", "compared.json", "benchmarks", "./base", "./head", *flags], folder)
    rows = {row["name"]: row for row in json.loads((folder / "compared.json").read_text())}
    verdicts = {}
    for name, row in rows.items():
        if row["utest"]:
            change = rows[name + "_median"]["measurements"][0]["time"]
            is_sure = row["utest"]["time_pvalue"] < 0.01 / cases
            verdicts[name] = "unchanged" if abs(change) <= THRESHOLD else "inconclusive" if not is_sure else "regressed" if change > 0 else "improved"
    return verdicts


def judge_suite(trials: int, folder: Path) -> None:
    def row(method: str, verdicts: dict[str, str], timing: Timing | None) -> list[object]:
        right = sum(verdict == ("regressed" if name == SLOWER_CASE else "unchanged") for name, verdict in verdicts.items())
        undecided = list(verdicts.values()).count("inconclusive")
        return [method, right, undecided, len(verdicts) - right - undecided, *(f"{timing.seconds:.0f}|{timing.cpu_seconds:.0f}" if timing else "|").split("|")]

    build = "c++ -O2 -g suite.cpp -o suite -lbenchmark"
    options = ["--base", "HEAD", "--build", build, "--", "./suite"]
    source = (folder / "suite.cpp").read_text()
    timed(f"git init -q . && git add *.cpp *.h && git -c user.name=a -c user.email=a@example.com commit -qm base && {build} && mv suite base", folder)
    timed("printf '%s\\n' base head program '*.json' > .git/info/exclude", folder)
    (folder / "suite.cpp").write_text(source.replace("kPercentInOneCase = 100", "kPercentInOneCase = 110"))
    timed(f"{build} && mv suite head", folder)
    with_whyslow(["--total-budget", "0", *options], folder)  # The builds are not timed.
    rows = []
    for _ in range(trials):
        cases, timing = with_whyslow(options, folder)
        rows.append(row("whyslow", {case["name"]: case["verdict"] for case in cases}, timing))
        rows.append(row("compare.py", with_compare_py(timing.cpu_seconds, len(cases), folder), None))
    print_table("24 Google Benchmark cases, one 10% slower", ["method", "right", "undecided", "wrong", "seconds", "CPU seconds"], rows)

    (folder / "suite.cpp").write_text(source.replace("// 24 cases.", "// Two dozen cases."))
    with_whyslow(["--total-budget", "0", *options], folder)
    cases, timing = with_whyslow(options, folder)
    skipped = sum(case["scoring"] == "not_measured" and case["verdict"] == "unchanged" for case in cases)
    print(f"\nWith only a comment edited: {skipped} of {len(cases)} unchanged without measuring, in {timing.seconds:.1f} s")


def run_for_real(parts: Sequence[str], trials: int, alarm_trials: int, folder: Path) -> None:
    for name in ("kernels.h", "program.cpp", "suite.cpp"):
        shutil.copy(HERE / name, folder)
    timed("c++ -O2 program.cpp -o program", folder)
    rows = [judge_program(kind, more, THRESHOLD, trials, folder) for kind in PARTS[1:4] if kind in parts for more in (0, 0.03)]
    if "fine" in parts:
        rows.append(judge_program("computing", 0.01, 0.005, trials, folder))
    if "alarms" in parts:
        rows.append(judge_program("computing", 0, THRESHOLD, alarm_trials, folder, SHORT_RUN_SECONDS))
    if rows:
        header = ["program", "more work", "threshold", "whyslow: right / wrong", "hyperfine", "mean estimate", "seconds", "CPU seconds"]
        print_table("Real programs", header, rows)
    if "suite" in parts:
        judge_suite(math.ceil(trials / 4), folder)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--real-trials", type=int, help="comparisons of real programs for each figure")
    parser.add_argument("--alone", action="store_true", help="start no neighbour")
    arguments = parser.parse_args()
    if "simulated" in arguments.parts:
        simulate(200 if arguments.quick else 2000)
    trials = arguments.real_trials or (1 if arguments.quick else 10)
    with tempfile.TemporaryDirectory() as place, tempfile.TemporaryDirectory() as cache, neighbour(not arguments.alone):
        os.environ["XDG_CACHE_HOME"] = cache
        run_for_real(arguments.parts, trials, 20 * trials, Path(place))


if __name__ == "__main__":
    main()
