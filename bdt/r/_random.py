"""Offer R's default random number generator."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bdt._data import Floats, Integers, checks, for_each_block
from bdt._errors import BdtError
from bdt.r._beta import beta_sampler
from bdt.r._binomial import binomials
from bdt.r._draw_arguments import MOST_DRAWS, above_zero, at_least_zero, draw_count, population_of, recycled
from bdt.r._elementwise import c_exp
from bdt.r._exponential import Exponential
from bdt.r._gamma import StudentT, gammas
from bdt.r._normal_quantile import normal_quantile
from bdt.r._poisson import LARGEST_MEAN, poissons
from bdt.r._sampler import draw
from bdt.r._sampling import unweighted, weighted
from bdt.r._stream import Stream, refined

_NORMALS_PER_BLOCK = 2**13


class RRandom:
    """This is R's stream of random numbers, bit for bit but for the rounding of the system's exp and log.

    R: ``set.seed(seed, sample.kind = sample_kind)``, with the default Mersenne Twister and inversion.

    Parameters
    ----------
    seed : int
        Less than 2**31 in size. A fraction is cut off, as in R.
    sample_kind : {"Rejection", "Rounding"}
        How `sample` picks. "Rounding" gives the samples of R before 3.6.

    Examples
    --------
    >>> bdt.RRandom(1).sample(10).tolist()
    [9, 4, 7, 1, 2, 5, 3, 10, 6, 8]
    """

    def __init__(self, seed: float, sample_kind: Literal["Rejection", "Rounding"] = "Rejection") -> None:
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

        Examples
        --------
        >>> bdt.RRandom(1).runif(3).round(4).tolist()
        [0.2655, 0.3721, 0.5729]
        """
        count = draw_count(n, "n")
        low, high = recycled(min, "min", count), recycled(max, "max", count)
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

        Examples
        --------
        >>> bdt.RRandom(1).rnorm(3).round(4).tolist()
        [-0.6265, 0.1836, -0.8356]
        """
        count = draw_count(n, "n")
        centre, spread = recycled(mean, "mean", count), recycled(sd, "sd", count)
        if np.any(spread < 0):
            raise BdtError("`sd` is negative. Give a standard deviation of 0 or more.")
        return _shifted_and_scaled(self._normals, count, centre, spread)

    def rlnorm(self, n: int, meanlog: ArrayLike = 0, sdlog: ArrayLike = 1) -> Floats:
        """Draw log-normal numbers. R: ``rlnorm``.

        Parameters
        ----------
        n : int
        meanlog, sdlog : float or array of shape (m,)
            The mean and the standard deviation of the logarithms. Recycled to length `n`.

        Returns
        -------
        ndarray of shape (n,)

        Examples
        --------
        >>> bdt.RRandom(1).rlnorm(3).round(4).tolist()
        [0.5345, 1.2016, 0.4336]
        """
        count = draw_count(n, "n")
        centre, spread = recycled(meanlog, "meanlog", count), at_least_zero(sdlog, "sdlog", count)
        return c_exp(_shifted_and_scaled(self._normals, count, centre, spread))

    def rbeta(self, n: int, shape1: ArrayLike, shape2: ArrayLike) -> Floats:
        """Draw beta numbers. R: ``rbeta``.

        Parameters
        ----------
        n : int
        shape1, shape2 : float or array of shape (m,)
            Above 0. Recycled to length `n`.

        Returns
        -------
        ndarray of shape (n,)

        Examples
        --------
        >>> bdt.RRandom(1).rbeta(3, 2, 5).round(4).tolist()
        [0.1755, 0.3243, 0.1456]
        """
        count = draw_count(n, "n")
        shapes = above_zero(shape1, "shape1", count), above_zero(shape2, "shape2", count)
        return draw(self._stream, count, beta_sampler, *shapes)

    def rbinom(self, n: int, size: ArrayLike, prob: ArrayLike) -> Integers:
        """Draw counts of successes. R: ``rbinom``.

        Parameters
        ----------
        n : int
        size, prob : float or array of shape (m,)
            Recycled to length `n`.

        Returns
        -------
        ndarray of shape (n,)

        Examples
        --------
        >>> bdt.RRandom(1).rbinom(3, 10, 0.5).tolist()
        [4, 4, 5]
        """
        count = draw_count(n, "n")
        trials, chances = at_least_zero(size, "size", count), at_least_zero(prob, "prob", count)
        if (trials % 1).any() or np.any(trials >= MOST_DRAWS) or np.any(chances > 1):
            raise BdtError(f"`size` must be a whole number below {MOST_DRAWS:,}, and `prob` at most 1.")
        return binomials(self._stream, count, trials, chances).astype(np.intp)

    def rpois(self, n: int, lambda_: ArrayLike) -> Integers:
        """Draw Poisson counts. R: ``rpois``.

        Parameters
        ----------
        n : int
        lambda_ : float or array of shape (m,)
            Means, from 0 to 1e18. Recycled to length `n`.

        Returns
        -------
        ndarray of shape (n,)

        Examples
        --------
        >>> rng = bdt.RRandom(1)
        >>> rng.rpois(5, 3).tolist(), rng.rpois(5, 40).tolist()
        ([2, 2, 3, 5, 2], [48, 42, 30, 43, 44])
        """
        count = draw_count(n, "n")
        means = at_least_zero(lambda_, "lambda_", count)
        if means.max() > LARGEST_MEAN:
            raise BdtError(f"`lambda_` is past {LARGEST_MEAN:g}, where counts outgrow integers. Use rnorm.")
        return poissons(self._stream, count, means).astype(np.intp)

    def rexp(self, n: int, rate: ArrayLike = 1) -> Floats:
        """Draw exponential numbers. R: ``rexp``.

        Parameters
        ----------
        n : int
        rate : float or array of shape (m,)
            Recycled to length `n`.

        Returns
        -------
        ndarray of shape (n,)

        Examples
        --------
        >>> bdt.RRandom(1).rexp(3).round(4).tolist()
        [0.7552, 1.1816, 0.1457]
        """
        count = draw_count(n, "n")
        return 1 / above_zero(rate, "rate", count) * draw(self._stream, count, Exponential)

    def rgamma(
        self, n: int, shape: ArrayLike, rate: ArrayLike = 1, *, scale: ArrayLike | None = None
    ) -> Floats:
        """Draw gamma numbers. R: ``rgamma``.

        Parameters
        ----------
        n : int
        shape, rate, scale : float or array of shape (m,)
            Recycled to length `n`. Give `rate`, or its reciprocal `scale`.

        Returns
        -------
        ndarray of shape (n,)

        Examples
        --------
        >>> bdt.RRandom(1).rgamma(3, 2).round(4).tolist()
        [0.8309, 3.5708, 3.4632]
        """
        count = draw_count(n, "n")
        if scale is not None and np.any(np.asarray(rate) != 1):
            raise BdtError("Give `rate` or `scale`, not both.")
        scales = (
            1 / above_zero(rate, "rate", count) if scale is None else at_least_zero(scale, "scale", count)
        )
        return gammas(self._stream, count, at_least_zero(shape, "shape", count), scales)

    def rchisq(self, n: int, df: ArrayLike) -> Floats:
        """Draw chi-squared numbers. R: ``rchisq``.

        Parameters
        ----------
        n : int
        df : float or array of shape (m,)
            Recycled to length `n`.

        Returns
        -------
        ndarray of shape (n,)

        Examples
        --------
        >>> bdt.RRandom(1).rchisq(3, 2).round(4).tolist()
        [0.3103, 3.7648, 3.609]
        """
        return self.rgamma(n, at_least_zero(df, "df", draw_count(n, "n")) / 2, scale=2)

    def rt(self, n: int, df: ArrayLike) -> Floats:
        """Draw from Student's t. R: ``rt``.

        Parameters
        ----------
        n : int
        df : float or array of shape (m,)
            Recycled to length `n`.

        Returns
        -------
        ndarray of shape (n,)

        Examples
        --------
        >>> bdt.RRandom(1).rt(3, 5).round(4).tolist()
        [-0.6577, -0.5973, 0.5189]
        """
        count = draw_count(n, "n")
        return draw(self._stream, count, StudentT, above_zero(df, "df", count))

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

        Examples
        --------
        >>> bdt.RRandom(1).sample(10, 3).tolist()
        [9, 4, 7]
        """
        if not isinstance(replace, int | np.bool_):
            raise BdtError("`replace` must be True or False. Give weights as prob=.")
        population, items_at = population_of(x)
        count = draw_count(population if size is None else size, "size")
        if count > population and not (replace and population):
            raise BdtError(
                f"`size` is {count}, but `x` has {population} items. Draw fewer, or use replace=True."
            )
        if prob is None:
            return items_at(unweighted(self._stream, population, count, replace))
        weights = checks.vector(prob, "prob", population)
        needed = 1 if replace else max(count, 1)
        if np.any(weights < 0) or np.count_nonzero(weights) < needed:
            raise BdtError(f"`prob` must have no negative weight, and at least {needed} above zero.")
        return items_at(weighted(self._stream, weights, count, replace))

    def _normals(self, count: int) -> Floats:
        normals = np.empty(count)
        for start in range(0, count, _NORMALS_PER_BLOCK):
            block = normals[start : start + _NORMALS_PER_BLOCK]
            pairs = self._stream.uniforms(2 * len(block))
            block[:] = refined(pairs[0::2], pairs[1::2], bits=27)

        def invert(rows: slice) -> None:
            normals[rows] = normal_quantile(normals[rows])

        for_each_block(invert, count, width=2)
        return normals


def checked_rng(rng: object) -> RRandom:
    """Refuse a seed or a numpy generator in the place of R's stream."""
    if not isinstance(rng, RRandom):
        raise BdtError("`rng` must be a bdt.RRandom. For R's set.seed(1), pass rng=bdt.RRandom(1).")
    return rng


def _shifted_and_scaled(unit: Callable[[int], Floats], count: int, shift: Floats, scale: Floats) -> Floats:
    if scale.all():
        values = unit(count)
    else:
        values, varies = np.zeros(count), np.broadcast_to(scale != 0, count)
        values[varies] = unit(int(varies.sum()))
    values *= scale
    values += shift
    return values
