"""Define the forms that R's values take in Python, where numpy and pandas have none for them."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

MOST_UNPACKED_BYTES = 500_000_000
NOTES = "R"  # the key under which an array's metadata, or a table's attrs, hold what only R knew


class RList(dict[str, Any]):
    """This is a list with names, which remembers its class, such as ("lda",)."""

    r_class: tuple[str, ...] = ()


@dataclass(frozen=True)
class ROpaque:
    """This stands for something that is not data, such as a function."""

    kind: str
    node: Any = field(repr=False, compare=False)  # as the file's parser gave it


def notes_on(value: Any, column: object = None) -> dict[str, Any]:
    """Return what R knew of a value, or of a frame's column, that numpy and pandas have no place for.

    The keys are `units` for a duration, `zone` for a time, `codes` for value labels, `dimnames` for an array
    of three dimensions or more, `is_a_table` for an array of one, and `class` for a data frame or for pROC's
    interval.
    """
    if not isinstance(value, pd.Series | pd.DataFrame | pd.Categorical):
        return dict((value.dtype.metadata or {}).get(NOTES, {})) if isinstance(value, np.ndarray) else {}
    notes = getattr(value, "attrs", {}).get(NOTES, {})
    column = value.name if isinstance(value, pd.Series) else column
    return dict(notes["columns"].get(column, {}) if "columns" in notes and column is not None else notes)
