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
    """How two tables' rows were matched. Repeated keys are matched in the order of their other values."""

    key: tuple[str, ...]
    matched: int
    only_in_r: KeySet
    only_in_python: KeySet
    repeated_in_r: KeySet
    repeated_in_python: KeySet

    def without_keys(self) -> "RowMatch":
        """Return the counts alone."""
        key_sets = (self.only_in_r, self.only_in_python, self.repeated_in_r, self.repeated_in_python)
        return RowMatch(self.key, self.matched, *(KeySet(each.count, []) for each in key_sets))

    @property
    def lacking(self) -> list[str]:
        sides = {"R": self.only_in_r, "Python": self.only_in_python}
        return [
            f"Only {side} has {counted(each.count, 'row')}: {each}."
            for side, each in sides.items()
            if each.count
        ]

    @property
    def repeats(self) -> list[str]:
        sides = {"R": self.repeated_in_r, "Python": self.repeated_in_python}
        return [
            f"{side} repeats {counted(each.count, 'key')}: {each}."
            for side, each in sides.items()
            if each.count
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
    return next((each.names[0] for each in table.values() if isinstance(each, Array)), None)


def with_r_columns(python: Parts, r: Parts) -> Parts:
    return python.like(zip(in_r_spelling(list(python), list(r)), python.values(), strict=True))


def index_as_columns(table: Parts, other: Parts, is_vector: bool) -> tuple[Parts, list[str]] | None:
    """Turn a table's index into the columns that the other table has in its place.

    Return the new table and the names of those columns, or None if the other table has no such columns.
    """
    index = index_of(table)
    if index is None or (index.names == [None] and index.dtype.kind in "iu"):
        return None
    own = [] if is_vector else in_r_spelling(list(table), list(other))
    lone = [name for name in other if name not in own]
    keys = in_r_spelling([str(name or "term") for name in index.names], lone)  # as broom calls it
    if not set(keys) <= set(lone):
        if len(other) != len(table) + index.nlevels or height(table) != height(other):
            return None
        keys = lone[: index.nlevels]
    if is_vector and len(other) != len(keys) + 1:
        return None
    names = [name for name in other if name not in keys] if is_vector else own
    columns = {key: plain(index.get_level_values(at).array) for at, key in enumerate(keys)}
    if (
        keys == ["term"]
        and isinstance(terms := other["term"], Array)
        and terms.is_text
        and terms.values.all()
    ):
        columns["term"] = plain(in_r_spelling(spelt(index), terms.values.tolist()))
    return table_of(columns | dict(zip(names, map(_without_rows, table.values()), strict=True))), keys


def with_key_columns(table: Parts, key: Sequence[str]) -> Parts:
    """Turn into columns the levels of a table's index that the key names."""
    index, wanted = index_of(table), set(map(folded, key)).difference(map(folded, table))
    levels = (
        []
        if index is None
        else [name for name in index.names if isinstance(name, str) and folded(name) in wanted]
    )
    if index is None or not levels:
        return table
    columns = {str(name): plain(index.get_level_values(name).array) for name in levels}
    return table_of(columns | {name: _without_rows(column) for name, column in table.items()})


def matched_rows(python: Parts, r: Parts, key: Sequence[str]) -> tuple[Parts, Parts, RowMatch]:
    """Return the rows whose keys both tables have, in R's order. Both must have the key's columns."""
    python, r = (
        each.like({name: _without_rows(part) for name, part in each.items()}) for each in (python, r)
    )
    count, codes = height(r), np.zeros(height(r) + height(python), np.int64)
    for name in key:
        found, expected = aligned_arrays(python[name], r[name], Hints())
        both = [each.values if found.kind is expected.kind else _as_text(each) for each in (expected, found)]
        own, distinct = pd.factorize(np.concatenate(both), use_na_sentinel=False)
        codes = pd.factorize(codes * len(distinct) + own)[0]
    r_codes, python_codes = codes[:count], codes[count:]
    repeated = [np.bincount(each, minlength=len(codes))[each] > 1 for each in (r_codes, python_codes)]
    firsts = [
        np.flatnonzero(is_so & ~pd.Index(each).duplicated())
        for is_so, each in zip(repeated, (r_codes, python_codes), strict=True)
    ]
    if any(map(len, firsts)):
        shared = [name for name in r if name in python]
        r_codes, python_codes = (
            each * len(codes) + _turns(each, [table[name] for name in shared])
            for each, table in ((r_codes, r), (python_codes, python))
        )
    places = pd.Index(python_codes).get_indexer(pd.Index(r_codes))
    kept, is_taken = np.flatnonzero(places >= 0), np.zeros(len(python_codes), bool)
    is_taken[places[kept]] = True
    rows = RowMatch(
        tuple(key),
        len(kept),
        key_set(r, key, np.flatnonzero(places < 0)),
        key_set(python, key, np.flatnonzero(~is_taken)),
        key_set(r, key, firsts[0]),
        key_set(python, key, firsts[1]),
    )
    return taken(python, places[kept]), taken(r, kept), rows


def taken(table: Parts, places: Integers) -> Parts:
    def rows_of(column: Value) -> Value:
        if isinstance(column, Parts):
            items = list(column.values())
            return Parts({f"[[{at}]]": items[place] for at, place in enumerate(places.tolist(), 1)})
        return column.taken(places) if isinstance(column, Array) else column

    return table.like({name: rows_of(column) for name, column in table.items()})


def key_set(table: Parts, key: Sequence[str], places: Integers) -> KeySet:
    columns = [[f"{name} = {each}" for each in shown_items(table[name], places[:MOST_CELLS])] for name in key]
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
