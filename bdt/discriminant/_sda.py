"""Fit a shrinkage discriminant analysis, which is an lda for more variables than rows.

Three estimates are each shrunk by the amount that minimises their mean squared error: the correlations
towards 0 (Schäfer and Strimmer, 2005), the variances towards their median (Opgen-Rhein and Strimmer, 2007),
and the classes' shares towards equal (Hausser and Strimmer, 2009).
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bdt._data import (
    Data,
    Floats,
    Integers,
    Prior,
    Sample,
    Summary,
    log_prior,
    row_blocks,
    serial_blas,
    variable_names,
)
from bdt._errors import BdtError, warn
from bdt.discriminant._fit import Fit, common_fields
from bdt.discriminant._model import InR, Model
from bdt.discriminant._prediction import Scorer
from bdt.discriminant._training import require_two_classes
from bdt.formula import checked_summary, training
from bdt.r import format_named
from bdt.theory import squared_distances

_INTENSITIES = ["lambda", "lambda.var", "lambda.freqs"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SdaFit(Fit):
    """This is the result of `sda`. R: an object of class ``"sda"``.

    Attributes
    ----------
    levels : tuple of K labels
    prior, counts : shape (K,)
        Unless one was given, `prior` is the shrunken shares. R: ``freqs``.
    means : shape (K, p)
    regularization : Series of shape (3,)
        How far the correlations, the variances and the shares were shrunk, from 0 to 1.
    alpha, beta : shapes (K,) and (K, p)
        Class k has the log posterior ``alpha[k] + beta[k] @ x``, up to a constant.
    n_dropped : int
    """

    _name = "sda"
    _stored = {"_intensities": ("3",), "_centre": ("p",), "_spreads": ("p",), "_beta": ("K", "p")}

    _intensities: Floats
    _centre: Floats
    _spreads: Floats  # the shrunken standard deviations
    _beta: Floats

    @property
    def regularization(self) -> pd.Series:
        return pd.Series(self._intensities, index=_INTENSITIES, copy=True)

    @property
    def alpha(self) -> pd.Series | Floats:
        return self._by_class(self._offsets(self._prior) - self._beta @ self._centre)

    @property
    def beta(self) -> pd.DataFrame | Floats:
        return self._labelled(self._beta, self.levels, self.variables)

    def _offsets(self, prior: Floats) -> Floats:
        """Return the log scores at the centre."""
        return np.asarray(
            log_prior(prior) - np.einsum("kj,kj->k", self._beta, self._means - self._centre) / 2
        )

    def _scorer(self, prior: Floats) -> Scorer:
        offsets = self._offsets(prior)[:, None]

        @np.errstate(all="ignore")
        def log_scores(points: Floats) -> Floats:
            scores: Floats = self._beta @ (points - self._centre).T + offsets
            scores[:, ~np.isfinite(points).all(axis=1)] = np.nan
            return scores

        return Scorer(log_scores)

    def _distances(self, points: Floats) -> Floats:
        whitened = (self._whiten((rows - self._centre) / self._spreads) for rows in (points, self._means))
        return squared_distances(*whitened)

    def _degrees_of_freedom(self) -> tuple[int, Integers]:
        return self._predictors.count, np.full(len(self.levels), self._counts.sum() - len(self.levels))

    def _marginal(self, columns: Integers) -> Fit:
        narrow, centre, spreads = self._narrowed(columns), self._centre[columns], self._spreads[columns]
        if narrow._moments is None:
            raise self._no_covariance("marginalizing")
        solve = _Correlations(narrow._moments.root).power(-1, self._intensities[0])
        beta = solve((narrow._means - centre) / spreads) / spreads
        return replace(narrow, _centre=centre, _spreads=spreads, _beta=beta)

    @cached_property
    def _whiten(self) -> Callable[[Floats], Floats]:
        if self._moments is None:
            raise self._no_covariance("a distance")
        return _Correlations(self._moments.root).power(-0.5, self._intensities[0])

    def _parts_as_in_r(self) -> dict[str, Any]:
        return {
            "regularization": self.regularization,
            "freqs": self.prior,
            "alpha": self.alpha,
            "beta": self.beta,
        }

    def _printed_blocks(self) -> dict[str, str]:
        blocks = super()._printed_blocks()
        return blocks | {"Shrinkage intensities": format_named(_INTENSITIES, self._intensities)}


def sda(
    x: Data | None = None,
    grouping: Data | None = None,
    data: Data | None = None,
    *,
    prior: Prior = None,
    formula: str | None = None,
    subset: ArrayLike | None = None,
) -> SdaFit:
    """Fit a linear discriminant with shrinkage, which needs no p × p matrix if n < p. R: ``sda::sda``.

    Parameters
    ----------
    x : array or DataFrame of shape (n, p), or formula
    grouping : array of shape (n,)
    data, formula, subset
        As for `lda`, in memory.
    prior : array of shape (K,) or mapping by label, optional
        By default, the classes' shares, shrunk towards equal.

    Returns
    -------
    SdaFit

    Examples
    --------
    >>> bdt.sda("Species ~ .", data=bdt.iris()).regularization.round(3).tolist()
    [0.033, 0.073, 1.0]
    """
    return _fit(training(x, grouping, data, formula, subset).in_memory("sda").sample(), prior)


@serial_blas
def _fit(sample: Sample, prior: Prior) -> SdaFit:
    summary = checked_summary(sample.summary())
    require_two_classes(summary, "sda")
    n, classes, root = int(summary.counts.sum()), len(summary.labels), summary.pooled.root
    squares = np.einsum("ij,ij->j", root, root)
    if (flat := np.flatnonzero(squares == 0)).size:
        names = variable_names(summary.predictors.names, flat)
        if np.median(squares) == 0:
            raise BdtError(f"Most variables are constant within classes: {names}. Drop them.")
        warn(f"Variable {names} is constant within classes, so its variance comes from the others alone.")
    correlations = _Correlations(root)
    fourth_powers, products = _fourth_moments(sample, summary, np.sqrt(np.where(squares > 0, squares, 1)))
    target, off_diagonal = np.median(squares), correlations.sum_of_squares()
    # Each is the sampling variance of the estimates, over their squared distance from the target.
    intensities = [
        _ratio((n * products - off_diagonal) / (n - 1), off_diagonal),
        _ratio(squares**2 @ (n * fourth_powers - 1) / (n - 1), np.square(squares - target).sum()),
        _ratio(
            summary.shares @ (1 - summary.shares) / (n - 1), np.square(summary.shares - 1 / classes).sum()
        ),
    ]
    spreads = np.sqrt((intensities[1] * target + (1 - intensities[1]) * squares) / (n - classes))
    shares = intensities[2] / classes + (1 - intensities[2]) * summary.shares
    centre = shares @ summary.means
    beta = correlations.power(-1, intensities[0])((summary.means - centre) / spreads) / spreads
    common = common_fields(summary, sample, prior)
    if prior is None:
        common["_prior"] = shares
    return SdaFit(
        **common,
        _moments=summary.pooled,
        _intensities=np.array(intensities),
        _centre=centre,
        _spreads=spreads,
        _beta=beta,
    )


def _ratio(variance: Floats | float, squared_distance: float) -> float:
    return float(np.clip(variance / squared_distance, 0, 1)) if squared_distance > 0 else 1.0


def _fourth_moments(sample: Sample, summary: Summary, lengths: Floats) -> tuple[Floats, float]:
    """Return each column's Σ z⁴, and Σ z_j² z_l² over all j ≠ l, for residuals z of unit length."""
    fourth_powers, products = np.zeros(len(lengths)), 0.0
    for members, moments in zip(sample.members.values(), summary.moments, strict=True):
        for part in row_blocks(len(members), len(lengths)):
            squares = np.square(
                (sample.table.rows(members[part]) - moments.origin - moments.offset) / lengths
            )
            fourth_powers += np.einsum("ij,ij->j", squares, squares)
            products += 2 * np.einsum("ij,ij->", squares[:, 1:], np.cumsum(squares[:, :-1], axis=1))
    return fourth_powers, products


