"""lda, qda and their leave-one-out in 60-digit arithmetic."""

from typing import Any

import numpy as np
from mpmath import mp

from tests.differential.truth import distances, eigen, exact, log, normalised, scatter, sqrt, whitener

# What 60 digits leave of an exact zero. It is far below anything that doubles can express.
_ZERO = 1e-35
# A smaller share of a sum of squares is lost in a double.
_EPSILON = 2.0**-52


class Classes:
    def __init__(self, x: Any, codes: Any, prior: Any, method: str) -> None:
        self.groups = [exact(x[codes == code]) for code in np.unique(codes)]
        self.counts, self.is_mle = exact([len(group) for group in self.groups]), method == "mle"
        self.means = np.array([group.sum(axis=0) / len(group) for group in self.groups])
        self.prior = self.counts / len(x) if prior is None else exact(prior)
        self.residuals = np.vstack(
            [group - mean for group, mean in zip(self.groups, self.means, strict=True)]
        )


class Lda(Classes):
    has_spare_axis = False  # K means span K - 1 axes, but a fit in doubles may keep one more

    def __init__(
        self, x: Any, codes: Any, prior: Any = None, method: str = "moment", tol: float = 1e-4
    ) -> None:
        super().__init__(x, codes, prior, method)
        total, classes = len(x), len(self.groups)
        self.freedom = total - classes * (not self.is_mle)
        spreads = np.array(
            [mp.sqrt(square / (total - 1)) or mp.inf for square in (self.residuals**2).sum(axis=0)]
        )
        root = self.residuals / (spreads * mp.sqrt(self.freedom))
        is_wide = root.shape[1] > total
        values, vectors = eigen(root @ root.T if is_wide else root.T @ root)
        sizes, vectors = sqrt(values[values > tol**2]), vectors[:, values > tol**2]
        self.whitener = (root.T @ vectors / sizes if is_wide else vectors) / spreads[:, None] / sizes
        self.tol = tol

    def axes(self) -> tuple[Any, Any]:
        centres = (self.means - self.prior @ self.means) @ self.whitener
        divisor = len(self.groups) - (not self.is_mle)
        values, vectors = eigen(centres.T * self.prior @ centres * self.counts.sum() / divisor)
        kept = values > self.tol**2 * values[0]
        kept[len(self.groups) - 1 :] = False
        kept[: len(self.groups)] |= self.has_spare_axis
        return self.whitener @ vectors[:, kept], sqrt(values[kept])

    def parts(
        self, newdata: Any, prior: Any = None, dimen: int | None = None, method: str = "plug-in"
    ) -> dict[str, Any]:
        weights, n = self.prior if prior is None else exact(prior), self.counts
        total, freedom, (scaling, svd) = n.sum(), n.sum() - len(n), self.axes()
        scores, centres = ((rows - weights @ self.means) @ scaling for rows in (exact(newdata), self.means))
        if method == "predictive":
            squares = distances(scores * mp.sqrt(total / freedom), centres)
            logs = (
                log(n / (n + 1)) * len(scaling) / 2
                - log(1 + squares * n / (n + 1) / total) * (freedom + 1) / 2
            )
        else:
            logs, axes = -distances(scores[:, :dimen], centres[:, :dimen]) / 2, centres[:, :dimen].shape[1]
            if method == "debiased":
                logs = logs * (freedom - axes - 1) / freedom - axes / n
        fit = {"means": self.means, "scaling": scaling, "svd": svd}
        return fit | {"scores": scores[:, :dimen], "posterior": normalised(logs + log(weights))}


class Qda(Classes):
    def __init__(self, x: Any, codes: Any, prior: Any = None, method: str = "moment") -> None:
        super().__init__(x, codes, prior, method)
        self.scatters = [scatter(group) for group in self.groups]
        self.freedoms = self.counts - (not self.is_mle)
        self.whiteners = [
            whitener(scatter / df) for scatter, df in zip(self.scatters, self.freedoms, strict=True)
        ]
        self.ldet = np.array([-2 * log(np.diag(matrix)).sum() for matrix in self.whiteners])

    def squares(self, newdata: Any) -> Any:
        pairs = zip(self.means, self.whiteners, strict=True)
        return np.column_stack(
            [(((exact(newdata) - mean) @ matrix) ** 2).sum(axis=1) for mean, matrix in pairs]
        )

    def parts(self, newdata: Any, prior: Any = None, method: str = "plug-in") -> dict[str, Any]:
        n, p = self.counts, self.means.shape[1]
        squares = self.squares(newdata)
        logs = -squares / 2
        if method == "predictive":
            logs = -log(n + 1) * p / 2 - log(1 + squares / (n + 1)) * n / 2
        if method == "debiased":
            digammas = np.array([sum(mp.digamma((size - j - 1) / 2) for j in range(len(n))) for size in n])
            logs = logs * (n - p) / (n - 1) + p / (2 * n) - (p * log((n - 1) / 2) - digammas) / 2
        posterior = normalised(logs - self.ldet / 2 + log(self.prior if prior is None else exact(prior)))
        return {
            "means": self.means,
            "scaling": np.hstack(self.whiteners),
            "ldet": self.ldet,
            "posterior": posterior,
        }


def lda_left_out(x: Any, codes: Any, prior: Any = None, **options: Any) -> Any:
    """Each row's posterior from the others, with the whole sample's prior and directions.

    If the others hold no more than rounding of the scatter in one of those directions, they get an lda of
    their own. The only row of a class has no posterior.
    """
    whole = Lda(x, codes, prior, **options)
    points, centres = exact(x) @ whole.whitener, whole.means @ whole.whitener
    logs = np.full((len(x), len(centres)), mp.nan)
    for row, own in enumerate(codes):
        if (count := whole.counts[own]) == 1:
            continue
        residual, means = points[row] - centres[own], centres.copy()
        means[own] -= residual / (count - 1)
        lost = np.outer(residual, residual) * (count / (count - 1) / whole.freedom)
        if 1 - np.trace(lost) > _EPSILON:
            covariance = (np.eye(len(lost)) - lost) * whole.freedom / (whole.freedom - 1)
            gaps = (points[row] - means) @ whitener(covariance)
        else:
            others = Lda(np.delete(x, row, 0), np.delete(codes, row), **options)
            gaps = (exact(x[row]) - others.means) @ others.whitener
        logs[row] = log(whole.prior) - (gaps**2).sum(axis=1) / 2
    return normalised(logs)


def qda_left_out(x: Any, codes: Any, prior: Any = None, **options: Any) -> Any:
    """A class that is singular without a row gives that row a posterior of 0."""
    whole = Qda(x, codes, prior, **options)
    squares = whole.squares(x)
    logs = -(squares + whole.ldet) / 2
    for row, own in enumerate(codes):
        inflation, freedom = whole.counts[own] / (whole.counts[own] - 1), whole.freedoms[own]
        logs[row, own] = -mp.inf
        if 1 - inflation * squares[row, own] / freedom > _ZERO:
            residual = exact(x[row]) - whole.means[own]
            others = whitener(
                (whole.scatters[own] - np.outer(residual, residual) * inflation) / (freedom - 1)
            )
            logs[row, own] = log(np.diag(others)).sum() - ((residual * inflation @ others) ** 2).sum() / 2
    return normalised(logs + log(whole.prior))
