"""Judge a result by its cells, which may have found their partners in any layout and in several places."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from math import isfinite
from typing import cast

import numpy as np

from bdt._errors import counted
from bdt.parity.items import Cell, Item, Side
from bdt.parity.judge import (
    USUAL_TERMS,
    Cause,
    Comparison,
    Hints,
    Rule,
    name_p_values,
    rounding_in,
)
from bdt.parity.matching import CellPair, Found, Tolerance, has_same_name
from bdt.parity.values import Fitted, Parts, fitted_of
from bdt.parity.verdicts._acceptance import accept_if_asked
from bdt.parity.verdicts._allowance import (
    after_an_early_stop,
    allowance,
    depends_on_a_solver,
    standard_for,
    tighter_item,
)
from bdt.parity.verdicts._cell_differences import (
    difference_in,
    digits_of,
    fewest_digits,
    table_of_wrong_cells,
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
from bdt.parity.verdicts._scope import Scope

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
        parts = _parts_of(cells)
        self._note_tolerances(item, cells, self._scope.planned_rule(item, parts))
        skipped = set(self._scope.skipped_parts(item, parts))
        return [cell for cell in cells if cell.part not in skipped]

    def _note_tolerances(self, item: Item, cells: Sequence[Cell], planned: Rule) -> None:
        """Work out each cell's tolerance from the plan, any solver behind it, and rounding at zero."""
        zeros = _rounding_of_zeros(item, cells)
        digits_left = self._scope.early_stops.digits_of_cells(item, cells)
        for cell, shift, digits in zip(cells, self._shifts(item, cells), digits_left, strict=True):
            rule = planned.parts.get(cell.part, planned)
            # Digits that the plan gives for this very item outrank the allowance for an early stop.
            if digits is not None and digits < rule.digits == self._scope.plan.digits:
                rule = replace(rule, digits=digits)
                self._loosened[cell] = digits
            if shift:
                self._shifted.add(cell)
            zero = 0.0 if _is_a_probability(cell) else zeros[cell.column]
            self.tolerances[cell] = Tolerance(10.0**-rule.digits, rule.tolerance + shift + zero)

    def _shifts(self, item: Item, cells: Sequence[Cell]) -> list[float]:
        """Return the error that each cell is allowed because R's own solver stops short."""
        twin = tighter_item(item, self._tighter)
        tighter = [] if twin is None else [cell.value for cell in twin.cells() if not cell.is_label]
        if len(tighter) != len(cells):
            return _own_allowances(item, cells)
        values, units = (np.array([getattr(cell, name) for cell in cells]) for name in ("value", "unit"))
        return list(allowance(values, np.array(tighter), units).tolist())

    def finding(
        self, item: Item, cells: Sequence[Cell], pairs: Mapping[Cell, CellPair], taken: Collection[Cell]
    ) -> Finding:
        """Judge an item by the pairs of its cells. `taken` are all the port's cells that have a partner."""
        pairs = _pairs_that_count(cells, pairs)
        if not _are_enough(cells, pairs):
            return Finding(item, Verdict.NO_PARTNER)
        paired = list(pairs.items())
        lone = [cell for cell in cells if cell not in pairs]
        partners = [partner for partner, _ in Counter(pair.item for pair in pairs.values()).most_common()]
        hints = self._hints(item, partners[0])

        def compare_without(parts: Sequence[str]) -> Comparison:
            kept = [(cell, pair) for cell, pair in paired if cell.part not in parts]
            lacking = [cell for cell in lone if cell.part not in parts and not cell.is_optional]
            return self._comparison(item, kept, lacking, taken, hints)

        finding = _described(item, partners, compare_without([]), pairs, lone)
        finding.standard = self._standard_of(item, paired)
        is_whole = all(cell.is_optional for cell in lone)
        accept_if_asked(finding, self._scope, _parts_of(cells), compare_without, is_whole)
        return finding

    def _standard_of(self, item: Item, paired: Pairs) -> str:
        """Say how closely the cells were held, if that is not to the plan's number of digits."""
        rule = self._scope.rule(item, [cell.part for cell, _ in paired])
        if any(cell in self._shifted and not _agree_unaided(cell, pair.cell, rule) for cell, pair in paired):
            return standard_for(_fit_of(item))
        if digits := [self._loosened[cell] for cell, _ in paired if cell in self._loosened]:
            return after_an_early_stop(min(digits))
        return self._scope.standard_of(item, rule)

    def _comparison(
        self, item: Item, paired: Pairs, lacking: Sequence[Cell], taken: Collection[Cell], hints: Hints
    ) -> Comparison:
        """Report the gravest fault: wrong values, then lacking ones, then the order, keys or rows."""
        lack = ""
        if lacking:
            total = counted(len(paired) + len(lacking), "value")
            lack = f"The port lacks {len(lacking):,} of its {total}: {places_of(lacking)}."
        if not all(pair.agrees for _, pair in paired):
            difference = difference_in(paired, self._scope.rule(item).digits, hints)
            return replace(difference, detail=f"{difference.detail} {lack}".strip())
        agreeing = Comparison(True, digits_of(paired), compared=len(paired))
        if lacking:
            return replace(agreeing, passed=False, detail=lack)
        if shuffled := other_order(paired):
            return replace(agreeing, passed=False, cause=Cause.ORDER, detail=shuffled, differing=1)
        detail = other_keys(paired, self._r) or extra_rows(paired, taken, self._r)
        return replace(agreeing, passed=False, detail=detail, differing=1) if detail else agreeing


