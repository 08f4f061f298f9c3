"""Quadratic discriminant analysis."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg.lapack import dtrtri
from scipy.special import digamma, poch

from bdt._data import checks
from bdt._data.blocks import serial_blas
from bdt._data.checks import Floats, Integers
from bdt._data.levels import Prior, log_prior
from bdt._data.moments import Moments
from bdt._data.sample import Summary
from bdt._errors import BdtError
from bdt.discriminant._fit import Fit, common_fields
from bdt.discriminant._prediction import Prediction, decide
from bdt.discriminant._training import ESTIMATORS, refuse_empty_classes, summarise
from bdt.r._random import RRandom
from bdt.theory._covariance import class_roots
from bdt.theory._gaussians import Gaussians
from bdt.theory._rule import GaussianRule, rule_from_roots

_PREDICTION_METHODS = ("plug-in", "predictive", "debiased", "student-t")


@dataclass(frozen=True, eq=False, repr=False)
class QdaFit(Fit):
    """The result of `qda`. It prints as R prints it. R: an object of class ``"qda"``.

    `prior`, `counts` and `means` are pandas objects if the data had column names, and arrays otherwise.

    Attributes
    ----------
    levels : tuple of K labels
    prior, counts : shape (K,)
    means : shape (K, p)
    scaling : ndarray of shape (p, p, K)
    ldet : ndarray of shape (K,)
    method : {"moment", "mle"}
    n_dropped : int
        Rows that a formula dropped as incomplete.
    """

    _function = "qda"

    _whiteners: Floats

    @property
    def scaling(self) -> Floats:
        """``scaling[:, :, k]`` is upper triangular and whitens class k; shape (p, p, K)."""
        return np.moveaxis(self._whiteners, 0, -1)

    @property
    def ldet(self) -> Floats:
        """The log determinant of each class's covariance; shape (K,)."""
        return log_determinants(self._whiteners)

    @cached_property
    def rule(self) -> GaussianRule:
        """The Gaussian rule with each class's mean and covariance, on the fit's own variables."""
        roots = invert_triangles(self._whiteners)
        return rule_from_roots(self._means, roots, self._prior, self.levels, self.variables, self._whiteners)

    @serial_blas
    def predict(
        self, newdata: Any, prior: Prior = None, *, method: str = "plug-in", rng: RRandom | None = None
    ) -> Prediction:
        """Classify rows. R: ``predict(fit, newdata)``.

        Parameters
        ----------
        newdata : array or DataFrame of shape (n, p)
            Columns are matched by name if the fit and `newdata` both have names.
        prior : array of shape (K,) or mapping by label, optional
            The fit's by default.
        method : {"plug-in", "predictive", "debiased", "student-t"}
            The first three as MASS computes them. Its "predictive" lacks the Student-t's normalising
            constant, which matters when classes differ in size; "student-t" is the exact posterior
            predictive density under Jeffreys's prior.
        rng : RRandom, optional
            Break near ties with the draws that R makes. Without it, ties go to the first class.

        Returns
        -------
        Prediction
            With no scores.
        """
        method = checks.one_of(method, "method", _PREDICTION_METHODS)
        score_classes = self._scorer(log_prior(self._prior_in_force(prior)) - self.ldet / 2, method)
        table = self._predictors.read(newdata, "newdata")
        return decide(table, lambda rows: score_classes(table.rows(rows)), self.levels, self._all_levels, rng)

    def _scorer(self, offsets: Floats, method: str) -> Callable[[Floats], Floats]:
        """How `method` turns points into log scores."""
        n, p = self._counts.astype(float), self._predictors.count
        gaussians = Gaussians(self._means, self._whiteners, offsets)
        if method == "plug-in":
            return gaussians.log_scores
        if method == "debiased":
            whiteners = self._whiteners * np.sqrt((n - p) / (n - 1))[:, None, None]
            return Gaussians(
                self._means, whiteners, offsets + p / (2 * n) - self._log_det_bias() / 2
            ).log_scores
        if method == "predictive":
            log_scale = np.log(n + 1)
        else:
            log_scale = np.log(covariance_divisors(self._counts, self.method) * (n + 1) / n)
            # Γ(n/2) / Γ((n-p)/2), half a step at a time: two log-gammas would cancel in large classes.
            offsets = offsets + np.log(poch((n[:, None] - np.arange(1, p + 1)) / 2, 0.5)).sum(axis=1)
        offsets = offsets - p / 2 * log_scale

        @np.errstate(invalid="ignore")
        def heavy_tailed(points: Floats) -> Floats:
            spread = np.logaddexp(0, gaussians.log_distances(points) - log_scale[:, None])
            return np.asarray(offsets[:, None] - n[:, None] / 2 * spread)

        return heavy_tailed

    def _log_det_bias(self) -> Floats:
        """MASS sums its digammas up to the number of classes, where theory has the number of variables."""
        n, classes = self._counts, len(self.levels)
        if n.min() <= classes:
            raise BdtError(
                f"MASS's debiased rule needs more rows in each class than there are classes, and class "
                f"{self.levels[n.argmin()]!r} has {n.min()}. Use another method."
            )
        digammas = digamma((n[:, None] - np.arange(1, classes + 1)) / 2).sum(axis=1)
        return np.asarray(self._predictors.count * np.log((n - 1) / 2) - digammas)


