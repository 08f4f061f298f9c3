"""Round numbers for breaks and contour levels."""

import numpy as np
from numpy.typing import ArrayLike

from bdt._data import Floats

_SLACK = 1e-10


def pretty(values: ArrayLike, n: int, cuts: tuple[float, ...] = (1.4, 2.8, 7)) -> Floats:
    """Return about `n` round steps that cover the values, which must vary. R: ``pretty``.

    `cuts` are where the step goes from 1 to 2, to 5 and to 10.
    """
    low, high = float(np.min(values)), float(np.max(values))
    wanted = (high - low) / n
    power = 10.0 ** np.floor(np.log10(wanted))
    step = power * (1, 2, 5, 10)[int(np.searchsorted(cuts, wanted / power))]
    return np.asarray(np.arange(np.floor(low / step + _SLACK), np.ceil(high / step - _SLACK) + 1) * step)
