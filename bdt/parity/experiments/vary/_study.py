"""Take a port that agrees with R through the search, the cutting down and any repair."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from bdt._errors import BdtError, listed
from bdt.parity.experiments._variations import Counterexample, Variations
from bdt.parity.experiments.vary._bundling import bundles_for
from bdt.parity.experiments.vary._data import Variation, contents_of, described, varied
from bdt.parity.experiments.vary._runner import Contents, VariationRunner, VariedRun
from bdt.parity.experiments.vary._search import GroupTrial, VariationSearch
from bdt.parity.experiments.vary._shrinking import MOST_RUNS_TO_SHRINK, MOST_RUNS_TO_SHRINK_ALL, Shrinker
from bdt.parity.experiments.vary._tables import is_a_table, read_tables


class VariationStudy:
    """This is one comparison on other data, which `of_variations` or `of_folder` carries out.

    A repair then finds here the data that it must work on.
    """

    def __init__(self, runner: VariationRunner) -> None:
        self.runner = runner
        self.trials: Sequence[GroupTrial] = ()
        self.showing: dict[str, Contents] = {}  # the data that show each divergence, before any rows were cut
        self._given: Contents | None = None

    def of_variations(self, runs: int, shrinks: bool = True) -> Variations:
        """Try the variations in so many runs, and cut down the data of each finding if it `shrinks`."""
        own = self.runner.own
        statements = [*own.r.recording.statements, *own.port.recording.statements]
        files, unvaried = read_tables(dict(self.runner.tables), statements)
        if not files:
            raise BdtError(unvaried[0])
        bundles, search = bundles_for(files, runs), VariationSearch(self.runner)
        search.run(bundles)
        self.trials, culprits = search.trials, search.culprits()
        self.showing = {name: contents_of(varied(trial.group)) for name, trial in culprits.items()}
        allowed = MOST_RUNS_TO_SHRINK_ALL if shrinks else 0
        counterexamples = list(self._cut_down(list(culprits.items()), allowed, len(files) > 1))
        differing = {
            variation for trial in self.trials if trial.outcome.divergences for variation in trial.group
        }
        total, refused = sum(map(len, bundles)), search.refused - search.agreeing
        found = self._summary([file.name for file in files], [trial.outcome for trial in self.trials])
        return replace(
            found,
            counterexamples=counterexamples,
            total=total,
            agreeing=len(search.agreeing),
            refused=len(refused),
            untried=total - len(search.agreeing | refused | differing),
            unvaried=unvaried,
        )

    def of_folder(self, folder: Path) -> Variations:
        """Try the tables in a folder, in the place of those with the same paths in the project."""
        contents = self._tables_in(folder)
        (outcome,) = self.runner.outcomes([contents], "Trying the other data")
        self._given = None if outcome.is_refused else contents
        self.showing = dict.fromkeys(outcome.divergences, contents)
        description = f"the data in {folder}"
        return replace(
            self._summary(list(contents), [outcome]),
            counterexamples=[
                Counterexample(description, found, {}, None) for found in outcome.divergences.values()
            ],
            agreeing=int(not (outcome.divergences or outcome.is_refused)),
            refused=int(outcome.is_refused),
            not_given=[name for name in self.runner.tables if name not in contents],
            are_given=True,
        )

    def accepted_data(self) -> list[Contents]:
        """Return data that R accepted, and that between them hold each variation which it accepted."""
        datasets, seen = [] if self._given is None else [self._given], set[Variation]()
        for trial in self.trials:
            if not (trial.outcome.is_refused or seen.issuperset(trial.group)):
                if not trial.outcome.blanked:  # one gap may hide another, so its parts are needed too
                    seen.update(trial.group)
                datasets.append(contents_of(varied(trial.group)))
        return datasets

    def _summary(self, tables: Sequence[str], outcomes: Sequence[VariedRun]) -> Variations:
        """Sum up what some runs proved of each result."""
        judged = {name for outcome in outcomes for name in outcome.judged}
        changed = {name for outcome in outcomes for name in outcome.changed}
        return Variations(
            tables,
            runs=self.runner.runs,
            has_changed_a_result=bool(changed),
            unchanged=[item for item in self.runner.results if item.name not in changed],
            unjudged=[item for item in self.runner.results if item.name not in judged],
            refusal=next((outcome.objection for outcome in outcomes if outcome.objection), ""),
        )

    def _cut_down(
        self, culprits: Sequence[tuple[str, GroupTrial]], allowed: int, names_tables: bool
    ) -> Iterator[Counterexample]:
        last_run, shrinker, previous = self.runner.runs + allowed, None, None
        for at, (name, trial) in enumerate(culprits):
            if shrinker is None or trial is not previous:
                shrinker, previous = Shrinker(self.runner, varied(trial.group)), trial
            runs = min(MOST_RUNS_TO_SHRINK, (last_run - self.runner.runs) // (len(culprits) - at))
            data, divergence = shrinker.smallest(trial.outcome.divergences[name], runs)
            rows = sum(map(len, data.values()))
            yield Counterexample(described(trial.group, names_tables), divergence, contents_of(data), rows)

    def _tables_in(self, folder: Path) -> Contents:
        """Read a folder's tables. One under another name is refused, lest it seem to have been tried."""
        files = (path for path in sorted(folder.rglob("*")) if path.is_file() and is_a_table(path))
        found = {path.relative_to(folder).as_posix(): path for path in files}
        if (strays := [name for name in found if name not in self.runner.tables]) or not found:
            fault = f"has {listed(strays)}" if strays else "has no table"
            raise BdtError(
                f"{folder} {fault}, but the tables that both sides read are {listed(self.runner.tables)}."
            )
        return {name: path.read_bytes() for name, path in found.items()}
