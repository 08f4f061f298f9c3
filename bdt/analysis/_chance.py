"""Could chance have done as well? By permutations wherever they are affordable."""

from dataclasses import dataclass

import numpy as np

from bdt._data import Floats, Integers, serial_blas
from bdt._errors import counted
from bdt.analysis._study import Study
from bdt.evaluation import SIGNIFICANCE, Arrangements, p_value_of, rearranged, too_few_arrangements
from bdt.r import RRandom
from bdt.report import Progress
from bdt.theory import decisions

_COUNTS = (999, 199)
_SECONDS = 1.5


@dataclass(frozen=True)
class ChanceTest:
    p_value: float
    name: str
    account: str  # how it was done, in a sentence or two
    null: Floats | None = None  # the risk under each rearrangement
    shortage: str = ""  # why no result could have been significant


@serial_blas
def against_chance(study: Study, progress: Progress) -> ChanceTest:
    trial, asked = study.main, study.request.permutations
    score, refits = trial.score, trial.refits and trial.refits.afresh()
    arrangements = Arrangements(score.truth, score.groups)
    shortage = too_few_arrangements(arrangements, "rows" if score.groups is None else "groups")
    if np.count_nonzero(score.counts) < 2:
        shortage = "Every test row is in one class, so there can be no test against chance."
        return ChanceTest(1.0, "no test", shortage, shortage=shortage)
    count = _affordable(study, arrangements) if asked is None else asked
    if not count:
        reason = (
            "would take long here; --permutations 999 asks for one" if asked is None else "was turned off"
        )
        account = (
            f"A permutation test {reason}. The p-value is from a normal approximation instead"
            f"{', which allows for cross-validation by counting each row as half' if refits else ''}."
        )
        return ChanceTest(score.approximate_p, "normal approximation", account, shortage=shortage)

    def risks(labellings: Integers) -> Floats:
        if refits is None:
            return score.risks(labellings, score.decided[None])
        posteriors = np.moveaxis(refits.posteriors(labellings, trial.prior), 1, 0)
        decided = decisions(posteriors.reshape(len(posteriors), -1), study.loss)
        return score.risks(labellings, decided.reshape(labellings.shape))

    null: list[float] = []
    at_a_time = refits.labellings_in_a_step if refits else 1 + 2**18 // len(score.truth)
    for labellings in rearranged(arrangements, count, at_a_time, RRandom(1)):
        progress(f"Permutation {len(null) + 1:,} of {count:,}")
        null += risks(labellings).tolist()
    if not shortage and (least := 1 / (len(null) + 1)) >= SIGNIFICANCE:
        shortage = f"With only {counted(count, 'permutation')}, p cannot be under {least:.2g}. Ask for more."
    times = (
        f"at random, {counted(count, 'time')}"
        if arrangements.count(count + 1) is None
        else f"in each of the {len(null):,} other ways"
    )
    ways = {"between whole groups": arrangements.whole_groups, "within groups": arrangements.mixed_groups}
    where = " and ".join(way for way, groups in ways.items() if groups) or "among the rows"
    what = "everything was fitted and held out again" if refits else "the same decisions were scored again"
    account = f"For the p-value, the classes were rearranged {where} {times}, and {what}."
    return ChanceTest(
        p_value_of(-score.risk, -np.array(null)), "permutation test", account, np.array(null), shortage
    )


def _affordable(study: Study, arrangements: Arrangements) -> int:
    refits = study.main.refits
    seconds = refits.rough_seconds(_SECONDS / 20) if refits else 2e-7 * len(study.main.score.truth)
    return next((count for count in _COUNTS if seconds * (arrangements.count(count) or count) <= _SECONDS), 0)
