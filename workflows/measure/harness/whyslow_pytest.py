"""The pytest plugin through which whyslow lists the tests that use pytest-benchmark, and runs one of them."""

from __future__ import annotations

import os
import platform
import sys
from typing import Any

# Children of the tests must not take these for their own.
LISTING = os.environ.pop("WHYSLOW_PYTEST_LISTING", "")
FILE = os.environ.pop("WHYSLOW_PYTEST_FILE", "")
TEST = os.environ.pop("WHYSLOW_PYTEST_TEST", "")


def pytest_configure(config: Any) -> None:
    if FILE:
        config.args[:] = [FILE]  # Collecting a large suite takes longer than a benchmark.
        if config.pluginmanager.hasplugin("benchmark"):
            config.pluginmanager.register(BriefMachineInfo())


def pytest_collection_modifyitems(items: list[Any]) -> None:
    if TEST:
        items[:] = [item for item in items if item.nodeid == TEST]


def pytest_collection_finish(session: Any) -> None:
    if not LISTING:
        return
    with open(LISTING, "w", encoding="utf-8", errors="surrogateescape") as listing:
        for item in session.items:
            if "benchmark" in getattr(item, "fixturenames", ()):
                file = getattr(item, "path", None) or item.fspath
                listing.write(f"{item.name}\0{item.nodeid}\0{file}\0")
    with open(LISTING + ".imports", "w", encoding="utf-8", errors="surrogateescape") as imports:
        # Not through getattr, which makes a lazy module load itself.
        files = [vars(module).get("__file__") for module in list(sys.modules.values()) if type(module) is type(sys)]
        imports.writelines(f"{os.path.abspath(file)}\0" for file in files if file)


class BriefMachineInfo:
    """Spares each run the second that pytest-benchmark takes to describe the processor and the repository."""

    def pytest_benchmark_generate_machine_info(self) -> dict[str, str]:
        return {"python_implementation": platform.python_implementation(), "python_version": platform.python_version()}

    def pytest_benchmark_generate_commit_info(self) -> dict[str, str]:
        return {"id": "unknown"}
