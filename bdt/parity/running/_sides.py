"""Start R's side with plain Rscript, and the port with any Python."""

import json
import os
import re
import shutil
import sys
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path

from bdt._errors import BdtError
from bdt.parity.processes import find_rscript
from bdt.parity.running._documents import DOCUMENTS, NOTEBOOKS, CodeCell, cells_of, lines_of
from bdt.parity.running._paths import path_from
from bdt.parity.running._process import Running, Setting, Workplace, running
from bdt.parity.running._project import Project
from bdt.parity.running.python.job import Clues, Job, NotebookCell

R_FILES = Path(__file__).with_name("r")

_MAGIC = re.compile(r"(?m)^(\s*)(?=[%!])")
_MASK = "pass  # magic: "


@dataclass(frozen=True)
class Original:
    """This is R's script or document, and how to run it."""

    path: Path
    setting: Setting
    project: Project
    is_tighter: bool = False  # R's iterative fits go on as far as doubles allow
    is_trial: bool = False  # it or its data have been changed, and it must change nothing of the user's
    is_varied: bool = False  # its fits are checked for being ill-conditioned
    replaced: Mapping[str, bytes] = field(default_factory=dict)  # other contents for the project's files
    lines_for_options: Sequence[int] = ()  # `r/options.R` lists the settings of the calls there

    def start(self) -> AbstractContextManager[Running]:
        rscript = find_rscript(self.setting.program)
        workplace = Workplace(self.path, self.setting, self.project, extra=self.replaced)
        if self.lines_for_options:
            (workplace.folder / "options").write_text(
                "".join(f"{n}\n" for n in self.lines_for_options), "utf-8"
            )
        file = (
            _driver_for(workplace) if self._is_document else path_from(workplace.cwd, workplace.script_copy)
        )
        return running(workplace, "R", [rscript, file, *self.setting.arguments], self._environment(workplace))

    @property
    def _is_document(self) -> bool:
        return self.path.suffix.lower() in DOCUMENTS

    def _environment(self, workplace: Workplace) -> dict[str, str]:
        inherited = dict(os.environ)
        if self.setting.program is not None:  # an R that the user names has a home of its own
            inherited.pop("R_HOME", None)
        return inherited | {
            "R_PROFILE_USER": (R_FILES / "profile.R").as_posix(),
            "BDT_PROFILE": os.environ.get("R_PROFILE_USER", ""),
            "BDT_RECORDER": R_FILES.as_posix(),
            "BDT_FIGURES": (R_FILES.parents[1] / "figures" / "r").as_posix(),
            "BDT_FOLDER": workplace.folder.as_posix(),
            "BDT_SCRIPT": workplace.script_copy.as_posix(),
            "BDT_PROJECT": self.project.root.as_posix(),
            "BDT_COPY": workplace.copy.as_posix(),
            "BDT_DOCUMENT": "yes" if self._is_document else "",
            "BDT_CONFINED": "yes" if self.is_trial else "",
            "BDT_VARIED": "yes" if self.is_varied else "",
            "BDT_TIGHTER": "yes" if self.is_tighter else "",
        }


def _driver_for(workplace: Workplace) -> str:
    """Write the document as knitr is to see it, and a script that knits it."""
    list(lines_of(workplace.script))  # so that any error names the user's own file
    lines = list(lines_of(workplace.script_copy))
    # Quarto's inline code, `{r} x`, is knitr's `r x`.
    text = "".join(line.text.replace("`{r} ", "`r ") + "\n" for line in lines)
    origins = "".join(f"{line.file.resolve().as_posix()}\t{line.number}\n" for line in lines)
    (workplace.folder / "document.Rmd").write_text(text, "utf-8")
    (workplace.folder / "origins").write_text(origins, "utf-8")
    (workplace.folder / "knit.R").write_text(".AutoloadEnv$.bdt$knit_document()\n", "utf-8")
    return os.fspath(workplace.folder / "knit.R")


