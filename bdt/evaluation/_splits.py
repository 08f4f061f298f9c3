"""Make stratified splits that pick R's very rows."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bdt._data import (
    Floats,
    Integers,
    Levels,
    Mask,
    checks,
    dictionary_key,
    encode,
    one_column,
)
from bdt._errors import BdtError, listed, warn
from bdt.evaluation._resamples import members_of
from bdt.r import RRandom, as_character, checked_rng

_MOST_BREAKS = 5
_ORDER_MATTERS = "The classes are drawn in turn, so their order decides every row."


def create_data_partition(y: ArrayLike, p: float = 0.5, *, rng: RRandom) -> Integers:
    """Pick a share of each class for training. R: ``caret::createDataPartition(y, p = p, list = FALSE)``.

    Parameters
    ----------
    y : array of shape (n,)
        Labels, or numbers, which are grouped by their quartiles. As in R, numeric class codes count as
        numbers: make them a categorical.
    p : float
        The share of each class, rounded up. The only row of a class is always picked.
    rng : RRandom

    Returns
    -------
    ndarray of shape (m,)
        Sorted positions, counted from 0.

    Examples
    --------
    >>> len(bdt.create_data_partition(bdt.iris()["Species"], 0.7, rng=bdt.RRandom(1)))
    105
    """
    checked_rng(rng)
    share, column = checks.number(p, "p", least=0), _column(y)
    if share > 1:
        raise BdtError(f"`p` is a share of the rows, so it must be at most 1, but is {share:g}.")
    if (numbers := _as_measurements(column)) is not None:
        groups = _quantile_groups(numbers, min(_MOST_BREAKS, len(numbers)))
    else:
        levels, groups = _label_groups(column)
        levels.warn_if_order_is_in_doubt(_ORDER_MATTERS)
        if len(groups) < len(levels.labels):
            warn(
                "`y` has a category with no rows. As in R, the rest are then drawn in the order of their "
                "spelling."
            )
            groups = {label: groups[label] for label in sorted(groups, key=dictionary_key)}
        if alone := [label for label, rows in groups.items() if len(rows) == 1]:
            warn(f"Class {listed(alone)} has a single row, which goes to training.")
    picks = [
        rows if len(rows) == 1 else rng.sample(rows, int(np.ceil(len(rows) * share)))
        for rows in groups.values()
    ]
    return np.sort(np.concatenate(picks))


def create_folds(y: ArrayLike, k: int = 10, *, rng: RRandom) -> list[Integers]:
    """Share each class's rows among k folds. R: ``caret::createFolds``.

    Parameters
    ----------
    y : array of shape (n,)
        Labels, or numbers, which are grouped by quantile. As in R, the classes are taken in the order of
        their spelling, whatever the order of a categorical.
    k : int
        With k ≥ n, each row is a fold.
    rng : RRandom

    Returns
    -------
    list of ndarrays
        Each fold's held-out positions, counted from 0. As in R, a fold that gets no row is left out.

    Examples
    --------
    >>> [len(fold) for fold in bdt.create_folds(bdt.iris()["Species"], 5, rng=bdt.RRandom(1))]
    [30, 30, 30, 30, 30]
    """
    checked_rng(rng)
    count, column = int(checks.number(k, "k", least=1)), _column(y)
    if (numbers := _as_measurements(column)) is not None:
        groups = _quantile_groups(numbers, int(np.clip(len(numbers) // count, 2, _MOST_BREAKS)))
        order = sorted(groups, key=dictionary_key)
    else:
        levels, groups = _label_groups(column)
        levels.warn_if_order_is_in_doubt(_ORDER_MATTERS)
        order = sorted(groups, key=dictionary_key) if levels.declared else sorted(groups)
    if count >= len(column):
        return list(np.arange(len(column))[:, None])
    folds = np.empty(len(column), dtype=np.intp)
    for rows in (groups[label] for label in order):
        rounds, spare = divmod(len(rows), count)
        extra = rng.sample(range(count), spare)
        folds[rows] = rng.sample(np.append(np.tile(np.arange(count), rounds), extra)) if rounds else extra
    return [np.flatnonzero(folds == fold) for fold in np.unique(folds)]


def sample_split(y: ArrayLike, split_ratio: float = 2 / 3, *, rng: RRandom) -> Mask:
    """Mark a share of each class for training. R: ``caTools::sample.split``.

    Parameters
    ----------
    y : array of shape (n,)
        The classes are drawn in their order of appearance. If more than half of the values differ, or none
        does, the rows are drawn as one class.
    split_ratio : float
        A share of the rows or, from 1 up, their number. As in R, every class gives at least one row.
    rng : RRandom

    Returns
    -------
    ndarray of n booleans
        True for training.

    Examples
    --------
    >>> print(bdt.sample_split(bdt.iris()["Species"], 0.7, rng=bdt.RRandom(1)).sum())
    105
    """
    checked_rng(rng)
    ratio, column = checks.number(split_ratio, "split_ratio", least=0), _column(y)
    codes, n = pd.factorize(column)[0], len(column)
    if ratio >= n:
        raise BdtError(
            f"`split_ratio` is {ratio:g}, but there are only {n:,} rows. Give a share, or fewer rows."
        )
    if 2 * (codes.max() + 1) > n or codes.max() == 0:
        # R's 1:n allows for this much rounding.
        groups, sizes = [np.arange(n)], [int((ratio if ratio >= 1 else ratio * n) + 2**-23)]
    else:
        groups = members_of(codes)
        sizes = [round(len(rows) * (ratio / n if ratio >= 1 else ratio)) for rows in groups]
    chosen = np.zeros(n, dtype=bool)
    for rows, size in zip(groups, sizes, strict=True):
        chosen[rows[np.argsort(rng.runif(len(rows)), kind="stable")[: max(size, 1)]]] = True
    if ratio >= 1 and (surplus := chosen.sum() - ratio):
        rows = np.flatnonzero(chosen == (surplus > 0)) + 1
        # R's sample reads a lone number as a range.
        chosen[rng.sample(rows if len(rows) > 1 else rows[0], int(abs(surplus))) - 1] = surplus < 0
    return chosen


def _column(y: Any) -> Any:
    column = one_column(y, "y")
    if len(column) < 2:
        raise BdtError("`y` must have at least two values to split.")
    if (missing := pd.isna(column)).any():
        raise BdtError(f"`y` has no value at position {missing.argmax()}. Drop incomplete rows first.")
    return column


def _as_measurements(column: Any) -> Floats | None:
    if isinstance(column, pd.Categorical) or pd.api.types.infer_dtype(column) == "boolean":
        return None
    numbers = checks.as_numbers(column)
    return None if numbers is None else checks.vector(numbers, "y")


def _label_groups(column: Any) -> tuple[Levels, dict[str, Integers]]:
    levels, codes = encode(column, "y")
    pairs = zip(levels.labels, members_of(codes), strict=False)
    return levels, {as_character(label): rows for label, rows in pairs if len(rows)}


def _quantile_groups(y: Floats, count: int) -> dict[str, Integers]:
    """Group the rows between `count` evenly spaced quantiles, under the labels that R's cut gives them."""
    ordered, places = np.sort(y), 1 + (len(y) - 1) * np.linspace(0, 1, count)
    low, high, weight = ordered[places.astype(int) - 1], ordered[np.ceil(places).astype(int) - 1], places % 1
    breaks = np.unique(np.where(low == high, low, (1 - weight) * low + weight * high))
    if len(breaks) == 1:
        return {"": np.arange(len(y))}
    for digits in range(3, 18):
        if len(set(texts := [f"{edge + 0:.{digits}g}" for edge in breaks])) == len(breaks):
            break
    labels = [f"{'(' if at else '['}{start},{end}]" for at, (start, end) in enumerate(pairwise(texts))]
    pairs = zip(labels, members_of(np.searchsorted(breaks[1:], y)), strict=False)
    return {label: rows for label, rows in pairs if len(rows)}
