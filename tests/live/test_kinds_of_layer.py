"""Each kind of layer agrees with a right port's, and differs from a wrong one's. These need R."""

import tomllib

import numpy as np
import pandas as pd
import pytest

from bdt.parity.figures import compare_figures, figure_bytes, stored_figure, without_samples
from bdt.parity.judge import Rule
from bdt.parity.recording import Form, record_r, recording_of
from bdt.parity.running import Port, Project, Setting
from tests.helpers import DATA

pytestmark = pytest.mark.xdist_group("kinds of layer")

CASES = tomllib.loads((DATA / "figures" / "cases.toml").read_text("utf-8"))
MISTAKES = [(name, old, new) for name, case in CASES.items() for old, new in case["wrong"]]
R_OPENING = """library(ggplot2)
d <- read.csv("d.csv"); d$day <- as.Date(d$day); m <- sapply(split(d$y, d$g), mean)
"""
PYTHON_OPENING = """import matplotlib.pyplot as plt, numpy as np, pandas as pd, plotnine as p9, seaborn as sns
from scipy import stats
d = pd.read_csv("d.csv", parse_dates=["day"]); m = d.groupby("g").y.mean()
"""


def table():
    random, count = np.random.default_rng(3), 62
    x, g = random.uniform(0, 4, count), random.choice(["north", "east", "west"], count)
    return pd.DataFrame(
        {
            "x": x,
            "y": x + (g == "west") + random.normal(size=count),
            "w": random.lognormal(0.5, 0.8, count),
            "k": random.poisson(1.3, count),
            "g": g,
            "h": random.choice(["no", "yes"], count),
            "day": pd.date_range("2024-02-20", periods=count),
        }
    )


def figures_by_piece(script, opening, pieces, record):
    """Run some pieces of code as one script, and return the figure that each has drawn."""
    script.write_text(opening + "".join(f"{piece}\n" for piece in pieces), "utf-8")
    ends = opening.count("\n") + np.cumsum([piece.count("\n") + 1 for piece in pieces])
    drawn = [observation for observation in record(script).observations if observation.form is Form.FIGURE]
    assert [np.searchsorted(ends, observation.statement.line) for observation in drawn] == list(
        range(len(pieces))
    )
    return [observation.figure() for observation in drawn]


def record_port(script):
    with Port.read(script, Setting(), Project.holding([script])).start() as running:
        return recording_of(running.finished(), "the port")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("figures")
    table().to_csv(folder / "d.csv", index=False)
    return folder


@pytest.fixture(scope="module")
def in_r(folder):
    pieces = [case["r"] for case in CASES.values()]
    figures = figures_by_piece(folder / "a.R", R_OPENING, pieces, lambda script: record_r(script, Setting()))
    return dict(zip(CASES, figures, strict=True))


@pytest.fixture(scope="module")
def in_python(folder):
    """Each port's figure, by its name or its mistake. A title of its own keeps each from being a repeat."""
    ports = {name: case["python"] for name, case in CASES.items()}
    for name, old, new in MISTAKES:
        assert ports[name].count(old) == 1, (name, old)
        ports[name, old, new] = ports[name].replace(old, new)
    pieces = [
        code if ".show()" in code else f"{code}\nplt.suptitle({'x' * number!r}); plt.show()"
        for number, code in enumerate(ports.values())
    ]
    return dict(
        zip(ports, figures_by_piece(folder / "p.py", PYTHON_OPENING, pieces, record_port), strict=True)
    )


def outcome_of(r, python):
    return compare_figures({r: Rule(8)}, [python])[r]


@pytest.mark.parametrize("name", CASES)
def test_a_right_port_agrees(in_r, in_python, name):
    outcome = outcome_of(in_r[name], in_python[name])
    assert [*outcome.faults, *outcome.causes.values(), *outcome.doubts] == []
    assert outcome.agrees
    assert CASES[name].get("remark", "") in " ".join(outcome.remarks)


@pytest.mark.parametrize("mistake", MISTAKES, ids=lambda mistake: f"{mistake[0]}: {mistake[2]}")
def test_a_wrong_port_differs(in_r, in_python, mistake):
    outcome = outcome_of(in_r[mistake[0]], in_python[mistake])
    assert outcome.faults or outcome.causes


@pytest.mark.parametrize("name", CASES)
def test_stored_answers_give_the_same_verdicts_without_the_rows_behind_a_display(in_r, in_python, name):
    redrawn = outcome_of(in_r[name], in_python[name]).redrawn
    stored = stored_figure(figure_bytes(without_samples(in_r[name], redrawn)))
    samples = [layer.sample for panel in stored.panels for layer in panel.layers if layer.sample]
    assert [sample for sample in samples if len(sample.x) or len(sample.y)] == []
    assert outcome_of(stored, in_python[name]).agrees
    assert [
        mistake
        for mistake in MISTAKES
        if mistake[0] == name and outcome_of(stored, in_python[mistake]).agrees
    ] == []
