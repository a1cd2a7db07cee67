"""Real recordings of about a given size, made with perf and the JDK."""

import subprocess
import sys
from pathlib import Path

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


def record_jfr(folder: Path, size: int, shape: str) -> None:
    """`shape` is the events in a megabyte, the distinct paths and their depth."""
    events, paths, depth = shape.split(",")
    megabytes = size // 10**6
    in_chunk = min(megabytes, 10)  # The JVM starts a new chunk at about that size, and chunks may be joined.
    (folder / "Walk.java").write_text(PROGRAM)
    (folder / "park.jfc").write_text(SETTINGS)
    options = ["-XX:StartFlightRecording=settings=park.jfc,filename=one.jfr", "-XX:FlightRecorderOptions=stackdepth=256"]
    command = ["java", *options, "Walk.java", str(int(events) * in_chunk), paths, depth]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    subprocess.run(f"cat {'one.jfr ' * (megabytes // in_chunk)} >input.jfr", shell=True, cwd=folder, check=True)
