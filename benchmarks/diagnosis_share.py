#!/usr/bin/env python3
"""The share of a first diagnosis that is the benchmark's own runs, apart from builds.

Without a command, it is that of a generated C project of 10,000 functions. With one, it is that of the repository in the
current folder: diagnosis_share.py --base v1 --head v2 --build make -- ./bench
"""

import math
import os
import shlex
import sys
import tempfile
import time
from pathlib import Path

from commands import write_project
from common import WHYSLOW, argument_parser, print_table, timed

LEAST_SHARE = 0.9
# stopwatch KIND COMMAND...: runs the command, and logs when it began and ended.
STOPWATCH = r"""#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
static double now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec + t.tv_nsec / 1e9; }
int main(int count, char** words) {
  const double start = now();
  int status = 0;
  FILE* log = fopen(LOG, "a");
  fprintf(log, "%f inf %s\n", start, words[1]);
  fflush(log);
  if (vfork() == 0) _exit(execvp(words[2], words + 2));
  wait(&status);
  fprintf(log, "%f %f %s\n", start, now(), words[1]);
  return status != 0;
}
"""


def seconds_by_activity(log: str, start: float, end: float) -> dict[str, float]:
    """Where runs overlap, the time counts once. One that was killed lasts until the next begins."""
    seconds = {"run": 0.0, "build": 0.0, "whyslow": 0.0}
    ends = {(float(began), kind): float(ended) for began, ended, kind in map(str.split, log.splitlines())}
    spans = [*sorted(ends.items()), ((end, "run"), end)]
    reached = start
    for at, ((began, kind), ended) in enumerate(spans):
        ended = spans[at + 1][0][0] if math.isinf(ended) else ended
        seconds["whyslow"] += max(0, began - reached)
        seconds[kind] += max(0, ended - max(began, reached))
        reached = max(reached, ended)
    return seconds


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--base", default="first")
    parser.add_argument("--head", default="HEAD")
    parser.add_argument("--build", default="make -s -j2")
    parser.add_argument("command", nargs="*")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        log, stopwatch = scratch / "log", str(scratch / "stopwatch")
        (scratch / "stopwatch.c").write_text(STOPWATCH)
        timed(["cc", "-O2", f'-DLOG="{log}"', "stopwatch.c", "-o", stopwatch], scratch)
        os.environ["XDG_CACHE_HOME"] = str(scratch / "cache")
        timed([WHYSLOW, "profile", "--", "sh", "-c", "seq 300000 | sort -r"], scratch)  # Caches the system's symbols.
        folder, title = Path.cwd(), shlex.join(options.command)
        if not options.command:
            functions = 1000 if options.quick else 10_000
            folder, title = scratch / "project", f"{functions:,} generated functions"
            write_project(folder, functions)
        build = shlex.join([stopwatch, "build", "sh", "-c", options.build])
        arguments = ["--base", options.base, "--head", options.head, "--build", build, "-o", str(scratch / "out")]
        start = time.monotonic()
        timed([WHYSLOW, "diagnose", *arguments, "--", stopwatch, "run", *(options.command or ["./bench"])], folder)
        seconds = seconds_by_activity(log.read_text(), start, time.monotonic())
    share = seconds["run"] / (seconds["run"] + seconds["whyslow"])
    row = [title, *(f"{value:.2f} s" for value in seconds.values()), f"{share:.0%}", f"{LEAST_SHARE:.0%}"]
    print_table("Where a diagnosis spends its time", ["program", "runs", "builds", "whyslow", "share", "target"], [row])
    return 0 if share >= LEAST_SHARE else 1


if __name__ == "__main__":
    sys.exit(main())
