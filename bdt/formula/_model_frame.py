"""Turn a formula and a data frame into labelled rows, in R's order: evaluate, subset, drop, code."""

from collections.abc import Mapping
from dataclasses import replace
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from bdt._data import MISSING, Levels, Mask, Sample, chosen_rows, column_names, encode, recode
from bdt._errors import BdtError
from bdt.formula._bases import MOST_ORDERED_LEVELS, basis_of
from bdt.formula._design import Design, Part, as_frame, require_numbers
from bdt.formula._evaluation import columns_for, evaluate, is_factor_call
from bdt.formula._syntax import Expression, deparse
from bdt.formula._terms import MOST_CODED_COLUMNS, Formula, parse_formula

_MOST_FACTOR_LEVELS = 1_000


def read_formula_sample(text: str, data: Any, subset: Any = None, keep_gaps: bool = False) -> Sample:
    """Return the labelled rows that a formula describes.

    As in R, a row is dropped if any variable that the formula mentions is missing, even after a minus. With
    `keep_gaps`, a row needs only its class, and a factor gets a column for every level.
    """
    frame = as_frame(data, "data")
    formula = parse_formula(text, column_names(frame))
    mentioned = [formula.response, *formula.variables]
    columns = columns_for(mentioned, frame, "data")
    whole = values = {expression: evaluate(expression, columns) for expression in mentioned}
    index = frame.index
    if subset is not None:
        rows = chosen_rows(subset, len(frame), index)
        values, index = {expression: column[rows] for expression, column in whole.items()}, index[rows]
    complete = np.ones(len(index), dtype=bool)
    for expression in [formula.response] if keep_gaps else mentioned:
        complete &= ~pd.isna(values[expression])

    used = dict.fromkeys(formula.variables[position] for term in formula.terms for position in term)
    parts = {
        variable: _variable_part(variable, whole[variable], values[variable], complete) for variable in used
    }
    design = coded_design(formula, parts, every_level=keep_gaps)
    levels, codes = encode(values[formula.response], deparse(formula.response))
    codes[~complete] = MISSING
    kept = _levels_as_r_finds_them(
        formula.response, whole[formula.response], values[formula.response], complete
    )
    return Sample(
        design, design.table(values, index, complete), kept, recode(codes, levels.labels, kept.labels)
    )


def design_of_columns(frame: pd.DataFrame) -> Design:
    """Make a design of every column as it stands, in which a factor has a column for each level."""
    frame, every_row = as_frame(frame, "x"), np.ones(len(frame), dtype=bool)
    columns = columns_for(frame.columns.tolist(), frame, "x")
    parts = {name: _variable_part(name, column, column, every_row) for name, column in columns.items()}
    formula = Formula(
        "grouping ~ .", "grouping", tuple(parts), tuple((at,) for at in range(len(parts))), True
    )
    return coded_design(formula, dict(parts.items()), every_level=True)


def _variable_part(expression: Expression, whole: Any, chosen: Any, complete: Mask) -> Part:
    """Decide how a variable is coded. `whole` is its value on every row, and `chosen` on the subset."""
    if (basis := basis_of(expression)) is not None:
        numbers = require_numbers(whole, expression).astype(np.float64)
        return Part(expression, constants=basis.constants(numbers, deparse(expression)))
    if not is_factor_call(expression):
        kind = "number" if whole.dtype.kind in "iuf" else pd.api.types.infer_dtype(whole, skipna=True)
        if kind == "boolean":
            return Part(expression, (False, True))
        if kind not in ("string", "categorical"):
            return Part(expression)
    levels = _levels_as_r_finds_them(expression, whole, chosen, complete)
    most = MOST_ORDERED_LEVELS if levels.ordered else _MOST_FACTOR_LEVELS
    if len(levels.labels) > most:
        raise BdtError(
            f"{deparse(expression)!r} has {len(levels.labels):,} levels, past the limit of {most:,}. "
            "If it is an identifier, take it out of the formula with a minus."
        )
    return Part(
        expression,
        levels.labels,
        polynomial=levels.ordered,
        is_text=not (levels.declared or is_factor_call(expression)),
    )


def _levels_as_r_finds_them(expression: Expression, whole: Any, chosen: Any, complete: Mask) -> Levels:
    """Return a variable's levels, from the rows that R takes them from.

    factor() sees every row and drops unused levels. Plain text becomes a factor after rows are dropped.
    """
    name = deparse(expression)
    if not is_factor_call(expression):
        return encode(chosen if complete.all() else chosen[complete], name)[0]
    if isinstance(whole, pd.Categorical) and isinstance(expression, tuple) and expression[0] == "factor":
        used = encode(whole.remove_unused_categories(), name)[0]
        return replace(used, declared=tuple(whole.categories.tolist()))
    return encode(whole, name)[0]


def coded_design(formula: Formula, parts: Mapping[Expression, Part], every_level: bool = False) -> Design:
    """Code a formula's terms. A factor loses its first level where the rest of its term is in the model."""
    terms, lacks_intercept = [], not formula.intercept
    for at, term in enumerate(formula.terms):
        coded = []
        for position in term:
            part, rest = parts[formula.variables[position]], set(term) - {position}
            if part.levels is not None:
                covered = not rest or any(rest.issubset(earlier) for earlier in formula.terms[:at])
                # A lone level keeps its column, so that the fit finds it constant and refuses it by name.
                if covered and not lacks_intercept and not every_level and len(part.levels) > 1:
                    part = replace(part, first_level=1)
                else:
                    part = replace(part, polynomial=False)
                lacks_intercept = False
            coded.append(part)
        terms.append(tuple(coded))
    _refuse_too_many_columns(terms)
    return Design(formula.text, tuple(terms))


def _refuse_too_many_columns(terms: list[tuple[Part, ...]]) -> None:
    expanding = (term for term in terms if len(term) > 1 or term[0].levels is not None)
    if (count := sum(prod(len(part.suffixes) for part in term) for term in expanding)) > MOST_CODED_COLUMNS:
        raise BdtError(
            f"The formula's factors and products expand to {count:,} columns, past the limit of "
            f"{MOST_CODED_COLUMNS:,}. Merge rare levels, or use fewer interactions."
        )
