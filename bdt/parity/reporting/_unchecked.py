"""List all that either script put out and that no verdict covers."""

from collections.abc import Iterator
from typing import NamedTuple

from bdt._errors import counted
from bdt.parity.items import Item, Role
from bdt.parity.verdicts import Audit, Finding, Verdict


class Unchecked(NamedTuple):
    """This is some output that no verdict covers, with the reason as a `kind` and as a sentence."""

    side: str
    item: Item
    kind: str
    why: str


_NEED_NO_PARTNER = {
    Role.LOOK: "It is a look at the data or at the session.",
    Role.TIMING: "It is a timing.",
    Role.TEXT: "It is the script's own wording, with no value in it.",
}


def unchecked_in(audit: Audit) -> Iterator[Unchecked]:
    """Yield what went unchecked of R's output, in its order, and then of the port's."""
    skipped = set(audit.skipped)
    for item in audit.r.items:
        if item in skipped:
            yield _skipped(item, audit)
        elif item in audit.by_item:
            yield from _beyond_the_verdict(audit.by_item[item])
        elif item.role in _NEED_NO_PARTNER:
            yield Unchecked("R", item, item.role, _NEED_NO_PARTNER[item.role])
        elif item.variable in audit.handed_over:
            yield Unchecked("R", item, "handed over", "R wrote it for the port to read.")
    for item in audit.only_in_python:
        yield Unchecked("Python", item, "only in Python", "Only the port has it.")
    for item, count in audit.spare_values.items():
        yield Unchecked(
            "Python", item, "only in Python", f"It shows {counted(count, 'more value')} than R does."
        )


def _skipped(item: Item, audit: Audit) -> Unchecked:
    reasons = [
        entry.reason for entry in audit.plan.entries if entry.skip and item in audit.r.named(entry.name)
    ]
    return Unchecked("R", item, "skipped", " ".join(["It was left out as asked.", *reasons]))


def _beyond_the_verdict(finding: Finding) -> Iterator[Unchecked]:
    """Yield what a finding leaves open: the whole item, some parts of a fit, or some layers of a figure."""
    item = finding.item
    if finding.is_needed:
        if finding.verdict is Verdict.NO_PARTNER:
            yield Unchecked("R", item, "no partner", "Nothing in the port was found for it.")
        elif finding.verdict is Verdict.NOT_COMPARED:
            yield Unchecked("R", item, "not compared", finding.comparison.detail)
        elif finding.unchecked_parts:
            parts = "; ".join(part or "a number with no label" for part in finding.unchecked_parts)
            yield Unchecked("R", item, "parts", f"The port lacks these further parts: {parts}.")
    if finding.is_settled and finding.figure and finding.figure.unchecked:
        yield Unchecked("R", item, "layers", " ".join(finding.figure.unchecked))
