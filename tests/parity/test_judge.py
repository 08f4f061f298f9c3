"""The rule of agreement, and what it forgives, on values that need no script."""

import numpy as np
import pandas as pd
import pytest

from bdt import BdtError, parity
from bdt.parity.judge import Hints, Refusal, Rule, Standard, agreement, judge, misses
from bdt.parity.values import Fitted, Opaque, Parts, plain

NUMBERS = [1.5, 2.5, 4.5]


def judged(python, r, key=(), **hints):
    return judge(plain(python), plain(r), Rule(8, key=key), Hints(**hints))


def count_of_misses(python, r, part="", **standard):
    return misses(np.array(python), np.array(r), part, Standard(**standard)).by_column.sum()


def named(values, names):
    return pd.Series(values, index=[str(name) for name in names])


@pytest.mark.parametrize("digits", [0, 16])
def test_digits_run_from_one_to_fifteen(digits):
    with pytest.raises(BdtError, match="from 1 to 15"):
        parity.compare(1.5, 1.5, digits)


@pytest.mark.parametrize("digits", [1, 15])
def test_the_ends_of_that_range_are_allowed(digits):
    assert parity.compare(1.5, 1.5, digits).passed


def test_a_wrong_value_is_found_in_the_last_block_of_a_large_array():
    r = np.full(1_000_000, 1.5)
    assert count_of_misses(np.append(r[1:], 1.6), r) == 1


@pytest.mark.parametrize(
    ("python", "r", "agrees"),
    [
        ([1e12 + 1, 0.5], [1e12, 0.5], False),  # two whole numbers, among decimals
        ([1e12 + 0.5, 7], [1e12, 7], False),  # a column of counts
        ([1e12 + 0.75, 0.5], [1e12, 0.5], True),
        ([1e12 + 1, 0.5], [1e12 + 0.25, 0.5], True),
        ([1e14 + 1, 0.5], [1e14, 0.5], True),  # so large that a measurement may be whole by chance
    ],
)
def test_only_counts_must_be_equal(python, r, agrees):
    assert parity.compare(python, r).passed == agrees


@pytest.mark.parametrize(
    ("python", "r", "agrees"),
    [
        ([1e-20, 1.5], [0, 1.5], True),
        ([1e-20, 1, 0.5], [0, 1, 0.5], False),  # they may be probabilities
        ([1e-20, 0, 1.5], [1e-30, 0, 1.5], False),  # a zero does not make a column signed
        ([1e-20, 0.5, np.inf], [0, 0.5, np.inf], False),
    ],
)
def test_rs_exact_zero_is_forgiven_rounding_only_among_numbers_over_one(python, r, agrees):
    assert parity.compare(python, r).passed == agrees


@pytest.mark.parametrize(
    ("names", "hints", "agrees"),
    [
        (["t", "residual"], {}, True),
        (["t", "p.value"], {}, False),
        (["t", "residual"], {"calls": ["pnorm"]}, False),
        (["t", "residual"], {"options": {"p.value": ""}}, False),
    ],
)
def test_a_probability_is_held_to_its_own_digits_beside_a_negative_number(names, hints, agrees):
    assert judged(named([-9.5, 1e-20], names), named([-9.5, 1e-30], names), **hints).agrees == agrees


@pytest.mark.parametrize(
    ("part", "calls", "agrees"), [("size", [], False), ("size", ["eigen"], True), ("sdev", [], True)]
)
def test_the_least_eigenvalue_may_be_zero_but_for_rounding(part, calls, agrees):
    assert judged({part: [2.5, 3e-17]}, {part: [2.5, 1e-17]}, calls=calls).agrees == agrees


# A posterior needs 10 digits of its own, and 12 beside the largest, or beside 0.01 if that is more.
@pytest.mark.parametrize(
    ("r", "error", "count"), [(0.5, 0.49e-12, 0), (0.5, 0.51e-12, 1), (1e-3, 0.9e-14, 0), (1e-3, 1.1e-14, 1)]
)
def test_a_posterior_is_also_held_beside_the_largest(r, error, count):
    assert count_of_misses([r + error], [r], "posterior", parts={"posterior": 10}) == count


@pytest.mark.parametrize(("error", "count"), [(0.25, 0), (0.26, 1)])
def test_a_tolerance_includes_its_end(error, count):
    assert count_of_misses([1.5 + error], [1.5], tolerance=0.25) == count


@pytest.mark.parametrize(("python", "r"), [(Refusal("No."), plain(1.5)), (plain(1.5), Refusal("No."))])
def test_an_error_on_one_side_is_no_agreement(python, r):
    assert not agreement(python, r, Standard())


