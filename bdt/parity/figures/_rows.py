"""Match the marks that are rows of numbers, in any order: points, bars, rectangles, tiles and slices."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from bdt._data import Floats, Integers
from bdt.parity.figures._form import Layer, Panel, Trait
from bdt.parity.figures._match import EXCUSED, LONE, Match, Task, by_layer
from bdt.parity.figures._numbers import (
    agree,
    are_close,
    codes_of,
    digits_of,
    distinct,
    joined,
    largest,
    nearest,
    row_codes,
)
from bdt.parity.judge import Rule

# matplotlib works out a pie's angles in single precision.
_DIGITS_OF_A_SLICE = 6
_MOST_SHADED_STRETCHES = 200
# A few sizes of point set some points off. More show a number, as in a bubble chart.
_MOST_SIZES_OF_STYLE = 3


def match_rows(
    r: Sequence[Floats], python: Sequence[Floats], rule: Rule, counts_repeats: bool = True
) -> Match:
    """Match the rows of some tables. A side may draw a mark again in another layer, as to highlight it."""
    if not (r and python):
        return Match(
            [np.full(len(table), LONE) for table in r], [np.full(len(table), LONE) for table in python]
        )
    r_rows, rows = np.vstack(r), np.vstack(python)
    if len(r) == len(python) == 1 and (digits := digits_of(r_rows, rows, rule)) is not None:
        match = Match([np.arange(len(rows))], [np.arange(len(rows))])  # which saves sorting them
        match.notes.note_digits(digits)
        return match
    r_codes, codes = by_layer(row_codes(np.vstack([r_rows, rows]), rule), [r_rows, rows])
    size = 1 + max(r_codes.max(initial=0), codes.max(initial=0))
    r_most, r_total = _counts(by_layer(r_codes, r), size)
    most, total = _counts(by_layer(codes, python), size)
    is_shared = (r_total > 0) & (total > 0)
    if counts_repeats:
        is_shared &= (r_most <= total) & (most <= r_total)
    # Values that got one number through a chain of near ones must still meet the rule.
    r_examples, examples = np.zeros((2, size, rows.shape[1]))
    r_examples[r_codes], examples[codes] = r_rows, rows
    if (digits := digits_of(r_examples[is_shared], examples[is_shared], rule)) is None:
        is_shared &= np.isclose(r_examples, examples, 10.0**-rule.digits, rule.tolerance).all(axis=1)
    numbers = np.where(is_shared, np.arange(size), LONE)
    match = Match(by_layer(numbers[r_codes], r), by_layer(numbers[codes], python))
    match.notes.note_digits(digits)
    return match


def _counts(layers: Sequence[Integers], size: int) -> tuple[Integers, Integers]:
    """Count each mark in the layer that has it most often, and in all layers."""
    most, total = np.zeros(size, np.intp), np.zeros(size, np.intp)
    for codes in layers:
        present, counts = np.unique(codes, return_counts=True)
        most[present] = np.maximum(most[present], counts)
        total[present] += counts
    return most, total


def match_tables(task: Task, table_of: Callable[[Layer], Floats], counts_repeats: bool = True) -> Match:
    return match_rows(
        list(map(table_of, task.r)), list(map(table_of, task.python)), task.rule, counts_repeats
    )


def match_points(task: Task) -> Match:
    """Match points by their places, and by the numbers that shade them if both sides have those."""
    names = "xyz" if _have_values(task.r) and _have_values(task.python) else "xy"
    match = match_tables(task, lambda layer: layer.table(names))
    if any(Trait.JITTERED in layer.traits for layer in task.r) and any(LONE in marks for marks in match.r):
        unjittered = replace(task, python=[_without_jitter(layer, task.r) for layer in task.python])
        match = match_tables(unjittered, lambda layer: layer.table(names))
    match.notes.doubts += _doubts_about_shades(task)
    if not _are_sized_alike(task, match):
        match.notes.faults.append("R sizes its points by a number, and the port's sizes do not follow it.")
    _excuse_markers(task.r, match.r, task.r_panel)
    _excuse_markers(task.python, match.python, task.python_panel)
    return match


def _have_values(points: Sequence[Layer]) -> bool:
    return any("z" in layer.columns for layer in points)


def _doubts_about_shades(task: Task) -> list[str]:
    if _have_values(task.r):
        if task.python and not _have_values(task.python):
            return ["R shades its points by a number, and the port's points do not hold one."]
    elif any(Trait.SHADED in layer.traits for layer in task.r):
        return ["R's points have many colours, and do not hold the numbers behind those."]
    return []


def _are_sized_alike(task: Task, match: Match) -> bool:
    """Tell whether the points' sizes have R's order. Each library has its own scale for them."""
    if not any("size" in layer.columns for layer in task.r):
        return True
    found = np.full((2, match.next_number), -np.inf)
    for own, layers, numbers in zip(found, (task.r, task.python), (match.r, match.python), strict=True):
        for layer, marks in zip(layers, numbers, strict=True):
            np.fmax.at(own, marks[marks >= 0], layer.table(["size"])[marks >= 0, 0])
    r_sizes, sizes = found[:, np.isfinite(found).all(axis=0)]
    if len(distinct(r_sizes)) <= _MOST_SIZES_OF_STYLE:
        return True
    steps = np.diff(sizes[np.lexsort([sizes, codes_of(r_sizes, task.rule)])])
    return bool(steps.any() and (steps >= -1e-9 * largest(sizes)).all())


def _without_jitter(points: Layer, r: Sequence[Layer]) -> Layer:
    """Move each point to R's nearest value, if it lies within half the least gap between two."""
    columns = dict(points.columns)
    for side in "xy":
        values = distinct(joined([layer.columns[side] for layer in r]))
        moved, gap = values[nearest(columns[side], values)], np.diff(values).min() if len(values) > 1 else 1
        columns[side] = np.where(np.abs(moved - columns[side]) <= gap / 2, moved, columns[side])
    return replace(points, columns=columns)


