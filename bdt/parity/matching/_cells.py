"""Pair the cells of R's results with the port's, wherever and however the port reports them.

Every one of R's cells is scored against every one of the port's. The first evidence is what the two cells
are: their values and their labels. Pairs that are sure on that alone serve as anchors, and give the rest of
the evidence, which is where the cells are: whether their items share anchors, and whether they lie between
the same anchors. Equal values that are only a coincidence are ruled out. Then one assignment decides.
"""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from bdt._data import Floats, Mask
from bdt.parity.items import Cell, Item, Side
from bdt.parity.matching import _cell_evidence as evidence, _coincidences as coincidences
from bdt.parity.matching._assignment import Candidate, assigned
from bdt.parity.matching._cell_evidence import SAME_LABELS, SURE_DIGITS, SURE_LABELS
from bdt.parity.matching._equality import Tolerance, agree
from bdt.parity.matching._pool import Pool

# The weights of the evidence. They were fitted on two thirds of the corpus, and checked on the rest.
_EQUAL = 1.5
_EQUAL_PER_DIGIT = 1.2
_NEGATED_PER_DIGIT = 0.6
_NEARLY_EQUAL = 0.8  # in items that belong together
_LABELS = 3.0
_CONTEXT = 1.0
_SHARED_ANCHORS = 1.5
_OF_ANOTHER_RESULT = -0.8  # another value, in an item whose anchors are all another result's
_COMPUTED_FROM_AN_EQUAL = 1.5
_IS_NEEDED = 0.3
_LEAST_SCORE = 2.45
# A cell that a library printed unasked differs only from one that is much like it.
_LEAST_SCORE_IF_OPTIONAL = 2.6
# What the port only holds, or has used for another cell, gives way to anything that it reports in place.
_FALLBACK_SCORE = 2.0

_MOST_CANDIDATES = 12
_MOST_TIES = 240
_CELLS_AT_ONCE = 100


@dataclass(frozen=True)
class CellPair:
    item: Item
    cell: Cell
    position: int  # among all the port's cells
    agrees: bool
    is_shared: bool = False


@dataclass(frozen=True)
class _Scores:
    """These are matrices with a row for each of R's cells, and a column for each of the port's."""

    total: Floats
    labels: Floats
    equal: Mask
    is_picked: Mask  # it is equal, but only one of a column's many


def match_cells(
    r_cells: Mapping[Item, Sequence[Cell]],
    port_cells: Mapping[Item, Sequence[Cell]],
    port: Side,
    tolerances: Mapping[Cell, Tolerance],
    partners: Mapping[Item, Sequence[Item]],
    accounted_for: Container[Item],
) -> dict[Cell, CellPair]:
    """Pair R's cells with the port's.

    An item whose `partners` are given gets their cells alone. A variable of the port's that is
    `accounted_for` is right as it is, so it holds no wrong value of some other result.
    """
    r, python = Pool(r_cells), Pool(port_cells)
    if not (r.cells and python.cells):
        return {}
    given = {at: python.are_of(partners[item]) for at, item in enumerate(r.items) if item in partners}
    allowed = [tolerances[cell] for cell in r.cells]
    scores = _scores(r, python, port, allowed, r.are_of(partners), python.are_of(accounted_for))
    candidates = (
        candidate
        for row, owner in enumerate(r.owners.tolist())
        for candidate in _candidates(row, scores, given.get(owner), r, python)
    )
    return {
        r.cells[row]: CellPair(
            python.items[python.owners[pair.python]],
            python.cells[pair.python],
            pair.python,
            bool(scores.equal[row, pair.python]),
            pair.is_shared,
        )
        for row, pair in assigned(candidates).items()
    }


def match_in_order(
    cells: Sequence[Cell], partner: Item, tolerances: Mapping[Cell, Tolerance]
) -> dict[Cell, CellPair]:
    """Pair cells with a partner's in turn, if it has as many. This takes time in proportion to them."""
    others = [cell for cell in partner.cells() if not cell.is_label]
    if len(others) != len(cells):
        return {}
    equal = agree_in_turn(cells, others, tolerances)
    return {cell: CellPair(partner, others[at], at, equal[at]) for at, cell in enumerate(cells)}


def agree_in_turn(
    cells: Sequence[Cell], others: Sequence[Cell], tolerances: Mapping[Cell, Tolerance]
) -> list[bool]:
    """Tell whether each of R's cells agrees with the port's cell at the same position."""
    equal: list[bool] = []
    for start in range(0, len(cells), _CELLS_AT_ONCE):
        block = slice(start, start + _CELLS_AT_ONCE)
        allowed = [tolerances[cell] for cell in cells[block]]
        equal += agree(cells[block], others[block], allowed).diagonal().tolist()
    return equal


