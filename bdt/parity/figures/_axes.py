"""Read one of the port's axes in the units of R's.

The same data get other coordinates in each library. Bars stand at 0.7 and 1.9 in R, and at 0 and 1 in pandas.
A time is in seconds, days or years, and plotnine draws a logarithm where R draws the number. A reading, or
`UnitConversion`, undoes one such habit. Two panels agree if they do so under any reading that their axes
allow. `_scales.py` finds the readings of an axis of numbers, and `_categories.py` those of an axis of
categories.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property, partial

import numpy as np

from bdt._data import Floats
from bdt.parity.figures._form import Axis, Layer, Trait
from bdt.parity.figures._labels import number_in
from bdt.parity.figures._numbers import are_close, distinct, joined, largest, nearest
from bdt.parity.judge import Cause

Map = Callable[[Floats], Floats]

_MOST_OFFSET = 0.45  # of a jittered or a dodged mark, as a share of the distance between two categories
_STAND_ON_X = ("bars", "box", "violin")
_LABEL_ROUNDING = 1e-3
_MOST_SPELT_DAYS = 500_000


def unchanged(values: Floats) -> Floats:
    return values


# The ways in which the numbers on an axis may differ from the coordinates that it has.
_LABELLINGS: list[Map] = [unchanged, np.square, np.negative]
_LABELLINGS += [partial(np.power, base) for base in (10.0, 2.0)]
_LABELLINGS += [partial(np.multiply, factor) for factor in (100, 1e-3, 1e-6, 1e-9)]


@dataclass(frozen=True)
class UnitConversion:
    """This brings each side's coordinates to the same units."""

    python: Map = unchanged
    r: Map = unchanged
    names: Sequence[str] = ()  # if the units are the numbers of categories, from 0
    cause: Cause | None = None  # if it undoes a difference that the user must accept
    day: int | None = None  # if the units count time from 1970, how many make a day

    def shown(self, value: float, digits: int) -> str:
        """Spell a coordinate as a reader of the figure knows it."""
        if np.isnan(value):
            return "another place"
        if 0 <= value < len(self.names):
            return repr(self.names[int(value)])
        if self.day is not None and abs(days := value / self.day) < _MOST_SPELT_DAYS:
            return str(datetime(1970, 1, 1) + timedelta(days)).removesuffix(" 00:00:00")
        return f"{value + 0.0:.{digits}g}"


@dataclass(frozen=True)
class DrawnAxis:
    """This is an axis, with the places along it of a panel's marks."""

    axis: Axis
    places: Floats
    stands: Floats  # the distinct places of bars, boxes and tiles
    has_tiles: bool

    @classmethod
    def of(cls, axis: Axis, layers: Sequence[Layer], side: str) -> "DrawnAxis":
        placed = [layer for layer in layers if side in layer.columns]
        marks = [layer for layer in placed if layer.kind != "text"] or placed
        tiles = [layer for layer in marks if layer.traits & {Trait.IMAGE, Trait.INDEXED}]
        standing = tiles or [layer for layer in marks if side == "x" and layer.kind in _STAND_ON_X]
        places = joined([layer.along(side) for layer in marks])
        stands = distinct(joined([layer.columns[side] for layer in standing]))
        return cls(axis, places[np.isfinite(places)], stands, bool(tiles))

    @cached_property
    def distinct_places(self) -> Floats:
        """These are the places of its bars, boxes or tiles, or else those of all its marks."""
        return self.stands if len(self.stands) else distinct(self.places)

    @cached_property
    def labelling(self) -> Map | None:
        """This is the function that gives its labels from their coordinates, if they are such numbers."""
        numbers = np.array([number_in(label) for label in self.axis.labels if label], float)
        ticks = self.axis.ticks[np.array([bool(label) for label in self.axis.labels], bool)]
        for labelling in _LABELLINGS if len(numbers) else ():
            if np.allclose(labelling(ticks), numbers, _LABEL_ROUNDING, 1e-9 * largest(numbers)):
                return labelling
        return None

    @property
    def is_named(self) -> bool:
        """Tell whether its labels say something else than the numbers at which they stand."""
        return any(self.axis.labels) and (self.axis.is_discrete or self.labelling is None)

    @cached_property
    def has_categories(self) -> bool:
        """Tell whether each mark belongs to one of its named ticks."""
        if self.axis.is_discrete or not self.is_named:
            return self.is_named
        ticks, places = self.axis.ticks, self.stands if len(self.stands) else self.places
        offsets = np.abs(places - ticks[nearest(places, ticks)])
        are_numbered = np.isclose(np.diff(np.sort(ticks)), 1).all() and abs(ticks.min()) < 2
        return bool((offsets <= _MOST_OFFSET * are_numbered + 1e-9).all())

    @property
    def only_counts(self) -> bool:
        """Tell whether its marks stand at 0, 1, 2 and so on, or as in R's image with no coordinates."""
        places = self.distinct_places
        counts = [np.arange(len(places)) + start for start in (0, 0.5, 1)]
        counts += [np.linspace(0, 1, len(places))] if self.has_tiles else []
        return any(np.allclose(places, count) for count in counts)


def read(layer: Layer, x: Map, y: Map) -> Layer:
    """Return a layer in other units."""
    columns = dict(layer.columns)
    for name, column in layer.columns.items():
        if (convert := {"x": x, "y": y}.get(name[0], unchanged)) is unchanged:
            continue
        is_fixed = np.isinf(column)  # to the frame
        if layer.kind in ("bars", "histogram") and name[0] == "y":
            is_fixed |= column == 0  # a bar rises from nothing, on a logarithmic axis too
        columns[name] = np.where(is_fixed, column, convert(np.where(is_fixed, 0, column)))
    return replace(layer, columns=columns)


def undodged(stands: Floats, targets: Floats, values: Floats) -> Floats:
    """Move the values at which marks stand side by side to the nearest target, and leave the others."""
    if not (len(stands) and len(targets)):
        return values
    is_a_stand = are_close(values, stands[nearest(values, stands)], largest(stands))
    moved = targets[nearest(values, targets)]
    spacing = np.diff(distinct(targets)).min() if len(distinct(targets)) > 1 else 1
    return np.where(is_a_stand & (np.abs(moved - values) < spacing / 2), moved, values)
