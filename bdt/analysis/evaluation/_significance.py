"""Test whether chance could have done as well: by permutations, or else by a normal approximation."""

from dataclasses import dataclass

import numpy as np

from bdt._data import Floats, serial_blas
from bdt._errors import counted
from bdt.analysis.evaluation._dependence_tests import likeness_of_classes_in_groups
from bdt.analysis.evaluation._study import Study
from bdt.evaluation import SIGNIFICANCE, Arrangements, p_value_of, rearranged, too_few_arrangements
from bdt.r import RRandom
from bdt.report import Progress
from bdt.theory import decisions

_COUNT = 999
_LABELS_AT_A_TIME = 2**18
# A study gets permutations unasked only within these limits.
_MOST_ROWS, _MOST_FITS, _MOST_SIZE = 5_000, 200, 150_000
# The approximation is safe, so even a hint of likeness calls for it.
_LEAST_Z = 2.0


@dataclass(frozen=True)
class ChanceTest:
    p_value: float
    name: str
    account: str  # how it was done, in a sentence or two
    null: Floats | None = None  # the risk under each rearrangement
    shortage: str = ""  # why no result could have been significant


@serial_blas
def against_chance(study: Study, progress: Progress) -> ChanceTest:
    """Test whether the main model's held-out risk is lower than unrelated classes would give."""
    score, asked = study.main.score, study.request.permutations
    if np.count_nonzero(score.counts) < 2:
        shortage = "Every test row is in one class, so there can be no test against chance."
        return ChanceTest(1.0, "no test", shortage, shortage=shortage)
    arrangements = Arrangements(score.truth, score.groups)
    shortage = too_few_arrangements(arrangements, "rows" if score.groups is None else "groups")
    count = _COUNT * _is_small(study) if asked is None else asked
    if (obstacle := _why_rows_cannot_be_shuffled(study, arrangements)) or not count:
        account = _account_of_approximation(study, obstacle)
        return ChanceTest(score.approximate_p, "normal approximation", account, shortage=shortage)
    null = _risks_under_the_null(study, arrangements, count, progress)
    if not shortage and (least := 1 / (len(null) + 1)) >= SIGNIFICANCE:
        shortage = f"With only {counted(count, 'permutation')}, p cannot be under {least:.2g}. Ask for more."
    account = _account_of_permutations(study, arrangements, count, len(null))
    return ChanceTest(p_value_of(-score.risk, -null), "permutation test", account, null, shortage)


def _risks_under_the_null(study: Study, arrangements: Arrangements, count: int, progress: Progress) -> Floats:
    """Return the risk under each rearrangement of the classes. A test file's decisions stay as they are."""
    trial, score = study.main, study.main.score
    refits = trial.refits and trial.refits.afresh()
    at_a_time = refits.labellings_in_a_step if refits else 1 + _LABELS_AT_A_TIME // len(score.truth)
    null: list[float] = []
    for labellings in rearranged(arrangements, count, at_a_time, RRandom(1)):
        progress(f"Permutation {len(null) + 1:,} of {count:,}")
        decided = score.decided[None]
        if refits is not None:
            posteriors = np.moveaxis(refits.posteriors(labellings, trial.prior), 1, 0)
            decided = decisions(posteriors.reshape(len(posteriors), -1), study.loss).reshape(labellings.shape)
        null += score.risks(labellings, decided).tolist()
    return np.array(null)


def _account_of_approximation(study: Study, obstacle: str) -> str:
    if obstacle:
        reason = f"would mislead, as {obstacle}"
    elif study.request.permutations is None:
        reason = f"would take long here; --permutations {_COUNT} asks for one"
    else:
        reason = "was turned off"
    allowance = (
        ", which allows for cross-validation by counting each row as half" if study.main.refits else ""
    )
    return f"A permutation test {reason}. The p-value is from a normal approximation instead{allowance}."


def _account_of_permutations(study: Study, arrangements: Arrangements, asked: int, made: int) -> str:
    is_exhaustive = arrangements.count(asked + 1) is not None
    times = f"in each of the {made:,} other ways" if is_exhaustive else f"at random, {counted(asked, 'time')}"
    ways = {"between whole groups": arrangements.whole_groups, "within groups": arrangements.mixed_groups}
    where = " and ".join(way for way, groups in ways.items() if groups) or "among the rows"
    what = (
        "everything was fitted and held out again"
        if study.main.refits
        else "the same decisions were scored again"
    )
    return f"For the p-value, the classes were rearranged {where} {times}, and {what}."


def _is_small(study: Study) -> bool:
    """Tell whether a study gets permutations unasked.

    With a test file, only its labels are shuffled, so only the rows count. Otherwise the model is refitted
    for every permutation, so the refits must be few, small, and open to the batched arithmetic.
    """
    refits, rows = study.main.refits, len(study.main.score.truth)
    if refits is None or rows > _MOST_ROWS:
        return rows <= _MOST_ROWS
    features, classes = study.sample.table.width, len(study.labels)
    fits = (
        1 if refits.resamples is None and refits.model.leave_one_out else len(refits.resamples or range(rows))
    )
    size = classes * features * (rows + fits * features)
    return 2 * features <= rows and fits <= _MOST_FITS and size <= _MOST_SIZE and refits.are_batched


def _why_rows_cannot_be_shuffled(study: Study, arrangements: Arrangements) -> str:
    """Name any likeness among rows that shuffling them singly would hide."""
    groups = study.main.score.groups
    if study.rows.serial_effect > 1:
        return "neighbouring rows are alike"
    if study.test is None and groups is not None and arrangements.mixed_groups:
        is_alike = likeness_of_classes_in_groups(study.sample, groups) > _LEAST_Z
        return "rows of one class are alike within a group" if is_alike else ""
    return ""
