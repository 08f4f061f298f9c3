"""Make the variations that suit some tables, and share them out among the runs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, count, islice
from random import Random

from bdt.parity.experiments.vary._changes import TableChange
from bdt.parity.experiments.vary._data import Variation
from bdt.parity.experiments.vary._kinds import KINDS, Bundle, TableKind
from bdt.parity.experiments.vary._tables import DataFile

# The variations of one run leave at least this share of a table's rows.
_LEAST_SHARE_LEFT = 0.25


def bundles_for(files: Sequence[DataFile], runs: int) -> list[list[Variation]]:
    """Return the variations for each run.

    With too few runs, bundles are merged. With runs to spare, the kinds come round again on other rows.
    A variation that another would undo waits for the next run, and is left out if there is none.
    """
    first = list(_round(files, 0))
    if runs <= len(first):
        offered = [list(chain(*first[run::runs])) for run in range(runs)]
    else:
        later = chain.from_iterable(_round(files, turn) for turn in count(1))
        offered = [*first, *islice(later, runs - len(first))] if first else []
    bundles, waiting = [], list[Variation]()
    for variations in offered:
        candidates = [*variations, *waiting]
        chosen = {variation for file in files for variation in _compatible(candidates, file)}
        bundles.append([variation for variation in candidates if variation in chosen])
        waiting = [variation for variation in candidates if variation not in chosen]
    return [bundle for bundle in bundles if bundle]


def _round(files: Sequence[DataFile], turn: int) -> Iterator[list[Variation]]:
    for bundle in Bundle:
        if bundle is Bundle.REVERSALS and turn > 0:  # these touch every row, so they would be the same again
            continue
        if variations := [variation for file in files for variation in _variations(file, bundle, turn)]:
            yield variations


def _variations(file: DataFile, bundle: Bundle, turn: int) -> Iterator[Variation]:
    """Make a bundle's variations. Each has its own seed, so no other table, column or kind changes it."""
    for kind in KINDS[bundle]:
        seed = f"{turn} {kind.description} {file.name}"
        if isinstance(kind, TableKind):
            if kind.suits(file) and (change := _effective(kind.change(file, Random(seed)), file)):
                yield Variation(kind.description, file, None, change)
            continue
        for column in filter(kind.suits, file.columns):
            if change := _effective(kind.change(column, file, Random(f"{seed} {column.name}")), file):
                yield Variation(kind.description.format(repr(column.name)), file, column, change)


def _effective(change: TableChange, file: DataFile) -> TableChange | None:
    """Return a change without the cells that it leaves as they were, or None if nothing is left of it."""
    rows = file.table.rows
    cells = {(row, column): new for (row, column), new in change.cells.items() if new != rows[row][column]}
    is_reordered = list(change.order) != sorted(change.order)
    return replace(change, cells=cells) if cells or change.dropped or change.added or is_reordered else None


def _compatible(candidates: Sequence[Variation], file: DataFile) -> Iterator[Variation]:
    """Choose variations of a table that can share a run.

    Each must keep most of its cells from the others, and some of its rows. Otherwise a run that agrees would
    clear a variation that was never in its data.
    """
    taken, dropped, changed_rows = set[tuple[int, int]](), set[int](), list[set[int]]()
    own = [variation for variation in candidates if variation.file is file]
    for variation in sorted(own, key=lambda variation: variation.change.precedence):
        change = variation.change
        free, all_dropped = change.cells.keys() - taken, dropped.union(change.dropped)
        if len(free) < len(change.cells) / 2 or len(all_dropped) > (1 - _LEAST_SHARE_LEFT) * len(file.rows):
            continue
        if any(rows <= all_dropped for rows in changed_rows):
            continue
        taken |= free
        dropped = all_dropped
        changed_rows += [{row for row, _ in free}] if free else []
        yield variation
