"""The sections of a report on a user's data. Long lists are cut, and say so, to keep the page small."""

import warnings
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

import bdt
from bdt import plots as draw
from bdt._data.levels import Prior
from bdt._data.sample import Sample
from bdt._errors import counted, listed
from bdt.plots._style import room_for_a_legend
from r_reference.verify import Check
from reproduce.own_data import r_script
from reproduce.own_data.dataset import Dataset
from reproduce.own_data.models import Model
from reproduce.own_data.source import Source
from reproduce.report.content import (
    Block,
    Code,
    Figure,
    Paragraph,
    Section,
    Table,
    checks_table,
    new_figure,
    png,
)

_MOST_LINES = 300
_MOST_ROWS = 100
_MOST_CLASSES_IN_A_TABLE = 25
_MOST_TERMS = 500
_FEATURES_IN_THE_GRID = 4


def what_was_read(source: Source, dataset: Dataset) -> Section:
    mark = "commas" if source.decimal.mark == "," else "points"
    blocks: list[Block] = [
        Paragraph(
            f"{source.path.name} was read as {source.form}, with decimal {mark} and its header in row "
            f"{source.header_row}. It has {counted(dataset.rows_read, 'row')} of data, of which "
            f"{len(dataset.frame):,} are complete and were used. Rows are numbered as in the file."
        )
    ]
    roles = [
        [
            name or f"(column {at + 1})",
            dataset.roles.get(name, "not chosen")
            if name
            else "left out: it has no name, as with R's row names",
        ]
        for at, name in enumerate(source.names)
    ]
    blocks.append(
        Table(
            f"The {counted(len(roles), 'column')}", ["Column", "Used as"], roles, "l", folded=len(roles) > 25
        )
    )
    if dataset.dropped_rows:
        dropped = [
            [name, f"{len(rows):,}", listed(rows.tolist(), most=12)]
            for name, rows in dataset.dropped_rows.items()
        ]
        blocks.append(Table("Rows dropped for a missing value", ["Missing", "Count", "Rows"], dropped, "lrl"))
    if len(dataset.remarks) > 12:
        blocks.append(
            Table("Every remark", ["Remark"], [[remark] for remark in dataset.remarks], "l", folded=True)
        )
    return Section("What was read", blocks)


def the_fit(model: Model) -> Section:
    lines = str(model.fit).split("\n")
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = [
            f"… and {len(lines) - _MOST_LINES:,} more lines. model.json and analysis.R give the whole fit."
        ]
    blocks: list[Block] = [Code("\n".join(lines))]
    if len(model.fit.levels) == 2:
        boundary, (first, second) = model.fit.rule.boundary(), model.fit.levels
        if np.count_nonzero(boundary.quadratic) / 2 + len(boundary.linear) > _MOST_TERMS:
            blocks.append(
                Paragraph(
                    "The rule is too long to print. In Python: "
                    "bdt.load_model(path).rule.boundary().equation()."
                )
            )
        else:
            blocks += [
                Paragraph(
                    f"The rule chooses {first!r} where the left side is positive, and {second!r} where it "
                    "is negative. That side is the log of the posterior odds."
                ),
                Code(boundary.equation(), wrap=True),
            ]
    return Section(f"The {model.name} fit, as R prints it", blocks)


def accuracy(models: Mapping[str, Model], refusals: Mapping[str, str]) -> Section:
    blocks: list[Block] = [
        Paragraph(
            "Each row is classified by a fit to all the other rows, so these figures are not flattered by "
            "testing on the training data."
        )
    ]
    for model in models.values():
        caption = f"{model.name}: {model.correct:,} of {len(model.truth):,} correct ({model.accuracy:.1%})"
        counts, labels = model.confusion(), [*map(str, model.fit.levels), "(no prediction)"]
        if len(counts) <= _MOST_CLASSES_IN_A_TABLE:
            shown = len(counts) + bool(counts[:, -1].any())
            rows = [
                [label, *(f"{count:,}" for count in row[:shown])]
                for label, row in zip(labels, counts, strict=False)
            ]
            blocks.append(Table(caption, ["True ↓  Predicted →", *labels[:shown]], rows))
        else:
            np.fill_diagonal(counts, 0)
            worst = zip(
                *np.unravel_index(
                    np.argsort(-counts, axis=None, kind="stable")[:_MOST_CLASSES_IN_A_TABLE], counts.shape
                ),
                strict=True,
            )
            rows = [
                [labels[true], labels[said], f"{counts[true, said]:,}"]
                for true, said in worst
                if counts[true, said]
            ]
            blocks.append(
                Table(f"{caption}. The commonest confusions", ["True", "Predicted", "Rows"], rows, "llr")
            )
    blocks += [Paragraph(f"{name} could not be fitted. {reason}") for name, reason in refusals.items()]
    return Section("Leave-one-out accuracy", blocks)


