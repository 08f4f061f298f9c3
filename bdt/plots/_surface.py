"""Plot a decision boundary in three dimensions."""

from __future__ import annotations

from collections.abc import Hashable
from itertools import permutations
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from mpl_toolkits.mplot3d.art3d import Poly3DCollection
from numpy.typing import ArrayLike

from bdt._data import Floats
from bdt._errors import BdtError
from bdt.plots.style import axes_or_new, class_legend, colour, marker, name_axes, plot_limits
from bdt.theory import GaussianRule, loss_for, merits, position_of

_GRID = 28
_LIGHT = np.array([0.36, -0.48, 0.8])
# A tetrahedron's corners are sorted by value. With 1, 2 or 3 of them below zero, these edges are cut.
_TRIANGLES = {
    1: [((0, 1), (0, 2), (0, 3))],
    2: [((0, 2), (0, 3), (1, 3)), ((0, 2), (1, 2), (1, 3))],
    3: [((0, 3), (1, 3), (2, 3))],
}


def surface(
    rule: GaussianRule,
    ax: Axes | None = None,
    *,
    lims: ArrayLike | None = None,
    between: tuple[Hashable, Hashable] = (0, 1),
    loss: ArrayLike | None = None,
) -> Axes:
    """Draw the boundary between two classes, with each class's ellipsoid at Mahalanobis distance 1.

    Parameters
    ----------
    rule : GaussianRule
        In three dimensions.
    ax : Axes, optional
        Made with ``projection="3d"``.
    lims : (xlo, xhi, ylo, yhi, zlo, zhi), optional
    between : two positions or labels
        As for `GaussianRule.boundary`.
    loss : array of shape (K, K), optional
        As for `GaussianRule.classify`. The surface is then where the two decisions have the same risk.

    Returns
    -------
    Axes

    Examples
    --------
    >>> ax = bdt.plots.surface(bdt.GaussianRule([[0, 0, 0], [2, 0, 0]], 1))
    """
    limits = plot_limits(rule, lims, 3, "surface")
    first, second = (position_of(name, rule.labels) for name in between)
    if ax is not None and ax.name != "3d":
        raise BdtError('`ax` must be three-dimensional. Make it with projection="3d".')
    axes = axes_or_new(ax, projection="3d")
    axes.computed_zorder = False  # keeps the classes in view from behind the surface
    grid = np.stack(
        np.meshgrid(*(np.linspace(low, high, _GRID) for low, high in limits), indexing="ij"), axis=-1
    )
    scores = merits(rule.discriminants(grid.reshape(-1, 3)).T, loss_for(rule, loss)).T.clip(min=-1e100)
    triangles = _zero_surface(grid.reshape(-1, 3), scores[:, first] - scores[:, second])
    if len(triangles):
        faces = _shaded(triangles / np.ptp(limits, axis=1))
        axes.add_collection3d(Poly3DCollection(triangles, facecolors=faces, linewidths=0, antialiaseds=False))
    for k, (mean, covariance) in enumerate(zip(rule.means, rule.covariances, strict=True)):
        axes.plot_wireframe(
            *_ellipsoid(mean, covariance), color=colour(k), linewidth=0.7, rstride=3, cstride=3
        )
        axes.plot(*mean[:, None], color=colour(k), marker=marker(k))
    axes.set(xlim=limits[0], ylim=limits[1], zlim=limits[2])
    name_axes(axes, rule.variables)
    class_legend(axes, rule.labels, loc="upper right")
    result: Axes = axes
    return result


def _zero_surface(points: Floats, values: Floats) -> Floats:
    """Return the triangles on which `values` is zero, by marching tetrahedra.

    Each cube of the grid is six tetrahedra, one for each way across it.
    """
    cubes = np.arange(_GRID**3).reshape((_GRID,) * 3)[:-1, :-1, :-1].ravel()
    paths = np.array([np.cumsum([0, *steps]) for steps in permutations([1, _GRID, _GRID**2])])
    corners = (cubes[:, None, None] + paths).reshape(-1, 4)
    corners = np.take_along_axis(corners, values[corners].argsort(axis=1), axis=1)
    below = (values[corners] < 0).sum(axis=1)
    triangles = []
    for count, shapes in _TRIANGLES.items():
        for edges in shapes:
            start, end = (corners[below == count][:, side] for side in np.transpose(edges))
            share = (values[start] / (values[start] - values[end]))[..., None]
            triangles.append(points[start] + share * (points[end] - points[start]))
    return np.concatenate(triangles)


def _shaded(triangles: Floats) -> Floats:
    """Return each triangle's colour. They are lit from both sides, since they face either way."""
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    facing = np.abs(normals @ _LIGHT) / np.maximum(np.linalg.norm(normals, axis=1), 1e-300)
    return np.column_stack([np.outer(0.45 + 0.55 * facing, to_rgb("#C4C9CF")), np.full(len(facing), 0.4)])


def _ellipsoid(mean: Floats, covariance: Floats) -> Any:
    around, down = np.meshgrid(np.linspace(0, 2 * np.pi, 37), np.linspace(0, np.pi, 19))
    sphere = np.array([np.cos(around) * np.sin(down), np.sin(around) * np.sin(down), np.cos(down)])
    variances, directions = np.linalg.eigh(covariance)
    return mean[:, None, None] + np.tensordot(directions * np.sqrt(np.maximum(variances, 0)), sphere, axes=1)
