"""Pair variables and files, and judge each pair as one value. This is an audit's first pass."""

from collections.abc import Mapping, Sequence

from bdt.parity.items import MOST_CELLS, Item, Role
from bdt.parity.matching import Found, ItemPair, match_items
from bdt.parity.recording import Form
from bdt.parity.verdicts._context import AuditContext
from bdt.parity.verdicts._findings import Finding
from bdt.parity.verdicts._held_pairs import HeldPairs
from bdt.parity.verdicts._steps import is_surely_wrong, reused_names
from bdt.parity.verdicts._wholes import WholeJudge

_WHOLE_FORMS = (Form.VARIABLE, Form.FILE)


def judge_wholes(context: AuditContext) -> dict[Item, Finding]:
    """Return a finding for each of R's items that has a partner as a whole."""
    scope = context.scope
    pairs = _new_pairs(context) if context.held is None else _held_pairs(context, context.held)
    context.hints.paired = {item.first for item, pair in pairs.items() if pair.found is Found.BY_NAME}
    are_tables = context.r.recording.source == context.port.recording.source == "a table"
    judge = WholeJudge(scope, context.hints, context.tighter, are_tables)
    reused = reused_names(context.r, context.port)
    findings = {}
    # A fit is judged before the results that come from it, since an early stop in it loosens their rule.
    for item in sorted(pairs, key=lambda item: item.order):
        must_agree_in_full = item.role is Role.RESULT or item in context.by_hand
        finding = judge.result(item, pairs[item]) if must_agree_in_full else judge.step(item, pairs[item])
        is_a_wrong_step = scope.is_chosen(item) and is_surely_wrong(finding, reused)
        finding.is_needed = scope.is_needed(item) or is_a_wrong_step
        findings[item] = finding
    return findings


def _new_pairs(context: AuditContext) -> dict[Item, ItemPair]:
    """Search for the partners of R's variables and files, and then of what it prints as one value."""
    values = [item for item in context.r_items if item.form in _WHOLE_FORMS and item.role is not Role.TIMING]
    # What the port prints stands for a variable only if there is one value behind it.
    port_values = [item for item in context.offered if item.is_one_value]
    pairs = match_items(values, port_values, _given_partners(context, values), context.port.superseded)
    pairs |= _spare_files(values, port_values, pairs)
    return pairs | _pairs_for_output(context, port_values)


def _pairs_for_output(context: AuditContext, port_values: Sequence[Item]) -> dict[Item, ItemPair]:
    """Pair what R prints as one value. The port's variables serve only if it reports nothing of the kind."""
    printed = [item for item in context.r_items if _is_printed_whole(context, item)]
    if not printed:
        return {}
    reported = [item for item in context.offered if item.is_reported]
    with_reports = match_items(printed, reported, _given_partners(context, printed))
    left = [item for item in printed if item not in with_reports]
    return match_items(left, port_values, {}, context.port.superseded) | with_reports


def _given_partners(context: AuditContext, items: Sequence[Item]) -> dict[Item, Item]:
    """Return the partner that the user gave, for each of these items that was given just one."""
    return {item: context.by_hand[item][0] for item in items if len(context.by_hand.get(item, ())) == 1}


def _held_pairs(context: AuditContext, held: HeldPairs) -> dict[Item, ItemPair]:
    pairs = {}
    for item in context.r_items:
        if (pair := held.whole_pair(item, context.port)) is None:
            continue
        is_a_value = item.form in _WHOLE_FORMS and pair.partner.is_one_value
        if is_a_value or _is_printed_whole(context, item):
            pairs[item] = pair
    return pairs


def _is_printed_whole(context: AuditContext, item: Item) -> bool:
    """Tell whether something printed is judged as one value, since it has no cells, too many or a key."""
    if not (item.is_printed and context.scope.is_needed(item)) or item.first.is_withheld:
        return False
    has_key = item.is_one_value and any(entry.key for entry in context.scope.entries(item))
    return not item.printed_cells or item.size > MOST_CELLS or has_key


def _spare_files(
    r: Sequence[Item], port: Sequence[Item], pairs: Mapping[Item, ItemPair]
) -> dict[Item, ItemPair]:
    """Pair in turn the tables that the two sides write under different names.

    This outranks a pair with a variable, since the port is held to the files that it delivers.
    """
    taken = set[Item]()
    for item, pair in pairs.items():
        if item.form is Form.FILE and (pair.partner.form is Form.FILE or pair.found is Found.BY_HAND):
            taken |= {item, pair.partner}

    def spare_tables(items: Sequence[Item]) -> list[Item]:
        return [
            item for item in items if item.form is Form.FILE and item not in taken and item.rows_and_columns
        ]

    spare = zip(spare_tables(r), spare_tables(port), strict=False)
    return {item: ItemPair(partner, Found.BY_CODE) for item, partner in spare}
