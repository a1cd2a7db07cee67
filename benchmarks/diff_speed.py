#!/usr/bin/env python3
"""Times `whyslow diff` on two profiles of 100,000 distinct stacks, beside `go tool pprof -diff_base`."""

import json
import random
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from common import WHYSLOW, Timing, argument_parser, interleaved, median_seconds, print_table, timed

CULPRIT = "function_77"


def write_profiles(folder: Path, count: int) -> None:
    """Walks a random call graph of 5,000 functions; the head has a fifth more time, all in one of them."""
    chance = random.Random(1)
    callees = [chance.sample(range(5000), 4) for _ in range(5000)]
    stacks: dict[str, int] = {}
    while len(stacks) < count:
        path = [0]
        for _ in range(chance.randint(6, 20)):
            path.append(chance.choice(callees[path[-1]]))
        stacks["main;" + ";".join(f"function_{number}" for number in path)] = chance.randint(1, 20)
    extra = f"main;{CULPRIT} {sum(stacks.values()) // 5}\n"
    for side, more in (("base", ""), ("head", extra)):
        lines = "".join(f"{stack} {max(1, samples + chance.randint(-1, 1))}\n" for stack, samples in stacks.items())
        (folder / f"{side}.folded").write_text(f"main;{CULPRIT} 1\n{lines}{more}")
        timed([WHYSLOW, "convert", f"{side}.folded", "-o", f"{side}.pb.gz"], folder)


def main() -> None:
    quick = argument_parser(__doc__).parse_args().quick
    count = 10_000 if quick else 100_000
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_profiles(folder, count)
        contenders: dict[str, Callable[[], Timing]] = {
            "whyslow diff": lambda: timed([WHYSLOW, "diff", "base.pb.gz", "head.pb.gz"], folder)
        }
        if shutil.which("go"):
            pprof = "go tool pprof -top -diff_base base.pb.gz head.pb.gz"
            contenders["pprof -top -diff_base"] = lambda: timed(pprof, folder)
        timings = interleaved(contenders, 1 if quick else 3)
        findings = json.loads((folder / "whyslow-out/result.json").read_text())["cases"][0]["findings"]
    if [finding["function"] for finding in findings] != [CULPRIT]:
        raise SystemExit(f"wrong findings: {findings}")
    ours = median_seconds(timings["whyslow diff"])
    rows = []
    for name, runs in timings.items():
        seconds = median_seconds(runs)
        rows.append([name, f"{seconds:.2f} s", f"{runs[0].peak_bytes / 1e6:.0f} MB", f"{seconds / ours:.1f}x"])
    print_table(f"Two profiles of {count:,} stacks", ["tool", "time", "peak memory", "ratio"], rows)


if __name__ == "__main__":
    main()
