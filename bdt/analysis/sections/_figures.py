"""Draw the figures of a report on a user's data."""

import warnings
from collections.abc import Hashable

import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter

from bdt import plots
from bdt._data import Floats, Integers, Sample
from bdt._errors import BdtWarning
from bdt.analysis.evaluation._score import Score
from bdt.analysis.evaluation._study import Study
from bdt.discriminant import LdaFit, term_names, term_spans
from bdt.evaluation import Roc, exact_interval
from bdt.formula import Design
from bdt.plots.style import INK, colour, name_axes, room_for_a_legend
from bdt.report import Block, Paragraph, ReportFigure, new_figure, png

_FEATURES_IN_THE_GRID = 4
_MOST_CLASSES_IN_THE_GRID = 6
_MOST_POINTS = 2_000
_NULL_BARS = 60
_MOST_ROWS_IN_THE_GRID = 50_000
_SMALL_CLASS = 100  # rows, which is too few to thin out


def roc_curve(curve: Roc, sensitivity: float, specificity: float) -> ReportFigure:
    figure = new_figure(4.4, 3.9)
    plots.roc(curve, figure.add_subplot()).plot(1 - specificity, sensitivity, "o", color=colour(5))
    return ReportFigure(
        "roc", "The ROC curve of the held-out posteriors. The dot is the rule as it stands.", png(figure)
    )


def null_distribution(score: Score, null: Floats) -> ReportFigure:
    figure, is_a_share = new_figure(6, 2.6), score.loss is None
    values, found = (1 - null, 1 - score.risk) if is_a_share else (null, score.risk)
    axes = figure.add_subplot(xlabel=score.measure, ylabel="rearrangements")
    # The bars are sized by all that is drawn, so that a null with one value is one narrow bar at that value.
    width = (np.ptp([*values, found]) or abs(found) or 1) / _NULL_BARS
    if score.is_plain:  # each bar takes the same number of whole rows
        width = np.ceil(width * len(score.truth)) / len(score.truth)
    start = values.min() - (0.5 / len(score.truth) if score.is_plain else width / 2)
    edges = np.arange(start, values.max() + width, width)
    axes.stairs(*np.histogram(values, edges), fill=True, color="#9aa5ad")
    axes.axvline(found, color=colour(5), linewidth=2)
    axes.locator_params(axis="x", nbins=5)  # a narrow null has long labels
    if is_a_share:
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    caption = "The grey bars show what rearranged classes give, and the line what the true ones give."
    return ReportFigure("permutations", caption, png(figure))


def costs(table: pd.DataFrame, given: float) -> ReportFigure:
    figure = new_figure(6, 3.6)
    axes = figure.add_subplot(xscale="log", xlabel=f"true {table.index.name}", ylabel="held-out cost per row")
    for k, (name, column) in enumerate(table.items()):
        axes.plot(column, ("o-", "s--", "^:")[k], color=colour(k), label=name, markersize=4)
    axes.axvline(given, color=INK, linewidth=0.8)
    axes.set_xticks(table.index, [f"{cost:.3g}" for cost in table.index])
    axes.set_ylim(0, 1.25 * table.iloc[:, :2].max().max() or 1)
    axes.minorticks_off()
    axes.legend(fontsize="small")
    caption = "The line marks your costs. Where the first two curves lie together, a wrong cost does no harm."
    return ReportFigure("costs", caption, png(figure))


