import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from bdt import BoundaryKind, GaussianRule
from tests.helpers import assert_digits, covariance, generators, mapped, random_rule, rotation


def against_standard(mean, variances, odds=1):
    """N(0, I) against N(mean, diag(variances)); 2(g₀ - g₁) can be read off axis by axis."""
    covariances = [np.eye(len(mean)), np.diag(variances)]
    return GaussianRule([np.zeros(len(mean)), mean], covariances, [odds / (1 + odds), 1 / (1 + odds)])


KINDS = [
    ("point", [1], [1], 1),
    ("point", [0], [4], 1 / 2),
    ("two points", [1], [2], 1),
    ("empty", [0], [4], 1 / 3),
    ("line", [1, 2], [1, 1], 3),
    ("line", [0, 0], [4, 1], 1 / 2),
    ("parallel lines", [1, 0], [4, 1], 1),
    ("crossing lines", [0, 0], [4, 1 / 4], 1),
    ("circle", [1, 2], [3, 3], 1),
    ("ellipse", [1, 2], [3, 4], 1),
    ("ellipse", [1, 2], [3, 1 + 1e-6], 1),
    ("parabola", [1, 2], [3, 1], 1),
    ("hyperbola", [1, 2], [3, 1 - 1e-6], 1),
    ("hyperbola", [0, 0], [4, 1 / 4], 1 + 1e-6),
    ("point", [0, 0], [2, 8], 1 / 4),
    ("empty", [0, 0], [2, 8], 1 / 5),
    ("empty", [0, 0], [1, 1], 2),
    ("everywhere", [0, 0], [1, 1], 1),
    ("hyperplane", [1, 0, 0], [1, 1, 1], 1),
    ("parallel hyperplanes", [0, 0, 0], [2, 1, 1], 1),
    ("crossing hyperplanes", [0, 0, 0], [2, 1 / 2, 1], 1),
    ("sphere", [1, 0, 0], [2, 2, 2], 1),
    ("ellipsoid", [1, 0, 0, 0], [2, 3, 4, 5], 1),
    ("paraboloid", [0, 0, 1], [2, 3, 1], 1),
    ("paraboloid", [0, 0, 1], [2, 1 / 3, 1], 1),
    ("hyperboloid", [0, 0, 0], [2, 2, 1 / 2], 1),
    ("cone", [0, 0, 0], [2, 2, 1 / 4], 1),
    ("cylinder", [0, 0, 0], [2, 3, 1], 1),
    ("cylinder", [0, 1, 0], [2, 1, 1], 1),
    ("flat", [0, 0, 0], [2, 8, 1], 1 / 4),
]


def test_every_kind_has_an_example():
    assert {kind for kind, *_ in KINDS} == set(BoundaryKind)


@pytest.mark.parametrize(("kind", "mean", "variances", "odds"), KINDS)
@settings(max_examples=15)
@given(rng=generators, exponent=st.floats(-5, 5))
def test_the_kind_survives_rotation_and_units(kind, mean, variances, odds, rng, exponent):
    rule, turn = against_standard(mean, variances, odds), rotation(rng, len(mean))
    assert (
        mapped(rule, 10**exponent * turn, 10**exponent * rng.normal(size=len(mean))).boundary().kind == kind
    )
    if kind not in ("circle", "sphere"):
        assert mapped(rule, 10 ** rng.uniform(-5, 5, (len(mean), 1)) * turn).boundary().kind == kind


@given(generators, st.integers(1, 5), st.integers(2, 4))
def test_the_coefficients_give_the_log_odds(rng, dimension, classes):
    rule, x = random_rule(rng, dimension, classes), rng.normal(size=(6, dimension))
    boundary, scores = rule.boundary(classes - 1, 0), rule.discriminants(x)
    left_side = np.einsum("ni,ij,nj->n", x, boundary.quadratic, x) + x @ boundary.linear + boundary.constant
    assert_digits(left_side, scores[:, -1] - scores[:, 0], 11)


@given(generators, st.integers(2, 5))
def test_points_on_a_linear_boundary_have_equal_posteriors(rng, dimension):
    rule = GaussianRule(rng.normal(size=(2, dimension)), covariance(rng, dimension), rng.dirichlet([3, 3]))
    normal, steps = rule.boundary().normal, rng.normal(size=(5, dimension))
    points = rule.boundary().x0 + steps - np.outer(steps @ normal, normal) / (normal @ normal)
    assert_digits(rule.posterior(points), np.full((5, 2), 0.5), 11)


@given(generators)
def test_roots_have_equal_posteriors(rng):
    # Near-equal variances put one root so far out that the log odds there cancel; the next two have those.
    variances = rng.uniform(0.3, 3) * rng.permutation([1, rng.uniform(1.1, 10)])
    rule = GaussianRule(rng.normal(size=2), variances)
    assert_digits(rule.posterior(rule.boundary().roots()), np.full((2, 2), 0.5), 9)


@pytest.mark.parametrize("variance", [1.001, 1.01, 1.05])
def test_the_far_root_when_the_variances_nearly_agree(variance):
    # N(0, 1) and N(1, v) cross where (v - 1) x² + 2x - 1 - v ln v = 0.
    far = (-1 - np.sqrt(1 + (variance - 1) * (1 + variance * np.log(variance)))) / (variance - 1)
    assert_digits(GaussianRule([0, 1], [1, variance]).boundary().roots()[0], far)


def test_a_root_keeps_its_digits_when_the_variances_nearly_agree():
    assert GaussianRule([0, 1], [1, 1 + 1e-9]).boundary().roots()[1] == pytest.approx(
        0.5 + 3e-9 / 8, abs=1e-15
    )


def test_the_equation():
    # 2(g₀ - g₁) = x1² / 4 + (x2 - 1)² + ln 4 - x1² - x2²
    boundary = against_standard([0, 1], [4, 1]).boundary()
    assert str(boundary) == "parabola: -0.375 x1^2 - x2 + 1.193147 = 0"
    assert boundary.equation(["a", "b"], digits=2) == "-0.38 a^2 - b + 1.2 = 0"
    # Σ⁻¹(μ₀ - μ₁) is (-1, 0), and its rounding must not show.
    assert GaussianRule([[0, 0], [2, 1]], [[2, 1], [1, 1]]).boundary().equation() == "-x1 + 1 = 0"
    # Σ⁻¹ of the second class is [[2, 1], [1, 1]], with determinant 1.
    tilted = GaussianRule([[0, 0], [0, 0]], [np.eye(2), [[1, -1], [-1, 2]]])
    assert tilted.boundary().equation() == "0.5 x1^2 + x1*x2 = 0"
