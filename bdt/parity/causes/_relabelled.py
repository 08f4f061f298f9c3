"""Causes that lie in what things are called."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bdt._errors import listed
from bdt.parity.causes._evidence import Difference, Explanation
from bdt.parity.judge import BEYOND_CHANCE, Cause, evidence, item_of, part_agreement, shown
from bdt.parity.values import spelt

_ROWS_IN_A_GROUP = 3


def labels(difference: Difference) -> Explanation | None:
    """The same groups under other labels."""
    ours, theirs = difference.ours, difference.theirs
    are_labels = all(each.is_text or each.is_whole for each in (ours, theirs))
    if not (are_labels and ours.values.shape == theirs.values.shape and theirs.values.ndim == 1):
        return None
    # Each side's groups are numbered as they first appear, so the same groups give the same numbers.
    (found, _), (expected, groups) = pd.factorize(ours.values), pd.factorize(theirs.values)
    is_telling = 1 < len(groups) <= len(expected) / _ROWS_IN_A_GROUP
    if not (is_telling and np.array_equal(found, expected)) or np.array_equal(ours.values, theirs.values):
        return None
    firsts = [int(np.argmax(expected == code)) for code in range(min(len(groups), 4))]
    pairs = ", ".join(f"{shown(item_of(ours, at))} for {shown(item_of(theirs, at))}" for at in firsts)
    return Explanation(
        Cause.LABELS, f"It has R's groups under other labels: {pairs}{', …' if len(groups) > 4 else '.'}"
    )


def names(difference: Difference) -> Explanation | None:
    """R's values in R's order, under names that R does not use."""
    ours, theirs = difference.ours, difference.theirs
    if ours.values.shape != theirs.values.shape or evidence(theirs, difference.digits) < BEYOND_CHANCE:
        return None
    for found, expected in zip(ours.names, theirs.names, strict=True):
        if found is None or expected is None or found is expected:
            continue
        changed = [pair for pair in zip(spelt(found), spelt(expected), strict=True) if pair[0] != pair[1]]
        own, other = zip(*changed, strict=True)
        # One of R's names at another of R's values is a wrong label, and no other spelling.
        if set(own).isdisjoint(other) and part_agreement(
            "", replace(ours, names=theirs.names), theirs, difference.standard
        ):
            return Explanation(
                Cause.NAMES, f"It has R's values, with the names {listed(own)} where R has {listed(other)}."
            )
    return None


def empty_text(difference: Difference) -> Explanation | None:
    ours, theirs = difference.ours, difference.theirs
    if not (ours.is_text and theirs.is_text and ours.values.shape == theirs.values.shape):
        return None
    found, expected = (np.where(each.values == "", np.array(None), each.values) for each in (ours, theirs))
    if np.array_equal(found, expected) and not np.array_equal(ours.values, theirs.values):
        return Explanation(
            Cause.EMPTY_TEXT,
            "One side has an empty text where the other has a missing value. R's read.csv keeps an empty "
            "cell "
            "as text, and pandas' read_csv does not.",
        )
    return None
