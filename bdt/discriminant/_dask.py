"""Reduce the partitions of a Dask array or data frame, on whichever scheduler is in use."""

from collections.abc import Callable
from functools import reduce
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from bdt._data.checks import is_dask
from bdt._data.levels import one_column
from bdt._errors import BdtError

Result = TypeVar("Result")

_FAN_IN = 8


def reduce_partitions(
    rows: Any,
    grouping: Any,
    summarise: Callable[[Any, Any], Result],
    merge: Callable[[Result, Result], Result],
) -> Result:
    """Summarise each partition where it lives, and merge neighbours in a fixed tree."""
    import dask

    parts = _partitions(rows)
    labels = [None] * len(parts) if grouping is None else _label_partitions(grouping, rows)
    if len(labels) != len(parts):
        raise BdtError(
            f"`x` has {len(parts)} partitions, but `grouping` has {len(labels)}. Split them alike."
        )
    level = [dask.delayed(summarise)(*pair) for pair in zip(parts, labels, strict=True)]
    while len(level) > 1:
        level = [
            dask.delayed(reduce)(merge, level[at : at + _FAN_IN]) for at in range(0, len(level), _FAN_IN)
        ]
    result: Result = level[0].compute()
    return result


def _label_partitions(grouping: Any, rows: Any) -> list[Any]:
    """Where an array's row counts are known, labels are cut to match; otherwise they must be split alike."""
    if is_dask(grouping) and not (_knows_its_length(rows) and _knows_its_length(grouping)):
        return _partitions(grouping)
    if not _knows_its_length(rows):
        raise BdtError(
            "With a Dask data frame, `grouping` must be a Dask series that is split in the same way."
        )
    column = grouping if is_dask(grouping) else one_column(grouping, "grouping")
    if len(column) != len(rows):
        raise BdtError(f"`grouping` must have one label for each of the {len(rows):,} rows of `x`.")
    return [column[start:end] for start, end in pairwise(np.cumsum([0, *rows.chunks[0]]))]


def _knows_its_length(collection: Any) -> bool:
    return hasattr(collection, "chunks") and not np.isnan(collection.shape[0])


def _partitions(collection: Any) -> list[Any]:
    if hasattr(collection, "chunks") and collection.ndim == 2:
        collection = collection.rechunk({1: -1})
    parts = collection.to_delayed()
    return list(parts.ravel() if isinstance(parts, np.ndarray) else parts)
