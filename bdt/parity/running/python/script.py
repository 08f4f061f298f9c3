"""Run a script as `python port.py` does, but one top-level statement at a time, each unchanged."""

from __future__ import annotations
import __future__

import ast
import builtins
import sys
import tokenize
import traceback
import types
from importlib.machinery import SourceFileLoader
from typing import Any

from .job import Job
from .recorder import Recorder
from .statements import CodeSource


class StoppedEarlyError(Exception):
    """The script left with the status 0 before its last statement."""


def run_script(job: Job, recorder: Recorder) -> dict[str, Any]:
    """Run the script, and return its variables."""
    path = job["script"]
    with recorder.quietly(), tokenize.open(path) as file:
        text = file.read()
    # This gives the errors and the warnings that Python would give before it ran anything.
    flags = compile(text, path, "exec", dont_inherit=True).co_flags & __future__.annotations.compiler_flag
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    vars(module).update(
        __file__=path,
        __builtins__=builtins,
        __cached__=None,
        __annotations__={},
        __loader__=SourceFileLoader("__main__", path),
    )
    with recorder.quietly():
        tree, source = ast.parse(text, path), CodeSource(path, path, text)
        recorder.statements.describe_block(tree.body, source)
        recorder.variables.start(vars(module))
    module.__doc__ = ast.get_docstring(tree, clean=False)
    _Runner(job, recorder, vars(module), flags).run(tree.body)
    return vars(module)


class _Runner:
    def __init__(self, job: Job, recorder: Recorder, namespace: dict[str, Any], flags: int) -> None:
        self._job, self._recorder, self._namespace, self._flags = job, recorder, namespace, flags

    def run(self, block: list[ast.stmt]) -> bool:
        """Run some statements, and tell whether the script goes on after them."""
        for node in block:
            try:
                if not self._run_statement(node):
                    return False
            except SystemExit as request:
                if request.code:
                    raise
                self._check_it_was_done(request)
                return False
            except Exception as error:
                # One run can then try many edits, of which some do not work.
                if not self._job["goes_on"] or isinstance(error, StoppedEarlyError):
                    raise
                self._recorder.pass_over(error)
        return True

    def _check_it_was_done(self, request: SystemExit) -> None:
        """Raise an error if the script left with more to do in any of the functions that were running."""
        statements = self._recorder.statements
        for frame, line in reversed(list(traceback.walk_tb(request.__traceback__))):
            number = statements.at(frame.f_code.co_filename, line)
            if number is not None and not statements.records[number - 1]["is_last"]:
                self._recorder.current = number
                raise StoppedEarlyError from None

    def _run_statement(self, node: ast.stmt) -> bool:
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            return True  # on its own, a text would be compiled as the docstring
        number = self._recorder.statements.numbers[node]
        if not isinstance(node, ast.If):
            self._evaluate(ast.Module([node], []), "exec", node, number)
            return True
        # Many scripts do all their work under `if __name__ == "__main__"`, so a branch is followed too.
        is_true = self._evaluate(ast.Expression(node.test), "eval", node.test, number)
        return self.run(node.body if is_true else node.orelse)

    def _evaluate(self, tree: ast.Module | ast.Expression, mode: str, node: ast.AST, number: int) -> Any:
        with self._recorder.quietly():
            code = compile(tree, self._job["script"], mode, self._flags, dont_inherit=True)
        with self._recorder.turn(node, number, self._namespace):
            return eval(code, self._namespace)
