"""Make the page's two inventories: what was checked, and what was not."""

from bdt._errors import counted
from bdt.parity.items import Item, Role, Side
from bdt.parity.judge import digits_text
from bdt.parity.recording import Form, Statement
from bdt.parity.reporting import _sentences as say
from bdt.parity.reporting._unchecked import unchecked_in
from bdt.parity.verdicts import Audit, Finding, Verdict
from bdt.report import Block, Paragraph, ReportTable, Section


def checked_section(audit: Audit) -> Section:
    """List each result with its partner and its outcome, and then the steps that have a partner."""

    def table(caption: str, findings: list[Finding], folded: bool) -> list[Block]:
        rows = [
            [
                _described(finding.item),
                "\n\n".join(map(_described, finding.partners)),
                _outcome(finding, audit.plan.digits),
            ]
            for finding in findings
        ]
        return [ReportTable(caption, ["In R", "In Python", "Outcome"], rows, "s", folded)] if rows else []

    steps = [finding for finding in audit.findings if not finding.is_result and finding.partners]
    blocks = table("R's results, in the order that it made them", audit.results, folded=False)
    blocks += table(
        f"{counted(len(steps), 'step')} with a partner",
        steps,
        folded=not any(step.is_needed for step in steps),
    )
    return Section("What was checked", blocks)


def unchecked_section(audit: Audit) -> Section:
    """List output that no verdict covers, steps with no partner, and statements that made nothing."""
    entries = [entry for entry in unchecked_in(audit) if entry.kind != Role.TEXT]
    rows = [[f"{entry.side}: {_described(entry.item)}", entry.why] for entry in entries]
    blocks: list[Block] = [Paragraph("Every value that either script put out was checked.")]
    if rows:
        blocks = [ReportTable("What either script put out", ["What", "Why"], rows, "s")]
    if steps := [[_described(item)] for item in _steps_with_no_partner(audit)]:
        caption = f"{counted(len(steps), 'step')} of R's with no partner, which a step does not need"
        blocks.append(ReportTable(caption, ["In R"], steps, "s", folded=True))
    if idle := [[f"{own.file} {own.place}\n{say.one_line(own.code)}"] for own in _idle_statements(audit.r)]:
        caption = f"{counted(len(idle), 'statement')} of R's that made no value"
        blocks.append(ReportTable(caption, ["In R"], idle, "s", folded=True))
    return Section("What was not checked", blocks)


def _steps_with_no_partner(audit: Audit) -> list[Item]:
    steps = (item for item in audit.r.items if item.role is Role.STEP and item.form is Form.VARIABLE)
    return [step for step in steps if step not in audit.by_item]


def _idle_statements(r: Side) -> list[Statement]:
    """Return the statements that had no part in any value."""
    behind = {observation for item in r.items if item.role is not Role.TEXT for observation in item.lineage()}
    covered = {
        statement for observation in behind for statement in (*observation.statements, *observation.callers)
    }
    return [statement for statement in r.recording.statements if statement not in covered]


def _described(item: Item) -> str:
    name = [] if item.is_printed else [item.name]
    return "\n".join(
        [*name, *([say.place_of(item), say.one_line(item.statement.code)] if item.statement else [])]
    )


def _outcome(finding: Finding, digits: int) -> str:
    comparison = finding.comparison
    verdict = "DIFFERS" if finding.fails and finding.verdict is Verdict.DIFFERS else finding.verdict
    lines = [f"{verdict} {finding.standard}".strip()]
    lines += [" and ".join(finding.causes)] if finding.causes else []
    lines += [counted(comparison.compared, "value")] if comparison.compared else []
    if finding.shown_digits is not None:
        lines.append(f"to {counted(min(finding.shown_digits, digits), 'digit')} or more")
    elif comparison.digits is not None and finding.verdict is Verdict.AGREES:
        lines.append(f"to {digits_text(comparison.digits)} digits")
    return "\n".join([*lines, *([f"paired {finding.found}"] if finding.found else [])])
