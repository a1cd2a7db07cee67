#!/usr/bin/env python3
"""Times every command on a generated C project, and on one ten times its size."""

import json
import os
import random
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

from common import WHYSLOW, argument_parser, print_table, timed

FUNCTIONS_IN_A_FILE = 100
COMMITS = 8
SIDES = "--base first --head HEAD --build 'make -s' -- ./bench"
MAKEFILE = "CFLAGS = -O1\nbench: $(patsubst %.c,%.o,$(wildcard *.c))\n\t$(CC) $^ -o $@\n"
MAIN = """unsigned step_0(unsigned, int), checksum(unsigned);
int main(void) {
  unsigned state = 1;
  for (int round = 0; round < 200000; ++round) state = checksum(step_0(state + round, 12));
  return state == 0;
}
"""
# What people do by hand for the same answer, once both programs are built.
BY_HAND = """hyperfine -N ./base ./head && for side in base head; do
  perf record -q --call-graph dwarf -o $side.data ./$side && perf script -i $side.data > $side.stacks &&
  heaptrack -o $side.heap ./$side && heaptrack_print $side.heap.* > $side.heap.txt || exit; done && perf diff base.data head.data"""


def checksum_source(rounds: int) -> str:
    return f"unsigned checksum(unsigned x) {{\n  for (int i = 0; i < {rounds}; ++i) x = x * 31 + (x >> 7);\n  return x;\n}}\n"


def write_project(folder: Path, count: int) -> None:
    """A random call graph. The fifth commit makes `checksum` slower, and the others add unused functions."""
    files = count // FUNCTIONS_IN_A_FILE
    chance = random.Random(files)
    folder.mkdir()
    for file in range(files):
        functions = []
        for number in range(file * FUNCTIONS_IN_A_FILE, (file + 1) * FUNCTIONS_IN_A_FILE):
            left, right = (f"step_{chance.randrange(count)}" for _ in range(2))
            functions.append(
                f"unsigned step_{number}(unsigned x, int depth) {{\n"
                f"  unsigned {left}(unsigned, int), {right}(unsigned, int);\n"
                f"  for (int i = 0; i < 20; ++i) x = x * {chance.randrange(3, 999, 2)} + (x >> 9);\n"
                f"  return depth == 0 ? x : 1 + (x & 64 ? {left}(x, depth - 1) : {right}(x, depth - 1));\n}}\n"
            )
        (folder / f"part_{file}.c").write_text("".join(functions))
    (folder / "Makefile").write_text(MAKEFILE)
    (folder / "main.c").write_text(MAIN)
    (folder / ".gitignore").write_text("*\n!*.c\n!Makefile\n")
    timed("git init -q", folder)
    for number in range(COMMITS + 1):
        (folder / "checksum.c").write_text(checksum_source(200 if number < 5 else 900))
        (folder / f"unused_{number}.c").write_text(f"int unused_{number}(void) {{ return {number}; }}\n")
        timed(f"git add -A && git -c user.name=example -c user.email=example@example.invalid commit -qm {number}", folder)
    timed(f"git tag first HEAD~{COMMITS}", folder)


def write_results(path: Path, cases: int, seed: int) -> None:
    chance = random.Random(seed)
    rows = [
        {"command": f"case {case}", "times": (times := [chance.gauss(1, 0.02) for _ in range(10)]),
         "mean": statistics.mean(times), "stddev": statistics.stdev(times)}
        for case in range(cases)
    ]  # fmt: skip
    path.write_text(json.dumps({"results": rows}))


def write_many_diagnoses(run: Path, folder: Path, cases: int) -> None:
    """The run's one case many times over, all with one cause and without profiles."""
    result = json.loads((run / "result.json").read_text())
    bare = result["cases"][0] | {"profiles": [], "undo_patch": ""}
    result["cases"] = [bare | {"name": f"case {case}"} for case in range(cases)]
    folder.mkdir()
    (folder / "result.json").write_text(json.dumps(result))


