"""Define the one form of a figure: it has panels, and a panel has layers, in the data's own units."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

import numpy as np

from bdt._data import Floats

# Each recorder holds to these limits too. A larger figure would take longer to hand over than to draw.
MOST_VALUES = 5_000_000
# For the report, a recorder draws each figure once more. That is slow for a large one, and a page with
# hundreds of pictures is slow to open.
MOST_PICTURED_VALUES = 100_000
MOST_PICTURES = 60

ENDS = ("x", "y", "x1", "y1")
NOTHING: Floats = np.empty(0)


class Trait(StrEnum):
    """This is something about a layer that its numbers alone do not say."""

    BAR = "bar"  # its rectangles stand for their lengths
    CODED = "coded"  # its z are only the codes of categories
    EDGE = "edge"  # it is a curve that bounds an area
    ENDLESS = "endless"  # it is a line that has no ends of its own
    HIDES_OUTLIERS = "hides_outliers"
    IMAGE = "image"  # it is a grid of tiles, and not contours or a surface
    INDEXED = "indexed"  # it is a grid that was given no coordinates
    INTERVAL = "interval"  # it is the confidence band of a fitted curve
    JITTERED = "jittered"  # it has the points as they were before the jitter
    RESAMPLED = "resampled"  # it is a band that comes from random draws
    SHADED = "shaded"  # it has too many colours for them to be groups


@dataclass(frozen=True)
class DisplayData:
    """These are the data from which R computed a display. x and y lie along the axes of their names."""

    number: int  # no other sample in its figure has it
    method: str  # histogram, box, density or smoother
    x: Floats = field(default_factory=NOTHING.copy)
    y: Floats = field(default_factory=NOTHING.copy)
    # Stored answers leave the data out. In their place they hold sums of what the port's method made of them.
    redrawn: Floats | None = None

    @property
    def is_withheld(self) -> bool:
        return not (len(self.x) or len(self.y))


@dataclass(frozen=True, eq=False)
class Layer:
    """This holds marks of one kind and one look.

    The columns are x and y for a place, x1 and y1 for a second place, z for a value at a place, and size.
    """

    kind: str
    columns: Mapping[str, Floats]
    look: str = ""  # its colour and its symbol, which mean something only beside another layer's
    label: str = ""  # what the legend calls that look
    texts: Sequence[str] = ()
    traits: frozenset[Trait] = frozenset()
    sample: DisplayData | None = None
    levels: Floats | None = None  # of contours; they are style, but the article's figures are held to R's
    spots: Floats | None = None  # where each row lies on the axes as they were drawn, in two columns

    @property
    def x(self) -> Floats:
        return self.columns["x"]

    @property
    def y(self) -> Floats:
        return self.columns["y"]

    @property
    def has_two_ends(self) -> bool:
        """Tell whether each row is a segment or a rectangle, and not one place."""
        return "x1" in self.columns

    def along(self, side: str) -> Floats:
        """Return all its coordinates along x or y, or its values for z."""
        return np.concatenate(
            [NOTHING, *(self.columns[name] for name in (side, f"{side}1") if name in self.columns)]
        )

    def table(self, names: Sequence[str]) -> Floats:
        """Return these columns side by side, with zeros for any that it lacks."""
        return np.column_stack([self.columns.get(name, np.zeros(len(self))) for name in names])

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), NOTHING))

    def rows(self, chosen: Any) -> "Layer":
        """Return the layer with only these rows."""
        return replace(
            self,
            columns={name: column[chosen] for name, column in self.columns.items()},
            texts=list(np.array(self.texts, object)[chosen]) if self.texts else (),
            spots=None if self.spots is None else self.spots[chosen],
        )

    def transposed(self) -> "Layer":
        swap = str.maketrans("xy", "yx")
        sample = self.sample and replace(self.sample, x=self.sample.y, y=self.sample.x)
        columns = {name.translate(swap): column for name, column in self.columns.items()}
        return replace(self, columns=columns, sample=sample)


@dataclass(frozen=True)
class Axis:
    values: Floats  # some that run from one end of the axis to the other
    places: Floats  # where those lie, as shares of the picture's width or height
    ticks: Floats  # those that have labels of the script's own, or of a ggplot's scale
    labels: Sequence[str] = ()
    title: str = ""
    is_discrete: bool = False
    is_log: bool = False
    is_date: bool = False
    is_index: bool = False  # it only numbers the rows
    categories: Floats = field(default_factory=NOTHING.copy)  # where bars stand on an axis of numbers
    # pandas draws a regular series against the numbers of its periods. Each starts on one of these days.
    periods: Floats = field(default_factory=NOTHING.copy)
    days: Floats = field(default_factory=NOTHING.copy)

    @property
    def is_reversed(self) -> bool:
        return len(self.values) > 1 and bool(self.values[0] > self.values[-1])


@dataclass(frozen=True, eq=False)
class Panel:
    """This is one pair of axes, with all that is drawn on them."""

    layers: Sequence[Layer]
    x: Axis
    y: Axis
    title: str = ""
    captions: Sequence[str] = ()  # all its other text that has no place among the data
    has_loose_legend: bool = False  # it has a legend whose keys match none of its layers

    @property
    def kinds(self) -> set[str]:
        return {layer.kind for layer in self.layers}

    @property
    def labels(self) -> list[str]:
        """These are the labels of its groups."""
        return list(dict.fromkeys(layer.label for layer in self.layers if layer.label))

    def of_kind(self, kind: str) -> list[Layer]:
        return [layer for layer in self.layers if layer.kind == kind]

    def transposed(self) -> "Panel":
        return replace(self, layers=[layer.transposed() for layer in self.layers], x=self.y, y=self.x)


@dataclass(frozen=True, eq=False)
class Figure:
    """This is one picture, with any number of panels."""

    panels: Sequence[Panel] = ()
    unread: Sequence[str] = ()  # the kinds of layer that could not be read
    is_too_large: bool = False
    picture: bytes | None = None  # a PNG
    file: str = ""  # the name that it was saved under, with no folder and no ending

    @property
    def size(self) -> int:
        """This is its number of points, vertices and cells."""
        return sum(len(layer) for panel in self.panels for layer in panel.layers)

    @property
    def texts(self) -> list[str]:
        """This is all the text that it shows."""
        found = [self.file, *(text for panel in self.panels for text in (panel.title, *panel.captions))]
        found += [
            text
            for panel in self.panels
            for axis in (panel.x, panel.y)
            for text in (axis.title, *axis.labels)
        ]
        return found + [
            text for panel in self.panels for layer in panel.layers for text in (layer.label, *layer.texts)
        ]
