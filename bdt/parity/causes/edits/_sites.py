"""Find the places in a port's code that a known difference may concern, under whatever alias."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeGuard

import libcst as cst
from libcst.helpers import get_full_name_for_node
from libcst.metadata import MetadataWrapper, ParentNodeProvider, PositionProvider

_COUNT = re.compile(r"\d+|[nN]\w?|n_\w+|(len|int)\(.*\)|.*\.(shape\[0\]|size)|\w+ [-+] \w+")
_GENERATORS = ("default_rng", "RandomState", "Generator")


@dataclass(frozen=True, eq=False)
class Site:
    """This is a call, an attribute that is not called, or a test with `!=`."""

    cell: int  # its place in the list of cells
    node: cst.Call | cst.Attribute | cst.Comparison
    parent: cst.CSTNode
    line: int
    function: str  # in full, as in "scipy.stats.ttest_ind"; a method, as in ".std()"; or "!="
    owner: str = ""  # the class of a method's object, if the code shows it

    @property
    def place(self) -> tuple[int, int]:
        return self.cell, self.line

    def is_one_of(self, patterns: str) -> bool:
        """Tell whether this site is one of some functions, which are spelt as in `Known.python`."""
        for pattern in patterns.split():
            package, _, name = pattern.partition(".")
            if pattern == self.function:
                return True
            if pattern.endswith("()") or not package:
                if self.function == f".{name}" and package in ("", self.owner):
                    return True
            elif self.function.startswith(f"{package}.") and self.function.endswith(f".{name}"):
                return True
        return False


def _is_an_inequality(node: cst.CSTNode) -> TypeGuard[cst.Comparison]:
    """Tell whether a node is `!=` with what may be a column on its left."""
    if not (isinstance(node, cst.Comparison) and isinstance(node.left, cst.Attribute | cst.Subscript)):
        return False
    return [type(target.operator) for target in node.comparisons] == [cst.NotEqual]


class PortSource:
    """This holds a port's cells, parsed so that their comments and layout are kept."""

    def __init__(self, cells: Sequence[str]) -> None:
        self.cells, self.trees = list(cells), dict[int, MetadataWrapper]()
        self.imports: dict[str, str] = {}  # what each imported name stands for
        self.assigned: dict[str, str] = {}  # the code that each variable was last given
        for at, text in enumerate(cells):
            with suppress(SyntaxError, cst.ParserSyntaxError):  # a cell may be meant to fail
                self._note_names(ast.parse(text))
                self.trees[at] = MetadataWrapper(cst.parse_module(text))
        self.sites = [site for at, tree in self.trees.items() for site in self._sites_in(at, tree)]

    def sites_at(self, lines: Iterable[tuple[int, int]]) -> list[Site]:
        """Return the sites on these lines, in their order. Each is a cell's place and a line."""
        rank = {line: at for at, line in enumerate(dict.fromkeys(lines))}
        found = (site for site in self.sites if site.place in rank)
        return sorted(found, key=lambda site: rank[site.place])

    def code_behind(self, site: Site) -> str:
        """Return the code at a site, and what was assigned to the variables that it comes from."""
        pieces, seen = [cst.Module([]).code_for_node(site.node)], set[str]()
        for code in pieces:
            names = {name for name in re.findall(r"(?<![\w.])\w+", code) if name in self.assigned} - seen
            pieces += [self.assigned[name] for name in sorted(names)]
            seen |= names
        return " ".join(pieces)

    def has_name(self, name: str) -> bool:
        return any(re.search(rf"(?<![\w.]){name}\b", text) for text in self.cells)

    def is_a_count(self, code: str) -> bool:
        """Tell whether some code looks like a count, since numpy draws from range(n) when it is given n."""
        code = self.assigned.get(code, code)
        return _COUNT.fullmatch(code) is not None

    def _note_names(self, tree: ast.Module) -> None:
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                for alias in node.names:
                    top = alias.name.partition(".")[0]
                    self.imports[alias.asname or top] = alias.name if alias.asname else top
            elif isinstance(node, ast.ImportFrom):
                self.imports |= {
                    name.asname or name.name: f"{node.module}.{name.name}" for name in node.names
                }
            elif isinstance(node, ast.Assign):
                targets, values = (getattr(side, "elts", []) for side in (node.targets[0], node.value))
                pairs = [(node.targets[0], node.value), *zip(targets, values, strict=False)]
                self.assigned |= {
                    name.id: ast.unparse(value) for name, value in pairs if isinstance(name, ast.Name)
                }

    def _in_full(self, dotted: str) -> str | None:
        """Return a dotted name with its alias resolved, or None if it does not start with an import."""
        first, point, rest = dotted.partition(".")
        if first not in self.imports and re.fullmatch(r"[\w.]+", self.assigned.get(first, "")):
            first, point, rest = (self.assigned[first] + point + rest).partition(".")
        return self.imports[first] + point + rest if first in self.imports else None

    def _sites_in(self, at: int, tree: MetadataWrapper) -> Iterator[Site]:
        parents = tree.resolve(ParentNodeProvider)
        for node, position in tree.resolve(PositionProvider).items():
            if _is_an_inequality(node):
                yield Site(at, node, parents[node], position.start.line, "!=")
            called = node.func if isinstance(node, cst.Call) else node
            if not isinstance(node, cst.Call | cst.Attribute) or getattr(parents[node], "func", None) is node:
                continue
            code = tree.module.code_for_node(called)
            full = self._in_full(code) if re.fullmatch(r"[\w.]+", code) else None
            if full is not None and isinstance(node, cst.Call):
                yield Site(at, node, parents[node], position.start.line, full)
            elif full is None and isinstance(called, cst.Attribute):
                function = f".{called.attr.value}{'()' if isinstance(node, cst.Call) else ''}"
                yield Site(
                    at, node, parents[node], position.start.line, function, self._class_of(called.value)
                )

    def _class_of(self, owner: cst.BaseExpression) -> str:
        """Return the class of a method's object, such as PCA for pca after `pca = PCA().fit(x)`."""
        name = get_full_name_for_node(owner) or ""
        made = re.match(r"[\w.]*", self.assigned.get(name.partition(".")[0], name))[0]  # type: ignore[index]
        words = (self._in_full(made) or made).split(".")
        if any(word in _GENERATORS for word in words) or re.fullmatch(r"rng|rs|gen|generator", made):
            return "Generator"
        return next((word for word in reversed(words) if word[:1].isupper()), "")
