#!/usr/bin/env python3
"""Change points of `whyslow history` beside the rule "alert above max(4%, twice the error)", and its speed."""

import json
import math
import random
import statistics
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from common import WHYSLOW, argument_parser, median_seconds, print_table, timed

NIGHTS = 50
STEP_NIGHT = 30
STEP = 0.10
PATIENCE = 10  # Nights in which whyslow must report the step.
FORKS = 5
STUDENT_95 = 2.776  # For five forks.

Run = list[float]
Noise = Callable[[random.Random, int, float], float]  # From the night and the night before, as a logarithm.
NOISES: dict[str, Noise] = {
    "normal, 1%": lambda dice, night, last: dice.gauss(0, 0.01),
    "normal, 3%": lambda dice, night, last: dice.gauss(0, 0.03),
    "heavy tails": lambda dice, night, last: dice.gauss(0, 0.015) + (dice.random() < 0.05) * dice.expovariate(1 / 0.2),
    "two modes": lambda dice, night, last: dice.gauss(0, 0.01) + (dice.random() < 0.2) * 0.2,
    "autocorrelated": lambda dice, night, last: 0.6 * last + dice.gauss(0, 0.016),
    "drifting": lambda dice, night, last: dice.gauss(0, 0.015) + 0.002 * night,
}


def simulate(noise: Noise, dice: random.Random, step: float) -> list[Run]:
    runs, luck = [], 0.0
    for night in range(NIGHTS):
        luck = noise(dice, night, luck)
        level = 100 * math.exp(luck) * (1 + step * (night >= STEP_NIGHT))
        runs.append([level * dice.gauss(1, 0.01) for _ in range(FORKS)])
    return runs


def write_record(store: Path, night: int, runs: Mapping[str, Run]) -> None:
    lines = ["whyslow-history\t1", f"commit\t{night:040x}", f"depth\t{night}"]
    for name, run in runs.items():
        samples = " ".join(f"{sample:.6g}" for sample in run)
        lines.append(f"case\t{name}\ttime\tns/op\tlower\t\t\tok\t{statistics.median(run)}\t{samples}")
    (store / "scores").mkdir(exist_ok=True)
    (store / "scores" / f"{night}.tsv").write_text("\n".join([*lines, "end\n"]))


def rule_margins(runs: Sequence[Run]) -> list[float]:
    """For each night after the first, its slowdown as a multiple of the rule's limit."""
    means = [statistics.fmean(run) for run in runs]
    errors = [STUDENT_95 * statistics.stdev(run) / math.sqrt(FORKS) / mean for run, mean in zip(runs, means)]
    return [(means[night] / means[night - 1] - 1) / max(0.04, 2 * errors[night]) for night in range(1, NIGHTS)]


def replay(series: Mapping[str, Sequence[Run]]) -> tuple[dict[str, list[range]], dict[str, int]]:
    """Looks every night. Gives each series' distinct alarms, and how many nights it took to report the step."""
    alarms: dict[str, list[range]] = {name: [] for name in series}
    delays: dict[str, int] = {}
    with tempfile.TemporaryDirectory() as folder:
        store = Path(folder)
        for night in range(NIGHTS):
            write_record(store, night, {name: runs[night] for name, runs in series.items()})
            timed([WHYSLOW, "history", "show", "--store", folder, "-o", str(store / "shown.json")])
            for shown in json.loads((store / "shown.json").read_text())["series"]:
                for change in shown["changes"]:
                    if change["verdict"] != "regressed":
                        continue
                    suspects = range(change["range"][0] + 1, change["range"][1] + 1)
                    if not any(set(suspects) & set(earlier) for earlier in alarms[shown["name"]]):
                        alarms[shown["name"]].append(suspects)
                    if STEP_NIGHT in suspects and night < STEP_NIGHT + PATIENCE:
                        delays.setdefault(shown["name"], night - STEP_NIGHT + 1)
    return alarms, delays


def compare_on(name: str, count: int) -> list[object]:
    dice = random.Random(name)
    steady = {f"steady {number}": simulate(NOISES[name], dice, 0) for number in range(count)}
    stepped = {f"stepped {number}": simulate(NOISES[name], dice, STEP) for number in range(count)}
    alarms, delays = replay(steady | stepped)
    nights = [delays[case] for case in stepped if case in delays]
    false_alarms = sum(len(alarms[case]) for case in steady)

    at_step = sorted((rule_margins(runs)[STEP_NIGHT - 1] for runs in stepped.values()), reverse=True)
    at_rest = [margin for runs in steady.values() for margin in rule_margins(runs)]
    equal_limit = at_step[len(nights) - 1] if nights else math.inf  # At which the rule finds as many steps.
    at_equal = sum(margin >= equal_limit for margin in at_rest)
    return [
        name,
        f"{len(nights) / count:.0%}",
        statistics.median(nights) if nights else "",
        false_alarms,
        f"{sum(margin > 1 for margin in at_step) / count:.0%}",
        sum(margin > 1 for margin in at_rest),
        at_equal,
        f"{false_alarms / at_equal:.2f}" if at_equal else "",
    ]


def time_opening(commits: int, cases: int) -> list[list[object]]:
    dice = random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        for commit in range(commits):
            runs = {}
            for case in range(cases):
                level = (1.1 if commit > case * 7 else 1) * (1.2 if case % 4 == 0 and dice.random() < 0.2 else 1)
                runs[f"suite/benchmark_{case} size=1024"] = [level * dice.gauss(1000, 20)] * FORKS
            write_record(Path(folder), commit, runs)
        forms: dict[str, list[str]] = {"terminal": [], "JSON": ["--json"], "terminal and HTML": ["-o", f"{folder}/page.html"]}
        rows: list[list[object]] = []
        for form, options in forms.items():
            timings = [timed([WHYSLOW, "history", "show", "--store", folder, *options]) for _ in range(3)]
            rows.append([form, f"{median_seconds(timings):.2f} s", f"{timings[0].peak_bytes / 1e6:.0f} MB"])
        return rows


def main() -> None:
    quick = argument_parser(__doc__).parse_args().quick
    commits, count = (100, 20) if quick else (1000, 200)
    opening = time_opening(commits, 200)
    print_table(f"Opening {commits} commits of 200 cases", ["output", "time", "peak memory"], opening)
    print_table(
        f"A {STEP:.0%} step in {count} series, and false alarms in {count} steady ones, over {NIGHTS} nights",
        ["noise", "found", "nights needed", "false alarms", "rule: found", "rule: alarms", "at equal detection", "ratio"],
        [compare_on(name, count) for name in NOISES],
    )


if __name__ == "__main__":
    main()
