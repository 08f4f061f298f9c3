"""Centre and scale other tables by one table's columns. R: ``caret::preProcess``."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bdt._data import Floats, Table


@dataclass(frozen=True, eq=False)
class Scaling:
    centre: Floats
    spreads: Floats

    @classmethod
    def of(cls, table: Table, centres: bool = True, scales: bool = True) -> Self:
        """Measure a table's columns. As in caret, a constant column is not scaled."""
        values = table.rows(slice(None))
        spreads = np.nanstd(values, axis=0, ddof=1)
        return cls(np.nanmean(values, axis=0) * centres, np.where((spreads > 0) & scales, spreads, 1))

    def of_points(self, points: Floats) -> Floats:
        return np.asarray((points - self.centre) / self.spreads)

    def applied(self, table: Table) -> Table:
        return Table(self.of_points(table.rows(slice(None))), table.index)
