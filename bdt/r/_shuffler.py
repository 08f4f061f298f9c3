"""Draw many of R's permutations at a time, of which the last ones can be taken back."""

from collections.abc import Iterator, Sequence
from operator import length_hint

import numpy as np

from bdt._data import Integers
from bdt.r._random import RRandom

# Up to this size, each of R's tries at an index takes the top 16 bits of one uniform.
_ONE_UNIFORM = 2**15


class Shuffler:
    """This draws R's ``sample(size)`` for every one of `sizes` in turn, side by side and counted from 0."""

    def __init__(self, rng: RRandom, sizes: Sequence[int]) -> None:
        self._rng, self._stream, self._sizes = rng, rng._stream, sizes
        self._starts = np.cumsum([0, *sizes[:-1]]).tolist()
        self._is_simple = max(sizes) <= _ONE_UNIFORM and not self._stream.rounding
        self._used: list[int] = []
        self._steps = [
            (start, start + last, last, (1 << last.bit_length()) - 1)
            for start, size in zip(self._starts, sizes, strict=True)
            for last in reversed(range(size * self._is_simple))
        ]
        self._ends = np.array([end for _, end, _, _ in self._steps], np.intp)

    def draw(self, most: int) -> Integers:
        """Draw at least one permutation, and at most `most`; shape (draws, sum of sizes)."""
        if not self._is_simple:
            parts = zip(self._starts, self._sizes, strict=True)
            return np.concatenate([start + self._rng.sample(range(size)) for start, size in parts])[None]
        pools, in_order, reach = list[int](), list(range(len(self._steps))), 0
        while not pools:
            reach += 3 * most * len(self._steps) // 2 + 64  # about a third of the tries are rejected
            self._ahead, self._used = self._stream.ahead(reach), []
            tries = iter((self._ahead >> 16).tolist())
            for _ in range(most):
                if not self._shuffled(pool := in_order.copy(), tries):
                    break
                pools += pool
                self._used.append(reach - length_hint(tries))
        self._stream.skip(self._used[-1])
        return np.fromiter(pools, np.intp, len(pools)).reshape(len(self._used), -1)[:, self._ends]

    def keep(self, count: int) -> None:
        """Leave the stream as if the last call had drawn only this many."""
        if self._is_simple:
            self._stream.put_back(self._ahead[self._used[count - 1] : self._used[-1]])

    def _shuffled(self, pool: list[int], tries: Iterator[int]) -> bool:
        """Move each pick to the end of what is left. False if the tries run out."""
        for start, end, last, mask in self._steps:
            for tried in tries:
                if (hole := tried & mask) <= last:
                    break
            else:
                return False
            hole += start
            pool[hole], pool[end] = pool[end], pool[hole]
        return True
