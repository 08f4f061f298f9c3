"""Match lines. A layer is either one curve, or a set of segments that each have two ends.

Two curves agree if they have the same vertices. They also agree if they are the same straight line, the same
staircase, or the same smooth function at other points, since each of those leaves its vertices to style.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from bdt._data import Floats, Integers
from bdt.parity.figures._displays import redrawn_curve
from bdt.parity.figures._form import ENDS, Layer, Trait
from bdt.parity.figures._match import EXCUSED, LONE, Match, Task
from bdt.parity.figures._numbers import agree, are_close, digits_of, largest
from bdt.parity.figures._paths import are_one_function, are_one_staircase, distance_from_line, without_repeats
from bdt.parity.figures._rows import match_rows, match_tables

# Each line that lacks a twin is tried against each of the other side's, up to this many on a side.
_MOST_TRIED = 100
# A few sloping segments are fitted lines, whose ends are style. More are data, as in a slope chart.
_MOST_FITTED_SEGMENTS = 3
_OTHER_POINTS = "A smooth curve is drawn through other points than R's, and was compared between them."


@dataclass(frozen=True, eq=False)
class _Line:
    """This is one curve or one segment, and the place where its number goes."""

    layer: Layer
    marks: Integers
    row: int = 0

    @property
    def is_lone(self) -> bool:
        return bool(self.marks[self.row] == LONE)

    @cached_property
    def drawn(self) -> Floats:
        if not self.layer.has_two_ends:
            return self.layer.table("xy")
        return np.array([self.layer.columns[end][self.row] for end in ENDS]).reshape(2, 2)

    @property
    def is_endless(self) -> bool:
        return Trait.ENDLESS in self.layer.traits or bool(np.isinf(self.drawn).any())

    @property
    def has_own_ends(self) -> bool:
        return self.layer.has_two_ends and not self.is_endless

    @cached_property
    def path(self) -> Floats:
        """These are its vertices from left to right. A line across the whole panel gets two of its points."""
        path = self.drawn
        if self.layer.has_two_ends:
            path = np.where(np.isinf(path), [[1.0], [2.0]], path)
        path = without_repeats(path[np.isfinite(path).all(axis=1)])
        return path[::-1] if len(path) and tuple(path[0]) > tuple(path[-1]) else path


def match_lines(task: Task) -> Match:
    match = match_tables(task, _ends_of_segments, counts_repeats=False)
    for layers, numbers in ((task.r, match.r), (task.python, match.python)):
        numbers[:] = [
            marks if layer.has_two_ends else np.array([LONE])
            for layer, marks in zip(layers, numbers, strict=True)
        ]
    _link_twins(task, match)
    for r, python in product(_to_try(task.r, match.r), _to_try(task.python, match.python)):
        if (r.is_lone or python.is_lone) and _are_one_line(r, python, task, match):
            _link(r, python, match)
    _excuse_bands(task, match)
    return match


def _ends_of_segments(layer: Layer) -> Floats:
    if not layer.has_two_ends:
        return np.empty((0, len(ENDS)))
    x, y, x1, y1 = (ends := layer.table(ENDS)).T
    is_backwards = (x > x1) | ((x == x1) & (y > y1))
    return np.where(is_backwards[:, None], np.roll(ends, 2, axis=1), ends)


def _link(r: _Line, python: _Line, match: Match) -> None:
    known = max(r.marks[r.row], python.marks[python.row])
    r.marks[r.row] = python.marks[python.row] = match.next_number if known == LONE else known


def _link_twins(task: Task, match: Match) -> None:
    """Link the curves that have the same vertices. Only those with the same ends need be tried."""
    r_curves, curves = (
        [curve for curve in map(_Line, layers, numbers) if not curve.layer.has_two_ends and len(curve.path)]
        for layers, numbers in ((task.r, match.r), (task.python, match.python))
    )
    r_ends, ends = ([curve.path[[0, -1]].reshape(1, -1) for curve in side] for side in (r_curves, curves))
    by_ends = match_rows(r_ends, ends, task.rule, counts_repeats=False)
    alike = defaultdict[int, list[_Line]](list)
    for curve, (number,) in zip(curves, by_ends.python, strict=True):
        alike[number] += [] if number == LONE else [curve]
    for r, (number,) in zip(r_curves, by_ends.r, strict=True):
        for python in alike[number]:
            if (r.is_lone or python.is_lone) and match.notes.note_digits(
                digits_of(r.path, python.path, task.rule)
            ):
                _link(r, python, match)


def _to_try(layers: Sequence[Layer], numbers: Sequence[Integers]) -> list[_Line]:
    """Return the lone lines, and then the others, since a side may draw one line twice."""
    lines = [
        _Line(layer, marks, row)
        for layer, marks in zip(layers, numbers, strict=True)
        for row in np.argsort(marks != LONE, kind="stable")[:_MOST_TRIED].tolist()
    ]
    return sorted(lines, key=lambda line: not line.is_lone)[:_MOST_TRIED]


def _are_one_line(r: _Line, python: _Line, task: Task, match: Match) -> bool:
    are_ends_data = r.has_own_ends and python.has_own_ends and not _is_a_fit(r, task)
    if are_ends_data or min(len(r.path), len(python.path)) < 2:
        return False
    if agree(r.path, python.path, task.rule) or _are_one_straight_line(r.path, python.path, task):
        return True
    if are_one_staircase(r.path, python.path, r.is_endless or python.is_endless, task.rule):
        return True
    if are_one_function(r.path, python.path, task.rule):
        match.notes.remarks.append(_OTHER_POINTS)
        return True
    return len(python.path) > 2 and python.is_lone and redrawn_curve(r.layer, python.path, task, match)


def _is_a_fit(segment: _Line, task: Task) -> bool:
    """Tell whether a segment is a fitted line, whose ends are style. Those of an error bar are data."""
    is_sloping = not any(are_close(ends[0], ends[1], largest(ends)) for ends in segment.drawn.T)
    return (
        is_sloping
        and len(segment.layer) == 1
        and sum(len(layer) for layer in task.r if layer.has_two_ends) <= _MOST_FITTED_SEGMENTS
    )


def _are_one_straight_line(r: Floats, python: Floats, task: Task) -> bool:
    """Tell whether two paths lie on one line, either in their numbers or on logarithmic axes."""
    allowed = 10.0**-task.rule.digits + task.rule.tolerance / (largest(r[:, 1]) or 1)
    for is_log in {(False, False), (task.r_panel.x.is_log, task.r_panel.y.is_log)}:
        paths = [np.where(is_log, np.log(path), path) for path in (r, python)]
        if all(distance_from_line(path, line) <= allowed for path, line in product(paths, repeat=2)):
            return True
    return False


def _excuse_bands(task: Task, match: Match) -> None:
    """Leave the band round a fitted curve unchecked, if the port's comes from its library's own method."""
    resampled = _marks_with(Trait.RESAMPLED, task.python, match.python)
    smoothed = [layer.sample.number for layer in task.r if layer.sample and layer.sample.method == "smoother"]
    has_another_smoother = any(number in match.notes.redrawn for number in smoothed)
    bands = [marks for marks in _marks_with(Trait.INTERVAL, task.r, match.r) if LONE in marks]
    if bands and (resampled or has_another_smoother):
        how = "finds its own by resampling" if resampled else "has another smoother"
        match.notes.unchecked.append(f"R draws a band round its fitted curve, and the port {how}.")
        for marks in (*bands, *resampled):
            marks[:] = EXCUSED


def _marks_with(trait: Trait, layers: Sequence[Layer], numbers: Sequence[Integers]) -> list[Integers]:
    return [marks for layer, marks in zip(layers, numbers, strict=True) if trait in layer.traits]
