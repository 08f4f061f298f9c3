"""Draw rows as points, few enough and small enough to tell apart."""

import numpy as np
from matplotlib.axes import Axes

from bdt._data import Codes, Floats, Integers
from bdt.plots.style import colour, marker

_MOST_POINTS = 2_000
_MOST_STYLES = 60  # colours and markers repeat after this many classes


def thinned(codes: Codes) -> Integers:
    """Choose evenly spaced rows of each class, in proportion, but never so few that a class vanishes."""
    share = min(1.0, _MOST_POINTS / max(len(codes), 1))
    members = [np.flatnonzero(codes == k) for k in range(codes.max(initial=0) + 1)]
    kept = [min(len(rows), max(10, round(share * len(rows)))) for rows in members]
    return np.concatenate(
        [
            rows[np.linspace(0, len(rows) - 1, count, dtype=int)]
            for rows, count in zip(members, kept, strict=True)
        ]
    )


def marker_size(points: int) -> float:
    return float(np.interp(points, [150, _MOST_POINTS], [4.2, 2.4]))


def scatter(
    axes: Axes, points: Floats, codes: Codes, size: float, alpha: float = 1, crossed: bool = False
) -> None:
    styles = codes % _MOST_STYLES
    for k in np.unique(styles).tolist():
        axes.plot(
            *points[styles == k].T,
            color=colour(k),
            marker="x" if crossed else marker(k),
            markersize=size,
            markeredgewidth=0.25 * size if crossed else 0,
            alpha=alpha,
            linestyle="",
        )
