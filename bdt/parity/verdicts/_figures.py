"""Give each of R's figures its verdict."""

from collections.abc import Mapping, Sequence

from bdt._errors import BdtError
from bdt.parity.figures import Figure, FigureOutcome, compare_figures
from bdt.parity.items import Item, Side
from bdt.parity.judge import Comparison
from bdt.parity.matching import Found
from bdt.parity.recording import Form
from bdt.parity.verdicts._acceptance import accept_if_asked
from bdt.parity.verdicts._allowance import STANDARD, tighter_item
from bdt.parity.verdicts._context import AuditContext
from bdt.parity.verdicts._findings import Finding, Verdict
from bdt.parity.verdicts._scope import Scope
from bdt.parity.verdicts._wholes import not_kept

_MOST_SENTENCES = 3


def judge_figures(context: AuditContext) -> dict[Item, Finding]:
    """Return a finding for each figure that is needed. One that is left out still takes its own partner."""
    items = [item for item in context.r.items if item.form is Form.FIGURE]
    needed = list(filter(context.scope.is_needed, items))
    if not needed:
        return {}
    _check_pairs(context.by_hand)
    owners = {item.figure: item for item in context.port.items if item.figure is not None}
    outcomes = _outcomes(context, items, list(owners))
    return {
        item: _judged(context, item, outcomes[item], owners) if item in outcomes else not_kept(item)
        for item in needed
    }


def _outcomes(
    context: AuditContext, items: Sequence[Item], port_figures: list[Figure]
) -> dict[Item, FigureOutcome]:
    """Compare those of R's figures that were kept with all of the port's."""
    figures = {item: item.figure for item in items if item.figure is not None}
    rules = {figure: context.scope.rule(item) for item, figure in figures.items()}
    given = {
        figure: [partner.figure for partner in context.by_hand[item] if partner.figure]
        for item, figure in figures.items()
        if item in context.by_hand
    }
    outcomes = compare_figures(rules, port_figures, given)
    return {item: outcomes[figure] for item, figure in figures.items()}


def _judged(
    context: AuditContext, item: Item, outcome: FigureOutcome, owners: Mapping[Figure, Item]
) -> Finding:
    """Return a figure's finding, with the allowance for R's solvers and the plan's acceptances applied."""
    standard = ""
    if not outcome.agrees and (
        settled := _with_solvers_run_out(item, outcome, context.scope, context.tighter)
    ):
        outcome, standard = settled, STANDARD
    finding = _finding(item, outcome, [owners[figure] for figure in outcome.partners])
    finding.standard = standard
    if item in context.by_hand:
        finding.found = Found.BY_HAND
    if finding.partners:  # a figure has no parts to name, so it is accepted as a whole or not at all
        accept_if_asked(
            finding, context.scope, [], lambda parts: finding.comparison, is_whole=not outcome.doubts
        )
    return finding


def _check_pairs(by_hand: Mapping[Item, Sequence[Item]]) -> None:
    """Refuse a pair that the user gave, if only one of the two is a figure."""
    for item, partners in by_hand.items():
        for partner in partners:
            if (partner.form is Form.FIGURE) != (item.form is Form.FIGURE):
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
    if not (partners or outcome.doubts):
        return Finding(item, Verdict.NO_PARTNER, figure=outcome)
    if outcome.faults or outcome.causes:
        verdict = Verdict.DIFFERS
    else:
        verdict = Verdict.NOT_COMPARED if outcome.doubts else Verdict.AGREES
    # Only two causes can be named, and a cause explains a figure only if nothing else is wrong with it.
    causes = [] if outcome.faults or len(outcome.causes) > 2 else list(outcome.causes)
    comparison = Comparison(
        verdict is Verdict.AGREES,
        outcome.digits if partners else None,
        cause=next(iter(causes), None),
        also=next(iter(causes[1:]), None),
        detail=_detail_of(outcome),
        differing=outcome.differing,
        compared=outcome.compared,
    )
    found = Found.BY_VALUE if verdict is Verdict.AGREES else Found.BY_LABELS
    return Finding(item, verdict, partners, found if partners else None, comparison, figure=outcome)


def _detail_of(outcome: FigureOutcome) -> str:
    sentences = [*outcome.faults, *outcome.causes.values(), *outcome.doubts]
    if (more := len(sentences) - _MOST_SENTENCES) > 0:
        sentences[_MOST_SENTENCES:] = [f"There are {more} more differences."]
    return " ".join(sentences)
