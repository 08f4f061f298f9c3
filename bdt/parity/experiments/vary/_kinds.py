"""List the ways in which real data vary."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum, auto
from random import Random

from bdt.parity.experiments.vary import _new_rows as rows, _new_values as values
from bdt.parity.experiments.vary._changes import ALL, FEW, MOST, SOME, TableChange
from bdt.parity.experiments.vary._columns import Column
from bdt.parity.experiments.vary._new_values import ColumnChange, in_a_group, in_each_level, in_rows
from bdt.parity.experiments.vary._tables import DataFile

# Past this, more decimals would test only how each side parses numbers.
_MOST_DECIMALS = 5


class Bundle(IntEnum):
    """This is a set of variations that share one run, so they must not hide or undo each other.

    A bundle is named for its first kind. If several show a difference, the earliest is searched first, so
    those that give the simplest findings come first.
    """

    VALUES = auto()
    REVERSALS = auto()
    SIZES = auto()
    EDGES = auto()
    EXTREMES = auto()
    REPEATS = auto()
    LOSSES = auto()
    NEWCOMERS = auto()
    SPELLINGS = auto()
    MIXTURES = auto()
    GROUPS = auto()
    GAPS_IN_NUMBERS = auto()
    GAPS_IN_LABELS = auto()
    GAPS_IN_GROUPS = auto()


@dataclass(frozen=True)
class ColumnKind:
    """This kind gives one variation for each column that it suits."""

    description: str  # with {} for the column's name
    suits: Callable[[Column], bool]
    change: ColumnChange


@dataclass(frozen=True)
class TableKind:
    """This kind gives one variation for each table that it suits."""

    description: str
    suits: Callable[[DataFile], bool]
    change: Callable[[DataFile, Random], TableChange]


def _is_measurement(column: Column) -> bool:
    return column.is_measurement


def _has_three_levels(column: Column) -> bool:
    return column.has_levels and len(column.counts) > 2


def _has_named_levels(column: Column) -> bool:
    """Tell whether a column holds words that people type, and so may spell in several ways."""
    return (
        column.is_text and (column.has_levels or column.is_key) and not (column.is_binary or column.is_time)
    )


def _is_no_lookup(file: DataFile) -> bool:
    return not file.is_a_lookup


KINDS: dict[Bundle, list[ColumnKind | TableKind]] = {
    Bundle.VALUES: [
        ColumnKind("other values in {}", _is_measurement, in_rows(ALL, values.jittered)),
        ColumnKind("later dates in {}", lambda c: c.is_date, in_rows(ALL, values.later_date)),
        ColumnKind("later years in {}", lambda c: c.holds_years, in_rows(ALL, values.later_year)),
        TableKind("another order of rows", lambda file: True, rows.shuffled_rows),
    ],
    Bundle.REVERSALS: [
        ColumnKind(
            "the levels of {} exchanged",
            lambda c: c.has_levels and c.is_text_or_numeric,
            values.reversed_values,
        ),
        ColumnKind("higher values in {}", _is_measurement, in_rows(ALL, values.shifted_by(1))),
        TableKind("a twin for each group", _is_no_lookup, rows.twin_groups),
    ],
    Bundle.SIZES: [
        ColumnKind("much smaller values in {}", lambda c: c.could_be_zero, in_rows(ALL, values.a_tenth)),
        ColumnKind("mostly the lowest value in {}", lambda c: c.is_rating, in_rows(MOST, values.lowest)),
        TableKind("far fewer rows", _is_no_lookup, rows.far_fewer_rows),
    ],
    Bundle.EDGES: [
        ColumnKind("ties in {}", _is_measurement, values.ties),
        ColumnKind(
            "values in {} that the scripts name",
            lambda c: bool(values.thresholds_of(c)),
            values.at_thresholds,
        ),
        ColumnKind("zeros in {}", lambda c: c.could_be_zero, in_rows(FEW, values.zero)),
        TableKind("an empty combination of levels", _is_no_lookup, rows.empty_cells),
    ],
    Bundle.EXTREMES: [
        ColumnKind(
            "more decimals in {}",
            lambda c: c.is_measurement and 0 < c.decimals <= _MOST_DECIMALS,
            in_rows(SOME, values.with_two_more_decimals),
        ),
        ColumnKind("values in {} beyond its range", _is_measurement, values.beyond_the_range),
        ColumnKind("negative values in {}", lambda c: c.could_be_negative, in_rows(FEW, values.negated)),
        ColumnKind(
            "earlier dates in {}", lambda c: c.is_date and not c.is_key, in_rows(SOME, values.earlier_date)
        ),
        ColumnKind("a level of {} with one row", _has_three_levels, rows.level_with_one_row),
    ],
    Bundle.REPEATS: [
        ColumnKind("only three values in {}", _is_measurement, in_rows(ALL, values.nearest_quartile)),
        TableKind("repeated rows", _is_no_lookup, rows.repeated_rows),
        ColumnKind(
            "a key in {} with two matches", lambda c: c.is_key and c.is_unique, rows.key_with_two_matches
        ),
        ColumnKind(
            "an identifier in {} that stands twice",
            lambda c: c.identifies_rows and not c.is_key,
            rows.key_with_two_matches,
        ),
        ColumnKind("other labels in {}", lambda c: c.has_levels, in_rows(SOME, values.value_of_another_row)),
    ],
    Bundle.LOSSES: [
        ColumnKind("lower values in {}", _is_measurement, in_rows(ALL, values.shifted_by(-1))),
        TableKind("fewer rows", _is_no_lookup, rows.fewer_rows),
        ColumnKind("a lost level of {}", _has_three_levels, rows.lost_level),
    ],
    Bundle.NEWCOMERS: [
        ColumnKind(
            "a new level in {}",
            lambda c: c.has_levels and c.can_gain_a_value and not (c.is_binary or c.is_key),
            in_rows(SOME, values.new_level),
        ),
        ColumnKind(
            "a key in {} with no match", lambda c: c.is_key and bool(c.counts), rows.key_with_no_match
        ),
        TableKind("rows for further years", lambda file: True, rows.further_years),
    ],
    Bundle.SPELLINGS: [
        ColumnKind("labels in {} in another case", _has_named_levels, in_each_level(values.in_another_case)),
        ColumnKind(
            "labels in {} with a space after them", _has_named_levels, in_each_level(values.with_a_space)
        ),
        # Reversing two columns would keep their correlation, so only every other one is reversed.
        ColumnKind(
            "the values of {} reversed",
            lambda c: c.is_outcome and c.is_numeric and c.position % 2 == 1,
            values.reversed_values,
        ),
    ],
    Bundle.MIXTURES: [
        ColumnKind(
            "the values of {} shuffled",
            lambda c: c.is_outcome or (c.is_time and not c.is_key),
            values.shuffled_values,
        ),
        TableKind("more rows", _is_no_lookup, rows.more_rows),
    ],
    Bundle.GROUPS: [
        ColumnKind(
            "a group with much higher values in {}", _is_measurement, in_a_group(values.shifted_by(3))
        ),
        ColumnKind(
            "a group with only the highest value in {}", lambda c: c.is_rating, in_a_group(values.highest)
        ),
        ColumnKind(
            "a group with only the lowest value in {}", lambda c: c.is_outcome, in_a_group(values.lowest)
        ),
        TableKind("groups of the sizes that the scripts name", _is_no_lookup, rows.groups_of_named_sizes),
    ],
    Bundle.GAPS_IN_NUMBERS: [ColumnKind("gaps in {}", _is_measurement, values.gaps)],
    Bundle.GAPS_IN_LABELS: [
        ColumnKind("gaps in {}", lambda c: bool(c.counts) and not c.is_measurement, values.gaps),
    ],
    Bundle.GAPS_IN_GROUPS: [
        TableKind("a group with no measurements", _is_no_lookup, values.unmeasured_group)
    ],
}
