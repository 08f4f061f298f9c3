"""Define the Bayes decision rule for Gaussian classes."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from bdt._data import Floats, Integers, checked_loss, checks
from bdt._errors import BdtError, listed
from bdt.theory import _bayes_error
from bdt.theory._boundary import Boundary, boundary_between
from bdt.theory._classes import GaussianClasses
from bdt.theory._confusion import confusion
from bdt.theory._gaps import Missing
from bdt.theory._gaussians import Gaussians, decisions
from bdt.theory._line import intervals
from bdt.theory._means import position_of
from bdt.theory._pair import Pair
from bdt.theory._priors import minimax_priors, neyman_pearson_priors
from bdt.theory._roc import Roc, exact_roc


class GaussianRule(GaussianClasses):
    """Decide among K Gaussian classes in d dimensions (Duda, Hart and Stork, section 2.6).

    Class k has the discriminant g(x) = x' W x + w' x + w0, where W = -Σ⁻¹/2, w = Σ⁻¹μ and
    w0 = -μ'Σ⁻¹μ/2 - ln|Σ|/2 + ln P. With a shared covariance, W and ln|Σ| are the same for every class:
    textbooks then drop them, and here they cancel in each boundary. R has no counterpart.

    Parameters
    ----------
    means : array of shape (K, d), or (K,) in one dimension
        A mapping's keys or a pandas index name the classes, and a DataFrame's columns the variables.
    covariance : float, or array of shape (d, d) or (K, d, d)
        σ², one matrix for all classes, or one for each. In one dimension, K variances will do.
        Labelled parts are matched by label.
    priors : array of shape (K,) or mapping by label, optional
        Equal by default.
    labels : sequence of K labels, optional
        0, 1, ... by default.

    Examples
    --------
    >>> bdt.GaussianRule([0, 1], [1, 2]).boundary(0, 1).roots().round(4).tolist()
    [-2.8402, 0.8402]
    """

    # fmt: off
    @overload
    def classify(self, x: pd.DataFrame, loss: ArrayLike | None = ..., *, reject: float | None = ...,
                 missing: Missing = ...) -> pd.Series: ...
    @overload
    def classify(self, x: ArrayLike, loss: ArrayLike | None = ..., *, reject: float | None = ...,
                 missing: Missing = ...) -> NDArray[Any]: ...
    # fmt: on
    def classify(
        self,
        x: ArrayLike,
        loss: ArrayLike | None = None,
        *,
        reject: float | None = None,
        missing: Missing = None,
    ) -> Any:
        """Choose the class of least risk. Ties go to the first class.

        Parameters
        ----------
        x : array or DataFrame of shape (n, d)
        loss : array of shape (K, K), optional
            ``loss[i, j]`` is the cost of deciding i when the truth is j; a DataFrame is matched by label.
            By default every error costs the same, and the likeliest class wins.
        reject : float, optional
            A row whose best posterior is under this gets a missing label (Chow, 1970).
        missing : {"marginalize"}, optional
            Judge a row with gaps on the values that it has. A row with none gets a missing label.

        Returns
        -------
        ndarray or Series of shape (n,)

        Examples
        --------
        >>> bdt.GaussianRule([0, 2], 1).classify([-1, 0.9, 3], reject=0.9).tolist()
        [0, None, 1]
        """
        table, posterior = self._posterior(x, missing)
        least = None if reject is None else checks.share(reject, "reject")
        return self._levels.decode(decisions(posterior, loss_for(self, loss), least), table.index)

    def boundary(self, first: Hashable = 0, second: Hashable = 1, loss: ArrayLike | None = None) -> Boundary:
        """Find where deciding for either of two classes has the same risk.

        Parameters
        ----------
        first, second : int or label
            An integer is always a position in `labels`.
        loss : array of shape (K, K), optional
            As for `classify`. If the two decisions differ in their cost for a third class, the boundary is no
            quadric, and this raises a `BdtError`. `plots.regions` can still draw it.

        Returns
        -------
        Boundary

        Examples
        --------
        >>> print(bdt.GaussianRule([0, 2], 1).boundary(loss=[[0, 10], [1, 0]]))
        point: -2 x - 0.3025851 = 0
        """
        both = [position_of(first, self.labels), position_of(second, self.labels)]
        costs, names = self._loss(loss), listed(self.labels[k] for k in both)
        gains = self.priors * (costs[both[1]] - costs[both[0]])  # from deciding for the first
        if thirds := [self.labels[k] for k in np.flatnonzero(gains) if k not in both]:
            raise BdtError(
                f"Under this loss the boundary between {names} is no quadric, so it has no equation: the two "
                f"decisions differ in their cost for {listed(thirds)}. plots.regions(rule, loss=loss) draws "
                "it."
            )
        gains[both[1]] *= -1
        if both[0] == both[1] or not gains.any():
            raise BdtError(
                "A boundary needs two different classes, and a prior and a cost above zero for one of them."
            )
        if gains.min() < 0:
            raise BdtError(
                f"`loss` makes an error between {names} cheaper than the right decision. Check it."
            )
        whiteners = np.array([self._gaussians.whitener(k) for k in both])
        two = Gaussians(self.means[both], whiteners, self._densities.weighted(gains).offsets[both])
        return boundary_between(two, self._densities.pair(gains, *both), self.variables)

    def confusion(self, loss: ArrayLike | None = None) -> Floats:
        """Compute P(decide i | truth j) for the rule of least risk.

        It is right to 1e-8 for two classes, in one dimension, and for three classes with one covariance and
        one cost for missing each. Otherwise it is integrated over a fixed set of Sobol' points: see `risk`.

        Parameters
        ----------
        loss : array of shape (K, K), optional
            As for `classify`.

        Returns
        -------
        ndarray of shape (K, K)
            Each column sums to 1.

        Examples
        --------
        >>> bdt.GaussianRule([0, 2], 1).confusion().round(3).tolist()
        [[0.841, 0.159], [0.159, 0.841]]
        """
        return confusion(self._densities, self.priors, self._loss(loss))

    def risk(self, loss: ArrayLike | None = None) -> float:
        """Compute the least possible expected cost of a decision.

        Where `confusion` is not exact, the error is at most about 1e-4 of the largest cost, up to ten classes
        in 20 dimensions. A larger problem warns if its error is more.

        Parameters
        ----------
        loss : array of shape (K, K), optional
            As for `classify`.

        Returns
        -------
        float

        Examples
        --------
        >>> round(bdt.GaussianRule([0, 2], 1).risk([[0, 10], [1, 0]]), 4)
        0.3587
        """
        costs = self._loss(loss)
        return float((costs * confusion(self._densities, self.priors, costs)).sum(axis=0) @ self.priors)

    def bayes_error(self) -> float:
        """Compute the least possible error rate, which is the `risk` when every error costs 1.

        Examples
        --------
        >>> round(bdt.GaussianRule([0, 2], 1).bayes_error(), 4)
        0.1587
        """
        return _bayes_error.bayes_error(self._only_pair("")) if len(self.labels) == 2 else self.risk()

    def bhattacharyya_bound(self) -> float:
        """Bound the Bayes error of two classes by ∫ √(P₀ p₀ · P₁ p₁) dx.

        Examples
        --------
        >>> round(bdt.GaussianRule([0, 2], [1, 4]).bhattacharyya_bound(), 4)
        0.3661
        """
        return _bayes_error.bhattacharyya_bound(self._only_pair("A bound on the Bayes error"))

    def chernoff_bound(self) -> float:
        """Bound the Bayes error of two classes by the least ∫ (P₀ p₀)^s (P₁ p₁)^(1-s) dx for 0 ≤ s ≤ 1.

        Examples
        --------
        >>> round(bdt.GaussianRule([0, 2], [1, 4]).chernoff_bound(), 4)
        0.3565
        """
        return _bayes_error.chernoff_bound(self._only_pair("A bound on the Bayes error"))

    def minimax(self) -> GaussianRule:
        """Choose the priors that make the largest error rate least. All the classes then have the same rate.

        Returns
        -------
        GaussianRule

        Examples
        --------
        >>> bdt.GaussianRule([0, 2], [1, 4]).minimax().confusion().diagonal().round(4)
        array([0.7547, 0.7547])
        """
        return self._with_priors(minimax_priors(self._densities))

    def neyman_pearson(self, alpha: float) -> GaussianRule:
        """Find as much of the second of two classes as can be found at a given rate of false alarms.

        Parameters
        ----------
        alpha : float
            P(decide the second | the first), between 0 and 1.

        Returns
        -------
        GaussianRule
            With the priors that give that rate.

        Examples
        --------
        >>> bdt.GaussianRule([0, 2], 1).neyman_pearson(0.05).boundary().roots().round(3)
        array([1.645])
        """
        self._only_pair("Neyman and Pearson's rule")
        if not 0 < (rate := checks.number(alpha, "alpha")) < 1:
            raise BdtError(f"`alpha` must be between 0 and 1, and be neither, but is {rate:g}.")
        return self._with_priors(neyman_pearson_priors(self._densities, rate))

    def roc(self) -> Roc:
        """Compute the exact ROC curve of two classes at about 100 points, and the exact area under it.

        Returns
        -------
        Roc
            The second class is the positive one, and the thresholds are on its posterior.

        Examples
        --------
        >>> round(bdt.GaussianRule([0, 2], 1).roc().auc, 4)
        0.9214
        """
        return exact_roc(self._only_pair("A ROC curve"), self.labels[1])

    def _with_priors(self, priors: Floats) -> GaussianRule:
        whiteners, names = self._gaussians.whiteners, self._columns.names
        return self._from_roots(self.means, self._roots, priors, self._levels, names, whiteners)

    def _loss(self, loss: ArrayLike | None) -> Floats:
        return 1 - np.eye(len(self.labels)) if loss is None else checked_loss(loss, self._levels)

    def _only_pair(self, subject: str) -> Pair:
        if len(self.labels) != 2:
            raise BdtError(f"{subject} needs two classes, not {len(self.labels)}.")
        return self._densities.pair(self.priors)


# For a fit, which has its factors already and need not square them into covariances.
rule_from_roots = GaussianRule._from_roots


def loss_for(rule: GaussianRule, loss: ArrayLike | None) -> Floats | None:
    return None if loss is None else rule._loss(loss)


def intervals_of(rule: GaussianRule, loss: ArrayLike | None, also: ArrayLike) -> tuple[Floats, Integers]:
    return intervals(rule._densities, rule.priors, loss_for(rule, loss), also)
