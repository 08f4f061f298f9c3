"""Bring two arrays into one form, forgiving only what the two languages spell differently."""

import re
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from bdt._data import Floats, Integers
from bdt.parity.judge._hints import Hints, name_p_values
from bdt.parity.values import (
    Array,
    Kind,
    as_term,
    cells,
    in_r_spelling,
    intervals_in_r_spelling,
    label,
    spelt,
)

_YEARS = range(1800, 2201)
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?)?(Z|[-+]\d\d:?\d\d)?")
_TRUTH = {"TRUE": 1.0, "FALSE": 0.0, "True": 1.0, "False": 0.0}
_ROW_NUMBER = r"[1-9]\d{0,14}(\.\d+)?"  # R calls a repeated row 3.1
_MOST_LABELS = 10_000  # that are searched for intervals
_MOST_TERMS_READ = 50  # in the search for an intercept


def aligned_arrays(python: Array, r: Array, hints: Hints, in_a_fit: bool = False) -> tuple[Array, Array]:
    """Return two arrays with one kind of value, one number of axes, and R's spelling of their labels.

    Names and levels that only one side has are dropped, and so are row numbers. The terms of a fit are put in
    R's order.
    """
    python, r = of_one_kind(python, r)
    if python.values.ndim != r.values.ndim:
        python, r = _squeezed(python), _squeezed(r)
    if python.kind is r.kind is Kind.TEXT:
        python = _with_r_labels(python, r)
    if python.levels is None or r.levels is None:
        python, r = replace(python, levels=None), replace(r, levels=None)
    if python.values.shape != r.values.shape:
        return python, r
    for axis in range(r.values.ndim):
        python_names, r_names = _aligned_names(python.names[axis], r.names[axis], r, hints)
        python, r = _named(python, axis, python_names), _named(r, axis, r_names)
        if python_names is None or r_names is None or python_names is r_names:
            continue
        if (order := _order_of_terms(python_names, r_names, hints, in_a_fit)) is not None:
            python = _named(python.taken(order, axis), axis, r_names)
    return python, r


def _order_of_terms(python: pd.Index, r: pd.Index, hints: Hints, in_a_fit: bool) -> Integers | None:
    """Return the port's position for each of R's labels, or None if the port is held to R's order.

    A formula's terms come in another order from patsy than from R. In a fit, the terms that are spelt
    otherwise are taken in turn, and their numbers then tell whether they are the same.
    """
    are_unique = python.is_unique and r.is_unique
    if in_a_fit:
        order = python.get_indexer(r) if are_unique else np.arange(len(python))
        order[order < 0] = np.setdiff1d(np.arange(len(python)), order)
        return order
    is_reordering = are_unique and python.isin(r).all()
    if is_reordering and (hints.is_unordered or "intercept" in map(as_term, r[:_MOST_TERMS_READ])):
        return python.get_indexer(r)
    return None


def of_one_kind(python: Array, r: Array) -> tuple[Array, Array]:
    """Convert two arrays to a kind of value that both can take, and prefer one in which they are equal."""
    if python.kind is r.kind:
        return python, r
    if r.kind is Kind.DIGITS and python.is_whole:  # R kept every digit, so a double is held to them all
        digits = [None if np.isnan(number) else f"{number:.0f}" for number in python.values.flat]
        values = np.array(digits, dtype=object).reshape(python.values.shape)
        return Array(values, python.names, None, Kind.DIGITS), r
    pairs = [
        (replace(found, names=python.names), replace(expected, names=r.names))
        for found, expected in product(_forms(python, r), _forms(r, python))
        if found.kind is expected.kind and found.values.ndim == python.values.ndim
    ]
    equal = (
        pair for pair in pairs if pd.Index(pair[0].values.ravel()).equals(pd.Index(pair[1].values.ravel()))
    )
    return next(equal, pairs[0] if pairs else (python, r))


def _forms(array: Array, other: Array) -> list[Array]:
    """Return the forms that an array can take, such as a factor's codes or a text's numbers."""
    if pd.isna(array.values).all():  # gaps have no kind
        return [
            array,
            Array(np.full(array.values.shape, None if other.is_text else np.nan), (), None, other.special),
        ]
    read = _read(array) if array.kind is Kind.TEXT else None
    return [array, *array.forms, *([] if read is None else [read, *read.forms])]


def _read(text: Array) -> Array | None:
    """Parse text as numbers, truth values or times, or return None unless a program would spell it so."""
    codes, labels = pd.factorize(text.values.ravel())
    if all(map(_ISO_TIME.fullmatch, labels)):
        has_zone = any(_ISO_TIME.fullmatch(text)[4] for text in labels)  # type: ignore[index]
        times = pd.to_datetime(pd.Index(labels), format="ISO8601", utc=has_zone, errors="coerce")
        values = None if times.hasnans else [*times, None]
    else:
        values = [*map(_number, labels), None]
        values = values if len(set(values)) == len(values) else None
    return None if values is None else cells(np.array(values, dtype=object)[codes].reshape(text.values.shape))


