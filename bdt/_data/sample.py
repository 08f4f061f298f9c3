"""Hold labelled rows in memory, and the summary of them that fits are made from."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Protocol

import numpy as np

from bdt._data.blocks import row_blocks, serial_blas
from bdt._data.checks import Floats, Integers, warn_if_reordered
from bdt._data.levels import MISSING, Codes, Levels, encode, label_key, one_column, recode
from bdt._data.moments import (
    Moments,
    NotFiniteError,
    PooledMoments,
    class_moments,
    log_determinants,
    stacked_root,
)
from bdt._data.subset import chosen_rows
from bdt._data.table import Table, read_table, variable_names
from bdt._errors import BdtError, counted


class Predictors(Protocol):
    """This says how a model gets its variables from data: as plain columns, or as the terms of a formula."""

    @property
    def count(self) -> int: ...
    @property
    def names(self) -> tuple[Hashable, ...] | None: ...
    def read(self, newdata: Any, name: str) -> Table: ...


@dataclass(frozen=True)
class Summary:
    """This holds the moments of every class that has rows. Summaries of separate chunks can be merged."""

    predictors: Predictors
    levels: Levels
    by_label: dict[Hashable, Moments]
    dropped: int

    @cached_property
    def labels(self) -> tuple[Hashable, ...]:
        return tuple(label for label in self.levels.labels if label_key(label) in self.by_label)

    @property
    def classes(self) -> Levels:
        """Return the levels that have rows."""
        return replace(self.levels, labels=self.labels)

    @property
    def empty_labels(self) -> list[Hashable]:
        return [label for label in self.levels.labels if label_key(label) not in self.by_label]

    @cached_property
    def moments(self) -> list[Moments]:
        return [self.by_label[label_key(label)] for label in self.labels]

    @cached_property
    def counts(self) -> Integers:
        return np.array([moments.count for moments in self.moments])

    @property
    def shares(self) -> Floats:
        return np.asarray(self.counts / self.counts.sum())

    @cached_property
    def means(self) -> Floats:
        return np.array([moments.mean for moments in self.moments])

    @cached_property
    def pooled(self) -> PooledMoments:
        roots = [moments.root for moments in self.moments]
        determinants = log_determinants(roots)
        return PooledMoments(self.counts, self.means, stacked_root(roots), determinants)

    @serial_blas
    def merge(self, later: "Summary") -> "Summary":
        dropped = self.dropped + later.dropped
        if not (self.by_label and later.by_label):
            only = self if self.by_label else later
            return Summary(only.predictors, only.levels, only.by_label, dropped)
        if self.predictors != later.predictors:
            raise BdtError(
                "The chunks do not have the same variables. Give each the same columns, and give a "
                "categorical predictor the same pandas CategoricalDtype in all of them, with no factor() "
                "around it. scale() and poly() need all the rows at once."
            )
        by_label = dict(self.by_label)
        for key, moments in later.by_label.items():
            by_label[key] = by_label[key].merge(moments) if key in by_label else moments
        return Summary(self.predictors, self.levels.union(later.levels), by_label, dropped)


@dataclass(frozen=True)
class Sample:
    """This holds rows and their classes. A row whose code is missing takes no part."""

    predictors: Predictors
    table: Table
    levels: Levels
    codes: Codes

    @cached_property
    def members(self) -> dict[Hashable, Integers]:
        """Return the rows of each class that has any, in the levels' order."""
        order, labels = self.codes.argsort(kind="stable"), self.levels.labels
        starts = self.codes.searchsorted(np.arange(len(labels) + 1, dtype=np.int16), sorter=order).tolist()
        spans = zip(labels, pairwise(starts), strict=True)
        return {label_key(label): order[start:end] for label, (start, end) in spans if start < end}

    def take(self, rows: Integers) -> "Sample":
        return replace(self, table=self.table.take(rows), codes=self.codes[rows])

    def complete(self) -> "Sample":
        """Keep only the rows that take part."""
        is_complete = self.codes != MISSING
        return self if is_complete.all() else self.take(np.flatnonzero(is_complete))

    def with_present_classes(self) -> "Sample":
        """Keep only the rows that take part, and the levels that they have."""
        sample = self.complete()
        labels = tuple(sample.levels.labels[code] for code in np.flatnonzero(np.bincount(sample.codes)))
        codes = recode(sample.codes, sample.levels.labels, labels)
        return replace(sample, levels=Levels(labels, declared=labels), codes=codes)

    def has_means(self, means: Floats) -> bool:
        """Tell whether the classes still have these means, over the values that are present."""
        for members, mean in zip(self.members.values(), means, strict=True):
            total, size = np.zeros((2, self.table.width))
            for part in row_blocks(len(members), self.table.width):
                block = self.table.rows(members[part])
                total, size = total + np.nansum(block - mean, axis=0), size + np.nansum(np.abs(block), axis=0)
            if not np.all(np.abs(total) <= 1e-12 * size):
                return False
        return True

    @serial_blas
    def summary(self) -> Summary:
        try:
            moments = class_moments(self.table, list(self.members.values()))
        except NotFiniteError:
            raise BdtError(self._describe_bad_value()) from None
        dropped = int(np.count_nonzero(self.codes == MISSING))
        return Summary(self.predictors, self.levels, dict(zip(self.members, moments, strict=True)), dropped)

    def _describe_bad_value(self) -> str:
        for rows in row_blocks(self.table.height, self.table.width):
            bad = ~np.isfinite(self.table.rows(rows)) & (self.codes[rows, None] != MISSING)
            if bad.any():
                row, column = np.argwhere(bad)[0] + (rows.start, 0)
                return (
                    f"Variable {variable_names(self.predictors.names, [column])} is missing or infinite at "
                    f"index {row if self.table.index is None else self.table.index[row]}. Remove that row; "
                    "a formula drops rows with missing values, but not infinite ones."
                )
        return "The data are too large to square. Rescale the variables."


def read_sample(x: Any, grouping: Any, subset: Any = None) -> Sample:
    """Read a matrix or data frame and its labels, which are matched by position."""
    sample = labelled_sample(*read_table(x, "x"), grouping, subset)
    if len(sample.codes) and sample.codes.min() == MISSING:
        raise BdtError(
            f"`grouping` has no label at position {np.argmin(sample.codes)}. Remove that row, or use a "
            "formula, which drops incomplete rows."
        )
    return sample


def labelled_sample(predictors: Predictors, table: Table, grouping: Any, subset: Any) -> Sample:
    warn_if_reordered(x=table, grouping=grouping)
    labels = one_column(grouping, "grouping")
    if len(labels) != table.height:
        raise BdtError(
            f"`x` has {counted(table.height, 'row')}, but `grouping` has {counted(len(labels), 'label')}. "
            "Give one label for each row."
        )
    if subset is not None:
        rows = chosen_rows(subset, table.height, table.index)
        table, labels = table.take(rows), labels[rows]
    return Sample(predictors, table, *encode(labels, "grouping"))
