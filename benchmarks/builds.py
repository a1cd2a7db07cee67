"""What whyslow's builds cost, against a project's own, on generated projects."""

import os
import shutil
import socket
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from common import WHYSLOW, RunFailed, Timing, argument_parser, print_table, timed

COMMITS = 32
SLOW_COMMIT = 21
GIT = "git -c user.name=example -c user.email=example@example.invalid"
JOBS = len(os.sched_getaffinity(0))
BUILDS = {
    "Make": f"make -j{JOBS}",
    "CMake and Ninja": f"cmake -G Ninja -B out -DCMAKE_BUILD_TYPE=RelWithDebInfo && ninja -C out -j{JOBS}",
}
FILES = {
    ".gitignore": "*.o\n*.d\nout\nwhyslow-out\n",
    "Makefile": """CFLAGS = -O2 -g -MMD
out/bench: $(patsubst %.c,%.o,$(wildcard src/*.c))
\tmkdir -p out && $(CC) $^ -o $@
-include $(wildcard src/*.d)
""",
    "CMakeLists.txt": "project(generated C)\nfile(GLOB sources src/*.c)\nadd_executable(bench ${sources})\n",
    "src/common.h": "#include <assert.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n",
    "src/main.c": "#include <unistd.h>\nint main(void) { return usleep(5000); }\n",
}
FUNCTION = """int part_{part}_{number}(int* values, int count) {{
  int sum = {seed};
  assert(values != NULL);
  for (int i = 0; i < count; ++i)
    for (int j = 0; j < i; ++j) sum += values[i] % (j + {number}) > values[j] ? printf("%d", sum) : values[i - j];
  return sum;
}}
"""


def write_part(project: Path, part: int, seed: int) -> None:
    functions = "".join(FUNCTION.format(part=part, number=number, seed=seed) for number in range(1, 9))
    (project / f"src/part_{part}.c").write_text('#include "common.h"\n' + functions)


def commit(project: Path) -> None:
    timed(f"git add -A && {GIT} commit -qm change", project)


def make_project(project: Path, parts: int) -> None:
    """Each commit edits one file, but every eighth adds one."""
    (project / "src").mkdir(parents=True)
    for name, text in FILES.items():
        (project / name).write_text(text)
    for part in range(parts):
        write_part(project, part, 0)
    timed("git init -q -b main", project)
    commit(project)
    for number in range(1, COMMITS + 1):
        write_part(project, parts + number if number % 8 == 4 else number, number)
        if number == SLOW_COMMIT:
            timed("sed -i s/5000/20000/ src/main.c", project)
        commit(project)


def until_first_run(project: Path, build: str, options: Sequence[str] = ("--base", "main~")) -> Timing:
    """The set-up fails, so that nothing is measured."""
    reached = project.parent / "reached"
    reached.unlink(missing_ok=True)
    setup = f"test -e {reached} || touch {reached}; false"
    start = time.time()
    try:
        timed([WHYSLOW, "compare", *options, "--build", build, "--setup", setup, "--", "out/bench"], project)
    except RunFailed as stopped:
        if reached.exists():
            return Timing(reached.stat().st_mtime - start, stopped.timing.peak_bytes, "", stopped.timing.cpu_seconds)
        raise
    raise RuntimeError("whyslow ignored a failed set-up")


def ratio_row(job: str, target: str, ours: Sequence[Timing], own: Sequence[Timing]) -> list[str]:
    def ratio(of: Callable[[Timing], float]) -> str:
        return f"{statistics.median(map(of, ours)) / statistics.median(map(of, own)):.2f}"

    seconds = statistics.median(timing.seconds for timing in own)
    return [job, target, ratio(lambda timing: timing.seconds), ratio(lambda timing: timing.cpu_seconds), f"{seconds:.2f} s"]


