"""Make the lines that `bdt compare` prints."""

from collections import Counter
from collections.abc import Sequence

from bdt._errors import counted
from bdt.parity.experiments import Repair
from bdt.parity.reporting import _sentences as say
from bdt.parity.reporting._records import ComparisonRecord
from bdt.parity.reporting._unchecked import unchecked_in
from bdt.parity.verdicts import Audit, Finding, Fix, Verdict

_MOST_SHOWN = 20
_MOST_NAMES = 6
_MOST_LENGTH = 600
# How to count each kind of thing that was not checked and fails nothing.
_UNCHECKED = {
    "parts": "further parts of {}",
    "layers": "layers that only one side draws, in {}",
    "look": "{} at the data",
    "timing": "{}",
    "only in Python": "values that only the port reports, in {}",
}
_NOUNS = {"parts": "fit", "layers": "figure", "look": "look", "timing": "timing", "only in Python": "place"}


def summary_lines(record: ComparisonRecord) -> list[str]:
    """Return the verdict, each failure, and how closely and how fully the rest was checked."""
    audit, repair, other_data = record.audit, record.repair, record.other_data
    lines = [
        say.headline(audit),
        *say.caveats(audit),
        *_differences(record),
        *_without_verdict(audit),
        *_accepted(audit),
        *_repeated_keys(audit),
        *say.precision(audit),
        *_unchecked(audit),
        *(other_data.lines() if other_data else ()),
    ]
    lines = [line if len(line) <= _MOST_LENGTH else f"{line[:_MOST_LENGTH]}…" for line in lines]
    if repair is not None:  # this ends in a command, so it is never cut
        lines.append(say.repair_outcome(audit, repair, record.folder, bool(other_data)))
    return lines + (other_data.after_edits() if other_data else [])


def _differences(record: ComparisonRecord) -> list[str]:
    """Give each first difference with the edits that mend it, and then any edits that are not yet shown."""
    audit, repair = record.audit, record.repair
    lines, shown = [], set[Fix]()
    for start in audit.first_differences[:_MOST_SHOWN]:
        lines += _difference(audit, start, repair)
        lines += _indented(say.fix_lines(audit, [fix for fix in start.fixes if fix not in shown]))
        shown.update(start.fixes)
    for counterexample in record.variations.counterexamples if record.variations else ():
        shown.update(counterexample.fixes)
    if repair is not None and (rest := [fix for fix in repair.fixes if fix not in shown]):
        lines += ["Further edits:", *_indented(say.fix_lines(audit, rest))]
    return lines


def _without_verdict(audit: Audit) -> list[str]:
    """List the results that fail because they have no partner, or were not compared."""
    lone = [finding for finding in audit.failures if finding.verdict is not Verdict.DIFFERS]
    lines = [f"{say.titled(finding)}: {say.explanation(finding)}" for finding in lone[:_MOST_SHOWN]]
    if max(len(audit.first_differences), len(lone)) > _MOST_SHOWN:
        lines.append("The report has the other failures.")
    if lone:
        lines.append(
            "If the port need not have a result, say so in a plan: --write-plan plan.toml starts one."
        )
    return lines


def _accepted(audit: Audit) -> list[str]:
    accepted = [finding for finding in audit.where(Verdict.ACCEPTED) if finding.is_needed]
    return [
        f"{say.titled(finding)} is accepted: {say.cause_of(finding)}. {finding.reason}"
        for finding in accepted[:_MOST_SHOWN]
    ]


def _repeated_keys(audit: Audit) -> list[str]:
    return [
        f"{failure.name}: {text}"
        for failure in audit.failures
        if failure.rows
        for text in failure.rows.repeats
    ]


def _difference(audit: Audit, start: Finding, repair: Repair | None) -> list[str]:
    """Lead with a result, which is what the user asked about, and then say where its difference starts."""
    followers = say.followers_of(audit, start)
    lead = min((start, *followers), key=lambda finding: (not finding.is_result, not finding.fails))
    # A cause is given once: with the edit that mends it, or else where it starts.
    at_start = say.values_of(start) if start.fixes else say.explanation(start)
    lines = [f"{say.titled(lead)}: {at_start if lead is start else say.values_of(lead)}"]
    details = [] if lead is start else [f"It starts at {say.titled(start)}: {at_start}"]
    details += say.code_lines(start)
    if others := [finding.item.title for finding in followers if finding is not lead]:
        names = say.joined(others) if len(others) <= _MOST_NAMES else f"{len(others):,} other values"
        details.append(
            f"{names} {'differs' if len(others) == 1 else 'differ'} too, and came from {start.item.title}."
        )
    return lines + _indented([*details, *say.advice(audit, start, repair)])


def _indented(lines: Sequence[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def _unchecked(audit: Audit) -> list[str]:
    counts = Counter(str(part.kind) for part in unchecked_in(audit))
    clauses = [
        text.format(counted(counts[kind], _NOUNS[kind])) for kind, text in _UNCHECKED.items() if counts[kind]
    ]
    return [f"Not checked, and listed in the report: {'; '.join(clauses)}."] if clauses else []
