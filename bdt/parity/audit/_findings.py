"""Each of R's results has one verdict. The exit status, page, JSON and XML are all read from it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

import pandas as pd

from bdt._data import Floats
from bdt.parity.audit._plan import Plan
from bdt.parity.judge import Cause, Comparison, Rows
from bdt.parity.runners import Result, Run

_GIVE_AXES = ("prcomp", "princomp", "eigen", "svd", "lda", "cmdscale")


class Verdict(StrEnum):
    AGREES = "agrees"
    ACCEPTED = "accepted"
    DIFFERS = "differs"
    NOT_COMPARED = "not compared"
    NO_PARTNER = "no partner"


class Found(StrEnum):
    """How a pair was found."""

    BY_HAND = "as asked"
    BY_NAME = "by name"
    IN_TURN = "by name, in turn"
    BY_FILE_NAME = "by file name"
    BY_VALUE = "by value"
    BY_PLACE = "by value and place"
    BY_WORDS = "by the words of their names"
    IN_LINE = "by place"


@dataclass(frozen=True)
class Pair:
    partner: Result
    found: Found
    is_sure: bool = True  # only a sure pair can fail a run that is not strict


@dataclass(frozen=True)
class Fix:
    """An edit at one place in the port."""

    why: str
    place: str
    before: str
    after: str


@dataclass
class Finding:
    result: Result
    verdict: Verdict
    pair: Pair | None = None
    comparison: Comparison = Comparison(False)  # noqa: RUF009
    standard: str = ""  # if it is not the plan's number of digits
    reason: str = ""  # for accepting it
    rows: Rows | None = None
    parts: Sequence[str] = ()  # those that were compared, if it is a fitted object that has others
    columns: dict[str, int] = field(default_factory=dict)  # how many values differ in each
    cells: pd.DataFrame | None = None  # those that differ
    points: Floats | None = None  # some of R's values and Python's, in two rows; the worst is last
    follows: Sequence[str] = ()  # the differing results that it was computed from
    unchecked: Sequence[str] = ()  # what it was computed from that was not compared
    likeliest: Result | None = None  # if it has no partner
    untried: Sequence[Fix] = ()
    hunches: Sequence[str] = ()  # known differences that have no edit
    fixes: Sequence[Fix] = ()

    @property
    def name(self) -> str:
        return self.result.name

    @property
    def causes(self) -> list[Cause]:
        return [each for each in (self.comparison.cause, self.comparison.also) if each]

    @property
    def is_settled(self) -> bool:
        return self.verdict in (Verdict.AGREES, Verdict.ACCEPTED)

    @property
    def is_as_it_should_be(self) -> bool:
        """Whether a right port has its cause: positions from 0, or an axis that points the other way."""
        if self.causes != [Cause.SIGNS]:
            return self.causes == [Cause.OFF_BY_ONE]
        return any(call.name in _GIVE_AXES for call in self.result.calls())

    def fails(self, strict: bool) -> bool:
        if self.is_settled or self.pair is None:
            return strict and not self.is_settled
        return (
            strict
            or self.pair.found is Found.BY_HAND
            or (self.verdict is Verdict.DIFFERS and self.pair.is_sure)
        )


@dataclass(frozen=True)
class Audit:
    r: Run
    port: Run
    plan: Plan
    findings: list[Finding]  # in the order that R made them
    only_in_python: list[str]
    skipped: list[str]
    not_results: list[str]  # such as functions and loops' counters
    remarks: list[str]

    @cached_property
    def by_result(self) -> dict[Result, Finding]:
        return {finding.result: finding for finding in self.findings}

    def where(self, *verdicts: Verdict) -> list[Finding]:
        return [finding for finding in self.findings if finding.verdict in verdicts]

    @property
    def failures(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.fails(self.plan.strict)]