def compare_builds(folder: Path, build: str, parts: int, rounds: int) -> list[list[str]]:
    project = folder / "project"
    make_project(project, parts)
    os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
    full = [timed(build, project)]
    rows = [ratio_row("Both sides, cold / a full build", "1.2", [until_first_run(project, build)], full)]

    write_part(project, 0, -1)
    until_first_run(project, build)
    timed(build, project)
    for job, first_part, stride in (("An edited file", 0, 0), ("An added file", 2 * parts, 1)):
        ours, own = [], []
        for number in range(rounds):
            write_part(project, first_part + stride * number, number + 1)
            own.append(timed(build, project))
            ours.append(until_first_run(project, build))
        rows.append(ratio_row(f"{job} / an incremental build", "1.5", ours, own))

    timed("git checkout -q . && git clean -qfdx", project)
    os.environ["XDG_CACHE_HOME"] = str(folder / "other-cache")
    ends = ["--base", f"main~{COMMITS}", "--confirm-budget", "0"]
    bisection = [timed([WHYSLOW, "bisect", *ends, "--build", build, "--", "out/bench"], project)]
    rows.append(ratio_row("Bisecting, with measuring / a full build", "2", bisection, full))
    judge = f"git clean -qfdx && {build} && grep -q 5000 src/main.c"
    by_git = [timed(f"git bisect start main main~{COMMITS} && git bisect run sh -c '{judge}'", project)]
    return [*rows, ratio_row("Bisecting / `git bisect run` with clean builds", "0.5", bisection, by_git)]


def launcher_row(folder: Path, tool: str, parts: int) -> list[str]:
    """Two CI jobs: the second finds the launcher's cache, and none of whyslow's."""
    project = folder / "project"
    make_project(project, parts)
    full = timed(BUILDS["Make"], project)
    # A port of its own keeps the user's sccache server, and so their cache, out of this.
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    stores = f"CCACHE_DIR={folder}/store SCCACHE_DIR={folder}/store SCCACHE_SERVER_PORT={port}"
    os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
    jobs = []
    for _ in range(2):
        jobs.append(until_first_run(project, f"{stores} {BUILDS['Make']} CC='{tool} cc'"))
        shutil.rmtree(folder / "cache")
    return [tool, *(f"{job.seconds / full.seconds:.2f}" for job in jobs)]


def add_many_files(project: Path, count: int) -> None:
    for number in range(count):
        file = project / f"data/{number // 100}/{number}.txt"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"{number % 100}\n")
    commit(project)


def add_large_file(project: Path, megabytes: int) -> None:
    timed(f"head -c {megabytes}M /dev/zero > data.bin", project)


def rerun_row(folder: Path, title: str, fill: Callable[[Path], None], rounds: int) -> list[str]:
    project = folder / "project"
    make_project(project, 0)
    fill(project)
    write_part(project, 0, 0)
    os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
    first, *again = (until_first_run(project, BUILDS["Make"], ["--base", "main"]) for _ in range(rounds + 1))
    seconds = statistics.median(timing.seconds for timing in again)
    return [title, f"{seconds:.2f} s", f"{max(timing.peak_bytes for timing in [first, *again]) / 1e6:.0f} MB"]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--only", choices=[*BUILDS, "launchers", "again"])
    arguments = parser.parse_args()
    parts, rounds, files, megabytes = (40, 3, 5_000, 100) if arguments.quick else (200, 5, 50_000, 1000)
    for name, build in BUILDS.items():
        if arguments.only not in (None, name):
            continue
        with tempfile.TemporaryDirectory() as folder:
            header = ["Job", "Target", "Time", "CPU time", "The project's own"]
            print_table(f"{name}, {parts} C files", header, compare_builds(Path(folder), build, parts, rounds))
    if arguments.only in (None, "launchers"):
        launched = []
        for tool in filter(shutil.which, ["ccache", "sccache"]):
            with tempfile.TemporaryDirectory() as folder:
                launched.append(launcher_row(Path(folder), tool, parts))
        print_table("Both sides, cold / a full build", ["Launcher", "Its cache empty", "Its cache kept"], launched)
    if arguments.only not in (None, "again"):
        return
    fills: dict[str, Callable[[Path], None]] = {
        f"{files:,} files": lambda project: add_many_files(project, files),
        f"An untracked file of {megabytes} MB": lambda project: add_large_file(project, megabytes),
    }
    rows = []
    for title, fill in fills.items():
        with tempfile.TemporaryDirectory() as folder:
            rows.append(rerun_row(Path(folder), title, fill, rounds))
    print_table("The same command again (target: 1 s)", ["Project", "Until the first run", "Peak memory"], rows)


if __name__ == "__main__":
    main()
