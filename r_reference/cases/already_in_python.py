"""Check the rows of docs/from-r.md that need no function of ours."""

from typing import Any

import numpy as np
import pandas as pd

from r_reference.case import Case
from r_reference.cases.data import IRIS, IRIS_X
from r_reference.cases.formula import FRAME
from r_reference.cases.random import SIGMA_4

_POINTS = {"x": IRIS_X[::15], "mu": IRIS_X[75], "sigma": SIGMA_4}


def _dmvnorm(x: Any, mu: Any, sigma: Any) -> Any:
    from scipy.stats import multivariate_normal  # slow to import

    return multivariate_normal(mu, sigma).pdf(x)


def _mahalanobis(x: Any, mu: Any, sigma: Any) -> Any:
    from scipy.spatial.distance import cdist

    return cdist(x, [mu], "mahalanobis", VI=np.linalg.inv(sigma))[:, 0] ** 2


CASES = [
    Case(
        "python-has/table",
        "table(a, b)",
        lambda a, b: pd.crosstab(a, b, dropna=False),
        {"a": FRAME["g"].array, "b": FRAME["dose"].array},
    ),
    Case("python-has/scale", "scale(d)[, ]", lambda d: (d - d.mean()) / d.std(), {"d": IRIS.iloc[:20, :4]}),
    Case("python-has/dmvnorm", "mvtnorm::dmvnorm(x, mu, sigma)", _dmvnorm, _POINTS),
    Case("python-has/mahalanobis", "mahalanobis(x, mu, sigma)", _mahalanobis, _POINTS | {"mu": IRIS_X[76]}),
]
