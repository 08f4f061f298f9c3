"""Draw gamma and t variates, by the algorithms of Ahrens and Dieter, with their papers' letters."""

import math
from functools import cached_property
from math import sqrt

import numpy as np

from bdt._data import Floats, Integers
from bdt.r._block import CELL_FIRSTS, CELL_LASTS, Block, Cells, look_up
from bdt.r._elementwise import Real, at_least, c_exp, c_log, either, exp, expm1, log, series
from bdt.r._exponential import (
    ROUGHNESS,
    TICKS_PER_UNIT,
    UNKNOWN,
    exponential,
    exponential_lengths,
    exponentials_at,
    rough_exponentials,
)
from bdt.r._modified_normal import ModifiedNormal, normal, normals_at
from bdt.r._sampler import Constant, DrawTable, Run, Sampler, chain_of, draw, retried
from bdt.r._stream import Stream, Uniform

# The paper's series for q₀ in 1/a, and for the quotient in v, highest power first.
_Q = (2.424e-4, 2.4511e-4, -7.388e-5, 0.00144121, 0.00801191, 0.02083148, 0.04166669)
_A = (0.1233795, -0.1367177, 0.1423657, -0.1662921, 0.2000062, -0.250003, 0.3333333)


def gammas(stream: Stream, count: int, shape: Floats, scale: Floats) -> Floats:
    shape = shape if scale.all() else np.where(scale == 0, 0, shape)
    return _scaled(draw(stream, count, _gamma, shape), scale)


def _gamma(shape: float) -> Sampler:
    return Constant(0.0) if shape == 0 else _BelowOne(shape) if shape < 1 else _FromOne(shape)


def _scaled(values: Floats, scale: Floats) -> Floats:
    """Scale the draws, with R's rounding.

    R rounds (scale · x) · x after GD's last step, and scale · x² otherwise. The former come here as -x.
    """
    with np.errstate(over="ignore"):
        scaled = scale * values
        return np.multiply(scaled, values, out=scaled, where=values < 0)


class _BelowOne(Sampler):
    """This is algorithm GS (1974), Computing 12, 223-246."""

    appetite = 3.9

    def __init__(self, shape: float) -> None:
        self.shape, self.bound = shape, 1 + math.exp(-1) * shape

    def _head(self, p: Real) -> tuple[Real, Real]:
        """Return a candidate below 1, and its hurdle, which is the least exponential that accepts it."""
        x = c_exp(c_log(p) / self.shape)
        return x, x

    def _tail(self, p: Real) -> tuple[Real, Real]:
        x = -c_log((self.bound - p) / self.shape)
        return x, (1 - self.shape) * log(x)

    def one(self, uniform: Uniform) -> float:
        while True:
            p = self.bound * uniform()
            x, hurdle = self._head(p) if p < 1 else self._tail(p)
            if exponential(uniform) >= hurdle:
                return x

    def run(self, block: Block) -> Run:
        """Draw from a block.

        An attempt's length does not depend on its fate, so only the chain's are judged.
        """
        path = chain_of(1 + exponential_lengths(block)[1:])
        x, hurdles = self._candidates(block.at(path[:-1]))
        kept = np.flatnonzero(exponentials_at(block, path[:-1] + 1) >= hurdles)
        return Run(path[1:].take(kept), lambda: x.take(kept))

    def table(self, block: Block) -> DrawTable:
        lengths, (least, most) = exponential_lengths(block), self._hurdle_guide
        ticks, cells = rough_exponentials(block, lengths)[0][1:], block.cells[:-1]
        at = np.flatnonzero((ticks <= look_up(most, cells)) | (ticks >= UNKNOWN))
        is_rejected = ticks.take(at) < least.take(cells.take(at))
        close = np.flatnonzero(~is_rejected)
        is_rejected[close] = exponentials_at(block, at[close] + 1) < self._candidates(block.at(at[close]))[1]
        attempts = DrawTable(1 + lengths[1:], lambda at: self._candidates(block.at(at))[0])
        return retried(attempts, at.compress(is_rejected))

    def _candidates(self, u: Floats) -> tuple[Floats, Floats]:
        p = self.bound * u
        x, tail = self._head(p)[0], np.flatnonzero(p >= 1)
        hurdles = x.copy()
        x[tail], hurdles[tail] = self._tail(p.take(tail))
        return x, hurdles

    @cached_property
    def _hurdle_guide(self) -> tuple[Cells, Cells]:
        """Tabulate, for each cell of the first uniform, the rough exponentials that might go either way."""
        first, last = (self._candidates(u)[1] * TICKS_PER_UNIT for u in (CELL_FIRSTS, CELL_LASTS))
        # The hurdle rises, but for one drop from the head to the tail.
        has_drop = (self.bound * CELL_FIRSTS < 1) & (self.bound * CELL_LASTS >= 1)
        least, most = np.where(has_drop, 0, first - ROUGHNESS), np.where(has_drop, UNKNOWN, last + ROUGHNESS)
        return least.astype(np.int16), most.astype(np.int16)


