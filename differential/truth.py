"""The same mathematics in 60-digit arithmetic, straight from the definitions, to referee rounding.

Arrays of mpmath numbers are numpy object arrays, so that the formulas read as usual.
"""

from typing import Any

import mpmath
import numpy as np
from mpmath import mp

mp.dps = 60

exact = np.vectorize(
    lambda value: value if isinstance(value, mp.mpf) else mp.mpf(float(value)), otypes=[object]
)
_log, _exp, _sqrt = (np.vectorize(function, otypes=[object]) for function in (mp.log, mp.exp, mp.sqrt))


def eigen(symmetric: Any) -> tuple[Any, Any]:
    """Values in descending order, with rounding below zero removed, and vectors in columns."""
    values, vectors = mpmath.eigsy(mp.matrix(symmetric.tolist()))
    return np.array([max(value, 0) for value in values])[::-1], np.array(vectors.tolist())[:, ::-1]


def scatter(x: Any) -> Any:
    centred = x - x.sum(axis=0) / len(x)
    return centred.T @ centred


def cov(x: Any) -> Any:
    return scatter(exact(x)) / (len(x) - 1)


def ginv(x: Any, tol: float) -> Any:
    matrix = exact(x)
    squares, vectors = eigen(matrix.T @ matrix)
    kept = squares > tol**2 * squares[0]
    return (vectors[:, kept] / squares[kept]) @ vectors[:, kept].T @ matrix.T


def bandwidth(x: Any) -> Any:
    ordered = exact(np.sort(x))
    low, high = (
        ordered[int(at)] + (at % 1) * (ordered[int(at) + 1] - ordered[int(at)])
        for at in (len(x) - 1) * np.array([0.25, 0.75])
    )
    spread = min(mp.sqrt(cov(x[:, None])[0, 0]), (high - low) / mp.mpf("1.34"))
    return mp.mpf("4.24") * spread * mp.mpf(len(x)) ** mp.mpf("-0.2")


def kde2d(points: Any, h: Any, grids: list[Any]) -> Any:
    x, y = points.T
    spreads = [bandwidth(x) / 4, bandwidth(y) / 4] if h is None else exact(np.resize(h, 2)) / 4
    across, up = (
        _exp(-((np.subtract.outer(exact(grid), exact(values)) / sd) ** 2) / 2) / sd
        for grid, values, sd in zip(grids, (x, y), spreads, strict=True)
    )
    return across @ up.T / (2 * mp.pi * len(x))


class _Classes:
    def __init__(self, x: Any, codes: Any, prior: Any, method: str) -> None:
        self.groups = [exact(x[codes == code]) for code in np.unique(codes)]
        self.counts, self.is_mle = exact([len(group) for group in self.groups]), method == "mle"
        self.means = np.array([group.sum(axis=0) / len(group) for group in self.groups])
        self.prior = self.counts / len(x) if prior is None else exact(prior)


class Lda(_Classes):
    def __init__(
        self, x: Any, codes: Any, prior: Any = None, method: str = "moment", tol: float = 1e-4
    ) -> None:
        super().__init__(x, codes, prior, method)
        total, classes = len(x), len(self.groups)
        within = sum(scatter(group) for group in self.groups)
        spreads = np.array([mp.sqrt(value / (total - 1)) or mp.inf for value in np.diag(within)])
        values, vectors = eigen(within / np.outer(spreads, spreads) / (total - classes * (not self.is_mle)))
        self.whitener = (vectors / spreads[:, None])[:, values > tol**2] / _sqrt(values[values > tol**2])
        self.tol = tol

    def axes(self) -> tuple[Any, Any]:
        centres = (self.means - self.prior @ self.means) @ self.whitener
        divisor = len(self.groups) - (not self.is_mle)
        values, vectors = eigen(centres.T * self.prior @ centres * self.counts.sum() / divisor)
        kept = values > self.tol**2 * values[0]
        return self.whitener @ vectors[:, kept], _sqrt(values[kept])

    def parts(
        self, newdata: Any, prior: Any = None, dimen: int | None = None, method: str = "plug-in"
    ) -> dict[str, Any]:
        weights, n = self.prior if prior is None else exact(prior), self.counts
        total, freedom, (scaling, svd) = n.sum(), n.sum() - len(n), self.axes()
        scores, centres = ((rows - weights @ self.means) @ scaling for rows in (exact(newdata), self.means))
        if method == "predictive":
            distances = _distances(scores * mp.sqrt(total / freedom), centres)
            logs = (
                _log(n / (n + 1)) * len(scaling) / 2
                - _log(1 + distances * n / (n + 1) / total) * (freedom + 1) / 2
            )
        else:
            logs, axes = -_distances(scores[:, :dimen], centres[:, :dimen]) / 2, centres[:, :dimen].shape[1]
            if method == "debiased":
                logs = logs * (freedom - axes - 1) / freedom - axes / n
        fit = {"means": self.means, "scaling": scaling, "svd": svd}
        return fit | {"scores": scores[:, :dimen], "posterior": _normalised(logs + _log(weights))}

    def left_out(self, row: Any) -> Any:
        return _normalised(
            _log(self.prior) - _distances(exact(row) @ self.whitener, self.means @ self.whitener) / 2
        )


