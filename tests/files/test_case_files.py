"""Kinds of file that people have published. Expected values are from R 4.5.3 with MASS 7.3-66."""

import io

import pandas as pd
import pytest

import bdt
from tests.helpers import DATA, assert_digits

pytestmark = pytest.mark.usefixtures("without_figures")

FILES = DATA / "files"
CLEAN = ("15 of 18", [3.8838148016, 2.70928332959])


@pytest.mark.parametrize(
    ("name", "options", "expected", "remark"),
    [
        ("no-header.txt", ["--class", "V1"], CLEAN, "has no header"),
        ("no-header.txt", ["--class", "V1", "--no-header"], CLEAN, ""),
        ("doubled-tabs.txt", ["--class", "g"], CLEAN, ""),
        ("spaces-and-tabs.txt", ["--class", "g"], CLEAN, ""),
        ("question-mark.csv", ["--class", "g"], ("13 of 17", [3.78097873619, 2.6971754838]), "1 cell of '?'"),
        ("row-names.csv", ["--class", "g"], CLEAN, "'row.names' looks like an identifier"),
        ("names.csv", ["--class", "g"], CLEAN, "'name' looks like an identifier"),
        ("cyrillic.csv", ["--class", "g"], CLEAN, "'Москва'; if that is wrong, add --encoding"),
    ],
)
def test_the_right_result(run, name, options, expected, remark):
    outcome = run("analyze", FILES / name, *options)
    assert expected[0] in outcome.out
    assert remark in outcome.err
    assert bool(outcome.err) == bool(remark)
    assert f"Read {FILES / name} as " in outcome.out
    assert_digits(bdt.load_model("bdt-analysis/model.json").svd, expected[1], 10)


@pytest.mark.parametrize(
    ("name", "column", "message", "remedy"),
    [
        ("no-header.txt", "a", "looks like data", ["--no-header", "--class", "V1"]),
        ("thousands.tsv", "Species", "may mark decimals or thousands", ["--decimal", "comma"]),
        ("not-detected.csv", "Species", "add --na ND", ["--na", "ND"]),
    ],
)
def test_doubt_gets_a_message_whose_advice_works(run, name, column, message, remedy):
    assert message in run("analyze", FILES / name, "--class", column).refusal()
    assert run("analyze", FILES / name, "--class", column, *remedy).status == 0


@pytest.mark.parametrize(
    ("name", "options", "levels"),
    [
        ("codes.csv", [], ("1.1", "1.10", "1.2")),
        ("error-class.csv", [], ("a", "b")),
        ("address.csv", [], ("setosa", "versicolor", "virginica")),
        ("apostrophe.csv", [], ("'=a", "=a", "b")),
        ("cyrillic.csv", ["--encoding", "cp1251", "--class", "g"], "Москва"),
    ],
)
def test_the_classes(run, name, options, levels):
    assert run("analyze", FILES / name, "--class", "Species", *options).status == 0
    found = bdt.load_model("bdt-analysis/model.json").levels
    assert levels in (found, *found)


@pytest.mark.parametrize(("training", "options"), [("no-header.txt", []), ("row-names.csv", ["--no-header"])])
def test_predict_takes_the_models_variables_in_order(run, training, options):
    run("analyze", FILES / training, "--class", "g" if options else "V1")
    outcome = run("predict", "bdt-analysis/model.json", FILES / "no-header-new.csv", *options)
    assert "the columns are taken in order" in outcome.err
    assert_digits(
        pd.read_csv(io.StringIO(outcome.out)).iloc[0, 1:4],
        [0.320965070908, 0.609854785457, 0.0691801436354],
        11,
    )


def test_an_extra_cell_does_not_shift_the_columns(run, iris):
    bdt.save_model(bdt.lda("Species ~ .", data=iris), "model.json")
    assert "has 5 cells" in run("predict", "model.json", FILES / "extra-cell.csv").refusal()


def test_predict_reads_the_data_that_analyze_wrote(run, iris):
    labels = ["=a", "'=a", "-", "NA", "two\nlines"]
    iris.assign(**{"@kind": pd.Categorical(labels * 30)}).to_parquet("input.parquet")
    assert run("analyze", "input.parquet", "--class", "Species").status == 0
    found = pd.read_csv(io.StringIO(run("predict", "bdt-analysis/model.json", "bdt-analysis/data.csv").out))
    assert_digits(
        found.iloc[:, 1:4], bdt.lda("Species ~ .", data=pd.read_parquet("input.parquet")).predict().posterior
    )
