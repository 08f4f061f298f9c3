"""Green must mean that the result will hold: groups, the test against chance, and slips."""

import io
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bdt
from bdt._data import read_sample
from bdt.analysis.data._outliers import outliers_in
from tests import simulation
from tests.helpers import ROOT, assert_digits, page_text

pytestmark = pytest.mark.usefixtures("without_figures")

OUT = Path("bdt-analysis")


def results():
    return json.loads((OUT / "results.json").read_text())


def calls(animals=12, each=8, effect=0.0):
    """Animals differ, and their sites do not."""
    rng, animal = np.random.default_rng(4), np.repeat(np.arange(animals), each)
    x = (
        rng.normal(size=(animals, 3))[animal]
        + 0.3 * rng.normal(size=(len(animal), 3))
        + effect * (animal % 2)[:, None]
    )
    return (
        pd.DataFrame(x)
        .add_prefix("x")
        .assign(animal=[f"A{at}" for at in animal], site=np.where(animal % 2, "south", "north"))
    )


@pytest.mark.parametrize("method", ["lda", "qda", "naive-bayes", "sda", "rda"])
def test_whole_groups_are_held_out_with_the_whole_samples_prior(analyze, method):
    frame = calls().drop(range(3))
    analyze(frame, "--class", "site", "--group", "animal", "--method", method, "--permutations", 0)
    options = {"prior": frame["site"].value_counts(normalize=True)} | (
        {"gamma": 0.1, "lambda_": 0.5} if method == "rda" else {}
    )
    fit = getattr(bdt, method.replace("-", "_"))
    expected = [
        fit("site ~ x0 + x1 + x2", data=frame.drop(own.index), **options).predict(own).posterior
        for _, own in frame.groupby("animal", sort=False)
    ]
    assert_digits(pd.read_csv(OUT / "tables/held-out.csv").filter(like="posterior"), pd.concat(expected), 10)
    assert results()["groups"] == 12
    assert results()["verdict"] != "green"
    assert "the verdict does not use them" in page_text(OUT / "report.html")


def test_the_reports_p_value_is_the_librarys(analyze):
    analyze(frame := calls(), "--class", "site", "--group", "animal")
    test = bdt.permutation_test(
        frame.filter(like="x"), frame["site"], groups=frame["animal"], rng=bdt.RRandom(1)
    )
    assert results()["p_value"] == test.p_value
    assert results()["permutations"] == 923


@pytest.mark.parametrize("spell", [lambda names: names, lambda names: names.str[1:].astype(int) * 7])
@pytest.mark.parametrize("options", [[], ["--features", "x0,x1,x2"], ["--formula", "site ~ . - animal"]])
def test_groups_are_noticed_unasked(analyze, spell, options):
    frame = calls(effect=4)
    outcome = analyze(frame.assign(animal=spell(frame["animal"])), "--class", "site", *options)
    assert results()["verdict"] == "amber"
    assert results()["features"] == ["x0", "x1", "x2"]
    assert "Pass --group animal" in outcome.err


def test_naming_the_column_overrides_that(analyze):
    analyze(calls(), "--class", "site", "--features", "x0,animal")
    assert results()["features"] == ["x0", "animal"]


def test_a_whole_measurement_that_separates_the_classes_is_no_group(analyze, iris):
    analyze(
        iris[:100]
        .assign(Species=iris["Species"].astype(str), mm=(iris["Petal.Length"] * 10).round())
        .drop(columns="Petal.Length"),
        "--class",
        "Species",
    )
    assert results()["verdict"] == "green"
    assert results()["features"][-1] == "mm"


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (calls().assign(animal=lambda d: d["animal"].mask(d.index == 5)), [], "no group in 1 row: 7"),
        (calls(3), [], "'south' lies in a single group of 'animal'"),
        (calls(), ["--features", "x0,animal"], "cannot also be a feature"),
        (calls().drop(columns="animal"), [], "no column 'animal'"),
    ],
)
def test_bad_groups_are_named(analyze, frame, options, message):
    assert message in analyze(frame, "--class", "site", "--group", "animal", *options).refusal()


def test_too_few_groups_are_never_green(analyze):
    assert (
        "too few groups for a test" in analyze(calls(4, effect=9), "--class", "site", "--group", "animal").out
    )
    assert results()["verdict"] == "amber"
    assert results()["accuracy"] == 1
    assert results()["interval"][0] < 0.5


