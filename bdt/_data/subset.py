"""Read R's `subset` argument."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bdt._data.checks import Integers
from bdt._data.foreign import as_pandas
from bdt._errors import BdtError, listed


def chosen_rows(subset: Any, height: int, index: pd.Index | None) -> Integers:
    """Return the positions that a slice, positions, booleans or an Index of the rows' labels choose."""
    subset = as_pandas(subset)
    if isinstance(subset, slice):
        return np.arange(height)[subset]
    if isinstance(subset, pd.Index) and subset.dtype.kind != "b" and index is not None:
        return _by_label(subset, index)
    if isinstance(subset, pd.Series) and subset.dtype.kind == "b":
        if index is not None and len(subset) == height and not subset.index.equals(index):
            raise BdtError("`subset` has another index than the data. To go by position, pass .to_numpy().")
        subset = subset.to_numpy(dtype=bool, na_value=False)
    return _by_position(np.asarray(subset), height)


def _by_label(labels: pd.Index, index: pd.Index) -> Integers:
    if not index.is_unique or (rows := index.get_indexer(labels)).min(initial=0) < 0:
        raise BdtError("`subset` is an Index, so each of its labels must name one row of the data.")
    return rows


def _by_position(rows: NDArray[Any], height: int) -> Integers:
    if rows.ndim != 1 or rows.dtype.kind not in "biuf" or (rows.dtype.kind == "f" and (rows % 1).any()):
        raise BdtError("`subset` must be row positions, counted from 0, or a boolean for each row.")
    if rows.dtype.kind == "b":
        if len(rows) != height:
            raise BdtError(f"`subset` has {len(rows):,} booleans, but there are {height:,} rows.")
        return np.flatnonzero(rows)
    if (outside := rows[(rows < 0) | (rows >= height)]).size:
        raise BdtError(
            f"`subset` has {listed(outside.tolist(), most=3)}, but rows count from 0 to {height - 1:,}. "
            "For R's sample(n, k), use rng.sample(range(n), k); for its -rows, ~np.isin(range(n), rows)."
        )
    return rows.astype(np.intp)
