"""Build a formula's columns from a data frame, with R's treatment contrasts and R's names."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import product
from math import prod
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bdt._data.checks import as_pandas
from bdt._data.levels import MISSING, Levels, encode, recode
from bdt._data.sample import Sample
from bdt._data.table import Table, numeric_column, require_columns
from bdt._errors import BdtError, listed
from bdt.discriminant._expression import Expression, columns_in, deparse, evaluate, is_factor_call
from bdt.discriminant._formula import Formula, parse_formula
from bdt.r._printing import as_character

Mask: TypeAlias = NDArray[np.bool_]

_MOST_FACTOR_LEVELS = 1_000
_MOST_CODED_COLUMNS = 5_000


@dataclass(frozen=True)
class Part:
    """One variable within a term. A factor has `levels`, and a column for each from `first_level` on."""

    expression: Expression
    levels: tuple[Hashable, ...] | None = None
    first_level: int = 0

    @property
    def names(self) -> list[str]:
        suffixes = [""] if self.levels is None else map(as_character, self.levels[self.first_level :])
        return [deparse(self.expression) + suffix for suffix in suffixes]

    def columns(self, frame: pd.DataFrame, used: Mask | bool) -> list[NDArray[Any]]:
        values, name = evaluate(self.expression, frame), deparse(self.expression)
        if self.levels is None:
            try:
                return [numeric_column(values, name)]
            except BdtError:
                raise BdtError(
                    f"{name!r} must be numeric, but its type is {values.dtype}. Convert it."
                ) from None
        found, raw_codes = encode(values, name)
        codes = recode(raw_codes, found.labels, self.levels)
        unseen = np.unique(raw_codes[(codes == MISSING) & (raw_codes != MISSING) & used])
        if unseen.size:
            raise BdtError(
                f"{name!r} has levels that the fit never saw: "
                f"{listed(found.labels[code] for code in unseen)}. It knows {listed(self.levels)}. Remove "
                "those rows, or fit again with such rows."
            )
        dummies = [codes == code for code in range(self.first_level, len(self.levels))]
        missing = codes == MISSING
        return (
            [np.where(missing, np.float32("nan"), dummy) for dummy in dummies] if missing.any() else dummies
        )


@dataclass(frozen=True)
class Design:
    """The variables of a model that was given a formula."""

    formula: str
    terms: tuple[tuple[Part, ...], ...]

    @cached_property
    def names(self) -> tuple[str, ...]:
        crossed = (_crossed([part.names for part in term]) for term in self.terms)
        return tuple(":".join(names) for term in crossed for names in term)

    @property
    def count(self) -> int:
        return len(self.names)

    @property
    def parts(self) -> list[Part]:
        return [part for term in self.terms for part in term]

    def read(self, newdata: Any, name: str, used: Mask | bool = True) -> Table:
        """Every row keeps its place. One with a missing value gets NaN."""
        frame = as_frame(newdata, name)
        require_columns(
            frame, (column for part in self.parts for column in columns_in(part.expression)), name
        )
        coded = {part: part.columns(frame, used) for part in dict.fromkeys(self.parts)}
        crossed = (_crossed([coded[part] for part in term]) for term in self.terms)
        return Table([reduce(_interact, columns) for term in crossed for columns in term], frame.index)


def as_frame(data: Any, name: str) -> pd.DataFrame:
    data = as_pandas(data)
    if isinstance(data, pd.Series):
        data = data.to_frame().T.infer_objects()
    elif isinstance(data, Mapping):
        try:
            data = pd.DataFrame(
                {column: values if np.ndim(values) else [values] for column, values in data.items()}
            )
        except ValueError:
            raise BdtError(f"The columns of `{name}` must be vectors of one length.") from None
    if not isinstance(data, pd.DataFrame):
        raise BdtError(f"With a formula, `{name}` must be a pandas DataFrame, so that columns have names.")
    return data if data.columns.inferred_type == "string" else data.rename(columns=str)


def read_formula_sample(text: str, data: Any) -> Sample:
    """As in R, a row is dropped if any variable that the formula mentions is missing, even after a minus."""
    frame = as_frame(data, "data")
    formula = parse_formula(text, frame.columns.tolist())
    mentioned = (formula.response, *formula.variables)
    require_columns(frame, (column for expression in mentioned for column in columns_in(expression)), "data")
    values = {expression: evaluate(expression, frame) for expression in mentioned}
    complete = np.ones(len(frame), dtype=bool)
    for column in values.values():
        complete &= column.notna().to_numpy()

    used = {formula.variables[position] for term in formula.terms for position in term}
    factors = {variable: _factor_levels(variable, values[variable], complete) for variable in used}
    design = Design(formula.text, _coded_terms(formula, factors))
    levels, codes = encode(values[formula.response], deparse(formula.response))
    codes[~complete] = MISSING
    kept = _levels_as_r_finds_them(formula.response, values[formula.response], complete)
    return Sample(
        design, design.read(frame, "data", complete), kept, recode(codes, levels.labels, kept.labels)
    )


def _levels_as_r_finds_them(expression: Expression, values: pd.Series, complete: Mask) -> Levels:
    """factor() sees every row and drops unused levels; plain text becomes a factor after rows are dropped."""
    if not is_factor_call(expression):
        values = values[complete]
    elif isinstance(values.dtype, pd.CategoricalDtype) and expression[:1] == ("factor",):  # type: ignore[index]
        used = encode(values.cat.remove_unused_categories(), deparse(expression))[0]
        return replace(used, declared=tuple(values.cat.categories.tolist()))
    return encode(values, deparse(expression))[0]


def _factor_levels(expression: Expression, values: pd.Series, complete: Mask) -> tuple[Hashable, ...] | None:
    kind = pd.api.types.infer_dtype(values, skipna=True)
    if not is_factor_call(expression):
        if kind == "boolean":
            return (False, True)
        if kind not in ("string", "categorical"):
            return None
    levels, name = _levels_as_r_finds_them(expression, values, complete), deparse(expression)
    if levels.ordered:
        raise BdtError(
            f"{name!r} is an ordered factor, whose polynomial contrasts are not supported. "
            "Make it unordered with .cat.as_unordered(), or give it numeric scores."
        )
    if len(levels.labels) > _MOST_FACTOR_LEVELS:
        raise BdtError(
            f"{name!r} has {len(levels.labels):,} levels, past the limit of {_MOST_FACTOR_LEVELS:,}. "
            "If it is an identifier, take it out of the formula with a minus."
        )
    return levels.labels


def _coded_terms(
    formula: Formula, factors: dict[Expression, tuple[Hashable, ...] | None]
) -> tuple[tuple[Part, ...], ...]:
    """A factor loses its first level where the rest of its term is already in the model."""
    terms, lacks_intercept = [], not formula.intercept
    for at, term in enumerate(formula.terms):
        parts = []
        for position in term:
            expression = formula.variables[position]
            levels, rest = factors[expression], set(term) - {position}
            if levels is None:
                parts.append(Part(expression))
                continue
            covered = not rest or any(rest <= set(earlier) for earlier in formula.terms[:at])
            # A lone level keeps its column, so that the fit finds it constant and refuses it by name.
            parts.append(Part(expression, levels, int(covered and not lacks_intercept and len(levels) > 1)))
            lacks_intercept = False
        terms.append(tuple(parts))
    coded = sum(prod(len(part.names) for part in term) for term in terms if any(part.levels for part in term))
    if coded > _MOST_CODED_COLUMNS:
        raise BdtError(
            f"The formula's factors expand to {coded:,} columns, past the limit of {_MOST_CODED_COLUMNS:,}. "
            "Merge rare levels, or use fewer interactions."
        )
    return tuple(terms)


def _crossed(choices: list[list[Any]]) -> list[tuple[Any, ...]]:
    """Every combination, with the first variable changing fastest."""
    return [combination[::-1] for combination in product(*reversed(choices))]


@np.errstate(all="ignore")
def _interact(left: NDArray[Any], right: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(np.multiply(left, right, dtype=np.float64))
