"""Decide whether the plan, or --accept, excuses a difference."""

from collections.abc import Callable, Mapping, Sequence

from bdt.parity.judge import Comparison
from bdt.parity.plan import ANY, Entry
from bdt.parity.verdicts._findings import Finding, Verdict
from bdt.parity.verdicts._scope import Scope, parts_named

_FROM_THE_COMMAND_LINE = Entry("", reason="It was given to --accept.")


def accept_if_asked(
    finding: Finding,
    scope: Scope,
    parts: Sequence[str],
    compare_without: Callable[[Sequence[str]], Comparison],
    is_whole: bool,
) -> None:
    """Mark a finding as accepted, if the user has given a reason to accept it.

    An entry for the whole item, or --accept, must list every cause of the difference. A cause excuses nothing
    unless all of the item was compared, which `is_whole` tells.
    """
    if finding.verdict is Verdict.AGREES:
        return

    def covers(entry: Entry, comparison: Comparison) -> bool:
        accepted = {*entry.accept, *scope.plan.accept}
        causes = {comparison.cause, comparison.also or comparison.cause}
        return ANY in accepted or (is_whole and causes <= accepted)

    entries = [entry for entry in scope.entries(finding.item) if entry.accept]
    for_the_whole = [*(entry for entry in entries if not entry.part), _FROM_THE_COMMAND_LINE]
    reason = next((entry.reason for entry in for_the_whole if covers(entry, finding.comparison)), None)
    if reason is None:
        by_part = {name: entry for entry in entries for name in parts_named(entry, parts)}
        reason = _reason_for_parts(by_part, compare_without, covers)
    if reason:
        finding.verdict, finding.reason = Verdict.ACCEPTED, reason


def _reason_for_parts(
    entries: Mapping[str, Entry],
    compare_without: Callable[[Sequence[str]], Comparison],
    covers: Callable[[Entry, Comparison], bool],
) -> str:
    """Return the reasons of the entries for columns or parts, or no text unless they cover every difference.

    Such an entry excuses only its own part. So the rest must agree without those parts, and each part's own
    difference must have the causes that its entry lists.
    """
    if not entries or not compare_without(list(entries)):
        return ""
    reasons = []
    for name, entry in entries.items():
        with_this_part = compare_without([other for other in entries if other != name])
        if with_this_part.passed:
            continue
        if not covers(entry, with_this_part):
            return ""
        reasons.append(entry.reason)
    return " ".join(dict.fromkeys(reasons))
