#!/usr/bin/env python3
"""Times 100,000 folded stacks to SVG, against flamegraph.pl."""

import itertools
import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path

from common import FLAMEGRAPH, WHYSLOW, argument_parser, interleaved, median_seconds, print_table, timed
from formats.inputs import Shape, names, stacks

STACKS = 100_000
LEAST_RATIO = 30
SHAPES = {
    "distinct, 30 deep, long names": Shape(30, 4, None),
    "distinct, 10 deep, short names": Shape(10, 1, None),
    "10,000 in random order, 20 deep": Shape(20, 2, 10_000),
}


def write_stacks(path: Path, shape: Shape) -> None:
    functions = names(shape)
    lines = [
        f"{';'.join(functions[function] for function in stack)} {1 + 1000 // (1 + number * 7919 % 1000)}\n"
        for number, stack in enumerate(itertools.islice(stacks(shape), STACKS))
    ]
    path.write_text("".join(lines if shape.stacks else sorted(lines)))  # The collapsing tools sort what they merge.


def main() -> int:
    rounds = 1 if argument_parser(__doc__).parse_args().quick else 5
    rows, least_ratio = [], float("inf")
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "input.folded")
        commands = {"ours": [WHYSLOW, "flamegraph"], "theirs": FLAMEGRAPH.split()}
        runs = {name: partial(timed, [*words, str(path)], keep_output=False) for name, words in commands.items()}
        for name, shape in SHAPES.items():
            write_stacks(path, shape)
            timings = interleaved(runs, rounds).values()
            ours, theirs = map(median_seconds, timings)
            our_cpu, their_cpu = (statistics.median(run.cpu_seconds for run in tool) for tool in timings)
            least_ratio = min(least_ratio, theirs / ours)
            rows.append([name, f"{path.stat().st_size / 1e6:.0f} MB", f"{ours * 1e3:.0f} ms", f"{theirs:.2f} s",
                         f"{theirs / ours:.0f}", f"{their_cpu / our_cpu:.0f}", LEAST_RATIO])  # fmt: skip
    header = ["stacks", "size", "whyslow", "flamegraph.pl", "ratio", "by CPU time", "target"]
    print_table(f"{STACKS:,} folded stacks to SVG", header, rows)
    return 0 if least_ratio >= LEAST_RATIO else 1


if __name__ == "__main__":
    sys.exit(main())
