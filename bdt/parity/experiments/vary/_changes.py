"""Describe what a variation does to a table, and choose the rows that it touches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, NamedTuple

from bdt.files import Gap
from bdt.parity.experiments.vary._columns import Column
from bdt.parity.experiments.vary._tables import DataFile

# The shares of the rows that a variation touches. A new level needs `SOME`, for a model to fit it.
FEW, SOME, MANY, MOST, ALL = 0.03, 0.08, 0.3, 0.7, 1.0


class RowCopy(NamedTuple):
    """This is a new row.

    It is copied after the other changes of its run, so that it stays like its original.
    """

    original: int
    own_cells: Mapping[int, Any]  # by the columns' positions


@dataclass(frozen=True)
class TableChange:
    """This is what a variation does. Rows and columns go by their positions in the user's file."""

    cells: Mapping[tuple[int, int], Any] = field(default_factory=dict)  # new values, by row and column
    dropped: Sequence[int] = ()
    added: Sequence[RowCopy] = ()
    order: Sequence[int] = ()

    @property
    def precedence(self) -> tuple[bool, bool, int]:
        """Return the sort key of changes that compete for cells.

        Those that drop rows come last. Otherwise gaps come first, and then the smaller changes.
        """
        leaves_gaps = isinstance(next(iter(self.cells.values()), None), Gap)
        return bool(self.dropped), not leaves_gaps, len(self.cells)


def with_values(column: Column, values: Mapping[int, Any]) -> TableChange:
    """Return the change that gives some rows of one column new values."""
    return TableChange({(row, column.position): value for row, value in values.items()})


def some_of(rows: Sequence[int], share: float, random: Random) -> list[int]:
    """Choose a share of the rows.

    A small share is at least two rows, since a script may filter one out, but is never over half of them.
    """
    least = min(2, (len(rows) + 1) // 2)
    return random.sample(rows, max(least, round(share * len(rows))))


def a_group(file: DataFile, random: Random) -> list[int]:
    """Choose rows that a script may well summarise together, such as one subject's, or one month's.

    They are a random row's neighbours and its level of each factor, from the smallest up, as far as they
    stay within half of the table.
    """
    size = len(file.table.rows)
    first = random.randrange(size)
    group = set(range(first, min(first + max(2, round(SOME * size)), size)))
    levels = [set(column.rows_with(column.values[first])) for column in file.columns if column.is_factor]
    cell = [set.intersection(*levels)] if levels else []
    for rows in sorted([*cell, *levels], key=len):
        if len(group | rows) <= size / 2:
            group |= rows
    return sorted(group)
