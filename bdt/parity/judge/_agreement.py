"""The one comparison, for our own cases and for users' scripts. It cannot pass by accident."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bdt._data import Floats
from bdt._errors import listed
from bdt.parity.values import Array, Opaque, Value, leaves, spelt

ALL_DIGITS = 16.0
DEFAULT_DIGITS = 12

_BLOCK_VALUES = 2**18
# Below 1e-308, doubles run out of digits. This is a few units in their last place.
_LEAST_ERROR = 4 * 5e-324
_SMALL_PROBABILITY = 0.01


class Cause(StrEnum):
    """A change that, undone, makes two results agree. Each member equals its text."""

    SIGNS = "signs"
    TRANSPOSED = "transposed"
    ORDER = "order"
    OFF_BY_ONE = "off by one"
    DIVISOR = "divisor"
    PRIOR = "prior"
    FACTOR = "factor"
    OFFSET = "offset"
    ROUNDING = "rounding"
    RANDOM_STREAM = "random stream"


@dataclass(frozen=True)
class Worst:
    """The value that agrees least, with its place counted from 0. A gap is None."""

    where: str
    ours: float | str | None
    theirs: float | str | None


@dataclass(frozen=True)
class Comparison:
    """How two results compare. It is true if they agree.

    Attributes
    ----------
    passed : bool
    digits : float or None
        Of the number that agrees least, up to 16. None if no numbers were compared.
    cause : Cause or None
    detail : str
        What differs and, if the cause is known, what to change.
    worst : object with `where`, `ours` and `theirs`, or None
    differing, compared : int
        How many values miss the standard, and how many there are.
    """

    passed: bool
    digits: float | None = None
    cause: Cause | None = None
    detail: str = ""
    worst: Worst | None = None
    differing: int = 0
    compared: int = 0

    def __bool__(self) -> bool:
        return self.passed


@dataclass(frozen=True)
class Refusal:
    """An error, in the place of a result."""

    message: str


@dataclass(frozen=True)
class Standard:
    """How closely two results must agree.

    A column in which R has no negative number, such as one of probabilities, is held value by value. Any
    other is held relative to its own largest value, since its small entries are differences.
    """

    digits: int | None = DEFAULT_DIGITS  # None: bit for bit
    reason: str = ""
    up_to_signs: tuple[str, ...] = ()  # parts whose columns may be negated, all as the first one's are
    refusal: tuple[str, str] | None = None  # patterns for R's message and for ours
    # Digits for parts that are probabilities. These still need `digits` beside their largest, unless that is
    # small.
    parts: Mapping[str, int] = field(default_factory=dict)
    signed: tuple[str, ...] = ()  # parts that are differences, even if none happens to be negative

    def __str__(self) -> str:
        if self.refusal:
            return "both refuse"
        closeness = "bit for bit" if self.digits is None else f"{self.digits} digits"
        closeness += "".join(f", {digits} in a small probability" for digits in set(self.parts.values()))
        return closeness + (", up to column signs" if self.up_to_signs else "")


def agreement(ours: Value | Refusal, theirs: Value | Refusal, standard: Standard) -> Comparison:
    """Parts, shapes, names, levels, text and gaps must be equal, and numbers must meet the standard."""
    if standard.refusal or isinstance(ours, Refusal) or isinstance(theirs, Refusal):
        return _refusals(ours, theirs, standard)
    our_parts, their_parts = dict(leaves(ours)), dict(leaves(theirs))
    if not their_parts or our_parts.keys() != their_parts.keys():
        return Comparison(
            False, detail=f"Our parts are {listed(our_parts, 12)}, and R's {listed(their_parts, 12)}."
        )
    our_parts = with_signs_of(their_parts, our_parts, standard.up_to_signs)
    return combined(
        [part_agreement(path, our_parts[path], part, standard) for path, part in their_parts.items()]
    )


def combined(outcomes: list[Comparison]) -> Comparison:
    def shortfall(outcome: Comparison) -> tuple[bool, float]:
        return outcome.passed, (ALL_DIGITS + 1 if outcome.digits is None else outcome.digits)

    return Comparison(
        all(outcomes),
        min((outcome.digits for outcome in outcomes if outcome.digits is not None), default=None),
        None,
        " ".join([outcome.detail for outcome in outcomes if not outcome.passed][:4]),
        min(outcomes, key=shortfall).worst,
        sum(outcome.differing for outcome in outcomes),
        sum(outcome.compared for outcome in outcomes),
    )


def with_signs_of(
    theirs: Mapping[str, Any], ours: Mapping[str, Any], parts: tuple[str, ...]
) -> dict[str, Any]:
    """Negate our columns as the first of `parts` needs. The rest of that fit get no flips of their own."""
    flipped, flips = dict(ours), dict[str, Floats]()
    for name in parts:
        for path in (path for path in theirs if path.rpartition("$")[2] == name):
            if (
                isinstance(ours[path], Array)
                and _mismatch(ours[path], theirs[path]) is None
                and not ours[path].is_text
            ):
                found, expected = (
                    each[path].values.reshape(len(each[path].values), -1) for each in (ours, theirs)
                )
                own = np.where(np.nansum(found * expected, axis=0) < 0, -1.0, 1.0)
                signs = flips.setdefault(path.rpartition("$")[0], own)[: len(own)]
                flipped[path] = replace(
                    ours[path], values=(found * np.resize(signs, len(own))).reshape(ours[path].values.shape)
                )
    return flipped


def part_agreement(path: str, ours: Array | Opaque, theirs: Array | Opaque, standard: Standard) -> Comparison:
    if ours == Opaque("NULL") and (isinstance(theirs, Array) or theirs == Opaque("list")):
        return Comparison(False, detail=_sentence("we give None, and R gives values", path), differing=1)
    if isinstance(ours, Opaque) or isinstance(theirs, Opaque) or _mismatch(ours, theirs):
        return Comparison(False, detail=_sentence(_mismatch(ours, theirs) or "", path))
    if theirs.is_text:
        unequal = (ours.values != theirs.values).ravel()
        digits, at, differing = None, int(unequal.argmax()), int(unequal.sum())
    else:
        digits, at, differing = _numbers(ours.values, theirs.values, path.rpartition("$")[2], standard)
    place = np.unravel_index(at, theirs.values.shape)
    labels = (
        int(i) if names is None else spelt(names[i : i + 1])[0]
        for i, names in zip(place, theirs.names, strict=True)
    )
    where = path + (f"{list(labels)}" if theirs.values.size > 1 else "")
    worst = Worst(where, _item(ours.values[place]), _item(theirs.values[place]))
    detail = (
        f"{f'At {where} w' if where else 'W'}e give {shown(worst.ours)}, and R gives {shown(worst.theirs)}."
    )
    return Comparison(
        not differing, digits, None, detail if differing else "", worst, differing, theirs.values.size
    )


def _sentence(clause: str, path: str) -> str:
    return f"{path}: {clause}." if path else f"{clause[:1].upper()}{clause[1:]}."


def shown(value: float | str | None) -> str:
    return "NA" if value is None else repr(value).removesuffix(".0")


def digits_text(digits: float | None) -> str:
    """Rounded down, so that it never claims more than was measured."""
    if digits is None:
        return "–"
    return "all" if digits == ALL_DIGITS else f"{int(digits * 10) / 10:.1f}"


def _item(value: Any) -> float | str | None:
    return (
        str(value) if isinstance(value, str) else None if value is None or np.isnan(value) else float(value)
    )


def _mismatch(ours: Array | Opaque, theirs: Array | Opaque) -> str | None:
    if isinstance(ours, Opaque) or isinstance(theirs, Opaque):
        kinds = [
            f"{side} is a {each.kind}"
            for side, each in (("ours", ours), ("R's", theirs))
            if isinstance(each, Opaque)
        ]
        return f"{' and '.join(kinds)}, which cannot be compared"
    if ours.values.shape != theirs.values.shape:
        return f"our shape is {ours.values.shape}, and R's is {theirs.values.shape}"
    if theirs.values.size == 0:
        return "there is nothing to compare"
    if ours.is_text != theirs.is_text:
        return "we give text, and R gives numbers" if ours.is_text else "we give numbers, and R gives text"
    if ours.levels != theirs.levels:
        return (
            f"our levels are {listed(ours.levels or ()) or 'none'}, and R's are "
            f"{listed(theirs.levels or ()) or 'none'}"
        )
    for pair in zip(ours.names, theirs.names, strict=True):
        if pair[0] is not pair[1]:
            found, expected = ([] if names is None else spelt(names) for names in pair)
            if found != expected:
                return f"our names are {listed(found) or 'none'}, and R's are {listed(expected) or 'none'}"
    return None


@np.errstate(all="ignore")
def _numbers(
    ours: NDArray[Any], theirs: NDArray[Any], part: str, standard: Standard
) -> tuple[float, int, int]:
    """The fewest digits, the flat position of that value, and how many values miss the standard."""
    ours, theirs = ours.reshape(len(ours), -1), theirs.reshape(len(theirs), -1)
    step = max(1, _BLOCK_VALUES // theirs.shape[1])
    blocks = [slice(start, start + step) for start in range(0, len(theirs), step)]
    largest, is_signed = np.zeros(theirs.shape[1]), np.full(theirs.shape[1], part in standard.signed)
    for block in (np.nan_to_num(theirs[rows], posinf=0, neginf=0) for rows in blocks):
        largest, is_signed = (
            np.maximum(largest, np.abs(block).max(axis=0)),
            is_signed | (block < 0).any(axis=0),
        )
    worst, at, differing = -1.0, 0, 0
    for rows in blocks:
        found, expected = ours[rows], theirs[rows]
        unequal = (found != expected) & ~(np.isnan(found) & np.isnan(expected))
        error = np.where(unequal, np.nan_to_num(np.abs(found - expected), nan=np.inf, posinf=np.inf), 0)
        relative = np.nan_to_num(
            (error - _LEAST_ERROR) / np.where(is_signed, largest, expected), nan=np.inf, posinf=np.inf
        )
        relative = np.where(error > _LEAST_ERROR, np.abs(relative), 0)
        if standard.digits is not None:
            unequal = relative > 10.0 ** -standard.parts.get(part, standard.digits)
        if standard.digits is not None and part in standard.parts:
            unequal |= error > 10.0**-standard.digits * max(largest.max(), _SMALL_PROBABILITY)
        differing += int(unequal.sum())
        if relative.max() > worst:
            # Where all are equal, the largest makes the most telling example.
            telling = (
                relative if relative.any() else np.nan_to_num(np.abs(expected), posinf=0) + 1e300 * unequal
            )
            worst, at = float(relative.max()), rows.start * theirs.shape[1] + int(telling.argmax())
    return max(0.0, min(float(-np.log10(worst)), ALL_DIGITS)), at, differing


def _refusals(ours: Value | Refusal, theirs: Value | Refusal, standard: Standard) -> Comparison:
    r_says, we_say = (side.message if isinstance(side, Refusal) else None for side in (theirs, ours))
    worst, patterns = Worst("the error", we_say, r_says), standard.refusal
    if patterns and r_says and we_say and re.search(patterns[0], r_says) and re.search(patterns[1], we_say):
        return Comparison(True, worst=worst)
    r_outcome, our_outcome = (
        "a result" if text is None else f"the error {text!r}" for text in (r_says, we_say)
    )
    return Comparison(False, detail=f"R gives {r_outcome}, and we give {our_outcome}.", worst=worst)
