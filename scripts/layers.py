#!/usr/bin/env python3
"""Fails where a file includes one from a later layer, or where two files have one name."""

import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# A folder may use itself and the rows above it. Folders of one row may not use each other.
LAYERS = """
model
support
support/json
collectors/profile collectors/symbols collectors/results
collectors/unwind
collectors/formats flamegraph
profilers/launch profilers/agent
profilers/recording
profilers/cpu profilers/wall profilers/lock profilers/alloc profilers/gperftools profilers/go
profilers/jvm
profilers/runtimes
profilers/select
workflows/build
workflows/build/changes
workflows/measure/settings workflows/measure/stats
workflows/measure/harness
workflows/measure
workflows/store/run_folder
workflows/store/saved
workflows/store/history
workflows/diagnose/explain
workflows/diagnose/profiles workflows/diagnose/growth
workflows/diagnose/experiments
workflows/diagnose
workflows/diagnose/bisect
workflows/report workflows/report/top
workflows/report/history
workflows/commands/doctor
workflows/commands
"""
ROW = {folder: row for row, line in enumerate(LAYERS.splitlines()) for folder in line.split()}


def layer_of(file: str) -> str | None:
    return next((str(folder) for folder in Path(file).parents if str(folder) in ROW), None)


def wrong_includes(file: str) -> list[str]:
    own = layer_of(file)
    if own is None:
        return [f"{file}: its folder has no layer in {Path(__file__).name}"]
    return [
        f"{file}: {own} may not use {used}, but includes {header}"
        for header in re.findall(r'^#include "(.*)"', (ROOT / file).read_text(), re.MULTILINE)
        if (used := layer_of(header)) and used != own and ROW[used] >= ROW[own]
    ]


def shared_names(files: list[str]) -> list[str]:
    places = defaultdict(set)
    for file in map(Path, files):
        places[file.stem].add(str(file.parent))
    return [f"{name} names a file in each of {sorted(folders)}" for name, folders in places.items() if len(folders) > 1]


def main() -> int:
    tops = {folder.split("/")[0] for folder in ROW}
    patterns = [f"{top}/*.{suffix}" for top in tops for suffix in ("h", "c", "cpp")]
    files = subprocess.check_output(["git", "ls-files", *patterns], cwd=ROOT, text=True).splitlines()
    faults = [fault for file in files for fault in wrong_includes(file)] + shared_names(files)
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
