"""The rows of a CSV or TSV file."""

import csv
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TextIO

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.csv

from bdt import BdtError
from reproduce.own_data.cells import Batch
from reproduce.own_data.layout import ROWS_TO_INSPECT, Row, find_header, used_width

_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_NOT_TEXT = "is not text in one of UTF-8, UTF-16 and Windows-1252. Save it as CSV in UTF-8, or as xlsx."


def open_text(path: Path) -> TextIO:
    """The encoding is judged on the first block that is not ASCII, since a file may be larger than memory."""
    with path.open("rb") as file:
        blocks = (block + file.readline(2**16) for block in iter(partial(file.read, 2**16), b""))
        sample = next((block for block in blocks if not block.isascii()), b"")
    whole_units = sample + b"\n" * (len(sample) % 2)
    matches = charset_normalizer.from_bytes(
        whole_units, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False
    )
    # Nearly any bytes are valid Windows-1252, so it must not outrank Unicode on how likely the words look.
    encoding = min((match.encoding for match in matches), key=_ENCODINGS.index, default=None)
    if encoding is None:
        raise BdtError(f"{path} {_NOT_TEXT}")
    return path.open(encoding="utf_8_sig" if encoding == "utf_8" else encoding, newline="")


class TextRows:
    """An iterator over rows, which can also take a block of well-formed ones at a stroke."""

    def __init__(self, path: Path, text: TextIO, wanted: Sequence[str]) -> None:
        self._path, self._text, self._lines_read = path, text, 0
        self._put_back: deque[str] = deque()
        top = self._read(ROWS_TO_INSPECT)
        if any("\0" in line for line in top):
            raise BdtError(f"{path} {_NOT_TEXT}")
        self._unread(top)
        self._separator = max(_SEPARATORS, key=lambda separator: _merit(top, separator, wanted))
        self._reader = csv.reader(self._line_by_line(), delimiter=self._separator, skipinitialspace=True)
        self.form = f"text separated by {_SEPARATORS[self._separator]}"

    def __iter__(self) -> Iterator[Row]:
        return self

    def __next__(self) -> Row:
        number = self._lines_read + 1
        try:
            cells = next(self._reader)
            if self._lines_read == number or not self._swallowed_rows(cells):
                return number, cells
        except csv.Error:
            pass
        raise BdtError(f"Row {number} of {self._path} has a quote that is not closed, or an enormous cell.")

    def regular_block(self, count: int, width: int) -> Batch | None:
        """The next rows, if each is one line of `width` cells. Arrow splits those five times as fast."""
        first, lines = self._lines_read + 1, self._read(count)
        block, names = "".join(lines), [str(column) for column in range(width)]
        has_padded_quote = any(f'{before} "' in block for before in (self._separator, " ", "\n"))
        if (
            lines
            and lines[-1].count('"') % 2 == 0
            and not (has_padded_quote or block[0] == " " or self._separator == " ")
        ):
            try:
                table = pyarrow.csv.read_csv(
                    pa.BufferReader(block.encode()),
                    pyarrow.csv.ReadOptions(column_names=names),
                    pyarrow.csv.ParseOptions(delimiter=self._separator, newlines_in_values=True),
                    pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
                )
                if len(table) == len(lines):
                    return Batch(
                        first + np.arange(len(lines)), [column.combine_chunks() for column in table.columns]
                    )
            except pa.ArrowInvalid:
                pass
        self._unread(lines)
        return None

    def _read(self, count: int) -> list[str]:
        lines = [self._put_back.popleft() for _ in range(min(count, len(self._put_back)))]
        try:
            lines += islice(self._text, count - len(lines))
        except UnicodeError:
            raise BdtError(f"{self._path} {_NOT_TEXT}") from None
        self._lines_read += len(lines)
        return lines

    def _unread(self, lines: list[str]) -> None:
        self._put_back.extendleft(reversed(lines))
        self._lines_read -= len(lines)

    def _line_by_line(self) -> Iterator[str]:
        while line := self._read(1):
            yield line[0]

    def _swallowed_rows(self, cells: list[str]) -> bool:
        """A cell may span lines; but if they look like rows of the table, its opening quote was a slip."""
        later_lines = (line for cell in cells for line in cell.splitlines()[1:])
        return self._separator != " " and any(
            line.count(self._separator) >= max(len(cells) - 1, 1) for line in later_lines
        )


def _merit(lines: list[str], separator: str, wanted: Sequence[str]) -> tuple[int, int]:
    """How many wanted names this separator finds, and then how many rows it splits alike."""
    try:
        rows = [
            cells
            for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True)
            if used_width(cells)
        ]
    except csv.Error:
        rows = []
    if not rows:
        return 0, 0
    at, names_found = find_header(rows, wanted)
    width, alike = Counter(map(len, rows[at:])).most_common(1)[0]
    return names_found, alike if min(width, used_width(rows[at])) > 1 else 0
