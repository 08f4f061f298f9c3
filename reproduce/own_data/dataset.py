"""Clean a file's columns into a data frame, keeping account of all that was left out or looks wrong."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bdt import BdtError
from bdt._data.checks import Floats, Integers
from bdt._errors import counted, listed
from bdt.discriminant._expression import deparse, evaluate
from bdt.discriminant._formula import parse_formula
from reproduce.own_data import cells
from reproduce.own_data.choices import MOST_CLASSES, MOST_LEVELS, Plan
from reproduce.own_data.source import Source
from reproduce.terminal import Progress

_IDENTIFIER_NAME = re.compile(
    r"(?i:(^|[\W_])(id|no|nr|row|rownames|index|obs|subject|patient|sample)\.?$"
    r"|^id[\W_]|^unnamed: 0$|^#$)|[a-z](Id|ID)$"
)
_ROWS_TO_JUDGE_BY = 8


@dataclass
class Dataset:
    """`frame` holds the complete rows, indexed by their numbers in the file."""

    frame: pd.DataFrame = field(default_factory=pd.DataFrame)
    rows_read: int = 0
    roles: dict[str, str] = field(default_factory=dict)  # what became of each column
    dropped_rows: dict[str, Integers] = field(default_factory=dict)  # the rows that lack each variable
    remarks: list[str] = field(default_factory=list)
    remark_on_dropped_rows: str = ""  # also among `remarks`


def read_dataset(source: Source, plan: Plan, progress: Progress) -> Dataset:
    rows, texts = _read_text(source, plan, progress)
    dataset = Dataset(rows_read=len(rows), roles={plan.response: "the classes"})
    columns: dict[str, Any] = {plan.response: cells.read_labels(texts.pop(plan.response))}
    for name in plan.candidates:
        progress(f"Reading column {name}")
        column = _read_column(name, texts.pop(name), rows, source, plan, dataset)
        if column is not None:
            columns[name] = column
    if len(columns) == 1:
        reasons = "".join(f" {remark}" for remark in dataset.remarks[:2])
        raise BdtError(f"{source.path} has no column to predict {plan.response!r} from.{reasons}")
    dataset.frame = _complete_rows(pd.DataFrame(columns, index=rows, copy=False), plan, dataset)
    for name, column in dataset.frame.items():
        if isinstance(column.dtype, pd.CategoricalDtype) and name not in plan.unused:
            dataset.remarks += _near_duplicates(name, column.cat.categories.tolist())
    return dataset


def _read_text(source: Source, plan: Plan, progress: Progress) -> tuple[Integers, dict[str, cells.Text]]:
    positions = {name: source.names.index(name) for name in (plan.response, *plan.candidates)}
    pieces: dict[str, list[cells.Text]] = defaultdict(list)
    numbers, classes = [], set()
    for batch in source.batches():
        progress(f"Reading row {batch.numbers[-1]:,}")
        classes.update(pc.unique(batch.columns[positions[plan.response]]).drop_null().to_pylist())
        if len(classes) > MOST_CLASSES:
            raise BdtError(
                f"Column {plan.response!r} has more than {MOST_CLASSES} different values, which is the "
                "limit for classes. If it is a measurement or an identifier, choose another --class."
            )
        numbers.append(batch.numbers)
        for name, position in positions.items():
            pieces[name].append(batch.columns[position])
    if not numbers:
        raise BdtError(f"{source.path} has a header, but no rows under it.")
    return np.concatenate(numbers), {name: pa.chunked_array(parts) for name, parts in pieces.items()}


def _read_column(
    name: str, text: cells.Text, rows: Integers, source: Source, plan: Plan, dataset: Dataset
) -> Any:
    """The column's values, or None if it is left out."""
    if name in plan.unused:
        dataset.roles[name] = "taken out by the formula"
        return cells.read_labels(text)
    values: Floats | pd.Categorical
    if name not in plan.as_labels and cells.looks_numeric(text):
        values = cells.read_numbers(text, rows, name, source.decimal)
        flaw, role = _flaw_in_numbers(name, values), "number"
    else:
        values = cells.read_labels(text)
        flaw, role = (
            _flaw_in_labels(name, text, values),
            f"factor with {counted(len(values.categories), 'level')}",
        )
    if flaw and plan.automatic:
        dataset.roles[name] = f"left out: it {flaw}"
        dataset.remarks.append(f"Column {name!r} {flaw}, so it is left out.")
        return None
    if isinstance(values, pd.Categorical) and len(values.categories) > MOST_LEVELS:
        raise BdtError(
            f"Column {name!r} has {len(values.categories):,} different values, past the limit of "
            f"{MOST_LEVELS} levels for a factor. Leave it out with --features or --formula."
        )
    if flaw:
        dataset.remarks.append(f"Column {name!r} {flaw}, but is used, as a {role}.")
    elif isinstance(values, np.ndarray) and _rises_by_whole_steps(values):
        dataset.remarks.append(
            f"Column {name!r} rises on every row, as an identifier would. If it is one, leave it out with "
            "--features."
        )
    dataset.roles[name] = role
    return values


