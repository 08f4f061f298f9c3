"""Judge two items as whole values, in which shapes, names and order count."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bdt._errors import BdtError, counted, suggestion
from bdt.parity.causes import FILLED_BY_ROW, explained
from bdt.parity.items import Item, Side
from bdt.parity.judge import (
    Cause,
    ComparedPart,
    Comparison,
    Hints,
    Judgement,
    Rule,
    as_table,
    both_values,
    height,
    judge,
    part_outcome,
    with_r_columns,
)
from bdt.parity.matching import Found, ItemPair
from bdt.parity.recording import Form
from bdt.parity.values import Array, Kind, Opaque, Parts, Value, folded
from bdt.parity.verdicts._acceptance import accept_if_asked
from bdt.parity.verdicts._allowance import (
    allowance,
    depends_on_a_solver,
    standard_for,
    tighter_item,
)
from bdt.parity.verdicts._evidence import cells_of, points_of
from bdt.parity.verdicts._findings import Finding, Verdict
from bdt.parity.verdicts._hints import HintFinder
from bdt.parity.verdicts._scope import Scope, parts_named

# These causes change no number. In a step they are no fault, since a result would show any harm.
_HARMLESS = (Cause.ORDER, Cause.NAMES, Cause.TRANSPOSED, Cause.LABELS, Cause.EMPTY_TEXT)


class WholeJudge:
    """This judges pairs of items as whole values.

    `tighter` is R's side from the run in which its solvers went on to the end. `are_tables` says that both
    sides are files of data and not scripts, so that the names of their columns must agree.
    """

    def __init__(self, scope: Scope, hints: HintFinder, tighter: Side | None, are_tables: bool) -> None:
        self._scope, self._hints, self._tighter, self._are_tables = scope, hints, tighter, are_tables

    def result(self, item: Item, pair: ItemPair) -> Finding:
        """Judge an item that must agree in full."""
        return self._finding(item, pair, is_step=False)

    def step(self, item: Item, pair: ItemPair) -> Finding:
        """Judge a step. A helper column, another row order and positions from 0 are no fault in one."""
        finding = self._finding(item, pair, is_step=True)
        is_harmless = finding.causes and all(cause in _HARMLESS for cause in finding.causes)
        if FILLED_BY_ROW in finding.comparison.detail:  # it has other rows and other columns than R's
            return finding
        if finding.verdict is Verdict.DIFFERS and (is_harmless or finding.is_as_it_should_be):
            finding.verdict, finding.reason = Verdict.ACCEPTED, "That is no fault in a step."
        return finding

    def _finding(self, item: Item, pair: ItemPair, is_step: bool) -> Finding:
        partner, entries = pair.partner, self._scope.entries(item)
        if item.first.is_withheld or (item.first.load is None and not item.is_printed):
            return _by_summary(item, pair, self._scope.is_needed(item))
        hints, r_value, python_value = self._hints(item, partner), item.value(), partner.value()
        if isinstance(r_value, Opaque) and r_value == python_value and "SHA-256" in r_value.kind:
            return Finding(
                item,
                Verdict.AGREES,
                [partner],
                pair.found,
                Comparison(True, compared=1),
                standard="byte for byte",
            )
        parts = [*_parts_of(r_value), *_parts_of(python_value)] if entries else []
        rule, skipped = (
            self._scope.rule(item, parts),
            [n for e in entries if e.skip for n in parts_named(e, parts)],
        )
        python_value, renamed_columns = self._with_r_names(item, pair, python_value, rule, hints)
        if is_step:
            skipped += _unshared_columns(r_value, python_value)

        def judged(without: Sequence[str]) -> Judgement:
            left, right = (_without(value, [*skipped, *without]) for value in (python_value, r_value))
            judgement = judge(left, right, rule, hints)
            if judgement.differences and (twin := tighter_item(item, self._tighter)) is not None:
                return _loosened(
                    judgement, judge(left, _without(twin.value(), [*skipped, *without]), rule, hints)
                )
            return judgement

        judgement = judged([])
        finding = _described(item, pair, judgement, hints)
        finding.renamed_columns = renamed_columns
        if finding.verdict is Verdict.AGREES and _has_stopped_early(item, judgement):
            self._scope.early_stops.note(item, finding.comparison.digits or 0)
        finding.standard = finding.standard or self._scope.standard_of(item, rule)
        is_whole = not judgement.uncompared
        accept_if_asked(
            finding, self._scope, parts, lambda without: explained(judged(without), hints), is_whole
        )
        return finding

    def _with_r_names(
        self, item: Item, pair: ItemPair, value: Value, rule: Rule, hints: Hints
    ) -> tuple[Value, dict[str, str]]:
        """Give the port's columns R's names, where the plan says so or where a script chose its own names.

        Return the renamed value, and R's name for each column that the plan does not name.
        """
        renamed = {
            entry.partners[0]: entry.part
            for entry in self._scope.entries(item)
            if entry.part and entry.partners
        }
        names_are_free = not self._are_tables and (item.form is Form.FILE or pair.found is not Found.BY_NAME)
        python, r = (as_table(each) if renamed or names_are_free else None for each in (value, item.value()))
        if python is None or r is None or "" in python or "" in r:
            return value, {}
        if unknown := [name for name in renamed if name not in python]:
            raise BdtError(
                f"The port's {pair.partner.name} has no column {unknown[0]!r}. "
                f"{suggestion(unknown[0], python)}"
            )
        python = with_r_columns(
            python.like({renamed.get(name, name): part for name, part in python.items()}), r
        )
        r_only, python_only = (
            [name for name in one if name not in other] for one, other in ((r, python), (python, r))
        )
        if len(python_only) == len(r_only) + 1 and not _has_numbers(python[python_only[0]]):
            del python_only[0]  # it may hold what R has as the names of its rows
        found = {own: name for own, name in pair.columns.items() if own in python_only and name in r_only}
        for name in [name for name in r_only if names_are_free and name not in found.values()]:
            free = (other for other in python_only if other not in found)
            if same := next(
                (other for other in free if judge(python[other], r[name], Rule(rule.digits), hints).agrees),
                None,
            ):
                found[same] = name
        # If as many columns are left on each side, they meet in turn, and so show how they differ.
        left = (
            [name for name in python_only if name not in found],
            [name for name in r_only if name not in found.values()],
        )
        found |= dict(zip(*left, strict=True)) if names_are_free and len(left[0]) == len(left[1]) else {}
        if not (found or renamed):
            return value, {}
        return python.like({found.get(name, name): part for name, part in python.items()}), found


def _has_stopped_early(item: Item, judgement: Judgement) -> bool:
    """Tell whether a fit needed an allowance, and no tighter run of R's shows how far later values move."""
    whole = item.value()
    fitted = whole.fitted if isinstance(whole, Parts) else None
    if not any(part.is_loosened for part in judgement.parts) or (fitted and fitted.is_rounded):
        return False
    return bool(fitted and fitted.has_likelihood) or not depends_on_a_solver(item)


