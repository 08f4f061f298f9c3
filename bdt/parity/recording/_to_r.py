"""Encode a call's arguments as the bytes that `r/serve.R` reads. Text goes as data, and never as code."""

import struct
from collections.abc import Mapping, Sequence
from datetime import date
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from bdt._data import as_pandas
from bdt._errors import BdtError
from bdt.parity.values import Array, Kind, plain, spelt

_NA_INTEGER = -(2**31)
_NA_DOUBLE = np.frombuffer(struct.pack("<Q", 0x7FF00000000007A2), "<f8")[0]


def r_message(arguments: Sequence[Any], named: Mapping[str, Any]) -> bytes:
    return _list([*arguments, *named.values()], {"names": _text([""] * len(arguments) + list(named))})


def _item(kind: str, count: int, body: bytes, attributes: Mapping[str, bytes] = {}) -> bytes:
    """Encode one R object: its type, its length, its count of attributes, its content, and the attributes."""
    names = b"".join(name.encode() + b"\0" + value for name, value in attributes.items())
    return kind.encode() + b"\0" + struct.pack("<ii", count, len(attributes)) + body + names


def _text(items: Sequence[str | None], attributes: Mapping[str, bytes] = {}) -> bytes:
    if any("\0" in item for item in items if item):
        raise BdtError("R's text cannot hold a null character.")
    # A first letter tells text from a gap.
    return _item(
        "character",
        len(items),
        b"".join(b"\0" if item is None else f"t{item}\0".encode() for item in items),
        attributes,
    )


def _integers(values: Any, attributes: Mapping[str, bytes] = {}, kind: str = "integer") -> bytes:
    return _item(kind, len(values), np.asarray(values, "<i4").tobytes(), attributes)


def _list(items: Sequence[Any], attributes: Mapping[str, bytes]) -> bytes:
    return _item("list", len(items), b"".join(map(_value, items)), attributes)


def _value(value: Any) -> bytes:
    value = as_pandas(value)
    if value is None:
        return _item("NULL", 0, b"")
    if isinstance(value, pd.DataFrame):
        is_named = value.index.dtype.kind not in "iu" and value.index.is_unique
        rows = _text(spelt(value.index)) if is_named else _integers([_NA_INTEGER, -len(value)])
        attributes = {"names": _text(spelt(value.columns)), "class": _text(["data.frame"]), "row.names": rows}
        return _list([column.reset_index(drop=True) for _, column in value.items()], attributes)
    if isinstance(value, Mapping):
        return _list(list(value.values()), {"names": _text(spelt(pd.Index(list(value))))})
    is_flat = not isinstance(value, list | tuple) or all(
        element is None or isinstance(element, str | Number | np.generic | date) for element in value
    )
    if is_flat and isinstance(array := plain(value), Array):
        return _vector(
            array, pd.api.types.infer_dtype(np.ravel(np.asarray(value, dtype=object))[:1_000]) == "boolean"
        )
    if isinstance(value, list | tuple):
        return _list(value, {})
    raise BdtError(f"A {type(value).__name__} cannot be passed to R.")


def _vector(array: Array, is_logical: bool) -> bytes:
    array = array.forms[0] if array.kind is Kind.DIGITS and array.forms else array
    flat, attributes = array.values.ravel(order="F"), {}
    if array.values.ndim > 1:
        attributes["dim"] = _integers(array.values.shape)
    elif (names := array.names[0]) is not None and names.dtype.kind not in "iu":
        attributes["names"] = _text(spelt(names))
    if array.levels is not None:
        codes = pd.Index(array.levels).get_indexer(pd.Index(flat)) + 1
        attributes |= {"levels": _text(array.levels), "class": _text(["factor"])}
        return _integers(np.where(codes > 0, codes, _NA_INTEGER), attributes)
    if array.is_text:
        return _text(flat.tolist(), attributes)
    if is_logical:
        return _integers(np.nan_to_num(flat, nan=_NA_INTEGER), attributes, "logical")
    if array.kind is Kind.DURATIONS:
        attributes |= {"units": _text(["secs"]), "class": _text(["difftime"])}
    elif array.kind is Kind.TIMES and not np.any(flat % 86_400e6 > 0):
        flat, attributes["class"] = flat / 86_400e6, _text(["Date"])
    elif array.kind is not Kind.NUMBERS:
        flat, attributes["class"], attributes["tzone"] = (
            flat / 1e6,
            _text(["POSIXct", "POSIXt"]),
            _text(["UTC"]),
        )
    return _item(
        "double", len(flat), np.where(np.isnan(flat), _NA_DOUBLE, flat).astype("<f8").tobytes(), attributes
    )
