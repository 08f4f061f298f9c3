"""Make a known difference's edit in a port's code."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import libcst as cst

from bdt.parity.causes._entry import ChangeCall, Edit, Known, ReplaceInFormula, SetKeywords, Substitute
from bdt.parity.causes.edits._calls import ATOMS, code_of, rearranged, with_formula_changed, with_keyword
from bdt.parity.causes.edits._sites import PortSource, Site
from bdt.parity.causes.edits._templates import filled

# What the templates call each module, and how to import it if the port does not.
_MODULES = {
    "np": ("numpy", "import numpy as np"),
    "pd": ("pandas", "import pandas as pd"),
    "stats": ("scipy.stats", "from scipy import stats"),
    "sm": ("statsmodels.api", "import statsmodels.api as sm"),
    "bdt.sklearn": ("bdt.sklearn", "import bdt.sklearn"),
    "bdt": ("bdt", "import bdt"),
}
_MODULE_NAME = re.compile(rf"(?<![\w.}}])({'|'.join(map(re.escape, _MODULES))})(?=\.)")
# An expression in one of these places needs no brackets round it.
_DELIMITED = (cst.Assign, cst.Arg, cst.Return, cst.Expr, cst.Element, cst.DictElement, cst.Index)


@dataclass(frozen=True)
class Change:
    """This is one edit of a known difference, at one site."""

    site: Site
    known: Known
    edit: Edit

    def __hash__(self) -> int:
        return hash((self.site, self.known.why, self.edit))


def edited(source: PortSource, changes: Iterable[Change]) -> list[str]:
    """Return the port's cells with these changes made, and with the imports that they need."""
    editor = _Editor(source, changes)
    trees = {at: tree.module.visit(editor) for at, tree in source.trees.items() if at in editor.cells}
    if editor.imports:
        first = min(trees)
        trees[first] = _with_imports(trees[first], sorted(editor.imports))
    return [trees[at].code if at in trees else text for at, text in enumerate(source.cells)]


def before_and_after(source: PortSource, changes: Sequence[Change]) -> tuple[str, str] | None:
    """Return one site's code before and after some changes, or None if they do not fit or do nothing."""
    node = changes[0].site.node
    try:
        after = node.visit(_Editor(source, changes))
        compile(f"async def _(): ({code_of(after)})", "", "exec")  # an edit may repeat a keyword
    except (KeyError, SyntaxError, cst.ParserSyntaxError, cst.CSTValidationError):
        return None
    if isinstance(changes[0].edit, Substitute) and "} = " in changes[0].edit.template:
        after = _Editor(source, changes).statement(changes[0])
    texts = code_of(node), code_of(after)
    return None if texts[0] == texts[1] else texts


class _Editor(cst.CSTTransformer):
    """This makes changes as libcst walks a tree, and collects the imports that they need."""

    def __init__(self, source: PortSource, changes: Iterable[Change]) -> None:
        self._source, self._changes = source, defaultdict[cst.CSTNode, list[Change]](list)
        self.imports, self.cells = set[str](), set[int]()
        # Keywords go to the call that stood there, before anything is wrapped round it.
        for change in sorted(changes, key=lambda planned: isinstance(planned.edit, Substitute)):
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
        """Return the assignment that takes the place of a whole statement, as a generator does for a seed."""
        assert isinstance(change.edit, Substitute)
        line: Any = cst.parse_statement(self._filled(change.edit.template, change.site.node, change))
        return line.body[0]

    def _changed(self, node: Any, change: Change) -> Any:
        edit = change.edit
        if isinstance(edit, SetKeywords):
            return self._with_keywords(node, edit, change)
        if isinstance(edit, ChangeCall):
            return self._renamed(rearranged(node, edit.arrangement), change.site, edit.function)
        if isinstance(edit, ReplaceInFormula):
            return with_formula_changed(node, edit.pattern, edit.replacement)
        return self._substituted(node, edit, change)

    def _with_keywords(self, call: Any, edit: SetKeywords, change: Change) -> Any:
        for name, code in edit.keywords:
            # The table's values are templates. Those that a search of the options found are plain code.
            if code is not None and change.known.python:
                code = self._filled(code, call, change)
            call = with_keyword(call, name, code, change.known.signature, self._source.assigned)
        return call

    def _substituted(self, node: Any, edit: Substitute, change: Change) -> Any:
        code = self._filled(edit.template, node, change)
        new = cst.parse_expression(f"({code})" if "\n" in code else code)
        is_safe_bare = isinstance(change.site.parent, _DELIMITED) or isinstance(new, ATOMS) or new.lpar
        if node.lpar or not is_safe_bare:
            return new.with_changes(lpar=node.lpar or [cst.LeftParen()], rpar=node.rpar or [cst.RightParen()])
        return new

    def _renamed(self, call: Any, site: Site, function: str) -> Any:
        """Call another function of the same object or module, and import it if need be."""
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
        template = _MODULE_NAME.sub(lambda found: self._module(found[1]), template)
        return filled(template, node, change.site, change.known, self._source)

    def _module(self, name: str) -> str:
        """Return the port's name for a module, and import it if need be, under a name that is still free."""
        module, statement = _MODULES[name]
        if own := next(
            (alias for alias, imported in self._source.imports.items() if imported == module), None
        ):
            return own
        if name in self._source.assigned or (name in self._source.imports and "." not in name):
            name, statement = module, f"import {module}"
        self.imports.add(statement)
        return name


def _is_statement(change: Change) -> bool:
    return isinstance(change.edit, Substitute) and change.edit.template.startswith("{rng} = ")


def _with_imports(module: cst.Module, statements: list[str]) -> cst.Module:
    """Add some imports after the docstring and the imports that open a module."""

    def is_opening(line: Any) -> bool:
        first = line.body[0] if isinstance(line, cst.SimpleStatementLine) else None
        return isinstance(first, cst.Import | cst.ImportFrom) or (
            isinstance(getattr(first, "value", None), cst.SimpleString) and isinstance(first, cst.Expr)
        )

    at = next((at for at, line in enumerate(module.body) if not is_opening(line)), len(module.body))
    return module.with_changes(
        body=[*module.body[:at], *map(cst.parse_statement, statements), *module.body[at:]]
    )
