"""Hold Gaussian classes with their priors, which is what a rule knows before it decides anything."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bdt._data import (
    Columns,
    Data,
    Floats,
    Levels,
    Prior,
    Table,
    as_pandas,
    checked_prior,
    checks,
    first_dependent,
    for_each_block,
    in_class_order,
    read_only,
    serial_blas,
    stacked_root,
)
from bdt._errors import BdtError
from bdt.formula import training
from bdt.theory._covariance import STRUCTURES, Structure, estimated_roots, given_roots
from bdt.theory._densities import Densities
from bdt.theory._gaps import GapScores, Missing, checked_missing
from bdt.theory._gaussians import Gaussians, posteriors
from bdt.theory._means import checked_means, position_of


@dataclass(frozen=True, eq=False, init=False)
class GaussianClasses:
    means: Floats
    priors: Floats
    labels: tuple[Hashable, ...]
    _roots: Floats = field(repr=False)
    _gaussians: Gaussians = field(repr=False)
    _columns: Columns = field(repr=False)
    _sorted_by_us: bool = field(default=False, repr=False)  # and not put in order by the user

    def __init__(
        self,
        means: ArrayLike,
        covariance: ArrayLike,
        priors: Prior = None,
        labels: Sequence[Hashable] | None = None,
    ) -> None:
        means = as_pandas(means)
        names = tuple(means.columns) if isinstance(means, pd.DataFrame) else None
        classes, centres = checked_means(means, labels)
        levels, columns = Levels(classes, declared=classes), Columns(centres.shape[1], names)
        chances = np.full(len(classes), 1 / len(classes)) if priors is None else priors
        roots = given_roots(in_class_order(covariance, classes, "covariance"), classes, columns)
        self._assemble(centres, roots, checked_prior(chances, levels, "priors"), levels, names)

    @classmethod
    @serial_blas
    def from_data(
        cls,
        x: Data | None = None,
        grouping: Data | None = None,
        covariance: Structure = "pooled",
        priors: Prior = None,
        *,
        data: Data | None = None,
        formula: str | None = None,
    ) -> Self:
        """Estimate a rule from labelled rows, with unbiased variances.

        Parameters
        ----------
        x : array or DataFrame of shape (n, d), or formula
        grouping : array of shape (n,)
        covariance : {"spherical", "pooled", "diagonal", "full"}
            One σ² for all; one matrix for all (R: ``lda``); independent variables with variances for
            each class (naive Bayes); or a matrix for each class (R: ``qda``).
        priors : array of shape (K,) or mapping by label, optional
            The classes' shares of the rows by default.
        data, formula
            As for `lda`.

        Examples
        --------
        >>> bdt.GaussianRule.from_data("Species ~ .", data=bdt.iris(), covariance="full").means.shape
        (3, 4)
        """
        structure = checks.one_of(covariance, "covariance", STRUCTURES)
        summary = training(x, grouping, data, formula, None).summary()[0]
        if len(summary.labels) < 2:
            raise BdtError("`grouping` must have at least two classes.")
        chances = summary.shares if priors is None else checked_prior(priors, summary.classes, "priors")
        roots = estimated_roots(summary, structure)
        return cls._from_roots(summary.means, roots, chances, summary.classes, summary.predictors.names)

    @property
    def variables(self) -> tuple[str, ...]:
        """Return the variables' names: those that the rule was given, or x1, x2, ..."""
        numbered = ["x"] if self._columns.count == 1 else [f"x{j + 1}" for j in range(self._columns.count)]
        return tuple(map(str, self._columns.names or numbered))

    @property
    def covariances(self) -> Floats:
        """Return each class's Σ; shape (K, d, d)."""
        return self._for_each_class(self._roots.mT @ self._roots)

    @property
    def W(self) -> Floats:
        """Return each discriminant's quadratic term, -Σ⁻¹/2; shape (K, d, d)."""
        return self._for_each_class(self._gaussians.whiteners @ self._gaussians.whiteners.mT / -2)

    @property
    def w(self) -> Floats:
        """Return each discriminant's linear term, Σ⁻¹μ; shape (K, d)."""
        return np.asarray(-2 * np.einsum("kij,kj->ki", self.W, self.means))

    @property
    def w0(self) -> Floats:
        """Return each discriminant's constant, its value at the origin; shape (K,)."""
        return np.asarray(self.discriminants(np.zeros((1, self._columns.count)))[0])

    @overload
    def discriminants(self, x: pd.DataFrame) -> pd.DataFrame: ...
    @overload
    def discriminants(self, x: ArrayLike) -> Floats: ...
    def discriminants(self, x: ArrayLike) -> Any:
        """Evaluate each class's g(x): the log of prior times density, without the term in 2π.

        Parameters
        ----------
        x : array or DataFrame of shape (n, d)
            A vector is one point or, in one dimension, n points.

        Returns
        -------
        ndarray or DataFrame of shape (n, K)

        Examples
        --------
        >>> bdt.GaussianRule([0, 2], 1).discriminants([0]).round(3)
        array([[-0.693, -2.693]])
        """
        table = self._points(x)
        values = self._gaussians.offsets[:, None] - self._gaussians.distances(table.rows(slice(None))) / 2
        return table.labelled(values.T, self.labels)

    @overload
    def posterior(self, x: pd.DataFrame, *, missing: Missing = ...) -> pd.DataFrame: ...
    @overload
    def posterior(self, x: ArrayLike, *, missing: Missing = ...) -> Floats: ...
    def posterior(self, x: ArrayLike, *, missing: Missing = None) -> Any:
        """Compute each class's probability at each point, in logs, so that distance does no harm.

        Parameters
        ----------
        x : array or DataFrame of shape (n, d)
        missing : {"marginalize"}, optional
            Judge a row with gaps on the values that it has. By default, a gap is an error.

        Returns
        -------
        ndarray or DataFrame of shape (n, K)

        Examples
        --------
        >>> bdt.GaussianRule([0, 2], 1).posterior([0]).round(3)
        array([[0.881, 0.119]])
        """
        table, posterior = self._posterior(x, missing)
        return table.labelled(posterior.T, self.labels)

    def marginal(self, variables: Sequence[Hashable]) -> Self:
        """Integrate out the other variables, which leaves the rule for rows that lack them.

        Parameters
        ----------
        variables : sequence of names or positions
            Those to keep, in the order to keep them. An integer is always a position.

        Returns
        -------
        GaussianRule

        Examples
        --------
        >>> bdt.GaussianRule([[0, 0], [2, 1]], 1).marginal([1]).means.tolist()
        [[0.0], [1.0]]
        """
        chosen = [variables] if isinstance(variables, str | int | np.integer) else list(variables)
        columns = [position_of(name, self._columns.names or self.variables, "variable") for name in chosen]
        if not 0 < len(columns) == len(set(columns)):
            raise BdtError("`variables` must name at least one variable, and none twice.")
        roots = np.array([stacked_root([root[:, columns]]) for root in self._roots])
        if any(first_dependent(root) is not None for root in roots):
            raise BdtError(
                "Those variables are collinear within classes. Leave out one that the others determine."
            )
        names = tuple((self._columns.names or self.variables)[at] for at in columns)
        return self._from_roots(self.means[:, columns], roots, self.priors, self._levels, names)

    @classmethod
    def _from_roots(
        cls,
        means: Floats,
        roots: Floats,
        priors: Floats,
        levels: Levels,
        names: tuple[Hashable, ...] | None,
        whiteners: Floats | None = None,
    ) -> Self:
        rule = object.__new__(cls)
        rule._assemble(means, roots, priors, levels, names, whiteners)
        return rule

    def _assemble(
        self,
        means: Floats,
        roots: Floats,
        priors: Floats,
        levels: Levels,
        names: tuple[Hashable, ...] | None,
        whiteners: Floats | None = None,
    ) -> None:
        if whiteners is None:
            whiteners = np.asarray(np.linalg.inv(roots), dtype=np.float64)
        means, priors = read_only(means), read_only(priors / priors.sum())
        fields = {
            "means": means,
            "priors": priors,
            "labels": levels.labels,
            "_roots": roots,
            "_gaussians": Densities(means, whiteners, roots).weighted(priors),
            "_columns": Columns(means.shape[1], names),
            "_sorted_by_us": not levels.declared,
        }
        for name, value in fields.items():
            object.__setattr__(self, name, value)

    @property
    def _levels(self) -> Levels:
        return Levels(self.labels, declared=() if self._sorted_by_us else self.labels)

    def _for_each_class(self, matrices: Floats) -> Floats:
        return np.broadcast_to(matrices, (len(self.labels), *matrices.shape[1:]))

    @property
    def _densities(self) -> Densities:
        return Densities(self.means, self._gaussians.whiteners, self._roots)

    def _points(self, x: ArrayLike, allows_gaps: bool = False) -> Table:
        table = self._columns.read(x, "x")
        if table.height:
            values = table.rows(slice(None))
            checks.finite(np.where(np.isnan(values), 0, values) if allows_gaps else values, "x")
        return table

    def _posterior(self, x: ArrayLike, missing: Missing) -> tuple[Table, Floats]:
        table, classes, gaps = (
            self._points(x, marginalizes := checked_missing(missing)),
            len(self.labels),
            None,
        )
        if marginalizes:
            gaps = GapScores(
                table, classes, lambda columns: self.marginal(columns.tolist())._gaussians.log_scores
            )
        result = np.empty((classes, table.height))

        def fill(rows: slice) -> None:
            scores = self._gaussians.log_scores(table.rows(rows))
            result[:, rows] = posteriors(scores if gaps is None else gaps.put_into(scores, rows))

        for_each_block(fill, table.height, table.width + classes)
        return table, result
