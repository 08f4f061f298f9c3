"""Define an example for each caption.

The article's captions come without data, so these parameters are ours, chosen to show what each claims.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from bdt import GaussianRule

_LABELS = ("ω₁", "ω₂")
_TILTED = [[1.6, 0.9], [0.9, 1.0]]


@dataclass(frozen=True)
class Example:
    """This holds the parameters as typed, which are the same on every machine, and their rule."""

    means: list[list[float]]
    covariance: Any
    first_prior: float = 0.5

    @property
    def priors(self) -> list[float]:
        return [self.first_prior, 1 - self.first_prior]

    @cached_property
    def rule(self) -> GaussianRule:
        return GaussianRule(self.means, self.covariance, self.priors, _LABELS)


# For each figure, the example in each of its panels.
FIGURES: dict[str, list[Example]] = {
    "case-1-plane": [Example([[0, 0], [2.4, 1.6]], 1.0, prior) for prior in (0.5, 0.8, 0.95)],
    "case-1-line": [Example([[0], [2.5]], 1.0, prior) for prior in (0.5, 0.7, 0.9)],
    "case-2-equal-priors": [Example([[0, 0], [2, 0]], _TILTED)],
    "case-2-unequal-priors": [Example([[0, 0], [2, 0]], _TILTED, prior) for prior in (0.8, 0.98)],
    "case-3-ellipse": [
        Example([[0, 0], [1.5, 0.5]], [[[0.6, 0.25], [0.25, 0.35]], [[2.5, -0.5], [-0.5, 2]]])
    ],
    "case-3-parabola": [Example([[0, 0], [0, 2.5]], [[[0.4, 0], [0, 1]], [[2.5, 0], [0, 1]]])],
    "case-3-lines": [Example([[0, 0], [2, 2]], [[[2, 0], [0, 0.5]], [[0.5, 0], [0, 2]]])],
    "case-3-hyperbola": [Example([[0, 0], [2, 0]], [[[0.4, 0], [0, 2]], [[2, 0], [0, 0.5]]])],
    "case-3-space": [
        Example(
            [[0, 0, 0], [0, 0, 3]], [[[0.5, 0, 0], [0, 0.4, 0], [0, 0, 1]], [[2, 0, 0], [0, 2, 0], [0, 0, 1]]]
        ),
        Example(
            [[0, 0, 0], [0, 0, 0.5]],
            [[[0.4, 0, 0], [0, 0.4, 0], [0, 0, 2]], [[2, 0, 0], [0, 2, 0], [0, 0, 0.7]]],
        ),
    ],
}

# The first problem writes N(1, 2) without saying what the 2 is.
PROBLEM_1: dict[str, list[Example]] = {
    reading: [Example([[0], [1]], [[[1]], [[variance]]], prior) for prior in (0.5, 0.6)]
    for reading, variance in (("variance", 2), ("standard deviation", 4))
}
