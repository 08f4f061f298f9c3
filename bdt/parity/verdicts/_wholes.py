"""Judge two items as whole values, in which shapes, names and order count."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bdt._errors import counted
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
)
from bdt.parity.matching import Found, ItemPair
from bdt.parity.plan import MOST_DIGITS
from bdt.parity.recording import Form
from bdt.parity.values import Array, Kind, Opaque, Parts, Value, fitted_of, folded
from bdt.parity.verdicts._acceptance import accept_if_asked
from bdt.parity.verdicts._allowance import (
    allowance,
    depends_on_a_solver,
    standard_for,
    tighter_item,
)
from bdt.parity.verdicts._columns import ColumnNaming, has_numbers, unshared_columns, with_r_names
from bdt.parity.verdicts._evidence import cells_of, points_of
from bdt.parity.verdicts._findings import Finding, Verdict
from bdt.parity.verdicts._hints import HintFinder
from bdt.parity.verdicts._scope import Scope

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
        scope, partner = self._scope, pair.partner
        if item.first.is_withheld or (item.first.load is None and not item.is_printed):
            return _by_summary(item, pair, scope.is_needed(item))
        if _are_identical_files(item.value(), partner.value()):
            agreement = Comparison(True, compared=1)
            return Finding(item, Verdict.AGREES, [partner], pair.found, agreement, standard="byte for byte")
        parts = [*_parts_of(item.value()), *_parts_of(partner.value())] if scope.entries(item) else []
        hints, rule, skipped = (
            self._hints(item, partner),
            scope.rule(item, parts),
            scope.skipped_parts(item, parts),
        )
        python, renamed_columns = with_r_names(pair, item.value(), self._naming(item, pair, rule, hints))
        if is_step:
            skipped += unshared_columns(item.value(), python)

        def compare_without(more: Sequence[str]) -> Comparison:
            return explained(self._judgement(item, python, [*skipped, *more], rule, hints), hints)

        judgement = self._judgement(item, python, skipped, rule, hints)
        finding = _described(item, pair, judgement, hints)
        finding.renamed_columns = renamed_columns
        if finding.verdict is Verdict.AGREES and _has_stopped_early(item, judgement):
            scope.early_stops.note(item, finding.comparison.digits or 0)
        finding.standard = finding.standard or scope.standard_of(item, rule)
        accept_if_asked(finding, scope, parts, compare_without, is_whole=not judgement.uncompared)
        return finding

    def _naming(self, item: Item, pair: ItemPair, rule: Rule, hints: Hints) -> ColumnNaming:
        entries = self._scope.entries(item)
        return ColumnNaming(
            planned={entry.partners[0]: entry.part for entry in entries if entry.part and entry.partners},
            # A table that is found by its variable's name is held to its columns' names too.
            are_free=not self._are_tables and (item.form is Form.FILE or pair.found is not Found.BY_NAME),
            agree=lambda python, r: judge(python, r, Rule(rule.digits), hints).agrees,
        )

    def _judgement(
        self, item: Item, python: Value, skipped: Sequence[str], rule: Rule, hints: Hints
    ) -> Judgement:
        """Judge a value without some parts.

        Where it differs, allow for the shift that the tighter run shows.
        """
        python = _without(python, skipped)
        judgement = judge(python, _without(item.value(), skipped), rule, hints)
        if judgement.differences and (twin := tighter_item(item, self._tighter)) is not None:
            return _loosened(judgement, judge(python, _without(twin.value(), skipped), rule, hints))
        return judgement


def _has_stopped_early(item: Item, judgement: Judgement) -> bool:
    """Tell whether a fit needed an allowance, and no tighter run of R's shows how far later values move."""
    fitted = fitted_of(item.value())
    if not any(part.is_loosened for part in judgement.parts) or (fitted and fitted.is_rounded):
        return False
    return bool(fitted and fitted.has_likelihood) or not depends_on_a_solver(item)


def _are_identical_files(r: Value, python: Value) -> bool:
    """Tell whether two files that cannot be read have the same hash."""
    return isinstance(r, Opaque) and r == python and "SHA-256" in r.kind


