"""Find the differences that are only one side's rounding."""

import re
from collections.abc import Iterator

import numpy as np

from bdt._data import Floats
from bdt.parity.causes._evidence import LOST_BESIDE_ONE, Difference, Explanation, distinct_numbers, sample_of
from bdt.parity.judge import Cause

_ROUNDS_OR_READS = re.compile("round|^rint|float|astype|format|^read|load")
_MOST_DECIMALS = 12
# 0.98 beside 0.9778 may be two counts. A number of this many units, or a few more values, leave no doubt.
_LEAST_TELLING_UNITS = 100
_HALF_A_UNIT = 0.500001
_SINGLE_ERROR = 1e-5  # relative, after a few steps in single precision
_LEAST_SINGLE = 1e-38


def rounding(difference: Difference) -> Explanation | None:
    """Find that one side has lost digits: to 1 - p, to a rounding, or to single precision."""
    python, r = difference.python.values, difference.r.values
    are_whole = difference.python.is_whole and difference.r.is_whole
    if are_whole or not np.array_equal(np.isfinite(python), np.isfinite(r)):
        return None
    error = np.nan_to_num(np.abs(python - r))
    if _is_lost_beside_one(difference, error):
        return Explanation(
            Cause.ROUNDING,
            "Only values under about 1e-8 differ, and by 1e-16 at most, as when one side takes 1 - p. "
            "Compute the small tail itself, as scipy's sf does.",
        )
    origins = difference.origins
    # A port's few decimals may well be exact, unless its code rounds or reads them.
    may_round = origins is None or any(map(_ROUNDS_OR_READS.search, origins.port_calls))
    for side, values in ({"It": python, "R's": r} if may_round else {"R's": r}).items():
        if precision := _precision(np.nan_to_num(values, posinf=0, neginf=0), error, difference):
            return Explanation(
                Cause.ROUNDING, f"{side} is {precision}. Compare before that, or ask for fewer digits."
            )
    return None


def _is_lost_beside_one(difference: Difference, error: Floats) -> bool:
    python, r = difference.python.values, difference.r.values
    is_probability = np.nanmin(r) >= 0 and np.nanmax(r) <= 1
    # 1 - p is a whole number of 2^-53s, which 1e-30 is not.
    is_lost = (error <= LOST_BESIDE_ONE) & ((1 - (1 - python) == python) | (1 - (1 - r) == r))
    return bool(is_probability and np.all(is_lost | (error <= 10.0**-difference.digits * np.nan_to_num(r))))


def _precision(coarse: Floats, error: Floats, difference: Difference) -> str | None:
    """Say how some values were rounded, if that accounts for every error."""
    is_beyond_doubt = difference.hints.calls_any("round signif") or distinct_numbers(coarse) > 2
    least_units = 1 if is_beyond_doubt else _LEAST_TELLING_UNITS
    sample = sample_of(coarse)
    for (name, unit), (_, all_units) in zip(_units_of(sample), _units_of(coarse), strict=True):
        steps = np.nan_to_num(sample / unit)
        are_multiples = np.all(np.abs(steps - np.rint(steps)) <= 1e-15 * np.abs(steps))
        if (
            are_multiples
            and np.abs(steps).max() >= least_units
            and np.all(error <= _HALF_A_UNIT * np.nan_to_num(all_units))
        ):
            return f"rounded to {name}"
    return "in single precision (float32)" if _is_single(coarse, error) else None


def _units_of(values: Floats) -> Iterator[tuple[str, Floats | float]]:
    """Yield each way to round, from the finest, with the unit that it would give to the values."""
    magnitude = 10.0 ** np.floor(np.log10(np.where(values != 0, np.abs(values), np.nan)))
    for places in range(_MOST_DECIMALS, -1, -1):
        yield f"{places} decimals", 10.0**-places
        yield f"{places + 1} significant digits", magnitude * 10.0**-places


def _is_single(values: Floats, error: Floats) -> bool:
    """Tell whether some values are floats of 32 bits. A short one, such as 0.25, is that by chance."""
    if not np.array_equal(values, values.astype(np.float32)) or np.array_equal(values, values.round(4)):
        return False
    scale = np.abs(values).max() if values.min() < 0 else values + _LEAST_SINGLE
    return bool(np.all(error < _SINGLE_ERROR * scale))
