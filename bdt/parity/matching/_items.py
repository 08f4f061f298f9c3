"""Pair items as wholes: variables, files, and values that are too large to be taken cell by cell."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from math import log10
from pathlib import PurePosixPath

from bdt.parity.items import STATISTICS, Item, Role, words_of
from bdt.parity.judge import BEYOND_CHANCE, digits_in
from bdt.parity.matching._assignment import Candidate, assigned
from bdt.parity.recording import Form
from bdt.parity.values import folded

# The weights of the evidence. A result's own name outweighs equal values, so that two results which have
# changed places are seen to differ. A step's name does not, since scripts reuse names such as `d` freely.
_SAME_FILE_NAME = 12.0
_SAME_NAME_OF_A_RESULT = 8.0
_SAME_NAME = 4.0
_SHARED_WORDS = 2.0
_EQUAL_VALUES = 6.0
_SAME_SIZE = 0.9  # for each digit of the size
_MOST_SIZE_DIGITS = 3
_SHARED_INPUTS = 1.0
_SAME_STATISTIC = 0.8  # as from sd() and np.std()
_NEAR_VALUES = 0.9
_NEAR_IN_ORDER = 0.5
_BOTH_LAST = 0.6
_LEAST_SCORE = 3.6
# Only this many of the port's items are scored for each word, size or sum that they share with one of R's.
_MOST_ALIKE = 12
_SUMS_AGREE = 1e-7
_SUMS_ARE_NEAR = 0.25


class Found(StrEnum):
    """This is the strongest evidence for a pair."""

    BY_HAND = "as asked"
    BY_NAME = "by name"
    BY_FILE_NAME = "by file name"
    BY_VALUE = "by value"
    BY_WORDS = "by the words of their names"
    BY_CODE = "by their inputs and their place"
    BY_LABELS = "by labels and place"


@dataclass(frozen=True)
class ItemPair:
    partner: Item
    found: Found
    columns: Mapping[str, str] = field(default_factory=dict)  # R's names for the partner's, if they are known


def match_items(
    r_items: Sequence[Item],
    port_items: Sequence[Item],
    by_hand: Mapping[Item, Item],
    superseded: Container[Item] = (),
) -> dict[Item, ItemPair]:
    """Add what pairs there are to those that the user gave. No final result meets a `superseded` value."""
    free = [item for item in port_items if item not in by_hand.values()]
    index, lengths = _Index(free), (max(len(r_items), 1), max(len(free), 1))
    places = {item: at / lengths[1] for at, item in enumerate(free)}
    candidates = [
        Candidate(score, r, python)
        for at, r in enumerate(r_items)
        if r not in by_hand
        for python in index.alike(r)
        if python not in superseded or r.role is not Role.RESULT or r.first.is_replaced
        if (score := _score(r, python, abs(at / lengths[0] - places[python]))) >= _LEAST_SCORE
    ]
    pairs = {
        r: ItemPair(chosen.python, _strongest(r, chosen.python)) for r, chosen in assigned(candidates).items()
    }
    return pairs | {r: ItemPair(python, Found.BY_HAND) for r, python in by_hand.items()}


class _Index:
    """This finds the port's items that have something in common with one of R's, without looking at all."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._by_key = defaultdict[object, list[Item]](list)
        for item in items:
            for key in _keys_of(item):
                self._by_key[key].append(item)
        self._items = items
        self._sums = sorted((total, at) for at, item in enumerate(items) for total in item.digest.sums)

    def alike(self, item: Item) -> list[Item]:
        found = [
            other
            for key in _keys_of(item)
            if len(others := self._by_key.get(key, ())) <= _MOST_ALIKE
            or key == ("name", folded(item.variable))
            for other in others
        ]
        for total in item.digest.sums[-_MOST_ALIKE:]:
            start = bisect_left(self._sums, (total * (1 - _SUMS_AGREE), -1))
            near = self._sums[start : start + _MOST_ALIKE]
            found += [self._items[at] for other, at in near if other <= total * (1 + _SUMS_AGREE)]
        return list(dict.fromkeys(found))


def _keys_of(item: Item) -> Iterator[tuple[str, object]]:
    if item.variable:
        yield "name", folded(_stem(item))
    yield from (("word", word) for word in item.words)
    if item.digest.size > 1:
        yield "size", item.digest.size
    if item.role is Role.RESULT:
        yield from (("statistic", word) for word in _statistics_in(item))


