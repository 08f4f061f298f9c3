"""Test whether the result survives each dependence among its rows that the file shows.

A row that is held out alone may be recognised from rows like it. So wherever rows of one class are alike, the
whole study is repeated with those rows held out together: by each column that could be a grouping, by near
copies, and by runs of neighbouring rows. If it then does clearly worse, that study is the honest one.
"""

import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np
import pandas as pd

from bdt._data import Integers, Sample
from bdt._errors import BdtError, BdtWarning
from bdt._shell import shell_quote
from bdt.analysis.data._columns import Dataset
from bdt.analysis.data._grouping import LEAST_GROUPS, joined_groups
from bdt.analysis.evaluation import _dependence_tests as likeness
from bdt.analysis.evaluation._held_out import add_rivals, run_study
from bdt.analysis.evaluation._score import Score
from bdt.analysis.evaluation._significance import ChanceTest
from bdt.analysis.evaluation._study import FOLDS, Rows, Study
from bdt.discriminant import term_spans, with_terms
from bdt.evaluation import SIGNIFICANCE
from bdt.formula import Design, columns_in
from bdt.report import Progress

COPIES, RUNS = "set of near copies", "run of neighbouring rows"

_MOST_COLUMNS_TO_TEST, _MOST_COLUMNS_TO_TRY, _ROWS_TO_COUNT = 100, 3, 20_000
# A result does not survive if it loses this share of its gain over guessing, and by more than noise.
_MOST_LOSS = 0.1


@dataclass(frozen=True)
class Grouping:
    """This says which rows are alike, and so may have to be held out together."""

    name: str  # of a column, or else COPIES or RUNS
    labels: pd.Series
    serial_effect: float = 1.0
    along: str | None = None  # the column that puts runs in order, if it is not the file's own


@dataclass(frozen=True)
class Dependence:
    """This is a grouping that the result did not survive."""

    grouping: Grouping
    honest: Study
    explanation: str


def fatal_dependence(
    study: Study,
    chance: ChanceTest,
    dataset: Dataset,
    is_in_test_file: Callable[[pd.Series], bool],
    progress: Progress,
) -> Dependence | None:
    """Return the first dependence that the result does not survive.

    A test file is flattered only by groups that it shares with the fitted one, as `is_in_test_file` tells.
    """
    progress("Looking for rows that are alike")
    columns = _columns_to_try(study, dataset.possible_groups)
    shared = (grouping for grouping in columns if study.test is None or is_in_test_file(grouping.labels))
    groupings: Iterator[Grouping] = islice(shared, _MOST_COLUMNS_TO_TRY)
    if study.test is None:
        groupings = chain(groupings, _copies_to_try(study), _runs_to_try(study, dataset.possible_times))
    for grouping in groupings:
        progress(f"Holding out each {grouping.name}")
        try:
            with warnings.catch_warnings(action="ignore", category=BdtWarning):
                flattered = study
                if study.test is not None:
                    flattered = _repeated(study, grouping, is_held_out=False, keeps_its_column=True)
                if honest := _honest_study(flattered, chance, grouping):
                    grouping, honest = _allowing_for_drift(flattered, grouping, honest)
                    return Dependence(grouping, honest, _explanation(study, grouping, honest))
        except BdtError:
            continue  # as when some class lies in one group
    return None


def _honest_study(study: Study, chance: ChanceTest, grouping: Grouping) -> Study | None:
    """Return the study that holds a grouping out, if the result is lost in it."""
    is_a_feature = bool(_terms_with(study.every_term, grouping.name))
    if is_a_feature and grouping.labels.dtype != "category":
        # It may be a measurement, so it stays in the model until that has failed. Its values may be too few
        # for any p-value to be small, so it takes a real loss to show that.
        kept = _repeated(study, grouping, keeps_its_column=True)
        is_noise = _is_now_noise(chance, kept) and _loses_much(kept.main.score, study.main.score)
        return _repeated(study, grouping) if is_noise or _is_any_model_worse(study, kept) else None
    # A factor cannot help with a level that is held out, which is no sign of dependence.
    alone = _repeated(study, grouping, is_held_out=False) if is_a_feature else study
    honest = _repeated(study, grouping)
    is_from_other_features = 2 * alone.main.score.gain >= study.main.score.gain > 0
    is_noise = _is_now_noise(chance, honest) and is_from_other_features
    return honest if is_noise or _is_any_model_worse(alone, honest) else None


