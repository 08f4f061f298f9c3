"""Find the user's Rscript."""

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from bdt._errors import BdtError

_REGISTRY_KEY = r"Software\R-core\R"


class NoRError(BdtError):
    """R cannot be started. The message says what to install."""


def find_rscript(named: str | None = None) -> str:
    """Return the Rscript that was named, or else that in R_HOME, on the PATH or in Windows's registry."""
    if named is not None:
        return _named_rscript(named)
    if home := os.environ.get("R_HOME"):
        rscript, where = _rscript_in(Path(home, "bin")), "in R_HOME"
    else:
        rscript, where = shutil.which("Rscript") or _registered_rscript(), "on the PATH"
    if rscript is None:
        raise NoRError(f"R was not found {where}.")
    return rscript


def _named_rscript(named: str) -> str:
    found = shutil.which(os.path.expanduser(named))  # noqa: PTH111
    if found and Path(found).stem == "R":  # those who name R itself mean the Rscript beside it
        found = _rscript_in(Path(found).parent)
    if found is None:
        raise BdtError(f"--rscript names {named}, which is not a program here.")
    return os.fspath(Path(found).absolute())


def _rscript_in(folder: Path) -> str | None:
    return shutil.which("Rscript", path=folder)


def _registered_rscript() -> str | None:
    """Look for R in Windows's registry, since its installer there leaves the PATH alone."""
    if sys.platform == "win32":
        import winreg

        for hive in (winreg.HKEY_CURRENT_USER, winreg.HKEY_LOCAL_MACHINE):
            with suppress(OSError), winreg.OpenKey(hive, _REGISTRY_KEY) as key:
                return _rscript_in(Path(winreg.QueryValueEx(key, "InstallPath")[0], "bin"))
    return None
