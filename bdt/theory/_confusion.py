"""Compute P(decide i | truth j) under the rule of least risk, by the most exact means available."""

import numpy as np
from scipy.special import ndtr, owens_t

from bdt._data import Floats
from bdt._errors import warn
from bdt.theory._bayes_error import error_rates
from bdt.theory._densities import Densities, costs_of_missing, regrets
from bdt.theory._line import confusion_on_a_line
from bdt.theory._sampled import sampled_confusion

_STATED_ERROR = 1e-4


def confusion(densities: Densities, priors: Floats, loss: Floats, is_rough: bool = False) -> Floats:
    if (exact := exact_confusion(densities, priors, loss)) is not None:
        return exact
    densities = densities.in_the_span_of_the_means() if densities.shared else densities
    estimates = sampled_confusion(densities, priors, loss, is_rough)
    risks = np.einsum("sij,ij,j->s", estimates, regrets(loss), priors) / (regrets(loss).max() or 1)
    if not is_rough and (error := risks.std(ddof=1) / np.sqrt(len(risks))) > _STATED_ERROR:
        warn(f"With this many classes and variables, the error rate has a standard error of {error:.1g}.")
    return np.asarray(estimates.mean(axis=0).clip(0, 1))


def exact_confusion(densities: Densities, priors: Floats, loss: Floats) -> Floats | None:
    costs = costs_of_missing(loss)
    if len(priors) == 2:
        return _of_two(densities, priors, loss)
    if densities.shared:
        densities = densities.in_the_span_of_the_means()
    if densities.means.shape[1] == 1:
        return confusion_on_a_line(densities, priors, loss)
    if densities.shared and len(priors) == 3 and costs is not None and (priors * costs).all():
        return _of_three(densities.means, np.log(priors * costs))
    return None


def _of_two(densities: Densities, priors: Floats, loss: Floats) -> Floats:
    gains = priors * (loss[[1, 0], [0, 1]] - np.diag(loss))  # from deciding rightly
    if gains.max() < 0:
        return _of_two(densities, priors, loss[::-1])[::-1]
    if gains.min() <= 0:  # one decision is never worse
        return np.outer(np.eye(2)[int(gains[1] > gains[0])], np.ones(2))
    first, second = error_rates(densities.pair(gains / gains.sum()))
    return np.array([[1 - first, second], [first, 1 - second]])


def _of_three(centres: Floats, log_weights: Floats) -> Floats:
    """Compute the confusion of three classes with one covariance.

    Each region is a wedge in the plane, and its chance is that of a bivariate normal (Owen, 1956).
    """
    scores = centres @ centres.T + (log_weights - np.square(centres).sum(axis=1) / 2)[:, None]
    chances = np.empty((3, 3))
    for i in range(3):
        others = np.delete(np.arange(3), i)
        normals = centres[i] - centres[others]
        lengths = np.linalg.norm(normals, axis=1)
        cosine, sine = normals[0] @ normals[1] / lengths.prod(), abs(np.linalg.det(normals)) / lengths.prod()
        margins = (scores[i] - scores[others]) / lengths[:, None]
        h, k = np.where(margins == 0, 1e-100, margins)
        corners = owens_t(h, (k - cosine * h) / (h * sine)) + owens_t(k, (h - cosine * k) / (k * sine))
        chances[i] = (ndtr(h) + ndtr(k) - (h * k < 0)) / 2 - corners
    return chances.clip(0, 1)