def write_long_history(folder: Path, commits: int) -> None:
    """Thirty counts without noise, which a third of the commits move a little: many levels, the worst case."""
    chance = random.Random(commits)
    counts = [1e6] * 30
    (folder / "scores").mkdir(parents=True)
    for commit in range(commits):
        counts = [count * (chance.gauss(1, 0.004) if chance.random() < 1 / 3 else 1) for count in counts]
        cases = "".join(f"case\tc{at}\ttime\tns/op\tlower\t\t\tok\t{n:.0f}\t{n:.0f}\n" for at, n in enumerate(counts))
        header = f"whyslow-history\t1\nid\t{commit}\ncommit\tv{commit}\ndepth\t{commit + 1}\n"
        (folder / f"scores/{commit}.tsv").write_text(f"{header}{cases}end\n")


def time_commands(folder: Path, scale: int, quick: bool) -> dict[str, str]:
    write_project(folder, 1000 * scale)
    write_results(folder / "base.json", 50 * scale, 1)
    write_results(folder / "head.json", 50 * scale, 2)
    cells: dict[str, str] = {}

    def note(name: str, line: str) -> float:
        seconds = timed(line, folder).seconds
        cells[name] = f"{seconds:.3f} s"
        return seconds

    timed(f"{WHYSLOW} compare --runs 1 {SIDES}", folder)  # Fills the cache of builds, and not that of symbols.
    ours = note("diagnose, after the builds", f"{WHYSLOW} diagnose -o run {SIDES}")
    findings = json.loads((folder / "run/result.json").read_text())["cases"][0]["findings"]
    if findings[0]["function"] != "checksum":
        raise SystemExit(f"wrong findings: {findings}")
    note("compare, after the builds", f"{WHYSLOW} compare -o compared {SIDES}")
    note("compare --resume", f"{WHYSLOW} compare -o compared --resume")
    if not quick:
        note(f"bisect of {COMMITS} commits, with builds", f"{WHYSLOW} bisect {SIDES}")
    timed("git checkout -q first && make -s CFLAGS='-O1 -g' && mv bench base", folder)
    timed("git checkout -q - && make -s CFLAGS='-O1 -g' && mv bench head", folder)
    write_many_diagnoses(folder / "run", folder / "many", 500 * scale)
    write_long_history(folder / "long", 400 * scale)
    values = ",".join(map(str, range(100 * scale)))
    timed(f"{WHYSLOW} compare -o wide --runs 2 --param n={values} --base-cmd 'true {{n}}' --head-cmd 'true {{n}}'", folder)
    for name, arguments in {
        "profile": "profile -- ./head",
        "init": "init --build make -- ./head",
        "annotate": "annotate run",
        "diff": "diff run -o again",
        "merge": "merge run -o merged",
        "history add": "history add run",
        "history show": "history show -o history.html",
        "history diff": "history diff first HEAD -o between",
        "merge, 500 or 5,000 diagnoses": "merge many -o merged",
        "annotate, likewise": "annotate many",
        "history add, likewise": "history add many --store other",
        "history show, 400 or 4,000 commits": "history show --store long -o long.html",
        "compare --resume, 100 or 1,000 cases": "compare -o wide --resume",
        "top": "top run/head/cpu.pb.gz",
        "flamegraph": "flamegraph run/head/cpu.pb.gz -o graph.html",
        "convert": "convert run/head/cpu.pb.gz -o cpu.speedscope.json",
        "results": "results base.json",
        "compare of saved results": "compare base.json head.json",
        "doctor": "doctor",
        "--version": "--version",
    }.items():
        note(name, f"exec {WHYSLOW} {arguments}")
    with subprocess.Popen(["./head"], cwd=folder) as running:
        note("profile --pid, to the program's end", f"exec {WHYSLOW} profile --pid {running.pid}")
    if all(map(shutil.which, ["hyperfine", "perf", "heaptrack"])):
        theirs = note("hyperfine, perf and heaptrack by hand", BY_HAND)
        cells["their time over that of diagnose"] = f"{theirs / ours:.1f}x"
    return cells


def main() -> None:
    quick = argument_parser(__doc__).parse_args().quick
    columns: dict[str, dict[str, str]] = {}
    for scale in [1] if quick else [1, 10]:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
            folder = Path(scratch, "project")
            columns[f"{1000 * scale:,} functions, {50 * scale} saved cases"] = time_commands(folder, scale, quick)
    names = next(iter(columns.values()))
    print_table("Every command", ["command", *columns], [[name, *(of[name] for of in columns.values())] for name in names])


if __name__ == "__main__":
    main()
