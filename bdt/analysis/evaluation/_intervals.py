"""Find 95% intervals for the accuracy, and the area under the ROC curve, of a fit on new rows.

Each is a score interval: it holds the true values from which the held-out figure is no surprise. Rows in
groups count for less. Cross-validation also widens it upwards, since a held-out row pushes its own fit
against itself, and the more so the more features there are for each row. The sizes of those allowances were
chosen by simulation, and `make simulate` checks them.
"""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from bdt._data import Floats, Mask
from bdt.analysis.evaluation._score import Score
from bdt.evaluation import exact_interval

_VALUES = np.linspace(0, 1, 10_001)
# In cross-validation, the variance is multiplied by the first number with few features, and by the second
# with half as many as independent rows.
_INFLATION_DOWNWARDS = (1.0, 1.1)
_INFLATION_UPWARDS = (1.5, 3.0)
# Half of one row's variance by chance: of being right, and of its rank among the other class.
_HIT_VARIANCE, _RANK_VARIANCE = 1 / 8, 1 / 24


def accuracy_interval(score: Score) -> tuple[float, float]:
    """Return the interval for new rows, with the classes in the same shares."""
    if _is_a_plain_test(score):
        return exact_interval(score.correct, len(score.truth))
    hits = (score.decided == score.truth) - (score.hits / np.maximum(score.counts, 1))[score.truth]
    effect = score.design_effect(hits, _HIT_VARIANCE)
    # If the classes' rates differ, a row's class already tells much of its fate.
    rates, shares = (score.hits + 1) / (score.counts + 2), score.counts / len(score.truth)
    within_classes = shares @ (rates * (1 - rates)) / (shares @ rates * (1 - shares @ rates))
    variances = _VALUES * (1 - _VALUES) * within_classes * effect / len(score.truth)
    return _interval(score, score.accuracy, score.accuracy_by_chance, variances, effect)


def class_interval(score: Score, code: int) -> tuple[float, float]:
    """Return the interval for the share of one class that is found."""
    if not (count := int(score.counts[code])):
        return np.nan, np.nan
    if _is_a_plain_test(score):
        return exact_interval(score.hits[code], count)
    own, rate = score.of_rows(score.truth == code), score.hits[code] / count
    effect = max(1.0, own.design_effect((own.decided == code) - rate, _HIT_VARIANCE))
    return _interval(own, rate, 0, _VALUES * (1 - _VALUES) * effect / count, effect)


def auc_interval(score: Score, auc: float, posterior: Floats) -> tuple[float, float]:
    """Return Newcombe's (2006) interval, which holds for a rare class and at an area of 1."""
    effect = score.design_effect(_rank_residuals(posterior, score.truth == 1), _RANK_VARIANCE)
    first, second = np.maximum(score.counts / effect, 1)
    area, shared = _VALUES, (first + second) / 2 - 1
    variances = area * (1 - area) * (1 + shared * ((1 - area) / (2 - area) + area / (1 + area)))
    return _interval(score, auc, 0.5, variances / (first * second), effect)


def _is_a_plain_test(score: Score) -> bool:
    """Tell whether the rows are independent trials, as those of a test file with no groups are."""
    return not score.is_refitted and score.groups is None


def _rank_residuals(posterior: Floats, is_second: Mask) -> Floats:
    """Return each row's part in the error of the area, from DeLong's placements among the other class."""
    ranks = pd.Series(np.nan_to_num(posterior, nan=0.5))
    among_others = (ranks.rank() - ranks.groupby(is_second).rank()).to_numpy()
    residuals = np.zeros(len(ranks))
    for rows, sign in ((is_second, 1), (~is_second, -1)):
        placements = among_others[rows] / (~rows).sum()
        residuals[rows] = sign * (placements - placements.mean()) / (2 * rows.mean())
    return residuals


def _interval(
    score: Score, found: float, by_chance: float, variances: Floats, effect: float
) -> tuple[float, float]:
    """Return the 95% interval, which holds the true values under which `found` is within sampling error.

    `variances` has its variance under each of `_VALUES`, and `effect` is the design effect.
    """
    down = up = stdtrit(score.degrees_of_freedom, 0.975) * np.sqrt(variances)
    highest = found
    if score.is_refitted:
        width = 2 * score.features * effect / len(score.truth)
        down = down * np.sqrt(np.interp(width, (0, 1), _INFLATION_DOWNWARDS))
        up = up * np.sqrt(np.interp(width, (0, 1), _INFLATION_UPWARDS))
        highest = max(found, by_chance)  # a fit that does worse than chance does no worse on new rows
    step = _VALUES[1]
    low, high = _VALUES[_VALUES + down + step >= found][0], _VALUES[_VALUES - up - step <= highest][-1]
    return float(low), float(high)
