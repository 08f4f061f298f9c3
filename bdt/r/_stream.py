"""Draw uniforms, and whole numbers below a bound, from R's Mersenne Twister."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from operator import length_hint
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bdt._data import Floats, Integers
from bdt._upgrades import upgraded_stream

Words: TypeAlias = NDArray[np.uint32]
Uniform: TypeAlias = Callable[[], float]

_STATE_WORDS = 624
_DISCARDED_WORDS = 51
_LARGEST_BLOCK = 2**14
_IN_PLACE_OF_ZERO = 1.1641532185403984e-10


class Stream:
    """This is the stream of words.

    Every method takes exactly those that R would, so later draws stay in step.
    """

    def __init__(self, seed: int, rounding: bool) -> None:
        self.rounding = rounding
        self._waiting: Words = np.empty(0, dtype=np.uint32)  # looked at, but not yet taken
        words = []
        for _ in range(_DISCARDED_WORDS + _STATE_WORDS):
            seed = (69069 * seed + 1) % 2**32
            words.append(seed)
        key = np.array(words[_DISCARDED_WORDS:], dtype=np.uint32)
        self._twister = np.random.MT19937(0)
        self._twister.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": _STATE_WORDS}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(upgraded_stream(state))

    def uniforms(self, count: int) -> Floats:
        """Draw uniforms inside (0, 1), each from one 32-bit word."""
        return as_uniforms(self._words(count))

    def ahead(self, count: int) -> Words:
        """Return the next words, which stay in the stream until they are skipped."""
        if (missing := count - len(self._waiting)) > 0:
            fresh = self._twister.random_raw(missing)
            self._waiting = np.concatenate([self._waiting, fresh], dtype=np.uint32)
        return self._waiting[:count]

    def skip(self, count: int) -> None:
        self._waiting = self._waiting[count:]

    def put_back(self, words: Words) -> None:
        self._waiting = np.concatenate([words, self._waiting])

    @contextmanager
    def one_by_one(self, expected: float) -> Iterator[Uniform]:
        """Hand out single uniforms quickly. They are read in blocks, and the unused ones stay."""
        size = min(int(expected) + 8, _LARGEST_BLOCK)
        block = iter(as_uniforms(self.ahead(size)).tolist())

        def blocks() -> Iterator[Iterator[float]]:
            nonlocal block
            while True:
                yield block
                self.skip(size)
                block = iter(as_uniforms(self.ahead(size)).tolist())

        try:
            yield chain.from_iterable(blocks()).__next__
        finally:
            self.skip(size - length_hint(block))

    def indices(self, bound: int, count: int) -> Integers:
        """Draw `count` independent whole numbers in [0, bound)."""
        if self.rounding:
            return (bound * self._rounding_uniforms(bound, count)).astype(np.intp)
        accepted = [np.empty(0, dtype=np.intp)]
        while count:
            candidates = self._bits((bound - 1).bit_length(), count)
            accepted.append(candidates[candidates < bound])
            count -= len(accepted[-1])
        return np.concatenate(accepted)

    def shrinking_indices(self, bound: int, count: int) -> Iterator[int]:
        """Yield one whole number below each of bound, bound - 1, ..., bound - count + 1."""
        if self.rounding:
            yield from ((bound - np.arange(count)) * self.uniforms(count)).astype(np.intp).tolist()
            return
        last = bound - count
        while bound > last:
            bits = (bound - 1).bit_length()
            # Even if none is rejected, this many candidates all need the same number of 16-bit pieces.
            mask = (1 << bits) - 1
            for drawn in self._bits(bits, bound - max(last, 2 ** (bits - bits % 16) // 2)).tolist():
                if (candidate := drawn & mask) < bound:
                    bound -= 1
                    if bound <= mask // 2 + 1:
                        mask //= 2
                    yield candidate

    def _words(self, count: int) -> Integers:
        if not len(self._waiting):
            return self._twister.random_raw(count).view(np.intp)
        words = self.ahead(count).astype(np.intp)
        self.skip(count)
        return words

    def _bits(self, bits: int, count: int) -> Integers:
        pieces = bits // 16 + 1
        words = self._words(count * pieces) >> 16
        joined = words[::pieces]
        for at in range(1, pieces):
            joined = (joined << 16) | words[at::pieces]
        return joined & ((1 << bits) - 1)

    def _rounding_uniforms(self, bound: int, count: int) -> Floats:
        if bound < 2**31:
            return self.uniforms(count)
        pairs = self.uniforms(2 * count)
        return refined(pairs[0::2], pairs[1::2], bits=25)


def refined(first: Floats, second: Floats, bits: int) -> Floats:
    """Join pairs of uniforms into finer ones: the first gives the leading `bits` bits."""
    joined = np.floor(first * 2.0**bits)
    joined += second
    joined *= 2.0**-bits
    return joined


def as_uniforms(words: Words | Integers) -> Floats:
    uniforms = words.astype(np.float64)
    uniforms *= 2**-32
    if np.count_nonzero(words) < len(words):
        uniforms[words == 0] = _IN_PLACE_OF_ZERO
    return uniforms
