"""Say which marks of one kind differ, and where they lie."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bdt._data import Floats, Integers
from bdt.parity.figures._axes import UnitConversion
from bdt.parity.figures._form import ENDS, Layer, Trait
from bdt.parity.figures._kinds import LayerKind
from bdt.parity.figures._match import LONE, Match, Task
from bdt.parity.figures._outcome import no_spots
from bdt.parity.figures._rows import match_rows

_COLUMNS = (*ENDS, "z")
# In the search for the port's likeliest counterpart, a difference along x weighs most.
_WEIGHTS = (10, 1, 1, 1, 0.1)
_DIGITS = (7, 12)  # the second, if the first shows no difference


class LoneMarks(NamedTuple):
    """These are some rows of a layer that the other side lacks."""

    layer: Layer
    rows: Integers


def lone_marks(task: Task, match: Match) -> tuple[list[LoneMarks], list[LoneMarks]]:
    """Return each side's lone marks. Of a curve or a box, those are the vertices that the other lacks."""
    r_rows, r_wholes = _lone(task.r, match.r)
    rows, wholes = _lone(task.python, match.python)
    r_tables, tables = ([layer.table(_COLUMNS) for layer in side] for side in (r_wholes, wholes))
    vertices = match_rows(r_tables, tables, task.rule, counts_repeats=False)
    return r_rows + _lone(r_wholes, vertices.r)[0], rows + _lone(wholes, vertices.python)[0]


def _lone(layers: Sequence[Layer], numbers: Sequence[Integers]) -> tuple[list[LoneMarks], list[Layer]]:
    """Return the lone marks that are rows, and those that are whole layers."""
    lone = [(layer, marks) for layer, marks in zip(layers, numbers, strict=True) if LONE in marks]
    rows = [
        LoneMarks(layer, np.flatnonzero(marks == LONE)) for layer, marks in lone if len(marks) == len(layer)
    ]
    return rows, [layer for layer, marks in lone if len(marks) < len(layer)]


def spots_of(found: Sequence[LoneMarks]) -> Floats:
    return np.vstack([no_spots(), *(layer.spots[rows] for layer, rows in found if layer.spots is not None)])


def spots_of_marks(layers: Sequence[Layer], numbers: Sequence[Integers], chosen: Integers) -> Floats:
    """Return where the marks with the chosen numbers lie."""
    found = []
    for layer, marks in zip(layers, numbers, strict=True):
        found.append(LoneMarks(layer, np.flatnonzero(np.resize(np.isin(marks, chosen), len(layer)))))
    return spots_of(found)


def is_data(layer: Layer, r: Sequence[Layer]) -> bool:
    """Tell whether a mark that only the port has shows other data, and does not only guide the eye."""
    if Trait.EDGE in layer.traits:
        return Trait.RESAMPLED not in layer.traits and any(Trait.EDGE in r_layer.traits for r_layer in r)
    if layer.kind == "line":
        return not (layer.has_two_ends or Trait.ENDLESS in layer.traits)
    return layer.kind not in ("rectangles", "text")


def _counts(numbers: Sequence[Integers]) -> tuple[int, int]:
    """Count the marks that are lone, and all marks."""
    return sum(int((marks == LONE).sum()) for marks in numbers), sum(map(len, numbers))


def lone_share(numbers: Sequence[Integers]) -> float:
    lone, count = _counts(numbers)
    return lone / max(count, 1)


def sentence(
    kind: LayerKind,
    match: Match,
    r_lone_marks: Sequence[LoneMarks],
    python_lone_marks: Sequence[LoneMarks],
    axes: Sequence[UnitConversion],
) -> str:
    """Say how many marks differ, and give one of R's with the nearest of the port's."""
    (r_lone, r_count), (lone, count) = _counts(match.r), _counts(match.python)
    if not count:
        return f"R draws {f'{r_count:,} {kind.many}' if r_count > 1 else f'a {kind.one}'}, and the port none."
    if not r_lone:
        opening = f"The port has {lone:,} {kind.many if lone > 1 else kind.one} that R has not."
    elif r_count == 1:
        opening = f"The {kind.one} differs."
    else:
        opening = f"Of R's {r_count:,} {kind.many}, {r_lone:,} {'differ' if r_lone > 1 else 'differs'}."
    return f"{opening} {_example(kind, r_lone_marks, python_lone_marks, axes)}".strip()


def _example(
    kind: LayerKind,
    r_lone_marks: Sequence[LoneMarks],
    python_lone_marks: Sequence[LoneMarks],
    axes: Sequence[UnitConversion],
) -> str:
    if not r_lone_marks:
        shown = [
            _described(kind, layer, rows[0], axes)
            for layer, rows in python_lone_marks[:1]
            if layer.kind != "grid"
        ]
        return "".join(f"Only the port has {example}." for example in shown)
    layer, rows = r_lone_marks[0]
    if layer.sample is not None and python_lone_marks and _is_all_its_own(layer, rows):
        group = f" of the group {layer.label!r}" if layer.label else ""
        count = max(len(layer.sample.x), len(layer.sample.y))
        return f"No known method gives the port's {layer.sample.method} from R's {count:,} values{group}."
    if (nearest := _nearest_to(layer, rows[0], python_lone_marks)) is None:
        return f"R has {_described(kind, layer, rows[0], axes)}, which the port lacks."
    pairs = [
        [_described(kind, own, row, axes, digits) for own, row in ((layer, rows[0]), nearest)]
        for digits in _DIGITS
    ]
    in_r, in_port = next((pair for pair in pairs if pair[0] != pair[1]), pairs[0])
    return f"R has {in_r}, and the port {in_port}."


def _is_all_its_own(display: Layer, rows: Integers) -> bool:
    """Tell whether the port has its own bins or grid, so that no part of R's display has a counterpart."""
    return display.kind != "box" and len(rows) == len(display)


def _nearest_to(r: Layer, row: int, found: Sequence[LoneMarks]) -> tuple[Layer, int] | None:
    """Return the port's lone mark that is nearest to R's. One of the same shape and label comes first."""
    alike = [lone for lone in found if lone.layer.columns.keys() == r.columns.keys()] or found
    alike = [lone for lone in alike if lone.layer.label == r.label] or alike
    target, candidates = r.rows([row]).table(_COLUMNS), []
    for layer, rows in alike:
        gaps = np.nan_to_num(np.abs(layer.table(_COLUMNS)[rows] - target) / (np.abs(target) + 1e-9))
        distances = gaps.clip(0, 1e3) @ _WEIGHTS + (gaps[:, 0] > 1e-9)
        candidates.append((distances.min(), layer, int(rows[distances.argmin()])))
    return min(candidates, key=lambda candidate: candidate[0])[1:] if candidates else None


def _described(
    kind: LayerKind, layer: Layer, row: int, axes: Sequence[UnitConversion], digits: int = _DIGITS[0]
) -> str:
    readings = dict(zip("xy", axes, strict=True))
    shown = {
        name: readings.get(name[0], UnitConversion()).shown(column[row], digits)
        for name, column in layer.columns.items()
    }
    edge = " on the edge of a band or an area" if Trait.EDGE in layer.traits else ""
    return kind.describe(layer, row, shown) + edge + (f" in the group {layer.label!r}" if layer.label else "")
