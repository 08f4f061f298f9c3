"""Prove a cause from R's side, where no edit mends the port.

A port often computes what R would with another setting, such as `poly(x, 2, raw = TRUE)`. R's script is run
with each other setting of the calls behind a difference, until one makes it agree with the port.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, product
from pathlib import Path
from typing import TypedDict, cast

from bdt._errors import BdtError
from bdt.parity.experiments._runs import finished_together, runs_at_once
from bdt.parity.experiments.repair._runner import MOST_RUNS
from bdt.parity.experiments.repair._weighing import digits_in, has_enough_digits, is_mended
from bdt.parity.items import Side, side_of
from bdt.parity.recording import Statement, recording_of
from bdt.parity.running import Original, Trace, located
from bdt.parity.verdicts import Audit, Finding, Fix, Verdict
from bdt.report import Progress

_MOST_FOR_A_DIFFERENCE = 24


class _Option(TypedDict):
    """This is another setting for one of R's calls, as `running/r/options.R` logs it."""

    line: int
    code: str  # of the call's statement
    name: str  # of its function
    change: str  # in words
    before: str
    after: str


def find_r_settings(
    audit: Audit, original: Original, judge: Callable[[Side], Audit], progress: Progress
) -> dict[str, Fix]:
    """Return the setting that explains each first difference, by its name. `judge` audits a run of R."""
    behind = {difference: _statements_behind(difference, audit) for difference in audit.first_differences}
    behind = {finding: own for finding, own in behind.items() if not finding.is_as_it_should_be}
    lines = [statement.line for own in behind.values() for statement in own]
    if not lines:
        return {}
    original = replace(original, setting=original.setting.for_experiments(audit.r.recording.seconds))
    progress("Listing the settings of R's calls")
    (listing,) = finished_together([replace(original, lines_for_options=lines)])
    records = listing.records if isinstance(listing, Trace) else []
    options = [cast("_Option", record) for record in records if record["kind"] == "option"]
    search = _Search(audit, original, judge, progress)
    for finding, statements in behind.items():
        trials = [
            (statement, option)
            for statement, option in product(statements, options)
            if (option["line"], option["code"]) == (statement.line, statement.code)
        ]
        search.try_each(finding, trials)
    return search.found


def _statements_behind(finding: Finding, audit: Audit) -> list[Statement]:
    """Return the statements that a value came from, nearest first, back to the steps that agree."""
    settled = {right.item.first for right in audit.where(Verdict.AGREES)}
    lineage = finding.item.first.lineage(settled)
    return list(dict.fromkeys(statement for observation in lineage for statement in observation.statements))


class _Search:
    """This tries R's other settings, within one limit of runs for all the differences."""

    def __init__(
        self, audit: Audit, original: Original, judge: Callable[[Side], Audit], progress: Progress
    ) -> None:
        self._audit, self._original, self._judge, self._progress = audit, original, judge, progress
        self._outcomes: dict[tuple[Statement, str], Audit | None] = {}
        self._runs_left = MOST_RUNS - 1  # the listing took one
        self.found: dict[str, Fix] = {}

    def try_each(self, finding: Finding, trials: Sequence[tuple[Statement, _Option]]) -> None:
        tried = self._with_outcomes(iter(trials[:_MOST_FOR_A_DIFFERENCE]))
        for tries, (statement, option, outcome) in enumerate(tried, 1):
            if outcome is not None and self._is_proof(outcome, finding, tries):
                why = f"The port's value is what R's {option['name']} gives {option['change']}."
                place = f"{statement.file} {statement.place}"
                self.found[finding.name] = Fix(why, place, option["before"], option["after"])
                return

    def _with_outcomes(
        self, trials: Iterator[tuple[Statement, _Option]]
    ) -> Iterator[tuple[Statement, _Option, Audit | None]]:
        """Run a few trials at a time. One that was run for another difference is not run again."""
        while batch := list(islice(trials, runs_at_once(self._original))):
            new = [
                (statement, option)
                for statement, option in batch
                if (statement, option["after"]) not in self._outcomes
            ]
            new = new[: self._runs_left]
            self._runs_left -= len(new)
            self._progress(
                f"Trying R's other settings: run {MOST_RUNS - self._runs_left} of {MOST_RUNS} at most"
            )
            traces = finished_together([self._edited(statement, option) for statement, option in new])
            for (statement, option), trace in zip(new, traces, strict=True):
                self._outcomes[statement, option["after"]] = self._judged(trace)
            for statement, option in batch:
                yield statement, option, self._outcomes.get((statement, option["after"]))

    def _edited(self, statement: Statement, option: _Option) -> Original:
        path = located(self._original.path, statement.file).resolve()
        root = self._original.project.root
        if not path.is_relative_to(root):  # then it has no copy to edit
            return self._original
        content = _with_call_replaced(path, statement, option["before"], option["after"])
        return replace(self._original, replaced={path.relative_to(root).as_posix(): content})

    def _judged(self, trace: Trace | BdtError) -> Audit | None:
        if isinstance(trace, BdtError):
            return None
        self._runs_left = 0 if trace.outside and self._original.is_trial else self._runs_left
        try:
            return self._judge(side_of(recording_of(trace, "live R")))
        except BdtError:
            return None

    def _is_proof(self, outcome: Audit, finding: Finding, tries: int) -> bool:
        """Tell whether a value now agrees beyond chance, while all that agreed still agrees."""
        by_name = {new.name: new for new in outcome.findings}
        names = [finding.name, *(right.name for right in self._audit.where(Verdict.AGREES))]
        if not all(name in by_name and is_mended(by_name[name].item, outcome) for name in names):
            return False
        return has_enough_digits(digits_in(by_name[finding.name]), tries)


def _with_call_replaced(path: Path, statement: Statement, before: str, after: str) -> bytes:
    """Return a script with one call changed. Every statement stays on its line, and so keeps its name."""
    lines = path.read_text("utf-8", "surrogateescape").split("\n")
    after = after.removesuffix(")") + "\n" * (before.count("\n") - after.count("\n")) + ")"
    above, rest = lines[: statement.line - 1], "\n".join(lines[statement.line - 1 :])
    rest = rest.replace(statement.code, statement.code.replace(before, after, 1), 1)
    return "\n".join([*above, rest]).encode("utf-8", "surrogateescape")
