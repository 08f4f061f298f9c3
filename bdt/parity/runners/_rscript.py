"""Run a user's R script with plain Rscript, so that any R will do."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bdt._errors import BdtError
from bdt.files import unserialize

_RUNNER = Path(__file__).with_name("run_script.R")
_LINES_TO_SHOW = 20


class NoRError(BdtError):
    """R cannot be started. The message says what to install."""


class ScriptError(BdtError):
    """A user's script failed. The lines of the message after the first are the script's own."""


@dataclass(frozen=True)
class Origin:
    """Where R made a variable."""

    line: int | None = None
    code: str = ""
    drew: bool = False  # random numbers
    rows: int = 0


def find_rscript() -> str:
    home = os.environ.get("R_HOME")
    if (rscript := shutil.which("Rscript", path=Path(home, "bin") if home else None)) is None:
        raise NoRError(f"R was not found {'in R_HOME' if home else 'on the PATH'}.")
    return rscript


def run_script(script: Path, folder: Path) -> tuple[dict[str, Origin], dict[str, str]]:
    """Leave the variables in `folder` as 1.rds, 2.rds and so on. Returns their origins, and R's versions."""
    settings = {"BDT_SCRIPT": os.fspath(script.absolute()), "BDT_ANSWERS": os.fspath(folder)}
    status, output = run_quietly([find_rscript(), os.fspath(_RUNNER)], script, settings, folder)
    if (folder / "error.txt").exists() and status:
        line, _, message = (folder / "error.txt").read_text("utf-8", "replace").partition("\n")
        where = "" if line == "0" else f" at line {line}"
        raise ScriptError(f"{script} failed{where}: {message.strip()}")
    if status or not (folder / "index.rds").exists():
        raise ScriptError(f"{script} failed, with exit status {status}. R said:\n{output}")
    index: Any = unserialize((folder / "index.rds").read_bytes(), script)
    origins = {
        name: Origin(int(each["line"][0]), each["code"][0], bool(each["drew"][0]), int(each["rows"][0]))
        for name, each in dict(index["variables"]).items()
    }
    return origins, index["versions"].to_dict()


def run_quietly(command: list[str], script: Path, settings: dict[str, str], scratch: Path) -> tuple[int, str]:
    """Run in the script's own folder. Returns the exit status, and the end of standard error."""
    with (scratch / "stderr.txt").open("w+b") as log:
        status = subprocess.run(
            command,
            cwd=script.parent,
            env=os.environ | settings,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=log,
            check=False,
        ).returncode
        log.seek(max(0, log.seek(0, os.SEEK_END) - 2**14))
        return status, "\n".join(log.read().decode(errors="replace").splitlines()[-_LINES_TO_SHOW:])
