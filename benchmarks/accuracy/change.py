"""A program with a known change: its header, and the git repository made from it."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

HEADER_LINE = re.compile(r"// (what|verdict|culprit|kind|memory|mode|causal): *(.*)")
FILE_MARK = "// file: "
SHARED_HEADER = Path(__file__).parent / "changes" / "work.h"


@dataclass(frozen=True)
class Language:
    main_file: str
    recipe: str
    command: tuple[str, ...]


LANGUAGES = {
    ".cpp": Language("bench.cpp", "g++ -std=c++17 -O2 -g -pthread *.cpp -o bench", ("./bench",)),
    ".c": Language("bench.c", "gcc -O2 -g -pthread *.c -o bench -lm", ("./bench",)),
    ".java": Language("Main.java", "javac -d out *.java", ("java", "-cp", "out", "Main")),
}


class Change:
    """`#if HEAD` parts are the change. A line `// file: PATH` starts a further file, which may be the Makefile."""

    def __init__(self, path: Path) -> None:
        self.name = f"{path.parent.name}/{path.stem}"
        self.language = LANGUAGES[path.suffix]
        self.lines = path.read_text().splitlines()
        fields = [(match[1], match[2].strip()) for match in map(HEADER_LINE.fullmatch, self.lines) if match]
        self.header = dict(fields)
        self.causal = [text for field, text in fields if field == "causal"]

    def expected(self, field: str) -> list[str]:
        """The right answers; any one of them counts."""
        return [answer.strip() for answer in self.header.get(field, "").split("|") if answer.strip()]

    def files(self, head: bool) -> dict[str, str]:
        files: dict[str, list[str]] = {"Makefile": [f"bench:\n\t{self.language.recipe}"], self.language.main_file: []}
        current, keep = files[self.language.main_file], True
        for line in self.lines:
            if line in ("#if HEAD", "#else", "#endif"):
                keep = line == "#endif" or head == (line == "#if HEAD")
            elif keep and line.startswith(FILE_MARK):
                current = files[line.removeprefix(FILE_MARK)] = []
            elif keep and not HEADER_LINE.fullmatch(line):
                current.append(line)
        if any(SHARED_HEADER.name in line for line in self.lines):
            files[SHARED_HEADER.name] = SHARED_HEADER.read_text().splitlines()
        return {name: "\n".join(lines) + "\n" for name, lines in files.items()}

    def write_side(self, folder: Path, head: bool) -> None:
        for name, text in self.files(head).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)

    def make_repository(self, folder: Path) -> None:
        """With the tags `base` and `head`."""
        folder.mkdir(parents=True)
        git = ["git", "-C", str(folder), "-c", "user.name=example", "-c", "user.email=example@example.invalid"]
        subprocess.run([*git, "init", "-q", "-b", "main"], check=True)
        for tag in ("base", "head"):
            subprocess.run([*git, "rm", "-rq", "--ignore-unmatch", "."], check=True)
            self.write_side(folder, head=tag == "head")
            for step in (["add", "-A"], ["commit", "-q", "--allow-empty", "-m", tag], ["tag", tag]):
                subprocess.run([*git, *step], check=True)


def changes_in(folder: Path) -> list[Change]:
    return [Change(path) for path in sorted(folder.iterdir()) if path.suffix in LANGUAGES]
