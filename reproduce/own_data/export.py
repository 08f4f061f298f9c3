"""Write CSV at full precision, in which text stays text."""

from collections.abc import Mapping
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from reproduce.own_data.cells import for_a_spreadsheet


def write_csv(columns: Mapping[str, Any], stream: IO[bytes], header: bool = True) -> None:
    """Columns are numbers or categoricals of text. A missing value is an empty cell."""
    arrays = [_as_arrow(column) for column in columns.values()]
    table = pa.table(arrays, names=[for_a_spreadsheet(name) for name in columns])
    pyarrow.csv.write_csv(table, stream, pyarrow.csv.WriteOptions(include_header=header))


def _as_arrow(column: Any) -> Any:
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return pa.array(np.asarray(column), from_pandas=True)
    labels = pd.Categorical(column)
    spelt = pa.array([for_a_spreadsheet(label) for label in labels.categories], pa.string())
    return spelt.take(pa.array(labels.codes, mask=labels.codes < 0))
