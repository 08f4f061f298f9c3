"""Decide whether the plan, or --accept, excuses a difference."""

from collections.abc import Callable, Sequence

from bdt.parity.judge import Comparison
from bdt.parity.plan import ANY, Entry
from bdt.parity.verdicts._findings import Finding, Verdict
from bdt.parity.verdicts._scope import Scope, parts_named


def accept_if_asked(
    finding: Finding,
    scope: Scope,
    parts: Sequence[str],
    compare_without: Callable[[Sequence[str]], Comparison],
    is_whole: bool,
) -> None:
    """Mark a finding as accepted if it is. `is_whole` tells whether all of the item was compared."""
    if finding.verdict is not Verdict.AGREES and (
        reason := _reason(finding, scope, parts, compare_without, is_whole)
    ):
        finding.verdict, finding.reason = Verdict.ACCEPTED, reason


def _reason(
    finding: Finding,
    scope: Scope,
    parts: Sequence[str],
    compare_without: Callable[[Sequence[str]], Comparison],
    is_whole: bool,
) -> str:
    """Return the user's reason for accepting a difference, or no text if nothing accepts it.

    An entry for the whole item, or --accept, must list every cause of the difference. An entry for a column
    or a part excuses only that part, so the rest must agree without it.
    """

    def covers(entry: Entry, comparison: Comparison) -> bool:
        accepted = {*entry.accept, *scope.plan.accept}
        return ANY in accepted or (
            is_whole and {comparison.cause, comparison.also or comparison.cause} <= accepted
        )

    entries = [entry for entry in scope.entries(finding.item) if entry.accept]
    for entry in [
        *(entry for entry in entries if not entry.part),
        Entry("", reason="It was given to --accept."),
    ]:
        if covers(entry, finding.comparison):
            return entry.reason
    by_part = {name: entry for entry in entries for name in parts_named(entry, parts)}
    if not by_part or not compare_without(list(by_part)):
        return ""
    reasons = []
    for name, entry in by_part.items():
        if not (alone := compare_without([other for other in by_part if other != name])):
            if not covers(entry, alone):
                return ""
            reasons.append(entry.reason)
    return " ".join(dict.fromkeys(reasons))
