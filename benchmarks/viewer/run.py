"""Opening large profiles in Chromium: whyslow's page and SVG beside speedscope and flamegraph.pl."""

import base64
import json
import random
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from common import ROOT, WHYSLOW, argument_parser, print_table, timed  # noqa: E402

FLAMEGRAPH_PL = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"
SPEEDSCOPE = "speedscope@1.23.0"
PEERS = ["flamegraph.pl", "speedscope"]


@dataclass(frozen=True)
class Page:
    kind: str  # As flamegraph/viewer/test/timing.ts knows it.
    file: Path
    address: str


def write_stacks(path: Path, count: int) -> None:
    """Distinct stacks of 5,000 functions. Each extends an earlier one, and a few have most of the samples."""
    chance = random.Random(count)
    nouns = ["Index", "Parser", "Cache", "Planner", "Buffer", "Session", "Codec", "Table"]
    verbs = ["parse", "insert", "lookup", "flush", "merge", "visit", "encode"]
    names = [f"{chance.choice(nouns)}::{chance.choice(verbs)}_{number}" for number in range(5000)]
    stacks = ["main"]
    seen = set(stacks)
    while len(stacks) < count:
        stack = f"{chance.choice(stacks)};{chance.choice(names)}"
        if stack not in seen:
            seen.add(stack)
            stacks.append(stack)
    with path.open("w") as file:
        file.writelines(f"{stack} {min(10_000, int(chance.paretovariate(1.2)))}\n" for stack in stacks)


def make_pages(folder: Path, count: int) -> dict[str, Page]:
    """The peers' files are kept from an earlier run in the same folder: they take minutes to make."""
    folded, perl, script = (folder / f"{count}.{ending}" for ending in ("folded", "pl.svg", "js"))
    if not script.exists():
        write_stacks(folded, count)
        timed(f"perl {FLAMEGRAPH_PL} {folded.name} > {perl.name}", folder)
        # speedscope gets its own format, loaded as its command line loads it.
        native = folder / f"{count}.speedscope.json"
        timed([WHYSLOW, "convert", str(folded), "-o", str(native)])
        encoded = base64.b64encode(native.read_bytes()).decode()
        script.write_text(f'speedscope.loadFileFromBase64("{native.name}", "{encoded}")')
    pages = {}
    for kind in ("html", "svg"):
        file = folder / f"{count}.{kind}"
        timed([WHYSLOW, "flamegraph", str(folded), "-o", str(file)])
        pages[f"whyslow {kind.upper()}"] = Page(kind, file, file.as_uri())
    application = folder / "node_modules/speedscope/dist/release/index.html"
    pages["flamegraph.pl"] = Page("svg", perl, perl.as_uri())
    pages["speedscope"] = Page("speedscope", script, f"{application.as_uri()}#localProfilePath={script}")
    return pages


def make_suite(folder: Path) -> Page:
    chance = random.Random(200)
    for side in ("base", "head"):
        times = [[chance.gauss(1 + case, 0.02 * (1 + case)) for _ in range(20)] for case in range(200)]
        results = [
            {"command": f"case_{case}", "mean": statistics.mean(runs), "stddev": statistics.stdev(runs), "times": runs}
            for case, runs in enumerate(times)
        ]
        (folder / f"{side}.json").write_text(json.dumps({"results": results}))
    timed([WHYSLOW, "compare", "base.json", "head.json", "-o", "suite"], folder)
    file = folder / "suite/report.html"
    return Page("report", file, f"{file.as_uri()}#view=cases")


def measure(pages: dict[str, Page], rounds: int) -> dict[str, dict[str, list[float]]]:
    """Each visit has a new browser. A peer that crashes, or takes over a minute, has no times."""
    times: dict[str, dict[str, list[float]]] = {name: defaultdict(list) for name in pages}
    for _ in range(rounds):
        for name, page in pages.items():
            command = [str(ROOT / "scripts/viewer"), "time", page.kind, page.address]
            visit = subprocess.run(command, stdout=subprocess.PIPE, check=name not in PEERS)
            for what, values in json.loads(visit.stdout or "{}").items():
                times[name][what] += values
    return times


def milliseconds(values: list[float]) -> str:
    return f"{statistics.median(values):.0f} ms" if values else "-"


def report(title: str, pages: dict[str, Page], rounds: int) -> None:
    times = measure(pages, rounds)
    paints = {name: statistics.median(times[name]["paint"]) for name in pages if times[name]["paint"]}
    best_peer = min((paints[name] for name in PEERS if name in paints), default=None)
    rows = [
        [
            name,
            f"{page.file.stat().st_size / 1e6:.2f} MB",
            milliseconds(times[name]["paint"]) if name in paints else "did not open",
            f"{paints[name] / best_peer:.2f}" if best_peer and name in paints else "-",
            *(milliseconds(times[name][what]) for what in ("ready", "zoom", "search")),
        ]
        for name, page in pages.items()
    ]
    print_table(title, ["page", "file", "first paint", "to best peer", "complete", "zoom", "search"], rows)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--folder", type=Path, help="keep the inputs here, and reuse them")
    arguments = parser.parse_args()
    rounds = 1 if arguments.quick else 3
    with tempfile.TemporaryDirectory() as temporary:
        folder = (arguments.folder or Path(temporary)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / "node_modules/speedscope").exists():
            timed(["npm", "install", "--prefix", str(folder), "--ignore-scripts", "--no-audit", SPEEDSCOPE])
        for count in [100_000] if arguments.quick else [100_000, 1_000_000]:
            report(f"{count:,} distinct stacks", make_pages(folder, count), rounds)
        report("The table of 200 cases", {"whyslow HTML": make_suite(folder)}, rounds)


if __name__ == "__main__":
    main()
