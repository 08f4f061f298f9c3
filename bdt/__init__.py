"""Bayesian decision theory that gives R's numbers.

The public names are those listed here, in `bdt.plots` and in `bdt.sklearn`.
"""

from bdt._errors import BdtError, BdtWarning
from bdt.discriminant._lda import LdaFit, lda
from bdt.discriminant._leave_one_out import lda_cv, qda_cv
from bdt.discriminant._prediction import Prediction
from bdt.discriminant._qda import QdaFit, qda
from bdt.discriminant._storage import load_model, save_model
from bdt.r._ash import Bins, ash2, bin2
from bdt.r._density import Density
from bdt.r._iris import iris
from bdt.r._kde import bandwidth_nrd, kde2d
from bdt.r._linalg import cov, ginv
from bdt.r._mvrnorm import mvrnorm
from bdt.r._random import RRandom
from bdt.theory._boundary import Boundary
from bdt.theory._kind import BoundaryKind
from bdt.theory._rule import GaussianRule

__all__ = [
    "BdtError",
    "BdtWarning",
    "Bins",
    "Boundary",
    "BoundaryKind",
    "Density",
    "GaussianRule",
    "LdaFit",
    "Prediction",
    "QdaFit",
    "RRandom",
    "ash2",
    "bandwidth_nrd",
    "bin2",
    "cov",
    "ginv",
    "iris",
    "kde2d",
    "lda",
    "lda_cv",
    "load_model",
    "mvrnorm",
    "qda",
    "qda_cv",
    "save_model",
]
