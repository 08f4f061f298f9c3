"""Compute the ROC curve of a score for two classes, with DeLong's interval for its area."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bdt._data import MISSING, Floats, checks, encode, one_column, read_only
from bdt._errors import BdtError, counted, listed, suggestion, warn
from bdt.theory import Roc

_NORMAL_975 = 1.959963984540054


def roc(
    response: ArrayLike,
    predictor: ArrayLike,
    positive: Hashable | None = None,
    *,
    direction: Literal["auto", "<", ">"] = "auto",
) -> Roc:
    """Trace sensitivity against specificity over every threshold. R: ``pROC::roc`` and ``ci.auc``.

    Parameters
    ----------
    response : array of shape (n,)
        The true classes, of which there must be two.
    predictor : array of shape (n,)
        A score, such as one class's posterior, or an ordered categorical. Incomplete rows are dropped, with
        a warning.
    positive : label, optional
        By default the second class, as in pROC.
    direction : {"auto", "<", ">"}
        As in pROC, "auto" reads low scores as positive if that class has the lower median. It then warns,
        since that choice makes even noise look better than chance.

    Returns
    -------
    Roc

    Examples
    --------
    >>> bdt.roc(["well", "well", "ill", "ill"], [1, 3, 2, 4], positive="ill").auc
    0.75
    """
    checks.one_of(direction, "direction", ("auto", "<", ">"))
    checks.warn_if_reordered(response=response, predictor=predictor)
    (levels, codes), scores = encode(response, "response"), _scores(predictor)
    if scores.shape != codes.shape:
        raise BdtError(f"`predictor` must be one score for each of the {len(codes):,} rows: take one column.")
    if np.isinf(scores).any():
        raise BdtError(
            f"`predictor` is infinite at position {np.isinf(scores).argmax()}, as a log odds is where the "
            "posterior is 0 or 1. Give the posteriors themselves, or the scores' ranks."
        )
    if not (complete := (codes != MISSING) & ~np.isnan(scores)).all():
        warn(f"Dropped {counted(int((~complete).sum()), 'row')} with a missing value.")
        codes, scores = codes[complete], scores[complete]
    labels = [levels.labels[code] for code in np.unique(codes)]
    if len(labels) != 2:
        raise BdtError(
            f"`response` must have two classes, but has {listed(labels)}. Compare one with the rest."
        )
    if positive is None:
        levels.refuse_if_order_is_in_doubt(
            "The second class is taken as the positive one.", "Name it with positive=. "
        )
        positive = labels[1]
    elif positive not in labels:
        raise BdtError(f"`positive` is {positive!r}, which is not a class. {suggestion(positive, labels)}")
    is_case = codes == levels.labels.index(positive)
    if direction == "auto":
        direction = "<" if np.median(scores[~is_case]) <= np.median(scores[is_case]) else ">"
        if direction == ">":
            warn(
                f"Low scores are taken to point to {positive!r}, as in pROC. To decide that yourself, give "
                "direction=."
            )
    sign = 1 if direction == "<" else -1
    distinct, places = np.unique(sign * scores, return_inverse=True)
    cases, controls = (np.bincount(places[rows], minlength=len(distinct)) for rows in (is_case, ~is_case))
    thresholds = sign * np.concatenate([[-np.inf], (distinct[:-1] + distinct[1:]) / 2, [np.inf]])
    sensitivities = np.append(np.cumsum(cases[::-1])[::-1], 0) / cases.sum()
    specificities = np.append(0, np.cumsum(controls)) / controls.sum()
    # For each score, the share of the other class that it beats, with a tie as half.
    case_wins, control_losses = ((rates[:-1] + rates[1:]) / 2 for rates in (specificities, sensitivities))
    auc = float(cases @ case_wins / cases.sum())
    with np.errstate(divide="ignore", invalid="ignore"):
        variance = sum(
            counts @ (shares - auc) ** 2 / (counts.sum() - 1) / counts.sum()
            for counts, shares in ((cases, case_wins), (controls, control_losses))
        )
    low, high = np.clip(auc + np.array([-1, 1]) * _NORMAL_975 * np.sqrt(variance), 0, 1).tolist()
    return Roc(
        auc,
        (low, high),
        read_only(thresholds),
        read_only(sensitivities),
        read_only(specificities),
        positive,
        direction,
    )


def _scores(predictor: ArrayLike) -> Floats:
    """Return a predictor as numbers. As in pROC, ordered levels are numbered from 1."""
    column = one_column(predictor, "predictor") if np.ndim(predictor) == 1 else None
    if not isinstance(column, pd.Categorical):
        return checks.floats(predictor, "predictor")
    if not column.ordered:
        raise BdtError("`predictor` is a categorical with no order. Give it one, with .cat.as_ordered().")
    return np.where(column.codes == MISSING, np.nan, column.codes + 1.0)
