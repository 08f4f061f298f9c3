"""Read a port's statements, and note what each one calls, reads and assigns. No code is changed."""

from __future__ import annotations

import ast
from typing import Any, Iterator

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_LOOPS = (ast.For, ast.AsyncFor, ast.While)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_ROUNDERS = ("round", "around")
# These methods change their object, when they are called as a statement.
_MUTATORS = ("append", "extend", "insert", "add", "update", "pop", "remove", "sort", "reverse", "fill", "fit")
# These functions change their first argument.
_IN_PLACE = ("shuffle", "fill_diagonal")
_MOST_OPTION_LENGTH = 100


class Statements:
    """This holds the statements of every file that has been read, as records of the log, numbered from 1."""

    def __init__(self, log: list[dict[str, Any]]) -> None:
        self._log = log
        self.records: list[dict[str, Any]] = []
        self.numbers: dict[ast.AST, int] = {}
        self.defined: set[str] = set()  # the names of the project's own functions, methods and classes
        self._by_line: dict[str, dict[int, int]] = {}

    def has_read(self, key: str) -> bool:
        return key in self._by_line

    def at(self, key: str, line: int) -> int | None:
        """Return the number of the innermost statement on a line. `key` is what frames call its file."""
        return self._by_line.get(key, {}).get(line)

    def guard_of(self, number: int) -> int | None:
        """Return the number of the nearest `try` round a statement, within its own function."""
        record = self.records[number - 1]
        while record["parent"] and "defines" not in record:
            if record["is_guarded"]:
                return int(record["parent"])
            record = self.records[record["parent"] - 1]
        return None

    def describe_block(
        self, block: list[ast.stmt], source: CodeSource, parent: dict[str, Any] | None = None
    ) -> list[int]:
        """Register the statements of a file or of one branch, and return their numbers."""
        may_end = parent is None or "defines" in parent or (parent["is_last"] and not parent["is_loop"])
        last = max((at for at, node in enumerate(block) if _makes_something(node)), default=0)
        return [self.describe(node, source, parent, may_end and at >= last) for at, node in enumerate(block)]

    def describe(
        self, node: ast.stmt, source: CodeSource, parent: dict[str, Any] | None = None, is_last: bool = False
    ) -> int:
        """Register a statement and those inside it, and return its number."""
        blocks = list(_blocks_in(node))
        last = max(node.lineno, blocks[0][0].lineno - 1) if blocks else node.end_lineno or node.lineno
        record: dict[str, Any] = {
            "kind": "statement",
            "number": len(self.records) + 1,
            "parent": parent["number"] if parent else 0,
            "file": source.file,
            "cell": source.cell,
            "line": node.lineno + source.offset,
            "code": "\n".join(source.lines[node.lineno - 1 : last]).strip(),
            "owner": (parent.get("defines") or parent["owner"]) if parent else "",
            "is_loop": isinstance(node, _LOOPS),
            "is_last": is_last,  # nothing that matters comes after it in its function
            "is_guarded": False,  # it stands directly in a `try` that has handlers
        }
        self.records.append(record)
        self.numbers[node] = record["number"]
        self._log.append(record)
        self._note_names(node, record)
        lines = self._by_line.setdefault(source.key, {})
        lines.update(dict.fromkeys(range(node.lineno, (node.end_lineno or last) + 1), record["number"]))
        for block in blocks:
            is_guarded = block is blocks[0] and bool(getattr(node, "handlers", None))
            for number in self.describe_block(block, source, record):
                self.records[number - 1]["is_guarded"] = is_guarded
        return int(record["number"])

    def _note_names(self, statement: ast.stmt, record: dict[str, Any]) -> None:
        """Add to a statement's record the names and texts that it uses, and log its calls."""
        own = list(_own_nodes(statement))
        if isinstance(statement, (*_FUNCTIONS, ast.ClassDef)):
            record["defines"] = statement.name
            record["parameters"] = [node.arg for node in own if isinstance(node, ast.arg)]
            self.defined.add(statement.name)
        record["counters" if isinstance(statement, (ast.For, ast.AsyncFor)) else "binds"] = _names_in(
            own, ast.Store
        )
        record["reads"] = self._names_read(statement, own)
        record["touches"] = _touched(statement, own)
        record["texts"] = list(dict.fromkeys(text for node in own for text in _texts_in(node)))
        for call in filter(None, map(_call_in, own)):
            self._log.append({"kind": "call", "statement": record["number"], **call})

    def _names_read(self, statement: ast.stmt, own: list[ast.AST]) -> list[str]:
        names = _names_in(own, ast.Load)
        if isinstance(statement, ast.AugAssign):
            names.append(_root(statement.target))
        # A method or a function of a module is found by its own name.
        names += [node.attr for node in own if isinstance(node, ast.Attribute) and node.attr in self.defined]
        return list(dict.fromkeys(names))


