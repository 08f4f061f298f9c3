"""Linear discriminant analysis."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import fsum
from typing import Any

import numpy as np

from bdt._data import checks
from bdt._data.blocks import serial_blas
from bdt._data.checks import Floats
from bdt._data.levels import Prior, log_prior
from bdt._data.sample import Summary
from bdt._data.table import variable_names
from bdt._errors import BdtError, listed, warn
from bdt.discriminant._fit import Fit, common_fields
from bdt.discriminant._prediction import Prediction, decide
from bdt.discriminant._training import ESTIMATORS, summarise
from bdt.r._printing import as_character, format_matrix, format_named
from bdt.r._random import RRandom
from bdt.theory._gaussians import Gaussians
from bdt.theory._rule import GaussianRule, rule_from_roots

DEFAULT_TOL = 1e-4
_PREDICTION_METHODS = ("plug-in", "predictive", "debiased")


@dataclass(frozen=True, eq=False, repr=False)
class LdaFit(Fit):
    """The result of `lda`. It prints as R prints it. R: an object of class ``"lda"``.

    Vectors and matrices are pandas objects if the data had column names, and arrays otherwise.

    Attributes
    ----------
    levels : tuple of K labels
        The classes that had rows, in the order of every other attribute.
    prior, counts : shape (K,)
    means : shape (K, p)
    scaling : shape (p, axes)
    svd : ndarray of shape (axes,)
        The ratio of between-class to within-class standard deviation on each axis.
    method : {"moment", "mle"}
    n_dropped : int
        Rows that a formula dropped as incomplete.
    """

    _function = "lda"

    svd: Floats
    _scaling: Floats
    _within_root: Floats
    _whitener: Floats

    @property
    def scaling(self) -> Any:
        """The discriminant axes, scaled to unit variance within classes; shape (p, axes)."""
        return self._labelled(self._scaling, self.variables, self._axis_names)

    @property
    def proportion_of_trace(self) -> Floats:
        """Each axis's share of the between-class variance; shape (axes,)."""
        return np.asarray(self.svd**2 / np.sum(self.svd**2))

    @property
    def canonical_correlations(self) -> Floats:
        """Each axis's correlation with the classes; shape (axes,). R: ``cancor``, at the default prior."""
        within, between = degrees_of_freedom(self._counts, self.method)
        eigenvalues = self.svd**2 * between / within
        return np.sqrt(eigenvalues / (1 + eigenvalues))

    @cached_property
    def rule(self) -> GaussianRule:
        """The Gaussian rule with the class means and pooled covariance, on the fit's own variables."""
        roots, whiteners = self._within_root[None], self._whitener[None]
        return rule_from_roots(self._means, roots, self._prior, self.levels, self.variables, whiteners)

    @serial_blas
    def predict(
        self,
        newdata: Any,
        prior: Prior = None,
        dimen: int | None = None,
        method: str = "plug-in",
        rng: RRandom | None = None,
    ) -> Prediction:
        """Classify rows and place them on the discriminant axes. R: ``predict(fit, newdata)``.

        Parameters
        ----------
        newdata : array or DataFrame of shape (n, p)
            Columns are matched by name if the fit and `newdata` both have names.
        prior : array of shape (K,) or mapping by label, optional
            The fit's by default. It also sets the origin of the scores.
        dimen : int, optional
            Use only the first axes. "predictive" uses them all, and trims only the scores.
        method : {"plug-in", "predictive", "debiased"}
            Each as MASS computes it.
        rng : RRandom, optional
            Break near ties with the draws that R makes. Without it, ties go to the first class.

        Returns
        -------
        Prediction
        """
        method = checks.one_of(method, "method", _PREDICTION_METHODS)
        weights, table = self._prior_in_force(prior), self._predictors.read(newdata, "newdata")
        shown = len(self.svd) if dimen is None else max(1, int(checks.number(dimen, "dimen", least=0)))
        names = self._axis_names[:shown]
        axes = self._scaling if method == "predictive" else self._scaling[:, :shown]
        centre = _weighted_centre(self._means, weights)
        score_classes = self._scorer((self._means - centre) @ axes, log_prior(weights), method)
        scores = np.empty((axes.shape[1], table.height))

        @np.errstate(all="ignore")
        def log_scores(rows: slice) -> Floats:
            block = axes.T @ (table.rows(rows) - centre).T
            if not np.isfinite(block.sum()):
                block[:, ~np.isfinite(block).all(axis=0)] = np.nan
            scores[:, rows] = block
            return score_classes(block.T)

        decided = decide(table, log_scores, self.levels, self._all_levels, rng)
        return Prediction(decided.labels, decided.posterior, table.labelled(scores[:shown].T, names))

    @property
    def _axis_names(self) -> list[str]:
        return [f"LD{axis + 1}" for axis in range(len(self.svd))]

    def _scorer(self, centres: Floats, log_weights: Floats, method: str) -> Callable[[Floats], Floats]:
        """How `method` turns discriminant coordinates into log scores."""
        counts, (classes, axes) = self._counts[:, None], centres.shape
        total, identity = int(self._counts.sum()), np.eye(axes)[None]
        if method == "plug-in":
            return Gaussians(centres, identity, log_weights).log_scores
        nearness = Gaussians(centres, identity, np.zeros(classes))
        freedom = total - classes
        if method == "debiased":
            offsets = log_weights[:, None] - axes / counts
            return lambda points: offsets + (freedom - axes - 1) / freedom * nearness.log_scores(points)
        shrinkage = np.log(counts / (counts + 1))
        offsets = log_weights[:, None] + self._predictors.count / 2 * shrinkage

        def predictive(points: Floats) -> Floats:
            # MASS stretches the points but not the class centres.
            spread = nearness.log_distances(points * np.sqrt(total / freedom)) + shrinkage - np.log(total)
            return np.asarray(offsets - (freedom + 1) / 2 * np.logaddexp(0, spread))

        return predictive

    def _printed_blocks(self) -> dict[str, str]:
        blocks = super()._printed_blocks()
        numbers = [f"[{row + 1},]" for row in range(self._predictors.count)]
        rows = [
            str(name) for name in self.variables or [number.rjust(len(numbers[-1])) for number in numbers]
        ]
        blocks["Coefficients of linear discriminants"] = format_matrix(rows, self._axis_names, self._scaling)
        if len(self.svd) > 1:
            blocks["Proportion of trace"] = format_named(self._axis_names, self.proportion_of_trace.round(4))
        return blocks


