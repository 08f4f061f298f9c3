"""Fit a quadratic discriminant analysis, and predict from it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Literal, Never, TypeAlias, Unpack, get_args, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import digamma, poch

from bdt._data import Data, Floats, NewData, Prior, Sample, Summary, log_prior, serial_blas
from bdt._errors import BdtError
from bdt.discriminant._fit import common_fields
from bdt.discriminant._model import Covariances, InR, Model
from bdt.discriminant._prediction import ArrayPrediction, Deciding, FramePrediction, Prediction, Scorer
from bdt.discriminant._qda_cv import leave_one_out
from bdt.discriminant._qda_whiteners import (
    class_whiteners,
    covariance_divisors,
    householder_signs,
    log_determinants,
    robust_whiteners,
)
from bdt.discriminant._quadratic import QuadraticFit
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
from bdt.theory import Gaussians, Missing

QdaPredicting: TypeAlias = Literal["plug-in", "predictive", "debiased", "student-t"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class QdaFit(QuadraticFit):
    """This is the result of `qda`. It prints as R prints it. R: an object of class ``"qda"``.

    `prior`, `counts` and `means` are pandas objects if the data had column names, and arrays otherwise.

    Attributes
    ----------
    levels : tuple of K labels
    prior, counts : shape (K,)
    means : shape (K, p)
    scaling : ndarray of shape (p, p, K)
    ldet : ndarray of shape (K,)
    method : {"moment", "mle", "t", "mve"}
    n_dropped : int
        Rows that a formula dropped as incomplete.
    """

    _name = "qda"
    _defaults = {"method": "moment", "nu": DEFAULT_NU}

    def __post_init__(self) -> None:
        super().__post_init__()
        if np.tril(self._whiteners, -1).any() or not np.diagonal(self._whiteners, axis1=1, axis2=2).all():
            raise ValueError("its entry 'whiteners' is not valid")

    @property
    def method(self) -> str:
        return str(self._options["method"])

    @property
    def scaling(self) -> Floats:
        """Return the whiteners, of which ``scaling[:, :, k]`` is class k's; shape (p, p, K).

        Each is triangular, except with the method "mve".
        """
        if self.method == "mve":
            directions, sizes, _ = np.linalg.svd(self._whiteners)
            return np.asarray(np.moveaxis((directions * sizes[:, None])[..., ::-1], 0, -1))
        return np.moveaxis(self._whiteners, 0, -1)

    @property
    def ldet(self) -> Floats:
        """Return the log determinant of each class's covariance; shape (K,)."""
        return log_determinants(self._whiteners)

    # fmt: off
    @overload
    def predict(self, newdata: pd.DataFrame, prior: Prior = ..., *, method: QdaPredicting = ...,
                rng: RRandom | None = ..., **deciding: Unpack[Deciding]) -> FramePrediction: ...
    @overload
    def predict(self, newdata: NDArray[Any], prior: Prior = ..., *, method: QdaPredicting = ...,
                rng: RRandom | None = ..., **deciding: Unpack[Deciding]) -> ArrayPrediction: ...
    @overload
    def predict(self, newdata: NewData | None = ..., prior: Prior = ..., *, method: QdaPredicting = ...,
                rng: RRandom | None = ..., **deciding: Unpack[Deciding]) -> Prediction: ...
    # fmt: on
    def predict(
        self,
        newdata: NewData | None = None,
        prior: Prior = None,
        *,
        method: QdaPredicting = "plug-in",
        rng: RRandom | None = None,
        loss: ArrayLike | None = None,
        reject: float | None = None,
        missing: Missing = None,
    ) -> Prediction:
        """Classify rows. R: ``predict(fit, newdata)``.

        Parameters
        ----------
        newdata : array or DataFrame of shape (n, p), optional
            Columns are matched by name if the fit and `newdata` both have names. By default, the rows
            that were fitted.
        prior : array of shape (K,) or mapping by label, optional
            The fit's by default.
        method : {"plug-in", "predictive", "debiased", "student-t"}
            The first three as MASS computes them. Its "predictive" lacks the Student-t's normalising
            constant, which matters when classes differ in size; "student-t" is the exact posterior
            predictive density under Jeffreys's prior.
        rng : RRandom, optional
            Break near ties with the draws that R makes. Without it, ties go to the first class.
        loss, reject, missing
            Costs, doubt and gaps, as for `Fit.predict`.

        Returns
        -------
        Prediction
            With no scores.

        Examples
        --------
        >>> fit = bdt.qda("Species ~ .", data=bdt.iris())
        >>> fit.predict().posterior.loc[70].round(3).tolist()
        [0.0, 0.336, 0.664]
        """
        return self._predict(newdata, prior, loss, reject, missing, rng, method=method)

    def _scorer(self, prior: Floats, method: str = "plug-in") -> Scorer:
        method = checked_method(method, get_args(QdaPredicting), "qda")
        return Scorer(self._log_scores(log_prior(prior) - self.ldet / 2, method))

    def _parts_as_in_r(self) -> dict[str, Any]:
        return super()._parts_as_in_r() | {"scaling": self.scaling, "ldet": self.ldet}

    def _log_scores(self, offsets: Floats, method: str) -> Callable[[Floats], Floats]:
        """Return the function by which a method turns points into log scores."""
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
        """Return the bias of each log determinant, as MASS has it.

        MASS sums its digammas up to the number of classes, where theory has the number of variables.
        """
        n, classes = self._counts, len(self.levels)
        if n.min() <= classes:
            raise BdtError(
                f"MASS's debiased rule needs more rows in each class than there are classes, and class "
                f"{self.levels[n.argmin()]!r} has {n.min()}. Use another method."
            )
        digammas = digamma((n[:, None] - np.arange(1, classes + 1)) / 2).sum(axis=1)
        return np.asarray(self._predictors.count * np.log((n - 1) / 2) - digammas)


