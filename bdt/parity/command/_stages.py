"""Take two runs through the stages: record, flatten, judge, explain and report."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

from bdt._errors import BdtError, listed
from bdt.files import is_r_file, load_r_parser
from bdt.parity.command._experiments import Experiments
from bdt.parity.command._hand_over import with_what_it_needs
from bdt.parity.command._request import ComparisonRequest, check_junit
from bdt.parity.command._storing import store
from bdt.parity.experiments import Repair, Variations, with_tighter_solvers
from bdt.parity.items import Side, side_of
from bdt.parity.plan import Plan, read_plan
from bdt.parity.recording import Recording, recording_of, replayed, table_recording, workspace_recording
from bdt.parity.reporting import ComparisonRecord, Secrets, junit_xml, page, plan_text, summary_lines
from bdt.parity.running import TABLES, Original, Port, Running, Trace, located
from bdt.parity.verdicts import Audit, Verdict, audit, depends_on_a_solver
from bdt.report import Progress, Writer, write_report, writer_of


class ComparisonRun:
    """This is one run of the command. `record` waits for the scripts, and `report` does all the rest."""

    def __init__(
        self, request: ComparisonRequest, progress: Progress, original: Original | None, port: Port | None
    ) -> None:
        self._request, self._progress, self._original, self._port = request, progress, original, port
        self._plan, self._handed_over = request.plan, dict[str, str]()
        self._tighter: Side | None = None

    def record(self, r_running: Running | None, port_running: Running | None) -> None:
        request = self._request
        if self._port is None and request.r_side.suffix.lower() in TABLES:
            self._record_two_tables()
            return
        load_r_parser()  # this takes as long as a small script, so it is done before the wait
        r = self._without_running() if r_running is None else recording_of(r_running.finished(), "live R")
        self._r, self._tighter = side_of(r), None if r.tighter is None else side_of(r.tighter)
        if self._port is None or port_running is None:
            self._python = side_of(table_recording(request.python_side, self._plan.key))
            return
        self._port, trace, self._handed_over = with_what_it_needs(
            self._port, port_running.finished(), r, self._run_again
        )
        self._python = side_of(recording_of(trace, "the port"))

    def _record_two_tables(self) -> None:
        sides, plan = (self._request.r_side, self._request.python_side), self._plan
        self._plan = replace(plan.for_columns_of(sides[0].name), pairs={sides[0].name: [sides[1].name]})
        with ThreadPoolExecutor(2) as pool:
            self._r, self._python = map(side_of, pool.map(partial(table_recording, key=plan.key), sides))

    def _without_running(self) -> Recording:
        """Return R's side from stored answers, a saved workspace or a table."""
        path = self._request.r_side
        if self._request.has_r_script:
            return replayed(path, self._request.in_r)
        if is_r_file(path):
            return workspace_recording(path)
        if path.suffix.lower() not in TABLES:
            raise BdtError(f"{path} is not an R script, an R Markdown document, a workspace or a table.")
        return table_recording(path, self._plan.key)

    def _run_again(self, port: Port, last: Trace) -> Trace:
        if last.outside and not self._request.may_rerun:
            raise BdtError(
                f"{port.path} uses a file that R writes, so it must run again. But it changed "
                f"{listed(map(str, last.outside))}, outside its copy of the project. Add --rerun to allow "
                "that."
            )
        with port.start() as running:
            return running.finished()

    def report(self) -> tuple[list[str], bool]:
        """Compare the two sides and write the report.

        Return the terminal's lines, and whether the port fails.
        """
        request, secrets = self._request, Secrets([self._r.recording, self._python.recording])
        found = self._audit(self._python, self._progress)
        if self._needs_a_tighter_run(found):
            self._run_tighter()
            found = self._audit(self._python, self._progress)
        _check_something_was_compared(found)
        inputs = self._files_used()
        check_junit(request, inputs)
        repair, variations = self._experiments(found)
        if variations is not None:
            _check_the_variations_prove_it(variations, found)
        remarks = store(found, self._tighter, request.in_r, secrets) if request.store else []
        others = self._plan_file(found)
        for checked in [found, *(variations.audits if variations else ())]:
            secrets.withhold_from(checked)
        date = datetime.now().astimezone().isoformat(timespec="seconds")
        record = ComparisonRecord(found, repair, date, request.command, request.folder, secrets, variations)
        others |= {} if request.junit is None else {request.junit: writer_of(junit_xml(record))}
        written = write_report(
            page(record), request.folder, [path for path in inputs if path.exists()], others
        )
        remarks += [] if request.plan_to_write is None else [f"Plan: {request.plan_to_write}"]
        lines = secrets.without(summary_lines(record))
        return [*lines, *secrets.without(remarks), f"Report: {written}"], record.fails

    def _audit(self, python: Side, progress: Progress) -> Audit:
        return audit(self._r, python, self._plan, progress, self._tighter, self._handed_over)

    def _needs_a_tighter_run(self, found: Audit) -> bool:
        """Tell whether a solver of R's had a part in a failure, or in something to be stored."""
        if self._r.recording.source != "live R" or not self._request.may_run_again(
            self._r.recording.files.outside
        ):
            return False
        in_doubt = self._r.items if self._request.store else [finding.item for finding in found.failures]
        return any(map(depends_on_a_solver, in_doubt))

    def _run_tighter(self) -> None:
        assert self._original is not None
        self._progress("Running R again, to see how far its solvers stop from the end")
        self._tighter = with_tighter_solvers(
            replace(self._original, setting=replace(self._request.in_r, watch=None))
        )

    def _files_used(self) -> list[Path]:
        request, paths = self._request, []
        for recording in (self._r.recording, self._python.recording):
            paths += [
                located(recording.script, name)
                for name in (*recording.files.inputs, *recording.files.written)
            ]
        return [
            request.r_side,
            request.python_side,
            *paths,
            *filter(None, [self._plan.file, self._plan.adapters]),
        ]

    def _experiments(self, found: Audit) -> tuple[Repair | None, Variations | None]:
        if self._port is None:
            return None, None
        judge = partial(self._audit, progress=lambda step: None)
        return Experiments(
            self._request, found, self._original, self._port, judge, self._handed_over, self._progress
        ).run()

    def _plan_file(self, found: Audit) -> dict[Path, Writer]:
        if (path := self._request.plan_to_write) is None:
            return {}
        old = (
            (path.read_text("utf-8-sig"), read_plan(path, may_lack_reasons=True))
            if path.exists()
            else ("", Plan())
        )
        return {path: writer_of(plan_text(found, *old).encode())}


