"""Find the readings of an axis of numbers or times: other units, logarithms, and positions from 0."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from dateutil.tz import tzlocal

from bdt._data import Floats
from bdt.parity.figures._axes import DrawnAxis, Map, UnitConversion, unchanged, undodged
from bdt.parity.figures._form import Axis
from bdt.parity.figures._labels import pair_labels, value_of
from bdt.parity.figures._numbers import are_close, largest
from bdt.parity.judge import Cause

_SECONDS_A_DAY = 86_400
_MOST_DAYS = 100_000  # from 1970; pandas has no later dates
_PER_CENT = re.compile(r"%|per ?cent|pct", re.IGNORECASE)


def scale_readings(r: DrawnAxis, python: DrawnAxis) -> Iterator[UnitConversion]:
    """Yield the changes of unit under which both sides' marks cover about the same stretch, nearest first."""
    if r.axis.is_discrete:
        return
    r_ends, ends = (np.array([side.places.min(), side.places.max()]) for side in (r, python))
    extent = max(np.ptp(r_ends), largest(r_ends) / 100, 1e-300)

    def distance(reading: UnitConversion) -> float:
        return float(np.nan_to_num(np.abs(np.sort(reading.python(ends)) - r_ends).max() / extent, nan=np.inf))

    plainest, *others = _changes_of_unit(r, python)
    for reading in sorted([plainest, *(other for other in others if distance(other) <= 1)], key=distance):
        if not _contradicts_labels(reading, r, python):
            yield from _without_dodging(reading, r, python)
            yield reading


def _changes_of_unit(r: DrawnAxis, python: DrawnAxis) -> Iterator[UnitConversion]:
    """Yield each conversion that the two axes allow. The first is the plainest."""
    if len(python.axis.periods):
        units = {unchanged: 1, **_TIME_UNITS}
        yield from (replace(_by_periods(python.axis, unit), day=day) for unit, day in units.items())
        return
    yield UnitConversion(day=1 if python.axis.is_date else None)
    if largest(python.places) < _MOST_DAYS:
        yield from (UnitConversion(unit, day=day) for unit, day in _TIME_UNITS.items())
    if r.axis.is_index or (python.places % 1 == 0).all():
        yield UnitConversion(lambda values: values + 1, cause=None if r.axis.is_index else Cause.OFF_BY_ONE)
    yield from _as_labelled(r, python)
    yield from _by_scale(r.axis, python.axis)
    if r.has_tiles and python.has_tiles and len(r.stands) == len(python.stands) > 1:
        yield from _by_extent(r.stands, python.stands)


def _by_scale(r: Axis, python: Axis) -> Iterator[UnitConversion]:
    """Yield the conversions for per cents, or logarithms, that only one axis has."""
    in_r, in_port = (bool(_PER_CENT.search(" ".join([axis.title, *axis.labels]))) for axis in (r, python))
    if in_r != in_port:
        yield UnitConversion(partial(np.multiply, 100 if in_r else 0.01))
    if r.is_log != python.is_log:
        undo = np.power if r.is_log else _logarithm
        yield from (UnitConversion(partial(undo, base)) for base in (10.0, np.e, 2.0))


def _logarithm(base: float, values: Floats) -> Floats:
    return np.asarray(np.log(values) / np.log(base))


def _as_labelled(r: DrawnAxis, python: DrawnAxis) -> Iterator[UnitConversion]:
    """Take the port's numbers as its labels show them. R's labels may show per cents, or thousands."""
    shown, r_factor = python.labelling or unchanged, float((r.labelling or unchanged)(np.ones(1))[0])
    if shown is not unchanged:
        yield UnitConversion(shown)
    if r_factor != 1:
        yield UnitConversion(lambda values: shown(values) / r_factor)


def _by_extent(r_middles: Floats, middles: Floats) -> Iterator[UnitConversion]:
    """Yield the reading of an image whose outer edges lie where R has the middles of its outer cells."""
    half = (middles[1] - middles[0]) / 2
    if are_close(middles[[0, -1]] + [-half, half], r_middles[[0, -1]], largest(r_middles)).all():
        yield UnitConversion(lambda values: np.interp(values, middles[[0, -1]], r_middles[[0, -1]]))


def _as_times(days: Floats) -> pd.DatetimeIndex:
    return pd.to_datetime(_in_seconds(days.clip(-_MOST_DAYS, _MOST_DAYS)), unit="s")


def _in_seconds(days: Floats) -> Floats:
    """Convert matplotlib's days, which hold a time to well under a millisecond."""
    return np.round(days * _SECONDS_A_DAY, 3)


def _in_local_seconds(days: Floats) -> Floats:
    """Convert days as local times. R takes a time with no zone for local, and matplotlib for UTC."""
    times = _as_times(days)
    local = times.tz_localize(tzlocal(), ambiguous=np.ones(len(days), bool), nonexistent="NaT")
    return np.asarray(_in_seconds(days) + (local.tz_convert(None) - times).total_seconds())


def _in_years(days: Floats) -> Floats:
    """Convert days to years by whole months, which is how R's monthly and quarterly series count."""
    times = _as_times(days)
    return np.asarray(times.year + (times.month - 1) / 12, float)


# The ways to turn days into R's units, each with the length of a day in those.
_TIME_UNITS: dict[Map, int | None] = {
    _in_seconds: _SECONDS_A_DAY,
    _in_local_seconds: _SECONDS_A_DAY,
    _in_years: None,
}


def _by_periods(axis: Axis, unit: Map) -> UnitConversion:
    """Return the reading of pandas' periods. R's times are moved to their periods' starts to meet them."""
    starts = unit(axis.days)

    def start_of(times: Floats) -> Floats:
        places = np.searchsorted(starts, times + 1e-12 * largest(starts), "right") - 1
        return np.where((places >= 0) & (times < starts[-1]), starts[places], times)

    def from_periods(numbers: Floats) -> Floats:
        return unit(np.interp(numbers, axis.periods, axis.days))

    has_each_period = len(axis.periods) == np.ptp(axis.periods) + 1
    return UnitConversion(from_periods, start_of if has_each_period else unchanged)


def _contradicts_labels(reading: UnitConversion, r: DrawnAxis, python: DrawnAxis) -> bool:
    """Tell whether a reading would put one of the port's categories elsewhere than its name says."""
    if not python.has_categories:
        return False
    r_ticks, ticks = reading.r(r.axis.ticks), reading.python(python.axis.ticks)
    values = [value_of(label) for label in python.axis.labels]
    if None not in values and abs(python.axis.ticks.min()) < 2:
        return not are_close(ticks, np.array(values), largest(ticks)).all()
    pairs = pair_labels(r.axis.labels, python.axis.labels) if r.has_categories else {}
    return not all(are_close(ticks[at], r_ticks[r_at], largest(r_ticks)) for at, r_at in pairs.items())


def _without_dodging(reading: UnitConversion, r: DrawnAxis, python: DrawnAxis) -> Iterator[UnitConversion]:
    """Yield a reading that also undoes dodging, which each library does in its own way."""
    targets = r.axis.categories
    if not len(targets) or reading.r is not unchanged:
        return
    if max(len(r.distinct_places), len(python.distinct_places)) > len(targets):
        places = reading.python(python.distinct_places)
        yield replace(
            reading,
            python=lambda values: undodged(places, targets, reading.python(values)),
            r=partial(undodged, r.distinct_places, targets),
        )
