#!/usr/bin/env python3
"""Times `whyslow diff` on two profiles of distinct random stacks, beside `go tool pprof -diff_base`."""

import json
import random
import shutil
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from common import WHYSLOW, Timing, argument_parser, print_table, timed

CULPRIT = "pkg.culprit"
OURS = "whyslow diff"
PEER = "pprof -top -diff_base"


def write_profile(file: Path, count: int, culprit_samples: int) -> None:
    """Stacks of 30 of 5,000 functions, which no other profile shares, and one stack of the culprit."""
    chance = random.Random(file.name)
    names = [f"pkg.function_{number}" for number in range(5000)]
    with subprocess.Popen([WHYSLOW, "convert", "-o", file], stdin=subprocess.PIPE, text=True) as convert:
        assert convert.stdin is not None
        for _ in range(count):
            convert.stdin.write(f"main;{';'.join(chance.choices(names, k=30))} {chance.randint(1, 9)}\n")
        convert.stdin.write(f"main;{CULPRIT} {culprit_samples}\n")
    if convert.returncode != 0:
        raise RuntimeError(f"could not write {file}")


def write_profiles(folder: Path, count: int) -> None:
    """The head has a fifth more time, all in one function."""
    with ProcessPoolExecutor() as pool:
        list(pool.map(write_profile, [folder / "base.pb.gz", folder / "head.pb.gz"], [count, count], [1, count]))


def compare(count: int, with_peer: bool) -> dict[str, Timing]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_profiles(folder, count)
        timings = {OURS: timed([WHYSLOW, "diff", "base.pb.gz", "head.pb.gz"], folder)}
        if with_peer:
            timings[PEER] = timed(f"go tool {PEER} base.pb.gz head.pb.gz", folder)
        findings = json.loads((folder / "whyslow-out/result.json").read_text())["cases"][0]["findings"]
    if [finding["function"] for finding in findings] != [CULPRIT]:
        raise SystemExit(f"wrong findings: {findings}")
    return timings


def row(title: str, timing: Timing, reference: Timing, target: str) -> list[str]:
    return [
        title,
        f"{timing.seconds:.1f} s ({timing.seconds / reference.seconds:.1f}x)",
        f"{timing.cpu_seconds:.1f} s ({timing.cpu_seconds / reference.cpu_seconds:.1f}x)",
        f"{timing.peak_bytes / 1e6:.0f} MB ({timing.peak_bytes / reference.peak_bytes:.1f}x)",
        target,
    ]


def main() -> None:
    count = 10_000 if argument_parser(__doc__).parse_args().quick else 300_000
    timings = compare(count, with_peer=shutil.which("go") is not None)
    ours = timings[OURS]
    rows = [row(OURS, ours, ours, "")]
    if PEER in timings:
        rows.append(row(PEER, timings[PEER], ours, "at least 6x the time and 4x the memory"))
    rows.append(row(f"{OURS}, ten times the stacks", compare(10 * count, with_peer=False)[OURS], ours, "at most 10x"))
    print_table(f"Two profiles of {count:,} stacks", ["tool", "time", "CPU time", "peak memory", "target"], rows)


if __name__ == "__main__":
    main()
