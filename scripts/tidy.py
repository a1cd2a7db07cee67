#!/usr/bin/env python3
"""tidy.py BUILD_FOLDER: runs clang-tidy on every C++ file, in the unity units of that build where it has them."""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Inputs of the accuracy benchmark. They are slow or wasteful on purpose.
DATA = ":!benchmarks/accuracy/changes"


def sources_of(unit: Path) -> set[Path]:
    included = re.findall(r'^#include "(/.*\.cpp)"', unit.read_text(), re.MULTILINE)
    return {unit, *map(Path, included)}


def tidy(arguments: list[str]) -> bool:
    ran = subprocess.run(["clang-tidy", "--quiet", *arguments], capture_output=True, text=True, errors="replace")
    if ran.returncode != 0:
        print(ran.stdout + ran.stderr, flush=True)
    return ran.returncode == 0


def main(build: Path) -> int:
    database = json.loads((build / "compile_commands.json").read_text())
    units = {unit: sources_of(unit) for entry in database if (unit := Path(entry["file"])).exists()}
    largest_first = sorted(units, key=lambda unit: -sum(source.stat().st_size for source in units[unit]))
    tracked = subprocess.check_output(["git", "ls-files", "*.cpp", DATA], cwd=ROOT, text=True).splitlines()
    alone = {ROOT / name for name in tracked}.difference(*units.values())
    jobs = [["-p", str(build), str(unit)] for unit in largest_first]
    jobs += [[str(source), "--", "-std=c++20", f"-I{ROOT}", f"-I{ROOT}/include"] for source in sorted(alone)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failed = list(pool.map(tidy, jobs)).count(False)
    print(f"clang-tidy: {failed} of {len(jobs)} units have findings")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
