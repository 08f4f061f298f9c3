"""`analysis.R` and `data.csv`, which repeat a fit in the user's own R."""

import textwrap
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

import bdt
from bdt.discriminant._expression import is_name, tokens
from r_reference.bridge import LiveR
from r_reference.case import Standard
from r_reference.compare import Refusal
from r_reference.verify import Check
from reproduce.own_data.cells import for_a_spreadsheet
from reproduce.own_data.export import write_csv

STANDARD = Standard(8, "Both sides lose digits on data that are nearly collinear or far from zero.")
_ROWS_TO_COMPARE = 200


def r_script(
    fit: bdt.LdaFit | bdt.QdaFit, formula: str, frame: pd.DataFrame, left_out: Any, given_prior: bool
) -> str:
    """`frame` has the classes in its first column, and `left_out` holds its leave-one-out posteriors."""
    rows = np.unique(np.linspace(0, len(frame) - 1, _ROWS_TO_COMPARE).round().astype(int))
    is_lda = isinstance(fit, bdt.LdaFit)
    expected = {
        "prior": fit.prior,
        "means": fit.means,
        **({"scaling": fit.scaling, "svd": fit.svd} if isinstance(fit, bdt.LdaFit) else {"ldet": fit.ldet}),
        "posterior": fit.predict(frame.iloc[rows]).posterior,
        "leave_one_out": np.asarray(left_out)[rows],
    }
    levels = {
        position: column.cat.categories.tolist()
        for position, (_, column) in enumerate(frame.items(), 1)
        if isinstance(column.dtype, pd.CategoricalDtype)
    }
    # Not HTML, so no autoescape: every value goes through the `r` filter, which quotes it for R.
    environment = Environment(
        loader=PackageLoader("reproduce.own_data", "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["r"] = _r_literal
    return environment.get_template("analysis.R.jinja").render(
        method="lda" if is_lda else "qda",
        factors=[
            (position, [*map(for_a_spreadsheet, labels)], labels) for position, labels in levels.items()
        ],
        names=frame.columns.tolist(),
        formula=_portable(formula),
        prior=fit.prior.tolist() if given_prior else None,
        rows=(rows + 1).tolist(),
        expected={name: np.ravel(values, order="F").tolist() for name, values in expected.items()},
        digits_needed=STANDARD.digits,
    )


def write_data(frame: pd.DataFrame, path: Path) -> None:
    with path.open("wb") as stream:
        write_csv(dict(frame.items()), stream)


def run_in(r: LiveR, script: str, frame: pd.DataFrame) -> list[Check]:
    """Run the very script that the user gets."""
    with TemporaryDirectory() as folder:
        write_data(frame, Path(folder, "data.csv"))
        digits = r.evaluate(f"{script}\nas.list(digits_agreeing)", {"bdt_folder": folder})
    if isinstance(digits, Refusal):
        return [Check("analysis.R", r.source, str(STANDARD), False, detail=f"R stopped: {digits.message}")]
    measured = {name: float(np.asarray(value)[0]) for name, value in dict(digits).items()}
    return [
        Check(name.replace("_", "-"), r.source, str(STANDARD), value >= (STANDARD.digits or 0), value)
        for name, value in measured.items()
    ]


def _portable(formula: str) -> str:
    """Which letters R takes in a bare name depends on its locale; in backticks it takes any."""
    return " ".join(
        f"`{word}`" if is_name(word) and not word.isascii() and word[0] != "`" else word
        for word in tokens(formula)
    )


def _r_literal(value: Any) -> str:
    if isinstance(value, str):
        return '"' + "".join(map(_r_character, value)) + '"'
    if not isinstance(value, list):
        return "NA" if np.isnan(value) else repr(value)
    items = [_r_literal(item) for item in value]
    if any(isinstance(item, str) for item in value):
        return "c(" + ("," + ("\n    " if len(items) > 8 else " ")).join(items) + ")"
    return "c(" + textwrap.fill(", ".join(items), 110, subsequent_indent="    ", break_on_hyphens=False) + ")"


def _r_character(character: str) -> str:
    """The script is pure ASCII, so that it means the same in any encoding."""
    if character in '"\\':
        return "\\" + character
    return character if character.isascii() and character.isprintable() else f"\\U{{{ord(character):x}}}"
