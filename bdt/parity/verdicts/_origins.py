"""Find where each difference starts."""

from collections.abc import Sequence

from bdt.parity.matching import Found
from bdt.parity.verdicts._findings import Finding, Verdict


def trace_differences(findings: Sequence[Finding]) -> None:
    """Set each finding's `follows`. What lies behind a value that agrees cannot be the cause."""
    settled = {finding.item.first for finding in findings if finding.is_settled or finding.is_as_it_should_be}
    differing = [finding for finding in findings if finding.verdict is Verdict.DIFFERS]
    suspects = {finding.item.first: finding for finding in differing if _may_be_a_start(finding)}
    behind = {
        finding: set(finding.item.first.lineage(settled)) - {finding.item.first} for finding in differing
    }
    for finding in differing:
        sources = [suspects[observation] for observation in behind[finding] if observation in suspects]
        # Two values that were changed in place may each be behind the other.
        finding.follows = [
            source
            for source in sorted(sources, key=lambda source: source.item.order)
            if source.item.order < finding.item.order or finding.item.first not in behind[source]
        ]


def _may_be_a_start(finding: Finding) -> bool:
    """Tell whether a difference is sure enough to be blamed for later ones.

    A step's partner may be a wrong guess. So a step is blamed only if it has a cause, is partly equal, or was
    paired by its name.
    """
    is_named = finding.found in (Found.BY_NAME, Found.BY_HAND)
    has_other_rows = finding.has_other_size and not finding.item.first.is_replaced
    is_partly_equal = 0 < finding.comparison.differing < finding.comparison.compared
    return (
        finding.is_needed
        or bool(finding.causes)
        or is_partly_equal
        or (is_named and (has_other_rows or finding.comparison.compared > 0))
    )
