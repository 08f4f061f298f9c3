"""Hold labels as R's factors do, as an ordered set of levels and a code for each row."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bdt._data.blocks import row_blocks
from bdt._data.collation import dictionary_key
from bdt._data.foreign import as_pandas, plain_column
from bdt._errors import BdtError, listed, warn

Codes: TypeAlias = NDArray[np.int16]

MISSING = -1
_MOST_LEVELS = 10_000
_FEW_LABELS = 1_000  # rows, for which pandas' hash table takes longer to set up than to use


@dataclass(frozen=True)
class Levels:
    """These are the distinct labels, in R's order."""

    labels: tuple[Hashable, ...]
    ordered: bool = False
    declared: tuple[Hashable, ...] = ()  # all of a categorical's categories, of which `labels` may be a part
    time_type: str | None = None  # numpy's name for it, if the labels came as dates or durations

    def union(self, other: "Levels") -> "Levels":
        """Merge the levels of two parts of one column."""
        distinct = {label_key(label): label for label in other.labels + self.labels}
        if self.declared and self.declared == other.declared:
            return replace(
                self, labels=tuple(label for label in self.declared if label_key(label) in distinct)
            )
        if any(part.ordered or part.declared != _sorted(part.declared, "grouping") for part in (self, other)):
            raise BdtError("The chunks' labels have different categories or orders. Give them one dtype.")
        _check_count(len(distinct), "grouping")
        return Levels(_sorted(distinct.values(), "grouping"), time_type=self.time_type)

    def refuse_if_order_is_in_doubt(self, consequence: str, remedy: str) -> None:
        """Refuse to go by position where R would take another class."""
        if doubt := self._doubt_about_order(consequence, remedy):
            raise BdtError(doubt)

    def warn_if_order_is_in_doubt(self, consequence: str) -> None:
        """Warn where any order gives a sound result, but only one gives R's."""
        if doubt := self._doubt_about_order(consequence, ""):
            warn(doubt)

    def _doubt_about_order(self, consequence: str, remedy: str) -> str:
        """Return a message if most users' R would order these labels otherwise, or else "".

        We sort text by code point, and most users' R sorts it as a dictionary does. A categorical settles it.
        """
        if self.declared or not all(isinstance(label, str) for label in self.labels):
            return ""
        if (usual := tuple(sorted(map(str, self.labels), key=dictionary_key))) == self.labels:
            return ""
        return (
            f"{consequence} Our order is {listed(self.labels)}, but R's is usually {listed(usual)}. "
            f"{remedy}To choose an order, make the labels a categorical: bdt.factor gives R's."
        )

    def decode(self, codes: NDArray[np.signedinteger], index: pd.Index | None) -> Any:
        """Return these codes' labels, as a categorical Series if there is an index and else as an array."""
        if index is not None:
            is_text = all(type(label) is str for label in self.labels)
            dtype = (_category_type if is_text else _category_type.__wrapped__)(self.labels, self.ordered)
            return pd.Series(
                pd.Categorical.from_codes(codes, dtype=dtype, validate=False), index=index, copy=False
            )
        if self.time_type is not None:
            return pd.Index([*self.labels, None]).to_numpy(dtype=self.time_type)[codes]
        # numpy would turn a mixture into text, and tuples into a matrix.
        is_one_plain_type = len(set(map(type, self.labels))) == 1 and np.isscalar(self.labels[0])
        if is_one_plain_type and codes.min(initial=0) != MISSING:
            return np.array(self.labels).take(codes)
        return np.fromiter([*self.labels, None], dtype=object)[codes]


def label_index(labels: Sequence[Hashable]) -> pd.Index:
    """Return an Index of labels. Those of text are cached, since making one takes longer than a small fit."""
    is_text = all(type(label) is str for label in labels)
    return _text_index(tuple(labels)).view() if is_text else pd.Index(list(labels))


@lru_cache(maxsize=32)
def _category_type(labels: tuple[Hashable, ...], ordered: bool) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(label_index(labels), ordered)


