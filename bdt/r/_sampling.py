"""Pick positions in the four ways that R's `sample` does. All are counted from 0."""

import numpy as np

from bdt._data import Floats, Integers
from bdt.r._stream import Stream

_LARGE_POPULATION = 10**7
_SMALL_POPULATION = 1_000
_ALIAS_FROM = 201


def unweighted(stream: Stream, population: int, size: int, replace: bool) -> Integers:
    """Pick positions with equal chances."""
    if replace:
        return stream.indices(population, size)
    if population > _LARGE_POPULATION and size <= population / 2:
        distinct: dict[int, None] = {}
        while len(distinct) < size:
            distinct.update(dict.fromkeys(stream.indices(population, size - len(distinct)).tolist()))
        return np.fromiter(distinct, dtype=np.intp, count=size)
    picks: list[int] = []
    if population <= _SMALL_POPULATION:  # a list is quicker than the dict below, unless it is long
        pool = list(range(population))
        for hole in stream.shrinking_indices(population, size):
            picks.append(pool[hole])
            pool[hole] = pool[-1]
            del pool[-1]
        return np.array(picks, dtype=np.intp)
    moved: dict[int, int] = {}
    for hole in stream.shrinking_indices(population, size):
        picks.append(moved.get(hole, hole))
        last = population - len(picks)
        moved[hole] = moved.get(last, last)
    return np.array(picks, dtype=np.intp)


def weighted(stream: Stream, weights: Floats, size: int, replace: bool) -> Integers:
    """Pick positions with chances in proportion to `weights`."""
    # cumsum adds from left to right, as R does here; sum would add pairwise.
    chances = weights / np.cumsum(weights)[-1]
    if replace and np.count_nonzero(len(chances) * chances > 0.1) >= _ALIAS_FROM:
        return _by_alias(stream, chances, size)
    order = _heapsort_descending(chances.tolist())
    chances = chances[order]
    if replace:
        return order[np.searchsorted(np.cumsum(chances)[:-1], stream.uniforms(size))]
    picks, mass = np.empty(size, dtype=np.intp), 1.0
    for turn, uniform in enumerate(stream.uniforms(size)):
        slot = np.searchsorted(np.cumsum(chances)[:-1], mass * uniform)
        picks[turn], mass = order[slot], mass - chances[slot]
        order, chances = np.delete(order, slot), np.delete(chances, slot)
    return picks


def _heapsort_descending(keys: list[float]) -> Integers:
    """Return the order that heapsort gives.

    The sort is unstable, and its order among equal weights decides the sample.
    """
    heap = list(range(len(keys)))

    def sift_down(parent: int, end: int) -> None:
        item = heap[parent]
        while (child := 2 * parent + 1) < end:
            if child + 1 < end and keys[heap[child + 1]] < keys[heap[child]]:
                child += 1
            if keys[item] <= keys[heap[child]]:
                break
            heap[parent], parent = heap[child], child
        heap[parent] = item

    for parent in reversed(range(len(heap) // 2)):
        sift_down(parent, len(heap))
    for end in reversed(range(1, len(heap))):
        heap[0], heap[end] = heap[end], heap[0]
        sift_down(0, end)
    return np.array(heap, dtype=np.intp)


def _by_alias(stream: Stream, chances: Floats, size: int) -> Integers:
    """Sample by Walker's alias method.

    Each slot keeps its own item up to a threshold, and gives the rest to an alias.
    """
    population = len(chances)
    thresholds = chances * population
    aliases = np.arange(population)
    short, donors = np.flatnonzero(thresholds < 1).tolist(), np.flatnonzero(thresholds >= 1).tolist()
    for slot in short:
        if not donors:
            break
        aliases[slot] = donor = donors[-1]
        thresholds[donor] += thresholds[slot] - 1
        if thresholds[donor] < 1:
            short.append(donors.pop())
    if stream.rounding:
        spots = stream.uniforms(size) * population
        slots = spots.astype(np.intp)
        return np.where(spots < thresholds[slots] + slots, slots, aliases[slots])
    picks = np.empty(size, dtype=np.intp)
    for turn in range(size):
        slot = stream.indices(population, 1)[0]
        picks[turn] = slot if stream.uniforms(1)[0] < thresholds[slot] else aliases[slot]
    return picks