def mistakes(model: Model) -> Section:
    wrong = np.flatnonzero(model.predicted != model.truth)
    if not wrong.size:
        return Section(
            "Misclassified rows",
            [Paragraph(f"Leaving one out, {model.name} classifies every row correctly.")],
        )
    posterior, labels = model.left_out.posterior, [*map(str, model.fit.levels), "(no prediction)"]
    chances = posterior.to_numpy()
    surest = np.sort(wrong[np.argsort(chances[wrong, model.truth[wrong]], kind="stable")[:_MOST_ROWS]])
    rows = [
        [str(posterior.index[at]), labels[model.truth[at]], labels[model.predicted[at]]]
        + [
            "–" if np.isnan(chance) else f"{chance:.3g}"
            for chance in chances[at, [model.truth[at], model.predicted[at]]]
        ]
        for at in surest
    ]
    caption = f"{model.name} misclassifies {counted(len(wrong), 'row')} when each is left out"
    if len(surest) < len(wrong):
        caption += f"; these are the {len(surest)} worst"
    header = ["Row", "True", "Predicted", "P(true)", "P(predicted)"]
    return Section("Misclassified rows", [Table(caption, header, rows, "rllr", folded=len(rows) > 25)])


def plots(
    models: Mapping[str, Model], main: Model, sample: Sample, frame: pd.DataFrame, prior: Prior
) -> Section:
    blocks: list[Block] = []
    classes = frame.iloc[:, 0]
    if "lda" in models and isinstance(fit := models["lda"].fit, bdt.LdaFit):
        figure = new_figure(*room_for_a_legend(7.5, 4.4, len(fit.levels)))
        draw.scores(fit, frame, classes, figure.add_subplot())
        blocks.append(
            Figure(
                "scores",
                "The rows on lda's discriminant axes. Within a class, each axis has a standard deviation "
                "of about 1.",
                png(figure),
            )
        )
    telling = _most_telling(sample)
    if len(telling.columns) < 2:
        blocks.append(
            Paragraph("There is no grid of pairs, because there are fewer than two numeric features.")
        )
        return Section("Plots", blocks)
    size = {2: (6, 4.2), 3: (10, 3.2)}.get(len(telling.columns), (10, 6))
    figure = new_figure(*room_for_a_legend(*size, len(main.fit.levels)))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", bdt.BdtWarning)  # the whole fit has reported these
        draw.pairs(telling, classes, figure.add_subplot(), method=main.name, prior=prior)
    caption = f"{main.name} on each pair of features alone, with its error on the rows that it was fitted to."
    if len(telling.columns) < sample.table.width:
        caption += (
            f" Of the {sample.table.width:,} features, these are the {len(telling.columns)} numeric ones "
            "with the largest F ratios."
        )
    return Section(
        "Plots", [*blocks, Figure("pairs", caption + " At most about 2,000 rows are drawn.", png(figure))]
    )


def check_in_r(checks: Sequence[Check], versions: Mapping[str, str]) -> Section:
    how: list[Block] = [
        Paragraph(
            "analysis.R repeats this fit with MASS, on the cleaned rows in data.csv, and prints how many "
            "digits agree. Posteriors are compared on up to 200 evenly spaced rows."
        ),
        Code("Rscript analysis.R"),
    ]
    if not checks:
        return Section(
            "Check it in R",
            [Paragraph("This fit has not been checked against R. Add --live to do that here."), *how],
        )
    standard = Paragraph(f"The standard is {r_script.STANDARD}. {r_script.STANDARD.reason}")
    return Section(
        "The check against R",
        [*how, checks_table(f"Run in R {versions['R']}, with MASS {versions['MASS']}", checks), standard],
    )


def _most_telling(sample: Sample) -> pd.DataFrame:
    """The numeric features that differ most between classes, for their spread within them."""
    summary, columns, names = sample.summary(), sample.table.data, sample.predictors.names or ()
    centre = summary.counts @ summary.means / summary.counts.sum()
    ratios = summary.counts @ (summary.means - centre) ** 2 / np.square(summary.pooled_root).sum(axis=0)
    ranked = [at for at in np.argsort(-ratios, kind="stable") if columns[at].dtype != bool]
    return pd.DataFrame({names[at]: columns[at] for at in sorted(ranked[:_FEATURES_IN_THE_GRID])}, copy=False)
