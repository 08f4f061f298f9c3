"""Draw beta variates, by algorithms BB and BC of Cheng (1978), Communications of the ACM 21, 317-322.

Each attempt takes two uniforms. The first proposes the log odds v of the variate, and both decide whether it
is accepted. The names and the constants are the paper's, with its digits.
"""

import sys
from abc import abstractmethod
from math import sqrt
from typing import Any

import numpy as np

from bdt._data import Floats, Integers
from bdt.r._block import Block
from bdt.r._elementwise import Real, c_exp, c_log, either, log
from bdt.r._sampler import DrawTable, Sampler, retried
from bdt.r._stream import Uniform

_LOG_4 = 1.3862944
_ONE_PLUS_LOG_5 = 2.609438
_LARGEST = sys.float_info.max


class _Cheng(Sampler):
    """This draws for the shapes `a` and `b`. If `is_mirrored`, those were given the other way round."""

    appetite = 2.6

    def __init__(self, a: float, b: float, beta: float, is_mirrored: bool) -> None:
        self.a, self.b, self.alpha, self.beta, self.is_mirrored = a, b, a + b, beta, is_mirrored

    @abstractmethod
    def accepts(self, u1: Real, u2: Real, v: Real, w: Real) -> Any: ...

    def proposal(self, u1: Real) -> tuple[Real, Real]:
        """Return the paper's v and w. A w that would overflow is held at the largest double."""
        v = self.beta * c_log(u1 / (1 - u1))
        w = self.a * c_exp(v)
        return v, either(w <= _LARGEST, lambda w: w, lambda w: _LARGEST + 0 * v, w)

    def variate(self, w: Real) -> Real:
        return (self.b if self.is_mirrored else w) / (self.b + w)

    def one(self, uniform: Uniform) -> float:
        while True:
            u1, u2 = uniform(), uniform()
            v, w = self.proposal(u1)
            if self.accepts(u1, u2, v, w):
                return self.variate(w)

    def table(self, block: Block) -> DrawTable:
        starts = np.arange(len(block))
        u1, u2 = block.at(starts), block.at(starts, 1)
        v, w = self.proposal(u1)

        def values_at(at: Integers) -> Floats:
            return self.variate(w.take(at))

        attempts = DrawTable(np.full(len(block), 2, np.uint8), values_at)
        return retried(attempts, np.flatnonzero(~self.accepts(u1, u2, v, w)))


class _BothAboveOne(_Cheng):
    """This is algorithm BB, in which `a` is the smaller shape."""

    def __init__(self, first: float, second: float) -> None:
        a, b = min(first, second), max(first, second)
        super().__init__(a, b, sqrt((a + b - 2) / (2 * a * b - (a + b))), is_mirrored=first != a)
        self.gamma = a + 1 / self.beta

    def accepts(self, u1: Real, u2: Real, v: Real, w: Real) -> Any:
        z, r = u1 * u1 * u2, self.gamma * v - _LOG_4
        s, t = self.a + r - w, log(z)
        return (
            (s + _ONE_PLUS_LOG_5 >= 5 * z) | (s > t) | (r + self.alpha * log(self.alpha / (self.b + w)) >= t)
        )


class _OneUpToOne(_Cheng):
    """This is algorithm BC, in which `a` is the larger shape."""

    def __init__(self, first: float, second: float) -> None:
        a, b = max(first, second), min(first, second)
        super().__init__(a, b, 1 / b, is_mirrored=first == b)
        delta = 1 + a - b
        self.k1 = delta * (0.0138889 + 0.0416667 * b) / (a * self.beta - 0.777778)
        self.k2 = 0.25 + (0.5 + 0.25 / delta) * b

    def accepts(self, u1: Real, u2: Real, v: Real, w: Real) -> Any:
        is_low, is_high, y = u1 < 0.5, u1 >= 0.5, u1 * u2
        z = u1 * y
        may_pass = (is_low & (0.25 * u2 + z - y < self.k1)) | (is_high & (z < self.k2))
        passes = self.alpha * (log(self.alpha / (self.b + w)) + v) - _LOG_4 >= log(z)
        return (is_high & (z <= 0.25)) | (may_pass & passes)


def beta_sampler(first: float, second: float) -> Sampler:
    """Return the sampler for two shapes above 0."""
    return _BothAboveOne(first, second) if min(first, second) > 1 else _OneUpToOne(first, second)
