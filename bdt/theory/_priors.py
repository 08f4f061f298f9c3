"""Choose priors for their error rates, as the minimax rule and Neyman and Pearson's do."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit, softmax

from bdt._data import Floats
from bdt._errors import BdtError
from bdt.theory._bayes_error import error_rates
from bdt.theory._confusion import confusion, exact_confusion
from bdt.theory._densities import Densities

# Past this, a prior would underflow.
_MOST_LOG_ODDS = 700
_ROUNDS, _NEWTON_STEPS = 80, 4


def neyman_pearson_priors(densities: Densities, alpha: float) -> Floats:
    return _two_priors(densities, lambda first, second: first - alpha)


def minimax_priors(densities: Densities) -> Floats:
    """Find the priors under which every class has the same error rate."""
    classes = len(densities.means)
    if classes == 2:
        return _two_priors(densities, lambda first, second: first - second)
    loss, logs, steps, signs = (
        1 - np.eye(classes),
        np.zeros(classes),
        np.full(classes, 0.5),
        np.zeros(classes),
    )

    def excess(logs: Floats, is_rough: bool) -> Floats:
        """Return each class's error rate, less the Bayes error."""
        rates = (confusion(densities, softmax(logs), loss, is_rough) * loss).sum(axis=0)
        return np.asarray(rates - softmax(logs) @ rates)

    # A far class's prior must shrink by many orders, so each has a step that grows until it overshoots.
    for _ in range(_ROUNDS):
        now = np.sign(excess(logs, is_rough=True))
        steps *= np.where(now * signs < 0, 0.5, 1.2)
        logs, signs = logs + now * steps, np.where(now * signs < 0, 0, now)
        logs = np.maximum(logs - logs.max(), -_MOST_LOG_ODDS)
    width = 0.05 if exact_confusion(densities, softmax(logs), loss) is None else 1e-5
    slopes = [
        (excess(logs + step, True) - excess(logs - step, True)) / (2 * width)
        for step in width * np.eye(classes)
    ]
    gaps = excess(logs, is_rough=False)
    for _ in range(_NEWTON_STEPS):
        nearer = logs - np.linalg.lstsq(np.transpose(slopes), gaps, rcond=1e-6)[0]
        if np.ptp(after := excess(nearer, is_rough=False)) >= np.ptp(gaps):
            break
        logs, gaps = nearer, after
    if np.ptp(gaps) > 0.002:
        raise _unreachable()
    return np.asarray(softmax(logs))


def _two_priors(densities: Densities, miss: Callable[[float, float], float]) -> Floats:
    """Find the priors at which a function of the two error rates is zero.

    It falls as the first prior rises.
    """
    from scipy.optimize import brentq  # slow to import

    def at(log_odds: float) -> float:
        return miss(*error_rates(densities.pair(expit([log_odds, -log_odds]))))

    if at(0) == 0:
        return np.full(2, 0.5)
    side = np.sign(at(0))
    end = next(
        (side * size for size in (1, 4, 16, 64, 256, _MOST_LOG_ODDS) if side * at(side * size) <= 0), None
    )
    if end is None or abs(at(root := brentq(at, 0, end, xtol=1e-14))) > 1e-6:
        raise _unreachable()
    return np.asarray(expit([root, -root]))


def _unreachable() -> BdtError:
    return BdtError(
        "No priors give those error rates: two classes are the same, or so far apart that a prior would be "
        "under 1e-300."
    )