class _Correlations:
    """This holds the residuals' correlation matrix by its eigenvectors, which are no more than rows."""

    def __init__(self, scatter_root: Floats) -> None:
        lengths = np.linalg.norm(scatter_root, axis=0)
        self._varies = lengths > 0
        self._root = scatter_root / np.where(self._varies, lengths, 1)
        self._vectors, sizes, _ = np.linalg.svd(self._root.T, full_matrices=False)
        self._values = sizes**2

    def sum_of_squares(self) -> float:
        """Return the sum of the squared entries off the diagonal."""
        if len(self._root) < self._root.shape[1]:
            return float(self._values @ self._values - self._varies.sum())
        return float(2 * np.square(np.triu(self._root.T @ self._root, 1)).sum())

    def power(self, exponent: float, intensity: float) -> Callable[[Floats], Floats]:
        """Return a function that multiplies rows by a power of λ I + (1 - λ) R.

        A constant variable is taken to be correlated with no other.
        """
        values = intensity + (1 - intensity) * self._values
        # With no shrinkage, a direction without variance is left out, as by a pseudo-inverse.
        is_present = values > len(self._vectors) * np.finfo(float).eps * values[0]
        weights = np.where(is_present, values, np.inf) ** exponent
        elsewhere = intensity**exponent if intensity > 0 and len(values) < len(self._vectors) else 0.0

        def multiply(rows: Floats) -> Floats:
            product = elsewhere * rows + (rows @ self._vectors * (weights - elsewhere)) @ self._vectors.T
            return np.where(self._varies, product, rows)

        return multiply


SDA = Model(
    "sda",
    SdaFit,
    _fit,
    InR(
        "sda",
        fit="sda(x, classes, verbose = FALSE)",
        # Its own predict rounds the posteriors.
        posterior="t(apply(fit$beta %*% t(x[rows, , drop = FALSE]) + fit$alpha + log(prior / fit$freqs), 2, "
        "function(score) prop.table(exp(score - max(score)))))",
        parts={name: (f"fit${name}", attrgetter(name)) for name in ("regularization", "beta")},
    ),
    is_tried_unasked=True,
)
