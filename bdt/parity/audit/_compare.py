"""Compare a user's result with R's, and say why they differ."""

from dataclasses import replace
from typing import Any

import numpy as np

from bdt._data import checks
from bdt._errors import BdtError, listed
from bdt.parity.causes import Context, Difference, Explanation, common_explanation, some
from bdt.parity.judge import Cause, Comparison, Standard, combined, matched, part_agreement, with_signs_of
from bdt.parity.objects import as_value
from bdt.parity.values import Array, Opaque, Parts, Value, leaves

USER_DIGITS = 8
_MOST_DIGITS = 15

_RANDOM_STREAM = Explanation(
    Cause.RANDOM_STREAM,
    "R drew random numbers here, and the port's are others. Draw with bdt.RRandom(seed), with R's "
    "arguments and in R's order; numpy's generator differs even with the same seed.",
)


def compare(ours: Any, theirs: Any, digits: int = USER_DIGITS) -> Comparison:
    """Compare a Python result with R's, and name the cause if they differ. R: ``all.equal``, but stricter.

    Probabilities and other columns with no negative number are held value by value, however small. Other
    columns are held relative to their largest value. Whole numbers, shapes and gaps must match, and so
    must names and levels where both sides have them.

    Parameters
    ----------
    ours : array, DataFrame, list, dict, number or text; or a fit or prediction from bdt
    theirs : the same
        R's, as from `RScript` or `bdt.read_r`.
    digits : int
        From 1 to 15.

    Returns
    -------
    Comparison
    """
    return compare_values(as_value(ours), as_value(theirs), checked_digits(digits), Context())[0]


def assert_agrees(ours: Any, theirs: Any, digits: int = USER_DIGITS) -> None:
    """Raise an AssertionError, with the cause, unless `compare` finds agreement. R: ``expect_equal``.

    Parameters
    ----------
    ours, theirs, digits
        As for `compare`.
    """
    __tracebackhide__ = True
    if not (outcome := compare(ours, theirs, digits)):
        raise AssertionError(
            f"It does not agree with R to {digits} digits: {outcome.cause or 'cause unknown'}. "
            f"{outcome.detail}"
        )


def checked_digits(digits: int) -> int:
    if checks.number(digits, "digits") not in range(1, _MOST_DIGITS + 1):
        raise BdtError(f"`digits` must be a whole number from 1 to {_MOST_DIGITS}, not {digits}.")
    return int(digits)


def compare_values(
    ours: Value, theirs: Value, digits: int, context: Context
) -> tuple[Comparison, Difference | None]:
    """The comparison, and the first part that differs, if any does. Otherwise it agrees or is not data."""
    ours, theirs = matched(ours, theirs)
    our_parts, their_parts = _with_signs_forgiven(ours, theirs), dict(leaves(theirs))
    differences, outcomes = dict[str, Difference](), []
    for path in (path for path in their_parts if path in our_parts):
        found, expected = our_parts[path], their_parts[path]
        are_whole = all(isinstance(each, Array) and each.is_whole for each in (expected, found))
        needed = _MOST_DIGITS if are_whole else digits
        outcomes.append(outcome := part_agreement(path, found, expected, Standard(needed)))
        if (
            not outcome
            and isinstance(found, Array)
            and isinstance(expected, Array)
            and found.values.size + expected.values.size
        ):
            sizes = {*context.sizes, len(expected.values)}
            differences[path] = Difference(found, expected, needed, replace(context, sizes=sizes))
    lone = {"we": our_parts.keys() - their_parts.keys(), "R": their_parts.keys() - our_parts.keys()}
    if any(lone.values()) or not outcomes:
        only = [
            f"Only {side} has {listed(sorted(paths))}.".replace("we has", "ours has")
            for side, paths in lone.items()
            if paths
        ]
        outcomes.insert(
            0, Comparison(False, detail=" ".join(only) or "There is nothing to compare.", differing=len(only))
        )
    outcome = combined(outcomes)
    if not differences:
        return outcome, None
    explanation = None if any(lone.values()) else common_explanation(differences, our_parts)
    if explanation is None and context.drew:
        explanation = _RANDOM_STREAM
    if explanation is None:
        count = (
            f"{outcome.differing:,} of {outcome.compared:,} values differ. "
            if outcome.differing and outcome.compared > 1
            else ""
        )
        is_noise = all(map(_is_rounding_noise, differences.values()))
        hint = " They may be zero but for rounding. If so, round both sides." if is_noise else ""
        outcome = replace(outcome, detail=count + outcome.detail + hint)
    else:
        outcome = replace(outcome, cause=explanation.cause, detail=explanation.advice)
    return outcome, next(iter(differences.values()))


def _is_rounding_noise(difference: Difference) -> bool:
    """As the means of centred columns are. Tiny probabilities are not, and have no negative among them."""
    ours, theirs = some(difference.ours.values), some(difference.theirs.values)
    if difference.ours.is_text or difference.theirs.is_text or ours.shape != theirs.shape:
        return False
    with np.errstate(invalid="ignore"):
        return bool(np.abs(ours - theirs).max() < 1e-12 and min(ours.min(), theirs.min()) < 0)


def _with_signs_forgiven(ours: Value, theirs: Value | None, path: str = "") -> dict[str, Array | Opaque]:
    """An axis of one of our own fits or predictions may point either way."""
    if not (isinstance(ours, Parts) and isinstance(theirs, Parts)):
        return dict(leaves(ours, path))
    parts = dict(ours)
    if ours.is_result:
        parts = with_signs_of(
            {name: part for name, part in theirs.items() if name in ours}, ours, ("scaling", "x")
        )
    inner = (
        _with_signs_forgiven(part, theirs.get(name), f"{path}${name}" if path else name)
        for name, part in parts.items()
    )
    return {path: leaf for each in inner for path, leaf in each.items()}
