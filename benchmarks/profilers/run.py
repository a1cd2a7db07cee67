"""What profiling costs, beside perf, gperftools and heaptrack: the slowdown, and the time to a flame graph."""

import glob
import json
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from common import WHYSLOW, Timing, argument_parser, interleaved, median_seconds, print_table, timed  # noqa: E402

FLAMEGRAPH = "perl /usr/share/perl5/Devel/NYTProf/flamegraph.pl"
# Debian has no stackcollapse-perf.pl. This does less than it would, so the peer is not made to look slow.
COLLAPSE = (
    r"""perl -ne 'if (/^\s+\w+ (.+?)(\+0x\w+)? \(/) { unshift @s, $1 } elsif (@s) { $n{join ";", @s}++; @s = () }"""
    r""" END { print "$_ $n{$_}\n" for keys %n }'"""
)


def whyslow(options: str, program: str) -> str:
    return f"{shlex.quote(WHYSLOW)} profile {options} -o out -- {program}"


def cpu_contenders(program: str) -> dict[str, str]:
    libprofiler = glob.glob("/usr/lib/*/libprofiler.so.0")[0]
    return {
        "whyslow cpu, perf_event": whyslow("--kind cpu --backend perf", program),
        "whyslow cpu, timer": whyslow("--kind cpu --backend timer", program),
        "whyslow wall": whyslow("--kind wall", program),
        "perf": f"perf record -q -N -e task-clock -F 1000 --call-graph dwarf -o perf.data {program}"
        f" && perf script -i perf.data | {COLLAPSE} | {FLAMEGRAPH} > perf.svg",
        "gperftools": f"CPUPROFILE=cpu.prof CPUPROFILE_FREQUENCY=1000 LD_PRELOAD={libprofiler} {program}"
        f" && google-pprof --collapsed ./workload cpu.prof | {FLAMEGRAPH} > gperftools.svg",
    }


def alloc_contenders(program: str) -> dict[str, str]:
    return {
        "whyslow alloc": whyslow("--kind alloc", program),
        "heaptrack": f"rm -f heap.*; heaptrack -o heap {program}"
        f" && heaptrack_print heap.* -F folded > /dev/null && {FLAMEGRAPH} folded > heap.svg",
    }


def lock_contenders(program: str) -> dict[str, str]:
    return {"whyslow lock": whyslow("--kind lock", program)}


def own_report(timing: Timing) -> tuple[float, int]:
    """The seconds and operations that the workload itself printed."""
    found = re.search(r"^workload (\S+) (\d+)$", timing.output, re.MULTILINE)
    assert found, timing.output
    return float(found[1]), int(found[2])


def compare(folder: Path, program: str, contenders: dict[str, str], rounds: int) -> list[Sequence[object]]:
    commands = {"native": program, **contenders}
    runs = {name: partial(timed, line, folder) for name, line in commands.items()}
    interleaved({name: run for name, run in runs.items() if name.startswith("whyslow")}, 1)  # Fills its symbol cache.
    timings = interleaved(runs, rounds)
    own = {name: statistics.median(own_report(timing)[0] for timing in timings[name]) for name in timings}
    added = {name: median_seconds(timings[name]) - median_seconds(timings["native"]) for name in timings}
    operations = own_report(timings["native"][0])[1]
    label = f"{program.removeprefix('./workload ')}: {own['native']:.2f} s, {operations / own['native'] / 1e6:.1f} M/s"
    ours = added[next(iter(contenders))]
    return [
        (
            label,
            name,
            f"{own[name] / own['native']:.3f}",
            f"{(own[name] - own['native']) / operations * 1e9:.1f}",
            f"{added[name] * 1e3:.0f} ms",
            f"{added[name] / ours:.1f}" if ours > 0 else "-",
        )
        for name in contenders
    ]


def long_run(folder: Path, seconds: int) -> Sequence[object]:
    timing = timed(whyslow("", f"./workload crowd {seconds}"), folder)
    profiles = json.loads((folder / "out" / "result.json").read_text())["cases"][0]["profiles"]
    counts = [sum(profile[name] for profile in profiles) for name in ("samples", "lost_samples")]
    return (f"{seconds} s", f"{timing.peak_bytes / 1e6:.0f} MB", *counts)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--only", default="", help="a pattern for the workloads: compute, allocate, lock, contend, crowd")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = Path(__file__).with_name("workload.cpp")
        subprocess.run(["g++", "-std=c++20", "-O2", "-g", "-pthread", source, "-o", folder / "workload"], check=True)
        rows: list[Sequence[object]] = []
        for kind, contenders in [
            ("compute", cpu_contenders),
            ("allocate", alloc_contenders),
            ("lock", lock_contenders),
            ("contend", lock_contenders),
        ]:
            for scale, rounds in [(2, 3)] if options.quick else [(2, 9), (20, 3)]:
                if re.search(options.only, kind):
                    program = f"./workload {kind} {scale}"
                    rows += compare(folder, program, contenders(program), rounds)
        header = ["Workload", "Profiler", "Slowdown", "ns more an operation", "Added to flame graph", "Times the first"]
        print_table("Cost of profiling", header, rows)
        if re.search(options.only, "crowd"):
            row = long_run(folder, 5 if options.quick else 600)
            print_table("64 threads under all four profilers", ["Length", "Peak memory", "Samples", "Lost"], [row])


if __name__ == "__main__":
    main()