def lda(
    x: Any,
    grouping: Any = None,
    prior: Prior = None,
    method: str = "moment",
    tol: float = DEFAULT_TOL,
    *,
    data: Any = None,
) -> LdaFit:
    """Fit a linear discriminant analysis. R: ``MASS::lda``.

    The axes S make the within-class covariance the identity, S'WS = I, and diagonalise the
    prior-weighted covariance of the class means (Venables and Ripley, 2002, section 12.1).

    Parameters
    ----------
    x : array or DataFrame of shape (n, p), formula, or iterable of chunks
        A formula such as ``"Species ~ ."`` takes its columns from `data`. Chunks are pairs
        ``(x, grouping)``, read once. Dask arrays and data frames are reduced where they live.
    grouping : array of shape (n,)
        Text, numbers, booleans or a categorical, whose order is kept.
    prior : array of shape (K,) or mapping by label, optional
        The classes' shares of the rows by default.
    method : {"moment", "mle"}
        Divide the pooled scatter by n - K, or by n.
    tol : float
        A variable whose standard deviation within classes is below `tol` is refused. A standardised
        direction as small as that is dropped, and so is an axis that small beside the first.
    data : DataFrame, Dask DataFrame or iterable of DataFrames
        For a formula. Incomplete rows are dropped, with a warning that counts them.

    Returns
    -------
    LdaFit
    """
    method, tol = checks.one_of(method, "method", ESTIMATORS), checks.number(tol, "tol", least=0)
    return _fit(summarise(x, grouping, data), prior, method, tol)


