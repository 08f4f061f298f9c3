"""`parity.compare`, on values as `bdt.read_r` gives them."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st

import bdt
from bdt import parity
from tests.helpers import generators

LABELS = np.array(["a", None], dtype=object)
TABLE = pd.DataFrame({"body.mass": [1.5, np.nan], "g": pd.Categorical(["b", "a"])}, index=[7, 9])


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        pytest.param(2, np.array([2.0]), id="a number"),
        pytest.param([1.5, None], np.array([[1.5], [np.nan]]), id="a column"),
        pytest.param({"a": 1, "b": 2}, pd.Series({"a": 1, "b": 2}), id="a named vector"),
        pytest.param(["a", np.nan], LABELS, id="text"),
        pytest.param(["b", "a"], TABLE["g"].array, id="a factor"),
        pytest.param([0, 1], pd.Categorical(["0", "1"]), id="a factor of numbers"),
        pytest.param([True], pd.Categorical(["TRUE"]), id="a factor of truth values"),
        pytest.param(
            TABLE.set_axis([6, 8]).rename(columns={"body.mass": "body_mass"}), TABLE, id="a data frame"
        ),
        pytest.param(np.array([[1.5, "b"], [None, "a"]], dtype=object), TABLE, id="a mixed array"),
        pytest.param({"x": [1, 2], "y": [3, 4]}, pd.DataFrame({"x": [1, 2], "y": [3, 4]}), id="columns"),
        pytest.param([[1, 2], [3, 4]], {"Fold1": np.array([1, 2]), "Fold2": np.array([3, 4])}, id="folds"),
        pytest.param(
            {"u": (1, "a"), "v": None}, {"u": [np.array([1]), LABELS[:1]], "v": None}, id="nested lists"
        ),
        pytest.param(pd.Series([4, 5], [2, 2]), pd.Series([4, 5], ["3", "3.1"]), id="repeated rows"),
        pytest.param(pd.Series([0.4, 5], [7, 3]), pd.Series([0.4, 5], ["1", "2"]), id="rows counted afresh"),
        pytest.param(pd.Series([4, 5], [0.025, 0.5]), pd.Series([4, 5], ["2.5%", "50%"]), id="quantiles"),
        pytest.param(pd.Series({"Intercept": 1}), pd.Series({"(Intercept)": 1}), id="an intercept"),
        pytest.param(pd.Timestamp("2024-02-29"), np.array(["2024-02-29"], "M8[ns]"), id="a date"),
    ],
)
def test_the_two_languages_forms_agree(ours, theirs):
    parity.assert_agrees(ours, theirs)


@pytest.mark.parametrize(
    ("ours", "theirs", "detail"),
    [
        (pd.Series({"a": 1}), pd.Series({"b": 1}), "Python's names are 'a', and R's are 'b'"),
        (pd.Series({-1.5: 1}), pd.Series({"15": 1}), "Python's names"),
        ([0, 1], TABLE["g"].array, "R gives text, and Python numbers"),
        ([1, 2, 3], [1, 2], "2 values in R, 3 in Python"),
        ({"a": 1}, {"a": 1, "b": [1, 2]}, "Only R has 'b'"),
        (len, [1], "cannot be compared"),
        ([], [], "nothing to compare"),
        ({}, {}, "nothing to compare"),
        (
            TABLE.fillna({"body.mass": 0}),
            TABLE,
            r"body.mass\[(1|'9')\],? R gives NA, and Python 0",
        ),
    ],
)
def test_what_does_not_agree_and_has_no_cause(ours, theirs, detail):
    assert parity.compare(ours, theirs).cause is None
    with pytest.raises(AssertionError, match=detail):
        parity.assert_agrees(ours, theirs)


@given(generators, st.sampled_from([(), (2,), (40,), (2, 2), (30, 3)]), st.sampled_from([1e-6, 1e-2, 1]))
def test_noise_gets_no_cause(rng, shape, size):
    theirs = rng.normal(size=shape)
    outcome = parity.compare(theirs + size * rng.uniform(0.1, 1, shape), theirs)
    assert not outcome.passed
    assert outcome.cause is None


@given(generators, st.integers(2, 4), st.integers(15, 3000), st.sampled_from([1, 30]))
def test_the_log_odds_tell_a_divisor_from_a_prior(rng, classes, n, separation):
    def posterior(stretch=1, weights=1):
        odds = weights * np.exp(stretch * logs)
        return odds / odds.sum(axis=1, keepdims=True)

    logs = separation * rng.normal(size=(25, classes))
    assert parity.compare(posterior(stretch=n / (n - classes)), posterior()).cause == "divisor"
    assert parity.compare(posterior(weights=rng.uniform(1, 9, classes)), posterior()).cause == "prior"
    assert parity.compare(posterior(stretch=1 + np.pi / 100), posterior()).cause is None


def test_digits_are_counted_and_checked():
    assert parity.compare(1 + 1e-6, 1, digits=5).digits == pytest.approx(6)
    with pytest.raises(bdt.BdtError, match="from 1 to 15"):
        parity.compare(1, 1, digits=0)


@pytest.mark.parametrize(
    ("ours", "theirs", "detail"),
    [
        (pd.Series([3, 2], [1, 0]), pd.Series([3, 2], ["1", "2"]), "Python's names are"),
        (pd.Series([1, 2, 3], [8, 6, 5]), pd.Series([1, 2, 3], ["4", "6", "8"]), "Python's names are"),
        (pd.Series([2, 1], [7, 9]), pd.Series([2, 1], ["1", "2"]), "Python's names are"),
        (1234567890, np.array([1234567891]), "R gives 1234567891, and Python 1234567890"),
        ([np.inf, 2], np.array([np.inf, 1]), "1 of 2 values differ"),
        (None, np.array([0.1, 0.2]), "and Python None"),
        (None, {"a": np.array([0.1])}, "and Python None"),
        ([False, False], np.array([True, True]), "2 of 2 values differ"),
        (TABLE[["body.mass"]], TABLE, "Only R has 'g'"),
        ([2e-16, -1e-17], np.array([-7.8e-16, 3e-16]), "zero but for rounding"),
    ],
)
def test_a_difference_with_no_cause_says_what_it_is(ours, theirs, detail):
    outcome = parity.compare(ours, theirs)
    assert not outcome.passed
    assert outcome.cause is None
    assert re.search(detail, outcome.detail)


@given(generators, st.integers(2, 400))
def test_a_small_entry_is_forgiven_rounding_and_no_more(rng, count):
    theirs = np.append([-1e5, 1e-3], rng.normal(size=count - 2))
    noise = np.finfo(float).eps * 1e5 * rng.normal(size=count)
    assert parity.compare(theirs + noise, theirs)
    assert not parity.compare(theirs * np.where(theirs == 1e-3, 1.01, 1), theirs)


@pytest.mark.parametrize(
    ("ours", "theirs"), [("caf\udce9", "café"), (10**400, np.inf), ("\ud800", "a")], ids="abc"
)
def test_what_no_double_or_text_can_hold_differs(ours, theirs):
    assert not parity.compare(pd.Series([ours], pd.Index([ours], object), object), [theirs])


def test_a_structure_that_contains_itself_is_not_compared():
    (ours := {"k": 1}).update(a=ours, b=ours)
    assert "contains itself" in parity.compare(ours, {"k": 1, "a": [1], "b": [1]}).detail


def test_a_root_is_not_read_as_a_larger_fraction():
    theirs = np.linspace(0.1, 9, 50)
    assert "the root of 5,822/5,821" in parity.compare(theirs * np.sqrt(5822 / 5821), theirs).detail


def test_an_adapter_opens_a_users_class():
    adapters = {complex: lambda value: {"modulus": abs(value)}}
    assert parity.compare(3 + 4j, {"modulus": 5, "argument": 0.9}, adapters=adapters)
    assert not parity.compare(3 + 5j, {"modulus": 5, "argument": 0.9}, adapters=adapters)


@pytest.mark.parametrize("levels", [["b", "a"], ["a", "b", "c"]])
def test_the_same_labels_under_other_levels_differ(levels):
    with pytest.raises(AssertionError, match="levels"):
        parity.assert_agrees(pd.Categorical(["a", "b"], levels), pd.Categorical(["a", "b"]))


def test_terms_whose_levels_differ_only_in_case_keep_their_partners():
    r = pd.Series([1.25, 2.5, 3.75], ["(Intercept)", "routex4", "routeX4"])
    python = pd.Series([1.25, 3.75, 2.5], ["Intercept", "route[T.X4]", "route[T.x4]"])
    assert parity.compare(python, r)
