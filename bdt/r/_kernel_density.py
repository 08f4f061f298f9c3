"""Estimate a density in one dimension with a Gaussian kernel, as R's `density` does."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bdt._data import Floats, as_pandas, checks, read_only, row_blocks
from bdt._errors import BdtError
from bdt.r._bandwidth import scott, sheather_jones, silverman

_RULES = {"nrd0": silverman, "nrd": scott, "SJ": sheather_jones}
_FEWEST_NODES, _MOST_POINTS = 512, 2**24
_MARGIN = 4  # bandwidths, by which the working grid overhangs the one that is returned


@dataclass(frozen=True, eq=False)
class KernelDensity:
    """This is a density along a line. R: the list that ``density`` returns.

    Attributes
    ----------
    x, y : ndarray of shape (points,)
        Equally spaced points, and the density at each.
    bw : float
        The kernel's standard deviation.
    n : int
        How many values there were, not counting missing ones.
    """

    x: Floats
    y: Floats
    bw: float
    n: int

    def __post_init__(self) -> None:
        for name in ("x", "y"):
            object.__setattr__(self, name, read_only(getattr(self, name)))


def density(
    x: ArrayLike,
    bw: float | Literal["nrd0", "nrd", "SJ"] = "nrd0",
    *,
    adjust: float = 1,
    n: int = 512,
    from_: float | None = None,
    to: float | None = None,
    cut: float = 3,
    na_rm: bool = False,
) -> KernelDensity:
    """Estimate a density with a normal kernel. R: ``stats::density``, from R 4.4 on.

    As in R, the values are spread over a grid, smoothed by Fourier transform and interpolated. So this is
    close to the exact sum of kernels but not equal to it, and below 1e-16 of the peak it is rounding noise.

    Parameters
    ----------
    x : array of shape (values,)
        A matrix is taken as one vector. An infinite value keeps its share of the mass off the line.
    bw : float or {"nrd0", "nrd", "SJ"}
        The kernel's standard deviation, or the rule for it: Silverman's, Scott's, or Sheather and Jones's.
    adjust : float
        Multiplies the bandwidth.
    n : int
        The number of points, at most 2**24.
    from_, to : float, optional
        The first and last points. By default, `cut` bandwidths beyond the data.
    cut : float
    na_rm : bool
        Drop missing values, which are otherwise an error.

    Returns
    -------
    KernelDensity

    Examples
    --------
    >>> import bdt
    >>> estimate = bdt.density(bdt.iris()["Sepal.Length"])
    >>> print(f"{estimate.bw:.6f} {estimate.x[199]:.6f} {estimate.y[199]:.6f}")
    0.273583 5.520461 0.389182
    """
    values, count = _finite_values(x, na_rm)
    sd = checks.number(adjust, "adjust") * _bandwidth(values, bw)
    if not 0 < sd < math.inf:
        raise BdtError(f"`bw` times `adjust` must be positive and finite, but is {sd:g}.")
    points = math.ceil(checks.number(n, "n"))
    if not 1 <= points <= _MOST_POINTS:
        raise BdtError(f"`n` must be from 1 to {_MOST_POINTS:,}, but is {points:,}.")
    first, last = _limits(values, from_, to, cut, sd)

    size = max(_FEWEST_NODES, 1 << (points - 1).bit_length())
    low, high = first - _MARGIN * sd, last + _MARGIN * sd
    if not 0 < (step := (high - low) / (size - 1)) < math.inf:
        raise BdtError(f"A bandwidth of {sd:g} gives no usable grid around {first:g}. Centre or rescale `x`.")
    heights = _smoothed(_binned(values, low, step, size) / count, step / sd) / sd
    grid = np.linspace(first, last, points)
    return KernelDensity(grid, _interpolated(np.linspace(low, high, size), heights, grid), sd, count)


def _finite_values(x: ArrayLike, na_rm: bool) -> tuple[Floats, int]:
    """Return the finite values, and a count of them together with the infinite ones."""
    if not isinstance(na_rm, int | np.bool_):
        raise BdtError("`na_rm` must be True or False.")
    if isinstance(table := as_pandas(x), pd.DataFrame):
        raise BdtError("`x` is a table. Give one of its columns.")
    values = checks.floats(table, "x").ravel()
    if (table.dtype if isinstance(table, pd.Series) else np.asarray(table).dtype).kind == "b":
        raise BdtError("`x` must hold numbers, not True and False. Convert it with .astype(float).")
    if not len(values):
        raise BdtError("`x` is empty. Give at least one value.")
    if (is_finite := np.isfinite(values)).all():
        return values, len(values)
    missing = int(np.isnan(values).sum())
    if missing and not na_rm:
        raise BdtError(f"`x` is missing {missing:,} of its values. Use na_rm=True to drop them.")
    if missing == len(values):
        raise BdtError("`x` has only missing values. Give at least one number.")
    return values[is_finite], len(values) - missing


def _bandwidth(values: Floats, bw: float | str) -> float:
    if not isinstance(bw, str):
        return checks.number(bw, "bw")
    # R takes these names in either case.
    name = next((name for name in _RULES if name.lower() == bw.lower()), bw)
    rule = _RULES[checks.one_of(name, "bw", _RULES)]
    if len(values) < 2:
        raise BdtError("`x` needs at least two finite values to choose a bandwidth. Give `bw` a number.")
    with np.errstate(over="ignore"):
        return rule(values)


def _limits(
    values: Floats, from_: float | None, to: float | None, cut: float, sd: float
) -> tuple[float, float]:
    if not len(values) and (from_ is None or to is None):
        raise BdtError("`x` has no finite values to lay a grid over. Give `from_` and `to`.")
    beyond = checks.number(cut, "cut") * sd
    first = float(values.min()) - beyond if from_ is None else checks.number(from_, "from_")
    last = float(values.max()) + beyond if to is None else checks.number(to, "to")
    # R runs backwards too, but has only NA for the points that its working grid then misses.
    if last < first - _MARGIN * sd:
        raise BdtError(f"The grid would run backwards, from {first:g} to {last:g}. Put `from_` below `to`.")
    return first, last


def _binned(values: Floats, low: float, step: float, size: int) -> Floats:
    """Share each value between the nodes on either side of it. Spare nodes take what falls off the ends."""
    masses = np.zeros(size + 3)
    for rows in row_blocks(len(values), width=4):
        with np.errstate(over="ignore"):
            position = ((values[rows] - low) / step).clip(-1, size)
        left = np.floor(position)
        nodes = left.astype(np.intp) + 1
        position -= left
        np.add.at(masses, nodes, 1 - position)
        np.add.at(masses[1:], nodes, position)
    return masses[1:-2]


def _smoothed(masses: Floats, step: float) -> Floats:
    """Convolve with the standard normal. On a circle of twice the length, the two ends do not meet."""
    size = len(masses)
    lags = np.minimum((size - np.abs(np.arange(-size, size))) * min(step, 40), 40)
    kernel = np.exp(-0.5 * lags * lags) / math.sqrt(2 * math.pi)
    return np.maximum(np.fft.irfft(np.fft.rfft(masses, 2 * size) * np.fft.rfft(kernel))[:size], 0)


def _interpolated(nodes: Floats, heights: Floats, points: Floats) -> Floats:
    """Interpolate linearly.

    Far from the origin, neighbouring nodes may round to one number. R then takes their mean height.
    """
    if not np.diff(nodes).all():
        nodes, groups = np.unique(nodes, return_inverse=True)
        heights = np.bincount(groups, heights) / np.bincount(groups)
    return np.interp(points, nodes, heights)
