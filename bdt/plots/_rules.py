"""Plot decision regions in one and two dimensions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from numpy.typing import ArrayLike

from bdt._data import Floats
from bdt.plots.style import INK, axes_or_new, class_legend, colour, marker, name_axes, plot_limits
from bdt.theory import GaussianRule, intervals_of, loss_for, merits

_GRID = 250
_MOST_OUTLINED = 20


def densities(
    rule: GaussianRule,
    ax: Axes | None = None,
    *,
    lims: ArrayLike | None = None,
    loss: ArrayLike | None = None,
) -> Axes:
    """Draw each class's prior times its density, over the regions where it wins.

    Parameters
    ----------
    rule : GaussianRule
        In one dimension, with any number of classes.
    ax : Axes, optional
    lims : (low, high), optional
    loss : array of shape (K, K), optional
        As for `GaussianRule.classify`. The regions are then those of least risk.

    Returns
    -------
    Axes

    Examples
    --------
    >>> ax = bdt.plots.densities(bdt.GaussianRule([0, 2], [1, 4]), loss=[[0, 5], [1, 0]])
    """
    ((low, high),) = plot_limits(rule, lims, 1, "densities")
    axes: Axes = axes_or_new(ax)
    # Extra points around each mean, so that a narrow class is not stepped over.
    around = rule.means + np.sqrt(rule.covariances[:, 0]) * np.linspace(-4, 4, 81)
    x = np.union1d(np.linspace(low, high, 2 * _GRID), around.clip(low, high))
    for k, curve in enumerate(np.exp(rule.discriminants(x).T) / np.sqrt(2 * np.pi)):
        axes.plot(x, curve, color=colour(k))
    edges, winners = intervals_of(rule, loss, x)
    for (start, end), winner in zip(pairwise(np.clip([low, *edges, high], low, high)), winners, strict=True):
        if start < end:
            axes.axvspan(start, end, color=colour(winner), alpha=0.13, linewidth=0)
    for edge in edges[(low < edges) & (edges < high)]:
        axes.axvline(edge, color=INK, linewidth=1.2)
    axes.set(xlim=(low, high), ylim=(0, None))
    name_axes(axes, [rule.variables[0], "prior × density"])
    class_legend(axes, rule.labels)
    return axes


def regions(
    rule: GaussianRule,
    ax: Axes | None = None,
    *,
    lims: ArrayLike | None = None,
    loss: ArrayLike | None = None,
) -> Axes:
    """Draw the decision regions and boundaries, with ellipses at Mahalanobis distances 1 and 2.

    Parameters
    ----------
    rule : GaussianRule
        In two dimensions, with any number of classes.
    ax : Axes, optional
    lims : (xlo, xhi, ylo, yhi), optional
    loss : array of shape (K, K), optional
        As for `GaussianRule.classify`. The regions are then those of least risk.

    Returns
    -------
    Axes

    Examples
    --------
    >>> ax = bdt.plots.regions(bdt.GaussianRule([[0, 0], [2, 0], [0, 2]], 1))
    """
    limits = plot_limits(rule, lims, 2, "regions")
    axes: Axes = axes_or_new(ax)
    angles = np.linspace(0, 2 * np.pi, 120)
    for k, (mean, covariance) in enumerate(zip(rule.means, rule.covariances, strict=True)):
        variances, directions = np.linalg.eigh(covariance)
        ellipse = directions * np.sqrt(np.maximum(variances, 0)) @ [np.cos(angles), np.sin(angles)]
        for distance in (1, 2):
            axes.plot(*(mean[:, None] + distance * ellipse), color=colour(k), linewidth=1.6 / distance)
        axes.plot(*mean, color=colour(k), marker=marker(k), zorder=3)
    shade_regions(axes, rule.discriminants, len(rule.labels), limits, loss_for(rule, loss))
    name_axes(axes, rule.variables)
    class_legend(axes, rule.labels)
    return axes


def shade_regions(
    axes: Axes,
    log_scores: Callable[[Floats], Floats],
    classes: int,
    limits: Floats,
    loss: Floats | None = None,
    styles: Sequence[int] = (),
) -> None:
    """Shade each class's region, which is where its lead over the best of the others is positive."""
    colours = [colour(k) for k in styles or range(classes)]
    size = _GRID if classes <= _MOST_OUTLINED else _GRID // 2
    x, y = (np.linspace(low, high, size) for low, high in limits)
    points = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
    if classes > _MOST_OUTLINED:
        winners = np.concatenate(
            [merits(log_scores(row).T, loss).argmax(axis=0) for row in np.array_split(points, 25)]
        )
        image = to_rgba_array(colours, 0.16)[winners.reshape(size, size)]
        axes.imshow(image, extent=(x[0], x[-1], y[0], y[-1]), origin="lower", aspect="auto", zorder=0)
    else:
        scores = merits(log_scores(points).T, loss).T
        runner_up, best = np.sort(scores, axis=1)[:, -2:].T if classes > 1 else (-np.inf, scores[:, 0])
        for k in np.unique(scores.argmax(axis=1)):
            lead = np.where(scores[:, k] == best, best - runner_up, scores[:, k] - best)
            lead = lead.clip(-1e100, 1e100).reshape(size, size)
            axes.contourf(x, y, lead, levels=[0, np.inf], colors=[colours[k]], alpha=0.13, zorder=0)
            if lead.min() < 0 < lead.max():
                axes.contour(x, y, lead, levels=[0], colors=INK, linewidths=1.1 if classes <= 4 else 0.5)
    axes.set(xlim=limits[0], ylim=limits[1])
