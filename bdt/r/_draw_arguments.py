"""Check the arguments of R's random number functions."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bdt._data import Floats, Integers, checks
from bdt._errors import BdtError

MOST_DRAWS = 2**31 - 1
_LARGEST_POPULATION = 4.5e15


def draw_count(value: object, name: str) -> int:
    count = int(checks.number(value, name, least=0))
    if count > MOST_DRAWS:
        raise BdtError(f"`{name}` is past the limit of {MOST_DRAWS:,} draws a call. Draw in several calls.")
    return count


def recycled(value: ArrayLike, name: str, count: int) -> Floats:
    if isinstance(value, int | float) and math.isfinite(value):
        return np.array([value], dtype=np.float64)
    values = checks.vector(value, name)
    if len(values) == 1 or not count:
        return values[:1]
    return values[:count] if len(values) >= count else np.tile(values, -(-count // len(values)))[:count]


def at_least_zero(value: ArrayLike, name: str, count: int) -> Floats:
    if (values := recycled(value, name, count)).min() < 0:
        raise BdtError(f"`{name}` is negative. Give 0 or more.")
    return values


def above_zero(value: ArrayLike, name: str, count: int) -> Floats:
    if (values := recycled(value, name, count)).min() <= 0:
        raise BdtError(f"`{name}` must be above zero.")
    return values


def population_of(x: ArrayLike) -> tuple[int, Callable[[Integers], NDArray[Any]]]:
    """Return the population's size, and how to look up its items without laying out a long range."""
    if isinstance(x, range):
        return len(x), lambda positions: x.start + x.step * positions
    items = np.asarray(x)
    if items.ndim == 1:
        return len(items), items.take
    if items.ndim > 1:
        raise BdtError("`x` must be a number or a vector. To sample rows, sample range(len(x)).")
    last = checks.number(x, "x")
    if last < 1:
        return 1, items.reshape(1).take
    if last > _LARGEST_POPULATION:
        raise BdtError(f"`x` is past R's limit of {_LARGEST_POPULATION:g} items. Use a smaller population.")
    return int(last), lambda positions: positions + 1
