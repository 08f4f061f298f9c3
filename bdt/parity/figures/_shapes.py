"""Sort the shapes that a library drew into the kinds of layer that are compared.

A rectangle may be a bar, a bin or a part of a box. R's reader knows which, so the port's shapes are read as
the kinds that R's panel has. Every function here takes the panel to be upright: bars rise along y.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from bdt._data import Floats
from bdt.parity.figures._areas import as_a_violin, outline_as_a_histogram, with_edges
from bdt.parity.figures._boxes import with_boxes
from bdt.parity.figures._form import ENDS, Layer, Trait
from bdt.parity.figures._match import by_layer
from bdt.parity.figures._numbers import are_close, joined, largest
from bdt.parity.figures._paths import is_a_rectangle, pieces_of

_DECIMALS_OF_A_PLACE = 11  # as a share of the largest coordinate


def r_marks(layers: Sequence[Layer]) -> list[Layer]:
    """Return R's layers in the kinds that are compared."""
    return _finished([_as_bars(part) if Trait.BAR in part.traits else part for part in _simplified(layers)])


def python_marks(layers: Sequence[Layer], r_kinds: Collection[str]) -> list[Layer]:
    """Return the port's layers in the kinds that are compared."""
    layers = _simplified(layers)
    if "box" in r_kinds:
        layers = with_boxes(layers)
    if "violin" in r_kinds:
        layers = list(map(as_a_violin, layers))
    layers = _gathered(layers)
    blocks = list(filter(_are_blocks, layers))
    if "histogram" in r_kinds and blocks:
        layers = [*_as_histograms(blocks), *(layer for layer in layers if layer not in blocks)]
    elif "histogram" in r_kinds:
        layers = list(map(outline_as_a_histogram, layers))
    elif "bars" in r_kinds:
        bars = blocks or list(filter(_are_stems, layers))
        layers = [_as_bars(layer) if layer in bars else layer for layer in layers]
    return _finished(layers)


def _simplified(layers: Sequence[Layer]) -> list[Layer]:
    """Drop what has a gap, and tell the rectangles from other areas, and the segments from longer lines."""
    found: list[Layer] = []
    for layer in layers:
        if layer.kind in ("line", "area"):
            found += map(_in_its_simplest_kind, pieces_of(layer))
        elif layer.kind == "rules":
            found.append(_rules_as_segments(layer))
        else:
            found.append(_without_gaps(layer))
    # seaborn adds a rectangle of no size for each key of its legend.
    return [layer for layer in found if layer.kind != "rectangles" or layer.table(ENDS).any()]


def _with_ends(layer: Layer, kind: str, *ends: Floats | float) -> Layer:
    return replace(layer, kind=kind, columns=dict(zip(ENDS, map(np.atleast_1d, ends), strict=True)))


def _in_its_simplest_kind(path: Layer) -> Layer:
    x, y = path.x, path.y
    if path.kind == "line" and len(path) == 2:
        return _with_ends(path, "segments", x[0], y[0], x[1], y[1])
    is_closed = path.kind == "area" or (x[0], y[0]) == (x[-1], y[-1])
    if is_closed and is_a_rectangle(path.table("xy")):
        return _with_ends(path, "rectangles", x.min(), y.min(), x.max(), y.max())
    return path


def _rules_as_segments(rules: Layer) -> Layer:
    far = np.full(len(rules), np.inf)
    if "x" in rules.columns:
        return _with_ends(rules, "segments", rules.x, -far, rules.x, far)
    return _with_ends(rules, "segments", -far, rules.y, far, rules.y)


def _without_gaps(layer: Layer) -> Layer:
    """Drop the rows that are not drawn. A point with no shade is drawn, and one at infinity is not."""
    if layer.kind == "points":
        is_seen = np.isfinite(layer.x) & np.isfinite(layer.y)
    else:
        is_seen = np.asarray(~np.isnan(list(layer.columns.values())).any(axis=0))
    return layer if is_seen.all() else layer.rows(is_seen)


