"""Our models as scikit-learn estimators, with R's numbers. They need the ``sklearn`` extra."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from bdt._data import Floats, Prior, as_pandas, is_by_label, log_prior, one_column
from bdt._errors import BdtError
from bdt._upgrades import upgraded_estimator
from bdt.discriminant import Fit, Prediction, for_an_estimator, lda, log_posterior, naive_bayes, qda, rda, sda
from bdt.r import RRandom

__all__ = ["LDA", "QDA", "RDA", "SDA", "NaiveBayes"]

# These arguments of scikit-learn's would change the model, unless they have one of these values.
_WITHOUT_EFFECT: dict[str, tuple[object, ...]] = {
    "solver": ("svd", "lsqr", "eigen"),
    "shrinkage": (None, 0),
    "covariance_estimator": (None,),
    "reg_param": (0,),
    "var_smoothing": (0, 1e-9),
}


class _Discriminant(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """`classes_` is sorted, as scikit-learn needs. A prior by position follows a categorical's own order."""

    prior: Prior
    priors: Prior = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to `X` of shape (n, p) and labels `y` of shape (n,)."""
        y = as_pandas(y)
        x, labels = validate_data(self, X, y, ensure_min_samples=2, **self._validation(X))
        check_classification_targets(labels)
        self._check_scikit_learns_arguments()
        self.classes_ = np.unique(labels)
        if self._keeps_its_types(X):
            x = X
        elif hasattr(self, "feature_names_in_"):
            x = pd.DataFrame(x, columns=self.feature_names_in_, copy=False)  # so that errors name the columns
        self.fit_ = for_an_estimator(self._fit(x, labels, self._prior_for(y)))
        return self

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(upgraded_estimator(state, type(self)().get_params()))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The likeliest class of each row; shape (n,). Ties go to the first class."""
        labels = self._prediction(X).labels
        return np.asarray(labels, dtype=self.classes_.dtype)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The posteriors; shape (n, K)."""
        return np.asarray(self._prediction(X).posterior)

    def predict_log_proba(self, X: ArrayLike) -> Floats:
        """Their logs, which stay finite where they underflow; shape (n, K)."""
        rows = self._rows(X)
        return log_posterior(self.fit_, rows, **self._predict_options())

    def decision_function(self, X: ArrayLike) -> Floats:
        """The log posteriors; or for two classes the log odds of the second, of shape (n,)."""
        logs = self.predict_log_proba(X)
        return logs[:, 1] - logs[:, 0] if len(self.classes_) == 2 else logs

    @property
    def priors_(self) -> Floats:
        """The prior of each class; shape (K,)."""
        return np.asarray(self._fitted.prior)

    @property
    def _fitted(self) -> Any:
        check_is_fitted(self)
        return self.fit_

    def _check_scikit_learns_arguments(self) -> None:
        """They are taken so that an estimator can stand in for scikit-learn's, but none may be ignored."""
        if self.prior is not None and self.priors is not None:
            raise BdtError("Give `prior` or `priors`, and not both.")
        for name, allowed in _WITHOUT_EFFECT.items():
            if (value := getattr(self, name, allowed[0])) not in allowed:
                raise BdtError(
                    f"R's model has no counterpart of `{name}={value!r}`. Leave it out, or use RDA or SDA."
                )

    def _prior_for(self, y: Any) -> Any:
        if self.priors is not None:  # scikit-learn's follow `classes_`, whatever a categorical's order
            return self.priors
        prior: Any = self.prior
        if prior is None or isinstance(prior, str):
            return prior
        if not is_by_label(prior, self.classes_.tolist()):
            labels = one_column(y, "y") if isinstance(y, pd.Series | pd.DataFrame | pd.Categorical) else None
            if isinstance(labels, pd.Categorical) and np.size(prior) in (
                len(labels.categories),
                len(self.classes_),
            ):
                order = (
                    labels if np.size(prior) == len(labels.categories) else labels.remove_unused_categories()
                )
                return dict(zip(order.categories, np.ravel(prior), strict=True))
            return prior
        # cross_val_predict hands us each label's place in sorted order, and not the label.
        names = sorted(dict(prior))
        are_places = isinstance(y, np.ndarray) and y.dtype == np.intp
        if are_places and self.classes_.tolist() == list(range(len(names))):
            return {code: prior[name] for code, name in enumerate(names)}
        return prior

    def _rows(self, X: ArrayLike) -> Any:
        check_is_fitted(self)
        rows = validate_data(self, X, reset=False, **self._validation(X))
        return X if self._keeps_its_types(X) else rows

    def _prediction(self, X: ArrayLike) -> Prediction:
        rows = self._rows(X)
        return self.fit_.predict(rows, **self._predict_options())

    def _keeps_its_types(self, X: Any) -> bool:
        return False

    def _validation(self, X: Any) -> Mapping[str, Any]:
        if self._keeps_its_types(X):
            return {"dtype": object, "ensure_all_finite": False}
        return {"ensure_all_finite": "allow-nan" if self.__sklearn_tags__().input_tags.allow_nan else True}

    def _predict_options(self) -> dict[str, Any]:
        return {}

    @abstractmethod
    def _fit(self, x: Any, grouping: Any, prior: Prior) -> Fit: ...


class _FromMass(_Discriminant):
    nu: float
    seed: int
    method: str

    @property
    def means_(self) -> Floats:
        """The mean of each class; shape (K, p)."""
        return np.asarray(self._fitted.means)

    def _estimation(self) -> dict[str, Any]:
        return {
            "method": self.method,
            "nu": self.nu,
            "rng": RRandom(self.seed) if self.method == "mve" else None,
        }


