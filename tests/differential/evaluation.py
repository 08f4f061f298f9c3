"""Random problems for confusion matrices and ROC curves."""

from typing import Any

import numpy as np
import pandas as pd
from mpmath import mp

import bdt
from bdt.parity.judge import agreement
from bdt.parity.values import Parts
from r_reference.cases.confusion import confusion_case, confusion_print_case, labels_for, roc_case
from tests.differential import truth
from tests.differential.problem import Problem, Rng, awkward_units, pick, some_of, sometimes

_LABELS = ["No", "Yes", "a", "b", "0", "1", "setosa", "two words", "a rather long name for a class"]


def _table(rng: Rng) -> tuple[Any, list[str]]:
    """Counts with empty cells, rows and columns, from chance to perfect."""
    classes = pick(rng, 2, 2, 2, 3, 3, 4, 7)
    counts = rng.integers(0, pick(rng, 2, 4, 20, 200), (classes, classes))
    counts *= rng.random(counts.shape) < pick(rng, 1, 1, 0.7, 0.2)
    counts += np.diag(rng.integers(0, pick(rng, 1, 10, 100, 1000), classes))
    for lines in (counts, counts.T):
        if sometimes(rng, 0.1):
            lines[rng.integers(classes)] = 0
    counts[0, 0] += not counts.any()
    return counts, rng.choice(_LABELS, classes, replace=False).tolist()


def confusion_matrix(rng: Rng) -> Problem:
    counts, levels = _table(rng)
    options = some_of(rng, 0.4 * (len(levels) == 2), positive=pick(rng, *levels))

    def exactly(change: Any) -> dict[str, Any]:
        shares = truth.exact(counts)
        total, by_chance = shares.sum(), shares.sum(axis=0) @ shares.sum(axis=1)
        room = total**2 - by_chance
        return {"overall$Kappa": (np.trace(shares) * total - by_chance) / room if room else mp.nan}

    def known(ours: Any, theirs: Any) -> str | None:
        """Only if all the rest agrees."""
        mcnemar = [side["overall"]["McnemarPValue"] for side in (ours, theirs)]
        if mcnemar[0].values == 0 and 0 < mcnemar[1].values < np.finfo(float).tiny:
            mended = Parts(ours, overall=Parts(ours["overall"], McnemarPValue=mcnemar[1]))
            return "a p-value below 1e-308" if agreement(mended, theirs, case.agree) else None
        return None

    case = confusion_case("confusion", labels_for(counts, levels), **options)
    return Problem(case, exactly, known)


def confusion_text(rng: Rng) -> Problem:
    labels = labels_for(*_table(rng))

    def known(ours: Any, theirs: Any) -> str | None:
        """Only if each number that differs is a statistic that lies midway between the two."""
        words = [" ".join(side.values).split() for side in (ours, theirs)]
        if len(words[0]) != len(words[1]) or words[0] == words[1]:
            return None
        differing = [pair for pair in zip(*words, strict=True) if pair[0] != pair[1]]
        midpoints = pd.DataFrame(differing).apply(pd.to_numeric, errors="coerce").mean(axis=1, skipna=False)
        result = bdt.confusion_matrix(**labels)
        statistics = np.append(result.overall, result.by_class)
        are_halves = all(np.isclose(statistics, midpoint, rtol=1e-13, atol=0).any() for midpoint in midpoints)
        return "a printed statistic at an exact half" if are_halves else None

    return Problem(confusion_print_case("confusion", labels), known_difference=known)


def roc(rng: Rng) -> Problem:
    sizes = rng.integers(1, pick(rng, 4, 15, 80), 2) + sometimes(rng, 0.8)
    codes = rng.permutation(np.repeat([0, 1], sizes))
    scores = rng.normal(size=len(codes)) + codes * pick(rng, 0, 1, 1, -1, 3, 20)
    # Posteriors crowd against 0 and 1, where neighbours are a few doubles apart.
    posteriors = 1 / (1 + np.exp(-scores * pick(rng, 1, 12)))
    scores = pick(rng, awkward_units(rng, scores[:, None])[:, 0], scores.round(), posteriors)
    if sometimes(rng, 0.1):
        scores[rng.integers(len(scores))] = np.nan
    labels = np.array(["no", "yes"])[codes]
    response = pick(rng, labels, codes, codes == 1, pd.Categorical(labels, ["yes", "no"]))
    return Problem(
        roc_case("roc", response, scores), refusals=[("No (case|control) observation", "two classes")]
    )
