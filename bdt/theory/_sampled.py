"""Estimate a rule's confusion by quasi-Monte Carlo, where it has no closed form.

One Sobol' point z gives a point μ + z R of every class, and so does -z. Every log density there is a
quadratic in z, so one matrix product scores them all. Each point counts towards every class, by that class's
share of the densities, which leaves less variance than counting it for its own.
"""

import numpy as np
from scipy.special import ndtri

from bdt._data import Floats, map_in_order
from bdt.theory._densities import Densities, regrets

_SCRAMBLES = 8
_BLOCK_VALUES = 2**18
# Products for each scramble. With ten classes in 20 dimensions, that is 2¹⁶ points.
_WORK = 2**32


def sampled_confusion(densities: Densities, priors: Floats, loss: Floats, is_rough: bool = False) -> Floats:
    """Return an estimate for each of several scrambles, the same on every call; shape (8, K, K)."""
    from scipy.stats import qmc  # slow to import

    classes, dimension = densities.means.shape
    even, odd = _coefficients(densities)
    count = 2 ** int(
        np.clip(np.log2(_WORK / (classes**2 * (even.shape[1] + dimension + 100))), 10, 16) - 5 * is_rough
    )
    step = min(count, 2 ** int(max(3, np.log2(_BLOCK_VALUES / max(even.shape)))))
    weights = regrets(loss) * priors
    weights = (weights / (weights.max() or 1)).astype(np.float32)
    rows, columns = np.triu_indices(0 if densities.shared else dimension)

    def estimate(sobol: qmc.Sobol) -> Floats:
        totals = np.zeros((classes, classes))
        for _ in range(count // step):
            z = ndtri(sobol.random(step).T + 2.0**-31).astype(np.float32, order="C")
            terms = np.ones((len(rows) + 1, step), np.float32)
            np.multiply(z[rows], z[columns], out=terms[1:])
            level, slope = (even @ terms).reshape(classes, -1), (odd @ z).reshape(classes, -1)
            totals += _counted(level + slope, weights) + _counted(level - slope, weights)
        confusion: Floats = totals / (2 * count)
        # The likeliest decision takes what is left, since the others are known more closely.
        confusion[confusion.argmax(axis=0), np.arange(classes)] += 1 - confusion.sum(axis=0)
        return confusion

    # They are made here, since scipy fills its table of directions with no lock.
    engines = [qmc.Sobol(dimension, seed=seed) for seed in range(_SCRAMBLES)]
    return np.array(list(map_in_order(estimate, engines)))


def _coefficients(densities: Densities) -> tuple[Floats, Floats]:
    """Return the terms in 1 and z z', and those in z, of the log ratios of densities.

    Row (k, j) is log p_k - log p_j at class j's point.
    """
    means, (classes, dimension) = densities.means, densities.means.shape
    whiteners, roots = (
        np.broadcast_to(stack, (classes, dimension, dimension))
        for stack in (densities.whiteners, densities.roots)
    )
    volumes = np.broadcast_to(densities.log_volumes, classes)
    rows, columns = np.triu_indices(0 if densities.shared else dimension)
    even, odd = [], []
    for mean, whitener, volume in zip(means, whiteners, volumes, strict=True):
        shifts, maps = (means - mean) @ whitener, roots @ whitener
        squares = (np.eye(dimension) - maps @ maps.mT)[:, rows, columns] * np.where(rows == columns, 0.5, 1)
        even.append(np.column_stack([volume - volumes - np.square(shifts).sum(axis=1) / 2, squares]))
        odd.append(-np.einsum("jab,jb->ja", maps, shifts))
    # Single precision is twice as quick, and its rounding is far below the sampling error.
    return np.vstack(even).clip(-1e30, 1e30).astype(np.float32), np.vstack(odd).clip(-1e20, 1e20).astype(
        np.float32
    )


def _counted(log_densities: Floats, weights: Floats) -> Floats:
    """Sum, for each decision, each class's share of the density at the points that get that decision."""
    log_densities -= log_densities.max(axis=0)
    shares = np.exp(np.maximum(log_densities, -60, out=log_densities), out=log_densities)
    shares /= shares.sum(axis=0)
    risks = weights @ shares
    is_best = risks == risks.min(axis=0)
    taken = is_best[0].copy()
    for row in is_best[1:]:  # a tie goes to the first
        row &= ~taken
        taken |= row
    return np.asarray(is_best.astype(np.float32) @ shares.T)
