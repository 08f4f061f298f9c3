"""Compute posteriors for rows that a model was not fitted to.

Permutation tests, `train` and `analyze` all do that here.
"""

import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from bdt._data import Floats, Integers, Levels, Mask, Sample, Table, map_in_order, serial_blas
from bdt._errors import BdtError, BdtWarning
from bdt.discriminant import Model, select_terms, with_terms
from bdt.evaluation._resamples import Resample
from bdt.evaluation._scaling import Scaling
from bdt.evaluation._stacks import STEP_VALUES, Stacks
from bdt.r import RRandom

# Past this many values in one resample, a plain fit is as quick, and needs less memory.
_MOST_VALUES = 4 * STEP_VALUES
_MOST_PLAIN_FITS = 2


@dataclass
class Refits:
    """This refits a model for each resample. Every row must be complete, and every class must have rows."""

    model: Model
    sample: Sample
    resamples: Sequence[Resample] | None = None  # by default, each row is left out in turn
    selecting_from: Sample | None = None  # the terms are then selected afresh from each resample's rows
    scales: bool = False  # each fit standardizes its own rows
    seeds: Sequence[int] = ()  # one for each resample, for a model that draws
    on_resample: Callable[[int], None] = lambda number: None
    refusals: Counter[str] = field(default_factory=Counter)  # why fits were refused, and how often
    selections: dict[int, list[int]] = field(default_factory=dict)  # each resample's terms, when last fitted

    @serial_blas
    def posterior(self, prior: Floats | None) -> Floats:
        """Return the held-out rows' posteriors in the sample's order; shape (n, K).

        They are NaN where a refit is refused.
        """
        posterior: Floats = self.posteriors(self.true_labelling, prior)[0].T
        if np.isnan(posterior).all():
            raise BdtError(next(iter(self.refusals)))
        if self.resamples is None or sum(len(resample.held_out) for resample in self.resamples) == len(
            posterior
        ):
            return posterior
        return posterior[np.sort(np.concatenate([resample.held_out for resample in self.resamples]))]

    def posteriors(self, labellings: Integers, prior: Floats | None) -> Floats:
        """Return the held-out posteriors for each of B labellings; shape (B, K, n).

        No row may be held out twice. As in R's leave-one-out, every refit has the same prior, which by
        default is the labelling's shares.
        """
        shares = np.array([np.count_nonzero(labellings == k, axis=1) for k in range(self._classes)]).T
        priors = shares / labellings.shape[1] if prior is None else np.broadcast_to(prior, shares.shape)
        if self.resamples is None and self.model.leave_one_out and self.selecting_from is None:
            return self._by_closed_form(labellings, priors)
        posteriors = np.full((*shares.shape, labellings.shape[1]), np.nan)
        for number, posterior in self.by_resample([self.model], labellings, priors):
            posteriors[..., self._resamples[number].held_out] = posterior[0]
        return posteriors

    def by_resample(
        self, models: Sequence[Model], labellings: Integers, priors: Floats | None
    ) -> Iterator[tuple[int, Floats]]:
        """Yield each resample's number and its posteriors; shape (models, B, K, m).

        The models differ only in their options. With no `priors`, each fit has its own classes' shares.
        """
        for number, posterior, unsound in self._stacked(models, labellings, priors):
            self.on_resample(number)
            for model, labelling in np.argwhere(unsound).tolist() if unsound.any() else ():
                prior = None if priors is None else priors[labelling]
                posterior[model, labelling] = self._plainly(
                    models[model], labellings[labelling], number, prior
                )
            yield number, posterior

    @property
    def true_labelling(self) -> Integers:
        """Return the observed labels as a batch of one; shape (1, n)."""
        return self.sample.codes.astype(np.intp)[None]

    def afresh(self) -> "Refits":
        """Return a copy for other labellings, so that this one keeps its refusals and selections."""
        return replace(self, on_resample=lambda number: None, refusals=Counter(), selections={})

    @cached_property
    def are_batched(self) -> bool:
        """Tell whether the resamples can be fitted together from moments, but for a few of them at most."""
        if self._stacks is None:
            return False
        labelling, prior = self.true_labelling, np.full((1, self._classes), 1 / self._classes)
        if self.resamples is None and self.model.leave_one_out:
            return True  # by its closed form
        unsound = sum(
            int(is_unsound.sum()) for *_, is_unsound in self._stacked([self.model], labelling, prior)
        )
        return unsound <= _MOST_PLAIN_FITS

    @property
    def labellings_in_a_step(self) -> int:
        return (
            1
            if self._stacks is None
            else max(1, STEP_VALUES // self._stacks.values_in_a_step(self.sample.table.height))
        )

    @property
    def _classes(self) -> int:
        return len(self.sample.levels.labels)

    @cached_property
    def _resamples(self) -> Sequence[Resample]:
        return self.resamples or [Resample(row) for row in np.arange(self.sample.table.height)[:, None]]

    @cached_property
    def _widest(self) -> int:
        """Return the most rows whose moments one resample needs."""
        sets = (
            resample.held_out if resample.drawn is None else resample.drawn
            for resample in self.resamples or ()
        )
        return max(
            map(len, sets), default=1 if self.model.leave_one_out is None else self.sample.table.height
        )

    @cached_property
    def _stacks(self) -> Stacks | None:
        table, covariances = self.sample.table, self.model.covariances
        if covariances is None or self.selecting_from is not None:
            return None
        if (self._widest + table.width) * table.width > _MOST_VALUES:
            return None
        stacks = Stacks(table, self._classes, covariances)
        return stacks if stacks.is_usable and stacks.values_in_a_step(self._widest) <= _MOST_VALUES else None

    def _stacked(
        self, models: Sequence[Model], labellings: Integers, priors: Floats | None
    ) -> Iterator[tuple[int, Floats, Mask]]:
        stacks, resamples, shape = self._stacks, self._resamples, (len(models), len(labellings))
        if stacks is None:
            for number, resample in enumerate(resamples):
                yield number, np.empty((*shape, self._classes, len(resample.held_out))), np.ones(shape, bool)
            return
        whole = stacks.whole_sums(labellings)
        fits = max(1, STEP_VALUES // (len(labellings) * stacks.values_in_a_step(self._widest)))
        step = max(1, fits // len(models))

        def fitted(start: int) -> tuple[Floats, Mask]:
            some = resamples[start : start + step]
            parts = [
                stacks.held_out(models[at : at + fits], labellings, whole, some, priors, self.scales)
                for at in range(0, len(models), fits)
            ]
            return np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])

        starts = range(0, len(resamples), step)
        for start, (posteriors, unsound) in zip(starts, map_in_order(fitted, starts), strict=True):
            for at, resample in enumerate(resamples[start : start + step]):
                yield start + at, posteriors[:, :, at, :, : len(resample.held_out)], unsound[:, :, at]

    def _by_closed_form(self, labellings: Integers, priors: Floats) -> Floats:
        assert self.model.leave_one_out is not None
        if self._stacks is None:
            posteriors, unsound = np.empty((*priors.shape, labellings.shape[1])), np.ones(len(priors), bool)
        else:
            posteriors, unsound = self._stacks.each_left_out(labellings, priors)
        for at in np.flatnonzero(unsound):
            sample, posteriors[at] = _relabelled(self.sample, labellings[at]), np.nan
            with self._noting_a_refusal():
                posteriors[at] = np.asarray(self.model.leave_one_out(sample, priors[at]).posterior).T
        return posteriors

    def _plainly(self, model: Model, labelling: Integers, number: int, prior: Floats | None) -> Floats:
        """Fit one model to one resample, with no batching.

        A class with no training row gets a posterior of 0.
        """
        resample, sample = self._resamples[number], _relabelled(self.sample, labelling)
        kept = resample.kept(len(labelling))
        posterior = np.full((self._classes, len(resample.held_out)), np.nan)
        with self._noting_a_refusal():
            if self.selecting_from is not None:
                steps = select_terms(_relabelled(self.selecting_from, labelling).take(kept).summary())
                self.selections[number] = steps.index.tolist()
                sample = with_terms(sample, self.selections[number])
            training, points = sample.take(kept), sample.table.rows(resample.held_out)
            if self.scales:
                scaling = Scaling.of(training.table)
                training, points = (
                    replace(training, table=scaling.applied(training.table)),
                    scaling.of_points(points),
                )
            present = np.flatnonzero(np.bincount(training.codes))
            weights = None if prior is None else prior[present] / prior[present].sum()
            rng = RRandom(self.seeds[number]) if self.seeds and model.draws else None
            fit = model.fit(training.with_present_classes(), weights, rng)
            found = np.asarray(fit.predict(Table(points)).posterior)
            posterior[:], posterior[present] = 0, found.T
        return posterior

    @contextmanager
    def _noting_a_refusal(self) -> Iterator[None]:
        try:
            with warnings.catch_warnings(action="ignore", category=BdtWarning):  # the whole fit gives these
                yield
        except BdtError as error:
            self.refusals[str(error)] += 1


def _relabelled(sample: Sample, labelling: Integers) -> Sample:
    levels = Levels(sample.levels.labels, declared=sample.levels.labels)
    return Sample(sample.predictors, Table(sample.table.data), levels, labelling.astype(np.int16))
