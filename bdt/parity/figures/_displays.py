"""Match the displays that each library computes in its own way: histograms, boxes, densities and smoothers.

If the port's display is not R's own, it is drawn again from R's data by the port's method. It agrees only if
that gives the port's numbers, so other bins pass and other data do not.
"""

from collections.abc import Callable

import numpy as np

from bdt._data import Floats
from bdt.parity.figures import _methods as methods
from bdt.parity.figures._form import DisplayData, Layer, Trait
from bdt.parity.figures._match import EXCUSED, LONE, Match, Task
from bdt.parity.figures._numbers import agree, digits_of

_WITHHELD = (
    "The port's {} is not one that R's stored answers were checked with, and they lack the data behind it. "
    "Run with R, or store them with --strict."
)


def _is_redrawn(
    r: Layer, drawn: Floats, task: Task, match: Match, redraw: Callable[[DisplayData], str]
) -> bool:
    """Tell whether R's data give what the port has drawn. `redraw` names the port's method if they do."""
    if (sample := r.sample) is None:
        return False
    if not sample.is_withheld:
        remark = redraw(sample)
    elif sample.redrawn is not None and agree(sample.redrawn, _sums_of(drawn), task.rule):
        remark = f"The port computes its {sample.method} in its own way, from R's data."
    else:
        remark = ""
    if remark:
        match.notes.remarks.append(remark)
        match.notes.redrawn[sample.number] = _sums_of(drawn)
    return bool(remark)


def _sums_of(drawn: Floats) -> Floats:
    """Return weighted sums that tell one display from another. Fine bins or a lowess would give rows away."""
    weights = 1 + np.outer(np.sqrt([2, 3, 5]), np.arange(len(drawn))) % 1
    return weights @ drawn


def doubt_withheld(task: Task, match: Match) -> None:
    """Leave in doubt each new display of the port's, if stored answers lack R's data for it."""
    lone = [marks for marks in match.python if LONE in marks]
    for layer, marks in zip(task.r, match.r, strict=True):
        if LONE in marks and lone and layer.sample is not None and layer.sample.is_withheld:
            match.notes.doubts.append(_WITHHELD.format(layer.sample.method))
            marks[:] = lone.pop(0)[:] = EXCUSED


def matcher_of_wholes(are_one: Callable[[Layer, Layer, Task, Match], bool]) -> Callable[[Task], Match]:
    """Return a function that matches layers one to one, if `are_one` says that they show the same data."""

    def match_layers(task: Task) -> Match:
        match = Match([np.array([LONE]) for _ in task.r], [np.array([LONE]) for _ in task.python])
        for number, r in enumerate(task.r):
            free = [at for at, marks in enumerate(match.python) if marks[0] == LONE]
            # Two groups may well have the same display, so each is first tried with its namesake.
            for at in sorted(free, key=lambda at: task.python[at].label != r.label):
                if are_one(r, task.python[at], task, match):
                    match.r[number][0] = match.python[at][0] = number
                    break
        return match

    return match_layers


def are_one_histogram(r: Layer, python: Layer, task: Task, match: Match) -> bool:
    """Tell whether the port has R's bins, or bins of its own that R's data fill."""
    r_bins, bins = _bins_of(r), _bins_of(python)
    if match.notes.note_digits(digits_of(r_bins[r_bins[:, 2] != 0], bins[bins[:, 2] != 0], task.rule)):
        return True
    return _is_redrawn(r, bins, task, match, lambda sample: methods.histogram(sample.x, r_bins, bins))


def _bins_of(histogram: Layer) -> Floats:
    return np.column_stack([histogram.table(("x", "x1")), histogram.columns["y1"] - histogram.y])


def are_one_box(r: Layer, python: Layer, task: Task, match: Match) -> bool:
    """Tell whether the port has R's box, or the box that another rule makes of R's data."""
    if not agree(r.x[:1], python.x[:1], task.rule):
        return False
    r_box, box = (np.concatenate([box.y[:5], np.sort(box.y[5:])]) for box in (r, python))
    if len(box) == 5 < len(r_box):
        match.notes.unchecked.append("The port leaves out the outliers of its boxes.")
    shown = 5 if len(box) == 5 or Trait.HIDES_OUTLIERS in r.traits else None
    if match.notes.note_digits(digits_of(r_box[:shown], box[:shown], task.rule)):
        return True
    return _is_redrawn(r, box, task, match, lambda sample: methods.box(sample.y, r_box, box, task.rule))


def are_one_violin(r: Layer, python: Layer, task: Task, match: Match) -> bool:
    if not agree(r.x[:1], python.x[:1], task.rule):
        return False
    curve, is_log = python.table("yz") / [1, python.columns["z"].max()], task.r_panel.y.is_log
    return _is_redrawn(r, curve, task, match, lambda sample: methods.density(sample.y, curve, is_log))


def are_one_density_map(r: Layer, python: Layer, task: Task, match: Match) -> bool:
    grid = python.table("xyz")
    return _is_redrawn(r, grid, task, match, lambda sample: methods.density_map(sample.x, sample.y, grid))


def redrawn_curve(r: Layer, curve: Floats, task: Task, match: Match) -> bool:
    """Tell whether a curve of the port's is a density or a smoother of the data behind R's."""

    if r.sample and len(r.sample.y) > methods.MOST_SMOOTHED_ROWS and methods.is_drawn_at(r.sample.x, curve):
        match.notes.doubts.append(
            f"A smoother of the port's own is checked up to {methods.MOST_SMOOTHED_ROWS:,} rows."
        )
        return True

    def redraw(sample: DisplayData) -> str:
        if sample.method == "smoother":
            return methods.smoother(sample.x, sample.y, curve)
        # seaborn scales the densities of several groups by their shares of all rows.
        sizes = {layer.sample.number: len(layer.sample.x) for layer in task.r if layer.sample}
        areas = [1, len(sample.x) / sum(sizes.values())]
        has_an_area_of_1 = methods.has_an_area_of_1(r.table("xy"), sample.x)
        return methods.density(sample.x, curve, task.r_panel.x.is_log, areas if has_an_area_of_1 else [])

    return _is_redrawn(r, curve, task, match, redraw)
