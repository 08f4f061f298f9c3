"""Choose a model's options by resampling, and fit it with the best."""

from __future__ import annotations

import html
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, Unpack

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bdt._data import (
    MISSING,
    Columns,
    Data,
    Floats,
    Predictors,
    Prior,
    Sample,
    checked_prior,
    checks,
    serial_blas,
    variable_names,
)
from bdt._errors import BdtError, counted, listed, no_attribute, warn
from bdt._progress import progress_bar
from bdt.discriminant import (
    Deciding,
    Fit,
    LdaFit,
    Model,
    ModelName,
    Prediction,
    QdaFit,
    choose_as_r_does,
    model_named,
)
from bdt.evaluation._control import TrainControl, drawn_resamples, train_control
from bdt.evaluation._cross_validation import Refits
from bdt.evaluation._scaling import Scaling
from bdt.formula import training
from bdt.r import RRandom, checked_rng, reseed, seeded_like

Grid: TypeAlias = pd.DataFrame | Mapping[str, ArrayLike]
Step: TypeAlias = Literal["center", "scale"]

_MEASURES = ["Accuracy", "Kappa"]


@dataclass(frozen=True, eq=False, repr=False)
class Trained:
    """This is the result of `train`. R: an object of class ``"train"``.

    Attributes
    ----------
    results : DataFrame with a row for each set of options
        The options; Accuracy and Kappa, averaged over the resamples; and AccuracySD and KappaSD. "LOOCV"
        pools its predictions, so it has no standard deviations.
    best_tune : dict
        The options with the highest accuracy.
    resample : DataFrame, or None for "LOOCV"
        Accuracy, Kappa and the name of each Resample, with the best options.
    final_model : Fit
        With the best options, on all the rows. After `pre_process`, it takes centred or scaled columns.
    """

    results: pd.DataFrame
    best_tune: dict[str, float]
    resample: pd.DataFrame | None
    final_model: Fit
    _title: str
    _predictors: Predictors
    _scaling: Scaling | None

    def predict(self, newdata: Data | None = None, **deciding: Unpack[Deciding]) -> Prediction:
        """Classify rows with the final model. R: ``predict(fit, newdata)``, and its ``type = "prob"``.

        Parameters
        ----------
        newdata : array or DataFrame of shape (n, p), optional
            In the original units. By default, the rows that were fitted.
        **deciding
            `loss`, `reject` and `missing`, as for `Fit.predict`.

        Returns
        -------
        Prediction

        Examples
        --------
        >>> fit = bdt.train("Species ~ .", data=bdt.iris(), pre_process=["scale"], rng=bdt.RRandom(1))
        >>> fit.predict(bdt.iris()[:1]).labels.tolist()
        ['setosa']
        """
        rows: Any = newdata
        if self._scaling is not None and newdata is not None:
            rows = self._scaling.applied(self._predictors.read(newdata, "newdata"))
        prediction: Prediction = self.final_model.predict(rows, **deciding)
        return prediction

    if not TYPE_CHECKING:  # which would otherwise allow any attribute

        def __getattr__(self, name):
            raise no_attribute(self, name, {"bestTune": "best_tune", "finalModel": "final_model"})

    def __repr__(self) -> str:
        best = ", ".join(f"{name} = {value:g}" for name, value in self.best_tune.items())
        ending = f"\n\nThe final model has {best}." if len(self.results) > 1 else ""
        return f"{self._title}\n\n{self.results.to_string(index=False)}{ending}"

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"


