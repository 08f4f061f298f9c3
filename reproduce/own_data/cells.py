"""Read a column of cells as numbers or as labels, and write text so that it stays text."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bdt import BdtError
from bdt._data.checks import Floats, Integers
from bdt._data.levels import MISSING

Text: TypeAlias = Any  # an Arrow array of strings

_MISSING_NUMBERS = pa.array(["na", "nan", "n/a", "#n/a", "null"])
_NUMBER = r"[-+−]?(\d+{mark}?\d*|{mark}\d+)([eE][-+]?\d+)?"
_THOUSANDS = r"[-+−]?[1-9]\d{{0,2}}{mark}\d{{3}}"
_PATTERNS = {".": r"\.", ",": ","}
# Numbers with a unit, a currency, a bound or separators for thousands.
_DRESSED_NUMBER = r"[-+−(<>~$€£¥ ]*\d[\d.,'’ \x{a0}\x{202f}]*([eE][-+]?\d+)? ?[\p{L}%°$€£)]{0,3}"
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = (
    rf"(\d{{1,4}}[-/.](\d{{1,2}}|{_MONTH})[-/.]\d{{1,4}}"
    rf"|\d{{1,2}} {_MONTH},? \d+|{_MONTH} \d{{1,2}},? \d+)([ T].*)?"
    r"|\d{1,2}:\d\d(:[\d.]+)?( ?[ap]m)?"
)
_LOGICALS = {"T": "true", "F": "false", "t": "true", "f": "false"}
_CELLS_TO_INSPECT = 2_000


@dataclass(frozen=True)
class Batch:
    numbers: Integers  # each row's number, as an editor or a spreadsheet shows it
    columns: list[Text]


@dataclass(frozen=True)
class DecimalMark:
    mark: str
    in_doubt: bool = False  # semicolons, and numbers like 1.234 only


def decimal_mark(columns: Sequence[Text], chosen: str | None, semicolons: bool) -> DecimalMark:
    """Go by the cells that can be read in one way only: 0,5 or 1.25, but not 1,234."""
    if chosen is not None:
        return DecimalMark("," if chosen == "comma" else ".")
    cells = pa.chunked_array(columns, pa.string())
    votes = {}
    for mark, pattern in _PATTERNS.items():
        marked = cells.filter(pc.match_substring(cells, mark))
        marked = marked.filter(_matches(marked, _NUMBER.format(mark=pattern)))
        unclear = pc.sum(_matches(marked, _THOUSANDS.format(mark=pattern)), min_count=0).as_py()
        votes[mark] = (len(marked) - unclear, unclear if semicolons else 0)
    if votes[","] > votes["."]:
        return DecimalMark(",")
    return DecimalMark(".", in_doubt=votes["."][0] == 0 and votes["."][1] > 0)


def looks_numeric(cells: Text) -> bool:
    """Whether most cells are numbers, or many different ones are numbers in a form that we must refuse."""
    present = _without_missing_numbers(_spread_sample(cells)).drop_null()
    if _share(present, _NUMBER.format(mark="[.,]")) >= 0.5:
        return True
    return (
        len(pc.unique(present)) > 10
        and _share(present, _DRESSED_NUMBER) > 0.5
        and not looks_like_dates(present)
    )


def looks_like_dates(cells: Text) -> bool:
    return _share(_spread_sample(cells), _DATE) > 0.5


def read_numbers(cells: Text, rows: Integers, name: str, decimal: DecimalMark) -> Floats:
    """Correctly rounded doubles, with NaN where a cell is missing. Anything else is refused by its row."""
    if decimal.in_doubt and pc.any(pc.match_substring(cells, ".")).as_py():
        at = pc.index(pc.match_substring(cells, "."), True).as_py()
        raise BdtError(
            f"Row {rows[at]}, column {name!r}: the point in {cells[at].as_py()!r} may mark decimals or "
            "thousands. If it is decimals, add --decimal point; otherwise remove the points."
        )
    if decimal.mark == "." and (values := _plain_numbers(cells)) is not None:
        return values
    present = _without_missing_numbers(cells)
    at = pc.index(_matches(present, _NUMBER.format(mark=_PATTERNS[decimal.mark])), False).as_py()
    if at < 0:
        for written, meant in (("−", "-"), (",", ".")):
            present = pc.replace_substring(present, written, meant)
        if (values := _plain_numbers(present)) is not None:
            return values
        at = pc.index(pc.is_inf(pc.cast(present, pa.float64())), True).as_py()
    raise BdtError(f"Row {rows[at]}, column {name!r}: {_why_not_a_number(cells[at].as_py(), decimal.mark)}")


def read_labels(cells: Text) -> pd.Categorical:
    """Levels sort as R would sort them: by value if all are numbers, and otherwise by code point."""
    distinct = pc.unique(cells).drop_null()
    spellings = [unicodedata.normalize("NFC", text) for text in distinct.to_pylist()]
    numeric = _share(distinct, _NUMBER.format(mark=r"\.")) == 1
    keys: list[Any] = [float(text.replace("−", "-")) for text in spellings] if numeric else spellings
    first_spelling = dict(zip(reversed(keys), reversed(spellings), strict=True))
    position = {key: at for at, key in enumerate(sorted(first_spelling))}
    translation = np.array([*(position[key] for key in keys), -1])
    codes = translation[pc.index_in(cells, distinct).fill_null(-1).to_numpy()]
    return pd.Categorical.from_codes(codes, pd.Index([first_spelling[key] for key in position], dtype=object))


def loosely(label: str) -> str:
    """What is left of a label without its case, spacing, width of letters or final full stop."""
    return "".join(unicodedata.normalize("NFKC", label).casefold().split()).removesuffix(".")


def matching_label(label: str, known: list[str]) -> int:
    """A label's position among known ones: as spelt, or else loosely or as the same number; or MISSING."""

    def folded(text: str) -> str | float:
        return float(text) if re.fullmatch(r"[-+]?\d+\.?\d*", text) else _LOGICALS.get(text, loosely(text))

    if label in known:
        return known.index(label)
    alike = [at for at, each in enumerate(known) if folded(each) == folded(label)]
    return alike[0] if len(alike) == 1 else MISSING


