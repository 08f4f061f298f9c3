"""Judge rows with gaps on the values that they have (Duda, Hart and Stork, section 2.10)."""

from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np

from bdt._data import Floats, Integers, Table, checks, row_blocks

Missing: TypeAlias = Literal["marginalize"] | None


def checked_missing(missing: object) -> bool:
    """Tell whether to marginalize."""
    return missing is not None and bool(checks.one_of(missing, "missing", ["marginalize"]))


class GapScores:
    """These are the log scores of a table's rows that have gaps. A row with no value at all gets NaN.

    `scorer_on` gives the log scores of the marginal model on some columns. It is called once a pattern.
    """

    def __init__(
        self, table: Table, classes: int, scorer_on: Callable[[Integers], Callable[[Floats], Floats]]
    ) -> None:
        rows, patterns = [np.empty(0, np.intp)], [np.empty((0, -(-table.width // 8)), np.uint8)]
        for block in row_blocks(table.height, table.width):
            is_present = ~np.isnan(table.rows(block))
            incomplete = np.flatnonzero(~is_present.all(axis=1))
            rows.append(block.start + incomplete)
            patterns.append(np.packbits(is_present[incomplete], axis=1))
        self._rows = np.concatenate(rows)
        self._scores = np.full((classes, len(self._rows)), np.nan)
        distinct, which, counts = np.unique(
            np.concatenate(patterns), axis=0, return_inverse=True, return_counts=True
        )
        sharing = np.split(np.argsort(which.ravel(), kind="stable"), np.cumsum(counts))
        for pattern, places in zip(distinct, sharing, strict=False):
            if len(columns := np.flatnonzero(np.unpackbits(pattern))):
                log_scores = scorer_on(columns)
                for part in (places[block] for block in row_blocks(len(places), table.width)):
                    self._scores[:, part] = log_scores(table.rows(self._rows[part])[:, columns])

    def put_into(self, scores: Floats, block: slice) -> Floats:
        """Overwrite the scores of a block's incomplete rows."""
        own = slice(*np.searchsorted(self._rows, [block.start, block.stop]))
        scores[:, self._rows[own] - block.start] = self._scores[:, own]
        return scores