def test_a_test_file_with_the_same_groups_is_no_test_of_new_ones(analyze):
    (frame := calls(effect=4))[1::2].to_csv("test.csv", index=False)
    assert (
        "Both files have rows of 12 groups"
        in analyze(frame[::2], "--class", "site", "--group", "animal", "--test", "test.csv").err
    )
    assert results()["verdict"] == "amber"


@pytest.mark.parametrize("options", [[], ["--permutations", 0], ["--select"], ["--method", "naive-bayes"]])
def test_spelling_changes_nothing(analyze, options):
    rng, is_rare = np.random.default_rng(5), np.arange(210) % 21 == 3
    frame, found = pd.DataFrame(rng.normal(size=(210, 2)) + 0.7 * is_rare[:, None]).add_prefix("x"), []
    for rare, common in (("present", "absent"), ("ill", "well")):
        analyze(frame.assign(g=np.where(is_rare, rare, common)), "--class", "g", "--prior", "equal", *options)
        assert results()["guess"] == common
        found.append([results()[key] for key in ("p_value", "correct", "auc")] + results()["interval"])
    assert_digits(*found)


def test_the_guess_comes_from_the_training_rows(analyze, iris):
    iris.iloc[np.r_[:5, 100:140]].to_csv("test.csv", index=False)
    analyze(iris.iloc[np.r_[5:80, 140:150]], "--class", "Species", "--test", "test.csv")
    assert results()["guess"] == "setosa"
    assert results()["risk_of_guessing"] == 40 / 45


def test_copied_rows_are_not_green(analyze):
    assert (
        "Many rows repeat"
        in analyze(pd.concat([calls(effect=3).drop(columns="animal")] * 2), "--class", "site").err
    )
    assert results()["verdict"] == "amber"


def test_a_slip_is_named_with_the_result_without_it(analyze, iris):
    right = (bdt.lda_cv("Species ~ .", data=iris.drop(59)).labels == iris["Species"].drop(59)).sum()
    iris.iloc[59, 3] = 100
    assert (
        f"Without that row, leaving one out, lda classifies {right} of 149"
        in analyze(iris, "--class", "Species").err
    )
    assert results()["verdict"] == "amber"
    assert results()["suspect_cells"] == [{"row": 61, "column": "Petal.Width", "value": 100}]


@pytest.mark.parametrize("spread", [0.5, 1, 2])
def test_skewed_data_seldom_have_a_slip(spread):
    rng, labels = np.random.default_rng(1), np.arange(150) % 3
    assert (
        sum(bool(outliers_in(read_sample(rng.lognormal(0, spread, (150, 4)), labels))) for _ in range(200))
        <= 4
    )


def test_the_printed_coefficients_give_the_models_own_classes(analyze):
    frame = pd.read_csv(ROOT / "examples/penguins/penguins.csv").dropna()
    analyze(frame, "--class", "species", "--features", "bill_len,bill_dep,flipper_len,body_mass,year")
    page = (
        (OUT / "report.html").read_text(encoding="utf-8").partition("classification functions</summary>")[2]
    )
    rows = re.findall(r"<tr><td[^>]*>[^<]*</td>(.*?)</tr>", page.partition("</table>")[0])
    functions = np.array([re.findall(r">([^<]+)</td>", row) for row in rows], dtype=float)
    fit = bdt.load_model(OUT / "model.json")
    decided = (frame[list(fit.variables)].to_numpy() @ functions[:-1] + functions[-1]).argmax(axis=1)
    assert results()["verdict"] == "green"
    assert decided.tolist() == fit.predict(frame).labels.cat.codes.tolist()


def test_the_report_on_costs(analyze):
    frame = calls(animals=96, each=1, effect=1).drop(columns="animal")
    analyze(frame, "--class", "site", "--cost", "south=10")
    text = page_text(OUT / "report.html")
    places = [
        text.index(phrase)
        for phrase in (
            "'south' whenever its posterior is over 0.091",
            "With equal costs True",
            "With your costs",
            "Your costs may be wrong",
        )
    ]
    assert places == sorted(places)
    posterior, is_south = bdt.lda_cv("site ~ .", data=frame).posterior["south"], frame["site"] == "south"
    table = pd.read_csv(OUT / "tables/other-costs.csv", index_col=0)
    cutoffs = (1 / 11, 1 / 51, 1 / 2)
    assert_digits(
        table.loc[50], [np.where(is_south, 50 * (posterior < cut), posterior > cut).mean() for cut in cutoffs]
    )
    constant = bdt.lda("site ~ .", data=frame).rule.boundary().constant - np.log(10)
    assert float(re.search(r"([-+] [\d.]+) = 0", text)[1].replace(" ", "")) == pytest.approx(
        constant, rel=1e-6
    )


