"""Hold what is found when panels are compared."""

from dataclasses import dataclass, field

import numpy as np

from bdt._data import Floats
from bdt.parity.judge import ALL_DIGITS, Cause


def no_spots() -> Floats:
    return np.empty((0, 2))


@dataclass
class PanelOutcome:
    """This is how two panels, or some of their layers, compare. Each list holds whole sentences."""

    faults: list[str] = field(default_factory=list)
    causes: dict[Cause, str] = field(default_factory=dict)  # which, once undone, bring agreement
    doubts: list[str] = field(default_factory=list)  # on what R draws and could not be compared
    remarks: list[str] = field(default_factory=list)  # on differences in method
    unchecked: list[str] = field(default_factory=list)  # on what needs no partner, and has none
    compared: int = 0  # of R's points, vertices and cells
    differing: int = 0
    digits: float = ALL_DIGITS
    redrawn: dict[int, Floats] = field(default_factory=dict)  # sums of the port's display of each sample
    # Of one panel: how alike the two sides are, from 0 to about 1, and where the marks that differ lie.
    likeness: float = 0.0
    r_spots: Floats = field(default_factory=no_spots)
    python_spots: Floats = field(default_factory=no_spots)

    @property
    def agrees(self) -> bool:
        return not (self.faults or self.causes or self.doubts)

    def note_digits(self, digits: float | None) -> bool:
        """Keep the fewest digits of agreement. None stands for numbers that differ, and gives False."""
        self.digits = min(self.digits, digits or ALL_DIGITS)
        return digits is not None

    def add_fault(self, sentence: str, r_spots: Floats, python_spots: Floats) -> None:
        self.faults.append(sentence)
        self.differing += max(len(r_spots), 1)
        self.r_spots = np.vstack([self.r_spots, r_spots])
        self.python_spots = np.vstack([self.python_spots, python_spots])

    def add(self, part: "PanelOutcome", where: str = "") -> None:
        """Take in the outcome of one kind of layer, or of one panel. No sentence is kept twice."""
        self.faults += [where + fault for fault in part.faults]
        self.causes |= {} if part.faults else part.causes
        self.doubts = list(dict.fromkeys([*self.doubts, *part.doubts]))
        self.remarks = list(dict.fromkeys([*self.remarks, *part.remarks]))
        self.unchecked = list(dict.fromkeys([*self.unchecked, *part.unchecked]))
        self.compared += part.compared
        self.differing += part.differing
        self.redrawn |= part.redrawn
        self.note_digits(part.digits)
