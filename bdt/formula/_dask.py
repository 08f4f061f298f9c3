"""Reduce the partitions of a Dask array or data frame, on whichever scheduler is in use."""

from collections.abc import Callable
from functools import reduce
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from bdt._data import is_dask, one_column, warn_if_shuffled
from bdt._errors import BdtError

Result = TypeVar("Result")

_FAN_IN = 8
_USE_A_FORMULA = "Take both from one Dask data frame, or give that frame with a formula."


def reduce_partitions(
    rows: Any,
    grouping: Any,
    summarise: Callable[[Any, Any], Result],
    merge: Callable[[Result, Result], Result],
) -> Result:
    """Summarise each partition where it lives, and merge neighbours in a fixed tree."""
    import dask

    # Optimised apart, `rows` and `grouping` would each get a shuffle of their own, in another order.
    parts = _partitions(rows, optimize=not is_dask(grouping))
    if grouping is not None and (_is_array(rows) or _is_array(grouping)):
        # An array was optimised when it was made, and has no index to check by.
        warn_if_shuffled(grouping if is_dask(grouping) else rows)
    labels = [None] * len(parts) if grouping is None else _label_partitions(grouping, rows)
    if len(labels) != len(parts):
        raise BdtError(
            f"`x` has {len(parts)} partitions, but `grouping` has {len(labels)}. Split them alike."
        )
    level = [dask.delayed(_summarise_pair)(summarise, *pair) for pair in zip(parts, labels, strict=True)]
    while len(level) > 1:
        level = [
            dask.delayed(reduce)(merge, level[at : at + _FAN_IN]) for at in range(0, len(level), _FAN_IN)
        ]
    result: Result = level[0].compute()
    return result


def _summarise_pair(summarise: Callable[[Any, Any], Result], rows: Any, labels: Any) -> Result:
    """Summarise one partition and its labels.

    The results of two separate shuffles may hold the same rows in different orders, which is refused.
    """
    is_indexed = all(isinstance(part, pd.DataFrame | pd.Series) for part in (rows, labels))
    if (
        is_indexed
        and not rows.index.equals(labels.index)
        and rows.index.sort_values().equals(labels.index.sort_values())
    ):
        raise BdtError(f"`x` and `grouping` have their rows in different orders. {_USE_A_FORMULA}")
    return summarise(rows, labels)


def _label_partitions(grouping: Any, rows: Any) -> list[Any]:
    """Return the labels of each partition.

    Where an array's row counts are known, the labels are cut to match. Otherwise they must be split alike.
    """
    if is_dask(grouping) and not (_knows_its_length(rows) and _knows_its_length(grouping)):
        return _partitions(grouping, optimize=False)
    if not _knows_its_length(rows):
        raise BdtError(
            "With a Dask data frame, `grouping` must be a Dask series that is split in the same way."
        )
    column = grouping if is_dask(grouping) else one_column(grouping, "grouping")
    if len(column) != len(rows):
        raise BdtError(f"`grouping` must have one label for each of the {len(rows):,} rows of `x`.")
    return [column[start:end] for start, end in pairwise(np.cumsum([0, *rows.chunks[0]]))]


def _is_array(collection: Any) -> bool:
    return hasattr(type(collection), "rechunk")


def _knows_its_length(collection: Any) -> bool:
    return _is_array(collection) and not np.isnan(collection.shape[0])


def _partitions(collection: Any, optimize: bool) -> list[Any]:
    if not _is_array(collection):
        return list(collection.to_delayed(optimize_graph=optimize))
    if collection.ndim == 2:
        collection = collection.rechunk({1: -1})
    return list(collection.to_delayed(optimize_graph=optimize).ravel())
