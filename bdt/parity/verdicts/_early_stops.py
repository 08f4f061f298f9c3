"""Hold to fewer digits what comes from a fit whose solver stopped earlier in the port than in R.

Only values that come from the fit are loosened. A statement may report exact values beside them, as in
`cat(coef(fit)[2], mean(d$age))`. Then only the numbers that the fit itself holds, or that were taken from it
before, are loosened.
"""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from bdt.parity.items import Cell, Item, Side
from bdt.parity.recording import PRINTERS, Observation

# A small p-value moves many times as much as its coefficient.
_DIGITS_LOST, _LEAST_DIGITS = 2, 3
# Whatever other data these are given, all that they return comes from the fit.
_APPLY_A_FIT = frozenset(["predict", "survfit"])
# These pick or show values. Any other call in the same statement may put exact values beside the fit's.
_ADD_NO_VALUES = PRINTERS | {"[", "[[", ":", "round", "signif", "exp", "head", "unname", "summary"}
_SAME = 1e-12  # relative


class EarlyStops:
    """This remembers the fits that stopped early, and says how many digits each later value keeps."""

    def __init__(self, r: Side) -> None:
        self._r = r
        self._digits: dict[Observation, int] = {}
        self._fitted_tables: set[Observation] = set()  # the data behind those fits

    def note(self, fit: Item, digits_of_agreement: float) -> None:
        """Remember a fit that agrees only to so many digits."""
        self._digits[fit.first] = max(_LEAST_DIGITS, int(digits_of_agreement) - _DIGITS_LOST)
        self._fitted_tables |= {observation for observation in fit.first.lineage() if observation.columns}

    def digits_of(self, item: Item) -> int | None:
        """Return the digits that are left to an item, or None unless all its values come from such fits."""
        digits = self._digits_behind(item)
        return None if digits is None or self._reads_other_data(item) else digits

    def digits_of_cells(self, item: Item, cells: Sequence[Cell]) -> list[int | None]:
        """Return the digits that are left to each cell. No solver moves a count."""
        digits = self._digits_behind(item)
        is_from_a_fit = [digits is not None and cell.value % 1 != 0 for cell in cells]
        if digits is not None and self._reads_other_data(item):
            held = self._numbers_of_fits(item)
            is_from_a_fit = [
                is_fractional and bool(np.isclose(held, cell.value, _SAME, cell.unit / 2).any())
                for is_fractional, cell in zip(is_from_a_fit, cells, strict=True)
            ]
        return [digits if is_fitted else None for is_fitted in is_from_a_fit]

    def _digits_behind(self, item: Item) -> int | None:
        if not self._digits:
            return None
        # A table that was given a fit's values as a column still has all its exact ones.
        tables = {
            observation
            for observation in item.lineage()
            if observation.columns and any(own.columns for own in observation.inputs)
        }
        tables |= self._fitted_tables
        sources = () if item.first in tables else islice(item.first.lineage(tables), 1, None)
        return min((self._digits[source] for source in sources if source in self._digits), default=None)

    def _reads_other_data(self, item: Item) -> bool:
        """Tell whether several values reach an item by a way that passes no fit."""
        applied = {
            observation
            for observation in item.lineage()
            if observation.called & _APPLY_A_FIT and observation.called <= _APPLY_A_FIT | _ADD_NO_VALUES
        }
        if item.first in applied and item.is_one_value:
            return False
        behind = item.first.lineage({*self._digits, *applied})
        return any(not observation.inputs and (observation.rows or 0) > 1 for observation in behind)

    def _numbers_of_fits(self, item: Item) -> list[float]:
        """Return the numbers of the inputs that come wholly from fits, and those as hazard or rate ratios."""
        inputs = filter(None, map(self._r.item_of.get, item.first.inputs))
        sources = [source for source in inputs if source.first in self._digits or self.digits_of(source)]
        numbers = [cell.value for source in sources for cell in source.cells()]
        with np.errstate(over="ignore"):
            return [*numbers, *np.exp(numbers)]
