import sys
from dataclasses import dataclass

import matplotlib
import openpyxl
import pytest
from hypothesis import settings

import bdt
from bdt.analysis.data._dataset import read_dataset
from bdt.analysis.data._request import AnalysisRequest
from bdt.analysis.data._roles import column_roles
from bdt.cli import main
from bdt.files import Reading, open_source

matplotlib.use("agg")
settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    def refusal(self):
        """The message of a run that must have failed as bad input does."""
        assert self.status == 2
        assert self.out == ""
        assert self.err.startswith("bdt: ")
        assert self.err.count("\n") == 1
        return self.err


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Run the command in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        status = main([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return command


@pytest.fixture
def analyze(run):
    def command(frame, *options):
        frame.to_csv("input.csv", index=False)
        return run("analyze", "input.csv", *options)

    return command


@pytest.fixture
def without_figures(monkeypatch):
    """Drawing takes most of an analysis's time."""
    monkeypatch.setattr("bdt.analysis.sections._figures.png", lambda figure: b"")
    monkeypatch.setattr("bdt.analysis.sections._figures.separation", lambda study, ranked: [])


@pytest.fixture
def iris():
    return bdt.iris()


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    if "matplotlib.pyplot" in sys.modules:
        sys.modules["matplotlib.pyplot"].close("all")


@pytest.fixture
def read(tmp_path):
    def dataset(content, column="espèce", features=(), name="data", **reading):
        path, request = tmp_path / name, AnalysisRequest(column, features)
        if isinstance(content, openpyxl.Workbook):
            content.save(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        with open_source(path, request.names, Reading(**reading)) as source:
            return read_dataset(source, column_roles(request, source), lambda step: None)

    return dataset
