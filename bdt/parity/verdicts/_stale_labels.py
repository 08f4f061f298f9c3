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


def stale_label(before: CellPairs, now: CellPairs) -> str:
    """Return a sentence on the first stale label, or no text if there is none.

    `before` has a result's pairs on the user's own data, and `now` its pairs on other data, which all agree.
    """
    # A year may stand beside a value without being read as its label, as in "Year 2019: 4.2".
    for port_words in (attrgetter("labels"), attrgetter("whole_numbers_beside")):
        if sentence := _first_stale(before, now, port_words):
            return sentence
    return ""


def _first_stale(before: CellPairs, now: CellPairs, port_words: Callable[[Cell], frozenset[str]]) -> str:
    shared, only_in_r, only_in_port = set[str](), set[str](), set[str]()
    for cell, pair in before.items():
        shared |= cell.labels & port_words(pair.cell)
        only_in_r |= cell.labels - port_words(pair.cell)
        only_in_port |= port_words(pair.cell) - cell.labels
    held = shared - only_in_port
    for cells in _grouped_by_value(now):
        partners = [now[cell].cell for cell in cells]
        in_r = {word for cell in cells for word in cell.labels}
        in_port = {word for partner in partners for word in port_words(partner)}
        stale = (in_port & held).difference(in_r, *(cell.context for cell in cells))
        lacking = in_r.difference(
            in_port, only_in_r, *(partner.labels | partner.context for partner in partners)
        )
        if stale and lacking:
            place = next(cell.where for cell in cells if cell.labels & lacking)
            label = min(stale, key=lambda word: (len(word), word))
            return f"The numbers agree, but R gives one for {place!r}, where the port still has {label!r}."
    return ""


def _grouped_by_value(pairs: CellPairs) -> list[list[Cell]]:
    """Group R's cells that are equal. They may have been paired crosswise, so their labels must be pooled."""
    groups = defaultdict[str, list[Cell]](list)
    for cell in pairs:
        groups[cell.word or repr(cell.value)].append(cell)
    return list(groups.values())
