"""Lay all of one side's cells in a row, with arrays that tell what each is and where it stands."""

from collections.abc import Container, Mapping, Sequence

import numpy as np

from bdt._data import Integers, Mask
from bdt.parity.items import Cell, Item
from bdt.parity.matching._equality import telling_digits

# Cells that were reported within this many places of each other are close.
NEIGHBOURS = 12


class Pool:
    """This holds one side's cells, in the order that they were reported."""

    def __init__(self, cells: Mapping[Item, Sequence[Cell]]) -> None:
        self.items = list(cells)
        self.cells = [cell for own in cells.values() for cell in own]
        self.owners: Integers = np.repeat(np.arange(len(cells)), [len(own) for own in cells.values()])
        self.starts: Integers = np.searchsorted(self.owners, np.arange(len(cells)))  # of each item's cells
        self.is_reported = self.are_of({item for item in self.items if item.is_reported})
        self.is_label: Mask = np.array([cell.is_label for cell in self.cells], dtype=bool)
        self.is_optional: Mask = np.array([cell.is_optional for cell in self.cells], dtype=bool)
        self.is_word: Mask = np.array([cell.word != "" for cell in self.cells], dtype=bool)
        self.is_bound: Mask = np.array([cell.bound != 0 for cell in self.cells], dtype=bool)
        self.is_whole: Mask = np.array([cell.value % 1 == 0 for cell in self.cells], dtype=bool)
        self.digits = telling_digits(self.cells)
        # Only what was computed and reported has a place in the order.
        self.places: Integers = np.cumsum(self.is_reported & ~self.is_label)

    def are_of(self, items: Container[Item]) -> Mask:
        """Tell which cells belong to any of these items."""
        return np.array([item in items for item in self.items], dtype=bool)[self.owners]

    def near(self, at: int) -> Mask:
        """Tell which cells are in the same item as this one, or reported close to it."""
        is_close = (
            self.is_reported & self.is_reported[at] & (np.abs(self.places - self.places[at]) <= NEIGHBOURS)
        )
        return np.asarray(((self.owners == self.owners[at]) | is_close) & ~self.is_label)