@dataclass(frozen=True)
class Port:
    """This is a port, and how to run it."""

    path: Path
    setting: Setting
    project: Project
    python: str
    cells: Sequence[CodeCell]
    adapters: Path | None = None
    wanted: Sequence[str] = ()  # lazy values, such as Dask's, are computed only if they have these names
    withheld: Collection[str] = ()  # the project's files that it must do without
    handed: Mapping[str, Path] = field(default_factory=dict)  # files that R wrote for it
    is_trial: bool = False  # as for `Original`
    replaced: Mapping[str, bytes] = field(default_factory=dict)  # as for `Original`
    goes_on: bool = False  # after a statement fails, so that one run can try many edits
    clues: Clues | None = None  # for `python/options.py`, if some calls are wrapped for it

    @classmethod
    def read(cls, path: Path, setting: Setting, project: Project, adapters: Path | None = None) -> "Port":
        """Read a port, and refuse one that cannot be run."""
        python = shutil.which(os.path.expanduser(setting.program or sys.executable))  # noqa: PTH111
        if python is None:
            raise BdtError(f"--python names {setting.program}, which is not a program here.")
        return cls(path, setting, project, os.fspath(Path(python).absolute()), cells_of(path), adapters)

    @property
    def is_notebook(self) -> bool:
        return self.path.suffix.lower() in NOTEBOOKS

    @property
    def sources(self) -> list[str]:
        """These are the cells as plain Python, in which a magic stands as a comment."""
        return [
            _MAGIC.sub(rf"\1{_MASK}", cell.source) if self.is_notebook else cell.source for cell in self.cells
        ]

    def with_sources(self, sources: Sequence[str]) -> "Port":
        """Return the port with these edited `sources`."""
        cells = zip(self.cells, sources, strict=True)
        return replace(self, cells=[replace(cell, source=text.replace(_MASK, "")) for cell, text in cells])

    def start(self) -> AbstractContextManager[Running]:
        workplace = Workplace(
            self.path, self.setting, self.project, self.withheld, {**self.handed, **self.replaced}
        )
        if not self.is_notebook and self.cells[0].source != cells_of(self.path)[0].source:
            workplace.script_copy.unlink()
            workplace.script_copy.write_text(_without_coding(self.cells[0].source), "utf-8")
        (workplace.folder / "job.json").write_text(json.dumps(self._job(workplace)), "utf-8")
        # Neither matplotlib nor a library that draws in a browser may open a window.
        environment = os.environ | {"MPLBACKEND": "agg", "BROWSER": "true"}
        environment |= {"PYTHONUNBUFFERED": "1"} if self.setting.watch else {}
        main = Path(__file__).with_name("python") / "main.py"
        return running(
            workplace, "Python", [self.python, os.fspath(main), os.fspath(workplace.folder)], environment
        )

    def _job(self, workplace: Workplace) -> Job:
        cells: list[NotebookCell] = [
            {
                "source": cell.source,
                "file": os.fspath(self.project.place_of(cell.file, workplace.copy)),
                "number": cell.number,
                "may_fail": cell.may_fail,
            }
            for cell in self.cells
        ]
        return {
            "script": os.fspath(workplace.script_copy),
            "arguments": [path_from(workplace.cwd, workplace.script_copy), *self.setting.arguments],
            "cells": cells if self.is_notebook else None,
            "folder": os.fspath(workplace.folder),
            "scratch": os.fspath(workplace.scratch.path),
            "project": os.fspath(self.project.root),
            "copy": os.fspath(workplace.copy),
            "is_confined": self.is_trial,
            "goes_on": self.goes_on,
            "clues": self.clues,
            "wanted": [re.sub(r"[_. ]", "", name).casefold() for name in self.wanted],
            "adapters": None if self.adapters is None else os.fspath(self.adapters.absolute()),
        }


def _without_coding(source: str) -> str:
    """Drop the declaration of an encoding, since an edited script is always written in UTF-8."""
    lines = source.split("\n")
    return "\n".join([*(re.sub(r"^\s*#.*coding[:=].*", "#", line) for line in lines[:2]), *lines[2:]])
