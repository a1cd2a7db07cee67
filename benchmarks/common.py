"""What every benchmark shares: the program, interleaved timing and tables."""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WHYSLOW = str(Path(os.environ.get("WHYSLOW", ROOT / "build" / "whyslow")).resolve())
FLAMEGRAPH = "perl /usr/share/perl5/Devel/NYTProf/flamegraph.pl"  # Where Debian has it.


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--quick", action="store_true", help="fewer runs and smaller inputs")
    return parser


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_bytes: int  # Never below this interpreter's own size, which a child inherits.
    output: str
    cpu_seconds: float = 0


class RunFailed(RuntimeError):
    def __init__(self, message: str, timing: Timing) -> None:
        super().__init__(message)
        self.timing = timing


def timed(command: str | Sequence[str], folder: Path | None = None, keep_output: bool = True) -> Timing:
    """Runs a shell line or a list of words, and raises RunFailed if it fails."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        sink = output.fileno() if keep_output else subprocess.DEVNULL
        start = time.perf_counter()
        process = subprocess.Popen(command, shell=isinstance(command, str), cwd=folder, stdout=sink, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        text = output.read(1 << 20).decode(errors="replace")
        timing = Timing(seconds, usage.ru_maxrss * 1024, text, usage.ru_utime + usage.ru_stime)
        if process.returncode != 0:
            message = errors.read().decode(errors="replace")[-2000:]
            raise RunFailed(f"{command} failed with status {process.returncode}:\n{message}", timing)
        return timing


def interleaved(contenders: Mapping[str, Callable[[], Timing]], rounds: int) -> dict[str, list[Timing]]:
    """Runs each contender once a round, reversing the order every round so that drift cancels."""
    timings: dict[str, list[Timing]] = {name: [] for name in contenders}
    for number in range(rounds):
        for name in list(contenders)[:: -1 if number % 2 else 1]:
            timings[name].append(contenders[name]())
    return timings


def median_seconds(timings: Sequence[Timing]) -> float:
    return statistics.median(timing.seconds for timing in timings)


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    print(f"\n### {title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(str(cell) for cell in row) + " |", flush=True)
