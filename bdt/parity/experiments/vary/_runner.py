"""Run both sides on other data, and judge them with the pairs that were found on the user's own."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import isfinite
from pathlib import Path
from typing import TypeAlias, TypeVar

from bdt._errors import BdtError, ScriptError
from bdt.parity.experiments._runs import runs_at_once, trace_or_error, with_tighter_solvers
from bdt.parity.experiments._variations import Divergence
from bdt.parity.figures import compare_figures
from bdt.parity.items import Cell, Item, Role, Side, side_of
from bdt.parity.judge import Hints, Rule, judge
from bdt.parity.plan import USER_DIGITS
from bdt.parity.recording import Statement, recording_of
from bdt.parity.running import Original, Port, Running, Trace
from bdt.parity.verdicts import Audit, Finding, HeldPairs, Scope, Verdict, audit, depends_on_a_solver
from bdt.report import Progress

Contents: TypeAlias = Mapping[str, bytes]  # of the tables that stand in for the user's, by their names
Script = TypeVar("Script", Original, Port)

_ILL_CONDITIONED = "A fit is ill-conditioned or separated."
_NOISE = 1e-13  # relative
# In a column longer than any summary, a small share of gaps has only passed through, and hides nothing.
_LONGEST_SUMMARY, _MANY_GAPS = 50, 0.2


@dataclass(frozen=True)
class VariedRun:
    """This is what one set of other data showed."""

    objection: str = ""  # why some results, or all, could not be judged
    divergences: Mapping[str, Divergence] = field(default_factory=dict)  # by name
    judged: frozenset[str] = frozenset()  # the results that got a verdict
    changed: frozenset[str] = frozenset()  # those of them that are not as on the user's data
    blanked: Sequence[Item] = ()  # those that have turned into gaps, which agree whatever lies behind them
    r: Side | None = None  # if both sides ran to their ends
    tighter: Side | None = None

    @property
    def is_refused(self) -> bool:
        return bool(self.objection) and self.r is None


class VariationRunner:
    """This runs one pair of scripts on other data, and counts its runs.

    `own` is the audit on the user's data, of the port as it is given here. `tables` are the files that may
    be replaced, by their names.
    """

    def __init__(
        self, own: Audit, original: Original, port: Port, tables: Mapping[str, Path], progress: Progress
    ) -> None:
        self.own, self.tables, self.progress = own, tables, progress
        self.original = replace(original, setting=original.setting.for_experiments(own.r.recording.seconds))
        self.port = replace(port, setting=port.setting.for_experiments(own.port.recording.seconds))
        self.pairs, scope = HeldPairs(own), Scope(own.r, own.plan)
        # A step may differ on other data and do no harm, so it counts only if the plan needs it.
        settled = own.where(Verdict.AGREES, Verdict.ACCEPTED)
        self.results = [
            finding.item for finding in settled if scope.is_needed(finding.item) and finding.partners
        ]
        self.runs = 0

    @property
    def at_once(self) -> int:
        return runs_at_once(self.port)

    def outcomes(self, datasets: Sequence[Contents], purpose: str) -> list[VariedRun]:
        """Run both sides on each set of tables, a few sets at a time."""
        found: list[VariedRun] = []
        for batch in self._batches(datasets, purpose):
            with ExitStack() as stack:
                started = [self._start_both(contents, stack) for contents in batch]
                found += [
                    self._outcome(contents, *runs) for contents, runs in zip(batch, started, strict=True)
                ]
        return found

    def objections(self, datasets: Sequence[Contents], like: VariedRun) -> list[str]:
        """Run R alone on each set of tables, and return its error, or "" if it has none.

        A fit that is ill-conditioned counts as an error only if it was the objection to the run `like`.
        """
        found: list[str] = []
        for batch in self._batches(datasets, "Finding what R refuses"):
            with ExitStack() as stack:
                started = [self._start_r(contents, stack) for contents in batch]
                traces = list(map(_finished, started))
            found += [self._objection_in(trace, like.objection == _ILL_CONDITIONED) for trace in traces]
        return found

    def on(self, script: Script, contents: Contents) -> Script:
        """Return a script that is to read these tables in the place of the user's."""
        root = script.project.root
        by_path = {self.tables[name].relative_to(root).as_posix(): contents[name] for name in contents}
        return replace(script, replaced={**script.replaced, **by_path})

    def judge(self, r: Side, tighter: Side | None, pairs: HeldPairs) -> Callable[[Side], Audit]:
        return lambda port: audit(r, port, self.own.plan, tighter=tighter, held=pairs)

    def _batches(self, datasets: Sequence[Contents], purpose: str) -> Iterator[Sequence[Contents]]:
        for start in range(0, len(datasets), self.at_once):
            batch = datasets[start : start + self.at_once]
            self.runs += len(batch)
            self.progress(f"{purpose}: run {self.runs}")
            yield batch

    def _start_r(self, contents: Contents, stack: ExitStack) -> Running:
        return stack.enter_context(replace(self.on(self.original, contents), is_varied=True).start())

    def _start_both(self, contents: Contents, stack: ExitStack) -> tuple[Running, Running, ExitStack]:
        """Return both runs, and what stops the port's."""
        r = self._start_r(contents, stack)
        of_the_port = stack.enter_context(ExitStack())
        return r, of_the_port.enter_context(self.on(self.port, contents).start()), of_the_port

    def _outcome(
        self, contents: Contents, r_run: Running, port_run: Running, port_stop: ExitStack
    ) -> VariedRun:
        if isinstance(r_trace := _finished(r_run), ScriptError):
            port_stop.close()
            return VariedRun(_last_words(r_trace))
        r = side_of(recording_of(r_trace, "live R"))
        try:
            port = side_of(recording_of(port_run.finished(), "the port"))
            found, tighter = self.judge(r, None, self.pairs)(port), None
            if any(depends_on_a_solver(failure.item) for failure in self._failures(found)):
                tighter = with_tighter_solvers(self.on(self.original, contents))
                found = self.judge(r, tighter, self.pairs)(port)
        except ScriptError as error:
            if error.script == self.original.path:  # R handled an error, and so lacks a value
                return VariedRun(_last_words(error))
            if error.where in self._places_behind_unsound_fits(r):
                return VariedRun(_ILL_CONDITIONED)
            name = f"{self.port.path.name}{error.where}"
            return VariedRun(divergences={name: Divergence(name, error=_last_words(error))})
        except BdtError as error:  # the plan names something that these data do not give
            return VariedRun(str(error))
        return self._verdicts_of(found, tighter)

    def _verdicts_of(self, found: Audit, tighter: Side | None) -> VariedRun:
        """Set aside the differences that two right programs could have, and keep every other verdict."""
        failures = self._failures(found)
        excused = [failure for failure in failures if self._comes_from_an_unsound_fit(failure.item, found.r)]
        judged = {
            finding.name: finding.item
            for finding in found.findings
            if not _is_in_doubt(finding) and finding not in excused
        }
        results = [item for item in self.results if item.name in judged]
        return VariedRun(
            objection=_ILL_CONDITIONED if excused else "",
            divergences=_divergences(found, [failure for failure in failures if failure not in excused]),
            judged=frozenset(item.name for item in results),
            changed=frozenset(item.name for item in results if _differ(item, judged[item.name])),
            blanked=self._blanked(found.r),
            r=found.r,
            tighter=tighter,
        )

    def _failures(self, found: Audit) -> list[Finding]:
        """Return the results that agree on the user's data and not on these, and any wording that differs."""
        names = {item.name for item in self.results}
        return [
            failure
            for failure in found.failures
            if failure.name in names or failure.item.role is Role.TEXT
            if not (_is_in_doubt(failure) or self._is_noise(failure))
        ]

    def _comes_from_an_unsound_fit(self, item: Item, r: Side) -> bool:
        return self._newly_ill_conditioned(
            _statements_behind([item]).intersection(r.recording.ill_conditioned)
        )

    def _places_behind_unsound_fits(self, r: Side) -> set[str]:
        """Return the places where the port may fail with no fault, since they serve only such fits."""
        unsound, sound = list[Item](), list[Item]()
        for result in self.results:
            is_unsound = result.name in r.by_name and self._comes_from_an_unsound_fit(
                r.by_name[result.name], r
            )
            (unsound if is_unsound else sound).extend(self.own.by_item[result].partners)
        return {
            f" at {statement.place}" for statement in _statements_behind(unsound) - _statements_behind(sound)
        }

    def _newly_ill_conditioned(self, statements: Collection[Statement]) -> bool:
        """Tell whether the variation is to blame for any of these fits. The others are no excuse."""
        return any((fit.file, fit.line) not in self._always_ill_conditioned for fit in statements)

    @cached_property
    def _always_ill_conditioned(self) -> set[tuple[str, int]]:
        """These are the places of the fits that are ill-conditioned even on the user's own data."""
        self.runs += 1
        with ExitStack() as stack:
            trace = _finished(self._start_r({}, stack))
        statements = recording_of(trace, "live R").ill_conditioned if isinstance(trace, Trace) else ()
        return {(statement.file, statement.line) for statement in statements}

    def _objection_in(self, trace: Trace | ScriptError, needs_sound_fits: bool) -> str:
        if isinstance(trace, ScriptError):
            return _last_words(trace)
        if needs_sound_fits and self._newly_ill_conditioned(recording_of(trace, "live R").ill_conditioned):
            return _ILL_CONDITIONED
        return ""

    def _is_noise(self, finding: Finding) -> bool:
        """Tell whether a result is zero but for rounding, beside the size that it has on the user's data."""
        own, cells, worst = self.own.r.by_name.get(finding.name), finding.cells, finding.comparison.worst
        if own is None or cells is None or worst is None or 0 not in (worst.ours, worst.theirs):
            return False
        size = max((abs(cell.value) for cell in own.cells() if isfinite(cell.value)), default=0.0)
        return bool((cells["difference"].abs() <= _NOISE * size).all())

    def _blanked(self, r: Side) -> list[Item]:
        pairs = ((item, r.by_name.get(item.name)) for item in self.results)
        return [item for item, other in pairs if other and _has_gained_gaps(item, other)]