@lru_cache(maxsize=32)
def _text_index(labels: tuple[str, ...]) -> pd.Index:
    return pd.Index(list(labels))


def listed_labels(labels: pd.Index) -> list[Any]:
    """Return an Index's labels as a list.

    `tolist` is slow for text, as it takes one Arrow scalar at a time.
    """
    values: Any = labels.array
    return list(
        values.__arrow_array__().to_pylist()
        if isinstance(values, pd.arrays.ArrowStringArray)
        else labels.tolist()
    )


def label_key(label: Hashable) -> Hashable:
    """Return what identifies a label. R takes numbers that are equal to 15 digits as one."""
    return float(f"{label:.15g}") if isinstance(label, float) else label


def encode(values: Any, name: str) -> tuple[Levels, Codes]:
    """Find the levels and each row's code. Text sorts by code point, as in R under LC_ALL=C."""
    column = one_column(values, name)
    if isinstance(column, pd.Categorical):
        _check_count(len(column.categories), name)
        categories = tuple(listed_labels(column.categories))
        return Levels(categories, bool(column.ordered), categories), column.codes.astype(np.int16)
    if isinstance(column, np.ndarray) and column.dtype.kind in "iu" and 0 < len(column) <= _FEW_LABELS:
        ordered = sorted(set(column.tolist()))
        return Levels(tuple(ordered)), np.array(ordered, column.dtype).searchsorted(column).astype(np.int16)
    time_type = str(column.dtype) if isinstance(column, np.ndarray) and column.dtype.kind in "mM" else None
    if time_type is not None and time_type.endswith("[ns]"):
        column = pd.array(column)  # numpy turns these into integers
    codes = np.empty(len(column), dtype=np.int16)
    seen: dict[Hashable, tuple[int, Hashable]] = {}
    for rows in row_blocks(len(column), width=2):
        try:
            local, distinct = pd.factorize(column[rows])
        except TypeError:
            raise BdtError(f"`{name}` must hold one label a row: text, a number or a boolean.") from None
        labels = [label.item() if isinstance(label, np.generic) else label for label in distinct.tolist()]
        numbers = [seen.setdefault(label_key(label), (len(seen), label))[0] for label in labels]
        _check_count(len(seen), name)
        codes[rows] = np.array([*numbers, MISSING], dtype=np.int16).take(local)
    first_seen = [label for _, label in seen.values()]
    levels = Levels(_sorted(first_seen, name), time_type=time_type)
    return levels, recode(codes, first_seen, levels.labels)


def recode(codes: Codes, old: Sequence[Hashable], new: Sequence[Hashable]) -> Codes:
    """Turn positions in `old` into positions in `new`. A label that is not there becomes missing."""
    if old is new:
        return codes
    position = {label_key(label): at for at, label in enumerate(new)}
    translation = [position.get(label_key(label), MISSING) for label in old]
    return np.array([*translation, MISSING], dtype=np.int16)[codes]


def one_column(values: Any, name: str) -> Any:
    """Return labels as an array that slices by position."""
    values = as_pandas(values)
    if isinstance(values, list | tuple | range | pd.MultiIndex):
        values = pd.Series(list(values))
    if np.ndim(values) == 2 and np.shape(values)[1] == 1:
        values = values.iloc[:, 0] if isinstance(values, pd.DataFrame) else np.ma.ravel(values)
    if np.ndim(values) != 1:
        raise BdtError(f"`{name}` must be a vector with one label for each row.")
    if np.ma.isMaskedArray(values) and values.mask.any():
        return np.where(values.mask, np.array(None), values.data.astype(object))
    return plain_column(values)


def _sorted(labels: Iterable[Any], name: str) -> tuple[Hashable, ...]:
    try:
        return tuple(sorted(labels))
    except TypeError:
        raise BdtError(f"`{name}` mixes text with other labels. Convert them all to one type.") from None


def _check_count(count: int, name: str) -> None:
    if count > _MOST_LEVELS:
        raise BdtError(
            f"`{name}` has more than {_MOST_LEVELS:,} different labels, which is the limit. "
            "Is it a measurement or an identifier?"
        )
