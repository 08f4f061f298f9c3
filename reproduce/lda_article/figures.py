"""Draw the article's figures as R does, and two of our own that show the corrections."""

from collections.abc import Callable

from matplotlib.axes import Axes
from matplotlib.figure import Figure

import bdt
from bdt.plots.style import INK, colour, marker
from bdt.report import new_figure
from reproduce.lda_article import r_canvas
from reproduce.lda_article.r_choices import padded
from reproduce.lda_article.workflow import PAIRS, IrisPair, Simulation, flowers, iris_pair

_LINE_STYLES = {"as printed": ":", "as written": "--", "corrected": "-"}


def kde_contours(density: bdt.Density, number: int) -> Figure:
    figure = r_canvas.canvas()
    axes = r_canvas.region(figure)
    r_canvas.frame(axes, padded(density.x), padded(density.y), ("x", "y"), f"kde2d of set {number}")
    r_canvas.contour(axes, density, labelled=True, palette=[colour(0)])
    return figure


def contours_on_points(run: Simulation) -> Figure:
    figure = r_canvas.canvas()
    axes = r_canvas.region(figure)
    r_canvas.frame(axes, padded(run.points[:, 0]), padded(run.points[:, 1]), ("x", "y"))
    r_canvas.points(axes, run.points, 21, "#8B8989BF")
    r_canvas.contour(axes, run.ash, labelled=False)
    return figure


def printed_rule(run: Simulation) -> Figure:
    figure = r_canvas.canvas()
    axes = r_canvas.region(figure)
    r_canvas.frame(axes, padded([-3, 4]), padded([-4, 2]), ("x", "y"), "The two sets and the printed rule")
    r_canvas.points(axes, run.sets[0], 8, "#FF0000")
    r_canvas.points(axes, run.sets[1], 1, "#00FF00")
    r_canvas.abline(axes, run.rules["as printed"].line)
    r_canvas.contour(axes, run.ash, labelled=True)
    return figure


def sepals(pairs: dict[tuple[str, str], IrisPair]) -> Figure:
    figure = r_canvas.canvas()
    _pair_as_written(r_canvas.region(figure), *next(iter(pairs.items())), "The rule as written", scale=1)
    return figure


def all_pairs(pairs: dict[tuple[str, str], IrisPair]) -> Figure:
    figure, scale = r_canvas.canvas(7.5, 5.5), 0.66
    for at, (names, pair) in enumerate(pairs.items()):
        cell = (at % 3 / 3, (1 - at // 3) / 2, 1 / 3, 1 / 2)
        _pair_as_written(r_canvas.region(figure, cell, scale=scale), names, pair, "", scale)
    return figure


# The article's own figures, under the names that R's have.
ARTICLE_FIGURES: dict[str, Callable[[Simulation], Figure]] = {
    "kde2d-set-1": lambda run: kde_contours(run.kde[0], 1),
    "kde2d-set-2": lambda run: kde_contours(run.kde[1], 2),
    "ash-filled-contours": lambda run: r_canvas.filled_contour(run.ash, "ASH density"),
    "ash-contours-on-points": contours_on_points,
    "ash-surface": lambda run: r_canvas.persp(run.ash, ("X", "Y", "density")),
    "simulation-printed-rule": printed_rule,
    "iris-sepals": lambda run: sepals({PAIRS[0]: iris_pair(PAIRS[0])}),
    "iris-pairs": lambda run: all_pairs({pair: iris_pair(pair) for pair in PAIRS}),
}


def three_rules(run: Simulation) -> Figure:
    figure = new_figure(7.5, 4.6)
    axes = figure.add_subplot(xlim=(-3, 4), ylim=(-4, 2), xlabel="x", ylabel="y", aspect="equal")
    for k, points in enumerate(run.sets):
        axes.plot(
            *points.T, marker(k), color=colour(k), markersize=2.5, alpha=0.6, mew=0, label=f"set {k + 1}"
        )
    for name, rule in run.rules.items():
        r_canvas.abline(axes, rule.line, color=INK, linestyle=_LINE_STYLES[name], linewidth=1.3, label=name)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, markerscale=2.5)
    return figure


def corrected_pairs(pairs: dict[tuple[str, str], IrisPair]) -> Figure:
    figure, frame = new_figure(9, 6), flowers()
    for at, (names, pair) in enumerate(pairs.items()):
        axes = figure.add_subplot(2, 3, at + 1, xlabel=names[0], ylabel=names[1])
        axes.set(xlim=padded(frame[names[0]]), ylim=padded(frame[names[1]]))
        for k, (species, rows) in enumerate(frame.groupby("Species", observed=True)):
            axes.plot(rows[names[0]], rows[names[1]], marker(k), color=colour(k), markersize=4, label=species)
        for name, rule in (("as written", pair.as_written), ("corrected", pair.corrected)):
            r_canvas.abline(
                axes, rule.line, color=INK, linestyle=_LINE_STYLES[name], linewidth=1.3, label=name
            )
        axes.set_title(
            f"accuracy {pair.as_written.accuracy:.2f} → {pair.corrected.accuracy:.2f}", fontsize="medium"
        )
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
    return figure


def _pair_as_written(axes: Axes, names: tuple[str, str], pair: IrisPair, title: str, scale: float) -> None:
    frame = flowers()
    r_canvas.frame(axes, padded(frame[names[0]]), padded(frame[names[1]]), names, title, scale)
    for species, pch, ink in (("versicolor", 19, "#FF0000"), ("virginica", 1, "#0000FF")):
        r_canvas.points(axes, frame.loc[frame["Species"] == species, list(names)].to_numpy(), pch, ink, scale)
    r_canvas.abline(axes, pair.as_written.line)
