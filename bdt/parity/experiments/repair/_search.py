"""Repair by experiment: try edits on a copy of the port, and keep those that bring agreement.

Each first difference has its own series of trials, from the likeliest edit down. Trials for values that share
no code go into one run, as a batch. Edits that mend their values are then confirmed in a run of their own, in
which nothing else may get worse. A batch that fails there is halved until the edit to blame is found. Once an
edit is kept, the values below it start their trials again. Last, any edit that a later one has made needless
is dropped.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from bdt._errors import BdtError
from bdt.parity.causes.edits import (
    Change,
    Suspect,
    before_and_after,
    edited,
    option_suspects,
    with_calls_watched,
)
from bdt.parity.experiments._patch import Repair, added_imports, patch_for
from bdt.parity.experiments.repair import _weighing as weighing
from bdt.parity.experiments.repair._clues import clues_in
from bdt.parity.experiments.repair._fix_finder import FixFinder
from bdt.parity.experiments.repair._runner import MOST_RUNS, EditRunner
from bdt.parity.experiments.repair._trials import Trial, changes_of, is_a_guess, trials_of
from bdt.parity.experiments.repair._weighing import is_mended
from bdt.parity.items import Item, Side
from bdt.parity.running import Port
from bdt.parity.verdicts import Attempt, Audit, Finding, Fix, Verdict
from bdt.report import Progress

# The trials that share one run, each for its own value.
Batch = dict[Item, Trial]


def search_for_edits(
    first: Audit, port: Port, finder: FixFinder, judge: Callable[[Side], Audit], progress: Progress
) -> "EditSearch":
    """Search for edits, and set each finding's `fixes` or `attempts`. `judge` audits an edited port."""
    search = EditSearch(first, port, finder, EditRunner(port, judge, first.port.recording.seconds, progress))
    search.run()
    for finding in first.findings:
        finding.fixes = search.fixes_for(finding)
        finding.attempts = () if finding.fixes else search.attempts[finding.item]
    return search


@dataclass
class _Target:
    """This is a value that differs, with the port's lines that may be to blame."""

    lines: set[tuple[int, int]]
    trials: Iterator[Trial]
    waiting: Trial | None = None  # the next to be tried

    def is_touched_by(self, trial: Trial) -> bool:
        return any(change.site.place in self.lines for change in changes_of([trial]))


