"""Start a script in a copy of its project, show how far it has come, and collect what its recorder left."""

import json
import os
import re
import shutil
import subprocess
import time
import weakref
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, NamedTuple

from bdt._errors import ScriptError
from bdt.parity.processes import started
from bdt.parity.running._paths import SystemFiles
from bdt.parity.running._project import Project, Stamp, Tree, tree_of
from bdt.report import Progress

_LINES_TO_SHOW, _BYTES_TO_READ = 20, 2**14  # from the end of what a failed script said
_POLL_SECONDS = 0.1
# A changed script may take longer, but one that takes this much longer is taken to hang.
_TIMES_AS_LONG, _SPARE_SECONDS = 10, 60
_STREAMS = ("stdout", "stderr")


@dataclass(frozen=True)
class Setting:
    """This says how a script's owners run it, and how to follow the run."""

    program: str | None = None  # the Rscript or the Python
    cwd: Path | None = None  # by default, the script's own folder
    arguments: Sequence[str] = ()
    progress: Progress = lambda step: None
    watch: Callable[[str], None] | None = None  # takes each line of the script's output
    seconds: float | None = None  # after which it is stopped

    def for_experiments(self, seconds: float) -> "Setting":
        """Return this setting for silent runs of a changed script, if it took so long as it stands."""
        allowed = _TIMES_AS_LONG * seconds + _SPARE_SECONDS
        return replace(self, watch=None, progress=lambda step: None, seconds=allowed)

    def folder_for(self, script: Path) -> Path:
        return (self.cwd or script.parent).absolute()


class Scratch:
    """This is a temporary folder that lasts as long as the object does."""

    def __init__(self) -> None:
        self.path = Path(mkdtemp(prefix="bdt-scratch-")).resolve()
        weakref.finalize(self, _remove, self.path, os.getpid())


def _remove(folder: Path, owner: int) -> None:
    """Remove a folder, unless this is a forked process, whose parent may still need it."""
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)


class FileEvent(NamedTuple):
    """This is a script's use of a path: read, write, remove, ask, name, absent, list, tree or glob."""

    kind: str
    path: Path
    pattern: str  # of a listing
    statements: list[int]  # those that were running, innermost first


class Workplace:
    """This is a copy of the project for one run of one script, with a folder beside it for the recorder."""

    def __init__(
        self,
        script: Path,
        setting: Setting,
        project: Project,
        without: Collection[str] = (),
        extra: Mapping[str, Path | bytes] = {},
    ) -> None:
        self.script, self.setting, self.project = script, setting, project
        self.scratch = Scratch()
        self.folder, self.temporary = self.scratch.path / "recorder", self.scratch.path / "temporary"
        self.copy = self.scratch.path / "copy" / (project.root.name or "root")
        self.folder.mkdir()
        self.temporary.mkdir()
        links = project.copy_to(self.copy, without, extra)
        (self.folder / "linked").write_text("".join(f"{link.as_posix()}\n" for link in links), "utf-8")
        self.script_copy = project.place_of(script, self.copy)
        self.cwd = project.place_of(setting.folder_for(script), self.copy)

    def original_of(self, path: Path) -> Path:
        return self.project.original_of(path, self.copy)


@dataclass(frozen=True)
class Trace:
    """This is what a finished run left. `bdt.parity.recording._from_trace` lists the records in its log."""

    workplace: Workplace
    records: list[dict[str, Any]]  # the recorder's log
    events: list[FileEvent]
    written: dict[str, Path]  # the files that it made or changed in its copy, by their paths in the project
    outside: list[Path]  # those that it changed anywhere else
    seconds: float
    failure: ScriptError | None


