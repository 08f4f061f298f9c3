"""`lda` and `qda` as scikit-learn estimators, with MASS's numbers. They need the ``sklearn`` extra."""

from abc import abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

import bdt
from bdt._data.checks import Floats
from bdt._data.levels import Prior

__all__ = ["LDA", "QDA"]


class _Discriminant(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to `X` of shape (n, p) and labels `y` of shape (n,)."""
        x, labels = validate_data(self, X, y, ensure_min_samples=2)
        check_classification_targets(labels)
        self.fit_ = self._fit(x, labels)
        self.classes_ = np.array(self.fit_.levels, dtype=labels.dtype)
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The likeliest class of each row; shape (n,). Ties go to the first class."""
        labels = self._prediction(X).labels
        return np.asarray(labels, dtype=self.classes_.dtype)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The posteriors; shape (n, K)."""
        return np.asarray(self._prediction(X).posterior)

    def _prediction(self, X: ArrayLike) -> bdt.Prediction:
        check_is_fitted(self)
        return self._predict(validate_data(self, X, reset=False))

    @abstractmethod
    def _fit(self, x: Any, grouping: Any) -> Any: ...

    @abstractmethod
    def _predict(self, x: Any) -> bdt.Prediction: ...


class LDA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _Discriminant):  # type: ignore[misc]
    """Linear discriminant analysis. R: ``MASS::lda`` and its ``predict``.

    Parameters
    ----------
    prior, method, tol
        As for `bdt.lda`.
    dimen, predict_method
        `dimen` and `method` of `bdt.LdaFit.predict`.

    Attributes
    ----------
    fit_ : bdt.LdaFit
    classes_ : ndarray of shape (K,)
    """

    def __init__(
        self,
        prior: Prior = None,
        method: str = "moment",
        tol: float = 1e-4,
        dimen: int | None = None,
        predict_method: str = "plug-in",
    ) -> None:
        self.prior = prior
        self.method = method
        self.tol = tol
        self.dimen = dimen
        self.predict_method = predict_method

    def transform(self, X: ArrayLike) -> Floats:
        """The discriminant scores; shape (n, dimen)."""
        return np.asarray(self._prediction(X).scores)

    @property
    def _n_features_out(self) -> int:
        return int(self._predict(self.fit_.means).scores.shape[1])

    def _fit(self, x: Any, grouping: Any) -> bdt.LdaFit:
        return bdt.lda(x, grouping, self.prior, self.method, self.tol)

    def _predict(self, x: Any) -> bdt.Prediction:
        return bdt.LdaFit.predict(self.fit_, x, dimen=self.dimen, method=self.predict_method)


class QDA(_Discriminant):
    """Quadratic discriminant analysis. R: ``MASS::qda`` and its ``predict``.

    Parameters
    ----------
    prior, method
        As for `bdt.qda`.
    predict_method
        `method` of `bdt.QdaFit.predict`.

    Attributes
    ----------
    fit_ : bdt.QdaFit
    classes_ : ndarray of shape (K,)
    """

    def __init__(self, prior: Prior = None, method: str = "moment", predict_method: str = "plug-in") -> None:
        self.prior = prior
        self.method = method
        self.predict_method = predict_method

    def _fit(self, x: Any, grouping: Any) -> bdt.QdaFit:
        return bdt.qda(x, grouping, self.prior, self.method)

    def _predict(self, x: Any) -> bdt.Prediction:
        return bdt.QdaFit.predict(self.fit_, x, method=self.predict_method)