def _described(
    item: Item,
    partners: Sequence[Item],
    comparison: Comparison,
    pairs: Mapping[Cell, CellPair],
    lone: Sequence[Cell],
) -> Finding:
    """Return the finding for a comparison of cells, with the evidence that a report shows."""
    if comparison.differing:
        verdict, found = Verdict.DIFFERS, Found.BY_LABELS
    else:
        verdict, found = Verdict.AGREES if comparison else Verdict.NOT_COMPARED, Found.BY_VALUE
    if has_same_name(item, partners[0]):
        found = Found.BY_NAME
    finding = Finding(item, verdict, partners, found, comparison, cell_pairs=pairs)
    finding.shown_digits = fewest_digits(list(pairs.items()))
    unchecked = (cell.where or cell.part for cell in lone if cell.is_optional and not np.isnan(cell.value))
    finding.unchecked_parts = list(dict.fromkeys(unchecked))
    if wrong := [(cell, pair) for cell, pair in pairs.items() if not pair.agrees]:
        finding.cells = table_of_wrong_cells(wrong)
        finding.columns = dict(Counter(cell.part for cell, _ in wrong if cell.part))
    return finding


def _pairs_that_count(cells: Sequence[Cell], pairs: Mapping[Cell, CellPair]) -> dict[Cell, CellPair]:
    """Return the pairs of these cells, in their order, less those that are no evidence either way."""
    own = [(cell, pairs[cell]) for cell in cells if cell in pairs]
    return dict(without_unreported_rows([pair for pair in own if not _are_unrelated_extras(*pair)]))


def _are_enough(cells: Sequence[Cell], pairs: Mapping[Cell, CellPair]) -> bool:
    """Tell whether more of a result's cells have partners than would find them by chance."""
    needed = [cell for cell in cells if not cell.is_optional]
    return bool(pairs) and sum(cell in pairs for cell in needed) >= _MET_BY_CHANCE * len(needed)


def _parts_of(cells: Sequence[Cell]) -> list[str]:
    return list(dict.fromkeys(cell.part for cell in cells))


def _is_a_probability(cell: Cell) -> bool:
    return "p" in cell.labels or bool(cell.part and name_p_values([cell.part]).any())


def _agree_unaided(r: Cell, python: Cell, rule: Rule) -> bool:
    """Tell whether two cells agree without any allowance for a solver."""
    allowed = (r.unit + python.unit) / 2 + 10.0**-rule.digits * abs(r.value)
    return not abs(r.value - python.value) > allowed  # so that two gaps agree


def _rounding_of_zeros(item: Item, cells: Sequence[Cell]) -> dict[str, float]:
    """Return, by column, the error of a value that is zero but for rounding, as a difference may be."""
    columns = defaultdict[str, list[float]](list)
    for cell in cells:
        columns[cell.column] += [cell.value] if isfinite(cell.value) else []
    errors, terms = {}, terms_of(item)
    for column, values in columns.items():
        has_negatives = min(values, default=0) < 0
        largest = max(terms, *map(abs, values)) if has_negatives else terms
        errors[column] = rounding_in(max(len(values), USUAL_TERMS)) * largest
    return errors


def _are_unrelated_extras(cell: Cell, pair: CellPair) -> bool:
    """Tell whether a pair is only two different numbers that libraries' summaries add unasked.

    Such numbers may share a word of their labels by chance, so they count only if they agree or have just the
    same labels.
    """
    is_an_extra = cell.is_optional and not cell.part and not pair.item.first.called.isdisjoint(_SUMMARISE)
    are_namesakes = cell.labels == pair.cell.labels and len(cell.labels) > 1
    return is_an_extra and not (pair.agrees or are_namesakes)


def _fit_of(item: Item) -> Fitted | None:
    return fitted_of(item.value()) if item.is_one_value else None


def _own_allowances(item: Item, cells: Sequence[Cell]) -> list[float]:
    """Return the errors that R's value is known to have, where it is rounded or comes from an integral."""
    fitted, allowed = _fit_of(item), dict[tuple[str, float], float]()
    if fitted is not None and not (fitted.has_likelihood or depends_on_a_solver(item)):
        for name, part in cast("Parts", item.value()).items():
            if name in fitted.tolerances:
                errors = np.broadcast_to(fitted.tolerances[name], part.values.shape)
                allowed |= {(name, value): error for value, error in zip(part.values, errors, strict=True)}
    return [allowed.get((cell.part, cell.value), 0.0) for cell in cells]