class _Linear(_Discriminant):
    @property
    def coef_(self) -> Floats:
        """The weights of `decision_function`, up to a term common to the classes; shape (K, p) or (1, p)."""
        return self._linear_terms()[0]

    @property
    def intercept_(self) -> Floats:
        """Its constants; shape (K,) or (1,)."""
        return self._linear_terms()[1]

    def _linear_terms(self) -> tuple[Floats, Floats]:
        check_is_fitted(self)
        weights, constants = self._weights_and_constants()
        return (np.diff(weights, axis=0), np.diff(constants)) if len(weights) == 2 else (weights, constants)

    @abstractmethod
    def _weights_and_constants(self) -> tuple[Floats, Floats]: ...


class LDA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _Linear, _FromMass):  # type: ignore[misc]
    """Linear discriminant analysis. R: ``MASS::lda`` and its ``predict``.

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
        """The discriminant scores; shape (n, dimen)."""
        return np.asarray(self._prediction(X).scores)[:, : self.n_components]

    @property
    def xbar_(self) -> Floats:
        """The mean of the classes' means, weighted by their priors; shape (p,)."""
        return self.priors_ @ self.means_

    @property
    def scalings_(self) -> Floats:
        """The discriminant axes, which are R's ``scaling``; shape (p, r)."""
        return np.asarray(self._fitted.scaling)

    @property
    def explained_variance_ratio_(self) -> Floats:
        """R's proportion of trace; shape (r,)."""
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
        return weights, log_prior(prior) - np.square(centroids).sum(axis=1) / 2 - weights @ (
            prior @ np.asarray(fit.means)
        )

    def _predict_options(self) -> dict[str, Any]:
        return {"dimen": self.dimen, "method": self.predict_method}

    def _fit(self, x: Any, grouping: Any, prior: Prior) -> Fit:
        return lda(x, grouping, prior, tol=self.tol, **self._estimation())


class QDA(_FromMass):
    """Quadratic discriminant analysis. R: ``MASS::qda`` and its ``predict``.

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
        """The covariance of each class; shape (K, p, p)."""
        roots = np.linalg.inv(np.moveaxis(np.asarray(self._fitted.scaling), -1, 0))
        return np.asarray(roots.swapaxes(1, 2) @ roots)

    @property
    def scalings_(self) -> Floats:
        """The variances along each class's principal axes, in falling order; shape (K, p)."""
        return np.asarray(np.linalg.eigvalsh(self.covariance_)[:, ::-1])

    @property
    def rotations_(self) -> Floats:
        """Those axes, as columns; shape (K, p, p)."""
        return np.asarray(np.linalg.eigh(self.covariance_)[1][..., ::-1])

    def _predict_options(self) -> dict[str, Any]:
        return {"method": self.predict_method}

    def _fit(self, x: Any, grouping: Any, prior: Prior) -> Fit:
        return qda(x, grouping, prior, **self._estimation())


class RDA(_Discriminant):
    """Regularized discriminant analysis. R: ``klaR::rda``.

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
        """scikit-learn would take `lambda_` for a fitted attribute."""
        return hasattr(self, "fit_")

    def _fit(self, x: Any, grouping: Any, prior: Prior) -> Fit:
        return rda(x, grouping, gamma=self.gamma, lambda_=self.lambda_, prior=prior)


class NaiveBayes(_Discriminant):
    """Naive Bayes, with missing values and with a DataFrame's factors. R: ``e1071::naiveBayes``.

    Parameters
    ----------
    prior, laplace
        As for `bdt.naive_bayes`.
    priors, var_smoothing
        scikit-learn's arguments. `priors` is `prior`. R does not smooth, so `var_smoothing` is refused
        unless it is 0 or scikit-learn's default.

    Attributes
    ----------
    fit_ : bdt.NaiveBayesFit
    classes_ : ndarray of shape (K,)
    """

    def __init__(
        self, prior: Prior = None, laplace: float = 0, *, priors: Prior = None, var_smoothing: float = 0
    ) -> None:
        self.prior = prior
        self.laplace = laplace
        self.priors = priors
        self.var_smoothing = var_smoothing

    @property
    def epsilon_(self) -> float:
        """What is added to the variances, which is nothing."""
        check_is_fitted(self)
        return 0.0

    @property
    def class_prior_(self) -> Floats:
        """The prior of each class; shape (K,)."""
        return self.priors_

    @property
    def theta_(self) -> Floats:
        """The mean of each class, in each numeric variable; shape (K, p)."""
        return self._of_each_number("mean")

    @property
    def var_(self) -> Floats:
        """Its variances; shape (K, p)."""
        return np.square(self._of_each_number("sd"))

    @property
    def class_count_(self) -> Floats:
        """The number of rows in each class; shape (K,)."""
        return np.asarray(self._fitted.counts, float)

    def _of_each_number(self, statistic: str) -> Floats:
        tables = [table for table in self._fitted.tables.values() if list(table) == ["mean", "sd"]]
        return np.array([table[statistic] for table in tables], float).T

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _keeps_its_types(self, X: Any) -> bool:
        return isinstance(X, pd.DataFrame) and any(dtype.kind not in "iuf" for dtype in X.dtypes)

    def _fit(self, x: Any, grouping: Any, prior: Prior) -> Fit:
        return naive_bayes(x, grouping, self.laplace, prior=prior)


class SDA(_Linear):
    """Shrinkage discriminant analysis. R: ``sda::sda``.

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
