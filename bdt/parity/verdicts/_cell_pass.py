"""Pair the cells of the results that are not settled as wholes, and judge each result by its cells."""

from collections.abc import Mapping, Sequence

from bdt.parity.items import MOST_CELLS, Cell, Item, Role
from bdt.parity.judge import Comparison
from bdt.parity.matching import CellPair, Found, match_cells, match_in_order
from bdt.parity.recording import Form
from bdt.parity.values import Array, Opaque
from bdt.parity.verdicts._by_cells import CellJudge
from bdt.parity.verdicts._context import AuditContext
from bdt.parity.verdicts._findings import Finding, Verdict
from bdt.parity.verdicts._held_pairs import HeldPairs

# Every cell of R's meets every cell of the port's, so each side's are limited. The smallest items come first.
_MOST_R_CELLS, _MOST_PORT_CELLS = 4_000, 6_000
# Of a variable that the port does not report, only arrays up to this size offer their cells.
_MOST_UNREPORTED_VALUES = 40
_SURE = (Found.BY_NAME, Found.BY_FILE_NAME, Found.BY_HAND)

CellsByItem = Mapping[Item, Sequence[Cell]]


class CellPass:
    """This makes an audit's second and third passes, which add to `findings` and may replace some."""

    def __init__(self, context: AuditContext, findings: dict[Item, Finding]) -> None:
        self._context, self._findings = context, findings
        self._judge = CellJudge(context.r, context.scope, context.hints, context.tighter)
        # For each of the port's outputs, this counts the values that are no partner of R's.
        self.spare_values: dict[Item, int] = {}

    def judge_cells(self) -> None:
        """Search all of the port's cells for the partners of R's, and judge each open result by them."""
        context = self._context
        open_items = [
            item for item in context.r_items if context.scope.is_needed(item) and self._is_open(item)
        ]
        wanted = _within({item: self._wanted_cells(item) for item in open_items}, _MOST_R_CELLS)
        if not wanted:
            return
        given = self._given_partners(wanted)
        offered = _within(self._offered_cells(wanted, given), _MOST_PORT_CELLS)
        partners = self._namesakes(wanted) | given
        pairs = match_cells(
            wanted, offered, context.port, self._judge.tolerances, partners, self._accounted_for(wanted)
        )
        taken = {pair.cell for pair in pairs.values()}
        for item, cells in wanted.items():
            self._keep_if_better(self._finding(item, cells, pairs, taken))
        self._count_spare_values(offered, taken)

    def judge_runs_of_numbers(self) -> None:
        """Compare numbers in turn, in text that has no labels or is too long to match cell by cell."""
        for item, finding in self._findings.items():
            if finding.is_settled or finding.is_only_reordered or not finding.partner:
                continue
            if not (item.printed_cells and finding.partner.is_printed):
                continue
            cells = self._wanted_cells(item)
            has_one_label = len(cells) > 1 and len({cell.labels for cell in cells}) == 1
            if item.size <= MOST_CELLS and not has_one_label:
                continue
            if pairs := match_in_order(cells, finding.partner, self._judge.tolerances):
                taken = {pair.cell for pair in pairs.values()}
                self._findings[item] = self._judge.finding(item, cells, pairs, taken)

    def _is_open(self, item: Item) -> bool:
        """Tell whether an item's cells should look for partners of their own."""
        if item.form is Form.FIGURE or item.first.is_withheld or item.size > MOST_CELLS:
            return False
        finding = self._findings.get(item)
        if finding is None or finding.partner is None or item.is_prose:
            return True
        is_sure = finding.found in _SURE or item.form is finding.partner.form is Form.FILE
        is_final = is_sure and _have_one_layout(item, finding.partner, finding.comparison)
        return not (finding.is_settled or is_final)

    def _wanted_cells(self, item: Item) -> list[Cell]:
        held = self._context.held
        return [cell for cell in self._judge.wanted(item) if held is None or held.is_held(item, cell)]

    def _given_partners(self, wanted: CellsByItem) -> dict[Item, list[Item]]:
        """Return the partners that need no search, since the user or an earlier audit gave them."""
        if (held := self._context.held) is None:
            return self._context.by_hand
        return {item: held.partners(item, self._context.port) for item in wanted}

    def _namesakes(self, wanted: CellsByItem) -> dict[Item, list[Item]]:
        """Return the partners that are certain.

        A result's cells are sought in that partner, so that an equal value elsewhere cannot hide a mistake.
        """
        wholes = (self._findings[item] for item in wanted if item in self._findings and not item.is_printed)
        return {whole.item: list(whole.partners) for whole in wholes if whole.found in _SURE}

    def _accounted_for(self, wanted: CellsByItem) -> set[Item]:
        """Return the port's items that are paired with R's other items, and were not found to differ."""
        others = (finding for item, finding in self._findings.items() if item not in wanted)
        return {other.partner for other in others if other.partner and other.verdict is not Verdict.DIFFERS}

    def _offered_cells(self, wanted: CellsByItem, given: Mapping[Item, Sequence[Item]]) -> CellsByItem:
        """Return the cells that the port reports, then those of its small variables and of R's partners."""
        partners = self._partners_behind(wanted)
        partners.update(partner for item in wanted for partner in given.get(item, ()))
        spent = self._spent_files(wanted) | (self._context.port.superseded - partners)
        free = (item for item in self._context.offered if item not in spent)
        cells = {}
        for item in sorted(free, key=lambda item: not item.is_printed):
            is_in_full = item.is_printed or item in partners or item.role is Role.RESULT
            cells[item] = item.cells() if is_in_full else item.cells(_MOST_UNREPORTED_VALUES)
        return cells

    def _partners_behind(self, wanted: CellsByItem) -> set[Item]:
        """Return the partners that these items, and the variables that they show, have as wholes."""
        observations = (source for item in wanted for source in (item.first, *item.first.inputs))
        items = map(self._context.r.item_of.get, observations)
        return {
            partner for item in items if item in self._findings for partner in self._findings[item].partners
        }

    def _spent_files(self, wanted: CellsByItem) -> set[Item]:
        """Return the port's files that stand for one of R's other files, and so for nothing else."""
        files = (item for item in self._findings if item.form is Form.FILE and item not in wanted)
        partners = (self._findings[file].partner for file in files)
        return {partner for partner in partners if partner and partner.form is Form.FILE}

    def _finding(
        self, item: Item, cells: Sequence[Cell], pairs: Mapping[Cell, CellPair], taken: set[Cell]
    ) -> Finding:
        finding = self._judge.finding(item, cells, pairs, taken)
        if (held := self._context.held) is not None and not finding.is_settled:
            finding = self._by_held_cells(held, finding, cells, taken)
        if item in self._context.by_hand:
            finding.found = Found.BY_HAND
        return finding

    def _by_held_cells(
        self, held: HeldPairs, searched: Finding, cells: Sequence[Cell], taken: set[Cell]
    ) -> Finding:
        """Judge an item by its old pairs of cells. Wrong values, and small counts, mislead a new search."""
        pairs = held.cell_pairs(searched.item, self._context.port, self._judge.tolerances)
        if not pairs:
            return searched
        taken = taken | {pair.cell for pair in pairs.values()}
        finding = self._judge.finding(searched.item, cells, pairs, taken)
        # Another order is a plainer account than values that differ.
        return searched if searched.is_only_reordered and not finding.is_settled else finding

    def _keep_if_better(self, finding: Finding) -> None:
        """Replace the whole value's finding if the cells settle it.

        They also replace it if they have partners, and the comparison of the whole compared nothing.
        """
        whole = self._findings.get(finding.item)
        if whole is None or finding.is_settled or (finding.partners and not whole.comparison.compared):
            self._findings[finding.item] = finding

    def _count_spare_values(self, offered: CellsByItem, taken: set[Cell]) -> None:
        for item, cells in offered.items():
            spare = sum(not (cell.is_label or cell in taken) for cell in cells)
            if item.is_printed and spare:
                self.spare_values[item] = spare


def _have_one_layout(item: Item, partner: Item, comparison: Comparison) -> bool:
    """Tell whether two values could be set side by side, so that any difference is one of content."""
    r, python = item.value(), partner.value()
    if item.form is partner.form is Form.FILE and (item.rows_and_columns or isinstance(r, Array)):
        return True  # other programs will read it, so its layout is a part of it
    if isinstance(r, Array) and isinstance(python, Array):
        return r.values.squeeze().ndim == python.values.squeeze().ndim
    if item.rows_and_columns and partner.rows_and_columns:
        return bool(comparison.compared) or len(item.rows_and_columns[1]) == len(partner.rows_and_columns[1])
    return bool(comparison.compared) or isinstance(python, Opaque) or type(r) is type(python)


def _within(cells: CellsByItem, most: int) -> CellsByItem:
    """Keep as many items as fit, in their order. What is printed comes first, and then the smallest."""
    kept, total = set[Item](), 0
    for item in sorted(cells, key=lambda item: (not item.is_printed, len(cells[item]))):
        if cells[item] and total + len(cells[item]) <= most:
            kept.add(item)
            total += len(cells[item])
    return {item: own for item, own in cells.items() if item in kept}
