"""Run the scripts again with edits or with other data, as far as the user asked for that."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from bdt._errors import BdtError, listed
from bdt.parity.command._request import ComparisonRequest
from bdt.parity.experiments import Repair, Variations
from bdt.parity.items import Side
from bdt.parity.running import Original, Port
from bdt.parity.verdicts import Audit, audit
from bdt.report import Progress

if TYPE_CHECKING:
    from bdt.parity.experiments.repair import EditSearch
    from bdt.parity.experiments.vary import VariationStudy


@dataclass(frozen=True)
class Experiments:
    """This runs the repair and the variations that a request asks for.

    `found` is the comparison on the user's own data, and `judge` makes another for an edited port. The
    packages that do the work are imported only when they are needed, since libcst is slow to load.
    """

    request: ComparisonRequest
    found: Audit
    original: Original | None
    port: Port
    judge: Callable[[Side], Audit]
    handed_over: Mapping[str, str]
    progress: Progress

    def run(self) -> tuple[Repair | None, Variations | None]:
        search = self._search_for_edits()
        repair = search.outcome() if search and self.found.first_differences else None
        if repair is not None:
            self._find_r_settings(repair.after)
        if not self.request.varies:
            return repair, None
        study = self._study(repair)
        data = self.request.data
        variations = study.of_folder(data) if data else study.of_variations(self.request.runs)
        if search is None or not (variations.counterexamples or search.kept):
            return repair, variations
        from bdt.parity.experiments.repair import repair_on_varied_data

        return repair_on_varied_data(search, study, variations)

    def _search_for_edits(self) -> "EditSearch | None":
        """Name the known differences that may explain a failure, and try them if that was asked for."""
        if not (self.found.first_differences or (self.request.repair and self.request.varies)):
            return None
        from bdt.parity.experiments.repair import FixFinder, name_untried, search_for_edits

        name_untried(self.found, finder := FixFinder(self.found, self.port))
        if not (self.request.repair and self.request.may_run_again(self.found.port.recording.files.outside)):
            return None
        port = replace(self.port, is_trial=not self.request.may_rerun)
        return search_for_edits(self.found, port, finder, self.judge, self.progress)

    def _find_r_settings(self, repaired: Audit) -> None:
        if self.original is None or not self.request.may_run_again(self.found.r.recording.files.outside):
            return
        from bdt.parity.experiments.repair import find_r_settings

        original = replace(self.original, is_trial=not self.request.may_rerun)
        judge = partial(audit, port=repaired.port, plan=self.found.plan, handed_over=self.handed_over)
        settings = find_r_settings(repaired, original, judge, self.progress)
        for finding in self.found.findings:
            finding.r_setting = settings.get(finding.name)

    def _study(self, repair: Repair | None) -> "VariationStudy":
        """Prepare to vary the data for the port, with any edits that it needed on the user's own."""
        from bdt.parity.experiments.vary import VariationRunner, VariationStudy, shared_tables

        assert self.original is not None
        r, python = self.found.r.recording, self.found.port.recording
        tables = shared_tables(r, python, [self.original.project, self.port.project])
        self._check_the_data_can_vary(has_tables=bool(tables))
        is_trial = not self.request.may_rerun
        port = replace(self.port.with_sources(repair.cells) if repair else self.port, is_trial=is_trial)
        original = replace(self.original, is_trial=is_trial)
        return VariationStudy(
            VariationRunner(repair.after if repair else self.found, original, port, tables, self.progress)
        )

    def _check_the_data_can_vary(self, has_tables: bool) -> None:
        in_r, in_port = self.found.r.recording.files, self.found.port.recording.files
        if not has_tables:
            in_place = [*in_r.read_in_place, *in_port.read_in_place]
            remedy = ""
            if in_place:
                remedy = f" Read {in_place[0]!r} by its path from the script, and not in full."
            raise BdtError(
                f"The scripts read no table of the project in common, so none can be varied.{remedy}"
            )
        if self.found.handed_over:
            raise BdtError(
                f"The port reads {listed(self.found.handed_over)}, which R writes, so the data cannot be "
                "varied. Have the port make that itself."
            )
        outside = [*in_r.outside, *in_port.outside]
        if not self.request.may_run_again(outside):
            raise BdtError(
                f"Other data need more runs, but a script changed {listed(map(str, outside))}, outside its "
                "copy of the project. Add --rerun to allow that."
            )
