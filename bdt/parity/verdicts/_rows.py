"""Check the rows of a result whose cells all agree: their keys, their order and their number.

Each check returns a sentence that says what differs, or no text if nothing does.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from bdt._errors import counted, listed
from bdt.parity.items import STATISTICS, Cell, Item, Side, term_of, words_of
from bdt.parity.matching import CellPair
from bdt.parity.values import unwrapped

Pairs = Sequence[tuple[Cell, CellPair]]


def other_keys(paired: Pairs, r: Side) -> str:
    """Check that each text from the data, such as a group's name, stands beside the port's numbers too."""
    known = frozenset[str]().union(*(_words_in(item) for item in {pair.item for _, pair in paired}))

    def is_named(text: str) -> bool:
        words = words_of(text) - {term_of(text)} or words_of(text)
        return term_of(text) in known or words <= known | r.vocabulary | STATISTICS

    for key in dict.fromkeys(key for cell, _ in paired for key in cell.keys):
        # A term of a fit is a column's name and a level, and the port may name the column otherwise.
        level = next((key.removeprefix(name) for name in r.column_names if key.startswith(name)), key)
        if not (is_named(key) or is_named(level or key)):
            return f"The numbers agree, but R gives them for {key!r}, which the port does not name there."
    return ""


def _words_in(item: Item) -> frozenset[str]:
    cells = item.cells()
    labels = {cell.labels for cell in cells} | {cell.context for cell in cells}
    return frozenset[str]().union(*labels, *(words_of(cell.word) for cell in cells if cell.word))


def other_order(paired: Pairs) -> str:
    """Check that values which no shared label tells apart come in R's order."""
    runs = defaultdict[object, list[tuple[Cell, CellPair]]](list)
    for cell, pair in paired:
        if not (pair.is_shared or cell.is_optional):
            shared = (cell.labels | cell.context) & (pair.cell.labels | pair.cell.context)
            written = _words_as_written(cell) & _words_as_written(pair.cell)
            runs["both", pair.item, written, cell.column, shared].append((cell, pair))
            runs["R", pair.item, written, cell.labels, cell.context].append((cell, pair))
            runs["Python", pair.item, written, pair.cell.labels, pair.cell.context].append((cell, pair))
    for run in runs.values():
        in_port_order = sorted(run, key=lambda cells: cells[1].position)
        for (cell, _), (other, pair) in zip(run, in_port_order, strict=True):
            is_same = abs(cell.value - other.value) <= max(cell.unit, pair.cell.unit) + 1e-9 * abs(cell.value)
            is_same |= np.array_equal(cell.value, other.value, equal_nan=True)  # as infinities and gaps are
            if cell.word != other.word or not is_same:
                return "The port has the same values in another order, and no label tells them apart."
    return ""


def _words_as_written(cell: Cell) -> frozenset[str]:
    """Return the words that tell "north" from "NORTH", and "CD4+" from "CD4-", as its labels do not."""
    return frozenset(word for word in unwrapped(cell.where).split() if any(map(str.isalpha, word)))


def extra_rows(paired: Pairs, taken: Collection[Cell], r: Side) -> str:
    """Check that the port has no more rows in a column of records. It may list further statistics."""
    # For each of the port's columns, these are the cells of R's that it answers for.
    columns = defaultdict[tuple[Item, str], list[Cell]](list)
    for cell, pair in paired:
        is_a_record = not (pair.is_shared or cell.is_optional or pair.cell.is_optional)
        columns[pair.item, pair.cell.column] += [cell] if is_a_record else []
    for (item, column), cells in columns.items():
        is_one_column_in_r = len(cells) > 1 and len({cell.column for cell in cells}) == 1
        if is_one_column_in_r and (extra := _unpaired_records(item, column, taken)):
            return f"The port has {counted(len(extra), 'more row')} than R: {places_of(extra)}."
    return _longer_list(paired, taken, r)


def _unpaired_records(item: Item, column: str, taken: Collection[Cell]) -> list[Cell]:
    """Return the numbers in a column of the port's that have no partner, and are no statistic of the rest."""
    own = [
        cell for cell in item.cells() if cell.column == column and not (cell.is_label or np.isnan(cell.value))
    ]
    common = frozenset.intersection(*(cell.labels for cell in own)) if own else frozenset()
    return [cell for cell in own if cell not in taken and not _is_a_statistic(cell, common)]


def _longer_list(paired: Pairs, taken: Collection[Cell], r: Side) -> str:
    """Check that the port lists no more names or whole numbers under one label than R does."""

    def list_of(item: Item, cell: Cell) -> object:
        is_an_entry = cell.word not in r.vocabulary if cell.word else cell.value % 1 == 0
        if not (is_an_entry and cell.labels) or cell.is_label or cell.is_optional or cell.is_percentage:
            return None
        return item, cell.labels, cell.context, bool(cell.word)

    lists = {
        list_of(pair.item, pair.cell) for cell, pair in paired if not (pair.is_shared or cell.is_optional)
    }
    items = {pair.item for _, pair in paired if pair.item.is_printed}
    extra = sum(
        cell not in taken and list_of(item, cell) in lists - {None} for item in items for cell in item.cells()
    )
    return f"The port lists {counted(extra, 'more value')} than R." if extra else ""


def without_unreported_rows(paired: Pairs) -> Pairs:
    """Drop the pairs in which a variable stands in for a row that the port's printed table lacks."""
    reported = Counter(cell.column for cell, pair in paired if pair.item.is_reported and not pair.is_shared)

    def is_left_out(cell: Cell, pair: CellPair) -> bool:
        is_a_record = not cell.is_row_named and reported[cell.column] >= (1 if cell.keys else 2)
        return is_a_record and not (pair.item.is_reported or cell.is_optional or np.isnan(cell.value))

    return [(cell, pair) for cell, pair in paired if not is_left_out(cell, pair)]


def _is_a_statistic(cell: Cell, common: frozenset[str]) -> bool:
    return not (cell.labels - common).isdisjoint(STATISTICS - {"na"}) or cell.is_row_named


def places_of(cells: Sequence[Cell]) -> str:
    """List the labels of the first few cells, for a message."""
    places = list(dict.fromkeys(cell.where for cell in cells if cell.where))
    if not places:
        return "they have no labels" if len(cells) > 1 else "it has no label"
    return ("among them " if len(places) > 4 else "") + listed(places[:4])
