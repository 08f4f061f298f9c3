"""Read a table so that it can be written again, with other rows, just as its own file spells things."""

import codecs
import gzip
import io
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeAlias

import pyarrow as pa

from bdt._errors import BdtError
from bdt.files._layout import ROWS_TO_INSPECT, Row, find_header, find_layout, tidy_name, used_width
from bdt.files._text_file import TextRows, open_text
from bdt.files._typed_file import typed_form
from bdt.files._workbook import is_workbook


@dataclass(frozen=True)
class Gap:
    """This is a missing value, with its spelling in a text file."""

    spelling: str = ""


RowValues: TypeAlias = tuple[Any, ...]  # each is a Gap, a number, a date or a text

# R takes no other spelling for a gap, unless its reader is told to.
_GAPS = ("", "NA", "NaN")
# Both R and pandas take this for a gap, in a column of any kind.
_USUAL_GAP = "NA"
_LEAST_SHARE = 0.9  # of a column's cells, for it to hold numbers or dates
_MARKS = {".", "?", "-", "N/A", "n/a", "NULL"}  # which people type for a gap
_NUMBER = re.compile(r"[-+]?((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][-+]?\d+)?")  # 007 is a code


@dataclass(frozen=True)
class EditableTable:
    names: list[str]
    rows: list[RowValues]
    gaps: list[Gap]  # how each column spells one
    content_with: Callable[[Sequence[RowValues]], bytes]  # gives the whole file, with these rows in it


def read_editable(path: Path, wanted: Sequence[str] = (), gaps: Sequence[str] = ()) -> EditableTable:
    """Read text, Parquet or a workbook. `wanted` are likely columns, and `gaps` are spellings of a gap."""
    form = typed_form(path)
    if form == "Parquet":
        return _parquet_table(path)
    if form is None and not is_workbook(path):
        return _TextFile(path, wanted, gaps).table()
    if path.suffix.lower() == ".xlsx":
        return _workbook_table(path, wanted)
    raise BdtError(f"bdt cannot write a file like {path.name}. It writes text, Parquet and .xlsx.")


class _TextFile:
    """This is a text file that can be written again with other rows.

    A row that is unchanged is written byte for byte, and so are the lines above and below the table.
    """

    def __init__(self, path: Path, wanted: Sequence[str], gaps: Sequence[str]) -> None:
        with open_text(path, None) as (text, self._encoding, _):
            lines = text.readlines()
        reader = TextRows(path, io.StringIO("".join(lines), newline=""), wanted, None)
        records = list(reader)
        if not any(used_width(cells) for _, cells in records):
            raise BdtError(f"{path} is empty.")
        layout = find_layout(path, records[:ROWS_TO_INSPECT], [*wanted, "V0"], None, has_title=True)
        body = [*layout.body, *records[ROWS_TO_INSPECT:]]
        self._names, self._separator, self._declared_gaps = layout.names, reader.separator, gaps
        full = _rows_of_the_table(body, len(self._names))
        if not full:
            raise BdtError(f"{path} has no rows.")
        starts = [number for number, _ in records] + [len(lines) + 1]
        end_of = dict(pairwise(starts))
        self._ending = lines[0].removeprefix(lines[0].rstrip("\r\n")) or "\n"
        self._lines = ["".join(lines[number - 1 : end_of[number] - 1]).rstrip("\r\n") for number, _ in full]
        self._above, self._below = "".join(lines[: full[0][0] - 1]), "".join(lines[end_of[full[-1][0]] - 1 :])
        self._texts = [cells for _, cells in full]
        self._quoted = reader.quoted_columns([number for number, _ in full], len(self._names))
        self._has_decimal_commas = self._separator != "," and any(
            re.fullmatch(r"-?\d+,\d+", text) for cells in self._texts for text in cells
        )
        content = path.read_bytes()
        self._is_gzipped = content.startswith(b"\x1f\x8b")
        self._mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""

    def table(self) -> EditableTable:
        texts = list(zip(*self._texts, strict=True))
        columns = list(map(self._values_of, texts))
        rows = list(zip(*columns, strict=True))
        self._line_of = dict(zip(rows, self._lines, strict=True))
        self._spellings = [dict(zip(*pair, strict=True)) for pair in zip(columns, texts, strict=True)]
        spellings = {*_GAPS, *self._declared_gaps}
        own = [Counter(Gap(text) for text in column if text in spellings) for column in texts]
        in_all = sum(own, Counter[Gap]())
        usual = in_all.most_common(1)[0][0] if in_all else Gap([*self._declared_gaps, _USUAL_GAP][0])
        gaps = [counts.most_common(1)[0][0] if counts else usual for counts in own]
        return EditableTable(self._names, rows, gaps, self._content_with)

    def _values_of(self, texts: Sequence[str]) -> list[Any]:
        """Parse a column.

        Among numbers or dates, an odd cell such as a unit counts as a gap, and so stays.
        """
        gaps = {text: Gap(text) for text in (*_GAPS, *self._declared_gaps)}
        present = set(texts) - gaps.keys()
        for parse in (self._number, _iso_date):
            values = {}
            for text in present:
                with suppress(ValueError):
                    values[text] = parse(text)
            filled = [text for text in texts if text in present]
            odd = [text for text in filled if text not in values]
            if len(odd) <= (1 - _LEAST_SHARE) * len(filled) or set(odd) <= _MARKS:
                return [values[text] if text in values else Gap(text) for text in texts]
        return [gaps.get(text, text) for text in texts]

    def _number(self, text: str) -> float:
        text = text.replace(",", ".") if self._has_decimal_commas else text
        if not _NUMBER.fullmatch(text):
            raise ValueError(text)
        return int(text) if text.lstrip("+-").isdigit() else float(text)

    def _content_with(self, rows: Sequence[RowValues]) -> bytes:
        lines = (self._line_of.get(row) or self._spelt(row) for row in rows)
        text = self._above + "".join(line + self._ending for line in lines) + self._below
        content = self._mark + text.encode(self._encoding, "replace")
        return gzip.compress(content, mtime=0) if self._is_gzipped else content

    def _spelt(self, row: RowValues) -> str:
        return self._separator.join(self._cell(value, at) for at, value in enumerate(row))

    def _cell(self, value: Any, column: int) -> str:
        if isinstance(value, Gap):
            return value.spelling
        text = self._spellings[column].get(value)
        if text is None:
            has_a_comma = isinstance(value, float) and self._has_decimal_commas
            text = str(value).replace(".", ",") if has_a_comma else str(value)
        needs_quotes = column in self._quoted or any(mark in text for mark in (self._separator, '"', "\n"))
        return '"' + text.replace('"', '""') + '"' if needs_quotes else text


