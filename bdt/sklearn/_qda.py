"""Offer `bdt.qda` as an estimator."""

from typing import Any

import numpy as np

from bdt._data import Floats, Prior
from bdt.discriminant import Fit, qda
from bdt.sklearn._estimator import MassEstimator


class QDA(MassEstimator):
    """Classify by quadratic discriminant analysis. R: ``MASS::qda`` and its ``predict``.

    Parameters
    ----------
    prior, method, nu
        As for `bdt.qda`.
    seed : int
        As for `LDA`.
    predict_method
        `method` of `bdt.QdaFit.predict`.
    priors, store_covariance, tol, solver, reg_param, shrinkage, covariance_estimator
        scikit-learn's arguments. `priors` is `prior`, and the next three change nothing. The last three are
        refused unless they have their defaults.

    Attributes
    ----------
    fit_ : bdt.QdaFit
    classes_ : ndarray of shape (K,)
    """

    def __init__(
        self,
        prior: Prior = None,
        method: str = "moment",
        predict_method: str = "plug-in",
        *,
        nu: float = 5,
        seed: int = 1,
        priors: Prior = None,
        store_covariance: bool = False,
        tol: float = 1e-4,
        solver: str = "svd",
        reg_param: float = 0.0,
        shrinkage: float | None = None,
        covariance_estimator: None = None,
    ) -> None:
        self.nu = nu
        self.seed = seed
        self.prior = prior
        self.method = method
        self.predict_method = predict_method
        self.priors = priors
        self.store_covariance = store_covariance
        self.tol = tol
        self.solver = solver
        self.reg_param = reg_param
        self.shrinkage = shrinkage
        self.covariance_estimator = covariance_estimator

    @property
    def covariance_(self) -> Floats:
        """Return the covariance of each class; shape (K, p, p)."""
        roots = np.linalg.inv(np.moveaxis(np.asarray(self._fitted.scaling), -1, 0))
        return np.asarray(roots.swapaxes(1, 2) @ roots)

    @property
    def scalings_(self) -> Floats:
        """Return the variances along each class's principal axes, in falling order; shape (K, p)."""
        return np.asarray(np.linalg.eigvalsh(self.covariance_)[:, ::-1])

    @property
    def rotations_(self) -> Floats:
        """Return each class's principal axes, as columns; shape (K, p, p)."""
        return np.asarray(np.linalg.eigh(self.covariance_)[1][..., ::-1])

    def _predict_options(self) -> dict[str, Any]:
        return {"method": self.predict_method}

    def _fit(self, x: Any, grouping: Any, prior: Prior) -> Fit:
        return qda(x, grouping, prior, **self._estimation())
