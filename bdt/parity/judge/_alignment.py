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
        return _as_one_thing(python), _as_one_thing(r)
    python, r = _as_tables(python, r, hints) or _unstacked(python, r)
    if isinstance(python, Array) and isinstance(r, Array):
        return aligned_arrays(python, r, hints, in_a_fit)
    python_parts, r_parts = _as_parts(python, r), _as_parts(r, python)
    is_a_bare_array = isinstance(python, Array) and list(python_parts) == ["[[1]]"]
    if is_a_bare_array and r_parts.kind != "list" and len(r_parts) > 1:
        return python, Opaque(r_parts.kind)  # R's object, of which the port's array may be any part
    return _aligned_parts(python_parts, r_parts, hints, in_a_fit)


def _as_one_thing(value: Value) -> Array | Opaque:
    """Return a list as one thing that cannot be compared, so that a message does not name each part."""
    return Opaque(value.kind) if isinstance(value, Parts) else value


def _aligned_parts(python: Parts, r: Parts, hints: Hints, in_a_fit: bool) -> tuple[Parts, Parts]:
    """Align two lists, tables or fits. A part that only one has is kept if its lack is a fault."""
    python = _with_r_part_names(python, r)
    is_a_fit = python.fitted is not None
    python_aligned, r_aligned = python.like({}), r.like({})
    for name, part in r.items():
        if name not in python:
            if _must_be_in_the_port(name, python, r):
                r_aligned[name] = part
        elif holds_a_result(part) or holds_a_result(python[name]):
            if is_a_fit and name in _COMPONENTS:
                part = _leading(part, python[name])
            python_aligned[name], r_aligned[name] = aligned(python[name], part, hints, in_a_fit or is_a_fit)
    python_aligned |= _parts_that_r_must_have(python, r)
    if is_a_fit:
        shared = {name: part for name, part in r_aligned.items() if name in python_aligned}
        python_aligned.update(with_signs_of(shared, python_aligned, _AXES))
    return python_aligned, r_aligned


def _with_r_part_names(python: Parts, r: Parts) -> Parts:
    """Give the port's parts R's names: by position if either list has no names, and else by spelling."""
    is_fit = python.fitted is not None or r.fitted is not None
    has_no_names = any(all(name.startswith("[[") for name in parts) for parts in (python, r))
    if has_no_names and len(python) == len(r) and not is_fit:
        return python.like(zip(r, python.values(), strict=True))
    return with_r_columns(python, r)


def _must_be_in_the_port(name: str, python: Parts, r: Parts) -> bool:
    """Tell whether it is a difference to lack this part of R's.

    It is not if the port's value is a fit, or if the part is optional.
    """
    is_optional = r.fitted is not None and name in r.fitted.optional
    return python.fitted is None and not is_optional and holds_a_result(r[name])


def _parts_that_r_must_have(python: Parts, r: Parts) -> dict[str, Value]:
    """Return the port's parts that R lacks, unless they are the extras of a library's fit."""
    if python.fitted is not None and python.fitted.source not in ("bdt", "array"):
        return {}
    return {name: part for name, part in python.items() if name not in r and holds_a_result(part)}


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
    return _by_shared_columns(with_r_columns(python_table, r_table), r_table, hints)


def _by_shared_columns(python_table: Parts, r_table: Parts, hints: Hints) -> tuple[Parts, Parts] | None:
    """Return the tables with their rows sorted, if the order is arbitrary.

    Otherwise return them only if their columns partly overlap.
    """
    shared = [name for name in r_table if name in python_table]
    if hints.is_unordered and shared:
        labels = [name for name in shared if _are_labels(python_table[name], r_table[name])]
        return _in_one_order(python_table, r_table, labels)
    return (python_table, r_table) if shared and set(python_table) != set(r_table) else None


def _are_labels(python: Value, r: Value) -> bool:
    """Tell whether two columns may name their tables' rows, since R's holds text or whole numbers."""
    return isinstance(python, Array) and isinstance(r, Array) and (r.is_text or r.is_whole)


def _is_vector(value: Value) -> bool:
    return isinstance(value, Array) and value.values.ndim == 1


def _in_one_order(python: Parts, r: Parts, key: list[str]) -> tuple[Parts, Parts]:
    """Put two tables' rows in one order by their keys, if every row has a match."""
    python = with_r_columns(python, r)
    if key and all(_is_vector(table.get(name, NULL)) for table in (python, r) for name in key):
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
    return _sliced(value, axis)


def _sliced(value: Array, axis: int) -> Parts:
    """Split an array along an axis. The slices go by their labels, or by number if those are not unique."""
    rest = value.names[:axis] + value.names[axis + 1 :] or (None,)

    def slice_of(array: Array, at: int) -> Array:
        values = np.atleast_1d(np.asarray(array.values.take(at, axis), array.values.dtype))
        return Array(values, rest, None, array.special, tuple(slice_of(form, at) for form in array.forms))

    slices = [slice_of(value, at) for at in range(value.values.shape[axis])]
    if (names := value.names[axis]) is None or len(set(spelt(names))) < len(names):
        return numbered(slices)
    return Parts(zip(spelt(names), slices, strict=True))
