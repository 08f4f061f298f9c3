import hashlib
import re
from pathlib import Path

import pandas as pd
import pytest

import bdt
from r_reference.cases.data import TWO_CLASSES, TWO_X
from r_reference.cases.formula import GAPS
from tests.helpers import AWKWARD_LABELS, AWKWARD_NAMES, assert_digits, awkward_iris, contents, page_text

pytestmark = pytest.mark.end_to_end

OUT = Path("bdt-analysis")
TWO = pd.DataFrame({"g": TWO_CLASSES, "x1": TWO_X[:, 0], "x2": TWO_X[:, 1]})


def test_iris(analyze, iris):
    outcome = analyze(iris, "--class", "Species")
    assert outcome.status == 0
    assert outcome.err == ""
    assert "147 of 150 rows" in outcome.out
    assert {path.name for path in OUT.iterdir()} == {
        "report.html",
        "model.json",
        "results.json",
        "analysis.R",
        "data.csv",
        "tables",
        "figures",
    }
    text = page_text(OUT / "report.html")
    # R misclassifies its rows 71, 84 and 134 with lda, and 69 too with qda. The file's header is row 1.
    assert re.findall(r"(\d+) v\w+ v\w+ 0\.", text) == ["72", "85", "135"]
    assert "lda leaving one out 147 98.0% – qda leaving one out 146 97.3% 1" in text
    assert "setosa 50 0 0 versicolor 0 48 2 virginica 0 1 49" in text
    assert hashlib.sha256(Path("input.csv").read_bytes()).hexdigest() in text
    assert "Sepal.Length 0.8293776 -0.02410215" in text
    assert "has not been checked against R" in text
    assert (
        (OUT / "report.html").read_text(encoding="utf-8").count("<figure>")
        == len(list(OUT.glob("figures/*.png")))
        == 6
    )
    saved, fitted = bdt.load_model(OUT / "model.json"), bdt.lda("Species ~ .", data=iris)
    assert saved.predict(iris).posterior.equals(fitted.predict(iris).posterior)


def test_two_classes_get_an_equation_and_a_failed_qda_a_reason(analyze):
    assert analyze(TWO, "--class", "g").status == 0
    assert "-7.56922 x1 + 5.346317 x2" in page_text(OUT / "report.html")
    assert analyze(TWO[:8], "--class", "g").status == 0
    assert "qda could not be fitted. Class 'b' is too small" in page_text(OUT / "report.html")


def test_a_formula_with_priors_and_dropped_rows(analyze):
    formula = "g ~ x + log(wing.length) + factor(cyl)"
    outcome = analyze(GAPS, "--formula", formula, "--method", "QDA", "--prior", "c=1/2, a=0.2,b=0.3")
    assert outcome.err == "bdt: Dropped 4 rows with an empty cell or NA for 'x'.\n"
    assert "x 4 12, 32, 52, 72" in page_text(OUT / "report.html")
    expected = bdt.qda(formula, data=GAPS.dropna(subset="x"), prior=[0.2, 0.3, 0.5])
    assert_digits(bdt.load_model(OUT / "model.json").ldet, expected.ldet)
    assert bdt.load_model(OUT / "model.json").prior.to_dict() == {"a": 0.2, "b": 0.3, "c": 0.5}


def test_the_grid_takes_the_most_telling_features(analyze, iris, monkeypatch):
    drawn = []
    monkeypatch.setattr("bdt.plots.pairs", lambda x, *rest, **options: drawn.extend(x.columns))
    noise = pd.DataFrame(bdt.RRandom(1).rnorm(900).reshape(150, 6)).add_prefix("noise")
    assert analyze(noise.join(iris), "--class", "Species").status == 0
    assert drawn == iris.columns[:4].tolist()


