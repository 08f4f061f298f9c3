"""Read tables whose columns have types: Parquet, Stata, SPSS, SAS, and R's data frames."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa

from bdt._errors import BdtError, listed, needs_extra, suggestion
from bdt.files._r_file import is_r_file, read_r_file
from bdt.r import as_character

_ValueLabels: TypeAlias = dict[str, dict[Any, str]]  # by column and code

_FORMS = {".parquet": "Parquet", ".pq": "Parquet", ".dta": "Stata", ".sav": "SPSS", ".zsav": "SPSS"}
_FORMS |= {".por": "SPSS", ".sas7bdat": "SAS", ".xpt": "SAS"}
_CELLS_IN_A_BATCH = 1_000_000


def typed_form(path: Path) -> str | None:
    return "R" if is_r_file(path) else _FORMS.get(path.suffix.lower())


def typed_table(
    path: Path, form: str, chosen: str | None, missing: Sequence[str]
) -> tuple[list[str], Iterator[pa.RecordBatch], list[str]]:
    """Return the columns' names, batches of rows, and remarks. A factor is a dictionary column."""
    remarks: list[str] = []
    batches = _batches(path, form, chosen, missing, remarks)
    return next(batches).schema.names, batches, remarks


def _batches(
    path: Path, form: str, chosen: str | None, missing: Sequence[str], remarks: list[str]
) -> Iterator[pa.RecordBatch]:
    """Yield a table's batches. The first has no rows, and only gives the columns."""
    with _reading(path, form):
        if form == "Parquet":
            from pyarrow import parquet

            with parquet.ParquetFile(path) as file:
                names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
                yield pa.RecordBatch.from_pylist([], file.schema_arrow).select(names)
                yield from file.iter_batches(1 + _CELLS_IN_A_BATCH // len(names), columns=names)
        else:
            frame = (
                _r_data_frame(path, chosen) if form == "R" else _labelled_frame(path, form, missing, remarks)
            )
            table = pa.RecordBatch.from_arrays(
                [_as_arrow(column) for _, column in frame.items()], list(map(str, frame))
            )
            yield table[:0]
            step = 1 + _CELLS_IN_A_BATCH // table.num_columns
            yield from (table[start : start + step] for start in range(0, len(table), step))


def typed_frame(path: Path, form: str) -> pd.DataFrame:
    """Read the whole table, with its row names and its own types."""
    with _reading(path, form):
        if form == "Parquet":
            from pyarrow import parquet

            frame: pd.DataFrame = parquet.read_table(path).to_pandas(integer_object_nulls=True)
            return frame
        return _r_data_frame(path, None) if form == "R" else _labelled_frame(path, form, (), [])


@contextmanager
def _reading(path: Path, form: str) -> Iterator[None]:
    try:
        yield
    except (BdtError, MemoryError):
        raise
    except Exception as error:  # each library has errors of its own for a damaged file
        reason = str(error).strip().partition("\n")[0]
        raise BdtError(
            f"{path} cannot be read as a {form} file ({reason}). Save it again, or as CSV."
        ) from None


def _r_data_frame(path: Path, chosen: str | None) -> pd.DataFrame:
    value, is_workspace = read_r_file(path)
    frames = {
        name: variable
        for name, variable in (value if is_workspace else {"": value}).items()
        if isinstance(variable, pd.DataFrame)
    }
    if not frames:
        raise BdtError(f"{path} holds no data frame.")
    if is_workspace and chosen is not None:
        if chosen not in frames:
            raise BdtError(f"{path} has no data frame {chosen!r}. {suggestion(chosen, frames)}")
        return frames[chosen]
    if len(frames) > 1:
        raise BdtError(f"{path} has several data frames: {listed(frames)}. Choose one with --sheet.")
    return next(iter(frames.values()))


def _labelled_frame(path: Path, form: str, missing: Sequence[str], remarks: list[str]) -> pd.DataFrame:
    """Read a table in which value labels become a factor's levels, in the order of their codes."""
    frame, value_labels = _stata(path) if form == "Stata" else _by_readstat(path, form)
    partly = []
    for name, labels in value_labels.items():
        gaps = [code for code, label in labels.items() if label in missing or as_character(code) in missing]
        column = frame[name].mask(frame[name].isin(gaps))
        codes = sorted(column.dropna().unique())
        if all(code in labels or isinstance(code, str) for code in codes):
            spelt = {code: labels.get(code, code) for code in codes}
            column = pd.Series(pd.Categorical(column.map(spelt), list(dict.fromkeys(spelt.values()))))
        else:
            # A scale may be labelled at its ends, and a measurement for "refused". Neither is a factor.
            partly += [
                f"{as_character(code)} ({labels[code]!r}) in {name!r}" for code in codes if code in labels
            ]
        frame[name] = column
    if partly:
        remarks.append(
            f"Columns with labels for only some values are read as numbers: {', '.join(partly[:6])}. "
            "If such a value stands for a missing one, give it or its label to --na."
        )
    return frame


def _stata(path: Path) -> tuple[pd.DataFrame, _ValueLabels]:
    """Read a Stata table and its value labels.

    pandas applies no labels that two codes share, and keeps private which column has which set.
    """
    reader: Any
    with pd.read_stata(path, convert_categoricals=False, iterator=True) as reader:
        frame, sets = reader.read(), reader.value_labels()
        columns = zip(frame.columns, vars(reader)["_lbllist"], strict=True)
    return frame, {str(name): sets[own] for name, own in columns if own in sets}


def _by_readstat(path: Path, form: str) -> tuple[pd.DataFrame, _ValueLabels]:
    with needs_extra("spss", f"Reading {form} files"):
        import pyreadstat
    readers = {
        ".por": pyreadstat.read_por,
        ".sas7bdat": pyreadstat.read_sas7bdat,
        ".xpt": pyreadstat.read_xport,
    }
    frame, about = readers.get(path.suffix.lower(), pyreadstat.read_sav)(path)
    return frame, about.variable_value_labels


def _as_arrow(column: pd.Series) -> Any:
    if column.dtype == object and pd.api.types.infer_dtype(column).startswith("mixed"):
        column = column.map(str, na_action="ignore")
    array = pa.array(column, from_pandas=True)
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