def _excuse_markers(points: Sequence[Layer], numbers: Sequence[Integers], panel: Panel) -> None:
    """Excuse the symbols that stand on every vertex of a line, since they are a style of that line."""
    lines = [line for line in panel.of_kind("line") if Trait.EDGE not in line.traits]
    for layer, marks in zip(points, numbers, strict=True):
        if LONE in marks and lines:
            marked = _places(layer)
            covered = joined([own for own in map(_places, lines) if np.isin(own, marked).all()])
            marks[(marks == LONE) & np.isin(marked, covered).all()] = EXCUSED


def _places(layer: Layer) -> np.ndarray:
    """Return each place as one complex number, so that places can be looked up."""
    return np.column_stack([layer.along("x"), layer.along("y")]).view(complex).ravel()


def unstacked(bars: Sequence[Layer], rule: Rule) -> list[Layer]:
    """Return bars with their lengths as y. One that floats, as in a waterfall, has its foot as z."""
    x, low, high = (joined([layer.columns[name] for layer in bars]) for name in ("x", "y", "y1"))
    foot, top = row_codes(np.column_stack([np.tile(x, 2), np.concatenate([low, high])]), rule).reshape(2, -1)
    rises = are_close(low, 0, largest(low, high)) | ((low > 0) & np.isin(foot, top))
    falls = are_close(high, 0, largest(low, high)) | ((high < 0) & np.isin(top, foot))
    lengths, feet = np.where(falls, low - high, high - low), np.where(rises | falls, 0, low)
    return [
        replace(layer, columns={"x": layer.x, "y": y, "z": z})
        for layer, y, z in zip(bars, by_layer(lengths, bars), by_layer(feet, bars), strict=True)
    ]


def match_bars(task: Task) -> Match:
    return match_tables(task, lambda layer: layer.table("xyz"))


def match_slices(task: Task) -> Match:
    rule = replace(task.rule, digits=min(task.rule.digits, _DIGITS_OF_A_SLICE))
    return match_tables(replace(task, rule=rule), lambda layer: layer.table("z"))


def match_grids(task: Task) -> Match:
    if not task.python and task.python_panel.of_kind("rectangles"):
        match = Match([np.full(len(layer), EXCUSED) for layer in task.r], [])
        match.notes.doubts.append(
            "The port's tiles hold only their colours, and not the numbers behind those."
        )
        return match
    if any(Trait.CODED in layer.traits for layer in task.r):
        return match_tables(task, lambda grid: _with_own_codes(grid, task.rule), counts_repeats=False)
    return match_tables(task, lambda grid: grid.table("xyz"), counts_repeats=False)


def _with_own_codes(grid: Layer, rule: Rule) -> Floats:
    """Return a grid's cells with its categories numbered by their first tiles, as codes are arbitrary."""
    order = np.lexsort([codes_of(grid.x, rule), codes_of(grid.y, rule)])
    codes, first = np.unique(grid.columns["z"][order], return_index=True)
    return np.column_stack([grid.x, grid.y, first[np.searchsorted(codes, grid.columns["z"])]])


def match_rectangles(task: Task) -> Match:
    """Match rectangles. A shaded stretch runs across its panel, so only two of its sides are data."""
    match = match_tables(task, _sides)
    r_lone, lone = _lone_rectangles(task.r, match.r), _lone_rectangles(task.python, match.python)
    for (r_marks, r_row, r_sides), (marks, row, sides) in product(r_lone, lone):
        is_data = np.isfinite(r_sides) & np.isfinite(sides)
        if agree(r_sides[is_data], sides[is_data], task.rule):
            r_marks[r_row] = marks[row] = match.next_number
    return match


def _sides(rectangles: Layer) -> Floats:
    return np.hstack([np.sort(rectangles.table(names), axis=1) for names in (("x", "x1"), ("y", "y1"))])


def _lone_rectangles(
    layers: Sequence[Layer], numbers: Sequence[Integers]
) -> list[tuple[Integers, int, Floats]]:
    found = []
    for layer, marks in zip(layers, numbers, strict=True):
        rows = np.flatnonzero(marks == LONE)[:_MOST_SHADED_STRETCHES]
        found += [(marks, row, sides) for row, sides in zip(rows.tolist(), _sides(layer)[rows], strict=True)]
    return found[:_MOST_SHADED_STRETCHES]
