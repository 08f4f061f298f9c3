"""Predict each row from a qda of the others, in closed form."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bdt._data import Data, Floats, Prior, Sample, checks, log_prior, serial_blas
from bdt.discriminant._leave_one_out import MOST_LEVERAGE, CompleteRows
from bdt.discriminant._prediction import Prediction
from bdt.discriminant._qda_whiteners import (
    class_whiteners,
    covariance_divisors,
    invert_triangles,
    log_determinants,
)
from bdt.discriminant._training import ESTIMATORS, Estimator, fitted_prior
from bdt.formula import training
from bdt.r import RRandom
from bdt.theory import Gaussians


def qda_cv(
    x: Data | None = None,
    grouping: Data | None = None,
    prior: Prior = None,
    method: Estimator = "moment",
    *,
    data: Data | None = None,
    formula: str | None = None,
    subset: ArrayLike | None = None,
    rng: RRandom | None = None,
) -> Prediction:
    """Predict each row from a qda of all the others. R: ``MASS::qda(..., CV = TRUE)``.

    As in R, the prior stays that of the whole sample. If a class is singular without one of its rows,
    that row lies outside it, and gets a posterior of 0 for it.

    Parameters
    ----------
    x, grouping, prior, method, data, formula, subset
        As for `qda`, in memory.
    rng : RRandom, optional
        Break near ties with the draws that R makes. Without it, ties go to the first class.

    Returns
    -------
    Prediction
        For the complete rows, with no scores.

    Examples
    --------
    >>> iris = bdt.iris()
    >>> print((bdt.qda_cv("Species ~ .", data=iris).labels == iris["Species"]).sum())
    146
    """
    checks.one_of(method, "method", ESTIMATORS)
    sample = training(x, grouping, data, formula, subset).in_memory("Leave-one-out").sample()
    return leave_one_out(sample, prior, method, rng)


@serial_blas
def leave_one_out(
    sample: Sample, prior: Prior, method: str = "moment", rng: RRandom | None = None
) -> Prediction:
    rows = CompleteRows(sample)
    summary, counts = rows.summary, rows.summary.counts
    whiteners, divisors = class_whiteners(summary, method), covariance_divisors(counts, method)
    log_weights, dimension = log_prior(fitted_prior(prior, summary)), rows.table.width
    offsets = log_weights - log_determinants(whiteners) / 2
    origins = np.array([moments.origin for moments in summary.moments])
    gaussians = Gaussians(origins, whiteners, offsets)
    shifts = np.array([moments.offset for moments in summary.moments])
    with np.errstate(divide="ignore", invalid="ignore"):
        inflations, shrinkages = counts / (counts - 1), (divisors - 1) / divisors
        own_offsets = offsets + dimension / 2 * np.log(shrinkages)

    @np.errstate(all="ignore")
    def log_scores(block: slice) -> tuple[Floats, Any]:
        own = rows.codes[block].astype(np.intp)
        at_own, inflation = (own, np.arange(len(own))), inflations[own]
        distances = gaussians.distances(rows.table.rows(block), shifts)
        leverage = inflation * distances[at_own] / divisors[own]
        own_distances = shrinkages[own] * inflation**2 * distances[at_own] / (1 - leverage)
        scores: Floats = offsets[:, None] - distances / 2
        scores[at_own] = own_offsets[own] - (np.log1p(-leverage) + own_distances) / 2
        return scores, (leverage > MOST_LEVERAGE) | (counts[own] <= dimension + 1)

    def refitted(row: int) -> Floats:
        own, point = rows.codes[row], rows.table.rows(slice(row, row + 1))
        scores: Floats = offsets - gaussians.distances(point, shifts)[:, 0] / 2
        scores[own] = -np.inf
        if counts[own] > dimension + 1 and np.diag((rest := rows.moments_without(row)).root).all():
            whitener = invert_triangles(rest.root[None]) * np.sqrt(divisors[own] - 1)
            distance = np.square((point - rest.origin - rest.offset) @ whitener[0]).sum()
            scores[own] = log_weights[own] - (log_determinants(whitener)[0] + distance) / 2
        return scores

    return rows.decide(log_scores, refitted, rng)
