"""Hold the pairs of one comparison fixed for another, in which the scripts read other data."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from bdt.parity.items import Cell, Item, Side
from bdt.parity.judge import Comparison
from bdt.parity.matching import CellPair, Found, ItemPair, Tolerance, agree_in_turn
from bdt.parity.verdicts._findings import Audit, Finding, Verdict
from bdt.parity.verdicts._stale_labels import stale_label


class HeldPairs:
    """This holds the pairs that agree in an audit.

    The port's items are found again by their names, which hold line numbers. An edit moves the lines, so the
    items of an edited port must be found `by_label`.
    """

    def __init__(self, audit: Audit, by_label: bool = False) -> None:
        self._by_label = by_label
        self._settled = {finding.name: finding for finding in audit.findings if finding.is_settled}
        self._known = set(map(self._key, audit.port.items))
        self._compared_labels = {
            name: {
                cell.labels
                for cell in finding.item.cells()
                if (cell.where or cell.part) not in finding.unchecked_parts
            }
            for name, finding in self._settled.items()
            if finding.item.is_printed
        }

    def __contains__(self, item: Item) -> bool:
        return item.name in self._settled

    def is_held(self, item: Item, cell: Cell) -> bool:
        """Tell whether a cell needs judging. R's print methods add counts of gaps, which no port has."""
        is_an_extra = item.is_printed and (cell.is_optional or cell.where.endswith("NA's"))
        return not is_an_extra or cell.labels in self._compared_labels[item.name]

    def whole_pair(self, item: Item, port: Side) -> ItemPair | None:
        """Return an item's pair, if it has just one partner."""
        old, partners = self._settled[item.name], self._old_partners(item, port)
        if len(partners) == len(old.partners) == 1:
            return ItemPair(partners[0], old.found or Found.BY_VALUE, old.renamed_columns)
        return None

    def partners(self, item: Item, port: Side) -> list[Item]:
        """Return an item's partners, and what the port reports from branches that only these data reach."""
        new = (other for other in port.items if other.is_reported and self._key(other) not in self._known)
        return [*self._old_partners(item, port), *new]

    def cell_pairs(
        self, item: Item, port: Side, tolerances: Mapping[Cell, Tolerance]
    ) -> dict[Cell, CellPair]:
        """Pair an item's cells as before, or return no pairs if its layout has changed too much for that."""
        old, partners = self._settled[item.name], self._old_partners(item, port)
        if len(partners) != len(old.partners):
            return {}
        items = dict(zip((old.item, *old.partners), (item, *partners), strict=True))
        if all(_layout(before) == _layout(after) for before, after in items.items()):
            pairs = _judged(_pairs_by_position(old, items), tolerances)
            # Equal values in the same places prove nothing, since they may stand under other labels.
            if not all(pair.agrees for pair in pairs.values()):
                return pairs
        return _pairs_by_column(old, items, tolerances)

    def with_labels_checked(self, finding: Finding) -> Finding:
        """Turn an agreement into a difference, if the port has kept a label that R's data no longer have."""
        if finding.verdict is not Verdict.AGREES:
            return finding
        detail = stale_label(self._settled[finding.name].cell_pairs, finding.cell_pairs)
        if not detail:
            return finding
        comparison = replace(finding.comparison, passed=False, detail=detail, differing=1)
        return replace(finding, verdict=Verdict.DIFFERS, comparison=comparison)

    def empty_pairs(self, findings: Iterable[Finding], port: Side) -> dict[Item, Finding]:
        """Let each result agree that has no values now, if its partners have none either."""
        agreeing = {}
        for item in (finding.item for finding in findings if finding.verdict is Verdict.NO_PARTNER):
            partners = self.partners(item, port) if item in self else []
            if partners and all(map(_is_empty, (item, *partners))):
                agreeing[item] = Finding(item, Verdict.AGREES, partners, Found.BY_VALUE, Comparison(True))
        return agreeing

    def _old_partners(self, item: Item, port: Side) -> list[Item]:
        keys = map(self._key, self._settled[item.name].partners)
        return [port.by_name[key] for key in keys if key in port.by_name]

    def _key(self, item: Item) -> str:
        return item.label if self._by_label else item.name


