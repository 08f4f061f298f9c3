"""Define what the search for a cause works with, and what it returns."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bdt.parity.judge import Cause, Hints, Origins, Standard, part_agreement
from bdt.parity.plan import MOST_DIGITS
from bdt.parity.values import Array, unnamed

LOST_BESIDE_ONE = 4e-16  # when a probability is computed as 1 minus another
MOST_LISTED = 12  # positions or weights, in a sentence

_MOST_CLASSES = 20
_MOST_LEFT = 0.01  # of a difference, once its cause is undone
_SAMPLE_SIZE = 20_000
# A ratio of smaller numbers is common by chance, and any ratio is near to one of larger numbers.
_LIKELY_COUNTS = range(12, 30_000)


class Explanation(NamedTuple):
    """This is a cause, with the sentences that tell the user what to change."""

    cause: Cause
    advice: str
    also: Cause | None = None  # a second cause, if both must be undone


@dataclass(frozen=True)
class Difference:
    """These are two aligned arrays that miss their standard. Each search for a cause is given one."""

    python: Array
    r: Array
    standard: Standard
    hints: Hints

    @property
    def digits(self) -> int:
        return self.standard.digits or MOST_DIGITS

    @property
    def origins(self) -> Origins | None:
        return self.hints.origins()

    def axes_with_other_names(self) -> Iterator[tuple[int, pd.Index, pd.Index]]:
        """Yield each axis that both sides label, and not alike, with Python's names and R's."""
        for axis, (python, r) in enumerate(zip(self.python.names, self.r.names, strict=True)):
            if python is not None and r is not None and python is not r:  # alignment makes equal names one
                yield axis, python, r

    def may_come_from(self, functions: str) -> bool:
        """Tell whether R's value comes from one of these functions, or has no code to say otherwise."""
        return self.origins is None or self.origins.calls_any(functions)

    def is_undone_by(self, values: NDArray[Any]) -> bool:
        """Tell whether these values, in the place of Python's, agree with R's."""
        r = self.r.values
        if not part_agreement("", unnamed(values), unnamed(r), self.standard).passed:
            return False
        if self.r.is_text or self.python.values.shape != r.shape:
            return True
        # Numbers that are shown to few digits agree with much, so little of the difference may be left.
        left, before = (
            np.nan_to_num(np.abs(candidate - r)).max() for candidate in (values, self.python.values)
        )
        return bool(left <= _MOST_LEFT * before or not before)

    def divisors(self, ratio: float, usual_gap: int = 1) -> tuple[int, int] | None:
        """Return n and n - K, if the ratio is theirs either way up, and R had n values to divide among."""
        smaller = min(ratio, 1 / ratio) if ratio > 0 else 0.0
        if not 0.5 < smaller < 1:
            return None
        if self.origins is not None:
            counts, gaps = self.origins.counts, [usual_gap, *range(1, _MOST_CLASSES + 1)]
        else:  # any count will do, if the gap is the usual one
            guess = round(usual_gap / (1 - smaller))
            counts, gaps = [len(self.r.values), *[guess] * (guess in _LIKELY_COUNTS)], [usual_gap]
        for gap, n in product(gaps, counts):
            if n > 2 * gap and abs((n - gap) / n - smaller) < 1e-10:
                return n, n - gap
        return None


def sample_of(values: NDArray[Any]) -> NDArray[Any]:
    """Return rows enough to estimate a constant from. What is estimated is then tried on all of them."""
    return values[:: max(1, values.size // _SAMPLE_SIZE)]


def distinct_numbers(values: NDArray[Any]) -> int:
    """Count the distinct finite numbers other than zero, in a sample of some values."""
    sample = sample_of(values)
    return len(np.unique(sample[np.isfinite(sample) & (sample != 0)]))
