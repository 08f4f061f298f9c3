"""Check caret's `train`, and the permutation test beside a plain loop."""

from typing import Any

import numpy as np
import pandas as pd

import bdt
from bdt.parity.judge import Standard
from r_reference.case import DIGITS_12, Case, both_refuse
from r_reference.cases import data
from r_reference.cases.parts import as_text, r_arguments

KAPPAS = Standard(signed=("results", "resample"))


def train_case(
    name: str,
    frame: pd.DataFrame,
    method: str,
    control: dict[str, Any],
    agree: Standard = KAPPAS,
    seed: int = 1,
    scales: bool = False,
) -> Case:
    def python(d: pd.DataFrame) -> dict[str, Any]:
        rng = bdt.RRandom(seed)
        steps: Any = ["center", "scale"] if scales else []
        fit = bdt.train(
            "g ~ .",
            data=d,
            method=method,
            tr_control=bdt.train_control(**control),
            pre_process=steps,
            rng=rng,
        )
        results, prediction = fit.results.filter(regex="Accuracy|Kappa"), fit.predict(d[:9])
        parts = {
            "results": results.to_numpy(),
            "posterior": prediction.posterior.to_numpy(),
            "next_uniform": rng.runif(1),
        }
        if fit.resample is None:
            return parts
        return parts | {
            "resample": fit.resample.iloc[:, :2].to_numpy(),
            "names": as_text(fit.resample["Resample"]),
        }

    processing = ', preProcess = c("center", "scale")' * scales
    r = f"""set.seed({seed})
        fit <- suppressWarnings(caret::train(g ~ ., d, method = "{method}"{processing},
          trControl = caret::trainControl({r_arguments(control)[2:]})))
        parts <- list(next_uniform = runif(1), results = unname(as.matrix(fit$results[-1])),
          posterior = unname(as.matrix(predict(fit, d[1:9, ], type = "prob"))))
        if (is.null(fit$resample)) parts else
          c(parts, list(resample = unname(as.matrix(fit$resample[1:2])), names = fit$resample$Resample))"""
    return Case(name, r, python, {"d": frame}, agree)


def permutation_case(name: str, inputs: dict[str, Any], method: str, n: int, seed: int = 1) -> Case:
    """Check a permutation test against a loop in R.

    With groups, the loop shuffles whole groups if each has one class, and otherwise shuffles within each.
    """

    def python(x: Any, grouping: Any, groups: Any = None) -> dict[str, Any]:
        test = bdt.permutation_test(
            x, grouping, groups=groups, method=method, n=n, rng=(rng := bdt.RRandom(seed))
        )
        return {
            "accuracy": test.accuracy,
            "null": test.null,
            "p_value": test.p_value,
            "next_uniform": rng.runif(1),
        }

    loop = f"accuracy <- function(g) mean({method}(x, g, CV = TRUE)$class == g); shuffled <- sample"
    if "groups" in inputs:
        loop = f"""groups <- factor(groups)
            accuracy <- function(g) sum(sapply(split(seq_along(g), groups), function(out) {{
              fit <- {method}(x[-out, , drop = FALSE], g[-out], prior = c(table(g)) / length(g))
              sum(predict(fit, x[out, , drop = FALSE])$class == g[out])
            }})) / length(g)
            shuffled <- function(g) {{
              own <- g[match(levels(groups), groups)]
              if (all(own[groups] == g)) sample(own)[groups] else ave(g, groups, FUN = sample)
            }}"""
    r = f"""{loop}; g <- factor(grouping); set.seed({seed})
        observed <- accuracy(g); null <- replicate({n}, accuracy(shuffled(g)))
        list(accuracy = observed, null = null, p_value = (1 + sum(null >= observed)) / ({n} + 1),
          next_uniform = runif(1))"""
    return Case(name, r, python, inputs, DIGITS_12)


def as_frame(inputs: dict[str, Any]) -> pd.DataFrame:
    return pd.DataFrame(inputs["x"]).add_prefix("x").assign(g=bdt.factor(inputs["grouping"]))


_SEPALS = as_frame({"x": data.IRIS_X[15:, :2], "grouping": data.SPECIES[15:]})
_SMALL_CLASS = as_frame(data.classes(8, [6, 30, 20], 3))
_NOISE = {"x": data.normals(9, 96, 3), "grouping": np.repeat(["a", "b", "c"], 32)}

CASES = [
    train_case("train/cv", _SEPALS, "lda", {"method": "cv"}),
    train_case("train/boot", _SEPALS, "lda", {"method": "boot"}),
    train_case("train/repeated", _SEPALS, "qda", {"method": "repeatedcv", "number": 4, "repeats": 3}),
    train_case("train/leave-one-out", _SMALL_CLASS, "lda", {"method": "LOOCV"}),
    train_case("train/centred-and-scaled", _SEPALS, "lda", {"method": "cv", "number": 5}, scales=True),
    train_case("train/some-fits-fail", _SMALL_CLASS, "qda", {"method": "boot", "number": 12}),
    train_case(
        "train/a-gap",
        _SEPALS.assign(x0=_SEPALS["x0"].shift()),
        "lda",
        {"method": "cv"},
        both_refuse("missing values", "'x0' is missing"),
    ),
    # Enough permutations that R breaks some ties with a draw.
    permutation_case("permutation/lda", _NOISE, "lda", 400),
    permutation_case("permutation/qda", _NOISE, "qda", 150),
    permutation_case("permutation/whole-groups", _NOISE | {"groups": np.arange(96) // 8}, "lda", 60),
    permutation_case("permutation/within-groups", _NOISE | {"groups": np.arange(96) % 4}, "qda", 60),
]
