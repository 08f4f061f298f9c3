"""Check caret's confusionMatrix and pROC's roc."""

from typing import Any

import numpy as np
import pandas as pd

import bdt
from bdt.parity.judge import Standard
from r_reference.case import BIT_FOR_BIT, Case, both_refuse
from r_reference.cases.data import normals
from r_reference.cases.parts import printed, r_arguments

_KAPPA_IS_A_DIFFERENCE = Standard(signed=("Kappa",))


def labels_for(counts: Any, levels: list[str]) -> dict[str, Any]:
    """Return predictions and true classes that make this table."""
    rows, columns = (np.repeat(indices.ravel(), np.ravel(counts)) for indices in np.indices(np.shape(counts)))
    return {
        "data": pd.Categorical.from_codes(rows, pd.Index(levels)),
        "reference": pd.Categorical.from_codes(columns, pd.Index(levels)),
    }


def confusion_case(
    name: str, inputs: dict[str, Any], agree: Standard = _KAPPA_IS_A_DIFFERENCE, **options: Any
) -> Case:
    """Make a case in which each overall statistic is a part, so that a p-value is held to its own size."""

    def python(**labels: Any) -> dict[str, Any]:
        result = bdt.confusion_matrix(**labels, **options)
        return {"table": result.table, "overall": result.overall.to_dict(), "by_class": result.by_class}

    r = (
        f"m <- caret::confusionMatrix(data, reference{r_arguments(options)}); "
        "list(table = m$table, overall = as.list(m$overall), by_class = m$byClass)"
    )
    return Case(name, r, python, inputs, agree)


def confusion_print_case(name: str, inputs: dict[str, Any]) -> Case:
    r = "printed(caret::confusionMatrix(data, reference))"
    return Case(name, r, lambda **labels: printed(bdt.confusion_matrix(**labels)), inputs, BIT_FOR_BIT)


def roc_case(name: str, response: Any, predictor: Any) -> Case:
    def python(**inputs: Any) -> dict[str, Any]:
        curve = vars(bdt.roc(**inputs))
        return {
            part: curve[part]
            for part in ("auc", "interval", "thresholds", "sensitivities", "specificities", "direction")
        }

    r = (
        "curve <- pROC::roc(response, predictor); c(list(auc = as.vector(curve$auc), interval = "
        'as.vector(pROC::ci.auc(curve))[-2]), curve[c("thresholds", "sensitivities", "specificities", '
        '"direction")])'
    )
    return Case(name, r, python, {"response": response, "predictor": predictor})


TABLES: dict[str, Any] = {
    "two-classes": labels_for([[31, 4], [9, 56]], ["No", "Yes"]),
    "rare-class": labels_for([[964, 25], [2, 9]], ["No", "Yes"]),
    "far-better-than-chance": labels_for([[400, 3], [1, 390]], ["benign", "malignant"]),
    "counts-of-unequal-width": labels_for([[7, 2], [10, 3]], ["a", "b"]),
    "a-p-value-of-1e-292": labels_for(
        np.diag([98, 90, 90, 90, 60, 45]) + 29 * np.eye(6, k=-5, dtype=int).T, list("abcdef")
    ),
    "never-predicted": labels_for([[5, 6], [0, 0]], ["a", "b"]),
    "perfect": labels_for(np.diag([50, 50, 50]), ["setosa", "versicolor", "virginica"]),
    "three-classes": labels_for(
        [[45, 6, 1], [5, 30, 12], [0, 14, 37]], ["setosa", "versicolor", "virginica"]
    ),
    "an-absent-class": labels_for([[1, 1, 0], [0, 2, 0], [0, 0, 0]], ["a", "b", "c"]),
    "eight-classes": labels_for(
        np.arange(64).reshape(8, 8) % 5 + 9 * np.eye(8, dtype=int), [f"vowel {k}" for k in range(8)]
    ),
}
_TRUTH = np.repeat(["no", "yes"], [40, 25])
_SCORES = normals(9, 65, 1)[:, 0] + (_TRUTH == "yes")

CASES = [
    *(confusion_case(f"confusion/{name}", inputs) for name, inputs in TABLES.items()),
    *(confusion_print_case(f"confusion/print/{name}", inputs) for name, inputs in TABLES.items()),
    confusion_case("confusion/positive", TABLES["rare-class"], positive="Yes"),
    confusion_case(
        "confusion/no-such-positive",
        TABLES["two-classes"],
        both_refuse("out of bounds", "not a class"),
        positive="yes",
    ),
    Case(
        "confusion/print/from-a-table",
        "printed(caret::confusionMatrix(table(predicted = data, actual = reference)))",
        lambda data, reference: printed(
            bdt.confusion_matrix(pd.crosstab(data, reference, rownames=["predicted"], colnames=["actual"]))
        ),
        TABLES["three-classes"],
        BIT_FOR_BIT,
    ),
    roc_case("roc/distinct-scores", _TRUTH, _SCORES),
    roc_case("roc/tied-scores", _TRUTH, _SCORES.round()),
    roc_case("roc/low-scores-are-positive", _TRUTH, -_SCORES.round(1)),
    roc_case("roc/nearly-perfect", _TRUTH == "yes", _SCORES + 2.5 * (_TRUTH == "yes")),
    roc_case("roc/with-a-gap", _TRUTH, np.where(np.arange(65) == 3, np.nan, _SCORES)),
]
