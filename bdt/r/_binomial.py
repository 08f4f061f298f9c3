"""Draw binomial variates, after Kachitvichyanukul and Schmeiser (1988).

The paper is in Communications of the ACM 31, 216-222.
"""

import math

import numpy as np

from bdt._data import Floats, Mask
from bdt.r._block import Block
from bdt.r._elementwise import Real, log
from bdt.r._inversion import TOO_FAR, Counts, Inversion, inverted
from bdt.r._sampler import Constant, DrawTable, Run, Sampler, draw, retried
from bdt.r._stream import Stream, Uniform, as_uniforms

# Below this mean of the rarer outcome, one uniform is inverted.
SMALL_MEAN = 30


def binomials(stream: Stream, count: int, size: Floats, prob: Floats) -> Floats:
    """Draw `count` binomials. The rarer outcome is the one that is counted."""
    p = np.minimum(prob, 1 - prob)
    mean = size * p
    if len(mean) > 1 and mean.min() > 0 and mean.max() < SMALL_MEAN:
        counts = inverted(stream, count, _walk, size, p)
    else:
        counts = draw(stream, count, _binomial, size, p)
    return np.subtract(size, counts, out=counts, where=prob > 0.5) if prob.max() > 0.5 else counts


def _binomial(n: float, p: float) -> Sampler:
    return Constant(0.0) if n * p == 0 else _SmallMean(n, p) if n * p < SMALL_MEAN else _Btpe(n, p)


def _chance_of_none(n: Real, p: Real) -> Real:
    """Return (1 - p)ⁿ by repeated squaring. R's draws show that rounding, from sizes of about a million."""
    chance, factor, bits = 1 + 0 * p, 1 - p, int(n) if isinstance(n, float) else n.astype(np.int32)
    for bit in range(int(n if isinstance(n, float) else n.max()).bit_length()):
        is_set = bits >> bit & 1
        chance, factor = chance * (factor * is_set + (1 - is_set)), factor * factor
    return chance


def _walk(u: Floats, n: Real, p: Real) -> Counts:
    odds, chance = p / (1 - p), _chance_of_none(n, p)
    scaled_odds, counts, going = odds * (n + 1), np.zeros(len(u), dtype=np.uint8), u >= chance
    for count in range(1, TOO_FAR + 1):
        if not np.count_nonzero(going):
            break
        counts += going
        u, chance = u - chance, chance * (scaled_odds / count - odds)
        going &= u >= chance
    return counts


class _SmallMean(Inversion):
    def __init__(self, n: float, p: float) -> None:
        self.n, self.p, self.odds, self.first = n, p, p / (1 - p), _chance_of_none(n, p)

    def one(self, uniform: Uniform) -> float:
        odds, scaled_odds = self.odds, self.odds * (self.n + 1)
        while True:
            u, chance = uniform(), self.first
            for count in range(TOO_FAR):
                if u < chance:
                    return count
                u, chance = u - chance, chance * (scaled_odds / (count + 1) - odds)

    def walk(self, u: Floats) -> Counts:
        return _walk(u, self.n, self.p)


