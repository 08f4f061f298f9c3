"""Make the sections that few readers need: how the file was read, and the fit itself."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pandas as pd

from bdt._data import Floats, Integers
from bdt._errors import BdtError, counted, listed
from bdt.analysis.data._columns import Dataset
from bdt.analysis.evaluation._study import Study
from bdt.analysis.sections._answer import MOST_ROWS, Answer
from bdt.analysis.sections._digits import USUAL_DIGITS, digits_to_print
from bdt.files import Source
from bdt.report import Code, Paragraph, ReportTable
from bdt.theory import Boundary

MOST_REMARKS = 12  # in the box at the top

_MOST_LINES, _MOST_MEANS = 300, 20_000  # of a fit that is printed
_MOST_TERMS = 500


def what_was_read(source: Source, dataset: Dataset) -> Answer:
    answer = Answer("What was read")
    answer.blocks.append(
        Paragraph(
            f"{source.path.name} was read as {source.account}. It has {counted(dataset.rows_read, 'row')} of "
            f"data, of which {len(dataset.frame):,} were used. Rows are numbered as in the file."
        )
    )
    unnamed = "left out: it has no name, as with R's row names"
    roles = [dataset.roles.get(name, "not chosen") if name else unnamed for name in source.names]
    names = pd.Index([name or f"(column {at + 1})" for at, name in enumerate(source.names)], name="column")
    answer.add_table(
        "columns",
        f"The {counted(len(roles), 'column')}",
        pd.DataFrame({"used as": roles}, index=names),
        folded=True,
    )
    if dropped := dataset.dropped_rows:
        rows = [
            [name, f"{len(rows):,}", listed(rows.tolist(), most=12)]
            for name, rows in list(dropped.items())[:MOST_ROWS]
        ]
        answer.blocks.append(
            ReportTable(
                "The dropped rows (all are in tables/dropped.csv)",
                ["Missing", "Count", "Rows"],
                rows,
                "lrl",
                folded=True,
            )
        )
        lacking = np.repeat(list(dropped), list(map(len, dropped.values())))
        answer.tables["dropped"] = pd.DataFrame(
            {"missing": lacking}, index=pd.Index(np.concatenate(list(dropped.values())), name="row")
        ).sort_index(kind="stable")
    if len(dataset.remarks) > MOST_REMARKS:
        answer.blocks.append(
            ReportTable(
                "Every remark", ["Remark"], [[remark] for remark in dataset.remarks], "l", folded=True
            )
        )
    return answer


def the_fit(study: Study) -> Answer:
    answer, fit = Answer("The fit"), study.fit
    lines = (
        str(fit).strip("\n").split("\n")
        if np.size(fit.means) <= _MOST_MEANS
        else ["It is too long to print."]
    )
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = [f"… and {len(lines) - _MOST_LINES:,} more lines."]
    answer.blocks += [
        Paragraph(
            "model.json holds the whole fit, for bdt predict. The folders tables and figures hold all that "
            "this page shows."
        ),
        Code("\n".join(lines), caption=f"The {study.main.name} fit, as it prints"),
    ]
    if len(fit.levels) == 2 and study.sample.table.width <= _MOST_TERMS and hasattr(type(fit), "rule"):
        with suppress(BdtError):  # costs under which a class is never chosen leave no boundary
            _add_boundary(answer, study, fit.rule.boundary(loss=study.loss))  # type: ignore[attr-defined]
    return answer


def _add_boundary(answer: Answer, study: Study, boundary: Boundary) -> None:
    if np.count_nonzero(boundary.quadratic) / 2 + len(boundary.linear) > _MOST_TERMS:
        return

    def classify(points: Floats, rounded: Callable[[Floats], Floats]) -> Integers:
        # The equation has one coefficient for each pair of features.
        quadratic = np.triu(boundary.quadratic) + np.triu(boundary.quadratic, 1)
        slopes = points @ rounded(quadratic) + rounded(boundary.linear)
        left_side = np.einsum("ij,ij->i", slopes, points) + rounded(np.array(boundary.constant))
        return np.asarray(left_side > 0, np.intp)

    first, second = study.labels
    caption = (
        f"Its boundary. The left side is the log of the posterior odds of {first!r} against {second!r}"
        if study.loss is None
        else f"Its boundary under your costs. It says {first!r} where the left side is positive"
    )
    digits = max(USUAL_DIGITS, digits_to_print(study.sample.table, classify, boundary.quadratic.size))
    answer.blocks.append(Code(boundary.equation(digits=digits), wrap=True, caption=caption))
