"""Check what each of the article's figures draws against what R drew.

Our side is read back from matplotlib's artists, and R's from its device's display list. So a mistake in the
drawing itself, such as a grid that is not transposed, fails a check even if every number before it is right.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from bdt.parity.figures import Layer, Panel, figure_from, read_figure, watch_grids
from bdt.theory import Floats
from r_reference.case import Case
from reproduce.lda_article.figures import ARTICLE_FIGURES
from reproduce.lda_article.workflow import DEFAULT_SEED, simulate

_PARTS_OF = {
    "kde2d-set-1": ["contours"],
    "kde2d-set-2": ["contours"],
    "ash-filled-contours": ["contours"],
    "ash-contours-on-points": ["points", "contours"],
    "ash-surface": ["surface"],
    "simulation-printed-rule": ["points", "contours", "line"],
    "iris-sepals": ["points", "line"],
    "iris-pairs": ["points", "line"],
}


def figure_cases(seed: int) -> list[Case]:
    return [
        Case(
            f"lda-article/figure/{name}/{part}",
            f'drawn_part(seed, "{name}", "{part}")',
            partial(_drawn_part, name, part),
            {"seed": seed},
            recorded=seed == DEFAULT_SEED,
        )
        for name in ARTICLE_FIGURES
        for part in _PARTS_OF[name]
    ]


def _drawn_part(name: str, part: str, seed: int) -> dict[str, Any]:
    kind, read = _READERS[part]
    by_panel = ([layer for layer in panel.layers if layer.kind == kind] for panel in _panels_of(name, seed))
    return {f"panel {number}": read(layers) for number, layers in enumerate(filter(None, by_panel), 1)}


def _panels_of(name: str, seed: int) -> Sequence[Panel]:
    stop_watching = watch_grids()
    try:
        return figure_from(read_figure(ARTICLE_FIGURES[name](simulate(seed)))).panels
    finally:
        stop_watching()


def _points(layers: Sequence[Layer]) -> dict[str, Any]:
    """Describe the points. Groups are numbered as they come from the left, so that colours do not matter."""
    x, y = np.hstack([[layer.x, layer.y] for layer in layers])
    looks = np.repeat([layer.look for layer in layers], [len(layer) for layer in layers])
    rows = np.lexsort([y, x])
    return {"x": x[rows], "y": y[rows], "group": pd.factorize(looks[rows])[0] + 1}


def _contours(layers: Sequence[Layer]) -> dict[str, Floats]:
    (grid,) = layers
    assert grid.levels is not None
    x, y = np.unique(grid.x), np.unique(grid.y)
    z = grid.columns["z"][np.lexsort([grid.y, grid.x])].reshape(len(x), len(y))
    levels = grid.levels[(grid.levels > z.min()) & (grid.levels < z.max())]
    return {"x": x, "y": y, "z": z, "levels": levels}


def _surface(facets: Sequence[Layer]) -> dict[str, Floats]:
    """Return the place on the page of each of the surface's nodes."""
    x, y = np.unique(np.hstack([[facet.x, facet.y] for facet in facets]), axis=1)
    return {"x": x, "y": y}


def _line(layers: Sequence[Layer]) -> dict[str, float]:
    (line,) = layers
    slope = (line.y[1] - line.y[0]) / (line.x[1] - line.x[0])
    return {"intercept": line.y[0] - slope * line.x[0], "slope": slope}


# For each part of a figure, the kind of layer that draws it, and what is read from those layers.
_READERS: dict[str, tuple[str, Callable[[Sequence[Layer]], Any]]] = {
    "points": ("points", _points),
    "contours": ("grid", _contours),
    "surface": ("area", _surface),
    "line": ("line", _line),
}
