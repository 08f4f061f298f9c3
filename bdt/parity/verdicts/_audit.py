"""Give each of R's results a verdict, from the two sides' items.

There are four passes. Files, and variables that have a namesake, are judged as whole values. What is left is
judged by its cells, as a reader would judge it, since the port may lay it out in its own way. Long or
unlabelled runs of numbers are then read in turn, and last come the figures. A later pass may replace an
earlier one's verdict, and a result that no pass has paired fails.
"""

from collections.abc import Collection, Mapping, Sequence

from bdt._errors import ScriptError
from bdt.parity.items import MOST_CELLS, Cell, Item, Role, Side
from bdt.parity.judge import Comparison
from bdt.parity.matching import Found, ItemPair, match_cells, match_in_order, match_items
from bdt.parity.plan import Plan
from bdt.parity.recording import Form
from bdt.parity.values import Array, Opaque, folded
from bdt.parity.verdicts._by_cells import CellJudge
from bdt.parity.verdicts._figures import judge_figures
from bdt.parity.verdicts._findings import Audit, Finding, Verdict
from bdt.parity.verdicts._held_pairs import HeldPairs
from bdt.parity.verdicts._hints import HintFinder
from bdt.parity.verdicts._origins import trace_differences
from bdt.parity.verdicts._plan_check import check_the_plan
from bdt.parity.verdicts._port_items import add_hidden_columns, add_intervals, without_read_backs
from bdt.parity.verdicts._scope import Scope
from bdt.parity.verdicts._shared_files import handed_over_in_vain, written_by_both
from bdt.parity.verdicts._steps import is_surely_wrong, reused_names
from bdt.parity.verdicts._wholes import WholeJudge, not_kept
from bdt.parity.verdicts._wording import other_wordings, same_wordings
from bdt.report import Progress

# Every cell of R's meets every cell of the port's, so each side's are limited. The smallest items come first.
_MOST_R_CELLS, _MOST_PORT_CELLS = 4_000, 6_000
# Of a variable that the port does not report, only arrays up to this size offer their cells.
_MOST_HELD_VALUES = 40
_SURE = (Found.BY_NAME, Found.BY_FILE_NAME, Found.BY_HAND)


def audit(
    r: Side,
    port: Side,
    plan: Plan,
    progress: Progress = lambda step: None,
    tighter: Side | None = None,
    handed_over: Mapping[str, str] = {},
    held: HeldPairs | None = None,
) -> Audit:
    """Compare two sides.

    `handed_over` has both sides' names for each file that R wrote for the port. If some pairs are `held`, no
    others are sought, but for figures, which find their partners by what they draw.
    """
    _check_nothing_was_cut_off(r, port)
    add_intervals(port)
    add_hidden_columns(port)
    auditor = _Auditor(r, port, plan, tighter, handed_over, held)
    progress("Comparing values")
    auditor.judge_wholes()
    progress("Comparing what is printed")
    auditor.judge_cells()
    auditor.judge_runs_of_numbers()
    progress("Comparing figures")
    auditor.judge_figures()
    return auditor.outcome()


