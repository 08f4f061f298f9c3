"""Find the boxes of a box plot among the shapes that a port drew, since each library builds them its own way.

A box is a closed outline with a stroke across it for the median. Its whiskers start from the middle of its
ends, and its outliers lie in line with those.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bdt._data import Floats
from bdt.parity.figures._form import Layer
from bdt.parity.figures._numbers import are_close, joined, largest

_MOST_VERTICES = 11  # of an outline with notches


class _Box(NamedTuple):
    x: float
    values: Floats  # the five statistics, from the lower whisker up, and then the outliers
    parts: list[Layer]  # the other layers that draw it


def with_boxes(layers: Sequence[Layer]) -> list[Layer]:
    """Return the layers, with a layer of the kind "box" in place of the parts of each box."""
    rest, boxes = _one_stroke_each(layers), []
    for may_be_a_box, box_at in ((_is_an_outline, _box_in), (_is_one_point, _slim_box_at)):
        for start in list(filter(may_be_a_box, rest)):
            others = [layer for layer in rest if layer is not start]
            if start in rest and (box := box_at(start, others)):
                columns = {"x": np.full(len(box.values), box.x), "y": box.values}
                boxes.append(replace(start, kind="box", columns=columns))
                rest = [layer for layer in others if layer not in box.parts]
    return [*boxes, *rest]


def _is_one_point(layer: Layer) -> bool:
    return layer.kind == "points" and len(layer) == 1


def _slim_box_at(median: Layer, layers: Sequence[Layer]) -> _Box | None:
    """Return the box round a point, as seaborn draws it in a violin: a thick stroke on a thin one."""
    strokes = [
        layer for layer in layers if layer.kind == "segments" and (_span(layer, "x") == median.x[0]).all()
    ]
    if len(strokes) != 2:
        return None
    (lower, upper), (low, high) = sorted((_span(layer, "y") for layer in strokes), key=np.ptp)
    values = np.array([low, lower, median.y[0], upper, high])
    return _Box(median.x[0], values, strokes) if (np.diff(values) >= 0).all() else None


def _one_stroke_each(layers: Sequence[Layer]) -> list[Layer]:
    strokes = [layer.rows([row]) for layer in layers if layer.kind == "segments" for row in range(len(layer))]
    return [*(layer for layer in layers if layer.kind != "segments"), *strokes]


def _is_an_outline(layer: Layer) -> bool:
    if layer.kind == "line":
        return len(layer) <= _MOST_VERTICES and (layer.x[0], layer.y[0]) == (layer.x[-1], layer.y[-1])
    return (
        layer.kind in ("rectangles", "area")
        and len(layer) <= _MOST_VERTICES
        and bool(np.isfinite(layer.x).all())
    )


def _span(layer: Layer, side: str) -> Floats:
    values = layer.along(side)
    return np.array([values.min(), values.max()])


def _hinges(outline: Layer) -> Floats:
    """Return the heights of a box's ends. Those are its level strokes, since a notch may reach beyond."""
    is_level = (outline.y == np.roll(outline.y, 1)) & (outline.x != np.roll(outline.x, 1))
    ends = outline.y[is_level]
    return np.array([ends.min(), ends.max()]) if len(ends) > 1 else _span(outline, "y")


def _box_in(outline: Layer, layers: Sequence[Layer]) -> _Box | None:
    """Return the box that has this outline, or None unless it has a median and a whisker."""
    x, y = _span(outline, "x"), _hinges(outline)
    in_line = [layer for layer in layers if _is_centred_within(layer, x)]
    upright, level = _strokes_among(in_line)
    median = _median_among(level, y)
    if median is None or not upright:
        return None
    whiskers, low, high = _whiskers_among(upright, y)
    caps = [stroke for stroke in level if stroke.y[0] in (low, high)]
    outliers = [layer for layer in in_line if _are_outliers(layer, low, high)][:1]
    fills = [layer for layer in in_line if layer.kind == "rectangles" and (_span(layer, "y") == y).all()]
    values = joined([np.array([low, y[0], median.y[0], y[1], high]), *(layer.y for layer in outliers)])
    return _Box(x.mean(), values, [median, *whiskers, *caps, *outliers, *fills])


def _whiskers_among(upright: Sequence[Layer], hinges: Floats) -> tuple[list[Layer], float, float]:
    """Return the upright strokes that touch a hinge, and the lowest and highest points that they reach."""
    scale = largest(hinges)
    whiskers = [stroke for stroke in upright if are_close(_span(stroke, "y")[:, None], hinges, scale).any()]
    reach = joined([hinges, *(_span(whisker, "y") for whisker in whiskers)])
    return whiskers, reach.min(), reach.max()


def _is_centred_within(layer: Layer, x: Floats) -> bool:
    """Tell whether a simple shape has the same middle as a box with these sides, and is no wider."""
    if (
        layer.kind not in ("segments", "points", "rectangles")
        or not np.isfinite(span := _span(layer, "x")).all()
    ):
        return False
    return bool(are_close(span.mean(), x.mean(), largest(x) + 1) and np.ptp(span) <= np.ptp(x) * (1 + 1e-9))


def _strokes_among(layers: Sequence[Layer]) -> tuple[list[Layer], list[Layer]]:
    """Return the upright strokes, and the level ones."""
    strokes = [layer for layer in layers if layer.kind == "segments"]
    upright = [stroke for stroke in strokes if np.ptp(_span(stroke, "x")) == 0]
    return upright, [
        stroke for stroke in strokes if stroke not in upright and np.ptp(_span(stroke, "y")) == 0
    ]


def _median_among(level: Sequence[Layer], hinges: Floats) -> Layer | None:
    """Return the widest stroke inside a box. A cap may lie on its end, and the mean may have a stroke too."""

    def rank(stroke: Layer) -> tuple[float, bool]:
        return np.ptp(_span(stroke, "x")).round(9), hinges[0] < stroke.y[0] < hinges[1]

    inside = (
        stroke for stroke in level if are_close(stroke.y.clip(*hinges), stroke.y, largest(hinges)).all()
    )
    return max(inside, key=rank, default=None)


def _are_outliers(layer: Layer, low: float, high: float) -> bool:
    return (
        layer.kind == "points" and np.ptp(layer.x) == 0 and bool(((layer.y < low) | (layer.y > high)).all())
    )