class _Btpe(Sampler):
    """This is algorithm BTPE, with the paper's letters.

    It draws by rejection from a triangle, two parallelograms and two exponential tails.
    """

    appetite, few = 3.2, 300

    def __init__(self, n: float, p: float) -> None:
        self.n, self.p, q = n, p, 1 - p
        peak, self.variance = n * p + p, n * p * q
        self.mode, self.p1 = int(peak), int(2.195 * math.sqrt(self.variance) - 4.6 * q) + 0.5
        self.middle, self.c = self.mode + 0.5, 0.134 + 20.5 / (15.3 + self.mode)
        self.left, self.right = left, right = self.middle - self.p1, self.middle + self.p1
        a, b = (peak - left) / (peak - left * p), (right - peak) / (right * q)
        self.left_rate, self.right_rate = a * (1 + a / 2), b * (1 + b / 2)
        self.p2 = self.p1 * (1 + self.c + self.c)
        self.p3 = self.p2 + self.c / self.left_rate
        self.p4 = self.p3 + self.c / self.right_rate

    def one(self, uniform: Uniform) -> float:
        while True:
            u, v = uniform() * self.p4, uniform()
            if u <= self.p1:
                return int(self._triangle(u, v))
            x, v = (self._sides if u <= self.p2 else self._left if u <= self.p3 else self._right)(u, v)
            if 0 < v <= 1 and 0 <= (y := int(x)) <= self.n and self._is_under(y, v):
                return y

    def table(self, block: Block) -> DrawTable:
        u = as_uniforms(block.words)
        y, accepted = self._attempts(u[:-1], u[1:])
        return retried(DrawTable(np.full(len(y), 2), y.take), np.flatnonzero(~accepted))

    def run(self, block: Block) -> Run:
        """Draw from a block. Every attempt takes two uniforms, so there is no chain to follow."""
        y, accepted = self._attempts(as_uniforms(block.words[:-1:2]), as_uniforms(block.words[1::2]))
        at = np.flatnonzero(accepted)
        return Run(2 * at + 2, lambda: y.take(at))

    def _is_under(self, y: int, v: float) -> bool:
        if self._is_near(y):
            return v <= self._ratio(y)
        height, (normal, margin) = math.log(v), self._squeeze(y)
        return height <= (normal if abs(height - normal) > margin else self._log_ratio(y))

    def _are_under(self, y: Floats, v: Floats) -> Mask:
        under, is_near = np.empty(len(y), dtype=np.bool_), self._is_near(y)
        if (near := np.flatnonzero(is_near)).size:
            counts = y[near].astype(np.intp)
            least = int(counts.min())
            ratios = np.array([self._ratio(count) for count in range(least, counts.max() + 1)])
            under[near] = v[near] <= ratios[counts - least]
        if (far := np.flatnonzero(np.logical_not(is_near))).size:
            height, (bound, margin) = log(v[far]), self._squeeze(y[far])
            close = np.flatnonzero(abs(height - bound) <= margin)
            bound[close] = self._log_ratio(y[far[close]])
            under[far] = height <= bound
        return under

    def _attempts(self, u: Floats, v: Floats) -> tuple[Floats, Mask]:
        u, v = u * self.p4, v.copy()
        x, accepted = self._triangle(u, v), u <= self.p1
        for region, low, high in (
            (self._sides, self.p1, self.p2),
            (self._left, self.p2, self.p3),
            (self._right, self.p3, self.p4),
        ):
            at = np.flatnonzero((low < u) & (u <= high))
            x[at], v[at] = region(u[at], v[at])
        y = np.trunc(x)
        at = np.flatnonzero(~accepted & (v > 0) & (v <= 1) & (y >= 0) & (y <= self.n))
        accepted[at] = self._are_under(y[at], v[at])
        return y, accepted

    def _triangle(self, u: Real, v: Real) -> Real:
        return self.middle - self.p1 * v + u

    def _sides(self, u: Real, v: Real) -> tuple[Real, Real]:
        """Return a candidate from the parallelograms, and the height that must lie under the distribution."""
        x = self.left + (u - self.p1) / self.c
        return x, v * self.c + 1 - abs(self.middle - x) / self.p1

    def _left(self, u: Real, v: Real) -> tuple[Real, Real]:
        return self.left + log(v) / self.left_rate, v * (u - self.p2) * self.left_rate

    def _right(self, u: Real, v: Real) -> tuple[Real, Real]:
        return self.right - log(v) / self.right_rate, v * (u - self.p3) * self.right_rate

    def _is_near(self, y: Real) -> bool | Mask:
        k = abs(y - self.mode)
        return (k <= 20) | (k >= self.variance / 2 - 1)

    def _ratio(self, y: int) -> float:
        """Return the chance of y over that of the mode."""
        odds, ratio = self.p / (1 - self.p), 1.0
        scaled_odds = odds * (self.n + 1)
        for i in range(min(y, self.mode) + 1, max(y, self.mode) + 1):
            ratio *= scaled_odds / i - odds
        return ratio if y >= self.mode else 1 / ratio

    def _squeeze(self, y: Real) -> tuple[Real, Real]:
        """Return the normal approximation to the log of the ratio, and the most that it can be out by."""
        k, variance = abs(y - self.mode), self.variance
        # R's draws are as if -k² wrapped round in 32 bits, which shows from sizes of about 1e9.
        normal = (2**32 * ((k * k + 2**31 - 1) // 2**32) - k * k) / (2 * variance)
        return normal, (k / variance) * ((k * (k / 3 + 0.625) + 1 / 6) / variance + 0.5)

    def _log_ratio(self, y: Real) -> Real:
        n, p, mode = self.n, self.p, self.mode
        x1, f1, z, w = y + 1, mode + 1, n + 1 - mode, n - y + 1
        bound = self.middle * log(f1 / x1) + (n - mode + 0.5) * log(z / w)
        bound += (y - mode) * log(w * p / (x1 * (1 - p)))
        return bound + (_stirling(f1) + _stirling(z) + _stirling(x1) + _stirling(w))


def _stirling(x: Real) -> Real:
    square = x * x
    return (13860 - (462 - (132 - (99 - 140 / square) / square) / square) / square) / x / 166320
