"""Many of R's permutations at a time, of which the last ones can be taken back."""

from collections.abc import Sequence
from operator import length_hint

import numpy as np

from bdt._data import Integers
from bdt.r._random import RRandom

# Up to this size, each of R's tries at an index takes the top 16 bits of one uniform.
_ONE_UNIFORM = 2**15


class Shuffler:
    """Each draw is R's ``sample(size)`` for every one of `sizes` in turn, side by side and counted from 0."""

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

    def draw(self, most: int) -> Integers:
        """At least one, and at most `most`; shape (draws, sum of sizes)."""
        if not self._is_simple:
            parts = zip(self._starts, self._sizes, strict=True)
            return np.concatenate([start + self._rng.sample(range(size)) for start, size in parts])[None]
        self._start, self._used, pools = self._stream.state, [], []
        tries, in_order = [], list(range(len(self._steps)))
        while not pools:
            # Under half of the tries are rejected.
            tries += (self._stream._words(3 * most * len(self._steps) // 2 + 64) >> 16).tolist()
            stream = iter(tries)
            for _ in range(most):
                pool = in_order.copy()
                for start, end, last, mask in self._steps:
                    for tried in stream:
                        if (hole := tried & mask) <= last:
                            break
                    else:
                        break
                    hole += start
                    pool[hole], pool[end] = pool[end], pool[hole]
                else:
                    pools.append(pool)
                    self._used.append(len(tries) - length_hint(stream))
        self.keep(len(pools))
        # Each pick was moved to the end of what was left.
        return np.array(pools)[:, [end for _, end, _, _ in self._steps]]

    def keep(self, count: int) -> None:
        """Leave the stream as if the last call had drawn only this many."""
        if self._is_simple:
            self._stream.state = self._start
            self._stream._words(self._used[count - 1])