def degrees_of_freedom(counts: checks.Integers, method: str) -> tuple[int, int]:
    """The divisors of the scatter within classes and between them."""
    total, classes = int(counts.sum()), len(counts)
    return (total - classes, classes - 1) if method == "moment" else (total, classes)


def checked_whitener(summary: Summary, method: str, tol: float) -> Floats:
    """Whiten the pooled covariance, with MASS's refusals and warnings."""
    if len(summary.labels) < 2:
        raise BdtError(f"lda needs two classes or more, but every row is in class {listed(summary.labels)}.")
    if summary.counts.max() == 1:
        raise BdtError("Every class has a single row, so nothing varies within classes. Check the labels.")
    if summary.empty_labels:
        warn(f"Class {listed(summary.empty_labels)} has no rows, and is left out of the fit.")
    spreads = np.linalg.norm(summary.pooled_root, axis=0) / np.sqrt(summary.counts.sum() - 1)
    if (flat := np.flatnonzero((spreads < tol) | (spreads == 0))).size:
        raise BdtError(
            f"Variable {variable_names(summary.predictors.names, flat)} is constant within classes: its "
            f"standard deviation there is below tol = {tol:g}. If it restates the classes, drop it; if "
            "its units are tiny, rescale it."
        )
    whitener = pseudo_whitener(summary.pooled_root, summary.counts, method, tol)
    if whitener.shape[1] == 0:
        raise BdtError(f"`tol` = {tol:g} leaves no direction to work with. Lower it.")
    if whitener.shape[1] < len(whitener):
        warn(
            f"The variables are collinear: {len(whitener)} span only {whitener.shape[1]} dimensions within "
            "classes."
        )
    return whitener


def pseudo_whitener(scatter_root: Floats, counts: checks.Integers, method: str, tol: float) -> Floats:
    """Find A with A'WA = I, on the directions that exceed `tol` once the variables are standardised."""
    spreads = np.linalg.norm(scatter_root, axis=0) / np.sqrt(counts.sum() - 1)
    spreads[spreads == 0] = np.inf
    standardised = scatter_root / spreads / np.sqrt(degrees_of_freedom(counts, method)[0])
    # Roots differ in the signs of their rows. The Cholesky factor's signs lead to the axes' signs in R.
    standardised *= np.copysign(1, np.diag(standardised))[:, None]
    _, sizes, directions = np.linalg.svd(standardised, full_matrices=False)
    kept = sizes > tol
    return np.asarray(directions[kept].T / sizes[kept] / spreads[:, None])


@serial_blas
def _fit(summary: Summary, prior: Prior, method: str, tol: float) -> LdaFit:
    common = common_fields(
        summary, prior, method, "" if tol == DEFAULT_TOL else f", tol = {as_character(tol)}"
    )
    whitener, weights = checked_whitener(summary, method, tol), common["_prior"]
    within, between = degrees_of_freedom(summary.counts, method)
    deviations = summary.means - _weighted_centre(summary.means, weights)
    weighted = np.sqrt(summary.counts.sum() * weights / between)[:, None] * deviations
    _, ratios, rotation = np.linalg.svd(weighted @ whitener, full_matrices=False)
    kept = ratios > tol * ratios[0]
    if not kept.any() or not np.ptp(summary.means, axis=0).any():
        raise BdtError(
            "The classes with a prior above zero all have the same mean, so no direction separates them. "
            "If they differ in spread, use qda."
        )
    return LdaFit(
        **common,
        svd=ratios[kept],
        _scaling=whitener @ rotation[kept].T,
        _within_root=summary.pooled_root / np.sqrt(within),
        _whitener=whitener,
    )


def _weighted_centre(means: Floats, weights: Floats) -> Floats:
    """Summed exactly, like R's extended precision: far from zero, the last bit shifts the scores."""
    return np.array([fsum(column) for column in (means.T * weights).tolist()])
