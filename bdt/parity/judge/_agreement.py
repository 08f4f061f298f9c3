"""Compare two arrays, or two nests of them, that are meant to have just the same form."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from bdt._data import Floats
from bdt._errors import counted, listed
from bdt.parity.judge._outcome import Comparison, Refusal, Worst, combined, shown, where_they_differ
from bdt.parity.judge._standard import Misses, Standard, misses
from bdt.parity.values import NULL, Array, Kind, Opaque, Value, as_datetimes, leaves, spelt


def agreement(python: Value | Refusal, r: Value | Refusal, standard: Standard) -> Comparison:
    """Compare two values strictly.

    Their parts, shapes, names, levels, text and gaps must be equal, and their numbers must meet the standard.
    """
    if standard.refusal or isinstance(python, Refusal) or isinstance(r, Refusal):
        return _refusals(python, r, standard)
    python_parts, r_parts = dict(leaves(python)), dict(leaves(r))
    if not r_parts or python_parts.keys() != r_parts.keys():
        return Comparison(
            False, detail=f"Python's parts are {listed(python_parts, 12)}, and R's {listed(r_parts, 12)}."
        )
    python_parts = with_signs_of(r_parts, python_parts, standard.up_to_signs)
    return combined(
        [part_agreement(path, python_parts[path], part, standard) for path, part in r_parts.items()]
    )


def with_signs_of(r: Mapping[str, Any], python: Mapping[str, Any], parts: tuple[str, ...]) -> dict[str, Any]:
    """Return Python's parts, with the columns of some negated to point the way of R's.

    The first of `parts` that a fit has decides the signs, and that fit's other parts get the same ones.
    """
    flipped, signs_by_fit = dict(python), dict[str, Floats]()
    for name, path in product(parts, r):
        fit, _, part = path.rpartition("$")
        if part != name or not isinstance(array := python[path], Array):
            continue
        if array.is_text or mismatch(array, r[path]) is not None:
            continue
        columns = array.values.reshape(len(array.values), -1)
        own_signs = np.where(
            np.nansum(columns * r[path].values.reshape(columns.shape), axis=0) < 0, -1.0, 1.0
        )
        signs = np.resize(signs_by_fit.setdefault(fit, own_signs), len(own_signs))
        flipped[path] = replace(array, values=(columns * signs).reshape(array.values.shape))
    return flipped


def part_agreement(path: str, python: Array | Opaque, r: Array | Opaque, standard: Standard) -> Comparison:
    """Compare one pair of arrays. `path` names them in a message."""
    return part_outcome(path, python, r, standard)[0]


def part_outcome(
    path: str, python: Array | Opaque, r: Array | Opaque, standard: Standard
) -> tuple[Comparison, Misses | None]:
    """Compare one pair of arrays, and also return the values that miss, if their forms match."""
    if python == NULL and (isinstance(r, Array) or r.kind == "list" or r.kind.endswith(" object")):
        return Comparison(False, detail=_sentence("R gives values, and Python None", path), differing=1), None
    if (clause := mismatch(python, r)) or isinstance(python, Opaque) or isinstance(r, Opaque):
        return Comparison(False, detail=_sentence(clause or "", path)), None
    found = misses(python.values, r.values, path.rpartition("$")[2], standard)
    where = path + (str(place_of(r, found.worst)) if r.values.size > 1 else "")
    worst = Worst(where, item_of(python, found.worst), item_of(r, found.worst))
    count = int(found.by_column.sum())
    detail = both_values(worst) if count else ""
    return Comparison(not count, found.digits, None, detail, worst, count, r.values.size), found


def both_values(worst: Worst, place: str = "") -> str:
    """Say what each side gives at the place where they differ most."""
    r, python = worst.theirs, worst.ours
    if isinstance(r, float) and isinstance(python, float) and (r % 1 or python % 1):
        # Enough digits are shown to see the difference, and a few more.
        first = next((digits for digits in range(17) if f"{r:.{digits}e}" != f"{python:.{digits}e}"), 16)
        r, python = (float(f"{number:.{max(6, first + 2)}e}") for number in (r, python))
    r_text, python_text = where_they_differ(shown(r), shown(python))
    place = place or (worst.where and f"At {worst.where}")
    return f"{place and f'{place}, '}R gives {r_text}, and Python {python_text}."


def place_of(array: Array, at: int) -> list[int | str]:
    """Return the label, or else the position from 0, on each axis of a flat position."""
    place = np.unravel_index(at, array.values.shape)
    return [
        int(i) if names is None else spelt(names[i : i + 1])[0]
        for i, names in zip(place, array.names, strict=True)
    ]


def item_of(array: Array, at: int) -> float | str | None:
    """Return the value at a flat position, as a number or as text, or None for a gap."""
    value = array.values[np.unravel_index(at, array.values.shape)]
    if isinstance(value, str) or value is None or np.isnan(value):
        return str(value) if isinstance(value, str) else None
    if array.kind in (Kind.TIMES, Kind.INSTANTS):
        text = re.sub(r"(T00:00:00)?\.0+$", "", str(as_datetimes(np.array([value]))[0])).replace("T", " ")
        return text + (" UTC" if array.kind is Kind.INSTANTS else "")
    return f"{float(value):.15g} seconds" if array.kind is Kind.DURATIONS else float(value)


def shown_items(array: Array, places: Any) -> list[str]:
    """Return the values at many flat positions, as text."""
    if array.kind not in (Kind.NUMBERS, Kind.TEXT):
        return [shown(item_of(array, at)).strip("'") for at in places]
    values = array.values[np.unravel_index(places, array.values.shape)].tolist()
    return [
        "NA" if value is None or value != value else value if array.is_text else shown(value)
        for value in values
    ]


def _sentence(clause: str, path: str) -> str:
    return f"{path}: {clause}." if path else f"{clause[:1].upper()}{clause[1:]}."


def mismatch(python: Array | Opaque, r: Array | Opaque) -> str | None:
    """Say what keeps two values from being compared cell by cell, or return None if nothing does."""
    if isinstance(python, Opaque) or isinstance(r, Opaque):
        sides = (("Python's", python), ("R's", r))
        kinds = [f"{side} is {_a(array.kind)}" for side, array in sides if isinstance(array, Opaque)]
        return f"{' and '.join(kinds)}, which cannot be compared"
    if python.values.shape != r.values.shape:
        return _other_shape(python.values.shape, r.values.shape)
    if r.values.size == 0:
        return "there is nothing to compare"
    if python.kind != r.kind:
        return f"R gives {r.kind}, and Python {python.kind}"
    if python.levels != r.levels:
        return _other_labels("levels", list(python.levels or ()), list(r.levels or ()))
    for pair in zip(python.names, r.names, strict=True):
        if pair[0] is not pair[1] and (found := _spelt(pair[0])) != (expected := _spelt(pair[1])):
            return _other_labels("names", found, expected)
    return None


def _a(noun: str) -> str:
    """Put "a" or "an" before a noun. Some of R's classes are said letter by letter, as in "an lm object"."""
    starts_with_a_vowel = noun[:1].lower() in "aeiou" or noun.startswith(("lm ", "ld", "ht", "hc"))
    return f"an {noun}" if starts_with_a_vowel else f"a {noun}"


