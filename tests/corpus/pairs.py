"""The corpus's pairs, and how their results were labelled."""

import tomllib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bdt.parity.items import side_of
from bdt.parity.plan import Plan, plan_from
from bdt.parity.recording import recording_of
from bdt.parity.running import Original, Port, Project, Setting
from bdt.parity.verdicts import audit
from tests.helpers import DATA

CORPUS = DATA / "corpus"
# These were not looked at while the weights of the evidence were fitted.
HELD_BACK = """bioequivalence-crossover checkout-ab-test consumer-price-index dairy-milk-yield
flu-vaccine-uptake freight-delivery-costs qpcr-gene-expression staff-engagement-survey store-sales-review
stream-invertebrates wind-farm-output worry-scale-reliability""".split()  # noqa: SIM905


def names(of="pair"):
    """Return the pairs whose results are labelled, or with `of="figure"` those whose figures are."""
    return sorted(path.parent.name for path in CORPUS.glob("*/pairs.toml") if labels_in(path.parent, of))


def labels_in(folder, kind):
    return tomllib.loads((folder / "pairs.toml").read_text("utf-8")).get(kind, [])


@dataclass
class Pair:
    folder: Path

    @property
    def script(self):
        return next(self.folder.glob("analysis.R*"))

    @property
    def port(self):
        return next(self.folder.glob("port.*"))

    @property
    def plan(self):
        """The written plan of a right port that does not pass without one."""
        file = self.folder / "plan.toml"
        lists = dict.fromkeys(["pairs", "only", "skip", "key", "accept"], ())
        return plan_from(file if file.exists() else None, None, False, **lists)

    @cached_property
    def r_sides(self):
        """R's side, and the same with its solvers run to the end if it has any."""
        first = self._r_side(is_tighter=False)
        has_solver = any(observation.iterated for observation in first.recording.observations)
        return first, self._r_side(is_tighter=True) if has_solver else None

    def _r_side(self, is_tighter):
        project = Project.holding([self.script], root=self.folder)
        with Original(self.script, Setting(), project, is_tighter).start() as running:
            return side_of(recording_of(running.finished(), "live R"))

    def trace_of(self, folder):
        """Run the port in this folder, which is the pair's own or a mutant's."""
        port = folder / self.port.name
        with Port.read(port, Setting(seconds=60), Project.holding([port], root=folder)).start() as running:
            return running.finished()

    def audit(self, trace, plan=Plan()):  # noqa: B008
        r, tighter = self.r_sides
        return audit(r, side_of(recording_of(trace, "the port")), plan, tighter=tighter)

    def wrongly_paired(self, found):
        """Return how many of R's statements have a labelled counterpart, and those that did not get it."""
        labels = labels_in(self.folder, "pair")
        wrong = []
        for label in labels:
            own = [finding for finding in found.results if label["r"] in _places_of(finding.item)]
            partners = [finding.partner for finding in own]
            if not own or not all(
                partner and _places_of(partner) & set(label["python"]) for partner in partners
            ):
                wrong.append(label["r"])
        return len(labels), wrong


def _places_of(item):
    """Return every line of the statement that made an item, spelt as the labels are."""
    statement = item.statement
    if statement is None:
        return set()
    cell = "" if statement.cell is None else f"{statement.cell}:"
    lines = range(statement.line, statement.line + statement.code.count("\n") + 1)
    return {f"{statement.file}:{cell}{line}" for line in lines}
