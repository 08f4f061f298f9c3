"""Define a ROC curve, and compute the exact one of two Gaussian classes."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import expit, ndtri

from bdt._data import Floats, read_only
from bdt.theory._bayes_error import bayes_error, error_rates
from bdt.theory._pair import Pair

_LEVELS = np.concatenate([[0.0005, 0.002, 0.005], np.linspace(0.01, 0.99, 50), [0.995, 0.998, 0.9995]])


@dataclass(frozen=True, eq=False)
class Roc:
    """This is the result of `roc`, or of `GaussianRule.roc`. R: an object of class ``"roc"``.

    Attributes
    ----------
    auc : float
    interval : (float, float)
        The 95% interval of DeLong, DeLong and Clarke-Pearson (1988), cut to [0, 1]. R: ``ci.auc``. A rule's
        area is exact, so its interval has no width.
    thresholds, sensitivities, specificities : ndarray of shape (m + 1,)
        Midway between the m different scores, and at both infinities. Sensitivity falls from 1 to 0.
    positive : label
    direction : {"<", ">"}
        "<" if higher scores point to the positive class.
    """

    auc: float
    interval: tuple[float, float]
    thresholds: Floats = field(repr=False)
    sensitivities: Floats = field(repr=False)
    specificities: Floats = field(repr=False)
    positive: Hashable
    direction: str


def exact_roc(pair: Pair, positive: Hashable) -> Roc:
    """Compute the ROC curve of two Gaussians, with thresholds on the second class's posterior."""
    cuts, spreads = _cuts(pair), np.exp(pair.log_variances / 2)
    rates = [error_rates(replace(pair, priors=(expit(cut), expit(-cut)))) for cut in cuts]
    first, second = np.transpose([(1, 0), *rates, (0, 1)])
    # The area is the chance of telling which of two points, one from each class, is which.
    logs = np.concatenate([pair.log_variances, -pair.log_variances])
    shift = np.concatenate([pair.shift, -pair.shift / spreads])
    area = 1 - bayes_error(
        replace(pair, shift=shift, variances=np.exp(logs), log_variances=logs, priors=(0.5, 0.5))
    )
    thresholds = np.concatenate([[-np.inf], expit(cuts - pair.log_odds), [np.inf]])
    return Roc(
        area, (area, area), read_only(thresholds), read_only(1 - second), read_only(1 - first), positive, "<"
    )


def _cuts(pair: Pair) -> Floats:
    """Log likelihood ratios that lie evenly along the curve. Only their spacing comes from a sample."""
    rng, spreads = np.random.RandomState(1), np.exp(pair.log_variances / 2)
    z = np.column_stack([rng.permutation(ndtri(np.arange(0.5, 2_000) / 2_000)) for _ in spreads])
    ratios = (
        (x**2 - ((x - pair.shift) / spreads) ** 2 - pair.log_variances).sum(axis=1) / 2
        for x in (z, pair.shift + spreads * z)
    )
    return np.unique(np.clip([np.quantile(ratio, _LEVELS) for ratio in ratios], -700, 700).round(9))
