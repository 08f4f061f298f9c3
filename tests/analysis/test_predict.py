import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bdt
from bdt.discriminant import distance_limits
from r_reference.cases.formula import FRAME, GAPS
from tests.helpers import DATA, assert_digits, awkward_iris, in_r

FIT = bdt.lda("g ~ x + log(wing.length) + site + wet + factor(cyl)", data=FRAME)


@pytest.fixture
def predict(run):
    def command(frame, *options, fit=FIT, **saving):
        bdt.save_model(fit, "model.json")
        frame.to_csv("new.csv", index=False, **saving)
        return run("predict", "model.json", "new.csv", *options)

    return command


def table(outcome):
    assert outcome.status == 0
    return pd.read_csv(io.BytesIO(outcome.out.encode()), engine="pyarrow")


def test_every_row_keeps_its_place_and_every_digit(predict):
    outcome, expected = predict(GAPS.iloc[:, :0:-1], sep=";", decimal=","), FIT.predict(GAPS)
    found = table(outcome)
    assert found.columns.tolist() == ["class", "posterior_a", "posterior_b", "posterior_c", "LD1", "LD2"]
    assert found["class"].fillna("").tolist() == expected.labels.astype(object).fillna("").tolist()
    assert np.array_equal(found.iloc[:, 1:], expected.posterior.join(expected.scores), equal_nan=True)
    assert outcome.err.splitlines() == [
        "bdt: Read new.csv as UTF-8 text separated by semicolons, with its header in row 1 and decimal "
        "commas.",
        "bdt: No class for 7 rows with a missing value. --missing marginalize judges a row on the values "
        "that it has.",
    ]


def test_a_row_of_nas_keeps_its_place_and_a_row_of_nothing_is_counted(predict, iris):
    rows = iris.iloc[[0, 1, 149], :4].copy()
    rows.iloc[1] = np.nan
    nas, nothing = (predict(rows, fit=bdt.qda("Species ~ .", data=iris), na_rep=gap) for gap in ("NA", ""))
    assert table(nas)["class"].fillna("").tolist() == ["setosa", "", "virginica"]
    assert len(table(nothing)) == 2
    assert nothing.err.splitlines()[1:] == ["bdt: Skipped 1 row of empty cells."]


def test_an_empty_line_is_a_missing_value_if_there_is_one_column(run):
    bdt.save_model(bdt.lda("g ~ x", data=FRAME), "model.json")
    Path("new.csv").write_text("x\n1.4\n\n5\n")
    assert table(run("predict", "model.json", "new.csv"))["class"].isna().tolist() == [False, True, False]


def test_levels_as_r_abbreviates_them_and_a_new_one_in_an_incomplete_row(predict):
    rows = GAPS.assign(
        wet=GAPS["wet"].map({True: "T", False: "F"}), site=GAPS["site"].mask(GAPS["x"].isna(), "new")
    )
    assert predict(rows).out == predict(GAPS).out != ""


def test_a_long_file_is_streamed(predict, monkeypatch):
    monkeypatch.setattr("bdt.files._source._CELLS_IN_A_BATCH", 1)
    rows = pd.concat([FRAME] * 12, ignore_index=True)
    assert_digits(table(predict(rows)).filter(like="posterior"), FIT.predict(rows).posterior)
    Path("out.csv").write_text(earlier := "class,posterior_a,posterior_b\n")
    spoilt = rows.assign(x=[*rows["x"][:-1], "oops"])
    for options in ([], ["--out", "out.csv"]):
        assert "Row 1081, column 'x'" in predict(spoilt, *options).refusal()
    assert Path("out.csv").read_text() == earlier


def test_out_writes_what_standard_output_gets(predict):
    assert predict(FRAME, "--out", "out.csv").out == ""
    assert Path("out.csv").read_text() == predict(FRAME).out


def test_out_replaces_earlier_predictions(predict):
    predict(FRAME, "--out", "out.csv", "--distances")
    assert predict(FRAME[:3], "--out", "out.csv").status == 0
    assert len(pd.read_csv("out.csv")) == 3


