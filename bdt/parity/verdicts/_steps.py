"""Decide whether a step that differs fails the run. It does only if its partner is sure."""

from collections import Counter
from collections.abc import Container

from bdt.parity.items import Item, Side
from bdt.parity.matching import Found
from bdt.parity.recording import Form
from bdt.parity.values import Array, folded
from bdt.parity.verdicts._findings import Finding, Verdict


def reused_names(*sides: Side) -> set[str]:
    """Return the names that either script gives to more than one value."""
    counts = (Counter(folded(item.variable) for item in side.items if not item.is_reported) for side in sides)
    return {name for own in counts for name, count in own.items() if count > 1}


def is_surely_wrong(finding: Finding, reused: Container[str]) -> bool:
    """Tell a difference in numbers, or in how many there are, from one in labels or in layout."""
    item, partner = finding.item, finding.partner
    if finding.verdict is not Verdict.DIFFERS or finding.found is not Found.BY_NAME or partner is None:
        return False
    is_unique = not any(folded(side.variable) in reused for side in (item, partner))
    if any(map(_is_passing, (item, partner))) or not (is_unique or all(map(_is_last, (item, partner)))):
        return False
    worst = finding.comparison.worst
    if worst is not None and finding.comparison.digits is not None and finding.cells is not None:
        return not (isinstance(worst.ours, str) or isinstance(worst.theirs, str))
    return is_unique and _differ_in_length(item, partner)


def _is_passing(item: Item) -> bool:
    return item.form is not Form.VARIABLE or (item.statement is not None and item.statement.is_in_loop)


def _is_last(item: Item) -> bool:
    return not (item.first.is_replaced or item.first.is_removed or item.first.owner)


def _differ_in_length(item: Item, partner: Item) -> bool:
    """Tell whether two vectors, or two tables with the same columns, have other numbers of rows."""
    rows, r, python = item.first.rows, item.value(), partner.value()
    if item.first.columns:
        height, columns = partner.rows_and_columns or (rows, [])
        return height != rows and set(map(folded, item.first.columns)) == set(map(folded, columns))
    if rows is None or not isinstance(python, Array) or (isinstance(r, Array) and r.values.ndim > 1):
        return False
    return python.values.ndim == 1 and min(rows, len(python.values)) > 1 and rows != len(python.values)
