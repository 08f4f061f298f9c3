"""Find labels that a port spells out, where R takes them from the data.

A port need not label its values as R does, so a label that only R has is no fault. But take a word, such as
2019, that both sides give to just the same values on the user's own data. That word is *held*: on other data
it must still go with the same values. If the port keeps it where R now has a word that the port lacks, the
port's label is stale.

If the pair's columns have changed, the word must also be gone from R's result, since an equal value in
another column may be a partner by chance.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from operator import attrgetter

from bdt.parity.items import Cell, words_of
from bdt.parity.matching import CellPair
from bdt.parity.values import label

CellPairs = Mapping[Cell, CellPair]
WordsOf = Callable[[Cell], frozenset[str]]


def stale_label(before: CellPairs, now: CellPairs) -> str:
    """Return a sentence on the first stale label, or no text if there is none.

    `before` has a result's pairs on the user's own data, and `now` its pairs on other data, which all agree.
    """
    labels = attrgetter("labels")
    for r_words, port_words in ((labels, labels), (labels, _words_beside), (_nearest_words, _nearest_words)):
        if sentence := _first_stale(before, now, r_words, port_words):
            return sentence
    return ""


def _words_beside(cell: Cell) -> frozenset[str]:
    """Return the words near a value that were not read as its labels, as in "Year 2019: 4.2 (west)"."""
    return cell.context | (cell.numbers_beside() - {label(cell.value)})


def _nearest_words(cell: Cell) -> frozenset[str]:
    """Return the words just before a value. In "north=1.2 south=3.4", both words label both values."""
    return cell.labels & words_of(cell.where)


def _first_stale(before: CellPairs, now: CellPairs, r_words: WordsOf, port_words: WordsOf) -> str:
    shared, only_in_r, only_in_port = set[str](), set[str](), set[str]()
    for cell, pair in before.items():
        shared |= r_words(cell) & port_words(pair.cell)
        only_in_r |= r_words(cell) - port_words(pair.cell)
        only_in_port |= port_words(pair.cell) - r_words(cell)
    held = shared - only_in_port
    gone = held - _all_words(now, r_words)
    old_columns = {(cell.column, pair.cell.column) for cell, pair in before.items()}
    for cells in _grouped_by_value(now):
        partners = [now[cell].cell for cell in cells]
        in_r, in_port = _all_words(cells, r_words), _all_words(partners, port_words)
        is_in_place = all((cell.column, now[cell].cell.column) in old_columns for cell in cells)
        stale = (in_port & (held if is_in_place else gone)) - in_r
        # R's word may be in the port's heading. But a shared word elsewhere in the line labels another value.
        in_a_heading = _all_words(partners, attrgetter("context")) - shared
        lacking = in_r - in_port - only_in_r - in_a_heading - _all_words(partners, attrgetter("labels"))
        if stale and lacking:
            place = next(cell.where for cell in cells if r_words(cell) & lacking)
            word = min(sorted(stale), key=len)
            return f"The numbers agree, but R gives one for {place!r}, where the port still has {word!r}."
    return ""


def _all_words(cells: Iterable[Cell], words: WordsOf) -> set[str]:
    return set[str]().union(*map(words, cells))


def _grouped_by_value(pairs: CellPairs) -> list[list[Cell]]:
    """Group R's cells that are equal. They may have been paired crosswise, so their labels must be pooled."""
    groups = defaultdict[str, list[Cell]](list)
    for cell in pairs:
        groups[cell.word or repr(cell.value)].append(cell)
    return list(groups.values())
