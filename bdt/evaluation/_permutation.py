"""Test how often shuffled labels are classified as well as the true ones."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bdt._data import (
    Data,
    Floats,
    Integers,
    Prior,
    Sample,
    checks,
    one_column,
    read_only,
    require_columns,
    serial_blas,
)
from bdt._errors import BdtError, counted, warn
from bdt._progress import progress_bar
from bdt.discriminant import ModelName, choose_as_r_does, has_near_tie, model_named
from bdt.evaluation._arrangements import Arrangements
from bdt.evaluation._cross_validation import Refits
from bdt.evaluation._resamples import each_group
from bdt.formula import as_frame, columns_in, parse_formula, training
from bdt.r import RRandom, checked_rng
from bdt.theory import first_best

SIGNIFICANCE = 0.05
# A tie sends the stream back, and wastes the rest of a batch.
_MOST_AT_A_TIME = 48


@dataclass(frozen=True, eq=False)
class PermutationTest:
    """This is the result of `permutation_test`.

    Attributes
    ----------
    accuracy : float
        The share of held-out rows that are classified correctly.
    null : ndarray of shape (n,)
        The same share for each rearrangement of the labels.
    p_value : float
        (1 + the number that are as good or better) / (n + 1).
    exact : bool
        Whether there were so few arrangements that `null` has every other one, once.
    """

    accuracy: float
    null: Floats = field(repr=False)
    p_value: float
    exact: bool


@serial_blas
def permutation_test(
    x: Data | None = None,
    grouping: Data | None = None,
    *,
    groups: ArrayLike | None = None,
    method: ModelName = "lda",
    n: int = 999,
    rng: RRandom,
    prior: Prior = None,
    data: Data | None = None,
    formula: str | None = None,
) -> PermutationTest:
    """Test held-out accuracy against that of shuffled labels (Mundry and Sommer, 2007).

    R: ``replicate(n, accuracy(sample(grouping)))``, where ``accuracy`` calls ``lda(CV = TRUE)``.

    Parameters
    ----------
    x : array or DataFrame of shape (rows, p), or formula
    grouping : array of shape (rows,)
    groups : array of shape (rows,), or a column's name in `data`, optional
        Which rows belong together, such as the calls of one animal. Each group is held out whole. Groups of
        one class exchange their classes, and the labels of any other group are shuffled within it.
    method : str
        A model, as for `train`.
    n : int
        How many permutations to draw. If there are no more arrangements than that, each is tried once.
    rng : RRandom
    prior : array of shape (K,) or mapping by label, optional
        By default, the classes' shares of all the rows.
    data, formula
        As for `lda`, in memory. A dot leaves out the column that `groups` names.

    Returns
    -------
    PermutationTest

    Examples
    --------
    >>> bdt.permutation_test("Species ~ .", data=bdt.iris(), n=199, rng=bdt.RRandom(1))
    PermutationTest(accuracy=0.98, p_value=0.005, exact=False)
    """
    model, count = model_named(method), checks.whole(n, "n", least=1)
    given = training(x, grouping, data, formula, None).in_memory("permutation_test")
    if isinstance(groups, str) and given.formula is not None:
        require_columns(frame := as_frame(given.source, "data"), [groups], "data")
        others = frame.drop(columns=groups)
        variables = parse_formula(given.formula, list(map(str, others.columns))).variables
        if not any(groups in columns_in(variable) for variable in variables):
            given = replace(given, source=others)
        groups = frame[groups]
    everything = model.read(given)
    fit = model.fit(everything, prior)  # for its refusals and warnings
    sample, weights = everything.with_present_classes(), None if prior is None else np.asarray(fit.prior)
    codes = None if groups is None else _group_codes(groups, everything, sample)
    refits = Refits(model, sample, None if codes is None else each_group(codes))
    arrangements = Arrangements(sample.codes, codes)
    # R predicts group by group, which is the order of its draws at ties.
    order = np.arange(len(sample.codes)) if codes is None else np.argsort(codes, kind="stable")

    def as_r_does(labelling: Integers, posterior: Floats) -> float:
        return float(np.mean(choose_as_r_does(posterior[:, order], checked_rng(rng)) == labelling[order]))

    observed = as_r_does(refits.true_labelling[0], refits.posterior(weights).T)
    if exact := arrangements.count(count + 1) is not None:
        batches = arrangements.all_others(refits.labellings_in_a_step)
        null = np.concatenate([_accuracies(batch, refits.posteriors(batch, weights)) for batch in batches])
    else:
        null = _drawn(refits, weights, arrangements, count, rng, as_r_does)
    for reason, times in refits.refusals.items():
        warn(f"{counted(times, 'refit')} failed, so their rows count as errors: {reason}")
    if codes is not None and (shortage := too_few_arrangements(arrangements)):
        warn(shortage)
    return PermutationTest(observed, read_only(null), p_value_of(observed, null), exact)


def p_value_of(observed: float, null: Floats) -> float:
    """Return the permutation p-value of a score for which higher is better.

    A score that differs only by rounding counts as equally good.
    """
    return float((1 + np.count_nonzero(null >= observed - 1e-12 * abs(observed))) / (len(null) + 1))


def rearranged(arrangements: Arrangements, count: int, at_a_time: int, rng: RRandom) -> Iterator[Integers]:
    """Yield batches of labellings: `count` random ones, or all the others if there are no more than that."""
    if arrangements.count(count + 1) is not None:
        yield from arrangements.all_others(at_a_time)
        return
    shuffler = arrangements.shuffler(rng)
    while count:
        yield (labellings := arrangements.labellings(shuffler.draw(min(count, at_a_time))))
        count -= len(labellings)


def too_few_arrangements(arrangements: Arrangements, units: str = "groups") -> str:
    """Say why no result could be significant, or return "" if one could."""
    if (count := arrangements.count(round(1 / SIGNIFICANCE))) is None:
        return ""
    return (
        f"There are too few {units} for a test: their classes can be arranged in only {count} ways, so p "
        f"cannot be under {1 / count:.2g}."
    )


def require_two_groups(sample: Sample, groups: Integers, name: str) -> None:
    """Refuse a class that lies in one group, since it would vanish when that group is held out."""
    pairs = np.unique(groups * len(sample.levels.labels) + sample.codes) % len(sample.levels.labels)
    if alone := [sample.levels.labels[code] for code in np.flatnonzero(np.bincount(pairs) == 1)]:
        raise BdtError(
            f"Class {alone[0]!r} lies in a single group of {name}, so nothing can tell the class from "
            "that group. Each class needs two groups or more: drop it, or add rows from another group."
        )


def _group_codes(groups: ArrayLike, everything: Sample, sample: Sample) -> Integers:
    """Return the code of each row's group, in the order of R's levels."""
    column = one_column(groups, "groups")
    if len(column) != len(everything.codes):
        raise BdtError(
            f"`groups` has {counted(len(column), 'value')}, but there are {len(everything.codes):,} rows."
        )
    checks.warn_if_reordered(x=everything.table, groups=groups)
    if (gaps := pd.isna(column) & (everything.codes >= 0)).any():
        raise BdtError(
            f"`groups` has no value at position {gaps.argmax()}. Give that row its group, or drop it."
        )
    codes: Integers = pd.factorize(column[everything.codes >= 0], sort=True)[0]
    require_two_groups(sample, codes, "`groups`")
    return codes


def _accuracies(labellings: Integers, posteriors: Floats) -> Floats:
    decided = first_best(np.moveaxis(posteriors, 1, 0).reshape(posteriors.shape[1], -1))
    return np.asarray((decided.reshape(labellings.shape) == labellings).mean(axis=1))


def _drawn(
    refits: Refits,
    prior: Floats | None,
    arrangements: Arrangements,
    count: int,
    rng: RRandom,
    as_r_does: Callable[[Integers, Floats], float],
) -> Floats:
    """Draw the null distribution in batches, with the random numbers that a loop in R would use.

    R breaks a near tie with a draw, which moves all later permutations. So a batch ends at its first near
    tie.
    """
    shuffler, null, most = (
        arrangements.shuffler(rng),
        list[float](),
        min(_MOST_AT_A_TIME, refits.labellings_in_a_step),
    )
    at_a_time = most
    with progress_bar("Permuting", count) as show:
        while len(null) < count:
            labellings = arrangements.labellings(shuffler.draw(min(at_a_time, count - len(null))))
            posteriors = refits.posteriors(labellings, prior)
            tied = np.flatnonzero(has_near_tie(np.moveaxis(posteriors, 1, 0)).any(axis=1))
            clear = int(tied[0]) if len(tied) else len(labellings)
            null += _accuracies(labellings[:clear], posteriors[:clear]).tolist()
            if len(tied):
                shuffler.keep(clear + 1)
                null.append(as_r_does(labellings[clear], posteriors[clear]))
            at_a_time = min(most, (at_a_time + 2 * clear + 1) // 2 + 1)
            show(len(null))
    return np.array(null)
