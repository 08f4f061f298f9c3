"""Estimate a density in two dimensions with a Gaussian kernel, as MASS does."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bdt._data import Floats, checks, map_in_order, row_blocks
from bdt._errors import BdtError
from bdt.r._bandwidth import interquartile_range
from bdt.r._density import Density, grid_shape

# Beyond this many standard deviations, the kernel underflows to exactly zero.
_REACH = 38.7


def bandwidth_nrd(x: ArrayLike) -> float:
    """Choose a bandwidth by the normal reference rule. R: ``MASS::bandwidth.nrd``.

    It is 4 · 1.06 · min(sd, IQR / 1.34) · n^(-1/5): four times the kernel's standard deviation.

    Parameters
    ----------
    x : array of shape (n,)
        At least two values.

    Returns
    -------
    float
        0 if the quartiles are equal, as in R.

    Examples
    --------
    >>> round(bdt.bandwidth_nrd(bdt.iris()["Sepal.Length"]), 4)
    1.2889
    """
    return _reference_bandwidth(checks.vector(x, "x"), "x")


def kde2d(
    x: ArrayLike, y: ArrayLike, h: ArrayLike | None = None, n: ArrayLike = 25, lims: ArrayLike | None = None
) -> Density:
    """Estimate a density with an axis-aligned normal kernel. R: ``MASS::kde2d``.

    Parameters
    ----------
    x, y : array of shape (points,)
    h : float or (float, float), optional
        Bandwidths; the kernel's standard deviation is h / 4. By default, `bandwidth_nrd` of each.
    n : int or (int, int)
        Grid points on each axis: at most 10,000 a side and 25 million in all.
    lims : (xlo, xhi, ylo, yhi), optional
        By default, the range of the data. Points outside still count.

    Returns
    -------
    Density

    Examples
    --------
    >>> iris = bdt.iris()
    >>> bdt.kde2d(iris["Sepal.Length"], iris["Sepal.Width"], n=50).z.shape
    (50, 50)
    """
    xs = checks.vector(x, "x")
    ys = checks.vector(y, "y", len(xs))
    nx, ny = grid_shape(np.ceil(checks.pair(n, "n")), "n")
    limits = [xs.min(), xs.max(), ys.min(), ys.max()] if lims is None else checks.vector(lims, "lims", 4)
    bandwidths = [_usable_bandwidth(xs, "x"), _usable_bandwidth(ys, "y")] if h is None else h
    sd_x, sd_y = checks.pair(bandwidths, "h") / 4
    if min(sd_x, sd_y) <= 0:
        raise BdtError("`h` must be positive. Leave it out to use bandwidth_nrd.")
    grid_x, grid_y = np.linspace(limits[0], limits[1], nx), np.linspace(limits[2], limits[3], ny)

    # Neighbours are taken together, so that each block reaches only a part of the grid.
    order = np.argsort(_strips(xs, 16) * 256 + _strips(ys, 256), kind="stable")

    def kernel_sums(rows: slice) -> tuple[tuple[slice, slice], Floats]:
        across, kernel_x = _kernel(grid_x, xs[order[rows]], sd_x)
        up, kernel_y = _kernel(grid_y, ys[order[rows]], sd_y)
        return (across, up), kernel_x @ kernel_y.T

    total = np.zeros((nx, ny))
    for cells, sums in map_in_order(kernel_sums, row_blocks(len(xs), (nx + ny) // 4)):
        total[cells] += sums
    return Density(grid_x, grid_y, total / (2 * np.pi * len(xs) * sd_x * sd_y))


def _strips(values: Floats, count: int) -> NDArray[np.int16]:
    return np.asarray((values - values.min()) / (np.ptp(values) or 1) * (count - 1), dtype=np.int16)


def _kernel(grid: Floats, points: Floats, sd: float) -> tuple[slice, Floats]:
    """Return the part of the grid that these points reach, and their unscaled kernels on it."""
    near = np.flatnonzero((grid >= points.min() - _REACH * sd) & (grid <= points.max() + _REACH * sd))
    reached = slice(near[0], near[-1] + 1) if near.size else slice(0)
    values = np.subtract.outer(grid[reached], points)
    with np.errstate(over="ignore"):
        values *= np.sqrt(0.5) / sd
        values *= values
    return reached, np.exp(np.negative(values, out=values), out=values)


def _reference_bandwidth(values: Floats, name: str) -> float:
    if len(values) < 2:
        raise BdtError(f"`{name}` needs at least two values to choose a bandwidth. Give kde2d its `h`.")
    spread = min(values.std(ddof=1), interquartile_range(values) / 1.34)
    return float(4 * 1.06 * spread * len(values) ** -0.2)


def _usable_bandwidth(values: Floats, name: str) -> float:
    bandwidth = _reference_bandwidth(values, name)
    if bandwidth == 0:
        raise BdtError(
            f"`{name}` has a bandwidth of zero, because the middle half of its values are tied. "
            "Give `h` yourself: four times the kernel's standard deviation."
        )
    return bandwidth
