"""Check factor, and the stratified splits of caret and caTools."""

from typing import Any

import numpy as np
import pandas as pd

import bdt
from bdt.parity.judge import Standard
from r_reference.case import BIT_FOR_BIT, Case, both_refuse
from r_reference.cases.data import IRIS, IRIS_X, normals

# R's side gives positions from 0 as we do, and for folds each row's fold.
_IN_R = {
    "create_data_partition": "as.vector(caret::createDataPartition(y, p = amount, list = FALSE)) - 1",
    "create_folds": "{ folds <- caret::createFolds(y, amount); rep(seq_along(folds), "
    "lengths(folds))[order(unlist(folds))] - 1 }",
    "sample_split": "caTools::sample.split(y, amount)",
}
WORDS = [
    "Treated",
    "control",
    "b",
    "B",
    "a b",
    "ab",
    "A_b",
    "a.b",
    "a-b",
    "10",
    "9",
    "(x)",
    "<5",
    ">5",
    "Zoë",
    "zoe",
    "Éa",
    "eb",
    "Øl",
    "ol",
]


def split_case(
    name: str, function: str, y: Any, amount: float, seed: int = 7, agree: Standard = BIT_FOR_BIT
) -> Case:
    def python(y: Any, amount: float) -> dict[str, Any]:
        rng = bdt.RRandom(seed)
        rows = getattr(bdt, function)(y, amount, rng=rng)
        if function == "create_folds":
            rows = np.repeat(range(len(rows)), list(map(len, rows)))[np.argsort(np.concatenate(rows))]
        return {"rows": rows, "next_uniform": rng.runif(1)}

    r = f"set.seed({seed}); list(rows = {_IN_R[function]}, next_uniform = runif(1))"
    return Case(name, r, python, {"y": y, "amount": amount}, agree)


def factor_case(name: str, x: Any) -> Case:
    """Check a factor. The cases run under LC_ALL=C, so the English order is asked for by name."""
    r = 'factor(x, stringi::stri_sort(unique(x), locale = "en_US"))'
    return Case(name, r, bdt.factor, {"x": x})


_TINY = np.array(list("cabcccbcdccdccdc"))
_OUTCOMES: dict[str, Any] = {
    "iris": IRIS["Species"].array,
    "tiny-classes": _TINY,
    "levels-in-their-own-order": pd.Categorical(_TINY, ["d", "b", "c", "a"]),
    "an-unused-level": pd.Categorical(_TINY, ["d", "b", "unused", "c", "a"]),
    "booleans": IRIS_X[::3, 0] > 5.5,
    "measurements": IRIS_X[:, 0],
    "signed-measurements": 12 * normals(1, 61, 1)[:, 0],
    "class-codes": np.repeat([1, 2, 3], [20, 9, 14]),
}

CASES = [
    *(
        split_case(f"splits/{function}/{name}", function, y, amount)
        for function, amount in (("create_data_partition", 0.7), ("create_folds", 4), ("sample_split", 0.45))
        for name, y in _OUTCOMES.items()
    ),
    split_case("splits/create_folds/more-folds-than-rows", "create_folds", _TINY, 20),
    split_case("splits/sample_split/a-number-of-rows", "sample_split", _TINY, 5),
    split_case(
        "splits/sample_split/too-many",
        "sample_split",
        _TINY,
        16,
        agree=both_refuse("SplitRatio", "only 16 rows"),
    ),
    factor_case("factor/english-order", np.array(WORDS)),
    Case("factor/numbers", "factor(x)", bdt.factor, {"x": [10, 9, 2.5, 1e5, 9]}),
    Case("factor/given-levels", "factor(x, levels)", bdt.factor, {"x": _TINY, "levels": ["d", "a", "c"]}),
]