@serial_blas
def train(
    x: Data | None = None,
    grouping: Data | None = None,
    *,
    data: Data | None = None,
    method: ModelName = "lda",
    tr_control: TrainControl | None = None,
    tune_grid: Grid | None = None,
    pre_process: Sequence[Step] = (),
    prior: Prior = None,
    formula: str | None = None,
    rng: RRandom,
) -> Trained:
    """Measure a model by resampling, and choose its options. R: ``caret::train``.

    Parameters
    ----------
    x : array or DataFrame of shape (n, p), or formula
        As in caret, no value may be missing.
    grouping : array of shape (n,)
    method : str
        "lda", "qda", "rda", "naive_bayes" or "sda"; or a robust one: "lda-t", "qda-t", "lda-mve", "qda-mve".
        Options may follow the name, as in ``"rda(gamma=0.2, lambda=0.4)"``.
    tr_control : TrainControl, optional
        By default, 25 bootstrap samples.
    tune_grid : DataFrame or mapping, optional
        A DataFrame has a row for each set of options. A mapping gives each option's values, and every
        combination is tried. The options are `gamma` and `lambda` for rda, `laplace` for naive Bayes, and
        `nu` for the t. By default, rda tries 0, 0.5 and 1 for each.
    pre_process : sequence of "center" and "scale"
        Estimated afresh from each resample's own rows.
    prior : array of shape (K,) or mapping by label, optional
        By default, each fit has the shares of its own rows.
    data, formula
        As for `lda`, in memory.
    rng : RRandom
        It gives caret's resamples, and is left where caret leaves R's stream.

    Returns
    -------
    Trained

    Examples
    --------
    >>> control = bdt.train_control("cv")
    >>> fit = bdt.train("Species ~ .", data=bdt.iris(), tr_control=control, rng=bdt.RRandom(1))
    >>> fit.results[["Accuracy", "Kappa"]].round(2).values.tolist()
    [[0.98, 0.97]]
    """
    model, control = model_named(method), tr_control or train_control()
    if not isinstance(control, TrainControl):
        raise BdtError('`tr_control` must come from train_control, as in bdt.train_control("cv").')
    steps = [pre_process] if isinstance(pre_process, str) else list(pre_process or ())
    steps = [checks.one_of(step, "pre_process", ("center", "scale")) for step in steps]
    models = _candidates(model, tune_grid, is_fixed="(" in method)
    sample = _checked(
        model.read(training(x, grouping, data, formula, None).in_memory("train")), bool(steps), model
    )
    weights = None if prior is None else checked_prior(prior, sample.levels, "prior")

    named = drawn_resamples(control, sample, seeded_like(checked_rng(rng), int(rng.sample(2**31 - 1, 1)[0])))
    seeds = rng.sample(max(10**6, len(named) * len(models) + 1), len(named) * len(models) + 1).tolist()
    refits = Refits(model, sample, list(named.values()), scales="scale" in steps, seeds=seeds[:: len(models)])
    measures = _measures(refits, models, weights, seeds, rng, pools=control.method == "LOOCV")
    results = _results(models, measures, pools=control.method == "LOOCV")
    for reason, times in refits.refusals.items():
        if results["Accuracy"].isna().all():
            raise BdtError(f"No resample can be fitted. {reason}")
        warn(f"{counted(times, 'fit')} failed, and so took no part: {reason}")
    accuracies = results["Accuracy"].round(13)
    best = min(
        np.flatnonzero(accuracies == accuracies.max()), key=lambda at: model.complexity(models[at].options)
    )

    reseed(rng, seeds[-1])
    scaling, fitted = None, sample
    if steps:
        scaling = Scaling.of(sample.table, "center" in steps, "scale" in steps)
        columns = Columns(sample.predictors.count, sample.predictors.names)
        fitted = replace(sample, predictors=columns, table=scaling.applied(sample.table))
    names = [name.rstrip("_") for name in model.options]
    resample = pd.DataFrame(measures[:, best], columns=_MEASURES).assign(
        Resample=list(named)[: len(measures)]
    )
    return Trained(
        results.sort_values(names, ignore_index=True) if names else results,
        dict(zip(names, models[best].options.values(), strict=True)),
        None if control.method == "LOOCV" else resample,
        models[best].fit(fitted, prior, rng),
        f"{model.name} on {counted(len(sample.codes), 'row')}, by {control.method} with "
        f"{counted(len(named), 'resample')}",
        sample.predictors,
        scaling,
    )


def _candidates(model: Model, grid: Grid | None, is_fixed: bool) -> list[Model]:
    """Return a model for each row of the grid. As in R's expand.grid, the first option changes fastest."""
    given = ({} if is_fixed else model.grid) if grid is None else grid
    if not isinstance(given, pd.DataFrame | Mapping):
        raise BdtError("`tune_grid` must be a DataFrame, or a dict such as {'gamma': [0, 0.5]}.")
    columns = {
        name: checks.vector(values, f"tune_grid[{name!r}]").tolist()
        for name, values in given.items()
        if name != "parameter"
    }
    if isinstance(given, pd.DataFrame) and columns:
        rows = list(zip(*columns.values(), strict=True))
    else:
        rows = [row[::-1] for row in product(*reversed(columns.values()))]
    return [model.with_options(dict(zip(columns, row, strict=True))) for row in dict.fromkeys(rows)]


