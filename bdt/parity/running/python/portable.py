"""Convert any value to builtin types, so that it can be read with other versions of numpy and pandas.

A tuple is a tag and its fields. `bdt.parity.recording._revive` converts them back.
"""

from __future__ import annotations

import dataclasses
import datetime
import io
import numbers
import sys
from collections.abc import Mapping, Sequence, Set, ValuesView
from typing import Any, Callable

_MOST_BYTES = 500_000_000
_MOST_DEPTH = 20
_MOST_LISTS = 1_000_000
_AS_THEY_ARE = {type(None), bool, int, float, complex, str, bytes, datetime.date, datetime.timedelta}
_PLOTTERS = ("matplotlib", "seaborn", "plotly", "plotnine", "altair")


class PortableConverter:
    """This converts one value when it is called.

    `adapt` gives a fit's parts and their source, or None. A lazy value is computed only if it `is_wanted`.
    """

    def __init__(self, adapt: Callable[[Any], Any], is_wanted: bool) -> None:
        self._adapt, self._is_wanted = adapt, is_wanted
        self._inside: list[int] = []
        self._lists = 0

    def __call__(self, value: Any) -> Any:
        if type(value) in _AS_THEY_ARE:
            return value
        if id(value) in self._inside:
            return "opaque", "structure that contains itself"
        self._lists += isinstance(value, (Mapping, list, tuple))
        if len(self._inside) > _MOST_DEPTH or self._lists > _MOST_LISTS:
            return "opaque", "nest of lists"
        self._inside.append(id(value))
        try:
            return self._converted(value)
        except Exception:  # a user's object may raise anything when it is looked at
            return "opaque", type(value).__name__
        finally:
            self._inside.pop()

    def _converted(self, value: Any) -> Any:
        """Convert a fit by its adapter, and anything else by the method for its class's package."""
        if (adapted := self._adapt(value)) is not None:
            parts, source = adapted
            return "record", [[name, self(part)] for name, part in parts.items()], source
        packages = [kind.__module__.partition(".")[0] for kind in type(value).__mro__]
        for package in packages:
            found = getattr(self, "_from_" + package, lambda value: NotImplemented)(value)
            if found is not NotImplemented:
                return found
        if hasattr(type(value), "to_pandas"):
            return self(value.to_pandas())
        if isinstance(value, io.IOBase) or packages[0] in _PLOTTERS:
            return "opaque", "plot" if packages[0] in _PLOTTERS else "connection"
        return "opaque", "function" if callable(value) else type(value).__name__

    def _items(self, items: Any) -> list[Any]:
        items = list(items)
        return items if set(map(type, items)) <= _AS_THEY_ARE else [self(item) for item in items]

    def _from_builtins(self, value: Any) -> Any:
        value = _as_a_dict(value)
        if isinstance(value, Mapping):
            return "mapping", [[self._label(key), self(part)] for key, part in value.items()]
        if isinstance(value, range):
            return "range", value.start, value.stop, value.step
        if isinstance(value, (bytes, bytearray, memoryview)):
            return bytes(value)
        if isinstance(value, str):
            return str.__str__(value)
        if isinstance(value, numbers.Number):
            return int(value) if isinstance(value, numbers.Integral) else float(value)  # type: ignore[arg-type]
        if isinstance(value, Set):
            return "set", self._items(value)
        return self._items(value) if isinstance(value, (Sequence, ValuesView)) else NotImplemented

    def _label(self, key: Any) -> Any:
        if isinstance(key, tuple):
            return "key", [self._label(part) for part in key]
        found = self(key)
        is_no_label = isinstance(found, list) or (isinstance(found, tuple) and found[0] == "opaque")
        return str(key) if is_no_label else found

    def _from_pathlib(self, value: Any) -> Any:
        return value.as_posix()

    def _from_array(self, value: Any) -> Any:
        return value.tolist()

    def _from_datetime(self, value: Any) -> Any:
        if isinstance(value, datetime.time):
            return value.replace(tzinfo=None)
        if isinstance(value, datetime.datetime):
            zone = None if value.tzinfo is None else datetime.timezone(value.utcoffset())  # type: ignore[arg-type]
            return datetime.datetime.combine(value.date(), value.time(), zone)
        return NotImplemented

    def _from_numpy(self, value: Any) -> Any:
        np = sys.modules["numpy"]
        if isinstance(value, np.generic) and value.dtype.kind not in "mMV":
            return float(value) if value.dtype.kind == "f" else value.item()
        if not isinstance(value, (np.ndarray, np.generic)):
            return NotImplemented
        if value.nbytes > _MOST_BYTES:
            return "opaque", f"value of more than {_MOST_BYTES // 10**6} MB"
        if value.dtype.names:
            return "frame", [self(value[name]) for name in value.dtype.names], list(value.dtype.names), None
        if hasattr(value, "mask"):
            value = np.where(value.mask, np.nan if value.dtype.kind == "f" else None, value.data)
        if value.dtype.kind not in "biufcmM":
            return "objects", list(value.shape), self._items(np.asarray(value).ravel().tolist())
        return "array", value.dtype.str, list(value.shape), np.asarray(value).tobytes()

    def _from_pandas(self, value: Any) -> Any:
        pd = sys.modules["pandas"]
        if value is pd.NA or value is pd.NaT:
            return None
        if isinstance(value, pd.DataFrame):
            columns = [self._column(value.iloc[:, at]) for at in range(value.shape[1])]
            return "frame", columns, self._index(value.columns), self._index(value.index)
        if isinstance(value, pd.Series):
            return "series", self._column(value), self._index(value.index), self._label(value.name)
        if isinstance(value, pd.MultiIndex):
            return self(value.to_frame(index=False))
        if isinstance(value, (pd.Index, pd.api.extensions.ExtensionArray)):
            return self._column(pd.Series(value))
        if isinstance(value, pd.Timedelta):
            return self(value.to_timedelta64())
        return str(value) if isinstance(value, (pd.Interval, pd.Period)) else NotImplemented

    def _column(self, column: Any) -> Any:
        if column.dtype.name == "category":
            return (
                "categorical",
                self(column.cat.codes.to_numpy()),
                self._column(column.cat.categories.to_series()),
            )
        if getattr(column.dtype, "tz", None) is not None:
            return "zoned", self(column.dt.tz_convert(None).to_numpy()), str(column.dt.tz)
        if type(column.dtype).__module__.startswith("numpy") or (
            column.dtype.kind in "biuf" and not column.hasnans
        ):
            return self(column.to_numpy(getattr(column.dtype, "numpy_dtype", None)))
        return "objects", [len(column)], self._items(column.to_numpy(object, na_value=None).tolist())

    def _index(self, index: Any) -> Any:
        if type(index).__name__ == "RangeIndex":
            return "range index", index.start, index.stop, index.step, self._label(index.name)
        levels = [self._column(index.get_level_values(at).to_series()) for at in range(index.nlevels)]
        return "index", levels, [self._label(name) for name in index.names]

    def _from_polars(self, value: Any) -> Any:
        kind = type(value).__name__
        if kind == "LazyFrame" and self._is_wanted:
            return self(value.collect())
        if kind == "DataFrame":
            return "frame", [self(column) for column in value.get_columns()], list(value.columns), None
        if kind != "Series":
            return NotImplemented
        if type(value.dtype).__name__ == "Enum":
            return (
                "categorical",
                value.to_physical().cast(int).fill_null(-1).to_list(),
                value.dtype.categories.to_list(),
            )
        if value.dtype.is_float() and "numpy" in sys.modules:
            return self(value.to_numpy())
        return "objects", [len(value)], self._items(value.to_list())

    def _from_dask(self, value: Any) -> Any:
        return self(value.compute()) if self._is_wanted and hasattr(value, "compute") else NotImplemented

    def _from_scipy(self, value: Any) -> Any:
        is_small = hasattr(value, "toarray") and 8 * value.shape[0] * value.shape[-1] < _MOST_BYTES
        return self(value.toarray()) if is_small else NotImplemented


def _as_a_dict(value: Any) -> Any:
    """Return a dataclass or a named tuple as a dict, and anything else as it is."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        names = (field.name for field in dataclasses.fields(value))
        return {name: getattr(value, name) for name in names if not name.startswith("_")}
    return value._asdict() if isinstance(value, tuple) and hasattr(value, "_asdict") else value
