"""The `bdt` command. Each command imports what it needs, so that --help stays quick."""

import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from reproduce.terminal import complain, progress, say

_DISAGREEMENT, _BAD_INPUT = 1, 2


class Method(StrEnum):
    LDA = "lda"
    QDA = "qda"


class Decimal(StrEnum):
    POINT = "point"
    COMMA = "comma"


Folder = Annotated[Path, Option("--out", metavar="DIR", help="The folder to write to.")]
Live = Annotated[bool, Option("--live", help="Check against your own R, through rpy2.")]
DataFile = Annotated[Path, Argument(metavar="FILE", help="A CSV, TSV or xlsx file with a header row.")]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The workbook's sheet, if it has several.")]
DecimalMark = Annotated[Decimal | None, Option(help="The decimal mark, where the file leaves it in doubt.")]

app = typer.Typer(
    help="Gaussian discriminant analysis that gives R's numbers, and proves it.",
    epilog="Exit status: 0 done, 1 a check disagreed, 2 bad input or no R.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.command()
def reproduce(
    out: Folder = Path("bdt-report"),
    seed: Annotated[int, Option(metavar="N", help="R's set.seed for the simulation.")] = 1,
    live: Live = False,
) -> None:
    """Redo both articles, check them against R, and write a report."""
    with progress() as step:
        from reproduce.articles import RESULTS, reproduce_articles
        from reproduce.report.render import check_folder, write_report

        check_folder(out, [RESULTS])
        report, proof = reproduce_articles(seed, live, step)
        page = write_report(report, out)
    for line in [*proof.summary(), f"Report: {page}"]:
        say(line)
    raise typer.Exit(_DISAGREEMENT if proof.where(False) else 0)


@app.command()
def verify(
    live: Live = False,
    pattern: Annotated[
        str, Option("-k", metavar="PATTERN", help="Only checks whose names contain this.")
    ] = "",
) -> None:
    """Check every function against R's answers."""
    with progress() as step:
        from reproduce.proof import prove

        proof = prove(live, step, pattern=pattern)
    for line in proof.summary():
        say(line)
    raise typer.Exit(_DISAGREEMENT if proof.where(False) else 0)


@app.command()
def analyze(
    file: DataFile,
    class_column: Annotated[
        str | None, Option("--class", metavar="COLUMN", help="The column that holds the classes.")
    ] = None,
    out: Folder = Path("bdt-analysis"),
    features: Annotated[
        list[str] | None, Option(metavar="A,B,...", help="The columns to use. By default, all that suit.")
    ] = None,
    formula: Annotated[
        str | None, Option(metavar="TEXT", help="An R formula, such as 'g ~ log(x) + y'.")
    ] = None,
    method: Annotated[Method, Option(case_sensitive=False, help="The model to print and save.")] = Method.LDA,
    prior: Annotated[
        list[str] | None, Option(metavar="A=P,B=Q,...", help="Priors. By default, the classes' shares.")
    ] = None,
    sheet: Sheet = None,
    decimal: DecimalMark = None,
    live: Live = False,
) -> None:
    """Fit your own file, and write a report, a model and an R script."""
    with progress() as step:
        from reproduce.own_data.analysis import FILES, analyze_file
        from reproduce.own_data.choices import Request
        from reproduce.own_data.source import open_source
        from reproduce.report.render import check_folder, write_report

        check_folder(out, FILES, inputs=[file])
        request = Request(class_column, features or [], formula, prior or [], method.value)
        with open_source(file, request.names, sheet, decimal) as source:
            report = analyze_file(source, request, live, step)
        step("Writing the report, the model and the data")
        page = write_report(report, out)
    for remark in report.verdict.remarks:
        complain(remark)
    say(report.verdict.headline)
    say(f"Report: {page}")
    raise typer.Exit(_DISAGREEMENT if report.verdict.passed is False else 0)


@app.command()
def predict(
    model: Annotated[Path, Argument(metavar="MODEL", help="The model.json that analyze wrote.")],
    file: DataFile,
    out: Annotated[
        Path | None, Option("--out", metavar="FILE", help="The CSV to write. By default, standard output.")
    ] = None,
    sheet: Sheet = None,
    decimal: DecimalMark = None,
) -> None:
    """Classify the rows of a file with a saved model."""
    from reproduce.own_data.predict import destination, predict_file

    with destination(out, inputs=[model, file]) as stream, progress() as step:
        remarks = predict_file(model, file, sheet, decimal, stream, step)
    for remark in remarks:
        complain(remark)


def main(arguments: list[str] | None = None) -> int:
    """Run the command, turning every expected failure into a line on standard error."""
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        return app(arguments or ["--help"], prog_name="bdt", standalone_mode=False) or 0
    except Exception as error:
        message = _message_for(error)
        if message is None:
            raise
        complain(message)
        return _BAD_INPUT


def _message_for(error: Exception) -> str | None:
    if hasattr(error, "format_message"):  # a usage error; Typer does not export their base class
        return f"{error.format_message()} See bdt --help."
    if isinstance(error, OSError):
        return f"{os.fspath(error.filename)}: {error.strerror}." if error.filename else f"{error}."
    if isinstance(error, MemoryError):
        return "There is not enough memory for this file. Use fewer rows or columns."
    from bdt import BdtError

    return str(error) if isinstance(error, BdtError) else None
