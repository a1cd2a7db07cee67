#!/usr/bin/env python3
"""What confirming a cause costs among 64 independent edits, in builds and in runs of the benchmark."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from common import WHYSLOW, argument_parser, print_table, timed

EDITS = 64
MOST_BUILDS = 10


def program(head: bool, cause: int, is_hidden: bool, log: Path) -> str:
    """Every step is edited. A hidden cause only sets how much later code does, so that no profile points to it."""
    lines = ["#include <stdio.h>", "#define APART __attribute__((noipa))", f"long rounds[{EDITS}];"]
    for number in range(EDITS):
        count = 12_000_000 if head and number == cause else 200_000
        body = f"rounds[{number}] = {count}{' + 0' * head};"
        if not is_hidden:
            body = f"for (long i = 0; i < {count}{' + 0' * head}; ++i) h = (h * 31 + i) % 1000003;"
        lines += [f"APART long step{number}(long h) {{", f"  {body}", "  return h;", "}"]
    lines += ["APART long spin(long h, long n) {", "  while (n--) h = (h * 31 + n) % 1000003;", "  return h;", "}"]
    lines += ["int main(void) {", f'  fputs("run\\n", fopen("{log}", "a"));', "  long h = 7;"]
    lines += [f"  h = step{number}(h);" for number in range(EDITS)]
    lines += [f"  for (int i = 0; i < {EDITS}; ++i) h = spin(h, rounds[i]);", "  return h < 0;", "}"]
    return "\n".join(lines) + "\n"


def cost_of(cause: int, is_hidden: bool) -> tuple[bool, int, float]:
    """Whether the cause was confirmed, the builds of variants, and their runs over those of the verdict."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, log = Path(scratch, "repository"), Path(scratch, "log")
        folder.mkdir()
        git = ["git", "-c", "user.name=example", "-c", "user.email=example@example.invalid"]
        (folder / "bench.c").write_text(program(False, cause, is_hidden, log))
        for step in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "base"]):
            subprocess.run([*git, *step], cwd=folder, check=True)
        (folder / "bench.c").write_text(program(True, cause, is_hidden, log))
        build = f"echo build >> {log}; cc -O2 bench.c -o bench"
        timed([WHYSLOW, "diagnose", "--base", "HEAD", "--build", build, "-o", "../out", "--", "./bench"], folder)
        case = json.loads(Path(scratch, "out", "result.json").read_text())["cases"][0]
        events = log.read_text().split("build\n")[3:]  # After those of the two sides.
    is_confirmed = any(f["certainty"] == "confirmed" and "12000000" in f["cause"]["hunk"] for f in case["findings"])
    verdict_runs = 2 * (1 + len(case["head"]["samples"]))  # With the warm-ups.
    return is_confirmed, len(events), "".join(events).count("run") / verdict_runs


def main() -> int:
    quick = argument_parser(__doc__).parse_args().quick
    rows, are_met = [], True
    for cause, is_hidden in [(7, False), (41, True)] + ([] if quick else [(20, True), (63, True)]):
        is_confirmed, builds, runs = cost_of(cause, is_hidden)
        is_met = is_confirmed and (builds <= MOST_BUILDS if is_hidden else builds == 1 and runs < 2)
        target = f"{MOST_BUILDS} builds" if is_hidden else "1 build, under 2 times the runs"
        name = f"edit {cause + 1}, " + ("hidden from profiles" if is_hidden else "the first suspect")
        rows.append([name, "yes" if is_confirmed else "NO", builds, f"{runs:.1f}x", target, "yes" if is_met else "NO"])
        are_met = are_met and is_met
    print_table("Confirming one of 64 edits", ["cause", "confirmed", "builds", "runs", "target", "met"], rows)
    return 0 if are_met else 1


if __name__ == "__main__":
    sys.exit(main())
