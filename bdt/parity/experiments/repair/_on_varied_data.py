"""Mend the differences that only varied data show, and check every edit on those data."""

from dataclasses import replace

from bdt._errors import BdtError
from bdt.parity.causes.edits import edited
from bdt.parity.experiments._patch import Repair
from bdt.parity.experiments._runs import finished_together
from bdt.parity.experiments._variations import Variations
from bdt.parity.experiments.repair._fix_finder import FixFinder
from bdt.parity.experiments.repair._runner import EditRunner
from bdt.parity.experiments.repair._search import EditSearch
from bdt.parity.experiments.repair._weighing import harmed
from bdt.parity.experiments.vary import Contents, VariationRunner, VariationStudy
from bdt.parity.items import side_of
from bdt.parity.recording import recording_of
from bdt.parity.running import Trace
from bdt.parity.verdicts import Audit, Fix, HeldPairs


def repair_on_varied_data(
    own: EditSearch, study: VariationStudy, variations: Variations
) -> tuple[Repair, Variations]:
    """Search for edits on the data of each finding, and return the repair and the findings.

    `own` is the search on the user's data. It gains each edit that also does no harm there.
    """
    fixes: dict[str, list[Fix]] = {}
    runs = 0
    names = [
        counterexample.divergence.name
        for counterexample in variations.counterexamples
        if not counterexample.divergence.error
    ]
    for contents in {tuple(study.showing[name].items()): study.showing[name] for name in names}.values():
        search = _search_on(contents, own, study, runs)
        if search is None:
            continue
        search.run()
        runs = search.runner.runs
        if search.kept != own.kept and _does_no_harm(search, own):
            fixes |= {finding.name: search.fixes_for(finding) for finding in search.first.findings}
    own.runner.runs += runs
    examples = [
        replace(counterexample, fixes=fixes.get(counterexample.divergence.name, []))
        for counterexample in variations.counterexamples
    ]
    left = None
    if fixes:
        left = _left_after_edits(own, study)
    elif own.kept:  # the study was made with just these edits
        left = [example.divergence.name for example in examples]
    return own.outcome(), replace(variations, counterexamples=examples, left_after_edits=left)


def _search_on(contents: Contents, own: EditSearch, study: VariationStudy, runs: int) -> EditSearch | None:
    """Prepare a search on these data. Edits are found by the lines of the port as the user wrote it."""
    data_runner, seconds = study.runner, own.first.port.recording.seconds
    (outcome,) = data_runner.outcomes([contents], "Trying edits on varied data")
    port = data_runner.on(own.port, contents)
    (trace,) = finished_together([replace(port, setting=port.setting.for_experiments(seconds))])
    if outcome.r is None or not isinstance(trace, Trace):
        return None
    judge = data_runner.judge(outcome.r, outcome.tighter, HeldPairs(data_runner.own, by_label=True))
    try:
        first = judge(side_of(recording_of(trace, "the port")))
    except BdtError:
        return None
    runner = EditRunner(port, judge, seconds, data_runner.progress, runs)
    return EditSearch(first, port, FixFinder(first, port, own.finder.source), runner, own.kept)


def _does_no_harm(search: EditSearch, own: EditSearch) -> bool:
    """Run the edits on the user's data, and keep them if nothing there gets worse."""
    (after,) = own.runner.audits([edited(own.finder.source, search.kept)])
    if (
        not isinstance(after, Audit)
        or after.port.recording.errors
        or harmed(own.now, after, counts_cells=True)
    ):
        return False
    own.kept, own.now = search.kept, after
    return True


def _left_after_edits(own: EditSearch, study: VariationStudy) -> list[str]:
    """Return the names of what differs with all the edits, on any of the data that were tried."""
    old, port = study.runner, own.port.with_sources(edited(own.finder.source, own.kept))
    runner = VariationRunner(own.now, old.original, port, old.tables, old.progress)
    datasets = {
        tuple(contents.items()): contents for contents in (*study.accepted_data(), *study.showing.values())
    }
    outcomes = runner.outcomes(list(datasets.values()), "Checking the edits on varied data")
    return list(dict.fromkeys(name for outcome in outcomes for name in outcome.divergences))
