"""Give each of R's results a verdict, from the two sides' items.

There are four passes. Files, and variables that have a namesake, are judged as whole values. What is left is
judged by its cells, as a reader would judge it, since the port may lay it out in its own way. Long or
unlabelled runs of numbers are then read in turn, and last come the figures. A later pass may replace an
earlier one's verdict, and a result that no pass has paired fails.
"""

from collections.abc import Collection, Mapping, Sequence

from bdt._errors import ScriptError
from bdt.parity.items import Item, Role, Side
from bdt.parity.plan import Plan
from bdt.parity.values import folded
from bdt.parity.verdicts._cell_pass import CellPass
from bdt.parity.verdicts._context import AuditContext
from bdt.parity.verdicts._figures import judge_figures
from bdt.parity.verdicts._findings import Audit, Finding, Verdict
from bdt.parity.verdicts._held_pairs import HeldPairs
from bdt.parity.verdicts._origins import trace_differences
from bdt.parity.verdicts._plan_check import check_the_plan
from bdt.parity.verdicts._port_items import add_hidden_columns, add_intervals
from bdt.parity.verdicts._shared_files import handed_over_in_vain, written_by_both
from bdt.parity.verdicts._whole_pass import judge_wholes
from bdt.parity.verdicts._wholes import not_kept
from bdt.parity.verdicts._wording import other_wordings, same_wordings
from bdt.report import Progress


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
    context = AuditContext(r, port, plan, tighter, handed_over, held)
    progress("Comparing values")
    findings = judge_wholes(context)
    progress("Comparing what is printed")
    by_cells = CellPass(context, findings)
    by_cells.judge_cells()
    by_cells.judge_runs_of_numbers()
    if held is not None:
        findings |= {item: held.with_labels_checked(findings[item]) for item in findings if item in held}
    progress("Comparing figures")
    findings |= judge_figures(context)
    _add_unpaired(context, findings)
    _add_wordings(context, findings)
    return _outcome(context, findings, by_cells.spare_values)


def _add_unpaired(context: AuditContext, findings: dict[Item, Finding]) -> None:
    """Give a finding to each result that no pass has paired, and overrule those that prove nothing."""
    r, port, scope = context.r, context.port, context.scope
    for item in context.r_items:
        if scope.is_needed(item) and item not in findings:
            findings[item] = not_kept(item) if item.first.is_withheld else Finding(item, Verdict.NO_PARTNER)
    if context.held is not None:
        findings |= context.held.empty_pairs(findings.values(), port)
    unproven = [
        *handed_over_in_vain(r, port, context.handed_over, findings.values()),
        *written_by_both(r, port),
    ]
    findings |= {finding.item: finding for finding in unproven if scope.is_needed(finding.item)}


def _add_wordings(context: AuditContext, findings: dict[Item, Finding]) -> None:
    """Judge the outputs that have words alone, such as a conclusion that the data chose."""
    lone = [item for item, finding in findings.items() if finding.verdict is Verdict.NO_PARTNER]
    wordings = [*same_wordings(lone, context.port), *other_wordings(context.r, context.port)]
    findings |= {finding.item: finding for finding in wordings if context.scope.is_chosen(finding.item)}


def _outcome(
    context: AuditContext, by_item: Mapping[Item, Finding], spare_values: Mapping[Item, int]
) -> Audit:
    """Put the findings in R's order, check the plan against them, and trace where differences start."""
    r, port, scope = context.r, context.port, context.scope
    findings = [by_item[item] for item in r.items if item in by_item]
    check_the_plan(findings, r, port, scope)
    trace_differences(findings)
    partners = {partner for finding in findings for partner in finding.partners}
    skipped = [item for item in r.items if item.role is Role.RESULT and not scope.is_chosen(item)]
    return Audit(
        r,
        port,
        scope.plan,
        findings=[finding for finding in findings if finding.item not in skipped],
        skipped=skipped,
        only_in_python=_only_in_python(port, partners, skipped),
        spare_values={item: count for item, count in spare_values.items() if item in partners},
        handed_over=list(context.handed_over),
    )


def _check_nothing_was_cut_off(r: Side, port: Side) -> None:
    """Raise an error that a script handled, if it kept the script from making what the other has."""
    for side, other in ((r, port), (port, r)):
        lacking = {folded(item.variable) for item in other.items}
        lacking -= {folded(item.variable) for item in side.items}
        for name, failure in side.recording.unmade.items():
            if folded(name) in lacking:
                raise ScriptError(f"{side.recording.script} failed {failure}.", side.recording.script)


def _only_in_python(port: Side, partners: Collection[Item], skipped: Sequence[Item]) -> list[Item]:
    """Return the port's results that are no partner of R's, less the namesakes of skipped ones."""
    skipped_names = {folded(item.variable) for item in skipped if item.variable}
    delivered = (item for item in port.items if item.role is Role.RESULT and item not in partners)
    return [item for item in delivered if folded(item.variable) not in skipped_names]