def _checked(sample: Sample, is_processed: bool, model: Model) -> Sample:
    """Return the sample, or refuse it where caret would."""
    if (sample.codes == MISSING).any():
        gaps = np.flatnonzero(np.isnan(sample.table.rows(np.array([sample.codes.argmin()]))[0]))
        place = f"Variable {variable_names(sample.predictors.names, gaps)}" if len(gaps) else "A column"
        raise BdtError(
            f"{place} is missing at position {sample.codes.argmin()}, and train takes only complete rows. "
            "Drop the others with .dropna()."
        )
    if unused := [
        label for at, label in enumerate(sample.levels.labels) if at not in set(np.unique(sample.codes))
    ]:
        raise BdtError(f"Class {listed(unused)} has no rows. Drop it with .cat.remove_unused_categories().")
    if is_processed and model.takes_gaps:
        raise BdtError(f"The units do not matter to {model.name}, so leave out `pre_process`.")
    if not model.takes_gaps:
        sample.summary()  # refuses a value that is not finite, by name
    return sample


def _measures(
    refits: Refits, models: list[Model], prior: Floats | None, seeds: list[int], rng: RRandom, pools: bool
) -> Floats:
    """Return accuracy and kappa; shape (resamples, models, 2), with one row if the predictions are pooled."""
    assert refits.resamples is not None
    codes, classes = refits.sample.codes, len(refits.sample.levels.labels)
    # For each resample and model: the rows that are right, predicted as each class, and truly of each class.
    tallies = np.zeros((1 if pools else len(refits.resamples), len(models), 3, classes))
    fit_type, each_class = refits.model.fit_type, np.arange(classes)[:, None]
    with progress_bar("Resampling", len(refits.resamples)) as show:
        for number, posteriors in refits.by_resample(
            models, refits.true_labelling, None if prior is None else prior[None]
        ):
            resample, posterior = refits.resamples[number], posteriors[:, 0]
            if fit_type is QdaFit and len(np.unique(codes[resample.kept(len(codes))])) < classes:
                refits.refusals["qda needs rows of every class."] += 1
                continue
            best = posterior.max(axis=1, keepdims=True)
            decided = np.where(np.isnan(best[:, 0]), MISSING, posterior.argmax(axis=1))
            if fit_type in (LdaFit, QdaFit):  # MASS breaks a near tie with a draw
                for at in np.flatnonzero(((posterior > 0.9999 * best).sum(axis=1) > 1).any(axis=1)):
                    decided[at] = choose_as_r_does(
                        posterior[at], seeded_like(rng, seeds[number * len(models) + at])
                    )
            said = decided[:, None] == each_class
            truth = (codes[resample.held_out] == each_class) & (decided != MISSING)[:, None]
            tallies[0 if pools else number] += np.stack([said & truth, said, truth], axis=1).sum(axis=-1)
            show(number + 1)
    right, said, truth = np.moveaxis(tallies, 2, 0)
    rows, by_chance = truth.sum(axis=-1), (said * truth).sum(axis=-1)
    with np.errstate(invalid="ignore"):
        return np.stack(
            [right.sum(axis=-1) / rows, (right.sum(axis=-1) * rows - by_chance) / (rows**2 - by_chance)],
            axis=-1,
        )


def _results(models: list[Model], measures: Floats, pools: bool) -> pd.DataFrame:
    options: list[Mapping[str, object]] = [
        {name.rstrip("_"): value for name, value in model.options.items()} or {"parameter": "none"}
        for model in models
    ]
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # options that always fail
        means, spreads = np.nanmean(measures, axis=0), np.nanstd(measures, axis=0, ddof=1)
    columns = dict(zip(_MEASURES, means.T, strict=True))
    if not pools:
        columns |= {f"{name}SD": values for name, values in zip(_MEASURES, spreads.T, strict=True)}
    return pd.DataFrame(options).assign(**columns)
