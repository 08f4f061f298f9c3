"""Labelled data: on the discriminant axes, and one pair of variables at a time."""

import textwrap
from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from bdt._data import checks
from bdt._data.checks import Floats, Integers
from bdt._data.levels import Codes, Prior, encode, recode
from bdt._data.sample import Sample, read_sample
from bdt._errors import BdtError
from bdt.discriminant._lda import LdaFit, lda
from bdt.discriminant._qda import QdaFit, qda
from bdt.discriminant._training import fitted_prior
from bdt.plots._rules import shade_regions
from bdt.plots._style import INK, axes_or_new, class_legend, colour, marker, name_axes, room_for_a_legend

_MOST_POINTS = 2_000
_MOST_VARIABLES = 8
_RING: dict[str, Any] = {
    "marker": "o",
    "markerfacecolor": "none",
    "color": INK,
    "linestyle": "",
    "markeredgewidth": 0.7,
}


def scores(fit: LdaFit, x: Any, grouping: ArrayLike, ax: Axes | None = None) -> Axes:
    """Draw rows on the first two discriminant axes, or as histograms if there is one. R: ``plot(fit)``.

    Parameters
    ----------
    fit : LdaFit
    x : array or DataFrame of shape (n, p)
        As for `LdaFit.predict`. Incomplete rows are left out, and at most about 2,000 points are drawn.
    grouping : array of shape (n,)
        The true classes.
    ax : Axes, optional

    Returns
    -------
    Axes
    """
    if not isinstance(fit, LdaFit):
        raise BdtError("scores() needs the result of lda; qda has no discriminant axes.")
    points, (levels, codes) = np.asarray(fit.predict(x, dimen=2).scores), encode(grouping, "grouping")
    if len(codes) != len(points):
        raise BdtError("`grouping` must have one label for each row of `x`.")
    labels = tuple(
        dict.fromkeys(fit.levels + tuple(levels.labels[code] for code in np.unique(codes[codes >= 0])))
    )
    codes = np.where(np.isfinite(points).all(axis=1), recode(codes, levels.labels, labels), -1)
    names = [f"LD{axis + 1} ({share:.1%} of trace)" for axis, share in enumerate(fit.proportion_of_trace[:2])]
    axes: Axes = axes_or_new(ax)
    if points.shape[1] == 1:
        edges = np.histogram_bin_edges(
            points[codes >= 0], bins=int(np.clip(2 * len(points) ** 0.5, 10, 60))
        ).tolist()
        for k in range(len(labels)):
            axes.hist(points[codes == k, 0], edges, color=colour(k), alpha=0.55, histtype="stepfilled")
        names = ["LD1", "rows"]
    else:
        _scatter(axes, points, codes, _thinned(codes))
    name_axes(axes, names)
    class_legend(axes, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return axes


def pairs(
    x: Any, grouping: ArrayLike, ax: Axes | None = None, *, method: str = "lda", prior: Prior = None
) -> Axes:
    """Fit every pair of variables on its own, and draw its regions and errors. R: ``klaR::partimat``.

    Parameters
    ----------
    x : array or DataFrame of shape (n, p)
        From 2 to 8 variables. Errors are counted on all rows, and at most about 2,000 are drawn.
    grouping : array of shape (n,)
    ax : Axes, optional
        Its place in the figure is divided among the panels.
    method : {"lda", "qda"}
    prior : array of shape (K,) or mapping by label, optional

    Returns
    -------
    Axes
        The frame around the panels and their legend.
    """
    fit: Callable[..., LdaFit | QdaFit] = (
        lda if checks.one_of(method, "method", ("lda", "qda")) == "lda" else qda
    )
    sample = read_sample(x, grouping)
    if not 2 <= sample.table.width <= _MOST_VARIABLES:
        raise BdtError(
            f"pairs() draws from 2 to {_MOST_VARIABLES} variables, not {sample.table.width}. Choose some."
        )
    summary = sample.summary()
    weights = fitted_prior(prior, summary)
    panels = list(combinations(range(sample.table.width), 2))
    across = min(len(panels), 3 if len(panels) <= 6 else 4)
    down = -(-len(panels) // across)
    frame: Axes = axes_or_new(ax, room_for_a_legend(3 * across + 2.2, 3 * down, len(summary.labels)))
    frame.set_axis_off()
    place = frame.get_subplotspec()
    if place is None:
        raise BdtError("`ax` must be a subplot, so that it can be divided. Make it with add_subplot.")
    grid = place.subgridspec(down, across + 1, width_ratios=[1] * across + [0.01])
    data, names = sample.table.rows(slice(None)), sample.predictors.names
    for at, pair in enumerate(panels):
        columns = [f"x{j + 1}" if names is None else names[j] for j in pair]
        panel = frame.figure.add_subplot(grid[divmod(at, across)])
        _draw_pair(
            panel,
            pd.DataFrame(data[:, pair], columns=columns),
            sample,
            lambda *rows: fit(*rows, weights / weights.sum()),
        )
    ring = Line2D([], [], label="misclassified", **_RING)
    key = frame.figure.add_subplot(grid[:, -1])
    key.set_axis_off()
    class_legend(key, summary.labels, ring, loc="upper left", frameon=False)
    return frame


def _draw_pair(panel: Axes, pair: pd.DataFrame, sample: Sample, fit: Callable[..., LdaFit | QdaFit]) -> None:
    points, present = pair.to_numpy(), np.unique(sample.codes)
    codes = np.searchsorted(present, sample.codes).astype(np.int16)
    drawn = _thinned(codes)
    _scatter(panel, points, codes, drawn)
    name_axes(panel, pair.columns.tolist())
    try:
        fitted = fit(pair, sample.levels.decode(sample.codes, pair.index).cat.remove_unused_categories())
    except BdtError as error:
        panel.set_title(textwrap.fill(str(error), 48, max_lines=3), fontsize="x-small", parse_math=False)
        return
    wrong = fitted.predict(pair).labels.cat.codes.to_numpy() != codes
    panel.plot(*points[drawn[wrong[drawn]]].T, markersize=1.8 * _marker_size(len(drawn)), **_RING)
    shade_regions(panel, fitted.rule, np.array([panel.get_xlim(), panel.get_ylim()]))
    panel.set_title(f"apparent error {wrong.mean():.3f}", fontsize="medium")


def _thinned(codes: Codes) -> Integers:
    """Evenly spaced rows of each class, in proportion, but never so few that a small class vanishes."""
    share = min(1.0, _MOST_POINTS / max(len(codes), 1))
    members = [np.flatnonzero(codes == k) for k in range(codes.max(initial=0) + 1)]
    kept = [min(len(rows), max(10, round(share * len(rows)))) for rows in members]
    return np.concatenate(
        [
            rows[np.linspace(0, len(rows) - 1, count, dtype=int)]
            for rows, count in zip(members, kept, strict=True)
        ]
    )


def _marker_size(points: int) -> float:
    return float(np.interp(points, [150, _MOST_POINTS], [4, 2.2]))


def _scatter(axes: Axes, points: Floats, codes: Codes, rows: Integers) -> None:
    size = _marker_size(len(rows))
    for k in np.unique(codes[rows]):
        own = points[rows[codes[rows] == k]]
        axes.plot(*own.T, color=colour(k), marker=marker(k), markersize=size, markeredgewidth=0, linestyle="")
