"""Make small mistakes in a port by program, as a person porting it might."""

import ast
import json
import random
from functools import partial
from typing import NamedTuple

from bdt.parity.judge import Cause
from tests.corpus.causes import own_causes

_SWAPS = {
    **{
        "mean": "median",
        "median": "mean",
        "sum": "mean",
        "max": "min",
        "min": "max",
        "std": "var",
        "var": "std",
    },
    **{
        "log": "log10",
        "exp": "expm1",
        "sqrt": "cbrt",
        "idxmax": "idxmin",
        "idxmin": "idxmax",
        "size": "nunique",
    },
    **{
        "nunique": "count",
        "cumsum": "cummax",
        "head": "tail",
        "nlargest": "nsmallest",
        "ttest_rel": "ttest_ind",
    },
    **{"pearsonr": "spearmanr", "spearmanr": "pearsonr", "sf": "cdf", "pvalue": "statistic", "params": "bse"},
    **{"left": "inner", "first": "last", "last": "first", "index": "columns", "any": "all"},
}
_OPERATORS = {
    **{ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult, ast.BitAnd: ast.BitOr},
    **{
        ast.Lt: ast.LtE,
        ast.LtE: ast.Lt,
        ast.Gt: ast.GtE,
        ast.GtE: ast.Gt,
        ast.Eq: ast.NotEq,
        ast.NotEq: ast.Eq,
    },
}


class Mutant(NamedTuple):
    file: str
    text: str
    change: str  # for a reader
    causes: set  # that it may rightly be given


def mutants_of(folder, seed, changes=None, style_in=lambda node: []):
    """Return every mutant of the Python in a folder, in a random order, but for those of its style."""
    found, mutated = [], partial(_mutated, changes=changes or mistakes_at, style_in=style_in)
    for path in sorted([*folder.glob("*.py"), *folder.glob("*.ipynb")]):
        text = path.read_text("utf-8")
        if path.suffix == ".py":
            found += [Mutant(path.name, *mutant) for mutant in mutated(text)]
            continue
        notebook = json.loads(text)
        for at, cell in enumerate(notebook["cells"]):
            for code, change, causes in (
                mutated("".join(cell["source"])) if cell["cell_type"] == "code" else ()
            ):
                cells = [*notebook["cells"][:at], cell | {"source": code}, *notebook["cells"][at + 1 :]]
                found.append(
                    Mutant(
                        path.name, json.dumps(notebook | {"cells": cells}), f"cell {at + 1} {change}", causes
                    )
                )
    random.Random(f"{seed} {folder.name}").shuffle(found)
    return found


def _mutated(code, changes, style_in):
    tree = ast.parse(code)
    columns = sorted({node.slice.value for node in ast.walk(tree) if _is_a_column(node)})
    # The digits that a number is shown to are no part of it.
    parts = (part for node in ast.walk(tree) for part in (*_layout_of(node), *style_in(node)))
    layout = {inner for part in parts for inner in ast.walk(part)}
    divisors = {
        node.value
        for node in ast.walk(tree)
        if getattr(node, "arg", "") in ("ddof", "bias") and isinstance(node, ast.keyword)
    }
    for node in (node for node in ast.walk(tree) if node not in layout):
        for field, value in changes(node, columns):
            before, old = ast.unparse(node), getattr(node, field)
            setattr(node, field, value)
            change = f"line {node.lineno}: {before[:70]}  ->  {ast.unparse(node)[:70]}"
            yield (
                ast.unparse(tree),
                change,
                {Cause.DIVISOR} if node in divisors else own_causes(node, field, old),
            )
            setattr(node, field, old)


def _is_a_column(node):
    return isinstance(node, ast.Subscript) and isinstance(getattr(node.slice, "value", None), str)


def _layout_of(node):
    if isinstance(node, ast.FormattedValue) and node.format_spec:
        return [node.format_spec]
    is_rounding = (
        isinstance(node, ast.Call) and getattr(node.func, "attr", getattr(node.func, "id", "")) == "round"
    )
    return (
        [argument for argument in node.args if isinstance(argument, ast.Constant | ast.Dict)]
        if is_rounding
        else []
    )


def mistakes_at(node, columns):
    """Yield a field of the node, with a wrong value for it."""
    if isinstance(node, ast.Constant):
        if isinstance(node.value, bool):
            yield "value", not node.value
        elif isinstance(node.value, int | float):
            yield "value", node.value + 1 if isinstance(node.value, int) else round(node.value * 0.98, 6)
        elif node.value in _SWAPS:
            yield "value", _SWAPS[node.value]
    elif isinstance(node, ast.Attribute) and node.attr in _SWAPS:
        yield "attr", _SWAPS[node.attr]
    elif isinstance(node, ast.BinOp):
        if type(node.op) in _OPERATORS:
            yield "op", _OPERATORS[type(node.op)]()
    elif isinstance(node, ast.Compare) and type(node.ops[0]) in _OPERATORS:
        yield "ops", [_OPERATORS[type(node.ops[0])](), *node.ops[1:]]
    elif isinstance(node, ast.Call):
        if len(node.args) == 2:
            yield "args", node.args[::-1]
        if node.keywords:
            yield "keywords", node.keywords[:-1]
    elif isinstance(node, ast.JoinedStr):
        places = [at for at, operand in enumerate(node.values) if isinstance(operand, ast.FormattedValue)]
        if len(places) > 1:  # two values under each other's labels
            values = list(node.values)
            values[places[-2]], values[places[-1]] = values[places[-1]], values[places[-2]]
            yield "values", values
    elif _is_a_column(node) and len(columns) > 1:
        yield "slice", ast.Constant(columns[columns.index(node.slice.value) - 1])
