"""What formulas refuse and report. Their columns and names are checked against R in `tests/parity`."""

import re

import pandas as pd
import pytest

import bdt
from r_reference.cases.formula import FRAME, GAPS
from tests.helpers import assert_digits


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
        ("g ~ poly(x, 2)", "poly() is not supported"),
        ("g ~ x + offset(cyl)", "offset() is not supported"),
        ("g ~ log(x, base = 2)", "without named arguments"),
        ("g ~ I(x > 0)", "is not supported"),
        ("g ~ x | site", "'|' is not supported"),
        ("g ~ x %in% site", "'%in%' is not supported"),
        ("g ~ I(exit(1))", "exit() is not supported"),
        ("g ~ rank", "'rank' is an ordered factor"),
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
)
def test_what_is_not_supported_is_refused_by_name(formula, message):
    frame = FRAME.assign(rank=FRAME["dose"].cat.as_ordered(), day=pd.date_range("2020", periods=len(FRAME)))
    with pytest.raises(bdt.BdtError, match=re.escape(message)):
        bdt.lda(formula, data=frame)


@pytest.mark.parametrize(
    ("formula", "message"), [("g ~ factor(id)", "1,200 levels"), ("g ~ factor(a):factor(b)", "6,000 columns")]
)
def test_limits(formula, message):
    frame = pd.DataFrame({"id": range(1200)}).eval("g = id % 2\na = id % 100\nb = id % 60")
    with pytest.raises(bdt.BdtError, match=message):
        bdt.lda(formula, data=frame)
