"""Solve the article's three problems, which it leaves unanswered."""

from typing import Any

import numpy as np

from bdt import GaussianRule
from r_reference.cases.data import normals
from reproduce.theory_article.examples import PROBLEM_1


def boundaries() -> list[dict[str, Any]]:
    return [
        {
            "two_is_the": reading,
            "priors": example.rule.priors,
            "roots": example.rule.boundary().roots(),
            "bayes_error": example.rule.bayes_error(),
        }
        for reading, examples in PROBLEM_1.items()
        for example in examples
    ]


def naive_bayes_parameters(n: int) -> dict[str, int]:
    """Count the free numbers in a rule fitted to 3n features. A binary feature needs only its mean."""
    x = normals(1, 10, 3 * n)
    rule = GaussianRule.from_data(x, [0, 1] * 5, covariance="diagonal")
    binary = rule.means.size + len(rule.priors) - 1
    return {"n": n, "binary": binary, "gaussian": binary + int(np.count_nonzero(rule.covariances))}


def spherical_determinant(sigma: float, dimension: int) -> dict[str, float]:
    rule = GaussianRule(np.arange(2 * dimension).reshape(2, dimension), sigma**2)
    determinant = float(np.linalg.det(rule.covariances[0]))
    return {"sigma": sigma, "d": dimension, "determinant": determinant, "formula": sigma ** (2 * dimension)}
