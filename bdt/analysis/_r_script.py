"""Write and run `analysis.R`, which repeats an analysis in the user's own R on `data.csv`."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from bdt._errors import BdtError, counted
from bdt.analysis.evaluation._study import Study
from bdt.analysis.sections._answer import Answer
from bdt.files import for_a_spreadsheet, write_csv
from bdt.formula import Design, deparse, in_backticks, parse, spelt_name
from bdt.inference import FitSummary
from bdt.parity.judge import Check, Worst, checks_table, digits_text
from bdt.parity.recording import record_r
from bdt.parity.running import Setting
from bdt.report import Code, Paragraph

DIGITS = 8
_ROWS_TO_COMPARE = 200
# R's manova squares the condition number, and takes long over many variables.
_MOST_CONDITION, _MOST_VARIABLES = 1e3, 200
# Means that are this many standard deviations from zero have too few digits left in their differences.
_MOST_OFFSET = 1e5


@dataclass(frozen=True)
class LiveCheck:
    checks: list[Check]
    versions: dict[str, str]
    left_out_rows: int

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    @property
    def sentence(self) -> str:
        if not self.passed:
            return f"R DISAGREES on {', '.join(check.name for check in self.checks if not check.passed)}."
        agreement = (
            f"R agrees to {digits_text(min(check.digits or 0 for check in self.checks))} digits on the fit"
        )
        if any(check.name == "held-out" for check in self.checks):
            return f"{agreement}, and on the held-out groups."
        if self.left_out_rows:
            return f"{agreement}, and on leave-one-out for {counted(self.left_out_rows, 'row')}."
        return f"{agreement}. The held-out figures were not compared."


def stored_rows(study: Study) -> pd.DataFrame:
    """Return what data.csv holds: the rows that were used, with any groups as the last column."""
    groups = study.rows.groups
    return (
        study.frame
        if groups is None or groups.name in study.frame
        else pd.concat([study.frame, groups], axis=1)
    )


def r_script(study: Study, summary: FitSummary) -> str:
    """Return the text of analysis.R, which holds bdt's numbers and compares R's with them."""
    frame, fit, in_r, design = stored_rows(study), study.fit, study.main.model.in_r, study.sample.predictors
    assert isinstance(design, Design)
    rows = np.unique(np.linspace(0, len(frame) - 1, _ROWS_TO_COMPARE).round().astype(int))
    tables = _tables(study, summary)
    expected = {name: part_of(fit) for name, (_, part_of) in in_r.parts.items()} | {
        "posterior": fit.predict(frame.iloc[rows]).posterior
    }
    if study.left_out is not None:
        expected["leave_one_out"] = study.left_out[rows]
    if folds := _folds(study):
        score = study.main.score
        expected |= {
            "held_out": np.nan_to_num(study.posterior[rows]),
            "held_out_confusion": score.confusion[:, :-1],
        }
    factors = [
        (
            position,
            [*map(for_a_spreadsheet, column.cat.categories)],
            column.cat.categories.tolist(),
            column.cat.ordered,
        )
        for position, (_, column) in enumerate(frame.items(), 1)
        if isinstance(column.dtype, pd.CategoricalDtype)
    ]
    loss = 1 - np.eye(len(study.labels)) if study.loss is None else study.loss
    # Not HTML, so no autoescape: every value goes through the `r` filter, which quotes it for R.
    environment = Environment(
        loader=PackageLoader("bdt.analysis", "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["r"] = _r_literal
    return environment.get_template("analysis.R.jinja").render(
        in_r=in_r,
        factors=factors,
        names=frame.columns.tolist(),
        formula=_formula(design),
        options=study.main.model.options,
        group=None if study.rows.groups is None else frame.columns.get_loc(study.rows.groups.name) + 1,  # type: ignore[operator]
        columns=study.frame.shape[1],
        folds=folds,
        loss=np.ravel(loss, order="F").tolist() if folds else [],
        prior=np.asarray(fit.prior).tolist(),
        rows=(rows + 1).tolist(),
        expected={name: np.ravel(values, order="F").tolist() for name, values in (expected | tables).items()},
        digits_needed=DIGITS,
    )


def run_in_r(script: str, frame: pd.DataFrame) -> LiveCheck:
    """Run the very script that the user gets."""
    with TemporaryDirectory(prefix="bdt-") as folder:
        with Path(folder, "data.csv").open("wb") as stream:
            write_csv(frame, stream)
        Path(folder, "analysis.R").write_text(script, "utf-8")
        try:
            answers = record_r(Path(folder, "analysis.R"), Setting(arguments=["--never-stop"]))
        except BdtError as error:
            raise BdtError(str(error).replace(str(Path(folder, "analysis.R")), "analysis.R")) from None
        evidence, left_out = answers.value_of("evidence"), int(answers.value_of("left_out_rows")[0])
    checks = [
        Check(
            str(name).replace("_", "-"),
            "live R",
            f"{DIGITS} digits",
            bool(row.digits >= DIGITS),
            row.digits,
            worst=Worst(f"[{row['at'] - 1:.0f}]", row.bdt, row.R),
        )
        for name, row in evidence.astype(object).iterrows()
    ]
    return LiveCheck(checks, dict(answers.versions), left_out)


def check_in_r(study: Study, live: LiveCheck | None) -> Answer:
    package = study.main.model.in_r.package
    groups = "It also holds out the same groups, and counts the same decisions. " if _folds(study) else ""
    how = (
        f"analysis.R repeats this fit with {package}, and the tests and coefficients where base R can, on "
        f"the cleaned rows in data.csv. It compares posteriors on up to {_ROWS_TO_COMPARE} evenly spaced "
        f"rows. {groups}It asks for {DIGITS} digits, because both sides lose some on data that are nearly "
        "collinear or far from zero."
    )
    state = (
        "This fit has not been checked against R. Add --live to do that here."
        if live is None
        else live.sentence
    )
    answer = Answer("The check against R", [Paragraph(f"{state} {how}"), Code("Rscript analysis.R")])
    if live is not None:
        caption = f"Run in R {live.versions['R']}, with {package} {live.versions.get(package)}"
        answer.blocks.append(checks_table(caption, live.checks, folded=live.passed))
    return answer


def _formula(design: Design) -> str:
    """Spell a formula for any locale.

    Names that are not ASCII go in backticks, in which R takes any letter.
    """
    return deparse(
        parse(design.formula), lambda name: spelt_name(name) if name.isascii() else in_backticks(name)
    )


def _folds(study: Study) -> dict[str, list[Any]]:
    """Return each group's fold, and each fold's formula if that varies. With no groups, return nothing."""
    refits, groups, design = study.main.refits, study.rows.group_codes, study.every_term.predictors
    if refits is None or refits.resamples is None or groups is None:
        return {}
    assert isinstance(design, Design)
    numbers = np.zeros(groups.max() + 1, dtype=int)
    for number, fold in enumerate(refits.resamples, 1):
        numbers[groups[fold.held_out]] = number
    if study.steps is None:
        return {"numbers": numbers.tolist(), "formulas": []}
    chosen = (refits.selections.get(at, [0]) for at in range(len(refits.resamples)))
    return {"numbers": numbers.tolist(), "formulas": [_formula(design.with_terms(terms)) for terms in chosen]}


def _tables(study: Study, summary: FitSummary) -> dict[str, Any]:
    """Return the tests and coefficients that R is to check, or none if R cannot compute them precisely."""
    root = study.summary.pooled.root
    lengths = np.linalg.norm(root, axis=0)
    if not (
        root.shape[1] <= min(len(root), _MOST_VARIABLES)
        and (np.abs(study.summary.means) * np.sqrt(len(study.frame)) < _MOST_OFFSET * lengths).all()
        and np.linalg.cond(root / lengths) < _MOST_CONDITION
    ):
        return {}
    variables = summary.variables
    tables: dict[str, Any] = {
        "f_alone": variables["f"],
        "p_alone": variables["p_value"],
        "f_to_remove": variables["f_to_remove"],
    }
    tables |= {
        name: getattr(summary, name)
        for name in ("standardized", "structure", "centroids", "class_distances", "classification_functions")
    }
    tables["canonical_correlations"] = summary.axes["canonical_correlation"]
    if root.shape[1] > 1:
        tables |= {
            "manova": summary.manova["statistic"],
            "manova_f": summary.manova["f"],
            "p_manova": summary.manova["p_value"],
        }
    determinants = study.summary.pooled.log_determinants
    if determinants is not None and np.isfinite(determinants).all():
        tables["box_m"] = summary.box_m.statistic
    return tables


def _r_literal(value: Any) -> str:
    if isinstance(value, str):
        return '"' + "".join(map(_r_character, value)) + '"'
    if not isinstance(value, list):
        return {"nan": "NA", "inf": "Inf", "-inf": "-Inf"}.get(repr(value), repr(value))
    items = [_r_literal(item) for item in value]
    per_line = {str: 1 if len(items) > 8 else 8, float: 4, int: 15}[type(value[0])]
    lines = (", ".join(items[at : at + per_line]) for at in range(0, len(items), per_line))
    return "c(" + ",\n    ".join(lines) + ")"


def _r_character(character: str) -> str:
    """Spell a character for a string of R's in ASCII, so that the script suits any encoding."""
    if character in '"\\':
        return "\\" + character
    return character if character.isascii() and character.isprintable() else f"\\U{{{ord(character):x}}}"
