"""See which variables each top-level statement changed, and save the values that they take."""

from __future__ import annotations

import io
import os
import pickle
import types
from typing import Any, Callable

# Past this many variables, a plain assignment is taken to change only what it names, until a full look.
_MANY_VARIABLES = 200
# A value that gives way to another of its name is saved only up to this many cells.
_MOST_REPLACED_CELLS = 1_000_000
_ABSENT = object()


class Variables:
    """This follows a namespace. `portable` takes a value and its name, and gives the form to save."""

    def __init__(self, folder: str, log: list[dict[str, Any]], portable: Callable[[Any, str], Any]) -> None:
        self._log, self._portable = log, portable
        self._path = os.path.join(folder, "values.pickles")
        self._before: dict[str, Any] = {}
        self._numbers: dict[str, int] = {}  # under which each variable's present value will be saved
        self._count = 0

    def start(self, namespace: dict[str, Any]) -> None:
        self._before = _data_in(namespace)

    def note_changes(self, namespace: dict[str, Any], assigned: list[str], may_glance: bool = False) -> None:
        """Log the variables that are new, changed or gone.

        `assigned` are the names that are surely bound anew, even if to the value that they had. With
        `may_glance`, only those are looked at if there are many variables.
        """
        is_glance = may_glance and len(self._before) > _MANY_VARIABLES
        now = _data_in(
            {name: namespace[name] for name in assigned if name in namespace} if is_glance else namespace
        )
        for name in [] if is_glance else [name for name in self._before if name not in now]:
            self._retire(name, self._before.pop(name))
            self._log.append({"kind": "removal", "name": name})
        for name, value in now.items():
            if name in assigned or self._before.get(name, _ABSENT) is not value:
                self._retire(name, self._before.get(name))
                self._before[name], self._numbers[name] = value, self._next_number()
                self._log.append({"kind": "variable", "name": name, "value": self._numbers[name]})

    def note_locals(self, namespace: dict[str, Any], owner: str, call: int) -> None:
        for name, value in _data_in(namespace).items():
            number = self.save(value, name)
            self._log.append(
                {"kind": "variable", "name": name, "value": number, "owner": owner, "call": call}
            )

    def save_last_values(self) -> None:
        for name, number in self._numbers.items():
            self.save(self._before[name], name, number)

    def save(self, value: Any, name: str = "", number: int | None = None) -> int:
        number = number or self._next_number()
        with open(self._path, "ab") as file:
            start = file.tell()
            pickle.dump(self._portable(value, name), file, protocol=4)
        self._log.append({"kind": "value", "number": number, "is_saved": True, "start": start})
        return number

    def _retire(self, name: str, value: Any) -> None:
        """Save a value that is giving way to another, unless it is large."""
        number = self._numbers.pop(name, None)
        is_large = type(value).__module__.startswith(("numpy", "pandas")) and (
            isinstance(size := getattr(value, "size", 0), int) and size > _MOST_REPLACED_CELLS
        )
        if number is not None and not is_large:
            self.save(value, name, number)

    def _next_number(self) -> int:
        self._count += 1
        return self._count


def _data_in(namespace: dict[str, Any]) -> dict[str, Any]:
    """Leave out what is no data. To hold on to an open file would also keep it from being closed."""
    not_data = (types.ModuleType, types.FunctionType, types.BuiltinFunctionType, type, io.IOBase)
    return {
        name: value
        for name, value in namespace.items()
        if not name.startswith(("_", ".", "@")) and not issubclass(type(value), not_data)
    }
