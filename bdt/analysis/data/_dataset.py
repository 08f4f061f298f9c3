"""Read a file's columns, and keep the rows that can be used."""

from collections import defaultdict

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bdt._data import Integers, Mask, plain_column
from bdt._errors import BdtError, counted, listed
from bdt.analysis.data import _suitability as suitability
from bdt.analysis.data._columns import ColumnReader, Dataset
from bdt.analysis.data._grouping import copied_share
from bdt.analysis.data._request import MOST_CLASSES
from bdt.analysis.data._roles import ColumnRoles
from bdt.files import Cells, Source
from bdt.formula import deparse, evaluate, parse_formula
from bdt.report import Progress

# Columns that were not chosen are still searched for one that names groups: this many at each end.
_MOST_UNUSED_COLUMNS = 30
_MANY_COPIES = 0.1  # a smaller share of the rows hardly flatters the held-out figures


def read_dataset(source: Source, roles: ColumnRoles, progress: Progress) -> Dataset:
    rows, cells = _read_cells(source, roles, progress)
    reader = ColumnReader(source, roles, rows)
    dataset, columns = reader.dataset, {roles.response: reader.classes(cells.pop(roles.response))}
    groups = None if roles.group is None else reader.groups(roles.group, cells[roles.group])
    for name in roles.candidates:
        progress(f"Reading column {name}")
        if (column := reader.predictor(name, cells.pop(name))) is not None:
            columns[name] = column
    for name in (name for name in cells if name != roles.group):
        reader.note_unused_column(name, cells[name])
    cells.clear()
    pa.default_memory_pool().release_unused()
    dataset.remarks[:0] = [*source.remarks, *reader.remarks()]
    if len(columns) == 1:
        reasons = "".join(
            f" {remark}" for remark in [*dataset.doubts_of_groups.values(), *dataset.remarks][:3]
        )
        raise BdtError(f"{source.path} has no column to predict {roles.response!r} from.{reasons}")
    dataset.frame = _usable_rows(pd.DataFrame(columns, index=rows, copy=False), roles, dataset)
    if groups is not None:
        dataset.groups = complete_groups(
            pd.Series(groups, rows, name=roles.group)[dataset.frame.index], source
        )
        _note_mixed_groups(dataset.groups, dataset)
    _note_copies(dataset)
    return dataset


def complete_groups(groups: pd.Series, source: Source) -> pd.Series:
    if len(gaps := groups.index[groups.isna()]):
        raise BdtError(
            f"Column {groups.name!r} of {source.path} has no group in {counted(len(gaps), 'row')}: "
            f"{listed(gaps.tolist())}. Give every row its group, even if the cell would repeat the one above."
        )
    return groups


def _note_mixed_groups(groups: pd.Series, dataset: Dataset) -> None:
    classes = dataset.frame.iloc[:, 0]
    if classes.groupby(groups, observed=True).nunique().min() == (count := classes.nunique()) > 1:
        dataset.remarks.append(
            f"Every group in {groups.name!r} holds {'both classes' if count == 2 else 'every class'}. If the "
            "numbering starts afresh in each class, they are not the same units, so give each its own name."
        )


def _note_copies(dataset: Dataset) -> None:
    if share := copied_share(dataset.frame):
        are_many = share >= _MANY_COPIES
        (dataset.doubts if are_many and dataset.groups is None else dataset.remarks).append(
            f"{'Many' if are_many else 'Some'} rows repeat another exactly ({share:.0%} of them). If "
            "they are copies, the held-out figures are flattered: remove them, or give them one --group."
        )


def _read_cells(source: Source, roles: ColumnRoles, progress: Progress) -> tuple[Integers, dict[str, Cells]]:
    every_position = {name: at for at, name in enumerate(source.names)}
    chosen = dict.fromkeys(filter(None, (roles.response, roles.group, *roles.candidates)))
    others = [name for name in every_position if name and name not in chosen]
    unused = others[:_MOST_UNUSED_COLUMNS] + others[-_MOST_UNUSED_COLUMNS:]
    positions = {name: every_position[name] for name in (*chosen, *unused)}
    pieces: dict[str, list[Cells]] = defaultdict(list)
    numbers, classes = [], set()
    for batch in source.batches():
        progress(f"Reading row {batch.numbers[-1]:,}")
        classes.update(pc.unique(batch.columns[positions[roles.response]]).drop_null().to_pylist())
        if len(classes - {"NA"}) > MOST_CLASSES:
            raise BdtError(
                f"Column {roles.response!r} has more than {MOST_CLASSES} different values, which is the "
                "limit for classes. If it is a measurement or an identifier, choose another --class."
            )
        numbers.append(batch.numbers)
        for name, position in positions.items():
            pieces[name].append(batch.columns[position])
    if not numbers:
        raise BdtError(f"{source.path} has a header, but no rows under it.")
    return np.concatenate(numbers), {name: pa.chunked_array(parts) for name, parts in pieces.items()}


def _usable_rows(frame: pd.DataFrame, roles: ColumnRoles, dataset: Dataset) -> pd.DataFrame:
    """Return the rows that are complete and hold no totals. The dataset notes all that is dropped."""
    is_kept = _complete_rows(frame, roles, dataset)
    classes = set(frame[roles.response].cat.categories)
    if suitability.ends_with_totals(frame):
        dataset.remarks.append(
            f"Row {frame.index[-1]} holds the totals of the rows above it, so it is left out."
        )
        dataset.dropped_rows["(a row of totals)"], is_kept[-1] = frame.index.to_numpy()[-1:], False
        classes.discard(frame[roles.response].iloc[-1])
    if totals := suitability.labels_of_totals(frame[roles.response][is_kept]):
        dataset.note_likely_cause(
            f"Class {listed(totals)} looks like a row of totals. If it is one, remove it from the file."
        )
    if is_kept.all():
        return frame
    kept = frame.take(np.flatnonzero(is_kept))
    for name in kept.select_dtypes("category"):
        kept[name] = kept[name].cat.remove_unused_categories()
    if lost := sorted(classes.difference(kept[roles.response].cat.categories)):
        dataset.remarks.append(f"Class {listed(lost)} has no complete row, so it is left out.")
    return kept


def _complete_rows(frame: pd.DataFrame, roles: ColumnRoles, dataset: Dataset) -> Mask:
    """Tell which rows have a value for every variable of the formula."""
    formula = parse_formula(roles.formula, frame.columns.tolist())
    columns = {str(name): plain_column(column) for name, column in frame.items()}
    complete = np.ones(len(frame), dtype=bool)
    for variable in (roles.response, *formula.variables):
        if (missing := pd.isna(evaluate(variable, columns))).any():
            name = variable if isinstance(variable, str) else deparse(variable)
            dataset.dropped_rows[name] = frame.index.to_numpy()[missing]
            complete &= ~missing
    worst = sorted(dataset.dropped_rows, key=lambda name: -len(dataset.dropped_rows[name]))
    if not complete.any():
        raise BdtError(
            f"No row is complete: most gaps are in {listed(worst, most=3)}. Choose columns with --features."
        )
    if worst:
        dataset.note_likely_cause(
            f"Dropped {counted(int((~complete).sum()), 'row')} with an empty cell or NA for {listed(worst)}."
        )
    return complete
