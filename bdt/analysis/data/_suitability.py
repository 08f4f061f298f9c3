"""Look for signs that a column or a row is not what the analysis would take it for.

Each finding is a phrase with choices such as {it|they} in it, so that one remark can cover several columns.
"""

import re
from collections import defaultdict

import numpy as np
import pandas as pd
import pyarrow as pa

from bdt._data import Floats
from bdt._errors import listed
from bdt._shell import shell_quote
from bdt.files import DRESSED_NUMBER, Cells, looks_like_dates, loosely, share

_IDENTIFIER = "{looks like an identifier|look like identifiers}"
_IDENTIFIER_NAME = re.compile(
    r"(?i:(^|[\W_])(id|no|nr|row|name|index|obs|subject|patient|sample)\.?$|^id[\W_]|^unnamed: "
    r"0$|^#$)|[a-z](Id|ID)$"
)
_ROW_NAMES = re.compile(r"(?i)row[\W_]?(names?|id|number)")
_TOTAL = re.compile(r"(?i)(grand |sub)?(totals?|sum|summe|gesamt|mean|average|mittelwert)\W*")
_ROWS_TO_JUDGE_BY = 8
_CODES_FOR_GAPS = (-99, 999, -999, 9999, -9999)


def about(names: list[str], phrase: str) -> str:
    """Return a remark on some columns, such as "Columns 'a', 'b' are constant"."""
    return f"{inflected('Column{|s}', len(names))} {listed(names, most=8)} {inflected(phrase, len(names))}"


def inflected(phrase: str, count: int) -> str:
    return re.sub(r"\{([^|]*)\|([^}]*)\}", r"\1" if count == 1 else r"\2", phrase)


def is_named_like_an_identifier(name: str) -> bool:
    return bool(_IDENTIFIER_NAME.search(name) or _ROW_NAMES.fullmatch(name))


def flaw_in_numbers(name: str, values: Floats) -> str | None:
    """Return a reason to leave a column of numbers out, or None."""
    present = values[~np.isnan(values)]
    if not len(present) or present.min() == present.max():
        return "{is|are} constant" if len(present) else "{is|are} empty"
    if _ROW_NAMES.fullmatch(name) or (_rises_by_whole_steps(values) and np.ptp(values) == len(values) - 1):
        return _IDENTIFIER
    is_named_so = _IDENTIFIER_NAME.search(name) and not (present % 1).any()
    return _IDENTIFIER if is_named_so and len(np.unique(present)) >= 0.9 * len(present) else None


def flaw_in_labels(name: str, text: Cells, values: pd.Categorical) -> str | None:
    """Return a reason to leave a column of labels out, or None."""
    distinct, present = len(values.categories), int(np.count_nonzero(values.codes >= 0))
    if present < len(text) / 2:
        return "{is|are} text that most rows lack" if present else "{is|are} empty"
    if distinct < 2:
        return "{is|are} constant"
    if looks_like_dates(text):
        return "{holds|hold} dates or times"
    # The share of distinct values that marks an identifier is lower if there is other evidence of one.
    least_share = 0.6 if distinct >= _ROWS_TO_JUDGE_BY else 0.9
    if is_named_like_an_identifier(name):
        least_share = 0.25
    return _IDENTIFIER if distinct >= least_share * present else None


def doubt_about_numbers(values: Floats) -> str | None:
    """Return a reason for a second look at a column of numbers that is used, or None."""
    if _rises_by_whole_steps(values):
        return "{rises|rise} on every row, as an identifier would. To leave {it|them} out, give --features."
    for code in (code for code in _CODES_FOR_GAPS if code in values):
        if np.nanmax(np.abs(values), where=values != code, initial=0) < abs(code) / 5:
            return (
                f"{{has|have}} {code} among far smaller values. If it stands for a missing one, add --na "
                f"{code}."
            )
    return None


def doubt_about_gaps(values: pd.Categorical) -> str | None:
    """Return a remark on a level that may stand for a gap, as "?" does at UCI and "." in SAS."""
    for mark in (mark for mark in "?." if mark in values.categories):
        advice = f"add --na {shell_quote(mark)} to the command"
        return f"{{has|have}} {mark!r} as a level. If it stands for a missing value, {advice}."
    return None


def doubt_about_labels(values: pd.Categorical) -> str | None:
    levels = values.categories.tolist()
    if (doubt := doubt_about_gaps(values)) is not None:
        return doubt
    cells = pa.array(levels, pa.string())
    if share(cells, DRESSED_NUMBER) >= max(2 / len(levels), 0.5) or share(cells, r"-?\d*[.,]\d+") >= 0.5:
        return (
            "{is a factor|are factors}, though {its|their} levels look like measurements. If so, remove any "
            "unit, and name what stands for a missing value with --na."
        )
    return None


def near_duplicates(name: str, spellings: list[str], levels: list[str]) -> list[str]:
    """Remark on labels that are nearly the same. `spellings` are the labels as the file has them."""
    alike = defaultdict(list)
    for label in spellings:
        alike[loosely(label)].append(label)
    groups = [group for group in alike.values() if len(group) > 1]
    if not groups:
        return []
    fault = (
        "are the same number"
        if isinstance(loosely(groups[0][0]), float)
        else "differ only in case, spacing or a full stop"
    )
    outcome = "kept apart" if set(groups[0]) <= set(levels) else "taken as one"
    more = f" The column has {len(groups):,} such sets." if len(groups) > 1 else ""
    return [f"In column {name!r}, the labels {listed(groups[0])} {fault}. They are {outcome}.{more}"]


def is_a_measurement(classes: pd.Categorical) -> bool:
    values = [value for value in map(loosely, classes.categories) if isinstance(value, float)]
    is_fractional = any(value % 1 for value in values)
    most_classes = 8 if is_fractional else max(15, len(classes) / 10)
    return len(values) == len(classes.categories) > most_classes


def ends_with_totals(frame: pd.DataFrame) -> bool:
    """Tell whether the last row holds the sum of each measurement."""
    numbers = [column.to_numpy() for _, column in frame.iloc[:, :50].items() if column.dtype.kind == "f"]
    sums = [
        (values[-1], np.nansum(values[:-1]))
        for values in numbers
        if np.count_nonzero(values > 0) > 4 and values[-1] > np.nanmax(values[:-1])
    ]
    return len(sums) > len(numbers) / 2 and all(np.isclose(last, total, rtol=1e-3) for last, total in sums)


def labels_of_totals(classes: pd.Series) -> list[str]:
    counts = classes.value_counts().items()
    return [str(label) for label, count in counts if _TOTAL.fullmatch(str(label)) and 0 < count < 3]


def _rises_by_whole_steps(values: Floats) -> bool:
    return len(values) >= _ROWS_TO_JUDGE_BY and bool(np.all(np.diff(values) > 0)) and not (values % 1).any()
