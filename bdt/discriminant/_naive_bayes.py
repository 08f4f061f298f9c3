"""Fit naive Bayes, in which each variable is on its own within a class, as a Gaussian or a table."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter
from typing import Any, Unpack, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from bdt._data import (
    MISSING,
    Data,
    Floats,
    Integers,
    Mask,
    Moments,
    NewData,
    Predictors,
    Prior,
    Sample,
    Summary,
    as_pandas,
    checks,
    labelled_sample,
    log_prior,
    read_table,
    row_blocks,
    variable_names,
)
from bdt._errors import BdtError, listed, warn
from bdt.discriminant._fit import Fit, common_fields
from bdt.discriminant._model import InR, Model
from bdt.discriminant._prediction import ArrayPrediction, Deciding, FramePrediction, Prediction, Scorer
from bdt.discriminant._training import require_two_classes
from bdt.formula import Design, Training, checked_summary, design_of_columns, read_formula_sample, training
from bdt.r import RRandom, as_character, format_matrix, format_table
from bdt.theory import Missing

# e1071 puts this in the place of a probability or a standard deviation of zero.
_THRESHOLD = 0.001
_LOG_SMALLEST_NORMAL = -708


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class NaiveBayesFit(Fit):
    """This is the result of `naive_bayes`. R: an object of class ``"naiveBayes"``.

    Attributes
    ----------
    levels : tuple of K labels
    prior, counts : shape (K,)
        `counts` is R's ``apriori``.
    tables : dict of DataFrames, each with a row for each class
        For a number, its mean and sd. For a factor, the probability of each level.
    means : shape (K, p)
        With a column for each level of a factor, which holds that level's share.
    n_dropped : int
        Rows that had no class.
    """

    _name = "naive_bayes"
    _defaults = {"laplace": 0}
    _stored = {"_parameters": ("K", "p")}

    _parameters: Floats  # a number's standard deviation, or a level's probability

    @property
    def tables(self) -> dict[Hashable, pd.DataFrame]:
        tables = {}
        for name, span, levels in _variables(self._predictors):
            values = self._parameters[:, span]
            if levels is None:
                values, levels = np.column_stack([self._means[:, span], values]), ("mean", "sd")
            tables[name] = pd.DataFrame(values, index=list(self.levels), columns=list(levels))
        return tables

    @cached_property
    def _is_number(self) -> Mask:
        return _is_number(self._predictors)

    # fmt: off
    @overload
    def predict(self, newdata: pd.DataFrame, prior: Prior = ..., *, threshold: float | None = ...,
                rng: RRandom | None = ..., **deciding: Unpack[Deciding]) -> FramePrediction: ...
    @overload
    def predict(self, newdata: NDArray[Any], prior: Prior = ..., *, threshold: float | None = ...,
                rng: RRandom | None = ..., **deciding: Unpack[Deciding]) -> ArrayPrediction: ...
    @overload
    def predict(self, newdata: NewData | None = ..., prior: Prior = ..., *, threshold: float | None = ...,
                rng: RRandom | None = ..., **deciding: Unpack[Deciding]) -> Prediction: ...
    # fmt: on
    def predict(
        self,
        newdata: NewData | None = None,
        prior: Prior = None,
        *,
        threshold: float | None = None,
        rng: RRandom | None = None,
        loss: ArrayLike | None = None,
        reject: float | None = None,
        missing: Missing = None,
    ) -> Prediction:
        """Classify rows. R: ``predict(fit, newdata)``.

        Parameters
        ----------
        newdata : array or DataFrame of shape (n, p), optional
            By default, the rows that were fitted.
        threshold : float, optional
            Put this in the place of a density that underflows, as e1071 does with 0.001. A class that is
            very far away then looks likelier than a near one. By default, densities are kept as logarithms.
            It also stands for a probability or a standard deviation of zero.
        prior, rng, loss, reject, missing
            As for `Fit.predict`.

        Returns
        -------
        Prediction

        Examples
        --------
        >>> fit = bdt.naive_bayes([[-0.1], [0.1], [800], [1000]], ["blank", "blank", "sample", "sample"])
        >>> print(fit.predict([[700]]).labels[0], fit.predict([[600]], threshold=0.001).labels[0])
        sample blank
        """
        if threshold is not None and checks.number(threshold, "threshold") <= 0:
            raise BdtError(f"`threshold` must be above zero, not {threshold}.")
        return self._predict(newdata, prior, loss, reject, missing, rng=None, threshold=threshold)

    def _positive(self, threshold: float | None = None) -> Floats:
        """Return the parameters with no zero. Unlike R's stand-in for one, ours has its variable's units."""
        widest = self._parameters.max(axis=0)
        scale = np.where(widest > 0, widest, np.ptp(self._means, axis=0))
        stand_in = _THRESHOLD * np.where(self._is_number & (scale > 0), scale, 1)
        return np.where(self._parameters > 0, self._parameters, threshold or stand_in)

    def _scorer(self, prior: Floats, threshold: float | None = None) -> Scorer:
        numeric, parameters = self._is_number, self._positive(threshold)
        log_chances, spreads = np.log(parameters[:, ~numeric]), parameters[:, numeric]

        @np.errstate(all="ignore")
        def log_scores(points: Floats) -> Floats:
            scores: Floats = log_chances @ np.nan_to_num(points[:, ~numeric]).T + log_prior(prior)[:, None]
            numbers = points[:, numeric]
            for score, mean, spread in zip(scores, self._means[:, numeric], spreads, strict=True):
                score += np.nansum(_log_densities((numbers - mean) / spread, spread, threshold), axis=1)
            return scores

        return Scorer(log_scores)

    def _distances(self, points: Floats) -> Floats:
        """Return the distances over the numeric variables alone."""
        numeric = self._is_number
        classes = zip(self._means[:, numeric], self._positive()[:, numeric], strict=True)
        return np.array([np.square((points[:, numeric] - mean) / sd).sum(axis=1) for mean, sd in classes])

    def _degrees_of_freedom(self) -> tuple[int, Integers]:
        return int(self._is_number.sum()), self._counts - 1

    def _marginal(self, columns: Integers) -> Fit:
        narrow = replace(self._narrowed(columns), _parameters=self._parameters[:, columns])
        vars(narrow)["_is_number"] = self._is_number[columns]  # plain columns would all be taken for numbers
        return narrow

    def _parts_as_in_r(self) -> dict[str, Any]:
        return {"apriori": self.counts, "tables": self.tables}

    def __repr__(self) -> str:
        classes = [as_character(level) for level in self.levels]
        lines = ["", "Naive Bayes Classifier for Discrete Predictors", "", "Call:", self._printed_call(), ""]
        lines += [
            "A-priori probabilities:",
            format_table("Y", classes, self._prior),
            "",
            "Conditional probabilities:",
        ]
        for (name, _, levels), table in zip(_variables(self._predictors), self.tables.values(), strict=True):
            columns = ["[,1]", "[,2]"] if levels is None else [as_character(level) for level in levels]
            lines += [
                format_matrix(classes, columns, table.to_numpy(), ("Y", str(name)), alike=levels is not None),
                "",
            ]
        return "\n".join(lines)


def naive_bayes(
    x: Data | None = None,
    grouping: Data | None = None,
    laplace: float = 0,
    data: Data | None = None,
    *,
    prior: Prior = None,
    formula: str | None = None,
    subset: ArrayLike | None = None,
) -> NaiveBayesFit:
    """Fit a naive Bayes classifier. R: ``e1071::naiveBayes``.

    A missing value leaves out only that value, in fitting and in predicting. As in R, a probability of
    zero counts as 0.001 when predicting. Unlike R's, the result does not depend on the units: a density never
    underflows, and a standard deviation of zero counts as 0.001 of the largest in any class.

    Parameters
    ----------
    x : array or DataFrame of shape (n, p), or formula
        Text, booleans and categoricals are factors. A formula may have no interactions.
    grouping : array of shape (n,)
    laplace : float
        A count to add to every level of every factor.
    data, formula, subset
        As for `lda`, in memory.
    prior : array of shape (K,) or mapping by label, optional
        The classes' shares of the rows by default.

    Returns
    -------
    NaiveBayesFit

    Examples
    --------
    >>> bdt.naive_bayes("Species ~ .", data=bdt.iris()).tables["Petal.Width"]["mean"].round(3).tolist()
    [0.246, 1.326, 2.026]
    """
    return _fit(
        _sample(training(x, grouping, data, formula, subset).in_memory("naive_bayes")), prior, laplace
    )


def _sample(given: Training) -> Sample:
    if given.formula is not None:
        sample = read_formula_sample(given.formula, given.source, given.subset, keep_gaps=True)
        if isinstance(sample.predictors, Design) and any(len(term) > 1 for term in sample.predictors.terms):
            raise BdtError(
                "naive_bayes takes each variable on its own, so the formula may have no interactions."
            )
        return sample
    x = as_pandas(given.source)
    x = x.to_frame() if isinstance(x, pd.Series) else x
    design = design_of_columns(x) if isinstance(x, pd.DataFrame) else None
    if design is None or all(part.levels is None for part in design.parts):
        return labelled_sample(*read_table(x, "x"), given.grouping, given.subset)
    return labelled_sample(design, design.read(x, "x"), given.grouping, given.subset)


def _fit(sample: Sample, prior: Prior, laplace: float) -> NaiveBayesFit:
    laplace = checks.number(laplace, "laplace", least=0)
    marginals = {label: _marginals(sample, rows) for label, rows in sample.members.items()}
    by_label = {
        label: Moments(len(sample.members[label]), mean, 0 * mean, np.empty(0), np.empty(0))
        for label, (_, mean, _) in marginals.items()
    }
    summary = checked_summary(
        Summary(sample.predictors, sample.levels, by_label, int((sample.codes == MISSING).sum()))
    )
    require_two_classes(summary, "naive_bayes")
    present, means, squares = (np.array(marginal) for marginal in zip(*marginals.values(), strict=True))
    numeric = _is_number(sample.predictors)
    if (lacking := np.argwhere(present < np.where(numeric, 2, 1))).size:
        k, column = lacking[0]
        raise BdtError(
            f"Class {summary.labels[k]!r} has too few values of variable "
            f"{variable_names(sample.predictors.names, [column])} to estimate it. Drop one or the other."
        )
    parameters = np.sqrt(squares / np.maximum(present - 1, 1))
    parts = sample.predictors.parts if isinstance(sample.predictors, Design) else []
    if (text := [part.plain_name for part in parts if part.is_text]) and laplace:
        warn(
            f"As in R, `laplace` is not added to the totals of a text column, so the probabilities of "
            f"{listed(text)} sum to more than 1. For a proper table, make it a factor with bdt.factor."
        )
    for name, span, levels in _variables(sample.predictors):
        if levels is not None:
            added = 0 if name in text else laplace * len(levels)
            parameters[:, span] = (np.rint(means * present)[:, span] + laplace) / (present[:, span] + added)
    return NaiveBayesFit(**common_fields(summary, sample, prior, laplace=laplace), _parameters=parameters)


def _marginals(sample: Sample, rows: Integers) -> tuple[Floats, Floats, Floats]:
    """Return for each column how many values are present, their mean, and their sum of squares about it."""
    parts = [rows[part] for part in row_blocks(len(rows), sample.table.width)]
    present, total, remainder, squares = np.zeros((4, sample.table.width))
    for block in map(sample.table.rows, parts):
        if (infinite := np.flatnonzero(np.isinf(block).any(axis=0))).size:
            raise BdtError(
                f"Variable {variable_names(sample.predictors.names, infinite)} is infinite in some row."
            )
        present, total = present + (~np.isnan(block)).sum(axis=0), total + np.nansum(block, axis=0)
    divisor = np.maximum(present, 1)
    # A second and a third pass, so that a constant has a spread of exactly zero.
    for block in map(sample.table.rows, parts):
        remainder += np.nansum(block - total / divisor, axis=0)
    mean = total / divisor + remainder / divisor
    for block in map(sample.table.rows, parts):
        squares += np.nansum(np.square(block - mean), axis=0)
    return present, mean, squares


def _variables(predictors: Predictors) -> Iterator[tuple[Hashable, range, tuple[Hashable, ...] | None]]:
    """Yield each variable's name, its columns, and its levels if it is a factor."""
    if not isinstance(predictors, Design):
        names = predictors.names or [f"V{at + 1}" for at in range(predictors.count)]
        yield from ((name, range(at, at + 1), None) for at, name in enumerate(names))
        return
    for (part,), span in predictors.spans():
        name = part.plain_name
        if part.levels is None:
            yield from (
                (name + suffix, range(at, at + 1), None)
                for suffix, at in zip(part.suffixes, span, strict=True)
            )
        else:
            yield name, span, part.levels


