"""Give an R script's variables to Python code, such as a test."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from bdt._errors import BdtError, suggestion
from bdt.files import is_r_file, with_rows_aligned
from bdt.parity.recording._answers import store_variables
from bdt.parity.recording._from_files import workspace_recording
from bdt.parity.recording._from_trace import recording_of
from bdt.parity.recording._model import Recording
from bdt.parity.recording._replay import replayed
from bdt.parity.running import Original, Project, Setting, will_replay


class RScript(Mapping[str, Any]):
    """Give the variables that an R script leaves, by name, as `bdt.read_r` gives them.

    **The script is run**, once, by ``Rscript`` in a copy of its project. Where there is no R, the answers
    that are stored beside it are used instead, unless they are stale.

    Parameters
    ----------
    path : str or path
        The script, an .Rmd or .qmd document, or an .RData file in its place.
    store : bool
        Whenever R is run, keep each variable that is asked for in ``<path>.answers``, so that a machine
        without R can use it.
    live : bool
        Insist on R, and never use stored answers.
    stored : bool
        Use the stored answers although R is here.
    """

    def __init__(
        self, path: str | PathLike[str], *, store: bool = False, live: bool = False, stored: bool = False
    ) -> None:
        self._path, self._store, self._live, self._stored = Path(path).absolute(), store, live, stored
        self._asked: set[str] = set()

    def __getitem__(self, name: str) -> Any:
        if (variable := self._recording.variables.get(name)) is None:
            raise KeyError(f"{self._path.name} leaves no variable {name!r}. {suggestion(name, self)}")
        if variable.load is None:
            raise BdtError(
                f"The stored answers of {self._path.name} lack {name!r}. Ask for it with store=True on a "
                "machine that has R."
            )
        if self._store and self._recording.source == "live R" and name not in self._asked:
            self._asked.add(name)
            store_variables(self._recording, self._asked)
        frames = (
            observation.rows or 0 for observation in self._recording.observations if observation.columns
        )
        return with_rows_aligned(variable.load(), max(frames, default=0))

    def __contains__(self, name: object) -> bool:
        return name in self._recording.variables

    def __iter__(self) -> Iterator[str]:
        return iter(self._recording.variables)

    def __len__(self) -> int:
        return len(self._recording.variables)

    @cached_property
    def _recording(self) -> Recording:
        self._path.stat()
        if is_r_file(self._path):
            return workspace_recording(self._path)
        if will_replay(self._path, Setting(), self._live, self._stored):
            return replayed(self._path, Setting())
        return record_r(self._path, Setting())


def record_r(script: Path, setting: Setting) -> Recording:
    """Run a script in a copy of its project, and wait for it."""
    with Original(script, setting, Project.holding([script], setting.cwd)).start() as running:
        return recording_of(running.finished(), "live R")
