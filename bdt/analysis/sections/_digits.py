"""Find how many digits printed coefficients need, for a reader to get the model's own classes from them."""

from collections.abc import Callable

import numpy as np

from bdt._data import Floats, Integers, Table, row_blocks

USUAL_DIGITS = 7  # as R prints

_FEWEST, _ALL = 4, 17
_MOST_VALUES = 2_000_000


def digits_to_print(
    table: Table, classify: Callable[[Floats, Callable[[Floats], Floats]], Integers], work: int
) -> int:
    """Return the fewest digits at which rounding the coefficients changes no row's class.

    `classify` takes rows, and a function that rounds its coefficients. `work` is their number. A large file
    is checked on evenly spaced rows, and gets one digit more for each tenfold that is skipped.
    """
    step = 1 + table.height * work // (10 * _MOST_VALUES)
    rows, digits = np.arange(0, table.height, step), _FEWEST
    for points in (table.rows(rows[block]) for block in row_blocks(len(rows), work)):
        exact = classify(points, lambda values: values)
        while digits < _ALL and not np.array_equal(classify(points, _rounding(digits)), exact):
            digits += 1
    # A spare one, since more digits can also do worse by luck on the rows already passed.
    return min(_ALL, digits + 1 + int(np.ceil(np.log10(step))))


def _rounding(digits: int) -> Callable[[Floats], Floats]:
    return lambda values: np.char.mod(f"%.{digits}g", values).astype(float)