def test_predict_withholds_marginalizes_and_remembers_the_marks_for_gaps(analyze, run, iris):
    analyze(iris, "--class", "Species", "--na", "ND")
    Path("new.csv").write_text(",".join(iris.columns[:4]) + "\n5.9,3.2,4.8,1.8\n5,ND,1.4,0.2\nND,ND,ND,ND\n")
    outcome = run("predict", OUT / "model.json", "new.csv", "--reject", 0.9, "--missing", "marginalize")
    assert pd.read_csv(io.StringIO(outcome.out))["class"].fillna("").tolist() == ["", "setosa", ""]
    assert [
        phrase in outcome.err
        for phrase in ("Judged 1 row", "No class for 1 row", "Withheld the class of 1 row")
    ] == [True] * 3


@pytest.mark.parametrize("method", ["lda-t", "qda-mve", "rda(gamma=0.2, lambda=0.4)"])
def test_a_model_with_options_is_open_to_method(analyze, iris, method):
    assert analyze(iris[50::2], "--class", "Species", "--method", method).status == 0
    assert results()["model"].startswith(method)
    assert "must be from 0 to 1" in analyze(iris, "--class", "Species", "--method", "rda(gamma=7)").refusal()


def test_grouped_noise_is_seldom_green():
    """A small part of `make simulate`. Leaving out rows would be green on most of these."""
    green, covers, *_ = np.mean([simulation.outcome("grouped", False, seed) for seed in range(15)], axis=0)
    assert green <= 0.2
    assert covers >= 0.8


def mice(codes):
    """Four visits of each animal, visit by visit. The animals differ, and the classes do not."""
    rng = np.random.default_rng(3)
    own = np.tile(rng.normal(size=(len(codes), 3)), (4, 1))
    frame = pd.DataFrame(own + rng.normal(0, 0.1, own.shape)).add_prefix("x")
    return frame.assign(y=np.tile(np.repeat(["p", "q"], len(codes) // 2), 4), mouse=np.tile(codes, 4))


@pytest.mark.parametrize("codes", [np.arange(20) ** 2 + 100, [f"m{at}" for at in range(20)]])
@pytest.mark.parametrize("has_a_typo", [False, True])
def test_groups_are_noticed_despite_gaps_in_their_codes_or_a_wrong_label(analyze, codes, has_a_typo):
    frame = mice(codes)
    frame.loc[0, "y"] = "q" if has_a_typo else "p"
    assert "Pass --group mouse" in analyze(frame, "--class", "y").err
    assert results()["verdict"] != "green"


def test_a_test_file_of_training_rows_is_not_green(analyze):
    noise = (
        pd.DataFrame(np.random.default_rng(1).normal(size=(40, 25))).add_prefix("x").assign(y=["a", "b"] * 20)
    )
    noise[:0:-1].to_csv("again.csv", index=False)
    assert "39 of the 39 test rows are also in" in analyze(noise, "--class", "y", "--test", "again.csv").err
    assert results()["verdict"] == "amber"
    noise[::2].to_csv("again.csv", index=False)
    outcome = analyze(noise, "--class", "y", "--test", "again.csv")
    assert outcome.status == 0
    assert "Every test row is in one class" in outcome.out
    assert results()["verdict"] != "green"


def test_ties_among_scores_are_not_copies(analyze):
    rng = np.random.default_rng(1)
    severity = rng.exponential(size=(600, 1)) ** 3 * np.tile([0.2, 2], 300)[:, None]
    scores = (
        pd.DataFrame(np.minimum(rng.poisson(severity, (600, 9)), 9))
        .add_prefix("x")
        .assign(y=["a", "b"] * 300)
    )
    assert scores.duplicated().mean() > 0.3
    scores[400:].to_csv("rest.csv", index=False)
    assert not analyze(scores[:400], "--class", "y", "--test", "rest.csv").err


def test_too_few_permutations_are_not_called_noise(analyze, iris):
    assert "p cannot be under 0.1." in analyze(iris, "--class", "Species", "--permutations", "9").out


def test_a_prior_of_zero_leaks_no_warning(analyze, iris):
    assert analyze(iris, "--class", "Species", "--prior", "0,0.5,0.5").status == 0
