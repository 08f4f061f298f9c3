"""Convert a numpy array of anything to numbers, text, times or durations."""

from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from numbers import Integral, Number
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd
from dateutil.tz import tzlocal
from numpy.typing import NDArray

from bdt._data import Floats, Mask, checks
from bdt.parity.values._forms import LARGEST_EXACT, Array, Kind, unnamed

SCALARS = (str, Number, np.generic, date, time, timedelta, pd.Interval, pd.Period)

_SECONDS = {"secs": 1, "mins": 60, "hours": 3_600, "days": 86_400, "weeks": 604_800}


def cells(array: NDArray[Any]) -> Array | None:
    """Return an array in the neutral form, or None unless its values are all of one kind."""
    array = np.atleast_1d(array)
    kind = array.dtype.kind
    if kind == "c":
        return unnamed(np.stack([array.real, array.imag], axis=-1))
    if kind in "iu" and array.size and max(-int(array.min()), int(array.max())) > LARGEST_EXACT:
        return _long_numbers(array.astype(object), np.zeros(array.shape, bool))
    if kind in "biuf":
        return unnamed(checks.floats(array, "array"))
    if kind == "M":
        return unnamed(_microseconds(array), Kind.TIMES)
    if kind == "m":
        return unnamed(array / np.timedelta64(1, "s"), Kind.DURATIONS)
    return _objects(np.char.decode(array, errors="backslashreplace") if kind == "S" else array)


def zoned(times: Any) -> Array:
    """Convert times that have a zone. Their other form is the local time, which meets times with no zone."""
    instants, clock = (times.tz_convert(None), times.tz_localize(None))
    return unnamed(
        _microseconds(np.asarray(instants)),
        Kind.INSTANTS,
        unnamed(_microseconds(np.asarray(clock)), Kind.TIMES),
    )


def as_r_noted(array: Array, notes: dict[str, Any]) -> Array:
    """Apply R's units, time zone or value labels, which `bdt.read_r` gives as notes beside the values."""
    if notes.get("units") in _SECONDS and array.kind is Kind.NUMBERS:
        return unnamed(array.values * _SECONDS[notes["units"]], Kind.DURATIONS, array)
    if "zone" in notes and array.kind is Kind.TIMES:
        times = pd.DatetimeIndex(as_datetimes(array.values).ravel(), tz="UTC").tz_convert(zone(notes["zone"]))
        clock = zoned(times).forms[0].values.reshape(array.values.shape)
        return unnamed(array.values, Kind.INSTANTS, unnamed(clock, Kind.TIMES), array)
    if "spelling" in notes and array.kind is Kind.NUMBERS:
        return unnamed(array.values, None, unnamed(notes["spelling"]()))
    if "codes" in notes and array.levels is not None:
        codes = cells(np.array([notes["codes"].get(label) for label in array.values], dtype=object))
        # A labelled vector is no factor, so the labels that it does not use are no levels.
        return unnamed(array.values, None, *([] if codes is None else [codes]))
    return array


def zone(name: str) -> Any:
    """Return the time zone that R means by a name. No name means the local one."""
    try:
        return ZoneInfo(name) if name else tzlocal()
    except (ZoneInfoNotFoundError, ValueError):  # R takes a zone that it does not know for UTC
        return "UTC"


def as_datetimes(microseconds: Floats) -> NDArray[Any]:
    known = np.nan_to_num(microseconds).astype(np.int64).view("M8[us]")
    return np.where(np.isnan(microseconds), np.datetime64("NaT", "us"), known)


def valid_text(text: str) -> str:
    """Spell out any bytes that are not UTF-8, as is done in R's values."""
    try:
        return text.encode(errors="surrogateescape").decode(errors="backslashreplace")
    except UnicodeEncodeError:
        return text.encode(errors="backslashreplace").decode()


def _microseconds(times: NDArray[Any]) -> Floats:
    if times.dtype == "M8[ns]":
        times = times + np.timedelta64(500, "ns")
    return np.where(np.isnat(times), np.nan, times.astype("M8[us]").view(np.int64))


