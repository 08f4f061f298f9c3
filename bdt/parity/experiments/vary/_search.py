"""Find which variations make the two sides part, by group testing.

Each bundle of variations gets one run. If the two sides agree there, that is the verdict on all of them.
Otherwise the group is split, and its parts are tried in their turn:

- If the port parts from R, it is split in two, until one variation is left.
- If R refuses it, R alone is run on its parts, and those that R accepts are tried together.
- If several variations may each have turned a result into a gap, they are tried apart, since one gap
  hides another.

A port passes only when every variation has a verdict. Once it has failed, the runs are limited, and
`_most_promising` says which groups get them.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from bdt.parity.experiments.vary._data import Variation, contents_of, varied
from bdt.parity.experiments.vary._kinds import Bundle
from bdt.parity.experiments.vary._runner import VariationRunner, VariedRun
from bdt.parity.experiments.vary._tables import names_column

RUNS_PER_BUNDLE = 8  # on average, at most, once there is a finding

Group = Sequence[Variation]


@dataclass(frozen=True, eq=False)
class GroupTrial:
    """This is one run of both sides on some variations."""

    rank: int  # of the bundle that they come from
    group: Group
    outcome: VariedRun


class VariationSearch:
    """This is one search, which `run` carries out. Its results are then read from its attributes."""

    def __init__(self, runner: VariationRunner) -> None:
        self._runner = runner
        self._unsettled = list[GroupTrial]()
        self._refused_groups = set[frozenset[Variation]]()
        self._last_run = 0
        self.trials = list[GroupTrial]()
        self.agreeing, self.refused = set[Variation](), set[Variation]()

    def run(self, bundles: Sequence[Group]) -> None:
        # Merged bundles take no fewer runs to tell apart.
        self._last_run = self._runner.runs + RUNS_PER_BUNDLE * max(len(bundles), len(Bundle))
        self._try(list(enumerate(bundles)), "Varying the data")
        while self._may_go_on() and (trial := self._most_promising()):
            self._unsettled.remove(trial)
            parts = self._parts_of(trial)
            self._try([(trial.rank, part) for part in parts], "Trying variations apart")

    def culprits(self) -> dict[str, GroupTrial]:
        """Return the trial that best shows each divergence, by the divergence's name."""
        showing: dict[str, list[GroupTrial]] = {}
        for trial in self.trials:
            for name in trial.outcome.divergences:
                showing.setdefault(name, []).append(trial)
        return {name: _plainest(trials, name) for name, trials in showing.items()}

    def _may_go_on(self) -> bool:
        has_failed = any(trial.outcome.divergences for trial in self.trials)
        return not has_failed or self._runner.runs < self._last_run

    def _most_promising(self) -> GroupTrial | None:
        """Choose a group behind a finding, or else one with no verdict, or else one that may hide more."""
        culprits = self.culprits()
        behind_findings = [trial for trial in self._unsettled if trial in culprits.values()]
        if behind_findings:
            return min(behind_findings, key=lambda trial: trial.rank)
        without_verdicts = [trial for trial in self._unsettled if not trial.outcome.divergences]
        hiding = [trial for trial in self._unsettled if _may_hide_a_finding(trial.outcome, known=culprits)]
        return max(without_verdicts or hiding, key=lambda trial: len(trial.group), default=None)

    def _try(self, groups: Sequence[tuple[int, Group]], purpose: str) -> None:
        outcomes = self._runner.outcomes([contents_of(varied(group)) for _, group in groups], purpose)
        for (rank, group), outcome in zip(groups, outcomes, strict=True):
            trial = GroupTrial(rank, group, outcome)
            self.trials.append(trial)
            if not (outcome.divergences or outcome.objection or _hiding_each_other(trial)):
                self.agreeing.update(group)
            elif len(group) > 1:
                self._unsettled.append(trial)
            elif not outcome.divergences:
                self.refused.update(group)

    def _parts_of(self, trial: GroupTrial) -> Sequence[Group]:
        outcome = trial.outcome
        if outcome.divergences:
            return _split_by_blame(trial.group, _evidence_in(outcome))
        if outcome.objection:
            return self._accepted_parts(trial)
        suspects = _hiding_each_other(trial)
        others = [variation for variation in trial.group if variation not in suspects]
        return [[suspect] for suspect in suspects] + ([others] if others else [])

    def _accepted_parts(self, trial: GroupTrial) -> list[Group]:
        """Run R alone, which is quicker than both sides, to find the parts of a group that it accepts."""
        self._refused_groups.add(frozenset(trial.group))
        accepted, waiting = list[Group](), [(trial.group, trial.outcome.objection)]
        while waiting and self._may_go_on():
            parts = _split_by_blame(*waiting.pop(0))
            objections = self._runner.objections([contents_of(varied(part)) for part in parts], trial.outcome)
            for part, objection in zip(parts, objections, strict=True):
                if not objection:
                    accepted.append(part)
                elif len(part) == 1:
                    self.refused.update(part)
                else:
                    waiting.append((part, objection))
        together = [variation for variation in trial.group if any(variation in part for part in accepted)]
        # R may accept each part, and yet not all of them together.
        return accepted if not together or frozenset(together) in self._refused_groups else [together]


def _may_hide_a_finding(outcome: VariedRun, known: Collection[str]) -> bool:
    """Tell whether an error or a difference leaves some other value without a verdict of its own."""
    if outcome.objection or any(divergence.error for divergence in outcome.divergences.values()):
        return True
    followers = (result for divergence in outcome.divergences.values() for result in divergence.results)
    return any(finding.name not in known for result in followers for finding in (*result.follows, result))


def _plainest(trials: Sequence[GroupTrial], name: str) -> GroupTrial:
    """Prefer other values to another order, one variation to several, and an early bundle to a late one."""

    def key(trial: GroupTrial) -> tuple[bool, bool, int, int]:
        start = trial.outcome.divergences[name].start
        return bool(start and start.is_only_reordered), len(trial.group) > 1, trial.rank, len(trial.group)

    return min(trials, key=key)


def _evidence_in(outcome: VariedRun) -> str:
    """Return the port's error, or the code at which the differences start. Either may name a column."""
    texts = [divergence.error for divergence in outcome.divergences.values()]
    for divergence in outcome.divergences.values():
        if divergence.start is not None and divergence.start.item.statement is not None:
            texts.append(divergence.start.item.statement.code)
    return "\n".join(texts)


def _split_by_blame(group: Group, evidence: str) -> tuple[Group, Group]:
    """Split off the variations that are most likely to blame, or else halve the group.

    Those are the ones whose columns the evidence names. Next come those that change rows or keys, which
    scripts often check, and then those of one table.
    """
    for is_to_blame in (
        lambda variation: variation.column and names_column(evidence, variation.column.name),
        lambda variation: variation.changes_the_rows,
        lambda variation: variation.file is group[0].file,
    ):
        blamed = list(filter(is_to_blame, group))
        if 0 < len(blamed) < len(group):
            return [variation for variation in group if variation not in blamed], blamed
    return group[: len(group) // 2], group[len(group) // 2 :]


def _hiding_each_other(trial: GroupTrial) -> Group:
    """Return the variations that may each have turned a result into a gap, if there are several."""
    steps = [step for item in trial.outcome.blanked for step in item.lineage()]
    code = "\n".join({statement.code for step in steps for statement in step.statements})
    named = [
        variation
        for variation in trial.group
        if variation.column and names_column(code, variation.column.name)
    ]
    suspects = named or (trial.group if code else [])
    return suspects if len(suspects) > 1 else []
