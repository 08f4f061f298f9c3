"""The guards against a pass that proves nothing."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bdt import BdtError
from r_reference import case as case_module
from r_reference.case import BIT_FOR_BIT, DIGITS_12, Case, FromR, Standard, both_refuse, up_to_signs
from r_reference.compare import Refusal, compare, plain
from r_reference.store import StoredR
from r_reference.verify import record, verify

DOUBLE = Case("toy/double", "2 * x", lambda x: 2 * np.array(x), {"x": [0.1, 1 / 3]})


class DoublingR:
    """Stands in for live R where only the recording is under test."""

    versions = (("R", "0.0"),)

    def answer(self, case):
        return plain(2 * np.array(case.inputs["x"])) if case.r == "2 * x" else Refusal("syntax error")


@pytest.fixture
def stored(tmp_path):
    record([DOUBLE], DoublingR(), tmp_path)
    return StoredR(tmp_path)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        pytest.param([1.0], [1.0, 1.0], id="broadcast"),
        pytest.param([[1.0, 2.0]], [[1.0], [2.0]], id="transposed"),
        pytest.param([np.nan], [np.nan], id="NaN against NaN"),
        pytest.param([np.inf], [np.inf], id="infinite"),
        pytest.param([], [], id="empty"),
        pytest.param({}, {}, id="no parts"),
        pytest.param({"a": 1}, {"a": 1, "b": 2}, id="a part lacking"),
        pytest.param({"a": 1, "b": 2}, {"a": 1}, id="a part too many"),
        pytest.param(["1.0"], [1.0], id="text for a number"),
        pytest.param([1e-300], [0.0], id="tiny for zero"),
        pytest.param(pd.Series([1], index=["a"]), pd.Series([1], index=["b"]), id="another label"),
    ],
)
def test_does_not_agree(ours, theirs):
    assert not compare(plain(ours), plain(theirs), DIGITS_12).passed


def test_digits_are_relative_to_the_largest_value():
    assert compare(plain([100, 1e-3]), plain([100, 0]), DIGITS_12).digits == pytest.approx(5)


def test_signs_are_forgiven_only_for_whole_columns_of_the_named_part():
    matrix, standard = np.array([[1.0, 2], [3, 4]]), up_to_signs("axes")
    assert compare({"axes": matrix * [1, -1]}, {"axes": matrix}, standard).passed
    assert not compare({"axes": matrix * [[1], [-1]]}, {"axes": matrix}, standard).passed
    assert not compare({"means": matrix * [1, -1]}, {"means": matrix}, standard).passed


def test_both_must_refuse_and_for_the_stated_reason():
    standard = both_refuse("singular", "constant")
    assert compare(Refusal("x is constant"), Refusal("it is singular"), standard).passed
    assert not compare(Refusal("another fault"), Refusal("it is singular"), standard).passed
    assert not compare(plain(1), Refusal("it is singular"), standard).passed
    assert not compare(Refusal("x"), Refusal("x"), DIGITS_12).passed


def test_a_looser_standard_needs_a_reason():
    with pytest.raises(ValueError, match="reason"):
        Standard(digits=11)


def test_a_fixture_keeps_every_bit(stored):
    assert [check.passed for check in verify([replace(DOUBLE, agree=BIT_FOR_BIT)], stored)] == [True]


@pytest.mark.parametrize("change", [{"r": "x + x"}, {"inputs": {"x": [0.1, np.nextafter(1 / 3, 1)]}}])
def test_a_changed_case_is_stale(stored, change):
    (check,) = verify([replace(DOUBLE, **change)], stored)
    assert (check.passed, "stale" in check.detail) == (False, True)


def test_a_changed_script_makes_a_case_stale(stored, monkeypatch):
    monkeypatch.setattr(case_module, "scripts_for", lambda family: ("helper <- 2",))
    (check,) = verify([DOUBLE], stored)
    assert (check.passed, "stale" in check.detail) == (False, True)


def test_missing_and_orphaned_fixtures_fail(stored):
    missing, orphan = verify([replace(DOUBLE, name="toy/renamed")], stored)
    assert (missing.passed, "missing" in missing.detail) == (False, True)
    assert (orphan.passed, orphan.name) == (False, "toy/double")


def test_a_filter_must_match_something_that_can_run(stored):
    live_only = Case("mass/crabs", "x", len, {"x": FromR("crabs")})
    with pytest.raises(BdtError, match="No case has 'nothing'"):
        list(verify([DOUBLE], stored, "nothing"))
    with pytest.raises(BdtError, match="need live R"):
        list(verify([DOUBLE, live_only], stored, "crabs"))
    assert [check.passed for check in verify([DOUBLE, live_only], stored)] == [True, None]


def test_names_are_unique(stored):
    with pytest.raises(ValueError, match="More than one"):
        list(verify([DOUBLE, DOUBLE], stored))


def test_recording_never_calls_python_and_repeats_exactly(stored, tmp_path):
    before = (tmp_path / "toy.json").read_bytes()
    record([replace(DOUBLE, python=lambda x: pytest.fail("Python's side was called"))], DoublingR(), tmp_path)
    assert (tmp_path / "toy.json").read_bytes() == before


def test_an_unexpected_error_in_r_records_nothing(stored, tmp_path):
    with pytest.raises(BdtError, match="nothing was recorded"):
        record([replace(DOUBLE, r="2 *")], DoublingR(), tmp_path)
    assert [check.passed for check in verify([DOUBLE], StoredR(tmp_path))] == [True]
