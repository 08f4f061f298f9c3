"""Test whether rows come from a multivariate normal distribution."""

from __future__ import annotations

from dataclasses import dataclass, field
from math import erfc

import numpy as np
from numpy.polynomial.polynomial import polyval
from numpy.typing import ArrayLike
from scipy.special import chdtrc, ndtr, ndtri

from bdt._data import (
    Floats,
    first_dependent,
    read_only,
    read_table,
    row_blocks,
    serial_blas,
    stacked_root,
    variable_names,
)
from bdt._errors import BdtError, counted, warn

MOST_ROWS_FOR_SHAPIRO = 5_000

# Royston's (1992) polynomials: for the two outermost weights, and for the mean and log sd of W, transformed.
_OUTERMOST = (
    (0, 0.221157, -0.147981, -2.071190, 4.434685, -2.706056),
    (0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633),
)
_IN_N = ((0.544, -0.39978, 0.025054, -0.0006714), (1.3822, -0.77857, 0.062767, -0.0020322))
_IN_LOG_N = ((-1.5861, -0.31082, -0.083751, 0.0038915), (-0.4803, -0.082676, 0.0030302))


@dataclass(frozen=True, eq=False)
class Mardia:
    """This is the result of `mardia`.

    Attributes
    ----------
    b1p, b2p : float
        Mardia's measures of skewness and kurtosis. A normal distribution has 0 and p (p + 2).
    skew, p_skew : float
        The chi-squared statistic for skewness, and its p-value.
    small_skew, p_small : float
        The same, corrected for a small sample.
    kurtosis, p_kurt : float
        The z statistic for kurtosis, and its two-sided p-value.
    d : ndarray of shape (n,)
        Each row's Mahalanobis distance from the mean, not squared.
    """

    b1p: float
    b2p: float
    skew: float
    p_skew: float
    small_skew: float
    p_small: float
    kurtosis: float
    p_kurt: float
    d: Floats = field(repr=False)


@dataclass(frozen=True)
class Shapiro:
    """This is the result of `mshapiro_test`.

    Attributes
    ----------
    statistic, p_value : float
    """

    statistic: float
    p_value: float


@serial_blas
def mardia(x: ArrayLike) -> Mardia:
    """Test multivariate skewness and kurtosis (Mardia, 1970). R: ``psych::mardia``.

    Parameters
    ----------
    x : array or DataFrame of shape (n, p)
        The rows of one class. Incomplete rows are dropped, with a warning.

    Returns
    -------
    Mardia

    Examples
    --------
    >>> round(bdt.mardia(bdt.iris().iloc[:50, :4]).p_skew, 4)
    0.2357
    """
    z = whitened_rows(x)
    n, p = z.shape
    if p * p < n:  # the third moments are then fewer than the pairs of rows
        cubes = sum(np.square((z * column[:, None]).T @ z).sum() for column in z.T)
    else:
        cubes = sum(np.einsum("ij,ij,ij->", *[z[rows] @ z.T] * 3) for rows in row_blocks(n, n))
    squares = np.einsum("ij,ij->i", z, z)
    b1p, b2p, df = float(cubes / n**2), float(squares @ squares / n), p * (p + 1) * (p + 2) / 6
    skew = n * b1p / 6
    small = skew * (p + 1) * (n + 1) * (n + 3) / (n * ((n + 1) * (p + 1) - 6)) if n > 2 else np.nan
    kurtosis = (b2p - p * (p + 2)) / (8 * p * (p + 2) / n) ** 0.5
    p_skew, p_small, p_kurt = float(chdtrc(df, skew)), float(chdtrc(df, small)), erfc(abs(kurtosis) / 2**0.5)
    return Mardia(b1p, b2p, skew, p_skew, small, p_small, kurtosis, p_kurt, read_only(np.sqrt(squares)))


@serial_blas
def mshapiro_test(x: ArrayLike) -> Shapiro:
    """Apply Shapiro and Wilk's test in the direction of the farthest row. R: ``rstatix::mshapiro_test``.

    The p-value ignores that the direction was chosen, so with several variables it is too small.

    Parameters
    ----------
    x : array or DataFrame of shape (n, p)
        From 3 to 5,000 rows of one class. Incomplete rows are dropped, with a warning. For one variable,
        this is R's ``shapiro.test``.

    Returns
    -------
    Shapiro

    Examples
    --------
    >>> round(bdt.mshapiro_test(bdt.iris().iloc[:50, :4]).p_value, 4)
    0.0791
    """
    z = whitened_rows(x)
    if not 3 <= (n := len(z)) <= MOST_ROWS_FOR_SHAPIRO:
        raise BdtError(f"The test takes from 3 to 5,000 rows, but `x` has {n:,}. For more, use mardia.")
    values, weights = np.sort(z @ z[np.einsum("ij,ij->i", z, z).argmax()]), _shapiro_weights(n)
    # 1 - W, as what the weights leave unexplained, so that it keeps its digits.
    shortfall = float(np.square(values - (weights @ values) * weights).sum() / (values @ values))
    if n == 3:
        return Shapiro(1 - shortfall, max(0.0, float(6 / np.pi * np.arccos(np.sqrt(shortfall)) - 2)))
    score = np.log(max(shortfall, 1e-300))
    if n <= 11:
        score = -np.log(0.459 * n - 2.273 - score)
    mean, log_spread = (
        polyval(n if n <= 11 else np.log(n), coefficients)
        for coefficients in (_IN_N if n <= 11 else _IN_LOG_N)
    )
    return Shapiro(1 - shortfall, float(ndtr((mean - score) / np.exp(log_spread))))


def whitened_rows(x: ArrayLike) -> Floats:
    """Return the complete rows, centred, with the identity as their covariance."""
    columns, table = read_table(x, "x")
    values = table.rows(slice(None))
    if (is_incomplete := np.isnan(values).any(axis=1)).any():
        warn(f"Dropped {counted(int(is_incomplete.sum()), 'row')} with a missing value.")
        values = values[~is_incomplete]
    if (infinite := np.flatnonzero(np.isinf(values).any(axis=0))).size:
        raise BdtError(f"Variable {variable_names(columns.names, infinite)} is infinite in some row.")
    if len(values) < table.width + 2:  # with just one more, any data have the same shape
        raise BdtError(
            f"`x` has {counted(len(values), 'complete row')}, and needs two more than it has variables."
        )
    shifted = values - values[0]
    centred = shifted - shifted.mean(axis=0)
    root = stacked_root([centred])
    if (column := first_dependent(root)) is not None:
        raise BdtError(
            f"Variable {variable_names(columns.names, [column])} is constant, or a combination of those "
            "before it, so the covariance is singular. Drop it."
        )
    return np.asarray(centred @ (np.linalg.inv(root) * np.sqrt(len(values) - 1)))


def _shapiro_weights(n: int) -> Floats:
    scores = ndtri((np.arange(1, n + 1) - 3 / 8) / (n + 1 / 4))
    weights: Floats = scores / np.linalg.norm(scores)
    if n > 3:
        count = 1 if n <= 5 else 2
        ends = weights[::-1][:count] + [polyval(n**-0.5, coefficients) for coefficients in _OUTERMOST[:count]]
        inner = scores[count:-count]
        weights = np.concatenate(
            [-ends, inner * np.sqrt((1 - 2 * ends @ ends) / (inner @ inner)), ends[::-1]]
        )
    return weights
