"""Make draws that take a varying number of uniforms, so that each starts where the last one ended.

A few are made one at a time. For many, we take a block of the stream, work out at once where a draw would end
if it started at each position, and follow that chain from the first. Only the draws on the chain then need
their values.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from bdt._data import Floats, Integers, serial_blas
from bdt.r._block import Block, Lengths
from bdt.r._stream import Stream, Uniform

_BLOCK = 2**18  # uniforms
_BATCH = 2**17  # draws whose parameters are looked through together
_MOST_KINDS = 8
# On arrays, both sides of a branch are worked out, and the side that is not taken may be out of its domain.
_quietly = np.errstate(all="ignore")


class DrawTable(NamedTuple):
    """These are the draws that would start at each position of a block, bar perhaps the last few.

    A draw that reads past the table gets nonsense. It also ends past the table, and so is never used.
    """

    lengths: Lengths  # how many uniforms each takes
    values_at: Callable[[Integers], Floats]


class Run(NamedTuple):
    """These are the draws that follow one another from the start of a block."""

    ends: Integers  # the position after each one's last uniform
    values: Callable[[], Floats]


class Sampler(ABC):
    """This draws from one distribution, with its parameters set."""

    appetite: float  # about how many uniforms a draw takes
    few = 600  # below this many draws, a block does not repay its fixed cost

    @abstractmethod
    def one(self, uniform: Uniform) -> float:
        """Return the next draw."""

    @abstractmethod
    def table(self, block: Block) -> DrawTable: ...

    def run(self, block: Block) -> Run:
        lengths, values_at = self.table(block)
        path = chain_of(lengths)
        return Run(path[1:], lambda: values_at(path[:-1]))


class Constant(Sampler):
    """This is a distribution with one value, for which R draws nothing."""

    appetite = 0

    def __init__(self, value: float) -> None:
        self.value = value

    def one(self, uniform: Uniform) -> float:
        return self.value

    def table(self, block: Block) -> DrawTable:
        return DrawTable(np.zeros(len(block), dtype=np.uint8), lambda at: np.full(len(at), self.value))


def chain_of(lengths: Lengths) -> Integers:
    """Return the positions that steps of these lengths reach from the first.

    A graph search runs the loop in C.
    """
    from scipy.sparse import csr_array  # slow to import
    from scipy.sparse.csgraph import breadth_first_order

    size = len(lengths)
    rows = np.arange(size + 1, dtype=np.int32)
    targets = np.add(rows[:-1], lengths, dtype=np.int32)
    last = targets[-int(lengths.max()) :]
    last[last >= size] = 0
    graph = csr_array((np.broadcast_to(1.0, size), targets, rows), shape=(size, size))
    return breadth_first_order(graph, 0, return_predecessors=False).astype(np.intp)


def retried(attempts: DrawTable, rejected: Integers) -> DrawTable:
    """Turn attempts into draws. A rejected attempt gives way to the one that starts where it ended."""
    final, lengths = np.arange(len(attempts.lengths)), attempts.lengths.astype(np.int32)
    final[rejected] = reached = np.minimum(rejected + lengths.take(rejected), len(final) - 1)
    going = rejected
    while going.size:
        further = final.take(reached)
        moved = np.flatnonzero(further != reached)
        going, reached = going.take(moved), further.take(moved)
        final[going] = reached
    reached = final.take(rejected)
    lengths[rejected] = reached - rejected + lengths.take(reached)
    return DrawTable(lengths, lambda at: attempts.values_at(final.take(at)))


def draw(stream: Stream, count: int, sampler_for: Callable[..., Sampler], *parameters: Floats) -> Floats:
    """Make `count` draws. Each parameter has one value, or one for each draw."""
    values = np.empty(count)
    if all(len(parameter) == 1 for parameter in parameters):
        _fill(values, stream, sampler_for(*(parameter.item() for parameter in parameters)))
        return values
    for start in range(0, count, _BATCH):
        batch = values[start : start + _BATCH]
        settings = [np.broadcast_to(parameter, count)[start : start + _BATCH] for parameter in parameters]
        _fill_varied(batch, stream, sampler_for, settings)
    return values


def _fill(values: Floats, stream: Stream, sampler: Sampler) -> None:
    if isinstance(sampler, Constant):
        values[:] = sampler.value
        return
    if sampler.appetite * len(values) > 2 * _BLOCK:
        values = _fill_long(values, stream, sampler)
    while len(values) >= sampler.few:
        values, finish = _advance(values, stream, sampler)
        finish()
    with stream.one_by_one(sampler.appetite * len(values)) as uniform:
        one = sampler.one
        values[:] = [one(uniform) for _ in range(len(values))]


def _fill_long(values: Floats, stream: Stream, sampler: Sampler) -> Floats:
    """Fill a long array.

    The next block's chain need not wait for this one's values, so a thread makes those.
    """
    with serial_blas as threads, ThreadPoolExecutor(1) as pool:
        last = pool.submit(lambda: None)
        while threads > 1 and len(values) >= sampler.few:
            values, finish = _advance(values, stream, sampler)
            last.result()
            last = pool.submit(finish)
        last.result()
    return values


@_quietly
def _advance(values: Floats, stream: Stream, sampler: Sampler) -> tuple[Floats, Callable[[], None]]:
    """Move past one block's draws. Gives the places still to draw for, and the job that stores these."""
    run = sampler.run(_block(stream, sampler.appetite * len(values)))
    done = min(len(run.ends), len(values))
    stream.skip(int(run.ends[done - 1]))
    return values[done:], _quietly(lambda: np.copyto(values[:done], run.values()[:done]))


