"""Draw by the scheme that Ahrens and Dieter's gamma and Poisson algorithms of 1982 share.

A normal gives a candidate. A high one is taken at once, and a low one if it passes a test with one uniform.
What that leaves short is made up by "late" draws, by rejection from a Laplace distribution.
"""

from abc import abstractmethod
from functools import cache, cached_property
from math import copysign

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bdt._data import Floats, Integers
from bdt.r._block import CELL_FIRSTS, CELLS, Block, Cells, Lengths, look_up
from bdt.r._elementwise import Real
from bdt.r._exponential import (
    ROUGHNESS,
    TICKS_PER_UNIT,
    UNKNOWN,
    exponential,
    exponential_lengths,
    exponentials_at,
    rough_exponentials,
)
from bdt.r._normal_quantile import normal_quantile, one_normal_quantile
from bdt.r._sampler import DrawTable, Sampler
from bdt.r._stream import Uniform, refined

# Between two ticks, a height rises above both by less than this: it is below 1, and grows as exp(e) at most.
_SLACK = 2 / TICKS_PER_UNIT


@cache
def _normals_at_the_edges() -> Floats:
    """Return the normal at each edge of a cell. None can be as far out as 9."""
    return np.concatenate([[-9], normal_quantile(CELL_FIRSTS[1:]), [9]])


def normal(uniform: Uniform) -> float:
    return one_normal_quantile((int(uniform() * 2**27) + uniform()) / 2**27)


def normals_at(block: Block, at: Integers) -> Floats:
    return normal_quantile(refined(block.at(at), block.at(at, 1), bits=27))


class ModifiedNormal(Sampler):
    """This draws by the scheme. A subclass gives the formulas, each of which takes floats or arrays."""

    appetite, few = 3.3, 2700
    sure: float  # a candidate from here up is taken at once,
    lowest: float  # and one below here is dropped at once
    b: float  # the Laplace distribution's centre,
    sigma: float  # its scale,
    least_t: float  # and where it is cut off

    def _candidate(self, t: Real, /) -> Real:
        return t

    def _value(self, candidate: Real, /) -> Real:
        return candidate

    def _late_value(self, candidate: Real, /) -> Real:
        return candidate

    @abstractmethod
    def _loss(self, candidate: Real, /) -> Real:
        """Return the chance that a low candidate is dropped. It falls as the candidate rises."""

    @abstractmethod
    def _squeeze(self, candidate: Real, /) -> Real:
        """Return a cheap bound on `_loss`."""

    @abstractmethod
    def _height(self, candidate: Real, e: Real, /) -> Real:
        """Return the chance of accepting a late candidate, which came from the exponential `e`."""

    def one(self, uniform: Uniform) -> float:
        c = self._candidate(normal(uniform))
        if c >= self.sure:
            return self._value(c)
        if c >= self.lowest and ((u := uniform()) >= self._squeeze(c) or u >= self._loss(c)):
            return self._value(c)
        while True:
            e, u = exponential(uniform), 2 * uniform() - 1
            t = self.b + copysign(self.sigma * e, u)
            if t >= self.least_t and abs(u) <= self._height(c := self._candidate(t), e):
                return self._late_value(c)

    def table(self, block: Block) -> DrawTable:
        lengths, late = self._from_normal(block)
        t, ends = self._from_laplace(block, late + lengths.take(late))
        lengths[late] = ends - late

        def values_at(at: Integers) -> Floats:
            values = self._value(self._candidate(normals_at(block, at)))
            which = np.flatnonzero(lengths.take(at) > 3)
            values[which] = self._late_value(self._candidate(t.take(late.searchsorted(at.take(which)))))
            return values

        return DrawTable(lengths, values_at)

    def _from_normal(self, block: Block) -> tuple[Lengths, Integers]:
        """Return how many uniforms the first candidate takes at each position, and where it is dropped."""
        first, third = block.cells[:-2], block.cells[2:]
        least, most, first_sure = self._loss_guide
        lengths = np.add(first < first_sure, 2, dtype=np.int16)
        at = np.flatnonzero(third <= look_up(most, first))
        is_dropped = third.take(at) < least.take(first.take(at))

        close = np.flatnonzero(~is_dropped)
        c, u = self._candidate(normals_at(block, at[close])), block.at(at[close], 2)
        is_tested = (c < self.sure) & (c >= self.lowest)
        lengths[at[close]] = 2 + is_tested
        is_dropped[close] = (c < self.lowest) | (is_tested & (u < self._losses(c)))
        return lengths, at.compress(is_dropped)

    def _from_laplace(self, block: Block, starts: Integers) -> tuple[Floats, Integers]:
        """Return the first t to be accepted from each start, and where its attempt ends."""
        lengths = exponential_lengths(block)
        ticks, u_cells = rough_exponentials(block, lengths)
        u_cells -= CELLS // 2
        is_hopeless = np.abs(u_cells) > look_up(self._height_guide, 2 * ticks + (u_cells >= 0))
        steps = (lengths + 1) * is_hopeless
        steps[-1] = 0

        t, ends, going = np.empty(len(starts)), starts.copy(), np.arange(len(starts))
        while going.size:
            at = _first_stops(steps, ends.take(going))
            u_at = at + lengths.take(at, mode="clip")
            e, u = exponentials_at(block, at), 2 * block.at(u_at) - 1
            t[going], ends[going] = self.b + np.copysign(self.sigma * e, u), u_at + 1
            going = going.compress((np.abs(u) > self._heights(t.take(going), e)) & (u_at < len(block)))
        return t, ends

    def _losses(self, c: Floats) -> Floats:
        return np.minimum(self._squeeze(c), self._loss(c))

    def _heights(self, t: Floats, e: Floats) -> Floats:
        return np.where(t >= self.least_t, self._height(self._candidate(t), e), -1)

    @cached_property
    def _loss_guide(self) -> tuple[Cells, Cells, int]:
        """Tabulate each first cell's least and most loss, in cells; and find the first sure cell."""
        c = self._candidate(_normals_at_the_edges())
        lowest, sure = c.searchsorted([self.lowest, self.sure]).tolist()
        losses = (self._losses(c[lowest:sure]) * CELLS).clip(0, CELLS)
        least, most = np.zeros(CELLS, dtype=np.int16), np.full(CELLS, CELLS, dtype=np.int16)
        least[lowest : sure - 1], most[lowest : sure - 1], most[sure:] = losses[1:] - 2, losses[:-1] + 2, -1
        return least, most, sure

    @cached_property
    def _height_guide(self) -> Cells:
        """Tabulate each rough exponential's most height left and right of the centre, in cells of |u|."""
        e = np.abs(np.arange(-ROUGHNESS, UNKNOWN + ROUGHNESS)) / TICKS_PER_UNIT
        sides = [self._heights(self.b + sign * self.sigma * e, e) for sign in (-1, 1)]
        most = sliding_window_view(sides, UNKNOWN, axis=1).max(axis=1) + _SLACK
        return np.array(np.append(most.T, 1).clip(-1, 1) * (CELLS // 2), dtype=np.int16)


def _first_stops(steps: Lengths, starts: Integers) -> Integers:
    """Walk from each start to the first step of 0."""
    at, going = starts.copy(), np.arange(len(starts))
    while going.size:
        reached = at.take(going)
        for _ in range(6):
            reached += (step := steps.take(reached, mode="clip"))
        at[going], going = reached, going.compress(step != 0)
    return at
