"""Seeded synthetic profiles of a given size: inputs.py KIND FOLDER BYTES DEPTH,NAME_WORDS[,STACKS]."""

import gzip
import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

FUNCTIONS = 5000
WORDS = "parse read write flush lookup insert decode encode visit merge scan emit check resolve update reserve".split()


@dataclass(frozen=True)
class Shape:
    depth: int  # Typical frames on a stack.
    name_words: int
    stacks: int | None  # Drawn at random from this many; None makes every stack new, in the order of a tree walk.


def names(shape: Shape) -> list[str]:
    chance = random.Random(1)
    return sorted("::".join(chance.choices(WORDS, k=shape.name_words)) + f"_{number}" for number in range(FUNCTIONS))


def tree_walk(depth: int) -> Iterator[list[int]]:
    """Endless stacks of function numbers, root first. Each shares most of its frames with the one before."""
    chance = random.Random(2)
    stack: list[int] = []
    while True:
        del stack[max(0, len(stack) - 1 - int(chance.expovariate(6 / depth))) :]
        wanted = max(len(stack) + 1, chance.randint(depth // 2, depth * 5 // 4))
        while len(stack) < min(wanted, 2 * depth):
            # A function calls a few dozen others.
            stack.append(((stack[-1] if stack else 0) * 31 + chance.randrange(40) * 97) % FUNCTIONS)
        yield stack


def stacks(shape: Shape) -> Iterator[list[int]]:
    walk = tree_walk(shape.depth)
    if shape.stacks is None:
        yield from walk
        return
    pool = [list(next(walk)) for _ in range(shape.stacks)]
    chance = random.Random(3)
    while True:
        yield pool[int(len(pool) * chance.random() ** 3)]  # A few stacks are hot.


def write_until(path: Path, size: int, shape: Shape, pieces: Iterator[bytes], packed: bool = False) -> None:
    """Where the stacks repeat anyway, the first 100 MB are written again and again."""
    copies = max(1, size // 10**8) if shape.stacks else 1
    block = bytearray()
    while len(block) < size // copies:
        block += next(pieces)
    data = gzip.compress(block, 1) if packed else block
    with path.open("ab") as file:
        for _ in range(copies):
            file.write(data)


def write_perf_script(path: Path, size: int, shape: Shape) -> None:
    frames = [
        f"\t{0x7F3A00400000 + 192 * number:16x} {name}+0x{number % 150:x} (/usr/lib/libengine{number % 7}.so)\n".encode()
        for number, name in enumerate(names(shape))
    ]
    samples = (
        b"worker %5d [%03d] %12.6f:    1001001 cpu-clock:pppH: \n%b\n"
        % (4100 + number % 16, number % 8, 9000 + number / 8000, b"".join(map(frames.__getitem__, reversed(stack))))
        for number, stack in enumerate(stacks(shape))
    )
    write_until(path, size, shape, samples)


def write_folded(path: Path, size: int, shape: Shape) -> None:
    frames = [name.encode() for name in names(shape)]
    lines = (
        b"%b %d\n" % (b";".join(map(frames.__getitem__, stack)), 1 + 1000 // (1 + number * 7919 % 1000))
        for number, stack in enumerate(stacks(shape))
    )
    write_until(path, size, shape, lines)
    if shape.stacks is None:  # As the collapsing tools write it.
        path.write_bytes(b"".join(sorted(path.read_bytes().splitlines(keepends=True))))


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def write_pprof(path: Path, size: int, shape: Shape, slowdown: int = 1) -> None:
    """`size` is before gzip. Every tenth sample costs `slowdown` times as much."""
    strings = ["", "cpu", "nanoseconds", "engine.go", *names(shape)]
    ids = [varint(number + 1) for number in range(FUNCTIONS)]
    parts = [field(1, field(1, 1) + field(2, 2))]
    for number in range(1, FUNCTIONS + 1):
        parts.append(field(4, field(1, number) + field(4, field(1, number) + field(2, number % 300))))
        parts.append(field(5, field(1, number) + field(2, number + 3) + field(4, 3)))
    parts += [field(6, text.encode()) for text in strings]
    values = [field(2, varint(10**7 * (slowdown if number == 0 else 1))) for number in range(10)]
    samples = (
        field(2, field(1, b"".join(map(ids.__getitem__, reversed(stack)))) + values[number % 10])
        for number, stack in enumerate(stacks(shape))
    )
    tables = b"".join(parts)
    path.write_bytes(gzip.compress(tables, 1))
    write_until(path, size - len(tables), shape, samples, packed=True)


def main() -> None:
    kind, folder, size, numbers = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]), sys.argv[4].split(",")
    shape = Shape(int(numbers[0]), int(numbers[1]), int(numbers[2]) if numbers[2:] else None)
    if kind == "perf-script":
        write_perf_script(folder / "input", size, shape)
    elif kind == "folded":
        write_folded(folder / "input", size, shape)
    else:
        write_pprof(folder / "input", size, shape)
    if kind == "pprof-pair":
        write_pprof(folder / "slower", size, shape, slowdown=3)


if __name__ == "__main__":
    main()
