"""Write the second part of the report, which follows the decision-theory article in its own order."""

from dataclasses import asdict
from typing import Any

import numpy as np

from bdt import GaussianRule
from bdt.report import Block, Code, Notes, Paragraph, ReportFigure, ReportTable, Section, png
from reproduce.theory_article import figures, problems
from reproduce.theory_article.claims import claims, way_along
from reproduce.theory_article.examples import FIGURES

_CAPTIONS = {
    "case-1-plane": (
        "Case 1 in two dimensions. The dashed line joins the means, and the rings lie one and two "
        "standard deviations out."
    ),
    "case-1-line": "Case 1 in one dimension. The boundary is where the two weighted densities cross.",
    "case-2-equal-priors": "Case 2 with equal priors: a tilted line through the midpoint of the means.",
    "case-2-unequal-priors": "Case 2 with unequal priors. On the right, even μ₂ itself is assigned to ω₁.",
    "case-3-ellipse": "A narrow class inside a broad one has a closed region.",
    "case-3-parabola": "The variances agree along the line between the means, and differ across it.",
    "case-3-lines": "The covariances mirror each other, and the quadric splits into two straight lines.",
    "case-3-hyperbola": "Each class is the broader one in some direction.",
    "case-3-space": "Boundaries in three dimensions, with each class's ellipsoid at one standard deviation.",
}


