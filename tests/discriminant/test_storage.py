import json

import numpy as np
import pandas as pd
import pytest

import bdt
from bdt.discriminant import MODELS
from r_reference.cases.data import IRIS_X, SPECIES
from r_reference.cases.formula import FORMULAS, FRAME
from tests.helpers import DATA


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.json"


@pytest.mark.parametrize("function", [bdt.lda, bdt.qda])
@pytest.mark.parametrize(
    ("arguments", "rows"),
    [
        ((IRIS_X, SPECIES), IRIS_X),
        ((np.asfortranarray(IRIS_X), SPECIES == "setosa", [0.2, 0.8], "mle"), IRIS_X),
        ((pd.DataFrame(IRIS_X), np.repeat([0.5, 2, 10], 50)), pd.DataFrame(IRIS_X)),
        (("g ~ I(x^2) + log(wing.length, 2) + `body mass` + site + wet + factor(cyl)", FRAME), FRAME),
    ],
)
def test_a_loaded_model_predicts_bit_for_bit(function, arguments, rows, path):
    fit = function(*arguments)
    bdt.save_model(fit, path)
    loaded = bdt.load_model(path)
    assert str(loaded) == str(fit)
    assert repr(loaded.levels) == repr(fit.levels)
    for method in ("plug-in", "predictive", "debiased"):
        for part, expected in vars(fit.predict(rows, method=method)).items():
            assert np.array_equal(getattr(loaded.predict(rows, method=method), part), expected)
    assert np.array_equal(loaded.rule.w0, fit.rule.w0)


@pytest.mark.filterwarnings("ignore:The variables are collinear")
@pytest.mark.parametrize("formula", FORMULAS.values())
def test_every_kind_of_term_is_saved(formula, path):
    fit = bdt.lda(formula, data=FRAME)
    bdt.save_model(fit, path)
    assert bdt.load_model(path).predict(FRAME).posterior.equals(fit.predict(FRAME).posterior)


@pytest.mark.parametrize("file", ["lda-formula", "qda-formula"])
def test_damage_to_any_entry_of_version_1_is_reported(file, path):
    assert_damage_is_reported(json.loads((DATA / "version-1" / f"{file}.json").read_text()), path)


@pytest.mark.parametrize("model", MODELS)
def test_damage_to_any_entry_is_reported(model, path):
    name, _, method = model.partition("_") if model != "naive_bayes" else (model, "", "")
    options = {"method": method} if method else {"gamma": 0.1, "lambda_": 0.5} if name == "rda" else {}
    if method == "mve":  # which cannot use a factor
        fit = getattr(bdt, name)("g ~ poly(x, 2)", data=FRAME, rng=bdt.RRandom(1), **options)
    else:
        fit = getattr(bdt, name)("g ~ poly(x, 2) + site", data=FRAME, **options)
    bdt.save_model(fit, path)
    assert_damage_is_reported(json.loads(path.read_text()), path)


def assert_damage_is_reported(document, path):
    for name, value in document.items():
        spoilt = [[[1]], *([] if name in ("loss", "moments") else [None])]
        spoilt += [value[1:]] if isinstance(value, list) and value and name != "within_root" else []
        # The first files of this version had no "na".
        lacking = [] if name == "na" else [{key: value for key, value in document.items() if key != name}]
        for damaged in [*lacking, *(document | {name: bad} for bad in spoilt)]:
            path.write_text(json.dumps(damaged))
            with pytest.raises(bdt.BdtError, match=r"is damaged|is not a bdt model"):
                bdt.load_model(path)


def test_priors_must_sum_to_one(path):
    document = json.loads((DATA / "version-1" / "lda-matrix.json").read_text())
    path.write_text(json.dumps(document | {"prior": [0.1, 0.1, 0.1]}))
    with pytest.raises(bdt.BdtError, match="'prior' is not valid"):
        bdt.load_model(path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:-40], "not complete JSON"),
        (lambda text: "[1, 2]", "not a bdt model"),
        (lambda text: text.replace('"version": 1', '"version": 3'), "version 3.*Upgrade bdt"),
        (lambda text: text.replace('["log"', '["eval"'), "entry 'terms' is not valid"),
    ],
)
def test_other_files_get_a_clear_message(change, message, path):
    path.write_text(change((DATA / "version-1" / "qda-formula.json").read_text()))
    with pytest.raises(bdt.BdtError, match=message):
        bdt.load_model(path)


def test_a_fit_that_cannot_be_saved_leaves_the_old_file(path):
    path.write_text("old")
    with pytest.raises(bdt.BdtError, match="Convert it to text"):
        bdt.save_model(bdt.lda(IRIS_X, pd.date_range("2020", periods=3).repeat(50)), path)
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]
