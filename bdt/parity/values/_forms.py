"""The few forms that every result is reduced to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Array:
    """Doubles with NaN for a gap, or text with None."""

    values: NDArray[Any]
    names: tuple[pd.Index | None, ...]  # for each axis
    levels: tuple[str, ...] | None = None

    @property
    def is_text(self) -> bool:
        return self.values.dtype == object

    @cached_property
    def is_whole(self) -> bool:
        """Whether these look like counts, codes or identifiers."""
        if self.is_text:
            return False
        return not np.any((self.values > np.floor(self.values)) | (np.abs(self.values) >= 1e15))

    def transposed(self) -> "Array":
        return Array(self.values.T, self.names[::-1], self.levels)


@dataclass(frozen=True)
class Opaque:
    """Something that is not data."""

    kind: str


class Parts(dict[str, Any]):
    """Values by name. Those with no name of their own are [[1]], [[2]] and so on."""

    is_table: bool = False
    is_result: bool = False  # one of bdt's own, under R's names, and with no wish for R's other parts


Value: TypeAlias = Array | Parts | Opaque


def leaves(value: Value, path: str = "") -> Iterator[tuple[str, Array | Opaque]]:
    """Everything inside a value, with a path such as "fit$scaling"."""
    if isinstance(value, Parts):
        for name, part in value.items():
            yield from leaves(part, f"{path}${name}" if path else name)
    else:
        yield path, value


def unnamed(values: NDArray[Any]) -> Array:
    return Array(values, (None,) * values.ndim)


def numbered(items: Sequence[Value]) -> Parts:
    return Parts({f"[[{at}]]": item for at, item in enumerate(items, 1)})
