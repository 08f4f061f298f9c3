"""Compare one of R's panels with one of the port's, under each reading that their axes allow."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from bdt._errors import listed
from bdt.parity.figures import _quantile_plots as quantile_plots
from bdt.parity.figures._axes import DrawnAxis, UnitConversion, read
from bdt.parity.figures._categories import by_names, by_order, by_values
from bdt.parity.figures._differences import (
    is_data,
    lone_marks,
    lone_share,
    sentence,
    spots_of,
    spots_of_marks,
)
from bdt.parity.figures._displays import doubt_withheld
from bdt.parity.figures._form import Layer, Panel, Trait
from bdt.parity.figures._groups import group_faults
from bdt.parity.figures._kinds import KINDS, LayerKind
from bdt.parity.figures._match import LONE, Task
from bdt.parity.figures._numbers import largest
from bdt.parity.figures._outcome import PanelOutcome
from bdt.parity.figures._scales import scale_readings
from bdt.parity.figures._shapes import python_marks, r_marks
from bdt.parity.figures._texts import faults_in_captions
from bdt.parity.judge import Cause, Rule

_MOST_READINGS = 4  # of each axis
_SAME_REACH = 0.999
# Of two readings under which no mark agrees, the one that brings the marks nearer explains more.
_WEIGHT_OF_REACH = 0.1
_EXPLANATIONS = {
    Cause.LABELS: "The marks agree in their order, but the names along an axis are not R's.",
    Cause.OFF_BY_ONE: "The marks agree, but along an axis the port counts from 0 and R from 1.",
    Cause.TRANSPOSED: "The marks agree, but the port's x is R's y.",
}


def compare_panels(r: Panel, python: Panel, rule: Rule) -> PanelOutcome:
    """Return the best outcome that any reading gives."""
    outcomes: list[PanelOutcome] = []
    for outcome, is_plain in _outcomes(r, python, rule):
        if not (outcome.faults or outcome.causes):
            return outcome
        # A reading that needs a cause, and still leaves a fault, has explained nothing.
        if is_plain or not outcome.faults or not outcomes:
            outcomes.append(outcome)
    return max(
        outcomes, key=lambda outcome: (not outcome.faults, outcome.likeness - len(outcome.faults) / 100)
    )


def _outcomes(r: Panel, python: Panel, rule: Rule) -> Iterator[tuple[PanelOutcome, bool]]:
    """Yield the outcome of each reading, and whether that reading is a matter of style alone."""
    is_r_turned = _lies_on_its_side(r)
    upright_r = r.transposed() if is_r_turned else r
    upright_r = replace(upright_r, layers=r_marks(upright_r.layers))
    for is_turned in (is_r_turned, not is_r_turned):
        upright = python.transposed() if is_turned else python
        upright = replace(upright, layers=python_marks(upright.layers, upright_r.kinds))
        is_transposed = is_turned != is_r_turned and not _may_be_turned(upright_r, upright)
        if is_transposed and _likeness_of_reach(upright_r, upright) < _SAME_REACH:
            continue
        for x, y in product(_readings(upright_r, upright, "x"), _readings(upright_r, upright, "y")):
            outcome = _compare_as_read(upright_r, upright, x, y, rule)
            causes = [cause for cause in (x.cause, y.cause, is_transposed and Cause.TRANSPOSED) if cause]
            outcome.causes |= {cause: _EXPLANATIONS[cause] for cause in causes}
            outcome.r_spots = outcome.r_spots[:, ::-1] if is_r_turned else outcome.r_spots
            outcome.python_spots = outcome.python_spots[:, ::-1] if is_turned else outcome.python_spots
            yield outcome, not causes


def _lies_on_its_side(r: Panel) -> bool:
    if r.x.is_discrete != r.y.is_discrete:
        return r.y.is_discrete
    histograms = [layer for layer in r.layers if layer.kind == "histogram"]
    return len(r.y.categories) > len(r.x.categories) or any(
        histogram.y.any() and not histogram.x.any() for histogram in histograms
    )


def _may_be_turned(r: Panel, python: Panel) -> bool:
    """Tell whether a panel says the same on its side, as bars, boxes and named tiles do."""
    has_named_tiles = any(Trait.IMAGE in layer.traits for layer in r.layers) and all(
        any(axis.labels) for axis in (r.x, r.y, python.x, python.y)
    )
    return r.x.is_discrete or has_named_tiles or any(KINDS[layer.kind].stands_upright for layer in r.layers)


def _likeness_of_reach(r: Panel, python: Panel) -> float:
    """Tell from 0 to 1 whether two panels' marks reach as far along both axes."""
    reaches = np.array(
        [[largest(*(layer.along(side) for layer in panel.layers)) for side in "xy"] for panel in (r, python)]
    )
    return float(np.min(reaches.min(axis=0) / np.maximum(reaches.max(axis=0), 1e-300) + ~reaches.any(axis=0)))


