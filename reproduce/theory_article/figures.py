"""Draw a figure for each of the article's captions."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke

from bdt import GaussianRule, plots
from bdt.plots.style import INK
from bdt.report import new_figure

_HALO: Any = [withStroke(linewidth=2.5, foreground="white")]


def draw(rules: list[GaussianRule]) -> Figure:
    """Draw one panel for each rule."""
    dimension = rules[0].means.shape[1]
    size = {1: (9.5, 2.9), 2: (9.5, 3.6) if len(rules) > 1 else (5.2, 4.2), 3: (9.5, 4.6)}[dimension]
    figure = new_figure(*size)
    for at, rule in enumerate(rules, 1):
        axes: Any = figure.add_subplot(1, len(rules), at, projection="3d" if dimension == 3 else None)
        (plots.densities, plots.regions, plots.surface)[dimension - 1](rule, axes)
        boundary = rule.boundary()
        is_linear = not boundary.quadratic.any()
        axes.set_title(f"P(ω₁) = {rule.priors[0]:g}" if is_linear else boundary.kind, fontsize="medium")
        if dimension == 2:
            # Angles are part of the claims, so both axes must have one scale.
            axes.set_aspect("equal")
        if dimension == 2 and is_linear:
            axes.plot(*rule.means.T, color=INK, linestyle="--", linewidth=0.9)
            axes.plot(*boundary.x0, "o", color=INK, markerfacecolor="white", zorder=4)
            axes.annotate(
                "x0", boundary.x0, (-4, 7), ha="right", textcoords="offset points", path_effects=_HALO
            )
        if dimension == 3:
            axes.view_init(elev=16, azim=-55)
            axes.set_box_aspect(None, zoom=0.88)
    return figure