def _gathered(layers: Sequence[Layer]) -> list[Layer]:
    """Merge the bars or strokes of one look into one layer, since matplotlib has an artist for each."""
    alike = defaultdict[object, list[Layer]](list)
    for layer in layers:
        key = (layer.kind, layer.look, layer.label, layer.traits, _are_blocks(layer))
        alike[key if layer.has_two_ends else layer].append(layer)
    return [
        _with_ends(own[0], own[0].kind, *np.vstack([layer.table(ENDS) for layer in own]).T)
        if own[1:]
        else own[0]
        for own in alike.values()
    ]


def _are_blocks(layer: Layer) -> bool:
    """Tell rectangles that have data at all four sides from a shaded stretch of the panel."""
    return layer.kind == "rectangles" and bool(np.isfinite(layer.table(ENDS)).all())


def _are_stems(layer: Layer) -> bool:
    if layer.kind != "segments":
        return False
    x, y, x1, y1 = layer.table(ENDS).T
    return bool(((x == x1) & ((y == 0) | (y1 == 0))).all())


def _as_bars(layer: Layer) -> Layer:
    """Read rectangles or stems as bars. One of no length is dropped, since it is not seen."""
    x, y, x1, y1 = layer.table(ENDS).T
    columns = {"x": (x + x1) / 2, "y": np.minimum(y, y1), "y1": np.maximum(y, y1)}
    return replace(layer, kind="bars", columns=columns).rows(y != y1)


def _as_histograms(blocks: Sequence[Layer]) -> list[Layer]:
    """Read rectangles as bins. Bars that are narrower than their bins are widened to them."""
    histograms = [replace(layer.rows(np.argsort(layer.x)), kind="histogram") for layer in blocks]
    first = histograms[0]
    if len(first) < 2 or any(len(layer) != len(first) for layer in histograms):
        return histograms
    middles = np.mean([(layer.x + layer.columns["x1"]) / 2 for layer in histograms], axis=0)
    width, scale = middles[1] - middles[0], largest(middles)
    has_gaps = not are_close(first.x[1:], first.columns["x1"][:-1], scale).any()
    if not (has_gaps and are_close(np.diff(middles), width, scale).all()):
        return histograms
    edges = {"x": middles - width / 2, "x1": middles + width / 2}
    return [replace(layer, columns={**layer.columns, **edges}) for layer in histograms]


def _finished(layers: Sequence[Layer]) -> list[Layer]:
    segments = _without_caps([layer for layer in layers if layer.kind == "segments"])
    others = with_edges([layer for layer in layers if layer.kind != "segments"])
    found = [*others, *(replace(layer, kind="line") for layer in segments)]
    return [_with_spots(layer) for layer in found if len(layer) or layer.sample]


def _without_caps(segments: Sequence[Layer]) -> list[Layer]:
    """Drop the caps of error bars. A cap has its middle on a bar's end, at a right angle to it."""
    x, y, x1, y1 = (joined([layer.columns[end] for layer in segments]) for end in ENDS)
    is_finite, scales = np.isfinite([x, y, x1, y1]).all(axis=0), (largest(x) or 1, largest(y) or 1)
    is_upright, is_level = is_finite & (x == x1), is_finite & (y == y1)
    start, end, middle = (
        np.round(across / scales[0] + 1j * along / scales[1], _DECIMALS_OF_A_PLACE)
        for across, along in ((x, y), (x1, y1), ((x + x1) / 2, (y + y1) / 2))
    )
    is_cap = np.zeros(len(x), bool)
    for is_bar, is_across in ((is_upright & ~is_level, is_level), (is_level & ~is_upright, is_upright)):
        is_cap |= is_across & np.isin(middle, np.concatenate([start[is_bar], end[is_bar]]))
    return [layer.rows(~own) for layer, own in zip(segments, by_layer(is_cap, segments), strict=True)]


def _with_spots(layer: Layer) -> Layer:
    """Note where each mark is to be pointed out: a bar at its tip, and any other at its middle."""
    if "x" not in layer.columns:
        return layer
    x, y, x1, y1 = (layer.columns.get(end, layer.columns[end[0]]) for end in ENDS)
    heights = np.where(y < 0, y, y1) if layer.kind in ("bars", "histogram") else (y + y1) / 2
    return replace(layer, spots=np.column_stack([(x + x1) / 2, heights]))