class _FromOne(ModifiedNormal):
    """This is algorithm GD (1982), Communications of the ACM 25, 47-54. A candidate is t; see `_scaled`."""

    sure, lowest, least_t = 0.0, -math.inf, -0.71874483771719

    def __init__(self, shape: float) -> None:
        self.s2 = s2 = shape - 0.5
        self.s = s = sqrt(s2)
        self.d, self.q0 = 5.656854 - 12 * s, series(_Q, 1 / shape)
        if shape <= 3.686:
            self.b, self.sigma, self.c = 0.463 + s + 0.178 * s2, 1.235, 0.195 / s - 0.079 + 0.16 * s
        elif shape <= 13.022:
            self.b, self.sigma, self.c = 1.654 + 0.0076 * s2, 1.68 / s + 0.275, 0.062 / s + 0.024
        else:
            self.b, self.sigma, self.c = 1.77, 0.75, 0.1515 / s

    def _value(self, t: Real) -> Real:
        x = self.s + 0.5 * t
        return x * x

    def _late_value(self, t: Real) -> Real:
        return -(self.s + 0.5 * t)

    def _squeeze(self, t: Real) -> Real:
        return t * t * t / self.d

    def _loss(self, t: Real) -> Real:
        # Below this, x would be negative and the quotient would have no log. Just above, the loss is 1 too.
        return -expm1(self._quotient(at_least(t, -2 * self.s * (1 - 2**-50))))

    def _height(self, t: Real, e: Real) -> Real:
        return expm1(self._quotient(t)) * exp(e - 0.5 * t * t) / self.c

    def _quotient(self, t: Real) -> Real:
        return either(abs(t) <= 0.5 * self.s, self._quotient_by_series, self._quotient_by_log, t)

    def _quotient_by_series(self, t: Real) -> Real:
        return self.q0 + 0.5 * t * t * series(_A, t / (2 * self.s))

    def _quotient_by_log(self, t: Real) -> Real:
        return self.q0 - self.s * t + 0.25 * t * t + 2 * self.s2 * log(1 + t / (2 * self.s))


class StudentT(Sampler):
    """This draws a normal, and divides it by the root of the mean square that is drawn after it."""

    few = 1600

    def __init__(self, df: float) -> None:
        self.df, self.gamma = df, _gamma(df / 2)
        self.appetite = 2 + self.gamma.appetite

    def one(self, uniform: Uniform) -> float:
        numerator, half = normal(uniform), self.gamma.one(uniform)
        denominator = sqrt(2 * (half * half if half < 0 else half) / self.df)
        return numerator / denominator if denominator else numerator * math.inf

    def table(self, block: Block) -> DrawTable:
        lengths, halves_at = self.gamma.table(block)

        def values_at(at: Integers) -> Floats:
            return normals_at(block, at) / np.sqrt(_scaled(halves_at(at + 2), np.array([2.0])) / self.df)

        return DrawTable(2 + lengths[2:], values_at)
