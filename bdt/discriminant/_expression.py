"""The arithmetic inside a formula's terms, held as plain data and never passed to `eval`.

An expression is a column's name, a number, or a tuple of an operation and its operands.
"""

import ast
import re
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from bdt._data.table import numeric_column
from bdt._errors import BdtError
from bdt.r._printing import as_character, escaped

Expression: TypeAlias = str | float | tuple[Any, ...]

_NAME = r"(?:[^\W\d_]|\.(?!\d))[\w.]*"
_TOKEN = re.compile(rf"`(?:[^`\\]|\\.)+`|{_NAME}|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|%[^%]*%|\*\*|\S")
_RESERVED = frozenset(
    {".", "...", "if", "else", "repeat", "while", "function", "for", "in", "next", "break"}
    | {"TRUE", "FALSE", "NULL", "Inf", "NaN", "NA"}
)
_AS_FACTOR = ("factor", "as.factor")
_OPERATIONS: dict[tuple[str, int], Callable[..., Any]] = {
    ("+", 2): np.add,
    ("-", 2): np.subtract,
    ("*", 2): np.multiply,
    ("/", 2): np.divide,
    ("^", 2): lambda base, exponent: np.asarray(base) ** exponent,
    ("-", 1): np.negative,
    ("+", 1): np.positive,
    ("(", 1): np.positive,
    ("I", 1): np.positive,
    ("abs", 1): np.abs,
    ("exp", 1): np.exp,
    ("log", 1): np.log,
    ("log", 2): lambda value, base: np.log(value) / np.log(base),
    ("log10", 1): np.log10,
    ("log1p", 1): np.log1p,
    ("log2", 1): np.log2,
    ("sqrt", 1): np.sqrt,
}
_FUNCTIONS = (*dict.fromkeys(name for name, _ in _OPERATIONS if name[0].isalpha()), *_AS_FACTOR)
_SYMBOLS = {
    ast.Add: "+",
    ast.UAdd: "+",
    ast.Sub: "-",
    ast.USub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.Pow: "^",
}


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text)


def is_name(token: str) -> bool:
    return (token.startswith("`") and len(token) > 2) or bool(re.fullmatch(_NAME, token))


def parse(words: list[str]) -> Expression:
    """Parse with Python's grammar, which ranks these operators as R's does once ^ is spelt **."""
    names: list[str] = []
    text, python = "".join(words), []
    for before, word, after in zip(["(", *words], words, [*words[1:], ""], strict=False):
        if is_name(word):
            if after == "(" and word not in _FUNCTIONS:
                raise BdtError(
                    f"{word}() is not supported in a formula. Use {', '.join(_FUNCTIONS)}, or add a column."
                )
            python.append(f"v{len(names)}")
            names.append(re.sub(r"\\([`\\])", r"\1", word[1:-1]) if word.startswith("`") else word)
        elif word == "(" and not is_name(before):
            # R keeps brackets in a term's name, so they must survive as a call.
            python.append(f"v{len(names)}(")
            names.append("(")
        else:
            python.append({"^": "**"}.get(word, word))

    def convert(node: ast.expr) -> Expression:
        match node:
            case ast.Name(id=name):
                return names[int(name[1:])]
            case ast.Constant(value=int() | float() as number):
                return float(number)
            case ast.UnaryOp(op=op, operand=operand):
                return (_SYMBOLS.get(type(op)), convert(operand))
            case ast.BinOp(left=left, op=op, right=right):
                return (_SYMBOLS.get(type(op)), convert(left), convert(right))
            case ast.Call(func=function, args=operands, keywords=[]):
                return (convert(function), *map(convert, operands))
        raise SyntaxError

    try:
        expression = convert(ast.parse(" ".join(python), mode="eval").body)
        if is_valid(expression):
            return expression
    except (SyntaxError, ValueError, RecursionError):
        pass
    raise BdtError(
        f"The formula's term {text!r} is not supported. A term may use columns, numbers, + - * / ^ and "
        "functions without named arguments, with factor() outermost. Compute anything else as a column."
    )


def is_valid(expression: Any, outermost: bool = True) -> bool:
    """Whether this is an expression that we can evaluate, on at least one column."""
    match expression:
        case str():
            return True
        case float():
            return not outermost
        case (name, operand) if name in _AS_FACTOR:
            return outermost and is_valid(operand, False) and any(columns_in(operand))
        case (str() as name, *operands) if (name, len(operands)) in _OPERATIONS:
            inside = all(is_valid(operand, False) for operand in operands)
            return inside and (not outermost or any(columns_in((name, *operands))))
    return False


def is_factor_call(expression: Expression) -> bool:
    return isinstance(expression, tuple) and expression[0] in _AS_FACTOR


def without_factor_call(expression: Expression) -> Expression:
    return expression[1] if isinstance(expression, tuple) and is_factor_call(expression) else expression


def without_wrappers(expression: Expression) -> Expression:
    """Neither factor() nor I() changes a value."""
    while isinstance(expression, tuple) and expression[0] in ("I", *_AS_FACTOR):
        expression = expression[1]
    return expression


def columns_in(expression: Expression) -> Iterator[str]:
    if isinstance(expression, str):
        yield expression
    elif isinstance(expression, tuple):
        for operand in expression[1:]:
            yield from columns_in(operand)


def evaluate(expression: Expression, frame: pd.DataFrame) -> pd.Series:
    """A bare column keeps its type. Arithmetic gives doubles, and NaN where it has no answer."""
    expression = without_wrappers(expression)
    if isinstance(expression, str):
        return frame[expression]
    with np.errstate(all="ignore"):
        return pd.Series(_arithmetic(expression, frame), index=frame.index, copy=False)


def deparse(expression: Expression) -> str:
    """Spell an expression as R spells it in a column's name."""
    match expression:
        case str():
            plain = re.fullmatch(_NAME, expression) and expression not in _RESERVED
            return expression if plain else "`" + escaped(expression).replace("`", "\\`") + "`"
        case ("(", operand):
            return f"({deparse(operand)})"
        case ("+" | "-" as sign, operand):
            return f"{sign}{deparse(operand)}"
        case ("+" | "-" | "*" as symbol, left, right):
            return f"{deparse(left)} {symbol} {deparse(right)}"
        case ("/" | "^" as symbol, left, right):
            return f"{deparse(left)}{symbol}{deparse(right)}"
        case (function, *operands):
            return f"{function}({', '.join(map(deparse, operands))})"
    return as_character(expression)


def _arithmetic(expression: Expression, frame: pd.DataFrame) -> Any:
    if isinstance(expression, str):
        try:
            return numeric_column(frame[expression], "data").astype(np.float64, copy=False)
        except BdtError:
            raise BdtError(f"The formula does arithmetic on {expression!r}, which is not numeric.") from None
    if isinstance(expression, tuple):
        name, *operands = expression
        return _OPERATIONS[name, len(operands)](*(_arithmetic(operand, frame) for operand in operands))
    return expression