def _statistics_in(item: Item) -> frozenset[str]:
    return frozenset[str]().union(*map(words_of, item.first.called)) & STATISTICS


def _near_miss_evidence(r: Item, python: Item) -> float:
    """Score the signs that two results are one statistic, which the port has a little wrong."""
    are_results = r.role is python.role is Role.RESULT and not (r.is_reported or python.is_reported)
    if not (are_results and r.digest.size == python.digest.size and r.digest.sums and python.digest.sums):
        return 0.0
    is_near = abs(r.digest.sums[-1] - python.digest.sums[-1]) <= _SUMS_ARE_NEAR * r.digest.sums[-1]
    return _NEAR_VALUES * is_near + _SAME_STATISTIC * bool(_statistics_in(r) & _statistics_in(python))


def _score(r: Item, python: Item, distance: float) -> float:
    """Add up the evidence for a pair. `distance` is how far apart they stand, as a share of a script."""
    is_alike = r.digest.size == python.digest.size > 1
    return (
        _name_evidence(r, python)
        + (_value_evidence(r, python) or _near_miss_evidence(r, python))
        + (min(log10(r.digest.size), _MOST_SIZE_DIGITS) * _SAME_SIZE if is_alike else 0)
        + _SHARED_INPUTS * _share_inputs(r, python)
        + _NEAR_IN_ORDER * (1 - distance)
        + _BOTH_LAST
        * (r.first.is_replaced == python.first.is_replaced and r.is_reported == python.is_reported)
    )


def _stem(item: Item) -> str:
    return PurePosixPath(item.variable).stem if item.form is Form.FILE else item.variable


def has_same_name(r: Item, python: Item) -> bool:
    """Tell whether two items have one name, in any spelling: `lda.fit` and `ldaFit`, or `sd_a` and `a_sd`."""
    if not (r.variable and python.variable):
        return False
    return folded(_stem(r)) == folded(_stem(python)) or (
        _spelling(r) == _spelling(python) and len(_spelling(r)) > 1
    )


def _spelling(item: Item) -> list[str]:
    return sorted(_stem(item).casefold().replace(".", "_").split("_"))


def _name_evidence(r: Item, python: Item) -> float:
    if not has_same_name(r, python):
        return _SHARED_WORDS * len(r.words & python.words) / max(len(r.words | python.words), 1)
    if r.form is python.form is Form.FILE:
        return _SAME_FILE_NAME + (r.variable == python.variable)
    is_passing = (
        (python.first.owner and not python.first.is_in_main)
        or python.form is Form.COUNTER
        or python.is_printed
    )
    return (_SAME_NAME_OF_A_RESULT if r.role is Role.RESULT and not is_passing else _SAME_NAME) + 0.1 * (
        r.variable == python.variable
    )


def _value_evidence(r: Item, python: Item) -> float:
    """Weigh the sums that the two share by how rare that is by chance: 5.843333 says much, and 3 little."""
    sums = r.digest.sums[-_MOST_ALIKE:]
    shared = [
        total
        for total in sums
        if any(abs(total - other) <= _SUMS_AGREE * total for other in python.digest.sums)
    ]
    if not shared or r.digest.has_numbers != python.digest.has_numbers:
        return 0.0
    digits = sum(map(digits_in, shared[-3:])) + min(r.digest.size, python.digest.size) ** 0.5 - 1
    return _EQUAL_VALUES * min(1.0, digits / BEYOND_CHANCE) * (0.4 + 0.6 * len(shared) / len(sums))


def _share_inputs(r: Item, python: Item) -> bool:
    r_names, python_names = (
        {folded(source.name) for source in item.first.inputs if source.name} for item in (r, python)
    )
    return not r_names.isdisjoint(python_names)


def _strongest(r: Item, python: Item) -> Found:
    if has_same_name(r, python):
        return Found.BY_FILE_NAME if Form.FILE in (r.form, python.form) else Found.BY_NAME
    if _value_evidence(r, python) > _name_evidence(r, python):
        return Found.BY_VALUE
    return Found.BY_WORDS if r.words & python.words else Found.BY_CODE
