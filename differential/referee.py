"""Decide what one problem shows."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from differential.problem import Problem, Truth
from r_reference.bridge import live_r
from r_reference.case import DEFAULT_DIGITS, Standard
from r_reference.compare import Refusal, compare, leaves
from r_reference.verify import our_answer

# Two sound algorithms differ by chance in how their roundings add up.
_LUCK = 1.0
_NUDGES = 4
_DECISIVE = 7

Parts: TypeAlias = dict[str, Any]


class Finding(Enum):
    AGREE = "agree"
    BOTH_REFUSE = "both refuse"
    ROUNDING = "rounding"
    KNOWN = "R's own"
    UNEXPLAINED = "unexplained"


@dataclass(frozen=True)
class Ruling:
    finding: Finding
    digits: float | None = None  # of agreement with R
    lead: float | None = None  # how many more true digits we have than R, on our worst part
    note: str = ""


def judge(problem: Problem) -> Ruling:
    case, r = problem.case, live_r()
    theirs, ours = r.answer(case), our_answer(case, r)
    if isinstance(ours, Refusal) and isinstance(theirs, Refusal):
        return Ruling(Finding.BOTH_REFUSE)
    agreement = compare(ours, theirs, case.agree)
    if agreement.passed:
        return Ruling(Finding.AGREE, agreement.digits)
    if entry := problem.known_difference(ours, theirs):
        return Ruling(Finding.KNOWN, note=entry)
    if problem.truth is None or isinstance(ours, Refusal) or isinstance(theirs, Refusal):
        return Ruling(Finding.UNEXPLAINED, agreement.digits, note=agreement.detail)
    return _against_the_truth(problem.truth, dict(leaves(ours)), dict(leaves(theirs)), case.agree)


def _against_the_truth(truth: Truth, ours: Parts, theirs: Parts, standard: Standard) -> Ruling:
    """On each part we must be as near the truth as R, or as near as the last bit of the data allows."""
    true = _in_doubles(truth, lambda x: x)
    our_digits, r_digits = (_true_digits(side, true, standard) for side in (ours, theirs))
    r_failed = any(theirs[part].shape != true[part].shape or np.isnan(theirs[part]).any() for part in true)
    behind = [
        part
        for part in true
        if our_digits[part] < (DEFAULT_DIGITS if r_failed else min(DEFAULT_DIGITS, r_digits[part]))
    ]
    if behind:
        nudged = [
            _true_digits(_in_doubles(truth, partial(_nudged, seed)), true, standard)
            for seed in range(_NUDGES)
        ]
        for part in behind:
            allowed = min(digits[part] for digits in nudged)
            if our_digits[part] < min(allowed, np.inf if r_failed else r_digits[part]) - _LUCK:
                note = (
                    f"{part}: {our_digits[part]:.1f} true digits; R has {r_digits[part]:.1f}, "
                    f"and the data allow {allowed:.1f}"
                )
                return Ruling(Finding.UNEXPLAINED, note=note)
    if r_failed:
        return Ruling(Finding.KNOWN, note="NaN or NA in R's posteriors")
    # Labels and random draws follow from the posteriors, so they must match if those are near enough.
    settled = min(our_digits.get("posterior", 0), r_digits.get("posterior", 0)) > _DECISIVE
    rest = [
        part for part in theirs if part not in true and (settled or part not in ("labels", "next_uniform"))
    ]
    outcome = compare({part: ours[part] for part in rest}, {part: theirs[part] for part in rest}, standard)
    if rest and not outcome.passed:
        return Ruling(Finding.UNEXPLAINED, note=outcome.detail)
    agreeing = min(_true_digits(ours, {part: theirs[part] for part in true}, standard).values())
    return Ruling(Finding.ROUNDING, agreeing, lead=min(our_digits.values()) - min(r_digits.values()))


def _in_doubles(truth: Truth, change: Callable[[Any], Any]) -> Parts:
    return {part: np.array(values, dtype=float) for part, values in truth(change).items()}


def _nudged(seed: int, x: Any) -> Any:
    """Move every value to a neighbouring double."""
    return np.nextafter(x, np.random.default_rng(seed).choice([-np.inf, np.inf], np.shape(x)))


def _true_digits(answer: Parts, true: Parts, standard: Standard) -> dict[str, float]:
    found = {
        part: compare({part: answer[part]}, {part: values}, standard).digits for part, values in true.items()
    }
    return {part: digits or 0.0 for part, digits in found.items()}
