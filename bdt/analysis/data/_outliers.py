"""Find the cells that lie too far out to be measurements, as when 1.4 is typed as 100."""

from dataclasses import dataclass

import numpy as np

from bdt._data import Floats, Sample

_MOST_IN_A_COLUMN = 3
_TAIL = 20
# An outlier lies this many times as far from its class as any honest value does.
_LEAST_RATIO = 5
_CHANCE = 0.003  # that a tail as long as the column's own has such a value, over all the columns


@dataclass(frozen=True)
class Outlier:
    position: int
    column: str
    value: float
    usual: float  # its class's median


def outliers_in(sample: Sample) -> list[Outlier]:
    """Return the few values of each column that lie far beyond all its others.

    A skewed column has far values too, but each is not much beyond the next. So the gap to the next value, in
    logs, is held against the gaps further in, as in Hill's (1975) estimator.
    """
    kept, p = _MOST_IN_A_COLUMN + _TAIL + 1, sample.table.width
    sizes, places, medians = [], [], []
    for rows in sample.members.values():
        block = sample.table.rows(rows).T.copy()
        medians.append(median := np.median(block, axis=1))
        block = np.abs(block - median[:, None])
        farthest = np.argpartition(block, -min(kept, len(rows)), axis=1)[:, -kept:]
        sizes.append(np.take_along_axis(block, farthest, axis=1))
        places.append(rows[farthest])
    order = np.argsort(-np.hstack(sizes), axis=1)[:, : min(kept, max(8, sample.table.height // 3))]
    ranked, positions = (np.take_along_axis(np.hstack(blocks), order, axis=1) for blocks in (sizes, places))
    outliers, names = [], sample.predictors.names or range(p)
    for column in np.flatnonzero(
        (ranked[:, :-1] > _LEAST_RATIO * ranked[:, 1:])[:, :_MOST_IN_A_COLUMN].any(axis=1)
    ):
        for row in positions[column, : _count_beyond_the_tail(ranked[column], _CHANCE / p)].tolist():
            value = sample.table.rows(slice(row, row + 1))[0, column]
            outliers.append(Outlier(row, str(names[column]), value, medians[sample.codes[row]][column]))
    return outliers


def _count_beyond_the_tail(ranked: Floats, chance: float) -> int:
    """Count the outliers among distances in falling order.

    They are those before a gap that is too wide for a tail that follows a power law.
    """
    gaps = -np.diff(np.log(ranked[ranked > 0]))
    # In a power-law tail, these are independent and exponential.
    scaled = gaps * np.arange(1, len(gaps) + 1)
    for at in reversed(range(min(_MOST_IN_A_COLUMN, len(gaps) - 4))):
        rest = scaled[at + 1 :]
        if gaps[at] > np.log(_LEAST_RATIO) and (rest.sum() / (rest.sum() + scaled[at])) ** len(rest) < chance:
            return at + 1
    return 0
