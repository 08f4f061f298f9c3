"""Check and evaluate the expressions that make a formula's variables from columns."""

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from bdt._data import MISSING, checks, column_values, encode, require_columns
from bdt._errors import BdtError
from bdt.formula._bases import BASES, basis_of
from bdt.formula._syntax import COMPARISONS, TEXT, Expression, columns_in, deparse, nodes
from bdt.r import as_character

# Each column as a numpy or pandas array.
Data: TypeAlias = Mapping[str, Any]

_AS_FACTOR = ("factor", "as.factor")
_ARITHMETIC: dict[tuple[str, int], Callable[..., Any]] = {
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
_COMPARE = dict(
    zip(
        COMPARISONS,
        (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge),
        strict=True,
    )
)
_LOGICAL = (*COMPARISONS, "%in%", "&", "|", "!")
_FUNCTIONS = (*dict.fromkeys(name for name, _ in _ARITHMETIC if name[0].isalpha()), *_AS_FACTOR, *BASES)


def check_variable(expression: Expression) -> None:
    """Refuse, by name, whatever we cannot evaluate."""
    if is_valid(expression):
        return
    for node in nodes(expression):
        if (
            isinstance(node, tuple)
            and node[1:]
            and node[0][0].isalpha()
            and node[0] not in (*_FUNCTIONS, "c")
        ):
            raise BdtError(
                f"{node[0]}() is not supported in a formula. Use {', '.join(_FUNCTIONS)}, or add a column."
            )
    raise BdtError(
        f"The formula's term {deparse(expression)!r} is not supported. A term may use columns, numbers, "
        "arithmetic, comparisons and functions without named arguments. factor(), scale() and poly() take "
        "one column, and stand outermost. Compute anything else as a column."
    )


def is_valid(expression: Any) -> bool:
    """Tell whether this is an expression that we can evaluate, on at least one column."""
    if is_factor_call(expression) or basis_of(expression) is not None:
        expression = expression[1]
    return _is_operand(expression) and bool(columns_in(expression))


def _is_operand(expression: Any) -> bool:
    match expression:
        case str() | float() | ("TRUE",) | ("FALSE",):
            return True
        case ("==" | "!=", str(), ('"', str())) | ("==" | "!=", ('"', str()), str()):
            return True
        case ("%in%", left, choices):
            return _is_operand(left) and _constants(choices) is not None
        case ("!", operand):
            return _is_operand(operand)
        case (str() as name, left, right) if name in _LOGICAL:
            return _is_operand(left) and _is_operand(right)
        case (str() as name, *operands) if (name, len(operands)) in _ARITHMETIC:
            return all(map(_is_operand, operands))
    return False


def _constants(expression: Any) -> list[str | float] | None:
    """Return the values of a constant or of c() of constants, or None for any other expression."""
    match expression:
        case float() as value:
            return [value]
        case ("-", float() as value):
            return [-value]
        case ('"', str() as text):
            return [text]
        case ("c", *operands):
            parts = [_constants(operand) for operand in operands]
            return None if None in parts else [value for part in parts for value in part or ()]
    return None


def is_factor_call(expression: Expression) -> bool:
    return isinstance(expression, tuple) and len(expression) == 2 and expression[0] in _AS_FACTOR


def without_wrappers(expression: Expression) -> Expression:
    """Remove factor(), I() and brackets from around an expression, since none changes a value."""
    while isinstance(expression, tuple) and expression[0] in ("I", "(", *_AS_FACTOR):
        expression = expression[1]
    return expression


def compared_as_text(expression: Expression) -> list[str]:
    """List the columns that are compared with quoted text."""
    return [
        column
        for node in nodes(expression)
        if isinstance(node, tuple) and node[0] in ("==", "!=", "%in%")
        if any(isinstance(value, str) for operand in node[1:] for value in _constants(operand) or ())
        for column in node[1:]
        if isinstance(column, str)
    ]


def columns_for(expressions: Sequence[Expression], frame: pd.DataFrame, name: str) -> Data:
    wanted = dict.fromkeys(column for expression in expressions for column in columns_in(expression))
    return dict(zip(wanted, column_values(frame, require_columns(frame, wanted, name)), strict=True))


def evaluate(expression: Expression, data: Data) -> Any:
    """Compute a variable. A bare column keeps its type, and arithmetic gives doubles or NaN.

    For scale() and poly(), this is the value of their argument.
    """
    if isinstance(expression, tuple) and expression[0] in BASES:
        expression = expression[1]
    expression = without_wrappers(expression)
    if isinstance(expression, str):
        return data[expression]
    with np.errstate(all="ignore"):
        values = _numbers(expression, data)
    if isinstance(expression, tuple) and expression[0] in _LOGICAL:
        return pd.arrays.BooleanArray(values == 1, np.isnan(values))
    return values


def _numbers(expression: Expression, data: Data) -> Any:
    """Evaluate an expression as doubles.

    Truth values are 1, 0 and NaN, so arithmetic can use them as in R.
    """
    match expression:
        case str():
            if (numbers := checks.as_numbers(data[expression])) is None:
                raise BdtError(f"The formula does arithmetic on {expression!r}, which is not numeric.")
            return numbers.astype(np.float64, copy=False)
        case ("TRUE" | "FALSE" as truth,):
            return float(truth == "TRUE")
        case ("%in%", left, choices):
            return np.nan_to_num(_is_among(left, _constants(choices) or [], data))
        case ("==" | "!=" as symbol, left, right) if TEXT in (_head(left), _head(right)):
            column, text = (right, left) if _head(left) == TEXT else (left, right)
            equal = _is_among(column, [text[1]], data)
            return equal if symbol == "==" else 1 - equal
        case (name, *operands):
            values = [_numbers(operand, data) for operand in operands]
            return _truth(name, *values) if name in _LOGICAL else _ARITHMETIC[name, len(values)](*values)
    return expression


def _head(expression: Expression) -> object:
    return expression[0] if isinstance(expression, tuple) else None


def _is_among(expression: Expression, choices: list[str | float], data: Data) -> Any:
    """Compute R's %in%. Numbers are compared as numbers, and anything else by its spelling."""
    column = evaluate(expression, data)
    if np.ndim(column) == 0 or (column.dtype.kind in "biuf" and not any(isinstance(c, str) for c in choices)):
        numbers = _numbers(expression, data)
        return np.where(np.isnan(numbers), np.nan, np.isin(numbers, choices))
    levels, codes = encode(column, deparse(expression))
    wanted = set(map(as_character, choices))
    among = np.array([as_character(label) in wanted for label in levels.labels] + [False])
    return np.where(codes == MISSING, np.nan, among[codes])


def _truth(symbol: str, left: Any, right: Any = 0.0) -> Any:
    unknown = np.isnan(left) | np.isnan(right)
    if symbol == "&":
        return np.where((left == 0) | (right == 0), 0.0, np.where(unknown, np.nan, 1.0))
    if symbol == "|":
        return np.where((np.abs(left) > 0) | (np.abs(right) > 0), 1.0, np.where(unknown, np.nan, 0.0))
    return np.where(unknown, np.nan, _COMPARE["==" if symbol == "!" else symbol](left, right))
