"""Make a known difference's edit in a port's code."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import libcst as cst

from bdt.parity.causes._entry import Edit, Known, Recast, Reword, Set, Use
from bdt.parity.causes.edits._sites import PortSource, Site

# What the templates call each module, and how to import it if the port does not.
_MODULES = {
    "np": ("numpy", "import numpy as np"),
    "pd": ("pandas", "import pandas as pd"),
    "stats": ("scipy.stats", "from scipy import stats"),
    "sm": ("statsmodels.api", "import statsmodels.api as sm"),
    "bdt.sklearn": ("bdt.sklearn", "import bdt.sklearn"),
    "bdt": ("bdt", "import bdt"),
}
_ATOMS = (
    cst.Name,
    cst.Attribute,
    cst.Call,
    cst.Subscript,
    cst.BaseNumber,
    cst.BaseString,
    cst.List,
    cst.ListComp,
    cst.Dict,
)
_TIGHT = cst.AssignEqual(cst.SimpleWhitespace(""), cst.SimpleWhitespace(""))


@dataclass(frozen=True)
class Change:
    site: Site
    known: Known
    edit: Edit

    def __hash__(self) -> int:
        return hash((self.site, self.known.why, self.edit))


def edited(source: PortSource, changes: Iterable[Change]) -> list[str]:
    """The cells with these changes made, and with the imports that they need."""
    editor = _Editor(source, changes)
    trees = {at: tree.module.visit(editor) for at, tree in source.trees.items() if at in editor.cells}
    if editor.imports:
        first = min(trees)
        trees[first] = _with_imports(trees[first], sorted(editor.imports))
    return [trees[at].code if at in trees else text for at, text in enumerate(source.cells)]


def before_and_after(source: PortSource, changes: Sequence[Change]) -> tuple[str, str] | None:
    """The code at one site. None if the changes do not fit it, or leave it as it is."""
    node = changes[0].site.node
    try:
        after = node.visit(_Editor(source, changes))
        compile(f"async def _(): ({_code(after)})", "", "exec")  # an edit may repeat a keyword
    except (KeyError, SyntaxError, cst.ParserSyntaxError, cst.CSTValidationError):
        return None
    if isinstance(changes[0].edit, Use) and "} = " in changes[0].edit.template:
        after = _Editor(source, changes).statement(changes[0])
    texts = _code(node), _code(after)
    return None if texts[0] == texts[1] else texts


def _code(node: Any) -> str:
    return cst.Module([]).code_for_node(node)


class _Editor(cst.CSTTransformer):
    def __init__(self, source: PortSource, changes: Iterable[Change]) -> None:
        self._source, self._changes = source, defaultdict[cst.CSTNode, list[Change]](list)
        self.imports, self.cells = set[str](), set[int]()
        # Keywords go to the call that stood there, before anything is wrapped round it.
        for change in sorted(changes, key=lambda each: isinstance(each.edit, Use)):
            self._changes[change.site.node].append(change)
            self.cells.add(change.site.cell)

    def on_leave(self, original_node: Any, updated_node: Any) -> Any:
        if isinstance(original_node, cst.Expr):
            for change in filter(_is_statement, self._changes.get(original_node.value, ())):
                return self.statement(change).with_changes(semicolon=updated_node.semicolon)
        for change in self._changes.get(original_node, ()):
            if not _is_statement(change):
                updated_node = self._changed(updated_node, change)
        return updated_node

    def statement(self, change: Change) -> Any:
        assert isinstance(change.edit, Use)
        line: Any = cst.parse_statement(self._filled(change.edit.template, change.site.node, change))
        return line.body[0]

    def _changed(self, node: Any, change: Change) -> Any:
        edit = change.edit
        if isinstance(edit, Set):
            for name, text in edit.keywords:
                is_a_template = text is not None and change.known.python
                code = self._filled(str(text), node, change) if is_a_template else text
                node = _with_keyword(node, name, code, change.known.signature, self._source.assigned)
            return node
        if isinstance(edit, Recast):
            return self._renamed(_rearranged(node, edit.arrangement), change.site, edit.function)
        if isinstance(edit, Reword):
            at = next(
                (at for at, each in enumerate(node.args) if isinstance(each.value, cst.SimpleString)), None
            )
            if at is None:
                return node
            formula = node.args[at].value
            return node.with_deep_changes(
                formula, value=re.sub(edit.pattern, edit.replacement, formula.value)
            )
        text = self._filled(edit.template, node, change)
        new = cst.parse_expression(f"({text})" if "\n" in text else text)
        stands_alone = isinstance(
            change.site.parent,
            cst.Assign | cst.Arg | cst.Return | cst.Expr | cst.Element | cst.DictElement | cst.Index,
        )
        if node.lpar or not (stands_alone or isinstance(new, _ATOMS) or new.lpar):
            return new.with_changes(lpar=node.lpar or [cst.LeftParen()], rpar=node.rpar or [cst.RightParen()])
        return new

    def _renamed(self, call: Any, site: Site, function: str) -> Any:
        if not function:
            return call
        if isinstance(call.func, cst.Attribute):
            return call.with_deep_changes(call.func, attr=cst.Name(function))
        module = site.function.rpartition(".")[0]
        if self._source.imports.get(function) == f"{module}.{function}":
            return call.with_changes(func=cst.Name(function))
        name = f"{function}_" if self._source.has_name(function) else function
        alias = "" if name == function else f" as {name}"
        self.imports.add(f"from {module} import {function}{alias}")
        return call.with_changes(func=cst.Name(name))

    def _filled(self, template: str, node: Any, change: Change) -> str:
        fields, shape = self._fields(node, change), ""
        if change.known.is_draw and "{size}" in template and "mvrnorm" not in template:
            fields["size"], shape = _count_and_shape(fields, change.site.function)
        template = re.sub(
            r"(?<![\w.}])(bdt\.sklearn|np|pd|stats|sm|bdt)(?=\.)",
            lambda found: self._module(found[1]),
            template,
        )
        for name in (name for name, text in fields.items() if text == "None"):
            template = re.sub(rf"(, )?(\w+=)?\{{{name}\}}(?=[,)])", "", template)

        def field(found: re.Match[str]) -> str:
            text, name = fields[found[1]], found[1]
            is_argument = (
                re.search(r"([(\[=]|, )$", template[: found.start()]) and template[found.end() :][:1] in ",)]"
            )
            is_bare = (
                is_argument
                or name in ("args", "positional", "rest", "name")
                or isinstance(cst.parse_expression(f"({text})"), _ATOMS)
            )
            return text if is_bare else f"({text})"

        return re.sub(r"\{(\w+)\}", field, template) + shape

    def _fields(self, node: Any, change: Change) -> dict[str, str]:
        called, arguments = (node.func, node.args) if isinstance(node, cst.Call) else (node, ())
        is_method = change.site.function.startswith(".")
        fields = {"it": _code(node.with_changes(lpar=[], rpar=[])), "function": _code(called)}
        if isinstance(node, cst.Comparison):
            fields["self"] = _code(node.left)
        if is_method and isinstance(called, cst.Attribute):
            fields |= {"self": _code(called.value), "name": called.attr.value}
        texts = [
            _code(
                argument.with_changes(
                    comma=cst.MaybeSentinel.DEFAULT, whitespace_after_arg=cst.SimpleWhitespace("")
                )
            )
            for argument in arguments
        ]
        names, defaults = _parameters(change.known.signature)
        names = [name for name in names if not (is_method and defaults.get(name) == "self")]
        positional, rest = iter(names), []
        for argument, text in zip(arguments, texts, strict=True):
            name = (
                argument.keyword.value
                if argument.keyword
                else None
                if argument.star
                else next(positional, None)
            )
            if name in re.findall(r"(?:^|, )(\w+)", change.known.signature):
                fields[str(name)] = _code(argument.value)
            else:
                rest.append(text)
        fields = {
            name: fields.get(text, text) for name, text in defaults.items() if text != "self" or is_method
        } | fields
        if "a" in fields:
            fields["population"] = (
                f"range({fields['a']})" if self._source.is_a_count(fields["a"]) else fields["a"]
            )
        fields["rng"] = fields.get("self", "r_rng" if self._source.has_name("rng") else "rng")
        fields["positional"] = ", ".join(
            _code(argument.value) for argument in arguments if not argument.keyword
        )
        return fields | {"args": ", ".join(texts), "rest": "".join(f", {each}" for each in rest)}

    def _module(self, name: str) -> str:
        """The port's own name for it. A name that the port uses for something else is left to it."""
        module, statement = _MODULES[name]
        if own := next((alias for alias, each in self._source.imports.items() if each == module), None):
            return own
        if name in self._source.assigned or (name in self._source.imports and "." not in name):
            name, statement = module, f"import {module}"
        self.imports.add(statement)
        return name


