"""Find the cells in a value: a vector, a table, or a nest of lists."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import isnan, nan, prod
from typing import Any

import numpy as np
import pandas as pd

from bdt.parity.items._cell import Cell
from bdt.parity.items._from_text import word_cell
from bdt.parity.items._labels import words_of
from bdt.parity.items._precision import Rounding
from bdt.parity.items._tokens import tokens_in
from bdt.parity.judge import height, shown_items
from bdt.parity.values import Array, Kind, Parts, Value, label

_INTERVAL = re.compile(r"\(.*,.*\]|\[.*,.*\)|\[\S*,\S*\]")  # as cut() labels a bin
_SUMMARY_ENTRY = re.compile(r".+:.*\S  +")  # as summary() lays out a column of a data frame
_TEXTS_TO_READ = 50  # of a column, to tell what it holds
_NUMERIC = (Kind.NUMBERS, Kind.DURATIONS)


@dataclass(frozen=True)
class Place:
    """This says where in a value some cells lie, and how the code behind it rounds."""

    rounding: Rounding
    context: frozenset[str] = frozenset()
    path: tuple[str, ...] = ()
    literals: Container[str] = ()  # the texts that the script spells out for it
    most_values: int | None = None  # any larger array is passed over

    def inside(self, name: str) -> "Place":
        return self if name.startswith("[[") else replace(self, path=(*self.path, name))


def cells_in(value: Value, place: Place) -> Iterator[Cell]:
    """Yield a value's cells in the order in which one would read them."""
    if isinstance(value, Array):
        if place.most_values is None or value.values.size <= place.most_values:
            yield from _FlatTable(_columns_of(value), value.names[0], _column_labels(value), place).cells()
    elif isinstance(value, Parts) and _is_flat_table(value):
        if place.most_values is None or height(value) * len(value) <= place.most_values:
            yield from _FlatTable(value, next(iter(value.values())).names[0], list(value), place).cells()
    elif isinstance(value, Parts):
        for name, part in value.items():
            yield from cells_in(part, place.inside(name))


def _is_flat_table(parts: Parts) -> bool:
    return (
        parts.is_table
        and bool(parts)
        and all(isinstance(part, Array) and part.values.ndim == 1 for part in parts.values())
    )


def _column_labels(array: Array) -> list[str]:
    """Return a label for each column of an array, whose further axes are laid side by side."""
    if array.values.ndim == 1:
        return [array.title or ""]
    axes = [
        [""] * size if names is None else [" ".join(words) for words in _names_of(names)]
        for names, size in zip(array.names[1:], array.values.shape[1:], strict=True)
    ]
    return [
        " ".join(axis[at] for axis, at in zip(axes, index, strict=True)).strip()
        for index in np.ndindex(array.values.shape[1:])
    ]


def _columns_of(array: Array) -> dict[str, Array]:
    if array.values.ndim == 1:
        return {"0": array}
    flat = array.values.reshape(len(array.values), prod(array.values.shape[1:]))
    return {str(at): Array(column, (None,), None, array.special) for at, column in enumerate(flat.T)}


def _names_of(index: pd.Index) -> list[tuple[str, ...]]:
    return [tuple(map(label, name if isinstance(name, tuple) else (name,))) for name in index.tolist()]


def _are_positions(index: pd.Index | None) -> bool:
    """Tell whether an index is only row numbers or a default one, and so gives no labels."""
    return index is None or (index.name is None and index.nlevels == 1 and index.dtype.kind in "iu")