def _number(text: str) -> float | None:
    """Parse a number or a truth value, or return None. A text such as "001" is a code, and no number."""
    try:
        number = _TRUTH[text] if text in _TRUTH else float(text)
    except ValueError:
        return None
    is_plainly_spelt = text in (*_TRUTH, label(number), repr(number), f"{number:.0f}")
    return number if is_plainly_spelt and not np.isnan(number) else None


def _squeezed(array: Array) -> Array:
    names = tuple(names for names, size in zip(array.names, array.values.shape, strict=True) if size != 1)
    return Array(np.atleast_1d(array.values.squeeze()), names or (None,), array.levels, array.special)


def _named(array: Array, axis: int, names: pd.Index | None) -> Array:
    return replace(array, names=(*array.names[:axis], names, *array.names[axis + 1 :]))


def _with_r_labels(python: Array, r: Array) -> Array:
    """Give R's spelling to the intervals in an array of text. Any other text is left as it is."""
    first = r.levels[0] if r.levels else next(filter(None, r.values.flat), "")
    if not first.startswith(("(", "[")):
        return python
    labels, expected = (
        side.levels or [*filter(None, pd.unique(side.values.ravel()))] for side in (python, r)
    )
    if len(labels) > _MOST_LABELS:
        return python
    renamed = dict(zip(labels, intervals_in_r_spelling(labels, expected), strict=True))
    values = np.array([renamed.get(text, text) for text in python.values.flat], dtype=object)
    return replace(
        python, values=values.reshape(python.values.shape), levels=python.levels and tuple(renamed.values())
    )


def _aligned_names(
    python: pd.Index | None, r: pd.Index | None, array: Array, hints: Hints
) -> tuple[pd.Index | None, pd.Index | None]:
    if python is None or r is None:
        # One side's word that a value is a p-value holds for both.
        names = r if python is None else python
        return (names, names) if names is not None and name_p_values(names).any() else (None, None)
    if _are_row_numbers(python, r, array, hints):
        return None, None
    if python is r or python.equals(r):
        return r, r
    expected = spelt(r)
    found = in_r_spelling(spelt(python), expected)
    return (r, r) if found == expected else (pd.Index(found, dtype=object), pd.Index(expected, dtype=object))


def _are_row_numbers(python: pd.Index, r: pd.Index, array: Array, hints: Hints) -> bool:
    """Tell whether both sides' labels are only automatic row names and a default index.

    Other whole numbers, such as years, are labels and must agree. Where the labels alone cannot tell, the
    hints say whether R's code gave the names, and how many rows its tables have.
    """
    if python.dtype.kind not in "iu" or python.name is not None or r.name is not None or not len(r):
        return False
    if r.dtype.kind not in "iu":
        return _are_row_numbers_as_text(python, r, array, hints)
    # Only a data frame has whole numbers, and not text, as its row names.
    if (r == np.arange(1, len(r) + 1)).all():
        return True
    return not hints.gives_row_names and (hints.most_rows is not None or bool((python + 1 == r).all()))


def _are_row_numbers_as_text(python: pd.Index, r: pd.Index, array: Array, hints: Hints) -> bool:
    """Tell whether the names of a vector or a matrix are row numbers, as those of `fitted(fit)` are."""
    if not pd.Series(r, dtype=object).astype(str).str.fullmatch(_ROW_NUMBER).all():
        return False
    python_rows, r_rows = python.to_numpy(), np.floor(r.to_numpy(dtype=object).astype(float))
    from_one = np.arange(1, len(r) + 1)
    if np.array_equal(r_rows, from_one) and not hints.has_own_labels:
        is_reordering = any(np.array_equal(np.sort(python_rows), rows) for rows in (from_one, from_one - 1))
        if not (is_reordering or array.is_whole):
            return True
    could_be_rows = _could_be_rows(r_rows, hints)
    if could_be_rows and hints.most_rows is not None and hints.has_row_names:
        return True
    if not np.array_equal(python_rows + 1, r_rows):
        return False
    return np.array_equal(r_rows, from_one) or (could_be_rows and not hints.has_own_labels)


def _could_be_rows(numbers: Floats, hints: Hints) -> bool:
    """Tell whether some numbers are small enough to be those of rows.

    With no code to go by, years are not.
    """
    if hints.most_rows is not None:
        return bool(numbers.max() <= max(hints.most_rows, len(numbers)))
    are_years = int(numbers.min()) in _YEARS and int(numbers.max()) in _YEARS
    return bool(numbers.max() <= 100 * max(len(numbers), 10)) and not are_years
