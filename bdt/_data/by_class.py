"""Check the priors and losses that a user gives for each class, by position or by label."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bdt._data import checks
from bdt._data.checks import Floats
from bdt._data.foreign import as_pandas
from bdt._data.levels import Levels
from bdt._errors import BdtError, listed, suggestion

Prior: TypeAlias = ArrayLike | Mapping[Any, float] | None


def is_by_label(values: Any, labels: Sequence[Hashable]) -> bool:
    if isinstance(values, pd.Series):
        return not isinstance(values.index, pd.RangeIndex) or set(values.index) == set(labels)
    return isinstance(values, Mapping)


def in_class_order(values: Any, labels: Sequence[Hashable], name: str) -> Any:
    """Put a mapping or a labelled Series into the classes' order. Anything else is in order already."""
    if not is_by_label(values, labels):
        return values.tolist() if isinstance(values, pd.Series) else values
    values = dict(values.items())
    for label in values:
        if label not in labels:
            raise BdtError(f"`{name}` names {label!r}, which is not a class. {suggestion(label, labels)}")
    if lacking := [label for label in labels if label not in values]:
        raise BdtError(f"`{name}` has no value for class {listed(lacking)}. Give one for every class.")
    return [values[label] for label in labels]


def checked_prior(prior: Any, levels: Levels, name: str) -> Floats:
    """Read probabilities given in the classes' order, or by label. As in R, they are not rescaled."""
    labels = levels.labels
    if isinstance(prior, str):
        raise BdtError(
            f"`{name}` must be probabilities, not {prior!r}. For equal ones, give "
            f"[1/{len(labels)}] * {len(labels)}; for the classes' shares, leave it out."
        )
    by_label = is_by_label(prior, labels)
    if by_label:
        # value_counts() gives a class with no rows a share of zero.
        shares = {label: value for label, value in prior.items() if label in labels or value != 0}
        prior = shares if set(shares) == set(labels) else prior
    values = np.atleast_1d(checks.floats(in_class_order(prior, labels, name), name))
    if values.shape != (len(labels),):
        raise BdtError(
            f"`{name}` needs one value for each class ({listed(labels)}), but has shape {values.shape}."
        )
    for label, value in zip(labels, values, strict=True):
        if not value >= 0:
            raise BdtError(f"`{name}` gives class {label!r} the value {value:g}. Give a probability.")
    if round(values.sum(), 5) != 1:
        raise BdtError(f"`{name}` must sum to 1, but sums to {values.sum():.7g} over {listed(labels)}.")
    if not by_label and np.ptp(values) > 0:
        levels.refuse_if_order_is_in_doubt(f"`{name}` goes by position.", "Give it as a dict by label. ")
    return values


def checked_loss(loss: Any, levels: Levels) -> Floats:
    """Return the loss as a matrix, in which ``loss[i, j]`` is the cost of deciding i when j is true."""
    loss, labels = as_pandas(loss), levels.labels
    matrix = checks.finite(checks.square_by_label(loss, labels, "`loss`"), "loss")
    if matrix.shape != (len(labels),) * 2:
        raise BdtError(f"`loss` needs a row and a column for each class: {listed(labels)}.")
    if not isinstance(loss, pd.DataFrame) or isinstance(loss.columns, pd.RangeIndex):
        levels.refuse_if_order_is_in_doubt("`loss` goes by position.", "Give it as a labelled DataFrame. ")
    return matrix


def log_prior(prior: Floats) -> Floats:
    """Return the log of a prior. A prior of zero is legal, and its log is -inf."""
    with np.errstate(divide="ignore"):
        return np.log(prior)
