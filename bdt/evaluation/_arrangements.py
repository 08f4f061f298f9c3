"""List the ways in which labels may be permuted under the null hypothesis (Mundry and Sommer, 2007)."""

from collections.abc import Iterator
from itertools import combinations, islice, product
from math import exp, lgamma, log

import numpy as np

from bdt._data import Codes, Integers
from bdt.evaluation._resamples import members_of
from bdt.r import RRandom, Shuffler


class Arrangements:
    """These are the permutations of the labels that respect the groups.

    Groups of one class exchange their classes, and the rows of any other group exchange theirs. What has one
    label, be it a row or a whole group, is a unit. Units exchange labels within their block.
    """

    def __init__(self, codes: Codes | Integers, groups: Integers | None) -> None:
        self._unit_of_row, self._blocks = np.arange(len(codes)), [codes.astype(np.intp)]
        self.whole_groups = self.mixed_groups = 0
        if groups is None:
            return
        firsts = codes[np.unique(groups, return_index=True)[1]]
        is_mixed = np.bincount(groups, codes != firsts[groups]) > 0
        self.whole_groups, self.mixed_groups = int((~is_mixed).sum()), int(is_mixed.sum())
        mixed = [rows for rows, mixes in zip(members_of(groups), is_mixed, strict=True) if mixes]
        self._unit_of_row = (np.cumsum(~is_mixed) - 1)[groups]
        if mixed:
            self._unit_of_row[np.concatenate(mixed)] = self.whole_groups + np.arange(sum(map(len, mixed)))
        self._blocks = [
            block.astype(np.intp)
            for block in (firsts[~is_mixed], *(codes[rows] for rows in mixed))
            if len(block)
        ]

    def count(self, most: int) -> int | None:
        """Count the arrangements, the observed one among them; or return None if there are over `most`."""
        log_count = 0.0
        for block in self._blocks:
            log_count += lgamma(len(block) + 1) - sum(lgamma(count + 1) for count in np.bincount(block))
            if log_count > log(most + 0.5):
                return None
        return round(exp(log_count))

    def all_others(self, at_a_time: int) -> Iterator[Integers]:
        observed = np.concatenate(self._blocks)
        every = map(np.concatenate, product(*(list(_distinct_orders(block)) for block in self._blocks)))
        others = (units for units in every if not np.array_equal(units, observed))
        while some := list(islice(others, at_a_time)):
            yield np.array(some)[:, self._unit_of_row]

    def shuffler(self, rng: RRandom) -> Shuffler:
        return Shuffler(rng, [len(block) for block in self._blocks])

    def labellings(self, orders: Integers) -> Integers:
        """Return each row's label under the orders that the shuffler drew; shape (B, n)."""
        return np.asarray(np.concatenate(self._blocks)[orders].take(self._unit_of_row, axis=1))


def _distinct_orders(labels: Integers) -> Iterator[Integers]:
    """Choose the places of the rarest label, and fill the rest in every way."""
    values, counts = np.unique(labels, return_counts=True)
    if len(values) == 1:
        yield labels
        return
    rarest = values[counts.argmin()]
    for rest in _distinct_orders(labels[labels != rarest]):
        for places in combinations(range(len(labels)), int(counts.min())):
            yield np.insert(rest, np.array(places) - np.arange(len(places)), rarest)
