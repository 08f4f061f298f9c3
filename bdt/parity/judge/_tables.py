"""Move a table's keys between its index and its columns, and match two tables' rows by their keys."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from bdt._data import Integers
from bdt._errors import counted
from bdt.parity.judge._agreement import shown_items
from bdt.parity.judge._arrays import aligned_arrays
from bdt.parity.judge._hints import Hints
from bdt.parity.judge._standard import MOST_CELLS
from bdt.parity.values import Array, Kind, Parts, Value, folded, in_r_spelling, plain, spelt, table_of

_KEYS_TO_SHOW = 5


@dataclass(frozen=True)
class KeySet:
    count: int
    keys: list[str]  # the first of them

    def __str__(self) -> str:
        return ("the first are " if self.count > _KEYS_TO_SHOW else "") + "; ".join(self.keys[:_KEYS_TO_SHOW])


@dataclass(frozen=True)
class RowMatch:
    """This says how two tables' rows were matched. Repeated keys meet in the order of their other values."""

    key: tuple[str, ...]
    matched: int
    only_in_r: KeySet
    only_in_python: KeySet
    repeated_in_r: KeySet
    repeated_in_python: KeySet

    def without_keys(self) -> "RowMatch":
        """Return the counts alone."""
        key_sets = (self.only_in_r, self.only_in_python, self.repeated_in_r, self.repeated_in_python)
        return RowMatch(self.key, self.matched, *(KeySet(keys.count, []) for keys in key_sets))

    @property
    def lacking(self) -> list[str]:
        sides = {"R": self.only_in_r, "Python": self.only_in_python}
        return [
            f"Only {side} has {counted(keys.count, 'row')}: {keys}."
            for side, keys in sides.items()
            if keys.count
        ]

    @property
    def repeats(self) -> list[str]:
        sides = {"R": self.repeated_in_r, "Python": self.repeated_in_python}
        return [
            f"{side} repeats {counted(keys.count, 'key')}: {keys}."
            for side, keys in sides.items()
            if keys.count
        ]


def as_table(value: Value) -> Parts | None:
    """Return the columns of a data frame, a matrix with column names or a labelled vector, or None."""
    if isinstance(value, Parts):
        return value if value.is_table and value else None
    if not isinstance(value, Array):
        return None
    if value.values.ndim == 1 and value.names[0] is not None:
        return table_of({value.title or "": value})
    if value.values.ndim != 2 or value.names[1] is None or not value.names[1].is_unique:
        return None
    columns = (Array(column, value.names[:1], None, value.special) for column in value.values.T)
    return table_of(zip(spelt(value.names[1]), columns, strict=True)) or None


def height(table: Parts) -> int:
    column = next(iter(table.values()))
    return (
        len(column.values) if isinstance(column, Array) else len(column) if isinstance(column, Parts) else 0
    )


def index_of(table: Parts) -> pd.Index | None:
    return next((column.names[0] for column in table.values() if isinstance(column, Array)), None)


def with_r_columns(python: Parts, r: Parts) -> Parts:
    return python.like(zip(in_r_spelling(list(python), list(r)), python.values(), strict=True))


def index_as_columns(table: Parts, other: Parts, is_vector: bool) -> tuple[Parts, list[str]] | None:
    """Turn a table's index into the columns that the other table has in its place.

    Return the new table and the names of those columns, or None if the other table has no such columns.
    `is_vector` says that the table is only a labelled vector, which takes the name of the other's last
    column.
    """
    index = index_of(table)
    if index is None or (index.names == [None] and index.dtype.kind in "iu"):
        return None
    names = [] if is_vector else in_r_spelling(list(table), list(other))
    keys = _names_for_index(index, table, other, [name for name in other if name not in names])
    if keys is None or (is_vector and len(other) != len(keys) + 1):
        return None
    if is_vector:
        names = [name for name in other if name not in keys]
    columns = dict(zip(names, map(_without_rows, table.values()), strict=True))
    return table_of(_key_columns(index, keys, other) | columns), keys


def _names_for_index(index: pd.Index, table: Parts, other: Parts, lone: list[str]) -> list[str] | None:
    """Choose, from the columns that only the other table has, one for each level of an index."""
    keys = in_r_spelling([str(name or "term") for name in index.names], lone)  # as broom calls it
    if set(keys) <= set(lone):
        return keys
    has_room = len(other) == len(table) + index.nlevels and height(table) == height(other)
    return lone[: index.nlevels] if has_room else None


def _key_columns(index: pd.Index, keys: list[str], other: Parts) -> dict[str, Value]:
    """Return an index's levels as columns. The terms of a formula get the other table's spelling."""
    terms = other["term"] if keys == ["term"] else None
    if isinstance(terms, Array) and terms.is_text and terms.values.all():
        return {"term": plain(in_r_spelling(spelt(index), terms.values.tolist()))}
    return {key: plain(index.get_level_values(at).array) for at, key in enumerate(keys)}