def _allowing_for_drift(study: Study, grouping: Grouping, honest: Study) -> tuple[Grouping, Study]:
    """Allow for a drift that runs through a column's groups, since holding them out does not undo it."""
    if grouping.name in (COPIES, RUNS):
        return grouping, honest
    effect = likeness.serial_effect(honest.sample, honest.rows.group_codes, np.arange(len(honest.frame)))
    grouping = replace(grouping, serial_effect=effect)
    return grouping, _repeated(study, grouping) if effect > 1 else honest


def _columns_to_try(study: Study, columns: Mapping[str, pd.Series]) -> Iterator[Grouping]:
    sample, index, own = study.sample, study.frame.index, study.rows.group_codes
    found, spans = [], term_spans(sample)
    for name in sorted(columns, key=lambda name: _unevenness(columns[name]))[:_MOST_COLUMNS_TO_TEST]:
        values = columns[name][index]
        trend = None if values.dtype == "category" else values.fillna(values.mean()).to_numpy()
        if (codes := _coarser(pd.factorize(values, use_na_sentinel=False)[0], own)) is not None:
            features = [at for term in _terms_with(sample, name) for at in spans[term]]
            if (z := likeness.likeness_in_groups(sample, codes, features, trend)) > likeness.LEAST_Z:
                found.append((z, name))
    for _, name in sorted(found, reverse=True):
        yield Grouping(name, columns[name][index])


def _unevenness(column: pd.Series) -> float:
    """Return how much the counts of a number's values vary. A code's vary less than a measurement's."""
    if column.dtype == "category":
        return 0.0
    counts = np.unique(column.to_numpy()[:_ROWS_TO_COUNT], return_counts=True)[1]
    return float(counts.std() / counts.mean())


def _copies_to_try(study: Study) -> Iterator[Grouping]:
    copies = likeness.near_copies(study.sample)
    if copies is not None and _coarser(copies, study.rows.group_codes) is not None:
        yield Grouping(COPIES, pd.Series(copies + 1, study.frame.index))


def _runs_to_try(study: Study, times: Mapping[str, pd.Series]) -> Iterator[Grouping]:
    """Yield the runs in the file's order, and in that of each column of times, if neighbours are alike."""
    sample, index, own = study.sample, study.frame.index, study.rows.group_codes
    orders: dict[str | None, Integers] = {None: np.arange(len(index))}
    for name, column in times.items():
        if not column.dropna().is_monotonic_increasing and not _terms_with(sample, name):
            orders[name] = np.argsort(column[index].to_numpy(), kind="stable")
    for along, order in orders.items():
        runs, effect = _runs(study.rows.codes, order), likeness.serial_effect(sample, own, order)
        if effect > 1 or (own is None and likeness.likeness_in_runs(sample, runs) > likeness.LEAST_Z):
            # The user's own groups may be runs already.
            codes = own if own is not None and _coarser(runs, own) is None else runs
            yield Grouping(RUNS, pd.Series(codes + 1, index), effect, along)


def _coarser(codes: Integers, own: Integers | None) -> Integers | None:
    """Return groups that also keep the user's own together, unless they are too few or are the user's."""
    codes = codes if own is None else joined_groups(codes, own)
    is_new = own is None or codes.max() < own.max()
    return codes if is_new and codes.max() + 1 >= LEAST_GROUPS else None


