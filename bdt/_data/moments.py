"""Compute each class's count, mean and scatter, which are all that a Gaussian fit needs.

The moments of separate rows can be merged. The scatter matrix is held as a triangular root R, with R'R = Σ (x
- mean)(x - mean)'. Cross-products square the condition number and roots do not, so merging and pooling keep
the digits that the data have.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from math import isfinite
from typing import Any

import numpy as np
import scipy

from bdt._data.blocks import map_in_order, row_blocks
from bdt._data.checks import Floats, Integers, Mask
from bdt._data.table import Table

# Cross-products lose about log10 of this many digits. Past it, a second pass gets them back.
_ONE_PASS_CONDITION = 100
_ROWS_FOR_ORIGIN = 63
_FEW_ROWS = 256
# R's qr: a column is dependent if those before it leave less than this share of its length.
RANK_TOLERANCE = 1e-7


class NotFiniteError(ArithmeticError):
    """The rows hold NaN or an infinity, or their squares overflow."""


@dataclass(frozen=True)
class Moments:
    """These are the moments of one class.

    The mean is `origin + offset`. The two are kept apart so that distance from zero costs no digits.
    """

    count: int
    origin: Floats
    offset: Floats
    root: Floats
    first_rows: Floats  # the first p; they decide the signs of R's QR factor

    @property
    def mean(self) -> Floats:
        return self.origin + self.offset

    def merge(self, later: "Moments") -> "Moments":
        """Return the moments of both sets of rows together."""
        count = self.count + later.count
        gap = (later.origin - self.origin) + (later.offset - self.offset)
        between = np.sqrt(self.count * later.count / count) * gap
        return Moments(
            count,
            self.origin,
            self.offset + gap * (later.count / count),
            stacked_root([self.root, later.root, between[None]]),
            np.vstack([self.first_rows, later.first_rows])[: len(gap)],
        )


@dataclass(frozen=True)
class PooledMoments:
    """This is what a fit keeps of its classes' moments.

    It is all that inference needs, and it holds no row.
    """

    counts: Integers  # (K,)
    means: Floats  # (K, p)
    root: Floats  # of the scatter within classes; (at most p, p)
    log_determinants: Floats | None  # of each class's scatter, or -inf if that is singular; (K,)

    @property
    def centre(self) -> Floats:
        return np.asarray(self.counts @ self.means / self.counts.sum())

    @property
    def between_root(self) -> Floats:
        """Return a root of the scatter between classes; shape (K, p)."""
        # From the first mean, so that distance from zero costs no more digits.
        offsets = self.means - self.means[0]
        deviations = offsets - self.counts @ offsets / self.counts.sum()
        return np.asarray(np.sqrt(self.counts)[:, None] * deviations)


def first_dependent(root: Floats) -> int | None:
    """Find the first column that is constant or a combination of those before it, if there is one."""
    left_over = np.abs(root.diagonal())
    is_dependent = left_over <= RANK_TOLERANCE * np.sqrt(np.einsum("ij,ij->j", root, root))[: len(left_over)]
    if is_dependent.any():
        return int(is_dependent.argmax())
    return len(left_over) if len(left_over) < root.shape[1] else None


def log_determinant(root: Floats) -> float:
    """Return the log determinant of the matrix whose triangular root this is, or -inf if it is singular."""
    return float(2 * np.log(np.abs(root.diagonal())).sum()) if first_dependent(root) is None else -np.inf


@np.errstate(divide="ignore")
def log_determinants(roots: list[Floats]) -> Floats:
    """Return the `log_determinant` of each root, in one call if all are square and small."""
    if any(len(root) < root.shape[1] for root in roots) or roots[0].size > _FEW_ROWS:
        return np.array([log_determinant(root) for root in roots])
    stack = np.array(roots)
    left_over = np.abs(stack.diagonal(axis1=1, axis2=2))
    left_over *= left_over > RANK_TOLERANCE * np.sqrt(np.einsum("kij,kij->kj", stack, stack))
    return np.asarray(2 * np.log(left_over).sum(axis=1))


def stacked_root(roots: Iterable[Floats]) -> Floats:
    """Return the triangular root of a sum of scatter matrices, with no more rows than columns."""
    stack = np.concatenate(list(roots))
    # With the largest rows first, an outlier's rounding does not swamp the other rows.
    sizes = np.abs(stack)
    sizes /= -sizes.max(axis=0, initial=1e-300)
    order = sizes.min(axis=1).argsort(kind="stable")
    # LAPACK itself, because numpy's wrapper takes longer than a small class does.
    factored = scipy.linalg.lapack.dgeqrf(stack.take(order, axis=0), lwork=64 * stack.shape[1])[0][
        : stack.shape[1]
    ]
    return np.where(_upper(*factored.shape), factored, 0.0)


@lru_cache(maxsize=8)
def _upper(rows: int, columns: int) -> Mask:
    return np.arange(rows)[:, None] <= np.arange(columns)


@np.errstate(all="ignore")
def class_moments(table: Table, members: list[Integers]) -> list[Moments]:
    """Take the moments of each set of rows. No set may be empty."""
    large = [k for k, rows in enumerate(members) if len(rows) > max(_FEW_ROWS, 2 * table.width)]
    if not large:
        return [_by_householder(table.rows(rows)) for rows in members]
    origins = {k: _origin(table.rows(_spaced(members[k]))) for k in large}
    first_pass = _cross_products(table, members, origins, dict.fromkeys(large))
    factors = {k: _Factors(scatter) for k, (_, scatter) in first_pass.items()}
    whiteners = {k: factor.whitener for k, factor in factors.items() if factor.whitener is not None}
    second_pass = _cross_products(table, members, origins, {**whiteners})

    moments = []
    for k, rows in enumerate(members):
        if k in first_pass:
            root = factors[k].refined_root(second_pass[k][1]) if k in second_pass else factors[k].root
            moments.append(
                Moments(len(rows), origins[k], first_pass[k][0], root, table.rows(rows[: table.width]))
            )
        else:
            moments.append(_by_householder(table.rows(rows)))
    return moments


def _spaced(rows: Any) -> Any:
    return rows[:: max(1, len(rows) // _ROWS_FOR_ORIGIN)]


def _origin(sample: Floats) -> Floats:
    """Choose a middling value of each column.

    Being one of the data, it makes a constant column exactly zero.
    """
    return np.array(np.sort(sample, axis=0)[len(sample) // 2])


def _by_householder(block: Floats) -> Moments:
    origin = _origin(_spaced(block))
    shifted = block - origin
    _require_finite(float(np.vdot(shifted, shifted)))
    offset = shifted.sum(axis=0) / len(block)
    return Moments(
        len(block), origin, offset, stacked_root([shifted - offset]), block[: block.shape[1]].copy()
    )


def _cross_products(
    table: Table, members: list[Integers], origins: dict[int, Floats], whiteners: dict[int, Floats | None]
) -> dict[int, tuple[Floats, Floats]]:
    """Return the mean and scatter of (x - origin) @ whitener, for each class that is in `whiteners`."""
    if not whiteners:
        return {}
    tasks = [
        (k, members[k][part]) for k in whiteners for part in row_blocks(len(members[k]), table.width // 2)
    ]

    # Tasks on the same stretch of memory run together, so that it is fetched once.
    tasks.sort(key=lambda task: task[1][0])

    def block_sums(task: tuple[int, Integers]) -> tuple[Floats, Floats]:
        k, rows = task
        block, whitener = table.rows(rows), whiteners[k]
        with np.errstate(all="ignore"):
            block -= origins[k]
            if whitener is not None:
                block = block @ whitener
            return np.ones(len(block)) @ block, block.T @ block

    sums = {k: np.zeros(table.width) for k in whiteners}
    products = {k: np.zeros((table.width, table.width)) for k in whiteners}
    for (block_sum, block_products), (k, _) in zip(map_in_order(block_sums, tasks), tasks, strict=True):
        _require_finite(np.trace(block_products))
        sums[k] += block_sum
        products[k] += block_products
    means = {k: total / len(members[k]) for k, total in sums.items()}
    return {k: (mean, products[k] - np.outer(sums[k], mean)) for k, mean in means.items()}


class _Factors:
    """This holds a root of a first pass's scatter and, if that is too rough, a second pass's whitener."""

    def __init__(self, scatter: Floats) -> None:
        lengths = np.sqrt(np.maximum(np.diag(scatter), 0))
        divisors = np.where(lengths > 0, lengths, 1)
        correlation = scatter / np.outer(divisors, divisors)
        values = np.linalg.eigvalsh(correlation)
        self.whitener: Floats | None = None
        if values[-1] < _ONE_PASS_CONDITION * values[0]:
            self.root: Floats = np.linalg.cholesky(correlation).T * lengths
            return
        values, vectors = np.linalg.eigh(correlation)
        spreads = np.sqrt(np.maximum(values, len(values) * np.finfo(float).eps))
        self.root = (vectors * spreads).T * lengths
        self.whitener = vectors / spreads / divisors[:, None]

    def refined_root(self, whitened_scatter: Floats) -> Floats:
        values, vectors = np.linalg.eigh(whitened_scatter)
        return stacked_root([(vectors * np.sqrt(np.maximum(values, 0))).T @ self.root])


def _require_finite(value: float) -> None:
    if not isfinite(value):
        raise NotFiniteError
