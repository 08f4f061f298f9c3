"""What the search for a cause works with, and what it returns."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bdt.parity.judge import Cause, Hints, Standard, part_agreement
from bdt.parity.values import Array, unnamed

_MOST_CLASSES = 20


class Explanation(NamedTuple):
    cause: Cause
    advice: str
    also: Cause | None = None  # a second cause, if both must be undone


@dataclass(frozen=True)
class Difference:
    ours: Array
    theirs: Array
    standard: Standard
    hints: Hints

    @property
    def digits(self) -> int:
        return self.standard.digits or 15

    def is_undone_by(self, values: NDArray[Any]) -> bool:
        """Whether these values, in the place of ours, agree with R's."""
        return part_agreement("", unnamed(values), unnamed(self.theirs.values), self.standard).passed

    def divisors(self, ratio: float, usual_gap: int = 1) -> tuple[int, int] | None:
        """n and n - K, if the ratio is theirs either way up, and is not likely to be so by chance."""
        smaller = min(ratio, 1 / ratio) if ratio > 0 else 0.0
        if not 0.5 < smaller < 1:
            return None
        for gap in dict.fromkeys([usual_gap, *range(1, _MOST_CLASSES + 1)]):
            for n in {*self.hints.sizes, len(self.theirs.values)}:
                if n > 3 * gap and abs((n - gap) / n - smaller) < 1e-10:
                    return n, n - gap
        fraction = Fraction(smaller).limit_denominator(30_000)
        n, gap = fraction.denominator, fraction.denominator - fraction.numerator
        times = usual_gap // gap if gap and usual_gap % gap == 0 else 1
        is_plausible = 0 < gap <= _MOST_CLASSES and n * times >= (5 if usual_gap > 1 else max(12, 5 * gap))
        return (n * times, (n - gap) * times) if is_plausible and abs(fraction - smaller) < 1e-11 else None


def some(values: NDArray[Any]) -> NDArray[Any]:
    """Rows enough to estimate a constant from. What is estimated is then tried on all of them."""
    return values[:: max(1, values.size // 20_000)]


def distinct_numbers(values: NDArray[Any]) -> int:
    sample = some(values)
    return len(np.unique(sample[np.isfinite(sample) & (sample != 0)]))
