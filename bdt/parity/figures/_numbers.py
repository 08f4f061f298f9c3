"""Apply the rule of agreement to marks that come in any order."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bdt._data import Floats, Integers
from bdt.parity.judge import Rule, Standard, misses, rounding_in
from bdt.parity.values import are_whole

# A drawing library adds and subtracts a few times to place a mark, as a short sum would.
_ROUNDING = rounding_in(1_000)
# Whole numbers must be equal, unless they are so large that this share of them is over 1.
_LEAST_COUNT_GAP = 1e-13


def digits_of(r: Floats, python: Floats, rule: Rule) -> float | None:
    """Return the digits to which two arrays of one shape agree, or None if they break the rule."""
    if r.shape != python.shape or not r.size:
        return None
    standard = Standard(rule.digits, signed=("",), rounding=_ROUNDING, tolerance=rule.tolerance)
    found = misses(
        python, r, "", standard if (r <= 0).any() else Standard(rule.digits, tolerance=rule.tolerance)
    )
    return None if found.by_column.any() else found.digits


def agree(r: Floats, python: Floats, rule: Rule) -> bool:
    return digits_of(r, python, rule) is not None


def codes_of(values: Floats, rule: Rule, among: Floats | None = None) -> Integers:
    """Number some values in rising order, so that those which agree get the same number.

    `among` is the whole column that they come from. If it has both signs, its rounding is forgiven.
    """
    among = values if among is None else among
    beside = _ROUNDING * largest(among) if (among <= 0).any() else 0.0
    ordered, places = np.unique(values, return_inverse=True)
    lower, upper = ordered[:-1], ordered[1:]
    share = np.where(are_whole(lower) & are_whole(upper), _LEAST_COUNT_GAP, 10.0**-rule.digits)
    allowed = np.maximum(share * np.minimum(np.abs(lower), np.abs(upper)), max(beside, rule.tolerance))
    is_same = upper - lower <= allowed
    return np.concatenate([[0], np.cumsum(~is_same)])[places]


def row_codes(rows: Floats, rule: Rule) -> Integers:
    """Number the rows of a table, so that those which agree in every column get the same number."""
    codes = codes_of(rows[:, 0], rule)
    for column in rows.T[1:]:
        # Sorting is slow, so it is done only for the rows whose number this column may yet split.
        example, is_split = np.empty(count := codes.max(initial=0) + 1), np.zeros(count, bool)
        example[codes] = column
        is_split[codes[column != example[codes]]] = True
        chosen = np.flatnonzero(is_split[codes])
        finer = codes[chosen].astype(np.int64) * len(rows) + codes_of(column[chosen], rule, column)
        codes[chosen] = count + pd.factorize(finer)[0]
    return codes


def are_close(values: Floats, others: Floats | float, scale: float) -> np.ndarray:
    """Tell which values differ by no more than the rounding of numbers as large as `scale`."""
    return np.asarray(np.isclose(values, others, rtol=0, atol=10 * _ROUNDING * abs(scale)))


def largest(*arrays: Floats) -> float:
    """Return the size of the largest finite number, or 0 if there is none."""
    return max((float(np.abs(array[np.isfinite(array)]).max(initial=0)) for array in arrays), default=0.0)


def nearest(values: Floats, targets: Floats) -> Integers:
    """Return the position of the target that is nearest to each value."""
    order = np.argsort(targets)
    return order[np.searchsorted((targets[order][1:] + targets[order][:-1]) / 2, values)]


def distinct(values: Floats) -> Floats:
    """Return the finite values in rising order, without those that only rounding sets apart."""
    found = np.unique(values[np.isfinite(values)])
    return np.delete(found, 1 + np.flatnonzero(are_close(found[1:], found[:-1], largest(found))))


def joined(arrays: Sequence[Floats]) -> Floats:
    return np.concatenate(arrays) if len(arrays) else np.empty(0)
