"""Draw with matplotlib in the manner of R's base graphics."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

import bdt
from bdt.r import format_numbers, pretty
from bdt.theory import Floats
from reproduce.lda_article import r_choices

CONTOUR_COLOURS = r_choices.topo_colors(12, alpha=0.8)
THETA, PHI = 15, 45

_LINE = 0.2  # inches; R measures margins in lines of text
_MARGINS = (5.1, 4.1, 4.1, 2.1)  # bottom, left, top, right
_FONT = 11
_STROKE = 0.75
_LIGHT = np.array([-np.sqrt(0.5), np.sqrt(0.5), 0])


def canvas(width: float = 6, height: float = 6) -> Figure:
    return Figure((width, height))


def region(
    figure: Figure,
    cell: tuple[float, float, float, float] = (0, 0, 1, 1),
    margins: tuple[float, float, float, float] = _MARGINS,
    scale: float = 1,
) -> Axes:
    """Add an Axes inside a cell's margins.

    `cell` is left, bottom, width and height, as shares of the figure.
    """
    bottom, left, top, right = _LINE * scale * np.array(margins) / np.tile(figure.get_size_inches()[::-1], 2)
    return figure.add_axes((cell[0] + left, cell[1] + bottom, cell[2] - left - right, cell[3] - bottom - top))


def frame(
    axes: Axes, xlim: ArrayLike, ylim: ArrayLike, names: tuple[str, str], title: str = "", scale: float = 1
) -> None:
    """Draw the box, the ticks and the titles."""
    for axis, limits, name in zip((axes.xaxis, axes.yaxis), (xlim, ylim), names, strict=True):
        marks = r_choices.ticks(limits)
        axis.set_ticks(marks, format_numbers(marks))
        axis.set_label_text(name, fontsize=_FONT * scale)
        axis.labelpad = 16 * scale
    axes.set(xlim=limits_of(xlim), ylim=limits_of(ylim))
    axes.tick_params(length=7 * scale, pad=8 * scale, labelsize=_FONT * scale, width=_STROKE)
    for label in axes.get_yticklabels():
        label.set(rotation=90, verticalalignment="center")
    axes.set_title(title, fontsize=_FONT * 1.15, fontweight="bold", pad=24)


def limits_of(values: ArrayLike) -> tuple[float, float]:
    return float(np.min(values)), float(np.max(values))


def points(axes: Axes, xy: ArrayLike, pch: int, colour: str, scale: float = 1) -> None:
    """Draw points with R's symbols 1 (circle), 8 (star), 19 (disc) or 21 (disc without an edge)."""
    axes.plot(
        *np.transpose(xy),
        linestyle="",
        marker=(8, 2, 0) if pch == 8 else "o",
        markersize=(8.5 if pch == 8 else 5.4) * scale,
        markeredgewidth=0 if pch == 21 else _STROKE,
        markeredgecolor=colour,
        markerfacecolor="none" if pch == 1 else colour,
        zorder=1,
    )


def abline(axes: Axes, line: Floats, **style: Any) -> None:
    x = np.array(axes.get_xlim())
    black: dict[str, Any] = {"color": "black", "linewidth": _STROKE}
    axes.plot(x, line[0] + line[1] * x, scalex=False, scaley=False, **black | style)


def contour(
    axes: Axes, density: bdt.Density, labelled: bool, palette: Sequence[str] = CONTOUR_COLOURS
) -> None:
    """Draw contours. Each level takes the colour of its place in the list, even where it draws nothing."""
    levels = pretty(density.z, 10)
    colours = np.resize(palette, len(levels))
    inside = (levels > density.z.min()) & (levels < density.z.max())
    lines = axes.contour(
        density.x, density.y, density.z.T, levels[inside], colors=list(colours[inside]), linewidths=_STROKE
    )
    if labelled:
        axes.clabel(lines, fmt="%g", fontsize=7)


