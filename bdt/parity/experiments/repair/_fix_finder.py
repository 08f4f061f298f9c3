"""Find the known differences that the calls behind a finding suggest."""

import re
from collections.abc import Container, Iterable, Sequence

from bdt.parity.causes.edits import Change, PortSource, Suspect, before_and_after, suggestions, suspects
from bdt.parity.items import Item
from bdt.parity.judge import Cause
from bdt.parity.recording import Call, Statement
from bdt.parity.running import Port
from bdt.parity.verdicts import Audit, Finding, Fix, Verdict

_MOST_UNTRIED = 3


class FixFinder:
    """This finds edits in the port as it was first run, so that no edit moves a line.

    Finders that share a `source` find edits that can be made together.
    """

    def __init__(self, audit: Audit, port: Port, source: PortSource | None = None) -> None:
        self._port, self._first = port, audit.by_item
        self._cells = {cell.number: at for at, cell in enumerate(port.cells)}
        statements = audit.r.recording.statements
        self._seeds = [
            call for statement in statements for call in statement.calls if call.name == "set.seed"
        ]
        self.source = source or PortSource(port.sources)

    def suspects(self, finding: Finding, audit: Audit) -> list[Suspect]:
        """Return the edits that may mend a finding. What agrees in `audit` is not to blame."""
        drew = any(
            observation.drew
            for observation in finding.item.first.lineage({item.first for item in _settled(audit)})
        )
        # A fit that agrees still tells what kind of model a number comes from.
        calls = [
            (call.name, call.options)
            for call in (*_calls_behind(finding.item), *(self._seeds if drew else ()))
        ]
        lines = self.open_lines(finding.item, audit)
        found = suspects(self.source, lines, calls if finding.item.statement else None, drew)
        # An edit that stays in the port's own libraries comes before one that needs bdt.
        return sorted(
            found, key=lambda suspect: (not self.fits(suspect, finding), self.needs_bdt(suspect.changes))
        )

    def fits(self, suspect: Suspect, finding: Finding) -> bool:
        """Tell whether neither the values nor the port's code speak against a known difference."""
        known, worst = suspect.known, finding.comparison.worst
        if known.unless and re.search(known.unless, self.source.code_behind(suspect.changes[0].site), re.S):
            return False
        has_a_gap = worst is not None and (worst.ours is None) != (worst.theirs is None)
        may_have_other_rows = worst is None and finding.figure is None
        return has_a_gap or may_have_other_rows or not known.is_about_gaps

    def needs_bdt(self, changes: Iterable[Change]) -> bool:
        return any("bdt." in fix.after for fix in self.fixes(changes))

    def open_lines(self, item: Item, audit: Audit) -> list[tuple[int, int]]:
        """Return the lines that an item's partners came from, back to the steps that agree in `audit`."""
        settled = {partner.first for result in _settled(audit) for partner in self._partners_of(result)[:1]}
        return self.lines(item, settled)

    def lines(self, item: Item, settled: Container[object] = ()) -> list[tuple[int, int]]:
        """Return the cells and lines of the port that an item's partners came from, nearest first."""
        lineage = (
            observation
            for partner in self._partners_of(item)
            for observation in partner.first.lineage(settled)
        )
        statements = (statement for observation in lineage for statement in observation.statements)
        return [
            (cell, line)
            for statement in statements
            if statement.file == self._port.path.name
            for line in range(statement.line, statement.line + statement.code.count("\n") + 1)
            for cell in self._cells_at(statement)
        ]

    def behind(self, finding: Finding, changes: Sequence[Change]) -> list[Change]:
        """Return the changes in the code that a value came from. A draw comes from the seed too."""
        lines = set(self.lines(finding.item))
        own = [change for change in changes if change.site.place in lines]
        has_seed = any(change.known.r == "set.seed" for change in own)
        seeds = [change for change in changes if change.known.r == "set.seed"]
        return own + (seeds if not has_seed and any(change.known.is_draw for change in own) else [])

    def fixes(self, changes: Iterable[Change]) -> list[Fix]:
        """Return one fix for each place, in the order of the code."""
        by_site: dict[object, list[Change]] = {}
        for change in sorted(changes, key=lambda change: change.site.place):
            by_site.setdefault(change.site, []).append(change)
        fixes = []
        for own in by_site.values():
            site, why = own[0].site, " ".join(dict.fromkeys(change.known.why for change in own))
            place = Statement("", site.line, "", self._port.cells[site.cell].number).place
            fixes.append(Fix(why, place, *(before_and_after(self.source, own) or ("", ""))))
        return fixes

    def _partners_of(self, item: Item) -> Sequence[Item]:
        return self._first[item].partners if item in self._first else ()

    def _cells_at(self, statement: Statement) -> Iterable[int]:
        """Return the cells that may hold a statement.

        A document's chunks have no numbers, so it may be any.
        """
        return range(len(self._port.cells)) if statement.cell is None else [self._cells[statement.cell]]


def _calls_behind(item: Item) -> list[Call]:
    return [
        call
        for observation in item.lineage()
        for statement in observation.statements
        for call in statement.calls
    ]


def _settled(audit: Audit) -> list[Item]:
    return [
        finding.item
        for finding in audit.findings
        if finding.verdict is Verdict.AGREES or finding.causes == [Cause.OFF_BY_ONE]
    ]


def name_untried(audit: Audit, finder: FixFinder) -> None:
    """Note on each first difference the known differences that may explain it."""
    for finding in audit.first_differences:
        if finding.is_as_it_should_be:
            continue
        firsts = {suspect.key: suspect for suspect in reversed(finder.suspects(finding, audit))}
        fitting = [suspect for suspect in reversed(firsts.values()) if finder.fits(suspect, finding)]
        found = fitting[:_MOST_UNTRIED]
        called = [call.name for call in _calls_behind(finding.item)]
        finding.hints = suggestions(finder.source, set(finder.lines(finding.item)), called)
        finding.untried = [finder.fixes(suspect.changes)[-1] for suspect in found]