class _Auditor:
    """This holds the findings so far, while `audit` takes it through the passes."""

    def __init__(
        self,
        r: Side,
        port: Side,
        plan: Plan,
        tighter: Side | None,
        handed_over: Mapping[str, str],
        held: HeldPairs | None,
    ) -> None:
        self._r, self._port, self._tighter, self._handed_over = r, port, tighter, handed_over
        self._scope, self._hints = Scope(r, plan), HintFinder(r)
        self._by_hand = self._scope.by_hand(port)
        self._items = [
            item for item in r.items if item.variable not in handed_over and not self._scope.is_skipped(item)
        ]
        self._held = held
        if held is not None:
            self._items = [item for item in self._items if item in held]
        self._offered = [
            item for item in without_read_backs(port, handed_over.values()) if item.form is not Form.FIGURE
        ]
        are_tables = r.recording.source == port.recording.source == "a table"
        self._wholes = WholeJudge(self._scope, self._hints, tighter, are_tables)
        self._cells = CellJudge(r, self._scope, self._hints, tighter)
        self._findings: dict[Item, Finding] = {}
        self._spare_values: dict[Item, int] = {}

    def judge_wholes(self) -> None:
        """Pair variables and files, and judge each pair as one value."""
        pairs = self._pair_wholes() if self._held is None else self._held_wholes(self._held)
        self._hints.paired = {item.first for item, pair in pairs.items() if pair.found is Found.BY_NAME}
        reused = reused_names(self._r, self._port)
        for item, pair in sorted(pairs.items(), key=lambda each: each[0].order):  # a fit before its results
            is_strict = item.role is Role.RESULT or item in self._by_hand
            judge = self._wholes.result if is_strict else self._wholes.step
            finding = self._findings[item] = judge(item, pair)
            is_wrong = self._scope.is_chosen(item) and is_surely_wrong(finding, reused)
            finding.is_needed = self._scope.is_needed(item) or is_wrong

    def _pair_wholes(self) -> dict[Item, ItemPair]:
        by_hand = {item: partners[0] for item, partners in self._by_hand.items() if len(partners) == 1}
        held = [
            item
            for item in self._items
            if item.form in (Form.VARIABLE, Form.FILE) and item.role is not Role.TIMING
        ]
        # What the port prints stands for a variable only if there is one value behind it.
        values = [item for item in self._offered if not item.is_printed or item.is_one_value]
        given = {item: by_hand[item] for item in held if item in by_hand}
        pairs = match_items(held, values, given, self._port.superseded)
        pairs |= _spare_files(held, values, pairs)
        if large := list(filter(self._is_printed_whole, self._items)):
            # The port is held to what it reports, so its variables serve only if it reports nothing of the
            # kind.
            given = {item: by_hand[item] for item in large if item in by_hand}
            reported = match_items(large, [item for item in self._offered if item.is_reported], given)
            pairs |= (
                match_items(
                    [item for item in large if item not in reported], values, {}, self._port.superseded
                )
                | reported
            )
        return pairs

    def _held_wholes(self, held: HeldPairs) -> dict[Item, ItemPair]:
        pairs = {}
        for item in self._items:
            if (pair := held.whole_pair(item, self._port)) is None:
                continue
            is_a_value = item.form in (Form.VARIABLE, Form.FILE) and pair.partner.is_one_value
            if is_a_value or self._is_printed_whole(item):
                pairs[item] = pair
        return pairs

    def _is_printed_whole(self, item: Item) -> bool:
        """Tell whether something printed is judged as one value, since it has no cells, too many or a key."""
        if not (item.is_printed and self._scope.is_needed(item)) or item.first.is_withheld:
            return False
        has_key = item.is_one_value and any(entry.key for entry in self._scope.entries(item))
        return not item.printed_cells or item.size > MOST_CELLS or has_key

    def judge_cells(self) -> None:
        """Pair the cells of the results that are not yet settled, and judge each result by its cells."""
        open_items = [item for item in self._items if self._scope.is_needed(item) and self._is_open(item)]
        wanted = _within({item: self._wanted_cells(item) for item in open_items}, _MOST_R_CELLS)
        if not wanted:
            return
        given: Mapping[Item, Sequence[Item]] = self._by_hand
        if self._held is not None:
            given = {item: self._held.partners(item, self._port) for item in wanted}
        offered = _within(self._port_cells(wanted, given), _MOST_PORT_CELLS)
        # A namesake answers for every cell, so that no other variable can hide its mistake.
        namesakes = {
            item: whole.partners
            for item in wanted
            if (whole := self._findings.get(item)) and whole.found in _SURE and not item.is_printed
        }
        right = {
            each.partner
            for item, each in self._findings.items()
            if each.partner and each.verdict is not Verdict.DIFFERS and item not in wanted
        }
        pairs = match_cells(
            wanted, offered, self._port, self._cells.tolerances, {**namesakes, **given}, right
        )
        taken = {pair.cell for pair in pairs.values()}
        for item, cells in wanted.items():
            finding, whole = self._cells.finding(item, cells, pairs, taken), self._findings.get(item)
            if self._held is not None and not finding.is_settled:
                finding = self._by_held_cells(self._held, finding, cells, taken)
            if self._held is not None:
                finding = self._held.with_labels_checked(finding)
            finding.found = Found.BY_HAND if item in self._by_hand else finding.found
            # A verdict on the whole value says more, unless the layout is all that it saw.
            if whole is None or finding.is_settled or (finding.partners and not whole.comparison.compared):
                self._findings[item] = finding
        for item, cells in offered.items():
            if item.is_printed and (spare := sum(not (cell.is_label or cell in taken) for cell in cells)):
                self._spare_values[item] = spare

    def _by_held_cells(
        self, held: HeldPairs, searched: Finding, cells: Sequence[Cell], taken: set[Cell]
    ) -> Finding:
        """Judge an item by its old pairs of cells. Wrong values, and small counts, mislead a new search."""
        pairs = held.cell_pairs(searched.item, self._port, self._cells.tolerances)
        if not pairs:
            return searched
        finding = self._cells.finding(
            searched.item, cells, pairs, taken | {pair.cell for pair in pairs.values()}
        )
        # Another order is a plainer account than values that differ.
        return searched if searched.is_only_reordered and not finding.is_settled else finding

    def _wanted_cells(self, item: Item) -> list[Cell]:
        return [
            cell for cell in self._cells.wanted(item) if self._held is None or self._held.is_held(item, cell)
        ]

    def judge_runs_of_numbers(self) -> None:
        """Compare numbers in turn, in text that has no labels or is too long to match cell by cell."""
        for item, finding in self._findings.items():
            if finding.is_settled or finding.is_only_reordered or not finding.partner:
                continue
            if not (item.printed_cells and finding.partner.is_printed):
                continue
            cells = self._wanted_cells(item)
            is_a_run = item.size > MOST_CELLS or len({cell.labels for cell in cells}) == 1 < len(cells)
            if is_a_run and (pairs := match_in_order(cells, finding.partner, self._cells.tolerances)):
                self._findings[item] = self._cells.finding(
                    item, cells, pairs, {each.cell for each in pairs.values()}
                )

    def judge_figures(self) -> None:
        self._findings |= judge_figures(self._r, self._port, self._scope, self._by_hand, self._tighter)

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

    def _port_cells(
        self, wanted: Mapping[Item, Sequence[Cell]], given: Mapping[Item, Sequence[Item]]
    ) -> dict[Item, Sequence[Cell]]:
        """Return the cells that the port reports, then those of its small variables and of R's partners."""
        shown = [self._r.item_of.get(each) for item in wanted for each in (item.first, *item.first.inputs)]
        partners = {
            partner for item in shown if item in self._findings for partner in self._findings[item].partners
        }
        partners.update(partner for item in wanted for partner in given.get(item, ()))
        cells: dict[Item, Sequence[Cell]] = {}
        # A file that stands for one of R's files stands for nothing else.
        spent = {
            each.partner
            for item, each in self._findings.items()
            if item.form is Form.FILE and item not in wanted
        }
        spent = {item for item in spent if item and item.form is Form.FILE} | (
            self._port.superseded - partners
        )
        free = (item for item in self._offered if item not in spent)
        for item in sorted(free, key=lambda item: not item.is_printed):
            is_in_full = item.is_printed or item in partners or item.role is Role.RESULT
            cells[item] = item.cells() if is_in_full else item.cells(_MOST_HELD_VALUES)
        return cells

    def outcome(self) -> Audit:
        """Add the results that have no partner or prove nothing, and trace where differences start."""
        for item in self._items:
            if self._scope.is_needed(item) and item not in self._findings:
                self._findings[item] = _without_partner(item)
        if self._held is not None:
            self._findings |= self._held.empty_pairs(self._findings.values(), self._port)
        unproven = [
            *handed_over_in_vain(self._r, self._port, self._handed_over, self._findings.values()),
            *written_by_both(self._r, self._port),
        ]
        self._findings |= {each.item: each for each in unproven if self._scope.is_needed(each.item)}
        lone = [item for item, each in self._findings.items() if each.verdict is Verdict.NO_PARTNER]
        wordings = [*same_wordings(lone, self._port), *other_wordings(self._r, self._port)]
        self._findings |= {
            wording.item: wording for wording in wordings if self._scope.is_chosen(wording.item)
        }
        findings = [self._findings[item] for item in self._r.items if item in self._findings]
        check_the_plan(findings, self._r, self._port, self._scope)
        trace_differences(findings)
        partners = {partner for finding in findings for partner in finding.partners}
        skipped = [
            item for item in self._r.items if item.role is Role.RESULT and not self._scope.is_chosen(item)
        ]
        return Audit(
            self._r,
            self._port,
            self._scope.plan,
            [finding for finding in findings if finding.item not in skipped],
            skipped,
            _only_in_python(self._port, partners, skipped),
            {item: count for item, count in self._spare_values.items() if item in partners},
            list(self._handed_over),
        )


