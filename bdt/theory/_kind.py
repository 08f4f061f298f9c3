"""Name the quadric on which two Gaussian classes are equally likely."""

from enum import StrEnum

import numpy as np

from bdt._data import Floats
from bdt.theory._pair import Pair


class BoundaryKind(StrEnum):
    """This is the shape of a `Boundary`. Each member equals its text, as in ``kind == "parabola"``.

    In any dimension it may be point, empty (one class wins everywhere) or everywhere (the two always tie). In
    one it may be two points. In two it may be line, parallel lines, crossing lines, circle, ellipse, parabola
    or hyperbola. Above two there are the families from hyperplane to cylinder, and flat (a line or other
    subspace that the classes touch on but do not cross).
    """

    EMPTY = "empty"
    EVERYWHERE = "everywhere"
    POINT = "point"
    TWO_POINTS = "two points"
    LINE = "line"
    PARALLEL_LINES = "parallel lines"
    CROSSING_LINES = "crossing lines"
    CIRCLE = "circle"
    ELLIPSE = "ellipse"
    PARABOLA = "parabola"
    HYPERBOLA = "hyperbola"
    HYPERPLANE = "hyperplane"
    PARALLEL_HYPERPLANES = "parallel hyperplanes"
    CROSSING_HYPERPLANES = "crossing hyperplanes"
    SPHERE = "sphere"
    ELLIPSOID = "ellipsoid"
    PARABOLOID = "paraboloid"
    HYPERBOLOID = "hyperboloid"
    CONE = "cone"
    CYLINDER = "cylinder"
    FLAT = "flat"


_IN_LOW_DIMENSIONS = {
    (1, BoundaryKind.HYPERPLANE): BoundaryKind.POINT,
    (1, BoundaryKind.PARALLEL_HYPERPLANES): BoundaryKind.TWO_POINTS,
    (2, BoundaryKind.HYPERPLANE): BoundaryKind.LINE,
    (2, BoundaryKind.PARALLEL_HYPERPLANES): BoundaryKind.PARALLEL_LINES,
    (2, BoundaryKind.CROSSING_HYPERPLANES): BoundaryKind.CROSSING_LINES,
    (2, BoundaryKind.SPHERE): BoundaryKind.CIRCLE,
    (2, BoundaryKind.ELLIPSOID): BoundaryKind.ELLIPSE,
    (2, BoundaryKind.PARABOLOID): BoundaryKind.PARABOLA,
    (2, BoundaryKind.HYPERBOLOID): BoundaryKind.HYPERBOLA,
}


def kind_of(pair: Pair, quadratic: Floats) -> BoundaryKind:
    """Classify a boundary.

    Only roundness is judged in the user's coordinates, and all else in the pair's own.
    """
    family = _family(pair)
    if family is BoundaryKind.ELLIPSOID:
        curvatures = np.abs(np.linalg.eigvalsh(quadratic))
        if np.ptp(curvatures) <= pair.curvature_tolerance * curvatures.max():
            family = BoundaryKind.SPHERE
    return _IN_LOW_DIMENSIONS.get((len(quadratic), family), family)


def _family(pair: Pair) -> BoundaryKind:
    """Complete the squares of g₀ - g₁ along the curved axes, and see what is left."""
    if not min(pair.priors):
        return BoundaryKind.EMPTY
    curved = pair.curved
    rank, dimension = int(curved.sum()), len(curved)
    if np.linalg.norm(pair.shift[~curved]) > pair.shift_tolerance:
        if rank == 0:
            return BoundaryKind.HYPERPLANE
        return BoundaryKind.PARABOLOID if rank == dimension - 1 else BoundaryKind.CYLINDER

    variances, shift = pair.variances[curved], pair.shift[curved]
    terms = np.concatenate([np.log(variances), shift**2 / (variances - 1), [2 * pair.log_odds]])
    at_centre = terms.sum()
    slack = pair.curvature_tolerance * (1 + np.abs(terms).sum())
    through_centre = (
        abs(at_centre) <= slack + 2 * pair.shift_tolerance * np.abs(shift / (variances - 1)).sum()
    )
    if rank == 0:
        return BoundaryKind.EVERYWHERE if through_centre else BoundaryKind.EMPTY

    opens_upward = variances < 1
    if opens_upward.any() and not opens_upward.all():
        return _indefinite_quadric(rank, dimension, through_centre)
    if not through_centre and opens_upward.all() == (at_centre > 0):
        return BoundaryKind.EMPTY
    return _definite_quadric(rank, dimension, through_centre)


def _indefinite_quadric(rank: int, dimension: int, through_centre: bool) -> BoundaryKind:
    """Name a quadric that curves up along some axes and down along others."""
    if through_centre and rank == 2:
        return BoundaryKind.CROSSING_HYPERPLANES
    if rank < dimension:
        return BoundaryKind.CYLINDER
    return BoundaryKind.CONE if through_centre else BoundaryKind.HYPERBOLOID


def _definite_quadric(rank: int, dimension: int, through_centre: bool) -> BoundaryKind:
    """Name a quadric that curves the same way along all its curved axes, and that is not empty."""
    if through_centre:
        if rank == dimension:
            return BoundaryKind.POINT
        return BoundaryKind.HYPERPLANE if rank == 1 else BoundaryKind.FLAT
    if rank == 1:
        return BoundaryKind.PARALLEL_HYPERPLANES
    return BoundaryKind.ELLIPSOID if rank == dimension else BoundaryKind.CYLINDER
