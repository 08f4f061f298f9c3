"""Bring two results into one shape: a list, a table or a fit against whatever the other side made of it."""

import numpy as np
import pandas as pd

from bdt.parity.judge._agreement import with_signs_of
from bdt.parity.judge._arrays import aligned_arrays
from bdt.parity.judge._hints import Hints
from bdt.parity.judge._tables import as_table, height, index_as_columns, matched_rows, with_r_columns
from bdt.parity.values import (
    NULL,
    Array,
    Fitted,
    Opaque,
    Parts,
    Value,
    folded,
    holds_a_result,
    numbered,
    plain,
    spelt,
)

# An axis may point either way, and a port may keep only the leading components.
_AXES = ("scaling", "rotation", "x")
_COMPONENTS = ("rotation", "sdev")


def aligned(python: Value, r: Value, hints: Hints, in_a_fit: bool = False) -> tuple[Value, Value]:
    """Return both values in one form, so that the parts which both have go by one name.

    Tables are laid out as columns, an array that meets a list is split into parts, and each pair of arrays is
    then aligned in its turn. No number is changed, but for the signs of a fit's axes.
    """
    if python == NULL and isinstance(r, Array) and r.values.size == 1:
        python = plain([None])
    if isinstance(python, Opaque) or isinstance(r, Opaque):
        # A list is one thing that cannot be compared, and not one for each of its parts.
        return tuple(Opaque(each.kind) if isinstance(each, Parts) else each for each in (python, r))  # type: ignore[return-value]
    python, r = _as_tables(python, r, hints) or _unstacked(python, r)
    if isinstance(python, Array) and isinstance(r, Array):
        return aligned_arrays(python, r, hints, in_a_fit)
    python_parts, r_parts = _as_parts(python, r), _as_parts(r, python)
    if (
        r_parts.kind != "list"
        and isinstance(python, Array)
        and list(python_parts) == ["[[1]]"]
        and len(r_parts) > 1
    ):
        return python, Opaque(r_parts.kind)  # R's object, of which the port's array may be any part
    return _aligned_parts(python_parts, r_parts, hints, in_a_fit)


def _aligned_parts(python: Parts, r: Parts, hints: Hints, in_a_fit: bool) -> tuple[Parts, Parts]:
    """Align two lists, tables or fits. A part that only one has is kept if its lack is a fault."""
    is_fit = python.fitted is not None or r.fitted is not None
    by_position = any(all(name.startswith("[[") for name in each) for each in (python, r))
    if by_position and len(python) == len(r) and not is_fit:
        python = python.like(zip(r, python.values(), strict=True))
    else:
        python = with_r_columns(python, r)
    left, right = python.like({}), r.like({})
    optional = r.fitted.optional if r.fitted else ()
    for name, part in r.items():
        if name in python and (holds_a_result(part) or holds_a_result(python[name])):
            if python.fitted is not None and name in _COMPONENTS:
                part = _leading(part, python[name])
            left[name], right[name] = aligned(
                python[name], part, hints, in_a_fit or python.fitted is not None
            )
        elif name not in python and python.fitted is None and holds_a_result(part) and name not in optional:
            right[name] = part
    if python.fitted is None or python.fitted.source in ("bdt", "array"):
        left |= {name: part for name, part in python.items() if name not in r and holds_a_result(part)}
    if python.fitted is not None:
        left.update(with_signs_of({name: right[name] for name in right if name in left}, left, _AXES))
    return left, right


def _leading(r: Value, python: Value) -> Value:
    """Return as many of R's first components as the port has kept."""
    if isinstance(python, Array) and isinstance(r, Array) and python.values.shape[-1] < r.values.shape[-1]:
        return r.taken(np.arange(python.values.shape[-1]), r.values.ndim - 1)
    return r


def _as_tables(python: Array | Parts, r: Array | Parts, hints: Hints) -> tuple[Parts, Parts] | None:
    """Return both values as tables, if one has its keys in an index or they share only some columns."""
    python_table, r_table = as_table(python), as_table(r)
    if python_table is None or r_table is None or (_is_vector(python) and _is_vector(r)):
        return None
    if moved := index_as_columns(python_table, r_table, _is_vector(python)):
        return _in_one_order(moved[0], r_table, moved[1])
    if moved := index_as_columns(r_table, python_table, _is_vector(r)):
        return _in_one_order(python_table, *moved)
    if _is_vector(python) or _is_vector(r):
        return None
    python_table = with_r_columns(python_table, r_table)
    shared = [name for name in r_table if name in python_table]
    if hints.is_unordered and shared:
        labels = [
            name
            for name in shared
            if all(isinstance(each[name], Array) for each in (python_table, r_table))
            and (r_table[name].is_text or r_table[name].is_whole)
        ]
        return _in_one_order(python_table, r_table, labels)
    return (python_table, r_table) if shared and set(python_table) != set(r_table) else None


def _is_vector(value: Value) -> bool:
    return isinstance(value, Array) and value.values.ndim == 1


def _in_one_order(python: Parts, r: Parts, key: list[str]) -> tuple[Parts, Parts]:
    """Put two tables' rows in one order by their keys, if every row has a match."""
    python = with_r_columns(python, r)
    if key and all(_is_vector(each.get(name, NULL)) for each in (python, r) for name in key):
        found, expected, rows = matched_rows(python, r, key)
        if rows.matched == height(python) == height(r):
            return found, expected
    return python, r


def _unstacked(python: Array | Parts, r: Array | Parts) -> tuple[Array | Parts, Array | Parts]:
    """Reshape a Series with two levels of index into a matrix, if it meets a two-way table of R's."""
    if not (isinstance(python, Array) and isinstance(r, Array) and not python.is_text and _is_vector(python)):
        return python, r
    index = python.names[0]
    if index is None or index.nlevels != 2 or not index.is_unique or r.values.ndim != 2:
        return python, r
    wide = pd.Series(python.values, index).unstack(
        fill_value=0 if r.is_whole and not np.isnan(r.values).any() else None
    )
    return Array(wide.to_numpy(), (wide.index, wide.columns), None, python.special), r


def _as_parts(value: Array | Parts, other: Array | Parts) -> Parts:
    """Split an array into columns if it meets a table, and into rows if it meets a list."""
    if isinstance(value, Parts):
        return value
    assert isinstance(other, Parts)
    if other.fitted is not None and other.fitted.parts_in and (named := other.fitted.parts_in(value)):
        parts = Parts(named)
        parts.fitted = Fitted(source="array")
        return parts
    keys = set(map(folded, other))
    columns = set() if value.names[-1] is None else set(map(folded, spelt(value.names[-1])))
    has_those_columns = not columns.isdisjoint(keys)
    axis = value.values.ndim - 1 if has_those_columns or other.is_table else 0
    if not value.values.size:
        return Parts()
    if value.values.shape[axis] != len(keys) and not has_those_columns:
        return numbered([value])
    rest = value.names[:axis] + value.names[axis + 1 :] or (None,)

    def slice_of(array: Array, at: int) -> Array:
        values = np.atleast_1d(np.asarray(array.values.take(at, axis), array.values.dtype))
        return Array(values, rest, None, array.special, tuple(slice_of(form, at) for form in array.forms))

    slices = [slice_of(value, at) for at in range(value.values.shape[axis])]
    if (names := value.names[axis]) is None or len(set(spelt(names))) < len(names):
        return numbered(slices)
    return Parts(zip(spelt(names), slices, strict=True))
