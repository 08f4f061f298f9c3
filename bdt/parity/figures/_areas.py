"""Read a filled outline as what it stands for: the curves that bound it, a violin, or a histogram."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from bdt._data import Floats
from bdt.parity.figures._form import Layer, Trait
from bdt.parity.figures._numbers import are_close, distinct, largest, nearest
from bdt.parity.figures._paths import is_a_staircase, without_repeats

_LEAST_VIOLIN_VERTICES = 20


def with_edges(layers: Sequence[Layer]) -> list[Layer]:
    """Return the layers, with lines in place of the areas. One that lies on another gives its thickness."""
    sides = {layer: _sides_of(layer) for layer in layers if layer.kind == "area"}
    found = [layer for layer in layers if layer not in sides]
    for area, (lower, upper) in sides.items():
        if (
            any(top is not upper and _are_one_path(top, lower) for _, top in sides.values())
            and lower.shape == upper.shape
        ):
            # pandas draws the top of each area once more, as a line.
            found = [
                area for area in found if area.kind != "line" or not _are_one_path(area.table("xy"), upper)
            ]
            found += _as_lines(area, [np.column_stack([upper[:, 0], upper[:, 1] - lower[:, 1]])])
        else:
            found += _as_lines(area, [lower, upper])
    return found


def _are_one_path(path: Floats, other: Floats) -> bool:
    return path.shape == other.shape and all(
        are_close(*pair, largest(*pair)).all() for pair in zip(path.T, other.T, strict=True)
    )


def _as_lines(area: Layer, edges: Sequence[Floats]) -> Iterator[Layer]:
    """Yield an area's edges as lines, but for a floor at 0 and a stroke that only closes the outline."""
    for edge in edges:
        only_closes_it = len(edge) == 2 < max(map(len, edges))
        if len(edge) > 1 and edge[:, 1].any() and not only_closes_it:
            columns = {"x": edge[:, 0], "y": edge[:, 1]}
            yield replace(area, kind="line", columns=columns, traits=area.traits | {Trait.EDGE})


def _sides_of(area: Layer) -> tuple[Floats, Floats]:
    """Cut an outline at its left and its right end. Return the lower side and the upper, from the left."""
    outline = np.roll(area.table("xy"), -int(area.x.argmin()), axis=0)
    outline = without_repeats(np.vstack([outline, outline[:1]]))
    turn = int(outline[:, 0].argmax())
    sides = map(_without_walls, (outline[: turn + 1], outline[turn:][::-1]))
    lower, upper = sorted(sides, key=lambda side: side[:, 1].mean())
    return lower, upper


def _without_walls(side: Floats) -> Floats:
    """Return one side of an area without the upright strokes at its ends, which only join the sides."""
    moves = np.flatnonzero(side[1:, 0] != side[:-1, 0])
    return side[moves[0] : moves[-1] + 2] if len(moves) else side


def as_a_violin(area: Layer) -> Layer:
    """Read an area as a violin if it has two vertices at each height. Their distance is its density."""
    if area.kind != "area" or len(area) < _LEAST_VIOLIN_VERTICES:
        return area
    y, places = np.unique(area.y, return_inverse=True)
    if np.bincount(places).min() < 2:
        return area
    left, right = np.full(len(y), np.inf), np.full(len(y), -np.inf)
    np.minimum.at(left, places, area.x)
    np.maximum.at(right, places, area.x)
    middle = np.full(len(y), np.median(left + right) / 2)
    return replace(area, kind="violin", columns={"x": middle, "y": y, "z": right - left})


def outline_as_a_histogram(path: Layer) -> Layer:
    """Read a staircase as a histogram, with a bin under each of its level strokes."""
    if path.kind not in ("line", "area") or not is_a_staircase(path.table("xy")) or not np.ptp(path.x):
        return path
    edges, strokes = distinct(path.x), np.flatnonzero(np.diff(path.x))
    bins = nearest(np.minimum(path.x[strokes], path.x[strokes + 1]), edges[:-1])
    heights = np.zeros(len(edges) - 1)
    np.maximum.at(heights, bins, path.y[strokes])
    columns = {"x": edges[:-1], "x1": edges[1:], "y": np.zeros_like(heights), "y1": heights}
    return replace(path, kind="histogram", columns=columns)