def qda(
    x: Data | None = None,
    grouping: Data | None = None,
    prior: Prior = None,
    method: Method = "moment",
    *,
    data: Data | None = None,
    formula: str | None = None,
    subset: ArrayLike | None = None,
    nu: float = DEFAULT_NU,
    rng: RRandom | None = None,
    **other: Never,
) -> QdaFit:
    """Fit a quadratic discriminant analysis: a Gaussian for each class. R: ``MASS::qda``.

    Parameters
    ----------
    x : array or DataFrame of shape (n, p), formula, or iterable of chunks
        As for `lda`. Every class needs more than p rows.
    grouping : array of shape (n,)
    prior : array of shape (K,) or mapping by label, optional
        The classes' shares of the rows by default.
    method : {"moment", "mle", "t", "mve"}
        Divide each class's scatter by its size less one, or by its size. The last two resist outliers, as
        for `lda`.
    data : DataFrame, Dask DataFrame or iterable of DataFrames
        For a formula. Incomplete rows are dropped, with a warning that counts them.
    formula, subset
        As for `lda`.
    nu : float
        For "t", the degrees of freedom, which must be over 2.
    rng : RRandom, optional
        For "mve", which draws subsets of the rows as R does.

    Returns
    -------
    QdaFit

    Examples
    --------
    >>> bdt.qda("Species ~ .", data=bdt.iris()).ldet.round(2)
    array([-13.07, -10.87,  -8.93])
    """
    refuse_other_arguments("qda", other)
    checked_method(method, METHODS, "qda")
    with serial_blas:
        given = for_method(training(x, grouping, data, formula, subset), method)
        return _fit(*given.summary(), prior, method, nu, rng)


@serial_blas
def _fit(
    summary: Summary,
    rows: Sample | None,
    prior: Prior,
    method: str = "moment",
    nu: float = DEFAULT_NU,
    rng: RRandom | None = None,
) -> QdaFit:
    nu = checked_nu(nu) if method == "t" else DEFAULT_NU
    whiteners, divisors = class_whiteners(summary, method), covariance_divisors(summary.counts, method)
    common = common_fields(summary, rows, prior, method=method, nu=nu)
    if method not in ESTIMATORS and rows is not None:
        common["_means"], whiteners = robust_whiteners(summary, rows, method, nu, rng)
    else:
        for whitener, moments, divisor in zip(whiteners, summary.moments, divisors, strict=True):
            whitener *= householder_signs(moments, whitener / np.sqrt(divisor))
    # triu clears the zeros that the signs made negative, which would print as -0.
    return QdaFit(**common, _moments=summary.pooled, _whiteners=np.triu(whiteners))


def _fit_sample(sample: Sample, prior: Prior, **options: Any) -> QdaFit:
    return _fit(sample.summary(), sample, prior, **options)


QDA = Model(
    "qda",
    QdaFit,
    _fit_sample,
    InR(
        "MASS",
        fit="qda(formula, data = data, prior = prior)",
        posterior="predict(fit, data[rows, ])$posterior",
        parts={name: (f"fit${name}", attrgetter(name)) for name in ("prior", "means", "ldet")},
        leave_one_out="qda(formula, data = data, prior = prior, CV = TRUE)$posterior",
        leverage="unsplit(lapply(split(data.frame(x), classes), function(own) "
        "hat(scale(own, scale = FALSE))), classes)",
    ),
    leave_one_out=leave_one_out,
    covariances=Covariances(
        lambda counts, scatters: scatters / (counts - 1)[..., None, None], are_plain=True
    ),
    is_tried_unasked=True,
)
ROBUST_QDAS = QDA.robust(_fit_sample)
