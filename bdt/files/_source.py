"""Hand out the table in a user's file in batches of rows, with an account of how it was read."""

import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bdt._errors import BdtError, counted, suggestion
from bdt.files._cells import Batch, for_a_spreadsheet
from bdt.files._layout import ROWS_TO_INSPECT, Row, find_layout, tidy_name, used_width
from bdt.files._numbers import NumberStyle, number_style
from bdt.files._text_file import TextRows, open_text
from bdt.files._typed_file import typed_form, typed_table
from bdt.files._workbook import is_workbook, sheet_rows

_CELLS_IN_A_BATCH = 300_000


@dataclass(frozen=True)
class Reading:
    """This is the user's word on each thing that we would otherwise guess."""

    sheet: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header: bool | None = None
    skip: int | None = None
    missing: Sequence[str] = ()
    keeps_rows_of_gaps: bool = False  # a row with separators and nothing else is then a row


class Source:
    """This is a table and its columns' names. An unnamed column has the name ""."""

    def __init__(self, path: Path, names: list[str], reading: Reading) -> None:
        self.path, self.names = path, names
        self.has_header, self.blank_rows = True, 0
        self.account = ""  # how it was read, to follow "Read FILE as"
        self.remarks: list[str] = []
        self.quoted: set[int] = set()  # the columns of a text file whose cells stand in quotes
        self.factors: dict[int, tuple[list[str], bool]] = {}  # the file's own levels, and if they are ranked
        self.style = NumberStyle(".", gaps=tuple(reading.missing))
        self._gaps = pa.array(["", *reading.missing])
        self._batches: Iterator[Batch] = iter(())

    def batches(self) -> Iterator[Batch]:
        """Yield the rows, once only.

        Cells are trimmed, and null if empty or if the user calls them missing.
        """
        return (batch for batch in self._batches if len(batch.numbers))

    def position(self, name: str, purpose: str = "", spoken_for: Sequence[str] = ()) -> int:
        """Find a column by its name: as we would write it, or in any letter case, if that leaves no doubt."""
        name = tidy_name(name)
        if not (found := self.positions(name)):
            others = [known for known in self.names if known and known not in spoken_for]
            hint = suggestion(name, others) if others else "Add it."
            raise BdtError(f"{self.path} has no column {name!r}{purpose}. {hint}")
        if len(found) > 1:
            raise BdtError(f"{self.path} has {len(found)} columns named {name!r}. Rename all but one.")
        return found[0]

    def positions(self, name: str) -> list[int]:
        if name and name in self.names:
            return [at for at, known in enumerate(self.names) if known == name]
        spellings = {name.casefold(), for_a_spreadsheet(name).casefold()}
        return [at for at, known in enumerate(self.names) if name and known.casefold() in spellings]

    def _without_gaps(self, column: pa.Array) -> pa.Array:
        is_gap = pc.is_in(column, self._gaps)
        return pc.if_else(is_gap, None, column) if pc.any(is_gap).as_py() else column


