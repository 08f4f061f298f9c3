"""The plots are checked through what they draw, not through pixels."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import bdt
from bdt import GaussianRule, plots
from r_reference.cases.data import IRIS_X, SPECIES
from tests.helpers import assert_digits


@pytest.fixture
def ax():
    return Figure(layout="constrained").add_subplot()


def test_densities_marks_the_roots_and_draws_prior_times_density(ax):
    assert plots.densities(GaussianRule([0, 1], [1, 2], [0.6, 0.4]), ax, lims=(-9, 11)) is ax
    first, second, *cuts = ax.lines
    assert [line.get_xdata()[0] for line in cuts] == pytest.approx([-3.23789070188, 1.23789070188])
    areas = [np.trapezoid(line.get_ydata(), line.get_xdata()) for line in (first, second)]
    assert areas == pytest.approx([0.6, 0.4], abs=1e-4)


def test_densities_leaves_out_a_root_where_a_third_class_wins():
    cuts = plots.densities(GaussianRule([0, 2, 4], 1)).lines[3:]
    assert [line.get_xdata()[0] for line in cuts] == [1, 3]


def test_regions_draws_where_the_best_two_classes_tie(ax):
    rule = GaussianRule([[0, 0], [3, 0], [1, 2]], [np.eye(2), [[2, 1], [1, 1]], np.diag([0.5, 3])])
    assert plots.regions(rule, ax) is ax
    lines = [path.vertices for each in ax.collections if not each.filled for path in each.get_paths()]
    best_two = np.sort(rule.posterior(np.vstack(lines)))[:, -2:]
    assert np.diff(best_two).max() < 0.03
    ring = ax.lines[4].get_xydata() - rule.means[1]
    assert_digits(np.einsum("ni,ij,nj->n", ring, np.linalg.inv(rule.covariances[1]), ring), [4] * len(ring))


def test_surface_draws_a_sphere_where_there_is_one(monkeypatch):
    drawn, collection = [], plots._surface.Poly3DCollection
    monkeypatch.setattr(
        plots._surface,
        "Poly3DCollection",
        lambda faces, **style: drawn.append(faces) or collection(faces, **style),
    )
    plots.surface(GaussianRule(np.zeros((2, 3)), [np.eye(3), 2 * np.eye(3)])).figure.draw_without_rendering()
    (triangles,), radius = drawn, np.sqrt(6 * np.log(2))
    area = np.linalg.norm(np.cross(*np.diff(triangles, axis=1).swapaxes(0, 1)), axis=1).sum() / 2
    assert np.linalg.norm(triangles, axis=2) == pytest.approx(radius, rel=0.02)
    assert area == pytest.approx(4 * np.pi * radius**2, rel=0.03)


def test_scores_draws_every_row_on_the_axes(ax):
    fit = bdt.lda(IRIS_X, SPECIES)
    plots.scores(fit, IRIS_X, SPECIES, ax)
    assert_digits(np.vstack([line.get_xydata() for line in ax.lines]), fit.predict(IRIS_X).scores)
    assert ax.get_xlabel() == "LD1 (99.1% of trace)"


def test_scores_on_one_axis_are_histograms(ax):
    plots.scores(bdt.lda(IRIS_X[50:], SPECIES[50:]), IRIS_X[50:], SPECIES[50:], ax)
    assert (len(ax.patches), ax.get_ylabel()) == (2, "rows")


def test_pairs_rings_the_errors_that_mass_makes(iris):
    figure = plots.pairs(iris.iloc[50:, :4], iris["Species"][50:]).figure
    _, *panels, key = figure.axes
    errors = [25, 6, 6, 7, 5, 6]
    assert [panel.get_title() for panel in panels] == [
        f"apparent error {count / 100:.3f}" for count in errors
    ]
    assert [len(panel.lines[-1].get_xdata()) for panel in panels] == errors
    figure.draw_without_rendering()
    legend = key.get_legend().get_window_extent()
    assert panels[-1].bbox.x1 < legend.x0 < legend.x1 <= figure.bbox.x1


def test_a_pair_that_cannot_be_fitted_says_why():
    panel = plots.pairs(IRIS_X[:, [0, 0]], SPECIES, method="qda").figure.axes[1]
    assert "combination" in panel.get_title()


def test_labels_are_never_mathematics(ax):
    names = ["_hidden", r"$\nonsense{$"]
    plots.regions(
        GaussianRule(pd.DataFrame(np.eye(2), names, names[::-1]), 1), ax
    ).figure.draw_without_rendering()
    assert [text.get_text() for text in ax.get_legend().get_texts()] == names
    assert ax.get_xlabel() == names[1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda ax: plots.regions(GaussianRule([0, 1], 1), ax), r"densities\(\) for 1-D"),
        (lambda ax: plots.regions(bdt.lda(IRIS_X, SPECIES), ax), "pass fit.rule"),
        (lambda ax: plots.densities(GaussianRule([0, 1], 1), ax, lims=[1, 0]), "`lims`"),
        (lambda ax: plots.surface(GaussianRule(np.eye(3), 1), ax), "three-dimensional"),
        (lambda ax: plots.scores(bdt.qda(IRIS_X, SPECIES), IRIS_X, SPECIES, ax), "result of lda"),
        (lambda ax: plots.pairs(IRIS_X, SPECIES, "qda"), "`ax` must be"),
        (lambda ax: plots.pairs(IRIS_X, SPECIES, ax, prior=[1]), "one value for each class"),
        (lambda ax: plots.pairs(IRIS_X[:, 0], SPECIES, ax), "from 2 to 8 variables"),
    ],
)
def test_bad_calls(call, message, ax):
    with pytest.raises(bdt.BdtError, match=message):
        call(ax)
