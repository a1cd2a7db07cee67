#!/usr/bin/env python3
"""Scores whyslow's top finding beside the top row of `perf diff`, on programs with a known change."""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from change import Change, changes_in
from common import WHYSLOW, argument_parser, print_table

CHANGES = Path(__file__).resolve().parent / "changes"
PERF_ROW = re.compile(r"([+-]\d+\.\d+)%.*?\[.\] (.*)")
# perf diff always has a top row. Where nothing changed, one that moved by fewer points than this counts as silence.
PERF_SILENCE = 2.0


@dataclass(frozen=True)
class Score:
    answer: str
    function_is_right: bool
    all_is_right: bool


def is_named(function: str, culprits: Sequence[str]) -> bool:
    """`Lexer::next<int>` is named by `next` and by `Lexer::next`."""
    plain = re.sub(r"(?<!operator)<.*>|(?<!operator)\(.*", "", function)
    return any(re.search(rf"(^|::|\.){re.escape(culprit)}$", plain) for culprit in culprits)


def score_whyslow(change: Change, case: dict[str, Any]) -> Score:
    findings = case.get("findings") or []
    answer = case["verdict"] + "".join(f": {top['function']} ({top['kind']})" for top in findings[:1])
    if change.header["verdict"] == "none":
        function = mechanism = case["verdict"] in ("unchanged", "inconclusive") and not findings
    else:
        function = case["verdict"] in change.expected("verdict") and bool(findings)
        function = function and is_named(findings[0]["function"], change.expected("culprit"))
        mechanism = function and findings[0]["kind"] in change.expected("kind")
    for field in ("memory", "mode"):
        if change.expected(field):
            named = [finding["function"] for finding in case.get(f"{field}_findings") or []][:1]
            answer += f"; {field}: {', '.join(named) or 'nothing'}"
            mechanism = mechanism and any(is_named(name, change.expected(field)) for name in named)
    return Score(answer, function, mechanism)


def run_whyslow(change: Change, folder: Path, options: argparse.Namespace) -> Score:
    output = folder / "out"
    if options.replay and output.exists():
        command = [WHYSLOW, "diff", str(output), "-o", str(folder / "replay")]
        output = folder / "replay"
    else:
        shutil.rmtree(folder, ignore_errors=True)
        change.make_repository(folder / "repository")
        command = [WHYSLOW, "diagnose", "--base", "base", "--head", "head", "--build", "make", "-o", str(output)]
        command += ["--backend", options.backend]
        if change.header["verdict"] == "none":
            command += ["--budget", options.quiet_budget]
        command += ["--", *change.language.command]
    done = subprocess.run(command, cwd=folder / "repository", capture_output=True, text=True, check=False)
    (folder / "report.txt").write_text(done.stderr + done.stdout)
    if done.returncode != 0:
        return Score(f"exit status {done.returncode}", False, False)
    return score_whyslow(change, json.loads((output / "result.json").read_text())["cases"][0])


def run_perf_diff(change: Change) -> Score:
    with tempfile.TemporaryDirectory() as scratch:
        for side in ("base", "head"):
            folder = Path(scratch, side)
            change.write_side(folder, head=side == "head")
            subprocess.run(["make"], cwd=folder, capture_output=True, check=True)
            record = ["perf", "record", "-N", "-o", f"../{side}.data", "--", *change.language.command]
            subprocess.run(record, cwd=folder, capture_output=True, check=True)
        diff = ["perf", "diff", "--sort", "symbol", "base.data", "head.data"]
        top = PERF_ROW.search(subprocess.run(diff, cwd=scratch, capture_output=True, text=True, check=True).stdout)
    points, symbol = (float(top[1]), top[2].strip()) if top else (0.0, "nothing")
    is_quiet = change.header["verdict"] == "none"
    right = abs(points) < PERF_SILENCE if is_quiet else is_named(symbol, change.expected("culprit"))
    return Score(f"{symbol[:40]} {points:+.0f}", right, right)


def parse_options() -> argparse.Namespace:
    parser = argument_parser(__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="folders of changes (default: all under changes/)")
    parser.add_argument("--only", default="", metavar="REGEX", help="only the changes whose names match")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep repositories, run folders and reports here")
    parser.add_argument("--replay", action="store_true", help="explain the run folders in --keep again, with `diff`")
    parser.add_argument("--no-peer", action="store_true", help="leave out perf diff")
    parser.add_argument("--backend", default="auto", help="whyslow's --backend")
    parser.add_argument("--quiet-budget", default="5s", help="whyslow's --budget where nothing changed")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    every_folder = sorted(folder for folder in CHANGES.iterdir() if folder.is_dir())
    folders = options.folders or ([CHANGES / "basic"] if options.quick else every_folder)
    has_peer = not options.no_peer and shutil.which("perf") is not None
    rows, totals = [], []
    with tempfile.TemporaryDirectory() as scratch:
        for folder in folders:
            ours, theirs = [], []
            for change in changes_in(folder.resolve()):
                if not re.search(options.only, change.name):
                    continue
                score = run_whyslow(change, (options.keep or Path(scratch)).resolve() / change.name, options)
                peer = run_perf_diff(change) if has_peer and change.language.command == ("./bench",) else None
                ours.append(score)
                theirs += [peer] if peer else []
                expected = " ".join(change.header.get(field, "") for field in ("culprit", "kind")).strip() or "none"
                row = [change.name, expected, score.answer, "yes" if score.all_is_right else "NO"]
                row += [peer.answer, "yes" if peer.all_is_right else "NO"] if peer else ["", ""]
                print(*row, sep="  ", file=sys.stderr, flush=True)
                rows.append([cell.replace("|", "\\|") for cell in row])
            named = sum(score.function_is_right for score in ours)
            peer_named = sum(score.function_is_right for score in theirs)
            ratio = f"{named / peer_named:.1f}x" if peer_named else ""
            fully = sum(score.all_is_right for score in ours)
            totals.append([folder.name, len(ours), named, fully, peer_named if theirs else "", ratio])
    print_table("Each change", ["change", "expected", "whyslow", "right", "perf diff", "right"], rows)
    header = ["folder", "changes", "whyslow: function", "and mechanism", "perf diff: function", "ratio"]
    print_table("Right in first place", header, totals)


if __name__ == "__main__":
    main()
