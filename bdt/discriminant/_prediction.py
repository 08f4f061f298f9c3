"""From log scores to posteriors and labels, with R's way of breaking ties."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from bdt._data.blocks import for_each_block, row_blocks
from bdt._data.checks import Floats, Integers
from bdt._data.levels import MISSING, Codes, Levels, recode
from bdt._data.table import Table
from bdt.r._random import RRandom, checked_rng
from bdt.theory._gaussians import first_best, posteriors

_NEAR_TIE = 1e-5


@dataclass(frozen=True, eq=False)
class Prediction:
    """Classes and their probabilities. R: the list that ``predict`` returns.

    For a DataFrame, each part is a pandas object with its index; for an array, each is an array.
    A row with a missing or infinite value keeps its place, with NaN and no label.

    Attributes
    ----------
    labels : ndarray or categorical Series of shape (n,)
        R: ``class``.
    posterior : ndarray or DataFrame of shape (n, K)
    scores : ndarray or DataFrame of shape (n, dimen), or None
        The discriminant coordinates, from `LdaFit.predict` only. R: ``x``.
    """

    labels: Any
    posterior: Any
    scores: Any = None


def decide(
    table: Table,
    log_scores: Callable[[slice], Floats],
    labels: tuple[Hashable, ...],
    levels: Levels,
    rng: RRandom | None,
) -> Prediction:
    """Score every block of rows for the classes in `labels`, which are those of `levels` that had rows."""
    posterior = np.empty((len(labels), table.height))
    codes: Codes = np.empty(table.height, dtype=np.int16)

    def fill(rows: slice) -> None:
        posterior[:, rows] = block = posteriors(log_scores(rows))
        codes[rows] = first_best(block)

    for_each_block(fill, table.height, max(table.width, len(labels)) // 2)
    if rng is not None:
        checked_rng(rng)
        for rows in row_blocks(table.height, len(labels)):
            codes[rows] = _choose_as_r_does(posterior[:, rows], rng)
    if labels != levels.labels:
        codes = recode(codes, labels, levels.labels)
    return Prediction(levels.decode(codes, table.index), table.labelled(posterior.T, labels))


def _choose_as_r_does(posterior: Floats, rng: RRandom) -> Integers:
    """R's max.col scans each row from the left and draws a uniform at every near tie with the best so far.

    That includes ties among classes that go on to lose, so the stream moves when no label is in doubt.
    """
    tolerance = _NEAR_TIE * posterior.max(axis=0)
    best, tied = posterior[0], np.ones(posterior.shape[1], dtype=np.intp)
    takes_over = np.ones(posterior.shape, dtype=bool)
    place_in_tie = np.zeros(posterior.shape, dtype=np.intp)
    for k in range(1, len(posterior)):
        takes_over[k] = higher = posterior[k] > best + tolerance
        ties = ~higher & (posterior[k] >= best - tolerance)
        best, tied = np.where(higher, posterior[k], best), np.where(higher, 1, tied + ties)
        place_in_tie[k] = tied * ties
    rows, classes = np.nonzero(place_in_tie.T)
    takes_over[classes, rows] = place_in_tie[classes, rows] * rng.runif(len(rows)) < 1
    last_to_take_over = len(posterior) - 1 - takes_over[::-1].argmax(axis=0)
    return np.where(np.isnan(tolerance), MISSING, last_to_take_over)
