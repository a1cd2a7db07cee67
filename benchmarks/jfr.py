#!/usr/bin/env python3
"""Times `whyslow convert` on Flight Recorder files beside the JDK's `jfr print`. Needs a JDK."""

import shlex
import subprocess
import tempfile
from pathlib import Path

from common import WHYSLOW, argument_parser, interleaved, median_seconds, print_table, timed

# Each short park is one event, so the program can fill a recording quickly. DEPTH frames of a random path give the
# stacks, and PATHS bounds how many are distinct.
PROGRAM = """
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;

public class Walk {
  static void left(long path, int depth) { step(path >>> 1, depth - 1); }
  static void right(long path, int depth) { step(path >>> 1, depth - 1); }
  static void step(long path, int depth) {
    if (depth == 0) {
      LockSupport.unpark(Thread.currentThread());
      LockSupport.parkNanos(1);
    } else if ((path & 1) == 0) left(path, depth);
    else right(path, depth);
  }

  public static void main(String[] args) {
    SplittableRandom random = new SplittableRandom(1);
    int events = Integer.parseInt(args[0]), paths = Integer.parseInt(args[1]), depth = Integer.parseInt(args[2]);
    for (int i = 0; i < events; i++) step(random.nextInt(paths), depth);
  }
}
"""
SETTINGS = """<?xml version="1.0" encoding="UTF-8"?>
<configuration version="2.0"><event name="jdk.ThreadPark"><setting name="enabled">true</setting>
<setting name="stackTrace">true</setting><setting name="threshold">0 ms</setting></event></configuration>
"""
# Events, distinct paths and depth for a recording of about one megabyte.
SHAPES = {"many events": (42_000, 64, 8), "many stacks": (2_000, 1 << 30, 30)}
# `jfr print` needs many minutes for more, so past this size only whyslow runs.
LARGEST_FOR_PEER = 100


def record(folder: Path, events: int, paths: int, depth: int) -> bytes:
    recording = "-XX:StartFlightRecording=settings=park.jfc,filename=one.jfr"
    command = ["java", recording, "-XX:FlightRecorderOptions=stackdepth=256", "Walk.java", str(events), str(paths)]
    subprocess.run([*command, str(depth)], cwd=folder, check=True, capture_output=True)
    return (folder / "one.jfr").read_bytes()


def measure(folder: Path, shape: str, megabytes: int, rounds: int) -> list[str]:
    events, paths, depth = SHAPES[shape]
    scale = min(megabytes, 10)  # The JVM starts a new chunk at about that size, and chunks may be joined.
    chunk = record(folder, events * scale, paths, depth)
    with open(folder / "input.jfr", "wb") as file:
        for _ in range(megabytes // scale):
            file.write(chunk)
    contenders = {"whyslow": lambda: timed(f"{shlex.quote(WHYSLOW)} convert input.jfr -o out.folded", folder)}
    if megabytes <= LARGEST_FOR_PEER:
        contenders["jfr"] = lambda: timed("jfr print --stack-depth 256 input.jfr > /dev/null", folder)
    timings = interleaved(contenders, rounds)
    ours = median_seconds(timings["whyslow"])
    row = [shape, f"{(folder / 'input.jfr').stat().st_size / 1e6:.1f} MB", f"{ours:.3f} s"]
    row.append(f"{timings['whyslow'][0].peak_bytes / 1e6:.0f} MB")
    if "jfr" not in timings:
        return [*row, "not run", "", ""]
    theirs = median_seconds(timings["jfr"])
    return [*row, f"{theirs:.1f} s", f"{timings['jfr'][0].peak_bytes / 1e6:.0f} MB", f"{theirs / ours:.0f}x"]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", metavar="MB", help="default: 1 100 1000")
    options = parser.parse_args()
    sizes = options.sizes or ([1] if options.quick else [1, 100, 1000])
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "Walk.java").write_text(PROGRAM)
        (folder / "park.jfc").write_text(SETTINGS)
        rows = [measure(folder, shape, size, 3 if size == 1 else 1) for size in sizes for shape in SHAPES]
    header = ["shape", "size", "whyslow", "memory", "jfr print", "memory", "ratio"]
    print_table("JFR to folded stacks", header, rows)


if __name__ == "__main__":
    main()