def _described(item: Item, pair: ItemPair, judgement: Judgement, hints: Hints) -> Finding:
    verdict = (
        Verdict.DIFFERS if judgement.differs else Verdict.AGREES if judgement.agrees else Verdict.NOT_COMPARED
    )
    finding = Finding(
        item, verdict, [pair.partner], pair.found, explained(judgement, hints), rows=judgement.rows
    )
    finding.comparison = _with_both_values(finding.comparison)
    whole, python = item.value(), judgement.python
    is_our_fit = isinstance(python, Parts) and python.fitted is not None and python.fitted.source == "bdt"
    if isinstance(whole, Parts) and whole.fitted is not None and not is_our_fit:
        compared = {part.path.partition("$")[0] for part in judgement.parts}
        finding.unchecked_parts = [
            name for name, part in whole.items() if name not in compared and _has_numbers(part)
        ]
    if any(part.is_loosened for part in judgement.parts):
        finding.standard = standard_for(whole.fitted if isinstance(whole, Parts) else None)
    if verdict is Verdict.DIFFERS:
        finding.columns, finding.cells, finding.points = (
            judgement.counts_by_column(),
            cells_of(judgement),
            points_of(judgement),
        )
    return finding


def _with_both_values(comparison: Comparison) -> Comparison:
    """Add both sides' values to the sentence of a cause, which says only how they differ."""
    worst = comparison.worst
    if comparison.cause is None or worst is None or worst.ours == worst.theirs:
        return comparison
    return replace(comparison, detail=f"{comparison.detail} {both_values(worst)}")


