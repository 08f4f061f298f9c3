"""Read cells as numbers, with their decimal mark, separators for thousands and spellings of a gap."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bdt._data import Floats, Integers
from bdt._errors import BdtError
from bdt._shell import shell_quote
from bdt.files._cells import ERROR_CELLS, NUMBER, Cells, looks_like_dates, matches, share, spread_sample

GAPS = ("na", "nan", "n/a", "null", "?", ".", *ERROR_CELLS)
# Numbers with a unit, a currency or a bound.
DRESSED_NUMBER = r"[-+−(<>~$€£¥ ]*\d[\d.,'’ \x{a0}\x{202f}]*([eE][-+]?\d+)? ?[\p{L}%°$€£)]{0,3}"

_OTHER, _WORDS = {".": ",", ",": "."}, {".": "point", ",": "comma"}
_SPACES = r"'’ \x{a0}\x{202f}\x{2009}"
_ANY_NUMBER = NUMBER.format(mark="[.,]")


def _plain(mark: str) -> str:
    return NUMBER.format(mark=f"[{mark}]")


def _grouped(mark: str) -> str:
    """Return a pattern for numbers such as 3,750.0 or 3 750.0, where `mark` is the decimal one."""
    return rf"[-+−]?[1-9]\d{{0,2}}([{_OTHER[mark]}{_SPACES}]\d{{3}})+([{mark}]\d*)?"


def _either_way(mark: str) -> str:
    """Return a pattern for numbers such as 1.234, in which `mark` may stand for decimals or thousands."""
    return rf"[-+−]?[1-9]\d{{0,2}}[{mark}]\d{{3}}"


@dataclass(frozen=True)
class NumberStyle:
    mark: str
    is_given: bool = False
    is_shown: bool = False  # by cells that can be read in one way only
    in_doubt: bool = False  # semicolons, and numbers like 1.234 only
    gaps: tuple[str, ...] = ()  # the user's own


def number_style(
    columns: Sequence[Cells], chosen: str | None, semicolons: bool, gaps: Sequence[str]
) -> NumberStyle:
    """Find the decimal mark, from cells that can be read in one way only: 0,5 or 1,234.5, but not 1,234."""
    if chosen is not None:
        return NumberStyle("," if chosen == "comma" else ".", is_given=True, gaps=tuple(gaps))
    cells = pa.chunked_array([column for column in columns if pa.types.is_string(column.type)], pa.string())
    cells = cells.filter(pc.match_substring_regex(cells, "[.,]"))
    unclear = {mark: _count(cells, _either_way(mark)) if semicolons else 0 for mark in _OTHER}
    clear = cells.filter(pc.invert(matches(cells, _either_way(".,"))))
    votes = {mark: _count(clear, f"{_plain(mark)}|{_grouped(mark)}") for mark in _OTHER}
    mark = "," if (votes[","], unclear[","]) > (votes["."], unclear["."]) else "."
    in_doubt = mark == "." and not votes["."] and unclear["."] > 0
    return NumberStyle(mark, is_shown=votes[mark] > 0, in_doubt=in_doubt, gaps=tuple(gaps))


def looks_numeric(cells: Cells) -> bool:
    """Tell whether this is a column of measurements, even one in a form that we must refuse."""
    if not pa.types.is_string(cells.type):
        return bool(cells.null_count < len(cells))
    if (values := _cast(spread_sample(cells))) is not None:
        return not np.isnan(values).all()
    present = _without_gaps(spread_sample(cells)).drop_null()
    number = f"{_ANY_NUMBER}|{_grouped('.')}|{_grouped(',')}"
    distinct = pc.unique(present)
    if share(present, number) >= 0.5 or (len(distinct) > 6 and share(distinct, number) > 2 / 3):
        return True
    return len(distinct) > 10 and share(present, DRESSED_NUMBER) > 0.5 and not looks_like_dates(present)


def read_numbers(
    cells: Cells, rows: Integers, name: str, style: NumberStyle
) -> tuple[Floats, dict[str, int]]:
    """Return correctly rounded doubles with NaN for a gap, and a count of the gaps that were not empty.

    Anything else is refused by its row.
    """

    def refuse(where: Cells, why: str = "") -> None:
        if (at := pc.index(where, True).as_py()) >= 0:
            cell = str(cells[at].as_py())
            raise BdtError(
                f"Row {rows[at]}, column {name!r}: {why.format(cell) or _why_not_a_number(cell, style.mark)}"
            )

    gaps, is_text = {}, pa.types.is_string(cells.type)
    if style.in_doubt and is_text:
        refuse(pc.match_substring(cells, "."), _doubt("."))
    values = _cast(cells) if style.mark == "." or not is_text else None
    if values is None:
        present = _without_gaps(cells)
        gaps = {
            tally["values"]: tally["counts"]
            for tally in pc.value_counts(cells.filter(present.is_null()).drop_null()).to_pylist()
        }
        if (values := _cast(_unmarked(present, style, refuse))) is None:
            raise BdtError(f"Column {name!r} has a number that cannot be read.")
    refuse(pa.array(np.isinf(values)), "{!r} is not a finite number.")
    if is_text and not style.is_given and _has_hidden_thousands(cells, values, style.mark):
        refuse(pc.match_substring(cells, style.mark), _doubt(style.mark))
    for gap in style.gaps:
        with suppress(ValueError):  # so that -999 also stands for -999.0
            values = np.where(values == float(gap.replace(",", ".")), np.nan, values)
    return values, gaps


def _unmarked(cells: Cells, style: NumberStyle, refuse: Callable[..., None]) -> Cells:
    """Rewrite the cells as a program writes numbers."""
    mark, other = style.mark, _OTHER[style.mark]
    odd = pc.invert(matches(cells, _plain(mark)))
    if pc.any(odd).as_py():
        grouped = matches(cells, _grouped(mark))
        refuse(pc.and_(odd, pc.invert(grouped)))
        unclear = matches(cells, _either_way(other))
        shows_its_grouping = pc.any(pc.and_(grouped, pc.invert(unclear))).as_py()
        # Among fractions, 1,234 is as likely to be a mistake for 1.234.
        is_whole = style.is_shown and not pc.any(pc.match_substring(cells, mark)).as_py()
        if not (style.is_given or shows_its_grouping or is_whole):
            refuse(unclear)
        cells = pc.replace_substring_regex(cells, f"[{other}{_SPACES}]", "")
    return pc.replace_substring(pc.replace_substring(cells, "−", "-"), ",", ".")


def _has_hidden_thousands(cells: Cells, values: Floats, mark: str) -> bool:
    """Tell whether the decimal mark seems to mark thousands, as in 2.581 beside 955.

    Then every mark has three digits after it, and the whole numbers are far larger.
    """
    is_whole = values == np.floor(values)
    if not is_whole.any() or not np.nanmax(np.abs(values)) < 1000:
        return False
    is_marked = np.asarray(pc.match_substring(cells, mark).fill_null(False))
    bare = np.abs(values[is_whole & ~is_marked])
    marked = np.abs(values[is_marked & ~np.isnan(values)])
    if not (bare.size and marked.size and np.median(bare) > 10 * np.median(marked)):
        return False
    return share(cells.filter(is_marked), _either_way(mark)) == 1


def _doubt(mark: str) -> str:
    word = _WORDS[mark]
    return (
        f"the {word} in {{!r}} may mark decimals or thousands. If it is decimals, add --decimal {word}; if "
        f"it is thousands, add --decimal {_WORDS[_OTHER[mark]]}."
    )


def _why_not_a_number(cell: str, mark: str) -> str:
    word, other = _WORDS[mark], _WORDS[_OTHER[mark]]
    if re.fullmatch(_plain(_OTHER[mark]), cell):
        thousands = (
            f" If it marks thousands, add --decimal {word}." if re.fullmatch(_either_way(".,"), cell) else ""
        )
        return (
            f"{cell!r} has a {other}, but the file is being read with decimal {word}s. Use one mark "
            f"throughout; if that is the {other}, add --decimal {other}.{thousands}"
        )
    as_gap = f"if it stands for a missing value, add --na {shell_quote(cell)}"
    if re.search(r"\d", cell):
        return f"{cell!r} is not a plain, finite number. Remove any unit or symbol; or {as_gap}."
    return (
        f"{cell!r} is not a number, as others in the column are. Correct it; or {as_gap}. To analyze, you "
        "can also leave the column out with --features, or use factor() on it in --formula."
    )


def _cast(cells: Cells) -> Floats | None:
    try:
        values: Floats = pc.cast(cells, pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    return values


def _without_gaps(cells: Cells) -> Cells:
    return pc.if_else(pc.is_in(pc.utf8_lower(cells), pa.array(GAPS)), None, cells)


def _count(cells: Cells, pattern: str) -> int:
    return int(pc.sum(matches(cells, pattern), min_count=0).as_py())
