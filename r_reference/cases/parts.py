"""Supply Python's side of the helpers in `scripts/common.R`."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

import bdt
from bdt.parity.values import Array, unnamed
from bdt.r import as_character


def fit_parts(fit: bdt.LdaFit | bdt.QdaFit) -> dict[str, Any]:
    parts: dict[str, Any] = {
        "levels": list(map(as_character, fit.levels)),
        "prior": fit.prior,
        "counts": fit.counts,
        "means": fit.means,
    }
    if isinstance(fit, bdt.LdaFit):
        return parts | {"scaling": fit.scaling, "svd": fit.svd}
    return parts | {"scaling": fit.scaling.reshape(len(fit.scaling), -1, order="F"), "ldet": fit.ldet}


def prediction_parts(
    predict: Callable[..., bdt.Prediction], *arguments: Any, **options: Any
) -> dict[str, Any]:
    rng = bdt.RRandom(1)
    prediction = predict(*arguments, **options, rng=rng)
    parts: dict[str, Any] = {
        "labels": as_text(prediction.labels),
        "posterior": np.asarray(prediction.posterior),
        "next_uniform": rng.runif(1),
    }
    return parts if prediction.scores is None else parts | {"scores": np.asarray(prediction.scores)}


def as_text(labels: Any) -> Array:
    """Spell labels as R's ``as.character`` does."""
    return unnamed(
        np.array([None if pd.isna(label) else as_character(label) for label in labels.tolist()], dtype=object)
    )


def fit_and_prediction(fit: bdt.LdaFit | bdt.QdaFit, newdata: Any, **options: Any) -> dict[str, Any]:
    return fit_parts(fit) | prediction_parts(fit.predict, newdata, **options)


def printed(fit: object) -> list[str]:
    return str(fit).split("\n")


def r_arguments(options: dict[str, Any]) -> str:
    """Spell keyword arguments for R, ready to follow the positional ones."""

    def spelt(value: Any) -> str:
        if isinstance(value, list | tuple):
            return f"c({', '.join(map(spelt, value))})"
        if isinstance(value, str):
            return f'"{value}"'
        return as_character(value) if isinstance(value, bool) else repr(value)

    return "".join(f", {name} = {spelt(value)}" for name, value in options.items())
