"""Plot the ROC curve, and the chi-squared Q-Q plot."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from scipy.special import chdtri

from bdt._data import Floats, Integers
from bdt._errors import BdtError
from bdt.inference import whitened_rows
from bdt.plots.style import INK, axes_or_new, colour, name_axes, shown, text_options
from bdt.theory import GaussianRule, Roc

_MOST_POINTS = 2_000


def roc(curve: Roc | GaussianRule, ax: Axes | None = None, *, label: str = "") -> Axes:
    """Draw a ROC curve, with its area in the legend. R: ``plot(pROC::roc(...), legacy.axes = TRUE)``.

    Parameters
    ----------
    curve : Roc or GaussianRule
        From `bdt.roc` or from a rule. A rule's exact curve is dashed.
    ax : Axes, optional
        Give the Axes of an earlier call, to lay one curve over another.
    label : str, optional
        The curve's name in the legend.

    Returns
    -------
    Axes

    Examples
    --------
    >>> two = bdt.iris()[50:].assign(Species=lambda d: bdt.factor(d["Species"]))
    >>> fit = bdt.lda("Species ~ Sepal.Length", data=two)
    >>> ax = bdt.plots.roc(bdt.roc(two["Species"], fit.predict().posterior["virginica"]))
    >>> ax = bdt.plots.roc(fit.rule.roc(), ax)
    """
    curve = curve.roc() if isinstance(curve, GaussianRule) else curve
    if not isinstance(curve, Roc):
        raise BdtError("plots.roc draws what bdt.roc(true, score) or rule.roc() returns.")
    axes: Axes = axes_or_new(ax, (4.8, 4.5))
    earlier = [line for line in axes.lines if line.get_gid() == "roc"]
    if not earlier:
        axes.plot([0, 1], [0, 1], color="#999999", linewidth=0.8, linestyle=":")
        axes.set(aspect="equal", xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
        name_axes(axes, ["1 − specificity", f"sensitivity for {shown(curve.positive)}"])
    some, is_exact = _spread(len(curve.thresholds)), curve.interval[0] == curve.interval[1] < 1
    name = shown(label) or ("exact" if is_exact else "")
    lines = earlier + axes.plot(
        1 - curve.specificities[some],
        curve.sensitivities[some],
        color=colour(len(earlier)),
        linestyle="--" if is_exact else "-",
        label=f" {name}{', ' if name else ''}area {curve.auc:.3f}",
        gid="roc",
    )
    for text in axes.legend(handles=lines, loc="lower right", fontsize="small").get_texts():
        text.set(**text_options(text.get_text()))
    return axes


def chisq_qq(x: ArrayLike, ax: Axes | None = None) -> Axes:
    """Draw squared Mahalanobis distances against a normal sample's. R: ``qqplot(qchisq(...), mahalanobis)``.

    Parameters
    ----------
    x : array or DataFrame of shape (n, p)
        The rows of one class. Points above the line at the right are heavy tails.
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> ax = bdt.plots.chisq_qq(bdt.iris().iloc[:50, :4])
    """
    z = whitened_rows(x)
    return draw_quantiles(axes_or_new(ax), np.einsum("ij,ij->i", z, z), z.shape[1], "the mean")


def draw_quantiles(axes: Axes, distances: Floats, dimensions: int, origin: str) -> Axes:
    n = len(distances)
    ranks, offset = np.union1d(_spread(n), np.arange(n)[-200:]), 0.5 if n > 10 else 3 / 8  # R's ppoints
    expected = chdtri(dimensions, (n - ranks - offset) / (n + 1 - 2 * offset))
    axes.plot([0, expected[-1]], [0, expected[-1]], color=INK, linewidth=0.8)
    axes.plot(expected, np.sort(distances)[ranks], ".", color=colour(0), markersize=4)
    axes.set(xlabel=f"quantile of χ²({dimensions})", ylabel=f"squared distance from {origin}")
    return axes


def _spread(count: int) -> Integers:
    return np.unique(np.linspace(0, count - 1, _MOST_POINTS).round().astype(np.intp))