class EditSearch:
    """This is one search for edits.

    `first` is the audit of the port as the user wrote it, and `now` that with the edits that are `kept`. A
    search may start with some edits kept already.
    """

    def __init__(
        self, first: Audit, port: Port, finder: FixFinder, runner: EditRunner, kept: Sequence[Change] = ()
    ) -> None:
        self.first, self.port, self.finder, self.runner = first, port, finder, runner
        self._targets: dict[Item, _Target] = {}
        self._won: list[tuple[Item, Trial]] = []
        self._unmended: dict[frozenset[Suspect], set[Item]] = {}  # by each trial, since the last success
        self._options_tried = defaultdict[Item, int](int)
        self.now, self.kept = first, list(kept)
        self.attempts = defaultdict[Item, list[Attempt]](list)

    def fixes_for(self, finding: Finding) -> list[Fix]:
        """Return the edits that have mended one of the first findings, if any have."""
        if not is_mended(finding.item, self.now) or is_mended(finding.item, self.first):
            return []
        return self.finder.fixes(self.finder.behind(finding, self.kept) or self.kept)

    def outcome(self) -> Repair:
        cells, fixes = edited(self.finder.source, self.kept), self.finder.fixes(self.kept)
        patch, runs = patch_for(self.port, cells) if fixes else None, self.runner.runs
        return Repair(fixes, self.now, runs, runs >= MOST_RUNS, patch, added_imports(self.port, cells), cells)

    def run(self) -> None:
        if self.kept:
            self.now = self._tried({}) or self.first
        at_once = 1  # the likeliest edit mostly works, and then any other run would be wasted
        while self.runner.room and (batches := self._next_batches(at_once)):
            before = self.now
            for batch, outcome in zip(
                batches, self.runner.audits(list(map(self._cells, batches))), strict=True
            ):
                self._weigh(batch, outcome, is_current=self.now is before)
            at_once = MOST_RUNS if self.now is before else 1
        self._drop_needless()

    def _next_batches(self, most: int) -> list[Batch]:
        batches = list[Batch]()
        while len(batches) < min(most, self.runner.room) and (batch := self._next_batch()):
            batches.append(batch)
        return batches[: self.runner.room]  # finding the options may have taken the last run

    def _next_batch(self) -> Batch:
        """Take the next trial of each first difference, as far as they touch none of each other's lines."""
        batch, blocking = Batch(), set[Finding]()
        relevant = {result for failure in self.now.failures for result in (failure, *failure.follows)}
        for finding in (finding for finding in self.now.where(Verdict.DIFFERS) if finding in relevant):
            if is_mended(finding.item, self.now) or not blocking.isdisjoint(finding.follows):
                continue
            if (trial := (target := self._target(finding)).waiting) is None:
                continue
            blocking.add(finding)
            if not any(
                target.is_touched_by(other) or self._targets[item].is_touched_by(trial)
                for item, other in batch.items()
            ):
                batch[finding.item], target.waiting = trial, None
        return batch

    def _target(self, finding: Finding) -> _Target:
        """Return a finding's target, with its next trial waiting if it has one."""
        item = finding.item
        if item not in self._targets:
            made = {(change.site, change.known.why) for change in self.kept}
            known = [
                suspect
                for suspect in self.finder.suspects(finding, self.now)
                if made.isdisjoint((change.site, change.known.why) for change in suspect.changes)
            ]
            lines = self.finder.open_lines(item, self.now)
            self._targets[item] = _Target(
                set(lines), trials_of(known, partial(self._options_at, lines, known))
            )
        target = self._targets[item]
        while target.waiting is None or item in self._unmended.get(frozenset(target.waiting), ()):
            if (trial := next(target.trials, None)) is None:
                target.waiting = None
                break
            target.waiting = trial
        return target

    def _options_at(self, lines: Sequence[tuple[int, int]], known: Sequence[Suspect]) -> list[Suspect]:
        """Return the options of the calls on these lines, but for those that the table has tried."""
        source = self.finder.source
        tried = {before_and_after(source, suspect.changes[:1]) for suspect in known}
        # A call that has been put in another's place has other options.
        replaced = {change.site for change in self.kept if self.finder.needs_bdt([change])}
        sites = set(source.sites_at(lines)) - replaced
        if not sites:  # which saves the run that finds the options
            return []
        found = [
            option
            for option in self._options
            if option.changes[0].site in sites
            and option.changes[0] not in self.kept
            and before_and_after(source, option.changes) not in tried
        ]
        return sorted(found, key=lambda option: (-option.hits, lines.index(option.changes[0].site.place)))

    @cached_property
    def _options(self) -> list[Suspect]:
        source, differing = self.finder.source, self.first.where(Verdict.DIFFERS)
        sites = source.sites_at(line for result in differing for line in self.finder.lines(result.item))
        options = self.runner.options_of_calls(with_calls_watched(source, sites), clues_in(self.first))
        return option_suspects(source, sites, options)

    def _cells(self, batch: Batch) -> list[str]:
        return edited(self.finder.source, [*self.kept, *changes_of(batch.values())])

    def _tried(self, batch: Batch) -> Audit | None:
        """Run a batch with the kept edits.

        Return None if the port does not finish, or if no runs are left.
        """
        outcome = self.runner.audits([self._cells(batch)])[0] if self.runner.room else None
        return outcome if isinstance(outcome, Audit) else None

    def _weigh(self, batch: Batch, outcome: Audit | BdtError, is_current: bool) -> None:
        """Note which trials of a run failed, and confirm those that mended their values.

        An outcome is not current if an edit has been kept since its run started.
        """
        if isinstance(outcome, BdtError) and len(batch) > 1:  # one edit must not hide the others' success
            self._confirm_in_halves(batch)
            return
        won = Batch()
        for item, trial in batch.items():
            self._options_tried[item] += is_a_guess(trial)
            if not (isinstance(outcome, Audit) and is_mended(item, outcome)):
                self._note_failure(item, trial, outcome, is_conclusive=is_current and len(batch) == 1)
            elif not is_mended(item, self.now):
                won[item] = trial
        if won:
            # Only a run with just these edits, and those already kept, can show that they work.
            is_proof = won == batch and is_current
            self._confirm(won, outcome if isinstance(outcome, Audit) and is_proof else self._tried(won))

    def _note_failure(self, item: Item, trial: Trial, outcome: Audit | BdtError, is_conclusive: bool) -> None:
        """Record a failed attempt.

        If it `is_conclusive`, note which values it left wrong, so that it is not tried again for them.
        """
        attempt = weighing.failed(self._fixes_of(trial), item, outcome)
        self.attempts[item].append(replace(attempt, is_a_guess=is_a_guess(trial)))
        if is_conclusive:
            after = outcome if isinstance(outcome, Audit) else self.now
            self._unmended[frozenset(trial)] = {
                other for other in after.r.items if not is_mended(other, after)
            }

    def _fixes_of(self, trial: Trial) -> list[Fix]:
        return self.finder.fixes(changes_of([trial]))

    def _objection(self, batch: Batch, outcome: Audit) -> Callable[..., Attempt] | None:
        """Return what speaks against keeping some edits, as a function of their fixes."""
        if lone := [item for item in batch if not is_mended(item, outcome)]:
            return partial(weighing.failed, item=lone[0], outcome=outcome)
        searched = [item for item, trial in batch.items() if is_a_guess(trial)]
        if (harmed := weighing.harmed(self.now, outcome, bool(searched))) or outcome.port.recording.errors:
            return partial(weighing.harmful, items=harmed, outcome=outcome)
        for item in searched:
            own = [finding for finding in outcome.findings if self._shares_an_edit(finding, batch[item])]
            tries = max(self._options_tried[item], *(suspect.tries for suspect in batch[item]))
            if not weighing.is_beyond_chance(own, self.now, tries):
                return weighing.by_chance
        return None

    def _shares_an_edit(self, finding: Finding, trial: Trial) -> bool:
        return bool(self.finder.behind(finding, changes_of([trial])))

    def _confirm(self, batch: Batch, outcome: Audit | None) -> None:
        """Keep a batch's edits if nothing speaks against them, or else try each half of it."""
        objection = None if outcome is None else self._objection(batch, outcome)
        if outcome is not None and objection is None:
            self._keep(batch, outcome)
        elif len(batch) > 1:
            self._confirm_in_halves(batch)
        elif objection is not None:
            ((item, trial),) = batch.items()
            self.attempts[item].append(objection(self._fixes_of(trial)))

    def _confirm_in_halves(self, batch: Batch) -> None:
        items = list(batch.items())
        for half in map(dict, (items[: len(items) // 2], items[len(items) // 2 :])):
            self._confirm(half, self._tried(half))

    def _keep(self, won: Batch, outcome: Audit) -> None:
        """Add a confirmed batch to the kept edits, without any edit that it can do without."""
        for item, trial in won.items():
            # Every smaller set has been tried already, unless this is one of many edits at once.
            for spare in trial if len(trial) > 2 else ():
                fewer = won | {item: tuple(suspect for suspect in won[item] if suspect is not spare)}
                if (lean := self._tried(fewer)) is not None and self._objection(fewer, lean) is None:
                    won[item], outcome = fewer[item], lean
        self.kept += changes_of(won.values())
        self._won += won.items()
        self.now, self._unmended = outcome, {}
        # What did not work may now, with a fault above it gone.
        for item, target in list(self._targets.items()):
            if any(map(target.is_touched_by, won.values())):
                del self._targets[item]
                self.attempts.pop(item, None)

    def _drop_needless(self) -> None:
        """Drop each kept edit whose work is done by a later one, further up the code."""
        for at, (item, trial) in enumerate(self._won):
            later, all_kept = changes_of(later for _, later in self._won[at + 1 :]), self.kept
            if item in self.first.by_item and self.finder.behind(self.first.by_item[item], later):
                self.kept = [change for change in all_kept if change not in changes_of([trial])]
                if (outcome := self._tried({})) is None or self._objection({}, outcome):
                    self.kept = all_kept
