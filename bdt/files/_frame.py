"""Read a whole table with a type for each column, as a comparison needs it."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bdt._errors import BdtError
from bdt.files._cells import NUMBER, Cells, matches
from bdt.files._numbers import NumberStyle, read_numbers
from bdt.files._source import Reading, open_source
from bdt.files._typed_file import typed_form, typed_frame
from bdt.r import NOTES

# What R and pandas write for a missing value, beside an empty cell.
_GAPS = pa.array(["NA", "NaN", "nan", "<NA>", "NaT"])
_ROW_NAMES = ("", "Unnamed: 0")
_CELLS_TO_TRY = 100
_MOST_SPELT_ROWS = 100_000
_ZONE = r"(z|[-+]\d\d:?\d\d)"
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# The year comes first, or the month is named.
_PLAIN_DATE = (
    rf"(\d{{4}}[/.]\d\d?[/.]\d\d?|(\d\d?[ -]{_MONTH}|{_MONTH} \d\d?,?)[ -]\d{{4}})( \d\d?:\d\d(:\d\d)?)?"
)
_ISO_TIME = rf"\d{{4}}-\d\d-\d\d([ t]\d\d:\d\d(:\d\d(\.\d+)?)?{_ZONE}?)?"


def read_frame(path: Path, wanted: list[str], may_have_a_title: bool = True) -> pd.DataFrame:
    """Read a table. `wanted` names columns that should be there. An unnamed first column becomes the index.

    Text such as 007 stays text, and so does a number in quotes if other columns have none. A long identifier
    keeps all its digits, and a row of gaps is a row.
    """
    if (form := typed_form(path)) is not None:
        return typed_frame(path, form)
    with open_source(
        path, wanted, Reading(skip=None if may_have_a_title else 0, keeps_rows_of_gaps=True)
    ) as source:
        batches = [batch.columns for batch in source.batches()]
    cells = [
        pa.chunked_array([batch[at] for batch in batches], pa.string()) for at in range(len(source.names))
    ]
    has_row_names = source.names[0] in _ROW_NAMES and len(source.names) > 1
    # Quotes round every cell say nothing, and R puts them round its row numbers too.
    codes = source.quoted - {0 if has_row_names else -1} if len(source.quoted) < len(cells) else set()
    columns = (
        _as_text(column) if at in codes else _typed(column, source.style) for at, column in enumerate(cells)
    )
    frame = pd.DataFrame(dict(enumerate(columns)), copy=False).set_axis(source.names, axis=1)
    if has_row_names:
        frame = frame.iloc[:, 1:].set_axis(pd.Index(frame.iloc[:, 0]).rename(None))
    spellings = {
        name: {"spelling": _Spelling(column)}
        for name, column in zip(source.names, cells, strict=True)
        if _has_idle_zeros(column)
    }
    frame.attrs = {NOTES: {"columns": spellings}} if spellings else {}
    return frame


class _Spelling:
    """This gives a column's cells as they were written.

    pandas copies a table's attrs at every step, but does not copy this.
    """

    def __init__(self, cells: Cells) -> None:
        self._cells = cells

    def __call__(self) -> Any:
        return _without_gaps(self._cells).to_numpy()

    def __deepcopy__(self, memo: object) -> "_Spelling":
        return self


def _has_idle_zeros(cells: Cells) -> bool:
    """Tell whether a short column has a decimal that ends in 0.

    Its spelling is then kept, since 250.10 may be a code.
    """
    return len(cells) <= _MOST_SPELT_ROWS and bool(pc.any(matches(cells, r"\d+\.\d*0")).as_py())


def _without_gaps(cells: Cells) -> Cells:
    is_gap = pc.is_in(cells, _GAPS)
    return pc.if_else(is_gap, None, cells) if pc.any(is_gap).as_py() else cells


def _as_text(cells: Cells) -> Any:
    """Return text, or times if all of it is times that can be read in only one way."""
    cells = _without_gaps(cells)
    first = cells.drop_null()[:_CELLS_TO_TRY]
    if len(first) and _all(first, _ISO_TIME):
        has_zone = _all(first, rf".*{_ZONE}") and _all(first, ".*:.*")
        with suppress(ValueError):  # some cell is no time, or only some have a zone
            return pd.to_datetime(cells.to_pandas(), format="ISO8601", utc=has_zone)
    elif len(first) and _all(first, _PLAIN_DATE):
        with suppress(ValueError):
            return pd.to_datetime(cells.to_pandas(), format="mixed")
    return cells.to_pandas()


def _typed(cells: Cells, style: NumberStyle) -> Any:
    # Most cells are plain decimals, which need no closer look.
    are_decimals = style.mark == "." and _all(cells[:_CELLS_TO_TRY], r"-?(0|[1-9]\d*)\.\d+(e[-+]?\d+)?")
    if are_decimals and (numbers := _cast(cells, pa.float64())) is not None:
        return numbers.to_numpy()
    cells = _without_gaps(cells)
    first = cells.drop_null()[:_CELLS_TO_TRY]
    if len(first) and _all(first, "true|false") and _all(cells, "true|false"):
        return pc.equal(pc.utf8_lower(cells), "true").to_pandas(types_mapper=lambda _: pd.BooleanDtype())
    if _is_code(cells):
        return cells.to_pandas()
    if _all(first, r"-?\d+") and (whole := _cast(cells, pa.int64())) is not None:
        return whole.to_pandas(types_mapper=lambda _: pd.Int64Dtype())
    if _all(first, r"-?\d+") and pc.any(matches(cells, r"-?\d{19,}")).as_py():
        return cells.to_pandas()
    if style.mark == "." and (numbers := _cast(cells, pa.float64())) is not None:
        return numbers.to_numpy()
    return _written_numbers(cells, style)


def _written_numbers(cells: Cells, style: NumberStyle) -> Any:
    """Read numbers with decimal commas or marks for thousands, or else return text."""
    if style.mark == "," and _all(cells, NUMBER.format(mark=",") + "|[-+]?inf"):
        return pc.cast(pc.replace_substring(cells, ",", "."), pa.float64()).to_numpy()
    if _all(cells.drop_null()[:_CELLS_TO_TRY], r"[-+−]?[\d.,'’ \x{a0}\x{202f}]+([eE][-+]?\d+)?"):
        try:
            return read_numbers(cells.combine_chunks(), pd.RangeIndex(len(cells)).to_numpy(), "", style)[0]
        except BdtError:
            pass
    return _as_text(cells)


def _is_code(cells: Cells) -> bool:
    """Tell whether some cell has a zero in front of its digits."""
    zeros = cells.filter(pc.and_not(pc.starts_with(cells, "0"), pc.starts_with(cells, "0.")))
    return bool(pc.any(matches(zeros, r"0\d+")).as_py())


def _all(cells: Cells, pattern: str) -> bool:
    return bool(pc.all(matches(cells, pattern), min_count=0).as_py())


def _cast(cells: Cells, kind: Any) -> Any:
    try:
        return pc.cast(cells, kind)
    except pa.ArrowInvalid:
        return None
