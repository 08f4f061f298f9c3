"""Compute the confusion matrix, with caret's statistics under caret's labels."""

from __future__ import annotations

import html
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import betaincc, betaincinv, chdtrc

from bdt._data import MISSING, Floats, Integers, Levels, as_pandas, checks, encode, recode
from bdt._errors import BdtError, counted, listed, suggestion, warn
from bdt.evaluation._confusion_text import as_caret_prints
from bdt.r import as_character


@dataclass(frozen=True, eq=False, repr=False)
class ConfusionMatrix:
    """This is the result of `confusion_matrix`. It prints as caret prints it.

    Attributes
    ----------
    table : DataFrame of shape (K, K)
        Predictions in rows, and the truth in columns.
    overall : Series
        Accuracy, Kappa, AccuracyLower, AccuracyUpper, AccuracyNull, AccuracyPValue and McnemarPValue.
    by_class : Series for two classes, and otherwise a DataFrame with a row for each
        Sensitivity, Specificity and the rest. NaN where a rate has no rows to count.
    positive : label, or None for more than two classes
    """

    table: pd.DataFrame
    overall: pd.Series
    by_class: pd.Series | pd.DataFrame
    positive: Hashable | None

    def __repr__(self) -> str:
        return as_caret_prints(self.table, self.overall, self.by_class, self.positive)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"


def confusion_matrix(
    data: ArrayLike, reference: ArrayLike | None = None, positive: Hashable | None = None
) -> ConfusionMatrix:
    """Count predictions against the truth, and test them. R: ``caret::confusionMatrix``.

    The predictions come first, as in caret; scikit-learn has them second.

    Parameters
    ----------
    data : array of shape (n,), or table of shape (K, K)
        The predicted classes; or counts with predictions in rows, as ``pd.crosstab(predicted, true)`` gives.
    reference : array of shape (n,)
        The true classes. A pair with a missing label is dropped, with a warning.
    positive : label, optional
        For two classes, the one whose detection is the sensitivity. By default the first, as in caret.

    Returns
    -------
    ConfusionMatrix

    Examples
    --------
    >>> fit = bdt.lda("Species ~ .", data=bdt.iris())
    >>> print(bdt.confusion_matrix(fit.predict().labels, bdt.iris()["Species"]).overall["Accuracy"])
    0.98
    """
    levels, table = _given_table(as_pandas(data)) if reference is None else _counted_table(data, reference)
    labels, counts = levels.labels, table.to_numpy()
    if len(labels) < 2 or not counts.any():
        raise BdtError("A confusion matrix needs at least two classes, and a row to count.")
    if positive is not None and positive not in labels:
        raise BdtError(f"`positive` is {positive!r}, which is not a class. {suggestion(positive, labels)}")
    rates = class_rates(counts)
    if len(labels) > 2:
        by_class = pd.DataFrame(rates, index=[f"Class: {as_character(label)}" for label in labels])
        return ConfusionMatrix(table, overall_rates(counts), by_class, None)
    if positive is None:
        levels.refuse_if_order_is_in_doubt(
            "The first class is taken as the positive one.", "Name it with positive=. "
        )
    at = 0 if positive is None else labels.index(positive)
    return ConfusionMatrix(
        table, overall_rates(counts), pd.DataFrame(rates).iloc[at].rename(None), labels[at]
    )


def exact_interval(successes: float, trials: float) -> tuple[float, float]:
    """Return Clopper and Pearson's 95% interval for a proportion. R: ``binom.test``."""
    low = betaincinv(successes, trials - successes + 1, 0.025) if successes else 0.0
    high = betaincinv(successes + 1, trials - successes, 0.975) if successes < trials else 1.0
    return float(low), float(high)


def chance_of_at_least(successes: int, trials: int, rate: float) -> float:
    return float(betaincc(trials - successes + 1, successes, 1 - rate)) if successes else 1.0


@np.errstate(divide="ignore", invalid="ignore")
def overall_rates(counts: Integers) -> pd.Series:
    total, right = int(counts.sum()), int(np.trace(counts))
    predicted, true = counts.sum(axis=1).tolist(), counts.sum(axis=0).tolist()
    by_chance = sum(a * b for a, b in zip(predicted, true, strict=True))
    above, below = (table[np.triu_indices(len(counts), 1)] for table in (counts, counts.T))
    # McNemar's test has a continuity correction, and Bowker's for more classes has none.
    gaps = np.maximum(np.abs(above - below) - 1, 0) if len(counts) == 2 else above - below
    low, high = exact_interval(right, total)
    rates = {
        "Accuracy": right / total,
        "Kappa": np.divide(float(right * total - by_chance), float(total**2 - by_chance)),
        "AccuracyLower": low,
        "AccuracyUpper": high,
        "AccuracyNull": max(true) / total,
        "AccuracyPValue": chance_of_at_least(right, total, max(true) / total),
        "McnemarPValue": chdtrc(len(gaps), (gaps.astype(float) ** 2 / (above + below)).sum()),
    }
    return pd.Series(rates)


