"""Runs the Action's own steps on a checkout like that of actions/checkout."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from runner import ROOT, Job, load

BRANCH = "it's-$(touch${IFS}planted)"
# The score is the number in the file `cost`, so that no verdict depends on the machine's load.
REPORTING = """sh -c 'echo "private output" >&2; read cost < cost; echo "BenchmarkWork 1 $((cost + $$ % 9)) ns/op"'"""


class ActionSteps(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "GITHUB_BASE_REF": BRANCH}
        shutil.copytree(ROOT / "examples/external/library", self.folder / "origin")
        self.shell(
            """git config --global user.name example; git config --global user.email example@example.invalid
            cd origin; git init -q -b "$GITHUB_BASE_REF"; echo 10000 > cost; git add -A; git commit -qm fast
            git checkout -q -b topic; echo 15000 > cost; sed -i 's/round < 1;/round < 8;/' checksum.c
            git commit -qam slow; git clone -q . '../work space'"""
        )

    def shell(self, script: str) -> None:
        subprocess.run(["sh", "-ec", script], cwd=self.folder, env=self.environment, check=True)

    def job(self, inputs: dict[str, str]) -> Job:
        job = Job(self.folder / "work space", Path(tempfile.mkdtemp(dir=self.folder)), dict(self.environment))
        job.run_action({"program": os.environ["WHYSLOW"], **inputs})
        return job

    def test_a_pull_request_gets_a_summary_flame_graphs_and_an_annotation(self) -> None:
        config = ROOT / "examples/external/benchmarks/whyslow.toml"
        job = self.job({"arguments": f"--config\n{config}\n--backend=timer\n", "profilers": "cpu"})
        self.assertEqual(job.status, 0, job.log)
        self.assertIn("checksum", job.summary)
        self.assertRegex(job.log, r"(?m)^::warning file=checksum.c,line=\d+,")
        files = {path.name for path in job.artifacts["whyslow"].rglob("*")}
        self.assertLessEqual({"report.html", "cpu.diff.svg", "result.json"}, files)
        self.assertNotIn("logs", files)
        self.assertEqual(list(self.folder.rglob("planted")), [])

    def test_only_the_gate_fails_a_job_and_it_still_publishes(self) -> None:
        inputs = {"subcommand": "compare", "base": BRANCH, "command": REPORTING}
        self.assertEqual(self.job(inputs).status, 0)
        job = self.job({**inputs, "fail-on-regression": "true", "upload-logs": "true"})
        self.assertEqual(job.status, 1, job.log)
        self.assertIn("Work", job.summary)
        self.assertTrue(any("private output" in log.read_text() for log in job.artifacts["whyslow"].glob("logs/*")))

    def test_a_failed_build_is_said_and_cannot_issue_workflow_commands(self) -> None:
        job = self.job({"build": "echo ::error::forged; false", "command": "./bench"})
        self.assertEqual(job.status, 3)
        self.assertIn("stopped before", job.summary)
        self.assertRegex(job.log, r"(?s)^::stop-commands::(\w+)\n.*forged.*\n::\1::\n$")
        self.assertEqual(list(job.artifacts["whyslow"].rglob("*.log")), [])

    def test_shards_merge_from_their_artifacts(self) -> None:
        inputs = {"subcommand": "compare", "command": REPORTING + " {size}", "arguments": "--param=size=1,2"}
        folders = [str(self.job({**inputs, "shard": shard}).artifacts["whyslow"]) for shard in ("1/2", "2/2")]
        job = self.job({"subcommand": "merge", "arguments": "\n".join(folders)})
        self.assertEqual(job.status, 0, job.log)
        self.assertEqual(len(json.loads((job.artifacts["whyslow"] / "result.json").read_text())["cases"]), 2)

    def test_each_night_adds_to_the_history_branch(self) -> None:
        _, yesterday, _, keep, _ = load("examples/ci/nightly.yml")["jobs"]["nightly"]["steps"]
        for _ in range(2):
            self.shell("rm -rf 'work space'; git clone -q origin 'work space'")
            job = self.job({"subcommand": "install"})
            job.run_step(yesterday)
            inputs = {"subcommand": "compare", "base": job.values["steps.yesterday.outputs.commit"]}
            job.run_action({"program": os.environ["WHYSLOW"], "command": REPORTING, **inputs})
            job.values["steps.whyslow.outputs.folder"] = job.values["steps.run.outputs.folder"]
            job.run_step(keep)
            self.assertEqual(job.status, 0, job.log)
            self.assertIn("Work", (job.temp / "history.html").read_text())
        self.shell("cd origin; test $(git rev-list --count whyslow-history) = 2")
        self.shell('test -z "$(git -C origin ls-tree whyslow-history cost)"')

    def test_a_build_of_whyslow_has_a_cache_key(self) -> None:
        job = Job(self.folder, self.folder, dict(self.environment))
        job.run_step(load("action.yml")["runs"]["steps"][0])
        self.assertEqual(job.status, 0, job.log)
        self.assertRegex(job.values["steps.locate.outputs.key"], r"^whyslow-\w+-[0-9a-f]{64}$")


if __name__ == "__main__":
    unittest.main()
