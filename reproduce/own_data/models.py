"""The lda and the qda of a user's data, each with its leave-one-out predictions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

import bdt
from bdt._data.checks import Integers
from bdt._data.levels import Prior
from reproduce.terminal import Progress


@dataclass(frozen=True)
class Model:
    name: str
    fit: bdt.LdaFit | bdt.QdaFit
    left_out: bdt.Prediction
    truth: Integers  # positions in fit.levels

    @cached_property
    def predicted(self) -> Integers:
        """Positions in fit.levels, or -1 for the only row of a class."""
        return np.asarray(self.left_out.labels.cat.codes, dtype=np.intp)

    @property
    def correct(self) -> int:
        return int(np.count_nonzero(self.predicted == self.truth))

    @property
    def accuracy(self) -> float:
        return self.correct / len(self.truth)

    def confusion(self) -> Integers:
        """Counts by true class (rows) and predicted class (columns), with a last column for no prediction."""
        width = len(self.fit.levels) + 1
        cells = self.truth * width + self.predicted % width
        return np.bincount(cells, minlength=(width - 1) * width).reshape(-1, width)


def fit_models(
    formula: str, frame: pd.DataFrame, prior: Prior, required: str, progress: Progress
) -> tuple[dict[str, Model], dict[str, str]]:
    """The models that can be fitted, and why the others cannot. `frame`'s first column is the class."""
    truth = np.asarray(frame.iloc[:, 0].cat.codes, dtype=np.intp)
    models, refusals = {}, {}
    for name in sorted(("lda", "qda"), key=lambda name: name != required):
        progress(f"Fitting {name}")
        try:
            fit, left_out = (
                getattr(bdt, function)(formula, data=frame, prior=prior) for function in (name, f"{name}_cv")
            )
        except bdt.BdtError as error:
            if name == required:
                raise bdt.BdtError(str(error).replace("`prior`", "--prior")) from None
            refusals[name] = str(error)
        else:
            models[name] = Model(name, fit, left_out, truth)
    return models, refusals
