"""What profiling costs, beside perf, gperftools and heaptrack: the slowdown, and the time to a flame graph."""

import glob
import json
import os
import re
import shlex
import statistics
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from common import FLAMEGRAPH, WHYSLOW, Timing, argument_parser, interleaved, median_seconds, print_table, timed  # noqa: E402

BUILD_ID = "5eed" * 10
# The kind of profile, the command, and whether a target applies.
WORKLOADS = [
    ("cpu", "./templates 7000", True),
    ("cpu", "./workload compute 2", False),
    ("alloc", "./templates 3500", True),
    ("alloc", "./workload allocate 5", True),
    ("alloc", "./workload churn 5", True),
    ("lock", "./workload lock 5", True),
    ("lock", "./workload contend 5", False),
]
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
        "whyslow cpu": whyslow("--kind cpu", program),
        "whyslow cpu, timer": whyslow("--kind cpu --backend timer", program),
        "whyslow wall": whyslow("--kind wall", program),
        "perf": f"perf record -q -N -e task-clock -F 1000 --call-graph dwarf -o perf.data {program}"
        f" && perf script -i perf.data | {COLLAPSE} | {FLAMEGRAPH} > perf.svg",
        "gperftools": f"CPUPROFILE=cpu.prof CPUPROFILE_FREQUENCY=1000 LD_PRELOAD={libprofiler} {program}"
        f" && google-pprof --collapsed {program.split()[0]} cpu.prof | {FLAMEGRAPH} > gperftools.svg",
    }


def alloc_contenders(program: str) -> dict[str, str]:
    return {
        "whyslow alloc": whyslow("--kind alloc", program),
        "heaptrack": f"rm -f heap.*; heaptrack -o heap {program}"
        f" && heaptrack_print heap.* -F folded > /dev/null && {FLAMEGRAPH} folded > heap.svg",
    }


def lock_contenders(program: str) -> dict[str, str]:
    return {"whyslow lock": whyslow("--kind lock", program)}


CONTENDERS = {"cpu": cpu_contenders, "alloc": alloc_contenders, "lock": lock_contenders}


def own_report(timing: Timing) -> tuple[float, int]:
    """The seconds and operations that the workload itself printed."""
    found = re.search(r"^workload (\S+) (\d+)$", timing.output, re.MULTILINE)
    assert found, timing.output
    return float(found[1]), int(found[2])


@dataclass(frozen=True)
class Cost:
    slowdown: float  # Of the workload, by its own clock.
    ns_per_operation: float
    added_seconds: float  # From the start to the flame graph.


def measure(folder: Path, program: str, contenders: dict[str, str], rounds: int) -> tuple[str, dict[str, Cost]]:
    def run(line: str) -> Timing:
        for cached in folder.glob(f"cache/whyslow/*/{BUILD_ID}*"):  # As after each new build.
            cached.unlink()
        return timed(line, folder)

    runs = {name: partial(run, line) for name, line in {"native": program, **contenders}.items()}
    runs[next(iter(contenders))]()  # Caches the system's symbols.
    timings = interleaved(runs, rounds)
    own = {name: statistics.median(own_report(timing)[0] for timing in timings[name]) for name in timings}
    native, operations = own["native"], own_report(timings["native"][0])[1]
    return f"{program.removeprefix('./')}: {native:.2f} s, {operations / native / 1e6:.2g} M/s", {
        name: Cost(
            own[name] / native,
            (own[name] - native) / operations * 1e9,
            median_seconds(timings[name]) - median_seconds(timings["native"]),
        )
        for name in contenders
    }


def target_row(kind: str, costs: dict[str, Cost]) -> list[str]:
    """What is measured, its figure, the target and whether it is met."""
    ours = next(iter(costs.values()))
    if kind == "cpu":
        ratio = costs["perf"].added_seconds / max(ours.added_seconds, 1e-3)
        what, figure, target, is_met = "time that perf adds, over ours", f"{ratio:.0f}", "at least 40", ratio >= 40
    elif kind == "alloc":
        what, figure, target, is_met = "slowdown", f"{ours.slowdown:.3f}", "at most 1.05", ours.slowdown <= 1.05
    else:
        more = ours.ns_per_operation
        what, figure, target, is_met = "more for a lock and unlock", f"{more:.1f} ns", "at most 2 ns", more <= 2
    return [f"{kind}: {what}", figure, target, "yes" if is_met else "NO"]


def long_run(folder: Path, seconds: int) -> Sequence[object]:
    timing = timed(whyslow("", f"./workload crowd {seconds}"), folder)
    profiles = json.loads((folder / "out" / "result.json").read_text())["cases"][0]["profiles"]
    counts = [sum(profile[name] for profile in profiles) for name in ("samples", "lost_samples")]
    return (f"{seconds} s", f"{timing.peak_bytes / 1e6:.0f} MB", *counts)


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--targets", action="store_true", help="only what the targets need")
    parser.add_argument("--only", default="", help="a pattern for the kind and workload, such as 'alloc|crowd'")
    options = parser.parse_args()
    rows, targets = [], []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
        for program in ("workload", "templates"):
            source = str(Path(__file__).resolve().with_name(f"{program}.cpp"))
            timed(["g++", "-std=c++20", "-O2", "-g", "-pthread", f"-Wl,--build-id=0x{BUILD_ID}", source, "-o", program], folder)
        for kind, program, has_target in WORKLOADS:
            if not re.search(options.only, f"{kind} {program}") or (options.targets and not has_target):
                continue
            contenders = CONTENDERS[kind](program)
            if options.targets:
                contenders = {name: line for name, line in contenders.items() if name in (f"whyslow {kind}", "perf")}
            label, costs = measure(folder, program, contenders, 3 if options.quick else 11)
            for profiler, cost in costs.items():
                figures = f"{cost.slowdown:.3f}", f"{cost.ns_per_operation:.1f}", f"{cost.added_seconds * 1e3:.0f} ms"
                rows.append([label, profiler, *figures])
            if has_target:
                targets.append([label, *target_row(kind, costs)])
        print_table("Cost of profiling", ["Workload", "Profiler", "Slowdown", "ns more an operation", "Added to flame graph"], rows)
        print_table("Targets", ["Workload", "Figure", "Measured", "Target", "Met"], targets)
        if re.search(options.only, "crowd") and not options.targets:
            row = long_run(folder, 5 if options.quick else 600)
            print_table("64 threads under all four profilers", ["Length", "Peak memory", "Samples", "Lost"], [row])
    return 0 if all(row[-1] == "yes" for row in targets) else 1


if __name__ == "__main__":
    sys.exit(main())