def filled_contour(density: bdt.Density, title: str) -> Figure:
    figure, levels = canvas(), pretty(density.z, 20)
    colours = r_choices.yellow_to_red(len(levels) - 1)
    key_width = 7.1 * _LINE / figure.get_figwidth()
    axes = region(figure, (0, 0, 1 - key_width, 1), (5.1, 4.1, 4.1, 1))
    axes.contourf(density.x, density.y, density.z.T, levels, colors=colours)
    frame(axes, density.x, density.y, ("x", "y"), title)
    key = region(figure, (1 - key_width, 0, key_width, 1), (5.1, 1, 4.1, 4.1))
    key.bar(0, np.diff(levels), 1, levels[:-1], color=colours, edgecolor="black", linewidth=_STROKE)
    frame(key, (-0.5, 0.5), levels, ("", ""))
    key.set_title("density", fontsize=_FONT * 1.15, fontweight="bold", pad=14)
    key.set_xticks([])
    key.tick_params(left=False, labelleft=False, right=True, labelright=True)
    for label in (*axes.get_yticklabels(), *key.get_yticklabels()):
        label.set_rotation(0)
    return figure


def box_of(density: bdt.Density) -> Floats:
    return np.array([limits_of(values) for values in (density.x, density.y, density.z)])


def persp(density: bdt.Density, names: tuple[str, str, str]) -> Figure:
    """Draw the surface at the article's angles, painted from the back to the front."""
    box = box_of(density)
    matrix = r_choices.view(box, THETA, PHI)

    def screen(in_cube: ArrayLike) -> Floats:
        placed = (box[:, 0] + np.asarray(in_cube) * np.ptp(box, axis=1)) @ matrix[:3] + matrix[3]
        return np.asarray(placed[..., :2] / placed[..., 3:])

    figure = canvas()
    axes = region(figure)
    corners = np.array(list(product((0, 1), repeat=3)))
    for start, end in product(corners, repeat=2):
        if (end - start).sum() == 1 == np.abs(end - start).sum():
            nearest = (1, 0, 1) in (tuple(start), tuple(end))
            edge = screen([start, end]).T
            axes.plot(*edge, "k:" if nearest else "k-", linewidth=_STROKE, zorder=3 if nearest else 0)

    nodes = np.stack([*np.meshgrid(density.x, density.y, indexing="ij"), density.z], axis=-1)
    nodes = (nodes - box[:, 0]) / np.ptp(box, axis=1)
    facets = np.stack([nodes[:-1, :-1], nodes[1:, :-1], nodes[1:, 1:], nodes[:-1, 1:]], axis=2)[
        :, ::-1
    ].reshape(-1, 4, 3)
    normals = np.cross(facets[:, 2] - facets[:, 0], facets[:, 3] - facets[:, 1])
    greys = ((normals @ _LIGHT / np.linalg.norm(normals, axis=1) + 1) / 2) ** 0.2
    ground = facets.mean(axis=1)[:, :2] * np.ptp(box, axis=1)[:2]
    order = np.argsort(-ground @ matrix[:2, 3])
    # R takes only the first of the border colours that it is given.
    style: dict[str, Any] = {"edgecolors": CONTOUR_COLOURS[0], "linewidths": _STROKE}
    axes.add_collection(
        PolyCollection(list(screen(facets[order])), facecolors=np.outer(greys[order], [1, 1, 1]), **style)
    )

    edges = [((0, 0, 0), (0, -1, -1)), ((1, 0, 0), (1, 0, -1)), ((0, 0, 0), (-1, -1, 0))]
    for axis, (origin, outward) in enumerate(edges):
        along, step = np.eye(3)[axis], 0.03 * np.array(outward)
        marks = r_choices.ticks(box[axis])
        for mark, text in zip(marks, format_numbers(marks), strict=True):
            foot = origin + along * (mark - box[axis, 0]) / np.ptp(box[axis])
            axes.plot(*screen([foot, foot + step]).T, "k-", linewidth=_STROKE)
            axes.annotate(
                text,
                tuple(screen(foot + 2.8 * step)),
                ha="center",
                va="center",
                fontsize=_FONT,
                annotation_clip=False,
            )
        middle = screen(origin + along / 2 + (7.5 if axis == 2 else 5.5) * step)
        axes.annotate(
            names[axis],
            tuple(middle),
            ha="center",
            va="center",
            rotation=(-14, 74, -66)[axis],
            fontsize=_FONT,
            annotation_clip=False,
        )
    axes.set(xlim=r_choices.padded(screen(corners)[:, 0]), ylim=r_choices.padded(screen(corners)[:, 1]))
    axes.set_aspect("equal", adjustable="box")
    axes.set_axis_off()
    return figure
