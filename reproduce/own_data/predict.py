"""`bdt predict`: stream a file through a saved model."""

import os
import shutil
import sys
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np
import pandas as pd

import bdt
from bdt._atomic import replacing
from bdt._data.levels import MISSING
from bdt._errors import counted, suggestion
from bdt.discriminant._design import Design
from bdt.discriminant._expression import columns_in, without_wrappers
from bdt.r._printing import as_character
from reproduce.own_data import cells
from reproduce.own_data.export import write_csv
from reproduce.own_data.source import Source, open_source
from reproduce.report.render import check_destination
from reproduce.terminal import Progress, say

Fit = bdt.LdaFit | bdt.QdaFit


@contextmanager
def destination(out: Path | None, inputs: Sequence[Path]) -> Iterator[IO[bytes]]:
    """Output is spooled, so that a bad row late in the file leaves nothing half written."""
    if out is not None:
        check_destination(out.parent, [out.name], inputs)
        if out.suffix.lower() in (".xlsx", ".xls"):
            raise bdt.BdtError("Predictions are written as CSV. Give --out a name that ends in .csv.")
        if out.exists() and not out.is_file():
            raise bdt.BdtError(f"{out} is not an ordinary file. Leave out --out to write to standard output.")
        with replacing(out) as draft, draft.open("wb") as stream:
            yield stream
        return
    with TemporaryFile() as spool:
        yield spool
        spool.seek(0)
        try:
            if sys.stdout.isatty():
                for line in spool:
                    say(line.decode().removesuffix("\n"))
            else:
                shutil.copyfileobj(spool, sys.stdout.buffer)
            sys.stdout.flush()
        except BrokenPipeError:  # as in `| head`; Python would fail again when it flushes on exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def predict_file(
    model: Path, path: Path, sheet: str | None, decimal: str | None, stream: IO[bytes], progress: Progress
) -> list[str]:
    """Write a row for each row of the file, and return any remarks for the user."""
    fit = bdt.load_model(model)
    needed = _input_columns(fit, model)
    incomplete = 0
    names = list(map(str, needed))
    with open_source(path, names, sheet, decimal) as source:
        positions = {name: source.position(str(name), ", which the model needs", names) for name in needed}
        write_csv(_output(fit, pd.DataFrame({name: [] for name in needed}, dtype=float)), stream)
        for batch in source.batches():
            progress(f"Predicting row {batch.numbers[-1]:,}")
            gaps = np.any([np.asarray(batch.columns[at].is_null()) for at in positions.values()], axis=0)
            columns = {
                name: _read(source, batch, positions[name], levels, gaps) for name, levels in needed.items()
            }
            output = _output(fit, pd.DataFrame(columns, copy=False))
            incomplete += int(output["class"].isna().sum())
            write_csv(output, stream, header=False)
    remarks = [f"No class for {counted(incomplete, 'row')} with a missing value."] if incomplete else []
    return remarks + (
        [f"Skipped {counted(source.blank_rows, 'row')} of empty cells."] if source.blank_rows else []
    )


def _input_columns(fit: Fit, model: Path) -> dict[Hashable, Sequence[Hashable] | None]:
    """The columns that the model reads, each with its levels if they are not numbers."""
    design = fit._predictors
    if not isinstance(design, Design):
        if design.names is None:
            raise bdt.BdtError(
                f"{model} was fitted to an array, so it has no column names. Fit it to a data frame."
            )
        return dict.fromkeys(design.names)
    needed: dict[Hashable, Sequence[Hashable] | None] = {}
    for part in design.parts:
        inner = without_wrappers(part.expression)
        is_text = isinstance(inner, str) and any(isinstance(level, str | bool) for level in part.levels or ())
        for column in columns_in(inner):
            needed[column] = part.levels if is_text else needed.get(column)
    return needed


def _read(
    source: Source, batch: cells.Batch, position: int, levels: Sequence[Hashable] | None, gaps: Any
) -> Any:
    """A row with a gap gets no class anyway, so it may hold a level that the fit never saw."""
    text, name = batch.columns[position], source.names[position]
    if levels is None:
        return cells.read_numbers(text, batch.numbers, name, source.decimal)
    spellings = [as_character(level) for level in levels]
    found = cells.read_labels(text)
    matches = [cells.matching_label(label, spellings) for label in found.categories]
    codes = np.array([*matches, MISSING])[found.codes]
    if (unseen := np.flatnonzero((codes == MISSING) & ~gaps)).size:
        at = unseen[0]
        raise bdt.BdtError(
            f"Row {batch.numbers[at]}, column {name!r}: the model never saw the level {found[at]!r}. "
            f"{suggestion(found[at], spellings)}"
        )
    return pd.Categorical.from_codes(codes, pd.Index(levels, dtype=object))


def _output(fit: Fit, frame: pd.DataFrame) -> dict[str, Any]:
    prediction = fit.predict(frame)
    columns = {"class": prediction.labels.cat.rename_categories(as_character)}
    columns |= {f"posterior_{as_character(label)}": column for label, column in prediction.posterior.items()}
    return columns if prediction.scores is None else columns | dict(prediction.scores.items())