@np.errstate(divide="ignore", invalid="ignore")
def class_rates(counts: Integers) -> dict[str, Floats]:
    total, hits, predicted, true = counts.sum(), np.diag(counts), counts.sum(axis=1), counts.sum(axis=0)
    rejections = total - predicted - true + hits
    sensitivity, specificity, precision = hits / true, rejections / (total - true), hits / predicted
    # caret gets the predictive values from the two rates, so they fail where either does.
    has_both = np.where(np.isnan(sensitivity + specificity), np.nan, 1)
    return {
        "Sensitivity": sensitivity,
        "Specificity": specificity,
        "Pos Pred Value": has_both * precision,
        "Neg Pred Value": has_both * rejections / (total - predicted),
        "Precision": precision,
        "Recall": sensitivity,
        "F1": 2 * precision * sensitivity / (precision + sensitivity),
        "Prevalence": true / total,
        "Detection Rate": hits / total,
        "Detection Prevalence": predicted / total,
        "Balanced Accuracy": (sensitivity + specificity) / 2,
    }


def _counted_table(data: Any, reference: Any) -> tuple[Levels, pd.DataFrame]:
    checks.warn_if_reordered(data=data, reference=reference)
    (said, said_codes), (true, true_codes) = encode(data, "data"), encode(reference, "reference")
    if len(said_codes) != len(true_codes):
        raise BdtError(f"`data` has {len(said_codes):,} labels, but `reference` has {len(true_codes):,}.")
    # A categorical settles the classes and their order.
    levels = true if true.declared else said
    if not true.declared and not (said.declared and set(true.labels) <= set(said.labels)):
        if set(said.labels).isdisjoint(true.labels):
            raise BdtError(
                f"`data` has the labels {listed(said.labels)}, and `reference` {listed(true.labels)}. "
                "Spell them alike, in one type."
            )
        levels = Levels(said.labels).union(Levels(true.labels))
    elif levels.labels == true.labels:
        levels = true  # a prediction's categories may be in our order, and not in one that the user chose
    rows, columns = (
        recode(said_codes, said.labels, levels.labels),
        recode(true_codes, true.labels, levels.labels),
    )
    if (unknown := np.unique(said_codes[(rows == MISSING) & (said_codes != MISSING)])).size:
        raise BdtError(
            f"`data` has {listed(said.labels[code] for code in unknown)}, which `reference` lacks among its "
            "categories. Give both the same ones."
        )
    complete, size = (rows != MISSING) & (columns != MISSING), len(levels.labels)
    if not complete.all():
        warn(f"Dropped {counted(int((~complete).sum()), 'row')} with a missing label.")
    counts = np.bincount(rows[complete].astype(np.intp) * size + columns[complete], minlength=size**2)
    return levels, _labelled(counts.reshape(size, size), levels, ("Prediction", "Reference"))


def _given_table(table: Any) -> tuple[Levels, pd.DataFrame]:
    titles: tuple[Any, Any] = ("Prediction", "Reference")
    if isinstance(table, pd.DataFrame):
        # crosstab leaves out a class that is never predicted, or never true.
        longer, shorter = sorted((table.columns, table.index), key=len, reverse=True)
        if not set(shorter) <= set(longer) or not longer.is_unique:
            raise BdtError(
                f"The table's rows are {listed(table.index)}, but its columns {listed(table.columns)}."
            )
        labels = tuple(longer.tolist())
        titles = (table.index.name or titles[0], table.columns.name or titles[1])
        table = table.reindex(index=list(labels), columns=list(labels), fill_value=0)
    if np.ndim(table) != 2:
        raise BdtError("`reference` is missing. Give the true classes, or give `data` as a square table.")
    counts = checks.finite(table, "data")
    if len(counts) != counts.shape[1] or (counts < 0).any() or (counts % 1).any():
        raise BdtError("A table must be square, and hold counts.")
    labels = tuple(table.columns.tolist()) if isinstance(table, pd.DataFrame) else tuple(range(len(counts)))
    levels = Levels(labels, declared=labels)
    return levels, _labelled(counts.astype(np.intp), levels, titles)


def _labelled(counts: Integers, levels: Levels, titles: tuple[Hashable, Hashable]) -> pd.DataFrame:
    rows, columns = (pd.Index(list(levels.labels), name=title) for title in titles)
    return pd.DataFrame(counts, index=rows, columns=columns)
