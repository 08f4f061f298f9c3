"""The plots are checked through what they draw, not through pixels."""

import numpy as np
import pandas as pd
import pytest
from matplotlib import font_manager
from matplotlib.figure import Figure

import bdt
from bdt import GaussianRule, plots
from bdt.discriminant import model_named
from bdt.formula import read_formula_sample
from r_reference.cases.data import IRIS_X, SPECIES
from tests.helpers import assert_digits, in_r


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
    lines = [
        path.vertices
        for collection in ax.collections
        if not collection.filled
        for path in collection.get_paths()
    ]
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
    assert_digits(np.vstack([line.get_xydata() for line in ax.lines[:3]]), fit.predict(IRIS_X).scores)
    centroids = np.vstack([line.get_xydata() for line in ax.lines[4::2]])
    assert_digits(np.abs(centroids), np.abs(in_r("inference/coefficients/iris", "centroids")))
    assert ax.get_xlabel() == "LD1 (99.1% of trace)"


def test_on_one_axis_a_small_class_shows_and_so_does_the_cutoff(ax):
    fit = bdt.lda(IRIS_X[50:110], SPECIES[50:110])
    plots.scores(fit, ax=ax)
    areas = [np.diff(patch.get_data().edges) @ patch.get_data().values for patch in ax.patches]
    assert areas == pytest.approx([1] * 4)
    first, second = fit.predict(fit.means).scores[:, 0]
    cutoff = (first + second) / 2 + np.log(5) / (second - first)
    assert ax.lines[0].get_xdata()[0] == pytest.approx(cutoff, abs=0.01)


def test_one_dimension_gives_a_panel_for_each_class(iris):
    _, *panels = plots.scores(bdt.lda("Species ~ .", data=iris), dimen=1).figure.axes
    assert [panel.get_title("left") for panel in panels] == [f"group {name}" for name in np.unique(SPECIES)]


def test_twelve_classes_have_twelve_colours():
    assert len(set(map(plots.style.colour, range(12)))) == 12


@pytest.mark.parametrize("method", ["qda", "naiveBayes", "sda"])
def test_pairs_takes_a_formula_and_any_model(method, iris):
    formula = "Species ~ Sepal.Length + log(Sepal.Width)"
    panel = plots.pairs(formula, data=iris, method=method).figure.axes[1]
    wrong = (
        model_named(method).fit(read_formula_sample(formula, iris), None).predict().labels != iris["Species"]
    )
    assert panel.get_ylabel() == "log(Sepal.Width)"
    assert panel.get_title() == f"apparent error {wrong.mean():.3f}"


def test_a_label_gets_a_font_that_has_its_letters(monkeypatch):
    stix = font_manager.findfont("STIXGeneral")
    monkeypatch.setattr(plots.style, "_installed_fonts", lambda: [stix])
    assert (
        plots.style.text_options("\N{MATHEMATICAL BOLD FRAKTUR CAPITAL A}")["fontfamily"][-1] == "STIXGeneral"
    )
    assert "fontfamily" not in plots.style.text_options("é")


def test_pairs_crosses_the_errors_that_mass_makes(iris):
    figure = plots.pairs(iris.iloc[50:, :4], iris["Species"][50:]).figure
    _, *panels, key = figure.axes
    errors = [25, 6, 6, 7, 5, 6]
    assert [panel.get_title() for panel in panels] == [
        f"apparent error {count / 100:.3f}" for count in errors
    ]
    assert [
        sum(len(line.get_xdata()) for line in panel.lines if line.get_marker() == "x") for panel in panels
    ] == errors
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
        (lambda ax: plots.pairs(IRIS_X[:, 0], SPECIES, ax), "from 2 to 13 variables"),
        (lambda ax: plots.ldahist(IRIS_X, SPECIES, ax), "take one column"),
        (lambda ax: plots.ldahist(IRIS_X[:, 0], SPECIES, ax, h=0), "above zero"),
        (lambda ax: plots.ldahist(IRIS_X[:, 0], SPECIES, ax, breaks=[5, 6]), "cover the data"),
    ],
)
def test_bad_calls(call, message, ax):
    with pytest.raises(bdt.BdtError, match=message):
        call(ax)


def test_the_lines_follow_the_loss():
    ax = plots.densities(bdt.GaussianRule([0, 2], 1), loss=[[0, 10], [1, 0]])
    assert ax.lines[-1].get_xdata()[0] == pytest.approx(1 - np.log(10) / 2)
    rule, loss = bdt.GaussianRule([[0, 0], [2, 0], [0, 2]], 1), np.array([[0, 4, 1], [1, 0, 9], [2, 1, 0]])
    lines = [collection for collection in plots.regions(rule, loss=loss).collections if not collection.filled]
    points = np.vstack([contour.get_paths()[0].vertices for contour in lines])
    risks = np.sort(rule.posterior(points) @ loss.T)
    assert np.median(risks[:, 1] - risks[:, 0]) < 1e-3


def test_an_exact_roc_curve_lies_over_one_from_data():
    curve = bdt.roc([0, 0, 1, 1], [1, 3, 2, 4])
    ax = plots.roc(bdt.GaussianRule([0, 2], 1).roc(), plots.roc(curve, label="_mine $x$"))
    assert ax.lines[1].get_ydata().tolist() == curve.sensitivities.tolist()
    assert [text.get_text() for text in ax.get_legend().get_texts()] == [
        " _mine $x$, area 0.750",
        " exact, area 0.921",
    ]


def test_arrows_are_the_standardized_coefficients(iris):
    fit = bdt.lda("Species ~ .", data=iris)
    tips = {text.get_text(): text.xy for text in plots.scores(fit, arrows=True).texts}
    ratios = np.array([tips[name] for name in fit.variables]) / fit.summary().standardized.to_numpy()
    assert np.ptp(np.abs(ratios)) < 1e-9


def test_densities_and_quantiles(iris):
    panel = plots.ldahist(iris["Sepal.Length"], iris["Species"], type="density").figure.axes[1]
    assert panel.lines[0].get_ydata().tolist() == bdt.density(iris["Sepal.Length"][:50], "SJ").y.tolist()
    x, y = plots.chisq_qq(iris.iloc[:50, :4]).lines[1].get_data()
    assert (x[0], y.sum()) == pytest.approx((0.2971095, 49 * 4))  # R's qchisq(0.01, 4)


def test_the_histograms_legend_has_their_colours(iris):
    ax = plots.scores(bdt.lda("Species ~ Petal.Length", data=iris))
    assert [patch.get_facecolor() for patch in ax.get_legend().get_patches()] == [
        patch.get_facecolor() for patch in ax.patches[::2]
    ]


@pytest.mark.filterwarnings("ignore::bdt.BdtWarning")
def test_a_class_keeps_its_style_when_another_has_no_rows(iris):
    def legend(rows):
        figure = bdt.plots.pairs(rows.iloc[:, :2], rows["Species"]).figure
        handles = figure.axes[-1].get_legend().legend_handles
        return [(handle.get_color(), handle.get_marker()) for handle in handles]

    assert legend(iris[50:]) == legend(iris)[1:]


def test_the_names_of_centroids_do_not_overprint():
    rng, codes = np.random.default_rng(1), np.repeat(range(15), 20)
    fit = bdt.lda(
        rng.normal(size=(300, 3)) + 9 * (codes[:, None] == 0), [f"class {code:02}" for code in codes]
    )
    axes = bdt.plots.scores(fit)
    axes.figure.canvas.draw()
    boxes = [text.get_window_extent() for text in axes.texts]
    assert len(boxes) > 3
    assert max(box.count_overlaps(boxes) for box in boxes) == 1
