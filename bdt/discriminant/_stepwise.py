"""Select variables forwards by Wilks' lambda, and fit the lda of those that are selected."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bdt._data import Columns, Data, Sample, Summary, Table, checks, serial_blas, variable_names
from bdt._errors import BdtError, warn
from bdt.discriminant._lda import LdaFit, fit_lda
from bdt.discriminant._training import require_two_classes
from bdt.formula import Design, checked_summary, spelt_name, training
from bdt.inference import forward_steps

DEFAULT_NIVEAU = 0.2


@dataclass(frozen=True, eq=False)
class Selection:
    """This is the result of `greedy_wilks`.

    Attributes
    ----------
    steps : DataFrame with a row for each variable that entered
        `wilks`, `f` and `p_value` test all the variables so far. `partial_f` tests the new one, and
        `partial_p_value` is its p-value as klaR has it, with one degree of freedom too many after the first
        step. That one decides when to stop; `exact_p_value` has the right degrees.
    selected : list
        Their names, or their positions in an array, in the order of entry.
    fit : LdaFit
        On the selected variables alone, in that order.
    """

    steps: pd.DataFrame
    selected: list[Hashable]
    fit: LdaFit

    @property
    def formula(self) -> str:
        """Return the formula of the selected variables, to pass on to `lda` or `qda`."""
        if isinstance(predictors := self.fit._predictors, Design):
            return predictors.formula
        return f"grouping ~ {' + '.join(spelt_name(str(name)) for name in self.selected)}"

    def __repr__(self) -> str:
        return self.steps.to_string()

    def _repr_html_(self) -> str:
        return self.steps.to_html()


@serial_blas
def greedy_wilks(
    x: Data | None = None,
    grouping: Data | None = None,
    niveau: float = DEFAULT_NIVEAU,
    data: Data | None = None,
    *,
    formula: str | None = None,
    subset: ArrayLike | None = None,
) -> Selection:
    """Add the variable that lowers Wilks' lambda most, while it is significant. R: ``klaR::greedy.wilks``.

    The p-values ignore that each variable was the best of many, so they flatter it.

    Parameters
    ----------
    x : array or DataFrame of shape (n, p), or formula
        A formula's term enters whole, with all the columns of a factor.
    grouping : array of shape (n,)
    niveau : float
        Stop at a partial p-value of this or more. As in R, it is an error if none enters.
    data, formula, subset
        As for `lda`, in memory.

    Returns
    -------
    Selection

    Examples
    --------
    >>> bdt.greedy_wilks("Species ~ .", data=bdt.iris(), niveau=0.01).formula
    'Species ~ Petal.Length + Sepal.Width + Petal.Width'
    """
    niveau = checks.number(niveau, "niveau", least=0)
    if niveau > 1:
        raise BdtError(f"`niveau` is a significance level, so it must be at most 1, but is {niveau:g}.")
    sample = training(x, grouping, data, formula, subset).in_memory("greedy_wilks").sample()
    summary = checked_summary(sample.summary())
    steps = select_terms(summary, niveau, for_prediction=False)
    names = term_names(sample)
    selected = [names[term] for term in steps.index]
    fit = fit_lda(with_terms(sample, steps.index.tolist()), None)
    return Selection(steps.set_axis(pd.Index(selected, name="variable")), selected, fit)


def select_terms(
    summary: Summary, niveau: float = DEFAULT_NIVEAU, for_prediction: bool = True
) -> pd.DataFrame:
    """Return the steps of the selection, indexed by each term's position."""
    require_two_classes(summary, "Selection")
    if (flat := np.flatnonzero(~summary.pooled.root.any(axis=0))).size:
        warn(
            f"Variable {variable_names(summary.predictors.names, flat)} is constant within classes, so it "
            "cannot be selected. If it differs between them, it separates them perfectly."
        )
    return forward_steps(summary.pooled, term_spans(summary), niveau, for_prediction)


def term_spans(rows: Sample | Summary) -> list[range]:
    """Return each term's columns."""
    if isinstance(rows.predictors, Design):
        return [span for _, span in rows.predictors.spans()]
    return [range(at, at + 1) for at in range(rows.predictors.count)]


def term_names(sample: Sample) -> list[Hashable]:
    if isinstance(sample.predictors, Design):
        return [":".join(part.plain_name for part in term) for term in sample.predictors.terms]
    return list(sample.predictors.names or range(sample.predictors.count))


def with_terms(sample: Sample, terms: list[int]) -> Sample:
    """Return the same rows, with only some of the terms or columns."""
    predictors, columns = sample.predictors, terms
    if isinstance(predictors, Design):
        spans = term_spans(sample)
        predictors, columns = predictors.with_terms(terms), [at for term in terms for at in spans[term]]
    else:
        predictors = Columns(len(terms), predictors.names and tuple(predictors.names[at] for at in terms))
    data = sample.table.data
    chosen = [data[at] for at in columns] if isinstance(data, list) else data[:, columns]
    return replace(sample, predictors=predictors, table=Table(chosen, sample.table.index))
