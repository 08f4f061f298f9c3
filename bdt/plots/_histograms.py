"""Plot each class's values on one axis, as MASS does."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from bdt._data import MISSING, Codes, Floats, checks, encode
from bdt._errors import BdtError
from bdt.plots.style import (
    INK,
    axes_or_new,
    colour,
    divided,
    name_axes,
    shown,
    text_options,
)
from bdt.r import density, pretty

Drawing: TypeAlias = Literal["histogram", "density", "both"]

_MOST_PANELS = 30
_MOST_BINS = 10_000


def ldahist(
    data: ArrayLike,
    g: ArrayLike,
    ax: Axes | None = None,
    *,
    nbins: int = 25,
    h: float | None = None,
    breaks: ArrayLike | None = None,
    type: Drawing = "histogram",
) -> Axes:
    """Draw a histogram for each class, one above another, on R's breaks. R: ``MASS::ldahist``.

    Parameters
    ----------
    data : array of shape (n,)
        Such as the first column of a prediction's scores. Missing values are left out.
    g : array of shape (n,)
        At most 30 classes.
    ax : Axes, optional
        Its place in the figure is divided among the panels.
    nbins : int
        About how many bins cover the data.
    h : float, optional
        The bins' width, in place of `nbins`.
    breaks : array of shape (m,), optional
        The bins' edges, in place of both.
    type : {"histogram", "density", "both"}
        As in R, a density has the bandwidth of Sheather and Jones.

    Returns
    -------
    Axes
        The frame around the panels.

    Examples
    --------
    >>> iris = bdt.iris()
    >>> ax = bdt.plots.ldahist(iris["Petal.Length"], iris["Species"], type="both")
    """
    values, (levels, codes) = np.squeeze(checks.floats(data, "data")), encode(g, "g")
    if values.shape != codes.shape:
        raise BdtError(
            f"`data` must be one value for each of the {len(codes):,} labels in `g`: take one column."
        )
    codes[~np.isfinite(values)] = MISSING
    present = checks.finite(values[codes >= 0], "data")
    edges = breaks_for(present, nbins, h) if breaks is None else checks.vector(breaks, "breaks")
    if not (edges[0] <= present.min() and present.max() <= edges[-1] and np.all(np.diff(edges) > 0)):
        raise BdtError("`breaks` must rise, and cover the data.")
    return panels(
        values,
        codes,
        levels.labels,
        edges,
        ax,
        getattr(data, "name", None) or "",
        checks.one_of(type, "type", get_args(Drawing)),
    )


def breaks_for(values: Floats, nbins: int, h: float | None) -> Floats:
    if h is None:
        count = int(checks.number(nbins, "nbins", least=1))
        h = float(np.diff(pretty(values, min(count, _MOST_BINS))[:2])[0]) if np.ptp(values) else 1.0
    if not 0 <= np.ptp(values) < _MOST_BINS * checks.number(h, "h"):
        raise BdtError(f"`h` must be above zero, and make at most {_MOST_BINS:,} bins.")
    # R shifts the breaks a little, so that no round number falls on one.
    start = -h / 1000
    return np.asarray(
        start + h * np.arange(np.floor((values.min() - start) / h), np.ceil((values.max() - start) / h) + 1)
    )


def bar_heights(values: Floats, edges: Floats) -> Floats:
    """Return a histogram's densities. A bin holds its right edge, as in R."""
    counts = np.bincount(np.searchsorted(edges[1:], values), minlength=len(edges) - 1)
    return np.asarray(counts / (np.diff(edges) * len(values)))


def panels(
    values: Floats,
    codes: Codes,
    labels: Sequence[Hashable],
    edges: Floats,
    ax: Axes | None,
    name: Hashable,
    drawing: str = "histogram",
) -> Axes:
    present = np.unique(codes[codes >= 0]).tolist()
    if len(present) > _MOST_PANELS:
        raise BdtError(f"There are {len(present):,} classes, past the limit of {_MOST_PANELS} panels.")
    frame: Axes = axes_or_new(ax, (6.4, 0.8 + 1.3 * len(present)))
    grid, first = divided(frame, len(present), 1), None
    for row, k in enumerate(present):
        panel = frame.figure.add_subplot(grid[row, 0], sharex=first, sharey=first)
        first = first or panel
        own = values[codes == k]
        if drawing != "density":
            look: dict[str, Any] = {"color": colour(k), "edgecolor": "white", "linewidth": 0.4}
            panel.bar(edges[:-1], bar_heights(own, edges), np.diff(edges), align="edge", **look)
        if drawing != "histogram":
            try:
                curve = density(own, bw="SJ")
            except BdtError as error:
                raise BdtError(f"Class {labels[k]!r} has no density: {error}") from None
            panel.plot(curve.x, curve.y, color=colour(k) if drawing == "density" else INK, linewidth=1.3)
            panel.fill_between(
                curve.x, curve.y, color=colour(k), alpha=0.25, linewidth=0
            ).sticky_edges.y.append(0)
        title = f"group {shown(labels[k])}"
        panel.set_title(title, loc="left", fontsize="medium", **text_options(title))
        panel.tick_params(labelbottom=k == present[-1])
        name_axes(panel, [name if k == present[-1] else "", "density"])
    return frame