def _check_something_was_compared(found: Audit) -> None:
    if not (
        found.failures or any(finding.is_needed for finding in found.where(Verdict.AGREES, Verdict.ACCEPTED))
    ):
        left_out = " that is not left out" if found.skipped or found.handed_over else ""
        raise BdtError(
            f"{found.r.recording.script} reports no result{left_out}, so there is nothing to prove. A result "
            "is what it prints or writes, or a variable that nothing later uses. Add --strict to compare "
            "its other variables."
        )


def _check_the_variations_prove_it(variations: Variations, found: Audit) -> None:
    """Refuse to pass a port on other data if nothing changed there, or if something went unchecked."""
    if found.failures or variations.counterexamples:
        return
    tables = listed(variations.tables)
    if not variations.agreeing:
        why = f"no other {tables} could be judged. The first run said: {variations.refusal}"
    elif variations.unjudged:
        titles = listed([item.title for item in variations.unjudged])
        why = f"{titles} could not be judged with any other {tables}. {variations.refusal}"
    elif variations.unvaried:
        why = " ".join(variations.unvaried)
    elif not variations.has_changed_a_result:
        why = f"no result changed with another {tables}."
    else:
        return
    raise BdtError(f"The port agrees on your data, but there is no proof for other data: {why}".strip())
