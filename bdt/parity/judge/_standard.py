"""Apply the one rule of agreement to numbers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bdt._data import Floats, Integers
from bdt.parity.judge._outcome import ALL_DIGITS
from bdt.parity.values import are_whole

DEFAULT_DIGITS = 12
MOST_CELLS = 100_000

_BLOCK_VALUES = 2**18
# Below 1e-308, doubles run out of digits. This is a few units in their last place.
_LEAST_ERROR = 4 * 5e-324
_SMALL_PROBABILITY = 0.01
# Under this, two doubles are hardly ever both whole by chance.
_SURELY_WHOLE = 1e13


@dataclass(frozen=True)
class Standard:
    """How closely two results must agree.

    A column in which R has no negative number, such as one of probabilities, is held value by value. In
    any other, a small entry may be a difference of large ones, and is forgiven their rounding.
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
    return float(min(1e-10, 64 * np.finfo(float).eps * max(count, 32)))


@np.errstate(all="ignore")
def misses(python: NDArray[Any], r: NDArray[Any], part: str, standard: Standard) -> Misses:
    """Find the values of an array that miss the standard, and the one that agrees least.

    Each error is divided by a scale, which is the size of R's value. In a column with both signs, a small
    value may be a difference of large ones, so its scale is at least a share of the column's largest. A value
    misses if that relative error is over the standard's, or if both are whole numbers and unequal. An error
    within the absolute tolerance never misses.

    The rows are taken in blocks, so that a large array needs little further memory.
    """
    shape = r.shape
    if part in standard.exact:
        standard = replace(standard, digits=None)
    python, r = python.reshape(len(python), -1), r.reshape(len(r), -1)
    if r.dtype == object:
        places = np.flatnonzero(unequal := python != r)
        return Misses(None, int(unequal.argmax()), places[:MOST_CELLS], unequal.sum(axis=0))
    if r.size <= _BLOCK_VALUES and (python == r).all() and np.isfinite(r).all():
        return Misses(
            ALL_DIGITS, int(np.abs(r).argmax()), np.empty(0, np.intp), np.zeros(r.shape[1], np.intp)
        )
    step, width = max(1, _BLOCK_VALUES // r.shape[1]), r.shape[1]
    blocks = [slice(start, start + step) for start in range(0, len(r), step)]
    largest, is_signed, is_whole = _columns(r, blocks)
    is_signed |= part in standard.signed
    tolerance, unsigned = (
        np.broadcast_to(each, shape).reshape(r.shape) if np.ndim(each) else np.broadcast_to(each, r.shape)
        for each in (standard.tolerance, standard.unsigned)
    )
    needed = 10.0 ** -standard.parts.get(part, standard.digits or 0)
    share = 1.0 if standard.rounding is None else min(1.0, standard.rounding / needed)
    worst, at, largest_error, found_places, by_column = -1.0, 0, 0.0, [], np.zeros(width, np.intp)
    for rows in blocks:
        found, expected = python[rows], r[rows]
        unequal = (found != expected) & ~(np.isnan(found) & np.isnan(expected))
        if worst >= 0 and not unequal.any():
            continue
        error = np.where(unequal, np.nan_to_num(np.abs(found - expected), nan=np.inf, posinf=np.inf), 0)
        # R's exact zero among numbers over 1 is no probability, so the port may have rounding there.
        is_difference = (
            is_signed if standard.rounding is None else is_signed | ((expected == 0) & (largest > 1))
        )
        beside = np.maximum(np.where(is_difference, largest, 0), standard.terms)
        scale = np.maximum(np.abs(expected), np.where(unsigned[rows], 0, share * beside))
        relative = np.nan_to_num((error - _LEAST_ERROR) / scale, nan=np.inf, posinf=np.inf)
        relative = np.where(error > _LEAST_ERROR, relative, 0)
        if standard.digits is not None:
            is_count = is_whole | (
                are_whole(found) & are_whole(expected) & (np.abs(expected) < _SURELY_WHOLE)
            )
            unequal = (relative > needed) | (is_count & (error >= 0.5))
        if standard.digits is not None and part in standard.parts:
            unequal |= error > 10.0**-standard.digits * max(largest.max(), _SMALL_PROBABILITY)
        unequal &= ~(error <= tolerance[rows]) | (error == 0)
        if by_column.sum() < MOST_CELLS:
            found_places.append(rows.start * width + np.flatnonzero(unequal))
        by_column += unequal.sum(axis=0)
        # A miss is the most telling example, and where all are equal, the largest is.
        telling = np.where(unequal, 1e3 + np.log1p(np.minimum(relative, 1e300)), np.minimum(relative, 1))
        if telling.max() > worst:
            example = telling if telling.any() else np.nan_to_num(np.abs(expected), posinf=0)
            example = np.where(unequal, relative, -1) if unequal.any() else example
            worst, at = float(telling.max()), rows.start * width + int(example.argmax())
        largest_error = max(largest_error, float(relative.max()))
    digits = max(0.0, min(float(-np.log10(largest_error)), ALL_DIGITS))
    return Misses(digits, at, np.concatenate(found_places)[:MOST_CELLS], by_column)


def _columns(values: Floats, blocks: list[slice]) -> tuple[Floats, NDArray[np.bool_], NDArray[np.bool_]]:
    """Return each column's largest finite size, whether it has a negative, and whether it is all whole."""
    largest = np.zeros(values.shape[1])
    is_signed, is_whole = np.zeros(len(largest), bool), np.ones(len(largest), bool)
    for block in (np.nan_to_num(values[rows], posinf=0, neginf=0) for rows in blocks):
        largest = np.maximum(largest, np.abs(block).max(axis=0))
        is_signed |= (block < 0).any(axis=0)
        is_whole &= are_whole(block).all(axis=0)
    return largest, is_signed, is_whole
