"""How well decisions on held-out rows did, under the user's priors and costs, and how sure that is.

Held-out rows are not independent trials. Those of one group go right or wrong together. And in
cross-validation each row helps to decide the others' fate, which near chance doubles the variance, though it
hardly matters when errors are few. So tests and intervals count fewer rows than there are.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtr, stdtr

from bdt._data import MISSING, Floats, Integers, Mask
from bdt.evaluation import chance_of_at_least, exact_interval

_NORMAL_975 = 1.959963984540054


def best_guess(codes: Integers, prior: Floats | None, loss: Floats | None) -> int:
    """The class to say every time, for want of any variable. A tie goes to the larger, then the earlier."""
    _, firsts, counts = np.unique(codes, return_index=True, return_counts=True)
    weights = counts / len(codes) if prior is None else prior
    risks = weights.sum() - weights if loss is None else loss @ weights
    return int(np.lexsort((firsts, -counts, risks > risks.min() * (1 + 1e-9)))[0])


@dataclass(frozen=True)
class Score:
    """Classes are positions in `labels`. A row with no decision counts as the worst error."""

    labels: list[str]
    truth: Integers
    decided: Integers
    prior: Floats | None  # if the user gave one
    loss: Floats | None
    guess: int  # chosen from the training rows
    groups: Integers | None
    is_refitted: bool  # and not judged on a test file

    def of_rows(self, rows: Mask) -> "Score":
        groups = None if self.groups is None else self.groups[rows]
        return (
            self
            if rows.all()
            else replace(self, truth=self.truth[rows], decided=self.decided[rows], groups=groups)
        )

    @cached_property
    def confusion(self) -> Integers:
        """Counts by true class (rows) and decision (columns), with a last column for no decision."""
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
        """The expected cost of a row; with no costs, the chance of an error."""
        return float(self.risks(self.truth[None], self.decided[None])[0])

    def risks(self, truths: Integers, decided: Integers) -> Floats:
        """The same for other labellings and decisions, of shape (B, n)."""
        costs, classes = self._loss[decided, truths], len(self.labels)
        if self.prior is None:
            return np.asarray(costs.mean(axis=1))
        cells = (truths + classes * np.arange(len(truths))[:, None]).ravel()
        counts, totals = (
            np.bincount(cells, each, classes * len(truths)).reshape(-1, classes)
            for each in (None, costs.ravel())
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
        return (
            "accuracy"
            if self.is_plain
            else "accuracy under the priors"
            if self.loss is None
            else "cost per row"
        )

    @property
    def text(self) -> str:
        """The value of `measure`."""
        return f"{1 - self.risk:.1%}" if self.loss is None else f"{self.risk:#.3g}".rstrip(".")

    @cached_property
    def interval(self) -> tuple[float, float]:
        """For the accuracy. A fit that does worse than chance when held out does no worse on new rows."""
        rows = self._independent_rows(slice(None)) / self._inflation
        floor = self._by_chance if self.is_refitted else 0
        return exact_interval(self.accuracy * rows, rows)[0], exact_interval(
            max(self.accuracy, floor) * rows, rows
        )[1]

    def class_interval(self, code: int) -> tuple[float, float]:
        """For the share of one class that is found."""
        if not self.counts[code]:
            return np.nan, np.nan
        rows = self._independent_rows_of(code) / self._inflation
        return exact_interval(self.hits[code] / self.counts[code] * rows, rows)

    def auc_interval(self, auc: float) -> tuple[float, float]:
        """Newcombe's (2006) score interval, which holds for a rare class and at an area of 1."""
        first, second = (self._independent_rows_of(code) for code in (0, 1))
        area, shared = np.linspace(0, 1, 10_001), (first + second) / 2 - 1
        variances = (
            area
            * (1 - area)
            * (1 + shared * ((1 - area) / (2 - area) + area / (1 + area)))
            / (first * second)
        )
        # A held-out row pushes its own fit against itself, so pooled posteriors understate the area.
        below, above, highest = (2, 4, max(auc, 0.5)) if self.is_refitted else (1, 1, auc)
        down, up = (_NORMAL_975 * np.sqrt(factor * variances) + 1e-4 for factor in (below, above))
        return float(area[area + down >= auc][0]), float(area[area - up <= highest][-1])

    @property
    def approximate_p(self) -> float:
        """The chance of such a gain if the decisions had nothing to do with the classes.

        Dealing these decisions at random gives a known mean and variance (Hoeffding, 1951).
        """
        n, said, true = len(self.truth), self.confusion.sum(axis=0), self.counts
        costs = self._loss * self._shares_by_class
        mean = said @ costs @ true / n
        costs = costs - said @ costs / n
        variance = said @ (costs - (costs @ true / n)[:, None]) ** 2 @ true / (n - 1)
        variance *= (1 + self.is_refitted) * n / self._independent_rows(slice(None))
        z = (
            (self.risk - min(mean, self.baseline.risk)) / np.sqrt(variance)
            if variance > 1e-24 * mean**2
            else np.inf
        )
        return float(ndtr(z) if self.groups is None else stdtr(len(np.unique(self.groups)) - 1, z))

    def p_against(self, other: "Score") -> float:
        """Two-sided, on the same rows; for plain accuracy and no groups, McNemar's exact test."""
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
        """What one row of each class counts for."""
        weights = self.counts if self.prior is None else self.prior * (self.counts > 0)
        return np.asarray(weights / weights.sum() / np.maximum(self.counts, 1))

    @cached_property
    def _by_chance(self) -> float:
        """The accuracy of these decisions, dealt at random."""
        return float(self.confusion[:, :-1].sum(axis=0) @ self.counts / len(self.truth) ** 2)

    @property
    def _inflation(self) -> float:
        """From 1 with no errors, to 2 with half as many as chance would give."""
        return 1 + self.is_refitted * min(1, 2 * (1 - self.accuracy) / max(1 - self._by_chance, 1e-9))

    def _independent_rows_of(self, code: int) -> float:
        return float(self.counts[code]) if self.groups is None else self._independent_rows(self.truth == code)

    def _independent_rows(self, rows: Mask | slice) -> float:
        """How many these rows are worth: from their number, down to that of their groups.

        The groups' spread in accuracy is judged as if one more were wholly right and one wholly wrong, so
        that a few groups cannot look alike by luck.
        """
        if self.groups is None:
            return len(self.truth[rows])
        sizes, hits = (
            np.bincount(self.groups[rows], each) for each in (None, (self.decided == self.truth)[rows])
        )
        worth = sizes.sum() ** 2 / (sizes @ sizes)  # Kish's number of groups
        typical = sizes.sum() / worth
        all_sizes, all_hits = np.append(sizes, [typical, typical]), np.append(hits, [0, typical])
        rate = all_hits.sum() / all_sizes.sum()
        spread = np.square(all_hits - rate * all_sizes).sum() / (all_sizes @ all_sizes)
        return float(np.clip(worth * rate * (1 - rate) / spread, worth, sizes.sum()))
