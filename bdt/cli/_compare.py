"""`bdt compare` checks a user's port against their R."""

import re
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from bdt._shell import shell_join, shell_split
from bdt.cli._options import Folder
from bdt.cli._terminal import finish, progress, quote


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
    strict: Annotated[bool, Option("--strict", help="Demand a partner for every step too.")] = False,
    repair: Annotated[
        bool, Option("--repair", help="Try edits on copies of both scripts, which are run again for each.")
    ] = False,
    vary: Annotated[
        int | None,
        Option(
            metavar="[N]", min=1, help="Also compare on variations of your data, in N runs. By default, 14."
        ),
    ] = None,
    data: Annotated[
        Path | None, Option(metavar="DIR", help="Also compare with the tables in DIR in the place of yours.")
    ] = None,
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
    project: Annotated[
        Path | None,
        Option(metavar="DIR", help="The folder to copy for each side. By default, the project's top."),
    ] = None,
    r_args: Annotated[str, Option(metavar="TEXT", help="Arguments for the R script.")] = "",
    python_args: Annotated[str, Option(metavar="TEXT", help="Arguments for the port.")] = "",
    rscript: Annotated[str | None, Option(metavar="EXE", help="The Rscript to use.")] = None,
    python: Annotated[
        str | None, Option(metavar="EXE", help="The Python to use. It need not have bdt.")
    ] = None,
    watch: Annotated[bool, Option("--watch", help="Show what the scripts print, as they run.")] = False,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Also write JUnit XML.")] = None,
    write_plan: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write a plan for --settings, from this run. It keeps what FILE has."),
    ] = None,
    store: Annotated[bool, Option("--store", help="Run R, and keep its results beside the script.")] = False,
    stored: Annotated[
        bool, Option("--stored", help="Replay R's stored answers, although R is here.")
    ] = False,
    live: Annotated[bool, Option("--live", help="Insist on R, and never replay stored answers.")] = False,
    rerun: Annotated[
        bool, Option("--rerun", help="Run a script again if need be, although it writes outside its copy.")
    ] = False,
) -> None:
    """Run your R and your port of it, and say where and why they differ."""
    with progress() as step:
        from bdt.parity.command import ComparisonRequest, compare_sides, withdraw_earlier_report
        from bdt.parity.plan import plan_from
        from bdt.parity.running import Setting
        from bdt.report import unwinding_on_sigterm

        withdraw_earlier_report(out, junit, [script, port], data)
        plan = plan_from(
            settings,
            digits,
            strict,
            pairs=pair or (),
            only=only or (),
            skip=skip or (),
            key=key or (),
            accept=accept or (),
        )
        show = quote if watch else None
        request = ComparisonRequest(
            script,
            port,
            out,
            plan,
            in_r=Setting(rscript, cwd, _words(r_args, "--r-args"), step, show),
            in_python=Setting(python, cwd, _words(python_args, "--python-args"), step, show),
            command=shell_join(["bdt", *context.obj]),
            project=project,
            junit=junit,
            plan_to_write=write_plan,
            store=store,
            live=live,
            stored=stored,
            repair=repair,
            may_rerun=rerun,
            runs=vary or 0,
            data=data,
        )
        with unwinding_on_sigterm():
            lines, fails = compare_sides(request, step)
    finish(lines, fails)


def with_usual_runs(arguments: list[str]) -> list[str]:
    """Give a bare --vary its number, since Typer has no option whose value may be left out."""
    if "--vary" not in arguments:
        return arguments
    from bdt.parity.plan import USUAL_RUNS

    following = [*arguments[1:], ""]
    return [
        f"--vary={USUAL_RUNS}" if word == "--vary" and not re.fullmatch(r"-?[\d.]+", after) else word
        for word, after in zip(arguments, following, strict=True)
    ]


def _words(text: str, option: str) -> list[str]:
    try:
        return shell_split(text)
    except ValueError as error:
        raise typer.BadParameter(f"{error}.", param_hint=option) from None
