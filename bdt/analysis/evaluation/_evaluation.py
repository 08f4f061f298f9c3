"""Take a user's file through every test of its result, up to the point where a report can be written."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd

from bdt._data import Sample
from bdt._errors import BdtError, BdtWarning
from bdt.analysis._wording import in_words
from bdt.analysis.data._columns import Dataset
from bdt.analysis.data._dataset import read_dataset
from bdt.analysis.data._outliers import Outlier, outliers_in
from bdt.analysis.data._request import MOST_FEATURES, MOST_ROWS_AND_FEATURES, AnalysisRequest
from bdt.analysis.data._roles import column_roles
from bdt.analysis.evaluation._held_out import add_rivals, run_study
from bdt.analysis.evaluation._robustness import Dependence, fatal_dependence
from bdt.analysis.evaluation._roc import held_out_roc
from bdt.analysis.evaluation._significance import ChanceTest, against_chance
from bdt.analysis.evaluation._study import Rows, Study
from bdt.analysis.evaluation._test_file import read_test, reading_of_test, shares_values
from bdt.analysis.evaluation._verdict import Assessment, headline, judged
from bdt.evaluation import Roc
from bdt.files import Reading, Source, open_source
from bdt.formula import Design, read_formula_sample
from bdt.inference import FitSummary
from bdt.report import Progress


@dataclass(frozen=True)
class Evaluation:
    """This is all that was found out about one file."""

    source: Source
    dataset: Dataset
    accounts: list[str]  # of how each file was read
    study: Study  # if there is a `dependence`, this is the one that allows for it
    chance: ChanceTest
    dependence: Dependence | None  # among the rows, which the result did not survive
    outliers: list[Outlier]
    doubts: list[str]  # what keeps the result from being green

    @property
    def is_grouped(self) -> bool:
        """Tell whether the rows come in groups, or may do so."""
        return bool(self.dataset.groups is not None or self.dataset.doubts_of_groups)

    @cached_property
    def assessment(self) -> Assessment:
        return judged(self.study.main.score, self.chance)

    @cached_property
    def roc(self) -> Roc | None:
        return held_out_roc(self.study)

    @cached_property
    def summary(self) -> FitSummary:
        study = self.study
        return FitSummary(
            study.summary.pooled, study.labels, study.sample.predictors.names, np.asarray(study.fit.prior)
        )


def evaluate_file(path: Path, request: AnalysisRequest, reading: Reading, progress: Progress) -> Evaluation:
    """Score each model on held-out rows, and test the result against chance, dependence and outliers."""
    with open_source(path, request.names, reading) as source:
        roles = column_roles(request, source)
        dataset = read_dataset(source, roles, progress)
    frame, accounts = dataset.frame, [f"Read {path} as {source.account}."]
    test_reading = reading_of_test(request.test, path, replace(reading, header=source.has_header))
    with _noting_warnings(dataset):
        sample, test = _checked_sample(roles.formula, frame, request), None
        if request.test is not None:
            test = read_test(request.test, path, test_reading, sample, dataset, accounts)
        labels = frame.iloc[:, 0].cat.categories.tolist()
        prior = request.priors(labels, source.names.index(roles.response) in source.factors)
        study = run_study(request, roles.formula, Rows(frame, dataset.groups), sample, test, prior, progress)
        add_rivals(study, progress)
    chance, outliers = against_chance(study, progress), outliers_in(study.every_term)
    is_in_test_file = partial(shares_values, request.test, test_reading)
    if dependence := fatal_dependence(study, chance, dataset, is_in_test_file, progress):
        study = dependence.honest
        chance = against_chance(study, progress)
        _note_dependence(dependence, dataset)
    doubts = [*dataset.doubts_of_groups.values(), *dataset.doubts]
    if outliers:
        doubts.append(_without_outliers(study, outliers, progress))
    return Evaluation(source, dataset, accounts, study, chance, dependence, outliers, doubts)


def _note_dependence(dependence: Dependence, dataset: Dataset) -> None:
    """Put a dependence first among the doubts of groups, in the place of any lesser doubt of its column."""
    name = dependence.grouping.name
    dataset.doubts_of_groups.pop(name, None)
    dataset.doubts_of_groups = {name: dependence.explanation} | dataset.doubts_of_groups
    if name in dataset.roles:
        dataset.roles[name] = "the groups, as its rows are alike"


@contextmanager
def _noting_warnings(dataset: Dataset) -> Iterator[None]:
    """Turn bdt's warnings into remarks, and add the likely causes to its errors."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", BdtWarning)
        try:
            yield
        except BdtError as error:
            # Lost rows are often the real cause, as when a workbook's class cells are merged.
            raise BdtError(" ".join([*dataset.likely_causes, str(error)])) from None
    dataset.remarks += dict.fromkeys(
        str(warning.message) for warning in caught if warning.category is BdtWarning
    )


def _checked_sample(formula: str, frame: pd.DataFrame, request: AnalysisRequest) -> Sample:
    if len(labels := frame.iloc[:, 0].cat.categories) < 2:
        raise BdtError(f"Every complete row is in class {labels[0]!r}. There must be two classes or more.")
    sample = read_formula_sample(formula, frame)
    if sample.table.width > MOST_FEATURES or min(sample.table.width, len(frame)) > MOST_ROWS_AND_FEATURES:
        raise BdtError(
            f"With its factors coded, the model has {sample.table.width:,} features. The limit is "
            f"{MOST_ROWS_AND_FEATURES:,}, or {MOST_FEATURES:,} with no more rows than that. Choose fewer "
            "with --features."
        )
    if (
        request.select
        and isinstance(sample.predictors, Design)
        and any(len(term) > 1 for term in sample.predictors.terms)
    ):
        raise BdtError("--select takes each term on its own, so the formula may have no interactions.")
    return sample


def _without_outliers(study: Study, outliers: list[Outlier], progress: Progress) -> str:
    """Name the suspect cells, and say what the study gives without their rows."""
    numbers = study.frame.index[[outlier.position for outlier in outliers]].tolist()
    cells = [
        f"row {number}, column {outlier.column!r} has {outlier.value:.10g}, where its class's median is "
        f"{outlier.usual:.4g}"
        for number, outlier in zip(numbers, outliers, strict=True)
    ]
    those = "that row" if len(set(numbers)) == 1 else "those rows"
    finding = (
        f"Check for a slip: {in_words(cells, most=4)}. No other value in the column is nearly so far out."
    )
    rows = study.rows.without(numbers)
    try:
        with warnings.catch_warnings(action="ignore", category=BdtWarning):
            sample = read_formula_sample(study.formula, rows.frame)
            trial = run_study(
                study.request, study.formula, rows, sample, study.test, study.prior, progress
            ).main
    except BdtError as error:
        return f"{finding} Without {those}, there is no fit: {error}"
    return f"{finding} Without {those}, {headline(trial)[0].lower()}{headline(trial)[1:]}"
