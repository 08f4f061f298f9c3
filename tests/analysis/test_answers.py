"""What the analysis says about a result, and its options."""

import io
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bdt
from r_reference.cases.formula import FRAME, GAPS
from tests.helpers import assert_digits, in_r, page_text

pytestmark = pytest.mark.usefixtures("without_figures")

OUT = Path("bdt-analysis")


def two_classes(sizes, shift=0.0, spread=1.0, variables=2):
    labels = np.repeat(["no", "yes"], sizes)
    x = np.random.default_rng(3).normal(size=(len(labels), variables))
    return (
        pd.DataFrame(np.where(labels[:, None] == "yes", shift + spread * x, x))
        .add_prefix("x")
        .assign(g=labels)
    )


def colour():
    return re.search(r'class="verdict (\w+)"', (OUT / "report.html").read_text(encoding="utf-8"))[1]


def table(name):
    return pd.read_csv(OUT / "tables" / f"{name}.csv", index_col=0, engine="pyarrow")


@pytest.mark.parametrize(
    ("frame", "sentence", "expected"),
    [
        (two_classes([60, 60], shift=2).assign(flat=1), "That beats the 50.0%", "passed"),
        (two_classes([15, 15]), "no better than the 50.0%", "failed"),
        (two_classes([2000, 100], shift=1.3), "finds only", "partial"),
        (two_classes([150, 150], shift=2, spread=5), "does better than lda", "partial"),
    ],
)
def test_the_colour_follows_the_result(analyze, frame, sentence, expected):
    outcome = analyze(frame, "--class", "g")
    assert outcome.status == 0
    assert sentence in outcome.out
    assert colour() == expected


def test_every_table_is_a_file(analyze, iris):
    analyze(iris, "--class", "Species")
    assert_digits(table("held-out").filter(like="posterior"), in_r("lda/leave-one-out/iris", "posterior"))
    assert_digits(table("class-distances"), in_r("inference/coefficients/iris", "class_distances"))
    assert table("variables").index.tolist() == ["Petal.Length", "Petal.Width", "Sepal.Width", "Sepal.Length"]
    # This is Wilson's limit for 48 of 50, with Student's t and a variance that 4 features raise by 1.6%.
    z2 = stats.t.ppf(0.975, 49) ** 2 * 1.016
    low = (48 + z2 / 2 - (z2 * (48 * 2 / 50 + z2 / 4)) ** 0.5) / (50 + z2)
    assert table("classes").loc["versicolor", "95% from"] == pytest.approx(low, abs=2e-4)
    assert table("models").index.tolist() == ["lda", "qda", "naive-bayes", "sda"]
    assert "Wilks' Λ = 0.0234, F(8, 288) = 199.1, p = 1.4e-112" in page_text(OUT / "report.html")


def test_a_factor_is_tested_whole_and_dropped_rows_are_listed(analyze):
    analyze(GAPS, "--formula", "g ~ x + site")
    rows = GAPS.dropna()
    both, alone = (
        bdt.greedy_wilks(formula, data=rows, niveau=1).steps for formula in ("g ~ x + site", "g ~ site")
    )
    assert_digits(
        table("variables").loc["site", ["f", "f_to_remove"]],
        [alone["f"].iloc[0], both.loc["site", "partial_f"]],
    )
    assert table("dropped").index.tolist() == (GAPS.index.difference(rows.index) + 2).tolist()


def test_models_are_compared_by_mcnemars_test(analyze):
    analyze(frame := two_classes([80, 80], shift=1, spread=2), "--class", "g")
    right = [function("g ~ .", data=frame).labels == frame["g"] for function in (bdt.lda_cv, bdt.qda_cv)]
    expected = stats.binomtest((right[0] & ~right[1]).sum(), (right[0] != right[1]).sum()).pvalue
    assert table("models").loc["qda", "p_value"] == pytest.approx(expected)


@pytest.mark.parametrize("method", ["naive-bayes", "sda"])
def test_a_model_without_a_closed_form_is_refitted(analyze, method):
    analyze(frame := two_classes([12, 9], shift=1), "--class", "g", "--method", method)
    function = getattr(bdt, method.replace("-", "_"))
    prior = function("g ~ .", data=frame).prior
    refits = [
        function("g ~ .", data=frame.drop(row), prior=prior).predict(frame[row : row + 1]).posterior
        for row in frame.index
    ]
    assert_digits(table("held-out").filter(like="posterior"), pd.concat(refits))


