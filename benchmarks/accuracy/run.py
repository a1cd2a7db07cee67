#!/usr/bin/env python3
"""Scores the edit that whyslow names first, beside the top row of `perf diff`, on programs with a known change."""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from change import Change, changes_in
from common import WHYSLOW, argument_parser, print_table

CHANGES = Path(__file__).resolve().parent / "changes"
PERF_ROW = re.compile(r"([+-]\d+\.\d+)%.*?\[.\] (.*)")
# perf diff always has a top row. Where nothing changed, one that moved by fewer points than this counts as silence.
PERF_SILENCE = 2.0
LEAST_RIGHT = 0.95


@dataclass(frozen=True)
class Score:
    answer: str
    is_right: bool  # The causal edit comes first. Where the change names none, or for perf: the function does.
    mechanism_is_right: bool = False
    is_confirmed: bool = False
    wrongly_confirmed: int = 0
    builds: int = 0


def is_named(function: str, culprits: Sequence[str]) -> bool:
    """`Lexer::next<int>` is named by `next` and by `Lexer::next`."""
    plain = re.sub(r"(?<!operator)<.*>|(?<!operator)\(.*", "", function)
    return any(re.search(rf"(^|::|\.){re.escape(culprit)}$", plain) for culprit in culprits)


def has_causal_edit(change: Change, finding: dict[str, Any]) -> bool:
    if not change.causal:
        return is_named(finding["function"], change.expected("culprit"))
    hunks = [cause["hunk"] for cause in [finding["cause"], *finding["tied"]] if cause]
    changed = [line for hunk in hunks for line in hunk.splitlines() if line.startswith(("+", "-"))]
    return any(text in line for text in change.causal for line in changed)


def score_whyslow(change: Change, case: dict[str, Any]) -> Score:
    findings = case.get("findings") or []
    answer = case["verdict"]
    for found in findings[:3]:
        hunks = f", {1 + len(found['tied'])} hunks" if found["tied"] else ""
        answer += f"; {found['certainty']} {found['function']} ({found['kind']}, {found['share']:.0%}{hunks})"
    confirmed = [found for found in findings if found["certainty"] == "confirmed"]
    if change.header["verdict"] in ("none", "layout"):
        wrong = len(confirmed)
        is_silent = case["verdict"] in ("unchanged", "inconclusive") and not findings
        right = mechanism = is_silent or (change.header["verdict"] == "layout" and not any(f["cause"] for f in findings))
    else:
        wrong = sum(not has_causal_edit(change, found) for found in confirmed) if change.causal else 0
        right = case["verdict"] in change.expected("verdict") and bool(findings) and has_causal_edit(change, findings[0])
        mechanism = right and findings[0]["kind"] in change.expected("kind")
    for field in ("memory", "mode"):
        if change.expected(field):
            named = [finding["function"] for finding in case.get(f"{field}_findings") or []][:1]
            answer += f"; {field}: {', '.join(named) or 'nothing'}"
            mechanism = mechanism and any(is_named(name, change.expected(field)) for name in named)
    variants = {experiment["variant"] for experiment in case["experiments"]}
    return Score(answer, right, mechanism, right and bool(confirmed), wrong, len(variants))


def run_whyslow(change: Change, folder: Path, options: argparse.Namespace) -> Score:
    output = folder / "out"
    shutil.rmtree(folder, ignore_errors=True)
    change.make_repository(folder / "repository")
    command = [WHYSLOW, "diagnose", "--base", "base", "--head", "head", "--build", "make", "-o", str(output)]
    command += ["--backend", options.backend]
    if change.header["verdict"] in ("none", "layout"):
        command += ["--budget", options.quiet_budget]
    command += ["--", *change.language.command]
    done = subprocess.run(command, cwd=folder / "repository", capture_output=True, text=True, check=False)
    (folder / "report.txt").write_text(done.stderr + done.stdout)
    if done.returncode != 0:
        return Score(f"exit status {done.returncode}", False)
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
    is_quiet = change.header["verdict"] in ("none", "layout")
    right = abs(points) < PERF_SILENCE if is_quiet else is_named(symbol, change.expected("culprit"))
    return Score(f"{symbol[:40]} {points:+.0f}", right)


def parse_options() -> argparse.Namespace:
    parser = argument_parser(__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="folders of changes (default: all under changes/)")
    parser.add_argument("--only", default="", metavar="REGEX", help="only the changes whose names match")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep repositories, run folders and reports here")
    parser.add_argument("--no-peer", action="store_true", help="leave out perf diff")
    parser.add_argument("--backend", default="auto", help="whyslow's --backend")
    parser.add_argument("--quiet-budget", default="5s", help="whyslow's --budget where nothing changed")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    every_folder = sorted(folder for folder in CHANGES.iterdir() if folder.is_dir())
    folders = options.folders or ([CHANGES / "crowded"] if options.quick else every_folder)
    has_peer = not options.no_peer and shutil.which("perf") is not None
    rows, totals = [], []
    are_met = True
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
                row = [change.name, expected, score.answer, score.builds, "yes" if score.is_right else "NO"]
                row += [peer.answer, "yes" if peer.is_right else "NO"] if peer else ["", ""]
                print(*row, sep="  ", file=sys.stderr, flush=True)
                rows.append([str(cell).replace("|", "\\|") for cell in row])
            counts = [sum(getattr(score, field.name) for score in ours) for field in fields(Score)[1:]]
            peer_named = f"{sum(score.is_right for score in theirs)} of {len(theirs)}" if theirs else ""
            are_met = are_met and counts[0] >= LEAST_RIGHT * len(ours) and not any(s.wrongly_confirmed for s in ours)
            totals.append([folder.name, len(ours), *counts, peer_named])
    print_table("Each change", ["change", "expected", "whyslow", "variants", "right", "perf diff", "right"], rows)
    header = ["folder", "changes", "right", "with its mechanism", "confirmed", "wrongly confirmed", "variants"]
    print_table("In first place", [*header, "perf diff: function"], totals)
    return 0 if are_met else 1


if __name__ == "__main__":
    sys.exit(main())