def test_two_results_are_no_agreement_where_both_should_refuse():
    assert not agreement(plain(1.5), plain(1.5), Standard(refusal=("no", "no")))


def test_a_small_axis_is_turned_only_if_it_points_the_other_way():
    python, r = ({"scaling": np.array([[0.1, sign * 0.2], [0.3, sign * 0.1]])} for sign in (-1, 1))
    assert agreement(plain(python), plain(r), Standard(up_to_signs=("scaling",)))


@pytest.mark.parametrize(("text", "value"), [("TRUE", 1), ("FALSE", 0), ("True", 1), ("False", 0)])
def test_a_truth_value_may_be_spelt_out(text, value):
    assert parity.compare([text], [value]).passed


@pytest.mark.parametrize(
    ("hints", "agrees"),
    [
        ({}, False),
        ({"calls": ["aggregate"]}, True),
        ({"calls": ["as.data.frame", "table"]}, True),
        ({"calls": ["as.data.frame"]}, False),
        ({"calls": ["aggregate", "order"]}, False),
        ({"port_calls": ["value_counts"]}, True),
        ({"port_calls": ["value_counts", "sort_index"]}, False),
        ({"port_calls": ["value_counts", "sort_values"]}, False),
        ({"port_calls": ["value_counts"], "calls": ["rev"]}, False),
    ],
)
class TestAnotherOrderAgreesOnlyIfALibraryChoseIt:
    def test_in_a_vector(self, hints, agrees):
        r = named(NUMBERS, "abc")
        assert judged(r[::-1], r, **hints).agrees == agrees

    @pytest.mark.parametrize("key", [["a", "b", "c"], [7, 8, 9]])
    def test_in_a_table(self, hints, agrees, key):
        r = pd.DataFrame({"key": key, "x": NUMBERS})
        assert judged(r[::-1].reset_index(drop=True), r, **hints).agrees == agrees


def test_other_labels_are_no_reordering():
    assert not judged(named(NUMBERS, "abd"), named(NUMBERS, "abc"), calls=["aggregate"]).agrees


def test_rows_without_keys_are_never_sorted_into_agreement():
    r = pd.DataFrame({"x": NUMBERS, "y": NUMBERS})
    assert not judged(r[::-1].reset_index(drop=True), r, calls=["aggregate"]).agrees


def test_a_lacking_row_is_not_dropped_to_match_the_order():
    r = pd.DataFrame({"key": ["a", "b", "c"], "x": NUMBERS})
    assert not judged(r[:2], r, calls=["aggregate"]).agrees


@pytest.mark.parametrize(
    ("python", "r", "hints", "agrees"),
    [
        ([0, 1, 2], [1, 2, 3], {}, True),
        ([10, 20, 30], [1, 2, 3], {}, True),
        ([10, 20, 30], [1, 2, 3], {"calls": ["tapply"]}, False),
        ([10, 20, 30], [1, 2, 3], {"options": {"names": "ids"}}, False),
        ([10, 20, 30], [1, 2, 3], {"options": {"1": ""}}, False),
        ([2, 0, 1], [1, 2, 3], {}, False),
        ([3, 1, 2], [1, 2, 3], {}, False),
        ([4, 6, 999], [5, 7, 1000], {}, True),
        ([4, 6, 1000], [5, 7, 1001], {}, False),  # too high to be a row of a short vector
        ([4, 6, 8], [5, 7, 9], {"calls": ["tapply"]}, False),
        ([4, 6, 8], [5, 7, 9], {"most_rows": 8}, False),
        ([0, 1, 2], [5, 7, 9], {"most_rows": 9}, False),
        ([0, 1, 2], [5, 7, 9], {"most_rows": 9, "calls": ["predict"]}, True),
        ([0, 1, 2], [5, 7, 9], {"most_rows": 9, "options": {"residuals": ""}}, True),
        ([0, 1, 2], [5, 7, 9], {"most_rows": 9, "calls": ["predict", "setNames"]}, False),
        ([0, 1, 2], [5, 7, 9], {"calls": ["predict"]}, False),
        ([0, 1, 2], ["a", "b", "c"], {"most_rows": 9, "calls": ["predict"]}, False),
    ],
)
def test_a_vectors_names_are_forgiven_only_if_they_are_row_numbers(python, r, hints, agrees):
    assert judged(pd.Series(NUMBERS, python), named(NUMBERS, r), **hints).agrees == agrees


