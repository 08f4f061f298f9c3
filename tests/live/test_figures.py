"""Figures are results of `bdt compare`, and none passes in silence. These need R."""

import base64
import re
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from tests.live.pairs import (
    DOSES,
    PYTHON_READS,
    R_READS,
    REPORT,
    compare_files,
    compare_on_doses,
    notebook,
    write,
)

R_SCATTER = "plot(d$dose, d$weight)\n"
PLT = "import matplotlib.pyplot as plt\n"
SCATTER = PLT + "plt.scatter(d.dose, d.weight)\n"
R_BY_ARM = "library(ggplot2)\nggplot(d, aes(dose, weight, colour = arm)) + geom_point()\n"


def verdicts(found):
    return [result["verdict"] for result in found.results["variables"] if result["name"].startswith("figure")]


def pictures():
    encoded = re.findall(r'base64,([^"]+)"', (REPORT / "report.html").read_text("utf-8"))
    return [np.array(Image.open(BytesIO(base64.b64decode(image))).convert("RGB")) for image in encoded]


@pytest.mark.parametrize(
    "ending",
    [
        "plt.savefig('a.png')",
        "plt.show()",
        "",
        "plt.savefig('a.pdf'); plt.savefig('b.png'); plt.show()",
        "plt.clf()",
    ],
)
def test_a_figure_counts_once_however_it_is_delivered(run, ending):
    found = compare_on_doses(run, R_SCATTER + "dev.copy(png, 'a.png'); dev.off()", SCATTER + ending)
    assert found.status == 0
    assert verdicts(found) == ["agrees"]
    assert found.results["only_in_python"] == []


def test_a_plot_after_show_starts_a_new_figure(run):
    python = SCATTER + "plt.show()\nplt.scatter(d.weight, d.dose**2)\nplt.show()"
    found = compare_on_doses(run, R_SCATTER + "plot(d$weight, d$dose^2)", python)
    assert verdicts(found) == ["agrees", "agrees"]


def test_each_cell_of_a_notebook_shows_its_own_figure(run):
    plotnine = "import plotnine as p9\np9.ggplot(d, p9.aes('dose', 'weight', color='arm')) + p9.geom_point()"
    cells = notebook(PYTHON_READS + SCATTER, "plt.hist(d.dose);", plotnine)
    write({"doses.csv": DOSES, "a.R": R_READS + R_SCATTER + "hist(d$dose)\n" + R_BY_ARM, "p.ipynb": cells})
    found = compare_files(run, "a.R", "p.ipynb")
    assert found.status == 0
    assert [result["python_cell"] for result in found.results["variables"] if result["role"] == "result"] == [
        1,
        2,
        3,
    ]


def test_the_panels_of_one_figure_may_be_separate_figures_of_the_port(run):
    python = SCATTER + "plt.figure(); plt.plot(d.weight)"
    found = compare_on_doses(run, f"par(mfrow = 1:2)\n{R_SCATTER}plot(d$weight, type = 'l')", python)
    assert found.status == 0
    assert len(found.variable("figure@3")["partners"]) == 2


def test_figures_under_each_others_titles_differ(run):
    r = "for (name in c('north', 'south')) plot(weight ~ dose, d[d$site == name, ], main = name)"
    python = (
        "for name, (_, rows) in zip({}, d.groupby('site')): rows.plot.scatter('dose', 'weight', title=name)"
    )
    assert compare_on_doses(run, r, python.format(["North", "South"])).status == 0
    assert verdicts(compare_on_doses(run, r, python.format(["South", "North"]))) == ["differs", "differs"]


def test_figures_in_each_others_files_differ(run):
    r = """
        library(ggplot2)
        for (name in c('north', 'south')) {
          print(p <- ggplot(d[d$site == name, ], aes(dose, weight)) + geom_point())
          ggsave(paste0(name, '.png'), p)
        }
    """
    python = "for name, (_, rows) in zip({}, d.groupby('site')):\n"
    python += "    rows.plot.scatter('dose', 'weight').figure.savefig(name + '.pdf')"
    assert compare_on_doses(run, r, python.format(["north", "south"])).status == 0
    assert verdicts(compare_on_doses(run, r, python.format(["south", "north"]))) == ["differs", "differs"]


@pytest.mark.parametrize(
    "drawing",
    [
        "for (p in list(p, lattice::histogram(~dose, d))) print(p)",
        "p; png('a.png'); grid::grid.points(); grid::grid.rect(); dev.off()",
    ],
)
def test_a_drawing_made_with_grid_is_counted_beside_a_ggplot(run, drawing):
    r = f"library(ggplot2)\np <- ggplot(d, aes(dose, weight)) + geom_point()\n{drawing}"
    assert "1 agrees, and 1 was not compared in full" in compare_on_doses(run, r, SCATTER).said


def test_stored_answers_hold_no_column_that_the_ports_smoother_is_drawn_at(run):
    r = "library(ggplot2)\nggplot(d, aes(weight, dose)) + geom_smooth(se = FALSE)"
    python = "import seaborn as sns\nsns.regplot(d, x='weight', y='dose', lowess=True, scatter=False)"
    assert compare_on_doses(run, r, python, "--store").status == 0
    assert compare_on_doses(run, r, python, "--stored").status == 0
    weights = pd.read_csv("doses.csv").weight.sort_values().unique()[1:-1]
    with ZipFile(next(Path().glob("*.answers*"))) as answers:
        members = [answers.read(name) for name in answers.namelist()]
    assert [weight for weight in weights if any(np.float64(weight).tobytes() in one for one in members)] == []


