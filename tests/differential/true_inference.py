"""A fit's summary, Box's M and forward selection in 60-digit arithmetic."""

from typing import Any

import numpy as np
from mpmath import mp

from tests.differential.true_discriminant import Classes, Lda
from tests.differential.truth import distances, eigen, exact, log, log_determinant, scatter, sqrt, whitener


def _f_tail(f: Any, df1: Any, df2: Any) -> Any:
    if min(df1, df2) <= 0:
        return mp.nan
    return mp.betainc(df2 / 2, df1 / 2, 0, df2 / (df2 + df1 * max(f, 0)), regularized=True)


def _chi_square_tail(statistic: Any, df: Any) -> Any:
    return mp.gammainc(mp.mpf(df) / 2, max(statistic, 0) / 2, regularized=True)


def _columns(prefix: str, names: str, rows: Any) -> dict[str, Any]:
    return {prefix + name: column for name, column in zip(names.split(), np.array(rows).T, strict=True)}


class _Scatters(Classes):
    def __init__(self, x: Any, codes: Any) -> None:
        super().__init__(x, codes, None, "moment")
        self.within, self.total = self.residuals.T @ self.residuals, scatter(exact(x))
        self.between_df, self.within_df = mp.mpf(len(self.groups) - 1), mp.mpf(len(x) - len(self.groups))

    def wilks(self, variables: list[int]) -> Any:
        block = np.ix_(variables, variables)
        return (
            mp.exp(log_determinant(self.within[block]) - log_determinant(self.total[block]))
            if variables
            else 1
        )

    def rao(self, wilks: Any, p: int) -> tuple[Any, Any, Any]:
        q = self.between_df
        root = mp.sqrt(((p * q) ** 2 - 4) / (p**2 + q**2 - 5)) if p**2 + q**2 > 5 else 1
        df2 = (self.within_df - (p - q + 1) / 2) * root - (p * q - 2) / 2
        return (wilks ** (-1 / root) - 1) * df2 / (p * q), p * q, df2

    def partial(self, variable: int, given: list[int]) -> tuple[Any, Any, Any]:
        df2 = self.within_df - len(given)
        ratio = self.wilks(given) / self.wilks([*given, variable])
        return (ratio - 1) * df2 / self.between_df, self.between_df, df2


def tests(x: Any, codes: Any) -> dict[str, Any]:
    scatters, p = _Scatters(x, codes), x.shape[1]
    q, df, root = scatters.between_df, scatters.within_df, whitener(scatters.within)
    s, larger = min(p, int(q)), max(p, q)
    values = eigen(root.T @ (scatters.total - scatters.within) @ root)[0][:s]
    wilks, pillai = np.cumprod(1 / (1 + values[::-1]))[::-1], (values / (1 + values)).sum()
    pillai_df, lawley_df, roy_df = s * (df - p + s), s * (df - p - 1) + 2, df - larger + q
    manova = [
        (wilks[0], *scatters.rao(wilks[0], p)),
        (pillai, pillai / (s - pillai) * pillai_df / (s * larger), s * larger, pillai_df),
        (values.sum(), values.sum() * lawley_df / (s**2 * larger), s * larger, lawley_df),
        (values[0], values[0] * roy_df / larger, larger, roy_df),
    ]
    chi_squares = log(wilks) * ((p + q + 1) / 2 - df - q)
    axes = [
        (
            value,
            value / values.sum(),
            mp.sqrt(value / (1 + value)),
            wilks[at],
            chi,
            _chi_square_tail(chi, (p - at) * (q - at)),
        )
        for at, (value, chi) in enumerate(zip(values, chi_squares, strict=True))
    ]
    variables = []
    for j in range(p):
        alone, last = (
            scatters.partial(j, []),
            scatters.partial(j, [column for column in range(p) if column != j]),
        )
        variables.append((scatters.wilks([j]), alone[0], _f_tail(*alone), last[0], _f_tail(*last)))
    return (
        _columns("manova$", "statistic f p_value", [(*row[:2], _f_tail(*row[1:])) for row in manova])
        | _columns("axes$", "eigenvalue proportion canonical_correlation wilks chi_square p_value", axes)
        | _columns("variables$", "wilks f p_value f_to_remove p_to_remove", variables)
    )


def coefficients(x: Any, codes: Any) -> dict[str, Any]:
    fit = Lda(x, codes)
    pooled, scaling = fit.residuals.T @ fit.residuals / fit.freedom, fit.axes()[0]
    sds, root = sqrt(np.diag(pooled))[:, None], whitener(pooled)
    centres = fit.means @ root
    constants = log(fit.prior) - (centres**2).sum(axis=1) / 2
    return {
        "standardized": scaling * sds,
        "structure": pooled @ scaling / sds,
        "centroids": (fit.means - fit.prior @ fit.means) @ scaling,
        "class_distances": distances(centres, centres),
        "classification_functions": np.vstack([root @ centres.T, constants]),
    }


def box_m(x: Any, codes: Any) -> dict[str, Any]:
    scatters, p = _Scatters(x, codes), x.shape[1]
    degrees, pooled = scatters.counts - 1, log_determinant(scatters.within / scatters.within_df)
    m = sum(
        df * (pooled - log_determinant(scatter(group) / df))
        for group, df in zip(scatters.groups, degrees, strict=True)
    )
    correction = ((1 / degrees).sum() - 1 / degrees.sum()) * (2 * p**2 + 3 * p - 1) / (6 * (p + 1))
    statistic = m * (1 - correction / scatters.between_df)
    return {
        "statistic": statistic,
        "p_value": _chi_square_tail(statistic, p * (p + 1) * scatters.between_df / 2),
    }


def selection_steps(x: Any, codes: Any, selected: list[int]) -> dict[str, Any]:
    """The statistics of a given order of entry."""
    scatters, steps = _Scatters(x[:, selected], codes), []
    for at in range(len(selected)):
        wilks = scatters.wilks(list(range(at + 1)))
        overall, (f, df1, df2) = scatters.rao(wilks, at + 1), scatters.partial(at, list(range(at)))
        steps.append(
            (wilks, overall[0], _f_tail(*overall), f, _f_tail(f, df1, df2 + (at > 0)), _f_tail(f, df1, df2))
        )
    columns = _columns("", "wilks f p_value partial_f partial_p_value exact_p_value", steps)
    return columns | {"svd": Lda(x[:, selected], codes).axes()[1]}
