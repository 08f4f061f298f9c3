"""Check every example and problem against R code that takes another route."""

from typing import Any

import numpy as np

from bdt import Boundary
from bdt.parity.judge import Standard
from bdt.theory import Floats
from r_reference.case import Case
from r_reference.cases.data import normals
from reproduce.theory_article.examples import FIGURES, PROBLEM_1, Example

_BY_QUADRATURE = Standard(9, "R's side is adaptive quadrature, asked for 11 digits on each of many pieces.")
_CLASSES = "gaussian_classes(means, covariance, priors)"
_REACH = 10


def cases() -> list[Case]:
    groups = FIGURES | {
        f"problem-1-{reading.replace(' ', '-')}": example for reading, example in PROBLEM_1.items()
    }
    return [
        case
        for name, examples in groups.items()
        for panel, example in enumerate(examples, 1)
        for case in _example_cases(f"theory-article/{name}/{panel}", example)
    ]


def _example_cases(name: str, example: Example) -> list[Case]:
    parameters = {"means": example.means, "covariance": example.covariance, "priors": example.priors}
    dimension = np.shape(example.means)[1]
    points = 1.5 * normals(1, 6, dimension)
    # Lines to cut the boundary with. In one dimension, positions along the line are the roots themselves.
    starts, direction = (
        (np.zeros((1, 1)), [1.0]) if dimension == 1 else (points[:4] / 3, [0.9, -0.4, 0.8][:dimension])
    )

    def decisions(points: Floats, starts: Floats, direction: list[float], **_: Any) -> dict[str, Any]:
        rule = example.rule
        return {
            "discriminants": rule.discriminants(points),
            "posteriors": rule.posterior(points),
            "crossings": np.concatenate(
                [_crossings(rule.boundary(), start, np.array(direction)) for start in starts]
            ),
            "bhattacharyya": rule.bhattacharyya_bound(),
            "chernoff": rule.chernoff_bound(),
        }

    lines = {"points": points, "starts": starts, "direction": direction}
    return [
        Case(
            f"{name}/decisions",
            f"decisions({_CLASSES}, points, starts, direction)",
            decisions,
            parameters | lines,
        ),
        Case(
            f"{name}/bayes-error",
            f"bayes_error({_CLASSES})",
            lambda **_: example.rule.bayes_error(),
            parameters,
            _BY_QUADRATURE,
        ),
    ]


def _crossings(boundary: Boundary, start: Floats, direction: Floats) -> Floats:
    """Find each t within reach for which start + t · direction is on the boundary."""
    if len(start) == 1:
        return boundary.roots()
    quadratic, linear = boundary.quadratic, boundary.linear
    at_start = start @ quadratic @ start + linear @ start + boundary.constant
    roots = np.roots(
        [direction @ quadratic @ direction, (2 * start @ quadratic + linear) @ direction, at_start]
    )
    return np.sort(roots[np.isreal(roots) & (np.abs(roots) < _REACH)].real)
