"""Follows a port's variables from one statement to the next, and saves each value that they take."""

from __future__ import annotations

import os
import pickle
import sys
import types
from typing import Any, Callable

_MOST_PRINTED = 1_000
# Past this many variables, a plain assignment is taken to change only what it names, until a full look.
_MANY_VARIABLES = 200
_ABSENT = object()


class Scope:
    def __init__(self, kind: str, variables: dict[str, Any]) -> None:
        self.kind, self.before = kind, variables  # the kind is "" at the top level
        self.current: dict[str, dict[str, Any]] = {}
        self.step: dict[str, Any] | None = None
        self.stream: Any = None


class Tracer:
    """`portable` takes a value and its name, and gives what is to be saved."""

    def __init__(self, folder: str, steps: list[dict[str, Any]], portable: Callable[[Any, str], Any]) -> None:
        self._folder, self._steps, self._portable = folder, steps, portable
        self._scopes = [Scope("", {})]
        self._printing: dict[int, tuple[dict[str, Any], list[Any]]] = {}
        self._process, self._opening = os.getpid(), ""
        self.records: list[dict[str, Any]] = []
        self.unmade: dict[str, Any] = {}
        self.failure: dict[str, Any] | None = None
        self.stumbled = False
        self.place: dict[str, Any] = {}

    def enter(self, number: int) -> None:
        scope, step = self._scopes[-1], self._steps[number]
        self.leave(sys._getframe(1).f_locals)
        self.place = {"line": step["line"], "cell": step["cell"]}
        with open(os.path.join(self._folder, "progress"), "a") as file:
            print(
                step["line"] if step["cell"] is None else f"{step['line']} of cell {step['cell']}", file=file
            )
        step.update(number=number + 1, inputs=self._inputs(step["reads"], step["bound"]))
        scope.step, scope.stream = step, _streams()

    def leave(self, namespace: Any, is_last: bool = False) -> None:
        """See what the open statement did."""
        scope = self._scopes[-1]
        step, scope.step = scope.step, None
        if step is None or os.getpid() != self._process:
            return
        calls_own_code = any((self._find(name) or {}).get("role") == "function" for name in step["reads"])
        is_glance = (
            step["is_direct"] and len(scope.before) > _MANY_VARIABLES and not (is_last or calls_own_code)
        )
        names = (*step["reads"], *step["bound"])
        now = _variables(
            {name: namespace[name] for name in names if name in namespace} if is_glance else namespace
        )
        is_generator = any(_is_generator(now.get(name)) for name in names)
        has_moved = any(
            scope.stream[name] != state for name, state in _streams().items() if name in scope.stream
        )
        step["drew"] = is_generator or has_moved
        before, rebound = scope.before, step["bound"] if step["is_direct"] else ()
        for name in [
            name for name, value in now.items() if before.get(name, _ABSENT) is not value or name in rebound
        ]:
            self._bind(scope, step, name, now[name])
        for name in [name for name in {*step["touched"], *step["bound"]} if name in scope.current]:
            record = scope.current[name]
            if step["number"] not in record["steps"]:
                record["steps"].append(step["number"])
                record["inputs"] = sorted({*record["inputs"], *step["inputs"]} - {record["number"]})
        if is_glance:
            before.update(now)
        else:
            for name in scope.current.keys() - now.keys():
                self._retire(scope.current.pop(name), before[name], "draft")
            scope.before = now
        for record, values in self._printing.values():
            self._save(record, values[0] if len(values) == 1 else values)
        self._printing = {}

    def close(self, namespace: Any) -> None:
        self.leave(namespace, is_last=True)
        scope = self._scopes.pop()
        for name, record in scope.current.items():
            if record["role"] != "argument":
                self._save(record, self._portable(scope.before[name], name))

    def function(self, kind: str) -> Tracer:
        self._opening = kind
        return self

    def __enter__(self) -> None:
        caller, scope = (
            self._scopes[-1].step or {},
            Scope(self._opening, _variables(sys._getframe(1).f_locals)),
        )
        for name in scope.before:
            scope.current[name] = self._record(
                name, "argument", caller.get("number"), caller.get("inputs", [])
            )
        self._scopes.append(scope)

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> None:
        if isinstance(error, SystemExit):
            self.exiting()
        elif error is not None and self._scopes[-1].kind == "main":
            self.failure = self.failure or self.failed(error, "handled")
        self.close(sys._getframe(1).f_locals)

    def exiting(self) -> None:
        step = self._scopes[-1].step
        if step is not None and not step["is_last"]:
            self.failure = self.failure or {**self.place, "how": "early"}

    def caught(self, names: list[str]) -> None:
        self.unmade.update(dict.fromkeys(names, self.failed(sys.exc_info()[1], "handled")))

    def failed(self, error: BaseException | None, how: str) -> dict[str, Any]:
        return {**self.place, "how": how, "message": f"{type(error).__name__}: {error}"}

    def show(self, number: int, value: Any) -> Any:
        """A place that prints again and again, as in a loop, gives one result of all its values."""
        site, step = self._steps[number], self._scopes[-1].step if self._scopes else None
        variable = self._find(site["variable"])
        if variable is not None and variable["role"] != "argument":
            variable["shown"] = True
        elif step is not None and value is not None:
            if number not in self._printing:
                record = self._record(
                    "", "printed", step["number"], sorted({*step["inputs"], *self._inputs(site["reads"])})
                )
                record["steps"] += [number + 1] if site["line"] != step["line"] else []
                self._printing[number] = record, []
            if len(self._printing[number][1]) < _MOST_PRINTED:
                self._printing[number][1].append(self._portable(value, ""))
        return value

    def _bind(self, scope: Scope, step: dict[str, Any], name: str, value: Any) -> None:
        old = scope.current.pop(name, None)
        if old is not None:
            self._retire(old, scope.before[name], "draft" if old["number"] in step["inputs"] else "earlier")
        is_function = isinstance(value, (types.FunctionType, type))
        if isinstance(value, types.ModuleType) or (
            callable(value) and not step["bound"] and not _is_own(value)
        ):
            return  # it was imported
        role = "function" if is_function else "counter" if name in step["counters"] else "last"
        record = scope.current[name] = self._record(name, role, step["number"], step["inputs"])
        record.update(local=scope.kind, free=step["reads"] if is_function else [])

    def _retire(self, record: dict[str, Any], value: Any, role: str) -> None:
        """A draft gave way to a value made from it, or was deleted. It is kept only if it was used."""
        if record["role"] == "last":
            record["role"] = role
            if role == "earlier" or record.get("is_read"):
                self._save(record, self._portable(value, record["name"]))

    def _find(self, name: str | None) -> dict[str, Any] | None:
        scopes = self._scopes[-1:] + self._scopes[:1]
        return next((scope.current[name] for scope in scopes if name in scope.current), None)

    def _inputs(self, names: list[str], rebound: Any = ()) -> list[int]:
        """The values that these names hold now, and those that the functions among them will read."""
        names, found = list(names), []
        for name in names:
            record = self._find(name)
            if record is not None:
                found.append(record["number"])
                names += [each for each in record.get("free", ()) if each not in names]
                record["is_read"] = record.get("is_read") or name not in rebound
        return found

    def _record(self, name: str, role: str, step: int | None, inputs: list[int]) -> dict[str, Any]:
        number = len(self.records) + 1
        self.records.append(
            {"name": name, "number": number, "role": role, "steps": [step] if step else [], "inputs": inputs}
        )
        return self.records[-1]

    def _save(self, record: dict[str, Any], portable: Any) -> None:
        if os.getpid() == self._process:
            with open(os.path.join(self._folder, f"{record['number']}.pickle"), "wb") as file:
                pickle.dump(portable, file, protocol=4)
            record["saved"] = True


def _variables(namespace: Any) -> dict[str, Any]:
    return {name: value for name, value in namespace.items() if name[0] != "_"}


def _is_own(value: Any) -> bool:
    return getattr(value, "__module__", "") == "__main__"


def _is_generator(value: Any) -> bool:
    return type(value).__module__.startswith(("numpy.random", "random"))


def _streams() -> dict[str, Any]:
    """Where numpy's and Python's global generators stand."""
    found = {}
    if hasattr(sys.modules.get("numpy.random"), "get_state"):
        state = sys.modules["numpy.random"].get_state(legacy=False)["state"]
        found["numpy"] = repr([each if isinstance(each, int) else int(each[0]) for each in state.values()])
    if hasattr(sys.modules.get("random"), "getstate"):
        found["random"] = sys.modules["random"].getstate()
    return found
