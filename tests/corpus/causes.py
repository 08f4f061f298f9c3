"""The causes that a planted mistake can have. Any other would mislead the port's author."""

import ast

from bdt.parity.judge import Cause

_SCALED = {Cause.FACTOR, Cause.OFFSET}
# By the name that the right port has.
_OF_A_NAME = {
    **dict.fromkeys(["std", "var"], frozenset([Cause.POWER, Cause.FACTOR])),
    **dict.fromkeys(["sum", "mean", "median", "min", "max", "size", "nunique", "sqrt", "params"], _SCALED),
    "log": {Cause.LOG_BASE, Cause.FACTOR},
    "exp": {Cause.OFFSET},
    "sf": {Cause.OTHER_CLASS},
}


def own_causes(node, field, old):
    """Return the causes of a mistake that changed one field of a node from its `old` value."""
    if isinstance(old, str):
        return set(_OF_A_NAME.get(old, ()))
    if isinstance(old, bool):
        return {Cause.ORDER, Cause.FACTOR}
    if isinstance(node, ast.Constant | ast.BinOp):
        return _SCALED
    if isinstance(node, ast.Compare):
        return {Cause.OTHER_CLASS, Cause.LABELS, *_SCALED}
    if field == "args":
        return {Cause.FACTOR, Cause.TRANSPOSED, Cause.ORDER, Cause.OTHER_CLASS}
    if field == "keywords":
        return {Cause.DIVISOR} if old[-1].arg in ("ddof", "bias") else {Cause.ORDER, Cause.NAMES, *_SCALED}
    return set()


def misleading(found, right, mutant):
    """Return each difference that has a cause which neither the mutant nor the right port has."""
    own = mutant.causes | {cause for result in right.findings for cause in result.causes}
    differing = (result for result in found.findings if result.is_needed or not result.is_settled)
    return [
        f"{result.name} is given {cause!s}"
        for result in differing
        for cause in result.causes
        if cause not in own
    ]
