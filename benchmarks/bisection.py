"""How often bisect names the right commit beside a busy neighbour, against `git bisect run` on a threshold."""

import json
import multiprocessing
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from common import WHYSLOW, argument_parser, print_table, timed

COMMITS = 64
WORK = 4_000_000
# The build copies the program and the amount of work, so that the time goes into measuring.
PROGRAM = """#include <stdio.h>
int main(void) {
  long work = 0;
  unsigned long state = 1;
  if (fscanf(fopen("work", "r"), "%ld", &work) != 1) return 1;
  while (work-- > 0) state = (state ^ state >> 7) * 6364136223846793005;
  return state == 0;
}
"""
# What people write for `git bisect run`: the median of some runs, against the midpoint of the two ends.
JUDGE = """#!/bin/sh
cp ../program bench
hyperfine -N --warmup 1 --runs "$1" --export-csv ../times.csv ./bench >/dev/null 2>&1
awk -F, -v limit="$2" 'NR == 2 { print $4; exit $4 > limit }' ../times.csv
"""


def neighbour(seed: int) -> None:
    """Computes and rests in turns of random length."""
    turns = random.Random(seed)
    while True:
        end = time.monotonic() + turns.uniform(0.05, 0.5)
        while time.monotonic() < end:
            pass
        time.sleep(turns.uniform(0.05, 0.5))


def make_history(repository: Path, step: int | None) -> str | None:
    """Commits 0 to 64, of which `step` adds 10% of work. Returns its hash."""
    stream = ""
    for number in range(COMMITS + 1):
        work = WORK * 11 // 10 if step is not None and number >= step else WORK
        stream += "commit refs/heads/main\ncommitter example <example@example.invalid> 0 +0000\ndata 0\n"
        for name, text in (("work", str(work)), ("number", str(number))):
            stream += f"M 644 inline {name}\ndata {len(text)}\n{text}\n"
    timed(["git", "init", "-q", "-b", "main", str(repository)])
    subprocess.run(["git", "fast-import", "--quiet"], input=stream, text=True, cwd=repository, check=True)
    timed("git reset -q --hard", repository)
    return None if step is None else timed(f"git rev-parse main~{COMMITS - step}", repository).output.strip()


def with_whyslow(repository: Path) -> list[str]:
    build = f"cp {repository.parent}/program bench"
    ends = ["--base", f"main~{COMMITS}", "--head", "main"]
    timed([WHYSLOW, "bisect", *ends, "--kind", "cpu", "--budget", "5s", "--build", build, "--", "./bench"], repository)
    result = json.loads((repository / "whyslow-out/result.json").read_text())
    return [culprit["commit"] for culprit in result["culprits"]]


def with_git(repository: Path, runs: int) -> list[str]:
    """It gives up, as a careful user would, when the ends are less than 2% apart."""
    old, new = (
        float(timed(f"git checkout -q {end} && sh ../judge {runs} 99", repository).output)
        for end in (f"main~{COMMITS}", "main")
    )
    if new < old * 1.02:
        return []
    search = f"git bisect start main main~{COMMITS} && git bisect run sh ../judge {runs} {(old + new) / 2}"
    return [timed(f"({search}) >&2 && git rev-parse bisect/bad && git bisect reset >&2", repository).output.strip()]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--trials", type=int, default=20, help="with a step; half as many have none")
    arguments = parser.parse_args()
    trials = 2 if arguments.quick else arguments.trials
    places = random.Random(arguments.seed)
    steps: list[int | None] = [*(places.randint(1, COMMITS) for _ in range(trials)), *[None] * (trials // 2)]
    tools: dict[str, Callable[[Path], list[str]]] = {
        "whyslow bisect": with_whyslow,
        "git bisect run, median of 10": lambda repository: with_git(repository, 10),
        "git bisect run, median of 100": lambda repository: with_git(repository, 100),
    }
    answers: dict[str, list[tuple[str | None, list[str], float]]] = {name: [] for name in tools}

    # All on one core, so that the neighbour really is in the way.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    multiprocessing.Process(target=neighbour, args=(arguments.seed,), daemon=True).start()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
        (folder / "program.c").write_text(PROGRAM)
        (folder / "judge").write_text(JUDGE)
        timed("cc -O2 -g program.c -o program", folder)
        for number, step in enumerate(steps):
            repository = folder / f"repository-{number}"
            culprit = make_history(repository, step)
            for tool, bisect in tools.items():
                start = time.perf_counter()
                answers[tool].append((culprit, bisect(repository), time.perf_counter() - start))

    rows = []
    for tool, given in answers.items():
        right = sum(named == [culprit] for culprit, named, _ in given if culprit)
        wrong = sum(any(commit != culprit for commit in named) for culprit, named, _ in given if culprit)
        invented = sum(bool(named) for culprit, named, _ in given if not culprit)
        seconds = statistics.median(seconds for culprit, _, seconds in given if culprit)
        rows.append([tool, f"{right} of {trials}", wrong, f"{invented} of {trials // 2}", f"{seconds:.1f} s"])
    header = ["Tool", "Right commit", "Wrong commit", "Culprit without a change", "Median time"]
    print_table(f"A 10% step among {COMMITS} commits, beside a busy neighbour", header, rows)


if __name__ == "__main__":
    main()
