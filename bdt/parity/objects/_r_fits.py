"""Take R's fitted objects apart, and derive the few parts that they do not hold."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import scipy

from bdt._data import Floats
from bdt.parity.values import Array, Fitted, unnamed

Adapted = tuple[dict[str, Any], Fitted]


def coefficients_in(array: Array) -> dict[str, Array]:
    """Read a bare array of the port's as a fit's coefficients."""
    return {"coefficients": array}


def test_parts_in(array: Array) -> dict[str, Array]:
    """Read one number as a test's p-value, and a tuple in the order that scipy's tests give it."""
    layouts = {(1,): ["p.value"], (2,): ["statistic", "p.value"], (3,): ["statistic", "p.value", "parameter"]}
    return {
        name: unnamed(array.values[at : at + 1])
        for at, name in enumerate(layouts.get(array.values.shape, []))
    }


def _prediction_parts(array: Array) -> dict[str, Array]:
    return {"class" if array.values.ndim == 1 else "posterior": array}


def _linkage_parts(array: Array) -> dict[str, Array]:
    return {"height": unnamed(array.values[:, 2])} if array.values.shape[1:] == (4,) else {}


def _kmeans(fit: dict[str, Any]) -> Adapted:
    """Sort the centres, since clusters are numbered by chance."""
    return fit | {"centers": sorted(np.asarray(fit["centers"]).tolist())}, Fitted()


def _lm(fit: dict[str, Any]) -> Adapted:
    weights = np.asarray(fit["weights"]) if fit.get("weights") is not None else 1
    variance = np.sum(weights * np.asarray(fit["residuals"]) ** 2) / fit["df.residual"][0]
    return fit | {"std.errors": _like(fit, _unscaled_errors(fit) * np.sqrt(variance))}, Fitted(
        coefficients_in
    )


def glm(fit: dict[str, Any]) -> Adapted:
    """Adapt a glm, with the tolerances that its stopping rule gives.

    R stops once the deviance moves by less than epsilon (|deviance| + 0.1). The deviance is quadratic near
    its least, so a coefficient may then be the root of that many unscaled standard errors from where it would
    end. R's standard errors come from the step before the last.
    """
    slack = fit["control"]["epsilon"][0] * (abs(fit["deviance"][0]) + 0.1)
    unscaled = errors = _unscaled_errors(fit)
    if fit["family"]["family"][0] not in ("binomial", "poisson"):
        pearson = np.sum(np.asarray(fit["weights"]) * np.asarray(fit["residuals"]) ** 2)
        errors = unscaled * np.sqrt(pearson / fit["df.residual"][0])
    relative = np.sqrt(slack * np.nanmax(unscaled / errors) ** 2)
    tolerances = {
        "coefficients": np.sqrt(slack) * unscaled,
        "std.errors": relative * errors,
        "deviance": slack,
    }
    is_exact = (fit["family"]["family"][0], fit["family"]["link"][0]) == ("gaussian", "identity")
    parts = {name: fit[name] for name in fit if name != "fitted.values" or is_exact}
    return parts | {"std.errors": _like(fit, errors)}, Fitted(coefficients_in, {} if is_exact else tolerances)


def _summary(summary: dict[str, Any]) -> Adapted:
    """Adapt the summary of an lm or a glm. A glm's does not keep its epsilon, so R's default is taken."""
    table = summary["coefficients"]
    parts = summary | {"coefficients": table.iloc[:, 0], "std.errors": table.iloc[:, 1]}
    parts["df.residual"] = summary["df"][1:2]
    if "deviance" not in summary:
        return parts, Fitted(coefficients_in)
    slack = 1e-8 * (abs(summary["deviance"][0]) + 0.1)
    reach = np.sqrt(slack / summary["dispersion"][0]) * table.iloc[:, 1].to_numpy()
    return parts, Fitted(coefficients_in, {"coefficients": reach, "std.errors": reach, "deviance": slack})


def _unscaled_errors(fit: dict[str, Any]) -> Floats:
    """Return the roots of the diagonal of (X'X)⁻¹, with NaN for each term that was dropped."""
    rank, qr = int(fit["rank"][0]), fit["qr"]
    inverse = scipy.linalg.solve_triangular(np.asarray(qr["qr"])[:rank, :rank], np.eye(rank))
    errors = np.full(len(fit["coefficients"]), np.nan)
    errors[np.asarray(qr["pivot"][:rank]) - 1] = np.linalg.norm(inverse, axis=1)
    return errors


def _like(fit: dict[str, Any], values: Floats) -> pd.Series:
    """Give some values the names of a fit's coefficients."""
    return pd.Series(values, fit["coefficients"].index)


def _lda(fit: dict[str, Any]) -> Adapted:
    """Add the weights of the linear rule, which are all that scikit-learn's other solvers have."""
    means, axes = np.asarray(fit["means"]), np.asarray(fit["scaling"])
    return fit | {"weights": (means[1:] - means[0]) @ axes @ axes.T}, Fitted(needs=("scaling", "weights"))


def _naive_bayes(fit: dict[str, Any]) -> Adapted:
    counts, parts = np.asarray(fit["apriori"]), dict(fit)
    if np.all(fit["isnumeric"]):
        tables = np.array([np.asarray(table) for table in fit["tables"].values()])
        parts |= {"means": tables[..., 0].T, "sds": tables[..., 1].T}
    return parts | {"prior": counts / counts.sum()}, Fitted(needs=("sds", "tables"))


def _as_it_is(fitted: Fitted) -> Callable[[dict[str, Any]], Adapted]:
    return lambda fit: (fit, fitted)


def _anova(table: Any) -> Adapted:
    table = table.rename(index=lambda term: term.strip() if isinstance(term, str) else term)
    if all(str(row).isdigit() for row in table.index):  # of nested models
        table = table.reset_index(drop=True)
    return dict(table.items()), Fitted()


def _manova(summary: dict[str, Any]) -> Adapted:
    """Adapt a summary of a MANOVA, which has one of the four tests. Its first term is taken."""
    stats = summary["stats"]
    test, row = stats.columns[1], stats.iloc[0]
    return {test: row.iloc[1:].to_numpy()}, Fitted(needs=(test,))


def _one_row_test(table: Any) -> Adapted:
    return {name: column.to_numpy() for name, column in table.items()}, Fitted(test_parts_in)


def _interval_of_an_area(values: Any) -> Adapted:
    def parts_in(array: Array) -> dict[str, Array]:
        if array.values.shape == (3,):
            return {"ci": unnamed(array.values[::2]), "auc": unnamed(array.values[1:2])}
        return {"ci": array}

    low, area, high = np.asarray(values).tolist()
    return {"ci": [low, high], "auc": area}, Fitted(parts_in, needs=("ci",))


def _train(fit: dict[str, Any]) -> Adapted:
    return fit | {"results": fit["results"].reset_index(drop=True)}, Fitted(needs=("results",))


# By R's class. The first of an object's classes that is here counts.
ADAPTERS: dict[str, Callable[[Any], Adapted]] = {
    "glm": glm,
    "lm": _lm,
    "summary.lm": _summary,
    "summary.glm": _summary,
    "anova": _anova,
    "htest": _as_it_is(Fitted(test_parts_in)),
    "prcomp": _as_it_is(Fitted()),
    "hclust": _as_it_is(Fitted(_linkage_parts)),
    "kmeans": _kmeans,
    "lda": _lda,
    "qda": _as_it_is(Fitted(needs=("ldet",))),
    "prediction": _as_it_is(Fitted(_prediction_parts, needs=("posterior",))),
    "naiveBayes": _naive_bayes,
    "summary.manova": _manova,
    "tidy test": _one_row_test,
    "ci.auc": _interval_of_an_area,
    "train": _train,
    "ash2": lambda grid: ({name: grid[name] for name in "xyz"}, Fitted()),
    "density": _as_it_is(Fitted(needs=("y",))),
}
