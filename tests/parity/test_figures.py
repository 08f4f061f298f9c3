"""Properties of the comparison of figures, on records that are made up. Real ones are in tests/live."""

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from bdt.parity.figures import compare_figures, figure_bytes, figure_from, stored_figure
from bdt.parity.figures._labels import pair_labels
from bdt.parity.judge import Rule
from tests.helpers import ROOT

SEEDS = st.integers(0, 2**32 - 1)
COLUMNS = {
    "points": ("x", "y"),
    "line": ("x", "y"),
    "area": ("x", "y"),
    "segments": ("x", "y", "x1", "y1"),
    "rectangles": ("x", "y", "x1", "y1"),
    "rules": ("y",),
    "grid": ("x", "y", "z"),
    "slices": ("z",),
}
AWKWARD = st.sampled_from([0.0, 1.0, -1.0, 2.5, 1e-300, 1e300, np.nan, np.inf, -np.inf])


def figure_of(*layers, **axes):
    return figure_from({"panels": [{"layers": layers, **axes}]})


def outcome_of(r, python):
    return compare_figures({r: Rule(8)}, [python])[r]


def random_layer(kind, seed, count=12):
    random = np.random.default_rng(seed)
    return {"kind": kind, **{name: random.normal(5, 2, count) for name in COLUMNS[kind]}}


@given(st.sampled_from(["points", "segments", "rectangles", "rules", "grid", "slices"]), SEEDS)
def test_the_order_of_marks_and_their_rounding_do_not_matter(kind, seed):
    layer, order = random_layer(kind, seed), np.random.default_rng(seed).permutation(12)
    shuffled = layer | {name: layer[name][order] * (1 + 1e-13) for name in COLUMNS[kind]}
    assert outcome_of(figure_of(layer), figure_of(shuffled)).agrees


@given(st.sampled_from(list(COLUMNS)), SEEDS, st.integers(0, 11), st.integers(0, 3))
def test_one_coordinate_that_is_off_in_its_fifth_digit_differs(kind, seed, row, column):
    layer, name = random_layer(kind, seed), COLUMNS[kind][column % len(COLUMNS[kind])]
    changed = layer | {name: layer[name] * np.where(np.arange(12) == row, 1.0001, 1)}
    assert outcome_of(figure_of(layer), figure_of(changed)).faults


@given(SEEDS)
def test_a_point_that_is_drawn_once_less_differs(seed):
    x, y = np.random.default_rng(seed).integers(0, 3, (2, 30)).astype(float)
    r, python = (figure_of({"kind": "points", "x": x[start:], "y": y[start:]}) for start in (0, 1))
    assert outcome_of(r, python).faults


@st.composite
def awkward_figures(draw):
    def layer():
        kind, count = draw(st.sampled_from([*COLUMNS, "text"])), draw(st.integers(0, 5))
        columns = {
            name: draw(st.lists(AWKWARD, min_size=count, max_size=count)) for name in COLUMNS.get(kind, "xy")
        }
        flags = {"is_bar": kind == "rectangles", "is_image": kind == "grid", "is_jittered": True}
        return {
            "kind": kind,
            "text": ["1.5"] * count * (kind == "text"),
            **columns,
            **(flags if draw(st.booleans()) else {}),
        }

    def axis():
        labels = draw(st.lists(st.sampled_from(["a", "b", "1", "2024-01", ""]), max_size=3))
        flags = {name: draw(st.booleans()) for name in ("is_discrete", "is_log", "is_index")}
        return {"ticks": list(range(len(labels))), "labels": labels, **flags}

    return figure_of(*(layer() for _ in range(draw(st.integers(1, 3)))), x=axis(), y=axis())


@settings(max_examples=200)
@given(awkward_figures(), awkward_figures())
def test_any_two_figures_get_a_verdict_that_storing_does_not_change(r, python):
    outcome, again = outcome_of(r, python), outcome_of(stored_figure(figure_bytes(r)), python)
    assert outcome.agrees == again.agrees
    assert outcome.faults == again.faults


@pytest.mark.parametrize(
    ("r", "python"),
    [
        (["Male", "Female"], ["female (n = 40)", "male (n = 38)"]),
        (["Smoker", "Non-smoker"], ["non smoker", "smoker"]),
        (["<30", ">30"], ["> 30", "< 30"]),
        (["1000", "2e+05"], ["200,000", "1,000.0"]),
        (["2024-01-01", "2024-02-01"], ["Feb 2024", "Jan 2024"]),
        (["M", "F"], ["Female", "Male"]),
    ],
)
def test_labels_are_paired_by_what_they_mean(r, python):
    assert pair_labels(r, python) == {0: 1, 1: 0}


@pytest.mark.parametrize(
    ("r", "python"), [(["Site A", "Site B"], ["Site 1", "Site 2"]), (["2019"], ["2020"])]
)
def test_labels_that_share_nothing_telling_are_not_paired(r, python):
    assert pair_labels(r, python) == {}


@pytest.mark.end_to_end
def test_the_examples_figures_are_compared_with_no_r(compare):
    outcome = compare(*(ROOT / "examples" / "figures" / name for name in ("analysis.R", "port.py")))
    assert outcome.failing == ["figure@7"]
    assert outcome.variables["figure@1"]["compared"] > 150
    assert "its own way" in outcome.variables["figure@5"]["remarks"][0]
