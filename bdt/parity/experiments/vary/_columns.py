"""Tell what each column of a table holds, and so which variations would be data of the same kind."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from math import isfinite
from statistics import pstdev
from typing import Any

from bdt.files import Gap

# A column of whole numbers with no more values than this holds codes, such as the points of a scale.
_MOST_CODES = 12
_MOST_LEVELS = 60
_MOST_DECIMALS = 8
# Whole numbers that go beyond this are taken for amounts, and not for counts.
_MOST_COUNTED = 1_000
_YEARS, _YEARS_OF_DATES = range(1900, 2100), range(1700, 2200)
_YES_OR_NO = [{"yes", "no"}, {"y", "n"}, {"true", "false"}]
_NAME_OF_AN_ID = re.compile(r"(?i)(^|[\W_])(id|no|nr|code|key|year|month|week|day|period)$")
_TIME = re.compile(r"\d+[-/.:]\d+([-/.: T]\d+)*\w?|\d{4}[- ]?[QWM]\d+")
YEAR_IN_TEXT = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)")


@dataclass(frozen=True, eq=False)
class Column:
    """This is a column of a user's table. Its properties guess, from its values, what part it plays."""

    name: str
    position: int
    values: Sequence[Any]
    gap: Gap
    is_key: bool  # another table has a column of this name
    literals: Sequence[Any]  # the numbers and dates that the scripts may compare it with

    @cached_property
    def counts(self) -> Counter[Any]:
        return Counter(self.values[row] for row in self.filled_rows)

    @cached_property
    def filled_rows(self) -> list[int]:
        """These rows have a value to vary. An infinity stands for no value, and so does 9999-12-31."""
        return [row for row, value in enumerate(self.values) if _is_ordinary(value)]

    def rows_with(self, value: Any) -> list[int]:
        return [row for row, own in enumerate(self.values) if own == value]

    @cached_property
    def range(self) -> tuple[Any, Any]:
        return min(self.counts), max(self.counts)

    @cached_property
    def standard_deviation(self) -> float:
        return float(pstdev(self.counts.elements()))

    @cached_property
    def quartiles(self) -> list[float]:
        """These are the three of its own values that stand at its quartiles."""
        ordered = sorted(self.counts.elements())
        return [ordered[quarter * len(ordered) // 4] for quarter in (1, 2, 3)]

    @cached_property
    def is_numeric(self) -> bool:
        return bool(self.counts) and all(type(value) in (int, float) for value in self.counts)

    @cached_property
    def is_text(self) -> bool:
        return bool(self.counts) and all(isinstance(value, str) for value in self.counts)

    @cached_property
    def is_date(self) -> bool:
        return bool(self.counts) and all(isinstance(value, date) for value in self.counts)

    @property
    def is_text_or_numeric(self) -> bool:
        return self.is_text or self.is_numeric

    @cached_property
    def is_time(self) -> bool:
        """Tell whether it holds dates, times or periods, in any spelling."""
        return self.is_date or (self.is_text and all(map(_TIME.fullmatch, self.counts)))

    @property
    def holds_years(self) -> bool:
        """Tell whether each value is a year, or a text such as "2023-04" that has one."""
        if self.is_text:
            return self.is_time and all(map(YEAR_IN_TEXT.search, self.counts))
        return self.is_numeric and not self.is_measurement and all(value in _YEARS for value in self.counts)

    @property
    def is_unique(self) -> bool:
        return len(self.counts) == len(self.filled_rows)

    @property
    def identifies_rows(self) -> bool:
        return self.is_key or (self.is_unique and not self.is_measurement)

    @cached_property
    def decimals(self) -> int:
        places = range(_MOST_DECIMALS)
        return next((n for n in places if all(round(v, n) == v for v in self.counts)), _MOST_DECIMALS)

    @cached_property
    def is_outcome(self) -> bool:
        """Tell whether it holds outcomes or measurements, and names no subject, time or treatment."""
        if self.is_key or not (self.is_numeric or self.is_yes_or_no):
            return False
        is_balanced = len(set(self.counts.values())) == 1
        is_a_design = is_balanced and not self.is_unique and len(self.counts) > 1
        if self.is_yes_or_no or self.decimals:
            return not is_a_design
        low, high = self.range
        is_a_numbering = is_balanced and len(self.counts) == high - low + 1
        return not (is_a_design or is_a_numbering or _NAME_OF_AN_ID.search(self.name))

    @cached_property
    def is_rating(self) -> bool:
        """Tell whether it was observed on a scale of a few points, such as 1 to 5, or yes and no."""
        if not self.is_outcome or self.is_yes_or_no:
            return self.is_outcome
        return not self.decimals and len(self.counts) <= min(_MOST_CODES, len(self.values) / 2)

    @property
    def is_measurement(self) -> bool:
        return self.is_outcome and not self.is_rating

    @property
    def is_factor(self) -> bool:
        """Tell whether it names the subject, period or treatment that several rows share."""
        return len(self.counts) > 1 and not (self.is_unique or self.is_outcome)

    @cached_property
    def has_levels(self) -> bool:
        """Tell whether it sorts the rows into a few classes, as a factor or as a rating."""
        return 1 < len(self.counts) <= _MOST_LEVELS and not (
            self.is_unique or self.is_measurement or self.is_time
        )

    @cached_property
    def is_yes_or_no(self) -> bool:
        return self.is_text and {value.lower() for value in self.counts} in _YES_OR_NO

    @cached_property
    def is_binary(self) -> bool:
        """Tell whether it can only be true or false."""
        return {str(value).lower() for value in self.counts} <= {"0", "1", "0.0", "1.0", "true", "false"}

    @property
    def could_be_zero(self) -> bool:
        """Tell whether zero lies no further below its values than they are spread."""
        return self.is_measurement and 2 * self.range[0] <= self.range[1]

    @property
    def could_be_negative(self) -> bool:
        """Tell whether it comes near zero, and holds no counts."""
        return self.could_be_zero and (
            self.decimals > 0 or self.range[0] < 0 or self.range[1] > _MOST_COUNTED
        )

    def rounded(self, number: float) -> float:
        """Return a number with as many decimals as the column's own, if it has a set number of them."""
        if self.decimals == _MOST_DECIMALS:
            return number
        return round(number, self.decimals) if self.decimals else round(number)

    @property
    def can_gain_a_value(self) -> bool:
        return self.is_numeric or (self.is_text and not self.is_time)

    @cached_property
    def new_value(self) -> Any:
        """This is a level or a key that it lacks. A text is in the others' case, and sorts early."""
        if not self.is_text:
            return self.range[1] + 1
        letters = "".join(self.counts)
        word = "added" if letters.islower() else "ADDED" if letters.isupper() else "Added"
        return word + "x" * (word in self.counts)


def year_of(time: date | int | str) -> int:
    """Return the year of a value, in a column that `is_date` or `holds_years`."""
    if isinstance(time, str):
        return int(next(YEAR_IN_TEXT.finditer(time))[0])
    return time.year if isinstance(time, date) else int(time)


def _is_ordinary(value: Any) -> bool:
    if isinstance(value, date):
        return value.year in _YEARS_OF_DATES
    return not isinstance(value, Gap) and (not isinstance(value, float) or isfinite(value))
