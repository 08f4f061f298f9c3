"""Watch a port as it runs: what each statement prints, and which variables and files it changes."""

from __future__ import annotations

import ast
import builtins
import functools
import os
import sys
import threading
import tokenize
import warnings
from contextlib import contextmanager, suppress
from importlib.machinery import PathFinder
from types import CodeType, FrameType
from typing import Any, Callable, Iterator

from .calls import CallWatch
from .figures import FigureWatch
from .files import FileWatch
from .job import Job
from .statements import CodeSource, Statements
from .variables import Variables

_AS_PRINTED = (str, int, float, bool, type(None))  # their text says all that there is to say of them


class Recorder:
    """This keeps a port's log.

    The runner calls `turn` round each top-level statement, and hooks see the rest.
    """

    def __init__(
        self, job: Job, libraries: list[str], portable: Callable[[Any, str], Any], artists: Any
    ) -> None:
        self._job, self._libraries = job, tuple(folder + os.sep for folder in libraries)
        self.log: list[dict[str, Any]] = []
        self.statements = Statements(self.log)
        self.variables = Variables(job["folder"], self.log, portable)
        self.files = FileWatch(job, libraries, self._locate)
        self.figures = FigureWatch(self, job["folder"], artists)
        self._calls = CallWatch(self._is_own, self._note_locals, self._note_error)
        self._process, self._thread = os.getpid(), threading.get_ident()
        self._own_files: dict[str, bool] = {}
        self._is_busy, self._call_count = False, 0
        self._pieces: list[dict[str, Any]] | None = None  # what the present call of print has written
        self.current = 0  # the number of the top-level statement that is running

    def start(self) -> None:
        self.files.start()
        self.figures.start()
        self._watch_stream("stdout")
        self._watch_stream("stderr")
        self._watch_print()
        self._watch_environment()

    @contextmanager
    def turn(self, node: ast.AST, number: int, namespace: dict[str, Any]) -> Iterator[None]:
        """Log a top-level statement, and when it ends, the variables that it changed."""
        record = self.statements.records[number - 1]
        self.current = number
        with self.quietly():
            self.log.append({"kind": "turn", "statement": number})
            self._report_progress(record)
            is_traced, streams = self._needs_tracing(node), _random_streams()
        if is_traced:
            self._calls.start()
        try:
            yield
        finally:
            self._calls.stop()
            with self.quietly():
                self._note_draws(streams, [namespace.get(name) for name in record["reads"]])
                is_direct = isinstance(node, (ast.Assign, ast.AnnAssign))
                assigned = record.get("binds", []) if is_direct else []
                self.variables.note_changes(namespace, assigned, may_glance=is_direct and not is_traced)

    def show(self, value: Any, text: str) -> None:
        """Print what a notebook displays, and keep the value behind it."""
        self._print_with_values(lambda: print(text), [value])

    def pass_over(self, error: BaseException | None) -> None:
        """Note that the present statement failed, in a run that goes on."""
        message = f"{type(error).__name__}: {str(error).strip()}".splitlines()[0]
        self.log.append({"kind": "passed over", "statement": self.current, "error": message})

    @contextmanager
    def quietly(self) -> Iterator[None]:
        """Run the recorder's own code, so that it neither sets off the hooks nor leaves a warning."""
        was_busy = self._is_busy, self.files.is_busy
        self._is_busy = self.files.is_busy = True
        # catch_warnings would make Python show again each warning that it has already shown.
        show, warnings.showwarning = warnings.showwarning, lambda *arguments, **named: None
        try:
            yield
        finally:
            warnings.showwarning = show
            self._is_busy, self.files.is_busy = was_busy

    @property
    def is_recording(self) -> bool:
        return not self._is_busy and os.getpid() == self._process

    def _report_progress(self, record: dict[str, Any]) -> None:
        place = record["line"] if record["cell"] is None else f"{record['line']} of cell {record['cell']}"
        with open(os.path.join(self._job["folder"], "progress"), "a", encoding="utf-8") as file:
            file.write(f"{place}\n")

    def _needs_tracing(self, statement: ast.AST) -> bool:
        """Tell whether a statement uses the project's own code, or may hide an error."""
        for node in ast.walk(statement):
            if any(self._is_own_module(module.partition(".")[0]) for module in _modules_imported_by(node)):
                return True
            name = getattr(node, "id", getattr(node, "attr", ""))
            if name in self.statements.defined or isinstance(node, ast.ExceptHandler):
                return True
        return False

    def _is_own_module(self, name: str) -> bool:
        spec = None if name in sys.modules else PathFinder.find_spec(name)
        places = [] if spec is None else spec.submodule_search_locations or [spec.origin or ""]
        return any(self._is_in_project(place) for place in places)

    def _is_in_project(self, path: str) -> bool:
        path = os.path.realpath(path) if os.path.exists(path) else ""
        return path.startswith(self._job["copy"] + os.sep) and not path.startswith(self._libraries)

    def _is_own(self, code: CodeType) -> bool:
        """Tell whether this is the user's code. A module of theirs is read when it is first met."""
        key = code.co_filename
        if key not in self._own_files:
            self._own_files[key] = self.statements.has_read(key) or self._is_in_project(key)
            if self._own_files[key] and not self.statements.has_read(key):
                with self.quietly(), suppress(OSError, SyntaxError, ValueError), tokenize.open(key) as file:
                    source = CodeSource(key, os.path.abspath(key), text := file.read())
                    for number in self.statements.describe_block(ast.parse(text).body, source):
                        self.log.append({"kind": "sourced", "statement": number})
        return self._own_files[key]

    def _running(self) -> list[FrameType]:
        """Return the user's frames on the stack, innermost first."""
        frames, frame = [], sys._getframe().f_back
        while frame is not None:
            if self._is_own(frame.f_code):
                frames.append(frame)
            frame = frame.f_back
        if threading.get_ident() == self._thread and self.is_recording:
            self._calls.release(frames)
            for caller in frames:
                self._calls.keep(caller)
        return frames

    def _numbers(self, frames: list[FrameType]) -> list[int]:
        numbers = [self.statements.at(frame.f_code.co_filename, frame.f_lineno) for frame in frames]
        return list(dict.fromkeys(number for number in [*numbers, self.current] if number))

    def running_statements(self) -> list[int]:
        """Return the numbers of the user's statements that are running, innermost first."""
        return self._numbers(self._running())

    def _locate(self) -> tuple[list[int], str]:
        frames, called = self._running(), sys._getframe()
        while frames and called.f_back is not None and called.f_back is not frames[0]:
            called = called.f_back
        return self._numbers(frames), called.f_code.co_name

    def _note_locals(self, frame: FrameType) -> None:
        if not self.is_recording:
            return
        code = frame.f_code
        parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount] + code.co_freevars
        owner = frame.f_globals.get("__name__", "") if code.co_name == "<module>" else code.co_name
        self._call_count += 1
        with self.quietly():
            variables = {name: value for name, value in frame.f_locals.items() if name not in parameters}
            self.variables.note_locals(variables, owner, self._call_count)

    def _note_error(self, frame: FrameType, error: type) -> None:
        """Log an error under the `try` round its statement, which has handled it if the script goes on."""
        number = self.statements.at(frame.f_code.co_filename, frame.f_lineno)
        guard = None if number is None else self.statements.guard_of(number)
        if guard is not None and self.is_recording:
            self.log.append({"kind": "handled", "statement": guard, "error": error.__name__})

    def _note_draws(self, before: dict[str, Any], values_read: list[Any]) -> None:
        has_moved = any(before.get(name, state) != state for name, state in _random_streams().items())
        if has_moved or any(
            type(value).__module__.startswith(("numpy.random", "random")) for value in values_read
        ):
            self.log.append({"kind": "draw"})

    def _watch_stream(self, name: str) -> None:
        stream = getattr(sys, name)
        write = stream.write

        def write_and_note(text: str) -> int:
            if self.is_recording and isinstance(text, str):
                record = {"kind": "output", "stream": name, "text": text}
                if self._pieces is None:
                    self.log.append({**record, "statements": self.running_statements()})
                else:
                    self._pieces.append(record)
            return int(write(text))

        stream.write = write_and_note

    def _watch_print(self) -> None:
        plain_print = builtins.print

        @functools.wraps(plain_print)
        def print_and_note(*values: Any, **options: Any) -> None:
            self._print_with_values(lambda: plain_print(*values, **options), values)

        builtins.print = print_and_note

    def _print_with_values(self, print_them: Callable[[], None], values: Any) -> None:
        """Print some values, and log each piece of text with the value that it shows.

        `print` writes each value, and each separator, with a call of its own. So every other piece shows a
        value.
        """
        if self._pieces is not None or not self.is_recording or threading.get_ident() != self._thread:
            return print_them()
        pieces = self._pieces = []
        try:
            print_them()
        finally:
            self._pieces = None
        numbers = self.running_statements() if pieces else []
        for piece, value in zip(pieces[::2], values if len(pieces) == 2 * len(values) else ()):
            if not isinstance(value, _AS_PRINTED):
                with self.quietly():
                    piece["value"] = self.variables.save(value)
        self.log += [{**piece, "statements": numbers} for piece in pieces]
        return None

    def _watch_environment(self) -> None:
        kind: Any = type(os.environ)
        look_up = kind.__getitem__

        def look_up_and_note(environment: Any, name: Any) -> Any:
            text, caller = look_up(environment, name), sys._getframe(1)
            while caller.f_back and caller.f_globals.get("__name__") in ("os", "collections.abc"):
                caller = caller.f_back
            if self.is_recording and isinstance(text, str) and self._is_own(caller.f_code):
                self.log.append({"kind": "environment", "name": name, "text": text})
            return text

        kind.__getitem__ = look_up_and_note


def _modules_imported_by(node: ast.AST) -> list[str]:
    if isinstance(node, ast.ImportFrom):
        return [node.module or ""]
    return [alias.name for alias in node.names] if isinstance(node, ast.Import) else []


def _random_streams() -> dict[str, Any]:
    """Tell where numpy's and Python's global generators stand."""
    found = {}
    if hasattr(sys.modules.get("numpy.random"), "get_state"):
        state = sys.modules["numpy.random"].get_state(legacy=False)["state"]
        found["numpy"] = repr(
            [number if isinstance(number, int) else int(number[0]) for number in state.values()]
        )
    if hasattr(sys.modules.get("random"), "getstate"):
        found["random"] = sys.modules["random"].getstate()
    return found
