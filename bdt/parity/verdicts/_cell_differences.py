"""Describe how paired cells compare: to how many digits they agree, and how the wrong ones differ."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import floor, isfinite, log10

import numpy as np
import pandas as pd

from bdt.parity.causes import explained
from bdt.parity.items import Cell
from bdt.parity.judge import ALL_DIGITS, Cause, Comparison, Hints, Rule, Worst, judge
from bdt.parity.values import unnamed
from bdt.parity.verdicts._rows import Pairs

# Numbers under this many times their rounding have so few digits that a factor or an offset fits by chance.
_LEAST_TELLING_SIZE = 1_000
# These causes rest on the code, so they hold however few digits are shown.
_PROVEN_BY_CODE = (Cause.RANDOM_STREAM, Cause.OFF_BY_ONE)


def difference_in(paired: Pairs, digits: int, hints: Hints) -> Comparison:
    """Describe the first wrong value, and add a cause if the digits that are shown prove one."""
    wrong = [(cell, pair.cell) for cell, pair in paired if not pair.agrees]
    r, python = wrong[0]
    detail = f"R gives {_shown(r)}, and Python {_shown(python)}."
    if len(paired) > 1:
        verb = "differs" if len(wrong) == 1 else "differ"
        detail = f"{len(wrong):,} of {len(paired):,} values {verb}. At {_place_of(r, paired)}, {detail}"
    worst = Worst(r.where, _content_of(python), _content_of(r))
    comparison = Comparison(False, digits_of(paired), None, detail, worst, len(wrong), len(paired))
    if (proven := _proven_cause(wrong, digits, hints)) is None:
        return comparison
    return replace(comparison, cause=proven.cause, also=proven.also, detail=f"{detail} {proven.detail}")


def _place_of(cell: Cell, paired: Pairs) -> str:
    """Name a cell by its labels, or by its number if others have the same labels."""
    cells = [other for other, _ in paired]
    if cell.where and sum(other.where == cell.where for other in cells) == 1:
        return cell.where
    return f"value {cells.index(cell) + 1:,}"


def _content_of(cell: Cell) -> str | float | None:
    return cell.word or (None if np.isnan(cell.value) else cell.value)


def _proven_cause(wrong: Sequence[tuple[Cell, Cell]], digits: int, hints: Hints) -> Comparison | None:
    """Return a comparison that names the cause of these wrong cells.

    Return None if there is none, or if too few digits are printed to trust it.
    """
    if any(r.word or python.word for r, python in wrong):
        return None
    r_values = np.array([r.value for r, _ in wrong])
    python_values = np.array([python.value for _, python in wrong])
    rounding = max((r.unit + python.unit) / 2 for r, python in wrong)
    rule = Rule(digits, tolerance=rounding)
    comparison = explained(judge(unnamed(python_values), unnamed(r_values), rule, hints), hints)
    # Values that stand under each other's labels are wrong, and not merely in another order.
    if comparison.cause in (None, Cause.ORDER):
        return None
    has_few_digits = (np.abs(python_values) < _LEAST_TELLING_SIZE * rounding).all()
    is_negated = np.allclose(r_values, -python_values, 0, rounding)
    return comparison if not has_few_digits or is_negated or comparison.cause in _PROVEN_BY_CODE else None


def _shown(cell: Cell) -> str:
    """Spell a cell for a message, to the digits that it was printed with."""
    if cell.word or not isfinite(cell.value):
        return repr(cell.word) if cell.word else "NA" if np.isnan(cell.value) else str(cell.value)
    text = f"{round(cell.value, max(0, -floor(log10(cell.unit) + 0.01))) if cell.unit else cell.value:.10g}"
    return {-1: "<", 0: "", 1: ">"}[cell.bound] + text + "%" * cell.is_percentage


def _numbers(paired: Pairs) -> Iterator[tuple[Cell, Cell]]:
    return ((cell, pair.cell) for cell, pair in paired if isfinite(cell.value) and isfinite(pair.cell.value))


def digits_of(paired: Pairs) -> float | None:
    """Return the digits of agreement of the number that agrees least, among those known in full."""
    errors = [
        abs(r.value - python.value) / abs(r.value)
        for r, python in _numbers(paired)
        if r.value and not (r.unit or python.unit or python.bound or r.is_percentage != python.is_percentage)
    ]
    if not errors:
        return None
    return max(0.0, min(ALL_DIGITS, -log10(max(errors)))) if max(errors) else ALL_DIGITS


def fewest_digits(paired: Pairs) -> int | None:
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


def table_of_wrong_cells(wrong: Pairs) -> pd.DataFrame:
    rows = [
        (cell.where, cell.part, "differs", _shown(cell), _shown(pair.cell), pair.cell.value - cell.value)
        for cell, pair in wrong
    ]
    return pd.DataFrame(rows, columns=["row", "column", "problem", "R", "Python", "difference"])
