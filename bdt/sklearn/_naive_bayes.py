"""Offer `bdt.naive_bayes` as an estimator."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from bdt._data import Floats, Prior
from bdt.discriminant import Fit, naive_bayes
from bdt.sklearn._estimator import Estimator


class NaiveBayes(Estimator):
    """Classify by naive Bayes, with missing values and a DataFrame's factors. R: ``e1071::naiveBayes``.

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
        """Return what is added to the variances, which is nothing."""
        check_is_fitted(self)
        return 0.0

    @property
    def class_prior_(self) -> Floats:
        """Return the prior of each class; shape (K,)."""
        return self.priors_

    @property
    def theta_(self) -> Floats:
        """Return the mean of each class, in each numeric variable; shape (K, p)."""
        return self._of_each_number("mean")

    @property
    def var_(self) -> Floats:
        """Return the variance of each class, in each numeric variable; shape (K, p)."""
        return np.square(self._of_each_number("sd"))

    @property
    def class_count_(self) -> Floats:
        """Return the number of rows in each class; shape (K,)."""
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
