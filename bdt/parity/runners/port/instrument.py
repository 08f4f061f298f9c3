"""Rewrites a port's statements so that they tell the tracer what they do. Their values stay as they are."""

from __future__ import annotations

import ast
from collections import Counter
from typing import Any, Iterator, Sequence

_LOOPS = (ast.For, ast.While, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp, ast.Lambda)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_PRINTERS = ("print", "pprint", "display")
_FORMATTERS = ("round", "around", "str", "repr", "format", "array2string")
_FORMATTING_METHODS = ("round", "summary", "summary2", "to_string", "to_markdown")
_TRACER = "__import__('sys')._bdt_tracer"
# A function may be sent to another process, which has no tracer.
_SHOW = "getattr(__import__('sys'), '_bdt_show', lambda site, value: value)({}, VALUE)"


class Instrumenter:
    """Each of `steps` describes a statement or a printed expression, and the new code names it by number.

    If it `goes_on` after a statement fails, one run can try many edits, of which some do not work.
    """

    def __init__(self, trees: Sequence[ast.Module], goes_on: bool) -> None:
        self._goes_on = goes_on
        self.steps: list[dict[str, Any]] = []
        self._once = _called_once([statement for tree in trees for statement in tree.body])
        self._lines: list[str] = []
        self._cell: int | None = None

    def module(
        self, tree: ast.Module, source: str, cell: int | None, is_last: bool, shows_end: bool
    ) -> ast.Module:
        self._lines, self._cell = source.split("\n"), cell
        end = tree.body[-1] if shows_end and tree.body else None
        tree.body = self._block(tree.body, is_last, [], end)
        return ast.fix_missing_locations(tree)

    def _block(self, body: list[Any], is_last: bool, tests: list[str], end: Any = None) -> list[ast.stmt]:
        last = max((at for at, each in enumerate(body) if _makes_something(each)), default=0)
        marked = []
        for at, statement in enumerate(body):
            if _is_prologue(statement):
                marked.append(statement)
                continue
            is_final = is_last and at >= last and not isinstance(statement, (ast.For, ast.While))
            marked += self._statement(statement, is_final, tests, statement is end)
        return marked

    def _statement(self, statement: Any, is_last: bool, tests: list[str], is_shown: bool) -> list[ast.stmt]:
        if isinstance(statement, ast.Try):
            unmade = _writes(statement.body)["bound"]
            statement.body = self._block(statement.body, is_last and not statement.orelse, tests)
            for handler in statement.handlers:
                note = _parsed(f"{_TRACER}.caught({unmade!r})", handler)
                handler.body = [note, *self._block(handler.body, is_last, tests)]
            for name in ("orelse", "finalbody"):
                setattr(statement, name, self._block(getattr(statement, name), is_last, tests))
            return [statement]
        is_branch = isinstance(statement, (ast.If, ast.With))
        own = [statement] if not is_branch else getattr(statement, "items", None) or [statement.test]
        number = self._step(
            statement, own, tests, is_last, statement.body[0].lineno - 1 if is_branch else None
        )
        if is_branch:
            for name in (name for name in ("body", "orelse") if hasattr(statement, name)):
                setattr(
                    statement,
                    name,
                    self._block(getattr(statement, name), is_last, self.steps[number]["reads"]),
                )
        elif isinstance(statement, ast.FunctionDef) and statement.name in self._once:
            scope = _parsed(f"with {_TRACER}.function({self._once[statement.name]!r}): pass", statement)
            start = int(ast.get_docstring(statement) is not None)
            scope.body = self._block(statement.body[start:], True, []) or scope.body
            statement.body[start:] = [scope]
        else:
            self._printing(statement, set(self.steps[number]["counters"]))
            if is_shown and isinstance(statement, ast.Expr) and _name_of(statement.value) not in _PRINTERS:
                statement.value = self._shown(statement.value, set(), False)
            if self._goes_on:
                guard = _parsed(f"try: pass\nexcept Exception: {_TRACER}.stumbled = True", statement)
                guard.body, statement = [statement], guard
        return [_parsed(f"{_TRACER}.enter({number})", statement), statement]

    def _step(
        self, node: Any, own: list[Any], tests: list[str], is_last: bool, last: int | None = None
    ) -> int:
        first = min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])
        code = "\n".join(self._lines[first - 1 : max(first, last or node.end_lineno)])
        reads = list(dict.fromkeys([*tests, *_reads(own)]))
        step = {"line": first, "cell": self._cell, "code": code, "reads": reads, "is_last": is_last}
        self.steps.append(
            {**step, **_writes(own), "is_direct": isinstance(node, (ast.Assign, ast.AnnAssign))}
        )
        return len(self.steps) - 1

    def _printing(self, statement: ast.stmt, counters: set[str]) -> None:
        """A decorated function is left alone, since it may be compiled."""
        if getattr(statement, "decorator_list", None):
            return
        for call in [node for node in ast.walk(statement) if _name_of(node) in _PRINTERS]:
            is_repeated = getattr(statement, "value", None) is not call
            call.args = [self._shown(each, counters, is_repeated) for each in call.args]  # type: ignore[attr-defined]

    def _shown(self, node: Any, counters: set[str], is_repeated: bool) -> Any:
        """Values pass through the tracer before they are formatted."""

        def inner(each: Any) -> Any:
            return self._shown(each, counters, is_repeated)

        owner = getattr(getattr(node, "func", None), "value", None)
        if isinstance(node, ast.JoinedStr):
            for piece in (each for each in node.values if isinstance(each, ast.FormattedValue)):
                piece.value = inner(piece.value)
        elif isinstance(node, ast.BinOp) and (_is_text(node.left) or _is_text(node.right)):
            node.left = inner(node.left)
            if isinstance(node.right, ast.Tuple):
                node.right.elts = [inner(each) for each in node.right.elts]
            else:
                node.right = inner(node.right)
        elif _name_of(node) == "format" and _is_text(owner):
            node.args = [inner(each) for each in node.args]
            for keyword in node.keywords:
                keyword.value = inner(keyword.value)
        elif (
            _name_of(node) in _FORMATTERS and node.args and getattr(owner, "id", "") in ("np", "numpy")
        ) or (_name_of(node) in _FORMATTERS and node.args and owner is None):
            node.args[0] = inner(node.args[0])
        elif _name_of(node) in _FORMATTING_METHODS and owner is not None:
            node.func.value = inner(owner)
        elif not isinstance(node, (ast.Constant, ast.Starred)) and not set(_reads([node])) <= counters:
            number = self._step(node, [node], [], False)
            self.steps[number]["variable"] = None if is_repeated else getattr(node, "id", None)
            call = _parsed(_SHOW.format(number), node).value
            call.args[1] = node
            return call
        return node


