import json
import shutil
from pathlib import Path

import pytest

from tests.helpers import DATA


@pytest.fixture(autouse=True)
def _no_r(monkeypatch):
    monkeypatch.setenv("R_HOME", "nowhere")


@pytest.fixture
def compare(run):
    """The outcome of the command, with its `results`, its `variables` by name, and the pairs that fail."""

    def command(*arguments):
        outcome = run("compare", *arguments)
        if outcome.status < 2:
            outcome.results = json.loads(Path("bdt-comparison/results.json").read_text("utf-8"))
            outcome.variables = {result["name"]: result for result in outcome.results["variables"]}
            outcome.failing = [name for name, result in outcome.variables.items() if result["fails"]]
        return outcome

    return command


@pytest.fixture
def project(compare):
    """Compare tests/data/project, after some edits of its port. Its answers were stored with --strict."""
    shutil.copytree(DATA / "project", ".", dirs_exist_ok=True)

    def command(*options, edits=()):
        port = (DATA / "project" / "port.py").read_text("utf-8")
        for old, new in dict(edits).items():
            assert old in port
            port = port.replace(old, new)
        Path("port.py").write_text(port, "utf-8")
        return compare("analysis.R", "port.py", *options)

    return command
