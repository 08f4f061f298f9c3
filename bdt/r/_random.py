"""R's default random number generator."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bdt._data import checks
from bdt._data.blocks import for_each_block
from bdt._data.checks import Floats, Integers
from bdt._errors import BdtError
from bdt.r import _sampling
from bdt.r._normal_quantile import normal_quantile
from bdt.r._stream import Stream, refined

_MOST_DRAWS = 2**31 - 1
_LARGEST_POPULATION = 4.5e15
_NORMALS_PER_BLOCK = 2**13


class RRandom:
    """A stream of random numbers that is R's, bit for bit.

    R: ``set.seed(seed, sample.kind = sample_kind)``, with the default Mersenne Twister and inversion.

    Parameters
    ----------
    seed : int
        Less than 2**31 in size. A fraction is cut off, as in R.
    sample_kind : {"Rejection", "Rounding"}
        How `sample` picks. "Rounding" gives the samples of R before 3.6.

    Examples
    --------
    >>> RRandom(1).sample(10).tolist()
    [9, 4, 7, 1, 2, 5, 3, 10, 6, 8]
    """

    def __init__(self, seed: float, sample_kind: str = "Rejection") -> None:
        seed = int(checks.number(seed, "seed"))
        if abs(seed) >= 2**31:
            raise BdtError(f"`seed` must lie between -2147483647 and 2147483647, as in R, but is {seed}.")
        kind = checks.one_of(sample_kind, "sample_kind", ("Rejection", "Rounding"))
        self._stream = Stream(seed, rounding=kind == "Rounding")

    def runif(self, n: int, min: ArrayLike = 0, max: ArrayLike = 1) -> Floats:
        """Draw uniform numbers. R: ``runif``.

        Parameters
        ----------
        n : int
        min, max : float or array of shape (m,)
            Recycled to length `n`. Where they are equal, nothing is drawn.

        Returns
        -------
        ndarray of shape (n,)
        """
        count = _count(n, "n")
        low, high = _recycled(min, "min", count), _recycled(max, "max", count)
        if np.any(high < low):
            raise BdtError("`min` is greater than `max`. Swap them.")
        return _shifted_and_scaled(self._stream.uniforms, count, low, high - low)

    def rnorm(self, n: int, mean: ArrayLike = 0, sd: ArrayLike = 1) -> Floats:
        """Draw normal numbers. R: ``rnorm``.

        Parameters
        ----------
        n : int
        mean, sd : float or array of shape (m,)
            Recycled to length `n`. Where `sd` is 0, nothing is drawn.

        Returns
        -------
        ndarray of shape (n,)
        """
        count = _count(n, "n")
        centre, spread = _recycled(mean, "mean", count), _recycled(sd, "sd", count)
        if np.any(spread < 0):
            raise BdtError("`sd` is negative. Give a standard deviation of 0 or more.")
        return _shifted_and_scaled(self._normals, count, centre, spread)

    def sample(
        self, x: ArrayLike, size: int | None = None, replace: bool = False, prob: ArrayLike | None = None
    ) -> NDArray[Any]:
        """Draw a sample or a permutation. R: ``sample``.

        Parameters
        ----------
        x : int or array of shape (m,)
            The population. A number means 1..x, as in R; ``range(m)`` gives row positions. A sequence
            is always the population itself, even when it has one item.
        size : int, optional
            By default, the size of the population.
        replace : bool
        prob : array of shape (m,), optional
            Weights, which need not sum to 1.

        Returns
        -------
        ndarray of shape (size,)
        """
        if not isinstance(replace, int | np.bool_):
            raise BdtError("`replace` must be True or False. Give weights as prob=.")
        population, items_at = _population(x)
        count = _count(population if size is None else size, "size")
        if count > population and not (replace and population):
            raise BdtError(
                f"`size` is {count}, but `x` has {population} items. Draw fewer, or use replace=True."
            )
        if prob is None:
            return items_at(_sampling.unweighted(self._stream, population, count, replace))
        weights = checks.vector(prob, "prob", population)
        needed = 1 if replace else max(count, 1)
        if np.any(weights < 0) or np.count_nonzero(weights) < needed:
            raise BdtError(f"`prob` must have no negative weight, and at least {needed} above zero.")
        return items_at(_sampling.weighted(self._stream, weights, count, replace))

    def _normals(self, count: int) -> Floats:
        normals = np.empty(count)
        for start in range(0, count, _NORMALS_PER_BLOCK):
            block = normals[start : start + _NORMALS_PER_BLOCK]
            block[:] = refined(self._stream.uniforms(2 * len(block)), bits=27)

        def invert(rows: slice) -> None:
            normals[rows] = normal_quantile(normals[rows])

        for_each_block(invert, count, width=2)
        return normals


def checked_rng(rng: object) -> RRandom:
    """Refuse a seed or a numpy generator in the place of R's stream."""
    if not isinstance(rng, RRandom):
        raise BdtError("`rng` must be a bdt.RRandom. For R's set.seed(1), pass rng=bdt.RRandom(1).")
    return rng


def _count(value: object, name: str) -> int:
    count = int(checks.number(value, name, least=0))
    if count > _MOST_DRAWS:
        raise BdtError(f"`{name}` is past the limit of {_MOST_DRAWS:,} draws a call. Draw in several calls.")
    return count


def _recycled(value: ArrayLike, name: str, count: int) -> Floats:
    values = checks.vector(value, name)
    return values if len(values) == 1 else np.resize(values, count)


def _shifted_and_scaled(draw: Callable[[int], Floats], count: int, shift: Floats, scale: Floats) -> Floats:
    if scale.all():
        values = draw(count)
    else:
        values, varies = np.zeros(count), np.broadcast_to(scale != 0, count)
        values[varies] = draw(int(varies.sum()))
    values *= scale
    values += shift
    return values


def _population(x: ArrayLike) -> tuple[int, Callable[[Integers], NDArray[Any]]]:
    """The population's size, and how to look up its items without laying out a long range."""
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
