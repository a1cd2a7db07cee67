#!/usr/bin/env python3
"""Times whyslow's profile readers against inferno, the Perl scripts, perf script and go tool pprof.

Peers are looked up in PATH: inferno-collapse-perf, inferno-flamegraph, stackcollapse-perf.pl, flamegraph.pl, perf and
go. One that is missing is left out.
"""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from common import WHYSLOW, argument_parser, interleaved, median_seconds, print_table, timed  # noqa: E402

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
    slow_peers: tuple[str, ...] = ()  # These run only up to --slow-limit.


def generate(kind: str, folder: Path, size: int, shape: str) -> None:
    """In a process of its own, because a child inherits the peak memory of this one."""
    subprocess.run([sys.executable, Path(__file__).with_name("inputs.py"), kind, folder, str(size), shape], check=True)


def record_perf_data(folder: Path, size: int, workload: str) -> None:
    rate, bytes_in_sample = 10000, 8500
    seconds = size / bytes_in_sample / rate
    script = {
        "python": f"import json, time\nend = time.process_time() + {seconds}\n"
        "while time.process_time() < end: json.loads(json.dumps([{'a': [1, 2.5, 'x']}] * 50))",
        "processes": f"import os, subprocess\nwhile sum(os.times()[:4]) < {seconds}: "
        "subprocess.run('seq 30000 | sort -r | gzip >/dev/null', shell=True)",
    }[workload]
    record = f"perf record -q -N -e cpu-clock:u -F {rate} --call-graph dwarf -o input".split()
    subprocess.run([*record, sys.executable, "-S", "-c", script], cwd=folder, check=True)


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
]


def measure(job: Job, shape: str, megabytes: int, slow_limit: int, rounds: int) -> list[object]:
    commands = {"whyslow": f"{shlex.quote(WHYSLOW)} {job.ours}"}
    for peer, command in job.peers.items():
        if shutil.which(command.split()[0]) and (peer not in job.slow_peers or megabytes <= slow_limit):
            commands[peer] = command
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        job.make(folder, megabytes * MEGABYTE, job.shapes[shape])
        on_disk = (folder / "input").stat().st_size / MEGABYTE
        runs = {tool: partial(timed, f"exec {command} >/dev/null", folder) for tool, command in commands.items()}
        runs["whyslow"]()  # Fills the page cache and the symbol cache.
        timings = interleaved(runs, rounds)
    ours = median_seconds(timings["whyslow"])
    peak = {tool: max(run.peak_bytes for run in timings[tool]) // MEGABYTE for tool in timings}
    ratios = [f"{tool} {median_seconds(timings[tool]) / ours:.1f}x ({peak[tool]} MB)" for tool in list(timings)[1:]]
    return [shape, f"{megabytes} MB", f"{on_disk:.1f} MB", f"{ours:.3f} s ({peak['whyslow']} MB)", "; ".join(ratios) or "-"]


def default_rounds(megabytes: int) -> int:
    return 9 if megabytes <= 1 else 3 if megabytes <= 100 else 1


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--job", action="append", choices=[job.name for job in JOBS], help="default: all")
    parser.add_argument("--megabytes", type=int, nargs="+", help="input sizes (default: 1 100 1000)")
    parser.add_argument("--slow-limit", type=int, default=100, help="the largest size for the slow peers")
    parser.add_argument("--rounds", type=int, help="default: 9 up to 1 MB, 3 up to 100 MB, then 1")
    arguments = parser.parse_args()
    os.environ["PATH"] += ":/usr/share/perl5/Devel/NYTProf"  # Debian's flamegraph.pl.
    for job in JOBS:
        if job.name not in (arguments.job or [job.name]) or (job.name == "perf-data" and not shutil.which("perf")):
            continue
        rows = [
            measure(job, shape, size, arguments.slow_limit, arguments.rounds or default_rounds(size))
            for shape in job.shapes
            for size in arguments.megabytes or ([1] if arguments.quick else [1, 100, 1000])
        ]
        header = ["shape", "size", "on disk", "whyslow (peak memory)", "peer's time / ours (peak memory)"]
        print_table(f"{job.name}: whyslow {job.ours}", header, rows)


if __name__ == "__main__":
    main()