def _runs(codes: Integers, order: Integers) -> Integers:
    """Cut each class's rows, taken in an order, into as many runs as there are folds."""
    places = pd.Series(codes[order], order).groupby(codes[order]).cumcount().sort_index().to_numpy()
    return np.asarray(places * FOLDS // np.bincount(codes)[codes])


def _terms_with(sample: Sample, column: str) -> list[int]:
    assert isinstance(sample.predictors, Design)
    terms = enumerate(sample.predictors.terms)
    return [at for at, term in terms if any(column in columns_in(part.expression) for part in term)]


def _repeated(
    study: Study, grouping: Grouping, is_held_out: bool = True, keeps_its_column: bool = False
) -> Study:
    """Repeat a study without a grouping's own column, and with its groups held out whole."""
    sample, formula, rows = study.every_term, study.formula, study.rows
    if own := [] if keeps_its_column else _terms_with(sample, grouping.name):
        if not (others := [at for at in range(len(term_spans(sample))) if at not in own]):
            raise BdtError("The grouping is the only feature.")
        sample = with_terms(sample, others)
        assert isinstance(sample.predictors, Design)
        formula = sample.predictors.formula
    if is_held_out:
        labels = grouping.labels
        if rows.group_codes is not None or labels.isna().any():
            codes = pd.factorize(labels, use_na_sentinel=False)[0]
            if rows.group_codes is not None:
                codes = joined_groups(codes, rows.group_codes)
            labels = pd.Series(codes + 1, labels.index)
        frame = rows.frame.drop(columns=[grouping.name] if own else [])
        rows = Rows(frame, labels.rename(grouping.name), grouping.serial_effect)
    request = replace(study.request, test=None, group=None if rows.groups is None else str(rows.groups.name))
    repeated = run_study(request, formula, rows, sample, None, study.prior, lambda step: None)
    if len(study.trials) > 1 or study.refusals:
        add_rivals(repeated, lambda step: None)
    return repeated


def _is_now_noise(chance: ChanceTest, honest: Study) -> bool:
    return chance.p_value < SIGNIFICANCE <= honest.main.score.approximate_p


def _is_any_model_worse(flattered: Study, honest: Study) -> bool:
    """Tell whether the main model does clearly worse, or the model that would be advised in its place."""
    before, after = ({trial.name: trial.score for trial in study.trials} for study in (flattered, honest))
    names = {flattered.main.name, min(before, key=lambda name: before[name].risk)}
    return any(name in after and _is_clearly_worse(after[name], before[name]) for name in names)


def _is_clearly_worse(honest: Score, flattered: Score) -> bool:
    if len(honest.truth) != len(flattered.truth) or flattered.approximate_p >= SIGNIFICANCE:
        return False
    return _loses_much(honest, flattered) and replace(honest, groups=None).p_against(flattered) < SIGNIFICANCE


def _loses_much(honest: Score, flattered: Score) -> bool:
    return honest.risk - flattered.risk > _MOST_LOSS * flattered.gain


def _explanation(study: Study, grouping: Grouping, honest: Study) -> str:
    main, name = study.main, grouping.name
    claim = f"{main.how.capitalize()}, {main.name} would have claimed {main.score.accuracy:.1%}."
    assert honest.rows.groups is not None
    worth = len(study.frame) / grouping.serial_effect
    shrinkage = (
        f"The {len(study.frame):,} rows may be worth only {'a few' if worth < 5 else f'{worth:,.0f}'}."
    )
    if name == RUNS:
        where = "" if grouping.along is None else f" in the order of column {grouping.along!r}"
        across = "" if study.rows.groups is None else ", even across the groups"
        finding = f"neighbouring rows{where} are alike{across}, so these figures hold out runs of them."
        finding += f" {shrinkage}" if grouping.serial_effect > 1 else ""
        advice = "To settle it, name separate subjects or series with --group, or give new rows to --test."
    elif name == COPIES:
        finding = (
            f"the rows are near copies of only {honest.rows.groups.nunique():,}, so these figures hold out "
            "each set of copies whole."
        )
        advice = "To settle it, remove the copies, or name their sources with --group."
    else:
        shared = "" if study.test is None else ", and the test file has the same values"
        finding = (
            f"rows of one class are alike within each value of column {name!r}{shared}, so these figures "
            "hold out each value whole."
        )
        finding += " It is left out of the model." if honest.formula != study.formula else ""
        advice = f"It may name a subject, a site or a batch. Pass --group {shell_quote(name)}."
        if grouping.serial_effect > 1:
            finding += f" Neighbouring rows are alike even across its values. {shrinkage}"
            advice = "To settle it, give rows of a separate series to --test."
        elif study.test is not None:
            advice = "To settle it, split the rows so that no value is in both files."
    return f"{claim} But {finding} {advice}"
