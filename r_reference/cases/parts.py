"""Python's side of the helpers in `scripts/common.R`."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

import bdt
from bdt.r._printing import as_character


def fit_parts(fit: bdt.LdaFit | bdt.QdaFit) -> dict[str, Any]:
    parts = {
        "levels": [as_character(level) for level in fit.levels],
        "prior": np.asarray(fit.prior),
        "counts": np.asarray(fit.counts),
        "means": fit.means if fit.variables is None else fit.means.rename(index=as_character),
    }
    if isinstance(fit, bdt.LdaFit):
        return parts | {"scaling": fit.scaling, "svd": fit.svd}
    return parts | {"scaling": fit.scaling.reshape(len(fit.scaling), -1, order="F"), "ldet": fit.ldet}


def prediction_parts(
    predict: Callable[..., bdt.Prediction], *arguments: Any, **options: Any
) -> dict[str, Any]:
    rng = bdt.RRandom(1)
    prediction = predict(*arguments, **options, rng=rng)
    complete = ~np.asarray(pd.isna(prediction.labels))
    parts = {
        "labels": ["NA" if pd.isna(label) else as_character(label) for label in prediction.labels.tolist()],
        "posterior": np.asarray(prediction.posterior)[complete],
        "next_uniform": rng.runif(1),
    }
    return parts if prediction.scores is None else parts | {"scores": np.asarray(prediction.scores)[complete]}


def fit_and_prediction(fit: bdt.LdaFit | bdt.QdaFit, newdata: Any, **options: Any) -> dict[str, Any]:
    return fit_parts(fit) | prediction_parts(fit.predict, newdata, **options)


def printed(fit: bdt.LdaFit | bdt.QdaFit) -> list[str]:
    return str(fit).split("\n")


def r_arguments(options: dict[str, Any]) -> str:
    """Keyword arguments, spelt for R and ready to follow the positional ones."""

    def spelt(value: Any) -> str:
        if isinstance(value, list | tuple):
            return f"c({', '.join(map(spelt, value))})"
        if isinstance(value, str):
            return f'"{value}"'
        return as_character(value) if isinstance(value, bool) else repr(value)

    return "".join(f", {name} = {spelt(value)}" for name, value in options.items())
