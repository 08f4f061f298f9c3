"""Fit each model to a user's data, and try it on rows that it was not fitted to."""

import warnings
from dataclasses import replace

import numpy as np

from bdt._data import Floats, Mask, Prior, Sample
from bdt._errors import BdtError, BdtWarning, listed, warn
from bdt.analysis.data._request import AnalysisRequest
from bdt.analysis.evaluation._fit_failures import why_not
from bdt.analysis.evaluation._score import Score
from bdt.analysis.evaluation._study import FOLDS, ON_TEST, Rows, Study, Trial
from bdt.discriminant import MODELS, Fit, Model, fitted_prior, select_terms, with_loss, with_terms
from bdt.evaluation import Refits, each_group, require_two_groups, stratified_folds
from bdt.formula import Training
from bdt.report import Progress

ONE_OUT, IN_FOLDS = "leaving one out", f"in {FOLDS}-fold cross-validation"
ONE_GROUP_OUT, IN_FOLDS_OF_GROUPS = "leaving one group out", f"in {FOLDS} folds of whole groups"

# Refits for each row are made up to these many rows, and this much arithmetic.
_MOST_REFITS, _MOST_REFIT_WORK = 200, 2e9
# Groups are left out singly up to these many, if their fits can be batched.
_MOST_GROUPS = 1_000
# Past these many values and rows, a model that is only for comparison is tried on one fold.
_LARGE, _MANY_ROWS = 2_000_000, 10_000


def run_study(
    request: AnalysisRequest,
    formula: str,
    rows: Rows,
    sample: Sample,
    test: Rows | None,
    prior: Prior,
    progress: Progress,
) -> Study:
    """Return a study with the trial of the main model. `add_rivals` adds the others."""
    summary = sample.summary()
    try:
        weights = None if prior is None else fitted_prior(prior, summary)
    except BdtError as error:
        raise BdtError(str(error).replace("`prior`", "--prior")) from None
    if test is not None and weights is not None and not weights[test.codes].any():
        raise BdtError("Every row of the test file is in a class whose --prior is 0.")
    if rows.group_codes is not None and test is None:
        require_two_groups(sample, rows.group_codes, repr(request.group))
    loss = request.loss(list(map(str, summary.labels)))
    study = Study(request, formula, rows, test, sample, sample, summary, weights, loss)
    if request.select:
        progress("Selecting variables")
        study.steps = select_terms(summary)
        study.sample = with_terms(sample, study.steps.index.tolist())
        study.summary = study.sample.summary()
    try:
        study.trials.append(_trial(study, request.model, progress))
    except BdtError as error:
        raise BdtError(why_not(study, request.model, str(error))) from None
    return study


def add_rivals(study: Study, progress: Progress) -> None:
    for model in MODELS.values():
        if not model.is_tried_unasked or model.title == study.main.name:
            continue
        try:
            with warnings.catch_warnings(action="ignore", category=BdtWarning):  # it is only for comparison
                study.trials.append(_trial(study, model, progress))
        except BdtError as error:
            study.refusals[model.title] = why_not(study, model, str(error))


def _trial(study: Study, model: Model, progress: Progress) -> Trial:
    """Fit one model, and score it on held-out rows. The study's first trial is its main one."""
    progress(f"Fitting {model.title}")
    is_main = not study.trials
    every_term, sample = _samples_for(study, model)
    how, refits = (ON_TEST, None) if study.test else _holding_out(study, model, every_term, progress)
    fit, tried = None, np.ones(len(study.held_out.frame), dtype=bool)
    if refits is not None and not is_main and _is_too_large_for_all_folds(study, how):
        refits, tried = _first_fold_only(refits, len(tried))
    else:
        fit = _fitted(study, model, sample)
    # Shuffling whole groups changes the classes' shares, and the prior has to follow them.
    prior = study.prior if fit is None or study.rows.groups is not None else np.asarray(fit.prior)
    left_out = _left_out_in_closed_form(study, model, sample, progress) if is_main or how == ONE_OUT else None
    if is_main:
        study.left_out = left_out
        study.flattering = _with_selection_from_all_rows(study, model, sample, refits, prior)
    if refits is None:
        assert fit is not None
        posterior = np.asarray(fit.predict(study.held_out.frame).posterior)
    elif how == ONE_OUT and left_out is not None:
        posterior = left_out
    else:
        posterior = refits.posterior(prior)
        _report_refusals(refits, is_main)
    trial = Trial(
        model, fit, how, tried, study.scored(posterior, study.held_out, tried), posterior, refits, prior
    )
    return trial if is_main else replace(trial, posterior=None, refits=None)


