"""Decide what one problem shows.

If the two sides miss their standard, the problem is worked from its definitions with 60 digits. Our labels
must then be the true ones. Each of our numbers must meet the standard against that truth, or else come within
one digit of what doubles allow. That limit is found by changing the last bit of the data four times, and
seeing how far R's answer or the truth moves. An answer of R's with fewer than four true digits is ignored.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from bdt.parity.judge import Refusal, Standard, agreement
from bdt.parity.values import Parts, leaves
from r_reference.verify import our_answer
from tests.differential.accuracy import (
    Leaves,
    digits,
    digits_needed,
    has_gaps,
    true_leaves,
    with_gaps_filled,
    with_values_of,
    wrong_label,
)
from tests.differential.problem import Problem, Truth

# Two sound algorithms differ by chance in how their roundings add up.
_LUCK = 1.0
_MORE_THAN_ROUNDING = 4
_NUDGES = 4
# With fewer true digits than this, R's answer is no measure of ours.
_SOUND = 4
_DECISIVE = 7
_FROM_THE_POSTERIOR = ("labels", "next_uniform")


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
    true_digits: tuple[float, float] | None = None  # ours and R's, each on its worst part
    note: str = ""


def judge(problem: Problem, r: Any) -> Ruling:
    """`r` gives R's answer to a case."""
    theirs, ours = r.answer(problem.case), our_answer(problem.case, r)
    if any(agreement(ours, theirs, Standard(refusal=patterns)) for patterns in problem.refusals):
        return Ruling(Finding.BOTH_REFUSE)
    if outcome := agreement(ours, theirs, problem.case.agree):
        return Ruling(Finding.AGREE, outcome.digits)
    entry = problem.known_difference(ours, theirs)
    if isinstance(ours, Refusal) or problem.truth is None:
        return Ruling(Finding.KNOWN, note=entry) if entry else _unexplained(outcome.detail)
    if isinstance(theirs, Refusal) and not entry:
        return _unexplained(outcome.detail)
    our_parts, true = dict(leaves(ours)), true_leaves(problem.truth(lambda x: x))
    if "labels" in our_parts and (fault := wrong_label(our_parts, true, problem.levels)):
        return _unexplained(fault)
    their_parts = {} if isinstance(theirs, Refusal) else dict(leaves(theirs))
    if fault := _shortfall(problem, problem.truth, r, our_parts, their_parts, true):
        return _unexplained(fault)
    if entry:
        return Ruling(Finding.KNOWN, note=entry)
    return _whose_miss(our_parts, their_parts, true, problem.case.agree, outcome.digits)


def _unexplained(note: str) -> Ruling:
    return Ruling(Finding.UNEXPLAINED, note=note)


def _shortfall(
    problem: Problem, truth: Truth, r: Any, ours: Leaves, theirs: Leaves, true: Leaves
) -> str | None:
    """Each part must meet the standard against R or the truth, or come near what can be relied on.

    That is R's worst sound answer as the last bit of the data changes, since one may be right by luck;
    or else how far those changes move the truth itself.
    """
    standard = problem.case.agree
    if has_gaps(ours, true):
        return "we have a gap or another shape where the truth has numbers"
    agreeing = digits(ours, with_gaps_filled(theirs, true), standard)
    behind = {
        measure: found
        for measure, found in digits(ours, true, standard).items()
        if max(found, agreeing.get(measure, 0)) < digits_needed(measure, standard)
    }
    rivals, marks = _rivals(problem, truth, r, theirs, true), dict.fromkeys(behind, np.inf)
    while behind and (rival := next(rivals, None)) is not None:
        least, answer = rival
        found = digits(answer, true, standard)
        marks |= {path: min(marks[path], found[path]) for path in behind if found[path] >= least}
        behind = {path: own for path, own in behind.items() if own < marks[path] - _LUCK}
    return (
        "; ".join(f"{path}: {own:.1f} true digits, not {marks[path]:.1f}" for path, own in behind.items())
        or None
    )


def _rivals(
    problem: Problem, truth: Truth, r: Any, theirs: Leaves, true: Leaves
) -> Iterator[tuple[float, Leaves]]:
    """Other answers, cheapest first, each with the digits that it must have to count."""
    case, nudges = problem.case, [partial(_nudged, seed) for seed in range(_NUDGES)]
    yield _SOUND, with_gaps_filled(theirs, true)
    for nudge in nudges if problem.data in case.inputs else ():
        answer = r.answer(
            replace(case, inputs={**case.inputs, problem.data: nudge(case.inputs[problem.data])})
        )
        if not isinstance(answer, Refusal):
            yield _SOUND, with_gaps_filled(dict(leaves(answer)), true)
    for nudge in nudges:
        if not has_gaps(answer := true_leaves(truth(nudge)), true):
            yield 0, answer


def _nudged(seed: int, x: Any) -> Any:
    """Move every value to a neighbouring double. A frame's columns of few values may be read as labels."""
    if isinstance(x, pd.DataFrame):
        measured = [name for name in x.select_dtypes(float) if x[name].nunique() > 3]
        return x.assign(**dict(zip(measured, _nudged(seed, x[measured].to_numpy().T), strict=True)))
    # Equal values move together, so that ties, constants and symmetry survive.
    distinct, places = np.unique(x, return_inverse=True)
    towards = np.random.default_rng(seed).choice([-np.inf, np.inf], len(distinct))
    return np.where(distinct == 0, 0, np.nextafter(distinct, towards))[places].reshape(np.shape(x))


def _whose_miss(
    ours: Leaves, theirs: Leaves, true: Leaves, standard: Standard, agreeing: float | None
) -> Ruling:
    """Our numbers are near enough the truth. Whatever the truth does not cover must still be R's."""
    our_digits, r_digits = (digits(side, true, standard) for side in (ours, theirs))
    is_settled = (
        min(our_digits.get("posterior (absolute)", 0), r_digits.get("posterior (absolute)", 0)) > _DECISIVE
    )
    excused = [*true, *(() if is_settled or "posterior" not in true else _FROM_THE_POSTERIOR)]
    if not (rest := agreement(Parts(with_values_of(theirs, ours, excused)), Parts(theirs), standard)):
        return _unexplained(rest.detail)
    if any(ours[path].values.shape != theirs[path].values.shape for path in true):
        return _unexplained("R's answer has another shape than the truth")
    if has_gaps(theirs, true):
        return Ruling(Finding.KNOWN, note="NaN or NA in R's answer")
    fewest = min(our_digits.values()), min(r_digits.values())
    if fewest[0] - fewest[1] > _MORE_THAN_ROUNDING:
        return Ruling(Finding.KNOWN, note=f"R loses over {_MORE_THAN_ROUNDING} digits that we keep")
    return Ruling(Finding.ROUNDING, agreeing, fewest)
