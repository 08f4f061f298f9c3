"""Signs that rows are not independent: a column that names their groups, and rows that are copies."""

import numpy as np
import pandas as pd

from bdt._data import Floats, Integers
from bdt.analysis._suitability import is_named_like_an_identifier

_ROWS_TO_INSPECT, _COLUMNS_TO_INSPECT = 20_000, 20


def looks_like_groups(name: str, values: pd.Categorical | Floats, classes: pd.Categorical) -> bool:
    """Whether its values repeat, each within one class, and are more than another name for the classes."""
    if not isinstance(values, pd.Categorical) and np.any(values[:1_000] % 1 > 0):
        return False
    codes, labels = pd.factorize(values)
    is_known = (codes >= 0) & (classes.codes >= 0)
    codes, rows = codes[is_known], int(is_known.sum())
    if not len(classes.categories) < len(labels) <= rows - max(4, rows / 4):
        return False
    if not lies_within(codes, classes.codes[is_known]):
        return False
    if isinstance(values, pd.Categorical) or is_named_like_an_identifier(name):
        return True
    # A whole measurement may separate the classes too. Groups come in runs, or are numbered without a gap.
    return bool(
        np.count_nonzero(np.diff(codes)) < len(labels) or np.ptp(np.asarray(labels)) == len(labels) - 1
    )


def lies_within(inner: Integers, outer: Integers) -> bool:
    """Whether each code of `inner` goes with one code of `outer`."""
    owners = np.zeros(inner.max(initial=0) + 1, outer.dtype)
    owners[inner] = outer
    return bool((owners[inner] == outer).all())


def copied_share(frame: pd.DataFrame) -> float:
    """The share of rows that repeat another, or 0 if their columns' few values could explain that.

    The classes come first.
    """
    some = frame.iloc[:_ROWS_TO_INSPECT, :_COLUMNS_TO_INSPECT]
    if (copies := int(some.duplicated().sum())) < max(2, len(some) / 50):
        return 0.0
    by_chance = 0.0
    for _, own in some.drop_duplicates().groupby(some.columns[0], observed=True):
        alike = np.prod([np.square(column.value_counts(normalize=True)).sum() for _, column in own.items()])
        by_chance += alike * len(own) ** 2 / 2
    # Variables go together, which makes rows alike more often than their columns alone would.
    return copies / len(some) if copies > 10 * by_chance else 0.0