def _described(item: Item, pair: ItemPair, judgement: Judgement, hints: Hints) -> Finding:
    """Return the finding for a judgement, with its cause and the evidence that a report shows."""
    if judgement.differs:
        verdict = Verdict.DIFFERS
    else:
        verdict = Verdict.AGREES if judgement.agrees else Verdict.NOT_COMPARED
    comparison = _with_both_values(explained(judgement, hints))
    finding = Finding(item, verdict, [pair.partner], pair.found, comparison, rows=judgement.rows)
    finding.has_other_size = judgement.has_other_size
    whole = item.value()
    finding.unchecked_parts = _uncompared_parts(whole, judgement)
    if any(part.is_loosened for part in judgement.parts):
        finding.standard = standard_for(fitted_of(whole))
    if verdict is Verdict.DIFFERS:
        finding.columns = judgement.counts_by_column()
        finding.cells = cells_of(judgement)
        finding.points = points_of(judgement)
    return finding


def _uncompared_parts(r: Value, judgement: Judgement) -> list[str]:
    """Return the numeric parts of R's fit that the port's lacks. A fit of bdt's has all that matter."""
    in_port = fitted_of(judgement.python)
    if not isinstance(r, Parts) or r.fitted is None or (in_port is not None and in_port.source == "bdt"):
        return []
    compared = {part.path.partition("$")[0] for part in judgement.parts}
    return [name for name, part in r.items() if name not in compared and has_numbers(part)]


def _with_both_values(comparison: Comparison) -> Comparison:
    """Add both sides' values to the sentence of a cause, which says only how they differ."""
    worst = comparison.worst
    if comparison.cause is None or worst is None or worst.ours == worst.theirs:
        return comparison
    return replace(comparison, detail=f"{comparison.detail} {both_values(worst)}")


def _by_summary(item: Item, pair: ItemPair, is_needed: bool) -> Finding:
    """Judge a step by its number of rows, which is all that stored answers keep of it."""
    r_rows, port_rows = item.first.rows, _rows_in(pair.partner.value())
    if r_rows is None or port_rows is None or r_rows == port_rows:
        return replace(not_kept(item, is_needed), partners=[pair.partner], found=pair.found)
    detail = f"{counted(r_rows, 'row' if item.first.columns else 'value')} in R, {port_rows:,} in Python."
    comparison = Comparison(False, detail=detail, differing=1)
    return Finding(item, Verdict.DIFFERS, [pair.partner], pair.found, comparison, has_other_size=True)


def _rows_in(value: Value) -> int | None:
    if isinstance(value, Array):
        return len(value.values)
    return height(value) if isinstance(value, Parts) and value.is_table and value else None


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
    """Return a table or a list without the parts of these names, in any spelling."""
    if not names or not isinstance(parts := as_table(value) or value, Parts):
        return value
    gone = set(map(folded, names))
    return parts.like({name: part for name, part in parts.items() if folded(name) not in gone})


def _loosened(judgement: Judgement, against_tighter: Judgement) -> Judgement:
    """Judge each differing part again, with the shift that the tighter run shows for each of its values."""
    tighter = {part.path: part.r for part in against_tighter.parts}

    def again(part: ComparedPart) -> ComparedPart:
        twin = tighter.get(part.path)
        if part.outcome or not (isinstance(part.r, Array) and isinstance(twin, Array)):
            return part
        if part.r.kind is not Kind.NUMBERS or twin.is_text or twin.values.shape != part.r.values.shape:
            return part
        usual_error = 10.0 ** -(part.standard.digits or MOST_DIGITS) * np.abs(twin.values)
        allowed = allowance(part.r.values, twin.values) + usual_error
        standard = replace(part.standard, tolerance=np.fmax(allowed, part.standard.tolerance))
        outcome, misses = part_outcome(part.path, part.python, part.r, standard)
        return ComparedPart(
            part.path, part.python, part.r, standard, outcome, misses, is_loosened=outcome.passed
        )

    return replace(judgement, parts=list(map(again, judgement.parts)))
