"""Convert tables and columns from Arrow, Polars and Dask to the pandas and numpy objects that we use."""

from typing import Any

import numpy as np
import pandas as pd

from bdt._errors import warn


# These look at the type, because a data frame answers to the name of each of its columns.
def is_dask(value: object) -> bool:
    return hasattr(type(value), "__dask_graph__")


def warn_if_shuffled(column: Any) -> None:
    """Warn if a Dask column comes from a shuffle.

    A shuffle that has a barrier delivers its rows as they happen to arrive, so no two runs need agree.
    """
    if any("barrier" in str(key[0] if isinstance(key, tuple) else key) for key in column.__dask_graph__()):
        warn(
            "This Dask column comes from a shuffle, a sort or a merge, and is computed on its own, so its "
            "rows may be paired with the wrong ones. Call .persist() on the frame first."
        )


def as_pandas(value: Any) -> Any:
    """Convert another library's table to pandas, which keeps the column names that an array would lose."""
    if is_dask(value):
        if getattr(value, "ndim", None) == 1:
            warn_if_shuffled(value)
        return value.compute()
    if not hasattr(type(value), "to_pandas"):
        return value
    if type(value).__module__.startswith("polars"):
        return _from_polars(value)
    return value.to_pandas()


def plain_column(values: Any) -> Any:
    """Return a numpy array, or a pandas array where numpy has no such type. Either slices by position."""
    if isinstance(values, pd.Series | pd.Index):
        values = values.to_numpy() if isinstance(values.dtype, np.dtype) else values.array
    if not isinstance(values, pd.api.extensions.ExtensionArray) or isinstance(
        values, pd.arrays.NumpyExtensionArray
    ):
        return np.asarray(values)
    arrow_type = getattr(values.dtype, "pyarrow_dtype", None)
    if hasattr(arrow_type, "index_type"):
        coded = values.__arrow_array__().to_pandas().array  # type: ignore[attr-defined]
        # An Arrow dictionary that is not ordered only saves space.
        return coded if coded.ordered else np.asarray(coded)
    return np.asarray(values, dtype=object) if hasattr(arrow_type, "precision") else values


def _from_polars(value: Any) -> Any:
    """Convert a Polars table or column, with each Categorical as plain text.

    An Enum has an order of its own, but a Categorical lists its labels as they happened to come.
    """
    import polars

    if isinstance(value, polars.Series):
        return _from_polars(value.to_frame()).iloc[:, 0]
    return value.cast({polars.Categorical: polars.String}).to_pandas()
