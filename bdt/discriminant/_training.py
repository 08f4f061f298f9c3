"""The forms that training data take (in memory, in chunks, in Dask), reduced to one summary."""

from collections.abc import Iterable, Mapping
from functools import partial, reduce
from typing import Any

import pandas as pd

from bdt._data.checks import Floats, is_dask
from bdt._data.levels import Prior, checked_prior
from bdt._data.sample import Sample, Summary, read_sample
from bdt._errors import BdtError, counted, listed, warn
from bdt.discriminant._dask import reduce_partitions
from bdt.discriminant._design import read_formula_sample

ESTIMATORS = ("moment", "mle")


def summarise(x: Any, grouping: Any, data: Any) -> Summary:
    """Take the class moments of whatever `lda` or `qda` was given."""
    source, grouping = _source(x, grouping, data)
    summary_of = partial(_chunk_summary, x if isinstance(x, str) else None)
    if is_dask(source):
        return checked_summary(reduce_partitions(source, grouping, summary_of, Summary.merge))
    if not _is_chunked(source, grouping):
        return checked_summary(summary_of(source, grouping))
    chunks = ((chunk, None) if isinstance(x, str) else _checked_chunk(chunk) for chunk in source)
    summaries = (summary_of(*chunk) for chunk in chunks)
    first = next(summaries, None)
    if first is None:
        raise BdtError("There are no chunks to fit. If they come from a generator, it may be used up.")
    return checked_summary(reduce(Summary.merge, summaries, first))


def in_memory_sample(x: Any, grouping: Any, data: Any) -> Sample:
    """Read data that must be gone through more than once."""
    source, grouping = _source(x, grouping, data)
    if is_dask(source) or _is_chunked(source, grouping):
        raise BdtError(
            "Leave-one-out needs its rows and their `grouping` in memory, not in chunks or in Dask."
        )
    return read_formula_sample(x, source) if isinstance(x, str) else read_sample(source, grouping)


def checked_summary(summary: Summary) -> Summary:
    if not summary.labels:
        raise BdtError("There are no complete rows to fit. Look for a column that is missing throughout.")
    if summary.dropped:
        warn(
            f"Dropped {counted(summary.dropped, 'row')} with missing values; {summary.counts.sum():,} remain."
        )
    return summary


def fitted_prior(prior: Prior, summary: Summary) -> Floats:
    """As in R, a prior in order covers the empty classes too, and their share is then dropped."""
    if prior is None:
        return summary.shares
    by_label = isinstance(prior, Mapping | pd.Series)
    if by_label and len(prior) == len(summary.labels):  # type: ignore[arg-type]
        return checked_prior(prior, summary.labels, "prior")
    values = checked_prior(prior, summary.levels.labels, "prior")
    return values[[label in summary.labels for label in summary.levels.labels]]


def refuse_empty_classes(summary: Summary) -> None:
    if summary.empty_labels:
        raise BdtError(
            f"Class {listed(summary.empty_labels)} has no rows, which is too few for qda. "
            "Drop it with .cat.remove_unused_categories()."
        )


def _source(x: Any, grouping: Any, data: Any) -> tuple[Any, Any]:
    if not isinstance(x, str):
        if data is not None:
            raise BdtError("`data` goes with a formula, as in lda('Species ~ .', data=frame).")
        return x, grouping
    if (data is None) == (grouping is None):
        raise BdtError("A formula needs `data` and no `grouping`, as in lda('Species ~ .', data=frame).")
    # R lets the data frame come second, without its name.
    return grouping if data is None else data, None


def _is_chunked(source: Any, grouping: Any) -> bool:
    is_one_table = isinstance(source, Mapping) or hasattr(source, "shape")
    return grouping is None and isinstance(source, Iterable) and not is_one_table


def _checked_chunk(chunk: Any) -> tuple[Any, Any]:
    if not (isinstance(chunk, tuple | list) and len(chunk) == 2 and hasattr(chunk[1], "__len__")):
        raise BdtError("`grouping` is missing. Give the labels, or give `x` as chunks of (x, grouping).")
    return chunk[0], chunk[1]


def _chunk_summary(formula: str | None, rows: Any, grouping: Any) -> Summary:
    return (read_sample(rows, grouping) if formula is None else read_formula_sample(formula, rows)).summary()
