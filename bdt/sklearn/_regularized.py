"""Offer `bdt.rda` and `bdt.sda` as estimators."""

from typing import Any

import numpy as np

from bdt._data import Floats, Prior
from bdt.discriminant import Fit, rda, sda
from bdt.sklearn._estimator import Estimator, LinearEstimator


class RDA(Estimator):
    """Classify by regularized discriminant analysis. R: ``klaR::rda``.

    Parameters
    ----------
    prior, gamma, lambda_
        As for `bdt.rda`.

    Attributes
    ----------
    fit_ : bdt.RdaFit
    classes_ : ndarray of shape (K,)
    """

    def __init__(self, prior: Prior = None, *, gamma: float = 0.1, lambda_: float = 0.5) -> None:
        self.prior = prior
        self.gamma = gamma
        self.lambda_ = lambda_

    def __sklearn_is_fitted__(self) -> bool:
        """Tell whether it is fitted, since scikit-learn would take `lambda_` for a sign of that."""
        return hasattr(self, "fit_")

    def _fit(self, x: Any, grouping: Any, prior: Prior) -> Fit:
        return rda(x, grouping, gamma=self.gamma, lambda_=self.lambda_, prior=prior)


class SDA(LinearEstimator):
    """Classify by shrinkage discriminant analysis. R: ``sda::sda``.

    Parameters
    ----------
    prior
        As for `bdt.sda`.

    Attributes
    ----------
    fit_ : bdt.SdaFit
    classes_, coef_, intercept_
        As for `LDA`.
    """

    def __init__(self, prior: Prior = None) -> None:
        self.prior = prior

    def _weights_and_constants(self) -> tuple[Floats, Floats]:
        fit: Any = self.fit_
        return np.asarray(fit.beta), np.asarray(fit.alpha)

    def _fit(self, x: Any, grouping: Any, prior: Prior) -> Fit:
        return sda(x, grouping, prior=prior)
