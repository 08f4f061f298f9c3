"""Read the means of a rule's classes, and their labels, in the forms that users give them."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from bdt._data import Floats, checks
from bdt._errors import BdtError, suggestion


def checked_means(means: Any, labels: Sequence[Hashable] | None) -> tuple[tuple[Hashable, ...], Floats]:
    if isinstance(means, pd.DataFrame):
        means = pd.Series(list(checks.floats(means, "means")), means.index)
    if isinstance(means, Mapping | pd.Series):
        own, by_label = list(means.keys()), dict(means.items())
        # Given labels pick the means by name if they are the same ones, and otherwise rename them.
        labels = own if labels is None else labels
        means = (
            [by_label[label] for label in labels]
            if set(labels) == set(own)
            else [mean for _, mean in means.items()]
        )
    means = list(means) if np.iterable(means) else []
    if len(means) < 2:
        raise BdtError("`means` must have a row for each of at least two classes.")
    classes = tuple(
        range(len(means)) if labels is None else pd.Index(list(labels), tupleize_cols=False).tolist()
    )
    if not len(set(classes)) == len(classes) == len(means):
        raise BdtError(f"`labels` must be {len(means)} different labels, one for each row of `means`.")
    rows = [np.atleast_1d(checks.floats(mean, "means")) for mean in means]
    for label, row in zip(classes, rows, strict=True):
        if row.shape != (max(rows[0].size, 1),) or not np.isfinite(row).all():
            raise BdtError(f"The mean of class {label!r} must be a vector of {rows[0].size} finite numbers.")
    return classes, np.array(rows)


def position_of(which: Hashable, labels: tuple[Hashable, ...], noun: str = "class") -> int:
    if isinstance(which, int | np.integer) and not isinstance(which, bool):
        if 0 <= which < len(labels):
            return int(which)
        raise BdtError(f"There is no {noun} at position {which}. Count from 0 to {len(labels) - 1}.")
    if which not in labels:
        raise BdtError(f"There is no {noun} {which!r}. {suggestion(which, labels)}")
    return labels.index(which)