def _is_empty(item: Item) -> bool:
    return item.figure is None and not item.size and all(cell.is_label for cell in item.cells())


def _judged(pairs: Mapping[Cell, CellPair], tolerances: Mapping[Cell, Tolerance]) -> dict[Cell, CellPair]:
    """Return the pairs of the cells that are to be compared, each with whether it agrees."""
    cells = [cell for cell in pairs if cell in tolerances]
    verdicts = agree_in_turn(cells, [pairs[cell].cell for cell in cells], tolerances)
    return {cell: replace(pairs[cell], agrees=agrees) for cell, agrees in zip(cells, verdicts, strict=True)}


def _pairs_by_position(old: Finding, items: Mapping[Item, Item]) -> dict[Cell, CellPair]:
    """Pair the cells that stand where the old pairs stood. `items` has the new item for each old one."""
    now = {
        cell: new
        for before, after in items.items()
        for cell, new in zip(before.cells(), after.cells(), strict=True)
    }
    return {
        now[cell]: replace(pair, item=items[pair.item], cell=now[pair.cell])
        for cell, pair in old.cell_pairs.items()
        if cell in now and pair.cell in now
    }


def _pairs_by_column(
    old: Finding, items: Mapping[Item, Item], tolerances: Mapping[Cell, Tolerance]
) -> dict[Cell, CellPair]:
    """Pair a table that may have other rows now. Each column keeps its partner, and rows go by their labels.

    Where the port has equal values in two columns, one of R's may have had partners in both. It then takes
    the one that agrees best.
    """
    partners = defaultdict[str, list[tuple[Item, str]]](list)
    for cell, pair in old.cell_pairs.items():
        partners[cell.column].append((items[pair.item], pair.cell.column))
    pairs: dict[Cell, CellPair] = {}
    columns = {item: _columns_of(item) for item in items.values()}
    for column, cells in columns[items[old.item]].items():
        candidates = [
            _judged(rows, tolerances)
            for partner, port_column in dict.fromkeys(partners[column])
            if (rows := _pairs_by_row(cells, columns[partner].get(port_column, []), partner))
        ]
        if candidates:
            pairs |= max(candidates, key=lambda rows: sum(pair.agrees for pair in rows.values()))
        elif partners[column] or not all(cell.is_optional for cell in cells):
            return {}
    return pairs


def _columns_of(item: Item) -> dict[str, list[Cell]]:
    columns = defaultdict[str, list[Cell]](list)
    for cell in item.cells():
        if not cell.is_label:
            columns[cell.column].append(cell)
    return columns


def _pairs_by_row(r: Sequence[Cell], python: Sequence[Cell], partner: Item) -> dict[Cell, CellPair]:
    """Pair two columns by the words that both use in their labels, and rows with the same words in turn.

    Return no pairs unless every row gets one.
    """
    r_words, python_words = ({word for cell in cells for word in cell.labels} for cells in (r, python))

    def row_of(cell: Cell) -> list[str]:
        return sorted(cell.labels & r_words & python_words)

    r, python = sorted(r, key=row_of), sorted(python, key=row_of)
    if list(map(row_of, r)) != list(map(row_of, python)):
        return {}
    positions = {cell: at for at, cell in enumerate(partner.cells())}
    return {
        cell: CellPair(partner, other, positions[other], agrees=False)
        for cell, other in zip(r, python, strict=True)
    }


def _layout(item: Item) -> list[frozenset[str]]:
    """Return the words that label each cell. A number among them may be another cell's value."""
    return [frozenset(filter(str.isalpha, cell.labels)) for cell in item.cells()]
