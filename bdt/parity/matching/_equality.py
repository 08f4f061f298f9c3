"""Apply the rule of agreement to cells, for each of R's against each of the port's at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bdt._data import Floats, Mask
from bdt.parity.items import Cell

# No number says more for a pair than this many digits do.
MOST_DIGITS = 4.0
_WORD_DIGITS = 1.5
_SURELY_WHOLE = 1e13
_LEAST_SLACK = 0.1  # of a last digit
_LEAST_OVERLAP = 2e-4  # of two rounded numbers' ranges, in the finer one's last digit
_SLACK_AT_A_TIE = 2e-5  # 2.235 may be rounded either way, and no double holds it exactly


class Tolerance(NamedTuple):
    """This says how closely one of R's cells must be met, beyond the digits that either side shows."""

    relative: float
    absolute: float = 0.0


def agree(
    r: Sequence[Cell], python: Sequence[Cell], tolerances: Sequence[Tolerance], signs: float = 1.0
) -> Mask:
    """Tell which cells agree, in shape (len(r), len(python)). `signs` multiplies the port's values."""
    across, down = _Numbers(python, across=True), _Numbers(r, across=False)
    relative, absolute = (np.array(bounds, dtype=float)[:, None] for bounds in zip(*tolerances, strict=True))
    with np.errstate(all="ignore"):
        equal = _are_near(down, across, signs * across.values, across.units, relative, absolute)
        # 12.5% is also 0.125.
        if (columns := np.flatnonzero(across.is_percentage)).size:
            some = _Numbers([python[at] for at in columns.tolist()], across=True)
            equal[:, columns] |= ~down.is_percentage & _are_near(
                down, some, signs * some.values / 100, some.units / 100, relative, absolute
            )
        if (rows := np.flatnonzero(down.is_percentage)).size:
            some = _Numbers([r[at] for at in rows.tolist()], across=False)
            equal[rows] |= ~across.is_percentage & _are_near(
                some, across, signs * across.values * 100, across.units * 100, relative[rows], absolute[rows]
            )
    codes = {
        word: code for code, word in enumerate(dict.fromkeys(["", *(cell.word for cell in (*r, *python))]))
    }
    r_words, python_words = (np.array([codes[cell.word] for cell in side]) for side in (r, python))
    are_gaps = np.isnan(down.values) & np.isnan(across.values)
    return np.asarray((equal | are_gaps) & (r_words[:, None] == python_words))


class _Numbers:
    def __init__(self, cells: Sequence[Cell], across: bool) -> None:
        shape = (1, -1) if across else (-1, 1)
        self.values, self.units, self.bounds, self.is_percentage = (
            np.array([getattr(cell, name) for cell in cells]).reshape(shape)
            for name in ("value", "unit", "bound", "is_percentage")
        )


def _are_near(
    r: _Numbers, python: _Numbers, values: Floats, units: Floats, relative: Floats, absolute: Floats
) -> Mask:
    """Tell which numbers agree, given the units of their last digits.

    Two rounded numbers agree if some number rounds to both. So 1.23 agrees with 1.2, and 1.3 does not. Two
    whole numbers must be equal.
    """
    are_counts = (r.values % 1 == 0) & (values % 1 == 0) & (np.abs(r.values) < _SURELY_WHOLE)
    slack = absolute + np.where(are_counts & (relative < 1e-7), 0, relative * np.abs(r.values))
    # Two roundings to one digit may touch, as 1.2 and 1.3 do at 1.25. That is no agreement.
    finer, reach = np.minimum(r.units, units), (r.units + units) / 2
    may_touch = slack < _LEAST_SLACK * finer
    allowed = np.where(may_touch, reach - _LEAST_OVERLAP * finer, reach * (1 + _SLACK_AT_A_TIE) + slack)
    near = (np.abs(r.values - values) <= allowed) & np.isfinite(r.values)
    near |= r.values == values
    if r.bounds.any() or python.bounds.any():
        # A bound is on a probability, which is not negative.
        near |= (python.bounds < 0) & (r.values < values) & (r.values >= 0)
        near |= (python.bounds > 0) & (r.values > values)
        near |= (r.bounds < 0) & (values - units / 2 < r.values) & (values >= 0)
        near |= (r.bounds > 0) & (values > r.values)
    return np.asarray(near)


def telling_digits(cells: Sequence[Cell]) -> Floats:
    """Count the digits in each cell that another would not match by chance. 0.05 has one, and so has 1000."""
    digits = np.zeros(len(cells))
    for at, cell in enumerate(cells):
        if cell.word:
            digits[at] = _WORD_DIGITS
        elif np.isfinite(cell.value) and cell.value and not cell.bound:
            figures = f"{abs(cell.value):.6e}".partition("e")[0].replace(".", "").rstrip("0")
            digits[at] = np.log10(1 + int(figures))
    return np.minimum(digits, MOST_DIGITS)
