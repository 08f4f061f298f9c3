"""Convert R's values and Python's to one neutral form, in which they can be compared."""

from bdt.parity.values._cells import as_datetimes, cells
from bdt.parity.values._convert import plain
from bdt.parity.values._forms import (
    NULL,
    Array,
    Fitted,
    Kind,
    Opaque,
    Parts,
    Value,
    are_whole,
    fitted_of,
    holds_a_result,
    leaves,
    numbered,
    table_of,
    unnamed,
)
from bdt.parity.values._labels import (
    as_term,
    folded,
    in_r_spelling,
    intervals_in_r_spelling,
    label,
    spelt,
    unwrapped,
)

__all__ = [
    "NULL",
    "Array",
    "Fitted",
    "Kind",
    "Opaque",
    "Parts",
    "Value",
    "are_whole",
    "as_datetimes",
    "as_term",
    "cells",
    "fitted_of",
    "folded",
    "holds_a_result",
    "in_r_spelling",
    "intervals_in_r_spelling",
    "label",
    "leaves",
    "numbered",
    "plain",
    "spelt",
    "table_of",
    "unnamed",
    "unwrapped",
]
