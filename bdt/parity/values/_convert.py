"""Results from either side, reduced to the few forms that can be compared."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import fields, is_dataclass
from datetime import date
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bdt._data import as_pandas, checks, plain_column
from bdt.files import ROpaque
from bdt.parity.values._forms import Array, Opaque, Parts, Value, numbered, unnamed
from bdt.parity.values._labels import spelt
from bdt.r import as_character

_MOST_DEPTH = 20
_SCALARS = (str, Number, np.generic, date)


def plain(result: Any, depth: int = 0) -> Value:
    result = as_pandas(result)
    if isinstance(result, Array | Parts | Opaque):
        return result
    if result is None or isinstance(result, ROpaque) or depth > _MOST_DEPTH:
        return Opaque("NULL" if result is None else getattr(result, "kind", "nest of lists"))
    if isinstance(result, pd.DataFrame):
        return _table(result, depth)
    if isinstance(result, pd.Series):
        column = plain(plain_column(result), depth + 1)
        if isinstance(column, Array) and column.values.ndim == 1:
            return Array(column.values, (_names(result.index),), column.levels)
        return column
    if isinstance(result, pd.Categorical):
        levels = tuple(map(as_character, result.categories.tolist()))
        return Array(np.array([*levels, None], dtype=object)[result.codes], (None,), levels)
    if is_dataclass(result) and not isinstance(result, type):
        result = {field.name: getattr(result, field.name) for field in fields(result) if field.name[0] != "_"}
    elif isinstance(result, tuple) and hasattr(result, "_asdict"):
        result = result._asdict()
    if isinstance(result, Mapping):
        return Parts({as_character(name): plain(part, depth + 1) for name, part in result.items()})
    if isinstance(result, _SCALARS) or result is pd.NA:
        result = [result]
    if isinstance(result, Set):
        result = sorted(result, key=lambda item: (0, item) if isinstance(item, Number) else (1, str(item)))
    if isinstance(result, list | tuple | range):
        return _sequence(result, depth)
    if isinstance(result, np.ndarray | pd.Index | pd.api.extensions.ExtensionArray):
        return _array(result, depth)
    return Opaque(type(result).__name__)


def _names(index: pd.Index) -> pd.Index | None:
    return None if isinstance(index, pd.RangeIndex | pd.MultiIndex) else index


def _table(frame: pd.DataFrame, depth: int) -> Value:
    if all(dtype.kind in "biuf" for dtype in frame.dtypes):
        return Array(checks.floats(frame, "table"), (_names(frame.index), _names(frame.columns)))
    columns = [plain(column, depth + 1) for _, column in frame.items()]
    is_named = _names(frame.columns) is not None and frame.columns.is_unique
    parts = Parts(zip(spelt(frame.columns), columns, strict=True)) if is_named else numbered(columns)
    parts.is_table = True
    return parts


def _sequence(items: Sequence[Any], depth: int) -> Value:
    """Items of one shape and kind stack into an array."""
    are_scalars = all(item is None or item is pd.NA or isinstance(item, _SCALARS) for item in items)
    if are_scalars and (column := _scalars(np.fromiter(items, dtype=object, count=len(items)))) is not None:
        return unnamed(column)
    if are_scalars and len(items) == 1:
        return _array(np.array(items), depth)
    parts = [plain(item, depth + 1) for item in items]
    arrays = [part for part in parts if isinstance(part, Array)]
    if len(arrays) == len(parts) and len({(each.values.shape, each.is_text) for each in arrays}) == 1:
        return unnamed(np.stack([each.values for each in arrays]))
    return numbered(parts)


def _array(array: Any, depth: int) -> Value:
    if isinstance(array, pd.CategoricalIndex):
        return plain(array.array, depth + 1)
    if not isinstance(array, np.ndarray):
        array = plain_column(array)
        array = checks.as_numbers(array) if array.dtype.kind in "biuf" else np.asarray(array)
    if array.dtype.kind == "c":
        array = np.stack([array.real, array.imag], axis=-1)
    if array.dtype.kind in "biuf":
        return unnamed(np.atleast_1d(checks.floats(array, "array")))
    if array.dtype.kind == "M":
        array = _as_text(array)
    if array.dtype.names:
        return _table(pd.DataFrame(array), depth)
    array = np.atleast_1d(array).astype(object, copy=False)
    if (flat := _scalars(array.ravel())) is not None:
        return unnamed(flat.reshape(array.shape))
    if array.size == 1:
        return Opaque(type(array.flat[0]).__name__)
    return (
        _table(pd.DataFrame(array), depth)
        if array.ndim == 2
        else numbered([plain(each, depth + 1) for each in array])
    )


def _as_text(times: NDArray[Any]) -> NDArray[Any]:
    return np.where(np.isnat(times), np.array(None), times.astype("datetime64[ms]").astype(str))


def _scalars(objects: NDArray[Any]) -> NDArray[Any] | None:
    """All numbers, or all text; or None."""
    kind, missing = pd.api.types.infer_dtype(objects), pd.isna(objects)
    if kind == "string":
        return np.where(missing, np.array(None), objects) if missing.any() else objects
    if kind in ("date", "datetime", "datetime64"):
        return _as_text(pd.to_datetime(objects, utc=True).tz_localize(None).to_numpy())
    if kind == "complex":
        return None
    if all(
        isinstance(item, Number | np.bool_) and not isinstance(item, complex) for item in objects[~missing]
    ):
        return np.where(missing, np.nan, objects).astype(np.float64)
    return None