def _readings(r: Panel, python: Panel, side: str) -> list[UnitConversion]:
    """Return the readings that two axes allow, the likeliest first."""
    axes = [DrawnAxis.of(getattr(panel, side), panel.layers, side) for panel in (r, python)]
    if not all(len(axis.places) for axis in axes):
        return [UnitConversion()]
    found = [reading for find in (by_names, by_values, scale_readings, by_order) for reading in find(*axes)]
    # With no reading, the port's places mean nothing on R's axis.
    return found[:_MOST_READINGS] or [UnitConversion(lambda values: values * np.nan)]


def _compare_as_read(
    r: Panel, python: Panel, x: UnitConversion, y: UnitConversion, rule: Rule
) -> PanelOutcome:
    outcome, has_categories = PanelOutcome(), r.x.is_discrete
    r = replace(r, layers=_measured([read(layer, x.r, y.r) for layer in r.layers], has_categories, rule))
    layers = _measured([read(layer, x.python, y.python) for layer in python.layers], has_categories, rule)
    if (moved := quantile_plots.at_r_positions(r.layers, layers)) is not None:
        layers = moved
        outcome.remarks.append(quantile_plots.REMARK)
    python = replace(python, layers=layers)
    spare, shares = python.kinds, []
    for name, kind in KINDS.items():
        if r_layers := r.of_kind(name):
            spare.discard(kind.drawn_as or name)
            task = Task(r_layers, python.of_kind(kind.drawn_as or name), r, python, rule)
            shares.append(_compare_kind(kind, task, (x, y), outcome))
    outcome.likeness = float(np.mean(shares or [0])) + _WEIGHT_OF_REACH * _likeness_of_reach(r, python)
    outcome.unchecked += [
        f"Only the port draws {kind.many}." for name, kind in KINDS.items() if name in spare
    ]
    outcome.faults += faults_in_captions(r, python)
    if python.has_loose_legend and len(r.labels) > 1:
        outcome.doubts.append("The keys of the port's legend match none of its marks.")
    return outcome


def _measured(layers: Sequence[Layer], has_categories: bool, rule: Rule) -> list[Layer]:
    found: list[Layer] = []
    for name, kind in KINDS.items():
        if own := [layer for layer in layers if layer.kind == name]:
            found += kind.measure(own, rule)
    found = list(map(_without_separators, found)) if has_categories else found
    return [layer for layer in found if len(layer) or layer.sample]


def _without_separators(layer: Layer) -> Layer:
    """Drop the upright lines across a panel of categories, which only guide the eye."""
    if layer.kind != "line" or not layer.has_two_ends:
        return layer
    return layer.rows(~((layer.x == layer.columns["x1"]) & np.isinf(layer.y)))


def _compare_kind(
    kind: LayerKind, task: Task, axes: Sequence[UnitConversion], outcome: PanelOutcome
) -> float:
    """Add what one kind of layer gives to the outcome. Return how alike the two sides are, from 0 to 1."""
    match = kind.match(task)
    doubt_withheld(task, match)
    outcome.add(match.notes)
    outcome.compared += sum(max(len(layer), 1) for layer in task.r)
    extra = [layer for layer, marks in zip(task.python, match.python, strict=True) if LONE in marks]
    if lone_share(match.r) or any(is_data(layer, task.r) for layer in extra):
        r_lone_marks, python_lone_marks = lone_marks(task, match)
        fault = sentence(kind, match, r_lone_marks, python_lone_marks, axes)
        outcome.add_fault(fault, spots_of(r_lone_marks), spots_of(python_lone_marks))
        return bool(task.python) * (1 - lone_share(match.r) / 2)
    if extra:
        outcome.unchecked.append(f"The port draws more {kind.many} than R.")
    groups = group_faults(task, match, kind.many, kind.groups_by_look)
    if groups.sentence:
        spots = (
            spots_of_marks(*side, groups.marks) for side in ((task.r, match.r), (task.python, match.python))
        )
        outcome.add_fault(groups.sentence, *spots)
    # One label may be reworded. With two, nothing shows that they have not changed places.
    elif len(groups.unrelated) > 1:
        r_labels, labels = listed(groups.unrelated), listed(groups.unrelated.values())
        outcome.causes[Cause.LABELS] = (
            f"The groups agree, but R labels them {r_labels}, and the port {labels}."
        )
    return float(bool(task.python))