def _has_numbers(value: Value) -> bool:
    return isinstance(value, Array) and not value.is_text


def _by_summary(item: Item, pair: ItemPair, is_needed: bool) -> Finding:
    """Judge a step by its number of rows, which is all that stored answers keep of it."""
    value, rows = pair.partner.value(), item.first.rows
    table = value if isinstance(value, Parts) and value.is_table and value else None
    own = len(value.values) if isinstance(value, Array) else None if table is None else height(table)
    if rows is not None and own is not None and rows != own:
        detail = f"{counted(rows, 'row' if item.first.columns else 'value')} in R, {own:,} in Python."
        return Finding(
            item, Verdict.DIFFERS, [pair.partner], pair.found, Comparison(False, detail=detail, differing=1)
        )
    return replace(not_kept(item, is_needed), partners=[pair.partner], found=pair.found)


def not_kept(item: Item, is_needed: bool = True) -> Finding:
    """Return the finding for an item whose value is not at hand."""
    if not item.first.is_withheld:
        detail = "Its value was too large to keep."
    elif not is_needed:
        detail = "R's stored answers hold only its size."
    elif item.first.is_needed:
        detail = "R's stored answers lack its value. Store them again."
    else:
        detail = (
            "R's stored answers lack its value. Store them again with --strict, which keeps the steps too."
        )
    return Finding(item, Verdict.NOT_COMPARED, comparison=Comparison(False, detail=detail))


def _parts_of(value: Value) -> list[str]:
    return list(as_table(value) or (value if isinstance(value, Parts) else ()))


def _without(value: Value, names: Sequence[str]) -> Value:
    parts, gone = (as_table(value) or value) if names else None, set(map(folded, names))
    return (
        parts.like({name: part for name, part in parts.items() if folded(name) not in gone})
        if isinstance(parts, Parts)
        else value
    )


def _unshared_columns(r_value: Value, python_value: Value) -> list[str]:
    """Return the columns that only one of two tables has, unless they have none in common."""
    are_tables = all(not isinstance(each, Array) or each.values.ndim > 1 for each in (r_value, python_value))
    r, python = (as_table(each) if are_tables else None for each in (r_value, python_value))
    if r is None or python is None:
        return []
    names = with_r_columns(python, r).keys()
    return list(names ^ r.keys()) if names & r.keys() else []


def _loosened(judgement: Judgement, against_tighter: Judgement) -> Judgement:
    """Judge each differing part again, with the shift that the tighter run shows for each of its values."""
    tighter = {part.path: part.r for part in against_tighter.parts}

    def again(part: ComparedPart) -> ComparedPart:
        twin = tighter.get(part.path)
        if part.outcome or not (isinstance(part.r, Array) and isinstance(twin, Array)):
            return part
        if part.r.kind is not Kind.NUMBERS or twin.is_text or twin.values.shape != part.r.values.shape:
            return part
        allowed = allowance(part.r.values, twin.values) + 10.0 ** -(part.standard.digits or 15) * np.abs(
            twin.values
        )
        standard = replace(part.standard, tolerance=np.fmax(allowed, part.standard.tolerance))
        outcome, misses = part_outcome(part.path, part.python, part.r, standard)
        return ComparedPart(
            part.path, part.python, part.r, standard, outcome, misses, is_loosened=outcome.passed
        )

    return replace(judgement, parts=list(map(again, judgement.parts)))
