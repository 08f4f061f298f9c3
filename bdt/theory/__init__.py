"""Define the Bayes rule for Gaussian classes, and the arithmetic that fits share with it."""

from bdt._data import Floats
from bdt.theory._axes import (
    DEFAULT_TOL,
    degrees_of_freedom,
    discriminant_axes,
    pseudo_whitener,
    weighted_axes,
    weighted_centre,
)
from bdt.theory._boundary import Boundary
from bdt.theory._covariance import class_roots, covariance_root
from bdt.theory._densities import costs_of_missing, merits
from bdt.theory._gaps import GapScores, Missing, checked_missing
from bdt.theory._gaussians import Gaussians, decisions, first_best, posteriors, squared_distances
from bdt.theory._kind import BoundaryKind
from bdt.theory._means import position_of
from bdt.theory._roc import Roc
from bdt.theory._rule import GaussianRule, intervals_of, loss_for, rule_from_roots

__all__ = [
    "DEFAULT_TOL",
    "Boundary",
    "BoundaryKind",
    "Floats",
    "GapScores",
    "GaussianRule",
    "Gaussians",
    "Missing",
    "Roc",
    "checked_missing",
    "class_roots",
    "costs_of_missing",
    "covariance_root",
    "decisions",
    "degrees_of_freedom",
    "discriminant_axes",
    "first_best",
    "intervals_of",
    "loss_for",
    "merits",
    "position_of",
    "posteriors",
    "pseudo_whitener",
    "rule_from_roots",
    "squared_distances",
    "weighted_axes",
    "weighted_centre",
]
