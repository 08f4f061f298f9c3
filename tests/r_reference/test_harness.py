"""The guards against a pass that proves nothing."""

from dataclasses import replace
from types import MappingProxyType

import numpy as np
import pandas as pd
import pytest

from bdt import BdtError
from bdt.parity.judge import Refusal, Standard, agreement
from bdt.parity.values import plain
from r_reference import case as case_module
from r_reference.case import BIT_FOR_BIT, DIGITS_12, Case, FromR, both_refuse, up_to_signs
from r_reference.store import StoredR
from r_reference.verify import record, verify

DOUBLE = Case("toy/double", "2 * x", lambda x: 2 * np.array(x), {"x": [0.1, 1 / 3]})


class DoublingR:
    """Stands in for live R where only the recording is under test."""

    versions = MappingProxyType({"R": "0.0"})

    def answer(self, case):
        return plain(2 * np.array(case.inputs["x"])) if case.r == "2 * x" else Refusal("syntax error")


@pytest.fixture
def stored(tmp_path):
    record([DOUBLE], DoublingR(), folder=tmp_path)
    return StoredR(tmp_path)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        pytest.param([1.0], [1.0, 1.0], id="broadcast"),
        pytest.param([[1.0, 2.0]], [[1.0], [2.0]], id="transposed"),
        pytest.param([np.nan, 1], [1, np.nan], id="gaps in other places"),
        pytest.param([np.inf], [-np.inf], id="another infinity"),
        pytest.param([1e308, 1], [np.inf, 1], id="large for infinite"),
        pytest.param([1, 0], [1, 1e-300], id="zero for a tiny probability"),
        pytest.param([0], [1e-320], id="zero for the least that R prints"),
        pytest.param([0.5, 1e-13], [0.5, 1e-112], id="another tiny p-value"),
        pytest.param(
            [[-1e9, 1.0000001], [1, -1]], [[-1e9, 1], [1, -1]], id="a small column beside a large one"
        ),
        pytest.param([1, 2], pd.Categorical(["a", "b"]), id="codes for a factor"),
        pytest.param(pd.Categorical(["a"], ["a", "b"]), pd.Categorical(["a"], ["b", "a"]), id="other levels"),
        pytest.param([1], pd.Series([1], index=["a"]), id="no names"),
        pytest.param(["NA"], np.array([None]), id="text for a gap"),
        pytest.param(len, len, id="not data"),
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
    assert not agreement(plain(ours), plain(theirs), DIGITS_12).passed


def test_gaps_and_infinities_in_the_same_places_agree():
    table = pd.DataFrame({"x": [np.nan, np.inf, 0.1 + 0.2], "g": ["a", None, "b"]})
    outcome = agreement(plain(table), plain(table.assign(x=[np.nan, np.inf, 0.3])), DIGITS_12)
    assert outcome.passed
    assert outcome.worst.where == "x[2]"
    assert outcome.worst.theirs == 0.3


def test_signed_values_are_held_relative_to_their_column():
    assert agreement(plain([-100, 1e-3]), plain([-100, 0]), DIGITS_12).digits == pytest.approx(5)


def test_a_standard_for_small_probabilities_does_not_loosen_the_large_ones():
    standard, theirs = Standard(parts={"p": 10}), plain({"p": [0.9, 1e-200]})
    assert agreement(plain({"p": [0.9, 1e-200 * (1 + 1e-11)]}), theirs, standard).passed
    assert not agreement(plain({"p": [0.9 * (1 + 1e-11), 1e-200]}), theirs, standard).passed


@pytest.mark.parametrize(
    ("axes", "scores", "means", "passes"),
    [
        ([1, -1], [1, -1], 1, True),
        ([1, 1], [1, -1], 1, False),
        ([[1], [-1]], 1, 1, False),
        (1, 1, [1, -1], False),
    ],
)
def test_signs_are_forgiven_once_for_a_whole_fit(axes, scores, means, passes):
    matrix = np.array([[1.0, 2], [3, 4]])
    ours = {"scores": matrix * scores, "axes": matrix * axes, "means": matrix * means}
    assert (
        agreement(plain(ours), plain(dict.fromkeys(ours, matrix)), up_to_signs("axes", "scores")).passed
        is passes
    )


def test_both_must_refuse_and_for_the_stated_reason():
    standard = both_refuse("singular", "constant")
    assert agreement(Refusal("x is constant"), Refusal("it is singular"), standard).passed
    assert not agreement(Refusal("another fault"), Refusal("it is singular"), standard).passed
    assert not agreement(plain(1), Refusal("it is singular"), standard).passed
    assert not agreement(Refusal("x"), Refusal("x"), DIGITS_12).passed


@pytest.mark.parametrize("standard", [Standard(11), Standard(parts={"p": 10}), Standard(up_to_signs=("x",))])
def test_a_looser_standard_needs_a_reason(standard):
    with pytest.raises(ValueError, match="reason"):
        replace(DOUBLE, agree=standard)


def test_a_fixture_keeps_every_bit(stored):
    assert [check.passed for check in verify([replace(DOUBLE, agree=BIT_FOR_BIT)], stored)] == [True]


@pytest.mark.parametrize("change", [{"r": "x + x"}, {"inputs": {"x": [0.1, np.nextafter(1 / 3, 1)]}}])
def test_a_changed_case_is_stale(stored, change):
    (check,) = verify([replace(DOUBLE, **change)], stored)
    assert check.passed is False
    assert "stale" in check.detail


@pytest.mark.parametrize(
    ("script", "is_stale"),
    [
        ('# new\nf <- function(x) { # why\n    g(x) }\ng <- function(x) "#"\nunused <- 2', False),
        ('f <- function(x) { g(x) }\ng <- function(x) "#!"', True),
        ('f <- function(x) { g(x) }\ng <- function(x) "#"\nformals(g) <- NULL', True),
    ],
)
def test_only_the_code_that_a_case_reaches_makes_it_stale(monkeypatch, script, is_stale):
    def fingerprint(text):
        monkeypatch.setattr(case_module, "scripts_for", lambda family: (text,))
        return replace(DOUBLE, r="f(x)").fingerprint()

    assert (fingerprint(script) != fingerprint('f <- function(x) { g(x) }\ng <- function(x) "#"')) is is_stale


def test_recording_touches_only_its_own_families_and_files(stored, tmp_path):
    other, before = replace(DOUBLE, name="other/double"), (tmp_path / "toy.json").read_bytes()
    (tmp_path / "notes.json").write_text("{}")
    record([replace(DOUBLE, inputs={"x": [5]}), other], DoublingR(), ["other"], tmp_path)
    assert (tmp_path / "toy.json").read_bytes() == before
    record([other], DoublingR(), folder=tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {"other.json", "notes.json"}


def test_missing_and_orphaned_fixtures_fail(stored):
    missing, orphan = verify([replace(DOUBLE, name="toy/renamed")], stored)
    assert missing.passed is False
    assert "missing" in missing.detail
    assert orphan.passed is False
    assert orphan.name == "toy/double"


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
    record(
        [replace(DOUBLE, python=lambda x: pytest.fail("Python's side was called"))],
        DoublingR(),
        folder=tmp_path,
    )
    assert (tmp_path / "toy.json").read_bytes() == before


def test_an_unexpected_error_in_r_records_nothing(stored, tmp_path):
    with pytest.raises(BdtError, match="nothing was recorded"):
        record([replace(DOUBLE, r="2 *")], DoublingR(), folder=tmp_path)
    assert [check.passed for check in verify([DOUBLE], StoredR(tmp_path))] == [True]
