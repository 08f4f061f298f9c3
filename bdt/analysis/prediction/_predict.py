"""Carry out `bdt predict`, which streams a file through a saved model."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
import pandas as pd

from bdt._data import Table, map_in_order
from bdt._errors import BdtError, counted, listed
from bdt.analysis.data._new_rows import NewRows, inputs_of
from bdt.discriminant import (
    FAR_CHANCE,
    Fit,
    are_far,
    distance_limits,
    gap_marks_of,
    loss_of,
    model_of,
    predictors_of,
)
from bdt.files import Reading, csv_rows, load_model, open_source, write_csv
from bdt.r import as_character
from bdt.report import Progress
from bdt.theory import Missing

_MOST_VALUES = 500_000  # of output, at a time
_MOST_HEADER_LENGTH = 130_000  # under the limit of the csv module for one cell
_OWN_COLUMN = re.compile(r"posterior_|distance_|LD\d+$")


@dataclass(frozen=True)
class PredictionRequest:
    distances: bool = False
    reject: float | None = None
    missing: Missing = None


class _Piece(NamedTuple):
    text: Any  # the rows of CSV, as a buffer
    counts: Counter[str]
    far_rows: list[int]
    last_row: int


def predict_file(
    model: Path,
    path: Path,
    reading: Reading,
    request: PredictionRequest,
    stream: IO[bytes],
    progress: Progress,
) -> list[str]:
    """Write a row of predictions for each row of a file, and return how it was read and any remarks."""
    fit = load_model(model)
    predictors, limits = predictors_of(fit), distance_limits(fit)
    inputs, counts, far = inputs_of(predictors), Counter[str](), list[int]()
    reading = replace(reading, missing=[*reading.missing, *gap_marks_of(fit)])

    def predicted(frame: pd.DataFrame) -> _Piece:
        table, numbers = predictors.read(frame, "the file"), frame.index.to_numpy()
        output, own_counts = _output(fit, table, request)
        far_rows = [] if limits is None else numbers[are_far(fit, table, limits)].tolist()
        return _Piece(csv_rows(output), own_counts, far_rows, numbers[-1])

    with open_source(path, list(map(str, inputs)), reading) as source:
        if predictors.names is None and source.has_header and not source.positions("V1"):
            raise BdtError(
                f"{model} was fitted to an array, so it has no column names. Fit it to a data frame; or give "
                "just its columns, in order, with --no-header."
            )
        rows = NewRows(source, inputs, skips_gaps=not (model_of(fit).takes_gaps or request.missing))
        header, _ = _output(fit, Table(np.empty((0, predictors.count)), pd.RangeIndex(0)), request)
        write_csv(header, stream)
        for piece in map_in_order(predicted, _in_pieces(rows, _MOST_VALUES // (2 * len(fit.levels)) or 1)):
            progress(f"Predicting row {piece.last_row:,}")
            stream.write(piece.text)
            counts += piece.counts
            far += piece.far_rows
    return [f"Read {path} as {source.account}.", *rows.remarks(), *_remarks(fit, request, counts, far)]


def _remarks(fit: Fit, request: PredictionRequest, counts: Counter[str], far: list[int]) -> Iterator[str]:
    if loss_of(fit) is not None:
        yield (
            "The classes are those of least risk under the model's costs, so they are not always the "
            "likeliest."
        )
    if marks := gap_marks_of(fit):
        yield f"As when the model was fitted, {listed(marks)} stands for a missing value."
    if count := counts["marginalized"]:
        yield f"Judged {counted(count, 'row')} with gaps on the values that were there."
    if count := counts["unclassified"]:
        remedy = "--missing marginalize judges a row on the values that it has."
        lack = "no usable value." if request.missing else f"a missing value. {remedy}"
        yield f"No class for {counted(count, 'row')} with {lack}"
    if count := counts["withheld"]:
        yield f"Withheld the class of {counted(count, 'row')} whose best posterior is under {request.reject}."
    if far:
        advice = "" if request.distances else " --distances shows how far."
        yield (
            f"Far from every class, so the posteriors mean little: {counted(len(far), 'row')} "
            f"({listed(far)}). By chance, 1 row in {1 / FAR_CHANCE:,.0f} would be.{advice}"
        )


def check_holds_predictions(path: Path) -> None:
    """Refuse to replace a file, unless it is empty or has only the columns that `predict_file` writes."""
    if not path.is_file() or not path.stat().st_size:
        return
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        first, *others = next(csv.reader(io.StringIO(file.read(_MOST_HEADER_LENGTH)))) or [""]
    if not (
        first == "class"
        and others[1:]
        and others[0].startswith("posterior_")
        and all(map(_OWN_COLUMN.match, others))
    ):
        raise BdtError(
            f"{path} is there already, and is not a file of predictions. Move it, or choose another --out."
        )


def _in_pieces(rows: NewRows, size: int) -> Iterator[pd.DataFrame]:
    return (frame.iloc[start : start + size] for frame in rows for start in range(0, len(frame), size))


def _output(fit: Fit, table: Table, request: PredictionRequest) -> tuple[pd.DataFrame, Counter[str]]:
    """Return the predictions for some rows, and how many of the rows need each kind of remark."""
    prediction = fit.predict(table, reject=request.reject, missing=request.missing)
    output: pd.DataFrame = prediction.to_frame()
    is_judged = prediction.posterior.iloc[:, 0].notna().to_numpy()
    counts = Counter(
        unclassified=int((~is_judged).sum()), withheld=int((prediction.labels.isna() & is_judged).sum())
    )
    if request.missing:
        counts["marginalized"] = int((np.isnan(table.rows(slice(None))).any(axis=1) & is_judged).sum())
    if request.distances:
        distances: Any = fit.distances(table)
        output = pd.concat(
            [output, distances.rename(columns=lambda label: f"distance_{as_character(label)}")], axis=1
        )
    return output, counts