def _samples_for(study: Study, model: Model) -> tuple[Sample, Sample]:
    """Return the rows as a model reads them: with every term, and with only the selected ones."""
    every_term = study.every_term
    if model.takes_gaps:  # it keeps factors as they are, too
        every_term = model.read(Training(study.formula, study.frame, None, None))
    return every_term, every_term if study.steps is None else with_terms(
        every_term, study.steps.index.tolist()
    )


def _fitted(study: Study, model: Model, sample: Sample) -> Fit:
    fit = model.fit(sample, study.prior)
    return fit if study.loss is None else with_loss(fit, study.loss)


def _is_too_large_for_all_folds(study: Study, how: str) -> bool:
    rows, features = study.sample.table.height, study.sample.table.width
    return how in (IN_FOLDS, IN_FOLDS_OF_GROUPS) and rows * features > _LARGE and rows > _MANY_ROWS


def _first_fold_only(refits: Refits, rows: int) -> tuple[Refits, Mask]:
    """Return the refit of the first fold alone, and which rows that holds out."""
    assert refits.resamples
    return replace(refits, resamples=refits.resamples[:1]), np.isin(
        np.arange(rows), refits.resamples[0].held_out
    )


def _left_out_in_closed_form(study: Study, model: Model, sample: Sample, progress: Progress) -> Floats | None:
    """Return leave-one-out posteriors, or None if rows are grouped or the model has no quick closed form."""
    if not model.leave_one_out or study.rows.groups is not None or not _closed_form_is_quick(study):
        return None
    progress(f"Leaving one out, with {model.title}")
    left_out = np.asarray(model.leave_one_out(sample, study.prior).posterior)
    _check_for_lost_classes(study, model, left_out)
    return left_out


def _with_selection_from_all_rows(
    study: Study, model: Model, sample: Sample, refits: Refits | None, prior: Floats | None
) -> Score | None:
    """Return what a model would claim if its variables were selected once, before any row was held out."""
    if study.steps is None:
        return None
    folds = refits.resamples if refits else stratified_folds(sample.codes, FOLDS, study.rows.group_codes)
    return study.scored(Refits(model, sample, folds).posterior(prior), study.rows)


def _holding_out(study: Study, model: Model, sample: Sample, progress: Progress) -> tuple[str, Refits]:
    """Choose the finest way to hold rows out that is quick enough. Return its name and its refits."""
    (n, p), groups = (sample.table.height, sample.table.width), study.rows.group_codes
    refits = Refits(
        model,
        sample,
        selecting_from=None if study.steps is None else study.every_term,
        on_resample=lambda number: progress(f"Cross-validating {model.title}: fit {number + 1:,}"),
    )

    def can_refit(times: int) -> bool:
        return times <= _MOST_REFITS and times * n * p * min(n, p) <= _MOST_REFIT_WORK and not model.draws

    if groups is None:
        if study.steps is None and (can_refit(n) or (model.leave_one_out and _closed_form_is_quick(study))):
            return ONE_OUT, refits
    elif (count := groups.max() + 1) <= _MOST_GROUPS:
        finest = replace(refits, resamples=each_group(groups))
        is_quick_in_batches = n * p <= _LARGE and count * p**3 <= _MOST_REFIT_WORK / 10
        if count <= FOLDS or can_refit(count) or (is_quick_in_batches and finest.are_batched):
            return ONE_GROUP_OUT, finest
    folds = stratified_folds(sample.codes, FOLDS, groups)
    return IN_FOLDS if groups is None else IN_FOLDS_OF_GROUPS, replace(refits, resamples=folds)


def _report_refusals(refits: Refits, is_main: bool) -> None:
    for reason, times in refits.refusals.items() if is_main else ():
        warn(
            f"Without their held-out rows, {times:,} of the fits failed, so those rows count as errors: "
            f"{reason}"
        )


def _check_for_lost_classes(study: Study, model: Model, left_out: Floats) -> None:
    """Report a class that is singular without any one of its rows, and so is always missed."""
    codes, priors = study.sample.codes, np.ones(len(study.labels)) if study.prior is None else study.prior
    chances = np.bincount(codes, left_out[np.arange(len(codes)), codes], len(study.labels))
    if lost := [study.labels[at] for at in np.flatnonzero((chances == 0) & (priors > 0))]:
        reason = f"There are too few rows of {listed(lost)} for {model.name} to spare one"
        if study.trials:
            raise BdtError(f"{reason}, so it cannot be judged.")
        warn(f"{reason}, so each counts as an error when it is left out. Use fewer --features.")


def _closed_form_is_quick(study: Study) -> bool:
    """Tell whether a model's own leave-one-out would be quick on these rows."""
    rows, features = study.sample.table.height, study.sample.table.width
    if features < rows - len(study.labels) - 5:
        return True
    # Otherwise every row is refitted, which is slowest when there are about as many features as rows.
    return rows**3 * features <= (1e11 if features > 1.5 * rows else 1e10)