def _is_number(predictors: Predictors) -> Mask:
    return np.array([levels is None for _, span, levels in _variables(predictors) for _ in span])


def _log_densities(z: Floats, spread: Floats, threshold: float | None) -> Floats:
    """Return normal log densities. A threshold takes the place of one that underflows, as in R."""
    logs: Floats = -(z**2) / 2 - np.log(np.sqrt(2 * np.pi) * spread)
    if threshold is None:
        return logs
    rows, columns = np.nonzero((logs < _LOG_SMALLEST_NORMAL) | (z**2 / 2 > -_LOG_SMALLEST_NORMAL))
    densities = np.exp(-(z[rows, columns] ** 2) / 2) / (np.sqrt(2 * np.pi) * spread[columns])
    logs[rows, columns] = np.log(np.where(densities > 0, densities, threshold))
    return logs


# e1071's predict lets a density underflow, so this works from its tables in logarithms.
_POSTERIOR_IN_R = """local({
    positive <- function(value, scale = 1) ifelse(value > 0, value, 0.001 * scale)
    logs <- matrix(log(prior), length(rows), length(prior), byrow = TRUE)
    for (name in names(fit$tables)) for (k in seq_along(prior)) {
      table <- fit$tables[[name]]
      value <- variables[rows, name]
      logs[, k] <- logs[, k] + if (is.numeric(value)) {
        scales <- c(max(table[, 2]), diff(range(table[, 1])), 1)
        dnorm(value, table[k, 1], positive(table[k, 2], scales[scales > 0][1]), log = TRUE)
      } else {
        log(positive(table[k, match(as.character(value), colnames(table))]))
      }
    }
    proportions(exp(logs - apply(logs, 1, max)), 1)
  })"""

NAIVE_BAYES = Model(
    "naive_bayes",
    NaiveBayesFit,
    _fit,
    InR(
        "e1071",
        fit="naiveBayes(variables, classes, laplace = options$laplace)",
        posterior=_POSTERIOR_IN_R,
        parts={
            "counts": ("fit$apriori", attrgetter("counts")),
            "tables": ("unlist(fit$tables)", lambda fit: np.hstack(list(fit.tables.values()))),
        },
    ),
    options={"laplace": 0},
    read=_sample,
    takes_gaps=True,
    is_tried_unasked=True,
)
