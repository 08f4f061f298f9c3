"""These variations put new values in a table's cells. `_kinds` names each, and says what it suits."""

import re
from collections.abc import Callable
from datetime import date, timedelta
from random import Random
from typing import Any, TypeAlias

from bdt.files import Gap
from bdt.parity.experiments.vary._changes import FEW, MANY, SOME, TableChange, a_group, some_of, with_values
from bdt.parity.experiments.vary._columns import YEAR_IN_TEXT, Column
from bdt.parity.experiments.vary._tables import DataFile

ColumnChange: TypeAlias = Callable[[Column, DataFile, Random], TableChange]
NewValue: TypeAlias = Callable[[Any, Column, Random], Any]  # from the old one

_JITTER = 0.15  # relative to the old value
_GAPS_IN_A_RUN = 4
_LEAST_ROWS_FOR_A_RUN = 40
_MOST_THRESHOLDS = 12
# Shifted dates fall on other weekdays, and in another season and year.
_TIME_SHIFT = timedelta(days=556)


def in_rows(share: float, new_value: NewValue) -> ColumnChange:
    """Return a change of a column that gives this share of its rows new values."""

    def change(column: Column, file: DataFile, random: Random) -> TableChange:
        rows = some_of(column.filled_rows, share, random)
        return with_values(column, {row: new_value(column.values[row], column, random) for row in rows})

    return change


def in_a_group(new_value: NewValue) -> ColumnChange:
    """Return a change of a column that gives new values to all the rows of a group."""

    def change(column: Column, file: DataFile, random: Random) -> TableChange:
        rows = [row for row in a_group(file, random) if column.values[row] in column.counts]
        return with_values(column, {row: new_value(column.values[row], column, random) for row in rows})

    return change


def in_each_level(new_value: NewValue) -> ColumnChange:
    """Return a change of a row of each level, since a script may look after some labels and not others."""

    def change(column: Column, file: DataFile, random: Random) -> TableChange:
        shuffled = random.sample(column.filled_rows, len(column.filled_rows))
        one_of_each = list({column.values[row]: row for row in shuffled}.values())
        rows = [*one_of_each[: round(MANY * len(shuffled))], *some_of(shuffled, FEW, random)]
        return with_values(column, {row: new_value(column.values[row], column, random) for row in rows})

    return change


# ---- one new value, from the old one ----


def jittered(value: float, column: Column, random: Random) -> float:
    """Move a number by a part of its own size and of the column's range, and keep it within that range."""
    low, high = column.range
    moved = value + random.uniform(-_JITTER, _JITTER) * min(abs(value), (high - low) or abs(value))
    return column.rounded(min(max(moved, low), high) if high > low else moved)


def shifted_by(deviations: float) -> NewValue:
    """Move a number by so many standard deviations. In a column with no negatives, it is at most halved."""

    def new_value(value: float, column: Column, random: Random) -> float:
        moved = value + deviations * column.standard_deviation
        return column.rounded(moved if column.range[0] < 0 else max(moved, value / 2))

    return new_value


def a_tenth(value: float, column: Column, random: Random) -> float:
    return column.rounded(value / 10)


def with_two_more_decimals(value: float, column: Column, random: Random) -> float:
    decimals = column.decimals + 2
    return round(value + random.randint(1, 49) / 10.0**decimals, decimals)


def nearest_quartile(value: float, column: Column, random: Random) -> float:
    """Round a number to one of only three values, so that sums and means tie too."""
    return min(column.quartiles, key=lambda quartile: abs(quartile - value))


def negated(value: float, column: Column, random: Random) -> float:
    return -abs(value)


def zero(value: float, column: Column, random: Random) -> float:
    return 0


def lowest(value: Any, column: Column, random: Random) -> Any:
    """Return zero if the column could hold it, or else its least value, such as "no"."""
    return 0 if column.could_be_zero else column.range[0]


def highest(value: Any, column: Column, random: Random) -> Any:
    return column.range[1]


def value_of_another_row(value: Any, column: Column, random: Random) -> Any:
    return column.values[random.choice(column.filled_rows)]


def new_level(value: Any, column: Column, random: Random) -> Any:
    return column.new_value


def in_another_case(label: str, column: Column, random: Random) -> str:
    return label.lower() if label.isupper() else label.upper()


