"""Test whether the classes have the same mean, and whether they have the same covariance."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import chdtrc, fdtrc

from bdt._data import Data, Floats, PooledMoments, log_determinant
from bdt._errors import BdtError, listed
from bdt.formula import training


@dataclass(frozen=True)
class BoxM:
    """This is the result of Box's test that all classes have one covariance. R: ``rstatix::box_m``.

    Attributes
    ----------
    statistic : float
        Box's M, scaled to follow a chi-squared distribution.
    df : int
    p_value : float
    m : float
        Box's M itself.
    f, df2, f_p_value : float
        The F approximation that SPSS reports, which has `df` and `df2` degrees of freedom.
    """

    statistic: float
    df: int
    p_value: float
    m: float = np.nan
    f: float = np.nan
    df2: float = np.nan
    f_p_value: float = np.nan


def box_m(
    x: Data | None = None,
    grouping: Data | None = None,
    *,
    data: Data | None = None,
    formula: str | None = None,
    subset: ArrayLike | None = None,
) -> BoxM:
    """Test whether the classes share a covariance, as lda assumes (Box, 1949). R: ``rstatix::box_m``.

    It also reacts to tails that are not Gaussian, and in a large sample to differences that do no harm.

    Parameters
    ----------
    x : array or DataFrame of shape (n, p), or formula
        Every class needs more than p rows.
    grouping : array of shape (n,)
    data, formula, subset
        As for `lda`.

    Returns
    -------
    BoxM

    Examples
    --------
    >>> round(bdt.box_m("Species ~ .", data=bdt.iris()).m, 2)
    146.66
    """
    summary = training(x, grouping, data, formula, subset).summary()[0]
    require_classes(len(summary.labels))
    return box_m_from(summary.pooled, summary.labels)


def require_classes(count: int) -> None:
    if count < 2:
        raise BdtError("There must be two classes or more to compare.")


def box_m_from(moments: PooledMoments, labels: Sequence[Hashable]) -> BoxM:
    if moments.log_determinants is None:
        raise BdtError(
            "Box's M needs each class's covariance, which this fit was stored without. Fit it again."
        )
    if (singular := np.flatnonzero(moments.log_determinants == -np.inf)).size:
        names = listed(labels[k] for k in singular.tolist())
        raise BdtError(
            f"Box's M does not exist, because the covariance is singular in class {names}: "
            "there are too few rows, or variables that are constant or collinear."
        )
    degrees, (classes, p) = moments.counts - 1, moments.means.shape
    pooled = log_determinant(moments.root) - p * np.log(degrees.sum())
    m = degrees @ (pooled - (moments.log_determinants - p * np.log(degrees)))
    correction = (
        ((1 / degrees).sum() - 1 / degrees.sum()) * (2 * p**2 + 3 * p - 1) / (6 * (p + 1) * (classes - 1))
    )
    statistic, df = float(m * (1 - correction)), p * (p + 1) * (classes - 1) // 2
    second = ((1 / degrees**2).sum() - 1 / degrees.sum() ** 2) * (p - 1) * (p + 2) / (6 * (classes - 1))
    df2 = float((df + 2) / max(abs(second - correction**2), 1e-300))
    if second > correction**2:
        f = float(m * (1 - correction - df / df2) / df)
    else:
        ceiling = df2 / (1 - correction + 2 / df2)
        f = float(df2 * m / (df * (ceiling - m))) if m < ceiling else np.inf
    return BoxM(
        statistic,
        df,
        float(chdtrc(df, max(statistic, 0))),
        float(m),
        f,
        df2,
        float(fdtrc(df, df2, max(f, 0))),
    )


def rao_f(log_wilks: float, variables: int, between_df: int, within_df: int) -> tuple[float, float, float]:
    """Return Rao's F for Wilks' lambda, and its degrees of freedom. It is exact if p ≤ 2 or K ≤ 3."""
    p, q = variables, between_df
    root = np.sqrt(((p * q) ** 2 - 4) / (p**2 + q**2 - 5)) if p**2 + q**2 > 5 else 1.0
    df1, df2 = p * q, (within_df - (p - q + 1) / 2) * root - (p * q - 2) / 2
    return float(np.expm1(-log_wilks / root) * df2 / df1), df1, float(df2)


def manova_table(eigenvalues: Floats, variables: int, between_df: int, within_df: int) -> pd.DataFrame:
    """Return the four MANOVA tests, with the F approximations that R's manova reports.

    `eigenvalues` are all min(p, K - 1) of W⁻¹B.
    """
    s, larger = min(variables, between_df), max(variables, between_df)
    log_wilks, pillai = -np.log1p(eigenvalues).sum(), (eigenvalues / (1 + eigenvalues)).sum()
    pillai_df, lawley_df = s * (within_df - variables + s), s * (within_df - variables - 1) + 2
    roy_df = within_df - larger + between_df
    tests = {
        "Wilks": (np.exp(log_wilks), *rao_f(log_wilks, variables, between_df, within_df)),
        "Pillai": (
            pillai,
            pillai / (1 / (1 + eigenvalues)).sum() * pillai_df / (s * larger),
            s * larger,
            pillai_df,
        ),
        "Hotelling-Lawley": (
            eigenvalues.sum(),
            eigenvalues.sum() * lawley_df / (s**2 * larger),
            s * larger,
            lawley_df,
        ),
        "Roy": (eigenvalues[0], eigenvalues[0] * roy_df / larger, larger, roy_df),
    }
    table = pd.DataFrame.from_dict(tests, orient="index", columns=["statistic", "f", "df1", "df2"])
    return table.assign(p_value=fdtrc(table["df1"], table["df2"], table["f"]))


def axes_table(eigenvalues: Floats, variables: int, between_df: int, within_df: int) -> pd.DataFrame:
    """Return a row for each axis, with Bartlett's test that it and all later ones separate nothing."""
    before = np.arange(len(eigenvalues))
    log_wilks = -np.cumsum(np.log1p(eigenvalues)[::-1])[::-1]
    chi_square = -(within_df + between_df - (variables + between_df + 1) / 2) * log_wilks
    df = (variables - before) * (between_df - before)
    columns = {
        "eigenvalue": eigenvalues,
        "proportion": eigenvalues / eigenvalues.sum(),
        "canonical_correlation": np.sqrt(eigenvalues / (1 + eigenvalues)),
        "wilks": np.exp(log_wilks),
        "chi_square": chi_square,
        "df": df,
        "p_value": chdtrc(df, chi_square),
    }
    return pd.DataFrame(columns, index=[f"LD{axis + 1}" for axis in before])
