"""Choose the standard deviation of `density`'s kernel, by R's rules."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from bdt._data import Floats
from bdt._errors import BdtError
from bdt.r._elementwise import series
from bdt.r._root import brent_root

_BINS = 1000
_REACH = 15  # bandwidths, past which a pair adds less than rounding does
_MOST_WIDENINGS = 99
_ADVICE = 'Use bw="nrd0", or give `bw` a number.'


def silverman(x: Floats) -> float:
    """Return Silverman's rule of thumb. R: ``bw.nrd0``.

    Where the spread is zero, it falls back on anything that is not.
    """
    spread = _spread(x, 1.34) or _sd(x) or abs(float(x[0])) or 1.0
    return 0.9 * spread * math.pow(len(x), -0.2)


def scott(x: Floats) -> float:
    """Return Scott's rule of thumb. R: ``bw.nrd``."""
    return 1.06 * _usable_spread(x, 1.34) * math.pow(len(x), -0.2)


def sheather_jones(x: Floats) -> float:
    """Solve the equation of Sheather and Jones (1991), JRSS B 53, 683-690. R: ``bw.SJ``."""
    n, spread = len(x), _usable_spread(x, 1.349)
    distances, pairs = _binned_distances(x)
    distances /= spread

    def roughness(h: float, hermite: tuple[int, ...]) -> float:
        """Estimate the integral of a squared derivative of the density, with the bandwidth h."""
        z2 = (distances[: distances.searchsorted(_REACH * h)] / h) ** 2
        total = float((pairs[: len(z2)] * np.exp(-0.5 * z2) * (series(hermite[:-1], z2) + hermite[-1])).sum())
        return total / (n * (n - 1) * h ** (2 * len(hermite) - 1) * math.sqrt(2 * math.pi))

    second, third = (1, -6, 3), (-1, 15, -45, 15)
    ratio = roughness(1.24 * n ** (-1 / 7), second) / roughness(1.23 * n ** (-1 / 9), third)

    @cache
    def excess(h: float) -> float:
        pilot = 1.357 * math.pow(ratio, 1 / 7) * math.pow(h, 5 / 7)
        return math.pow(2 * math.sqrt(math.pi) * n * roughness(pilot, second), -0.2) - h

    upper = 1.144 * n**-0.2
    lower, upper = _widened(excess, 0.1 * upper, upper)
    return spread * brent_root(excess, lower, upper, tolerance=0.1 * lower)


def interquartile_range(values: Floats) -> float:
    ordered = np.sort(values)
    return _quantile(ordered, 0.75) - _quantile(ordered, 0.25)


def _quantile(ordered: Floats, share: float) -> float:
    """Return numpy's default quantile, but rounded as R rounds it, which shows far from the origin."""
    below, weight = divmod((len(ordered) - 1) * share, 1)
    low, high = ordered[int(below) : int(below) + 2]
    return float(low if low == high else (1 - weight) * low + weight * high)


def _sd(x: Floats) -> float:
    # The mean of equal values need not equal them, which would leave a spread of rounding error.
    return float(x.std(ddof=1)) if x.min() < x.max() else 0.0


def _spread(x: Floats, normal_range: float) -> float:
    return min(_sd(x), interquartile_range(x) / normal_range)


def _usable_spread(x: Floats, normal_range: float) -> float:
    if spread := _spread(x, normal_range):
        return spread
    raise BdtError(f"`x` has a bandwidth of zero, because the middle half of its values are tied. {_ADVICE}")


def _binned_distances(x: Floats) -> tuple[Floats, Floats]:
    """Return distances, and the number of ordered pairs at each.

    As in R, the bin around zero is twice as wide.
    """
    width = float(np.ptp(x)) * 1.01 / _BINS
    if not 0 < width < math.inf:
        raise BdtError('The range of `x` is past what bw="SJ" can cut into bins. Centre or rescale it.')
    # R counts its bins from zero, unless the sample is small and that count would outgrow 32 bits.
    origin = x.min() if len(x) <= _BINS / 2 and np.abs(x).max() / width > 2**31 - 1 else 0
    bins = np.trunc((x - origin) / width)
    counts = np.bincount((bins - bins.min()).astype(np.intp))
    # The counts' autocorrelation, on a circle of over twice their length.
    pairs = np.rint(np.fft.irfft(np.abs(np.fft.rfft(counts, 2048)) ** 2)[: len(counts)])
    pairs[1:] *= 2
    return width * np.arange(len(pairs), dtype=np.float64), pairs


def _widened(excess: Callable[[float], float], lower: float, upper: float) -> tuple[float, float]:
    """Move each end out in turn, until a root lies between them."""
    for turn in range(_MOST_WIDENINGS + 1):
        if excess(lower) * excess(upper) <= 0:
            return lower, upper
        lower, upper = (lower / 1.2, upper) if turn % 2 else (lower, upper * 1.2)
    raise BdtError(f'bw="SJ" finds no bandwidth for `x`. {_ADVICE}')
