"""Hold what the user asked for, and refuse the mistakes in it before anything is run."""

import stat
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from bdt._errors import BdtError
from bdt.parity.plan import FOLDERS, PATCH, RESULTS, VARIATIONS, Plan, read_plan
from bdt.parity.processes import find_rscript
from bdt.parity.running import DOCUMENTS, TABLES, Setting, stored_path
from bdt.report import PAGE, check_folder, withdraw_report

_WORKSPACES = (".rdata", ".rda", ".rds")
_START_BYTES = 1_000


@dataclass(frozen=True)
class ComparisonRequest:
    """This holds the command's arguments and options."""

    r_side: Path
    python_side: Path
    folder: Path
    plan: Plan
    in_r: Setting
    in_python: Setting
    command: str  # as it was typed
    project: Path | None = None
    junit: Path | None = None
    plan_to_write: Path | None = None
    store: bool = False
    live: bool = False
    stored: bool = False
    repair: bool = False
    may_rerun: bool = False  # a script that changed a file outside its copy
    runs: int = 0  # on varied data
    data: Path | None = None  # a folder of other data to compare on

    @property
    def varies(self) -> bool:
        return bool(self.runs or self.data)

    def may_run_again(self, changed_outside: Collection[Path]) -> bool:
        return self.may_rerun or not changed_outside

    @property
    def has_r_script(self) -> bool:
        is_data = self.r_side.suffix.lower() in (*TABLES, *_WORKSPACES)
        return not is_data and b"\0" not in _start_of(self.r_side)

    @property
    def has_port(self) -> bool:
        return self.python_side.suffix.lower() not in TABLES


def withdraw_earlier_report(
    folder: Path, junit: Path | None, inputs: Iterable[Path], data: Path | None = None
) -> None:
    """Remove an earlier run's verdict first of all, so that it cannot look current if this run fails."""
    if data is not None and data.resolve().is_relative_to(folder.resolve()):
        raise BdtError(
            f"{data} lies in the report's folder, which this run would replace. Choose another --out."
        )
    withdraw_report(folder, "compare", inputs)
    if junit is not None and junit.is_file() and b'<testsuite name="bdt compare ' in _start_of(junit):
        junit.unlink()


def check(request: ComparisonRequest) -> None:
    """Raise an error for any mistake in the request that shows before a script is run."""
    _check_sides(request)
    _check_options(request)
    if request.varies:
        _check_variation(request)
    files = [RESULTS, PATCH] if request.repair else [RESULTS]
    check_folder(request.folder, "compare", files, [request.r_side, request.python_side])
    check_junit(request, [])
    _check_plan_to_write(request)


def _check_sides(request: ComparisonRequest) -> None:
    script, port = request.r_side, request.python_side
    for path in (script, port):
        if not stat.S_ISREG(path.stat().st_mode):
            raise BdtError(f"{path} is not a file.")
    if script.suffix.lower() in (".py", ".ipynb") or port.suffix.lower() in (".r", ".rdata", ".rda"):
        raise BdtError("Give R's side first, and then its port in Python.")
    if script.samefile(port) and script.suffix.lower() not in DOCUMENTS:
        raise BdtError(f"Both sides are the same file, {script}.")
    if request.has_r_script and _is_a_notebook(script):
        raise BdtError(f"{script} is not an R script, an R Markdown document, a workspace or a table.")


def _is_a_notebook(path: Path) -> bool:
    start = _start_of(path)
    return start.lstrip().startswith(b"{") and b'"cells"' in start


def _check_options(request: ComparisonRequest) -> None:
    for option, folder in (("--cwd", request.in_r.cwd), ("--project", request.project)):
        if folder is not None and not folder.is_dir():
            raise BdtError(f"{option} names {folder}, which is not a folder.")
    if request.in_r.program is not None:
        find_rscript(request.in_r.program)
    if request.repair and not request.has_port:
        raise BdtError("--repair edits a Python script or a notebook, and a table is neither.")
    if (request.store or request.stored) and not request.has_r_script:
        raise BdtError(f"Answers are stored for a script or a document, and {request.r_side} is neither.")


def _check_variation(request: ComparisonRequest) -> None:
    option = "--vary" if request.runs else "--data"
    if request.runs and request.data:
        raise BdtError("Give --vary or --data, and not both.")
    if not (request.has_r_script and request.has_port):
        raise BdtError(f"{option} runs both sides on other data, so each must be a script or a document.")
    if request.stored:
        raise BdtError(f"{option} needs a live R, since stored answers are for your own data alone.")
    if request.data is not None and not request.data.is_dir():
        raise BdtError(f"--data names {request.data}, which is not a folder.")


def check_junit(request: ComparisonRequest, used: Iterable[Path]) -> None:
    """Refuse a path for the XML that would replace a part of the report, or one of these files."""
    if request.junit is None:
        return
    junit, folder = request.junit.resolve(), request.folder.resolve()
    reserved = [folder, *((folder / name).resolve() for name in (PAGE, RESULTS, PATCH, *FOLDERS))]
    if (
        junit in reserved
        or junit.parent in reserved[-len(FOLDERS) :]
        or junit.is_relative_to(folder / VARIATIONS)
    ):
        raise BdtError(f"{request.junit} is a part of the report. Choose another --junit.")
    if junit == stored_path(request.r_side).resolve():
        raise BdtError(f"{request.junit} is where R's answers are stored. Choose another --junit.")
    if junit in (path.resolve() for path in used):
        raise BdtError(f"{request.junit} is a file that a script reads or writes. Choose another --junit.")
    if junit.is_file() and junit.stat().st_size and b"<testsuite" not in _start_of(junit):
        raise BdtError(f"{request.junit} is there already, and is not JUnit XML. Choose another --junit.")


def _check_plan_to_write(request: ComparisonRequest) -> None:
    if (path := request.plan_to_write) is None:
        return
    if path.suffix.lower() != ".toml":
        raise BdtError(
            f"A plan is written in TOML, so give --write-plan a name that ends in .toml, and not {path}."
        )
    if not (request.has_r_script or request.has_port):
        raise BdtError("--write-plan lists the pairs of two scripts, and two tables are one pair already.")
    if path.exists():
        read_plan(path, may_lack_reasons=True)


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_START_BYTES)