def calibration(table: pd.DataFrame, subject: str) -> ReportFigure:
    figure = new_figure(4.4, 3.9)
    axes = figure.add_subplot(aspect="equal", xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    rows, said, found = table.to_numpy().T
    low, high = np.transpose(
        [exact_interval(share * count, count) for share, count in zip(found, rows, strict=True)]
    )
    axes.plot([0, 1], [0, 1], color="#999999", linewidth=0.8, linestyle=":")
    axes.vlines(said, low, high, color=colour(0), alpha=0.35)
    axes.scatter(said, found, 8 + 70 * np.sqrt(rows / rows.sum()), colour(0))
    name_axes(axes, [subject, "share that are truly that class"])
    caption = (
        "Held-out rows, in bins by their posterior. Sound posteriors lie on the diagonal. A larger dot has "
        "more rows, and its bar is a 95% interval that takes them as independent."
    )
    return ReportFigure("calibration", caption, png(figure))


def withholding(curve: pd.DataFrame) -> ReportFigure:
    figure = new_figure(6, 2.9)
    axes = figure.add_subplot(xlabel="share of rows withheld", ylabel="error on the rest", xlim=(0, 1))
    axes.plot(
        *curve[curve["withheld"] <= 0.95].to_numpy().T,
        color=colour(0),
        marker="o" if len(curve) < 10 else "",
        clip_on=False,
    )
    axes.set_ylim(0, max(axes.get_ylim()[1], 0.01))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    return ReportFigure("reject", "The held-out error, as the most doubtful rows are withheld.", png(figure))


def quantiles(distances: Floats, dimensions: int) -> ReportFigure:
    figure = new_figure(5.2, 3.7)
    plots.draw_quantiles(figure.add_subplot(), distances, dimensions, "own class")
    caption = (
        "Squared Mahalanobis distances against a Gaussian's. Points above the line at the right are heavy "
        "tails."
    )
    return ReportFigure("distances", caption, png(figure))


def separation(study: Study, ranked: list[Hashable]) -> list[Block]:
    """Draw the scores and the pairs. `ranked` has the terms, with those that matter most first."""
    blocks: list[Block] = []
    for fit in (trial.fit for trial in study.trials if isinstance(trial.fit, LdaFit)):
        figure = new_figure(*room_for_a_legend(7.5, 4.6, len(fit.levels)))
        plots.scores(fit, ax=figure.add_subplot())
        caption = (
            "The fitted rows on lda's discriminant axes. Within a class, each axis has a standard deviation "
            "of about 1."
        )
        if study.sample.table.width > study.sample.table.height / 5:
            caption += " With so many variables, even noise would look well separated here."
        blocks.append(ReportFigure("scores", caption, png(figure)))
    return [*blocks, _pairs(study, ranked)]


def _pairs(study: Study, ranked: list[Hashable]) -> Block:
    """Draw the main model's boundaries on each pair of the first few numeric terms."""
    sample, columns = study.sample, _numeric_columns(study.sample, ranked)
    if len(columns) < 2:
        return Paragraph("There is no grid of pairs, because there are fewer than two numeric features.")
    classes = _most_confused(study.main.score)
    rows = _rows_to_fit(sample, classes)
    features = pd.DataFrame(sample.table.rows(rows)[:, list(columns)], columns=list(columns.values()))
    figure = new_figure(*{2: (6, 4.2), 3: (10, 3.2)}.get(len(columns), (10, 6)))
    prior = None if study.prior is None or not study.prior[classes].any() else study.prior[classes]
    with warnings.catch_warnings(action="ignore", category=BdtWarning):  # the whole fit has reported these
        plots.pairs(
            features,
            study.frame.iloc[rows, 0],
            figure.add_subplot(),
            method=study.main.name,
            prior=None if prior is None else prior / prior.sum(),
            loss=None if study.loss is None else study.loss[np.ix_(classes, classes)],
        )
    caption = (
        f"{study.main.name} on pairs of the numeric variables that matter most, with its error on the "
        f"{len(rows):,} rows that it was fitted to."
    )
    if len(classes) < len(study.labels):
        caption += f" Only the {len(classes)} classes that are most often confused are fitted and shown."
    if len(rows) > _MOST_POINTS:
        caption += " A sample of the rows is drawn."
    return ReportFigure("pairs", caption, png(figure))


def _numeric_columns(sample: Sample, ranked: list[Hashable]) -> dict[int, str]:
    """Return the names of the first few of these terms that have no factor, by their columns."""
    design = sample.predictors
    assert isinstance(design, Design)
    terms = zip(term_names(sample), design.terms, term_spans(sample), strict=True)
    numeric = {name: span[0] for name, term, span in terms if all(part.levels is None for part in term)}
    columns = [numeric[name] for name in ranked if name in numeric][:_FEATURES_IN_THE_GRID]
    return {at: design.names[at] for at in sorted(columns)}


def _rows_to_fit(sample: Sample, classes: list[int]) -> Integers:
    """Return every so many rows of each of these classes, and all the rows of a small one."""
    members = [rows for code, rows in enumerate(sample.members.values()) if code in classes]
    step = 1 + sum(map(len, members)) // _MOST_ROWS_IN_THE_GRID
    return np.concatenate([rows[::step] if len(rows) > _SMALL_CLASS * step else rows for rows in members])


def _most_confused(score: Score) -> list[int]:
    """Return every class if there are few, and otherwise those of the pairs with the most errors."""
    if len(score.labels) <= _MOST_CLASSES_IN_THE_GRID + 2:
        return list(range(len(score.labels)))
    errors = score.confusion[:, :-1] + score.confusion[:, :-1].T
    first, second = np.triu_indices(len(errors), 1)
    worst = np.argsort(-errors[first, second], kind="stable")[:100]
    return sorted(
        pd.unique(np.column_stack([first[worst], second[worst]]).ravel())[:_MOST_CLASSES_IN_THE_GRID].tolist()
    )
