"""Check ginv, cov and the iris data."""

import numpy as np

import bdt
from r_reference.case import BIT_FOR_BIT, Case, both_refuse
from r_reference.cases.data import IRIS, normals

MATRICES = {
    "square": normals(1, 4, 4),
    "tall": normals(2, 5, 2),
    "wide": normals(3, 2, 5),
    "rank-deficient": np.arange(1.0, 13).reshape(4, 3),
    "below-the-cut": np.diag([4e9, 2]),
    "above-the-cut": np.diag([1, 2e-8]),
    "vector": np.array([1.0, 2]),
    "zero": np.zeros((2, 3)),
}

CASES = [
    *(Case(f"ginv/{name}", "ginv(x)", bdt.ginv, {"x": x}) for name, x in MATRICES.items()),
    Case("ginv/on-the-cut", "ginv(x, tol)", bdt.ginv, {"x": np.diag([1, 0.25]), "tol": 0.25}),
    Case("ginv/missing", "ginv(x)", bdt.ginv, {"x": [[1, np.nan]]}, both_refuse("missing values", "`x`")),
    *(
        Case(
            f"cov/{method}",
            "cov(x, method = method)",
            bdt.cov,
            {"x": IRIS.iloc[:, :4], "method": method},
        )
        for method in ("pearson", "spearman")
    ),
    Case("cov/far-from-the-origin", "cov(x)", bdt.cov, {"x": normals(4, 50, 3) + 1e9}),
    Case("cov/vector", "cov(x)", bdt.cov, {"x": [1, 2, 3]}, both_refuse("supply both", "must be a matrix")),
    Case(
        "iris/every-value",
        "iris",
        bdt.iris,
        agree=BIT_FOR_BIT,
    ),
]
