"""Compute R's generalised inverse and covariance."""

from __future__ import annotations

from typing import Any, Literal, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bdt._data import Floats, as_pandas, checks, serial_blas
from bdt._errors import BdtError


@overload
def ginv(x: pd.DataFrame, tol: float = ...) -> pd.DataFrame: ...
@overload
def ginv(x: ArrayLike, tol: float = ...) -> Floats: ...
@serial_blas
def ginv(x: ArrayLike, tol: float = 2**-26) -> Any:
    """Compute the Moore-Penrose inverse of a real matrix. R: ``MASS::ginv``.

    Parameters
    ----------
    x : array of shape (m, n)
        A vector counts as one column.
    tol : float
        Singular values up to `tol` times the largest count as zero. That is a far coarser cut than
        numpy's `pinv` makes: a covariance whose standard deviations differ 10,000-fold loses a direction.

    Returns
    -------
    ndarray of shape (n, m)
        A DataFrame, with rows and columns exchanged, if `x` is one.

    Examples
    --------
    >>> bdt.ginv([[3, 4]]).round(2).tolist()
    [[0.12], [0.16]]
    """
    x = as_pandas(x)
    matrix = checks.finite(x, "x")
    if matrix.ndim > 2:
        raise BdtError(f"`x` must be a matrix or a vector, but has shape {matrix.shape}.")
    if matrix.ndim < 2:
        matrix = matrix.reshape(-1, 1)
    inverse = np.linalg.pinv(matrix, rcond=checks.number(tol, "tol", least=0))
    return pd.DataFrame(inverse, index=x.columns, columns=x.index) if isinstance(x, pd.DataFrame) else inverse


@overload
def cov(x: pd.DataFrame, method: Literal["pearson", "spearman"] = ...) -> pd.DataFrame: ...
@overload
def cov(x: ArrayLike, method: Literal["pearson", "spearman"] = ...) -> Floats: ...
@serial_blas
def cov(x: ArrayLike, method: Literal["pearson", "spearman"] = "pearson") -> Any:
    """Compute the covariance of the columns, with divisor n - 1. R: ``cov``.

    Parameters
    ----------
    x : array of shape (n, p)
        At least two rows, with no missing values.
    method : {"pearson", "spearman"}
        "spearman" is the covariance of the average ranks, not a correlation.

    Returns
    -------
    ndarray of shape (p, p)
        A DataFrame if `x` is one.

    Examples
    --------
    >>> bdt.cov([[1, 2], [2, 4], [3, 9]]).tolist()
    [[1.0, 3.5], [3.5, 13.0]]
    """
    x = as_pandas(x)
    data = checks.finite(x, "x")
    if data.ndim != 2 or len(data) < 2:
        raise BdtError(f"`x` must be a matrix of at least two rows, but has shape {data.shape}.")
    if checks.one_of(method, "method", ("pearson", "spearman")) == "spearman":
        data = pd.DataFrame(data).rank().to_numpy()
    centred = data - data.mean(axis=0)
    # Far from the origin, the first mean is off by more than the spread can bear.
    centred -= centred.mean(axis=0)
    matrix = centred.T @ centred / (len(data) - 1)
    return pd.DataFrame(matrix, index=x.columns, columns=x.columns) if isinstance(x, pd.DataFrame) else matrix
