"""Apply variations to the user's tables, and describe them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from bdt._errors import counted
from bdt.files import RowValues
from bdt.parity.experiments.vary._changes import TableChange
from bdt.parity.experiments.vary._columns import Column
from bdt.parity.experiments.vary._tables import DataFile


@dataclass(frozen=True, eq=False)
class Variation:
    """This is one kind of change, made to one column or to one whole table."""

    description: str
    file: DataFile
    column: Column | None
    change: TableChange

    @property
    def changes_the_rows(self) -> bool:
        """Tell whether it adds, drops or moves rows, or changes what identifies them."""
        is_an_id = self.column is not None and self.column.identifies_rows
        return bool(is_an_id or self.change.dropped or self.change.added or self.change.order)


class Row(NamedTuple):
    cells: RowValues
    is_changed: bool


Data: TypeAlias = Mapping[DataFile, Sequence[Row]]  # of the tables that differ from the user's


def varied(variations: Sequence[Variation]) -> Data:
    """Apply some variations together, and return the rows of each table that they change."""
    changes: dict[DataFile, list[TableChange]] = {}
    for variation in variations:
        changes.setdefault(variation.file, []).append(variation.change)
    return {file: _rows_after(file, changes[file]) for file in changes}


def _rows_after(file: DataFile, changes: Sequence[TableChange]) -> list[Row]:
    rows = [Row(cells, False) for cells in file.table.rows]
    for change in sorted(changes, key=lambda change: change.precedence)[::-1]:  # the first is written last
        for (row, column), value in change.cells.items():
            rows[row] = _changed(rows[row], {column: value})
    added = [_changed(rows[copy.original], copy.own_cells) for change in changes for copy in change.added]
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