def _spelt(names: pd.Index | None) -> list[str]:
    return [] if names is None else spelt(names)


def _other_shape(python: tuple[int, ...], r: tuple[int, ...]) -> str:
    if python[1:] == r[1:]:
        return f"{counted(r[0], 'row' if python[1:] else 'value')} in R, {python[0]:,} in Python"
    found, expected = (" × ".join(f"{size:,}" for size in shape) for shape in (python, r))
    return f"its shape is {expected} in R, and {found} in Python"


def _other_labels(what: str, python: list[str], r: list[str]) -> str:
    start = next((at for at, pair in enumerate(zip(python, r, strict=False)) if pair[0] != pair[1]), 0)
    start, place = (start, f"from place {start} on, ") if start > 5 else (0, "")
    return (
        f"{place}Python's {what} are {listed(python[start:]) or 'none'}, and R's are "
        f"{listed(r[start:]) or 'none'}"
    )


def _refusals(python: Value | Refusal, r: Value | Refusal, standard: Standard) -> Comparison:
    """Compare two outcomes of which one is an error. Both must be errors with the expected messages."""
    r_says, python_says = (side.message if isinstance(side, Refusal) else None for side in (r, python))
    worst, patterns = Worst("the error", python_says, r_says), standard.refusal
    if (
        patterns
        and r_says
        and python_says
        and re.search(patterns[0], r_says)
        and re.search(patterns[1], python_says)
    ):
        return Comparison(True, worst=worst)
    r_outcome, python_outcome = (
        "a result" if text is None else f"the error {text!r}" for text in (r_says, python_says)
    )
    return Comparison(False, detail=f"R gives {r_outcome}, and Python {python_outcome}.", worst=worst)
