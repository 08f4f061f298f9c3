"""Turn log scores into posteriors and labels, with R's way of breaking ties."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import InitVar, dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypedDict

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from typing_extensions import TypeVar

from bdt._data import (
    MISSING,
    Codes,
    Floats,
    Integers,
    Levels,
    Mask,
    Table,
    for_each_block,
    recode,
    row_blocks,
)
from bdt._errors import no_attribute
from bdt._upgrades import upgraded_prediction
from bdt.r import RRandom, as_character, checked_rng
from bdt.theory import GapScores, Missing, decisions, posteriors

Labels = TypeVar("Labels", default=Any)
Matrix = TypeVar("Matrix", default=Any)

_NEAR_TIE = 1e-5


@dataclass(frozen=True, eq=False, repr=False)
class Prediction(Generic[Labels, Matrix]):
    """These are some rows' classes and their probabilities. R: the list that ``predict`` returns.

    For a DataFrame, each part is a pandas object with its index; for an array, each is an array. A row that
    cannot be classified, for a missing or infinite value, has NaN and no label. A rejected row has its
    posteriors and no label.

    Attributes
    ----------
    labels : ndarray or categorical Series of shape (n,)
        R: ``class``.
    posterior : ndarray or DataFrame of shape (n, K)
    scores : ndarray or DataFrame of shape (n, dimen), or None
        The discriminant coordinates, from `LdaFit.predict` only. R: ``x``.
    """

    labels: Labels
    posterior: Matrix
    scores: Matrix | None = None
    _classes: InitVar[Sequence[Hashable]] = ()  # of the posterior's columns, which an array does not name

    def __post_init__(self, _classes: Sequence[Hashable]) -> None:
        vars(self)["_levels"] = tuple(_classes)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(upgraded_prediction(state))

    def to_frame(self) -> pd.DataFrame:
        """Put all the parts into one table. R: ``data.frame(prediction)``.

        Returns
        -------
        DataFrame of shape (n, 1 + K + dimen)
            With the columns class, posterior_<label> for each class, and LD1, LD2 and so on.

        Examples
        --------
        >>> fit = bdt.lda("Species ~ .", data=bdt.iris())
        >>> fit.predict().to_frame().shape
        (150, 6)
        """
        posterior: Any = self.posterior
        frame = pd.DataFrame(posterior)
        levels = vars(self)["_levels"] or frame.columns
        frame = frame.set_axis([f"posterior_{as_character(level)}" for level in levels], axis=1)
        parts = [pd.DataFrame({"class": self.labels}, index=frame.index), frame]
        if self.scores is not None:
            scores = pd.DataFrame(np.asarray(self.scores), index=frame.index)
            parts.append(scores.rename(columns=lambda axis: f"LD{axis + 1}"))
        return pd.concat(parts, axis=1)

    if not TYPE_CHECKING:  # which would otherwise allow any attribute

        def __getattr__(self, name):
            raise no_attribute(self, name, {"x": "scores", "class": "labels", "class_": "labels"})

    def __repr__(self) -> str:
        return repr(self.to_frame())

    def _repr_html_(self) -> str:
        return self.to_frame().to_html(max_rows=12, max_cols=20, show_dimensions=True)


FramePrediction: TypeAlias = Prediction[pd.Series, pd.DataFrame]
ArrayPrediction: TypeAlias = Prediction[NDArray[Any], Floats]


class Deciding(TypedDict, total=False):
    """These are the arguments that every `predict` takes by name, for its overloads."""

    loss: ArrayLike | None
    reject: float | None
    missing: Missing


@dataclass(frozen=True)
class Scorer:
    """This holds how a model scores points.

    ``log_scores`` gives an array of shape (K, n). A model that has discriminant axes may first project the
    points onto them.
    """

    log_scores: Callable[[Floats], Floats]
    project: Callable[[Floats], Floats] = lambda points: points
    axis_names: Sequence[str] = ()  # of the first axes, on which the points are reported


def decide(
    table: Table,
    scorer: Scorer,
    labels: tuple[Hashable, ...],
    levels: Levels,
    rng: RRandom | None,
    loss: Floats | None,
    reject: float | None,
    gaps: GapScores | None,
) -> Prediction:
    """Score every block of rows for the classes in `labels`, which are those of `levels` that had rows."""
    scores = np.empty((len(scorer.axis_names), table.height))

    def log_scores(rows: slice) -> Floats:
        points = scorer.project(table.rows(rows))
        scores[:, rows] = points.T[: len(scores)]
        found = scorer.log_scores(points)
        return found if gaps is None else gaps.put_into(found, rows)

    classes, posterior = decide_by_rows(table, log_scores, labels, levels, rng, loss, reject)
    return Prediction(
        classes, posterior, table.labelled(scores.T, scorer.axis_names) if len(scores) else None, labels
    )


def decide_by_rows(
    table: Table,
    log_scores: Callable[[slice], Floats],
    labels: tuple[Hashable, ...],
    levels: Levels,
    rng: RRandom | None,
    loss: Floats | None = None,
    reject: float | None = None,
) -> tuple[Any, Any]:
    """Return the labels and the posteriors, from a function that gives each block's log scores."""
    posterior = np.empty((len(labels), table.height))
    codes: Codes = np.empty(table.height, dtype=np.int16)

    def fill(rows: slice) -> None:
        posterior[:, rows] = block = posteriors(log_scores(rows))
        codes[rows] = decisions(block, loss, reject)

    for_each_block(fill, table.height, max(table.width, len(labels)) // 2)
    if rng is not None:
        checked_rng(rng)
        for rows in row_blocks(table.height, len(labels)):
            # R knows no losses, but its stream moves all the same.
            chosen = choose_as_r_does(posterior[:, rows], rng)
            codes[rows] = np.where(codes[rows] == MISSING, MISSING, chosen) if loss is None else codes[rows]
    if labels != levels.labels:
        codes = recode(codes, labels, levels.labels)
    return levels.decode(codes, table.index), table.labelled(posterior.T, labels)


def has_near_tie(posterior: Floats) -> Mask:
    """Tell for each row whether `choose_as_r_does` would draw. The classes are on the first axis."""
    tolerance, best = _NEAR_TIE * posterior.max(axis=0), posterior[0]
    found = np.zeros(best.shape, dtype=bool)
    for next_posterior in posterior[1:]:
        found |= np.abs(next_posterior - best) <= tolerance
        best = np.maximum(best, next_posterior)
    return found


def choose_as_r_does(posterior: Floats, rng: RRandom) -> Integers:
    """Choose each row's class as R's max.col does, with the same draws.

    It scans each row from the left, and draws a uniform at every near tie with the best so far. That includes
    ties among classes that go on to lose, so the stream moves when no label is in doubt.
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
