"""Say whether the assumptions hold: equal covariances, normality, and no rows far from every class."""

from contextlib import suppress

import numpy as np
import pandas as pd

from bdt._data import Floats, Integers, Mask, Table, row_blocks
from bdt._errors import BdtError, counted, listed
from bdt.analysis._wording import in_words, number_text, p_text
from bdt.analysis.evaluation._study import Study
from bdt.analysis.sections import _figures as figures
from bdt.analysis.sections._answer import MOST_ROWS, Answer, not_independent
from bdt.discriminant import FAR_CHANCE, Fit, distance_dimensions, distance_limits, training_rows
from bdt.evaluation import SIGNIFICANCE, chance_of_at_least
from bdt.formula import Design
from bdt.inference import MOST_ROWS_FOR_SHAPIRO, BoxM, FitSummary, mardia, mshapiro_test, table_of
from bdt.report import Paragraph

# Box's test is so sensitive that it is usually read at this level.
_BOX_LEVEL = 0.001
_MOST_VARIABLES = 100


def assumptions(study: Study, summary: FitSummary, is_grouped: bool) -> Answer:
    answer = Answer("Do the assumptions hold?")
    if is_grouped:
        answer.blocks.append(not_independent("Box's M and the tests of normality"))
    try:
        answer.blocks.append(Paragraph(_box_m(summary.box_m, is_grouped)))
        answer.tables["box-m"] = table_of(summary, "box_m")
    except BdtError as reason:
        answer.blocks.append(Paragraph(str(reason)))
    _add_normality(answer, study, is_grouped)
    design = study.sample.predictors
    if isinstance(design, Design) and (factors := [part.plain_name for part in design.parts if part.levels]):
        answer.blocks.append(
            Paragraph(
                f"A factor cannot be Gaussian, so with {listed(factors)} these tests are only a rough guide."
            )
        )
    if (limits := distance_limits(study.fit)) is None:
        answer.blocks.append(
            Paragraph(
                "With so many variables for so few rows, there is no telling how far from its class a row "
                "should lie."
            )
        )
    else:
        _add_distances(answer, study, limits)
    return answer


def _box_m(box: BoxM, is_grouped: bool) -> str:
    statistics = (
        f"M = {number_text(box.m)}, F({box.df:,}, {number_text(box.df2)}) = {number_text(box.f)}, "
        f"{p_text(box.f_p_value)}; or χ²({box.df:,}) = {number_text(box.statistic)}, {p_text(box.p_value)}."
    )
    if is_grouped:
        return f"Box's test of equal covariances gives {statistics}"
    if box.p_value >= _BOX_LEVEL:
        return (
            "By Box's M, the classes' covariances do not clearly differ, at the usual level of "
            f"{_BOX_LEVEL:g}: {statistics}"
        )
    return (
        f"By Box's M, the classes' covariances differ: {statistics} lda assumes that they do not. Whether "
        "that costs anything shows in the comparison of models above."
    )


def _add_normality(answer: Answer, study: Study, is_grouped: bool) -> None:
    """Test each class for normality. A large one is tested on evenly spaced rows."""
    table, tests = study.sample.table, {}
    members = list(study.sample.members.values()) if table.width <= _MOST_VARIABLES else []
    for label, rows in zip(study.labels[:MOST_ROWS], members, strict=False):
        points = table.rows(rows[:: 1 + (len(rows) - 1) // MOST_ROWS_FOR_SHAPIRO])
        with suppress(BdtError):  # a class that is too small or singular
            moments, shapiro = mardia(points), mshapiro_test(points)
            p_skew = moments.p_small if len(points) < 20 else moments.p_skew
            tests[label] = [
                len(points),
                moments.b1p,
                p_skew,
                moments.b2p,
                moments.p_kurt,
                shapiro.statistic,
                shapiro.p_value,
            ]
    if not tests:
        answer.blocks.append(
            Paragraph(
                "Normality was not tested. That needs a class whose covariance is not singular, and at "
                f"most {_MOST_VARIABLES} variables."
            )
        )
        return
    columns = ["rows", "skewness", "p of skewness", "kurtosis", "p of kurtosis", "Shapiro–Wilk W", "p of W"]
    frame = pd.DataFrame.from_dict(tests, orient="index", columns=columns).rename_axis("class")
    unlike = frame.index[
        frame[["p of skewness", "p of kurtosis"]].min(axis=1) < SIGNIFICANCE / (2 * len(frame))
    ]
    if not is_grouped:
        finding = (
            f"{in_words(map(repr, unlike))} {'is' if len(unlike) == 1 else 'are'} not"
            if len(unlike)
            else "none is clearly other than"
        )
        answer.blocks.append(
            Paragraph(
                f"Of the {counted(len(frame), 'class')} tested for Mardia's skewness and kurtosis, "
                f"{finding} Gaussian, "
                "at 5% over all those tests. The held-out figures do not assume it, but the posteriors do."
            )
        )
    caption = "Tests of normality. Shapiro and Wilk's looks towards the farthest row, so its p is too small"
    answer.add_table("normality", caption, frame, folded=True, formats=dict.fromkeys(columns[2::2], "p"))


def _add_distances(answer: Answer, study: Study, limits: Floats) -> None:
    rows = training_rows(study.fit)
    own, nearest, least, is_far = _distances(study.fit, rows.table, rows.codes.astype(np.intp), limits)
    beyond, expected = int((own > limits[rows.codes]).sum()), FAR_CHANCE * len(own)
    are_heavy = chance_of_at_least(beyond, len(own), FAR_CHANCE) < 0.01
    text = (
        f"Of the fitted rows, {beyond:,} {'is far from its' if beyond == 1 else 'are far from their'} own "
        f"class, where chance would give about {number_text(round(expected, 1))}."
        + (" So the classes' tails are heavier than a Gaussian's." if are_heavy else "")
        + f" Far from every class: {counted(int(is_far.sum()), 'row')}."
    )
    answer.blocks += [Paragraph(text), figures.quantiles(own, distance_dimensions(study.fit))]
    if is_far.any():
        labels = pd.Index(study.labels)
        columns = {
            "class": labels[rows.codes[is_far]],
            "nearest": labels[nearest[is_far]],
            "squared distance": least[is_far],
        }
        table = pd.DataFrame(columns, index=study.frame.index[is_far].rename("row"))
        answer.add_table(
            "far-rows",
            "The rows that are far from every class",
            table.sort_values("squared distance", ascending=False),
            folded=len(table) > 5,
        )


def _distances(
    fit: Fit, table: Table, codes: Integers, limits: Floats
) -> tuple[Floats, Integers, Floats, Mask]:
    """Measure how far each row is from the classes.

    Return its distance from its own class, its nearest class, the distance to that, and whether it is far
    from every class.
    """
    parts = []
    for rows in row_blocks(table.height, len(limits) // 4):
        distances = np.asarray(fit.distances(Table(table.rows(rows))))
        own = distances[np.arange(len(distances)), codes[rows]]
        parts.append((own, distances.argmin(axis=1), distances.min(axis=1), (distances > limits).all(axis=1)))
    own, nearest, least, is_far = map(np.concatenate, zip(*parts, strict=True))
    return own, nearest, least, is_far
