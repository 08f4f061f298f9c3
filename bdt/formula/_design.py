"""Build a formula's coded columns from any data frame, with R's contrasts and R's names."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import product
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bdt._data import MISSING, Codes, Floats, Mask, Table, as_pandas, checks, encode, recode
from bdt._errors import BdtError, listed
from bdt.formula._bases import basis_of, polynomial_contrasts, polynomial_suffixes
from bdt.formula._evaluation import columns_for, compared_as_text, evaluate, without_wrappers
from bdt.formula._syntax import Expression, columns_in, deparse, parse
from bdt.r import as_character

Item = TypeVar("Item")


@dataclass(frozen=True)
class Part:
    """This is one variable within a term.

    A factor has `levels`, and a column for each from `first_level` on.
    """

    expression: Expression
    levels: tuple[Hashable, ...] | None = None
    first_level: int = 0
    polynomial: bool = False  # an ordered factor's contrasts stand in for the levels after the first
    constants: tuple[float, ...] = ()  # of scale() or poly()
    is_text: bool = False  # the levels come from plain text, which R would hold as character

    @property
    def name(self) -> str:
        return deparse(self.expression)

    @property
    def plain_name(self) -> str:
        """Return a bare column's own name, without backticks."""
        return self.expression if isinstance(self.expression, str) else self.name

    @property
    def suffixes(self) -> Sequence[str]:
        if self.levels is None:
            basis = basis_of(self.expression)
            return [""] if basis is None else basis.suffixes
        if self.polynomial:
            return polynomial_suffixes(len(self.levels))
        return [as_character(level) for level in self.levels[self.first_level :]]

    def columns(self, values: Any, used: Mask | bool) -> list[NDArray[Any]]:
        """Code the variable's values. Only the `used` rows need have known levels."""
        if self.levels is None:
            numbers, basis = require_numbers(values, self.expression), basis_of(self.expression)
            return [numbers] if basis is None else basis.columns(numbers.astype(np.float64), self.constants)
        codes = self._codes(values, self.levels, used)
        missing = codes == MISSING
        if self.polynomial:
            return [
                np.where(missing, np.nan, contrast[codes])
                for contrast in polynomial_contrasts(len(self.levels)).T
            ]
        dummies = [codes == code for code in range(self.first_level, len(self.levels))]
        return (
            [np.where(missing, np.float32("nan"), dummy) for dummy in dummies] if missing.any() else dummies
        )

    def _codes(self, values: Any, levels: tuple[Hashable, ...], used: Mask | bool) -> Codes:
        found, raw_codes = encode(values, self.name)
        labels = found.labels
        if all(isinstance(level, str) for level in levels):
            # R holds every level as text, so its 4 is our "4".
            labels = tuple(map(as_character, labels))
        codes = recode(raw_codes, labels, levels)
        unseen = np.unique(raw_codes[(codes == MISSING) & (raw_codes != MISSING) & used])
        if unseen.size:
            raise BdtError(
                f"{self.name!r} has levels that the fit never saw: "
                f"{listed(found.labels[code] for code in unseen)}. It knows {listed(levels)}. Remove "
                "those rows, or fit again with such rows."
            )
        return codes


@dataclass(frozen=True)
class Design:
    """These are the variables of a model that was given a formula."""

    formula: str
    terms: tuple[tuple[Part, ...], ...]

    @cached_property
    def names(self) -> tuple[str, ...]:
        by_part = ([[part.name + suffix for suffix in part.suffixes] for part in term] for term in self.terms)
        return tuple(":".join(names) for term in by_part for names in _crossed(term))

    @property
    def count(self) -> int:
        return len(self.names)

    @cached_property
    def parts(self) -> list[Part]:
        return list(dict.fromkeys(part for term in self.terms for part in term))

    def spans(self) -> Iterator[tuple[tuple[Part, ...], range]]:
        """Yield each term, with the positions of its columns."""
        start = 0
        for term in self.terms:
            end = start + len(_crossed([part.suffixes for part in term]))
            yield term, range(start, end)
            start = end

    def with_terms(self, positions: Sequence[int]) -> "Design":
        """Keep some of the terms, each coded as it is here."""
        terms = tuple(self.terms[at] for at in positions)
        right = " + ".join(":".join(part.name for part in term) for term in terms)
        return Design(f"{deparse(parse(self.formula)[1])} ~ {right}", terms)  # type: ignore[index]

    def inputs(self) -> dict[str, Sequence[Hashable] | None]:
        """Return the columns that are read, each with its levels, () for any text, or None for numbers."""
        needed: dict[str, Sequence[Hashable] | None] = {}
        for part in self.parts:
            inner = without_wrappers(part.expression)
            is_text = isinstance(inner, str) and any(
                isinstance(level, str | bool) for level in part.levels or ()
            )
            for column in columns_in(inner):
                needed[column] = part.levels if is_text else needed.get(column)
            for column in compared_as_text(inner):
                needed[column] = needed[column] or ()
        return needed

    def unused_levels(self, means: Floats) -> dict[str, list[Hashable]]:
        """Find the factors' levels that no row has, to judge by the classes' means."""
        unused = {}
        for (part, *others), span in self.spans():
            if part.levels is not None and not others and not part.polynomial:
                shares = means[:, span]
                if part.first_level:
                    shares = np.column_stack([1 - shares.sum(axis=1), shares])
                absent = [part.levels[at] for at in np.flatnonzero(np.abs(shares).max(axis=0) < 1e-13)]
                unused[part.name] = absent
        return {name: levels for name, levels in unused.items() if levels}

    def read(self, newdata: Any, name: str) -> Table:
        """Code new data. Every row keeps its place, and one with a missing value gets NaN."""
        frame, expressions = as_frame(newdata, name), [part.expression for part in self.parts]
        data = columns_for(expressions, frame, name)
        return self.table(
            {expression: evaluate(expression, data) for expression in expressions}, frame.index, used=True
        )

    @np.errstate(all="ignore")
    def table(self, values: Mapping[Expression, Any], index: pd.Index, used: Mask | bool) -> Table:
        coded = {part: part.columns(values[part.expression], used) for part in self.parts}
        crossed = (_crossed([coded[part] for part in term]) for term in self.terms)
        return Table.of_columns([reduce(_interact, columns) for term in crossed for columns in term], index)


def require_numbers(values: Any, expression: Expression) -> NDArray[Any]:
    if (numbers := checks.as_numbers(values)) is None:
        raise BdtError(
            f"{deparse(expression)!r} must be numeric, but its type is {values.dtype}. Convert it."
        )
    return numbers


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


def _crossed(choices: Sequence[Sequence[Item]]) -> list[tuple[Item, ...]]:
    """List every combination, with the first variable changing fastest."""
    return [combination[::-1] for combination in product(*reversed(choices))]


def _interact(left: NDArray[Any], right: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(np.multiply(left, right, dtype=np.float64))