@pytest.mark.parametrize(("first", "agrees"), [(1799, True), (1800, False), (2171, False), (2172, True)])
def test_years_are_no_row_numbers(first, agrees):
    values, years = np.arange(30) + 0.5, np.arange(first, first + 30)
    assert judged(pd.Series(values, years - 1), named(values, years)).agrees == agrees


@pytest.mark.parametrize(
    ("python", "r", "hints", "agrees"),
    [
        ([7, 8, 9], [1, 2, 3], {}, True),
        ([4, 6, 8], [5, 7, 9], {}, True),
        ([0, 1, 2], [5, 7, 9], {}, False),
        ([0, 1, 2], [5, 7, 9], {"most_rows": 9}, True),
        ([4, 6, 8], [5, 7, 9], {"calls": ["rownames"]}, False),
        ([4, 6, 8], [5, 7, 9], {"options": {"row.names": "1"}}, False),
        (pd.Index([7, 8, 9], name="year"), [1, 2, 3], {}, False),
        ([7, 8, 9], pd.Index([1, 2, 3], name="year"), {}, False),
    ],
)
def test_a_tables_row_names_are_forgiven_only_if_they_are_automatic(python, r, hints, agrees):
    tables = (pd.DataFrame({"x": NUMBERS, "y": NUMBERS}, index) for index in (python, r))
    assert judged(*tables, **hints).agrees == agrees


@pytest.mark.parametrize(("empty_cell", "agrees"), [(0, True), (np.nan, True), (1, False)])
def test_counts_with_two_levels_of_index_meet_a_two_way_table(empty_cell, agrees):
    counts = pd.Series([3, 4, 5], pd.MultiIndex.from_tuples([("a", "x"), ("a", "y"), ("b", "x")]))
    table = pd.DataFrame([[3, 4], [5, empty_cell]], ["a", "b"], ["x", "y"], dtype=float)
    assert judged(counts, table).agrees == agrees


def test_a_key_may_stand_in_the_index():
    r = pd.DataFrame({"site": ["a", "b", "c"], "x": NUMBERS})
    assert judged(r.set_index("site")[::-1], r, key=["site"]).agrees


def test_rows_are_matched_on_every_column_of_the_key():
    r = pd.DataFrame({"a": [1, 1, 2, 2], "b": [1, 2, 1, 2], "x": [1.5, 2.5, 3.5, 4.5]})
    assert not judged(r.assign(x=[1.5, 3.5, 2.5, 4.5]), r, key=["a", "b"]).agrees


def test_a_missing_key_is_not_taken_for_another():
    r = pd.DataFrame({"a": [1, 2], "b": ["x", None], "x": [1.5, 2.5]})
    assert judged(r.assign(a=[1, 1], b=["x", "x"]), r, key=["a", "b"]).rows.matched == 1


def fit_of(fitted, **parts):
    fit = Parts({name: plain(value) for name, value in parts.items()})
    fit.fitted = fitted
    return fit


def fits_judged(python, r):
    return judge(python, r, Rule(8), Hints())


@pytest.mark.parametrize(("parts", "agrees"), [({}, False), ({"logLik": -9.5}, True)])
def test_a_solvers_tolerance_needs_the_same_log_likelihood(parts, agrees):
    r = fit_of(Fitted(tolerances={"beta": 0.01}, has_likelihood=True), beta=1.5, logLik=-9.5)
    assert fits_judged(fit_of(Fitted(source="library"), beta=1.505, **parts), r).agrees == agrees


def test_a_part_that_only_a_bdt_fit_has_is_a_difference():
    python = fit_of(Fitted(source="bdt"), means=NUMBERS, ldet=1.5)
    assert fits_judged(python, fit_of(Fitted(), means=NUMBERS)).differs


def test_a_part_that_a_plain_dict_lacks_of_a_fit_is_only_not_compared():
    judgement = fits_judged(plain({"means": NUMBERS}), fit_of(Fitted(), means=NUMBERS, ldet=1.5))
    assert judgement.lacking == []
    assert judgement.uncompared == ["Only R has 'ldet'."]


def test_a_bare_array_must_stand_for_the_part_that_a_fit_needs():
    r = fit_of(Fitted(parts_in=lambda array: {"means": array}, needs=("ldet",)), means=NUMBERS, ldet=1.5)
    assert not fits_judged(plain(NUMBERS), r).agrees


@pytest.mark.parametrize(("part", "agrees"), [("sdev", True), ("means", False)])
def test_only_components_may_be_cut_short(part, agrees):
    python = fit_of(Fitted(source="library"), **{part: NUMBERS[:2]})
    assert fits_judged(python, fit_of(Fitted(), **{part: NUMBERS})).agrees == agrees


