"""Weigh the evidence that two cells belong together. Each kind is a matrix, with a row for each of R's."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bdt._data import Floats, Integers, Mask
from bdt.parity.items import Side
from bdt.parity.matching._pool import NEIGHBOURS, Pool

# Equal values with this many telling digits, or with labels this alike, are surely a pair.
SURE_DIGITS = 2.5
SURE_LABELS = 0.6
SAME_LABELS = 0.85

_ONE_SIDED_WORD = 0.35  # the weight of a word that only one script uses
_BETWEEN_ANCHORS = 1.5
_NEXT_IN_LINE = 0.7
_CLOSE_TO_AN_ANCHOR = 0.5
_LEAST_HELD_CELLS = 3
_NEAR = 0.25  # of R's value

Anchors = tuple[Integers, Integers]  # the rows and the columns of some sure pairs


def similarity(r: Sequence[frozenset[str]], python: Sequence[frozenset[str]]) -> Floats:
    """Return the cosine between sets of words. A word counts the less, the more labels have it."""
    distinct = [list(dict.fromkeys(side)) for side in (r, python)]
    vocabularies = [frozenset[str]().union(*side) for side in distinct]
    columns = {word: at for at, word in enumerate(sorted(vocabularies[0] & vocabularies[1]))}
    vectors = [_word_indicators(side, columns) for side in distinct]
    uses = sum(vector.sum(axis=0) for vector in vectors)
    weights = (1 / np.log2(2 + uses) ** 0.5).astype(np.float32)
    for vector, side in zip(vectors, distinct, strict=True):
        own_words = np.array([len(words) for words in side]) - vector.sum(axis=1)
        vector *= weights
        vector /= np.sqrt(np.square(vector).sum(axis=1) + own_words * _ONE_SIDED_WORD**2 / 2 + 1e-9)[:, None]
    r_row, python_row = ({words: at for at, words in enumerate(side)} for side in distinct)
    cosines = vectors[0] @ vectors[1].T
    return np.asarray(cosines[np.ix_([r_row[words] for words in r], [python_row[words] for words in python])])


def _word_indicators(labels: Sequence[frozenset[str]], columns: dict[str, int]) -> NDArray[np.float32]:
    """Return a row for each label, with a 1 in the column of each of its words."""
    indicators = np.zeros((len(labels), len(columns)), np.float32)
    for row, words in enumerate(labels):
        indicators[row, [columns[word] for word in words if word in columns]] = 1
    return indicators


def are_near(r: Pool, python: Pool) -> Mask:
    """Tell which measurements are as close as a wrong value often is to the right one."""
    with np.errstate(all="ignore"):
        r_values, values = (np.array([cell.value for cell in side.cells], np.float32) for side in (r, python))
        is_near = np.abs(values / r_values[:, None] - 1) <= _NEAR
    return np.asarray(is_near & ~r.is_whole[:, None])


def levelled(digits: Floats, equal: Mask) -> Floats:
    """Give all of a cell's sure equals the same digits, so that labels and place choose among them."""
    best = np.where(equal, digits, 0).max(axis=1)[:, None]
    return np.where(digits >= SURE_DIGITS, best, digits)


def find_anchors(score: Floats, is_sure: Mask, python: Pool) -> Anchors:
    """Return the rows and columns of the sure pairs that are each other's clear best."""
    score = np.where(is_sure & python.is_reported & ~python.is_label, score, 0)
    is_best = (score > 0) & (score > score.max(axis=1)[:, None] - 0.01) & (score > score.max(axis=0) - 0.01)
    rows, columns = np.nonzero(is_best & (is_best.sum(axis=1) == 1)[:, None] & (is_best.sum(axis=0) == 1))
    return rows, columns


def anchors_shared(anchors: Anchors, r: Pool, python: Pool) -> Floats:
    """Return, for each two cells, how far their items belong together."""
    counts = np.zeros((len(r.items), len(python.items)), np.float32)
    np.add.at(counts, (r.owners[anchors[0]], python.owners[anchors[1]]), 1)
    shares = np.maximum(
        counts / np.maximum(counts.sum(axis=1), 1)[:, None], counts / np.maximum(counts.sum(axis=0), 1)
    )
    for row, item in enumerate(r.items):
        for column, other in enumerate(python.items):
            if item.words and item.words == other.words:
                shares[row, column] = 1
    return np.asarray(shares[np.ix_(r.owners, python.owners)])


def order_evidence(anchors: Anchors, r: Pool, python: Pool) -> Floats:
    """Favour the cells between the partners of the nearest anchors, and most of all the next in line."""
    r_places = np.concatenate([[0], r.places[anchors[0]], [r.places[-1] + 1]])
    places = np.concatenate([[0], python.places[anchors[1]], [python.places[-1] + 1]])
    before = np.maximum(np.searchsorted(r_places, r.places, "left") - 1, 0)
    after = np.minimum(np.searchsorted(r_places, r.places, "right"), len(places) - 1)
    low, high = (pick(places[before], places[after])[:, None] for pick in (np.minimum, np.maximum))
    # A wide gap says less than a narrow one.
    width = np.minimum(1, (2 * (r_places[after] - r_places[before])[:, None] + 4) / np.maximum(high - low, 1))
    is_between = (low <= python.places) & (python.places <= high)
    is_next = (
        sum(python.places == (places[end] + r.places - r_places[end])[:, None] for end in (before, after)) > 0
    )
    is_close = np.abs(python.places - places[before][:, None]) <= NEIGHBOURS
    evidence = np.maximum(_BETWEEN_ANCHORS * width * is_between, _CLOSE_TO_AN_ANCHOR * is_close)
    evidence += _NEXT_IN_LINE * is_next
    return np.asarray(evidence * (r.is_reported[:, None] & python.is_reported), np.float32)


def are_computed_from(equal: Mask, python: Pool, port: Side) -> Mask:
    """Tell which of the port's reported cells were computed from a variable that holds R's value."""
    found = np.zeros_like(equal)
    numbers = {item: at for at, item in enumerate(python.items)}
    for item in (item for item in python.items if item.is_printed):
        sources = filter(None, map(port.item_of.get, item.first.inputs))
        inputs = [numbers[source] for source in sources if source in numbers]
        holds_it = equal[:, np.isin(python.owners, inputs)].any(axis=1)
        found[np.ix_(holds_it, python.owners == numbers[item])] = True
    return found


def are_held_whole(equal: Mask, r: Pool, python: Pool) -> Mask:
    """Tell which of R's cells belong to a result whose every value is in one of the port's variables."""
    is_held = np.logical_or.reduceat(equal & ~python.is_reported, python.starts, axis=1)
    lacking = np.add.reduceat(~is_held & ~r.is_optional[:, None], r.starts, dtype=int)
    needed = np.add.reduceat(~r.is_optional, r.starts, dtype=int)
    return np.asarray(((lacking == 0).any(axis=1) & (needed >= _LEAST_HELD_CELLS))[r.owners])
