"""Decide whether a trial has mended a value, and say what became of it if not."""

from collections.abc import Sequence
from math import log10
from textwrap import shorten

import numpy as np

from bdt._errors import BdtError, listed
from bdt.parity.items import Item
from bdt.parity.judge import evidence
from bdt.parity.values import Array, leaves, unnamed
from bdt.parity.verdicts import Attempt, Audit, Finding, Fix, Verdict

# Of so many searches among options that are all wrong, one may find R's value by chance.
_ODDS = 100
_MOST_CELLS = 200
_LONGEST_ERROR = 160


def is_mended(item: Item, outcome: Audit) -> bool:
    finding = outcome.by_item.get(item)
    return finding is not None and (finding.is_settled or finding.is_as_it_should_be)


def harmed(before: Audit, after: Audit, counts_cells: bool) -> list[Item]:
    """Return what an edit has broken. With `counts_cells`, so is a result that now differs more."""

    def is_worse(old: Finding, new: Finding | None) -> bool:
        if old.verdict is Verdict.AGREES:
            return new is None or new.verdict is not Verdict.AGREES
        if is_mended(old.item, before):
            return not is_mended(old.item, after)
        if not (counts_cells and old.is_result and old.comparison.compared) or is_mended(old.item, after):
            return False
        return new is None or not new.partners or _agreeing(new) < _agreeing(old)

    return [finding.item for finding in before.findings if is_worse(finding, after.by_item.get(finding.item))]


def _agreeing(finding: Finding) -> int:
    return finding.comparison.compared - finding.comparison.differing


def is_beyond_chance(findings: Sequence[Finding], before: Audit, tries: int) -> bool:
    """Tell whether one of these has come to agree, with more digits than these tries would hit."""
    settled = (finding for finding in findings if finding.is_settled or finding.is_as_it_should_be)
    mended = (finding for finding in settled if not is_mended(finding.item, before))
    return has_enough_digits(max(map(digits_in, mended), default=0), tries)


def has_enough_digits(digits: float, tries: int) -> bool:
    return digits >= log10(_ODDS * max(tries, 1))


def digits_in(finding: Finding) -> float:
    """Count the telling digits in all of a finding's values."""
    item = finding.item
    if item.figure is not None:
        return finding.comparison.compared
    if item.is_printed:
        numbers = [cell.value for cell in item.cells(_MOST_CELLS) if not cell.is_label]
        return evidence(unnamed(np.array(numbers, float)), finding.shown_digits or 8) if numbers else 0.0
    return sum(evidence(part, 8) for _, part in leaves(item.value()) if isinstance(part, Array))


def failed(fixes: Sequence[Fix], item: Item, outcome: Audit | BdtError) -> Attempt:
    """Return the attempt of some edits that did not mend an item."""
    if isinstance(outcome, BdtError):
        return Attempt(fixes, f"did not run to the end: {_shortened(str(outcome).splitlines()[-1])}")
    errors, finding = outcome.port.recording.errors, outcome.by_item.get(item)
    own = [error for statement, error in errors if any(fix.after in statement.code for fix in fixes)]
    if any("bdt." in fix.after for fix in fixes) and any("module named 'bdt" in error for _, error in errors):
        return Attempt(fixes, "could not be tried, since the port's Python has no bdt")
    if own or (errors and not (finding and finding.partners)):
        return Attempt(fixes, f"crashed with {_shortened([*own, errors[0][1]][0])}")
    return Attempt(fixes, "")


def harmful(fixes: Sequence[Fix], items: Sequence[Item], outcome: Audit) -> Attempt:
    if errors := outcome.port.recording.errors:
        statement, error = errors[0]
        return Attempt(fixes, f"mends it, but then {statement.place} fails with {_shortened(error)}")
    return Attempt(fixes, f"mends it, but makes {listed([item.title for item in items])} worse")


def by_chance(fixes: Sequence[Fix]) -> Attempt:
    return Attempt(fixes, "gives R's value, which has too few digits to tell that from chance")


def _shortened(error: str) -> str:
    return shorten(error, _LONGEST_ERROR, placeholder="…").rstrip(".")
