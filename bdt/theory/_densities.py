"""Hold the classes' densities, apart from any priors, and weigh them by a loss."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bdt._data import Floats, log_prior
from bdt.theory._gaussians import Gaussians
from bdt.theory._pair import Pair, canonical_pair


@dataclass(frozen=True)
class Densities:
    means: Floats  # (K, p)
    whiteners: Floats  # (K, p, r), or (1, p, r) if shared
    roots: Floats

    @property
    def shared(self) -> bool:
        return len(self.whiteners) == 1

    @cached_property
    def log_volumes(self) -> Floats:
        """Return log |Σ|^(-1/2) from each whitener's columns, so that a collinear fit has one too."""
        whiteners = self.whiteners
        triangles = whiteners if not np.tril(whiteners, -1).any() else np.linalg.qr(whiteners, mode="r")
        return np.asarray(np.log(np.abs(np.diagonal(triangles, axis1=1, axis2=2))).sum(axis=1))

    def weighted(self, priors: Floats) -> Gaussians:
        return Gaussians(self.means, self.whiteners, log_prior(priors) + self.log_volumes)

    def pair(self, priors: Floats, first: int = 0, second: int = 1) -> Pair:
        return canonical_pair(self.weighted(priors), self.roots, priors, first, second)

    def in_the_span_of_the_means(self) -> "Densities":
        """Project the classes on the span of their means, with the widest direction first.

        With one covariance, no other direction bears on a decision.
        """
        centres = (self.means - self.means.mean(axis=0)) @ self.whiteners[0]
        left, sizes, _ = np.linalg.svd(centres, full_matrices=False)
        rank = max(1, int(np.count_nonzero(sizes > 1e-12 * sizes[0])))
        return Densities(left[:, :rank] * sizes[:rank], np.eye(rank)[None], np.eye(rank)[None])


def regrets(loss: Floats) -> Floats:
    """Return what each decision costs beyond the best one for that truth. It leads to the same decisions."""
    return np.asarray(loss - loss.min(axis=0))


def costs_of_missing(loss: Floats) -> Floats | None:
    """Return the cost of an error on each class, or None unless all errors on a class cost the same.

    Such a loss only reweights the priors, and by these costs.
    """
    costs = regrets(loss).max(axis=0)
    return costs if np.array_equal(regrets(loss), costs * (1 - np.eye(len(loss)))) else None


@np.errstate(divide="ignore", under="ignore")
def merits(log_scores: Floats, loss: Floats | None) -> Floats:
    """Return scores of shape (K, n), whose largest marks the decision of least risk.

    They are logs, so that they do not underflow into ties far from the classes.
    """
    if loss is None:
        return log_scores
    if (costs := costs_of_missing(loss)) is not None and costs.any():
        return np.asarray(log_scores + np.log(costs)[:, None])
    terms = (log_scores + np.log(row)[:, None] for row in regrets(loss))
    return np.array([-np.logaddexp.reduce(term, axis=0) for term in terms]).clip(max=1e100)
