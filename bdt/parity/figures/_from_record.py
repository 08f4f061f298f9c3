"""Turn a reader's record into a `Figure`.

The readers of base graphics, ggplot2 and matplotlib all give the same record, as nested lists with names.

figure
    `panels`; `legend` and `captions` for all of them; `unread`; `is_too_large`; and its `file`.
panel
    `layers`, `legend`, `captions`, `title`, and the axes `x` and `y`, which have the fields of `Axis`.
legend
    Lists of keys, each with the columns `label`, `colour` and `symbol`.
layer
    Its `kind`, its columns, and a flag such as `is_endless` for each `Trait`. `colour`, `symbol` and `label`
    have one value, or one for each row. A `line` may have a `step`, and an `area` a `part` for each row.
    The kinds are those of `_kinds.py`, and `segments`, `rules` and `area`, which all become lines.
    A `sample` has the `method` of a display, and its data as `x` and `y`, by the axis that they lie along.
"""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bdt._data import Floats, Integers
from bdt.parity.figures._form import ENDS, NOTHING, Axis, DisplayData, Figure, Layer, Panel, Trait

Record = Mapping[str, Any]

# More looks than this are the shades of a scale, and no groups.
_MOST_GROUPS = 60


class _Key(NamedTuple):
    """This is a look, with what a legend or the layer itself calls it."""

    label: str
    colour: str
    symbol: str


Legend = Sequence[_Key]


def figure_from(record: Any, picture: bytes | None = None) -> Figure:
    """Return the figure that a record describes. Panels that show no data are left out."""
    if not isinstance(record, Mapping):  # it was too large to be handed over
        return Figure(is_too_large=True)
    records, numbers = _merged(record.get("panels", ())), itertools.count()
    # One panel's legend often serves the others too.
    legends = _legends_of(record) or [legend for panel in records for legend in _legends_of(panel)]
    captions = [
        *_texts(record.get("captions")),
        *(key.label for legend in _legends_of(record) for key in legend),
    ]
    panels = [_panel_from(panel, _legends_of(panel) or legends, captions, numbers) for panel in records]
    with_data = [panel for panel in panels if panel.kinds - {"text"}] or [
        panel for panel in panels if panel.layers
    ]
    unread, is_too_large = _texts(record.get("unread")), _flag(record.get("is_too_large"))
    return Figure(with_data, unread, is_too_large, picture, _text(record.get("file")))


def _floats(given: Any) -> Floats:
    if isinstance(given, bytes):
        return np.frombuffer(given, "<f8")
    return np.asarray([] if given is None else given, float).ravel()


def _texts(given: Any) -> list[str]:
    texts = np.asarray([] if given is None else given, object).flat
    return [text if isinstance(text, str) else "" for text in texts]


def _text(given: Any) -> str:
    return " ".join(_texts(given)).strip()


def _flag(given: Any) -> bool:
    return bool(np.any(given))


def _merged(panels: Sequence[Record]) -> list[Record]:
    """Merge each panel into the last if it has the same axes, as one does after par(new = TRUE)."""
    merged: list[Record] = []
    for panel in panels:
        if merged and len(frame := _frame_of(panel)) and np.array_equal(frame, _frame_of(last := merged[-1])):
            lists = ("layers", "legend", "captions")
            merged[-1] = {**last, **{name: [*last.get(name, ()), *panel.get(name, ())] for name in lists}}
        else:
            merged.append(panel)
    return merged


def _frame_of(panel: Record) -> Floats:
    axes = [panel.get(side) or {} for side in "xy"]
    if not all(len(_floats(axis.get("places"))) for axis in axes):
        return NOTHING
    return np.concatenate([_floats(axis.get(part)) for axis in axes for part in ("values", "places")])


def _legends_of(record: Record) -> list[Legend]:
    columns = ([_texts(keys[name]) for name in _Key._fields] for keys in record.get("legend", ()))
    return [list(map(_Key, *own)) for own in columns]


def _panel_from(
    record: Record, legends: Sequence[Legend], captions: Sequence[str], numbers: Iterator[int]
) -> Panel:
    layers = [
        layer for given in record.get("layers", ()) for layer in _layers_from(given, legends, next(numbers))
    ]
    labels = [key.label for legend in _legends_of(record) for key in legend]
    return Panel(
        layers,
        _axis_from(record.get("x") or {}),
        _axis_from(record.get("y") or {}),
        _text(record.get("title")),
        list(dict.fromkeys(filter(None, [*_texts(record.get("captions")), *labels, *captions]))),
        has_loose_legend=bool(legends) and not any(layer.label for layer in layers),
    )


