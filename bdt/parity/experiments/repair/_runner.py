"""Run edited ports side by side, within the limit of runs."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import cast

from bdt._errors import BdtError
from bdt.parity.experiments._runs import finished_together, runs_at_once
from bdt.parity.items import Side, side_of
from bdt.parity.recording import recording_of
from bdt.parity.running import Clues, FoundOption, Port, Trace
from bdt.parity.verdicts import Audit
from bdt.report import Progress

MOST_RUNS = 40


class EditRunner:
    """This runs edited versions of a port, and counts the runs.

    `judge` compares a run with R's. The port took some `seconds` as it stands, which sets the time limit.
    """

    def __init__(
        self, port: Port, judge: Callable[[Side], Audit], seconds: float, progress: Progress, runs: int = 0
    ) -> None:
        quiet = port.setting.for_experiments(seconds)
        self._port, self._judge, self._progress = replace(port, setting=quiet, goes_on=True), judge, progress
        self._has_strayed = False
        self.runs = runs  # which are used up

    @property
    def room(self) -> int:
        """This is how many runs may start now. It is none once a trial has written outside its copy."""
        return 0 if self._has_strayed else min(runs_at_once(self._port), MOST_RUNS - self.runs)

    def audits(self, versions: Sequence[Sequence[str]]) -> list[Audit | BdtError]:
        """Run each version of the port's cells, and return its audit or what stopped it."""
        return list(map(self._judged, self._run([self._port.with_sources(cells) for cells in versions])))

    def options_of_calls(self, cells: Sequence[str], clues: Clues) -> list[FoundOption]:
        """Run the port with its calls watched, and return the other ways to make them that it found."""
        if not self.room:
            return []
        (trace,) = self._run([replace(self._port.with_sources(cells), clues=clues)])
        records = trace.records if isinstance(trace, Trace) else []
        return [cast("FoundOption", record) for record in records if record["kind"] == "option"]

    def _run(self, ports: Sequence[Port]) -> list[Trace | BdtError]:
        self.runs += len(ports)
        self._progress(f"Trying edits: run {self.runs} of {MOST_RUNS} at most")
        traces = finished_together(ports)
        has_strayed = any(trace.outside for trace in traces if isinstance(trace, Trace))
        self._has_strayed |= has_strayed and self._port.is_trial
        return traces

    def _judged(self, trace: Trace | BdtError) -> Audit | BdtError:
        try:
            return (
                self._judge(side_of(recording_of(trace, "the port"))) if isinstance(trace, Trace) else trace
            )
        except BdtError as error:
            return error
