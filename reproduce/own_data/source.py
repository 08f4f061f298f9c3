"""The table in a user's file, handed out as text in batches of rows."""

import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, dropwhile, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bdt import BdtError
from bdt._errors import counted, suggestion
from reproduce.own_data.cells import Batch, decimal_mark
from reproduce.own_data.layout import ROWS_TO_INSPECT, Row, column_names, find_header, tidy_name, used_width
from reproduce.own_data.text_file import TextRows, open_text
from reproduce.own_data.workbook import is_workbook, sheet_rows

_CELLS_IN_A_BATCH = 300_000
_MISSING = pa.array(["", "NA"])


class Source:
    """A table under its header. An unnamed column has the name ""."""

    def __init__(
        self, path: Path, form: str, rows: Iterator[Row], wanted: Sequence[str], decimal: str | None
    ) -> None:
        self.path, self.form, self.blank_rows = path, form, 0
        top = list(islice(dropwhile(lambda row: not row[1], rows), ROWS_TO_INSPECT))
        if not any(used_width(cells) for _, cells in top):
            raise BdtError(f"{path} is empty.")
        at, _ = find_header([cells for _, cells in top], wanted)
        (self.header_row, header), body = top[at], top[at + 1 :]
        self.names = column_names(header, [cells for _, cells in body])
        self._batch_size = max(ROWS_TO_INSPECT, _CELLS_IN_A_BATCH // len(self.names))
        # A few thousand cells are enough to show the decimal mark.
        body += islice(rows, self._batch_size // 10)
        self._first, self._rows = self._cleaned(self._transposed(body)), rows
        self.decimal = decimal_mark(self._first.columns, decimal, semicolons="semicolons" in form)

    def batches(self) -> Iterator[Batch]:
        """Once only. Cells are trimmed, and empty or NA cells are null."""
        later = map(self._cleaned, iter(self._next_block, None))
        return (batch for batch in chain([self._first], later) if len(batch.numbers))

    def position(self, name: str, purpose: str = "", spoken_for: Sequence[str] = ()) -> int:
        """Find a column by its name, in any letter case if that leaves no doubt."""
        name = tidy_name(name)
        exact = [at for at, known in enumerate(self.names) if name and known == name]
        found = exact or [
            at for at, known in enumerate(self.names) if name and known.casefold() == name.casefold()
        ]
        if not found:
            others = [known for known in self.names if known and known not in spoken_for]
            hint = suggestion(name, others) if others else "Add it."
            raise BdtError(f"{self.path} has no column {name!r}{purpose}. {hint}")
        if len(found) > 1:
            raise BdtError(f"{self.path} has {len(found)} columns named {name!r}. Rename all but one.")
        return found[0]

    def _next_block(self) -> Batch | None:
        if isinstance(self._rows, TextRows) and (
            block := self._rows.regular_block(self._batch_size, len(self.names))
        ):
            return block
        rows = list(islice(self._rows, self._batch_size))
        return self._transposed(rows) if rows else None

    def _transposed(self, rows: list[Row]) -> Batch:
        width = len(self.names)
        rows = [row for row in rows if row[1] or width == 1]
        flat = list(
            chain.from_iterable(
                cells if len(cells) == width else self._fitted(at, cells) for at, cells in rows
            )
        )
        numbers = np.array([number for number, _ in rows], dtype=np.intp)
        return Batch(numbers, [pa.array(flat[column::width], pa.string()) for column in range(width)])

    def _fitted(self, number: int, cells: list[str]) -> list[str]:
        if used_width(cells) > len(self.names):
            raise BdtError(
                f"Row {number} of {self.path} has {used_width(cells)} cells, but the header (row "
                f"{self.header_row}) has {counted(len(self.names), 'name')}. Put quotes around any cell "
                "that holds the separator."
            )
        return (cells + [""] * len(self.names))[: len(self.names)]

    def _cleaned(self, raw: Batch) -> Batch:
        columns = [pc.utf8_trim_whitespace(column) for column in raw.columns]
        # With one column, an empty line is a missing value, not a blank row.
        kept = np.any([pc.binary_length(column).to_numpy() for column in columns], axis=0) | (
            len(columns) == 1
        )
        if not kept.all():
            self.blank_rows += int((~kept).sum())
            columns = [column.filter(kept) for column in columns]
        return Batch(
            raw.numbers[kept], [pc.if_else(pc.is_in(column, _MISSING), None, column) for column in columns]
        )


@contextmanager
def open_source(
    path: Path, wanted: Sequence[str], sheet: str | None, decimal: str | None
) -> Iterator[Source]:
    """`wanted` names columns that should be there, which tells the header from a title above it."""
    if not stat.S_ISREG(path.stat().st_mode):
        raise BdtError(f"{path} is a folder or a pipe. Give the path of a saved file.")
    if is_workbook(path):
        name, rows = sheet_rows(path, sheet)
        yield Source(path, f"sheet {name!r} of a workbook", rows, wanted, decimal)
    elif sheet is not None:
        raise BdtError(f"{path} is not a workbook, so it has no sheets. Leave out --sheet.")
    else:
        with open_text(path) as text:
            lines = TextRows(path, text, wanted)
            yield Source(path, lines.form, lines, wanted, decimal)
