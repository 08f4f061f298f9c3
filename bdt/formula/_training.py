"""Reduce training data to one summary, whether they are in memory, in chunks or in Dask."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

from bdt._data import Sample, Summary, is_dask, read_sample
from bdt._errors import BdtError, counted, warn
from bdt.formula._dask import reduce_partitions
from bdt.formula._model_frame import read_formula_sample


@dataclass(frozen=True)
class Training:
    """This is what a model's function was given: a formula and its data, or rows and their labels."""

    formula: str | None
    source: Any
    grouping: Any
    subset: Any

    def summary(self) -> tuple[Summary, Sample | None]:
        """Return the class moments, and the rows themselves if they are in memory."""
        if self._is_in_memory:
            sample = self.sample()
            return checked_summary(sample.summary()), sample
        if self.subset is not None:
            raise BdtError("`subset` needs the rows in memory. Filter the chunks or the Dask data instead.")
        summary_of = partial(_chunk_summary, self.formula)
        if is_dask(self.source):
            return checked_summary(
                reduce_partitions(self.source, self.grouping, summary_of, Summary.merge)
            ), None
        chunks = ((chunk, None) if self.formula else _checked_chunk(chunk) for chunk in self.source)
        summaries = (summary_of(*chunk) for chunk in chunks)
        first = next(summaries, None)
        if first is None:
            raise BdtError("There are no chunks to fit. If they come from a generator, it may be used up.")
        return checked_summary(reduce(Summary.merge, summaries, first)), None

    def sample(self) -> Sample:
        if self.formula is None:
            return read_sample(self.source, self.grouping, self.subset)
        return read_formula_sample(self.formula, self.source, self.subset)

    def in_memory(self, purpose: str) -> "Training":
        if not self._is_in_memory:
            raise BdtError(
                f"{purpose} needs its rows and their `grouping` in memory, not in chunks or in Dask."
            )
        return self

    @property
    def _is_in_memory(self) -> bool:
        is_one_table = isinstance(self.source, Mapping) or hasattr(self.source, "shape")
        is_chunked = self.grouping is None and isinstance(self.source, Iterable) and not is_one_table
        return not (is_dask(self.source) or is_chunked)


def training(x: Any, grouping: Any, data: Any, formula: str | None, subset: Any) -> Training:
    """Sort out a model's arguments. As in R, a formula and its data may each come by name or by position."""
    if formula is None and not isinstance(x, str):
        if data is not None or x is None:
            raise BdtError(
                "`x` goes with `grouping`, and `data` goes with a formula, as in lda('g ~ .', data=frame)."
            )
        return Training(None, x, grouping, subset)
    if formula is None:
        formula, x = x, None
    frames = [candidate for candidate in (x, grouping, data) if candidate is not None]
    if len(frames) != 1 or not isinstance(formula, str):
        raise BdtError("A formula needs `data` and no `grouping`, as in lda('Species ~ .', data=frame).")
    return Training(formula, frames[0], None, subset)


def checked_summary(summary: Summary) -> Summary:
    if not summary.labels:
        raise BdtError("There are no complete rows to fit. Look for a column that is missing throughout.")
    if summary.dropped:
        warn(
            f"Dropped {counted(summary.dropped, 'row')} with missing values; {summary.counts.sum():,} remain."
        )
    return summary


def _checked_chunk(chunk: Any) -> tuple[Any, Any]:
    if not (isinstance(chunk, tuple | list) and len(chunk) == 2 and hasattr(chunk[1], "__len__")):
        raise BdtError("`grouping` is missing. Give the labels, or give `x` as chunks of (x, grouping).")
    return chunk[0], chunk[1]


def _chunk_summary(formula: str | None, rows: Any, grouping: Any) -> Summary:
    return Training(formula, rows, grouping, None).sample().summary()
