"""Compute many Gaussian fits at once.

A fit needs only class moments. Those of a resample are the whole sample's less those of its held-out rows,
and numpy factors a stack of covariances in one call. Sums of products lose digits that the roots of a single
fit keep, so each result comes with a mask of those that are unsound, and have to be refitted plainly.

The axes are B labellings, R resamples, K classes, m rows and p variables.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from bdt._data import Floats, Integers, Mask, Table, class_moments, log_prior, map_in_order
from bdt.discriminant import Covariances, Model
from bdt.evaluation._resamples import Resample
from bdt.theory import DEFAULT_TOL, posteriors

# The values in the largest array of one step. A step holds about ten such arrays, so 20 MB.
STEP_VALUES = 2**18
# Rounding in a covariance may grow by this much in its inverse, which leaves 12 digits.
_MOST_GROWTH = 1e4


@dataclass(frozen=True)
class _Sums:
    counts: Floats  # (B, R, K)
    totals: Floats  # (B, R, K, p)
    products: Floats  # (B, R, K, p, p), or (1, R, 1, p, p) if the classes are pooled

    def plus(self, other: "_Sums", sign: int = 1) -> Self:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return type(self)(*(own + sign * theirs for own, theirs in pairs))


class Stacks:
    """This holds a table's rows, in coordinates in which their products lose the fewest digits."""

    def __init__(self, table: Table, classes: int, covariances: Covariances) -> None:
        self._table, self._classes, self._covariances = table, classes, covariances
        whole = class_moments(table, [np.arange(table.height)])[0]
        self._centre, self._basis, self._most_precision = whole.mean, np.eye(table.width), np.inf
        if covariances.are_plain:
            root = whole.root / np.sqrt(table.height)
            spreads = np.linalg.norm(root, axis=0)
            is_full = table.width < table.height and spreads.all()
            least = min(spreads.min(), np.linalg.svd(root / spreads)[1][-1]) if is_full else 0.0
            # Short of this, no variable or direction comes near the size at which lda would drop it.
            self._most_precision = (least / (2 * DEFAULT_TOL)) ** 2
            self._basis = np.linalg.inv(root) if self.is_usable else self._basis

    @property
    def is_usable(self) -> bool:
        """Tell whether any fit could be sound. Whitened classes have precisions that sum to p or more."""
        return bool(self._most_precision > self._table.width)

    def values_in_a_step(self, rows: int) -> int:
        """Count the numbers that are held at once for one labelling, model and resample."""
        p, classes = self._table.width, self._classes
        return (rows + p) * (max(p, classes) if self._covariances.are_pooled else p * classes)

    def whole_sums(self, labellings: Integers) -> _Sums:
        n, step = (
            self._table.height,
            max(256, STEP_VALUES // (len(labellings) * max(self._table.width, self._classes))),
        )

        def of_block(start: int) -> _Sums:
            block = slice(start, start + step)
            return self._sums(self._points(block)[None], labellings[:, None, block])

        parts = map_in_order(of_block, range(0, n, step))
        total = next(parts)
        for part in parts:
            total = total.plus(part)
        return total

    @np.errstate(all="ignore")
    def held_out(
        self,
        models: Sequence[Model],
        labellings: Integers,
        whole: _Sums,
        resamples: Sequence[Resample],
        prior: Floats | None,
        scales: bool,
    ) -> tuple[Floats, Mask]:
        """Return posteriors of shape (models, B, R, K, m), and the unsound fits' mask, (models, B, R).

        With no `prior`, of shape (B, K), each fit has its own shares. `scales` standardizes each fit's rows.
        """
        points, labels = self._padded(labellings, [resample.held_out for resample in resamples])
        if resamples[0].drawn is None:
            gross, sums = whole, whole.plus(self._sums(points, labels), -1)
        else:
            gross = sums = self._sums(*self._padded(labellings, [resample.kept(0) for resample in resamples]))
        counts, (means, scatters), sizes = sums.counts, self._moments(sums), gross.products
        columns = points.mT
        if scales and not self._covariances.are_plain:
            units = self._spreads(sums)
            squares = units[..., :, None] * units[..., None, :]
            means, scatters, sizes, columns = (
                means / units,
                scatters / squares,
                sizes / squares,
                columns / units.mT,
            )
        log_weights = log_prior(counts if prior is None else prior[:, None])[..., None]
        covariances, sizes = (
            np.array([self._covariances.of(counts, stack, **model.options) for model in models])
            for stack in (scatters, sizes)
        )
        whiteners, unsound = self._whiteners(covariances, sizes)
        if self._covariances.are_pooled:
            centres = means @ whiteners[..., 0, :, :]
            scores = centres @ whiteners[..., 0, :, :].mT @ columns
            scores += log_weights - np.square(centres).sum(axis=-1, keepdims=True) / 2
        else:
            scores = log_weights + _log_volumes(whiteners) - _distances(columns, means, whiteners) / 2
        posteriors(np.moveaxis(scores, -2, 0))
        return scores, unsound | (counts < 1).any(axis=-1)

    @np.errstate(all="ignore")
    def each_left_out(self, labellings: Integers, prior: Floats) -> tuple[Floats, Mask]:
        """Return leave-one-out posteriors of shape (B, K, n), and the unsound labellings' mask, (B,).

        The Sherman-Morrison formula takes each row out of its covariance.
        """
        points, p = self._points(slice(None)), self._table.width
        sums = self._sums(points[None], labellings[:, None])
        means, scatters = (moment[:, 0] for moment in self._moments(sums))
        counts, own = sums.counts[:, 0], labellings[:, None]
        whiteners, unsound = self._whiteners(scatters, sums.products[:, 0])
        if self._covariances.are_pooled:
            centres, columns = means @ whiteners[:, 0], whiteners[:, 0].mT @ points.T
            lengths = np.square(centres).sum(axis=-1, keepdims=True)
            distances = np.einsum("bij,bij->bj", columns, columns)[:, None] - 2 * centres @ columns + lengths
        else:
            distances = _distances(points.T, means, whiteners)
        is_own = (own == np.arange(self._classes)[:, None]).astype(float)
        own_distance = np.einsum("bkn,bkn->bn", distances, is_own)[:, None]
        inflation = (counts / (counts - 1))[:, None] @ is_own
        left = 1 - inflation * own_distance  # one less the leverage
        own_distance_without = inflation**2 * own_distance / left
        if self._covariances.are_pooled:
            separations = (lengths + lengths.mT - 2 * centres @ centres.mT) @ is_own
            distances += np.square(distances + own_distance - separations) * (inflation / (4 * left))
            degrees = self._table.height - 1 - self._classes
            scores = (distances + is_own * (own_distance_without - distances)) * (-degrees / 2)
        else:
            degrees = counts[..., None] - 1 - is_own
            log_volumes = _log_volumes(whiteners) + (p * np.log(degrees) - is_own * np.log(left)) / 2
            scores = log_volumes - degrees * (distances + is_own * (own_distance_without - distances)) / 2
        scores += log_prior(prior)[..., None]
        posteriors(np.moveaxis(scores, 1, 0))
        return scores, unsound | ~(left.min(axis=(1, 2)) > 0.01)

    def _points(self, rows: slice | Integers) -> Floats:
        return np.asarray((self._table.rows(rows) - self._centre) @ self._basis)

    def _padded(self, labellings: Integers, sets: list[Integers]) -> tuple[Floats, Integers]:
        """Pad sets of rows to one length, as points of shape (R, m, p) and labels of shape (B, R, m).

        A filler is zero, and is in no class.
        """
        lengths = np.array([len(rows) for rows in sets])
        is_filler = np.arange(lengths.max()) >= lengths[:, None]
        rows = np.zeros(is_filler.shape, np.intp)
        rows[~is_filler] = np.concatenate(sets)
        points, labels = self._points(rows.ravel()).reshape(*rows.shape, -1), labellings[:, rows]
        points[is_filler], labels[:, is_filler] = 0, -1
        return points, labels

    def _sums(self, points: Floats, labels: Integers) -> _Sums:
        members = (labels[..., None, :] == np.arange(self._classes)[:, None]).astype(float)
        if self._covariances.are_pooled:
            products = (points.mT @ points)[None, :, None]
        else:
            by_class = [(points.mT * members[..., k, None, :]) @ points for k in range(self._classes)]
            products = np.stack(by_class, axis=2)
        return _Sums(members.sum(axis=-1), members @ points, products)

    def _moments(self, sums: _Sums) -> tuple[Floats, Floats]:
        """Return the means and the scatter matrices."""
        means = sums.totals / sums.counts[..., None]
        if self._covariances.are_pooled:
            return means, sums.products - (means.mT @ sums.totals)[:, :, None]
        return means, sums.products - means[..., :, None] * sums.totals[..., None, :]

    @staticmethod
    def _spreads(sums: _Sums) -> Floats:
        """Return each variable's standard deviation over all the fitted rows; shape (B, R, 1, p)."""
        count, total = sums.counts.sum(axis=-1)[..., None, None], sums.totals.sum(axis=-2, keepdims=True)
        squares = np.diagonal(sums.products, axis1=-2, axis2=-1).sum(axis=-2, keepdims=True)
        return np.asarray(np.sqrt((squares - total**2 / count) / (count - 1)))

    def _whiteners(self, matrices: Floats, sizes: Floats) -> tuple[Floats, Mask]:
        """Return the whiteners of a stack of covariances, and a mask of those that lost too many digits.

        `sizes` are the same matrices before anything was subtracted, which their rounding goes by.
        """
        sizes, identity = np.diagonal(sizes, axis1=-2, axis2=-1), np.eye(matrices.shape[-1])
        is_singular = np.asarray(~np.isfinite(matrices).all(axis=(-2, -1)) | ~(sizes > 0).all(axis=-1))
        matrices = np.where(is_singular[..., None, None], identity, matrices)
        try:
            roots = np.linalg.cholesky(matrices)
        except np.linalg.LinAlgError:  # it does not say which one failed
            scaled = np.nan_to_num(matrices / np.sqrt(sizes[..., :, None] * sizes[..., None, :]), posinf=0)
            is_singular |= np.linalg.eigvalsh(scaled)[..., 0] < 1 / _MOST_GROWTH
            roots = np.linalg.cholesky(np.where(is_singular[..., None, None], identity, matrices))
        whiteners = np.linalg.inv(roots).mT
        growth = np.einsum(
            "...ij,...ij,...i->...", whiteners, whiteners, np.broadcast_to(sizes, whiteners.shape[:-1])
        )
        return whiteners, (is_singular | ~(growth < min(_MOST_GROWTH, self._most_precision))).any(axis=-1)


def _log_volumes(whiteners: Floats) -> Floats:
    return np.asarray(np.log(np.diagonal(whiteners, axis1=-2, axis2=-1)).sum(axis=-1, keepdims=True))


def _distances(columns: Floats, means: Floats, whiteners: Floats) -> Floats:
    """Return the squared distances of points of shape (..., p, m) from each class; shape (..., K, m)."""
    whitened = whiteners.mT @ (columns[..., None, :, :] - means[..., None])
    return np.asarray(np.einsum("...ij,...ij->...j", whitened, whitened))
