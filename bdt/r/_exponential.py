"""Draw exponential variates, by algorithm SA of Ahrens and Dieter (1972).

The paper is in Communications of the ACM 15, 873-882.
"""

import math
from functools import cache
from itertools import accumulate

import numpy as np

from bdt._data import Floats, Integers
from bdt.r._block import CELL_FIRSTS, CELL_LASTS, CELLS, Block, Cells, Lengths, Steps, look_up
from bdt.r._sampler import DrawTable, Sampler
from bdt.r._stream import Uniform

_LN_2 = math.log(2)
_PARTIAL_SUMS = [*accumulate(_LN_2**k / math.factorial(k) for k in range(1, 16)), 1.0]
# Added up one at a time, which rounds otherwise than a product would.
_MULTIPLES_OF_LN_2 = np.cumsum([0, *[_LN_2] * 33])
# Rough exponentials are counted in ticks, and are out by at most `ROUGHNESS` of them. From `UNKNOWN` up they
# say nothing.
TICKS_PER_UNIT, ROUGHNESS, UNKNOWN = 256, 2, 2048
_LONGEST_ROUGH = 4


def exponential(uniform: Uniform) -> float:
    """Draw one.

    The first uniform's leading zeros give whole multiples of ln 2, and its other bits the rest.
    """
    whole, u = 0.0, 2 * uniform()
    while u <= 1:
        whole, u = whole + _LN_2, u + u
    u -= 1
    if u <= _LN_2:
        return whole + u
    least, k = uniform(), 0
    while u > _PARTIAL_SUMS[k]:
        k, other = k + 1, uniform()
        if other < least:
            least = other
    return whole + least * _LN_2


def exponential_lengths(block: Block) -> Lengths:
    """Count the uniforms that the exponential that starts at each position would take."""
    return _lengths().over(block)


def exponentials_at(block: Block, at: Integers) -> Floats:
    doublings, part = _doubled(block.at(at))
    long = np.flatnonzero(part > _LN_2)
    at, rest = at.take(long), part.take(long)
    least = block.at(at, 1)
    for k in range(1, len(_PARTIAL_SUMS)):
        least = np.minimum(least, block.at(at, k + 1))
        part[long] = least * _LN_2
        if not (going := np.flatnonzero(rest > _PARTIAL_SUMS[k])).size:
            break
        long, at, rest, least = long.take(going), at.take(going), rest.take(going), least.take(going)
    part += _MULTIPLES_OF_LN_2.take(doublings)
    return part


def rough_exponentials(block: Block, lengths: Lengths) -> tuple[Cells, Cells]:
    """Estimate the exponential at each position from cells alone, in ticks.

    Also return the cell of the uniform that follows it.
    """
    size, cells = len(block), np.append(block.cells, np.zeros(_LONGEST_ROUGH, dtype=np.int16))
    ticks, least = look_up(_first_ticks(), block.cells), cells[1:][:size]
    after = least * (lengths == 1)
    for length in range(3, _LONGEST_ROUGH + 1):
        least, is_so_long = np.minimum(least, cells[length - 1 :][:size]), lengths == length
        ticks += least // round(CELLS / TICKS_PER_UNIT / _LN_2) * is_so_long
        after += cells[length:][:size] * is_so_long
    return ticks, after


@cache
def _lengths() -> Steps:
    def length(u: Floats) -> Integers:
        k = np.searchsorted(_PARTIAL_SUMS, _doubled(u)[1])
        return k + 1 + (k > 0)

    return Steps(length)


@cache
def _first_ticks() -> Cells:
    """Tabulate what the first uniform's cell adds to the exponential. One more tick offsets the rounding."""
    (doublings, rest), lengths = _doubled(CELL_FIRSTS), _lengths().guide
    is_narrow = (_doubled(CELL_LASTS)[1] - rest) * TICKS_PER_UNIT <= 1
    ticks = 1 + TICKS_PER_UNIT * (doublings * _LN_2 + rest * (lengths == 1))
    return np.where(is_narrow & (lengths <= _LONGEST_ROUGH), ticks, UNKNOWN).astype(np.int16)


def _doubled(u: Floats) -> tuple[Integers, Floats]:
    """Return how often each can be doubled without passing 1, and by how much the next doubling passes it."""
    # The nudge down gives a power of two its one more doubling.
    doublings = -np.frexp(u * (1 - 2**-53))[1]
    rest = np.ldexp(u, doublings + 1)
    rest -= 1
    return doublings, rest


class Exponential(Sampler):
    appetite, few = 1.75, 400
    one = staticmethod(exponential)

    def table(self, block: Block) -> DrawTable:
        return DrawTable(exponential_lengths(block), lambda at: exponentials_at(block, at))
