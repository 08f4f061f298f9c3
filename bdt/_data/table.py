"""Read numeric data in place, one block of rows at a time, and check the columns that a model expects."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bdt._data import checks
from bdt._data.checks import Data, Floats, Integers
from bdt._data.foreign import as_pandas, plain_column
from bdt._data.levels import label_index, listed_labels
from bdt._errors import BdtError, counted, listed, suggestion

# Up to this many rows, one copy of a data frame costs less than going through its columns.
_FEW_ROWS = 2_000


@dataclass(frozen=True)
class Table:
    """This is a matrix, or its columns, in the types that the user holds them in.

    It is never copied whole.
    """

    data: NDArray[Any] | list[NDArray[Any]]
    index: pd.Index | None = None

    @classmethod
    def of_columns(cls, columns: list[NDArray[Any]], index: pd.Index) -> "Table":
        return cls(np.array(columns, dtype=np.float64).T if len(index) <= _FEW_ROWS else columns, index)

    @property
    def height(self) -> int:
        return len(self.data[0] if isinstance(self.data, list) else self.data)

    @property
    def width(self) -> int:
        return len(self.data) if isinstance(self.data, list) else int(self.data.shape[1])

    def rows(self, which: slice | Integers) -> Floats:
        """Return some rows, as doubles. A slice may give a view, and positions always give a copy."""
        data = self.data
        if isinstance(data, list):
            return np.array([column[which] for column in data], dtype=np.float64).T
        # take is the faster gather, but it copies the whole of an array that is not contiguous.
        if isinstance(which, slice) or not (data.flags.c_contiguous or data.flags.f_contiguous):
            block = data[which]
        else:
            block = data.take(which, axis=0) if data.flags.c_contiguous else data.T.take(which, axis=1).T
        return block.astype(np.float64, copy=False)

    def take(self, which: Integers) -> "Table":
        """Return a table of some rows, with their labels."""
        data = [column[which] for column in self.data] if isinstance(self.data, list) else self.data[which]
        return Table(data, None if self.index is None else self.index[which])

    def labelled(self, values: Floats, columns: Sequence[Hashable]) -> Any:
        """Label a result that has a row for each of the table's.

        It is a DataFrame if the data came as one.
        """
        if self.index is None:
            return values
        return pd.DataFrame(values, index=self.index, columns=label_index(columns), copy=False)


NewData: TypeAlias = Data | Table


@dataclass(frozen=True)
class Columns:
    """These are the variables of a model that was given a matrix or a data frame."""

    count: int
    names: tuple[Hashable, ...] | None = None

    def read(self, newdata: Any, name: str) -> Table:
        """Match columns by name if both sides have names, and otherwise by position."""
        newdata = as_pandas(newdata)
        if isinstance(newdata, pd.Series) and self.count > 1:
            newdata = newdata.to_frame().T.infer_objects()
        if isinstance(newdata, pd.DataFrame) and self.names is not None:
            if tuple(column_names(newdata)) != self.names:
                require_columns(newdata, self.names, name)
                newdata = newdata[list(self.names)]
        elif not isinstance(newdata, pd.DataFrame | pd.Series | np.ndarray):
            newdata = checks.floats(newdata, name)
        if np.ndim(newdata) < 2 and self.count > 1:
            newdata = np.reshape(newdata, (1, -1))
        table = read_table(newdata, name)[1]
        if table.width != self.count:
            raise BdtError(
                f"`{name}` has {counted(table.width, 'column')}, but the model has "
                f"{counted(self.count, 'variable')}. Give one row for each observation."
            )
        return table


def read_table(x: Any, name: str) -> tuple[Columns, Table]:
    """Read rows of observations. A vector is one variable."""
    x = as_pandas(x)
    if isinstance(x, pd.Series):
        x = x.to_frame()
    if isinstance(x, pd.DataFrame) and x.shape[1]:
        names = tuple(x.columns.tolist())
        require_columns(x, names, name)
        if len(x) <= _FEW_ROWS:
            return Columns(len(names), names), Table(checks.floats(x, name), x.index)
        columns = [checks.as_numbers(plain_column(column)) for _, column in x.items()]
        if other := [label for label, column in zip(names, columns, strict=True) if column is None]:
            raise checks.not_numeric(name, other)
        return Columns(len(names), names), Table([np.asarray(column) for column in columns], x.index)
    in_place = type(x) in (np.ndarray, np.memmap) and x.dtype.kind in "biuf"
    matrix = np.asarray(x) if in_place else checks.floats(x, name)
    if matrix.ndim < 2:
        matrix = matrix.reshape(-1, 1)
    if matrix.ndim > 2 or matrix.shape[1] == 0:
        raise BdtError(f"`{name}` must have a column for each variable, but has shape {matrix.shape}.")
    return Columns(matrix.shape[1]), Table(matrix)


def column_names(frame: pd.DataFrame) -> list[Any]:
    return listed_labels(frame.columns)


def column_values(frame: pd.DataFrame, positions: Iterable[int]) -> list[Any]:
    """Return each column as `plain_column` gives it.

    pandas' public way makes a Series of each, which is slow.
    """
    return [plain_column(frame._get_column_array(at)) for at in positions]  # type: ignore[operator]


def require_columns(frame: pd.DataFrame, wanted: Iterable[Hashable], name: str) -> list[int]:
    """Return the position of each wanted column, which must be there exactly once."""
    names = column_names(frame)
    wanted, present = dict.fromkeys(wanted), Counter(names)
    if lacking := [column for column in wanted if column not in present]:
        others = [column for column in present if column not in wanted]
        hint = suggestion(lacking[0], others) if others else "Add it."
        raise BdtError(f"`{name}` has no column {listed(lacking)}. {hint}")
    if repeated := [column for column in wanted if present[column] > 1]:
        raise BdtError(f"`{name}` has more than one column named {listed(repeated)}. Rename or drop one.")
    positions = {column: at for at, column in enumerate(names)}
    return [positions[column] for column in wanted]


def variable_names(names: Sequence[Hashable] | None, positions: Iterable[int]) -> str:
    """Name variables in a message, or number them from 1 as R does."""
    return listed(int(at) + 1 if names is None else names[at] for at in positions)
