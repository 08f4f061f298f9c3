"""Refuse a key, or an entry for a column, that matches nothing. It would otherwise pass in silence."""

from collections.abc import Sequence

from bdt._errors import BdtError, listed, suggestion
from bdt.parity.items import Item, Side
from bdt.parity.judge import as_table
from bdt.parity.values import Parts, in_r_spelling
from bdt.parity.verdicts._findings import Finding
from bdt.parity.verdicts._scope import Scope, parts_named


def check_the_plan(findings: Sequence[Finding], r: Side, port: Side, scope: Scope) -> None:
    """Raise an error if the plan names a column, a part or a key that the items lack."""
    for entry in (entry for entry in scope.plan.entries if entry.part or entry.key):
        items = [item for item in r.items if entry in scope.entries(item)]
        own = [finding for finding in findings if finding.item in items]
        parts = [
            name
            for item in [*items, *(partner for finding in own for partner in finding.partners)]
            for name in _parts_of(item)
        ]
        if entry.part and not parts_named(entry, parts):
            hint = f" {suggestion(entry.part, parts)}" if parts else ""
            raise BdtError(f"{scope.plan.file} names {entry.part!r}, which R's {items[-1].name} lacks.{hint}")
        if entry.key:
            _check_the_key(entry.key, own, r, port)
    if scope.plan.key:
        _check_the_key(scope.plan.key, findings, r, port)


def _parts_of(item: Item) -> list[str]:
    value = item.value()
    parts = as_table(value) or (value if isinstance(value, Parts) else item.first.columns)
    return [*parts, *dict.fromkeys(cell.part for cell in item.printed_cells if cell.part)]


def _check_the_key(key: Sequence[str], findings: Sequence[Finding], r: Side, port: Side) -> None:
    """Raise an error unless some pair of tables has all the columns of a key."""
    if any(finding.rows is not None and len(finding.rows.key) == len(key) for finding in findings):
        return
    # Of a step, stored answers have only the columns' names.
    summaries = (finding.item.first.columns for finding in findings if finding.item.first.is_withheld)
    if any(set(in_r_spelling(key, columns)) <= set(columns) for columns in summaries):
        return
    tables = [
        [as_table(item.value()) for item in (finding.item, finding.partner)]
        for finding in findings
        if finding.partner
    ]
    if len(tables := [pair for pair in tables if all(pair)]) == 1:
        for side, table in zip((r, port), tables[0], strict=True):
            for name in (name for name in in_r_spelling(key, list(table or ())) if name not in (table or ())):
                script = side.recording.script
                owner = script if side.recording.source == "a table" else f"The table in {script}"
                raise BdtError(f"{owner} has no column {name!r} for the key. {suggestion(name, table or ())}")
    raise BdtError(f"No pair of tables has the key {listed(key)} on both sides.")
