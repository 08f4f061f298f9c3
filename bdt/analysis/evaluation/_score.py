"""Score the decisions on held-out rows, under the user's priors and costs, and compare that with chance.

Held-out rows are not independent trials. Those of one group go right or wrong together. And in
cross-validation each row helps to decide the others' fate, which near chance doubles the variance. So the
tests count fewer rows than there are.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtr, stdtr

from bdt._data import MISSING, Floats, Integers, Mask
from bdt.evaluation import chance_of_at_least


def best_guess(codes: Integers, prior: Floats | None, loss: Floats | None) -> int:
    """Return the class that it is best to say every time. A tie goes to the larger, then the earlier."""
    _, firsts, counts = np.unique(codes, return_index=True, return_counts=True)
    weights = counts / len(codes) if prior is None else prior
    risks = weights.sum() - weights if loss is None else loss @ weights
    return int(np.lexsort((firsts, -counts, risks > risks.min() * (1 + 1e-9)))[0])


@dataclass(frozen=True)
class Score:
    """These are some rows' true classes and the decisions on them, as positions in `labels`.

    A row with no decision counts as the worst error.
    """

    labels: list[str]
    truth: Integers
    decided: Integers
    prior: Floats | None  # if the user gave one
    loss: Floats | None
    guess: int  # chosen from the training rows
    groups: Integers | None
    is_refitted: bool  # and not judged on a test file
    features: int = 0  # that the fits could draw on
    serial_effect: float = 1.0  # how many neighbouring rows are worth one

    def of_rows(self, rows: Mask) -> "Score":
        if rows.all():
            return self
        groups = None if self.groups is None else self.groups[rows]
        return replace(self, truth=self.truth[rows], decided=self.decided[rows], groups=groups)

    @cached_property
    def confusion(self) -> Integers:
        """These are the counts by true class (rows) and decision (columns), with a last column for none."""
        width = len(self.labels) + 1
        cells = self.truth * width + np.where(self.decided == MISSING, width - 1, self.decided)
        return np.bincount(cells, minlength=(width - 1) * width).reshape(-1, width)

    @cached_property
    def counts(self) -> Integers:
        return np.asarray(self.confusion.sum(axis=1))

    @property
    def hits(self) -> Integers:
        return np.diag(self.confusion)

    @property
    def correct(self) -> int:
        return int(self.hits.sum())

    @property
    def accuracy(self) -> float:
        return self.correct / len(self.truth)

    @property
    def is_plain(self) -> bool:
        return self.prior is None and self.loss is None

    @cached_property
    def risk(self) -> float:
        """This is the expected cost of a row. With no costs, it is the chance of an error."""
        return float(self.risks(self.truth[None], self.decided[None])[0])

    def risks(self, truths: Integers, decided: Integers) -> Floats:
        """Return the risk of each of B other labellings and their decisions, which have the shape (B, n)."""
        costs, classes = self._loss[decided, truths], len(self.labels)
        if self.prior is None:
            return np.asarray(costs.mean(axis=1))
        cells = (truths + classes * np.arange(len(truths))[:, None]).ravel()
        counts, totals = (
            np.bincount(cells, weights, classes * len(truths)).reshape(-1, classes)
            for weights in (None, costs.ravel())
        )
        return np.asarray((totals / np.maximum(counts, 1)) @ self.prior / ((counts > 0) @ self.prior))

    @cached_property
    def baseline(self) -> "Score":
        return replace(self, decided=np.full(len(self.truth), self.guess))

    @property
    def beats_guessing(self) -> bool:
        return self.risk < self.baseline.risk * (1 - 1e-9)

    @property
    def measure(self) -> str:
        if self.loss is not None:
            return "cost per row"
        return "accuracy" if self.prior is None else "accuracy under the priors"

    @property
    def text(self) -> str:
        """This is the value of `measure`, as a report spells it."""
        return f"{1 - self.risk:.1%}" if self.loss is None else f"{self.risk:#.3g}".rstrip(".")

    @property
    def gain(self) -> float:
        """This is how much less the risk is than that of guessing."""
        return self.baseline.risk - self.risk

    @cached_property
    def accuracy_by_chance(self) -> float:
        """This is the accuracy that these decisions would have if they were dealt at random."""
        return float(self.confusion[:, :-1].sum(axis=0) @ self.counts / len(self.truth) ** 2)

    @property
    def degrees_of_freedom(self) -> float:
        """This is one less than the number of independent units."""
        units = len(self.truth) if self.groups is None else len(np.unique(self.groups))
        return max(1.0, min(units, len(self.truth) / self.serial_effect) - 1)

    def design_effect(self, residuals: Floats, variance: float) -> float:
        """Return how many times more the sum of these residuals varies than if the rows were independent.

        So that a few groups cannot look alike by luck, one more is imagined, whose rows have this
        `variance`. They go right or wrong together as far as groups hold only one class.
        """
        if self.groups is None:
            return self.serial_effect
        _, firsts, groups = np.unique(self.groups, return_index=True, return_inverse=True)
        sizes, sums = np.bincount(groups), np.bincount(groups, residuals)
        is_pure = np.bincount(groups, self.truth != self.truth[firsts][groups]) == 0
        size = sizes @ sizes / sizes.sum()
        imagined = size * variance * (1 + is_pure.mean() * (size - 1))
        between = sums @ sums * len(sums) / max(len(sums) - 1, 1)
        effect = float((between + imagined) / (residuals @ residuals + size * variance))
        return max(effect, self.serial_effect) if self.serial_effect > 1 else effect

    @cached_property
    def approximate_p(self) -> float:
        """This is the chance of so low a risk if the decisions had nothing to do with the classes.

        Dealing these decisions at random gives a known mean and variance (Hoeffding, 1951).
        """
        n, said, true = len(self.truth), self.confusion.sum(axis=0), self.counts
        costs = self._loss * self._shares_by_class
        mean = said @ costs @ true / n
        costs = costs - said @ costs / n
        costs -= (costs @ true / n)[:, None]
        if (variance := said @ costs**2 @ true / (n - 1)) <= 1e-24 * mean**2:
            return 1.0
        own = costs[self.decided, self.truth]
        variance *= (1 + self.is_refitted) * max(1, self.design_effect(own - own.mean(), variance / n))
        return float(stdtr(self.degrees_of_freedom, (self.risk - mean) / np.sqrt(variance)))

    def p_against(self, other: "Score") -> float:
        """Return the two-sided p-value for the gap to another model's risk on the same rows.

        For plain accuracy with no groups, this is McNemar's exact test.
        """
        gaps = self._loss[self.decided, self.truth] - self._loss[other.decided, self.truth]
        if self.is_plain and self.groups is None:
            wins, losses = int((gaps < 0).sum()), int((gaps > 0).sum())
            return min(1.0, 2 * chance_of_at_least(max(wins, losses), wins + losses, 0.5))
        gaps *= self._shares_by_class[self.truth]
        gaps = gaps if self.groups is None else np.bincount(self.groups, gaps).astype(float)
        # As in McNemar's test, the gaps' variance is taken about zero, so it cannot vanish by luck.
        return float(2 * ndtr(-abs(gaps.sum()) / np.linalg.norm(gaps))) if gaps.any() else 1.0

    @cached_property
    def _loss(self) -> Floats:
        loss = 1 - np.eye(len(self.labels)) if self.loss is None else self.loss
        return np.vstack([loss, loss.max(axis=0)])

    @property
    def _shares_by_class(self) -> Floats:
        """This is what one row of each class counts for."""
        weights = self.counts if self.prior is None else self.prior * (self.counts > 0)
        return np.asarray(weights / weights.sum() / np.maximum(self.counts, 1))
