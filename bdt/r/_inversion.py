"""Draw counts with a small mean by inversion.

Each takes one uniform, and walks up the distribution function to meet it.
"""

from abc import abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from bdt._data import Floats
from bdt.r._block import CELLS, Block, Steps
from bdt.r._sampler import DrawTable, Run, Sampler, retried
from bdt.r._stream import Stream, as_uniforms

Counts: TypeAlias = NDArray[np.uint8]

# Rounding can leave the chances short of 1. A walk that gets so far starts afresh, with the next uniform.
TOO_FAR = 111
_PIECE = 2**13


class Inversion(Sampler):
    appetite, few = 1, 100

    @abstractmethod
    def walk(self, u: Floats) -> Counts:
        """Return the count for each uniform. It never falls as the uniform rises."""

    def table(self, block: Block) -> DrawTable:
        counts = self._counts(block)
        attempts = DrawTable(np.ones_like(counts), lambda at: counts.take(at).astype(np.float64))
        return retried(attempts, np.flatnonzero(counts == TOO_FAR))

    def run(self, block: Block) -> Run:
        counts = self._counts(block)
        if counts.max() == TOO_FAR:
            return super().run(block)
        return Run(np.arange(1, len(block) + 1), lambda: counts.astype(np.float64))

    def _counts(self, block: Block) -> Counts:
        return self.walk(as_uniforms(block.words)) if len(block) < 3 * CELLS else self._steps.over(block)

    @cached_property
    def _steps(self) -> Steps:
        return Steps(self.walk)


def inverted(stream: Stream, count: int, walk: Callable[..., Counts], *parameters: Floats) -> Floats:
    """Draw counts that all take one uniform. They need no chain, however their parameters vary."""
    counts, done = np.empty(count), 0
    while done < count:
        piece = slice(done, min(done + _PIECE, count))
        u = as_uniforms(stream.ahead(piece.stop - done))
        counts[piece] = walked = walk(
            u, *(parameter[piece] if len(parameter) > 1 else parameter for parameter in parameters)
        )
        good = int(walked.argmax()) if walked.max() == TOO_FAR else len(u)
        stream.skip(min(good + 1, len(u)))
        done += good
    return counts
