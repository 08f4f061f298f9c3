"""Predict each row from an lda of the others, in closed form."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import cho_solve, lapack

from bdt._data import (
    RANK_TOLERANCE,
    Data,
    Floats,
    Prior,
    Sample,
    checks,
    log_prior,
    serial_blas,
    stacked_root,
)
from bdt._errors import BdtError, listed, warn
from bdt.discriminant._lda_whitener import checked_whitener
from bdt.discriminant._leave_one_out import MOST_LEVERAGE, CompleteRows
from bdt.discriminant._prediction import Prediction
from bdt.discriminant._training import ESTIMATORS, Estimator, fitted_prior
from bdt.formula import training
from bdt.r import RRandom
from bdt.theory import DEFAULT_TOL, Gaussians, degrees_of_freedom, pseudo_whitener

# Products of rows square the condition number. Up to this, they keep 12 digits.
_MOST_CONDITION = 1e4


def lda_cv(
    x: Data | None = None,
    grouping: Data | None = None,
    prior: Prior = None,
    method: Estimator = "moment",
    tol: float = DEFAULT_TOL,
    *,
    data: Data | None = None,
    formula: str | None = None,
    subset: ArrayLike | None = None,
    rng: RRandom | None = None,
) -> Prediction:
    """Predict each row from an lda of all the others. R: ``MASS::lda(..., CV = TRUE)``.

    As in R, the prior stays that of the whole sample; a loop of refits would re-estimate it.

    Parameters
    ----------
    x, grouping, prior, method, tol, data, formula, subset
        As for `lda`, in memory.
    rng : RRandom, optional
        Break near ties with the draws that R makes. Without it, ties go to the first class.

    Returns
    -------
    Prediction
        For the complete rows, with no scores. The only row of a class gets NaN and no label.

    Examples
    --------
    >>> iris = bdt.iris()
    >>> print((bdt.lda_cv("Species ~ .", data=iris).labels == iris["Species"]).sum())
    147
    """
    checks.one_of(method, "method", ESTIMATORS)
    tol = checks.number(tol, "tol", least=0)
    sample = training(x, grouping, data, formula, subset).in_memory("Leave-one-out").sample()
    return leave_one_out(sample, prior, method, tol, rng)


@serial_blas
def leave_one_out(
    sample: Sample, prior: Prior, method: str = "moment", tol: float = DEFAULT_TOL, rng: RRandom | None = None
) -> Prediction:
    rows = CompleteRows(sample)
    summary, counts = rows.summary, rows.summary.counts
    log_weights = log_prior(fitted_prior(prior, summary))
    whitener, divisor = checked_whitener(summary, method, tol), degrees_of_freedom(counts, method)[0]
    if counts.sum() < len(counts) + 2:
        raise BdtError("Leave-one-out needs at least two more rows than there are classes. Check the labels.")
    if alone := [label for label, count in zip(summary.labels, counts, strict=True) if count == 1]:
        warn(f"A class with a single row gets no leave-one-out prediction: {listed(alone)}.")
    centres = rows.deviations(summary.moments) @ whitener
    separations = np.array([np.square(centres - centre).sum(axis=1) for centre in centres])
    inflations = np.where(counts > 1, counts / np.maximum(counts - 1, 1), np.nan)

    @np.errstate(all="ignore")
    def log_scores(block: slice) -> tuple[Floats, Any]:
        own = rows.codes[block].astype(np.intp)
        at_own, inflation = (own, np.arange(len(own))), inflations[own]
        residuals = rows.residuals(block) @ whitener
        squared_length = np.einsum("ij,ij->i", residuals, residuals)
        along = centres @ residuals.T
        along = along[at_own] - along  # r · (own centre - each centre)
        leverage = inflation * squared_length / divisor
        distances = squared_length + 2 * along + separations.take(own, axis=1)
        distances += np.square(squared_length + along) * (inflation / (divisor * (1 - leverage)))
        distances[at_own] = inflation**2 * squared_length / (1 - leverage)
        return log_weights[:, None] - (divisor - 1) / (2 * divisor) * distances, leverage > MOST_LEVERAGE

    def refitted(row: int) -> Floats:
        is_wide = rows.table.width > counts.sum()
        scores = _refit_by_products(rows, row, divisor - 1, tol) if is_wide else None
        return log_weights + (_refit(rows, row, whitener, method, tol) if scores is None else scores)

    return rows.decide(log_scores, refitted, rng)


def _refit(rows: CompleteRows, row: int, whole: Floats, method: str, tol: float) -> Floats:
    """Return a row's log scores from a fit to the others.

    As in R, the directions are those of the `whole` sample's whitener, unless the row alone makes one of
    them.
    """
    moments = list(rows.summary.moments)
    moments[rows.codes[row]] = own = rows.moments_without(row)
    root = stacked_root(moment.root for moment in moments)
    counts = np.array([moment.count for moment in moments])
    whitened = root @ whole / np.sqrt(degrees_of_freedom(counts, method)[0])
    _, sizes, directions = np.linalg.svd(whitened, full_matrices=False)
    keeps_all = len(sizes) == whole.shape[1] and sizes[-1] > RANK_TOLERANCE
    whitener = whole @ directions.T / sizes if keeps_all else pseudo_whitener(root, counts, method, tol)
    gaussians = Gaussians(rows.deviations(moments, own), whitener[None], np.zeros(len(moments)))
    return gaussians.log_scores(rows.table.rows(slice(row, row + 1)) - own.origin - own.offset)[:, 0]


def _refit_by_products(rows: CompleteRows, row: int, divisor: int, tol: float) -> Floats | None:
    """Return a row's log scores by way of the rows' products, or None if those are ill-conditioned.

    With more variables than rows, the products are a far smaller matrix to factor. For standardised contrasts
    Z of full row rank, v'(Z'Z)⁺v = |(ZZ')⁻¹ Z v|².
    """
    contrasts, offsets = rows.contrasts_without(row)
    spreads = np.sqrt(np.einsum("ij,ij->j", contrasts, contrasts) / (rows.table.height - 2))
    if not spreads.all():
        return None
    contrasts /= spreads
    products = contrasts @ contrasts.T / divisor
    root, failed = lapack.dpotrf(products)
    size = np.abs(products).sum(axis=0).max()
    reciprocal = 0.0 if failed else lapack.dpocon(root, size)[0]
    # The estimate of the least eigenvalue may be a few times too high.
    if reciprocal < 1 / _MOST_CONDITION or reciprocal * size < 100 * tol**2:
        return None
    whitened = cho_solve((root, False), contrasts @ (offsets / spreads).T)
    return np.asarray(-np.square(whitened).sum(axis=0) / (2 * divisor))
