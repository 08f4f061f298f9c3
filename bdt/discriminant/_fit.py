"""What linear and quadratic fits have in common."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bdt._data.checks import Floats, Integers, read_only
from bdt._data.levels import Levels, Prior, checked_prior
from bdt._data.sample import Predictors, Summary
from bdt.discriminant._design import Design
from bdt.discriminant._training import fitted_prior
from bdt.r._printing import as_character, format_call, format_matrix, format_named


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    _function: ClassVar[str]

    levels: tuple[Hashable, ...]
    method: str
    n_dropped: int
    _options: str
    _all_levels: Levels
    _predictors: Predictors
    _prior: Floats
    _counts: Integers
    _means: Floats

    def __post_init__(self) -> None:
        for field in fields(self):
            if isinstance(value := getattr(self, field.name), np.ndarray):
                object.__setattr__(self, field.name, read_only(value))

    @property
    def variables(self) -> tuple[Hashable, ...] | None:
        """The variables' names (R's, for a formula), or None if the fit was given an array."""
        return self._predictors.names

    @property
    def prior(self) -> Any:
        """The prior probabilities; shape (K,)."""
        return self._labelled(self._prior, self.levels)

    @property
    def counts(self) -> Any:
        """The rows in each class; shape (K,)."""
        return self._labelled(self._counts, self.levels)

    @property
    def means(self) -> Any:
        """The class means; shape (K, p)."""
        return self._labelled(self._means, self.levels, self.variables)

    def __repr__(self) -> str:
        return "\n\n".join(f"{title}:\n{body}" for title, body in self._printed_blocks().items())

    def _printed_blocks(self) -> dict[str, str]:
        data = "x, grouping = grouping"
        if isinstance(self._predictors, Design):
            data = f"{self._predictors.formula}, data = data"
        classes = [as_character(level) for level in self.levels]
        variables = [str(name) for name in self.variables or range(1, self._predictors.count + 1)]
        return {
            "Call": format_call(f"{self._function}({data}{self._options})"),
            "Prior probabilities of groups": format_named(classes, self._prior),
            "Group means": format_matrix(classes, variables, self._means),
        }

    def _labelled(
        self, values: NDArray[Any], rows: Sequence[Hashable] | None, columns: Sequence[Hashable] | None = None
    ) -> Any:
        if self.variables is None or rows is None:
            return values
        if columns is None:
            return pd.Series(values, index=list(rows), copy=True)
        return pd.DataFrame(values, index=list(rows), columns=list(columns), copy=True)

    def _prior_in_force(self, prior: Prior) -> Floats:
        return self._prior if prior is None else checked_prior(prior, self.levels, "prior")


def common_fields(summary: Summary, prior: Prior, method: str, other_options: str = "") -> dict[str, Any]:
    """The fields of `Fit`. The printed call mentions the arguments that are not at their defaults."""
    options = "" if prior is None else ", prior = prior"
    options += "" if method == "moment" else f', method = "{method}"'
    return {
        "levels": summary.labels,
        "method": method,
        "n_dropped": summary.dropped,
        "_options": options + other_options,
        "_all_levels": summary.levels,
        "_predictors": summary.predictors,
        "_prior": fitted_prior(prior, summary),
        "_counts": summary.counts,
        "_means": summary.means,
    }