class Running:
    """This is a script that has been started."""

    def __init__(
        self, workplace: Workplace, language: str, process: "subprocess.Popen[bytes]", before: Tree
    ) -> None:
        self._workplace, self._language, self._process = workplace, language, process
        self._before = before.files
        self._start = time.monotonic()
        self._shown = dict.fromkeys(_STREAMS, 0)  # how many bytes --watch has passed on

    def finished(self) -> Trace:
        """Wait for the script's end. If it failed, the trace says so."""
        self._wait()
        workplace, seconds = self._workplace, time.monotonic() - self._start
        records, events = _records_in(workplace.folder), _events_in(workplace.folder)
        # What R's profile writes before the script starts, as renv does, is none of the script's doing.
        by_profile = {event.path for event in events if event.statements == [0] and event.kind != "read"}
        by_profile -= {event.path for event in events if event.statements != [0]}
        started_at = (workplace.folder / "linked").stat().st_mtime_ns
        written = {
            name: workplace.copy / name
            for name, stamp in sorted(tree_of(workplace.copy).files.items())
            if not _is_same(stamp, self._before.get(name), name in workplace.project.linked)
            and workplace.copy / name not in by_profile
        }
        outside = [
            path
            for path in _changed_outside(workplace, events, records, started_at)
            if path not in by_profile
        ]
        return Trace(workplace, records, events, written, outside, seconds, self._failure(records))

    def _wait(self) -> None:
        script, setting = self._workplace.script, self._workplace.setting
        while self._process.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_POLL_SECONDS)
            is_late = setting.seconds is not None and time.monotonic() - self._start > setting.seconds
            if is_late and self._process.returncode is None:
                raise ScriptError(f"{script} was stopped after {setting.seconds:.0f} seconds.", script)
            with suppress(OSError, IndexError):
                place = (self._workplace.folder / "progress").read_text("utf-8").splitlines()[-1]
                setting.progress(f"Running {script}, at line {place.strip()}")
            if setting.watch:
                self._pass_on_output(setting.watch)

    def _pass_on_output(self, watch: Callable[[str], None]) -> None:
        for stream in _STREAMS:
            with (self._workplace.folder / stream).open("rb") as file:
                file.seek(self._shown[stream])
                for line in file:
                    if line.endswith(b"\n") or self._process.returncode is not None:
                        self._shown[stream] += len(line)
                        watch(line.decode(errors="replace").rstrip("\r\n").expandtabs())

    def _failure(self, records: list[dict[str, Any]]) -> ScriptError | None:
        script, status = self._workplace.script, self._process.returncode
        failure = next((record for record in records if record["kind"] == "failure"), None)
        if failure is None and records and not status:
            return None
        if failure is not None and "lacks" in failure:
            return ScriptError(
                f"To run {script}, the port's Python needs {failure['lacks']}. For bdt's own Python, that is "
                'in the `notebooks` extra: pip install ".[notebooks]" in a clone.'
            )
        where = _place_of(records, (failure or {}).get("statement"))
        if not status and (failure is None or failure.get("is_early")):
            ending = "before its end." if failure else f"before its end, or was not run by {self._language}."
            return ScriptError(f"{script} stopped{where}, {ending}", script, where)
        with (self._workplace.folder / "stderr").open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _BYTES_TO_READ))
            said = "\n".join(file.read().decode(errors="replace").splitlines()[-_LINES_TO_SHOW:])
        said = said.replace(os.fspath(self._workplace.copy), os.fspath(self._workplace.project.root))
        how = f", with exit status {status}" if status > 1 or status < 0 else ""
        return ScriptError(
            f"{script} failed{where}{how}.{self._lacking_files()} {self._language} said:\n{said}",
            script,
            where,
        )

    def _lacking_files(self) -> str:
        """Return a sentence of advice if the script looked for a file above the folder that was copied."""
        workplace = self._workplace
        for event in _events_in(workplace.folder):
            path, root = event.path, workplace.project.root
            if not path.is_relative_to(workplace.scratch.path) or path.is_relative_to(workplace.copy):
                continue
            real = (root / os.path.relpath(path, workplace.copy)).resolve()
            if (real.exists() and not path.exists()) or (real.parent.exists() and not path.parent.exists()):
                return f" It ran in a copy of {root}, which lacks {real}. Widen that with --project."
        return ""


@contextmanager
def running(
    workplace: Workplace, language: str, command: Sequence[str], settings: Mapping[str, str]
) -> Iterator[Running]:
    """Start a script, with `settings` as its environment. It is stopped at the end of the block."""
    temporary = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), os.fspath(workplace.temporary))
    before = tree_of(workplace.copy)
    with (
        (workplace.folder / "stdout").open("wb") as stdout,
        (workplace.folder / "stderr").open("wb") as stderr,
        started(
            command,
            cwd=workplace.cwd,
            env={**settings, **temporary, "PWD": os.fspath(workplace.cwd)},
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
        ) as process,
    ):
        yield Running(workplace, language, process, before)


def _is_same(stamp: Stamp, before: Stamp | None, was_linked: bool) -> bool:
    """Tell whether a file is unchanged. R keeps its time only to the second when it copies a linked one."""
    if before is None or not was_linked:
        return stamp == before
    return stamp[0] == before[0] and stamp[1] // 10**9 == before[1] // 10**9


def _records_in(folder: Path) -> list[dict[str, Any]]:
    log = folder / "log.json"
    return list(json.loads(log.read_text("utf-8", "backslashreplace"), strict=False)) if log.exists() else []


def _events_in(folder: Path) -> list[FileEvent]:
    log = folder / "files"
    lines = log.read_text("utf-8", "surrogateescape").strip() if log.exists() else ""
    events = json.loads("[" + lines.replace("]\n[", "],[") + "]", strict=False)
    return [FileEvent(kind, Path(os.path.normpath(path)), *rest) for kind, path, *rest in events]


def _place_of(records: list[dict[str, Any]], number: int | None) -> str:
    for record in records:
        if record["kind"] == "statement" and record["number"] == number:
            cell = f"cell {record['cell']} " if record.get("cell") else ""
            return f" at {cell}line {record['line']}"
    return ""


def _changed_outside(
    workplace: Workplace, events: list[FileEvent], records: list[dict[str, Any]], started_at: int
) -> list[Path]:
    libraries = [folder for record in records for folder in record.get("libraries", ())]
    system_files, changed = SystemFiles(workplace.project.root, libraries), dict[Path, None]()
    for event in events:
        if event.path.is_relative_to(workplace.scratch.path) or os.fspath(event.path) in system_files:
            continue
        is_newer = os.path.isfile(event.path) and event.path.stat().st_mtime_ns >= started_at  # noqa: PTH113
        if event.kind == "remove" or (event.kind != "read" and is_newer):
            changed[event.path] = None
    unseen = (path for path in workplace.project.changed_files() if _could_reach(path, workplace, records))
    return list(changed | dict.fromkeys(unseen))


def _could_reach(path: Path, workplace: Workplace, records: list[dict[str, Any]]) -> bool:
    """Tell whether a script may have changed one of the user's files unseen, rather than their editor.

    It could do so through a link in its copy, or if it knows the file's name or the project's own folder.
    """
    root = workplace.project.root
    texts = [text for record in records for text in record.get("texts", ())]
    texts += [record.get("text") or "" for record in records if record["kind"] == "environment"]
    texts += workplace.setting.arguments
    is_named = any(path.name in text or root.name in re.split(r"[/\\]", text) for text in texts)
    return is_named or path.relative_to(root).as_posix() in workplace.project.linked
