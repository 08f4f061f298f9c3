"""Apply the one rule of agreement to numbers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bdt._data import Floats, Integers, Mask
from bdt.parity.judge._outcome import ALL_DIGITS
from bdt.parity.values import are_whole

DEFAULT_DIGITS = 12
MOST_CELLS = 100_000  # that a report lists, of those that differ
# A statistic of a few values may be a sum over many rows, so it is allowed the rounding of at least so many.
USUAL_TERMS = 100

# Each term of a sum may carry the rounding of the arithmetic that made it, and not only its own.
_ERROR_PER_TERM = 64 * np.finfo(float).eps
_FEWEST_TERMS = 32
_MOST_ROUNDING = 1e-10  # so that no number of terms excuses an error in the digits that users hold
_BLOCK_VALUES = 2**18
# Below 1e-308, doubles run out of digits. This is a few units in their last place.
_LEAST_ERROR = 4 * 5e-324
_SMALL_PROBABILITY = 0.01
# Under this, two doubles are hardly ever both whole by chance.
_SURELY_WHOLE = 1e13


@dataclass(frozen=True)
class Standard:
    """This says how closely two results must agree.

    A column in which R has no negative number, such as one of probabilities, is held value by value. In any
    other, a small entry may be a difference of large ones, and is forgiven their rounding.
    """

    digits: int | None = DEFAULT_DIGITS  # None: bit for bit
    reason: str = ""
    up_to_signs: tuple[str, ...] = ()  # parts whose columns may be negated, all as the first one's are
    exact: tuple[str, ...] = ()  # parts that are held bit for bit, whatever `digits` says
    refusal: tuple[str, str] | None = None  # patterns for R's message and for ours
    # Digits for parts that are probabilities. These still need `digits` beside their largest, unless that is
    # small.
    parts: Mapping[str, int] = field(default_factory=dict)
    signed: tuple[str, ...] = ()  # parts that are differences, even if none happens to be negative
    # That rounding, as a share of the column's largest value. By default, as many digits as the rest.
    rounding: float | None = None
    terms: float = 0.0  # the size of the terms that were summed to make these, if that is known
    unsigned: Any = False  # the values that are probabilities, whatever stands beside them
    tolerance: Any = 0.0  # an absolute error that is always allowed

    def __str__(self) -> str:
        if self.refusal:
            return "both refuse"
        closeness = "bit for bit" if self.digits is None else f"{self.digits} digits"
        closeness += "".join(f", {digits} in a small probability" for digits in set(self.parts.values()))
        return closeness + (", up to column signs" if self.up_to_signs else "")


@dataclass(frozen=True)
class Misses:
    digits: float | None  # of the value that agrees least
    worst: int  # its flat position; that of one that misses, if any does
    places: Integers  # the first of those that miss the standard
    by_column: Integers  # how many do


def rounding_in(count: int) -> float:
    """Return a bound on the rounding error of a sum of so many terms, as a share of the largest."""
    return float(min(_MOST_ROUNDING, _ERROR_PER_TERM * max(count, _FEWEST_TERMS)))


@np.errstate(all="ignore")
def misses(python: NDArray[Any], r: NDArray[Any], part: str, standard: Standard) -> Misses:
    """Find the values of an array that miss the standard, and the one that agrees least.

    `part` is the array's name, by which the standard may single it out. The rows are taken in blocks, so that
    a large array needs little further memory.
    """
    shape = r.shape
    python, r = python.reshape(len(python), -1), r.reshape(len(r), -1)
    width = r.shape[1]
    if r.dtype == object:
        unequal = python != r
        return Misses(None, int(unequal.argmax()), np.flatnonzero(unequal)[:MOST_CELLS], unequal.sum(axis=0))
    if r.size <= _BLOCK_VALUES and (python == r).all() and np.isfinite(r).all():
        return Misses(ALL_DIGITS, int(np.abs(r).argmax()), np.empty(0, np.intp), np.zeros(width, np.intp))
    step = max(1, _BLOCK_VALUES // width)
    blocks = [slice(start, start + step) for start in range(0, len(r), step)]
    rule = _ArrayRule(r, shape, blocks, part, standard)
    worst_rank, worst_place, largest_error = -1.0, 0, 0.0
    places, by_column = [], np.zeros(width, np.intp)
    for rows in blocks:
        unequal = (python[rows] != r[rows]) & ~(np.isnan(python[rows]) & np.isnan(r[rows]))
        if worst_rank >= 0 and not unequal.any():
            continue
        relative, is_a_miss = rule.errors(python[rows], rows, unequal)
        if by_column.sum() < MOST_CELLS:
            places.append(rows.start * width + np.flatnonzero(is_a_miss))
        by_column += is_a_miss.sum(axis=0)
        rank, place = _best_example(r[rows], relative, is_a_miss)
        if rank > worst_rank:
            worst_rank, worst_place = rank, rows.start * width + place
        largest_error = max(largest_error, float(relative.max()))
    digits = max(0.0, min(float(-np.log10(largest_error)), ALL_DIGITS))
    return Misses(digits, worst_place, np.concatenate(places)[:MOST_CELLS], by_column)


class _ArrayRule:
    """This is a standard, as it applies to one of R's arrays.

    Each error is divided by a scale, which is the size of R's value. In a column with both signs, a small
    value may be a difference of large ones, so its scale is at least a share of the column's largest. A value
    misses if that relative error is over the standard's, or if both are whole numbers and unequal. An error
    within the absolute tolerance never misses.
    """

    def __init__(
        self, r: Floats, shape: tuple[int, ...], blocks: list[slice], part: str, standard: Standard
    ) -> None:
        self._r, self._part = r, part
        self._standard = replace(standard, digits=None) if part in standard.exact else standard
        self._largest, self._is_signed, self._is_whole = _columns(r, blocks)
        self._is_signed |= part in standard.signed
        self._tolerance = _for_each_value(standard.tolerance, shape, r)
        self._is_unsigned = _for_each_value(standard.unsigned, shape, r)
        self._allowed = 10.0 ** -standard.parts.get(part, self._standard.digits or 0)

    def errors(self, python: Floats, rows: slice, unequal: Mask) -> tuple[Floats, Mask]:
        """Return the relative error of each value in some rows, and whether it misses."""
        r, digits = self._r[rows], self._standard.digits
        error = np.where(unequal, np.nan_to_num(np.abs(python - r), nan=np.inf, posinf=np.inf), 0)
        relative = np.nan_to_num((error - _LEAST_ERROR) / self._scale(rows), nan=np.inf, posinf=np.inf)
        relative = np.where(error > _LEAST_ERROR, relative, 0)
        is_a_miss = unequal
        if digits is not None:
            is_count = self._is_whole | (are_whole(python) & are_whole(r) & (np.abs(r) < _SURELY_WHOLE))
            is_a_miss = (relative > self._allowed) | (is_count & (error >= 0.5))
            if self._part in self._standard.parts:
                is_a_miss |= error > 10.0**-digits * max(self._largest.max(), _SMALL_PROBABILITY)
        is_tolerated = (error > 0) & (error <= self._tolerance[rows])
        return relative, is_a_miss & ~is_tolerated

    def _scale(self, rows: slice) -> Floats:
        r, standard = self._r[rows], self._standard
        is_difference, share = self._is_signed, 1.0
        if standard.rounding is not None:
            # R's exact zero among numbers over 1 is no probability, so the port may have rounding there.
            is_difference = is_difference | ((r == 0) & (self._largest > 1))
            share = min(1.0, standard.rounding / self._allowed)
        beside = np.maximum(np.where(is_difference, self._largest, 0), standard.terms)
        return np.maximum(np.abs(r), np.where(self._is_unsigned[rows], 0, share * beside))


def _for_each_value(setting: Any, shape: tuple[int, ...], r: Floats) -> NDArray[Any]:
    """Spread a setting over the values. `shape` is the one that `r` had before it was made a matrix."""
    return (
        np.broadcast_to(setting, shape).reshape(r.shape)
        if np.ndim(setting)
        else np.broadcast_to(setting, r.shape)
    )


def _best_example(r: Floats, relative: Floats, is_a_miss: Mask) -> tuple[float, int]:
    """Return the rank and the flat position of the value to quote from a block.

    Any miss outranks every value that agrees. Where all are equal, the largest is the most telling.
    """
    if is_a_miss.any():
        errors = np.where(is_a_miss, relative, -1)
        return 2 + float(np.log1p(min(errors.max(), 1e300))), int(errors.argmax())
    errors = np.minimum(relative, 1)
    example = errors if errors.any() else np.nan_to_num(np.abs(r), posinf=0)
    return float(errors.max()), int(example.argmax())


def _columns(values: Floats, blocks: list[slice]) -> tuple[Floats, Mask, Mask]:
    """Return each column's largest finite size, whether it has a negative, and whether it is all whole."""
    largest = np.zeros(values.shape[1])
    is_signed, is_whole = np.zeros(len(largest), bool), np.ones(len(largest), bool)
    for block in (np.nan_to_num(values[rows], posinf=0, neginf=0) for rows in blocks):
        largest = np.maximum(largest, np.abs(block).max(axis=0))
        is_signed |= (block < 0).any(axis=0)
        is_whole &= are_whole(block).all(axis=0)
    return largest, is_signed, is_whole
