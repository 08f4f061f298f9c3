"""Read R's formula syntax into plain data, and spell it out again. Nothing is ever passed to `eval`.

An expression is a column's name, a number, or a tuple of an operator or function and its operands. The other
tuples are ``(".",)``, ``("TRUE",)``, ``("FALSE",)``, ``('"', text)`` and ``("=", name, argument)``.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, TypeAlias

from bdt._errors import BdtError
from bdt.r import as_character, escaped

Expression: TypeAlias = str | float | tuple[Any, ...]

DOT = (".",)
TEXT = '"'
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")

_NAME = r"(?:[^\W\d_]|\.(?!\d))[\w.]*"
_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_QUOTED = "|".join(rf"{quote}(?:[^{quote}\\]|\\.)*{quote}" for quote in "`\"'")
_TOKEN = re.compile(rf"{_QUOTED}|{_NAME}|{_NUMBER}|%[^%]*%|\*\*|[=!<>]=|\S")
_RESERVED = frozenset(
    {".", "...", "if", "else", "repeat", "while", "function", "for", "in", "next", "break"}
    | {"TRUE", "FALSE", "NULL", "Inf", "NaN", "NA"}
)
# How tightly each operator binds, as in R's ?Syntax.
_INFIX = {"~": 1, "|": 2, "&": 3, **dict.fromkeys(COMPARISONS, 5)}
_INFIX |= {"+": 6, "-": 6, "*": 7, "/": 7, "%in%": 8, ":": 9, "^": 11}
_PREFIX = {"~": 1, "!": 4, "+": 10, "-": 10}
_MOST_DEPTH = 100


@lru_cache(maxsize=64)
def parse(text: str) -> Expression:
    """Read a formula, or a part of one."""
    parser = _Parser(text)
    expression = parser.expression(0, depth=0)
    parser.expect("")
    return expression


class _Parser:
    """This parses by precedence climbing.

    An operand takes in every operator that binds more tightly than its context.
    """

    def __init__(self, text: str) -> None:
        self._text = text
        self._waiting = ["", "", *("^" if word == "**" else word for word in reversed(_TOKEN.findall(text)))]

    def expression(self, context: int, depth: int) -> Expression:
        if depth > _MOST_DEPTH:
            raise BdtError(f"The formula is nested more than {_MOST_DEPTH} deep. Compute a part as a column.")
        left = self._operand(depth + 1)
        while (binding := _INFIX.get(self._waiting[-1], 0)) > context:
            symbol = self._waiting.pop()
            # Powers group from the right. A sum may be as long as it likes.
            depth += 0 if symbol in ("+", "-") else 1
            left = (symbol, left, self.expression(binding - 1 if symbol == "^" else binding, depth + 1))
        return left

    def expect(self, wanted: str) -> None:
        if (word := self._waiting.pop()) != wanted:
            raise self._unexpected(word)

    def _operand(self, depth: int) -> Expression:
        word = self._waiting.pop()
        if word in _PREFIX:
            return (word, self.expression(_PREFIX[word], depth))
        if word == "(":
            inside = self.expression(0, depth)
            self.expect(")")
            return ("(", inside)
        if word in (".", "TRUE", "FALSE"):
            return (word,)
        if re.fullmatch(_NUMBER, word):
            return float(word)
        if len(word) > 1 and word[0] in "`\"'":
            inside = re.sub(r"\\([`\"'\\])", r"\1", word[1:-1])
            return inside if word[0] == "`" else (TEXT, inside)
        if not re.fullmatch(_NAME, word):
            raise self._unexpected(word)
        return (word, *self._arguments(depth)) if self._waiting[-1] == "(" else word

    def _arguments(self, depth: int) -> Iterator[Expression]:
        separator = "("
        while self._waiting[-1] == separator:
            self._waiting.pop()
            if self._waiting[-2] == "=":
                name = self._waiting.pop()
                self.expect("=")
                yield named_argument(name, self.expression(0, depth))
            else:
                yield self.expression(0, depth)
            separator = ","
        self.expect(")")

    def _unexpected(self, word: str) -> BdtError:
        fault = f"{word!r} is not supported at that place" if word else "it ends too soon"
        return BdtError(
            f"Cannot read the formula {self._text!r}: {fault}. Check its operators and brackets, and put "
            "odd names in `backticks`."
        )


def named_argument(name: str, value: Expression) -> Expression:
    """Make the node of ``name = value``. There, T and F are R's short forms, and not columns."""
    return ("=", name, ("TRUE",) if value == "T" else ("FALSE",) if value == "F" else value)


def summands(expression: Expression) -> list[tuple[str, Expression]]:
    """List the operands of a + b - c with their signs. It loops, since a sum may have thousands."""
    found = []
    while isinstance(expression, tuple) and len(expression) == 3 and expression[0] in ("+", "-"):
        found.append((expression[0], expression[2]))
        expression = expression[1]
    return [("+", expression), *reversed(found)]


def nodes(expression: Expression) -> Iterator[Expression]:
    """Yield an expression and everything inside it, from left to right."""
    waiting = [expression]
    while waiting:
        yield (node := waiting.pop())
        if isinstance(node, tuple) and node[0] != TEXT:
            waiting += reversed(node[2:] if node[0] == "=" else node[1:])


def columns_in(expression: Expression) -> list[str]:
    return (
        [expression] if isinstance(expression, str) else [n for n in nodes(expression) if isinstance(n, str)]
    )


def spelt_name(name: str) -> str:
    return name if re.fullmatch(_NAME, name) and name not in _RESERVED else in_backticks(name)


def in_backticks(name: str) -> str:
    return "`" + escaped(name).replace("`", "\\`") + "`"


def deparse(expression: Expression, spell: Callable[[str], str] = spelt_name) -> str:
    """Spell an expression as R does. `spell` writes each column's name."""
    match expression:
        case str():
            return spell(expression)
        case (constant,):
            return str(constant)
        case ('"', text):
            return '"' + escaped(text).replace('"', '\\"') + '"'
        case ("=", name, argument):
            return f"{name} = {deparse(argument, spell)}"
        case ("(", operand):
            return f"({deparse(operand, spell)})"
        case (symbol, operand) if symbol in _PREFIX:
            return f"{symbol}{deparse(operand, spell)}"
        case ("+" | "-", _, _):
            spelt = "".join(f" {sign} {deparse(operand, spell)}" for sign, operand in summands(expression))
            return spelt.removeprefix(" + ")
        case (symbol, left, right) if symbol in _INFIX or symbol == "$":
            between = symbol if symbol in ("/", "^", ":", "$") else f" {symbol} "
            return deparse(left, spell) + between + deparse(right, spell)
        case (function, *operands):
            return f"{function}({', '.join(deparse(operand, spell) for operand in operands)})"
    return as_character(expression)