def test_users_text_stays_text(analyze):
    frame = awkward_iris()
    frame.iloc[0, 0] = None
    outcome = analyze(frame, "--class", AWKWARD_NAMES[-1])
    assert outcome.status == 0
    page, script = ((OUT / name).read_text(encoding="utf-8") for name in ("report.html", "analysis.R"))
    assert not re.search("<script|<img src=x|\x1b", page)
    assert all(text in page_text(OUT / "report.html") for text in [*AWKWARD_LABELS[:2], *AWKWARD_NAMES])
    assert script.isascii()
    assert '\\"); stop(\\"' in script
    written = pd.read_csv(OUT / "data.csv")
    assert written.columns[0] == "'=class"
    assert written.iloc[60, 0] == "'=1+1"
    assert set(bdt.load_model(OUT / "model.json").levels) == set(AWKWARD_LABELS)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "--class COLUMN"),
        (["--class", "gg"], "Did you mean 'g'?"),
        (["--class", "g", "--features", "x1,x22"], "Did you mean 'x2'?"),
        (["--class", "g", "--features", "g"], "cannot also be"),
        (["--class", "g", "--features", "x1", "--formula", "g ~ ."], "not both"),
        (["--class", "x1", "--formula", "g ~ ."], "on its left"),
        (["--formula", "g ~ sin(x1)"], "sin() is not supported"),
        (["--class", "g", "--cost", "c=2"], "'c', which is not a class"),
        (["--class", "g", "--cost", "a=-2"], "No cost may be negative"),
        (["--formula", "g ~ x1 * x2", "--select"], "no interactions"),
        (["--class", "g", "--test", "absent.csv"], "absent.csv: No such file"),
        (["--class", "g", "--encoding", "klingon"], "'klingon' is not known"),
        (["--class", "g", "--sep", "::"], "one character"),
        (["--class", "g", "--prior", "0.5,0.6"], "--prior must sum to 1"),
        (["--class", "g", "--prior", "half"], "--prior must be like"),
        (["--class", "g", "--sheet", "one"], "not a workbook"),
        (["--class", "g", "--method", "knn"], "--method"),
        (["--class", "x1"], "single row"),
    ],
)
def test_bad_options_write_nothing(analyze, options, message):
    assert message in analyze(TWO, *options).refusal()
    assert not OUT.exists()


def test_a_missing_file_is_named_without_its_escapes(run):
    assert "\\x1b[2J.csv: No such file" in run("analyze", "\x1b[2J.csv", "--class", "g").refusal()


def test_the_input_is_never_overwritten(run):
    TWO.to_csv("data.csv")
    assert "would overwrite an input" in run("analyze", "data.csv", "--class", "g", "--out", ".").refusal()
    assert Path("data.csv").read_text() == TWO.to_csv()


def test_the_users_own_script_is_never_overwritten(analyze):
    Path("analysis.R").write_text("mine")
    assert "analysis.R is there already" in analyze(TWO, "--class", "g", "--out", ".").refusal()
    assert Path("analysis.R").read_text() == "mine"


def test_a_prior_must_name_classes_whose_order_depends_on_the_locale(analyze):
    frame = TWO.replace({"a": "case", "b": "Control"})
    assert "Name them in --prior" in analyze(frame, "--class", "g", "--prior", "0.1,0.9").refusal()


def test_a_failed_fit_mentions_the_rows_that_were_dropped(analyze):
    merged_cells = TWO.assign(g=TWO["g"].mask(TWO["g"].duplicated()))
    assert (
        "Dropped 8 rows with an empty cell or NA for 'g'" in analyze(merged_cells, "--class", "g").refusal()
    )


def test_a_full_disk_leaves_the_earlier_outputs(analyze, monkeypatch):
    def fail(report, listing):
        raise OSError(28, "No space left on device")

    analyze(TWO[1:], "--class", "g")
    earlier = contents(OUT)
    monkeypatch.setattr("bdt.report._folder.render", fail)
    assert "No space left" in analyze(TWO, "--class", "g").refusal()
    assert contents(OUT) == earlier
