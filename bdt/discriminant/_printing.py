"""Print the blocks of a fit as MASS does, each under its title."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from bdt._data import Floats, Predictors
from bdt.formula import Design
from bdt.r import as_character, format_call, format_matrix, format_named


def printed_call(
    function: str, predictors: Predictors, options: Mapping[str, Any], defaults: Mapping[str, Any]
) -> str:
    """Spell the call of a fit, with the options that are not at their defaults."""
    arguments = (
        [predictors.formula, "data = data"]
        if isinstance(predictors, Design)
        else ["x", "grouping = grouping"]
    )
    if options["prior"] is not None:
        arguments.append("prior = prior")
    for name, default in defaults.items():
        if (value := options.get(name, default)) != default:
            arguments.append(
                f'{name} = "{value}"' if isinstance(value, str) else f"{name} = {as_character(value)}"
            )
    return format_call(f"{function}({', '.join(arguments)})")


def printed_classes(
    levels: Sequence[Hashable], variables: Sequence[Hashable] | None, prior: Floats, means: Floats
) -> dict[str, str]:
    classes = [as_character(level) for level in levels]
    names = [str(name) for name in variables or range(1, means.shape[1] + 1)]
    return {
        "Prior probabilities of groups": format_named(classes, prior),
        "Group means": format_matrix(classes, names, means),
    }


def printed_axes(
    variables: Sequence[Hashable] | None, axes: Sequence[str], scaling: Floats, shares: Floats
) -> dict[str, str]:
    numbers = [f"[{row + 1},]" for row in range(len(scaling))]
    rows = [str(name) for name in variables or [number.rjust(len(numbers[-1])) for number in numbers]]
    blocks = {"Coefficients of linear discriminants": format_matrix(rows, axes, scaling)}
    return blocks | {"Proportion of trace": format_named(axes, shares.round(4))} if len(axes) > 1 else blocks