def _rearranged(call: Any, arrangement: str) -> Any:
    """Return a call as it is if it spreads a list into its arguments, whose places are then unknown."""
    values = [argument.value for argument in call.args]
    if not arrangement or any(argument.star for argument in call.args):
        return call
    if arrangement == "exchanged":
        values[:2] = values[1::-1]
    else:
        first = values[0] if isinstance(values[0], _ATOMS) else cst.parse_expression(f"({_code(values[0])})")
        values[0] = cst.Attribute(first, cst.Name("T"))
    arguments = [each.with_changes(value=value) for each, value in zip(call.args, values, strict=True)]
    return call.with_changes(args=arguments)


def _is_statement(change: Change) -> bool:
    return isinstance(change.edit, Use) and change.edit.template.startswith("{rng} = ")


def _parameters(signature: str) -> tuple[list[str], dict[str, str]]:
    """Those that may be given by position, and the defaults."""
    items = [each.partition("=") for each in signature.split(", ") if each]
    names = [name for name, _, _ in items]
    return names[: names.index("*")] if "*" in names else names, {
        name: text for name, _, text in items if text
    }


def _count_and_shape(fields: dict[str, str], function: str) -> tuple[str, str]:
    """R draws a vector. numpy draws one number, an array of any shape, or one for each of its parameters."""
    size = (
        f"({fields['args']})"
        if function.rstrip("()").endswith((".rand", ".randn")) and fields["rest"]
        else fields["size"]
    )
    if size == "None":
        vectors = [
            text
            for name, text in fields.items()
            if name in ("loc", "scale", "p") and not re.fullmatch(r"[-\d.]+", text)
        ]
        return (f"len({vectors[0]})", "") if vectors and "choice" not in function else ("1", "[0]")
    if isinstance(shape := ast.parse(size, mode="eval").body, ast.Tuple):
        sides = [
            ast.unparse(element)
            if isinstance(element, ast.Name | ast.Constant | ast.Call)
            else f"({ast.unparse(element)})"
            for element in shape.elts
        ]
        return " * ".join(sides), f'.reshape({", ".join(sides)}, order="F")'
    return size, ""


