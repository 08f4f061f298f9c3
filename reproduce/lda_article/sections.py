"""Write the first part of the report, which follows the LDA article in its own order."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from bdt.report import Notes, Paragraph, ReportFigure, ReportTable, Section, png
from reproduce.lda_article import figures, workflow
from reproduce.lda_article.cases import PRINTED_SIMULATION_RULE
from reproduce.lda_article.iris_section import RPairs, beside_the_print, iris_section
from reproduce.lda_article.workflow import IrisPair, LinearRule, Simulation


class LdaArticle:
    """This is one run of the article.

    `r_pictures` are R's renderings of the same run, where there are any.
    """

    def __init__(self, seed: int, r_pictures: Mapping[str, bytes], r_pairs: RPairs) -> None:
        self._seed, self._r_pictures, self._r_pairs = seed, r_pictures, r_pairs
        self._run: Simulation = workflow.simulate(seed)
        self._pairs: dict[tuple[str, str], IrisPair] = {
            pair: workflow.iris_pair(pair) for pair in workflow.PAIRS
        }

    def results(self) -> dict[str, Any]:
        return {
            "first_rows": [sample[:2] for sample in self._run.sets],
            "kde2d_peaks": [density.z.max() for density in self._run.kde],
            "points_skipped": self._run.bins.nskip,
            "ash_mass": self._run.ash_mass,
            "simulation_rules": {name: asdict(rule) for name, rule in self._run.rules.items()},
            "iris_pairs": [
                {"features": names, **asdict(pair), "in_r": self._r_pairs.get(names)}
                for names, pair in self._pairs.items()
            ],
        }

    def sections(self) -> list[Section]:
        opening = Paragraph(
            "The first article is a tutorial on linear discriminant analysis in R, built from mvrnorm, "
            "kde2d, ash and ginv. It draws two Gaussian samples, estimates their density, and then builds "
            "linear rules by hand: one for the simulation, and one for each pair of iris measurements. Its "
            "formula for the coefficients is right, though three others slip; but neither rule that it "
            "prints is the linear discriminant of its data. We redo each step as it stands, and then correct "
            "it."
        )
        return [
            Section("Part 1. The tutorial on linear discriminant analysis in R", [opening], opens_part=True),
            self._samples(),
            self._density(),
            self._simulation_rules(),
            iris_section(self._pairs, self._r_pairs, self._figure),
            self._errata(),
        ]

    def _figure(self, name: str, caption: str) -> ReportFigure:
        drawing = figures.ARTICLE_FIGURES[name](self._run)
        return ReportFigure(
            name, caption, png(drawing), self._r_pictures.get(name), stacked=name == "iris-pairs"
        )

    def _samples(self) -> Section:
        run = self._run
        rows = [
            [f"set {number}, row {row + 1}", *(f"{value:.7g}" for value in points[row])]
            for number, points in enumerate(run.sets, 1)
            for row in range(2)
        ]
        return Section(
            "Two Gaussian samples",
            [
                Paragraph(
                    f"mvrnorm draws {workflow.SET_SIZE:,} points around (0, 0) and as many around (2, −2), "
                    "with standard deviations of 0.5 and a correlation of 0.3. The article sets no seed, "
                    "so its own points are lost; these are the points that R draws after "
                    f"set.seed({self._seed})."
                ),
                ReportTable("The first rows, to compare with your own R", ["", "x", "y"], rows),
                *(
                    self._figure(
                        f"kde2d-set-{number}",
                        f"The kernel estimate of set {number}, which the article computes but never draws. "
                        f"Its peak is {density.z.max():.4f}.",
                    )
                    for number, density in enumerate(run.kde, 1)
                ),
            ],
        )

    def _density(self) -> Section:
        run = self._run
        return Section(
            "The density of the mixture",
            [
                Paragraph(
                    f"bin2 counts {run.bins.nc.sum():,} points into 30 × 30 bins, skipping {run.bins.nskip}, "
                    "and ash2 smooths the counts into an averaged shifted histogram (ASH)."
                ),
                self._figure(
                    "ash-filled-contours",
                    "The article's figure 1: filled contours of the ASH density.",
                ),
                self._figure(
                    "ash-contours-on-points",
                    "Figure 2: the points under the density's contours.",
                ),
                self._figure(
                    "ash-surface",
                    "Figure 3: the density as a surface. We have corrected the label of its vertical axis.",
                ),
            ],
        )

    def _simulation_rules(self) -> Section:
        rules = self._run.rules
        rows = [[name, *_cells(rule), f"{rule.accuracy:.4f}"] for name, rule in rules.items()]
        return Section(
            "The rule for the simulation",
            [
                Paragraph(
                    "A point goes to set 1 if a0 + a1 x1 + a2 x2 > 0, where (a1, a2) = Σ⁻¹(μ₁ − μ₂) and "
                    "a0 = ln(π₁/π₂) − (μ₁ + μ₂)ᵀΣ⁻¹(μ₁ − μ₂)/2. There are three versions of this rule."
                ),
                Notes(
                    [
                        (
                            "As printed.",
                            "The article's output is not from its simulation. It is what the formula gives "
                            "for the means, covariance and priors of a diabetes example in Penn State's "
                            "STAT 508 course.",
                        ),
                        (
                            "As written.",
                            "The code stops with an error, because it never assigns cov. Reading that as "
                            "the simulation's covariance gives the right slope, but still with the "
                            "diabetes priors of 0.651 and 0.349.",
                        ),
                        ("Corrected.", "The two sets are the same size, so both priors are 1/2."),
                    ]
                ),
                beside_the_print(PRINTED_SIMULATION_RULE, rules["as printed"]),
                ReportTable(
                    "The three rules, and their accuracy on this sample",
                    ["Rule", "a0", "a1", "a2", "Accuracy"],
                    rows,
                ),
                self._figure(
                    "simulation-printed-rule",
                    "Figure 4: the two sets, the density's contours, and the line of the printed rule.",
                ),
                ReportFigure(
                    "simulation-three-rules",
                    "Our figure: the three rules. The wrong priors only nudge the line; the wrong means "
                    "and covariance turn it.",
                    png(figures.three_rules(self._run)),
                ),
            ],
        )

    def _errata(self) -> Section:
        rules, pairs = self._run.rules, self._pairs.values()
        as_written, corrected = (
            [getattr(pair, version).accuracy for pair in pairs] for version in ("as_written", "corrected")
        )
        errata = [
            (
                "The first printed rule belongs to other data.",
                f"It classifies {rules['as printed'].accuracy:.2%} of this sample correctly, and the "
                f"corrected rule {rules['corrected'].accuracy:.2%}.",
            ),
            (
                "The iris rules are not LDA.",
                f"Their accuracy runs from {min(as_written):.2f} to {max(as_written):.2f}; corrected, from "
                f"{min(corrected):.2f} to {max(corrected):.2f}.",
            ),
            (
                "Two names are never defined.",
                "cov is R's own function, so the code stops there. irisdata must be rows 51 to 150 of R's "
                "iris to give the printed numbers.",
            ),
            (
                "Three formulas slip.",
                "The density's constant is (2π)^(d/2), which is 2π in two dimensions only. The posterior's "
                "denominator lacks a bracket. The rule's sum runs over the features, not the classes.",
            ),
            (
                "The surface is mislabelled.",
                f"It is the mixture's density, not a posterior. It integrates to {self._run.ash_mass:.4f}, "
                "because ash2 loses whatever spills over the edge of the grid.",
            ),
            (
                "The bandwidth is not a standard deviation.",
                f"kde2d divides h by 4, so h = {workflow.BANDWIDTH} means a kernel with a standard "
                f"deviation of {workflow.BANDWIDTH / 4}.",
            ),
        ]
        return Section("Errata of the LDA article", [Notes(errata)])


def _cells(rule: LinearRule) -> list[str]:
    return [f"{value:.7g}" for value in rule.coefficients]
