"""Measure paths. A path is an array of vertices, with a column for x and one for y."""

from collections.abc import Iterator

import numpy as np

from bdt._data import Floats
from bdt.parity.figures._form import Layer
from bdt.parity.figures._numbers import agree, are_close, largest, nearest
from bdt.parity.judge import Rule

# Two sums that should tie may differ by this share.
_ROUNDING = 1e-13
_LEAST_SPLINE_VERTICES = 16
# A curve is smooth if a spline through half of its vertices meets the others to this share of its height.
_MOST_SPLINE_ERROR = 2e-3
_LEAST_OVERLAP = 0.5  # of two curves of one function, as a share of the wider


def pieces_of(path: Layer) -> Iterator[Layer]:
    """Yield the stretches of a line or an outline that lie between its gaps."""
    is_gap = np.isnan(path.x) | np.isnan(path.y)
    if not is_gap.any():
        yield from [path] if len(path) > 1 else []
        return
    for rows in np.split(np.arange(len(path)), np.flatnonzero(is_gap)):
        if len(rows := rows[~is_gap[rows]]) > 1:
            yield path.rows(rows)


def _stands_still(path: Floats) -> np.ndarray:
    """Tell for each stroke whether it keeps its x, and whether it keeps its y."""
    return np.isclose(path[1:], path[:-1], _ROUNDING, 0)


def without_repeats(path: Floats) -> Floats:
    return np.delete(path, 1 + np.flatnonzero(_stands_still(path).all(axis=1)), axis=0)


def is_a_staircase(path: Floats) -> bool:
    """Tell whether each stroke of a path is level or upright."""
    return bool(_stands_still(path).any(axis=1).all())


def corners_of(staircase: Floats) -> Floats:
    """Return a staircase without the vertices at which it goes straight on."""
    path = without_repeats(staircase)
    is_level = _stands_still(path)[:, 1]
    return np.delete(path, 1 + np.flatnonzero(is_level[1:] == is_level[:-1]), axis=0)


def is_a_rectangle(outline: Floats) -> bool:
    """Tell whether a closed path runs round a rectangle, which may have no height or no width."""
    closed = np.vstack([outline, outline[:1]])
    is_on_a_side = (outline == outline.min(axis=0)) | (outline == outline.max(axis=0))
    # The path may start in the middle of a side, and then that counts as a corner, twice.
    return bool(is_on_a_side.any(axis=1).all()) and is_a_staircase(closed) and len(corners_of(closed)) <= 6


def distance_from_line(path: Floats, line: Floats) -> float:
    """Return how far a path strays from the straight line through a line's ends, as a share of their size."""
    both = np.vstack([path, line[[0, -1]]])
    size = np.abs(both).max(axis=0)
    start, end = line[[0, -1]] / (size := np.where(size > 0, size, 1))
    direction, offsets = end - start, path / size - start
    if not direction.any():
        return np.inf
    return float(np.abs(offsets @ [direction[1], -direction[0]]).max() / np.hypot(*direction))


def are_one_staircase(r: Floats, python: Floats, is_endless: bool, rule: Rule) -> bool:
    """Tell whether two staircases have the same corners.

    One that is endless, as a distribution function is, may be cut off anywhere beyond its steps.
    """
    if not (is_a_staircase(r) and is_a_staircase(python)):
        return False
    if not is_endless:
        return agree(corners_of(r), corners_of(python), rule)
    shorter, longer = sorted((_without_level_ends(corners_of(path)) for path in (r, python)), key=len)
    if len(longer) > len(shorter) and longer[0, 1] in (0, 1):  # the first step may be left out
        longer = longer[2:]
    return agree(longer, shorter, rule)


def _without_level_ends(corners: Floats) -> Floats:
    steps = np.flatnonzero(~_stands_still(corners)[:, 1])
    return corners[steps[0] : steps[-1] + 2] if len(steps) else corners[:0]


def are_one_function(r: Floats, python: Floats, rule: Rule) -> bool:
    """Tell whether two curves are one smooth function, drawn through other points.

    A spline is run through the finer curve. The other curve is allowed the error that such a spline shows
    when it is given only every other vertex.
    """
    coarse, fine = sorted((r, python), key=lambda path: len(path) / (np.ptp(path[:, 0]) or 1))
    (x, y), widest = fine.T, max(np.ptp(r[:, 0]), np.ptp(python[:, 0]))
    inside = coarse[(coarse[:, 0] >= x[0]) & (coarse[:, 0] <= x[-1])]
    if min(len(fine), 2 * len(inside)) < _LEAST_SPLINE_VERTICES or not (np.diff(x) > 0).all():
        return False
    # If both have the same places, then each vertex is a datum, and none may be lacking.
    has_same_places = are_close(inside[:, 0], x[nearest(inside[:, 0], x)], largest(x)).all()
    if np.ptp(inside[:, 0]) < _LEAST_OVERLAP * widest or (
        has_same_places and len(fine) < 2 * len(coarse) - 1
    ):
        return False
    from scipy.interpolate import CubicSpline  # slow to import

    half = np.unique([*range(0, len(x), 2), len(x) - 1])
    error = np.abs(CubicSpline(x[half], y[half])(x) - y).max()
    allowed = max(error, 10.0**-rule.digits * largest(y), rule.tolerance)
    is_smooth = error <= _MOST_SPLINE_ERROR * np.ptp(y)
    return bool(is_smooth and np.abs(CubicSpline(x, y)(inside[:, 0]) - inside[:, 1]).max() <= allowed)
