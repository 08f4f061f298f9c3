"""Write CSV at full precision, in which text stays text."""

from collections.abc import Iterator
from itertools import groupby
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bdt._data import column_names, map_in_order, row_blocks
from bdt.files._cells import for_a_spreadsheet
from bdt.r import as_character


def write_csv(frame: pd.DataFrame, stream: IO[bytes]) -> None:
    """Write the columns, and not the index. A missing value is an empty cell."""
    stream.write((",".join(_quoted(str(name)) for name in column_names(frame)) + "\n").encode())
    for text in map_in_order(lambda rows: csv_rows(frame.iloc[rows]), row_blocks(*frame.shape)):
        stream.write(text)


def csv_rows(frame: pd.DataFrame) -> Any:
    """Return the bytes that go under the header."""
    *pieces, last = _pieces(frame)
    between = [text for piece in pieces for text in (piece, ",")]
    lines = pc.binary_join_element_wise(*between, last, "\n", "", null_handling="replace")
    _, ends, text = lines.buffers()
    return text[: np.frombuffer(ends, np.int32)[len(lines)]]


def _pieces(frame: pd.DataFrame) -> Iterator[Any]:
    """Yield each row's text from left to right. A run of doubles is spelt in one call, however wide it is."""
    for are_doubles, run in groupby(enumerate(frame.dtypes.tolist()), lambda column: column[1] == np.float64):
        positions = [at for at, _ in run]
        if are_doubles:
            values = frame.iloc[:, positions[0] : positions[-1] + 1].to_numpy().ravel()
            cells = pa.array(values, from_pandas=True).cast(pa.string())
            starts = pa.array(np.arange(len(frame) + 1, dtype=np.int32) * len(positions))
            yield pc.binary_join(
                pa.ListArray.from_arrays(starts, cells.fill_null("") if cells.null_count else cells), ","
            )
        else:
            yield from (_cells(frame.iloc[:, at]) for at in positions)


def _cells(column: pd.Series) -> Any:
    if column.dtype.kind in "iuf":
        return pa.array(np.asarray(column), from_pandas=True).cast(pa.string())
    labels = pd.Categorical(column)
    spelt = pa.array([_quoted(as_character(label)) for label in labels.categories.tolist()], pa.string())
    return spelt.take(pa.array(labels.codes, mask=labels.codes < 0))


def _quoted(text: str) -> str:
    return '"' + for_a_spreadsheet(text).replace('"', '""') + '"'
