"""Hold a user's rows, and what became of each model on them."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from bdt._data import Floats, Integers, Mask, Sample, Summary
from bdt.analysis.data._request import AnalysisRequest
from bdt.analysis.evaluation._score import Score, best_guess
from bdt.discriminant import Fit, Model
from bdt.evaluation import Refits
from bdt.theory import decisions

FOLDS = 10
ON_TEST = "on the test file"


@dataclass(frozen=True)
class Rows:
    frame: pd.DataFrame  # complete, with the classes first, and indexed by the rows' numbers in the file
    groups: pd.Series | None = None
    serial_effect: float = 1.0  # how many neighbouring rows are worth one

    @cached_property
    def codes(self) -> Integers:
        return np.asarray(self.frame.iloc[:, 0].cat.codes, dtype=np.intp)

    @cached_property
    def group_codes(self) -> Integers | None:
        """These number the groups in their order of appearance, so that their spelling changes nothing."""
        return None if self.groups is None else pd.factorize(self.groups)[0]

    def without(self, numbers: list[int]) -> "Rows":
        groups = None if self.groups is None else self.groups.drop(numbers)
        return Rows(self.frame.drop(numbers), groups, self.serial_effect)


@dataclass(frozen=True)
class Trial:
    """This is one model's fit, and its score on held-out rows."""

    model: Model
    fit: Fit | None  # None for a comparison on large data
    how: str  # such as "leaving one out"
    tried: Mask  # which of the rows were held out
    score: Score
    posterior: Floats | None  # kept for the main model
    refits: Refits | None  # what held its rows out, unless there is a test file
    prior: Floats | None  # that every refit had; None for the classes' shares

    @property
    def name(self) -> str:
        return self.model.title


@dataclass
class Study:
    """This holds the trials of all the models on one set of rows, held out in one way."""

    request: AnalysisRequest
    formula: str
    rows: Rows
    test: Rows | None
    every_term: Sample
    sample: Sample  # with only the selected terms, under --select
    summary: Summary
    prior: Floats | None
    loss: Floats | None
    steps: pd.DataFrame | None = None
    left_out: Floats | None = None  # the main model's closed form, on the selected terms
    flattering: Score | None = None  # what the main model scores if its selection has seen every row
    trials: list[Trial] = field(default_factory=list)  # the main one first
    refusals: dict[str, str] = field(default_factory=dict)

    @property
    def frame(self) -> pd.DataFrame:
        return self.rows.frame

    @property
    def labels(self) -> list[str]:
        return list(map(str, self.summary.labels))

    @property
    def main(self) -> Trial:
        return self.trials[0]

    @property
    def fit(self) -> Fit:
        assert self.main.fit is not None
        return self.main.fit

    @property
    def posterior(self) -> Floats:
        """These are the main model's posteriors for the held-out rows."""
        assert self.main.posterior is not None
        return self.main.posterior

    @property
    def held_out(self) -> Rows:
        return self.test or self.rows

    def scored(self, posterior: Floats, rows: Rows, tried: Mask | slice = slice(None)) -> Score:
        return Score(
            self.labels,
            rows.codes[tried],
            decisions(posterior.T, self.loss),
            self.prior,
            self.loss,
            best_guess(self.rows.codes, self.prior, self.loss),
            None if rows.group_codes is None else rows.group_codes[tried],
            is_refitted=rows is self.rows,
            features=self.every_term.table.width,
            serial_effect=rows.serial_effect,
        )