@pytest.mark.parametrize(
    "content", [b"g,x\na,1\n", b"class,posterior_a,posterior_b,my note\n", b"class,x,y\n", b"\xff\0\n"]
)
def test_out_replaces_no_other_file(predict, content):
    Path("mine.csv").write_bytes(content)
    assert "is not a file of predictions" in predict(FRAME, "--out", "mine.csv").refusal()
    assert Path("mine.csv").read_bytes() == content


def test_a_label_cannot_become_a_spreadsheets_formula(predict):
    frame = awkward_iris()
    found = table(predict(frame, fit=bdt.lda(frame.iloc[:, :4], frame.iloc[:, 4])))
    assert found["class"][50] == "'=1+1"
    assert found.columns[2] == "posterior_=1+1"


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (FRAME.drop(columns="site"), [], "no column 'site', which the model needs"),
        (FRAME.assign(site="nort"), [], "never saw the level 'nort'. Did you mean 'north'?"),
        (FRAME, ["--out", "out.xlsx"], "written as CSV"),
        (FRAME, ["--out", "new.csv"], "would overwrite an input"),
        (FRAME, ["--out", "model.json"], "would overwrite an input"),
        (FRAME, ["--out", "nowhere/out.csv"], "does not exist"),
    ],
)
def test_bad_input(predict, frame, options, message):
    assert message in predict(frame, *options).refusal()


def test_arguments_in_the_wrong_order(predict, run):
    predict(FRAME)
    assert "new.csv is not a bdt model" in run("predict", "new.csv", "model.json").refusal()


def test_an_impossible_row_is_flagged_and_its_distances_are_given(predict, iris):
    rows = iris.iloc[[0, 1], :4].mul([1, 3], axis=0)
    outcome = predict(rows, "--distances", fit=bdt.qda("Species ~ .", data=iris))
    assert "Far from every class, so the posteriors mean little: 1 row (3)." in outcome.err
    setosa = iris.iloc[:50, :4]
    away = (rows - setosa.mean()).to_numpy()
    assert_digits(table(outcome)["distance_setosa"], np.diag(away @ np.linalg.solve(setosa.cov(), away.T)))


def test_by_chance_one_new_row_in_a_thousand_is_far():
    rng, far = np.random.default_rng(1), 0
    for _ in range(300):
        fit = bdt.lda(rng.normal(size=(40, 3)), [0, 1] * 20)
        far += (fit.distances(rng.normal(size=(1000, 3)))[:, 0] > distance_limits(fit)[0]).sum()
    assert 220 < far < 380


def test_naive_bayes_classifies_a_row_with_a_gap(predict):
    outcome = predict(GAPS, fit=bdt.naive_bayes("g ~ x + site + cyl", data=GAPS))
    assert_digits(
        table(outcome).filter(like="posterior")[:12], in_r("naive-bayes/missing-values", "posterior")
    )


def test_a_column_that_is_compared_with_text(predict):
    fit = bdt.lda('g ~ x + I(site == "north")', data=FRAME)
    assert_digits(table(predict(FRAME, fit=fit)).filter(like="posterior"), fit.predict().posterior)


@pytest.mark.parametrize("name", ["lda-dot", "lda-interaction", "qda-formula"])
def test_a_fit_from_r(run, name):
    outcome = run("predict", DATA / "from-r" / f"{name}.rds", DATA / "from-r" / "new.csv")
    assert_digits(
        table(outcome).filter(like="posterior"), bdt.read_r(DATA / "from-r" / "posteriors.rds")[name]
    )


def test_a_first_row_that_ends_in_gaps_is_no_title(predict, iris):
    rows = iris.iloc[[0, 50, 100], :4].copy()
    rows.iloc[0, 2:] = np.nan
    outcome = predict(rows, "--no-header", fit=bdt.lda("Species ~ .", data=iris), header=False)
    assert table(outcome)["class"].fillna("").tolist() == ["", "versicolor", "virginica"]
