"""These variations add, drop or move a table's rows. `_kinds` names each, and says what it suits."""

import re
from itertools import cycle, islice
from random import Random
from typing import Any

from bdt.parity.experiments.vary._changes import (
    FEW,
    MANY,
    MOST,
    SOME,
    RowCopy,
    TableChange,
    some_of,
    with_values,
)
from bdt.parity.experiments.vary._columns import Column, year_of
from bdt.parity.experiments.vary._new_values import jittered, years_later
from bdt.parity.experiments.vary._tables import DataFile

# Fewer levels than this are a study's arms or the like. More are things that a script may rank.
_LEAST_LEVELS_TO_RANK = 5
_MOST_FURTHER_YEARS = 10
_NOT_IN_EVERY_YEAR = re.compile(r"(?<!\d)(0?2\W29|29\W0?2|W53)(?!\d)")


def shuffled_rows(file: DataFile, random: Random) -> TableChange:
    return TableChange(order=random.sample(file.rows, len(file.rows)))


def repeated_rows(file: DataFile, random: Random) -> TableChange:
    return TableChange(added=[RowCopy(row, {}) for row in some_of(file.rows, SOME, random)])


def more_rows(file: DataFile, random: Random) -> TableChange:
    """Add rows like most of the old ones, with other measurements and identifiers of their own."""
    rows = some_of(file.rows, MOST, random)
    return TableChange(added=[RowCopy(row, _new_observation(file, row, random, number=row)) for row in rows])


def further_years(file: DataFile, random: Random) -> TableChange:
    """Let the table go on for as many years again as it covers, with rows like the old ones."""
    times = [column for column in file.columns if column.is_date or column.holds_years]
    # A lookup table grows only if it is looked up by time.
    if not times or (file.is_a_lookup and not any(column.is_key for column in times)):
        return TableChange()
    years = {row: year_of(times[0].values[row]) for row in times[0].filled_rows}
    first, last = min(years.values()), max(years.values())
    span, added = min(last - first + 1, _MOST_FURTHER_YEARS), []
    for row, year in years.items():
        if year + span > last and (later := _later_times(row, times, span)):
            added.append(RowCopy(row, _new_observation(file, row, random, number=row) | later))
    return TableChange(added=added)


def _later_times(row: int, times: list[Column], years: int) -> dict[int, Any]:
    """Return a row's times, so many years later.

    Return none if it has a day or a week that most years lack.
    """
    old = {column.position: column.values[row] for column in times if column.values[row] in column.counts}
    if any(_NOT_IN_EVERY_YEAR.search(str(value)) for value in old.values()):
        return {}
    return {position: years_later(value, years) for position, value in old.items()}


def _new_observation(file: DataFile, row: int, random: Random, number: int) -> dict[int, Any]:
    """Return other measurements for the copy of a row, and identifiers that end in this `number`."""
    measured = {
        column.position: jittered(column.values[row], column, random)
        for column in file.columns
        if column.is_measurement and column.values[row] in column.counts
    }
    return measured | _new_identifiers(file, number)


def twin_groups(file: DataFile, random: Random) -> TableChange:
    """Copy each level of the finest factor under a new label, so that each one's sum or mean has a tie."""
    column = _finest_factor(file)
    if column is None or len(column.counts) < _LEAST_LEVELS_TO_RANK:
        return TableChange()
    labels = {level: f"{level}{'x' if level.islower() else 'X'}" for level in column.counts}
    added = [
        RowCopy(row, _new_identifiers(file, row) | {column.position: labels[column.values[row]]})
        for row in column.filled_rows
    ]
    return TableChange(added=added)


def groups_of_named_sizes(file: DataFile, random: Random) -> TableChange:
    """Give levels of the finest factor just as many rows as the scripts name, as in "at least 15 answers"."""
    column = _finest_factor(file)
    if column is None:
        return TableChange()
    counts, dropped, added = dict(column.counts), list[int](), list[RowCopy]()
    numbers = [literal for literal in column.literals if isinstance(literal, float) and literal.is_integer()]
    sizes = sorted((int(number) for number in numbers if 1 < number <= max(counts.values())), reverse=True)
    for size in sizes[: len(counts) - 1]:
        level = min(counts, key=lambda level: abs(counts[level] - size))
        del counts[level]
        rows = column.rows_with(level)
        dropped += rows[size:]
        for row in islice(cycle(rows), max(0, size - len(rows))):
            added.append(RowCopy(row, _new_observation(file, row, random, number=len(added))))
    return TableChange(dropped=dropped, added=added)


def _finest_factor(file: DataFile) -> Column | None:
    """Return the column of labels with the most levels, other than keys and times."""
    factors = [column for column in file.columns if column.is_factor and column.is_text]
    names = [column for column in factors if not (column.is_key or column.is_time)]
    return max(names, key=lambda column: len(column.counts), default=None)


def _new_identifiers(file: DataFile, number: int) -> dict[int, Any]:
    """Return what makes the copy of a row another subject. Keys stay, so that they keep their matches."""
    return {
        column.position: column.new_value + (str(number) if column.is_text else number)
        for column in file.columns
        if column.identifies_rows and column.can_gain_a_value and not column.is_key
    }


def key_with_no_match(column: Column, file: DataFile, random: Random) -> TableChange:
    """Give a row a new key, or drop a date's rows, which leaves that date alone in the other table."""
    row = random.choice(column.filled_rows)
    if column.can_gain_a_value:
        return with_values(column, {row: column.new_value})
    return TableChange(dropped=column.rows_with(column.values[row]))


def key_with_two_matches(column: Column, file: DataFile, random: Random) -> TableChange:
    """Add rows that have one row's key, and the values of the row above it."""
    rows = some_of(column.filled_rows, FEW, random)
    return TableChange(added=[RowCopy(row - 1, {column.position: column.values[row]}) for row in rows])


def fewer_rows(file: DataFile, random: Random) -> TableChange:
    return TableChange(dropped=some_of(file.rows, MANY, random))


def far_fewer_rows(file: DataFile, random: Random) -> TableChange:
    return TableChange(dropped=some_of(file.rows, MOST, random))


def lost_level(column: Column, file: DataFile, random: Random) -> TableChange:
    """Drop the first level, which is a model's baseline, as often as all the others together."""
    first, *others = sorted(column.counts, key=str)
    return TableChange(dropped=column.rows_with(random.choice([first, random.choice(others)])))


def level_with_one_row(column: Column, file: DataFile, random: Random) -> TableChange:
    rarest = min(column.counts, key=column.counts.__getitem__)
    return TableChange(dropped=column.rows_with(rarest)[1:])


def empty_cells(file: DataFile, random: Random) -> TableChange:
    """Drop the rows that share two of a random row's levels, so that tables of two factors have a hole."""
    row, factors = random.choice(file.rows), [column for column in file.columns if column.is_factor]
    levels = [set(column.rows_with(column.values[row])) for column in factors]
    cells = [rows & others for at, rows in enumerate(levels) for others in levels[:at]]
    dropped = set[int]()
    for cell in sorted(cells, key=len):
        if cell not in levels and len(dropped | cell) <= MANY * len(file.rows):
            dropped |= cell
    return TableChange(dropped=sorted(dropped))
