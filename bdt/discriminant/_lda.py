"""Fit a linear discriminant analysis, and predict from it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter
from typing import Any, Literal, Never, TypeAlias, Unpack, get_args, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from bdt._data import (
    Data,
    Floats,
    Integers,
    NewData,
    PooledMoments,
    Prior,
    Sample,
    Summary,
    checks,
    log_prior,
    serial_blas,
    stacked_root,
)
from bdt._errors import BdtError
from bdt.discriminant._fit import Fit, common_fields
from bdt.discriminant._lda_cv import leave_one_out
from bdt.discriminant._lda_whitener import checked_whitener, robust_whitener
from bdt.discriminant._model import Covariances, InR, Model
from bdt.discriminant._prediction import ArrayPrediction, Deciding, FramePrediction, Prediction, Scorer
from bdt.discriminant._printing import printed_axes
from bdt.discriminant._robust import checked_nu
from bdt.discriminant._training import (
    DEFAULT_NU,
    ESTIMATORS,
    METHODS,
    Method,
    checked_method,
    for_method,
    refuse_other_arguments,
)
from bdt.formula import training
from bdt.r import RRandom
from bdt.theory import (
    DEFAULT_TOL,
    GaussianRule,
    Gaussians,
    Missing,
    degrees_of_freedom,
    discriminant_axes,
    pseudo_whitener,
    rule_from_roots,
    squared_distances,
    weighted_axes,
    weighted_centre,
)

LdaPredicting: TypeAlias = Literal["plug-in", "predictive", "debiased"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LdaFit(Fit):
    """This is the result of `lda`. It prints as R prints it. R: an object of class ``"lda"``.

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
    method : {"moment", "mle", "t", "mve"}
    n_dropped : int
        Rows that a formula dropped as incomplete.
    """

    _name = "lda"
    _defaults = {"method": "moment", "tol": DEFAULT_TOL, "nu": DEFAULT_NU}
    _stored = {"svd": ("axes",), "_scaling": ("p", "axes"), "_whitener": ("p", "rank")}

    svd: Floats
    _scaling: Floats
    _whitener: Floats

    @property
    def method(self) -> str:
        return str(self._options["method"])

    @property
    def scaling(self) -> pd.DataFrame | Floats:
        """Return the discriminant axes, scaled to unit variance within classes; shape (p, axes)."""
        return self._labelled(self._scaling, self.variables, self._axis_names)

    @property
    def proportion_of_trace(self) -> Floats:
        """Return each axis's share of the between-class variance; shape (axes,)."""
        return np.asarray(self.svd**2 / np.sum(self.svd**2))

    @property
    def canonical_correlations(self) -> Floats:
        """Return the canonical correlations of the variables with the classes, whatever the prior.

        R: ``cancor``.
        """
        between = PooledMoments(self._counts, self._means, np.empty(0), None).between_root
        sizes = discriminant_axes(between, self._whitener, self._options["tol"])[1]
        eigenvalues = sizes**2 / degrees_of_freedom(self._counts, self.method)[0]
        return np.sqrt(eigenvalues / (1 + eigenvalues))

    @cached_property
    def rule(self) -> GaussianRule:
        """Return the Gaussian rule with the class means and pooled covariance, on the fit's own variables."""
        root = self._scatter_root("its rule") / np.sqrt(degrees_of_freedom(self._counts, self.method)[0])
        return rule_from_roots(
            self._means, root[None], self._prior, self._classes, self.variables, self._whitener[None]
        )

    # fmt: off
    @overload
    def predict(self, newdata: pd.DataFrame, prior: Prior = ..., dimen: int | None = ...,
                method: LdaPredicting = ..., rng: RRandom | None = ...,
                **deciding: Unpack[Deciding]) -> FramePrediction: ...
    @overload
    def predict(self, newdata: NDArray[Any], prior: Prior = ..., dimen: int | None = ...,
                method: LdaPredicting = ..., rng: RRandom | None = ...,
                **deciding: Unpack[Deciding]) -> ArrayPrediction: ...
    @overload
    def predict(self, newdata: NewData | None = ..., prior: Prior = ..., dimen: int | None = ...,
                method: LdaPredicting = ..., rng: RRandom | None = ...,
                **deciding: Unpack[Deciding]) -> Prediction: ...
    # fmt: on
    def predict(
        self,
        newdata: NewData | None = None,
        prior: Prior = None,
        dimen: int | None = None,
        method: LdaPredicting = "plug-in",
        rng: RRandom | None = None,
        *,
        loss: ArrayLike | None = None,
        reject: float | None = None,
        missing: Missing = None,
    ) -> Prediction:
        """Classify rows and place them on the discriminant axes. R: ``predict(fit, newdata)``.

        Parameters
        ----------
        newdata : array or DataFrame of shape (n, p), optional
            Columns are matched by name if the fit and `newdata` both have names. By default, the rows
            that were fitted.
        prior : array of shape (K,) or mapping by label, optional
            The fit's by default. It also sets the origin of the scores.
        dimen : int, optional
            Use only the first axes. "predictive" uses them all, and trims only the scores.
        method : {"plug-in", "predictive", "debiased"}
            Each as MASS computes it.
        rng : RRandom, optional
            Break near ties with the draws that R makes. Without it, ties go to the first class.
        loss, reject, missing
            Costs, doubt and gaps, as for `Fit.predict`.

        Returns
        -------
        Prediction

        Examples
        --------
        >>> fit = bdt.lda("Species ~ .", data=bdt.iris())
        >>> fit.predict().posterior.loc[70].round(3).tolist()
        [0.0, 0.253, 0.747]
        """
        return self._predict(newdata, prior, loss, reject, missing, rng, dimen=dimen, method=method)

    def _scorer(self, prior: Floats, dimen: int | None = None, method: str = "plug-in") -> Scorer:
        method = checked_method(method, get_args(LdaPredicting), "lda")
        shown = len(self.svd) if dimen is None else max(1, int(checks.number(dimen, "dimen", least=0)))
        axes = self._scaling if method == "predictive" else self._scaling[:, :shown]
        centre = weighted_centre(self._means, prior)

        @np.errstate(all="ignore")
        def project(points: Floats) -> Floats:
            scores: Floats = axes.T @ (points - centre).T
            if not np.isfinite(scores.sum()):
                scores[:, ~np.isfinite(scores).all(axis=0)] = np.nan
            return scores.T

        log_scores = self._log_scores_on_axes((self._means - centre) @ axes, log_prior(prior), method)
        return Scorer(log_scores, project, self._axis_names[:shown])

    def _distances(self, points: Floats) -> Floats:
        if self._moments is None:
            raise self._no_covariance("a distance")
        centre = self._means.mean(axis=0)
        return squared_distances((points - centre) @ self._whitener, (self._means - centre) @ self._whitener)

    def _rough_distances(self, points: Floats) -> Floats:
        rows, centres = ((rows - self._means.mean(axis=0)) @ self._whitener for rows in (points, self._means))
        return np.asarray(
            np.square(centres).sum(axis=1)[:, None] - 2 * centres @ rows.T + np.square(rows).sum(axis=1)
        )

    def _degrees_of_freedom(self) -> tuple[int, Integers]:
        dimensions = 0 if self._moments is None else self._whitener.shape[1]
        return dimensions, np.full(len(self.levels), self._counts.sum() - len(self.levels))

    def _scatter_root(self, purpose: str) -> Floats:
        if self._moments is None:
            raise self._no_covariance(purpose)
        if self.method in ESTIMATORS:
            return self._moments.root
        return stacked_root([np.linalg.pinv(self._whitener) * np.sqrt(self._counts.sum() - len(self.levels))])

    def _marginal(self, columns: Integers) -> Fit:
        narrow, tol = self._narrowed(columns), self._options["tol"]
        root = stacked_root([self._scatter_root("marginalizing")[:, columns]])
        whitener = pseudo_whitener(root, self._counts, self.method, tol)
        scaling, ratios = weighted_axes(narrow._means, self._counts, self._prior, whitener, self.method, tol)
        return replace(narrow, svd=ratios, _scaling=scaling, _whitener=whitener)

    @property
    def _axis_names(self) -> list[str]:
        return [f"LD{axis + 1}" for axis in range(len(self.svd))]

    def _log_scores_on_axes(
        self, centres: Floats, log_weights: Floats, method: str
    ) -> Callable[[Floats], Floats]:
        """Return the function by which a method turns discriminant coordinates into log scores."""
        counts, (classes, axes) = self._counts[:, None], centres.shape
        total, identity = int(self._counts.sum()), np.eye(axes)[None]
        if method == "plug-in":
            return Gaussians(centres, identity, log_weights).log_scores
        nearness = Gaussians(centres, identity, np.zeros(classes))
        residual_df = total - classes
        if method == "debiased":
            offsets = log_weights[:, None] - axes / counts
            return lambda points: (
                offsets + (residual_df - axes - 1) / residual_df * nearness.log_scores(points)
            )
        shrinkage = np.log(counts / (counts + 1))
        offsets = log_weights[:, None] + self._predictors.count / 2 * shrinkage

        @np.errstate(invalid="ignore")
        def predictive(points: Floats) -> Floats:
            # MASS stretches the points but not the class centres.
            spread = nearness.log_distances(points * np.sqrt(total / residual_df)) + shrinkage - np.log(total)
            return np.asarray(offsets - (residual_df + 1) / 2 * np.logaddexp(0, spread))

        return predictive

    def _parts_as_in_r(self) -> dict[str, Any]:
        return super()._parts_as_in_r() | {"scaling": self.scaling, "svd": self.svd}

    def _printed_blocks(self) -> dict[str, str]:
        return super()._printed_blocks() | printed_axes(
            self.variables, self._axis_names, self._scaling, self.proportion_of_trace
        )


