"""Find the causes that leave the values as they are, but put them elsewhere."""

from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bdt._errors import listed
from bdt.parity.causes._evidence import MOST_LISTED, Difference, Explanation, sample_of
from bdt.parity.judge import Cause, agreement, aligned
from bdt.parity.values import Array

FILLED_BY_ROW = 'It was filled row by row, and R fills column by column. Give order="F".'

_LOCALE = "R sorts text as a dictionary does, and Python puts capitals first; bdt.factor gives R's order."
_MOST_TO_PERMUTE = 6


def transposed(difference: Difference) -> Explanation | None:
    if difference.python.values.ndim == 2 and _agrees(difference.python.transposed(), difference):
        return Explanation(Cause.TRANSPOSED, "Its rows are R's columns. Take .T.")
    return None


def by_name(difference: Difference) -> Explanation | None:
    """Find the same values under the same names and levels, in another order."""
    python, r = difference.python, difference.r
    if python.values.shape != r.values.shape:
        return None
    values, levels, advice = python.values, python.levels, ""
    for axis, python_names, r_names in difference.axes_with_other_names():
        if (order := positions_of(r_names, python_names)) is None:
            return None
        values = values.take(order, axis)
        advice = _both_orders("names", python_names.tolist(), r_names.tolist())
    if levels and r.levels and levels != r.levels and set(levels) == set(r.levels):
        advice, levels = _both_orders("levels", list(levels), list(r.levels)), r.levels
    if advice and _agrees(Array(values, r.names, levels, python.special), difference):
        return Explanation(Cause.ORDER, advice)
    return None


def positions_of(names: pd.Index, among: pd.Index) -> NDArray[np.intp] | None:
    """Return where each name stands among some others, or None unless all are there, once each."""
    if not (names.is_unique and among.is_unique):
        return None
    positions = among.get_indexer(names)
    return positions if positions.min() >= 0 else None


def _both_orders(kind: str, python: list[str], r: list[str]) -> str:
    sentence = f"Its {kind} run {listed(python)}, and R's {listed(r)}."
    is_by_locale = python == sorted(python) and r == sorted(r, key=str.casefold)
    return f"{sentence} {_LOCALE}" if is_by_locale else sentence


def by_value(difference: Difference) -> Explanation | None:
    """Find the same columns, rows or values in another order, where that is not likely to be chance.

    Only an axis with no names may move. Values that stand under other labels are wrong, and not just in
    another order.
    """
    is_a_vector = difference.python.values.ndim == 1
    searches = [_values_moved] if is_a_vector else [_rows_or_columns_moved, _both_moved, _filled_by_row]
    advice = next(filter(None, (search(difference) for search in searches)), None)
    return None if advice is None else Explanation(Cause.ORDER, advice)


def _values_moved(difference: Difference) -> str | None:
    python, r = difference.python.values, difference.r.values
    if not (_has_no_names(difference) and _is_varied(r, 0)):
        return None
    # Any two shuffles of the same rows hold the same values.
    hints = difference.hints
    is_shuffle = hints.drew and (difference.r.is_text or hints.calls_any("sample sample.int"))
    is_sorted = pd.Index(python).is_monotonic_increasing or pd.Index(r).is_monotonic_increasing
    if (is_sorted or not is_shuffle) and difference.is_undone_by(python[_order(python, r, 0)]):
        return "It has R's values in another order."
    return None


def _rows_or_columns_moved(difference: Difference) -> str | None:
    python, r = difference.python.values, difference.r.values
    for axis, kind in ((1, "columns"), (0, "rows")) if python.ndim == 2 else ():
        if difference.r.names[axis] is not None or not _is_varied(r, axis):
            continue
        order = _order(python, r, axis)
        if difference.is_undone_by(python.take(order, axis)):
            places = f" R's are Python's at {order.tolist()}." if len(order) <= MOST_LISTED else ""
            return f"It has R's {kind} in another order.{places}"
    return None


def _both_moved(difference: Difference) -> str | None:
    """Try each order of a small square matrix's rows and columns together, as in a table of two factors."""
    python = difference.python.values
    is_small_and_square = python.ndim == 2 and len(python) == python.shape[1] <= _MOST_TO_PERMUTE
    if is_small_and_square and _has_no_names(difference):
        for order in map(list, permutations(range(len(python)))):
            if difference.is_undone_by(python[order][:, order]):
                return f"Its rows and its columns are in another order. R's are Python's at {order}."
    return None


def _filled_by_row(difference: Difference) -> str | None:
    python = difference.python.values
    is_so = _has_no_names(difference) and difference.is_undone_by(python.reshape(python.shape[::-1]).T)
    return FILLED_BY_ROW if is_so else None


def _has_no_names(difference: Difference) -> bool:
    return all(names is None for names in difference.r.names)


def _agrees(python: Array, difference: Difference) -> bool:
    return agreement(*aligned(python, difference.r, difference.hints), difference.standard).passed


def _is_varied(values: NDArray[Any], axis: int) -> bool:
    """Tell whether most values are distinct. Two lists of a few labels may have equal counts by chance."""
    keys = sample_of(_keys(values, axis))
    return 2 * len(pd.unique(keys)) >= len(keys)


def _keys(values: NDArray[Any], axis: int) -> NDArray[Any]:
    """Return something to sort the rows or the columns by, which rounding does not upset."""
    if values.dtype == object:
        lines = np.moveaxis(values, axis, 0).reshape(values.shape[axis], -1)
        return np.array(["\0".join(map(str, line)) for line in lines], dtype=object)
    if values.ndim == 1:
        return values
    weights = np.sqrt(np.arange(2.0, 2 + values.shape[1 - axis]))
    return np.asarray(np.moveaxis(np.nan_to_num(values), axis, 0) @ weights)


def _order(python: NDArray[Any], r: NDArray[Any], axis: int) -> NDArray[np.intp]:
    """Return which of Python's rows or columns goes to each of R's places."""
    found, expected = _keys(python, axis), _keys(r, axis)
    order = np.arange(len(found))
    # The ends tell most mismatches, at a fraction of the cost of sorting.
    if found.dtype == object or np.allclose(
        [np.nanmin(found), np.nanmax(found)], [np.nanmin(expected), np.nanmax(expected)], 1e-3, 0
    ):
        order[np.argsort(expected, kind="stable")] = np.argsort(found, kind="stable")
    return order
