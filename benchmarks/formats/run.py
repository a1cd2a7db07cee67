#!/usr/bin/env python3
"""Times whyslow's profile readers against inferno, the Perl scripts, perf script, go tool pprof and jfr print.

Peers are looked up in PATH: inferno-collapse-perf, inferno-flamegraph, stackcollapse-perf.pl, flamegraph.pl, perf, go
and jfr. One that is missing is left out. --quick takes 1 MB with every peer, and 100 MB with the fast ones.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from common import WHYSLOW, RunFailed, Timing, argument_parser, median_seconds, print_table, timed  # noqa: E402
from recordings import record_jfr, record_perf_data  # noqa: E402

MOST_ROUNDS = 31
ENOUGH_SECONDS = 2  # A tool that has run this long in all is not run again.
MOST_MEMORY = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
MEGABYTE = 10**6
LONG_NAMES = "40,5,20000"
SHORT_NAMES = "10,1,20000"
DISTINCT = "40,3"


@dataclass(frozen=True)
class Job:
    name: str
    shapes: dict[str, str]
    make: Callable[[Path, int, str], None]
    ours: str
    peers: dict[str, str]  # The first word of each command must be in PATH.
    slow_peers: tuple[str, ...] = ()  # With --quick, these run only at 1 MB.


def generate(kind: str, folder: Path, size: int, shape: str) -> None:
    """In a process of its own, because a child inherits the peak memory of this one."""
    subprocess.run([sys.executable, Path(__file__).with_name("inputs.py"), kind, folder, str(size), shape], check=True)


PPROF_SHAPES = {"distinct stacks": DISTINCT, "repeated stacks": LONG_NAMES}
JOBS = [
    Job(
        "perf-script",
        {"deep, long names": LONG_NAMES, "shallow, short names": SHORT_NAMES},
        partial(generate, "perf-script"),
        "convert input",
        {"inferno": "inferno-collapse-perf input", "Perl": "stackcollapse-perf.pl input"},
        ("Perl",),
    ),
    Job(
        "svg",
        {"distinct, sorted": DISTINCT, "repeated, unsorted": LONG_NAMES},
        partial(generate, "folded"),
        "flamegraph input",
        {"inferno": "inferno-flamegraph input", "Perl": "flamegraph.pl input"},
        ("Perl",),
    ),
    Job(
        "perf-data",
        {"one interpreter": "python", "many processes": "processes"},
        record_perf_data,
        "convert input",
        {"perf script": "perf script -i input", "with --no-inline": "perf script --no-inline -i input"},
        ("perf script",),
    ),
    Job(
        "pprof-top",
        PPROF_SHAPES,
        partial(generate, "pprof"),
        "top input",
        {"pprof": "go tool pprof -top input"},
        ("pprof",),
    ),
    Job(
        "pprof-diff",
        PPROF_SHAPES,
        partial(generate, "pprof-pair"),
        "diff input slower -o out",
        {"pprof": "go tool pprof -top -diff_base input slower"},
        ("pprof",),
    ),
    Job(
        "jfr",
        {"many events": "42000,64,8", "many stacks": f"2000,{1 << 30},30"},
        record_jfr,
        "convert input.jfr",
        {"jfr print": "jfr print --stack-depth 256 input.jfr"},
        ("jfr print",),
    ),
]


@dataclass
class Tool:
    name: str
    words: list[str]
    runs: list[Timing] = field(default_factory=list)
    stopped_by: str = ""

    def run(self, folder: Path, limit: int | None) -> None:
        limits = ["prlimit", f"--cpu={limit}", f"--data={MOST_MEMORY}", "--core=0"] if limit else []
        try:
            self.runs.append(timed([*limits, *self.words], folder, keep_output=False))
        except RunFailed as failure:
            self.runs.append(failure.timing)
            # The kernel applies the limit by ticks, which on a busy machine run ahead of the time that it reports.
            if limit and failure.timing.cpu_seconds > limit * 0.7:
                self.stopped_by = "stopped at the limit of CPU time"
            elif limit and failure.timing.peak_bytes > MOST_MEMORY / 2:
                self.stopped_by = "out of memory"
            else:
                raise

    def wants_run(self) -> bool:
        return not self.stopped_by and sum(run.seconds for run in self.runs) < ENOUGH_SECONDS

    def times(self) -> tuple[float, float]:
        return median_seconds(self.runs), statistics.median(run.cpu_seconds for run in self.runs)

    def cells(self, ours: "Tool") -> list[object]:
        ratios = [f"{theirs / own:.1f}" for theirs, own in zip(self.times(), ours.times())]
        if self is ours or ours.stopped_by:
            ratios = ["", ""]
        elif self.stopped_by:
            ratios = [f"at least {ratio}" for ratio in ratios]
        name = f"{self.name} ({self.stopped_by})" if self.stopped_by else self.name
        peak = f"{max(run.peak_bytes for run in self.runs) // MEGABYTE} MB"
        return [name, len(self.runs), *(f"{seconds:.3g} s" for seconds in self.times()), peak, *ratios]


def measure(job: Job, shape: str, megabytes: int, peers: list[str], limit: int) -> list[list[object]]:
    ours = Tool("whyslow", [WHYSLOW, *job.ours.split()])
    tools = [ours, *(Tool(peer, job.peers[peer].split()) for peer in peers)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        job.make(folder, megabytes * MEGABYTE, job.shapes[shape])
        on_disk = (folder / ours.words[2]).stat().st_size / MEGABYTE
        if job.name == "perf-data":
            timed(ours.words, folder, keep_output=False)  # Fills the symbol cache.
        for number in range(MOST_ROUNDS):
            for tool in filter(Tool.wants_run, tools[:: -1 if number % 2 else 1]):
                tool.run(folder, limit if megabytes > 1 else None)  # Setting limits takes a millisecond.
                shutil.rmtree(folder / "out", ignore_errors=True)
    return [[shape, f"{megabytes} MB", f"{on_disk:.1f} MB", *tool.cells(ours)] for tool in tools]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--job", action="append", choices=[job.name for job in JOBS], help="default: all")
    parser.add_argument("--shape", default="", help="only the shapes with this in their name")
    parser.add_argument("--megabytes", type=int, nargs="+", help="input sizes (default: 1 100 1000)")
    parser.add_argument("--limit", type=int, default=180, help="stop a run after this many seconds of CPU time")
    arguments = parser.parse_args()
    os.environ["PATH"] += ":/usr/share/perl5/Devel/NYTProf"  # Debian's flamegraph.pl.
    for job in JOBS:
        if job.name not in (arguments.job or [job.name]):
            continue
        present = [peer for peer, command in job.peers.items() if shutil.which(command.split()[0])]
        rows = []
        for size in arguments.megabytes or ([1, 100] if arguments.quick else [1, 100, 1000]):
            peers = [peer for peer in present if not (arguments.quick and size > 1 and peer in job.slow_peers)]
            for shape in job.shapes:
                if peers and arguments.shape in shape:
                    rows += measure(job, shape, size, peers, arguments.limit)
        header = ["shape", "size", "on disk", "tool", "runs", "elapsed", "CPU", "memory", "elapsed / ours", "CPU / ours"]
        print_table(f"{job.name}: whyslow {job.ours}", header, rows)


if __name__ == "__main__":
    main()