class _FlatTable:
    """This reads the cells of some columns of one length, row by row.

    A cell is labelled by its column's title and by whatever names its row. That is the index, any columns of
    text, and a first column of whole numbers if there is no index. A column of formatted numbers, such as
    "12.5%", holds values and names nothing.
    """

    def __init__(
        self, columns: Mapping[str, Array], index: pd.Index | None, titles: list[str], place: Place
    ) -> None:
        self._titles, self._index, self._place = dict(zip(columns, titles, strict=True)), index, place
        self._height = len(next(iter(columns.values())).values) if columns else 0
        self._names = [()] * self._height if index is None or _are_positions(index) else _names_of(index)
        self._texts = {
            key: _texts_of(column) for key, column in columns.items() if column.kind not in _NUMERIC
        }
        self._numbers = {
            key: _numbers_of(column) for key, column in columns.items() if key not in self._texts
        }
        self._units = {
            key: place.rounding.units_of_values(values).tolist() for key, values in self._numbers.items()
        }
        self._key_columns = [key for key, texts in self._texts.items() if not _are_formatted_numbers(texts)]
        self._has_numbers = len(self._key_columns) < len(columns)
        self._leading = self._leading_column(columns)

    def cells(self) -> Iterator[Cell]:
        for row in range(self._height):
            yield from _label_cells(self._names[row], self._place)
            for key, cell in self._labelled_cells(row):
                if key in self._numbers:
                    yield self._with_its_number(cell, key, row)
                else:
                    is_formatted = key not in self._key_columns
                    yield from _text_cells(
                        self._texts[key][row], cell, self._place, is_formatted, self._has_numbers
                    )
        yield from _label_cells(self._titles.values(), self._place)
        if self._index is not None and not _are_positions(self._index):
            yield from _label_cells(map(str, filter(None, self._index.names)), self._place)

    def _leading_column(self, columns: Mapping[str, Array]) -> str | None:
        """Return the first column, if its whole numbers name the rows, as years do."""
        first = next(iter(columns), "")
        is_whole = len(columns) > 1 and first in self._numbers and columns[first].is_whole
        return first if is_whole and self._titles[first] and not any(self._names) else None

    def _labelled_cells(self, row: int) -> Iterator[tuple[str, Cell]]:
        """Yield each column's key, with a cell for this row that has its labels and no value yet."""
        place, names = self._place, self._names[row]
        keys = tuple(filter(None, (self._texts[key][row] for key in self._key_columns)))
        row_labels = self._row_labels(row, keys)
        for key, title in self._titles.items():
            parts = (*place.path, *row_labels, title)
            where = " ".join(filter(None, parts))
            cell = Cell(nan, frozenset[str]().union(*map(words_of, parts)), place.context, keys=keys)
            cell.where = f"NA {where}".strip() if self._is_row_of_gaps(row_labels) else where
            cell.column, cell.part = "$".join([*place.path, key]), (*place.path, title)[0]
            cell.numbers_beside = partial(self._numbers_in, row)
            cell.is_row_named = bool(names) and all(name in place.literals for name in names)
            yield key, cell

    def _numbers_in(self, row: int) -> frozenset[str]:
        return self._numbers_by_row[row]

    @cached_property
    def _numbers_by_row(self) -> list[frozenset[str]]:
        """Return each row's numbers as text, with its entry in an index that does not count rows from 0."""
        numbers, index = [column.tolist() for column in self._numbers.values()], self._index
        if (
            index is not None
            and _are_positions(index)
            and not index.sort_values().equals(pd.RangeIndex(self._height))
        ):
            numbers.append(index.tolist())
        return [frozenset(label(values[row]) for values in numbers) for row in range(self._height)]

    def _row_labels(self, row: int, keys: tuple[str, ...]) -> tuple[str, ...]:
        leading = [] if self._leading is None else [label(self._numbers[self._leading][row])]
        return (*self._names[row], *leading, *(keys if self._has_numbers else ()))

    def _is_row_of_gaps(self, row_labels: tuple[str, ...]) -> bool:
        """Tell whether a row of a table of groups has no label. A message still needs a name for it."""
        return self._has_numbers and not any(row_labels) and bool(row_labels or self._key_columns)

    def _with_its_number(self, cell: Cell, key: str, row: int) -> Cell:
        cell.value, cell.unit = float(self._numbers[key][row]), self._units[key][row]
        is_one_gap_of_many = isnan(cell.value) and self._height * len(self._titles) > 1
        cell.is_optional = key == self._leading or is_one_gap_of_many
        return cell


def _numbers_of(column: Array) -> Any:
    """Return a column's numbers. A duration is given in the unit in which R prints it."""
    return (column.forms[0] if column.kind is Kind.DURATIONS and column.forms else column).values


def _texts_of(column: Array) -> list[str | None]:
    """Return a column of text, dates or times as text, with None for a gap."""
    if column.is_text:
        return list(column.values)
    shown = shown_items(
        column.forms[0] if column.kind is Kind.INSTANTS and column.forms else column,
        np.arange(len(column.values)),
    )
    return [
        None if np.isnan(value) else word_cell(text, frozenset(), frozenset()).word
        for value, text in zip(column.values, shown, strict=True)
    ]


def _are_formatted_numbers(texts: list[str | None]) -> bool:
    """Tell "12.5%" and "Mean :4.2" from "Week 4" and "18-40"."""
    sample = list(filter(None, texts[:_TEXTS_TO_READ]))
    if any(texts) and all(map(_SUMMARY_ENTRY.fullmatch, sample)):
        return True
    numbers = [token for text in sample for token in tokens_in(text) if token.value is not None]
    is_measured = any(token.is_percentage or "." in token.text or "," in token.text for token in numbers)
    return is_measured and not any(map(_INTERVAL.fullmatch, sample))


def _text_cells(
    text: str | None, cell: Cell, place: Place, is_formatted: bool, is_label: bool
) -> Iterator[Cell]:
    """Yield a cell for each word and number in a text. They take their labels from `cell`."""
    rounding = place.rounding
    for order, token in enumerate(tokens_in(text or "")):
        if token.value is None:
            yield replace(
                word_cell(token.text, cell.labels, cell.context, is_label), where=cell.where, part=cell.part
            )
            continue
        unit = (
            rounding.unit_of_text(token.value, token.unit, token.keeps_a_zero)
            if token.unit and is_formatted
            else 0.0
        )
        before = words_of((text or "")[: token.start]) if is_formatted and order < 3 else frozenset()
        yield replace(
            cell,
            value=token.value,
            labels=cell.labels | {word for word in before if not word[0].isdigit()},
            unit=unit,
            bound=token.bound if is_formatted else 0,
            is_percentage=token.is_percentage,
            column=f"{cell.column}:{order}",
            is_label=is_label and not is_formatted,
            is_optional=(text or "").startswith("Length:"),
        )


def _label_cells(names: Iterable[str], place: Place) -> Iterator[Cell]:
    """Yield the words and numbers of some names, since the other side may have them as a column."""
    for token in (token for name in names for token in tokens_in(name)):
        if token.value is None:
            yield word_cell(token.text, frozenset(), place.context, is_label=True)
        else:
            yield Cell(token.value, frozenset(), place.context, is_label=True)