def _check_nothing_was_cut_off(r: Side, port: Side) -> None:
    """Raise an error that a script handled, if it kept the script from making what the other has."""
    for side, other in ((r, port), (port, r)):
        lacking = {folded(item.variable) for item in other.items}
        lacking -= {folded(item.variable) for item in side.items}
        for name, failure in side.recording.unmade.items():
            if folded(name) in lacking:
                raise ScriptError(f"{side.recording.script} failed {failure}.", side.recording.script)


def _spare_files(
    r: Sequence[Item], port: Sequence[Item], pairs: Mapping[Item, ItemPair]
) -> dict[Item, ItemPair]:
    """Pair in turn the tables that the two sides write under different names.

    This outranks a pair with a variable, since the port is held to the files that it delivers.
    """
    files = {item: pair for item, pair in pairs.items() if item.form is Form.FILE}
    kept = {
        item: pair.partner
        for item, pair in files.items()
        if pair.partner.form is Form.FILE or pair.found is Found.BY_HAND
    }
    lone, spare = (
        [item for item in side if item.form is Form.FILE and item not in taken and item.rows_and_columns]
        for side, taken in ((r, list(kept)), (port, list(kept.values())))
    )
    return {item: ItemPair(other, Found.BY_CODE) for item, other in zip(lone, spare, strict=False)}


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


def _within(cells: Mapping[Item, Sequence[Cell]], most: int) -> dict[Item, Sequence[Cell]]:
    """Keep as many items as fit, in their order. What is reported comes first, and then the smallest."""
    kept, total = set[Item](), 0
    for item in sorted(cells, key=lambda item: (not item.is_printed, len(cells[item]))):
        if cells[item] and total + len(cells[item]) <= most:
            kept.add(item)
            total += len(cells[item])
    return {item: own for item, own in cells.items() if item in kept}


def _without_partner(item: Item) -> Finding:
    return not_kept(item) if item.first.is_withheld else Finding(item, Verdict.NO_PARTNER)


def _only_in_python(port: Side, partners: Collection[Item], skipped: Sequence[Item]) -> list[Item]:
    """Return the port's results that are no partner of R's, less the namesakes of skipped ones."""
    skipped_names = {folded(item.variable) for item in skipped if item.variable}
    delivered = (item for item in port.items if item.role is Role.RESULT and item not in partners)
    return [item for item in delivered if folded(item.variable) not in skipped_names]
