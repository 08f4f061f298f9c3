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
    """The outcome of the command, with its `results` and its `variables` by name."""

    def command(*arguments):
        outcome = run("compare", *arguments)
        if outcome.status < 2:
            outcome.results = json.loads(Path("bdt-comparison/results.json").read_text())
            outcome.variables = {each["name"]: each for each in outcome.results["variables"]}
        return outcome

    return command


@pytest.fixture
def project(compare):
    """Compare tests/data/project, after some edits of its port. Its positions are rightly one less."""
    shutil.copytree(DATA / "project", ".", dirs_exist_ok=True)

    def command(*options, edits=(), accept="off-by-one"):
        port = (DATA / "project" / "port.py").read_text()
        for old, new in dict(edits).items():
            assert old in port
            port = port.replace(old, new)
        Path("port.py").write_text(port)
        return compare("analysis.R", "port.py", *options, *(["--accept", accept] if accept else []))

    return command
