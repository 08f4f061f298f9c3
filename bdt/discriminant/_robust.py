"""Estimate means and covariances that resist outliers, as MASS's methods "t" and "mve" do.

Each covariance is given as a root Z, with Z'Z the covariance.
"""

from itertools import combinations
from math import comb

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import chdtri

from bdt._data import (
    Codes,
    Floats,
    Integers,
    Predictors,
    checks,
    first_dependent,
    stacked_root,
    variable_names,
)
from bdt._errors import BdtError
from bdt.r import RRandom, checked_rng

_WEIGHTS_SETTLED = 0.01
_MOST_PASSES = 500
_FEW_SUBSETS = 5_000  # under this many, all are tried
_SUBSETS_PER_ROW, _MOST_SUBSETS = 500, 3_000  # that MASS draws otherwise
_TIE = 1e-10
_LEAST_LOG_SHARE = -30  # of the greatest volume; a flatter subset is singular but for rounding
_VALUES_AT_A_TIME = 2**17


def checked_nu(nu: object) -> float:
    if (degrees := checks.number(nu, "nu")) <= 2:
        raise BdtError(
            f"`nu` must be over 2, for the t distribution to have a covariance, but is {degrees:g}."
        )
    return degrees


def t_moments(points: Floats, codes: Codes, nu: float, owner: str) -> tuple[Floats, Floats]:
    """Return each class's centre and their shared scale, by reweighting (Kent, Tyler and Vardi, 1994)."""
    (n, p), weights, is_settled = points.shape, np.ones(len(points)), False
    members = [np.flatnonzero(codes == k) for k in range(codes.max() + 1)]
    for _ in range(_MOST_PASSES):
        means = np.array([weights[rows] @ points[rows] / weights[rows].sum() for rows in members])
        residuals = points - means[codes]
        root = np.asarray(np.linalg.qr(np.sqrt(weights * (1 + p / nu) / n)[:, None] * residuals, mode="r"))
        if is_settled:
            return means, _of_full_rank(root, owner)
        earlier, weights = weights, 1 / (1 + _distances(residuals, root, owner) / nu)
        is_settled = bool(np.abs(weights - earlier).max() < _WEIGHTS_SETTLED)
    raise BdtError(f"The weights of {owner} did not settle. Raise `nu`, or drop variables with many ties.")


def mve_moments(
    points: Floats, rng: RRandom | None, predictors: Predictors, owner: str
) -> tuple[Floats, Floats]:
    """Return the moments of the rows near the smallest ellipsoid that holds half of them.

    That is the method of Rousseeuw and Leroy (1987).
    """
    n, p = points.shape
    if n < p + 2:
        raise BdtError(f'With method "mve", {owner} needs {p + 2} rows, but has {n}. Use fewer variables.')
    low, middle, high = np.percentile(points, [25, 50, 75], axis=0)
    if (flat := np.flatnonzero(high == low)).size:
        raise BdtError(
            f"Variable {variable_names(predictors.names, flat)} has one value on half the rows of {owner}, "
            'which method "mve" cannot use. Drop it.'
        )
    half = (n + p + 1) // 2
    inside = _smallest_ellipsoid((points - middle) / (high - low), half, _subsets(n, p + 1, checked_rng(rng)))
    if inside is None:
        raise _collinear(owner)
    centre, root = _plain_moments(points[inside])
    distances = _distances(points - centre, root, owner)
    limit = np.quantile(distances, half / n) * chdtri(p, 0.025) / chdtri(p, 1 - half / n)
    centre, root = _plain_moments(points[distances < limit])
    return centre, _of_full_rank(root, owner)


def _subsets(n: int, size: int, rng: RRandom) -> Integers:
    """Return the subsets of rows to try.

    MASS draws them as R's sample did before 3.6, whatever it does now.
    """
    if comb(n, size) < _FEW_SUBSETS:
        return np.array(list(combinations(range(n), size)))
    count = min(_SUBSETS_PER_ROW * size, _MOST_SUBSETS)
    holes = (rng.runif(count * size).reshape(count, size) * (n - np.arange(size))).astype(np.intp)
    picks = holes.copy()
    # Each hole was filled with the last row that was left, so trace every pick back through earlier holes.
    for turn in reversed(range(size - 1)):
        later = picks[:, turn + 1 :]
        later[later == holes[:, turn, None]] = n - 1 - turn
    return picks


def _smallest_ellipsoid(points: Floats, half: int, subsets: Integers) -> Integers | None:
    """Return the rows inside the smallest ellipsoid that any subset gives.

    In a subset's barycentric coordinates, the distance under its own covariance is Euclidean.
    """
    (n, p), least, inside = points.shape, np.inf, None
    lifted = np.column_stack([np.ones(n), points])
    step = max(1, _VALUES_AT_A_TIME // (n * (p + 1)))
    for start in range(0, len(subsets), step):
        corners = lifted[subsets[start : start + step]]
        volumes = np.linalg.slogdet(corners)[1]
        # Hadamard's bound is the volume that the columns would span at right angles.
        bounds = np.log(np.einsum("tij,tij->tj", corners, corners) + 1e-300).sum(axis=1) / 2
        is_solid = volumes - bounds > _LEAST_LOG_SHARE - p
        if not is_solid.any():
            continue
        inverses = np.linalg.inv(corners[is_solid].mT).reshape(-1, p + 1)
        coordinates = (inverses @ lifted.T).reshape(-1, p + 1, n)
        distances = np.einsum("tji,tji->ti", coordinates, coordinates) - 1 / (p + 1)
        radii = np.partition(distances, half - 1, axis=1)[:, half - 1]
        sizes = 2 * volumes[is_solid] + p * np.log(np.maximum(radii, 1e-300))
        best = (sizes <= sizes.min() + _TIE).argmax()
        if sizes[best] < least - _TIE:
            least, inside = sizes[best], np.flatnonzero(distances[best] <= radii[best] * (1 + _TIE))
    return inside


def _plain_moments(points: Floats) -> tuple[Floats, Floats]:
    centre = points.mean(axis=0)
    return centre, stacked_root([points - centre]) / np.sqrt(max(len(points) - 1, 1))


def _distances(residuals: Floats, root: Floats, owner: str) -> Floats:
    whitened = solve_triangular(_of_full_rank(root, owner), residuals.T, trans="T", check_finite=False)
    return np.asarray(np.einsum("ij,ij->j", whitened, whitened))


def _of_full_rank(root: Floats, owner: str) -> Floats:
    if first_dependent(root) is not None:
        raise _collinear(owner)
    return root


def _collinear(owner: str) -> BdtError:
    return BdtError(
        f"The variables are collinear on half the rows of {owner} or more, so it has no robust covariance. "
        "Drop those that the others determine."
    )
