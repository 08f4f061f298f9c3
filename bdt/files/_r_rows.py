"""Label the rows of R's values so that pandas lines them up as R would.

A data frame's own row numbers count from 0 here. R's subsets, predictions and residuals carry those numbers
from 1, as whole numbers or as text. But names such as 2019 may be no row numbers at all. So they are counted
from 0 only if a data frame with that many rows is at hand, and are otherwise text, which matches no position.
"""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from bdt.r import notes_on


def with_rows_aligned(value: Any, rows: int = 0) -> Any:
    """Relabel a value in place. `rows` is the height of a data frame that it came with, if any."""
    labelled = list(_labelled_parts(value))
    rows = max([rows, *(len(part) for part in labelled if isinstance(part.index, pd.RangeIndex))])
    numbered = [
        part.index for part in labelled if isinstance(part, pd.DataFrame) and part.index.dtype.kind == "i"
    ]
    frames_row_names = [(index + isinstance(index, pd.RangeIndex)).astype(str) for index in numbered]
    for part in labelled:
        if _may_be_row_numbers(part, frames_row_names):
            numbers = part.index.astype(int)
            are_rows = numbers.empty or (numbers.min() >= 1 and numbers.max() <= rows)
            part.index = numbers - 1 if are_rows else part.index.astype(str)
    return value


def _may_be_row_numbers(part: "pd.Series[Any] | pd.DataFrame", frames_row_names: list[pd.Index]) -> bool:
    index = part.index
    if isinstance(index, pd.RangeIndex) or index.name is not None or notes_on(part).get("is_a_table"):
        return False
    # A vector's names may be groups' codes, so they count only if they are all of some frame's.
    return index.dtype.kind == "i" or any(map(index.equals, frames_row_names))


def _labelled_parts(value: Any) -> Iterator["pd.Series[Any] | pd.DataFrame"]:
    if isinstance(value, pd.Series | pd.DataFrame):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _labelled_parts(part)
