"""Draw Poisson variates, after Ahrens and Dieter (1982).

The paper is in ACM Transactions on Mathematical Software 8, 163-179.
"""

import math

import numpy as np

from bdt._data import Floats
from bdt.r._elementwise import Real, c_exp, either, exp, floor, log, log_factorial, series, sqrt
from bdt.r._inversion import Counts, Inversion, inverted
from bdt.r._modified_normal import ModifiedNormal
from bdt.r._sampler import Constant, Sampler, draw
from bdt.r._stream import Stream, Uniform

LARGEST_MEAN = 1e18
# Below this mean, one uniform is inverted. The paper starts afresh past a count of 35, but no 32-bit uniform
# reaches so far.
_SMALL_MEAN = 10
# The paper's series for (log(1 + v) - v) / v² + 1/2, highest power first.
_A = (0.125006, -0.1384794, 0.1421878, -0.1661269, 0.2000118, -0.2500068, 0.3333333)


def poissons(stream: Stream, count: int, mean: Floats) -> Floats:
    if len(mean) > Inversion.few and mean.min() > 0 and mean.max() < _SMALL_MEAN:
        return inverted(stream, count, _walk, mean)
    return draw(stream, count, _poisson, mean)


def _poisson(mu: float) -> Sampler:
    return Constant(0.0) if mu == 0 else _SmallMean(mu) if mu < _SMALL_MEAN else _LargeMean(mu)


def _walk(u: Floats, mu: Real) -> Counts:
    total = chance = c_exp(-mu)
    counts, count = np.zeros(len(u), dtype=np.uint8), 0
    while np.count_nonzero(going := u > total):
        counts += going
        count += 1
        chance = chance * (mu / count)
        total = total + chance
    return counts


class _SmallMean(Inversion):
    def __init__(self, mu: float) -> None:
        self.mu = mu

    def one(self, uniform: Uniform) -> float:
        u, count, mu = uniform(), 0, self.mu
        total = chance = math.exp(-mu)
        while u > total:
            count += 1
            chance *= mu / count
            total += chance
        return count

    def walk(self, u: Floats) -> Counts:
        return _walk(u, self.mu)


class _LargeMean(ModifiedNormal):
    """This is algorithm PD, with the paper's letters. A candidate is a count, k."""

    appetite = 2.8
    lowest, b, sigma, least_t = 0.0, 1.8, 1.0, -0.6744

    def __init__(self, mu: float) -> None:
        self.mu, self.s, self.d, self.sure = mu, math.sqrt(mu), 6 * mu * mu, (mu - 1.1484) // 1

    def _candidate(self, t: Real) -> Real:
        return floor(self.mu + self.s * t)

    def _squeeze(self, k: Real) -> Real:
        gap = self.mu - k
        return gap * gap * gap / self.d

    def _loss(self, k: Real) -> Real:
        return 1 - self._poisson(k) / self._normal(k)

    def _height(self, k: Real, e: Real) -> Real:
        return (self._poisson(k) - self._normal(k)) * exp(e) * self.mu / 0.1069

    def _poisson(self, k: Real) -> Real:
        """Return the Poisson probability of k."""
        return either(k < 10, self._by_factorial, self._by_stirling, k)

    def _by_factorial(self, k: Real) -> Real:
        return exp(k * math.log(self.mu) - self.mu - log_factorial(k))

    def _by_stirling(self, k: Real) -> Real:
        delta, v = 1 / 12 / k, (self.mu - k) / k
        bend = either(abs(v) <= 0.25, lambda v: v * v * (series(_A, v) - 0.5), lambda v: log(1 + v) - v, v)
        return exp(k * bend - (delta - 4.8 * delta * delta * delta)) / sqrt(2 * math.pi * k)

    def _normal(self, k: Real) -> Real:
        """Return the chance that the normal is rounded down to k."""
        b1 = 1 / 24 / self.mu
        b2 = 0.3 * b1 * b1
        c3 = b1 * b2 / 7
        c2, c1, c0 = b2 - 15 * c3, b1 - 6 * b2 + 45 * c3, 1 - b1 + 3 * b2 - 15 * c3
        x = (k - self.mu + 0.5) / self.s
        return exp(-0.5 * x * x) * (series((c3, c2, c1), x * x) + c0) / math.sqrt(2 * math.pi * self.mu)