def _divergences(found: Audit, failures: Sequence[Finding]) -> dict[str, Divergence]:
    """Group some failures by their first differences, in R's order."""
    starts = sorted({failure.start for failure in failures}, key=lambda start: start.item.order)
    return {
        start.name: Divergence(
            start.name, found, start, [failure for failure in failures if failure.start is start]
        )
        for start in starts
    }


def _statements_behind(items: Sequence[Item]) -> set[Statement]:
    return {statement for item in items for step in item.lineage() for statement in step.statements}


def _finished(running: Running) -> Trace | ScriptError:
    """Return a trace only if the script ran to its end."""
    outcome = trace_or_error(running)
    return (outcome.failure or outcome) if isinstance(outcome, Trace) else outcome


def _last_words(error: ScriptError) -> str:
    """Return the line that holds a script's own error."""
    lines = [line.strip() for line in str(error).splitlines()]
    start = max((at for at, line in enumerate(lines) if "Error" in line.partition(" ")[0]), default=None)
    if start is None:
        return lines[-1]
    return " ".join(lines[start : start + 1 + lines[start].endswith(":")])


def _is_in_doubt(finding: Finding) -> bool:
    """Tell whether a result has no verdict for a reason that is no fault of the port's, as a figure may."""
    return finding.verdict is Verdict.NOT_COMPARED and not (finding.partners and finding.figure is None)


def _has_gained_gaps(before: Item, after: Item) -> bool:
    old_gaps = Counter(cell.column for cell in _numbers_of(before) if not isfinite(cell.value))
    new_gaps = Counter(cell.column for cell in _numbers_of(after) if not isfinite(cell.value)) - old_gaps
    lengths = Counter(cell.column for cell in _numbers_of(after))
    return any(
        lengths[column] <= _LONGEST_SUMMARY or count >= _MANY_GAPS * lengths[column]
        for column, count in new_gaps.items()
    )


def _numbers_of(item: Item) -> list[Cell]:
    return [cell for cell in item.cells() if not (cell.is_label or cell.word)]


def _differ(item: Item, other: Item) -> bool:
    """Tell whether one of R's results has other values in another run."""
    if (figure := item.figure) is not None and other.figure is not None:
        return not compare_figures({figure: Rule(USER_DIGITS)}, [other.figure])[figure].agrees
    if item.is_printed or item.is_prose:
        own, others = ([(repr(cell.value), cell.word) for cell in one.cells()] for one in (item, other))
        if own or others:
            return own != others
    return judge(other.value(), item.value(), Rule(USER_DIGITS), Hints()).differs
