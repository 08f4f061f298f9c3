"""Each of R's results has one verdict, from which the exit status and all the reports are read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

import pandas as pd

from bdt._data import Floats
from bdt.parity.figures import FigureOutcome
from bdt.parity.items import Cell, Item, Role, Side
from bdt.parity.judge import Cause, Comparison, RowMatch
from bdt.parity.matching import CellPair, Found
from bdt.parity.plan import Plan


class Verdict(StrEnum):
    AGREES = "agrees"
    ACCEPTED = "accepted"
    DIFFERS = "differs"
    NOT_COMPARED = "not compared"
    NO_PARTNER = "no partner"


@dataclass(frozen=True)
class Fix:
    """This is an edit at one place in a script."""

    why: str
    place: str
    before: str
    after: str


@dataclass(frozen=True)
class Attempt:
    """These are edits that were tried together for a difference, and were not kept."""

    fixes: Sequence[Fix]
    fate: str  # the rest of a sentence on them, or "" if they ran and did not help
    is_a_guess: bool = False  # it is an option that did not mend the value, and no known difference


@dataclass(eq=False)
class Finding:
    """This is what was found for one of R's items."""

    item: Item
    verdict: Verdict
    partners: Sequence[Item] = ()  # the one that holds most of its values comes first
    found: Found | None = None
    comparison: Comparison = field(default_factory=lambda: Comparison(False))
    is_needed: bool = True  # it fails the run unless it is settled
    standard: str = ""  # if it is not the plan's number of digits
    shown_digits: int | None = None  # the fewest that were compared, if either side shows only some
    reason: str = ""  # for accepting it
    rows: RowMatch | None = None
    renamed_columns: Mapping[str, str] = field(default_factory=dict)  # R's names for the partner's
    cell_pairs: Mapping[Cell, CellPair] = field(default_factory=dict)  # if it was judged by its cells
    has_other_size: bool = False  # the two have other numbers of rows, or other shapes
    unchecked_parts: Sequence[str] = ()  # what a fit has, or shows, that the port has not
    columns: dict[str, int] = field(default_factory=dict)  # how many values differ in each
    cells: pd.DataFrame | None = None  # those that differ
    points: Floats | None = None  # some of R's values and Python's, in two rows; the worst is last
    figure: FigureOutcome | None = None
    follows: Sequence["Finding"] = ()  # the differences that it was computed from, earliest first
    untried: Sequence[Fix] = ()
    attempts: Sequence[Attempt] = ()
    hints: Sequence[str] = ()  # known differences that have no edit
    fixes: Sequence[Fix] = ()
    r_setting: Fix | None = None  # the edit of R's script that makes it give the port's value

    @property
    def name(self) -> str:
        return self.item.name

    @property
    def partner(self) -> Item | None:
        return self.partners[0] if self.partners else None

    @property
    def is_result(self) -> bool:
        return self.item.role is Role.RESULT or self.item.is_printed

    @property
    def causes(self) -> list[Cause]:
        return [cause for cause in (self.comparison.cause, self.comparison.also) if cause]

    @property
    def is_settled(self) -> bool:
        return self.verdict in (Verdict.AGREES, Verdict.ACCEPTED)

    @property
    def fails(self) -> bool:
        return self.is_needed and not self.is_settled

    @property
    def is_as_it_should_be(self) -> bool:
        """Tell whether the only cause is one that a right port shows too, such as positions from 0."""
        return self.causes in ([Cause.OFF_BY_ONE], [Cause.SIGNS])

    @property
    def is_only_reordered(self) -> bool:
        return self.causes == [Cause.ORDER]

    @property
    def start(self) -> "Finding":
        """This is the first difference that this one was computed from, or else itself."""
        return next((finding for finding in self.follows if not finding.follows), self)


@dataclass(frozen=True)
class Audit:
    """This is the outcome of a whole comparison."""

    r: Side
    port: Side
    plan: Plan
    findings: list[Finding]  # for each result, and each step that has a partner, in R's order
    skipped: list[Item]
    only_in_python: list[Item]  # what the port reports, or leaves unused, and R does not
    spare_values: dict[Item, int]  # how many more values a partner has than were compared
    handed_over: Sequence[str] = ()  # the files that R wrote for the port to read

    @cached_property
    def by_item(self) -> dict[Item, Finding]:
        return {finding.item: finding for finding in self.findings}

    @property
    def results(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_result]

    @property
    def failures(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.fails]

    @property
    def first_differences(self) -> list[Finding]:
        """These are the differences that fail the run or lead to a failure, and follow from no other."""
        starts = {finding.start for finding in self.failures if finding.verdict is Verdict.DIFFERS}
        return [finding for finding in self.findings if finding in starts]

    def where(self, *verdicts: Verdict) -> list[Finding]:
        return [finding for finding in self.findings if finding.verdict in verdicts]
