"""Cut a table down to as few rows as still show a divergence.

Samples of a few sizes are tried, from the smallest up. Blocks of rows are then taken out of the first that
shows it, as in delta debugging. Rows that the variation changed are kept longest.
"""

from collections.abc import Iterator, Sequence

from bdt.parity.experiments._variations import Divergence
from bdt.parity.experiments.vary._data import Data, contents_of
from bdt.parity.experiments.vary._runner import VariationRunner, VariedRun

MOST_RUNS_TO_SHRINK = 12  # for each divergence
MOST_RUNS_TO_SHRINK_ALL = 60

_SMALLEST_SAMPLE, _GROWTH = 3, 3

Positions = tuple[int, ...]


class Shrinker:
    """This shrinks the longest table of one set of data. Divergences that it shows share their runs."""

    def __init__(self, runner: VariationRunner, data: Data) -> None:
        self._runner, self._data = runner, data
        self._file = max(data, key=lambda file: len(data[file]))
        self._rows = data[self._file]
        self._outcomes: dict[Positions, VariedRun] = {}

    def smallest(self, divergence: Divergence, runs: int) -> tuple[Data, Divergence]:
        """Return the smallest data that were found within these runs, and the divergence as they show it."""
        self._last_run = self._runner.runs + runs
        kept = self._first_to_show(divergence, list(self._samples())) or tuple(range(len(self._rows)))
        blocks = 2
        while len(kept) > 1 and self._runner.runs < self._last_run:
            if fewer := self._first_to_show(divergence, _without_a_block(kept, blocks)):
                kept, blocks = fewer, max(2, blocks - 1)
            elif blocks >= len(kept):
                break
            else:
                blocks *= 2
        shown = self._outcomes[kept].divergences[divergence.name] if kept in self._outcomes else divergence
        return self._with(kept), shown

    def _samples(self) -> Iterator[Positions]:
        """Yield ever larger samples.

        A third of each is changed rows, and the rest are spread over the table.
        """
        changed = [at for at, row in enumerate(self._rows) if row.is_changed]
        others = [at for at, row in enumerate(self._rows) if not row.is_changed]
        size = _SMALLEST_SAMPLE
        while size < len(self._rows):
            first = _spread(changed, max(size // _SMALLEST_SAMPLE, size - len(others)))
            yield tuple(sorted([*first, *_spread(others, size - len(first))]))
            size *= _GROWTH

    def _first_to_show(self, divergence: Divergence, candidates: Sequence[Positions]) -> Positions | None:
        has_changes = any(row.is_changed for row in self._rows)
        candidates = [
            candidate
            for candidate in candidates
            if not has_changes or any(self._rows[at].is_changed for at in candidate)
        ]
        for start in range(0, len(candidates), self._runner.at_once):
            batch = candidates[start : start + self._runner.at_once]
            new = [rows for rows in batch if rows not in self._outcomes]
            new = new[: max(0, self._last_run - self._runner.runs)]
            datasets = [contents_of(self._with(rows)) for rows in new]
            self._outcomes.update(
                zip(new, self._runner.outcomes(datasets, "Cutting down the rows"), strict=True)
            )
            for rows in batch:
                shown = self._outcomes.get(rows, VariedRun()).divergences.get(divergence.name)
                if shown is not None and shown.symptom == divergence.symptom:
                    return rows
        return None

    def _with(self, positions: Positions) -> Data:
        return {**self._data, self._file: [self._rows[at] for at in positions]}


def _spread(positions: Sequence[int], count: int) -> list[int]:
    count = min(count, len(positions))
    return [positions[at * len(positions) // count] for at in range(count)]


def _without_a_block(kept: Positions, blocks: int) -> list[Positions]:
    """Return the rows without each block in turn.

    A block is every so-many-th row, since neighbouring rows often belong to one group.
    """
    blocks = min(blocks, len(kept))
    return [tuple(row for at, row in enumerate(kept) if at % blocks != block) for block in range(blocks)]