def with_key_columns(table: Parts, key: Sequence[str]) -> Parts:
    """Turn into columns the levels of a table's index that the key names."""
    if (index := index_of(table)) is None:
        return table
    wanted = set(map(folded, key)).difference(map(folded, table))
    levels = [name for name in index.names if isinstance(name, str) and folded(name) in wanted]
    if not levels:
        return table
    columns = {name: plain(index.get_level_values(name).array) for name in levels}
    return table_of(columns | {name: _without_rows(column) for name, column in table.items()})


def matched_rows(python: Parts, r: Parts, key: Sequence[str]) -> tuple[Parts, Parts, RowMatch]:
    """Return the rows whose keys both tables have, in R's order. Both must have the key's columns."""
    python, r = _without_row_names(python), _without_row_names(r)
    r_codes, python_codes = _key_codes(python, r, key)
    repeated_in_r, repeated_in_python = _first_of_repeats(r_codes), _first_of_repeats(python_codes)
    if len(repeated_in_r) or len(repeated_in_python):
        # Rows with one key are told apart by their turn among those rows.
        shared, total = [name for name in r if name in python], len(r_codes) + len(python_codes)
        r_codes = r_codes * total + _turns(r_codes, [r[name] for name in shared])
        python_codes = python_codes * total + _turns(python_codes, [python[name] for name in shared])
    places = pd.Index(python_codes).get_indexer(pd.Index(r_codes))
    kept, is_taken = np.flatnonzero(places >= 0), np.zeros(len(python_codes), bool)
    is_taken[places[kept]] = True
    rows = RowMatch(
        tuple(key),
        len(kept),
        key_set(r, key, np.flatnonzero(places < 0)),
        key_set(python, key, np.flatnonzero(~is_taken)),
        key_set(r, key, repeated_in_r),
        key_set(python, key, repeated_in_python),
    )
    return taken(python, places[kept]), taken(r, kept), rows


def _key_codes(python: Parts, r: Parts, key: Sequence[str]) -> tuple[Integers, Integers]:
    """Number the keys of R's rows and of the port's, so that equal keys get equal numbers."""
    codes = np.zeros(height(r) + height(python), np.int64)
    for name in key:
        python_column, r_column = aligned_arrays(python[name], r[name], Hints())
        if python_column.kind is r_column.kind:
            values = np.concatenate([r_column.values, python_column.values])
        else:
            values = np.concatenate([_as_text(r_column), _as_text(python_column)])
        own, distinct = pd.factorize(values, use_na_sentinel=False)
        codes = pd.factorize(codes * len(distinct) + own)[0]
    return codes[: height(r)], codes[height(r) :]


def _first_of_repeats(codes: Integers) -> Integers:
    """Return the first row of each key that stands more than once."""
    index = pd.Index(codes)
    return np.flatnonzero(index.duplicated(keep=False) & ~index.duplicated())


def _without_row_names(table: Parts) -> Parts:
    return table.like({name: _without_rows(column) for name, column in table.items()})


def taken(table: Parts, places: Integers) -> Parts:
    def rows_of(column: Value) -> Value:
        if isinstance(column, Parts):
            items = list(column.values())
            return Parts({f"[[{at}]]": items[place] for at, place in enumerate(places.tolist(), 1)})
        return column.taken(places) if isinstance(column, Array) else column

    return table.like({name: rows_of(column) for name, column in table.items()})


def key_set(table: Parts, key: Sequence[str], places: Integers) -> KeySet:
    columns = [[f"{name} = {key}" for key in shown_items(table[name], places[:MOST_CELLS])] for name in key]
    return KeySet(len(places), list(map(", ".join, zip(*columns, strict=True))))


def sorted_rows(columns: Sequence[Value]) -> Integers:
    """Return an order of the rows that depends on their values alone, and that rounding hardly upsets."""
    arrays = [column for column in columns if isinstance(column, Array) and column.values.ndim == 1]
    keys: list[Any] = [
        pd.factorize(array.values, sort=True)[0] if array.is_text else _coarse(array)
        for array in reversed(arrays)
    ]
    return np.lexsort(keys)


def _coarse(column: Array) -> Any:
    if column.is_whole or column.kind is not Kind.NUMBERS:
        return column.values
    fractions, exponents = np.frexp(column.values)
    return np.ldexp(fractions.astype(np.float32).astype(float), exponents)


def _turns(codes: Integers, columns: Sequence[Value]) -> Integers:
    """Count, for each row, the rows with the same key that come before it in the order of their values."""
    order, turns = sorted_rows(columns), np.empty(len(codes), np.int64)
    turns[order] = pd.Series(codes[order]).groupby(codes[order]).cumcount()
    return turns


def _without_rows(column: Value) -> Value:
    return replace(column, names=(None, *column.names[1:])) if isinstance(column, Array) else column


def _as_text(column: Array) -> Any:
    return np.array(shown_items(column, np.arange(len(column.values))), dtype=object)
