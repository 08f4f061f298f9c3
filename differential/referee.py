"""Decide what one problem shows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from differential.problem import Problem, Truth
from r_reference.bridge import live_r
from r_reference.case import DEFAULT_DIGITS, Case, Standard
from r_reference.compare import Refusal, compare, leaves
from r_reference.verify import our_answer

# Two sound algorithms differ by chance in how their roundings add up.
_LUCK = 1.0
_MORE_THAN_ROUNDING = 4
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
    lead: float | None = None  # how many more true digits we have than R, each on its worst part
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
    return _against_the_truth(case, problem.truth, dict(leaves(ours)), dict(leaves(theirs)))


def _against_the_truth(case: Case, truth: Truth, ours: Parts, theirs: Parts) -> Ruling:
    """Each of our parts needs 12 true digits, or nearly as many as R is sure to get."""
    true, standard = _in_doubles(truth, lambda x: x), case.agree
    our_digits = _digits(ours, true, standard)
    r_failed = any(theirs[part].shape != true[part].shape or np.isnan(theirs[part]).any() for part in true)
    if behind := [part for part in true if our_digits[part] < DEFAULT_DIGITS]:
        rivals = [
            _on_our_rows(each, ours) for each in (theirs, *_after_nudges(case, truth if r_failed else None))
        ]
        for part in behind:
            comparable = [rival[part] for rival in rivals if rival[part].shape == true[part].shape]
            without_gaps = ({part: np.where(np.isnan(each), true[part], each)} for each in comparable)
            mark = min(
                (_digits(each, {part: true[part]}, standard)[part] for each in without_gaps), default=np.inf
            )
            if our_digits[part] < mark - _LUCK:
                return Ruling(
                    Finding.UNEXPLAINED, note=f"{part}: {our_digits[part]:.1f} true digits, not {mark:.1f}"
                )
    if r_failed:
        return Ruling(Finding.KNOWN, note="NaN or NA in R's posteriors")
    r_digits = _digits(theirs, true, standard)
    lead = min(our_digits.values()) - min(r_digits.values())
    if lead > _MORE_THAN_ROUNDING:
        return Ruling(Finding.KNOWN, note=f"R loses over {_MORE_THAN_ROUNDING} digits that we keep")
    # Labels and random draws follow from the posteriors, so they must match if those are near enough.
    settled = min(our_digits.get("posterior", 0), r_digits.get("posterior", 0)) > _DECISIVE
    rest = [
        part for part in theirs if part not in true and (settled or part not in ("labels", "next_uniform"))
    ]
    outcome = compare({part: ours[part] for part in rest}, {part: theirs[part] for part in rest}, standard)
    if rest and not outcome.passed:
        return Ruling(Finding.UNEXPLAINED, note=outcome.detail)
    agreeing = min(_digits(ours, {part: theirs[part] for part in true}, standard).values())
    return Ruling(Finding.ROUNDING, agreeing, lead)


def _after_nudges(case: Case, truth: Truth | None) -> Iterator[Parts]:
    """R's answers, and the true ones if asked for, when the last bit of the data changes.

    One answer of R's may be right by luck; the worst of several shows what R can be relied on for.
    """
    for nudge in (partial(_nudged, seed) for seed in range(_NUDGES)):
        inputs = {name: nudge(value) if name == "x" else value for name, value in case.inputs.items()}
        if not isinstance(answer := live_r().answer(replace(case, inputs=inputs)), Refusal):
            yield dict(leaves(answer))
        if truth is not None:
            yield _in_doubles(truth, nudge)


def _on_our_rows(answer: Parts, ours: Parts) -> Parts:
    """The cases leave out the posteriors of rows that have no label. Put them back, as NaN."""
    if "labels" not in answer:
        return answer
    posterior = np.full((len(answer["labels"]), answer["posterior"].shape[1]), np.nan)
    posterior[answer["labels"] != "NA"] = answer["posterior"]
    return answer | {"posterior": posterior[ours["labels"] != "NA"]}


def _nudged(seed: int, x: Any) -> Any:
    """Move every value to a neighbouring double."""
    return np.nextafter(x, np.random.default_rng(seed).choice([-np.inf, np.inf], np.shape(x)))


def _in_doubles(truth: Truth, change: Callable[[Any], Any]) -> Parts:
    return {part: np.array(values, dtype=float) for part, values in truth(change).items()}


def _digits(answer: Parts, expected: Parts, standard: Standard) -> dict[str, float]:
    found = {
        part: compare({part: answer[part]}, {part: values}, standard) for part, values in expected.items()
    }
    return {part: agreement.digits or 0.0 for part, agreement in found.items()}