def _rows_of_the_table(body: Sequence[Row], width: int) -> list[Row]:
    """Return the rows at their full width, without the notes below the table.

    A short row has left out its last gaps. Only lines of one cell at the end are notes.
    """
    last = max((at for at, (_, cells) in enumerate(body) if len(cells) >= min(width, 2)), default=-1)
    rows = (row for row in body[: last + 1] if len(row[1]) == width or used_width(row[1]))
    return [(number, (cells + [""] * width)[:width]) for number, cells in rows]


def _iso_date(text: str) -> date:
    if not re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        raise ValueError(text)
    return date.fromisoformat(text)


def _with_gaps(values: Sequence[Any]) -> RowValues:
    return tuple(Gap() if value is None or value != value else value for value in values)


def _with_none(values: Sequence[Any]) -> list[Any]:
    return [None if isinstance(value, Gap) else value for value in values]


def _array_of(values: Sequence[Any], kind: pa.DataType) -> pa.Array:
    """Make an Arrow column, which keeps its type unless that is too narrow for its new values."""
    try:
        return pa.array(_with_none(values), kind)
    except (pa.ArrowInvalid, OverflowError):
        return pa.array(_with_none(values))


def _parquet_table(path: Path) -> EditableTable:
    from pyarrow import parquet

    table = parquet.read_table(path)
    if any(pa.types.is_nested(field.type) for field in table.schema):
        raise BdtError(f"{path} has a column of lists.")

    def content_with(rows: Sequence[RowValues]) -> bytes:
        columns = [_array_of([row[at] for row in rows], kind) for at, kind in enumerate(table.schema.types)]
        buffer = io.BytesIO()
        parquet.write_table(
            pa.table(columns, names=table.column_names, metadata=table.schema.metadata), buffer
        )
        return buffer.getvalue()

    rows = list(map(_with_gaps, zip(*(column.to_pylist() for column in table.columns), strict=True)))
    return EditableTable(table.column_names, rows, [Gap()] * table.num_columns, content_with)


def _workbook_table(path: Path, wanted: Sequence[str]) -> EditableTable:
    """Read the first sheet. Formulas give way to their values, and any other sheet is kept."""
    try:
        from openpyxl import load_workbook
    except ModuleNotFoundError:
        raise BdtError(
            f"To write a file like {path.name}, bdt needs openpyxl: pip install openpyxl."
        ) from None

    cells = list(load_workbook(path, data_only=True).worksheets[0].values)
    texts = [["" if value is None else str(value) for value in row] for row in cells]
    if not any(map(used_width, texts)):
        raise BdtError(f"The first sheet of {path} is empty.")
    header = find_header(texts, wanted)[0]

    def content_with(rows: Sequence[RowValues]) -> bytes:
        workbook, buffer = load_workbook(path, data_only=True), io.BytesIO()
        sheet = workbook.worksheets[0]
        sheet.delete_rows(header + 2, sheet.max_row)
        for number, row in enumerate(rows, header + 2):
            for column, value in enumerate(_with_none(row), 1):
                cell = sheet.cell(number, column, value)
                cell.data_type = "s" if isinstance(value, str) else cell.data_type  # and not a formula
        workbook.save(buffer)
        return buffer.getvalue()

    rows = [_with_gaps(row) for row in cells[header + 1 :] if any(value is not None for value in row)]
    return EditableTable(
        list(map(tidy_name, texts[header])), rows, [Gap()] * len(texts[header]), content_with
    )
