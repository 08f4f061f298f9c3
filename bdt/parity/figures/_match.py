"""Define what it takes to match one kind of layer, and what comes of that."""

from collections.abc import Sequence, Sized
from dataclasses import dataclass, field

import numpy as np

from bdt._data import Integers
from bdt.parity.figures._form import Layer, Panel
from bdt.parity.figures._outcome import PanelOutcome
from bdt.parity.judge import Rule

LONE = -1  # the other side has no such mark
EXCUSED = -2  # the mark needs no partner


@dataclass(frozen=True)
class Task:
    """These are both sides' layers of one kind, in the same units."""

    r: Sequence[Layer]
    python: Sequence[Layer]
    r_panel: Panel  # with all its layers, in those units
    python_panel: Panel
    rule: Rule


@dataclass
class Match:
    """This has a number for each mark of each layer. Marks that agree have the same number, on both sides.

    A mark is a row, such as a point or a bar, or else a whole layer, such as a curve or a box.
    """

    r: list[Integers]
    python: list[Integers]
    notes: PanelOutcome = field(default_factory=PanelOutcome)

    @property
    def next_number(self) -> int:
        return 1 + max((int(marks.max(initial=0)) for marks in self.r), default=0)


def by_layer(values: np.ndarray, layers: Sequence[Sized]) -> list[np.ndarray]:
    """Cut a column for the rows of several layers into a view for each layer."""
    return np.split(values, np.cumsum([len(layer) for layer in layers], dtype=int))[:-1]
