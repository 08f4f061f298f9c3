"""Hold a stretch of the random stream, to be read at any position.

A word's leading bits name its cell. Most questions about a uniform have one answer for its whole cell, and
looking that up in a guide table is far quicker than working it out. Where a guide cannot tell, the formula
decides.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from bdt._data import Floats, Integers
from bdt.r._stream import Words, as_uniforms

Cells: TypeAlias = NDArray[np.int16]
Lengths: TypeAlias = NDArray[np.integer[Any]]
Entry = TypeVar("Entry", bound=np.generic)

_HIDDEN_BITS = 18
CELLS = 2 ** (32 - _HIDDEN_BITS)
CELL_FIRSTS = as_uniforms(np.arange(CELLS) << _HIDDEN_BITS)
CELL_LASTS = as_uniforms((np.arange(1, CELLS + 1) << _HIDDEN_BITS) - 1)
_PIECE = 2**14
_UNSETTLED = 255


class Block:
    def __init__(self, words: Words) -> None:
        self.words = words

    def __len__(self) -> int:
        return len(self.words)

    def at(self, positions: Integers, ahead: int = 0) -> Floats:
        """Return the uniforms so far ahead of these positions. Past the end, the last one repeats."""
        return as_uniforms(self.words[ahead:].take(positions, mode="clip"))

    @cached_property
    def cells(self) -> Cells:
        return np.right_shift(self.words, _HIDDEN_BITS, out=np.empty(len(self), dtype=np.int16))


def look_up(guide: NDArray[Entry], cells: Cells) -> NDArray[Entry]:
    """Return `guide[cells]`, in pieces that stay in the cache when numpy widens them to indices."""
    found = np.empty(len(cells), dtype=guide.dtype)
    for start in range(0, len(cells), _PIECE):
        guide.take(cells[start : start + _PIECE], out=found[start : start + _PIECE], mode="clip")
    return found


class Steps:
    """This is a step function of a uniform, with small whole values.

    It is constant in any cell whose edges agree.
    """

    def __init__(self, function: Callable[[Floats], NDArray[Any]]) -> None:
        self._function, first = function, function(CELL_FIRSTS)
        self.guide = np.where(first == function(CELL_LASTS), first, _UNSETTLED).astype(np.uint8)

    def over(self, block: Block) -> NDArray[np.uint8]:
        values = look_up(self.guide, block.cells)
        unsettled = np.flatnonzero(values == _UNSETTLED)
        values[unsettled] = self._function(block.at(unsettled))
        return values