def _parsed(code: str, place: ast.AST) -> Any:
    statement = ast.parse(code).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, place)
    return statement


def _name_of(node: Any) -> str:
    """Of the function or method that a call calls."""
    return getattr(node.func, "id", getattr(node.func, "attr", "")) if isinstance(node, ast.Call) else ""


def _is_text(node: Any) -> bool:
    if isinstance(node, ast.BinOp):
        return _is_text(node.left) or _is_text(node.right)
    return isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, str))


def _is_prologue(statement: Any) -> bool:
    is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_docstring or getattr(statement, "module", "") == "__future__"


def _makes_something(statement: Any) -> bool:
    is_exit = _name_of(getattr(statement, "value", None)) in ("exit", "quit")
    return not (
        is_exit or isinstance(statement, (*_DEFINITIONS, ast.Raise, ast.Pass, ast.Import, ast.ImportFrom))
    )


def _own_nodes(nodes: Sequence[Any], walls: Any = _DEFINITIONS) -> Iterator[Any]:
    """All the nodes below these, in the order of the text, but for those inside `walls`."""
    for node in nodes:
        yield node
        if not isinstance(node, walls):
            yield from _own_nodes(list(ast.iter_child_nodes(node)), walls)


def _reads(nodes: Sequence[Any]) -> list[str]:
    read: list[str] = []
    for node in nodes:
        if isinstance(node, ast.Name):
            read += [node.id] if isinstance(node.ctx, ast.Load) else []
            continue
        inner = _reads(list(ast.iter_child_nodes(node)))
        if isinstance(node, ast.AugAssign):
            inner.append(_root(node.target))
        elif isinstance(node, (ast.For, ast.FunctionDef, ast.Lambda, *_LOOPS[2:])):
            inner = [name for name in inner if name not in _made_first(node)]
        read += inner
    return list(dict.fromkeys(read))


