"""Read the rows that --test gives."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from bdt._data import Sample
from bdt._errors import BdtError, counted, listed
from bdt.analysis.data._columns import Dataset
from bdt.analysis.data._dataset import complete_groups
from bdt.analysis.data._grouping import rows_from_training
from bdt.analysis.data._new_rows import NewRows, inputs_of
from bdt.analysis.evaluation._study import Rows
from bdt.files import Reading, open_source

# A test file with a smaller share of known rows or groups is hardly flattered.
_LEAST_SHARED = 0.1


def reading_of_test(path: Path | None, training: Path, reading: Reading) -> Reading:
    """Return the fitted file's options, less those that make no sense for a test file of another kind."""
    is_same_kind = path is None or path.suffix.lower() == training.suffix.lower()
    return reading if is_same_kind else replace(reading, sheet=None, skip=None)


def shares_values(path: Path | None, reading: Reading, column: pd.Series) -> bool:
    """Tell whether a test file has this column of the fitted file, with many of the same values."""
    name = str(column.name)
    if path is None:
        return False
    try:
        with open_source(path, [name], reading) as source:
            values = pd.concat(NewRows(source, {name: () if column.dtype == "category" else None}))[name]
    except BdtError:
        return False  # it has no such column
    return bool(values.isin(column.dropna().unique()).mean() >= _LEAST_SHARED)


def read_test(
    path: Path, training: Path, reading: Reading, sample: Sample, dataset: Dataset, accounts: list[str]
) -> Rows:
    """Return a test file's complete rows, with the classes first.

    How it was read is added to `accounts`, and whatever looks wrong to the dataset's remarks and doubts.
    """
    inputs = {dataset.frame.columns[0]: sample.levels.labels, **inputs_of(sample.predictors)}
    group = None if dataset.groups is None else dataset.groups.name
    variables = [name for name in inputs if name != group]
    inputs |= {} if group is None else {group: ()}
    with open_source(path, list(map(str, inputs)), reading) as source:
        rows = NewRows(source, inputs)
        try:
            frames = list(rows)
        except BdtError as error:
            raise BdtError(f"In {path}: {error}") from None
    if not frames or (test := pd.concat(frames).dropna(subset=variables)).empty:
        raise BdtError(f"{path} has no complete row to test on.")
    accounts.append(f"Read {path} as {source.account}.")
    dataset.remarks += [*rows.remarks(), *_remarks_on_losses(path, test, sum(map(len, frames)))]
    _note_copies(test[variables], path.samefile(training), dataset)
    if dataset.groups is None:
        return Rows(test)
    groups = complete_groups(test[group], source)
    if shared := sorted(set(groups) & set(dataset.groups)):
        dataset.doubts.append(
            f"Both files have rows of {counted(len(shared), 'group')} ({listed(shared)}), so these figures "
            "do not tell how new groups would fare."
        )
    return Rows(test, groups)


def _remarks_on_losses(path: Path, test: pd.DataFrame, rows_read: int) -> Iterator[str]:
    if dropped := rows_read - len(test):
        yield f"Dropped {counted(dropped, 'row')} of {path} with a missing value."
    if absent := [label for label, count in test.iloc[:, 0].value_counts(sort=False).items() if not count]:
        yield f"{path} has no row of class {listed(absent)}, which makes guessing easier there."


def _note_copies(test: pd.DataFrame, is_the_fitted_file: bool, dataset: Dataset) -> None:
    if is_the_fitted_file:
        dataset.doubts.append("The test file is the file that was fitted, so its figures are flattered.")
    elif copies := rows_from_training(dataset.frame, test):
        (dataset.doubts if copies >= _LEAST_SHARED * len(test) else dataset.remarks).append(
            f"{copies:,} of the {len(test):,} test rows are also in the file that was fitted, so these "
            "figures are flattered. Remove them from one file."
        )
