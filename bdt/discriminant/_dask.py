"""Reduce the partitions of a Dask array or data frame, on whichever scheduler is in use."""

from collections.abc import Callable
from functools import reduce
from typing import Any, TypeVar

import numpy as np

from bdt._errors import BdtError

Result = TypeVar("Result")

_FAN_IN = 8


def is_dask(value: object) -> bool:
    return hasattr(value, "__dask_graph__")


def reduce_partitions(
    rows: Any,
    grouping: Any,
    summarise: Callable[[Any, Any], Result],
    merge: Callable[[Result, Result], Result],
) -> Result:
    """Summarise each partition where it lives, and merge neighbours in a fixed tree."""
    import dask

    parts = _partitions(rows)
    labels = [None] * len(parts) if grouping is None else _partitions(_aligned(grouping, rows))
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


def _aligned(grouping: Any, rows: Any) -> Any:
    import dask.array

    if hasattr(rows, "chunks") and not np.isnan(rows.shape[0]):
        grouping = dask.array.asarray(grouping)
        if grouping.shape == rows.shape[:1]:
            return grouping.rechunk(rows.chunks[:1])
        if not np.isnan(grouping.shape[0]):
            raise BdtError(f"`grouping` must have one label for each of the {rows.shape[0]:,} rows of `x`.")
    if not is_dask(grouping):
        raise BdtError(
            "With a Dask data frame, `grouping` must be a Dask series that is split in the same way."
        )
    return grouping


def _partitions(collection: Any) -> list[Any]:
    if hasattr(collection, "chunks") and collection.ndim == 2:
        collection = collection.rechunk({1: -1})
    parts = collection.to_delayed()
    return list(parts.ravel() if isinstance(parts, np.ndarray) else parts)
