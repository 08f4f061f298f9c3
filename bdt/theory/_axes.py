"""Whiten the pooled covariance, and find the discriminant axes that follow from it."""

from math import fsum, sqrt

import numpy as np
from scipy.linalg.lapack import dgesdd

from bdt._data import Floats, Integers

DEFAULT_TOL = 1e-4


def degrees_of_freedom(counts: Integers, method: str) -> tuple[int, int]:
    """Return the divisors of the scatter within classes and between them."""
    total, classes = int(counts.sum()), len(counts)
    return (total, classes) if method == "mle" else (total - classes, classes - 1)


def pseudo_whitener(scatter_root: Floats, counts: Integers, method: str, tol: float) -> Floats:
    """Find A with A'WA = I, on the directions that exceed `tol` once the variables are standardised."""
    spreads = np.sqrt(np.square(scatter_root).sum(axis=0)) / sqrt(counts.sum() - 1)
    spreads[spreads == 0] = np.inf
    standardised = scatter_root / spreads / sqrt(degrees_of_freedom(counts, method)[0])
    # Roots differ in the signs of their rows. The Cholesky factor's signs lead to the axes' signs in R.
    standardised *= np.copysign(1, standardised.diagonal())[:, None]
    _, sizes, directions = _svd(standardised)
    kept = sizes > tol
    return np.asarray(directions[kept].T / sizes[kept] / spreads[:, None])


def discriminant_axes(between_root: Floats, whitener: Floats, tol: float) -> tuple[Floats, Floats]:
    """Return the axes that whiten the classes and diagonalise the scatter between them.

    The root of that scatter on each axis comes second.
    """
    _, sizes, rotation = _svd(between_root @ whitener)
    kept = sizes > tol * sizes[0]
    return whitener @ rotation[kept].T, sizes[kept]


def weighted_axes(
    means: Floats, counts: Integers, prior: Floats, whitener: Floats, method: str, tol: float
) -> tuple[Floats, Floats]:
    """Return lda's axes and their ratios of standard deviations, with the means weighted by the prior."""
    sizes = np.sqrt(counts.sum() * prior / degrees_of_freedom(counts, method)[1])
    return discriminant_axes(sizes[:, None] * (means - weighted_centre(means, prior)), whitener, tol)


def weighted_centre(means: Floats, weights: Floats) -> Floats:
    """Return the weighted mean of the means.

    It is summed exactly, like R's extended precision, since far from zero its last bit shifts the scores.
    """
    return np.array([fsum(column) for column in (means.T * weights).tolist()])


def _svd(matrix: Floats) -> tuple[Floats, Floats, Floats]:
    """Decompose a matrix.

    A small one goes to LAPACK itself, as numpy's wrapper takes longer than the work.
    """
    if 0 < matrix.size <= 400 and not (parts := dgesdd(matrix, full_matrices=False))[3]:
        return parts[0], parts[1], parts[2]
    return np.linalg.svd(matrix, full_matrices=False)
