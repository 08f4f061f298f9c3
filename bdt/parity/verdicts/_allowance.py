"""Allow each of R's values the shift that R's own stopping rule gives it.

glm, uniroot and optimize stop when they are near enough. A second run of the script, in which they go on to
the end, shows how far that leaves each value from where it belongs. A port may be twice as far from R's
value.
"""

import numpy as np

from bdt._data import Floats
from bdt.parity.items import Item, Side
from bdt.parity.values import Fitted

STANDARD = "as far as R's stopping rule allows"
_SAME_LIKELIHOOD = "as far as a solver's stop allows, since both sides' fits have the same log-likelihood"

_TIMES_THE_SHIFT = 2.0
# A value that moves by more than this share of itself had not settled, so its shift excuses nothing.
_MOST_SHIFT = 0.01


def standard_for(fitted: Fitted | None) -> str:
    """Say how closely a value agrees that needed an allowance."""
    if fitted is not None and fitted.is_rounded:
        return "to the digits that R keeps"
    return _SAME_LIKELIHOOD if fitted is not None and fitted.has_likelihood else STANDARD


def after_an_early_stop(digits: int) -> str:
    """Say how closely a value agrees that comes from a fit whose solver stopped early."""
    return f"to {digits} digits, as a solver stopped early in the fit behind it"


def depends_on_a_solver(item: Item) -> bool:
    """Tell whether an iterative solver had a part in computing an item."""
    return any(observation.iterated for observation in item.lineage())


def tighter_item(item: Item, tighter: Side | None) -> Item | None:
    """Return the same item from the tighter run, if a solver had a part in it."""
    twin = None if tighter is None else tighter.by_name.get(item.name)
    return twin if twin is not None and not twin.first.is_withheld and depends_on_a_solver(item) else None


def allowance(values: Floats, tighter: Floats, units: Floats | float = 0.0) -> Floats:
    """Return the absolute error that each value is allowed. `units` are a rounded value's last digit."""
    with np.errstate(invalid="ignore"):  # both may be infinite
        shift = np.abs(tighter - values)
    has_settled = shift <= _MOST_SHIFT * np.abs(values) + units
    return np.where(has_settled, np.where(np.asarray(units) > 0, 1, _TIMES_THE_SHIFT) * shift, 0.0)