def lda(
    x: Data | None = None,
    grouping: Data | None = None,
    prior: Prior = None,
    method: Method = "moment",
    tol: float = DEFAULT_TOL,
    *,
    data: Data | None = None,
    formula: str | None = None,
    subset: ArrayLike | None = None,
    nu: float = DEFAULT_NU,
    rng: RRandom | None = None,
    **other: Never,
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
    method : {"moment", "mle", "t", "mve"}
        Divide the pooled scatter by n - K, or by n. The last two resist outliers: they fit a t distribution,
        or the smallest ellipsoid that holds half of the rows. They need the rows in memory.
    tol : float
        A variable whose standard deviation within classes is below `tol` is refused. A standardised
        direction as small as that is dropped, and so is an axis that small beside the first.
    data : DataFrame, Dask DataFrame or iterable of DataFrames
        For a formula. Incomplete rows are dropped, with a warning that counts them.
    formula : str, optional
        The formula, by name.
    subset : array of positions or booleans, optional
        The rows to fit. Positions count from 0, and a pandas Index gives rows by their labels.
    nu : float
        For "t", the degrees of freedom, which must be over 2.
    rng : RRandom, optional
        For "mve", which draws subsets of the rows as R does.

    Returns
    -------
    LdaFit

    Examples
    --------
    >>> fit = bdt.lda("Species ~ .", data=bdt.iris())
    >>> fit.svd.round(2)
    array([48.64,  4.58])
    """
    refuse_other_arguments("lda", other)
    checked_method(method, METHODS, "lda")
    tol, given = checks.number(tol, "tol", least=0), training(x, grouping, data, formula, subset)
    with serial_blas:
        return _fit(*for_method(given, method).summary(), prior, method, tol, nu, rng)


def _fit(
    summary: Summary,
    rows: Sample | None,
    prior: Prior,
    method: str,
    tol: float,
    nu: float,
    rng: RRandom | None,
) -> LdaFit:
    nu = checked_nu(nu) if method == "t" else DEFAULT_NU
    common = common_fields(summary, rows, prior, method=method, tol=tol, nu=nu)
    whitener = checked_whitener(summary, method, tol)
    if method not in ESTIMATORS and rows is not None:
        common["_means"], whitener = robust_whitener(summary, rows.with_present_classes(), method, nu, rng)
    scaling, ratios = weighted_axes(common["_means"], summary.counts, common["_prior"], whitener, method, tol)
    if not len(ratios) or not np.ptp(summary.means, axis=0).any():
        raise BdtError(
            "The classes with a prior above zero all have the same mean, so no direction separates them. "
            "If they differ in spread, use qda."
        )
    return LdaFit(**common, _moments=summary.pooled, svd=ratios, _scaling=scaling, _whitener=whitener)


@serial_blas
def fit_lda(
    sample: Sample, prior: Prior, method: str = "moment", nu: float = DEFAULT_NU, rng: RRandom | None = None
) -> LdaFit:
    return _fit(sample.summary(), sample, prior, method, DEFAULT_TOL, nu, rng)


LDA = Model(
    "lda",
    LdaFit,
    fit_lda,
    InR(
        "MASS",
        fit="lda(formula, data = data, prior = prior)",
        posterior="predict(fit, data[rows, ])$posterior",
        parts={name: (f"fit${name}", attrgetter(name)) for name in ("prior", "means", "scaling", "svd")},
        leave_one_out="lda(formula, data = data, prior = prior, CV = TRUE)$posterior",
        leverage="hat(cbind(model.matrix(~classes), scale(x, scale = FALSE)), intercept = FALSE)",
    ),
    leave_one_out=leave_one_out,
    covariances=Covariances(
        lambda counts, scatter: scatter / (counts - 1).sum(axis=-1)[..., None, None, None],
        are_pooled=True,
        are_plain=True,
    ),
    is_tried_unasked=True,
)
ROBUST_LDAS = LDA.robust(fit_lda)