def _with_keyword(call: Any, name: str, text: str | None, signature: str, assigned: Mapping[str, str]) -> Any:
    """A call that already has this value is left as it is, even if by a variable or by default."""
    arguments, (names, defaults) = list(call.args), _parameters(signature)
    at = next((at for at, each in enumerate(arguments) if each.keyword and each.keyword.value == name), None)
    if at is None and name in names[: sum(not argument.keyword for argument in arguments)]:
        at = names.index(name)
    if text is None and at is not None:
        gone = arguments.pop(at)
        if arguments and at == len(arguments):
            arguments[-1] = arguments[-1].with_changes(
                comma=gone.comma, whitespace_after_arg=gone.whitespace_after_arg
            )
    elif text is not None and at is not None:
        code = _code(arguments[at].value)
        if assigned.get(code, code).replace("'", '"') != text:
            arguments[at] = arguments[at].with_changes(value=cst.parse_expression(text))
    elif text is not None and defaults.get(name) != text:
        new = cst.Arg(cst.parse_expression(text), cst.Name(name), _TIGHT)
        if arguments and not _has_comment(arguments[-1]):
            last = arguments[-1]
            new = new.with_changes(comma=last.comma, whitespace_after_arg=last.whitespace_after_arg)
            arguments[-1] = last.with_changes(
                comma=cst.MaybeSentinel.DEFAULT, whitespace_after_arg=cst.SimpleWhitespace("")
            )
        arguments.append(new)
    return call.with_changes(args=arguments)


def _has_comment(argument: cst.Arg) -> bool:
    return "#" in _code(argument.with_changes(value=cst.Name("x")))


def _with_imports(module: cst.Module, statements: list[str]) -> cst.Module:
    """After the docstring and the imports that open the module."""

    def is_opening(line: Any) -> bool:
        first = line.body[0] if isinstance(line, cst.SimpleStatementLine) else None
        return isinstance(first, cst.Import | cst.ImportFrom) or (
            isinstance(getattr(first, "value", None), cst.SimpleString) and isinstance(first, cst.Expr)
        )

    at = next((at for at, line in enumerate(module.body) if not is_opening(line)), len(module.body))
    return module.with_changes(
        body=[*module.body[:at], *map(cst.parse_statement, statements), *module.body[at:]]
    )
