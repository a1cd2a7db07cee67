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

    def job(self, inputs: dict[str, str], request_head: str = "") -> Job:
        job = Job(self.folder / "work space", Path(tempfile.mkdtemp(dir=self.folder)), dict(self.environment))
        job.values["github.event.pull_request.head.sha"] = request_head
        job.run_action({"program": os.environ["WHYSLOW"], **inputs})
        return job

    def test_a_pull_request_gets_a_summary_flame_graphs_and_an_annotation(self) -> None:
        config = ROOT / "examples/external/benchmarks/whyslow.toml"
        source = (self.folder / "origin/checksum.c").read_text().splitlines()
        edited = next(number for number, line in enumerate(source, 1) if "round < 8" in line)
        # The target moves the edited line, and the merge is checked out.
        self.shell(
            """cd origin; git checkout -q "$GITHUB_BASE_REF"; sed -i '1i //\\n//\\n//' checksum.c; git commit -qam move
            cd '../work space'; git fetch -q; git checkout -q "origin/$GITHUB_BASE_REF"; git merge -q --no-edit topic"""
        )
        inputs = {"arguments": f"--config\n{config}\n--backend=timer\n", "profilers": "cpu", "confirm-budget": "0"}
        job = self.job(inputs, request_head="topic")
        self.assertEqual(job.status, 0, job.log)
        self.assertIn("checksum", job.summary)
        self.assertRegex(job.log, rf"(?m)^::warning file=checksum.c,line={edited},")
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
        self.assertIn("The run failed", job.summary)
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

    def test_whyslow_is_built_once_even_if_the_job_fails(self) -> None:
        tools = self.folder / "tools"
        tools.mkdir()
        scripts = {
            "dpkg-query": "echo installed",
            "cmake": '[ "$1" != --install ] || { mkdir -p "$4/bin"; ln -s "$WHYSLOW" "$4/bin/whyslow"; echo built it; }',
        }
        for name, script in scripts.items():
            (tools / name).write_text(f"#!/bin/sh\n{script}\n")
            (tools / name).chmod(0o755)
        self.environment |= {"PATH": f"{tools}:{os.environ['PATH']}", "WHYSLOW": os.environ["WHYSLOW"]}
        first, second = (self.job({"program": "", "build": "false", "command": "./bench"}) for _ in range(2))
        self.assertEqual((first.status, "built it" in first.log), (3, True), first.log)
        self.assertEqual((second.status, "built it" in second.log), (3, False), second.log)

    def test_pull_request_examples_fill_the_cache_of_the_default_branch(self) -> None:
        for name in ("pull-request", "shards"):
            workflow = load(f"examples/ci/{name}.yml")
            self.assertIn("push", workflow[True])  # YAML reads the key "on" so.
            self.assertEqual(workflow["jobs"]["cache-whyslow"]["steps"][0]["with"], {"subcommand": "install"})

    @unittest.skipUnless(os.geteuid() == 0, "only root can give a checkout to another user")
    def test_a_container_job_can_use_the_checkout_of_the_runners_user(self) -> None:
        self.shell("chown -R 1001 'work space'")
        settings = (self.folder / ".gitconfig").read_text()
        job = self.job({"subcommand": "compare", "command": REPORTING, "build": "git config user.name"})
        self.assertEqual(job.status, 0, job.log)
        self.assertEqual((self.folder / ".gitconfig").read_text(), settings)

    def test_the_measuring_inputs_reach_whyslow(self) -> None:
        options = {"input": "cost", "metric": "cpu", "total-budget": "2s", "gate": "inconclusive"}
        job = self.job({"subcommand": "compare", "command": "cat", **options})
        invocation = json.loads((job.artifacts["whyslow"] / "result.json").read_text())["invocation"]
        for name, value in options.items():
            self.assertIn(f"--{name}={value}", invocation)

    def test_a_build_has_a_time_limit(self) -> None:
        job = self.job({"build": "sleep 100", "build-timeout": "100ms", "command": "./bench"})
        self.assertEqual(job.status, 3, job.log)

    def test_gitlab_compares_with_what_the_head_was_built_on(self) -> None:
        (script,) = load("examples/ci/gitlab-ci.yml")["whyslow"]["script"]
        for target, base in (("", "branch-point"), ("newest", "newest")):
            variables = {"CI_MERGE_REQUEST_TARGET_BRANCH_SHA": target, "CI_MERGE_REQUEST_DIFF_BASE_SHA": "branch-point"}
            called = subprocess.check_output(["/bin/sh", "-c", f"echo {script}"], env=variables, text=True)
            self.assertEqual(called.split()[-2:], ["--base", base])


if __name__ == "__main__":
    unittest.main()
