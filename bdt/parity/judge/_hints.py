"""Hold what the two scripts' code tells about a pair of values."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

_P_VALUE = re.compile(r"(?i)(.*[._ ])?(p|p[._ -]?val(ue)?s?|prob\w*|pr\(.*|p>.*|p[._ ]?adj\w*)")
_DISTRIBUTION = re.compile(r"[pd](norm|t|chisq|f|binom|pois|gamma|beta|hyper|mvnorm)")
_MOST_STATISTICS = 1_000  # more names than this are those of rows


def name_p_values(names: Collection[object]) -> NDArray[np.bool_]:
    """Tell which names are those of p-values or other probabilities."""
    if len(names) > _MOST_STATISTICS:
        return np.zeros(len(names), bool)
    return np.array([_P_VALUE.fullmatch(str(name)) is not None for name in names], dtype=bool)


@dataclass(frozen=True)
class Origins:
    """This is what all the code behind two values shows. A cause must be one that it could have made."""

    calls: Collection[str]  # the functions that R's value comes from, through any number of steps
    port_calls: Collection[str]
    counts: Collection[int]  # the numbers of rows and of values that R worked with
    has_axes: bool  # R's value comes from axes, which may point either way
    has_positions: bool  # R's value is made of positions, and of nothing that was counted or looked up
    generator: str = ""  # of random numbers, if R's script chose one that bdt lacks

    def calls_any(self, functions: str) -> bool:
        """Tell whether R's value comes from one of these functions, whose names stand between spaces."""
        return any(name in self.calls for name in functions.split())


@dataclass(frozen=True)
class Hints:
    """These facts come from the parsed calls of the statements that made the two values."""

    calls: Collection[str] = ()  # the functions that R's statements call
    options: Mapping[str, str] = field(default_factory=dict)  # their named arguments, and the parts they pick
    port_calls: Collection[str] = ()
    drew: bool = False  # whether R's drew random numbers
    port_drew: bool = False  # whether the port's drew from a generator other than R's
    most_rows: int | None = None  # the highest row number in any table that the script used, if known
    terms: float = 0.0  # the size of the terms that R's statement summed
    # It gives None if the values come with no code. Only values that differ need it, and it takes a search.
    origins: Callable[[], Origins | None] = lambda: None

    def calls_any(self, functions: str) -> bool:
        """Tell whether R's statements call one of these functions, whose names stand between spaces."""
        return any(name in self.calls for name in functions.split())

    @property
    def is_unordered(self) -> bool:
        """Tell whether a library chose the order of the rows, and neither script asked for one."""
        is_long_table = "as.data.frame" in self.calls and self.calls_any("table xtabs")
        is_by_r = is_long_table or self.calls_any("aggregate merge expand.grid")
        is_sorted_in_r = self.calls_any("sort order arrange")
        is_sorted_in_python = "sort_values" in self.port_calls or "sort_index" in self.port_calls
        is_by_count = "value_counts" in self.port_calls and not (is_sorted_in_python or "rev" in self.calls)
        return (is_by_r or is_by_count) and not is_sorted_in_r

    @property
    def gives_row_names(self) -> bool:
        """Tell whether R's statements set the names of the rows."""
        given = self.options.get("row.names", "NULL")
        return self.calls_any("rownames row.names") or given not in ("TRUE", "FALSE", "NULL", "T", "F")

    @property
    def has_own_labels(self) -> bool:
        """Tell whether R's names were given, and so are no row numbers, whatever they look like."""
        is_numbered = any(name[-1:].isdigit() and not value for name, value in self.options.items())
        namers = "setNames names rownames row.names dimnames split tapply table xtabs rowsum"
        return (
            is_numbered
            or self.calls_any(namers)
            or not {"names", "row.names", "dimnames"}.isdisjoint(self.options)
        )

    @property
    def has_row_names(self) -> bool:
        """Tell whether R's value takes its names from the rows of a table."""
        per_row = """predict fitted resid residuals rstandard rstudent hatvalues cooks.distance
        rowMeans rowSums mahalanobis"""
        is_picked = "residuals" in self.options or "fitted.values" in self.options
        return (is_picked or self.calls_any(per_row)) and not self.has_own_labels

    @property
    def has_tails(self) -> bool:
        """Tell whether R's value may be a probability, which is held to its own digits however small."""
        return "p.value" in self.options or any(map(_DISTRIBUTION.fullmatch, self.calls))

    @property
    def has_eigenvalues(self) -> bool:
        """Tell whether R's value may hold eigenvalues, the least of which can be zero but for rounding."""
        return self.calls_any("eigen svd prcomp princomp")