def _scores(
    r: Pool, python: Pool, port: Side, allowed: Sequence[Tolerance], has_partners: Mask, is_right: Mask
) -> _Scores:
    # What the cells are
    equal = agree(r.cells, python.cells, allowed)
    is_negated = agree(r.cells, python.cells, allowed, signs=-1) & ~equal
    digits: Floats = np.minimum(r.digits[:, None], python.digits, dtype=np.float32)
    labels = evidence.similarity(*([cell.labels for cell in side.cells] for side in (r, python)))
    context = evidence.similarity(
        *([cell.labels | cell.context for cell in side.cells] for side in (r, python))
    )
    counts = equal & ~coincidences.are_crossed(equal, labels, r, python)
    by_value = counts * (_EQUAL + _EQUAL_PER_DIGIT * evidence.levelled(digits, counts))
    by_other = _LABELS * labels + _CONTEXT * context

    # Where they are
    is_sure = counts & ((digits >= SURE_DIGITS) | (labels >= SURE_LABELS))
    anchors = evidence.find_anchors(by_value + by_other, is_sure, python)
    shared = evidence.anchors_shared(anchors, r, python)
    is_anothers = np.isin(python.owners, python.owners[anchors[1]]) & (shared == 0) & ~equal
    counts &= ~coincidences.are_outdone(equal, np.where(is_anothers, 0, labels), r, python)
    by_other += _SHARED_ANCHORS * shared + _OF_ANOTHER_RESULT * is_anothers
    by_other += evidence.order_evidence(anchors, r, python)
    is_derived = evidence.are_computed_from(counts & (digits >= 1), python, port)
    by_other += _COMPUTED_FROM_AN_EQUAL * is_derived + _NEGATED_PER_DIGIT * digits * is_negated
    by_other += _NEARLY_EQUAL * (evidence.are_near(r, python) & ~equal) * shared

    # What cannot be a pair
    is_picked = coincidences.are_picked_from_a_column(equal, labels, r, python)
    is_by_chance = coincidences.are_by_chance(digits, labels, by_other, r, python)
    is_by_chance |= is_picked & ~python.is_reported
    total = by_value + by_other + _IS_NEEDED * ~r.is_optional[:, None]
    total[equal & (~counts | (is_by_chance & ~has_partners[:, None]))] = -np.inf
    is_a_table = python.are_of(
        {item for item in python.items if not item.is_printed and item.rows_and_columns}
    )
    total[is_right & (shared < 1) & (~equal | (is_a_table & ~r.is_reported[:, None]))] = -np.inf
    total[
        is_anothers & evidence.are_held_whole(equal, r, python)[:, None] & ~(is_derived & (labels > 0))
    ] = -np.inf
    total[r.is_word[:, None] != python.is_word] = -np.inf
    return _Scores(total, labels, equal, is_picked)


def _candidates(
    row: int, scores: _Scores, given: Mask | None, r: Pool, python: Pool
) -> Iterator[Candidate[int]]:
    """Yield the cells that one of R's may be paired with. `given` are its partners', if it has any."""
    total = scores.total[row] if given is None else np.where(given, scores.total[row], -np.inf)
    equal, labels = scores.equal[row], scores.labels[row]
    least = _LEAST_SCORE if given is None else -1.0
    least_if_wrong = _LEAST_SCORE_IF_OPTIONAL if r.is_optional[row] else least

    # The port is held to what it reports. But what R only holds may as well be met by what the port holds.
    is_first_choice = ~python.is_label
    if r.is_reported[row] and given is None:
        is_first_choice |= python.is_bound & ~equal & (labels >= SAME_LABELS)  # such as a literal "p < 0.001"
        is_first_choice &= python.is_reported
    is_wrong_for_it = _may_differ(r.cells[row], labels, python) & (total >= least_if_wrong)
    for column in _best(total, is_first_choice & np.where(equal, total >= least, is_wrong_for_it)):
        yield Candidate(float(total[column]), row, column)

    # Failing those: the same number in a label, then anywhere else, and last a wrong one that is only held.
    for column in _best(total, equal & python.is_label & (total >= _LEAST_SCORE + _EQUAL))[:1]:
        yield Candidate(float(total[column]) - _EQUAL, row, column, is_shared=True)
    for column in _best(total, equal & ~scores.is_picked[row] & (total >= _LEAST_SCORE + _EQUAL / 2))[:1]:
        yield Candidate(_FALLBACK_SCORE, row, column, is_shared=True)
    is_held = ~is_first_choice & ~python.is_label & ~r.is_optional[row]
    for column in _best(total, is_held & (labels > SURE_LABELS) & (total > least))[:1]:
        yield Candidate(0.0, row, column, is_shared=True)


def _may_differ(cell: Cell, labels: Floats, python: Pool) -> Mask:
    """Tell which of the port's cells may be a wrong value for this one of R's.

    A number that a library printed unasked meets another library's only under the same labels. A single
    digit needs some label in any case, as it may be mere wording, such as a power in a formula.
    """
    if not cell.is_optional:
        return np.ones(len(labels), bool)
    if "iteration" in cell.labels:  # each library counts them in its own way
        return np.zeros(len(labels), bool)
    is_a_part = bool(cell.part) and abs(cell.value) > 0
    is_computed = (cell.value % 1 > 0) | (is_a_part & ((labels > 0) | (abs(cell.value) >= 10)))
    return np.asarray((labels >= SAME_LABELS) | (~python.is_optional & is_computed))


def _best(scores: Floats, is_allowed: Mask) -> list[int]:
    """Return the best columns, with all that tie, since a run of equal values needs as many partners."""
    columns = np.flatnonzero(is_allowed)
    columns = columns[np.argsort(-scores[columns], kind="stable")]
    if len(columns) > _MOST_CANDIDATES:
        is_close = scores[columns] >= scores[columns[_MOST_CANDIDATES]] - 1e-6
        columns = columns[is_close][:_MOST_TIES]
    return [int(column) for column in columns]
