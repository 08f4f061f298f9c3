"""Count how many of R's numbers a value holds, in any place and under any label."""

from __future__ import annotations

from array import array
from bisect import bisect_left
from itertools import islice
from math import isnan
from typing import Any, Iterator

_MOST_NUMBERS = 5_000
_DOUBLE_BYTES = 8


def count_hits(portable: Any, intervals: list[tuple[float, float]]) -> int:
    """Count the intervals, each round one of R's numbers, in which a portable value has a number."""
    numbers = sorted(number for number in islice(_numbers_in(portable), _MOST_NUMBERS) if not isnan(number))
    places = ((bisect_left(numbers, low), high) for low, high in intervals)
    return sum(at < len(numbers) and numbers[at] <= high for at, high in places)


def _numbers_in(portable: Any) -> Iterator[float]:
    if isinstance(portable, float):
        yield portable
    elif isinstance(portable, tuple) and portable[0] == "array":
        _, dtype, _, content = portable
        if dtype.endswith(("f8", "c16")):
            yield from array("d", content[: _DOUBLE_BYTES * _MOST_NUMBERS])
    elif isinstance(portable, (list, tuple)):
        for part in portable:
            yield from _numbers_in(part)
