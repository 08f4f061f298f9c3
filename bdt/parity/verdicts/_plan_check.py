"""Refuse a key, or an entry for a column, that matches nothing. It would otherwise pass in silence."""

from collections.abc import Sequence

from bdt._errors import BdtError, listed, suggestion
from bdt.parity.items import Item, Side
from bdt.parity.judge import as_table
from bdt.parity.plan import Entry
from bdt.parity.values import Parts, in_r_spelling
from bdt.parity.verdicts._findings import Finding
from bdt.parity.verdicts._scope import Scope, parts_named


def check_the_plan(findings: Sequence[Finding], r: Side, port: Side, scope: Scope) -> None:
    """Raise an error if the plan names a column, a part or a key that the items lack."""
    for entry in scope.plan.entries:
        if not (entry.part or entry.key):
            continue
        items = [item for item in r.items if entry in scope.entries(item)]
        own = [finding for finding in findings if finding.item in items]
        if entry.part:
            _check_the_part(entry, items, own, scope)
        if entry.key:
            _check_the_key(entry.key, own, r, port)
    if scope.plan.key:
        _check_the_key(scope.plan.key, findings, r, port)


def _check_the_part(entry: Entry, items: Sequence[Item], findings: Sequence[Finding], scope: Scope) -> None:
    """Raise an error unless one of the entry's items, or a partner of theirs, has the part that it names."""
    partners = [partner for finding in findings for partner in finding.partners]
    parts = [name for item in (*items, *partners) for name in _parts_of(item)]
    if not parts_named(entry, parts):
        hint = f" {suggestion(entry.part, parts)}" if parts else ""
        raise BdtError(f"{scope.plan.file} names {entry.part!r}, which R's {items[-1].name} lacks.{hint}")


def _parts_of(item: Item) -> list[str]:
    value = item.value()
    parts = as_table(value) or (value if isinstance(value, Parts) else item.first.columns)
    return [*parts, *dict.fromkeys(cell.part for cell in item.printed_cells if cell.part)]


def _check_the_key(key: Sequence[str], findings: Sequence[Finding], r: Side, port: Side) -> None:
    """Raise an error unless some pair of tables has all the columns of a key."""
    if any(_has_the_key(finding, key) for finding in findings):
        return
    pairs = [_tables_of(finding) for finding in findings]
    tables = [pair for pair in pairs if pair is not None]
    if len(tables) == 1:  # the message can then name the very column
        for side, table in zip((r, port), tables[0], strict=True):
            _check_the_columns(key, table, side)
    raise BdtError(f"No pair of tables has the key {listed(key)} on both sides.")


def _has_the_key(finding: Finding, key: Sequence[str]) -> bool:
    if finding.rows is not None and len(finding.rows.key) == len(key):
        return True
    # Of a step, stored answers have only the columns' names.
    first = finding.item.first
    return first.is_withheld and set(in_r_spelling(key, first.columns)) <= set(first.columns)


def _tables_of(finding: Finding) -> tuple[Parts, Parts] | None:
    if finding.partner is None:
        return None
    r, python = as_table(finding.item.value()), as_table(finding.partner.value())
    return (r, python) if r and python else None


def _check_the_columns(key: Sequence[str], table: Parts, side: Side) -> None:
    script = side.recording.script
    owner = script if side.recording.source == "a table" else f"The table in {script}"
    for name in in_r_spelling(key, list(table)):
        if name not in table:
            raise BdtError(f"{owner} has no column {name!r} for the key. {suggestion(name, table)}")
