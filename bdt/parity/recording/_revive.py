"""Rebuild with our own numpy and pandas the values that `running/python/portable.py` took apart."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from bdt.parity.objects import AdaptedFit
from bdt.parity.values import Opaque, label


def revived(item: Any) -> Any:
    """Rebuild a value from its portable form, in which a tuple's first item names a kind of value."""
    if isinstance(item, list):
        return [revived(entry) for entry in item] if {list, tuple} & set(map(type, item)) else item
    if not isinstance(item, tuple):
        return item
    kind, *parts = item
    if kind not in _REVIVERS:
        raise ValueError(f"{kind!r} is not a form of value.")
    return _REVIVERS[kind](*parts)


def _record(parts: list[tuple[str, Any]], source: str) -> AdaptedFit:
    return AdaptedFit({name: revived(part) for name, part in parts}, source)


def _array(dtype: str, shape: tuple[int, ...], content: bytes) -> Any:
    array = np.frombuffer(content, dtype).reshape(shape)
    return array if shape else array[()]


def _objects(shape: tuple[int, ...], items: list[Any]) -> Any:
    return np.fromiter(revived(items), dtype=object, count=len(items)).reshape(shape)


def _named_index(levels: list[Any], names: list[Any]) -> pd.Index:
    columns = [_index(revived(level)).rename(_key(name)) for level, name in zip(levels, names, strict=True)]
    return columns[0] if len(columns) == 1 else pd.MultiIndex.from_arrays(columns)


def _frame(columns: list[Any], names: Any, index: Any) -> pd.DataFrame:
    rows = None if index is None else revived(index)
    frame = pd.DataFrame(dict(enumerate(map(_series, columns))), None if columns else rows, copy=False)
    return frame.set_axis(revived(names), axis=1).set_axis(frame.index if rows is None else rows)


def _key(item: Any) -> Any:
    """Rebuild a value that must be hashable, as a dict's key or an index's name must."""
    if isinstance(item, tuple) and item[0] == "key":
        return tuple(map(_key, item[1]))
    return label(key) if isinstance(key := revived(item), str | list | dict) else key


def _series(item: Any) -> pd.Series:
    values = revived(item)
    return pd.Series(values, dtype=getattr(values, "dtype", object), copy=False)


def _index(values: Any) -> pd.Index:
    is_plain = isinstance(values, list) or values.dtype == object
    return pd.Index(values, dtype=object if is_plain else None, tupleize_cols=False)


def _zoned(utc: Any, zone: str) -> Any:
    instants = pd.DatetimeIndex(revived(utc), tz="UTC")
    try:
        return instants.tz_convert(zone).array
    except (KeyError, ValueError):  # a zone with no name that we know
        return instants.array


_REVIVERS: dict[str, Callable[..., Any]] = {
    "opaque": Opaque,
    "record": _record,
    "mapping": lambda parts: {_key(name): revived(part) for name, part in parts},
    "range": range,
    "set": lambda items: set(map(_key, items)),
    "array": _array,
    "objects": _objects,
    "categorical": lambda codes, levels: pd.Categorical.from_codes(revived(codes), _index(revived(levels))),
    "zoned": _zoned,
    "range index": lambda start, stop, step, name: pd.RangeIndex(start, stop, step, name=_key(name)),
    "index": _named_index,
    "series": lambda values, index, name: _series(values).set_axis(revived(index)).rename(_key(name)),
    "frame": _frame,
}
