"""The `bdt` command. Each command imports what it needs, so that --help stays quick."""

import os
import shlex
import sys
import traceback
import warnings
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Annotated

import typer
from typer import Argument, Option

from reproduce.options import (
    DataFile,
    DecimalMark,
    Encoding,
    Folder,
    Gaps,
    Header,
    Live,
    Missing,
    Separator,
    Sheet,
    Skip,
)
from reproduce.terminal import complain, progress, quote, say, show_file

_DISAGREEMENT, _BAD_INPUT, _FAULT, _CLOSED_PIPE = 1, 2, 3, 141

app = typer.Typer(
    help="Gaussian discriminant analysis that gives R's numbers, and proves it.",
    epilog="Exit status: 0 done, 1 a check disagreed, 2 bad input or no R, 3 a fault in bdt.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from bdt import __version__

        say(f"bdt {__version__}")
        raise typer.Exit


@app.callback()
def _common(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    # We draw only into files, and the backend that Jupyter exports may not be installed here.
    if "matplotlib" not in sys.modules:
        os.environ["MPLBACKEND"] = "agg"


@app.command()
def reproduce(
    out: Folder = Path("bdt-report"),
    seed: Annotated[int, Option(metavar="N", help="R's set.seed for the simulation.")] = 1,
    live: Live = False,
) -> None:
    """Redo both articles, check them against R, and write a report."""
    with progress() as step:
        from bdt.report import check_folder, write_report
        from reproduce.articles import RESULTS, reproduce_articles

        check_folder(out, "reproduce", [RESULTS])
        report, proof = reproduce_articles(seed, live, step)
        page = write_report(report, out, notify=complain)
    _finish([*proof.summary(), f"Report: {page}"], bool(proof.where(False)))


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
    _finish(proof.summary(), bool(proof.where(False)))


@app.command()
def compare(
    context: typer.Context,
    script: Annotated[
        Path,
        Argument(metavar="R_SIDE", help="An .R, .Rmd or .qmd file to run; or an .RData file, or a table."),
    ],
    port: Annotated[
        Path, Argument(metavar="PYTHON_SIDE", help="A .py, .ipynb or .qmd file to run; or a table.")
    ],
    out: Folder = Path("bdt-comparison"),
    strict: Annotated[
        bool, Option("--strict", help="Also fail if any of R's results was not compared. Use this in CI.")
    ] = False,
    repair: Annotated[
        bool, Option("--repair", help="Try known edits on a copy of the port, which is run again for each.")
    ] = False,
    digits: Annotated[
        int | None, Option(metavar="N", min=1, max=15, help="How many must agree. By default, 8.")
    ] = None,
    pair: Annotated[
        list[str] | None, Option(metavar="R=PYTHON", help="Pair two results whose names differ.")
    ] = None,
    only: Annotated[
        list[str] | None, Option(metavar="A,B*,...", help="Compare only these of R's results.")
    ] = None,
    skip: Annotated[
        list[str] | None, Option(metavar="A,B*,...", help="Leave out these of R's results.")
    ] = None,
    accept: Annotated[
        list[str] | None, Option(metavar="CAUSE,...", help="Let differences with these causes pass.")
    ] = None,
    key: Annotated[
        list[str] | None, Option(metavar="A,B,...", help="Match tables' rows by these columns.")
    ] = None,
    settings: Annotated[Path | None, Option(metavar="FILE", help="A validation plan, in TOML.")] = None,
    cwd: Annotated[
        Path | None,
        Option(metavar="DIR", help="Where to run both sides. By default, each in its own folder."),
    ] = None,
    r_args: Annotated[str, Option(metavar="TEXT", help="Arguments for the R script.")] = "",
    python_args: Annotated[str, Option(metavar="TEXT", help="Arguments for the port.")] = "",
    rscript: Annotated[str | None, Option(metavar="EXE", help="The Rscript to use.")] = None,
    python: Annotated[
        str | None, Option(metavar="EXE", help="The Python to use. It need not have bdt.")
    ] = None,
    watch: Annotated[bool, Option("--watch", help="Show what the scripts print, as they run.")] = False,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Also write JUnit XML.")] = None,
    store: Annotated[bool, Option("--store", help="Run R, and keep its answers beside the script.")] = False,
    live: Annotated[bool, Option("--live", help="Run R even if it has fresh stored answers.")] = False,
) -> None:
    """Run your R and your port of it, and say where and why they differ."""
    with progress() as step:
        from bdt import parity
        from bdt.report import unwinding_on_sigterm

        lists = {"pairs": pair, "only": only, "skip": skip, "key": key, "accept": accept}
        plan = parity.plan_from(
            settings, digits, strict, **{name: each or () for name, each in lists.items()}
        )
        in_r, in_python = (
            parity.Setting(program, cwd, _words(text, option), step, quote if watch else None)
            for program, text, option in (
                (rscript, r_args, "--r-args"),
                (python, python_args, "--python-args"),
            )
        )
        command = shlex.join(["bdt", *context.obj])
        request = parity.Request(
            script, port, out, plan, in_r, in_python, junit, store, live, repair, command
        )
        with unwinding_on_sigterm(), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: complain(str(message))
            warnings.filterwarnings("always", "(?s).* is stale")
            lines, fails = parity.compare_sides(request, step, complain)
    _finish(lines, fails)


def _words(text: str, option: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise typer.BadParameter(f"{error}.", param_hint=option) from None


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
    method: Annotated[
        str,
        Option(
            metavar="NAME",
            help="The model to report and save: lda, qda, naive-bayes, sda, rda, lda-t, qda-t, lda-mve or "
            "qda-mve. Options may follow, as in 'rda(gamma=0.2, lambda=0.4)'.",
        ),
    ] = "lda",
    prior: Annotated[
        list[str] | None,
        Option(metavar="A=P,B=Q,...", help="Priors, or equal. By default, the classes' shares."),
    ] = None,
    cost: Annotated[
        list[str] | None, Option(metavar="A=C,A:B=C", help="The cost of missing an A, or of calling it B.")
    ] = None,
    select: Annotated[
        bool, Option("--select", help="Select variables stepwise, afresh in each fold.")
    ] = False,
    test: Annotated[Path | None, Option(metavar="FILE", help="Judge the models on these rows.")] = None,
    group: Annotated[
        str | None,
        Option(metavar="COLUMN", help="Rows that belong together, such as one subject's, to hold out whole."),
    ] = None,
    permutations: Annotated[
        int | None,
        Option(
            metavar="N",
            min=0,
            max=1_000_000,
            help="For the test against chance. By default, 999 if that is quick.",
        ),
    ] = None,
    sheet: Sheet = None,
    decimal: DecimalMark = None,
    encoding: Encoding = None,
    separator: Separator = None,
    header: Header = None,
    skip: Skip = None,
    missing: Missing = None,
    live: Live = False,
) -> None:
    """Fit your own file, and write a report, a model and an R script."""
    with progress() as step:
        from bdt.analysis import FILES, Request, analyze_file
        from bdt.files import Reading
        from bdt.report import check_folder, write_report

        inputs = [file] if test is None else [file, test]
        check_folder(out, "analyze", FILES, inputs)
        request = Request(
            class_column,
            features or (),
            formula,
            prior or (),
            method,
            cost or (),
            select,
            test,
            group,
            permutations,
        )
        reading = Reading(sheet, decimal, encoding, separator, header, skip, missing or ())
        analysis = analyze_file(file, request, reading, live, step)
        step("Writing the report, the model and the data")
        page = write_report(analysis.report, out, inputs, notify=complain)
    for remark in analysis.remarks:
        complain(remark)
    _finish([*analysis.lines, f"Report: {page}"], analysis.disagrees)


@app.command()
def predict(
    model: Annotated[
        Path, Argument(metavar="MODEL", help="A model.json, or an .rds file of an lda or a qda.")
    ],
    file: DataFile,
    out: Annotated[
        Path | None, Option("--out", metavar="FILE", help="The CSV to write. By default, standard output.")
    ] = None,
    distances: Annotated[
        bool, Option("--distances", help="Add each row's squared distance from each class.")
    ] = False,
    reject: Annotated[
        float | None,
        Option(metavar="P", min=0, max=1, help="Give no class to a row whose best posterior is under this."),
    ] = None,
    gaps: Annotated[
        Gaps | None, Option("--missing", help="Judge a row with gaps on the values that it has.")
    ] = None,
    sheet: Sheet = None,
    decimal: DecimalMark = None,
    encoding: Encoding = None,
    separator: Separator = None,
    header: Header = None,
    skip: Skip = None,
    missing: Missing = None,
) -> None:
    """Classify the rows of a file with a saved model."""
    from bdt import BdtError
    from bdt.analysis import Asking, predict_file
    from bdt.files import Reading
    from bdt.report import check_destination, write_whole

    reading, remarks = Reading(sheet, decimal, encoding, separator, header, skip, missing or ()), list[str]()

    def write(stream: IO[bytes]) -> None:
        with progress() as step:
            remarks.extend(
                predict_file(
                    model,
                    file,
                    reading,
                    Asking(distances, reject, "marginalize" if gaps else None),
                    stream,
                    step,
                )
            )

    if out is None:
        # Spooled, so that a bad row late in the file leaves nothing half written.
        with TemporaryFile() as spool:
            write(spool)
            show_file(spool)
    elif out.suffix.lower() in (".xlsx", ".xls"):
        raise BdtError("Predictions are written as CSV. Give --out a name that ends in .csv.")
    else:
        check_destination(out.parent, [out.name], [model, file])
        write_whole({out: write})
    for remark in remarks:
        complain(remark)


def _finish(lines: list[str], disagrees: bool) -> None:
    for line in lines:
        say(line)
    raise typer.Exit(_DISAGREEMENT if disagrees else 0)


def main(arguments: list[str] | None = None) -> int:
    """Run the command, turning every expected failure into a line on standard error."""
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        return app(arguments or ["--help"], prog_name="bdt", standalone_mode=False, obj=arguments) or 0
    except SystemExit as request:  # Typer's answer to a closed pipe is 1, and ours to SIGTERM is 143
        return _CLOSED_PIPE if request.code == 1 else int(request.code or 0)
    except Exception as error:
        if (lines := _message_for(error)) is None:
            traceback.print_exc()
            complain("This is a fault in bdt, and not in your input.")
            return _FAULT
        complain(lines[0])
        for line in lines[1:]:
            quote(line)
        return _BAD_INPUT


def _message_for(error: Exception) -> list[str] | None:
    if hasattr(error, "format_message"):  # a usage error; Typer does not export their base class
        return [f"{error.format_message().removesuffix('.')}. See bdt --help."]
    if isinstance(error, OSError):
        return [f"{os.fspath(error.filename)}: {error.strerror}." if error.filename else f"{error}."]
    if isinstance(error, MemoryError):
        return ["There is not enough memory for this file. Use fewer rows or columns."]
    from bdt import BdtError
    from bdt.parity import ScriptError

    if isinstance(error, ScriptError):
        return str(error).splitlines()
    return [str(error)] if isinstance(error, BdtError) else None
