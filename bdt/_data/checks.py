"""Turn arguments into arrays and numbers, or say what is wrong with them."""

from collections.abc import Collection, Hashable, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bdt._errors import BdtError, listed

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.intp]
Scalar = TypeVar("Scalar", bound=np.generic)

# R's isSymmetric is stricter; this lets through the rounding of a computed covariance.
_SYMMETRY_TOLERANCE = 1e-8


def is_dask(value: object) -> bool:
    return hasattr(value, "__dask_graph__")


def as_pandas(value: Any) -> Any:
    """Arrow, Polars and Dask tables have column names too, which a conversion to an array would lose."""
    if is_dask(value):
        return value.compute()
    return value.to_pandas() if hasattr(value, "to_pandas") else value


def square_by_label(matrix: Any, labels: Sequence[Hashable] | None, owner: str) -> Any:
    """Put a DataFrame's rows and columns in the order of `labels`, unless they are only numbered."""
    if labels is None or not isinstance(matrix, pd.DataFrame):
        return matrix
    for axis, found in enumerate(matrix.axes):
        if len(found) == len(labels) and set(found) == set(labels):
            matrix = matrix.reindex(list(labels), axis=axis)
        elif not isinstance(found, pd.RangeIndex):
            raise BdtError(f"{owner} is labelled {listed(found)}, but needs {listed(labels)}. Relabel it.")
    return matrix


def floats(value: Any, name: str) -> Floats:
    """Convert to doubles, with no copy where none is needed. Missing values become NaN."""
    if isinstance(value, pd.Series):
        return floats(value.to_frame(name=name if value.name is None else value.name), name)[:, 0]
    if isinstance(value, pd.DataFrame):
        other = [column for column, dtype in value.dtypes.items() if dtype.kind not in "biuf"]
        if other and len(value):
            raise BdtError(
                f"`{name}` has columns that are not numeric: {listed(other)}. Drop or convert them; "
                "lda and qda code categories when they are given a formula."
            )
        return np.asarray(value.to_numpy(dtype=np.float64, na_value=np.nan))
    try:
        array = np.asarray(value)
        if array.dtype.kind in "biufO":
            array = array.astype(np.float64, copy=False)
            return np.where(value.mask, np.nan, array) if np.ma.isMaskedArray(value) else array
    except (TypeError, ValueError, OverflowError):
        pass
    raise BdtError(f"`{name}` must hold real numbers, in rows of equal length.")


def finite(value: Any, name: str) -> Floats:
    """Convert to doubles, refusing empty input, NaN and infinities."""
    array = floats(value, name)
    if array.size == 0:
        raise BdtError(f"`{name}` is empty. Give at least one value.")
    if not np.isfinite(array).all():
        position = np.argwhere(~np.isfinite(array))[0].tolist()
        where = f" at index {position}" if position else ""
        raise BdtError(f"`{name}` has a missing or infinite value{where}. Remove or replace it.")
    return array


def vector(value: Any, name: str, length: int | None = None) -> Floats:
    """Convert to a finite one-dimensional array."""
    array = np.atleast_1d(finite(value, name))
    if array.ndim != 1 or length not in (None, len(array)):
        wanted = "a vector" if length is None else f"a vector of length {length}"
        raise BdtError(f"`{name}` must be {wanted}, but has shape {array.shape}.")
    return array


def pair(value: Any, name: str) -> Floats:
    """Convert one number for both axes, or one for each, to two numbers."""
    array = vector(value, name)
    if len(array) > 2:
        raise BdtError(f"`{name}` must be one number, or two (for x and y), but has {len(array)}.")
    return np.resize(array, 2)


def number(value: Any, name: str, least: float = -np.inf) -> float:
    """Convert to one finite number."""
    array = finite(value, name)
    if array.ndim != 0:
        raise BdtError(f"`{name}` must be one number, but has shape {array.shape}.")
    if array < least:
        raise BdtError(f"`{name}` must be at least {least:g}, but is {array:g}.")
    return float(array)


def one_of(value: Any, name: str, choices: Collection[str]) -> str:
    """Check a named option."""
    if not isinstance(value, str) or value not in choices:
        raise BdtError(f"`{name}` must be one of {listed(choices)}, not {value!r}.")
    return value


def is_symmetric(matrix: Floats) -> bool:
    """Judge each entry on the scale of its own two variables, so that units do not matter."""
    scale = np.sqrt(np.abs(np.diag(matrix)))
    return bool(np.all(np.abs(matrix - matrix.T) <= _SYMMETRY_TOLERANCE * np.outer(scale, scale)))


def read_only(array: NDArray[Scalar]) -> NDArray[Scalar]:
    """Copy for a frozen result. One memory order keeps later products the same to the last bit."""
    copy = np.array(array, order="C")
    copy.flags.writeable = False
    return copy