def _flaw_in_numbers(name: str, values: Floats) -> str | None:
    present = values[~np.isnan(values)]
    if present.min() == present.max():
        return "is constant"
    counts_the_rows = _rises_by_whole_steps(values) and np.ptp(values) == len(values) - 1
    named_so = _IDENTIFIER_NAME.search(name) and not (present % 1).any()
    if counts_the_rows or (named_so and len(np.unique(present)) >= 0.9 * len(present)):
        return "looks like an identifier"
    return None


def _flaw_in_labels(name: str, text: cells.Text, values: pd.Categorical) -> str | None:
    distinct, present = len(values.categories), len(text) - text.null_count
    if present < len(text) / 2:
        return "is text that most rows lack" if present else "is empty"
    if distinct < 2:
        return "is constant"
    if cells.looks_like_dates(text):
        return "holds dates or times"
    share_of_an_identifier = 0.25 if _IDENTIFIER_NAME.search(name) else 0.9
    return "looks like an identifier" if distinct >= share_of_an_identifier * present else None


def _rises_by_whole_steps(values: Floats) -> bool:
    return len(values) >= _ROWS_TO_JUDGE_BY and bool(np.all(np.diff(values) > 0)) and not (values % 1).any()


def _complete_rows(frame: pd.DataFrame, plan: Plan, dataset: Dataset) -> pd.DataFrame:
    formula = parse_formula(plan.formula, frame.columns.tolist())
    complete = np.ones(len(frame), dtype=bool)
    for variable in (plan.response, *formula.variables):
        missing = evaluate(variable, frame).isna().to_numpy()
        if missing.any():
            name = variable if isinstance(variable, str) else deparse(variable)
            dataset.dropped_rows[name] = frame.index.to_numpy()[missing]
            complete &= ~missing
    if complete.all():
        return frame
    worst = sorted(dataset.dropped_rows, key=lambda name: -len(dataset.dropped_rows[name]))
    if not complete.any():
        raise BdtError(
            f"No row is complete: most gaps are in {listed(worst, most=3)}. Choose columns with --features."
        )
    dataset.remark_on_dropped_rows = (
        f"Dropped {counted(int((~complete).sum()), 'row')} with an empty cell or NA for {listed(worst)}."
    )
    dataset.remarks.append(dataset.remark_on_dropped_rows)
    kept = frame[complete]
    for name in kept.select_dtypes("category"):
        left = kept[name].cat.remove_unused_categories()
        if name == plan.response and len(lost := kept[name].cat.categories.difference(left.cat.categories)):
            dataset.remarks.append(f"Class {listed(lost)} has no complete row, so it is left out.")
        kept.isetitem(kept.columns.get_loc(name), left)
    return kept


def _near_duplicates(name: str, labels: list[str]) -> list[str]:
    alike = defaultdict(list)
    for label in labels:
        alike[cells.loosely(label)].append(label)
    return [
        f"In column {name!r}, the labels {listed(group)} differ only in case, spacing or a full stop. "
        "They are kept apart."
        for group in alike.values()
        if len(group) > 1
    ]
