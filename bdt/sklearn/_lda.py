"""Offer `bdt.lda` as an estimator and a transformer."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from bdt._data import Floats, Prior, log_prior
from bdt._errors import BdtError
from bdt.discriminant import Fit, lda
from bdt.sklearn._estimator import LinearEstimator, MassEstimator


class LDA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, LinearEstimator, MassEstimator):  # type: ignore[misc]
    """Classify by linear discriminant analysis. R: ``MASS::lda`` and its ``predict``.

    Parameters
    ----------
    prior, method, tol, nu
        As for `bdt.lda`.
    seed : int
        R's ``set.seed``, for the method "mve".
    dimen, predict_method
        `dimen` and `method` of `bdt.LdaFit.predict`.
    priors, n_components, solver, store_covariance, shrinkage, covariance_estimator
        scikit-learn's arguments. `priors` is in the order of `classes_`, and `n_components` limits what
        `transform` gives. Every solver gives R's numbers, and the last two are refused unless they are
        None.

    Attributes
    ----------
    fit_ : bdt.LdaFit
    classes_ : ndarray of shape (K,)
    coef_, intercept_ : ndarrays of shapes (K, p) and (K,), or (1, p) and (1,) for two classes
        Those of the plug-in rule.
    covariance_ : ndarray of shape (p, p)
        The pooled covariance, if `store_covariance` asks for it.
    """

    def __init__(
        self,
        prior: Prior = None,
        method: str = "moment",
        tol: float = 1e-4,
        dimen: int | None = None,
        predict_method: str = "plug-in",
        *,
        nu: float = 5,
        seed: int = 1,
        priors: Prior = None,
        n_components: int | None = None,
        solver: str = "svd",
        store_covariance: bool = False,
        shrinkage: float | None = None,
        covariance_estimator: None = None,
    ) -> None:
        self.nu = nu
        self.seed = seed
        self.prior = prior
        self.method = method
        self.tol = tol
        self.dimen = dimen
        self.predict_method = predict_method
        self.priors = priors
        self.n_components = n_components
        self.solver = solver
        self.store_covariance = store_covariance
        self.shrinkage = shrinkage
        self.covariance_estimator = covariance_estimator

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to `X` of shape (n, p) and labels `y` of shape (n,)."""
        super().fit(X, y)
        axes = len(self.classes_) - 1
        if self.n_components is not None and not 0 < self.n_components <= axes:
            raise BdtError(f"`n_components` must lie between 1 and {axes}, but is {self.n_components}.")
        if self.store_covariance or self.solver != "svd":
            codes = np.unique(np.ravel(y), return_inverse=True)[1]
            residuals = np.asarray(X, float) - self.means_[codes]
            self.covariance_ = (
                residuals.T @ residuals / (len(codes) - len(self.classes_) * (self.method != "mle"))
            )
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Return the discriminant scores, with at most `dimen` and at most `n_components` columns."""
        return np.asarray(self._prediction(X).scores)[:, : self.n_components]

    @property
    def xbar_(self) -> Floats:
        """Return the mean of the classes' means, weighted by their priors; shape (p,)."""
        return self.priors_ @ self.means_

    @property
    def scalings_(self) -> Floats:
        """Return the discriminant axes, which are R's ``scaling``; shape (p, r)."""
        return np.asarray(self._fitted.scaling)

    @property
    def explained_variance_ratio_(self) -> Floats:
        """Return R's proportion of trace; shape (r,)."""
        variances = np.square(np.asarray(self._fitted.svd))
        return np.asarray(variances / variances.sum())[: self.n_components]

    @property
    def _n_features_out(self) -> int:
        return int(self._centroids()[:, : self.n_components].shape[1])

    def _centroids(self) -> Floats:
        return np.asarray(self.fit_.predict(self.fit_.means, **self._predict_options()).scores)

    def _weights_and_constants(self) -> tuple[Floats, Floats]:
        fit: Any = self.fit_
        centroids, prior = self._centroids(), np.asarray(fit.prior)
        weights = centroids @ np.asarray(fit.scaling)[:, : centroids.shape[1]].T
        return weights, log_prior(prior) - np.square(centroids).sum(axis=1) / 2 - weights @ self.xbar_

    def _predict_options(self) -> dict[str, Any]:
        return {"dimen": self.dimen, "method": self.predict_method}

    def _fit(self, x: Any, grouping: Any, prior: Prior) -> Fit:
        return lda(x, grouping, prior, tol=self.tol, **self._estimation())
