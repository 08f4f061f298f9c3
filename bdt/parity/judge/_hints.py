"""What the two scripts tell of a pair of values, beyond the values themselves."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_P_VALUE = re.compile(r"(?i)(.*[._ ])?(p|p[._ -]?val(ue)?s?|prob\w*|pr\(.*|p>.*|p[._ ]?adj\w*)")
_MOST_STATISTICS = 1_000  # more names than this are those of rows


def name_p_values(names: Collection[object]) -> NDArray[np.bool_]:
    if len(names) > _MOST_STATISTICS:
        return np.zeros(len(names), bool)
    return np.array([_P_VALUE.fullmatch(str(each)) is not None for each in names], dtype=bool)


@dataclass(frozen=True)
class Hints:
    code: str = ""  # R's statements that made the value
    port_code: str = ""
    drew: bool = False  # whether R's drew random numbers
    port_drew: bool = False  # whether the port's drew from a generator other than R's
    sizes: Collection[int] = ()  # the numbers of rows that the script's variables have
    most_rows: int | None = None  # the highest row number in any table that the script used, if known
    terms: float = 0.0  # the largest of the signed terms that R's statement summed

    def says(self, pattern: str) -> bool:
        return re.search(pattern, self.code) is not None

    @property
    def is_unordered(self) -> bool:
        """Whether a library chose the order of the rows, and neither script asked for one."""
        is_by_r = self.says(r"\b(aggregate|merge|expand\.grid)\(|as\.data\.frame\((table|xtabs)")
        is_by_count = "value_counts(" in self.port_code
        is_sorted = self.says(r"\b(sort|order|arrange|rev)\(") or "sort_" in self.port_code
        return (is_by_r and not self.says(r"\b(sort|order|arrange)\(")) or (is_by_count and not is_sorted)

    @property
    def has_own_labels(self) -> bool:
        """Whether R's names were given, and so are no row numbers, whatever they look like."""
        return self.says(
            r"\b(setNames|names|row\.?names|dimnames|split|tapply|table|xtabs|rowsum)\b|\d[`'\"] *="
        )

    @property
    def has_row_names(self) -> bool:
        """Whether R's value takes its names from the rows of a table."""
        per_row = r"predict|fitted|resid\w*|rstandard|rstudent|hatvalues|cooks\.distance"
        per_row += "|row(Means|Sums)|mahalanobis"
        return self.says(rf"\b({per_row})\b") and not self.has_own_labels

    @property
    def has_tails(self) -> bool:
        return self.says(r"p\.value|\b[pd](norm|t|chisq|f|binom|pois|gamma|beta|hyper|mvnorm)\(")

    @property
    def has_eigenvalues(self) -> bool:
        """Those of a singular matrix are zero but for rounding, even if none comes out negative."""
        return self.says(r"\b(eigen|svd|prcomp|princomp)\(")
