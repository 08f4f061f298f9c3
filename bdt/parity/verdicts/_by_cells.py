"""Judge a result by its cells, which may have found their partners in any layout and in several places."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from math import floor, isfinite, log10
from typing import cast

import numpy as np
import pandas as pd

from bdt._errors import counted
from bdt.parity.causes import explained
from bdt.parity.items import Cell, Item, Side
from bdt.parity.judge import (
    ALL_DIGITS,
    Cause,
    Comparison,
    Hints,
    Rule,
    Worst,
    judge,
    name_p_values,
    rounding_in,
)
from bdt.parity.matching import CellPair, Found, Tolerance, has_same_name
from bdt.parity.values import Fitted, Parts, unnamed
from bdt.parity.verdicts._acceptance import accept_if_asked
from bdt.parity.verdicts._allowance import (
    after_an_early_stop,
    allowance,
    depends_on_a_solver,
    standard_for,
    tighter_item,
)
from bdt.parity.verdicts._findings import Finding, Verdict
from bdt.parity.verdicts._hints import HintFinder, terms_of
from bdt.parity.verdicts._rows import (
    Pairs,
    extra_rows,
    other_keys,
    other_order,
    places_of,
    without_unreported_rows,
)
from bdt.parity.verdicts._scope import Scope, parts_named

# A result has no partner unless this share of its cells has one.
_MET_BY_CHANCE = 0.05
_SUMMARISE = ("summary", "summary2", "print_summary")


class CellJudge:
    """This says which cells need a partner and how close, and then judges the pairs that were found."""

    def __init__(self, r: Side, scope: Scope, hints: HintFinder, tighter: Side | None) -> None:
        self._r, self._scope, self._hints, self._tighter = r, scope, hints, tighter
        self.tolerances: dict[Cell, Tolerance] = {}
        self._shifted: set[Cell] = set()
        self._loosened: dict[Cell, int] = {}  # the digits that an early stop leaves

    def wanted(self, item: Item) -> list[Cell]:
        """Return the cells of one of R's items that are to be compared, and note the tolerance of each."""
        cells = [cell for cell in item.cells() if not cell.is_label]
        parts = list(dict.fromkeys(cell.part for cell in cells))
        rule, zeros = self._scope.planned_rule(item, parts), self._rounding_of_zeros(item, cells)
        digits_left = self._scope.early_stops.digits_of_cells(item, cells)
        for cell, shift, digits in zip(cells, self._shifts(item, cells), digits_left, strict=True):
            own = rule.parts.get(cell.part, rule)
            if digits is not None and digits < own.digits == self._scope.plan.digits:
                own, self._loosened[cell] = replace(own, digits=digits), digits
            is_a_probability = "p" in cell.labels or bool(cell.part and name_p_values([cell.part]).any())
            zero = 0.0 if is_a_probability else zeros[cell.column]
            self.tolerances[cell] = Tolerance(10.0**-own.digits, own.tolerance + shift + zero)
            self._shifted |= {cell} if shift else set()
        skipped = {
            name for entry in self._scope.entries(item) if entry.skip for name in parts_named(entry, parts)
        }
        return [cell for cell in cells if cell.part not in skipped]

    def _shifts(self, item: Item, cells: Sequence[Cell]) -> list[float]:
        """Return the error that each cell is allowed because R's own solver stops short."""
        twin = tighter_item(item, self._tighter)
        tighter = [] if twin is None else [cell.value for cell in twin.cells() if not cell.is_label]
        if len(tighter) != len(cells):
            return _own_allowances(item, cells)
        values, units = (np.array([getattr(cell, name) for cell in cells]) for name in ("value", "unit"))
        return list(allowance(values, np.array(tighter), units).tolist())

    @staticmethod
    def _rounding_of_zeros(item: Item, cells: Sequence[Cell]) -> dict[str, float]:
        """Return, by column, the error of a value that is zero but for rounding, as a difference may be."""
        columns, terms = defaultdict[str, list[float]](list), terms_of(item)
        for cell in cells:
            columns[cell.column] += [cell.value] if isfinite(cell.value) else []
        return {
            column: rounding_in(max(len(values), 100))
            * max(terms, max(map(abs, values)) if min(values, default=0) < 0 else 0)
            for column, values in columns.items()
        }

    def finding(
        self, item: Item, cells: Sequence[Cell], pairs: Mapping[Cell, CellPair], taken: Collection[Cell]
    ) -> Finding:
        """Judge an item by the pairs of its cells. `taken` are all the port's cells that have a partner."""
        found_pairs = [(cell, pairs[cell]) for cell in cells if cell in pairs]
        paired = without_unreported_rows([pair for pair in found_pairs if not _are_unrelated_extras(*pair)])
        pairs = dict(paired)
        needed = [cell for cell in cells if not cell.is_optional]
        if not paired or sum(cell in pairs for cell in needed) < _MET_BY_CHANCE * len(needed):
            return Finding(item, Verdict.NO_PARTNER)
        partners = [partner for partner, _ in Counter(pair.item for _, pair in paired).most_common()]
        hints = self._hints(item, partners[0])
        lone = [cell for cell in cells if cell not in pairs]

        def compared(without: Sequence[str]) -> Comparison:
            kept = [(cell, pair) for cell, pair in paired if cell.part not in without]
            lacking = [cell for cell in lone if cell.part not in without and not cell.is_optional]
            return self._comparison(item, kept, lacking, taken, hints)

        comparison = compared([])
        if comparison.differing:
            verdict, found = Verdict.DIFFERS, Found.BY_LABELS
        else:
            verdict, found = Verdict.AGREES if comparison else Verdict.NOT_COMPARED, Found.BY_VALUE
        found = Found.BY_NAME if has_same_name(item, partners[0]) else found
        finding = Finding(item, verdict, partners, found, comparison, shown_digits=_fewest_digits(paired))
        finding.cell_pairs = pairs
        finding.unchecked_parts = list(
            dict.fromkeys(
                cell.where or cell.part for cell in lone if cell.is_optional and not np.isnan(cell.value)
            )
        )
        self._note_standard(finding, paired)
        if wrong := [(cell, pair) for cell, pair in paired if not pair.agrees]:
            finding.cells = _table_of(wrong)
            finding.columns = dict(Counter(cell.part for cell, _ in wrong if cell.part))
        parts = list(dict.fromkeys(cell.part for cell in cells))
        accept_if_asked(
            finding, self._scope, parts, compared, is_whole=all(cell.is_optional for cell in lone)
        )
        return finding

    def _note_standard(self, finding: Finding, paired: Pairs) -> None:
        rule = self._scope.rule(finding.item, [cell.part for cell, _ in paired])
        shifted = ((cell, pair.cell) for cell, pair in paired if cell in self._shifted)
        if any(
            abs(r.value - python.value) > (r.unit + python.unit) / 2 + 10.0**-rule.digits * abs(r.value)
            for r, python in shifted
        ):
            finding.standard = standard_for(_fit_of(finding.item))
        elif digits := [self._loosened[cell] for cell, _ in paired if cell in self._loosened]:
            finding.standard = after_an_early_stop(min(digits))
        else:
            finding.standard = self._scope.standard_of(finding.item, rule)

    def _comparison(
        self, item: Item, paired: Pairs, lacking: Sequence[Cell], taken: Collection[Cell], hints: Hints
    ) -> Comparison:
        """Report the gravest fault: wrong values, then lacking ones, then the order, keys or rows."""
        wrong = [(cell, pair.cell) for cell, pair in paired if not pair.agrees]
        agreeing = Comparison(True, _digits_of(paired), compared=len(paired))
        lack = (
            f"The port lacks {len(lacking):,} of its {counted(len(paired) + len(lacking), 'value')}: "
            f"{places_of(lacking)}."
            if lacking
            else ""
        )
        if wrong:
            difference = self._difference(item, paired, wrong, hints)
            return replace(difference, detail=f"{difference.detail} {lack}".strip())
        if lacking:
            return replace(agreeing, passed=False, detail=lack)
        if shuffled := other_order(paired):
            return replace(agreeing, passed=False, cause=Cause.ORDER, detail=shuffled, differing=1)
        detail = other_keys(paired, self._r) or extra_rows(paired, taken, self._r)
        return replace(agreeing, passed=False, detail=detail, differing=1) if detail else agreeing

    def _difference(
        self, item: Item, paired: Pairs, wrong: Sequence[tuple[Cell, Cell]], hints: Hints
    ) -> Comparison:
        """Describe the first wrong value, and add a cause if the digits that are shown prove one."""
        r, python = wrong[0]
        count = (
            f"{len(wrong):,} of {len(paired):,} values {'differs' if len(wrong) == 1 else 'differ'}. "
            if len(paired) > 1
            else ""
        )
        is_labelled = r.where and sum(cell.where == r.where for cell, _ in paired) == 1
        number = next(at for at, (cell, _) in enumerate(paired, 1) if cell is r)
        place = "" if len(paired) == 1 else f"At {r.where}, " if is_labelled else f"At value {number:,}, "
        detail = f"{count}{place}R gives {_shown(r)}, and Python {_shown(python)}."
        worst = Worst(
            r.where, *(cell.word or (None if np.isnan(cell.value) else cell.value) for cell in (python, r))
        )
        comparison = Comparison(False, _digits_of(paired), None, detail, worst, len(wrong), len(paired))
        if any(cell.word for pair in wrong for cell in pair):
            return comparison
        r_values, python_values = (np.array([pair[side].value for pair in wrong]) for side in (0, 1))
        # A cause must bring agreement to the digits that are shown, and those must be enough to prove it.
        rounding = max((r.unit + python.unit) / 2 for r, python in wrong)
        is_coarse = (
            rounding > 0
            and (np.abs(python_values) < 1_000 * rounding).all()
            and not np.allclose(r_values, -python_values, 0, rounding)
        )
        rule = Rule(self._scope.rule(item).digits, tolerance=rounding)
        cause = explained(judge(unnamed(python_values), unnamed(r_values), rule, hints), hints)
        # Values that stand under each other's labels are wrong, and not merely in another order.
        is_proven = cause.cause not in (None, Cause.ORDER) and (
            not is_coarse or cause.cause in (Cause.RANDOM_STREAM, Cause.OFF_BY_ONE)
        )
        return (
            replace(comparison, cause=cause.cause, also=cause.also, detail=f"{detail} {cause.detail}")
            if is_proven
            else comparison
        )


