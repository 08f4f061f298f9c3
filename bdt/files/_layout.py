"""Find the header among the first rows of a file, or find that it has none."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import TypeAlias

from bdt._errors import BdtError, listed
from bdt.files._cells import NUMBER
from bdt.files._numbers import GAPS

Row: TypeAlias = tuple[int, list[str]]  # its number in the file, and its cells

ROWS_TO_INSPECT = 200
_LOWEST_HEADER = 50
_COLUMNS_TO_INSPECT = 100
_RANGES_FROM_THE_DATA = 3  # A number that is further than this from its column, such as a year, is a name.


@dataclass(frozen=True)
class Layout:
    names: list[str]
    has_header: bool
    body: list[Row]
    place: str  # such as "its header in row 2"
    remarks: list[str]


def find_layout(
    path: Path, top: list[Row], wanted: Sequence[str], header: bool | None, has_title: bool
) -> Layout:
    """Find the names and the body among a file's first rows. `header` is the user's word, if they gave it."""
    table = [cells for _, cells in top]
    at, names_found = find_header(table, () if header is False else wanted) if has_title else (0, 0)
    (number, first), remarks = top[at], []
    body = [cells for cells in table[at + 1 :] if used_width(cells)]
    if header is None:
        header = _is_a_header(path, top[at], body, wanted, names_found)
        if not header:
            remarks.append(
                f"{path} has no header, so its columns are named V1, V2 and so on. To say so yourself, add "
                "--no-header."
            )
    if not header:
        names = [f"V{column + 1}" for column in range(max(map(used_width, table[at:])))]
        return Layout(names, False, top[at:], f"no header (its data start in row {number})", remarks)
    names, place = [tidy_name(name) for name in first], f"its header in row {number}"
    if names[0] and _has_row_names(len(names), body):
        names, place = ["", *names], f"{place}, row names before each row"
    return Layout(names, True, top[at + 1 :], place, remarks)


def _is_a_header(
    path: Path, row: Row, body: list[list[str]], wanted: Sequence[str], names_found: int
) -> bool:
    """Tell whether a row is the header. One that looks like data is refused, unless columns go by number."""
    number, first = row
    asks_by_number = any(re.fullmatch(r"[Vv]\d+", name) for name in wanted) and not names_found
    others = [cells for cells in body if cells != first]  # joined files repeat their header
    is_data = _looks_like_data(first, others, wanted, lenient=asks_by_number)
    if is_data and not asks_by_number:
        raise BdtError(
            f"Row {number} of {path} looks like data, not like a header: it starts {listed(first[:3])}. "
            "If the file has no header, add --no-header, which names the columns V1, V2 and so on. If "
            "that row is the header, add --header."
        )
    return not is_data


def tidy_name(name: str) -> str:
    """Give a column's name one spelling, so that a wrapped or padded header names the same column."""
    if name.isascii() and name.isprintable():
        return " ".join(name.split())
    composed = unicodedata.normalize("NFC", name)
    return " ".join("".join(character if character.isprintable() else " " for character in composed).split())


def used_width(cells: list[str]) -> int:
    """Count a row's cells, up to the last that holds anything."""
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1].strip()), 0)


def find_header(rows: list[list[str]], wanted: Sequence[str]) -> tuple[int, int]:
    """Return the first row with the most wanted names, and how many it has.

    A title is narrower than the table, and so is passed over.
    """
    folded = {tidy_name(name).casefold() for name in wanted}
    usual = Counter(filter(None, map(used_width, rows))).most_common(1)[0][0]

    def merit(cells: list[str]) -> tuple[int, bool]:
        names_found = len(folded.intersection(tidy_name(cell).casefold() for cell in cells))
        # A row of data may end in empty cells.
        is_numeric = 2 * sum(_number(cell) is not None for cell in cells) >= max(used_width(cells), 2)
        return names_found, is_numeric or used_width(cells) >= max(usual - 1, min(usual, 2))

    merits = [merit(cells) for cells in rows[:_LOWEST_HEADER]]
    at = merits.index(max(merits))
    return at, merits[at][0]


def _has_row_names(names: int, body: list[list[str]]) -> bool:
    """Tell whether each row starts with its name.

    R's write.table leaves no cell for those in the header. They are distinct, and mostly not fractions.
    """
    firsts = [cells[0] for cells in body]
    return (
        all(len(cells) == names + 1 for cells in body)
        and any(cells[-1].strip() for cells in body)
        and len(set(firsts)) == len(body)
        and sum(cell.strip().isdecimal() or _number(cell) is None for cell in firsts) > len(firsts) / 2
    )


def _looks_like_data(first: list[str], body: list[list[str]], wanted: Sequence[str], lenient: bool) -> bool:
    """Tell whether most of a row's cells are like those below them.

    If `lenient`, any number is like any other.
    """
    folded = {tidy_name(name).casefold() for name in wanted}
    votes, names_found = [], list[str]()
    for at, column in enumerate(zip_longest(first, *body, fillvalue="")):
        cell = column[0].strip()
        is_wanted = cell.casefold() in folded
        if at >= _COLUMNS_TO_INSPECT and (len(names_found) > 1 or not is_wanted):
            continue
        below = [text.strip() for text in column[1:] if not _is_a_gap(text)]
        if is_wanted and cell not in below:
            names_found.append(cell)
        if (is_like := _is_like_those_below(cell, below, lenient)) is not None:
            votes.append(is_like)
    # The names that were asked for settle it, unless all that was found is one number.
    if len(names_found) > 1 or any(_number(name) is None for name in names_found):
        return False
    return sum(votes) > len(votes) / 2


def _is_like_those_below(cell: str, below: list[str], lenient: bool) -> bool | None:
    """Tell whether a cell could be one of its column's values, or return None if nothing shows that."""
    if _is_a_gap(cell):
        return None
    value = _number(cell)
    values = [number for number in map(_number, below) if number is not None]
    if value is None:
        are_identifiers = not values and len({cell, *below}) == len(below) + 1
        return None if are_identifiers else cell in below
    if lenient or not below:
        return True
    if not values:
        return False
    reach = _RANGES_FROM_THE_DATA * (max(values) - min(values))
    return min(values) - reach <= value <= max(values) + reach


def _is_a_gap(cell: str) -> bool:
    return cell.strip().lower() in ("", *GAPS)


def _number(cell: str) -> float | None:
    is_number = re.fullmatch(NUMBER.format(mark="[.,]"), cell.strip())
    return float(cell.replace(",", ".").replace("−", "-")) if is_number else None
