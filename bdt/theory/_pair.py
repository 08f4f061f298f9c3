"""Put two Gaussians in the coordinates where they are simplest."""

from dataclasses import dataclass

import numpy as np

from bdt._data import Floats
from bdt.theory._gaussians import Gaussians

_ROUNDING = 16 * float(np.finfo(float).eps)
_LEAST_TOLERANCE = 1e-10
_MOST_TOLERANCE = 1e-4


@dataclass(frozen=True)
class Pair:
    """This is N(0, I) against N(shift, diag(variances)).

    An affine map takes any two Gaussians to this form. Whatever is computed from it is therefore the same
    after a rotation or a change of units.
    """

    shift: Floats
    variances: Floats
    priors: tuple[float, float]
    curvature_tolerance: float  # how far rounding in the covariances may have moved a variance
    shift_tolerance: float
    log_variances: Floats  # which stay finite where the variances do not

    @property
    def curved(self) -> np.ndarray[tuple[int], np.dtype[np.bool_]]:
        """Mark the axes along which the variances differ."""
        return np.asarray(np.abs(np.log(self.variances)) > self.curvature_tolerance)

    @property
    def log_odds(self) -> float:
        with np.errstate(divide="ignore"):
            return float(np.log(self.priors[0]) - np.log(self.priors[1]))


@np.errstate(over="ignore")
def canonical_pair(gaussians: Gaussians, roots: Floats, priors: Floats, first: int, second: int) -> Pair:
    """Whiten the first class, then rotate onto the second one's principal axes."""
    whitener, other = gaussians.whitener(first), gaussians.whitener(second)
    shift = (gaussians.means[second] - gaussians.means[first]) @ whitener
    precisions, tolerance = np.ones(len(shift)), _LEAST_TOLERANCE
    if not np.array_equal(whitener, other):
        axes, precisions, _ = np.linalg.svd(roots[first] @ other)
        shift = shift @ axes
        standardised = [roots[k] / np.linalg.norm(roots[k], axis=0) for k in (first, second)]
        condition = max(np.linalg.cond(root) for root in standardised) ** 2
        tolerance = min(tolerance + _ROUNDING * condition, _MOST_TOLERANCE)
    distance_from_zero = np.linalg.norm(
        np.abs(gaussians.means[[first, second]]).max(axis=0) @ np.abs(whitener)
    )
    shift_tolerance = float(tolerance * (1 + np.linalg.norm(shift)) + _ROUNDING * distance_from_zero)
    chances = (float(priors[first]), float(priors[second]))
    return Pair(shift, precisions**-2.0, chances, tolerance, shift_tolerance, -2 * np.log(precisions))
