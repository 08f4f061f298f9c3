"""Define the three forms that every result is reduced to: an array, named parts, or something opaque."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

LARGEST_EXACT = 2**53

# Things that a script makes on its way, and that hold no finding.
_NOT_RESULTS = frozenset(
    ["NULL", "function", "call", "name", "expression", "environment", "internal object", "plot", "connection"]
)


class Kind(StrEnum):
    """This is what an array's values stand for."""

    NUMBERS = "numbers"
    TEXT = "text"
    DIGITS = "long whole numbers"  # as text, since a double would drop their last digits
    TIMES = "dates or times"  # microseconds since 1970, by the clock on the wall
    INSTANTS = "times with a zone"  # the same, in UTC
    DURATIONS = "durations"  # seconds


@dataclass(frozen=True, eq=False)
class Array:
    """This holds doubles with NaN for a gap, or text with None for a gap."""

    values: NDArray[Any]
    names: tuple[pd.Index | None, ...]  # for each axis
    levels: tuple[str, ...] | None = None
    special: Kind | None = None
    # The same values as another kind, which the other side may rightly hold: a label's code, or 3 for 3 days.
    forms: tuple["Array", ...] = ()
    title: str | None = None  # a Series's name

    @property
    def is_text(self) -> bool:
        return self.values.dtype == object

    @property
    def kind(self) -> Kind:
        return self.special or (Kind.TEXT if self.is_text else Kind.NUMBERS)

    @cached_property
    def is_whole(self) -> bool:
        """Tell whether these look like counts, codes or identifiers."""
        return self.kind is Kind.NUMBERS and bool(are_whole(self.values).all())

    def transposed(self) -> "Array":
        return Array(self.values.T, self.names[::-1], self.levels, self.special)

    def taken(self, places: Any, axis: int = 0) -> "Array":
        names = tuple(
            names if names is None or at != axis else names[places] for at, names in enumerate(self.names)
        )
        forms = tuple(form.taken(places, axis) for form in self.forms)
        return Array(self.values.take(places, axis), names, self.levels, self.special, forms, self.title)


@dataclass(frozen=True)
class Opaque:
    """This stands for something that is not data, such as a function or a plot."""

    kind: str

    @property
    def is_result(self) -> bool:
        return self.kind not in _NOT_RESULTS


NULL = Opaque("NULL")


@dataclass(frozen=True)
class Fitted:
    """This is what an adapter says of a fitted object. Only the parts that both sides have are compared."""

    # The parts that a bare number or array in Python stands for.
    parts_in: Callable[[Array], Mapping[str, Array]] | None = None
    tolerances: Mapping[str, Any] = field(default_factory=dict)  # absolute, for an iterative fit
    # The tolerances hold only beside a fit that has a log-likelihood too, which shows that it is R's model.
    has_likelihood: bool = False
    is_rounded: bool = False  # the tolerances are those of R's own rounding
    # Python's must have one of these. Means and priors alone would not tell an lda from a qda.
    needs: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()  # the parts that even a port's own table may lack
    # Of Python's parts: "bdt", whose every part R must have; "library"; "user"; or "array", for a bare one.
    source: str = ""


class Parts(dict[str, Any]):
    """This holds a list, a table or a fit as values by name. Unnamed ones are [[1]], [[2]] and so on."""

    is_table: bool = False
    fitted: Fitted | None = None
    kind: str = "list"  # or R's class for it

    def like(self, items: Any) -> "Parts":
        """Return other parts as the same sort of whole: a list, a table or a fit."""
        parts = Parts(items)
        parts.is_table, parts.fitted, parts.kind = self.is_table, self.fitted, self.kind
        return parts


Value: TypeAlias = Array | Parts | Opaque


def leaves(value: Value, path: str = "") -> Iterator[tuple[str, Array | Opaque]]:
    """Yield every array and opaque thing inside a value, with a path such as "fit$scaling"."""
    if isinstance(value, Parts):
        for name, part in value.items():
            yield from leaves(part, f"{path}${name}" if path else name)
    else:
        yield path, value


def fitted_of(value: Value) -> Fitted | None:
    """Return what an adapter says of a value, or None if the value is no fit."""
    return value.fitted if isinstance(value, Parts) else None


def holds_a_result(value: Value) -> bool:
    """Tell whether a value is more than functions, plots and the like."""
    parts = [part for _, part in leaves(value)]
    return not parts or any(isinstance(part, Array) or part.is_result for part in parts)


def unnamed(values: NDArray[Any], special: Kind | None = None, *forms: Array) -> Array:
    return Array(values, (None,) * values.ndim, None, special, forms)


def numbered(items: Sequence[Value]) -> Parts:
    return Parts({f"[[{at}]]": item for at, item in enumerate(items, 1)})


def table_of(columns: Any) -> Parts:
    table = Parts(columns)
    table.is_table = True
    return table


def are_whole(values: NDArray[Any]) -> NDArray[np.bool_]:
    """Mark whole numbers and gaps. Values past 2^53 are left out, since being whole says nothing there."""
    return np.asarray(~((values > np.floor(values)) | (np.abs(values) > LARGEST_EXACT)))
