"""Draw multivariate normal samples, as MASS and mvtnorm do."""

from __future__ import annotations

import copy
from decimal import Decimal
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike

from bdt._data import Floats, as_pandas, checks, serial_blas
from bdt._errors import BdtError
from bdt.r._random import RRandom, checked_rng

_PRINTED_DIGITS = 7
_MOST_OPEN_SIGNS = 12
_LEADING_BITS = 20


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
) -> Floats | pd.DataFrame | pd.Series:
    """Draw from a multivariate normal distribution. R: ``MASS::mvrnorm``.

    The sample is mu + Z diag(√λ) V', where sigma = V diag(λ) V' and Z is filled with normals column by
    column.

    Parameters
    ----------
    n : int
    mu : array of shape (p,)
    sigma : array of shape (p, p)
        Symmetric and positive semi-definite. If both it and `mu` have labels, they are matched.
    rng : RRandom
    tol : float
        Negative eigenvalues down to `tol` times the largest count as zero.
    empirical : bool
        Make `mu` and `sigma` the sample's own mean and covariance. Needs n > p.
    first_row : array of shape (p,), optional
        The first row as your R or your book printed it. The signs of the eigenvectors, and so R's
        sample, depend on its BLAS; this finds the one choice of signs that fits, and returns its sample.

    Returns
    -------
    ndarray of shape (n, p), or (p,) if n is 1 as in R
        A DataFrame (or Series) if `mu` is a Series or `sigma` a DataFrame.

    Examples
    --------
    >>> bdt.mvrnorm(100, [0, 0], [[2, 1], [1, 2]], rng=bdt.RRandom(1)).shape
    (100, 2)
    """
    count, mean = int(checks.number(n, "n", least=1)), checks.vector(mu, "mu")
    sigma, names = _matched_to(mu, sigma)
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
    if count == 1:
        return sample[0] if names is None else pd.Series(sample[0], index=names)
    return sample if names is None else pd.DataFrame(sample, columns=names)


@serial_blas
def rmvnorm(
    n: int, mean: ArrayLike | None = None, sigma: ArrayLike | None = None, *, rng: RRandom
) -> Floats | pd.DataFrame:
    """Draw from a multivariate normal distribution. R: ``mvtnorm::rmvnorm``.

    The sample is mean + Z √sigma, with the symmetric root and Z filled row by row. So it is not `mvrnorm`'s
    sample, and it does not depend on the signs of eigenvectors.

    Parameters
    ----------
    n : int
    mean : array of shape (p,), optional
        Zero by default.
    sigma : array of shape (p, p), optional
        Symmetric and positive semi-definite; the identity by default.
    rng : RRandom

    Returns
    -------
    ndarray of shape (n, p)
        A DataFrame if `mean` is a Series or `sigma` a DataFrame.

    Examples
    --------
    >>> bdt.rmvnorm(1, [0, 0], [[2, 1], [1, 2]], rng=bdt.RRandom(1)).round(4)
    array([[-0.7885,  0.0216]])
    """
    if mean is None and sigma is None:
        raise BdtError("Give `mean` or `sigma`, so that the number of variables is known.")
    sigma, names = _matched_to(mean, sigma)
    centre = (
        np.zeros(len(np.atleast_2d(checks.floats(sigma, "sigma"))))
        if mean is None
        else checks.vector(mean, "mean")
    )
    sigma = np.eye(len(centre)) if sigma is None else sigma
    spreads, axes = _principal_axes(sigma, len(centre), tol=2**-26)
    # An eigenvalue of zero comes out as rounding, whose root would be noise in the eighth digit.
    doubtful = axes[:, (is_doubtful := spreads < 1e-7 * spreads[0])]
    variances = (doubtful * _precise_product(np.atleast_2d(checks.floats(sigma, "sigma")), doubtful)).sum(
        axis=0
    )
    spreads[is_doubtful] = np.sqrt(np.maximum(variances, 0))
    count = int(checks.number(n, "n", least=1))
    sample = (
        checked_rng(rng).rnorm(count * len(centre)).reshape(count, -1) @ (axes * spreads @ axes.T) + centre
    )
    return sample if names is None else pd.DataFrame(sample, columns=names)


def _precise_product(left: Floats, right: Floats) -> Floats:
    """Multiply matrices with about 20 more bits than doubles have, which long doubles lack on Windows."""
    left_head, right_head = _leading_bits(left), _leading_bits(right)
    return left_head @ right_head + (left_head @ (right - right_head) + (left - left_head) @ right)


def _leading_bits(matrix: Floats) -> Floats:
    """Round to a grid so coarse that sums of up to 8,192 products of such numbers are exact."""
    _, exponent = np.frexp(np.abs(matrix).max(initial=0))
    whole = np.rint(np.ldexp(matrix, _LEADING_BITS - exponent))
    return np.asarray(np.ldexp(whole, exponent - _LEADING_BITS))


def _matched_to(mean: Any, sigma: Any) -> tuple[Any, pd.Index | None]:
    """Return `sigma` in the order of the mean's labels, and the variables' names if either has any."""
    sigma = as_pandas(sigma)
    names = sigma.columns if isinstance(sigma, pd.DataFrame) else None
    if isinstance(mean, pd.Series) and (names is None or not isinstance(mean.index, pd.RangeIndex)):
        names = mean.index
    return checks.square_by_label(sigma, None if names is None else names.tolist(), "`sigma`"), names


def _principal_axes(sigma: ArrayLike, variables: int, tol: float) -> tuple[Floats, Floats]:
    matrix = np.atleast_2d(checks.finite(sigma, "sigma"))
    if matrix.shape != (variables, variables):
        raise BdtError(
            f"`sigma` must be {variables} × {variables} to match the mean, but has shape {matrix.shape}."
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
    """Find the signs of the eigenvectors that give a known first row.

    The axes are orthogonal, so the row's projection on each shows its sign, unless rounding hides it.
    """
    # An eigenvalue that should be zero is left at rounding level, and its root at 1e-8 of the largest.
    noise = 1e-7 * np.abs(scores).max()
    slack = np.array([_last_place(value) for value in row.tolist()]) / 2 + noise
    signs = np.where((row - mean) @ axes * scores[0] < 0, -1.0, 1.0)
    matters = np.abs(scores).max(axis=0) > noise
    hidden = np.flatnonzero(matters & (np.abs(scores[0]) <= slack @ np.abs(axes)))
    fitting = []
    for choice in product((1.0, -1.0), repeat=min(len(hidden), _MOST_OPEN_SIGNS)):
        signs[hidden[: len(choice)]] = choice
        if np.all(np.abs(mean + axes @ (signs * scores[0]) - row) <= slack):
            fitting.append(signs.copy())
    if len(hidden) > _MOST_OPEN_SIGNS or (len(fitting) > 1 and len(scores) > 1):
        raise BdtError(
            "`first_row` fits more than one choice of signs, since its digits hide a direction of small "
            "variance. Give more digits; or in R, draw with mu = 0 or on standardised variables, and shift "
            "or scale afterwards."
        )
    if not fitting:
        raise BdtError(
            "No signs of the eigenvectors give `first_row`. Check the seed, any earlier draws, `n`, `mu` "
            "and `sigma`. (Equal eigenvalues can differ by more than signs.)"
        )
    return fitting[0]


def _last_place(value: float) -> float:
    """Return a unit in the last printed place. R prints seven digits at most, and any whole number."""
    digits = Decimal(repr(value)).normalize()
    return 10.0 ** max(min(int(digits.as_tuple().exponent), 0), digits.adjusted() + 1 - _PRINTED_DIGITS)
