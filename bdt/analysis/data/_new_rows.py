"""Read a file's rows as a fitted model needs them."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from bdt._data import MISSING, Mask, Predictors
from bdt._errors import BdtError, counted, listed, suggestion
from bdt.analysis.data._columns import gaps_remark
from bdt.files import Batch, Source, matching_labels, read_labels, read_numbers
from bdt.formula import Design
from bdt.r import as_character

# Each column's levels, () for any text, or None for numbers.
Inputs: TypeAlias = Mapping[Any, Sequence[Hashable] | None]


def inputs_of(predictors: Predictors) -> Inputs:
    """Return the columns that a model needs. One that was fitted to an array needs V1, V2 and so on."""
    if isinstance(predictors, Design):
        return predictors.inputs()
    return dict.fromkeys(predictors.names or [f"V{at + 1}" for at in range(predictors.count)])


def _positions_by_name(source: Source, inputs: Inputs) -> dict[Any, int]:
    """Find each input in a header.

    Exact names are looked up first, since a search is slow among thousands.
    """
    are_unique = len(set(source.names)) == len(source.names)
    exact = {name: at for at, name in enumerate(source.names)} if are_unique else {}
    needed = list(map(str, inputs))
    return {
        name: exact[name] if name in exact else source.position(str(name), ", which the model needs", needed)
        for name in inputs
    }


class NewRows:
    """This yields a file's rows in frames, which are indexed by the rows' numbers in the file.

    With `skips_gaps`, a row with a gap gets no class anyway, so it may hold a level that the model never saw.
    """

    def __init__(self, source: Source, inputs: Inputs, skips_gaps: bool = True) -> None:
        self._source, self._inputs, self._skips_gaps = source, inputs, skips_gaps
        self._gaps: Counter[str] = Counter()
        self._remarks, names = list(source.remarks), list(map(str, inputs))
        if not source.has_header and len(names) == len(source.names) and set(names) != set(source.names):
            self._remarks.append(f"With no header, the columns are taken in order, as {listed(names)}.")
            self._positions = dict(zip(inputs, range(len(names)), strict=True))
        else:
            if not source.has_header:
                self._remarks.append(
                    f"With no header, {listed(names)} go by their places among the {len(source.names):,} "
                    f"columns of {source.path}. It must be laid out as the fitted file was, with a column "
                    "for the class."
                )
            self._positions = _positions_by_name(source, inputs)

    def remarks(self) -> list[str]:
        blank = self._source.blank_rows
        return [
            *self._remarks,
            *gaps_remark(self._gaps),
            *([f"Skipped {counted(blank, 'row')} of empty cells."] if blank else []),
        ]

    def __iter__(self) -> Iterator[pd.DataFrame]:
        for batch in self._source.batches():
            columns = {name: self._read(batch, name) for name in self._inputs}
            has_gap = np.any([pd.isna(column) for column in columns.values()], axis=0) & self._skips_gaps
            for name, levels in self._inputs.items():
                if levels:
                    columns[name] = self._as_levels(columns[name], levels, batch, name, has_gap)
            yield pd.DataFrame(columns, index=batch.numbers, copy=False)

    def _read(self, batch: Batch, name: Hashable) -> Any:
        cells, levels = batch.columns[self._positions[name]], self._inputs[name]
        if levels is not None:
            return read_labels(cells, known=[as_character(level) for level in levels])
        values, gaps = read_numbers(
            cells, batch.numbers, self._source.names[self._positions[name]], self._source.style
        )
        self._gaps.update(gaps)
        return values

    def _as_levels(
        self, found: pd.Categorical, levels: Sequence[Hashable], batch: Batch, name: Hashable, has_gap: Mask
    ) -> pd.Categorical:
        spellings = [as_character(level) for level in levels]
        codes = np.array([*matching_labels(found.categories.tolist(), spellings), MISSING])[found.codes]
        if (unseen := np.flatnonzero((codes == MISSING) & (found.codes != MISSING) & ~has_gap)).size:
            at = int(unseen[0])
            raise BdtError(
                f"Row {batch.numbers[at]}, column {self._source.names[self._positions[name]]!r}: the model "
                f"never saw the level {found[at]!r}. {suggestion(found[at], spellings)} Correct the row, or "
                "remove it."
            )
        return pd.Categorical.from_codes(codes, pd.Index(np.fromiter(levels, dtype=object), dtype=object))