class TheoryArticle:
    def __init__(self) -> None:
        self._claims = claims()
        self._examples = {
            name: [_summary(example.rule) for example in panels] for name, panels in FIGURES.items()
        }
        self._problems: dict[str, list[dict[str, Any]]] = {
            "boundaries": problems.boundaries(),
            "naive_bayes_parameters": [problems.naive_bayes_parameters(n) for n in (1, 2, 10)],
            "determinants": [problems.spherical_determinant(1.5, dimension) for dimension in (1, 2, 5)],
        }

    def results(self) -> dict[str, Any]:
        return {
            "examples": self._examples,
            "claims": list(map(asdict, self._claims)),
            "problems": self._problems,
        }

    def sections(self) -> list[Section]:
        opening: list[Block] = [
            Paragraph(
                "The second article is “Bayesian Decision Theory – Discriminant Functions for Normal Density "
                "(Part 4)”, from Analytics Vidhya. It follows section 2.6 of Duda, Hart and Stork's Pattern "
                "Classification. A Gaussian class has the discriminant below, and two classes meet where "
                "theirs are equal. The article's figures come with captions but no data, so we chose "
                "parameters for each, and measure whether the caption's claim holds."
            ),
            Code("g(x) = xᵀW x + wᵀx + w0\nW  = −Σ⁻¹/2\nw  = Σ⁻¹μ\nw0 = −μᵀΣ⁻¹μ/2 − ln|Σ|/2 + ln P"),
        ]
        return [
            Section(
                "Part 2. Bayesian Decision Theory, and its three covariance cases", opening, opens_part=True
            ),
            self._case(
                "case-1",
                "Case 1: one variance for all",
                "With Σ = σ²I, the quadratic term is the same for both classes and cancels. What is left "
                "is a hyperplane at right angles to the line between the means, through a point x0 that "
                "the priors move.",
            ),
            self._case(
                "case-2",
                "Case 2: one covariance for all",
                "The quadratic term still cancels, but the normal is now Σ⁻¹(μ₁ − μ₂), so the hyperplane "
                "tilts.",
            ),
            self._case(
                "case-3",
                "Case 3: a covariance for each class",
                "Nothing cancels, and the boundary can be any quadric. Its kind is worked out from the "
                "parameters, not read off the picture.",
            ),
            self._errors(),
            self._answers(),
            self._errata(),
        ]

    def _case(self, prefix: str, title: str, text: str) -> Section:
        blocks: list[Block] = [Paragraph(text)]
        for name in (name for name in FIGURES if name.startswith(prefix)):
            blocks.append(
                ReportFigure(
                    name,
                    f"{_number(name)}. {_CAPTIONS[name]}",
                    png(figures.draw([panel.rule for panel in FIGURES[name]])),
                )
            )
            notes = [
                (
                    "Holds:" if claim.holds else "DOES NOT HOLD:",
                    f"the boundary is {claim.statement} ({claim.measured}).",
                )
                for claim in self._claims
                if claim.figure == name
            ]
            blocks.append(Notes(notes))
        return Section(title, blocks)

    def _errors(self) -> Section:
        panels = [
            (_number(name).removeprefix("Figure ") + (f", panel {at}" if len(panels) > 1 else ""), panel)
            for name, panels in self._examples.items()
            for at, panel in enumerate(panels, 1)
        ]
        errors = [
            [name, panel["kind"], f"{panel['priors'][0]:g}"]
            + [f"{panel[key]:.8f}" for key in ("bayes_error", "chernoff_bound", "bhattacharyya_bound")]
            for name, panel in panels
        ]
        parameters = [
            [name, _compact(panel["means"]), _compact(panel["covariances"]), panel["equation"]]
            for name, panel in panels
        ]
        return Section(
            "How often the best rule is wrong",
            [
                Paragraph(
                    "No rule can beat the Bayes error. It is computed here exactly, without sampling, beside "
                    "the two bounds that textbooks use in its place."
                ),
                ReportTable(
                    "The error of every example above",
                    ["Figure", "Boundary", "P(ω₁)", "Bayes error", "Chernoff", "Bhattacharyya"],
                    errors,
                    "llr",
                ),
                ReportTable(
                    "Their parameters and boundaries",
                    ["Figure", "Means", "Covariances", "g₁ − g₂ = 0"],
                    parameters,
                    "l",
                    folded=True,
                ),
            ],
        )

    def _answers(self) -> Section:
        boundaries = [
            [
                row["two_is_the"],
                f"{row['priors'][0]:g}",
                *(f"{value:.9f}" for value in (*row["roots"], row["bayes_error"])),
            ]
            for row in self._problems["boundaries"]
        ]
        counts = [list(map(str, row.values())) for row in self._problems["naive_bayes_parameters"]]
        determinants = [[f"{value:.10g}" for value in row.values()] for row in self._problems["determinants"]]
        return Section(
            "The three problems",
            [
                Notes(
                    [
                        (
                            "1. N(0, 1) against N(1, 2).",
                            "The variances differ, so there are two boundary points, and ω₁ wins between "
                            "them. The article does not say whether 2 is the variance or the standard "
                            "deviation, so here are both.",
                        )
                    ]
                ),
                ReportTable(
                    "The boundary points", ["2 is the", "P(ω₁)", "Lower", "Upper", "Bayes error"], boundaries
                ),
                Notes(
                    [
                        (
                            "2. The size of naive Bayes on 3n features.",
                            "One number gives both priors. Each of the two classes then needs one number "
                            "for a binary feature, which makes 6n + 1, or a mean and a variance for a "
                            "Gaussian one, which makes 12n + 1.",
                        )
                    ]
                ),
                ReportTable(
                    "Counted in fitted rules", ["n", "Binary features", "Gaussian features"], counts, "r"
                ),
                Notes(
                    [
                        (
                            "3. The determinant of σ²I.",
                            "It is the product of the d entries on the diagonal: σ^(2d).",
                        )
                    ]
                ),
                ReportTable(
                    "Computed from a rule's covariance", ["σ", "d", "|σ²I|", "σ^(2d)"], determinants, "r"
                ),
            ],
        )

    def _errata(self) -> Section:
        place = way_along(FIGURES["case-2-equal-priors"][0].rule)
        slip = (
            "The text says that under equal priors it misses the point halfway between the means. With "
            "equal priors the logarithm in the article's own formula for x0 is zero, which leaves the "
            f"midpoint, as its caption also says. In our example the boundary cuts at {place:.6f} of the "
            "way from μ₁ to μ₂."
        )
        return Section(
            "Errata of the decision-theory article",
            [Notes([("The case-2 boundary does pass through the midpoint.", slip)])],
        )


def _number(figure: str) -> str:
    return f"Figure 2.{list(FIGURES).index(figure) + 1}"


def _summary(rule: GaussianRule) -> dict[str, Any]:
    boundary = rule.boundary()
    return {
        "means": rule.means,
        "covariances": rule.covariances,
        "priors": rule.priors,
        "kind": str(boundary.kind),
        "equation": boundary.equation(),
        "bayes_error": rule.bayes_error(),
        "chernoff_bound": rule.chernoff_bound(),
        "bhattacharyya_bound": rule.bhattacharyya_bound(),
    }


def _compact(array: Any) -> str:
    return f"{array:g}" if np.ndim(array) == 0 else f"({', '.join(map(_compact, array))})"
