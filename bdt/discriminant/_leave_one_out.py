"""Hold what the closed forms for leave-one-out share.

Leaving out a row with residual r takes n/(n-1) · r r' from its class's scatter, and the Sherman-Morrison
formula gives the new distances. Where the row holds nearly all of the scatter in some direction (its leverage
is near 1), that subtraction leaves only rounding, so those rows are refitted.
"""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from bdt._data import Floats, Integers, Mask, Moments, Sample, class_moments, map_in_order, recode
from bdt.discriminant._prediction import Prediction, decide_by_rows
from bdt.formula import checked_summary
from bdt.r import RRandom

MOST_LEVERAGE = 0.99


class CompleteRows:
    """These are the complete rows of a sample, with codes that count only the classes that have rows."""

    def __init__(self, sample: Sample) -> None:
        self.summary = checked_summary(sample.summary())
        sample = sample.complete()
        self.table = sample.table
        self.codes = recode(sample.codes, sample.levels.labels, self.summary.labels)
        self._members: list[Integers] = list(sample.members.values())
        self._origins = np.array([moments.origin for moments in self.summary.moments])
        self._offsets = np.array([moments.offset for moments in self.summary.moments])

    def decide(
        self,
        closed_form: Callable[[slice], tuple[Floats, Mask]],
        refitted: Callable[[int], Floats],
        rng: RRandom | None,
    ) -> Prediction:
        """Classify every row.

        `closed_form` gives a block's log scores, and which rows must be `refitted` instead.
        """

        def log_scores(block: slice) -> Floats:
            scores, unsound = closed_form(block)
            rows = np.flatnonzero(unsound)
            for row, column in zip(rows, map_in_order(refitted, (block.start + rows).tolist()), strict=True):
                scores[:, row] = column
            return scores

        labels = self.summary.labels
        return Prediction(
            *decide_by_rows(self.table, log_scores, labels, self.summary.levels, rng), None, labels
        )

    def residuals(self, block: slice) -> Floats:
        residuals: Floats = self.table.rows(block) - self._origins.take(self.codes[block], axis=0)
        residuals -= self._offsets.take(self.codes[block], axis=0)
        return residuals

    def deviations(self, moments: Sequence[Moments], about: Moments | None = None) -> Floats:
        """Return the classes' means less that of one, to more digits than the means themselves have."""
        about = about or moments[0]
        return np.array(
            [(moment.origin - about.origin) + (moment.offset - about.offset) for moment in moments]
        )

    def moments_without(self, row: int) -> Moments:
        members = self._members[self.codes[row]]
        return class_moments(self.table, [members[members != row]])[0]

    def contrasts_without(self, row: int) -> tuple[Floats, Floats]:
        """Return a root of the other rows' pooled scatter, and the row less each class's mean.

        The root has n - 1 - K rows.
        """
        own, point = self.codes[row], self.table.rows(slice(row, row + 1))
        others = self.table.rows(self._members[own][self._members[own] != row]) - point
        offsets = point - self._origins - self._offsets
        offsets[own] = -others.mean(axis=0)
        parts = [_contrasts(others) if k == own else part for k, part in enumerate(self._class_contrasts)]
        return np.vstack(parts), offsets

    @cached_property
    def _class_contrasts(self) -> list[Floats]:
        pairs = zip(self._members, self._origins, strict=True)
        return [_contrasts(self.table.rows(members) - origin) for members, origin in pairs]


def _contrasts(rows: Floats) -> Floats:
    """Return n - 1 rows with the scatter of these n.

    A Householder reflection puts their mean in the first.
    """
    centred = rows - rows.mean(axis=0)
    return np.asarray(centred[1:] - centred[0] / (1 + np.sqrt(len(rows))))
