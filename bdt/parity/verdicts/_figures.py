"""Give each of R's figures its verdict."""

from collections.abc import Mapping, Sequence

from bdt._errors import BdtError
from bdt.parity.figures import FigureOutcome, compare_figures
from bdt.parity.items import Item, Side
from bdt.parity.judge import Comparison
from bdt.parity.matching import Found
from bdt.parity.recording import Form
from bdt.parity.verdicts._acceptance import accept_if_asked
from bdt.parity.verdicts._allowance import STANDARD, tighter_item
from bdt.parity.verdicts._findings import Finding, Verdict
from bdt.parity.verdicts._scope import Scope
from bdt.parity.verdicts._wholes import not_kept

_MOST_SENTENCES = 3


def judge_figures(
    r: Side, port: Side, scope: Scope, by_hand: Mapping[Item, Sequence[Item]], tighter: Side | None
) -> dict[Item, Finding]:
    """Return a finding for each figure that is needed. One that is left out still takes its own partner."""
    items = [item for item in r.items if item.form is Form.FIGURE]
    if not any(map(scope.is_needed, items)):
        return {}
    _check_pairs(by_hand)
    r_figures = {item: item.figure for item in items if item.figure is not None}
    owners = {item.figure: item for item in port.items if item.figure is not None}
    given = {
        r_figures[item]: [each.figure for each in by_hand[item] if each.figure]
        for item in r_figures
        if item in by_hand
    }
    outcomes = compare_figures(
        {figure: scope.rule(item) for item, figure in r_figures.items()}, list(owners), given
    )
    findings = {}
    for item in filter(scope.is_needed, items):
        if item not in r_figures:
            findings[item] = not_kept(item)
            continue
        outcome, standard = outcomes[r_figures[item]], ""
        if not outcome.agrees and (settled := _with_solvers_run_out(item, outcome, scope, tighter)):
            outcome, standard = settled, STANDARD
        finding = findings[item] = _finding(item, outcome, [owners[figure] for figure in outcome.partners])
        finding.standard, finding.found = standard, Found.BY_HAND if item in by_hand else finding.found
        _accept_if_asked(finding, outcome, scope)
    return findings


def _accept_if_asked(finding: Finding, outcome: FigureOutcome, scope: Scope) -> None:
    """Apply the plan's acceptances to a figure as a whole, since it has no parts to name."""
    if finding.partners:
        accept_if_asked(finding, scope, [], lambda parts: finding.comparison, is_whole=not outcome.doubts)


def _check_pairs(by_hand: Mapping[Item, Sequence[Item]]) -> None:
    """Refuse a pair that the user gave, if only one of the two is a figure."""
    for item, partners in by_hand.items():
        for partner in (
            partner for partner in partners if (partner.form is Form.FIGURE) != (item.form is Form.FIGURE)
        ):
            raise BdtError(
                f"{item.name} cannot be paired with {partner.name}, since only one of them is a figure."
            )


def _with_solvers_run_out(
    item: Item, outcome: FigureOutcome, scope: Scope, tighter: Side | None
) -> FigureOutcome | None:
    """Compare with the figure that R draws when its solvers run to the end, and return any agreement."""
    twin = tighter_item(item, tighter)
    if twin is None or (figure := twin.figure) is None:
        return None
    found = compare_figures({figure: scope.rule(item)}, outcome.partners)[figure]
    return found if found.agrees else None


def _finding(item: Item, outcome: FigureOutcome, partners: Sequence[Item]) -> Finding:
    differs = bool(outcome.faults or outcome.causes)
    verdict = Verdict.DIFFERS if differs else Verdict.NOT_COMPARED if outcome.doubts else Verdict.AGREES
    if not (partners or outcome.doubts):
        return Finding(item, Verdict.NO_PARTNER, figure=outcome)
    # Only two causes can be named, and a cause explains a figure only if nothing else is wrong with it.
    causes = [] if outcome.faults or len(outcome.causes) > 2 else list(outcome.causes)
    sentences = [*outcome.faults, *outcome.causes.values(), *outcome.doubts]
    more = len(sentences) - _MOST_SENTENCES
    comparison = Comparison(
        verdict is Verdict.AGREES,
        outcome.digits if partners else None,
        cause=next(iter(causes), None),
        also=next(iter(causes[1:]), None),
        detail=" ".join(
            [*sentences[:_MOST_SENTENCES], *[f"There are {more} more differences."] * (more > 0)]
        ),
        differing=outcome.differing,
        compared=outcome.compared,
    )
    found = Found.BY_VALUE if verdict is Verdict.AGREES else Found.BY_LABELS
    return Finding(item, verdict, partners, found if partners else None, comparison, figure=outcome)
