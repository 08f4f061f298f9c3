"""Collect the values that differ, as a table for a CSV file and as points for a plot."""

import numpy as np
import pandas as pd

from bdt._data import Floats
from bdt.parity.judge import MOST_CELLS, ComparedPart, Judgement, shown_items
from bdt.parity.values import Array, Kind, spelt

MOST_POINTS = 2_000


def cells_of(judgement: Judgement) -> pd.DataFrame | None:
    """Return a table of the rows that one side lacks, and then of differing cells, up to a limit."""
    frames = []
    if (rows := judgement.rows) is not None:
        for side, lone in (("R", rows.only_in_r), ("Python", rows.only_in_python)):
            frames.append(pd.DataFrame({"row": lone.keys, "problem": f"only in {side}"}, dtype=object))
    for part in judgement.differences:
        if part.misses is not None and (room := MOST_CELLS - sum(map(len, frames))) > 0:
            frames.append(_cells(part, part.misses.places[:room], judgement))
    if not (frames := [frame for frame in frames if len(frame)]):
        return None
    columns = ["row", "column", "problem", "R", "Python", "difference"]
    return pd.concat(frames, ignore_index=True).reindex(columns=columns).astype({"difference": float})


def _cells(part: ComparedPart, places: np.ndarray, judgement: Judgement) -> pd.DataFrame:
    python, r = part.python, part.r
    assert isinstance(python, Array)
    assert isinstance(r, Array)
    indices = np.unravel_index(places, r.values.shape)
    labels = [
        list(map(str, at)) if names is None else spelt(names[at])
        for at, names in zip(indices, r.names, strict=True)
    ]
    keys = None if "$" in part.path else judgement.keys_at(indices[0])
    columns = [" ".join([part.path, *rest]).strip() for rest in zip(*labels[1:], strict=True)] or part.path
    frame = pd.DataFrame({"row": keys or labels[0], "column": columns, "problem": "differs"}, dtype=object)
    frame["R"], frame["Python"] = (
        pd.Series(shown_items(array, places), dtype=object) for array in (r, python)
    )
    if r.kind is Kind.NUMBERS:
        with np.errstate(all="ignore"):
            frame["difference"] = python.values[indices] - r.values[indices]
    return frame


def points_of(judgement: Judgement) -> Floats | None:
    """Return R's values and Python's, in two rows, for a plot of the part that agrees least.

    They are a sample of that part, with some of the values that differ. The worst comes last.
    """
    parts = [
        part for part in judgement.differences if part.misses is not None and part.outcome.digits is not None
    ]
    if not parts:
        return None
    part = min(parts, key=lambda part: part.outcome.digits or 0)
    python, r, misses = part.python, part.r, part.misses
    assert isinstance(python, Array)
    assert isinstance(r, Array)
    assert misses is not None
    if r.values.size < 3 or r.kind is not Kind.NUMBERS:
        return None
    sample = np.arange(0, r.values.size, 1 + r.values.size // MOST_POINTS)
    some = misses.places[:: 1 + len(misses.places) // MOST_POINTS]
    places = np.unravel_index([*np.union1d(sample, some), misses.worst], r.values.shape)
    points = np.array([r.values[places], python.values[places]])
    # A gap or an infinity cannot be drawn, and a plot without the worst value would mislead.
    return points if np.isfinite(points[:, -1]).all() else None
