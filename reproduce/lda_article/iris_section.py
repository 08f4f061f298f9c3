"""Report the article's six pairs of iris measurements, with R's numbers beside ours."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from bdt.r import as_character
from bdt.report import Code, Notes, Paragraph, ReportFigure, ReportTable, Section, png
from reproduce.lda_article import figures, workflow
from reproduce.lda_article.cases import PRINTED_IRIS_RULE
from reproduce.lda_article.workflow import IrisPair, LinearRule

Pairs: TypeAlias = dict[tuple[str, str], IrisPair]
RPairs: TypeAlias = Mapping[tuple[str, str], Mapping[str, Any]]


def iris_section(pairs: Pairs, in_r: RPairs, figure: Callable[[str, str], ReportFigure]) -> Section:
    """Make the section. `figure` takes a figure's name and caption, and draws it beside R's."""
    accuracies = [
        [
            ", ".join(names),
            *(
                f"{value:.2f}"
                for value in (pair.as_written.accuracy, pair.corrected.accuracy, pair.leave_one_out)
            ),
        ]
        for names, pair in pairs.items()
    ]
    no_better = sum(pair.as_written.accuracy <= 0.5 for pair in pairs.values())
    return Section(
        "Six pairs of iris measurements",
        [
            Paragraph(
                "Here the task is to tell versicolor from virginica, 50 flowers of each, from two "
                "measurements. The article's code does give the rule that it prints for the sepals:"
            ),
            beside_the_print(PRINTED_IRIS_RULE, pairs[workflow.PAIRS[0]].as_written),
            Paragraph("But that rule is not a linear discriminant, for three reasons."),
            Notes(
                [
                    (
                        "The means are grouped by feature.",
                        "The formula needs one vector for each species. The code gives it both species' "
                        "sepal lengths as one vector, and both species' sepal widths as the other.",
                    ),
                    (
                        "The covariance is that of ranks.",
                        'method = "spearman" describes ranks from 1 to 100, and is then applied to '
                        "centimetres.",
                    ),
                    (
                        "The covariance is the total one.",
                        "It includes the gap between the species. LDA pools the covariances within them.",
                    ),
                ]
            ),
            Paragraph(
                f"As written, {no_better} of the {len(pairs)} rules do no better than a coin. The corrected "
                "rules use the species' means and the pooled covariance, and are checked against MASS::lda."
            ),
            ReportTable(
                "Accuracy on the 100 flowers, reading > 0 as versicolor",
                ["Pair", "As written", "Corrected", "Corrected, leaving one out"],
                accuracies,
            ),
            *(_beside_r(pairs, in_r, version) for version in ("as_written", "corrected")),
            figure(
                "iris-sepals",
                "Figure 5: versicolor (red) and virginica (blue), with the rule as written.",
            ),
            figure(
                "iris-pairs",
                "Figure 6: all six pairs as written. Where no line shows, it lies outside the data.",
            ),
            ReportFigure(
                "iris-corrected",
                "Our figure: each pair with the rule as written and the corrected one.",
                png(figures.corrected_pairs(pairs)),
            ),
        ],
    )


def beside_the_print(printed: Sequence[float], rule: LinearRule) -> Code:
    lines = {"the article": printed, "this run": rule.coefficients.tolist()}
    return Code(
        "\n".join(f"{who:<13}{'  '.join(map(as_character, values))}" for who, values in lines.items())
    )


def _beside_r(pairs: Pairs, in_r: RPairs, version: str) -> ReportTable:
    rows = []
    for names, pair in pairs.items():
        rule = getattr(pair, version)
        sides = {"bdt": [*rule.coefficients, *rule.line]}
        if names in in_r:
            sides["R"] = [*in_r[names][f"{version}$coefficients"], *in_r[names][f"{version}$line"]]
        rows += [
            [", ".join(names) if side == "bdt" else "", side, *(f"{value:.10g}" for value in values)]
            for side, values in sides.items()
        ]
    caption = (
        "The rules as written, with ginv"
        if version == "as_written"
        else "The corrected rules, where R's are from MASS::lda"
    )
    return ReportTable(caption, ["Pair", "", "a0", "a1", "a2", "Intercept", "Slope"], rows, "llr")
