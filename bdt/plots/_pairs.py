"""Plot a model that is fitted to every pair of variables on its own."""

from __future__ import annotations

import textwrap
from functools import partial
from itertools import combinations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from bdt._data import Codes, Columns, Data, Floats, Prior, Sample, Table, checked_loss
from bdt._errors import BdtError
from bdt.discriminant import Model, ModelName, class_codes, fitted_prior, log_posterior, model_named
from bdt.formula import checked_summary, training
from bdt.plots._points import marker_size, scatter, thinned
from bdt.plots._rules import shade_regions
from bdt.plots.style import (
    INK,
    axes_or_new,
    class_legend,
    divided,
    name_axes,
    room_for_a_legend,
    text_options,
)

_MOST_VARIABLES = 13


def pairs(
    x: Data | None = None,
    grouping: ArrayLike | None = None,
    ax: Axes | None = None,
    *,
    method: ModelName = "lda",
    prior: Prior = None,
    loss: ArrayLike | None = None,
    data: Data | None = None,
    formula: str | None = None,
) -> Axes:
    """Fit every pair of variables on its own, and draw its regions and errors. R: ``klaR::partimat``.

    Parameters
    ----------
    x : array or DataFrame of shape (n, p), or formula
        From 2 to 13 variables. Errors are counted on all rows, and at most about 2,000 are drawn.
    grouping : array of shape (n,)
    ax : Axes, optional
        Its place in the figure is divided among the panels.
    method : str
        A model, as for `bdt.train`.
    prior : array of shape (K,) or mapping by label, optional
    loss : array of shape (K, K), optional
        As for `GaussianRule.classify`. The regions are then those of least risk.
    data, formula
        As for `lda`.

    Returns
    -------
    Axes
        The frame around the panels and their legend.

    Examples
    --------
    >>> ax = bdt.plots.pairs("Species ~ Petal.Length + Petal.Width", data=bdt.iris(), method="qda")
    """
    model, sample = (
        model_named(method),
        training(x, grouping, data, formula, None).in_memory("pairs()").sample(),
    )
    if not 2 <= sample.table.width <= _MOST_VARIABLES:
        raise BdtError(
            f"pairs() draws from 2 to {_MOST_VARIABLES} variables, not {sample.table.width}. Choose some."
        )
    every_label = sample.levels.labels
    summary, sample = checked_summary(sample.summary()), sample.with_present_classes()
    weights = None if prior is None else fitted_prior(prior, summary)
    levels, codes = sample.levels, sample.codes
    # A class keeps its colour and its marker, whichever others have rows here.
    styles = np.array([every_label.index(label) for label in levels.labels], np.int16)
    costs = None if loss is None else checked_loss(loss, summary.classes)
    panels = list(combinations(range(sample.table.width), 2))
    across = min(len(panels), max(3, round(len(panels) ** 0.5 + 0.5)))
    down, inches = -(-len(panels) // across), 3 if len(panels) <= 28 else 2.4
    frame: Axes = axes_or_new(ax, room_for_a_legend(inches * across + 2.2, inches * down, len(levels.labels)))
    grid = divided(frame, down, across + 1, width_ratios=[1] * across + [0.01])
    values = sample.table.rows(slice(None))
    names = sample.predictors.names or [f"x{j + 1}" for j in range(sample.table.width)]
    for at, (i, j) in enumerate(panels):
        pair = Sample(Columns(2, (names[i], names[j])), Table(values[:, [i, j]]), levels, codes)
        panel = frame.figure.add_subplot(grid[divmod(at, across)])
        _draw_pair(panel, pair, model, None if weights is None else weights / weights.sum(), costs, styles)
    key = frame.figure.add_subplot(grid[:, -1])
    key.set_axis_off()
    cross = Line2D([], [], label="misclassified", marker="x", color=INK, linestyle="")
    class_legend(key, levels.labels, cross, styles=styles.tolist(), loc="upper left", frameon=False)
    return frame


def _draw_pair(
    panel: Axes, pair: Sample, model: Model, prior: Floats | None, loss: Floats | None, styles: Codes
) -> None:
    points, drawn = pair.table.rows(slice(None)), thinned(pair.codes)
    size = marker_size(len(drawn))
    name_axes(panel, pair.predictors.names or ())
    try:
        fit = model.fit(pair, prior)
    except BdtError as error:
        scatter(panel, points[drawn], styles[pair.codes[drawn]], size)
        reason = textwrap.fill(str(error), 48, max_lines=3)
        panel.set_title(reason, fontsize="x-small", **text_options(reason))
        return
    is_wrong = class_codes(fit, pair.table, loss) != pair.codes
    right, wrong = drawn[~is_wrong[drawn]], drawn[is_wrong[drawn]]
    # A cross keeps its class's colour, so that the picture stays legible with half the rows wrong.
    scatter(panel, points[right], styles[pair.codes[right]], size, alpha=0.55)
    scatter(
        panel, points[wrong], styles[pair.codes[wrong]], (1.4 if len(wrong) < 100 else 1) * size, crossed=True
    )
    limits = np.array([panel.get_xlim(), panel.get_ylim()])
    shade_regions(panel, partial(log_posterior, fit), len(fit.levels), limits, loss, styles.tolist())
    panel.set_title(f"apparent error {is_wrong.mean():.3f}", fontsize="medium")