def with_a_space(label: str, column: Column, random: Random) -> str:
    return label + " "


def later_date(value: date, column: Column, random: Random) -> date:
    return value + _TIME_SHIFT


def earlier_date(value: date, column: Column, random: Random) -> Any:
    return column.range[0] - _TIME_SHIFT * random.random()


def later_year(value: int | str, column: Column, random: Random) -> Any:
    """Move a year on. In a text it moves by four, so that 29 February stays a date."""
    return years_later(value, 4 if isinstance(value, str) else 1)


def years_later(time: date | int | str, years: int) -> Any:
    if isinstance(time, str):
        return re.sub(YEAR_IN_TEXT, lambda year: str(int(year[0]) + years), time)
    return time.replace(year=time.year + years) if isinstance(time, date) else time + years


# ---- changes that choose their own rows ----


def shuffled_values(column: Column, file: DataFile, random: Random) -> TableChange:
    """Break the column's relation to all the others, so that effects vanish and odd combinations arise."""
    values = random.sample([column.values[row] for row in column.filled_rows], len(column.filled_rows))
    return with_values(column, dict(zip(column.filled_rows, values, strict=True)))


def reversed_values(column: Column, file: DataFile, random: Random) -> TableChange:
    """Exchange the lowest value with the highest, and so on, so that the column's effects change sign."""
    levels = sorted(column.counts)
    opposite = dict(zip(levels, reversed(levels), strict=True))
    return with_values(column, {row: opposite[column.values[row]] for row in column.filled_rows})


def thresholds_of(column: Column) -> list[Any]:
    """Return the scripts' own numbers or dates that the column could hold."""
    if column.is_date and type(column.range[0]) is date:
        return [literal for literal in column.literals if isinstance(literal, date)][:_MOST_THRESHOLDS]
    if not column.is_measurement:
        return []
    low, high = column.range
    reach = (high - low) / 2
    numbers = [literal for literal in column.literals if isinstance(literal, float)]
    near = [number for number in numbers if low - reach <= number <= high + reach]
    possible = [
        number for number in near if column.rounded(number) == number and (number > 0 or low <= number)
    ]
    return list(map(column.rounded, possible[:_MOST_THRESHOLDS]))


def at_thresholds(column: Column, file: DataFile, random: Random) -> TableChange:
    thresholds = thresholds_of(column)
    share = len(thresholds) * max(FEW, 2 / len(column.values))
    rows = some_of(column.filled_rows, min(share, MANY), random)
    return with_values(column, {row: thresholds[at % len(thresholds)] for at, row in enumerate(rows)})


def ties(column: Column, file: DataFile, random: Random) -> TableChange:
    """Tie the largest and the smallest, which a script may pick out, and some neighbours."""
    rows = some_of(column.filled_rows, SOME, random)
    neighbours = (column.values[row - 1] for row in rows[2:])
    tied = zip(rows, [*column.range[::-1], *neighbours], strict=False)
    return with_values(column, {row: value for row, value in tied if not isinstance(value, Gap)})


def beyond_the_range(column: Column, file: DataFile, random: Random) -> TableChange:
    """Make outliers at both ends. Positive numbers stay positive, and proportions stay proportions."""
    low, high = column.range
    below = low - (high - low) / 2 if low < 0 else max(low - (high - low) / 2, low / 4)
    above = min(high + (high - low), 1) if 0 <= low <= high <= 1 else high + (high - low)
    rows = some_of(column.filled_rows, FEW, random)
    return with_values(
        column, {row: column.rounded(below if at % 2 else above) for at, row in enumerate(rows)}
    )


def gaps(column: Column, file: DataFile, random: Random) -> TableChange:
    """Leave gaps here and there, and in a long table also in a run of rows."""
    rows, size = some_of(column.filled_rows, FEW, random), len(column.values)
    run = range(rows[0], min(rows[0] + _GAPS_IN_A_RUN, size)) if size > _LEAST_ROWS_FOR_A_RUN else ()
    return with_values(column, dict.fromkeys([*rows, *run], column.gap))


def unmeasured_group(file: DataFile, random: Random) -> TableChange:
    rows, columns = a_group(file, random), [column for column in file.columns if column.is_outcome]
    return TableChange({(row, column.position): column.gap for row in rows for column in columns})
