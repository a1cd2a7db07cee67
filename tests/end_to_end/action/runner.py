"""A stand-in for GitHub's runner, which runs the shell steps of action.yml and of the example workflows."""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

ROOT = Path(__file__).resolve().parents[3]


def load(relative: str) -> Any:
    return yaml.safe_load((ROOT / relative).read_text())


@dataclass
class Job:
    workspace: Path
    temp: Path
    environment: dict[str, str]
    values: dict[str, str] = field(default_factory=dict)  # What expressions can name.
    artifacts: dict[str, Path] = field(default_factory=dict)
    log: str = ""
    status: int = 0

    @property
    def summary(self) -> str:
        return (self.temp / "summary").read_text()

    def run_action(self, inputs: Mapping[str, str]) -> None:
        action = load("action.yml")
        assert set(inputs) <= set(action["inputs"])
        for name, declared in action["inputs"].items():
            self.values[f"inputs.{name}"] = inputs.get(name, declared.get("default", ""))
        for step in action["runs"]["steps"]:
            self.run_step(step)

    def run_step(self, step: Mapping[str, Any]) -> None:
        if not self._holds(step.get("if", "")):
            return
        if "run" in step:
            self._run_script(step)
        elif step["uses"].startswith("actions/cache/"):
            self._use_cache(step)
        else:
            assert step["uses"].startswith("actions/upload-artifact@")
            self.artifacts[self._fill(step["with"]["name"])] = Path(self._fill(step["with"]["path"]))

    def _use_cache(self, step: Mapping[str, Any]) -> None:
        entry = self.temp.parent / "cache" / self._fill(step["with"]["key"])
        path = self._fill(step["with"]["path"])
        if step["uses"].startswith("actions/cache/save@"):
            shutil.copytree(path, entry, symlinks=True)  # As on GitHub, an entry cannot be replaced.
        elif entry.exists():
            shutil.copytree(entry, path, symlinks=True)
            self.values[f"steps.{step['id']}.outputs.cache-hit"] = "true"

    def _fill(self, text: str) -> str:
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda match: self.values.get(match[1], ""), text)

    def _holds(self, condition: str) -> bool:
        terms = condition.split(" && ") if condition else []
        for term in set(terms) - {"always()"}:
            name, operator, literal = term.split(" ")
            if (self.values.get(name, "") == literal.strip("'")) != (operator == "=="):
                return False
        return self.status == 0 or "always()" in terms

    def _run_script(self, step: Mapping[str, Any]) -> None:
        assert "${{" not in step["run"], "an expression would become script text"
        files = {"GITHUB_OUTPUT": self.temp / "output", "GITHUB_PATH": self.temp / "path"}
        for file in files.values():
            file.write_text("")
        environment = {
            **self.environment,
            **{name: str(file) for name, file in files.items()},
            **{name: self._fill(value) for name, value in step.get("env", {}).items()},
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_STEP_SUMMARY": str(self.temp / "summary"),
            "GITHUB_WORKSPACE": str(self.workspace),
            "RUNNER_TEMP": str(self.temp),
        }
        ran = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
            cwd=self.workspace / self._fill(step.get("working-directory", ".")),
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.log += ran.stdout
        self.status = self.status or ran.returncode
        for line in files["GITHUB_OUTPUT"].read_text().splitlines():
            name, _, value = line.partition("=")
            self.values[f"steps.{step.get('id')}.outputs.{name}"] = value
        for folder in files["GITHUB_PATH"].read_text().splitlines():
            self.environment["PATH"] = folder + os.pathsep + self.environment["PATH"]