def _fill_varied(
    values: Floats, stream: Stream, sampler_for: Callable[..., Sampler], settings: list[Floats]
) -> None:
    if len(values) >= Sampler.few:
        kinds, examples = _kinds(settings)
        samplers = [
            sampler_for(*(setting.item(at) for setting in settings)) for at in examples[: _MOST_KINDS + 1]
        ]
        if len(samplers) == 1:
            _fill(values, stream, samplers[0])
            return
        if len(samplers) <= _MOST_KINDS and len(values) >= sum(sampler.few for sampler in samplers):
            _fill_mixed(values, stream, samplers, kinds)
            return
    each_sampler = map(lru_cache(maxsize=256)(sampler_for), *(setting.tolist() for setting in settings))
    with stream.one_by_one(3 * len(values)) as uniform:
        values[:] = [sampler.one(uniform) for sampler in each_sampler]


def _kinds(settings: list[Floats]) -> tuple[Integers, Integers]:
    """Number the distinct sets of parameters, and find a draw that has each."""
    kinds = pd.factorize(settings[0])[0]
    for setting in settings[1:]:
        kinds = pd.factorize(kinds * len(kinds) + pd.factorize(setting)[0])[0]
    examples = np.empty(kinds.max() + 1, dtype=np.intp)
    examples[kinds] = np.arange(len(kinds))
    return kinds, examples


@_quietly
def _fill_mixed(values: Floats, stream: Stream, samplers: Sequence[Sampler], kinds: Integers) -> None:
    """Fill an array from several distributions.

    Each has a chain of its own, and we step on whichever the next draw asks for.
    """
    while len(values):
        block = _block(stream, max(sampler.appetite for sampler in samplers) * len(values))
        tables = [sampler.table(block) for sampler in samplers]
        size, lengths = min(len(table.lengths) for table in tables), [table.lengths.data for table in tables]
        at, path = 0, [0]
        for kind in kinds.data:
            if (at := at + lengths[kind][at]) >= size:
                break
            path.append(at)
        done = len(path) - 1
        starts = np.fromiter(path, np.intp, done)
        for kind, table in enumerate(tables):
            turns = np.flatnonzero(kinds[:done] == kind)
            values[turns] = table.values_at(starts.take(turns))
        values, kinds = values[done:], kinds[done:]
        stream.skip(path[-1])


def _block(stream: Stream, wanted: float) -> Block:
    """Take a block of the stream, with room to spare so that even the longest draw fits."""
    return Block(stream.ahead(min(int(wanted) + 256, _BLOCK)))
