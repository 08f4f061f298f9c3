"""Hold what a comparison on varied data found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bdt.parity.items import Item
from bdt.parity.verdicts import Audit, Finding, Fix


@dataclass(frozen=True)
class Divergence:
    """This is one way in which the port parts from R on some data: a first difference, or an error."""

    name: str  # of R's value where it starts; or the port's place, if that fails
    audit: Audit | None = None
    start: Finding | None = None
    results: Sequence[Finding] = ()  # those that differ because of it
    error: str = ""  # the port's

    @property
    def symptom(self) -> object:
        """Return a signature of the fault. Shrinking keeps only data with the same signature."""
        if self.start is None:
            return self.error.partition(":")[0]
        worsts = [finding.comparison.worst for finding in (self.start, self.results[0])]
        return self.start.verdict, [worst and (worst.theirs is None, worst.ours is None) for worst in worsts]


@dataclass(frozen=True)
class Counterexample:
    """These are data on which the two sides part."""

    description: str  # as in "a gap in 'dose'"
    divergence: Divergence
    files: Mapping[str, bytes]  # the tables that were changed, by their paths in the project
    rows: int | None  # how many those have, if it is known
    fixes: Sequence[Fix] = ()


@dataclass(frozen=True)
class Variations:
    """This is the outcome of `--vary` or `--data`."""

    tables: Sequence[str]
    runs: int  # of R, for any purpose
    has_changed_a_result: bool
    counterexamples: Sequence[Counterexample] = ()
    total: int = 1  # this and the next three count variations
    agreeing: int = 0
    refused: int = 0  # by R, or left without a verdict by a fit that is ill-conditioned
    untried: int = 0  # within the limit of runs that holds once there is a finding
    unchanged: Sequence[Item] = ()  # the results that no variation which could be judged has changed
    unjudged: Sequence[Item] = ()  # those of them that no variation gave a verdict on
    unvaried: Sequence[str] = ()  # why some tables could not be varied
    not_given: Sequence[str] = ()  # the tables that the user's other data lack
    refusal: str = ""  # R's first
    are_given: bool = False  # the user gave the data
    left_after_edits: Sequence[str] | None = None  # what still differs, if a repair made any edits

    @property
    def is_whole(self) -> bool:
        """Tell whether other data stood in for every table, and changed every result."""
        return not (self.unvaried or self.not_given or self.unchanged)

    @property
    def audits(self) -> list[Audit]:
        return [
            counterexample.divergence.audit
            for counterexample in self.counterexamples
            if counterexample.divergence.audit
        ]
