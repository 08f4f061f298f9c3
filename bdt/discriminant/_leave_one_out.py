"""Leave-one-out predictions in closed form.

Leaving out a row with residual r takes n/(n-1) · r r' from its class's scatter, and the
Sherman-Morrison formula gives the new distances. Where the row holds nearly all of the scatter in some
direction, that subtraction leaves only rounding, so those few rows are refitted.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from bdt._data import checks
from bdt._data.blocks import serial_blas
from bdt._data.checks import Floats, Integers
from bdt._data.levels import MISSING, Prior, log_prior, recode
from bdt._data.moments import Moments, class_moments, stacked_root
from bdt._data.sample import Sample
from bdt._data.table import Table
from bdt._errors import BdtError, listed, warn
from bdt.discriminant._lda import DEFAULT_TOL, checked_whitener, degrees_of_freedom, pseudo_whitener
from bdt.discriminant._prediction import Prediction, decide
from bdt.discriminant._qda import class_whiteners, covariance_divisors, invert_triangles, log_determinants
from bdt.discriminant._training import ESTIMATORS, checked_summary, fitted_prior, in_memory_sample
from bdt.r._random import RRandom
from bdt.theory._covariance import first_dependent
from bdt.theory._gaussians import Gaussians

_REFIT_BELOW = 1e-3


@serial_blas
def lda_cv(
    x: Any,
    grouping: Any = None,
    prior: Prior = None,
    method: str = "moment",
    tol: float = DEFAULT_TOL,
    *,
    data: Any = None,
    rng: RRandom | None = None,
) -> Prediction:
    """Predict each row from an lda of all the others. R: ``MASS::lda(..., CV = TRUE)``.

    As in R, the prior stays that of the whole sample; a loop of refits would re-estimate it.

    Parameters
    ----------
    x, grouping, prior, method, tol, data
        As for `lda`, in memory.
    rng : RRandom, optional
        Break near ties with the draws that R makes. Without it, ties go to the first class.

    Returns
    -------
    Prediction
        For the complete rows, with no scores. The only row of a class gets NaN and no label.
    """
    method, tol = checks.one_of(method, "method", ESTIMATORS), checks.number(tol, "tol", least=0)
    rows = _Rows(in_memory_sample(x, grouping, data))
    summary, counts = rows.summary, rows.summary.counts
    log_weights = log_prior(fitted_prior(prior, summary))
    whitener, freedom = checked_whitener(summary, method, tol), degrees_of_freedom(counts, method)[0]
    if counts.sum() < len(counts) + 2:
        raise BdtError("Leave-one-out needs at least two more rows than there are classes. Check the labels.")
    if alone := [label for label, count in zip(summary.labels, counts, strict=True) if count == 1]:
        warn(f"A class with a single row gets no leave-one-out prediction: {listed(alone)}.")
    centres = (summary.means - summary.means.mean(axis=0)) @ whitener
    separations = np.array([np.square(centres - centre).sum(axis=1) for centre in centres])
    inflations = np.where(counts > 1, counts / np.maximum(counts - 1, 1), np.nan)

    def refitted(row: int) -> Floats:
        own, moments = rows.codes[row], list(summary.moments)
        moments[own] = rows.moments_without(row)
        root = stacked_root(each.root for each in moments)
        without = pseudo_whitener(root, np.array([each.count for each in moments]), method, tol)
        gaussians = Gaussians(np.array([each.mean for each in moments]), without[None], log_weights)
        return gaussians.log_scores(rows.table.rows(slice(row, row + 1)))[:, 0]

    @np.errstate(all="ignore")
    def log_scores(block: slice) -> Floats:
        own = rows.codes[block].astype(np.intp)
        at_own, inflation = (own, np.arange(len(own))), inflations[own]
        residuals = (rows.table.rows(block) - summary.means.take(own, axis=0)) @ whitener
        length = np.einsum("ij,ij->i", residuals, residuals)
        along = centres @ residuals.T
        along = along[at_own] - along  # r · (own centre - each centre)
        left = 1 - inflation * length / freedom
        distances = length + 2 * along + separations.take(own, axis=1)
        distances += np.square(length + along) * (inflation / (freedom * left))
        distances[at_own] = inflation**2 * length / left
        scores: Floats = log_weights[:, None] - (freedom - 1) / (2 * freedom) * distances
        for row in np.flatnonzero(left < _REFIT_BELOW):
            scores[:, row] = refitted(block.start + row)
        return scores

    return decide(rows.table, log_scores, summary.labels, summary.levels, rng)


@serial_blas
def qda_cv(
    x: Any,
    grouping: Any = None,
    prior: Prior = None,
    method: str = "moment",
    *,
    data: Any = None,
    rng: RRandom | None = None,
) -> Prediction:
    """Predict each row from a qda of all the others. R: ``MASS::qda(..., CV = TRUE)``.

    As in R, the prior stays that of the whole sample. If a class is singular without one of its rows,
    that row lies outside it, and gets a posterior of 0 for it.

    Parameters
    ----------
    x, grouping, prior, method, data
        As for `qda`, in memory.
    rng : RRandom, optional
        Break near ties with the draws that R makes. Without it, ties go to the first class.

    Returns
    -------
    Prediction
        For the complete rows, with no scores.
    """
    method = checks.one_of(method, "method", ESTIMATORS)
    rows = _Rows(in_memory_sample(x, grouping, data))
    summary, counts = rows.summary, rows.summary.counts
    whiteners, divisors = class_whiteners(summary, method), covariance_divisors(counts, method)
    log_weights, dimension = log_prior(fitted_prior(prior, summary)), rows.table.width
    gaussians = Gaussians(summary.means, whiteners, log_weights - log_determinants(whiteners) / 2)
    with np.errstate(divide="ignore", invalid="ignore"):
        inflations, shrinkages = counts / (counts - 1), (divisors - 1) / divisors
        own_offsets = gaussians.offsets + dimension / 2 * np.log(shrinkages)

    def refitted(row: int) -> float:
        own = rows.codes[row]
        if (
            counts[own] <= dimension + 1
            or first_dependent((rest := rows.moments_without(row)).root) is not None
        ):
            return -np.inf
        whitener = invert_triangles(rest.root[None]) * np.sqrt(divisors[own] - 1)
        distance = np.square((rows.table.rows(slice(row, row + 1)) - rest.mean) @ whitener[0]).sum()
        return float(log_weights[own] - (log_determinants(whitener)[0] + distance) / 2)

    @np.errstate(all="ignore")
    def log_scores(block: slice) -> Floats:
        own = rows.codes[block].astype(np.intp)
        at_own, inflation = (own, np.arange(len(own))), inflations[own]
        distances = gaussians.distances(rows.table.rows(block))
        length = distances[at_own]
        left = 1 - inflation * length / divisors[own]
        scores: Floats = gaussians.offsets[:, None] - distances / 2
        scores[at_own] = (
            own_offsets[own] - (np.log(left) + shrinkages[own] * inflation**2 * length / left) / 2
        )
        for row in np.flatnonzero((left < _REFIT_BELOW) | (counts[own] <= dimension + 1)):
            scores[own[row], row] = refitted(block.start + row)
        return scores

    return decide(rows.table, log_scores, summary.labels, summary.levels, rng)


class _Rows:
    """The complete rows of a sample, with codes that count only the classes that have rows."""

    def __init__(self, sample: Sample) -> None:
        self.summary = checked_summary(sample.summary())
        if self.summary.dropped:
            complete = np.flatnonzero(sample.codes != MISSING)
            table = Table(sample.table.rows(complete), sample.table.index[complete])  # type: ignore[index]
            sample = replace(sample, table=table, codes=sample.codes[complete])
        self.table = sample.table
        self.codes = recode(sample.codes, sample.levels.labels, self.summary.labels)
        self._members: list[Integers] = list(sample.members.values())

    def moments_without(self, row: int) -> Moments:
        members = self._members[self.codes[row]]
        return class_moments(self.table, [members[members != row]])[0]
