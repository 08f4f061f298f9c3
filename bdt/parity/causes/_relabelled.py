"""Find the causes that lie in what things are called."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bdt._errors import listed
from bdt.parity.causes._evidence import Difference, Explanation
from bdt.parity.judge import BEYOND_CHANCE, Cause, evidence, item_of, part_agreement, shown
from bdt.parity.values import spelt

_ROWS_IN_A_GROUP = 3
_CLUSTER = "kmeans cutree pam clara fanny Mclust dbscan hdbscan specc cmeans components membership"


def labels(difference: Difference) -> Explanation | None:
    """Find the same groups under other labels."""
    python, r = difference.python, difference.r
    are_labels = all(side.is_text or side.is_whole for side in (python, r))
    if not (are_labels and python.values.shape == r.values.shape and r.values.ndim == 1):
        return None
    # Each side's groups are numbered as they first appear, so the same groups give the same numbers.
    (found, _), (expected, groups) = pd.factorize(python.values), pd.factorize(r.values)
    is_telling = 1 < len(groups) <= len(expected) / _ROWS_IN_A_GROUP
    if not (is_telling and np.array_equal(found, expected)) or np.array_equal(python.values, r.values):
        return None
    firsts = np.unique(expected, return_index=True)[1].tolist()
    pairs = [(item_of(python, at), item_of(r, at)) for at in firsts]
    if _has_moved_a_label(pairs) and not _may_be_cluster_numbers(difference):
        return None
    text = ", ".join(f"{shown(own)} for {shown(other)}" for own, other in pairs[:4])
    return Explanation(
        Cause.LABELS, f"It has R's groups under other labels: {text}{', …' if len(pairs) > 4 else '.'}"
    )


def _has_moved_a_label(pairs: Sequence[tuple[Any, Any]]) -> bool:
    """Tell whether the port gives one of R's labels to another group than R does."""
    spellings = [[shown(value).strip("'\"").casefold() for value in pair] for pair in pairs]
    in_r = {other for _, other in spellings}
    return any(own != other and own in in_r for own, other in spellings)


def _may_be_cluster_numbers(difference: Difference) -> bool:
    """Tell whether the labels are arbitrary, as the numbers of clusters are.

    With no code to go by, only numbers that start from 0 where R's start from 1 are taken for those.
    """
    if difference.origins is not None:
        return difference.origins.calls_any(_CLUSTER)
    python, r = difference.python, difference.r
    return not (python.is_text or r.is_text) and (python.values.min(), r.values.min()) == (0, 1)


def names(difference: Difference) -> Explanation | None:
    """Find R's values in R's order, under names that R does not use."""
    python, r = difference.python, difference.r
    if python.values.shape != r.values.shape or evidence(r, difference.digits) < BEYOND_CHANCE:
        return None
    for _, python_names, r_names in difference.axes_with_other_names():
        changed = [
            pair for pair in zip(spelt(python_names), spelt(r_names), strict=True) if pair[0] != pair[1]
        ]
        own, other = zip(*changed, strict=True)
        # One of R's names at another of R's values is a wrong label, and no other spelling.
        if set(own).isdisjoint(other) and part_agreement(
            "", replace(python, names=r.names), r, difference.standard
        ):
            return Explanation(
                Cause.NAMES, f"It has R's values, with the names {listed(own)} where R has {listed(other)}."
            )
    return None


def empty_text(difference: Difference) -> Explanation | None:
    """Find an empty text on one side, where the other has a missing value."""
    python, r = difference.python, difference.r
    if not (python.is_text and r.is_text and python.values.shape == r.values.shape):
        return None
    found, expected = (np.where(side.values == "", np.array(None), side.values) for side in (python, r))
    if np.array_equal(found, expected) and not np.array_equal(python.values, r.values):
        return Explanation(
            Cause.EMPTY_TEXT,
            "One side has an empty text where the other has a missing value. R's read.csv keeps an empty "
            "cell as text, and pandas' read_csv does not.",
        )
    return None
