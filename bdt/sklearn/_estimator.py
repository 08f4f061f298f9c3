"""Wrap a fit in the interface of scikit-learn's classifiers."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from bdt._data import Floats, Prior, as_pandas, is_by_label, one_column
from bdt._errors import BdtError
from bdt._upgrades import upgraded_estimator
from bdt.discriminant import Fit, Prediction, for_an_estimator, log_posterior
from bdt.r import RRandom

# These arguments of scikit-learn's would change the model, unless they have one of these values.
_WITHOUT_EFFECT: dict[str, tuple[object, ...]] = {
    "solver": ("svd", "lsqr", "eigen"),
    "shrinkage": (None, 0),
    "covariance_estimator": (None,),
    "reg_param": (0,),
    "var_smoothing": (0, 1e-9),
}


class Estimator(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """This is what all the estimators share.

    `classes_` is sorted, as scikit-learn needs. A prior by position follows a categorical's own order.
    """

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
        """Return the likeliest class of each row, of shape (n,). Ties go to the first class."""
        labels = self._prediction(X).labels
        return np.asarray(labels, dtype=self.classes_.dtype)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return the posteriors, of shape (n, K)."""
        return np.asarray(self._prediction(X).posterior)

    def predict_log_proba(self, X: ArrayLike) -> Floats:
        """Return the posteriors' logs, of shape (n, K). They stay finite where the posteriors underflow."""
        rows = self._rows(X)
        return log_posterior(self.fit_, rows, **self._predict_options())

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return the log posteriors, or for two classes the log odds of the second, of shape (n,)."""
        logs = self.predict_log_proba(X)
        return logs[:, 1] - logs[:, 0] if len(self.classes_) == 2 else logs

    @property
    def priors_(self) -> Floats:
        """Return the prior of each class; shape (K,)."""
        return np.asarray(self._fitted.prior)

    @property
    def _fitted(self) -> Any:
        check_is_fitted(self)
        return self.fit_

    def _check_scikit_learns_arguments(self) -> None:
        """Refuse any argument of scikit-learn's own estimators that would change R's model."""
        if self.prior is not None and self.priors is not None:
            raise BdtError("Give `prior` or `priors`, and not both.")
        for name, allowed in _WITHOUT_EFFECT.items():
            if (value := getattr(self, name, allowed[0])) not in allowed:
                raise BdtError(
                    f"R's model has no counterpart of `{name}={value!r}`. Leave it out, or use RDA or SDA."
                )

    def _prior_for(self, y: Any) -> Any:
        """Return the prior as a fit takes it: by label, or in the order of `classes_`."""
        if self.priors is not None:  # scikit-learn's follow `classes_`, whatever a categorical's order
            return self.priors
        if self.prior is None or isinstance(self.prior, str):
            return self.prior
        if is_by_label(self.prior, self.classes_.tolist()):
            return self._prior_by_label(self.prior, y)
        return self._prior_by_position(self.prior, y)

    def _prior_by_position(self, prior: Any, y: Any) -> Any:
        labels = one_column(y, "y") if isinstance(y, pd.Series | pd.DataFrame | pd.Categorical) else None
        if isinstance(labels, pd.Categorical):
            for order in (labels.categories, labels.remove_unused_categories().categories):
                if len(order) == np.size(prior):
                    return dict(zip(order, np.ravel(prior), strict=True))
        return prior

    def _prior_by_label(self, prior: Any, y: Any) -> Any:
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


class MassEstimator(Estimator):
    """This is an estimator with MASS's methods of estimation."""

    nu: float
    seed: int
    method: str

    @property
    def means_(self) -> Floats:
        """Return the mean of each class; shape (K, p)."""
        return np.asarray(self._fitted.means)

    def _estimation(self) -> dict[str, Any]:
        return {
            "method": self.method,
            "nu": self.nu,
            "rng": RRandom(self.seed) if self.method == "mve" else None,
        }


class LinearEstimator(Estimator):
    """This is an estimator whose log posteriors are linear in the variables."""

    @property
    def coef_(self) -> Floats:
        """Return the weights of `decision_function`; shape (K, p) or (1, p).

        They leave out a term that is common to the classes.
        """
        return self._linear_terms()[0]

    @property
    def intercept_(self) -> Floats:
        """Return the constants of `decision_function`; shape (K,) or (1,)."""
        return self._linear_terms()[1]

    def _linear_terms(self) -> tuple[Floats, Floats]:
        check_is_fitted(self)
        weights, constants = self._weights_and_constants()
        return (np.diff(weights, axis=0), np.diff(constants)) if len(weights) == 2 else (weights, constants)

    @abstractmethod
    def _weights_and_constants(self) -> tuple[Floats, Floats]: ...
