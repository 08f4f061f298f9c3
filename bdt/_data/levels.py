"""Labels as R's factors hold them: an ordered set of levels, a code for each row, and priors over them."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from bdt._data import checks
from bdt._data.blocks import row_blocks
from bdt._data.checks import Floats
from bdt._errors import BdtError, listed, suggestion

Codes: TypeAlias = NDArray[np.int16]
Prior: TypeAlias = ArrayLike | Mapping[Any, float] | None

MISSING = -1
_MOST_LEVELS = 10_000


@dataclass(frozen=True)
class Levels:
    """The distinct labels, in R's order."""

    labels: tuple[Hashable, ...]
    ordered: bool = False
    declared: tuple[Hashable, ...] = ()  # all of a categorical's categories, of which `labels` may be a part

    def union(self, other: "Levels") -> "Levels":
        """The levels of two parts of one column."""
        distinct = {label_key(label): label for label in other.labels + self.labels}
        if self.declared and self.declared == other.declared:
            return replace(self, labels=tuple(each for each in self.declared if label_key(each) in distinct))
        if any(part.ordered or part.declared != _sorted(part.declared, "grouping") for part in (self, other)):
            raise BdtError("The chunks' labels have different categories or orders. Give them one dtype.")
        return Levels(_sorted(distinct.values(), "grouping"))

    def decode(self, codes: NDArray[np.signedinteger], index: pd.Index | None) -> Any:
        """Labels for codes: a categorical Series if there is an index, and otherwise an array."""
        if index is not None:
            return pd.Series(pd.Categorical.from_codes(codes, list(self.labels), self.ordered), index=index)
        # numpy would turn a mixture into text, and tuples into a matrix.
        is_one_plain_type = len(set(map(type, self.labels))) == 1 and np.isscalar(self.labels[0])
        if is_one_plain_type and codes.min(initial=0) != MISSING:
            return np.array(self.labels).take(codes)
        return np.fromiter([*self.labels, None], dtype=object)[codes]


def label_key(label: Hashable) -> Hashable:
    """What identifies a label: R takes numbers that are equal to 15 digits as one."""
    return float(f"{label:.15g}") if isinstance(label, float) else label


def encode(values: Any, name: str) -> tuple[Levels, Codes]:
    """Find the levels and each row's code. Text sorts by code point, as in R under LC_ALL=C."""
    column = one_column(values, name)
    if isinstance(column, pd.Categorical):
        _check_count(len(column.categories), name)
        categories = tuple(column.categories.tolist())
        return Levels(categories, bool(column.ordered), categories), column.codes.astype(np.int16)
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
    levels = Levels(_sorted(first_seen, name))
    return levels, recode(codes, first_seen, levels.labels)


def recode(codes: Codes, old: Sequence[Hashable], new: Sequence[Hashable]) -> Codes:
    """Turn positions in `old` into positions in `new`. A label that is not there becomes missing."""
    position = {label_key(label): at for at, label in enumerate(new)}
    translation = [position.get(label_key(label), MISSING) for label in old]
    return np.array([*translation, MISSING], dtype=np.int16)[codes]


def by_class(values: Any, labels: Sequence[Hashable], name: str) -> Any:
    """Put a mapping or a labelled Series into the classes' order. Anything else is in order already."""
    if isinstance(values, pd.Series):
        unlabelled = isinstance(values.index, pd.RangeIndex) and set(values.index) != set(labels)
        values = values.tolist() if unlabelled else values.to_dict()
    if not isinstance(values, Mapping):
        return values
    for label in values:
        if label not in labels:
            raise BdtError(f"`{name}` names {label!r}, which is not a class. {suggestion(label, labels)}")
    if lacking := [label for label in labels if label not in values]:
        raise BdtError(f"`{name}` has no value for class {listed(lacking)}. Give one for every class.")
    return [values[label] for label in labels]


def checked_prior(prior: Prior, labels: Sequence[Hashable], name: str) -> Floats:
    """Read probabilities given in the classes' order, or by label. As in R, they are not rescaled."""
    if isinstance(prior, Mapping | pd.Series) and any(label not in labels for label in dict(prior)):
        # value_counts() gives a class with no rows a share of zero.
        shares = {label: value for label, value in dict(prior).items() if label in labels or value != 0}
        prior = shares if set(shares) == set(labels) else prior
    values = np.atleast_1d(checks.floats(by_class(prior, labels, name), name))
    if values.shape != (len(labels),):
        raise BdtError(
            f"`{name}` needs one value for each class ({listed(labels)}), but has shape {values.shape}."
        )
    for label, value in zip(labels, values, strict=True):
        if not value >= 0:
            raise BdtError(f"`{name}` gives class {label!r} the value {value:g}. Give a probability.")
    if round(values.sum(), 5) != 1:
        raise BdtError(f"`{name}` must sum to 1, but sums to {values.sum():.7g} over {listed(labels)}.")
    return values


def log_prior(prior: Floats) -> Floats:
    """A prior of zero is legal, and its log is -inf."""
    with np.errstate(divide="ignore"):
        return np.log(prior)


def one_column(values: Any, name: str) -> Any:
    """Labels as an array that slices by position."""
    values = checks.as_pandas(values)
    if isinstance(values, list | tuple | range | pd.MultiIndex):
        values = pd.Series(list(values))
    if np.ndim(values) == 2 and np.shape(values)[1] == 1:
        values = values.iloc[:, 0] if isinstance(values, pd.DataFrame) else np.asarray(values)[:, 0]
    if np.ndim(values) != 1:
        raise BdtError(f"`{name}` must be a vector with one label for each row.")
    column = values.array if isinstance(values, pd.Series | pd.Index) else values
    is_plain = isinstance(column, pd.arrays.NumpyExtensionArray) or not hasattr(column, "isna")
    return np.asarray(column) if is_plain else column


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