def _are_unrelated_extras(cell: Cell, pair: CellPair) -> bool:
    """Tell whether a pair is only two different numbers that libraries' summaries add unasked.

    Such numbers may share a word of their labels by chance, so they count only if they agree or have just the
    same labels.
    """
    is_an_extra = cell.is_optional and not cell.part and not pair.item.first.called.isdisjoint(_SUMMARISE)
    are_namesakes = cell.labels == pair.cell.labels and len(cell.labels) > 1
    return is_an_extra and not (pair.agrees or are_namesakes)


def _fit_of(item: Item) -> Fitted | None:
    value = item.value() if item.is_one_value else None
    return value.fitted if isinstance(value, Parts) else None


def _own_allowances(item: Item, cells: Sequence[Cell]) -> list[float]:
    """Return the errors that R's value is known to have, where it is rounded or comes from an integral."""
    fitted, allowed = _fit_of(item), dict[tuple[str, float], float]()
    if fitted is not None and not (fitted.has_likelihood or depends_on_a_solver(item)):
        for name, part in cast("Parts", item.value()).items():
            if name in fitted.tolerances:
                errors = np.broadcast_to(fitted.tolerances[name], part.values.shape)
                allowed |= {(name, value): error for value, error in zip(part.values, errors, strict=True)}
    return [allowed.get((cell.part, cell.value), 0.0) for cell in cells]


