"""Green must survive every dependence that a file shows, and clean data must stay green."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from sklearn.datasets import load_wine

import bdt
from bdt.analysis.data._grouping import joined_groups
from tests import simulation
from tests.helpers import ROOT, page_text

pytestmark = pytest.mark.usefixtures("without_figures")

OUT = Path("bdt-analysis")


def results():
    return json.loads((OUT / "results.json").read_text())


def noise(kind):
    """Return a file's rows, whose classes mean nothing, with one kind of dependence."""
    design = simulation.Design((64, 64), 12, 0.0, hidden=kind)
    rows = simulation.drawn(design, 0.0, np.random.default_rng(2))
    subjects = {"unit": simulation.subjects_of(rows.codes) * 7 % 16} if kind == "subjects" else {}
    frame = rows.frame.assign(**subjects)
    return frame if kind == "drift" else frame.sample(frac=1, random_state=1)


@pytest.mark.parametrize(
    ("kind", "remedy"),
    [("subjects", "Pass --group unit"), ("drift", "neighbouring rows are alike"), ("copies", "near copies")],
)
def test_noise_that_only_looks_like_a_finding_is_amber(analyze, kind, remedy):
    frame = noise(kind)
    flattered = (bdt.lda_cv("g ~ .", data=frame).labels == frame["g"]).mean()
    outcome = analyze(frame, "--class", "g")
    assert flattered > 0.6
    assert f"would have claimed {flattered:.1%}" in outcome.err
    assert remedy in outcome.err
    assert results()["verdict"] == "amber"


@pytest.mark.parametrize("spelling", [int, "s{}".format])
@pytest.mark.parametrize(
    "options", [[], ["--formula", "g ~ ."], ["--features", "x0,x1,x2,x3,x4,x5,x6,x7,x8,unit"]]
)
def test_the_honest_figure_leads_however_the_grouping_is_named(analyze, spelling, options):
    frame = noise("subjects")
    analyze(frame.assign(unit=frame["unit"].map(spelling)), "--class", "g", *options)
    features = frame[results()["features"]]
    correct = sum(
        (bdt.lda(features.drop(own.index), frame["g"].drop(own.index)).predict(own).labels == own["g"]).sum()
        for _, own in frame.groupby("unit")
    )
    assert results()["verdict"] == "amber"
    assert results()["correct"] == correct


def test_a_model_that_only_recognises_copies_is_not_advised(analyze):
    assert "--method" not in analyze(noise("copies"), "--class", "g").out


def test_a_finer_group_of_the_users_hides_no_coarser_one(analyze):
    frame = noise("subjects").assign(row=range(128))
    assert "Pass --group unit" in analyze(frame, "--class", "g", "--group", "row").err


@pytest.mark.parametrize("options", [["--group", "session"], ["--formula", "g ~ . - session"]])
def test_sessions_do_not_settle_a_drift_that_runs_through_them(analyze, options):
    frame = noise("drift").assign(session=np.arange(128) // 16)
    assert "alike even across" in analyze(frame, "--class", "g", *options).err.replace(",", "")
    assert results()["verdict"] == "amber"


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%y", "%d-%b-%Y", "%j"])
def test_a_drift_is_found_in_the_order_of_a_column_of_times(analyze, spelling):
    frame = noise("drift").assign(when=pd.date_range("2020-01-01", periods=128).strftime(spelling))
    frame.loc[5, "when"] = "n/a"
    outcome = analyze(frame.sample(frac=1, random_state=1), "--class", "g", "--formula", "g ~ . - when")
    assert "in the order of column 'when'" in outcome.err


def test_a_grouping_is_found_after_many_columns_of_whole_numbers(analyze):
    frame = noise("subjects")
    counts = pd.DataFrame(np.random.default_rng(1).poisson(5, (128, 120)), frame.index).add_prefix("n")
    features = ",".join(frame.columns.drop(["g", "unit"]))
    assert "Pass --group unit" in analyze(counts.join(frame), "--class", "g", "--features", features).err


def test_large_sets_of_near_copies_are_found(analyze):
    rng = np.random.default_rng(1)
    values = rng.normal(size=(20, 8)).repeat(60, axis=0) + rng.normal(0, 0.02, (1_200, 8))
    frame = pd.DataFrame(values).add_prefix("x").assign(g=np.repeat(["a", "b"], 600))
    assert "near copies" in analyze(frame.sample(frac=1, random_state=1), "--class", "g").err


@pytest.mark.parametrize("spelling", [int, "s{}".format])
@pytest.mark.parametrize("is_shared", [True, False])
def test_a_test_file_is_set_aside_only_if_it_shares_the_subjects(analyze, spelling, is_shared):
    frame = noise("subjects")
    is_for_testing = np.arange(128) % 4 == 0 if is_shared else frame["unit"] < 4
    frame["unit"] = frame["unit"].map(spelling)
    frame[is_for_testing].to_csv("test.csv", index=False)
    options = ["--class", "g", "--formula", "g ~ . - unit", "--test", "test.csv"]
    outcome = analyze(frame[~is_for_testing], *options)
    assert outcome.status == 0
    assert ("the test file has the same values" in outcome.err) == is_shared


def test_a_real_effect_survives_its_subjects(analyze):
    frame = noise("subjects")
    analyze(frame.assign(x0=frame["x0"] + 8 * (frame["g"] == "b")), "--class", "g")
    assert results()["verdict"] == "green"


@pytest.mark.parametrize(
    ("load", "column"),
    [
        (bdt.iris, "Species"),
        (lambda: bdt.iris().sort_values("Petal.Length"), "Species"),
        (lambda: load_wine(as_frame=True).frame, "target"),
        (lambda: pd.read_csv(ROOT / "examples/penguins/penguins.csv"), "species"),
        (lambda: pd.read_csv(ROOT / "examples/penguins/penguins.csv"), "sex"),
    ],
)
def test_textbook_data_stay_green(analyze, load, column):
    analyze(load(), "--class", column)
    assert results()["verdict"] == "green"


def test_groups_that_all_hold_both_classes_are_remarked_on(analyze):
    assert (
        "Every group in 'unit' holds both classes"
        in analyze(noise("subjects"), "--class", "g", "--group", "unit").err
    )


def test_noise_says_so_in_its_first_sentence(analyze):
    first_line = analyze(noise("subjects"), "--class", "g").out.splitlines()[0]
    assert first_line.endswith(("which may be noise.", "which is no better than guessing."))
    assert first_line in page_text(OUT / "report.html")


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=1, max_size=12))
def test_joined_groups_split_no_group_of_either_kind(pairs):
    first, second = (pd.factorize(np.array(codes))[0] for codes in zip(*pairs, strict=True))
    joined = pd.Series(joined_groups(first, second))
    assert joined.groupby(first).nunique().max() == 1
    assert joined.groupby(second).nunique().max() == 1
