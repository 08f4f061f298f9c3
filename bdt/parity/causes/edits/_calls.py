"""Change the arguments of one call, and keep the layout and the comments round them."""

import re
from collections.abc import Mapping
from typing import Any

import libcst as cst

# These bind tighter than any operator, so they need no brackets.
ATOMS = (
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


def code_of(node: Any) -> str:
    return cst.Module([]).code_for_node(node)


def rearranged(call: Any, arrangement: str) -> Any:
    """Exchange a call's first two arguments, or transpose its first.

    A call that spreads a list into its arguments is left as it is, since their places are unknown.
    """
    values = [argument.value for argument in call.args]
    if not arrangement or any(argument.star for argument in call.args):
        return call
    if arrangement == "exchanged":
        values[:2] = values[1::-1]
    else:
        first = values[0] if isinstance(values[0], ATOMS) else cst.parse_expression(f"({code_of(values[0])})")
        values[0] = cst.Attribute(first, cst.Name("T"))
    arguments = [
        argument.with_changes(value=value) for argument, value in zip(call.args, values, strict=True)
    ]
    return call.with_changes(args=arguments)


def parameters_of(signature: str) -> tuple[list[str], dict[str, str]]:
    """Return the names of the parameters that may be given by position, and the defaults of all."""
    items = [parameter.partition("=") for parameter in signature.split(", ") if parameter]
    names = [name for name, _, _ in items]
    positional = names[: names.index("*")] if "*" in names else names
    return positional, {name: default for name, _, default in items if default}


def with_formula_changed(call: Any, pattern: str, replacement: str) -> Any:
    """Replace a pattern in the first of a call's arguments that is a literal text."""
    texts = (argument.value for argument in call.args if isinstance(argument.value, cst.SimpleString))
    if (formula := next(texts, None)) is None:
        return call
    return call.with_deep_changes(formula, value=re.sub(pattern, replacement, formula.value))


def without_comma(argument: cst.Arg) -> cst.Arg:
    return argument.with_changes(
        comma=cst.MaybeSentinel.DEFAULT, whitespace_after_arg=cst.SimpleWhitespace("")
    )


def _ending_as(argument: cst.Arg, last: cst.Arg) -> cst.Arg:
    """Give a call's new last argument the comma and the space that its old one had."""
    return argument.with_changes(comma=last.comma, whitespace_after_arg=last.whitespace_after_arg)


def with_keyword(call: Any, name: str, code: str | None, signature: str, assigned: Mapping[str, str]) -> Any:
    """Give a call an argument, or take it away if its `code` is None.

    A call that already has this value is left as it is, even if it has it by default or in a variable.
    `assigned` has the code of each variable.
    """
    arguments, (positional, defaults) = list(call.args), parameters_of(signature)
    at = _position_of(name, arguments, positional)
    if at is None:
        if code is not None and defaults.get(name) != code:
            _append(arguments, cst.Arg(cst.parse_expression(code), cst.Name(name), _TIGHT))
    elif code is None:
        gone = arguments.pop(at)
        if arguments and at == len(arguments):
            arguments[-1] = _ending_as(arguments[-1], gone)
    else:
        old = code_of(arguments[at].value)
        if assigned.get(old, old).replace("'", '"') != code:
            arguments[at] = arguments[at].with_changes(value=cst.parse_expression(code))
    return call.with_changes(args=arguments)


def _position_of(name: str, arguments: list[cst.Arg], positional: list[str]) -> int | None:
    """Return where a call gives a parameter, by keyword or by position, or None if it does not."""
    keywords = [argument.keyword.value if argument.keyword else None for argument in arguments]
    if name in keywords:
        return keywords.index(name)
    return positional.index(name) if name in positional[: keywords.count(None)] else None


def _append(arguments: list[cst.Arg], new: cst.Arg) -> None:
    if arguments and not _has_comment(arguments[-1]):
        new, arguments[-1] = _ending_as(new, arguments[-1]), without_comma(arguments[-1])
    arguments.append(new)


def _has_comment(argument: cst.Arg) -> bool:
    return "#" in code_of(argument.with_changes(value=cst.Name("x")))