class Qda(_Classes):
    def __init__(self, x: Any, codes: Any, prior: Any = None, method: str = "moment") -> None:
        super().__init__(x, codes, prior, method)
        # A class that is singular without one row then gives that row a posterior of 0.
        factors, ridge = [], np.diag(np.diag(scatter(exact(x)))) * mp.mpf("1e-45")
        for group in self.groups:
            covariance = mp.matrix((ridge + scatter(group) / max(len(group) - (not self.is_mle), 1)).tolist())
            factors.append(np.array((mpmath.cholesky(covariance, tol=0).T ** -1).tolist()))
        self.whiteners = factors
        self.ldet = np.array([-2 * _log(np.diag(whitener)).sum() for whitener in factors])

    def parts(self, newdata: Any, prior: Any = None, method: str = "plug-in") -> dict[str, Any]:
        n, p = self.counts, self.means.shape[1]
        distances = np.column_stack(
            [
                (((exact(newdata) - mean) @ whitener) ** 2).sum(axis=1)
                for mean, whitener in zip(self.means, self.whiteners, strict=True)
            ]
        )
        logs = -distances / 2
        if method == "predictive":
            logs = -_log(n + 1) * p / 2 - _log(1 + distances / (n + 1)) * n / 2
        if method == "debiased":
            digammas = np.array([sum(mp.digamma((size - j - 1) / 2) for j in range(len(n))) for size in n])
            logs = logs * (n - p) / (n - 1) + p / (2 * n) - (p * _log((n - 1) / 2) - digammas) / 2
        posterior = _normalised(logs - self.ldet / 2 + _log(self.prior if prior is None else exact(prior)))
        return {
            "means": self.means,
            "scaling": np.hstack(self.whiteners),
            "ldet": self.ldet,
            "posterior": posterior,
        }

    def left_out(self, row: Any) -> Any:
        return self.parts(row)["posterior"]


def leave_one_out(model: type[Lda | Qda], x: Any, codes: Any, prior: Any = None, **options: Any) -> Any:
    """A refit for each row, with the whole sample's prior. The only row of a class is left out."""
    whole = model(x, codes, prior, **options)

    def refit(row: int, data: Any = x, **changed: Any) -> Any:
        return model(np.delete(data, row, 0), np.delete(codes, row), whole.prior, **options | changed)

    def posterior(row: int) -> Any:
        if not isinstance(whole, Lda):
            return refit(row).left_out(x[[row]])
        # lda keeps the whole sample's directions, unless this row is nearly all there is to one of them.
        kept = refit(row, whitened, tol=1e-20)
        within = sum(scatter(group) for group in kept.groups) / (
            len(x) - len(kept.groups) * (not whole.is_mle)
        )
        is_needed = eigen(within)[0][-1] < 1e-3
        return refit(row).left_out(x[[row]]) if is_needed else kept.left_out(whitened[[row]])

    whitened: Any = exact(x) @ whole.whitener if isinstance(whole, Lda) else None
    return np.vstack([posterior(row) for row, code in enumerate(codes) if whole.counts[code] > 1])


def _distances(points: Any, centres: Any) -> Any:
    return ((points[:, None] - centres) ** 2).sum(axis=2)


def _normalised(logs: Any) -> Any:
    weights = _exp(logs - logs.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)
