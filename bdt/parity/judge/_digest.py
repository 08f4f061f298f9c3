"""Sum up a value in a few numbers, so that partners can be sought without holding every value."""

from dataclasses import dataclass
from fractions import Fraction
from math import log10

import numpy as np
import pandas as pd

from bdt.parity.values import Array, Parts, Value, leaves, unnamed

# Two unrelated values that agree on this many digits' worth do so less than once in 300,000 tries.
BEYOND_CHANCE = 5.5

_VALUES_TO_READ = 30
_MOST_SUMS = 50
# The parts of a fit that tell it from any other.
_TELLING = (
    "coefficients",
    "p.value",
    "rotation",
    "sdev",
    "means",
    "posterior",
    "auc",
    "table",
    "Pr(>F)",
    "height",
    "centers",
)


@dataclass(frozen=True)
class Digest:
    size: int
    sums: tuple[float, ...]  # of each part's magnitudes, or of the lengths of its text
    has_numbers: bool


def digest(value: Value) -> Digest:
    """Return a value's size and the sums of its parts, which do not depend on the order of its rows."""
    arrays = [part for _, part in leaves(_telling_parts(value)) if isinstance(part, Array)]
    sums = [_sum(array) for array in arrays[:_MOST_SUMS]]
    of_numbers = [total for total, array in zip(sums, arrays, strict=False) if not array.is_text]
    # One side's matrix may be the other's table. So a matrix has its columns' sums, and a table its total.
    if isinstance(value, Array) and value.values.ndim == 2 and not value.is_text:
        sums = [_sum(unnamed(column)) for column in value.values.T[:_MOST_SUMS]] + sums
    if len(arrays) > 1:
        sums.append(sum(of_numbers))
    return Digest(sum(array.values.size for array in arrays), tuple(sums), bool(of_numbers))


def _telling_parts(value: Value) -> Value:
    if isinstance(value, Parts) and value.fitted is not None:
        return Parts({name: value[name] for name in _TELLING if name in value} or value)
    return value


def evidence(array: Array, digits: int) -> float:
    """Estimate how many decimal digits it takes to write these values, and so to hit them by chance."""
    flat = array.values.ravel()[:10_000]
    codes, distinct = pd.factorize(flat)
    changes = log10(2) * int(np.count_nonzero(np.diff(codes)))
    if array.is_text:
        return float(changes + sum(min(2.0, len(text) / 3) for text in distinct[:_VALUES_TO_READ]))
    if len(flat) > 2 and np.ptp(np.nan_to_num(np.diff(flat), posinf=0, neginf=0)) == 0:  # such as 1:10
        distinct, changes = np.array([flat[0], flat[-1]]), 0
    return float(changes + sum(min(digits_in(number), digits) for number in distinct[:_VALUES_TO_READ]))


def _sum(array: Array) -> float:
    if array.is_text:
        return float(sum(map(len, filter(None, array.values.flat))))
    with np.errstate(over="ignore"):
        return float(np.abs(array.values[np.isfinite(array.values)]).sum())


def digits_in(number: float) -> float:
    """Count the digits that it takes to write a number.

    0.05 has about one, and so has 1000. A simple fraction such as 2/3 has few, however long its decimals run.
    """
    if not np.isfinite(number) or number == 0:
        return 0.0
    mantissa = int(f"{abs(number):.14e}".partition("e")[0].replace(".", "").rstrip("0"))
    fraction = Fraction(abs(number)).limit_denominator(10_000)
    is_simple = fraction and abs(fraction - abs(number)) < 1e-14 * abs(number)
    return log10(1 + min(mantissa, fraction.numerator * fraction.denominator if is_simple else mantissa))
