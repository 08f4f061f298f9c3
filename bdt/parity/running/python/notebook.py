"""Run a notebook's cells through IPython, so that its magics and `await` mean what they mean there."""

from __future__ import annotations

import ast
import os
import sys
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from .job import Job, NotebookCell
from .recorder import Recorder
from .statements import CodeSource

# These run the Python code that follows them, so that code is read as a part of the notebook.
_RUN_PYTHON = ("time", "timeit", "capture", "prun")
# These start other programs.
_SHELL_MAGICS = (
    *("!", "bash", "sh", "cmd", "script", "system", "sx", "sc"),
    *("pip", "uv", "conda", "mamba", "micromamba"),
    *("perl", "ruby", "pypy", "python", "python2", "python3"),
)


class CellFailedError(Exception):
    """A cell raised an error, which IPython has shown."""


class _Display(DisplayHook):  # type: ignore[misc]
    def __call__(self, value: Any = None) -> None:
        if value is not None and not self.quiet():
            self.update_user_ns(value)
            self.shell.display(value)


class _Shell(InteractiveShell):  # type: ignore[misc]
    recorder: Recorder
    cell: NotebookCell
    goes_on = False
    _is_in_a_statement = False

    def display(self, *values: Any, **options: Any) -> None:
        for value in values:
            if self.recorder.figures.display(value):
                continue
            plain = self.display_formatter.format(value, include=["text/plain"])[0].get("text/plain", "")
            # Markdown, HTML and the like hold their text as `data`.
            is_markup = type(value).__module__.startswith("IPython") and isinstance(
                getattr(value, "data", 0), str
            )
            self.recorder.show(value.data if is_markup else value, value.data if is_markup else plain)

    def system(self, command: str, **options: Any) -> list[str]:
        self.recorder.log.append({"kind": "shell", "statement": self.recorder.current})
        return []

    getoutput = system

    def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
        return None, "agg"

    def _showtraceback(self, kind: Any, error: Any, lines: list[str]) -> None:
        os.write(2, (self.InteractiveTB.stb2text(lines) + "\n").encode(errors="backslashreplace"))

    async def run_ast_nodes(
        self, nodes: list[ast.stmt], key: str, interactivity: str = "last_expr", **named: Any
    ) -> bool:
        """Hand IPython one statement at a time, and tell whether any failed."""
        if self._is_in_a_statement:  # a magic is running a cell of its own
            return bool(await super().run_ast_nodes(nodes, key, interactivity, **named))
        text = self.cell["source"]
        blank_lines = text[: len(text) - len(text.lstrip())].count("\n")  # which IPython drops
        source = CodeSource(key, self.cell["file"], text.split("\n", blank_lines)[-1], self.cell["number"])
        source.offset = blank_lines
        numbers = [self.recorder.statements.describe(_as_python(node), source) for node in nodes]
        for node, number in zip(nodes, numbers):
            shown = interactivity if node is nodes[-1] or interactivity == "all" else "none"
            self._is_in_a_statement = True
            with self.recorder.turn(_as_python(node), number, self.user_ns):
                has_failed = await super().run_ast_nodes([node], key, shown, **named)
            self._is_in_a_statement = False
            if has_failed and not self.goes_on:
                return True
            if has_failed:
                self.recorder.pass_over(sys.last_value)
        return False


def run_notebook(job: Job, recorder: Recorder) -> dict[str, Any]:
    """Run the cells, and return their variables."""
    config = Config(
        {"HistoryManager": {"enabled": False}, "InteractiveShell": {"colors": "nocolor", "xmode": "Plain"}}
    )
    with recorder.quietly():
        shell = _Shell.instance(config=config, ipython_dir=job["folder"], displayhook_class=_Display)
    shell.recorder, shell.goes_on = recorder, job["goes_on"]
    _keep_from_the_shell(shell)
    _watch_display(shell)
    recorder.variables.start(shell.user_ns)
    for shell.cell in job["cells"] or ():
        outcome = shell.run_cell(shell.cell["source"], store_history=True)
        recorder.figures.show_all()
        if not (
            outcome.success or shell.cell["may_fail"] or (job["goes_on"] and not outcome.error_before_exec)
        ):
            raise CellFailedError
    return dict(shell.user_ns)


def _keep_from_the_shell(shell: _Shell) -> None:
    for name in _SHELL_MAGICS:
        shell.register_magic_function(lambda line, cell=None: shell.system(line) or None, "line_cell", name)


def _watch_display(shell: _Shell) -> None:
    import builtins

    import IPython.display

    builtins.display = IPython.display.display = shell.display  # type: ignore[attr-defined]
    shell.builtin_trap.auto_builtins["display"] = shell.display


def _as_python(node: ast.stmt) -> ast.stmt:
    """For a magic such as %time, return a statement that holds the code which it runs."""
    call = getattr(node, "value", None)
    if not (
        isinstance(call, ast.Call) and getattr(call.func, "attr", "") in ("run_line_magic", "run_cell_magic")
    ):
        return node
    texts = [getattr(argument, "value", "") for argument in call.args]
    try:
        body = ast.parse(texts[-1]).body if texts[0] in _RUN_PYTHON else []
    except SyntaxError:
        body = []
    if not body:
        return node
    for statement in body:
        ast.increment_lineno(statement, node.lineno - 1 + (len(texts) == 3))
    return ast.copy_location(ast.If(ast.Constant(True), body, []), node)