def test_a_figure_with_no_partner_is_counted_on_the_first_line_and_can_be_skipped(run):
    r, python = "centre <- mean(d$dose)\n" + R_SCATTER, "centre = d.dose.mean()"
    found = compare_on_doses(run, r, python, "--write-plan", "plan.toml")
    assert found.status == 1
    assert found.said.startswith(
        "R reports 2 results, of which 1 is a figure: 1 agrees, and 1 has no partner."
    )
    assert len(pictures()) == 1
    assert compare_on_doses(run, r, python, "--skip", "figure").status == 0
    plan = Path("plan.toml").read_text("utf-8")
    Path("plan.toml").write_text(plan.replace('reason = ""', 'reason = "It is drawn elsewhere."'), "utf-8")
    assert compare_on_doses(run, "\n\n" + r, python, "--settings", "plan.toml").status == 0


@pytest.mark.parametrize(
    ("r", "python", "phrase"),
    [
        ("lattice::xyplot(weight ~ dose, d)", SCATTER, "lattice"),
        (R_SCATTER + "symbols(3, 70, circles = 1, add = TRUE)", SCATTER, "symbols"),
        (R_SCATTER, SCATTER + "plt.hexbin(d.dose, d.weight)", "repeated shapes"),
        (R_SCATTER, PLT + "plt.polar(d.dose, d.weight, 'o')", "polar"),
        ("plot(1:99, col = heat.colors(99))", PLT + "plt.scatter(range(99), range(1, 100))", "many colours"),
        ("pdf(NULL); plot(numeric(5e6 + 1), type = 'l')", SCATTER, "more than 5,000,000 points"),
    ],
)
def test_what_cannot_be_read_is_not_compared(run, r, python, phrase):
    found = compare_on_doses(run, r, python)
    assert found.status == 1
    assert "1 was not compared in full" in found.said.splitlines()[0]
    assert phrase in found.said


def test_unrelated_labels_fail_until_they_are_accepted(run):
    python = "import seaborn as sns\narm = d.arm.map({'a': 'Old', 'b': 'New'})\n"
    python += "sns.scatterplot(x=d.dose, y=d.weight, hue=arm)"
    found = compare_on_doses(run, R_BY_ARM, python)
    assert [result["cause"] for result in found.failing] == ["labels"]
    assert compare_on_doses(run, R_BY_ARM, python, "--accept", "labels").status == 0
    exchanged = python.replace("'Old'", "'b'").replace("'New'", "'a'")
    assert compare_on_doses(run, R_BY_ARM, exchanged, "--accept", "labels").status == 1


def test_a_difference_in_a_figure_is_traced_to_where_it_starts(run):
    r = "kept <- d[d$dose > 3, ]\nplot(kept$dose, kept$weight)"
    found = compare_on_doses(run, r, "kept = d[d.dose > 4]\nkept.plot.scatter('dose', 'weight')")
    assert found.variable("figure@3")["follows"] == ["kept"]


def test_the_page_rings_the_point_that_differs_where_each_side_drew_it(run):
    r = "par(mar = rep(0, 4)); plot(c(0, 0.25, 1), c(0, 0.75, 1), xaxs = 'i', yaxs = 'i')"
    python = PLT + "plt.axes((0, 0, 1, 1), xlim=(0, 1), ylim=(0, 1)).scatter([0, 0.25, 1], [0, 0.5, 1])"
    compare_on_doses(run, r, python)
    for picture, height in zip(pictures(), (0.5, 0.75), strict=True):
        ring = np.argwhere((picture == (0xD5, 0x5E, 0x00)).all(axis=2)).mean(axis=0) / picture.shape[:2]
        assert ring == pytest.approx([1 - height, 0.25], abs=0.005)


def test_a_fitted_curve_is_allowed_what_rs_solver_leaves(run):
    r = """
        fit <- glm(weight > 70 ~ dose, binomial, d, control = list(epsilon = 1e-3))
        plot(d$dose, fitted(fit))
    """
    python = """
        import statsmodels.api as sm, matplotlib.pyplot as plt
        plt.scatter(d.dose, sm.Logit(d.weight > 70, sm.add_constant(d.dose)).fit(disp=0, tol=1e-14).predict())
    """
    found = compare_on_doses(run, r, python)
    assert found.status == 0
    assert "stopping rule" in found.variable("figure@3")["standard"]


def test_stored_answers_check_a_histogram_without_its_rows_only_in_the_bins_that_they_saw(run):
    r, python = "hist(d$weight)", PLT + "plt.hist(d.weight, bins={})"
    assert compare_on_doses(run, r, python.format(3), "--store").status == 0
    assert compare_on_doses(run, r, python.format(3), "--stored").status == 0
    assert verdicts(compare_on_doses(run, r, python.format(5), "--stored")) == ["not compared"]
    compare_on_doses(run, r, python.format(3), "--store", "--strict")
    assert compare_on_doses(run, r, python.format(5), "--stored").status == 0
