"""Find labels that a port spells out, where R takes them from the data.

A port need not label its values as R does, so a label that only R has is no fault. But take a word, such as
2019, that both sides give to just the same values on the user's own data. On other data it must still go with
the same values. If the port keeps it where R now has a word that the port lacks, the port's label is stale.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from operator import attrgetter

from bdt.parity.items import Cell
from bdt.parity.matching import CellPair

CellPairs = Mapping[Cell, CellPair]
WordsOf = Callable[[Cell], frozenset[str]]


def stale_label(before: CellPairs, now: CellPairs) -> str:
    """Return a sentence on the first stale label, or no text if there is none.

    `before` has a result's pairs on the user's own data, and `now` its pairs on other data, which all agree.
    """
    # A year may stand beside a value without being read as its label, as in "Year 2019: 4.2".
    for port_words in (attrgetter("labels"), attrgetter("whole_numbers_beside")):
        if sentence := _first_stale(before, now, port_words):
            return sentence
    return ""


def _first_stale(before: CellPairs, now: CellPairs, port_words: WordsOf) -> str:
    held, only_in_r = _words_in_common(before, port_words)
    gone = held.difference(*(cell.labels for cell in now))
    old_columns = {(cell.column, pair.cell.column) for cell, pair in before.items()}
    for cells in _grouped_by_value(now):
        partners = [now[cell].cell for cell in cells]
        in_r = set[str]().union(*(cell.labels for cell in cells))
        in_port = set[str]().union(*map(port_words, partners))
        # An equal value in another column may be a partner by chance, so there the word must be gone from R.
        is_in_place = all((cell.column, now[cell].cell.column) in old_columns for cell in cells)
        stale = (in_port & (held if is_in_place else gone)).difference(
            in_r, *(cell.context for cell in cells)
        )
        lacking = in_r.difference(in_port, only_in_r, *(cell.labels | cell.context for cell in partners))
        if stale and lacking:
            place = next(cell.where for cell in cells if cell.labels & lacking)
            label = min(sorted(stale), key=len)
            return f"The numbers agree, but R gives one for {place!r}, where the port still has {label!r}."
    return ""


def _words_in_common(pairs: CellPairs, port_words: WordsOf) -> tuple[set[str], set[str]]:
    """Return the words that the port gives to no other cells than R does, and those that it leaves out."""
    shared, only_in_r, only_in_port = set[str](), set[str](), set[str]()
    for cell, pair in pairs.items():
        shared |= cell.labels & port_words(pair.cell)
        only_in_r |= cell.labels - port_words(pair.cell)
        only_in_port |= port_words(pair.cell) - cell.labels
    return shared - only_in_port, only_in_r


def _grouped_by_value(pairs: CellPairs) -> list[list[Cell]]:
    """Group R's cells that are equal. They may have been paired crosswise, so their labels must be pooled."""
    groups = defaultdict[str, list[Cell]](list)
    for cell in pairs:
        groups[cell.word or repr(cell.value)].append(cell)
    return list(groups.values())
