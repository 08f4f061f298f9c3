"""Whiten each class with a triangular factor, which is the first step of qda and of its leave-one-out."""

import numpy as np
from scipy.linalg.lapack import dtrtri

from bdt._data import Floats, Integers, Moments, Sample, Summary, stacked_root
from bdt._errors import BdtError, listed
from bdt.discriminant._robust import mve_moments, t_moments
from bdt.discriminant._training import refuse_unused_levels
from bdt.r import RRandom
from bdt.theory import class_roots


def covariance_divisors(counts: Integers, method: str) -> Integers:
    return counts if method == "mle" else counts - 1


def class_whiteners(summary: Summary, method: str) -> Floats:
    """Whiten each class, with MASS's refusals."""
    if summary.empty_labels:
        raise BdtError(
            f"Class {listed(summary.empty_labels)} has no rows, which is too few for qda. "
            "Drop it with .cat.remove_unused_categories()."
        )
    refuse_unused_levels(summary)
    return invert_triangles(class_roots(summary, covariance_divisors(summary.counts, method)))


def robust_whiteners(
    summary: Summary, rows: Sample, method: str, nu: float, rng: RRandom | None
) -> tuple[Floats, Floats]:
    """Return the means and the whiteners of the method "t" or "mve"."""
    shifts, roots = [], []
    for label, members, mean in zip(summary.labels, rows.members.values(), summary.means, strict=True):
        residuals, owner = rows.table.rows(members) - mean, f"class {label!r}"
        if method == "t":
            shift, root = t_moments(residuals, np.zeros(len(members), np.int16), nu, owner)
        else:
            shift, root = mve_moments(residuals, rng, summary.predictors, owner)
        shifts.append(shift.ravel())
        roots.append(root)
    return summary.means + shifts, invert_triangles(np.array(roots))


def invert_triangles(triangles: Floats) -> Floats:
    return np.array([dtrtri(triangle)[0] for triangle in triangles])


def marginal_whiteners(whiteners: Floats, columns: Integers) -> Floats:
    return invert_triangles(
        np.array([stacked_root([root[:, columns]]) for root in invert_triangles(whiteners)])
    )


def log_determinants(whiteners: Floats) -> Floats:
    return np.asarray(-2 * np.log(np.abs(np.diagonal(whiteners, axis1=1, axis2=2))).sum(axis=1))


def householder_signs(moments: Moments, inverse_root: Floats) -> Floats:
    """Return the signs that turn our triangular factor into the one that R's reflections give.

    Each Householder reflection points away from its pivot, and the pivots are those of an LU factorisation of
    the top of Q, with the signs taken off its diagonal. So the first p rows of a class are enough.
    """
    top = ((moments.first_rows - moments.origin) - moments.offset) @ inverse_root
    signs = np.empty(len(top))
    for j in range(len(top)):
        top[j, j:] -= top[j, :j] @ top[:j, j:]
        signs[j] = -np.copysign(1, top[j, j] or inverse_root[j, j])
        top[j + 1 :, j] = (top[j + 1 :, j] - top[j + 1 :, :j] @ top[:j, j]) / (top[j, j] - signs[j])
    return signs
