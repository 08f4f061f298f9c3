"""Multivariate normal samples, as MASS draws them."""

import copy
from typing import Any

import numpy as np
import pandas as pd
import scipy.linalg
from numpy.typing import ArrayLike

from bdt._data import checks
from bdt._data.blocks import serial_blas
from bdt._data.checks import Floats
from bdt._errors import BdtError
from bdt.r._random import RRandom, checked_rng

_PRINTED_DIGITS = 7


@serial_blas
def mvrnorm(
    n: int,
    mu: ArrayLike,
    sigma: ArrayLike,
    *,
    rng: RRandom,
    tol: float = 1e-6,
    empirical: bool = False,
    first_row: ArrayLike | None = None,
) -> Any:
    """Draw from a multivariate normal distribution. R: ``MASS::mvrnorm``.

    The sample is mu + Z diag(√λ) V', where sigma = V diag(λ) V' and Z is filled with normals column by
    column.

    Parameters
    ----------
    n : int
    mu : array of shape (p,)
    sigma : array of shape (p, p)
        Symmetric and positive semi-definite.
    rng : RRandom
    tol : float
        Negative eigenvalues down to `tol` times the largest count as zero.
    empirical : bool
        Make `mu` and `sigma` the sample's own mean and covariance. Needs n > p.
    first_row : array of shape (p,), optional
        The first row as your R printed it, to seven digits. The signs of the eigenvectors, and so R's
        sample, depend on its BLAS; this finds your R's signs and returns its whole sample.

    Returns
    -------
    ndarray of shape (n, p), or (p,) if n is 1 as in R
        A DataFrame (or Series) if `mu` is a Series or `sigma` a DataFrame.
    """
    count, mean = int(checks.number(n, "n", least=1)), checks.vector(mu, "mu")
    spreads, axes = _principal_axes(sigma, len(mean), checks.number(tol, "tol", least=0))
    if empirical and count <= len(mean):
        raise BdtError(f"`n` must exceed the {len(mean)} variables when empirical=True. Draw more rows.")

    def scores(source: RRandom) -> Floats:
        normals = source.rnorm(count * len(mean)).reshape(len(mean), count).T
        return spreads * (_with_identity_covariance(normals) if empirical else normals)

    checked_rng(rng)
    if first_row is not None:
        # A copy of the stream, so that a row that does not fit can be corrected and tried again.
        row = checks.vector(first_row, "first_row", len(mean))
        axes = axes * _signs_that_give(row, mean, axes, scores(copy.deepcopy(rng)))
    sample = mean + scores(rng) @ axes.T
    names = mu.index if isinstance(mu, pd.Series) else getattr(sigma, "columns", None)
    if count == 1:
        return sample[0] if names is None else pd.Series(sample[0], index=names)
    return sample if names is None else pd.DataFrame(sample, columns=names)


def _principal_axes(sigma: ArrayLike, variables: int, tol: float) -> tuple[Floats, Floats]:
    matrix = np.atleast_2d(checks.finite(sigma, "sigma"))
    if matrix.shape != (variables, variables):
        raise BdtError(
            f"`sigma` must be {variables} × {variables} to match `mu`, but has shape {matrix.shape}."
        )
    if not checks.is_symmetric(matrix):
        raise BdtError("`sigma` is not symmetric. R would read its lower triangle only: mirror that one.")
    # This driver and this triangle give the signs that R gets from LAPACK.
    values, vectors = scipy.linalg.eigh(matrix, lower=True, driver="evr")
    if values[0] < -tol * abs(values[-1]):
        raise BdtError(
            f"`sigma` is not positive semi-definite: it has the eigenvalue {values[0]:.4g}. "
            "Check that its correlations are possible, or raise `tol` if this is rounding."
        )
    return np.sqrt(np.maximum(values[::-1], 0)), vectors[:, ::-1]


def _with_identity_covariance(normals: Floats) -> Floats:
    centred = normals - normals.mean(axis=0)
    rotated: Floats = centred @ np.linalg.svd(centred, full_matrices=False).Vh.T
    rotated /= np.sqrt(np.square(rotated).sum(axis=0) / (len(rotated) - 1))
    return rotated


def _signs_that_give(row: Floats, mean: Floats, axes: Floats, scores: Floats) -> Floats:
    """The axes are orthogonal, so each sign can be read from the row's projection on its own axis."""
    signs = np.where((row - mean) @ axes * scores[0] < 0, -1.0, 1.0)
    with np.errstate(divide="ignore"):
        last_place = 10.0 ** (np.floor(np.log10(np.abs(row))) + 1 - _PRINTED_DIGITS)
    # An eigenvalue that should be zero is left at rounding level, and its root at 1e-8 of the largest.
    noise = 1e-7 * np.abs(scores).max()
    slack = last_place / 2 + noise
    if np.any(np.abs(mean + axes @ (signs * scores[0]) - row) > slack):
        raise BdtError(
            "No signs of the eigenvectors give `first_row`. Check the seed, any earlier draws, `n`, `mu` "
            f"and `sigma`, and give all {_PRINTED_DIGITS} digits. (Equal eigenvalues can differ by more "
            "than signs.)"
        )
    undecided = np.abs(scores[0]) <= (last_place / 2) @ np.abs(axes)
    if np.any(undecided & (np.abs(scores).max(axis=0) > noise)) and len(scores) > 1:
        raise BdtError(
            "`first_row` fits more than one choice of signs, since seven digits hide a direction of small "
            "variance. In R, draw with mu = 0 or on standardised variables, and shift or scale afterwards."
        )
    return signs