def test_only_a_fit_may_cut_its_components_short():
    assert not judged({"sdev": NUMBERS[:2], "n": 3}, {"sdev": NUMBERS, "n": 3}).agrees


@pytest.mark.parametrize(("python", "r"), [([], NUMBERS), (NUMBERS, []), (None, NUMBERS), (NUMBERS, None)])
def test_an_empty_part_does_not_agree_with_a_full_one(python, r):
    assert not judged({"n": 3, "x": python}, {"n": 3, "x": r}).agrees


def test_a_list_with_no_names_must_be_as_long_as_rs():
    assert not judged([[1.5], [2.5, 3.5]], {"a": [1.5], "b": [2.5, 3.5], "c": [4.5]}).agrees


def test_named_parts_go_by_name_and_not_by_place():
    assert not judged({"b": 1.5, "a": [2.5, 3.5]}, {"a": 1.5, "b": [2.5, 3.5]}).agrees


@pytest.mark.parametrize(("microseconds", "agrees"), [(0.9, True), (2, False)])
def test_a_duration_is_held_to_a_microsecond(microseconds, agrees):
    python = np.array([1_000_000_000 + round(1000 * microseconds)], "m8[ns]")
    assert judged(python, np.array([1], "m8[s]")).agrees == agrees


def test_two_things_that_are_not_data_never_agree():
    judgement = judge(Opaque("function"), Opaque("function"), Rule(8), Hints())
    assert not judgement.agrees
    assert not judgement.differs


def test_a_thing_that_is_not_data_is_not_compared_with_numbers():
    assert judge(Opaque("function"), plain(NUMBERS), Rule(8), Hints()).uncompared


def test_none_differs_from_rs_values():
    assert judged(None, NUMBERS).differs


@pytest.mark.parametrize("nothing", [None, []])
def test_a_part_may_be_empty_on_both_sides(nothing):
    assert judged({"n": 3, "x": nothing}, {"n": 3, "x": nothing}).agrees


def test_one_tolerance_of_a_solver_serves_every_coefficient():
    r = fit_of(Fitted(tolerances={"beta": 0.01}), beta=NUMBERS)
    assert fits_judged(fit_of(Fitted(source="library"), beta=[1.505, 2.5, 4.5]), r).agrees


@pytest.mark.parametrize(("names", "agrees"), [("cab", True), ("cax", True), ("acb", False)])
def test_a_fits_terms_go_by_name_and_the_rest_in_turn(names, agrees):
    python = fit_of(Fitted(source="library"), beta=named([4.5, 1.5, 2.5], names))
    assert fits_judged(python, fit_of(Fitted(), beta=named(NUMBERS, "abc"))).agrees == agrees


@pytest.mark.parametrize(("closed", "agrees"), [("right", True), ("left", False)])
def test_intervals_agree_if_the_same_end_is_closed(closed, agrees):
    python = pd.cut(NUMBERS, [0, 2, 5], right=closed == "right")
    assert judged(python, ["(0,2]", "(2,5]", "(2,5]"]).agrees == agrees


def test_a_labelled_vector_meets_a_table_of_its_labels_and_its_values():
    r = pd.DataFrame({"site": ["a", "b", "c"], "x": NUMBERS})
    assert judged(r.set_index("site").x[::-1], r).agrees


def test_a_labelled_vector_does_not_stand_for_a_wider_table():
    r = pd.DataFrame({"site": ["a", "b", "c"], "x": NUMBERS, "y": NUMBERS})
    assert not judged(r.set_index("site").x, r).agrees


def test_the_shared_columns_are_compared_though_one_is_lacking():
    r = pd.DataFrame({"x": NUMBERS, "y": NUMBERS, "z": NUMBERS})
    judgement = judged(r[["y", "x"]].assign(x=[1.5, 2.5, 4.6]), r)
    assert judgement.counts_by_column() == {"x": 1}
    assert judgement.lacking == ["Only R has 'z'."]


@pytest.mark.parametrize(
    ("python", "r", "detail"),
    [
        (1.00000012, 1.00000034, "R gives 1.00000034, and Python 1.00000012."),
        (1 / 3, 2.0, "R gives 2, and Python 0.3333333."),
        (NUMBERS[:2], NUMBERS, "3 values in R, 2 in Python."),
        (np.ones((2, 2)), np.ones((2, 3)), "Its shape is 2 × 3 in R, and 2 × 2 in Python."),
        ([1.5, 2.5, 4.6], NUMBERS, "1 of 3 values differ. At [2], R gives 4.5, and Python 4.6."),
    ],
)
def test_the_sentence_on_a_difference(python, r, detail):
    assert judged(python, r).comparison.detail == detail