def qda(
    x: Any, grouping: Any = None, prior: Prior = None, method: str = "moment", *, data: Any = None
) -> QdaFit:
    """Fit a quadratic discriminant analysis: a Gaussian for each class. R: ``MASS::qda``.

    Parameters
    ----------
    x : array or DataFrame of shape (n, p), formula, or iterable of chunks
        As for `lda`. Every class needs more than p rows.
    grouping : array of shape (n,)
    prior : array of shape (K,) or mapping by label, optional
        The classes' shares of the rows by default.
    method : {"moment", "mle"}
        Divide each class's scatter by its size less one, or by its size.
    data : DataFrame, Dask DataFrame or iterable of DataFrames
        For a formula. Incomplete rows are dropped, with a warning that counts them.

    Returns
    -------
    QdaFit
    """
    method = checks.one_of(method, "method", ESTIMATORS)
    summary = summarise(x, grouping, data)
    with serial_blas:
        whiteners = class_whiteners(summary, method)
        divisors = covariance_divisors(summary.counts, method)
        for whitener, moments, divisor in zip(whiteners, summary.moments, divisors, strict=True):
            whitener *= _householder_signs(moments, whitener / np.sqrt(divisor))
    return QdaFit(**common_fields(summary, prior, method), _whiteners=whiteners + 0.0)


def covariance_divisors(counts: Integers, method: str) -> Integers:
    return counts - 1 if method == "moment" else counts


def class_whiteners(summary: Summary, method: str) -> Floats:
    """Whiten each class, with MASS's refusals."""
    refuse_empty_classes(summary)
    return invert_triangles(class_roots(summary, covariance_divisors(summary.counts, method)))


def invert_triangles(triangles: Floats) -> Floats:
    return np.array([dtrtri(triangle)[0] for triangle in triangles])


def log_determinants(whiteners: Floats) -> Floats:
    return np.asarray(-2 * np.log(np.abs(np.diagonal(whiteners, axis1=1, axis2=2))).sum(axis=1))


def _householder_signs(moments: Moments, inverse_root: Floats) -> Floats:
    """The signs that turn our triangular factor into the one that R gets by Householder reflections.

    Each reflection points away from its pivot, and the pivots are those of an LU factorisation of the
    top of Q, with the signs taken off its diagonal. So the first p rows of a class are enough.
    """
    top = ((moments.first_rows - moments.origin) - moments.offset) @ inverse_root
    signs = np.empty(len(top))
    for j in range(len(top)):
        top[j, j:] -= top[j, :j] @ top[:j, j:]
        signs[j] = -np.copysign(1, top[j, j] or inverse_root[j, j])
        top[j + 1 :, j] = (top[j + 1 :, j] - top[j + 1 :, :j] @ top[:j, j]) / (top[j, j] - signs[j])
    return signs
