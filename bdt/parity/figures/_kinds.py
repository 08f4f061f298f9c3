"""List the kinds of layer that are compared."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from bdt.parity.figures import _displays as displays, _rows as rows
from bdt.parity.figures._form import ENDS, Layer
from bdt.parity.figures._lines import match_lines
from bdt.parity.figures._match import Match, Task
from bdt.parity.figures._paths import distance_from_line
from bdt.parity.figures._texts import match_texts
from bdt.parity.judge import Rule

_STRAIGHT = 1e-10
_PARTS_OF_A_BOX = ("lower whisker", "lower hinge", "median", "upper hinge", "upper whisker")


def _a_place(layer: Layer, row: int, shown: Mapping[str, str]) -> str:
    """Describe a row of a layer, whose values are `shown` by column."""
    if layer.has_two_ends:
        return "({x}, {y}) to ({x1}, {y1})".format_map(shown)
    return ("{z} at ({x}, {y})" if "z" in shown else "({x}, {y})").format_map(shown)


def _a_line(layer: Layer, row: int, shown: Mapping[str, str]) -> str:
    for side, other in (("x", "y"), ("y", "x")):
        if np.isinf(layer.columns[other][row]):
            return f"a line at {side} = {shown[side]}"
    path = layer.rows([row]).table(ENDS).reshape(2, 2) if layer.has_two_ends else layer.table("xy")
    is_a_fit = np.isfinite(path).all() and np.ptp(path, axis=0).all() and (len(path) > 2 or len(layer) == 1)
    if is_a_fit and distance_from_line(path, path) < _STRAIGHT:
        slope = (path[-1, 1] - path[0, 1]) / (path[-1, 0] - path[0, 0])
        return f"a line with the intercept {path[0, 1] - slope * path[0, 0]:.7g} and the slope {slope:.7g}"
    return _a_place(layer, row, shown)


def _a_bar(layer: Layer, row: int, shown: Mapping[str, str]) -> str:
    return ("{y} from {z} at {x}" if layer.columns["z"][row] else "{y} at {x}").format_map(shown)


def _a_bin(layer: Layer, row: int, shown: Mapping[str, str]) -> str:
    return f"{layer.columns['y1'][row] - layer.y[row]:.7g} between {shown['x']} and {shown['x1']}"


def _a_part_of_a_box(layer: Layer, row: int, shown: Mapping[str, str]) -> str:
    part = f"the {_PARTS_OF_A_BOX[row]}" if row < len(_PARTS_OF_A_BOX) else "an outlier"
    return f"{part} {shown['y']} at {shown['x']}"


@dataclass(frozen=True)
class LayerKind:
    """This says how the marks of one kind are measured, matched and described."""

    one: str  # what a mark is called
    many: str
    match: Callable[[Task], Match]
    describe: Callable[[Layer, int, Mapping[str, str]], str] = _a_place
    measure: Callable[[Sequence[Layer], Rule], Sequence[Layer]] = lambda layers, rule: layers
    drawn_as: str = ""  # the kind of the port's layers, if it is another
    groups_by_look: bool = False  # colours and symbols make groups, even with no legend
    stands_upright: bool = False  # to lay it on its side is a matter of style


_whole = displays.matcher_of_wholes

KINDS = {
    "points": LayerKind("point", "points", rows.match_points, groups_by_look=True),
    "line": LayerKind("line", "lines", match_lines, _a_line),
    "bars": LayerKind(
        "bar", "bars", rows.match_bars, _a_bar, rows.unstacked, groups_by_look=True, stands_upright=True
    ),
    "rectangles": LayerKind("rectangle", "rectangles", rows.match_rectangles),
    "slices": LayerKind(
        "slice", "slices", rows.match_slices, lambda layer, row, shown: f"the share {shown['z']}"
    ),
    "grid": LayerKind("cell", "cells", rows.match_grids),
    "histogram": LayerKind(
        "histogram", "histograms", _whole(displays.are_one_histogram), _a_bin, stands_upright=True
    ),
    "box": LayerKind("box", "boxes", _whole(displays.are_one_box), _a_part_of_a_box, stands_upright=True),
    "violin": LayerKind(
        "violin",
        "violins",
        _whole(displays.are_one_violin),
        lambda layer, row, shown: f"one at {shown['x']}",
        stands_upright=True,
    ),
    "density map": LayerKind(
        "density map", "density maps", _whole(displays.are_one_density_map), drawn_as="grid"
    ),
    "text": LayerKind(
        "label",
        "labels",
        match_texts,
        lambda layer, row, shown: f"{layer.texts[row]!r} at {_a_place(layer, row, shown)}",
    ),
}