def test_costs_reach_the_decisions_the_baseline_and_predict(analyze, run):
    frame = two_classes([400, 50], shift=1.3)
    outcome = analyze(frame, "--class", "g", "--cost", "yes=10")
    held_out = table("held-out")
    assert ((held_out["predicted"] == "yes") == (held_out["posterior_yes"] > 1 / 11)).all()
    cost = ((held_out["predicted"] != held_out["true"]) * np.where(frame["g"] == "yes", 10, 1)).mean()
    assert (
        f"cost per row is {cost:.3f}, which beats the {400 / 450:.3f} of always saying 'yes'" in outcome.out
    )
    predicted = pd.read_csv(io.StringIO(run("predict", OUT / "model.json", "input.csv").out))
    assert ((predicted["class"] == "yes") == (predicted["posterior_yes"] > 1 / 11)).all()


def test_equal_priors_weight_the_accuracy_and_the_baseline(analyze):
    outcome = analyze(two_classes([400, 50], shift=1.3), "--class", "g", "--prior", "equal")
    assert f"under the priors is {table('classes')['rate'].mean():.1%}, which beats the 50.0%" in outcome.out


def test_selection_is_repeated_in_each_fold(analyze):
    outcome = analyze(two_classes([25, 25], variables=150), "--class", "g", "--select")
    honest, flattering = (
        float(re.search(pattern, outcome.out)[1]) for pattern in (r"\((\S+)%\)", r"claimed (\S+)%")
    )
    assert honest < 65 < 90 < flattering
    assert list(bdt.load_model(OUT / "model.json").variables) == table("selection").index.tolist()


def test_a_test_file_takes_no_part_in_the_fit(analyze, iris):
    iris[1::2].iloc[:, ::-1].to_csv("test.csv", index=False, sep=";")
    assert (
        "On the test file, lda classifies 72 of 75"
        in analyze(iris[::2], "--class", "Species", "--test", "test.csv").out
    )
    assert_digits(
        table("held-out").filter(like="posterior"),
        bdt.lda("Species ~ .", data=iris[::2]).predict(iris[1::2]).posterior,
    )
    assert (
        "never saw the level 'setosa'"
        in analyze(iris[50:], "--class", "Species", "--test", "test.csv").refusal()
    )


@pytest.mark.parametrize(
    ("method", "options"),
    [("qda", ["--class", "g"]), ("qda", ["--formula", "g ~ . - cyl"]), ("lda", ["--class", "g"])],
)
def test_advice_names_the_users_columns_all_at_once_and_works(analyze, method, options):
    in_a = FRAME["g"] == "a"
    frame = (
        FRAME.assign(site=FRAME["site"].mask(in_a, "north"), wet=FRAME["wet"] & ~in_a)
        if method == "qda"
        else FRAME.assign(site=FRAME["g"], wet=in_a)
    )
    message = analyze(frame, *options, "--method", method).refusal()
    assert "'site', 'wet' are constant" in message
    advice = shlex.split(message.partition("It can be fitted with ")[2])
    assert analyze(frame, "--class", "g", *advice, "--method", method).status == 0


def test_a_far_row_is_pointed_out(analyze, iris):
    iris.iloc[10, 1] = 7
    analyze(iris, "--class", "Species")
    assert table("far-rows").index.tolist() == [12]


def test_a_class_that_cannot_spare_a_row_is_named(analyze):
    frame = two_classes([3, 20], shift=4)
    assert "too few rows of 'no' for qda" in analyze(frame, "--class", "g", "--method", "qda").err
    analyze(frame, "--class", "g")
    assert "qda" not in table("models").index


def test_four_rows_prove_nothing_under_any_prior(analyze):
    outcome = analyze(two_classes([2, 2], shift=50, variables=1), "--class", "g", "--prior", "equal")
    assert "too few rows for a test: their classes can be arranged in only 6 ways" in outcome.out


def test_a_model_that_loses_to_guessing_is_not_recommended(analyze):
    assert "--method" not in analyze(two_classes([15, 15]), "--class", "g").out
    assert "No other model does better than guessing" in page_text(OUT / "report.html")


@pytest.mark.parametrize(
    ("spoil", "remark"),
    [
        (lambda frame: pd.concat([frame] * 3), "Many rows repeat"),
        (lambda frame: frame.assign(x0=frame["x0"].mask(frame.index == 3, -999)), "add --na -999"),
    ],
)
def test_what_would_mislead_gets_a_remark(analyze, spoil, remark):
    assert remark in analyze(spoil(two_classes([15, 15])), "--class", "g").err
