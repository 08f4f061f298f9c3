"""Convert the values of numpy, pandas and plain Python to the neutral forms. R's arrive as those too."""

from collections.abc import Callable, Collection, Mapping, Sequence, Set, ValuesView
from dataclasses import fields, is_dataclass, replace
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bdt._data import as_pandas, checks, plain_column
from bdt.parity.values._cells import SCALARS, as_r_noted, cells, zone, zoned
from bdt.parity.values._forms import (
    LARGEST_EXACT,
    NULL,
    Array,
    Opaque,
    Parts,
    Value,
    numbered,
    table_of,
    unnamed,
)
from bdt.parity.values._labels import label, spelt
from bdt.r import MOST_UNPACKED_BYTES, RList, ROpaque, notes_on

_MOST_DEPTH = 20
_MOST_LISTS = 1_000_000
_MOST_VALUES = MOST_UNPACKED_BYTES // 8  # as doubles, in what must be unpacked to be compared
_NOT_DATA = {"gg": "plot", "ggplot": "plot", "trellis": "plot", "gtable": "plot", "htmlwidget": "plot"}
_NOT_DATA |= {"sessionInfo": "internal object", "session_info": "internal object", "family": "function"}

Adapter = Callable[[Any, Callable[[Any], Value]], Value | None]


def plain(result: Any, adapter: Adapter | None = None) -> Value:
    """Return any value in the neutral form.

    `adapter` is asked first about each object, and is given a function that converts the object's parts.
    """
    return _Converter(adapter).value(result)