def _shown(cell: Cell) -> str:
    """Spell a cell for a message, to the digits that it was printed with."""
    if cell.word or not isfinite(cell.value):
        return repr(cell.word) if cell.word else "NA" if np.isnan(cell.value) else str(cell.value)
    text = f"{round(cell.value, max(0, -floor(log10(cell.unit) + 0.01))) if cell.unit else cell.value:.10g}"
    return {-1: "<", 0: "", 1: ">"}[cell.bound] + text + "%" * cell.is_percentage


def _numbers(paired: Pairs) -> Iterator[tuple[Cell, Cell]]:
    return ((cell, pair.cell) for cell, pair in paired if isfinite(cell.value) and isfinite(pair.cell.value))


def _digits_of(paired: Pairs) -> float | None:
    """Return the digits of agreement of the number that agrees least, among those known in full."""
    errors = [
        abs(r.value - python.value) / abs(r.value)
        for r, python in _numbers(paired)
        if r.value and not (r.unit or python.unit or python.bound or r.is_percentage != python.is_percentage)
    ]
    if not errors:
        return None
    return max(0.0, min(ALL_DIGITS, -log10(max(errors)))) if max(errors) else ALL_DIGITS


def _fewest_digits(paired: Pairs) -> int | None:
    """Return the fewest significant digits to which a rounded number was compared. Counts are exact."""
    coarser = [
        max(r, python, key=lambda cell: cell.unit)
        for r, python in _numbers(paired)
        if r.value % 1 or python.value % 1
    ]
    digits = [
        floor(log10(abs(cell.value) / cell.unit + 1e-9)) + 1 for cell in coarser if cell.unit and cell.value
    ]
    return max(1, min(digits)) if digits else None


def _table_of(wrong: Pairs) -> pd.DataFrame:
    rows = [
        (cell.where, cell.part, "differs", _shown(cell), _shown(pair.cell), pair.cell.value - cell.value)
        for cell, pair in wrong
    ]
    return pd.DataFrame(rows, columns=["row", "column", "problem", "R", "Python", "difference"])
