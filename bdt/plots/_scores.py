"""Plot labelled rows on the discriminant axes."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.transforms import Bbox
from numpy.typing import ArrayLike

from bdt._data import MISSING, Codes, Data, Floats, encode, recode
from bdt._errors import BdtError
from bdt.discriminant import LdaFit, loss_of, training_rows, within_spreads
from bdt.plots._histograms import bar_heights, breaks_for, panels
from bdt.plots._points import marker_size, scatter, thinned
from bdt.plots.style import (
    BAR_OPACITY,
    INK,
    MOST_IN_A_LEGEND,
    axes_or_new,
    class_legend,
    colour,
    marker,
    name_axes,
    shown,
    text_options,
)
from bdt.theory import GaussianRule

_MOST_ARROWS = 12
_NAME_SIZE, _LETTER_WIDTH = 8.3, 0.65  # in points, and as a share of that
# The squared Mahalanobis radius that holds 95% of a Gaussian in the plane.
_RADIUS_SQUARED = -2 * np.log(0.05)


def scores(
    fit: LdaFit,
    x: Data | None = None,
    grouping: ArrayLike | None = None,
    ax: Axes | None = None,
    *,
    dimen: int = 2,
    arrows: bool = False,
) -> Axes:
    """Draw rows on the first two discriminant axes, with each class's centroid and ellipse. R: ``plot(fit)``.

    With one axis, it draws each class's histogram with an area of 1, and the fit's cutoffs.

    Parameters
    ----------
    fit : LdaFit
    x : array or DataFrame of shape (n, p), optional
        As for `LdaFit.predict`. Incomplete rows are left out, and at most about 2,000 points are drawn.
    grouping : array of shape (n,), optional
        The true classes. Leave out both to draw the rows that were fitted.
    ax : Axes, optional
    dimen : {1, 2}
        With 1, it is `ldahist` of the first axis. R: ``plot(fit, dimen = 1)``.
    arrows : bool
        Draw each variable's standardized coefficients as an arrow, which makes a biplot. All have one scale,
        and at most the 12 longest are drawn.

    Returns
    -------
    Axes

    Examples
    --------
    >>> ax = bdt.plots.scores(bdt.lda("Species ~ .", data=bdt.iris()), arrows=True)
    """
    if not isinstance(fit, LdaFit):
        raise BdtError("scores() needs the result of lda; the other models have no discriminant axes.")
    if (x is None) != (grouping is None) or dimen not in (1, 2):
        raise BdtError("Give both `x` and `grouping`, or neither; and `dimen` as 1 or 2.")
    rows: Any = x
    if x is None:
        sample = training_rows(fit)
        rows, levels, codes = sample.table, sample.levels, sample.codes
    else:
        levels, codes = encode(grouping, "grouping")
    points = np.asarray(fit.predict(rows, dimen=2).scores)
    if len(codes) != len(points):
        raise BdtError("`grouping` must have one label for each row of `x`.")
    labels = tuple(
        dict.fromkeys(fit.levels + tuple(levels.labels[code] for code in np.unique(codes[codes >= 0])))
    )
    codes = np.where(np.isfinite(points).all(axis=1), recode(codes, levels.labels, labels), MISSING).astype(
        np.int16
    )
    if arrows and min(dimen, points.shape[1]) < 2:
        raise BdtError(
            "Arrows need two axes, so three classes and two variables or more. See "
            "fit.summary().standardized."
        )
    if dimen == 1:
        return panels(points[:, 0], codes, labels, breaks_for(points[codes >= 0, 0], 25, None), ax, "LD1")
    axes: Axes = axes_or_new(ax)
    extra = (
        _histograms(axes, fit, points[:, 0], codes)
        if points.shape[1] == 1
        else _clouds(axes, fit, points, codes, labels)
    )
    if arrows:
        _arrows(axes, fit)
    class_legend(
        axes,
        labels,
        *extra,
        loc="upper left",
        bbox_to_anchor=(1, 1),
        frameon=False,
        as_bars=points.shape[1] == 1,
    )
    if points.shape[1] > 1 and extra:
        _name_centroids(axes, _centroids(fit), labels)
    return axes


def _centroids(fit: LdaFit) -> Floats:
    means = np.asarray(fit.means)
    return np.asarray((means - np.asarray(fit.prior) @ means) @ np.asarray(fit.scaling)[:, :2])


def _histograms(axes: Axes, fit: LdaFit, values: Floats, codes: Codes) -> list[Line2D]:
    ends = np.histogram_bin_edges(values[codes >= 0], bins=1)
    for k in np.unique(codes[codes >= 0]).tolist():
        own = values[codes == k]
        # A small class gets wider bins, or its histogram would be all spikes.
        edges = np.histogram_bin_edges(own, bins=int(np.clip(2 * len(own) ** (1 / 3), 3, 40)))
        heights = bar_heights(own, edges)
        axes.stairs(heights, edges, color=colour(k), alpha=BAR_OPACITY, fill=True)
        axes.stairs(heights, edges, color=colour(k), linewidth=1.2)
    line, prior = np.linspace(ends[0], ends[1], 2_000), np.asarray(fit.prior)
    decided = GaussianRule(_centroids(fit), 1, prior / prior.sum()).classify(line, loss_of(fit))
    cutoffs = (line[1:] + line[:-1])[np.diff(decided) != 0] / 2
    for cutoff in cutoffs:
        axes.axvline(cutoff, color=INK, linestyle="--", linewidth=1.1)
    name_axes(axes, ["LD1", "density within each class"])
    return [Line2D([], [], color=INK, linestyle="--", label="cutoff")] if len(cutoffs) else []


def _clouds(
    axes: Axes, fit: LdaFit, points: Floats, codes: Codes, labels: Sequence[Hashable]
) -> list[Line2D]:
    drawn, is_outlined = thinned(codes), len(labels) <= MOST_IN_A_LEGEND
    scatter(axes, points[drawn], codes[drawn], marker_size(len(drawn)), alpha=0.6)
    name_axes(
        axes,
        [f"LD{axis + 1} ({share:.1%} of trace)" for axis, share in enumerate(fit.proportion_of_trace[:2])],
    )
    if not is_outlined:
        return []
    angles = np.linspace(0, 2 * np.pi, 90)
    for k, centroid in enumerate(_centroids(fit)):
        if len(own := points[codes == k]) > 2:
            variances, directions = np.linalg.eigh(np.cov(own.T) * _RADIUS_SQUARED)
            ellipse = directions * np.sqrt(np.maximum(variances, 0)) @ [np.cos(angles), np.sin(angles)]
            axes.plot(*(own.mean(axis=0)[:, None] + ellipse), color=colour(k), linewidth=1.1)
        axes.plot(*centroid, color=colour(k), marker=marker(k), markersize=9, markeredgecolor=INK, zorder=3)
    return [Line2D([], [], color=INK, linewidth=1.1, label="95% of a class")]


def _name_centroids(axes: Axes, centroids: Floats, labels: Sequence[Hashable]) -> None:
    """Put each name at a free corner of its centroid. One with no such corner is left to the legend."""
    figure: Any = axes.figure.figure
    axes.autoscale_view()
    if (engine := figure.get_layout_engine()) is not None:
        engine.execute(figure)  # the legend takes room from the axes
    places, taken = axes.transData.transform(centroids) * 72 / figure.dpi, list[Bbox]()
    for centroid, place, text in zip(centroids, places, map(shown, labels), strict=False):
        width, height = _LETTER_WIDTH * _NAME_SIZE * len(text), _NAME_SIZE
        for offset in ((6, 5), (6, -5 - height), (-6 - width, 5), (-6 - width, -5 - height)):
            box = Bbox(place + offset + np.array([[0, 0], [width, height]])).padded(2)
            if not box.count_overlaps(taken):
                taken.append(box)
                axes.annotate(
                    text,
                    tuple(centroid),
                    offset,
                    textcoords="offset points",
                    fontsize=_NAME_SIZE,
                    path_effects=[withStroke(linewidth=2.5, foreground="white")],
                    **text_options(text),
                ).set_in_layout(False)
                break


def _arrows(axes: Axes, fit: LdaFit) -> None:
    tips = np.asarray(fit.scaling)[:, :2] * within_spreads(fit)[:, None]
    room = np.abs([axes.get_xlim(), axes.get_ylim()]).min(axis=1)
    tips *= 0.8 / (np.abs(tips) / room).max()
    names = fit.variables or [f"x{at + 1}" for at in range(len(tips))]
    for at in np.argsort(-np.linalg.norm(tips, axis=1))[:_MOST_ARROWS]:
        tip, text = tuple(tips[at]), shown(names[at])
        axes.annotate(
            "", tip, (0, 0), arrowprops={"arrowstyle": "->", "color": INK, "shrinkA": 0, "shrinkB": 0}
        )
        axes.annotate(
            text,
            tip,
            ha="left" if tip[0] > 0 else "right",
            va="bottom" if tip[1] > 0 else "top",
            fontsize="small",
            fontstyle="italic",
            path_effects=[withStroke(linewidth=2.5, foreground="white")],
            **text_options(text),
        ).set_in_layout(False)
