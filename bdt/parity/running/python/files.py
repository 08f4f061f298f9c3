"""Log each path that a port opens, and keep the user's own files from being written."""

from __future__ import annotations

import json
import os
import re
import shutil
import sys
from contextlib import contextmanager
from typing import Any, Callable, Iterator

from .job import Job

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_TRUNC
# A function whose name starts like this only reads the files that it is given.
_READER = re.compile(r"read|scan|load")
_COMMANDS = ("subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn")
# What the port's own statement has called, if it starts a program itself. `_audit` is for os.system.
_RUN_COMMANDS = ("_audit", "__init__", "run", "call", "check_call", "check_output", "getoutput", "popen")


class FileWatch:
    """This sees the port's use of files, through Python's audit hooks.

    `locate` gives the running statements' numbers, and the function that the innermost has called.
    """

    def __init__(self, job: Job, libraries: list[str], locate: Callable[[], tuple[list[int], str]]) -> None:
        self._job, self._locate = job, locate
        self._libraries = tuple(folder + os.sep for folder in libraries)
        # This log is written at once, so that it also serves if Python is killed, or has forked.
        self._log = os.open(os.path.join(job["folder"], "files"), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        with open(os.path.join(job["folder"], "linked"), encoding="utf-8") as file:
            self._linked = {os.path.normpath(line) for line in file.read().splitlines()}
        self._seen: set[tuple[object, ...]] = set()
        self.is_busy = False
        self._is_read_only = False

    def start(self) -> None:
        expand, change_folder = os.path.expanduser, os.chdir

        def expanduser(path: Any) -> Any:
            """Note a path, since polars and pyarrow open their files outside Python but expand each first."""
            self._note("name", expand(path))
            return expand(path)

        def chdir(path: Any) -> None:
            change_folder(self.in_the_copy(path) if isinstance(path, (str, os.PathLike)) else path)

        sys.addaudithook(self._audit)
        os.path.expanduser, os.chdir = expanduser, chdir

    @contextmanager
    def read_only(self) -> Iterator[None]:
        """Refuse every write, in the copy of the project too."""
        self._is_read_only = True
        try:
            yield
        finally:
            self._is_read_only = False

    def in_the_copy(self, path: Any) -> Any:
        """Lead a full path into the project to the same place in its copy."""
        full, project, copy = os.path.realpath(path) + os.sep, self._job["project"], self._job["copy"]
        is_in_project = full.startswith(project + os.sep) and not full.startswith((copy, *self._libraries))
        return os.path.normpath(copy + full[len(project) :]) if is_in_project else path

    def _audit(self, event: str, arguments: Any) -> None:
        if event == "open":
            self._note("write" if arguments[2] & _WRITING else "read", arguments[0])
        elif event == "os.rename":
            self._note("remove", arguments[0])
            self._note("write", arguments[1])
        elif event == "shutil.rmtree" or (event == "os.remove" and arguments[1] in (None, -1)):
            self._note("remove", arguments[0])
        elif event == "os.truncate":
            self._note("write", arguments[0])
        elif event == "sqlite3.connect":
            self._note("name", arguments[0])
        elif event in _COMMANDS and self._linked and not self.is_busy:
            self._note_command(repr(arguments[:2]))

    def _note_command(self, words: str) -> None:
        """Copy the linked files that another program may write, since the recorder would not see that."""
        is_users = self._locate()[1] in _RUN_COMMANDS
        for path in [path for path in self._linked if is_users or os.path.basename(path) in words]:
            self.is_busy = True
            self._unshare(path)
            self.is_busy = False

    def _note(self, event: str, path: Any) -> None:
        if self._is_read_only and event in ("write", "remove"):
            raise PermissionError(f"A call that is made again may not change {path}.")
        if self.is_busy or not isinstance(path, (str, bytes, os.PathLike)):
            return
        path = os.path.abspath(os.fsdecode(path))
        if path.startswith(self._libraries) or "__pycache__" in path or "\0" in path:
            return
        self.is_busy = True
        try:
            self._guard_and_log(event, path)
        finally:
            self.is_busy = False

    def _guard_and_log(self, event: str, path: str) -> None:
        numbers, called = self._locate()
        if path in self._linked and (event == "write" or (event == "name" and not _READER.match(called))):
            self._unshare(path)
        if (event, path, *numbers) not in self._seen:
            self._seen.add((event, path, *numbers))
            event = "absent" if event == "read" and not os.path.exists(path) else event
            os.write(self._log, (json.dumps([event, path, "", numbers]) + "\n").encode())
        is_users = not path.startswith(self._job["scratch"]) and (
            os.path.isfile(path) or path.startswith(self._job["project"] + os.sep)
        )
        if self._job["is_confined"] and event in ("write", "remove") and is_users:
            raise PermissionError(f"A trial may not change {path}.")

    def _unshare(self, path: str) -> None:
        """Turn the link to a large file into a true copy, so that a write leaves the user's own alone."""
        self._linked.remove(path)
        if os.path.exists(path):
            os.remove(path)
            shutil.copy2(self._job["project"] + path[len(self._job["copy"]) :], path)
