"""Bin counts and averaged shifted histograms in two dimensions, as the ash package makes them.

ash does part of its arithmetic in single precision. We round where it does, or else the densities
would agree to seven digits only, and points on a limit would fall in other bins.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bdt._data import Floats, Integers, checks, read_only, row_blocks
from bdt._errors import BdtError, warn
from bdt.r._density import Density, grid_shape

_MARGIN = 0.05
_WIDEST_KERNEL = 10_000
_SINGLE_PRECISION_REMEDY = "ash keeps its limits in single precision: centre or rescale the data first."


@dataclass(frozen=True, eq=False)
class Bins:
    """These are counts on a grid of bins. R: the list that ``ash::bin2`` returns.

    Attributes
    ----------
    nc : ndarray of shape (nx, ny)
        ``nc[i, j]`` counts the points in x bin i and y bin j.
    ab : ndarray of shape (2, 2)
        The limits: rows (xlo, xhi) and (ylo, yhi).
    nskip : int
        How many points fell outside.
    """

    nc: Integers
    ab: Floats
    nskip: int


def bin2(x: ArrayLike, ab: ArrayLike | None = None, nbin: ArrayLike = (20, 20)) -> Bins:
    """Count points in a grid of half-open bins. R: ``ash::bin2``.

    Parameters
    ----------
    x : array of shape (n, 2)
    ab : array of shape (2, 2), optional
        Rows (xlo, xhi) and (ylo, yhi). By default, each range widened by 5% on both sides.
    nbin : int or (int, int)
        At most 10,000 a side and 25 million in all.

    Returns
    -------
    Bins

    Warns
    -----
    BdtWarning
        If points are skipped. R only counts them in `nskip`.

    Examples
    --------
    >>> print(bdt.bin2(bdt.iris().iloc[:, :2]).nc.sum())
    150
    """
    points = checks.finite(x, "x")
    if points.ndim != 2 or points.shape[1] != 2:
        raise BdtError(f"`x` must have two columns, but has shape {points.shape}.")
    nx, ny = grid_shape(checks.pair(nbin, "nbin"), "nbin")
    limits = _widened_ranges(points) if ab is None else _checked_limits(ab)
    with np.errstate(over="ignore"):
        xlo, xhi = limits[0, 0], float(np.float32(limits[0, 1]))
        ylo, yhi = float(np.float32(limits[1, 0])), limits[1, 1]
    # A border of bins on every side catches the points outside.
    cells = np.empty(len(points), dtype=np.intp)
    for rows in row_blocks(len(points), width=8):
        across, up = _bin(points[rows, 0], xlo, xhi, nx), _bin(points[rows, 1], ylo, yhi, ny)
        cells[rows] = across * (ny + 2) + up
    counts = np.bincount(cells, minlength=(nx + 2) * (ny + 2)).reshape(nx + 2, ny + 2)[1:-1, 1:-1]
    skipped = len(points) - int(counts.sum())
    if skipped:
        outside = ((points < limits.min(axis=1)) | (points >= limits.max(axis=1))).any(axis=1).sum()
        remedy = (
            _SINGLE_PRECISION_REMEDY if outside < skipped else "Widen `ab`; its upper limits are excluded."
        )
        warn(f"bin2 skipped {skipped:,} of {len(points):,} points that lie outside its limits. {remedy}")
    return Bins(read_only(counts), read_only(limits), skipped)


def ash2(bins: Bins, m: ArrayLike = (5, 5), kopt: ArrayLike = (2, 2)) -> Density:
    """Smooth bin counts into an averaged shifted histogram. R: ``ash::ash2``.

    The weight at a distance of i < m bins is in proportion to (1 - (i / m)^k1)^k2. Mass that spills over
    the edge of the grid is lost, as in R.

    Parameters
    ----------
    bins : Bins
        From `bin2`.
    m : int or (int, int)
        The kernel's half-width in bins, for x and y: from 1 to 10,000.
    kopt : (int, int)
        The exponents k1 and k2, which both axes share.

    Returns
    -------
    Density
        At the centres of the bins.

    Examples
    --------
    >>> bdt.ash2(bdt.bin2(bdt.iris().iloc[:, :2])).z.shape
    (20, 20)
    """
    if not isinstance(bins, Bins):
        raise BdtError("`bins` must be the result of bin2. Call ash2(bin2(x)).")
    half_widths = [int(width) for width in checks.pair(m, "m")]
    if not 1 <= min(half_widths) <= max(half_widths) <= _WIDEST_KERNEL:
        raise BdtError(f"`m` must be a number of bins from 1 to {_WIDEST_KERNEL:,}.")
    inner, outer = (int(exponent) for exponent in checks.vector(kopt, "kopt", 2))
    if min(inner, outer) < 0:
        raise BdtError("`kopt` must be two exponents of 0 or more, such as (2, 2).")

    with np.errstate(all="ignore"):
        steps = np.diff(bins.ab.astype(np.float32))[:, 0] / np.array(bins.nc.shape, dtype=np.float32)
        span_x, span_y = np.array(half_widths, dtype=np.float32) * steps
        z = bins.nc.astype(np.float32) / (np.float32(max(bins.nc.sum(), 1)) * span_x * span_y)
    if not (np.isfinite(z).all() and np.isfinite(span_x * span_y)):
        raise BdtError(f"The bins of `bins` are too narrow or too wide. {_SINGLE_PRECISION_REMEDY}")
    from scipy.ndimage import convolve1d  # slow to import

    z = z.astype(np.float64)
    for axis, half_width in enumerate(half_widths):
        z = convolve1d(z, _weights(half_width, inner, outer), axis=axis, mode="constant")
    x, y = (
        low + (np.arange(count) + 0.5) * ((high - low) / count)
        for (low, high), count in zip(bins.ab, bins.nc.shape, strict=True)
    )
    return Density(x, y, z)


def _widened_ranges(points: Floats) -> Floats:
    ranges = np.array([(column.min(), column.max()) for column in points.T])
    widths = np.diff(ranges)
    if not widths.all():
        raise BdtError(f"Column {np.argmin(widths) + 1} of `x` is constant, so it has no range. Give `ab`.")
    return np.asarray(ranges + widths * [-_MARGIN, _MARGIN])


def _checked_limits(ab: ArrayLike) -> Floats:
    limits = checks.finite(ab, "ab")
    if limits.shape != (2, 2) or not np.diff(limits).all():
        raise BdtError("`ab` must have the rows (xlo, xhi) and (ylo, yhi), each with two different limits.")
    return limits


def _bin(values: Floats, low: float, high: float, count: int) -> Integers:
    """Return each value's bin. Bins are numbered from 1, and 0 and count + 1 are outside."""
    with np.errstate(all="ignore"):
        position = (values - low) / ((high - low) / count) + 1
    return np.asarray(np.fmin(np.fmax(position, 0), count + 1).astype(np.intp))


def _weights(half_width: int, inner: int, outer: int) -> Floats:
    offsets = np.arange(half_width, dtype=np.float32) / np.float32(half_width)
    raw = _power(1 - _power(offsets, inner), outer)
    raw[0] = 1
    total = np.cumsum(np.concatenate([raw[:1], 2 * raw[1:]]))[-1]
    side = raw.astype(np.float64) * float(np.float32(half_width) / total)
    return np.concatenate([side[:0:-1], side])


def _power(base: NDArray[np.float32], exponent: int) -> NDArray[np.float32]:
    """Raise to a power by repeated squaring, rounding at each step."""
    result = np.ones_like(base)
    while exponent:
        if exponent % 2:
            result = result * base
        base, exponent = base * base, exponent // 2
    return result
