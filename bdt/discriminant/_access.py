"""Offer the rest of bdt what it may ask of a fit, beyond what users may."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import fdtri, log_softmax

from bdt._data import (
    Columns,
    Floats,
    Integers,
    Mask,
    Predictors,
    Sample,
    Table,
    checked_loss,
    for_each_block,
    read_only,
)
from bdt.discriminant._fit import Fit
from bdt.theory import decisions, posteriors

FAR_CHANCE = 0.001


def predictors_of(fit: Fit) -> Predictors:
    return fit._predictors


def parts_as_in_r(fit: Fit) -> dict[str, Any]:
    return fit._parts_as_in_r()


def training_rows(fit: Fit) -> Sample:
    return fit._training_rows()


def for_an_estimator(fit: Fit) -> Fit:
    """Return a fit without its rows. It gives arrays, since the estimator checks the columns' names."""
    is_plain = isinstance(fit._predictors, Columns)
    return replace(
        fit, _rows=None, _predictors=Columns(fit._predictors.count) if is_plain else fit._predictors
    )


def with_loss(fit: Fit, loss: Any) -> Fit:
    """Return a fit that decides by least risk under this loss, unless `predict` is given another."""
    return replace(fit, _loss=read_only(checked_loss(loss, fit._classes)))


def with_gap_marks(fit: Fit, marks: Sequence[str]) -> Fit:
    return replace(fit, _gap_marks=tuple(marks))


def gap_marks_of(fit: Fit) -> tuple[str, ...]:
    return fit._gap_marks


def within_spreads(fit: Fit) -> Floats:
    """Return each variable's pooled standard deviation."""
    if fit._moments is None:
        raise fit._no_covariance("an arrow")
    return np.asarray(
        np.linalg.norm(fit._moments.root, axis=0) / np.sqrt(fit._counts.sum() - len(fit.levels))
    )


def loss_of(fit: Fit) -> Floats | None:
    return fit._loss


def class_codes(fit: Fit, table: Table, loss: Floats | None = None) -> Integers:
    """Return the position of each row's class of least risk, without keeping the posteriors."""
    scorer, codes = fit._scorer(fit._prior), np.empty(table.height, dtype=np.intp)

    def fill(rows: slice) -> None:
        codes[rows] = decisions(posteriors(scorer.log_scores(scorer.project(table.rows(rows)))), loss)

    for_each_block(fill, table.height, max(table.width, len(fit.levels)))
    return codes


def log_posterior(fit: Fit, newdata: Any, **options: Any) -> Floats:
    """Return the log posteriors, of shape (n, K). They stay finite where the posteriors underflow."""
    scorer = fit._scorer(fit._prior, **options)
    points = scorer.project(fit._table(newdata).rows(slice(None)))
    return np.asarray(log_softmax(scorer.log_scores(points), axis=0).T)


def distance_dimensions(fit: Fit) -> int:
    return fit._degrees_of_freedom()[0]


def distance_limits(fit: Fit) -> Floats | None:
    """Return for each class the squared distance that a new member passes with `FAR_CHANCE`.

    That distance is a multiple of an F variable (Hotelling's T²). Return None if there is no such law, as
    with about as many dimensions as degrees of freedom, or if the fit was stored without its covariance.
    """
    dimensions, degrees = fit._degrees_of_freedom()
    denominators = degrees - dimensions + 1
    if dimensions == 0 or denominators.min() < 2:
        return None
    scales = (fit._counts + 1) / fit._counts * degrees * dimensions / denominators
    return np.asarray(scales * fdtri(dimensions, denominators, 1 - FAR_CHANCE))


@np.errstate(all="ignore")
def are_far(fit: Fit, table: Table, limits: Floats) -> Mask:
    """Tell whether each row is beyond the `distance_limits` of every class."""
    return np.asarray((fit._rough_distances(table.rows(slice(None))) > limits[:, None]).all(axis=0))