class _Converter:
    """This converts one value, and stops at a nest that is too deep, too large or contains itself."""

    def __init__(self, adapter: Adapter | None) -> None:
        self._adapter, self._inside, self._lists = adapter, list[int](), 0

    def value(self, result: Any) -> Value:
        if isinstance(result, Array | Parts | Opaque):
            return result
        if result is None or isinstance(result, ROpaque):
            return NULL if result is None else Opaque(result.kind)
        if id(result) in self._inside:
            return Opaque("structure that contains itself")
        self._lists += isinstance(result, Mapping | list | tuple)
        if len(self._inside) > _MOST_DEPTH or self._lists > _MOST_LISTS:
            return Opaque("nest of lists")
        self._inside.append(id(result))
        try:
            adapted = self._adapter and self._adapter(result, self.value)
            return self._by_type(as_pandas(result)) if adapted is None else adapted
        finally:
            self._inside.pop()

    def _by_type(self, result: Any) -> Value:
        if isinstance(result, pd.DataFrame):
            return self._table(result)
        if isinstance(result, pd.Series):
            return self._column(result, _names(result.index), notes_on(result))
        if isinstance(result, RList) and (special := _r_object(result)) is not None:
            return special
        if (named := _as_mapping(result)) is not None:
            return self._mapping(named)
        if isinstance(result, range) and _is_huge(result):
            return Opaque("very long range")
        if (array := _as_array(result)) is not None:
            return self._array(array)
        if (items := _as_sequence(result)) is not None:
            return self._sequence(items)
        return Opaque("function" if callable(result) else type(result).__name__)

    def _mapping(self, named: Mapping[Any, Any]) -> Value:
        parts = Parts({label(name): self.value(part) for name, part in named.items()})
        if isinstance(named, RList) and named.r_class:
            parts.kind = f"{named.r_class[0]} object"
        return parts if len(parts) == len(named) else Opaque("dict whose keys are spelt alike")

    def _column(self, column: pd.Series, rows: pd.Index | None, notes: dict[str, Any]) -> Value:
        value = self._array(column, notes)
        if isinstance(value, Parts) and rows is not None and rows.is_unique:
            return Parts(zip(spelt(rows), value.values(), strict=True))
        if not isinstance(value, Array):
            return value
        title = None if column.name is None else label(column.name)
        return replace(value, names=(rows, *value.names[1:]), title=title)

    def _table(self, frame: pd.DataFrame) -> Value:
        rows, names, notes = _names(frame.index), _names(frame.columns), notes_on(frame)
        if all(map(_fits_doubles, (column for _, column in frame.items()))) and not notes.get("columns"):
            return replace(as_r_noted(unnamed(checks.floats(frame, "table")), notes), names=(rows, names))
        columns = [self._column(column, rows, notes_on(frame, name)) for name, column in frame.items()]
        if names is None or len(set(spelt(names))) < len(names):
            return table_of(numbered(columns))
        return table_of(zip(spelt(names), columns, strict=True))

    def _sequence(self, items: Collection[Any]) -> Value:
        """Convert a list. Scalars make a vector, and bare arrays of one shape and kind stack into one."""
        if all(item is None or item is pd.NA or isinstance(item, SCALARS) for item in items):
            return self._array(np.fromiter(items, dtype=object, count=len(items)))
        parts = [self.value(item) for item in items]
        arrays = [part for part in parts if isinstance(part, Array) and _is_bare(part)]
        if len(arrays) == len(parts) and len({(array.values.shape, array.kind) for array in arrays}) == 1:
            return unnamed(np.stack([array.values for array in arrays]), arrays[0].special)
        return numbered(parts)

    def _array(self, array: Any, notes: dict[str, Any] | None = None) -> Value:
        """Convert an array of pandas' or numpy's. `notes` are the attributes that it had in R."""
        notes = notes or notes_on(array)
        if isinstance(array, pd.MultiIndex):
            return self._table(array.to_frame(index=False))
        if isinstance(array, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
            array = plain_column(array)
        if isinstance(array, pd.Categorical):
            levels = tuple(spelt(array.categories))
            return as_r_noted(
                Array(np.array([*levels, None], dtype=object)[array.codes], (None,), levels), notes
            )
        if isinstance(array.dtype, pd.DatetimeTZDtype):
            return zoned(array)
        if not isinstance(array, np.ndarray):
            array = checks.as_numbers(array) if _fits_doubles(array) else np.asarray(array, dtype=object)
        return self._numpy_array(array, notes)

    def _numpy_array(self, array: NDArray[Any], notes: dict[str, Any]) -> Value:
        if array.dtype.names:
            return self._table(pd.DataFrame(array))
        if isinstance(array, np.ma.MaskedArray) and array.dtype.kind not in "biuf":
            array = np.where(np.ma.getmaskarray(array), np.array(None), array.data)
        if (found := cells(array)) is not None:
            names = tuple(None if axis is None else pd.Index(axis) for axis in notes.get("dimnames", ()))
            return replace(found, names=names) if names else as_r_noted(found, notes)
        # What is left holds several kinds of value.
        if array.ndim == 2:
            return self._table(pd.DataFrame(array))
        if array.size == 1 and isinstance(array.flat[0], SCALARS):
            return Opaque(type(array.flat[0]).__name__)
        return numbered([self.value(item) for item in np.atleast_1d(array)])


def _as_mapping(result: Any) -> Mapping[Any, Any] | None:
    """Return a dict, a dataclass or a named tuple as its parts by name, and anything else as None."""
    if is_dataclass(result) and not isinstance(result, type):
        return {field.name: getattr(result, field.name) for field in fields(result) if field.name[0] != "_"}
    if isinstance(result, tuple) and hasattr(result, "_asdict"):
        return dict(result._asdict())
    return result if isinstance(result, Mapping) else None


def _as_array(result: Any) -> Any:
    """Return an array as it is, and bytes, a range or a sparse matrix as an array.

    Return None for the rest.
    """
    if isinstance(result, np.ndarray | pd.Index | pd.api.extensions.ExtensionArray):
        return result
    if isinstance(result, bytes | bytearray):
        return np.frombuffer(result, np.uint8)
    if isinstance(result, range):
        return np.arange(result.start, result.stop, result.step)
    if hasattr(type(result), "toarray") and np.prod(result.shape, dtype=float) < _MOST_VALUES:
        return result.toarray()
    return None


def _as_sequence(result: Any) -> Collection[Any] | None:
    """Return a sequence as it is, a scalar as a list of one and a set in order. Return None for the rest."""
    if isinstance(result, SCALARS) or result is pd.NA:
        return [result]
    if isinstance(result, Set):
        return sorted(result, key=lambda item: (0, item) if isinstance(item, Number) else (1, str(item)))
    return result if isinstance(result, Sequence | ValuesView) else None


def _is_huge(numbers: range) -> bool:
    return abs(numbers.stop - numbers.start) > _MOST_VALUES * abs(numbers.step)  # len() may overflow


def _is_bare(array: Array) -> bool:
    return not (array.forms or array.levels) and all(names is None for names in array.names)


def _fits_doubles(column: Any) -> bool:
    if column.dtype.kind not in "iu" or not len(column):
        return column.dtype.kind in "biuf"
    lowest, highest = column.min(), column.max()
    return bool(pd.isna(lowest) or max(-int(lowest), int(highest)) <= LARGEST_EXACT)


def _names(index: pd.Index) -> pd.Index | None:
    is_default = (
        isinstance(index, pd.RangeIndex) and index.name is None and (index.start, index.step) == (0, 1)
    )
    return None if is_default else index


def _r_object(result: RList) -> Value | None:
    """Convert a list of R's that stands for something else, such as a plot or a time, or return None."""
    for name in result.r_class:
        if name in _NOT_DATA:
            return Opaque(_NOT_DATA[name])
    if "POSIXlt" not in result.r_class:
        return None
    pieces = {"year": 1900, "mon": 1, "mday": 0, "hour": 0, "min": 0, "sec": 0}
    columns = np.broadcast_arrays(*(np.asarray(result[name]) + offset for name, offset in pieces.items()))
    clock = pd.to_datetime(
        pd.DataFrame(dict(zip(["year", "month", "day", "hour", "minute", "second"], columns, strict=True)))
    )
    is_summer = np.broadcast_to(np.asarray(result["isdst"]) > 0, len(clock))
    return zoned(
        pd.DatetimeIndex(clock).round("us").tz_localize(zone(result["tzone"]), is_summer, "shift_forward")
    )
