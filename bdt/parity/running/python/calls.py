"""Catch the local variables of the project's own functions and modules as they return.

Python's trace function slows down all the code that runs under it. So it is switched on only for statements
that use the project's own code, and off again once it has seen a set number of events. The frames that were
open then are kept, and are read when they have ended.
"""

from __future__ import annotations

import inspect
import sys
from collections import Counter
from types import CodeType, FrameType
from typing import Any, Callable

# These many events cost about a third of a second. Each later statement gets the smaller number.
_EVENTS_IN_ALL, _EVENTS_IN_A_STATEMENT = 1_000_000, 10_000
# A function's variables are kept from this many of its calls in one top-level statement.
_MOST_CALLS = 8
# These end a loop, or tell a script that it must do without a library.
_NO_FAILURES = (StopIteration, StopAsyncIteration, ImportError)
_RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


class CallWatch:
    """This follows the calls of the project's own code.

    `is_wanted` tells that code from libraries'. `ended` is given each frame that is done, and `failed` each
    that an error reaches.
    """

    def __init__(
        self,
        is_wanted: Callable[[CodeType], bool],
        ended: Callable[[FrameType], None],
        failed: Callable[[FrameType, type], None],
    ) -> None:
        self._is_wanted, self._ended, self._failed = is_wanted, ended, failed
        self._wanted_files: dict[str, bool] = {}
        self._events_left = _EVENTS_IN_ALL
        self._calls: Counter[CodeType] = Counter()
        self._open: list[FrameType] = []

    def start(self) -> None:
        self._events_left = max(self._events_left, _EVENTS_IN_A_STATEMENT)
        sys.settrace(self._on_call)

    def stop(self) -> None:
        if sys.gettrace() == self._on_call:
            sys.settrace(None)
        self.release([])
        self._calls.clear()

    def keep(self, frame: FrameType) -> None:
        """Hold a frame of the project's own, to read its variables when it has ended."""
        code = frame.f_code
        is_nameless = code.co_name.startswith("<") and code.co_name != "<module>"
        is_class = not code.co_flags & inspect.CO_OPTIMIZED and code.co_name != "<module>"
        is_the_port = code.co_name == "<module>" and frame.f_globals.get("__name__") == "__main__"
        if is_nameless or is_class or is_the_port or code.co_flags & _RESUMABLE or frame in self._open:
            return
        if self._calls[code] < _MOST_CALLS:
            self._calls[code] += 1
            self._open.append(frame)

    def release(self, running: list[FrameType]) -> None:
        """Read the frames that have ended unseen, and let go of them, since they may hold open files."""
        for frame in [frame for frame in reversed(self._open) if frame not in running]:
            self._open.remove(frame)
            self._ended(frame)

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        self._events_left -= 1
        if self._events_left < 0:
            sys.settrace(None)
            return None
        is_wanted = self._wanted_files.get(frame.f_code.co_filename)
        if is_wanted is None:
            is_wanted = self._wanted_files[frame.f_code.co_filename] = self._is_wanted(frame.f_code)
        if not is_wanted:
            return None
        self.keep(frame)
        return self._on_event

    def _on_event(self, frame: FrameType, event: str, argument: Any) -> Any:
        self._events_left -= 1
        if event == "return" and frame in self._open:
            self._open.remove(frame)
            self._ended(frame)
        elif event == "exception" and issubclass(argument[0], Exception):
            if not issubclass(argument[0], _NO_FAILURES):
                self._failed(frame, argument[0])
        elif self._events_left < 0:
            sys.settrace(None)
            return None
        return self._on_event
