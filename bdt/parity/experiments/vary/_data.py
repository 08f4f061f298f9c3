"""Make the variations of some tables, bundle them into runs, and apply them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice
from random import Random
from typing import Any, NamedTuple, TypeAlias

from bdt._errors import counted
from bdt.files import RowValues
from bdt.parity.experiments.vary._changes import TableChange
from bdt.parity.experiments.vary._columns import Column
from bdt.parity.experiments.vary._kinds import KINDS, Bundle, TableKind
from bdt.parity.experiments.vary._tables import DataFile

# Variations that drop rows leave at least this share of a table between them, or else wait for another run.
_LEAST_SHARE_LEFT = 0.25


@dataclass(frozen=True, eq=False)
class Variation:
    """One kind of change, made to one column or to one whole table."""

    description: str
    file: DataFile
    column: Column | None
    change: TableChange

    @property
    def changes_the_rows(self) -> bool:
        """Whether it adds, drops or moves rows, or changes what identifies them."""
        is_an_id = self.column is not None and self.column.identifies_rows
        return bool(is_an_id or self.change.dropped or self.change.added or self.change.order)

    @property
    def changes_something(self) -> bool:
        change, rows = self.change, self.file.table.rows
        has_new_values = any(rows[row][column] != value for (row, column), value in change.cells.items())
        is_reordered = list(change.order) != sorted(change.order)
        return bool(has_new_values or change.dropped or change.added or is_reordered)


class Row(NamedTuple):
    cells: RowValues
    is_changed: bool


Data: TypeAlias = Mapping[DataFile, Sequence[Row]]  # of the tables that differ from the user's


def bundles_for(files: Sequence[DataFile], runs: int) -> list[list[Variation]]:
    """Return the variations for each run.

    With too few runs, bundles are merged. With runs to spare, the kinds come round again on other rows.
    """
    first = list(_round(files, 0))
    if runs <= len(first):
        return [list(chain(*first[run::runs])) for run in range(runs)]
    later = chain.from_iterable(_round(files, turn) for turn in count(1))
    return [*first, *islice(later, runs - len(first))] if first else []


def _round(files: Sequence[DataFile], turn: int) -> Iterator[list[Variation]]:
    for bundle in Bundle:
        if bundle is Bundle.REVERSALS and turn > 0:  # these touch every row, so they would be the same again
            continue
        by_file = [_leaving_enough_rows(_variations(file, bundle, turn), turn) for file in files]
        if variations := list(chain(*by_file)):
            yield variations


def _variations(file: DataFile, bundle: Bundle, turn: int) -> list[Variation]:
    """Make a bundle's variations. Each has its own seed, so no other table, column or kind changes it."""
    found = []
    for kind in KINDS[bundle]:
        seed = f"{turn} {kind.description} {file.name}"
        if isinstance(kind, TableKind):
            if kind.suits(file):
                found.append(Variation(kind.description, file, None, kind.change(file, Random(seed))))
            continue
        for column in filter(kind.suits, file.columns):
            change = kind.change(column, file, Random(f"{seed} {column.name}"))
            found.append(Variation(kind.description.format(repr(column.name)), file, column, change))
    return [variation for variation in found if variation.changes_something]


def _leaving_enough_rows(variations: Sequence[Variation], turn: int) -> Iterator[Variation]:
    """Leave out the variations that would drop too many rows together. Each turn starts with another."""
    dropped = set[int]()
    first = turn % max(len(variations), 1)
    for variation in (*variations[first:], *variations[:first]):
        together = dropped.union(variation.change.dropped)
        if len(together) <= (1 - _LEAST_SHARE_LEFT) * len(variation.file.rows):
            dropped = together
            yield variation


def varied(variations: Sequence[Variation]) -> Data:
    """Apply some variations together, and return the rows of each table that they change."""
    changes: dict[DataFile, list[TableChange]] = {}
    for variation in variations:
        changes.setdefault(variation.file, []).append(variation.change)
    return {file: _rows_after(file, changes[file]) for file in changes}


def _rows_after(file: DataFile, changes: Sequence[TableChange]) -> list[Row]:
    rows = [Row(cells, False) for cells in file.table.rows]
    for change in changes:
        for (row, column), value in change.cells.items():
            rows[row] = _changed(rows[row], {column: value})
    added = [_changed(rows[copy.model], copy.own_cells) for change in changes for copy in change.added]
    order = next((change.order for change in changes if change.order), file.rows)
    dropped = {row for change in changes for row in change.dropped}
    return [rows[row] for row in order if row not in dropped] + added


def _changed(row: Row, cells: Mapping[int, Any]) -> Row:
    return Row(tuple(cells.get(column, old) for column, old in enumerate(row.cells)), is_changed=True)


def contents_of(data: Data) -> dict[str, bytes]:
    return {file.name: file.table.content_with([row.cells for row in rows]) for file, rows in data.items()}


def described(variations: Sequence[Variation], among_several_tables: bool) -> str:
    """Describe a variation, or the few that are needed together."""
    texts = [
        f"{variation.description} ({variation.file.name})" if among_several_tables else variation.description
        for variation in variations
    ]
    if len(texts) > 2:
        return f"{texts[0]} and {counted(len(texts) - 1, 'other variation')}"
    return " and ".join(texts)
