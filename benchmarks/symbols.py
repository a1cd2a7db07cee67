"""The time to name sampled addresses, with inlined calls and lines, in a program with 200 MB of debug information."""

import os
import random
import shutil
import struct
import tempfile
from collections.abc import Callable
from pathlib import Path

from common import WHYSLOW, Timing, argument_parser, interleaved, median_seconds, print_table, timed

# A unit like those of a C++ program. The big program is many copies of it, which costs one compilation.
UNIT = """
#include <algorithm>
#include <map>
#include <regex>
#include <string>
#include <unordered_map>
#include <vector>
int count_words(const std::string& text) {
  std::map<std::string, std::vector<int>> places;
  std::unordered_map<int, std::string> words;
  const std::regex word("[a-z]+");
  for (std::sregex_iterator match(text.begin(), text.end(), word), end; match != end; ++match) {
    places[words[match->position()] = match->str()].push_back(match->position());
  }
  for (auto& [key, at] : places) std::sort(at.begin(), at.end());
  return places.size();
}
"""
FUNCTIONS = 300
ADDRESSES = 3000
Function = tuple[int, int]  # Address and size.


def debug_megabytes(file: Path) -> float:
    rows = (line.split() for line in timed(["size", "-A", str(file)]).output.splitlines())
    return sum(int(row[1]) for row in rows if row and row[0].startswith(".debug_")) / 1e6


def build_program(folder: Path, megabytes: int) -> tuple[Path, int]:
    (folder / "unit.cpp").write_text(UNIT)
    # Without weak symbols the linker keeps every copy of the templates. The program is never run.
    timed("g++ -O2 -g -fno-weak -fno-pie -c unit.cpp && objcopy --wildcard --localize-symbol '*' unit.o", folder)
    program = folder / "program"

    def link(copies: int) -> float:
        timed(["g++", "-no-pie", "-fuse-ld=gold", "-Wl,--unresolved-symbols=ignore-all", *["unit.o"] * copies,
               "-o", str(program)], folder)  # fmt: skip
        return debug_megabytes(program)

    one = link(1)
    copies = int(megabytes / (link(2) - one)) + 1
    link(copies)
    return program, copies


def functions_of(program: Path) -> list[Function]:
    timed(f"nm -nS --defined-only {program} | awk 'NF == 4 && $3 == \"t\" {{ print $1, $2 }}' > {program}.list")
    rows = (line.split() for line in Path(f"{program}.list").read_text().splitlines())
    return [(int(address, 16), int(size, 16)) for address, size in rows]


def write_samples(folder: Path, program: Path, functions: list[Function], chance: random.Random) -> None:
    """The same addresses as a gperftools CPU profile, and as a list."""
    addresses = [start + chance.randrange(size) for start, size in chance.choices(functions, k=ADDRESSES)]
    words = [0, 3, 0, 1000, 0, *(word for address in addresses for word in (1, 1, address)), 0, 1, 0]
    memory_map = f"00400000-7f000000 r-xp 00000000 00:00 1 {program}\n"
    (folder / "samples.prof").write_bytes(struct.pack(f"={len(words)}Q", *words) + memory_map.encode())
    (folder / "addresses").write_text("".join(f"{address:#x}\n" for address in addresses))


def compare(folder: Path, program: Path, hot: list[Function], rounds: int) -> dict[str, float]:
    chance = random.Random(2)

    def whyslow(cold: bool) -> Timing:
        if cold:
            shutil.rmtree(folder / "cache", ignore_errors=True)
        write_samples(folder, program, hot, chance)  # Other addresses each time, as in another run.
        timing = timed([WHYSLOW, "convert", "samples.prof", "--binary", "program", "-o", "samples.folded"], folder)
        if "std::" not in (folder / "samples.folded").read_text():
            raise RuntimeError("whyslow named nothing")
        return timing

    contenders: dict[str, Callable[[], Timing]] = {"cold": lambda: whyslow(True), "warm": lambda: whyslow(False)}
    for peer, options in {"llvm-symbolizer": "--obj", "addr2line": "-fiCe"}.items():
        if shutil.which(peer):
            line = f"{peer} {options} {program} < addresses > /dev/null"
            contenders[peer] = lambda line=line: timed(line, folder)  # type: ignore[misc]
    return {name: median_seconds(timings) for name, timings in interleaved(contenders, rounds).items()}


def main() -> None:
    quick = argument_parser(__doc__).parse_args().quick
    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
        os.environ.pop("DEBUGINFOD_URLS", None)
        program, units = build_program(folder, 20 if quick else 200)
        functions = functions_of(program)
        for label, candidates in {"a tenth of the units": functions[: len(functions) // 10], "all": functions}.items():
            hot = random.Random(1).sample(candidates, min(FUNCTIONS, len(candidates)))
            seconds = compare(folder, program, hot, 1 if quick else 3)
            cold, warm = seconds.pop("cold"), seconds.pop("warm")
            for peer, time in seconds.items():
                rows.append([label, f"{cold:.2f} s", f"{warm:.3f} s", peer, f"{time:.2f} s",
                             f"{time / cold:.1f}", f"{time / warm:.0f}"])  # fmt: skip
        title = f"{ADDRESSES} addresses, up to {FUNCTIONS} functions, {debug_megabytes(program):.0f} MB, {units} units"
    print_table(title, ["Samples in", "Cold", "Warm", "Peer", "Its time", "Peer / cold", "Peer / warm"], rows)


if __name__ == "__main__":
    main()
