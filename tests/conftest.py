import sys
from dataclasses import dataclass

import matplotlib
import pytest
from hypothesis import settings

import bdt
from reproduce.cli import main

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
        assert (self.status, self.out) == (2, "")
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
def iris():
    return bdt.iris()


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    if "matplotlib.pyplot" in sys.modules:
        sys.modules["matplotlib.pyplot"].close("all")
