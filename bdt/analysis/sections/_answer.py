"""Hold a section of the report, with the tables behind it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from bdt.analysis._wording import number_text, p_text
from bdt.report import Block, Paragraph, ReportTable, Section

MOST_ROWS = 25
_MOST_COLUMNS = 12


@dataclass
class Answer:
    question: str
    blocks: list[Block] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)  # each is written whole, as CSV

    @property
    def section(self) -> Section:
        return Section(self.question, self.blocks)

    def add_table(
        self,
        name: str,
        caption: str,
        frame: pd.DataFrame,
        folded: bool = False,
        formats: Mapping[str, str] = {},
        shown: pd.DataFrame | None = None,
        is_whole: bool = False,
    ) -> None:
        """Add a table to the page, and keep all of it for a CSV file.

        Unless it `is_whole`, the page has only the first rows and columns of `frame`, or of `shown` if that
        is given.
        """
        self.tables[name] = frame
        part = frame if is_whole else (frame if shown is None else shown).iloc[:MOST_ROWS, :_MOST_COLUMNS]
        if part.shape[0] < len(frame) or part.shape[1] == _MOST_COLUMNS < frame.shape[1]:
            caption += f" (all of it is in tables/{name}.csv)"
        columns = [
            [_cell(value, formats.get(str(title), "")) for value in column] for title, column in part.items()
        ]
        align = "l" + "".join("r" if dtype.kind in "iuf" else "l" for dtype in part.dtypes)
        header = [
            str(frame.index.name or ""),
            *(_TITLES.get(str(title), str(title)) for title in part.columns),
        ]
        self.blocks.append(
            ReportTable(
                caption,
                header,
                [[str(label), *row] for label, *row in zip(part.index, *columns, strict=True)],
                align,
                folded,
            )
        )


_TITLES = {
    "p_value": "p",
    "f": "F",
    "wilks": "Wilks' Λ",
    "f_to_remove": "F to remove",
    "p_to_remove": "p to remove",
    "f_p_value": "p of F",
    "m": "Box's M",
    "chi_square": "χ²",
    "canonical_correlation": "canonical correlation",
    "partial_f": "F to enter",
    "partial_p_value": "p to enter",
}


def _cell(value: object, form: str) -> str:
    if not isinstance(value, float | int | np.number):
        return str(value)
    if np.isnan(value):
        return "–"
    if form == "p":
        return p_text(float(value)).removeprefix("p ").removeprefix("= ")
    return format(value, form) if form else number_text(float(value))


def not_independent(tests: str) -> Paragraph:
    return Paragraph(
        f"{tests} assume that the rows are independent, and rows that come in groups are not. So their "
        "p-values are too small. They are given as descriptions, and the verdict does not use them."
    )
