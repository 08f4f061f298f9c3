"""Compute the distances, log scores and posteriors that every rule and fit shares.

Points come in as rows, (n, p). Results go out with a row for each class, (K, n), because numpy reduces over a
few long rows far faster than over many short ones.
"""

from dataclasses import dataclass

import numpy as np

from bdt._data import Floats, Integers

# A score of this size has lost four digits that its differences from the others need.
_FAR = 1e4
# Posteriors this close differ by rounding only, so they count as tied.
_TIE = 1e-12


@dataclass(frozen=True)
class Gaussians:
    """These are classes, each scored by offsets[k] - |(x - means[k]) @ whiteners[k]|² / 2.

    If there is only one whitener, it serves them all.
    """

    means: Floats  # (K, p)
    whiteners: Floats  # (K, p, r), or (1, p, r) if shared
    offsets: Floats  # (K,)

    @property
    def shared(self) -> bool:
        return len(self.whiteners) == 1

    def whitener(self, k: int) -> Floats:
        return np.asarray(self.whiteners[0 if self.shared else k])

    @np.errstate(all="ignore")
    def distances(self, points: Floats, shifts: Floats | None = None) -> Floats:
        """Return squared Mahalanobis distances from the means, plus any `shifts` too small to add to them."""
        columns = np.ascontiguousarray(points.T)
        centred, whitened = np.empty_like(columns), np.empty((self.whiteners.shape[2], len(points)))
        distances = np.empty((len(self.means), len(points)))
        for k, mean in enumerate(self.means):
            np.subtract(columns, mean[:, None], out=centred)
            if shifts is not None:
                centred -= shifts[k, :, None]
            np.matmul(np.ascontiguousarray(self.whitener(k).T), centred, out=whitened)
            np.einsum("ij,ij->j", whitened, whitened, out=distances[k])
        return distances

    @np.errstate(all="ignore")
    def log_distances(self, points: Floats) -> Floats:
        """Return the logs of the squared distances, which stay finite where the squares overflow."""
        logs = np.log(self.distances(points))
        huge = ~(logs.max(axis=0) < np.inf)
        if huge.any():
            shrink = 2.0**-600
            shrunk = Gaussians(self.means * shrink, self.whiteners, self.offsets)
            logs[:, huge] = np.log(shrunk.distances(points[huge] * shrink)) - 2 * np.log(shrink)
        return logs

    @np.errstate(all="ignore")
    def log_scores(self, points: Floats) -> Floats:
        """Log posteriors, up to a constant for each point. A point that is not finite gets NaN."""
        if self.shared:
            centre = self.means.mean(axis=0)
            scores = self._linear_scores(points - centre, centre)
        else:
            scores = self.distances(points)
            scores *= -0.5
        scores += self.offsets[:, None]
        far = np.flatnonzero(~(np.abs(scores.max(axis=0)) < _FAR))
        if far.size:
            finite = far[np.isfinite(points[far]).all(axis=1)]
            refined = self._against_the_leader(points[finite], scores[:, finite])
            scores[:, far] = np.nan
            scores[:, finite] = refined
        return scores

    def _linear_scores(self, centred: Floats, centre: Floats, scale: Floats | None = None) -> Floats:
        """Score classes with one covariance. The quadratic term is the same for all, and is left out."""
        targets = (self.means - centre) @ self.whiteners[0]
        scores: Floats = (targets @ self.whiteners[0].T) @ centred.T
        if scale is not None:
            scores *= scale
        scores -= 0.5 * np.square(targets).sum(axis=1, keepdims=True)
        return scores

    def _against_the_leader(self, points: Floats, rough: Floats) -> Floats:
        """Score each class by its margin over the best one, so that what they share cancels exactly."""
        possible = np.flatnonzero(self.offsets > -np.inf)
        leaders = possible[np.nan_to_num(rough[possible]).argmax(axis=0)]
        margins = np.full_like(rough, -np.inf)
        unsettled = np.arange(len(points))
        for _ in possible:
            for leader in np.unique(leaders[unsettled]):
                rows = unsettled[leaders[unsettled] == leader]
                margins[np.ix_(possible, rows)] = self._margins(points[rows], int(leader))[possible]
            leaders, unsettled = margins.argmax(axis=0), np.flatnonzero(margins.max(axis=0) > 0)
            if not unsettled.size:
                break
        return margins

    def _margins(self, points: Floats, leader: int) -> Floats:
        away = points - self.means[leader]
        scale = np.maximum(np.abs(away).max(axis=1), 1)
        away /= scale[:, None]
        if self.shared:
            margins = self._linear_scores(away, self.means[leader], scale)
        else:
            own, root = away @ self.whiteners[leader], np.sqrt(scale)[:, None]
            margins = np.empty((len(self.means), len(points)))
            for k, whitener in enumerate(self.whiteners):
                target = (self.means[k] - self.means[leader]) @ whitener
                gap = away @ (whitener - self.whiteners[leader]) - target / scale[:, None]
                margins[k] = -0.5 * scale * np.einsum("ij,ij->i", gap * root, (gap + 2 * own) * root)
        return np.asarray(margins + (self.offsets - self.offsets[leader])[:, None])


def squared_distances(points: Floats, centres: Floats) -> Floats:
    """Return squared Euclidean distances, for points that are whitened already; shape (K, n)."""
    columns = np.ascontiguousarray(points.T)
    return np.array([np.square(columns - centre[:, None]).sum(axis=0) for centre in centres])


@np.errstate(invalid="ignore", under="ignore")
def posteriors(log_scores: Floats) -> Floats:
    """Normalise log scores, in place."""
    log_scores -= log_scores.max(axis=0)
    np.exp(log_scores, out=log_scores)
    log_scores /= log_scores.sum(axis=0)
    return log_scores


def first_best(values: Floats) -> Integers:
    """Return the class with the highest value, the first of any that tie, or -1 where values are NaN."""
    best = values.max(axis=0)
    good_enough = values >= best - _TIE * np.abs(best)
    # This is argmax(axis=0), which numpy does ten times as slowly over a few long rows.
    countdown = np.arange(len(values), 0, -1, dtype=np.int16)[:, None]
    from_the_end = (good_enough * countdown).max(axis=0)
    return np.where(from_the_end, len(values) - from_the_end, -1).astype(np.intp)


def decisions(posterior: Floats, loss: Floats | None = None, reject: float | None = None) -> Integers:
    """Return the class of least risk, or -1 where the best posterior is under `reject` (Chow, 1970)."""
    codes = first_best(posterior if loss is None else -loss @ posterior)
    return codes if reject is None else np.where(posterior.max(axis=0) < reject, -1, codes)
