"""Read the rows of a text file, such as CSV or TSV, which may be gzipped."""

import codecs
import csv
import gzip
import io
import re
import zlib
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from bdt._errors import BdtError
from bdt.files._cells import NUMBER, Batch
from bdt.files._layout import ROWS_TO_INSPECT, Row, find_header, used_width

_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "white space"}
_BY_NAME = {
    "tab": "\t",
    "\\t": "\t",
    "semicolon": ";",
    "bar": "|",
    "comma": ",",
    "space": " ",
    "whitespace": " ",
}
# These are what Excel saves. Given more to choose from, chardet takes a few accents for Thai or Chinese.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1251"]
_CHARACTERS_TO_INSPECT = 500_000
_ROWS_FOR_QUOTES = 50
_NOT_TEXT = "is not text in the encoding that it was read in. Name that with --encoding, or save it in UTF-8."


@contextmanager
def open_text(path: Path, encoding: str | None) -> Iterator[tuple[TextIO, str, list[str]]]:
    """Yield the text, the name of its encoding, and a remark if that is a guess."""
    import chardet

    with path.open("rb") as file:
        opener = gzip.open if file.read(2) == b"\x1f\x8b" else open
    try:
        with opener(path, "rb") as file:
            words = [] if encoding else _accented_words(file)
            name = encoding or str(chardet.detect(b" ".join(words), include_encodings=_ENCODINGS)["encoding"])
            codec, remarks = codecs.lookup(name).name.replace("-sig", ""), []
            if words and not codec.startswith("utf"):
                word = words[0].decode(codec, "replace")[:40]
                remarks = [
                    f"{path} is not Unicode. Read as {name}, it has {word!r}; if that is wrong, "
                    "add --encoding."
                ]
            file.seek(0)
            text = io.TextIOWrapper(file, "utf-8-sig" if codec == "utf-8" else codec, newline="")
            yield text, codec.upper() if codec.startswith("utf") else name, remarks
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise BdtError(f"{path} is a gzip file that is damaged or cut short.") from None
    except LookupError as error:
        if "encoding" not in str(error):
            raise
        raise BdtError(
            f"--encoding {encoding!r} is not known. Give a name such as utf-8, cp1251 or shift_jis."
        ) from None


def _accented_words(file: io.BufferedIOBase) -> list[bytes]:
    """Return the first words that are not ASCII. Shown a whole table, chardet sees little but its digits."""
    blocks = (block + file.readline(2**16) for block in iter(partial(file.read, 2**16), b""))
    block = next((block for block in blocks if not block.isascii()), b"")
    return [word for word in dict.fromkeys(re.findall(rb"[A-Za-z\x80-\xff]+", block)) if not word.isascii()]


class TextRows:
    """This iterates over rows, and can also take a block of well-formed ones at a stroke."""

    def __init__(self, path: Path, text: TextIO, wanted: Sequence[str], separator: str | None) -> None:
        self._path, self._text, self._lines_read = path, text, 0
        self._put_back: deque[str] = deque()
        top = self._read(ROWS_TO_INSPECT)
        if any("\0" in line for line in top):
            raise BdtError(f"{path} {_NOT_TEXT}")
        self._unread(top)
        self._top = top
        if separator is None:
            top = top[: max(8, _CHARACTERS_TO_INSPECT // max(map(len, top), default=1))]
            separator = max(_SEPARATORS, key=lambda separator: _merit(top, separator, wanted))
        self.separator = _BY_NAME.get(separator.lower(), separator)
        if len(self.separator) != 1 or not self.separator.isascii() or self.separator in '"\r\n':
            raise BdtError("--sep must be one character, or one of tab, comma, semicolon, bar and space.")
        self.separator_name = _SEPARATORS.get(self.separator, repr(self.separator))
        self._reader = _reader(self._line_by_line(), self.separator)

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

    def quoted_columns(self, numbers: Sequence[int], width: int) -> set[int]:
        """Return the columns in which these rows, near the top, have every value in quotes."""
        mark = re.escape(self.separator)
        cell = re.compile(rf'(?:^|{mark}) *("(?:[^"]|"")*"|[^{mark}]*)')
        lines = (
            self._top[number - 1].strip("\r\n")
            for number in numbers[:_ROWS_FOR_QUOTES]
            if number <= len(self._top)
        )
        rows = [cells for cells in map(cell.findall, lines) if len(cells) == width]
        columns = ([text for text in column if text not in ("", "NA")] for column in zip(*rows, strict=True))
        return {at for at, column in enumerate(columns) if column and all(text[0] == '"' for text in column)}

    def regular_block(self, count: int, width: int) -> Batch | None:
        """Take the next rows, if each is one line of `width` cells. Arrow splits those five times as fast."""
        first, lines = self._lines_read + 1, self._read(count)
        block = "".join(map(_single_spaced, lines) if self.separator == " " else lines)
        names = [str(column) for column in range(width)]
        padding = ("\n",) if self.separator == " " else (self.separator, " ", "\n")
        has_padded_quote = '"' in block and " " in block and any(f'{before} "' in block for before in padding)
        if lines and lines[-1].count('"') % 2 == 0 and not (has_padded_quote or block[0] == " "):
            try:
                table = pyarrow.csv.read_csv(
                    pa.BufferReader(block.encode()),
                    pyarrow.csv.ReadOptions(column_names=names),
                    pyarrow.csv.ParseOptions(delimiter=self.separator, newlines_in_values=True),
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
        """Tell whether a cell that spans lines holds rows of the table, so that its quote was a mistake."""
        later_lines = (line.split(self.separator) for cell in cells for line in cell.splitlines()[1:])
        return any(
            len(pieces) >= max(len(cells), 2)
            and any(re.fullmatch(NUMBER.format(mark="[.,]"), piece) for piece in pieces)
            for pieces in later_lines
        )


def _single_spaced(line: str) -> str:
    """Make each run of spaces and tabs outside quotes one separator, as R's read.table does."""
    line = line.strip(" \t\r\n")
    if "\t" in line or "  " in line:
        line = (
            re.sub(r'("[^"]*")|[ \t]+', lambda found: found[1] or " ", line)
            if '"' in line
            else re.sub("[ \t]+", " ", line)
        )
    return line + "\n"


def _reader(lines: Iterator[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(
        map(_single_spaced, lines) if separator == " " else lines, delimiter=separator, skipinitialspace=True
    )


def _merit(lines: list[str], separator: str, wanted: Sequence[str]) -> tuple[int, int, bool]:
    """Score a separator by the wanted names that it finds and the rows that it splits alike.

    A tie goes against tabs that leave a column empty.
    """
    try:
        rows = [cells for cells in _reader(iter(lines), separator) if used_width(cells)]
    except csv.Error:
        rows = []
    if not rows:
        return 0, 0, False
    at, names_found = find_header(rows, wanted)
    width, alike = Counter(map(len, rows[at:])).most_common(1)[0]
    is_doubled = separator == "\t" and not all(
        map(any, zip(*(cells[: used_width(cells)] for cells in rows[at:]), strict=False))
    )
    return names_found, alike if min(width, used_width(rows[at])) > 1 else 0, not is_doubled
