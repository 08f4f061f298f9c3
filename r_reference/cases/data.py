"""Make inputs that are the same on every machine, from literals, R's draws and arithmetic without BLAS."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import bdt

IRIS = bdt.iris()
IRIS_X = IRIS.iloc[:, :4].to_numpy()
SPECIES = IRIS["Species"].to_numpy(dtype=str)

TWO_X = np.array(
    [[1.0, 1.8, 2.3, 0.6, 2.9, 1.5, 3.1, 4.4, 2.6, 3.8], [2.1, 2.4, 3.9, 1.2, 2.8, 3.3, 2.0, 3.6, 1.1, 1.9]]
).T
TWO_CLASSES = np.repeat(["a", "b"], [6, 4])
THREE_X = np.array(
    [
        [0.1, 0.5, -0.4, 0.2, 6.1, 6.6, 5.5, 6.0, 12.3, 11.6, 12.0, 12.5],
        [0.3, -0.2, 0.1, 0.6, 0.4, -0.3, 0.2, 0.9, 5.2, 4.7, 5.9, 4.4],
    ]
).T
THREE_CLASSES = np.repeat(["a", "b", "c"], 4)
TIED = {"x": np.arange(1.0, 10), "y": np.array([3.0, 3, 3, 3, 3, 3, 3, 1, 7])}


def rounded_normals(rng: bdt.RRandom, rows: int, columns: int) -> NDArray[np.float64]:
    """Draw normals to 8 decimals, since their last bit depends on the C library."""
    return rng.rnorm(rows * columns).round(8).reshape(rows, columns)


def normals(seed: int, rows: int, columns: int) -> NDArray[np.float64]:
    return rounded_normals(bdt.RRandom(seed), rows, columns)


def classes(seed: int, sizes: list[int], variables: int) -> dict[str, Any]:
    """Make overlapping classes of correlated variables, in shuffled rows.

    Each has its own centre and spreads.
    """
    rng = bdt.RRandom(seed)
    codes = rng.sample(np.repeat(np.arange(len(sizes)), sizes))
    centres = rounded_normals(rng, len(sizes), variables)
    spreads = rng.runif(len(sizes) * variables, 0.6, 1.6).reshape(-1, variables)
    x = centres[codes] + spreads[codes] * rounded_normals(rng, len(codes), variables)
    x[:, 1:] += 0.5 * x[:, :-1]
    return {"x": x, "grouping": np.array([chr(ord("a") + code) for code in codes])}


def nearly_collinear(seed: int, sizes: list[int]) -> dict[str, Any]:
    """Make classes whose standardised residuals have a condition number a little above 1,000."""
    data = classes(seed, sizes, 4)
    x = data["x"]
    x[:, 3] = x[:, 0] + x[:, 1] + 3e-3 * x[:, 3]
    return data


def with_an_outlier(seed: int) -> dict[str, Any]:
    data = classes(seed, [6, 5, 7], 4)
    data["x"][0] *= 3000
    return data


def mixed_frame() -> pd.DataFrame:
    """Make a table of numbers, text, a factor in an order of its own, booleans, and awkward names."""
    rng, data = bdt.RRandom(8), classes(7, [30, 25, 35], 3)
    return pd.DataFrame(
        {
            "g": data["grouping"],
            "x": data["x"][:, 0],
            "wing.length": np.abs(data["x"][:, 1]) + 1,
            "body mass": data["x"][:, 2],
            "site": rng.sample(["north", "East", "south"], 90, replace=True),
            "dose": pd.Categorical(rng.sample(["low", "high"], 90, replace=True), ["low", "high"]),
            "wet": rng.runif(90) < 0.5,
            "cyl": rng.sample([4, 6, 10], 90, replace=True),
        }
    )
