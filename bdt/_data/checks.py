"""Turn arguments into arrays and numbers, or say what is wrong with them."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from bdt._data.foreign import as_pandas, is_dask, plain_column
from bdt._errors import BdtError, listed, warn

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
# An array, a table of pandas, Polars, Arrow or Dask, a formula, or chunks.
Data: TypeAlias = ArrayLike | Iterable[Any]
Scalar = TypeVar("Scalar", bound=np.generic)

# R's isSymmetric is stricter; this lets through the rounding of a computed covariance.
_SYMMETRY_TOLERANCE = 1e-8
_NUMBER_OBJECTS = ("boolean", "decimal", "floating", "integer", "mixed-integer-float")


def square_by_label(matrix: Any, labels: Sequence[Hashable] | None, owner: str) -> Any:
    """Put a table's rows and columns in the order of `labels`. Unnamed rows follow the columns."""
    matrix = as_pandas(matrix)
    if labels is None or not isinstance(matrix, pd.DataFrame):
        return matrix
    if isinstance(matrix.index, pd.RangeIndex) and len(matrix) == matrix.shape[1]:
        matrix = matrix.set_axis(matrix.columns)
    for axis, found in zip(("index", "columns"), matrix.axes, strict=True):
        if len(found) == len(labels) and set(found) == set(labels):
            matrix = matrix.reindex(**{axis: list(labels)})
        elif not isinstance(found, pd.RangeIndex):
            raise BdtError(f"{owner} is labelled {listed(found)}, but needs {listed(labels)}. Relabel it.")
    return matrix


def warn_if_reordered(**pair: Any) -> None:
    """Warn if two arguments have the same index in different orders.

    Rows are paired by position, as in R, though pandas would pair them by their index.
    """
    first, second = (
        None if is_dask(argument) else getattr(argument, "index", None) for argument in pair.values()
    )
    if not (isinstance(first, pd.Index) and isinstance(second, pd.Index)) or first.equals(second):
        return
    if len(first) == len(second) and first.isin(second).all():
        warn(
            f"`{'` and `'.join(pair)}` have the same index in different orders, and are paired by position. "
            "Align them with .reindex(), or pass .to_numpy() if their positions are right."
        )


def floats(value: Any, name: str) -> Floats:
    """Convert to doubles, with no copy where none is needed. Missing values become NaN."""
    value = as_pandas(value)
    if isinstance(value, pd.Series):
        return floats(value.to_frame(name=name if value.name is None else value.name), name)[:, 0]
    if isinstance(value, pd.DataFrame):
        if all(dtype.kind in "biuf" for dtype in value.dtypes) or not len(value):
            return np.asarray(value.to_numpy(dtype=np.float64, na_value=np.nan))
        columns = [(label, as_numbers(plain_column(column))) for label, column in value.items()]
        if other := [label for label, numbers in columns if numbers is None]:
            raise not_numeric(name, other)
        return np.array([numbers for _, numbers in columns], dtype=np.float64).T
    try:
        array = np.asarray(value)
        if array.dtype.kind in "biufO":
            array = array.astype(np.float64, copy=False)
            return np.where(value.mask, np.nan, array) if np.ma.isMaskedArray(value) else array
    except (TypeError, ValueError, OverflowError):
        pass
    raise BdtError(f"`{name}` must hold real numbers, in rows of equal length.")


def as_numbers(column: Any) -> NDArray[Any] | None:
    """Return a column as numbers, or None if it holds something else.

    A plain numeric column gives a view, and a nullable or decimal one is converted.
    """
    if isinstance(column, np.ndarray) and column.dtype.kind in "biuf":
        return column
    if column.dtype.kind in "biuf":
        return np.asarray(column.to_numpy(dtype=np.float64, na_value=np.nan))
    missing = pd.isna(column)
    if missing.all() or pd.api.types.infer_dtype(column) in _NUMBER_OBJECTS:
        return np.where(missing, np.nan, np.asarray(column, dtype=object)).astype(np.float64)
    return None


def not_numeric(name: str, columns: Sequence[Hashable]) -> BdtError:
    return BdtError(
        f"`{name}` has columns that are not numeric: {listed(columns)}. Drop or convert them; "
        "lda and qda code categories when they are given a formula."
    )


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
    if isinstance(value, float | int) and least <= value and abs(value) < 1e308:
        return float(value)
    array = finite(value, name)
    if array.ndim != 0:
        raise BdtError(f"`{name}` must be one number, but has shape {array.shape}.")
    if array < least:
        raise BdtError(f"`{name}` must be at least {least:g}, but is {array:g}.")
    return float(array)


def share(value: Any, name: str) -> float:
    """Convert to one number from 0 to 1."""
    if not 0 <= (checked := number(value, name)) <= 1:
        raise BdtError(f"`{name}` must be from 0 to 1, but is {checked:g}.")
    return checked


def whole(value: Any, name: str, least: int) -> int:
    """Convert to one whole number."""
    if (checked := number(value, name, least)) % 1:
        raise BdtError(f"`{name}` must be a whole number, but is {checked:g}.")
    return int(checked)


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