def _objects(array: NDArray[Any]) -> Array | None:
    """Convert an array of Python objects, or return None unless all that are no gap are of one kind."""
    objects = array.astype(object, copy=False)
    missing = pd.isna(objects)
    types = set(map(type, objects[~missing]))
    if not types:
        return unnamed(np.full(objects.shape, np.nan))
    for kinds, convert in _CONVERTERS:
        if all(issubclass(own, kinds) for own in types):
            return convert(objects, missing)
    return None


def _filled(present: Any, missing: Mask, gap: Any, dtype: Any) -> NDArray[Any]:
    """Return an array with `gap` where a value is missing, and the values that are present elsewhere."""
    whole = np.full(missing.shape, gap, dtype)
    whole[~missing] = present
    return whole


def _texts(objects: NDArray[Any], missing: Mask) -> Array:
    present = objects[~missing]
    is_valid = (text := "".join(present)).isascii() or valid_text(text) == text
    return unnamed(_filled(present if is_valid else list(map(valid_text, present)), missing, None, object))


def _spelt_out(objects: NDArray[Any], missing: Mask) -> Array:
    return unnamed(_filled(list(map(str, objects[~missing])), missing, None, object))


def _durations(objects: NDArray[Any], missing: Mask) -> Array:
    seconds = [duration / np.timedelta64(1, "s") for duration in objects[~missing]]
    return unnamed(_filled(seconds, missing, np.nan, float), Kind.DURATIONS)


def _times_of_day(objects: NDArray[Any], missing: Mask) -> Array:
    """Convert times of day to durations since midnight, which is how R's hms holds them."""
    seconds = [
        (datetime.combine(date.min, clock, None) - datetime.min).total_seconds()
        for clock in objects[~missing]
    ]
    return unnamed(_filled(seconds, missing, np.nan, float), Kind.DURATIONS)


def _dates(objects: NDArray[Any], missing: Mask) -> Array | None:
    present = objects[~missing]
    if not any(getattr(moment, "tzinfo", None) for moment in present):
        times = _filled([*map(np.datetime64, present)], missing, "NaT", "M8[us]")
        return unnamed(_microseconds(times), Kind.TIMES)
    if objects.ndim > 1:
        return None
    return zoned(pd.to_datetime(objects, utc=True).tz_convert(getattr(present[0], "tzinfo", None) or "UTC"))


def _numbers(objects: NDArray[Any], missing: Mask) -> Array | None:
    present = objects[~missing]
    if any(issubclass(kind, complex | np.complexfloating) for kind in set(map(type, present))):
        return cells(_filled(present, missing, np.nan, complex))
    if any(isinstance(number, Integral) and abs(int(number)) > LARGEST_EXACT for number in present):
        return _long_numbers(objects, missing)
    return unnamed(_filled(present, missing, np.nan, float))


# They are tried in this order, since numpy's durations count as numbers too.
_CONVERTERS: list[tuple[tuple[type, ...], Callable[[NDArray[Any], Mask], Array | None]]] = [
    ((str,), _texts),
    ((pd.Interval, pd.Period), _spelt_out),
    ((timedelta, np.timedelta64), _durations),
    ((time,), _times_of_day),
    ((date, np.datetime64), _dates),
    ((Number, np.bool_), _numbers),
]


def _long_numbers(objects: NDArray[Any], missing: Mask) -> Array:
    """Convert whole numbers that a double cannot hold. They are kept as text, so no digit is lost."""

    def spelt(number: Any) -> str:
        return str(number) if abs(number) < 10**400 else f"a number of {int(number).bit_length():,} bits"

    text = np.full(objects.shape, None)
    text[~missing] = list(map(spelt, objects[~missing]))
    try:
        numbers = unnamed(np.where(missing, np.nan, objects).astype(float))
    except OverflowError:  # R has no such number, and its Inf is not one
        return unnamed(text, Kind.DIGITS)
    is_whole = all(isinstance(number, Integral) for number in objects[~missing])
    return unnamed(text, Kind.DIGITS, numbers, unnamed(text)) if is_whole else numbers
