"""Find where the decision changes, in one dimension."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from bdt._data import Floats, Integers
from bdt.theory._densities import Densities, merits

_GRID = np.linspace(-10, 10, 161)  # in standard deviations about each mean
_PIECES, _ROUNDS = 16, 14  # which narrow a cell down to rounding


def intervals(
    densities: Densities, priors: Floats, loss: Floats | None, also: ArrayLike = ()
) -> tuple[Floats, Integers]:
    """Return the m points where the decision changes, and the m + 1 decisions.

    `also` adds points to the grid that is searched.
    """
    gaussians = densities.weighted(priors)
    points = np.union1d(densities.means + _GRID / np.abs(densities.whiteners[:, 0]), also)
    for _ in range(_ROUNDS):
        scores = merits(gaussians.log_scores(points[:, None]), loss).clip(min=-1e100)
        winners, (second, best) = scores.argmax(axis=0), np.sort(scores, axis=0)[-2:]
        changes, leads = winners[1:] != winners[:-1], best - second
        # A lead that dips to near zero may hide a narrow interval of another class.
        rises = np.array([leads[:-2], leads[2:]]) - leads[1:-1]
        dips = (rises.min(axis=0) >= 0) & (2 * rises.max(axis=0) > np.maximum(leads[1:-1], 1e-13))
        cells = np.flatnonzero(changes | np.append(dips, False) | np.append(False, dips))
        edges = (points[:-1] + points[1:])[changes] / 2
        points = np.union1d(points, np.linspace(points[cells], points[cells + 1], _PIECES + 1))
    return edges, winners[np.append(True, changes)]


def confusion_on_a_line(densities: Densities, priors: Floats, loss: Floats | None) -> Floats:
    edges, winners = intervals(densities, priors, loss)
    z = (np.concatenate([[-np.inf], edges, [np.inf]]) - densities.means) * np.abs(densities.whiteners[:, 0])
    # From the nearer tail, so that a small chance keeps its digits.
    chances = np.where(z[:, :-1] > 0, -np.diff(ndtr(-z)), np.diff(ndtr(z)))
    return np.asarray((winners == np.arange(len(priors))[:, None]) @ chances.T)