def _made_first(node: Any) -> set[str]:
    """The names that a loop, a function or a comprehension sets before it reads them."""
    if isinstance(node, ast.For):
        made, read = set(_stored([node.target])), set(_reads([node.iter]))
        for statement in node.body:
            read.update(set(_reads([statement])) - made)
            made.update(_stored(getattr(statement, "targets", [])))
        return made - read
    shared = {name for each in ast.walk(node) if isinstance(each, ast.Global) for name in each.names}
    arguments = {each.arg for each in ast.walk(node) if isinstance(each, ast.arg)}
    return {*arguments, *_stored(list(ast.iter_child_nodes(node)))} - shared


def _stored(nodes: Sequence[Any]) -> list[str]:
    return [
        each.id
        for each in _own_nodes(nodes)
        if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)
    ]


def _root(node: Any) -> str:
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    return getattr(node, "id", "")


def _writes(nodes: Sequence[Any]) -> dict[str, list[str]]:
    """The names that these bind anew, those that they may touch up, and the counters of their loops."""
    touched, counters = [], []
    for node in _own_nodes(nodes):
        if isinstance(node, (ast.Attribute, ast.Subscript)) and not isinstance(node.ctx, ast.Load):
            touched.append(_root(node))
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):  # as in rows.append(row)
            touched += [_root(node.value.func)] if _changes(node.value) else []
            touched += (
                map(_root, node.value.args[:1])
                if _name_of(node.value) in ("shuffle", "fill_diagonal")
                else []
            )
        elif isinstance(node, ast.For):
            counters += _stored([node.target])
        elif isinstance(node, ast.While) and isinstance(node.test, ast.Compare):
            steps = [each for each in ast.walk(node) if isinstance(each, ast.AugAssign)]
            stepped = {_root(each.target) for each in steps if isinstance(each.value, ast.Constant)}
            counters += stepped.intersection(_reads([node.test]))
    bound = [
        each.id
        for each in _own_nodes(nodes, (*_DEFINITIONS, *_LOOPS[2:]))
        if isinstance(getattr(each, "ctx", None), ast.Store) and isinstance(each, ast.Name)
    ]
    return {"bound": bound, "touched": touched, "counters": counters}


def _changes(call: ast.Call) -> bool:
    methods = (
        "append",
        "extend",
        "insert",
        "add",
        "update",
        "pop",
        "remove",
        "sort",
        "reverse",
        "fill",
        "fit",
    )
    return _name_of(call) in methods or any(keyword.arg == "inplace" for keyword in call.keywords)


def _called_once(statements: list[ast.stmt]) -> dict[str, str]:
    """The functions that are a part of the script, as "main" or as "helper".

    Each is called at one place, outside any loop. A main one is called as a statement, with no arguments.
    """
    defined = {each.name: each for each in statements if isinstance(each, ast.FunctionDef)}
    mentions = Counter(each.id for top in statements for each in ast.walk(top) if isinstance(each, ast.Name))
    found = {"main": "main"} if "main" in defined else {}
    waiting = [statements, *(defined[name].body for name in found)]
    while waiting:
        nodes = list(_own_nodes(waiting.pop(), (*_DEFINITIONS, *_LOOPS)))
        bare = [each.value for each in nodes if isinstance(each, ast.Expr)]
        for call in (each for each in nodes if isinstance(each, ast.Call)):
            name = getattr(call.func, "id", "")
            if name not in defined or name in found or mentions[name] != 1 or defined[name].decorator_list:
                continue
            if not any(isinstance(each, (ast.Yield, ast.YieldFrom)) for each in ast.walk(defined[name])):
                found[name] = "main" if call in bare and not (call.args or call.keywords) else "helper"
                waiting.append(defined[name].body)
    return found
