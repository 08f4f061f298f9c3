"""What formulas refuse and report. Their columns and names are checked against R in `r_reference`."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st

import bdt
from bdt.formula import deparse, parse, parse_formula
from r_reference.cases.formula import FRAME, GAPS
from tests.helpers import DATA, assert_digits


def test_a_caret_inside_i_is_a_power():
    whole_numbers = bdt.lda("g ~ x + I(cyl^2)", data=FRAME)
    assert_digits(whole_numbers.means["I(cyl^2)"], (FRAME["cyl"] ** 2).groupby(FRAME["g"]).mean())


def test_fitting_says_how_many_rows_it_drops_and_predicting_keeps_them():
    with pytest.warns(bdt.BdtWarning, match="Dropped 7 rows with missing values; 83 remain"):
        fit = bdt.qda("g ~ x + site", GAPS)
    assert fit.n_dropped == 7
    assert fit.predict(GAPS).labels.isna().equals(GAPS["x"].isna() | GAPS["site"].isna())


def test_one_row_is_coded_with_the_fits_levels():
    fit = bdt.lda("g ~ x * site + factor(cyl) + wet + dose", data=FRAME)
    expected = fit.predict(FRAME).posterior.iloc[[5]]
    for row in (FRAME.iloc[[5]], FRAME.iloc[5], FRAME.iloc[5].to_dict()):
        assert_digits(fit.predict(row).posterior, expected)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("g ~ x + offset(cyl)", "offset() is not supported"),
        ("g ~ log(x, base = 2)", "without named arguments"),
        ("g ~ I(scale(x)^2)", "stand outermost"),
        ("g ~ poly(x, cyl)", "take one column"),
        ("g ~ poly(cyl, 3)", "more different values than its degree"),
        ("g ~ I(site > 'a')", "is not supported"),
        ("g ~ x %o% site", "'%o%' is not supported"),
        ("g ~ x^1.5", "'^' is not supported"),
        ("g ~ " + "(" * 500 + "x" + ")" * 500, "nested more than 100 deep"),
        ("g ~ x | site", "'|' is not supported"),
        ("g ~ I(exit(1))", "exit() is not supported"),
        ("g ~ day", "'day' must be numeric"),
        ("g ~ log(site)", "arithmetic on 'site'"),
        ("g ~ wing.lenght", "Did you mean 'wing.length'"),
        ("g ~ (x + cyl", "Check its operators and brackets"),
        ("g ~ (x + 1):cyl", "'1' is not supported at that place"),
        ("g ~ 1:x + cyl", "'1' is not supported at that place"),
        ("g ~ x - -cyl", "'-' straight after '-'"),
        ("g ~ 1", "leaves no predictor"),
        ("~ x", "must have the form"),
        ("", "must have the form"),
    ],
    ids=lambda text: text[:30],
)
def test_what_is_not_supported_is_refused_by_name(formula, message):
    frame = FRAME.assign(day=pd.date_range("2020", periods=len(FRAME)))
    with pytest.raises(bdt.BdtError, match=re.escape(message)):
        bdt.lda(formula, data=frame)


@pytest.mark.parametrize(
    ("formula", "message"), [("g ~ factor(id)", "1,200 levels"), ("g ~ factor(a):factor(b)", "6,000 columns")]
)
def test_limits(formula, message):
    frame = pd.DataFrame({"id": range(1200)}).eval("g = id % 2\na = id % 100\nb = id % 60")
    with pytest.raises(bdt.BdtError, match=message):
        bdt.lda(formula, data=frame)


def test_a_power_costs_no_more_than_its_result(iris):
    assert len(parse_formula("Species ~ .^1000000000", iris.columns).terms) == 15


@pytest.mark.parametrize(
    "formula", ["g ~ .^2", "g ~ .^50", "g ~ .:.", "g ~ " + " * ".join(f"x{at}" for at in range(40))]
)
def test_numeric_products_are_refused_before_they_are_made(formula):
    with pytest.raises(bdt.BdtError, match="limit of 5,000"):
        parse_formula(formula, ["g", *(f"x{at}" for at in range(3000))])


def test_a_sum_may_be_long():
    names = [f"x{at}" for at in range(6000)]
    assert parse_formula(f"g ~ {' + '.join(names)}", []).variables == tuple(names)


@given(st.text(min_size=1).filter(str.isprintable))
def test_any_name_survives_spelling(name):
    assert parse(deparse(("log", name))) == ("log", name)


@pytest.mark.parametrize(
    ("formula", "axis", "posterior"),
    [
        (
            "g ~ scale(x) + scale(y)",
            [1.12990447132, 0.764075633548],
            [0.320965070908, 0.609854785457, 0.0691801436354],
        ),
        (
            "g ~ poly(x, 2) + y",
            [4.27693760128, 0.288578733623, 0.822955533449],
            [0.0730186875922, 0.8856033934, 0.0413779190076],
        ),
        (
            "g ~ x + dose",
            [1.17865147167, 0.471489668967, -0.0293296996042],
            [0.250815094144, 0.597979843837, 0.15120506202],
        ),
    ],
)
def test_a_new_row_is_coded_with_the_old_rows_constants(formula, axis, posterior):
    """The values were printed by R 4.5.3."""
    frame = pd.read_csv(DATA / "files" / "formulas.csv")
    frame["dose"] = pd.Categorical(frame["dose"], ["low", "mid", "high"], ordered=True)
    fit = bdt.lda(formula, data=frame)
    assert_digits(fit.scaling["LD1"] * np.sign(fit.scaling.iloc[0, 0]), axis, 11)
    assert_digits(fit.predict({"x": 3, "y": 3, "dose": "mid"}).posterior, [posterior], 11)


def test_constants_cannot_come_from_chunks():
    with pytest.raises(bdt.BdtError, match="need all the rows at once"):
        bdt.lda("g ~ scale(x)", data=[FRAME[:40], FRAME[40:]])


@pytest.mark.parametrize(("function", "level"), [(bdt.lda, "south"), (bdt.qda, "south"), (bdt.qda, "East")])
def test_an_unused_level_is_named_and_the_advice_works(function, level):
    frame = FRAME.assign(site=pd.Categorical(FRAME["site"]))[FRAME["site"] != level]
    with pytest.raises(bdt.BdtError, match=r"No row .* of 'site'.*remove_unused_categories"):
        function("g ~ x + site", data=frame)
    assert (
        len(
            function(
                "g ~ x + site", data=frame.assign(site=frame["site"].cat.remove_unused_categories())
            ).variables
        )
        == 2
    )