class CodeSource:
    """This is a file or a cell. `key` is what its frames call it, and `offset` is added to its lines."""

    def __init__(self, key: str, file: str, text: str, cell: int | None = None, offset: int = 0) -> None:
        self.key, self.file, self.cell, self.offset = key, file, cell, offset
        self.lines = text.split("\n")


def _blocks_in(node: ast.AST) -> Iterator[list[ast.stmt]]:
    """Yield each run of statements that stands directly in this one, such as its body and its `else`."""
    for _, children in ast.iter_fields(node):
        if not (isinstance(children, list) and children):
            continue
        if isinstance(children[0], ast.stmt):
            yield children
        elif hasattr(children[0], "body") and not isinstance(children[0], ast.expr):  # handlers, or cases
            yield from (child.body for child in children)


def _makes_something(node: ast.stmt) -> bool:
    value = getattr(node, "value", None)
    is_exit = isinstance(value, ast.Call) and _name_of(value) in ("exit", "quit")
    definitions = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
    is_bare_return = isinstance(node, ast.Return) and (value is None or isinstance(value, ast.Constant))
    return not (is_exit or is_bare_return or isinstance(node, (*definitions, ast.Raise, ast.Pass)))


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Yield a statement's nodes, without those of the statements inside it."""
    waiting = [node]
    while waiting:
        yield (current := waiting.pop())
        children = [child for child in ast.iter_child_nodes(current) if not isinstance(child, ast.stmt)]
        waiting += reversed(children)


def _names_in(nodes: list[ast.AST], context: type) -> list[str]:
    """Return the variables that some nodes load or store, but for those of lambdas and comprehensions."""
    hidden = {name for node in nodes for name in _locals_of(node)}
    names = (node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, context))
    return [name for name in names if name not in hidden]


def _locals_of(node: ast.AST) -> list[str]:
    """Return the names that a lambda or a comprehension keeps to itself."""
    if isinstance(node, ast.Lambda):
        return [argument.arg for argument in ast.walk(node.args) if isinstance(argument, ast.arg)]
    if isinstance(node, _COMPREHENSIONS):
        targets = (target for loop in node.generators for target in ast.walk(loop.target))
        return [target.id for target in targets if isinstance(target, ast.Name)]
    return []


def _call_in(node: ast.AST) -> dict[str, Any] | None:
    """Describe a call. Arithmetic and selection count as calls too, as they do in R."""
    if isinstance(node, (ast.BinOp, ast.Compare, ast.AugAssign)):
        return {"name": "operator"}
    if isinstance(node, ast.Subscript):
        return {"name": "["}
    if not isinstance(node, ast.Call):
        return None
    name = _name_of(node)
    arguments = {keyword.arg: keyword.value for keyword in node.keywords if keyword.arg}
    if name in _ROUNDERS:
        arguments.update({str(at): argument for at, argument in enumerate(node.args, 1)})
    return {
        "name": name,
        "keys": list(arguments),
        "options": [_option(value) for value in arguments.values()],
    }


def _name_of(call: ast.Call) -> str:
    return getattr(call.func, "id", getattr(call.func, "attr", ""))


def _option(argument: ast.expr) -> str:
    try:
        return repr(ast.literal_eval(argument))[:_MOST_OPTION_LENGTH]
    except (ValueError, TypeError):
        return "?"


def _texts_in(node: ast.AST) -> list[str]:
    """Return a literal text, or an f-string's format as the `format` method would spell it."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return [node.value]
    if isinstance(node, ast.FormattedValue) and isinstance(node.format_spec, ast.JoinedStr):
        pieces = (
            str(piece.value) if isinstance(piece, ast.Constant) else "*" for piece in node.format_spec.values
        )
        return ["{:" + "".join(pieces) + "}"]
    return []


def _root(node: ast.AST) -> str:
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    return getattr(node, "id", "")


def _touched(statement: ast.stmt, own: list[ast.AST]) -> list[str]:
    """Return the names whose values the statement may change in place."""
    parts = (node for node in own if isinstance(node, (ast.Attribute, ast.Subscript)))
    touched = [_root(part) for part in parts if not isinstance(part.ctx, ast.Load)]
    if isinstance(statement, ast.Expr) and isinstance(call := statement.value, ast.Call):
        if _name_of(call) in _MUTATORS or any(keyword.arg == "inplace" for keyword in call.keywords):
            touched.append(_root(call.func))
        elif _name_of(call) in _IN_PLACE and call.args:
            touched.append(_root(call.args[0]))
    return touched
