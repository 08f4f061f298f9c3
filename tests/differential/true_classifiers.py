"""Naive Bayes and sda in 60-digit arithmetic."""

from typing import Any

import numpy as np
import pandas as pd
from mpmath import mp

from tests.differential.true_discriminant import Classes
from tests.differential.truth import exact, log, normalised, sqrt, whitener

# e1071's stand-in for a probability, a density or a standard deviation of zero.
_THRESHOLD = mp.mpf(0.001)


def naive_bayes(x: pd.DataFrame, codes: Any, newdata: pd.DataFrame, laplace: float) -> dict[str, Any]:
    logs, tables = np.tile(log(exact(np.bincount(codes))), (len(newdata), 1)), []
    for name, column in x.items():
        groups = [column[codes == code].dropna() for code in np.unique(codes)]
        if column.dtype.kind == "f":
            table = np.array([_mean_and_sd(exact(group.to_numpy())) for group in groups])
            chances = {value: [_density(value, *row) for row in table] for value in newdata[name].dropna()}
        else:
            levels = [False, True] if column.dtype == bool else list(pd.Categorical(column).categories)
            counts = exact([[(group == level).sum() for level in levels] for group in groups])
            # e1071 counts the levels of a text column as none.
            added = laplace * len(levels) * (column.dtype in (bool, "category"))
            table = (counts + laplace) / (counts.sum(axis=1, keepdims=True) + added)
            chances = dict(zip(levels, table.T, strict=True))
        tables.append(table)
        for row, value in enumerate(newdata[name]):
            if value in chances:
                # As in R, a density is a double before its log is taken, so it may underflow.
                logs[row] += log([float(chance) or _THRESHOLD for chance in chances[value]])
    return {"tables": np.hstack(tables), "posterior": normalised(logs)}


def _mean_and_sd(values: Any) -> tuple[Any, Any]:
    mean = values.sum() / len(values)
    return mean, mp.sqrt(((values - mean) ** 2).sum() / (len(values) - 1))


def _density(value: float, mean: Any, sd: Any) -> Any:
    """The exponential is rounded to a double first, which shows once it is below 1e-308."""
    sd = sd or _THRESHOLD
    return float(mp.exp(-(((value - mean) / sd) ** 2) / 2)) / (sd * mp.sqrt(2 * mp.pi))


def sda(x: Any, codes: Any, newdata: Any) -> dict[str, Any]:
    """Schäfer and Strimmer (2005), Opgen-Rhein and Strimmer (2007), and Hausser and Strimmer (2009)."""
    classes = Classes(x, codes, None, "moment")
    (n, p), k, shares = x.shape, len(classes.counts), classes.prior
    squares = (classes.residuals**2).sum(axis=0)
    unit = classes.residuals / np.array([mp.sqrt(square) or mp.inf for square in squares])
    correlations = unit.T @ unit * (1 - np.eye(p))
    products = ((unit**2).sum(axis=1) ** 2).sum() - (unit**4).sum()
    spread, target = (correlations**2).sum(), np.sort(squares)[[(p - 1) // 2, p // 2]].sum() / 2
    intensities = [
        _ratio((n * products - spread) / (n - 1), spread),
        _ratio(
            (n * (classes.residuals**4).sum() - squares @ squares) / (n - 1), ((squares - target) ** 2).sum()
        ),
        _ratio(shares @ (1 - shares) / (n - 1), ((shares - mp.mpf(1) / k) ** 2).sum()),
    ]
    sds = sqrt((squares * (1 - intensities[1]) + intensities[1] * target) / (n - k))
    freqs = shares * (1 - intensities[2]) + intensities[2] / k
    root = whitener(correlations * (1 - intensities[0]) + np.eye(p)) / sds[:, None]
    centre = freqs @ classes.means
    beta = (classes.means - centre) @ root @ root.T
    alpha = log(freqs) - (beta * (classes.means + centre)).sum(axis=1) / 2
    fit = {"regularization": intensities, "freqs": freqs, "alpha": alpha, "beta": beta.ravel()}
    return fit | {"posterior": normalised(exact(newdata) @ beta.T + alpha)}


def _ratio(variance: Any, distance: Any) -> Any:
    return mp.mpf(min(1, max(0, variance / distance)) if distance else 1)
