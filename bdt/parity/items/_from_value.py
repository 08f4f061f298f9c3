"""Find the cells in a value: a vector, a table, or a nest of lists."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from math import isnan, nan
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
_NUMERIC = (Kind.NUMBERS, Kind.DURATIONS)


@dataclass(frozen=True)
class Place:
    """Where in a value some cells lie."""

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
            yield from _table_cells(_columns_of(value), value.names[0], place, _column_labels(value))
    elif isinstance(value, Parts) and _is_flat_table(value):
        if place.most_values is None or height(value) * len(value) <= place.most_values:
            yield from _table_cells(value, next(iter(value.values())).names[0], place, list(value))
    elif isinstance(value, Parts):
        for name, part in value.items():
            yield from cells_in(part, place.inside(name))


def _is_flat_table(parts: Parts) -> bool:
    return (
        parts.is_table
        and bool(parts)
        and all(isinstance(each, Array) and each.values.ndim == 1 for each in parts.values())
    )


def _column_labels(array: Array) -> list[str]:
    """Return a label for each column of an array, whose further axes are laid side by side."""
    if array.values.ndim == 1:
        return [array.title or ""]
    axes = [
        [""] * size if names is None else [" ".join(each) for each in _names_of(names)]
        for names, size in zip(array.names[1:], array.values.shape[1:], strict=True)
    ]
    return [
        " ".join(axis[at] for axis, at in zip(axes, index, strict=True)).strip()
        for index in np.ndindex(array.values.shape[1:])
    ]


def _columns_of(array: Array) -> dict[str, Array]:
    if array.values.ndim == 1:
        return {"0": array}
    flat = array.values.reshape(len(array.values), -1) if array.values.size else np.empty((0, 0))
    return {str(at): Array(column, (None,), None, array.special) for at, column in enumerate(flat.T)}


def _names_of(index: pd.Index) -> list[tuple[str, ...]]:
    return [tuple(map(label, name if isinstance(name, tuple) else (name,))) for name in index.tolist()]


def _are_positions(index: pd.Index | None) -> bool:
    """Row numbers and a default index are positions, and never labels."""
    return index is None or (index.name is None and index.nlevels == 1 and index.dtype.kind in "iu")


def _whole_numbers_by_row(columns: list[Array], index: pd.Index | None, count: int) -> list[frozenset[str]]:
    """Return each row's whole numbers, with its entry in an index that does not just count the rows from 0."""
    whole = [column.values.tolist() for column in columns if column.is_whole]
    if index is not None and _are_positions(index) and not index.sort_values().equals(pd.RangeIndex(count)):
        whole.append(index.tolist())
    return [frozenset(label(values[row]) for values in whole) for row in range(count)]


def _table_cells(
    columns: dict[str, Any], index: pd.Index | None, place: Place, titles: list[str]
) -> Iterator[Cell]:
    count = len(next(iter(columns.values())).values) if columns else 0
    names = [()] * count if index is None or _are_positions(index) else _names_of(index)
    texts = {key: _texts_of(column) for key, column in columns.items() if column.kind not in _NUMERIC}
    numbers = {key: _numbers_of(column) for key, column in columns.items() if key not in texts}
    units = {key: place.rounding.units_of_values(values).tolist() for key, values in numbers.items()}
    # A text that is a formatted number is a value, and any other names its row.
    formatted = {key for key, column in texts.items() if _are_formatted_numbers(column)}
    has_numbers = bool(numbers or formatted)
    first = next(iter(columns), "")
    beside = _whole_numbers_by_row([columns[key] for key in numbers], index, count)
    leads = len(columns) > 1 and first in numbers and columns[first].is_whole and not any(names) and titles[0]
    for row in range(count):
        keys = tuple(text for key, column in texts.items() if key not in formatted and (text := column[row]))
        own = (*names[row], *([label(numbers[first][row])] if leads else []))
        yield from _label_cells(names[row], place)
        # The row of the gaps, in a table of groups, has no label. A message still needs a name for it.
        is_nameless = has_numbers and not (any(own) or keys) and bool(own or texts.keys() - formatted)
        for key, title in zip(columns, titles, strict=True):
            parts = (*place.path, *own, *(keys if has_numbers else ()), title)
            labels, where = frozenset[str]().union(*map(words_of, parts)), " ".join(filter(None, parts))
            where = f"NA {where}".strip() if is_nameless else where
            cell = Cell(nan, labels, place.context, where, column="$".join([*place.path, key]), keys=keys)
            cell.part = (*place.path, title)[0]
            cell.whole_numbers_beside = beside[row]
            cell.is_row_named = bool(names[row]) and all(name in place.literals for name in names[row])
            if key in numbers:
                cell.value, cell.unit = float(numbers[key][row]), units[key][row]
                cell.is_optional = bool(leads and key == first) or (
                    isnan(cell.value) and count * len(columns) > 1
                )
                yield cell
            else:
                yield from _text_cells(texts[key][row], cell, place, key in formatted, is_label=has_numbers)
    if not _are_positions(index) and index is not None:
        titles = [*titles, *map(str, filter(None, index.names))]
    yield from _label_cells(titles, place)


def _numbers_of(column: Array) -> Any:
    """R prints a duration in its own unit, and that is its other form."""
    return (column.forms[0] if column.kind is Kind.DURATIONS and column.forms else column).values


def _texts_of(column: Array) -> list[str | None]:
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
    numbers = [token for text in texts[:50] if text for token in tokens_in(text) if token.value is not None]
    if any(texts) and all(_SUMMARY_ENTRY.fullmatch(text) for text in texts[:50] if text):
        return True
    is_measured = any(token.is_percentage or "." in token.text or "," in token.text for token in numbers)
    return is_measured and not any(_INTERVAL.fullmatch(text or "") for text in texts[:50])


def _text_cells(
    text: str | None, cell: Cell, place: Place, is_formatted: bool, is_label: bool
) -> Iterator[Cell]:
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


def _label_cells(names: Any, place: Place) -> Iterator[Cell]:
    """One side may hold in a column what the other has as the names of its rows."""
    for token in (token for name in names for token in tokens_in(name)):
        if token.value is None:
            yield word_cell(token.text, frozenset(), place.context, is_label=True)
        else:
            yield Cell(token.value, frozenset(), place.context, is_label=True)
