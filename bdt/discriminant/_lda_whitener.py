"""Whiten the pooled covariance, which is the first step of lda and of its leave-one-out."""

import numpy as np

from bdt._data import Floats, Sample, Summary, variable_names
from bdt._errors import BdtError, warn
from bdt.discriminant._robust import mve_moments, t_moments
from bdt.discriminant._training import refuse_unused_levels, require_two_classes
from bdt.r import RRandom
from bdt.theory import pseudo_whitener


def checked_whitener(summary: Summary, method: str, tol: float) -> Floats:
    """Whiten the pooled covariance, with MASS's refusals and warnings."""
    require_two_classes(summary, "lda")
    spreads = np.linalg.norm(summary.pooled.root, axis=0) / np.sqrt(summary.counts.sum() - 1)
    if (flat := np.flatnonzero((spreads < tol) | (spreads == 0))).size:
        refuse_unused_levels(summary)
        raise BdtError(
            f"Variable {variable_names(summary.predictors.names, flat)} is constant within classes: its "
            f"standard deviation there is below tol = {tol:g}. If it restates the classes, drop it; if "
            "its units are tiny, rescale it."
        )
    whitener = pseudo_whitener(summary.pooled.root, summary.counts, method, tol)
    if whitener.shape[1] == 0:
        raise BdtError(f"`tol` = {tol:g} leaves no direction to work with. Lower it.")
    if whitener.shape[1] < len(whitener):
        warn(
            f"The variables are collinear: {len(whitener)} span only {whitener.shape[1]} dimensions within "
            "classes."
        )
    return whitener


def robust_whitener(
    summary: Summary, rows: Sample, method: str, nu: float, rng: RRandom | None
) -> tuple[Floats, Floats]:
    """Return the means and the whitener of the method "t" or "mve". The second keeps the plain means."""
    n, owner = len(rows.codes), "the data"
    residuals = rows.table.rows(slice(None)) - summary.means[rows.codes]
    if method == "t":
        shifts, root = t_moments(residuals, rows.codes, nu, owner)
        means, root = summary.means + shifts, root * np.sqrt(nu / (nu - 2))
    else:
        root = mve_moments(residuals, rng, summary.predictors, owner)[1]
        means, root = summary.means, root * np.sqrt(n / (n - len(summary.labels)))
    spreads = np.linalg.norm(summary.pooled.root, axis=0) / np.sqrt(n - 1)
    _, sizes, directions = np.linalg.svd(root / spreads)
    return means, directions.T / sizes / spreads[:, None]
