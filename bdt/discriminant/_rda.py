"""Fit a regularized discriminant analysis (Friedman, 1989), with klaR's weights."""

from __future__ import annotations

from dataclasses import dataclass
from operator import attrgetter

import numpy as np
from numpy.typing import ArrayLike

from bdt._data import Data, Floats, Integers, Prior, Sample, Summary, checks, serial_blas
from bdt._errors import BdtError, listed
from bdt.discriminant._fit import common_fields
from bdt.discriminant._model import Covariances, InR, Model
from bdt.discriminant._qda_whiteners import invert_triangles
from bdt.discriminant._quadratic import QuadraticFit
from bdt.discriminant._training import require_two_classes
from bdt.formula import training
from bdt.r import format_named
from bdt.theory import covariance_root


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RdaFit(QuadraticFit):
    """This is the result of `rda`. R: an object of class ``"rda"``.

    Attributes
    ----------
    levels : tuple of K labels
    prior, counts : shape (K,)
    means : shape (K, p)
    gamma, lambda_ : float
    n_dropped : int
    """

    _name = "rda"
    _defaults = {"gamma": None, "lambda_": None}

    @property
    def gamma(self) -> float:
        return float(self._options["gamma"])

    @property
    def lambda_(self) -> float:
        return float(self._options["lambda_"])

    def _parts_as_in_r(self) -> dict[str, object]:
        return {"regularization": {"gamma": self.gamma, "lambda": self.lambda_}, "prior": self.prior}

    def _printed_blocks(self) -> dict[str, str]:
        options = format_named(["gamma", "lambda"], np.array([self.gamma, self.lambda_]))
        return super()._printed_blocks() | {"Regularization parameters": options}


@serial_blas
def rda(
    x: Data | None = None,
    grouping: Data | None = None,
    *,
    gamma: float,
    lambda_: float,
    prior: Prior = None,
    data: Data | None = None,
    formula: str | None = None,
    subset: ArrayLike | None = None,
) -> RdaFit:
    """Fit a qda whose covariances are drawn towards the pooled one and a sphere. R: ``klaR::rda``.

    A class with the covariance S gets A = (1 - λ) S + λ pooled, and then (1 - γ) A + γ mean(diag A) I.
    To choose γ and λ, use `train`.

    Parameters
    ----------
    x : array or DataFrame of shape (n, p), formula, or iterable of chunks
    grouping : array of shape (n,)
    gamma : float
        From 0 to 1. Above 0, the fit depends on the variables' units.
    lambda_ : float
        From 0 to 1. With `gamma` at 0, the two ends are qda and lda.
    prior, data, formula, subset
        As for `lda`.

    Returns
    -------
    RdaFit

    Examples
    --------
    >>> fit = bdt.rda("Species ~ .", data=bdt.iris(), gamma=0.2, lambda_=0.4)
    >>> fit.predict(bdt.iris()[70:71]).labels.tolist()
    ['virginica']
    """
    return _fit(*training(x, grouping, data, formula, subset).summary(), prior, gamma, lambda_)


def _regularized(counts: Integers, scatters: Floats, gamma: float, lambda_: float) -> Floats:
    gamma, lambda_ = checks.share(gamma, "gamma"), checks.share(lambda_, "lambda_")
    degrees = (counts - 1)[..., None, None]
    pooled = scatters.sum(axis=-3, keepdims=True) / degrees.sum(axis=-3, keepdims=True)
    blended = (1 - lambda_) * scatters / degrees + lambda_ * pooled
    mean_variances = np.diagonal(blended, axis1=-2, axis2=-1).mean(axis=-1)[..., None, None]
    return np.asarray((1 - gamma) * blended + gamma * mean_variances * np.eye(scatters.shape[-1]))


def _fit(summary: Summary, rows: Sample | None, prior: Prior, gamma: float, lambda_: float) -> RdaFit:
    require_two_classes(summary, "rda")
    if alone := [label for label, count in zip(summary.labels, summary.counts, strict=True) if count < 2]:
        raise BdtError(
            f"Class {listed(alone)} has a single row, so it has no covariance. Drop it, or use lda."
        )
    scatters = np.array([moments.root.T @ moments.root for moments in summary.moments])
    roots = []
    for label, covariance in zip(
        summary.labels, _regularized(summary.counts, scatters, gamma, lambda_), strict=True
    ):
        if (root := covariance_root(covariance)) is None:
            raise BdtError(
                f"The covariance of class {label!r} is singular. Raise `gamma`, or drop variables."
            )
        roots.append(root)
    return RdaFit(
        **common_fields(summary, rows, prior, gamma=float(gamma), lambda_=float(lambda_)),
        _moments=summary.pooled,
        _whiteners=invert_triangles(np.array(roots)),
    )


RDA = Model(
    "rda",
    RdaFit,
    lambda sample, prior, **options: _fit(sample.summary(), sample, prior, **options),
    # From the definition, since klaR is not built for every R.
    InR(
        "MASS",
        fit="""local({
  own <- lapply(split(data.frame(x), classes), cov)
  pooled <- Reduce(`+`, Map(`*`, own, tabulate(classes) - 1)) / (nrow(x) - nlevels(classes))
  blended <- lapply(own, function(S) (1 - options$lambda_) * S + options$lambda_ * pooled)
  sphered <- function(S) (1 - options$gamma) * S + options$gamma * mean(diag(S)) * diag(ncol(x))
  list(means = rowsum(x, classes) / tabulate(classes), covariances = lapply(blended, sphered))
})""",
        posterior="""local({
  scores <- do.call(cbind, Map(function(k, S) log(prior[k]) - c(determinant(S)$modulus) / 2 -
    mahalanobis(x[rows, , drop = FALSE], fit$means[k, ], S) / 2, seq_along(prior), fit$covariances))
  prop.table(exp(scores - apply(scores, 1, max)), 1)
})""",
        parts={"means": ("fit$means", attrgetter("means"))},
    ),
    options={"gamma": 0.1, "lambda_": 0.5},
    grid={"gamma": (0, 0.5, 1), "lambda_": (0, 0.5, 1)},
    complexity=lambda options: (-options["lambda_"], options["gamma"]),
    covariances=Covariances(_regularized),
)