def _axis_from(record: Record) -> Axis:
    arrays = ("values", "places", "ticks", "categories", "periods", "days")
    fields: dict[str, Any] = {name: _floats(record.get(name)) for name in arrays}
    fields |= {name: _flag(record.get(name)) for name in ("is_discrete", "is_log", "is_date", "is_index")}
    return Axis(labels=_texts(record.get("labels")), title=_text(record.get("title")), **fields)


def _layers_from(record: Record, legends: Sequence[Legend], number: int) -> Iterator[Layer]:
    """Yield a layer for each look that the record's rows have."""
    if (whole := _whole_layer(record, number)) is None:
        return
    count = len(whole)
    if step := _text(record.get("step")):
        whole = _as_a_staircase(whole, step)
    if (groups := _groups(record, count)) is None:
        yield replace(whole, traits=whole.traits | {Trait.SHADED})
        return
    for key, rows in groups:
        layer = whole if len(rows) == count else whole.rows(rows)
        yield replace(layer, look=f"{key.colour} {key.symbol}", label=key.label or _label_of(key, legends))


def _whole_layer(record: Record, number: int) -> Layer | None:
    """Return all a record's rows as one layer, with short columns recycled, or None if one is empty."""
    columns = {name: _floats(record[name]) for name in (*ENDS, "z", "size") if name in record}
    if not all(map(len, columns.values())):
        return None
    count = max(map(len, columns.values()), default=0)
    return Layer(
        _text(record["kind"]),
        {
            name: column if len(column) == count else np.resize(column, count)
            for name, column in columns.items()
        },
        texts=_texts(record.get("text")),
        traits=frozenset(trait for trait in Trait if _flag(record.get(f"is_{trait}", record.get(trait)))),
        levels=_floats(record["levels"]) if "levels" in record else None,
        sample=_sample_from(record["sample"], number) if record.get("sample") else None,
    )


def _groups(record: Record, count: int) -> list[tuple[_Key, Integers]] | None:
    """Return each look with its rows, or None if there are too many for them to be groups."""
    columns = [_coded(record.get(name)) for name in (*_Key._fields, "part")]
    combined = np.zeros(count, np.int64)
    for codes, names in (column for column in columns if len(column[1]) > 1):
        combined = combined * len(names) + np.resize(codes, count)
    groups, distinct = pd.factorize(combined)
    if len(distinct) > _MOST_GROUPS and "part" not in record:
        return None
    found = []
    for rows in [np.flatnonzero(groups == group) for group in range(len(distinct))] or [np.arange(0)]:
        first = rows[0] if len(rows) else 0
        found.append((_Key(*(_text(names[codes[first % len(codes)]]) for codes, names in columns[:3])), rows))
    return found


def _coded(column: Any) -> tuple[Integers, Any]:
    """Return the number of each row's value, and the distinct values."""
    if column is None or not len(column):
        column = [""]
    values = column if isinstance(column, pd.Categorical) else np.asarray(column, object).ravel()
    return pd.factorize(values, use_na_sentinel=False)


def _label_of(look: _Key, legends: Sequence[Legend]) -> str:
    """Return what each legend calls a look. Its colour decides, unless that is shared or never varies."""
    found = []
    for legend in legends:
        same_colour = [key for key in legend if key.colour == look.colour]
        has_one_colour = len({key.colour for key in legend}) == 1 < len({key.label for key in legend})
        same_symbol = [
            key for key in (legend if has_one_colour else same_colour) if key.symbol == look.symbol
        ]
        candidates = ({key.label for key in keys} for keys in (same_symbol, same_colour))
        found += next((list(labels) for labels in candidates if len(labels) == 1), [])
    return " ".join(dict.fromkeys(found))


def _sample_from(record: Record, number: int) -> DisplayData | None:
    columns = {name: column for name in "xy" if len(column := _floats(record.get(name)))}
    is_finite = np.isfinite(list(columns.values())).all(axis=0)
    if not (columns and is_finite.any()):
        return None
    x, y = (columns[name][is_finite] if name in columns else NOTHING for name in "xy")
    return DisplayData(number, _text(record["method"]), x, y)


def _as_a_staircase(line: Layer, step: str) -> Layer:
    """Return a line that rises after, before or midway between its points, by its corners."""
    x, y = np.repeat(line.x, 2), np.repeat(line.y, 2)
    if step == "middle":
        x = np.concatenate([x[:1], np.repeat((line.x[1:] + line.x[:-1]) / 2, 2), x[-1:]])
    else:
        x, y = (x[1:], y[:-1]) if step == "after" else (x[:-1], y[1:])
    return replace(line, columns={"x": x, "y": y})