class _RowSource(Source):
    """This is text or a sheet, in which the header and the numbers' style have to be found."""

    def __init__(
        self, path: Path, form: str, rows: Iterator[Row], wanted: Sequence[str], reading: Reading
    ) -> None:
        below = (row for row in rows if row[0] > (reading.skip or 0) and used_width(row[1]))
        top = [*islice(below, 1), *islice(rows, ROWS_TO_INSPECT)]
        if not top:
            raise BdtError(f"{path} is empty.")
        if reading.skip is None and any(
            cells[0].lower().startswith("@attribute") for _, cells in top if cells
        ):
            raise BdtError(f"{path} is in Weka's ARFF format, which bdt does not read. Save it as CSV.")
        layout = find_layout(path, top, wanted, reading.header, has_title=reading.skip is None)
        super().__init__(path, layout.names, reading)
        self.has_header, self.remarks, self._rows = layout.has_header, layout.remarks, rows
        self._place, self._keeps_rows_of_gaps = layout.place, reading.keeps_rows_of_gaps
        if isinstance(rows, TextRows):
            self.quoted = rows.quoted_columns([number for number, _ in layout.body], len(self.names))
        self._batch_size = max(ROWS_TO_INSPECT, _CELLS_IN_A_BATCH // len(self.names))
        # A few thousand cells are enough to show the decimal mark.
        first = self._cleaned(self._transposed([*layout.body, *islice(rows, self._batch_size // 10)]))
        self._batches = chain([first], map(self._cleaned, iter(self._next_block, None)))
        self.style = number_style(first.columns, reading.decimal, "semicolons" in form, reading.missing)
        self.account = (
            f"{form}, with {layout.place} and decimal {'commas' if self.style.mark == ',' else 'points'}"
        )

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
        """Pad or trim a row to the table's width, or refuse it.

        Between spaces an empty cell leaves no trace, so the cells after it would shift.
        """
        is_spaced = isinstance(self._rows, TextRows) and self._rows.separator == " "
        if used_width(cells) > len(self.names) or (is_spaced and 1 < len(cells) < len(self.names)):
            remedy = "Write NA for a missing value, and put" if is_spaced else "Put"
            raise BdtError(
                f"Row {number} of {self.path} has {used_width(cells)} cells, but the table, with "
                f"{self._place}, has {counted(len(self.names), 'column')}. {remedy} quotes around any cell "
                "that holds the separator; or name the separator with --sep."
            )
        return (cells + [""] * len(self.names))[: len(self.names)]

    def _cleaned(self, raw: Batch) -> Batch:
        columns = [pc.utf8_trim_whitespace(column) for column in raw.columns]
        # With one column, an empty line is a missing value, not a blank row.
        keeps_all = len(columns) == 1 or self._keeps_rows_of_gaps
        kept = np.any([pc.binary_length(column).to_numpy() for column in columns], axis=0) | keeps_all
        if not kept.all():
            self.blank_rows += int((~kept).sum())
            columns = [column.filter(kept) for column in columns]
        return Batch(raw.numbers[kept], [self._without_gaps(column) for column in columns])


class _TypedSource(Source):
    def __init__(self, path: Path, form: str, reading: Reading) -> None:
        names, batches, remarks = typed_table(path, form, reading.sheet, reading.missing)
        super().__init__(path, [tidy_name(name) for name in names], reading)
        self.account, self._rows_read = "an R data frame" if form == "R" else f"a {form} file", 0
        self._batches, self.remarks = map(self._as_cells, batches), remarks

    def _as_cells(self, batch: pa.RecordBatch) -> Batch:
        numbers, self._rows_read = self._rows_read + 1 + np.arange(len(batch)), self._rows_read + len(batch)
        return Batch(numbers, [self._column(at, column) for at, column in enumerate(batch.columns)])

    def _column(self, at: int, column: pa.Array) -> pa.Array:
        if pa.types.is_dictionary(column.type):
            known = self.factors.get(at, ([], False))[0]
            self.factors[at] = (
                [*dict.fromkeys(known + self._text(column.dictionary).drop_null().to_pylist())],
                column.type.ordered,
            )
        elif pa.types.is_decimal(column.type):
            return column.cast(pa.string())
        elif pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
            numbers = column.cast(pa.float64(), safe=False)
            return pc.if_else(pc.is_nan(numbers), None, numbers)
        return self._text(column)

    def _text(self, column: pa.Array) -> pa.Array:
        if pa.types.is_boolean(column.type):
            return pc.if_else(column, "TRUE", "FALSE")
        try:
            return self._without_gaps(pc.utf8_trim_whitespace(column.cast(pa.string())))
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # such as a list in each cell
            return pa.nulls(len(column), pa.string())


@contextmanager
def open_source(path: Path, wanted: Sequence[str], reading: Reading) -> Iterator[Source]:
    """Open a table. `wanted` names columns that should be there, which tells the header from a title."""
    if not stat.S_ISREG(path.stat().st_mode):
        raise BdtError(f"{path} is a folder or a pipe. Give the path of a saved file.")
    form = typed_form(path)
    if form is None and is_workbook(path):
        name, rows = sheet_rows(path, reading.sheet, reading.skip)
        yield _RowSource(path, f"sheet {name!r} of a workbook", rows, wanted, reading)
    elif reading.sheet is not None and form != "R":
        raise BdtError(f"{path} is not a workbook, so it has no sheets. Leave out --sheet.")
    elif form is not None:
        yield _TypedSource(path, form, reading)
    else:
        with open_text(path, reading.encoding) as (text, encoding, remarks):
            lines = TextRows(path, text, wanted, reading.separator)
            source = _RowSource(
                path, f"{encoding} text separated by {lines.separator_name}", lines, wanted, reading
            )
            source.remarks += remarks
            yield source