def for_a_spreadsheet(text: str) -> str:
    """An apostrophe in front stops a spreadsheet from running text as a formula."""
    is_number = re.fullmatch(_NUMBER.format(mark=r"\."), text)
    return "'" + text if text.startswith(("=", "+", "-", "@", "\t", "\r")) and not is_number else text


def _plain_numbers(cells: Text) -> Floats | None:
    try:
        values: Floats = pc.cast(cells, pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    return None if np.isinf(values).any() else values


def _why_not_a_number(cell: str, mark: str) -> str:
    other, word = (",", "comma") if mark == "." else (".", "point")
    if re.fullmatch(_NUMBER.format(mark=_PATTERNS[other]), cell):
        return (
            f"{cell!r} has a {word}, but the file is being read with {mark!r} as its decimal mark. Remove "
            f"any separators for thousands, and use one mark throughout; if that is the {word}, add "
            f"--decimal {word}."
        )
    if re.search(r"\d", cell):
        return f"{cell!r} is not a plain, finite number. Remove any unit, symbol or separator for thousands."
    return (
        f"{cell!r} is not a number, as the rest of the column is. Correct it, or leave it empty if it is "
        "missing. Or leave the column out with --features, or use factor() on it in --formula."
    )


def _without_missing_numbers(cells: Text) -> Text:
    return pc.if_else(pc.is_in(pc.ascii_lower(cells), _MISSING_NUMBERS), None, cells)


def _spread_sample(cells: Text) -> Text:
    present = cells.drop_null()
    return present[:: max(1, len(present) // _CELLS_TO_INSPECT)]


def _matches(cells: Text, pattern: str) -> Any:
    return pc.match_substring_regex(cells, f"^(?:{pattern})$", ignore_case=True)


def _share(cells: Text, pattern: str) -> float:
    return float(pc.mean(_matches(cells, pattern).cast(pa.int8())).as_py() or 0)
