"""A whole table with a type for each column, as a comparison needs it."""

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

# What R and pandas write for a missing value, beside an empty cell.
_GAPS = pa.array(["NA", "NaN", "nan", "<NA>", "NaT"])
_ROW_NAMES = ("", "Unnamed: 0")
_CELLS_TO_TRY = 100


def read_frame(path: Path, wanted: list[str]) -> pd.DataFrame:
    """`wanted` names columns that should be there. An unnamed first column becomes the index.

    Text such as 007 stays text, and a long identifier keeps all its digits.
    """
    if (form := typed_form(path)) is not None:
        return typed_frame(path, form)
    with open_source(path, wanted, Reading()) as source:
        batches = [batch.columns for batch in source.batches()]
    cells = [pa.chunked_array([each[at] for each in batches], pa.string()) for at in range(len(source.names))]
    columns = (_typed(column, source.style) for column in cells)
    frame = pd.DataFrame(dict(enumerate(columns)), copy=False).set_axis(source.names, axis=1)
    if source.names[0] in _ROW_NAMES and len(source.names) > 1:
        frame = frame.iloc[:, 1:].set_axis(pd.Index(frame.iloc[:, 0]).rename(None))
    # R writes NA in a row of gaps, where pandas writes a row that looks blank.
    return frame.dropna(how="all") if frame.shape[1] > 1 else frame


def _typed(cells: Cells, style: NumberStyle) -> Any:
    # Most cells are plain decimals, which need no closer look.
    are_decimals = style.mark == "." and _all(cells[:_CELLS_TO_TRY], r"-?(0|[1-9]\d*)\.\d+(e[-+]?\d+)?")
    if are_decimals and (numbers := _cast(cells, pa.float64())) is not None:
        return numbers.to_numpy()
    if pc.any(is_gap := pc.is_in(cells, _GAPS)).as_py():
        cells = pc.if_else(is_gap, None, cells)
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
    """With decimal commas or marks for thousands; or else text."""
    if style.mark == "," and _all(cells, NUMBER.format(mark=",") + "|[-+]?inf"):
        return pc.cast(pc.replace_substring(cells, ",", "."), pa.float64()).to_numpy()
    if _all(cells.drop_null()[:_CELLS_TO_TRY], r"[-+−]?[\d.,'’ \x{a0}\x{202f}]+([eE][-+]?\d+)?"):
        try:
            return read_numbers(cells.combine_chunks(), pd.RangeIndex(len(cells)).to_numpy(), "", style)[0]
        except BdtError:
            pass
    return cells.to_pandas()


def _is_code(cells: Cells) -> bool:
    """Whether some cell has a zero in front of its digits."""
    zeros = cells.filter(pc.and_not(pc.starts_with(cells, "0"), pc.starts_with(cells, "0.")))
    return bool(pc.any(matches(zeros, r"0\d+")).as_py())


def _all(cells: Cells, pattern: str) -> bool:
    return bool(pc.all(matches(cells, pattern), min_count=0).as_py())


def _cast(cells: Cells, kind: Any) -> Any:
    try:
        return pc.cast(cells, kind)
    except pa.ArrowInvalid:
        return None
