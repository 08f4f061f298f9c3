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
    """`header` is the user's word on whether there is one."""
    table = [cells for _, cells in top]
    at, found = find_header(table, () if header is False else wanted) if has_title else (0, 0)
    (number, first), remarks = top[at], []
    body = [cells for cells in table[at + 1 :] if used_width(cells)]
    if header is None:
        asks_by_number = any(re.fullmatch(r"[Vv]\d+", name) for name in wanted) and not found
        others = [cells for cells in body if cells != first]  # joined files repeat their header
        is_data = _looks_like_data(first, others, wanted, lenient=asks_by_number)
        if is_data and not asks_by_number:
            raise BdtError(
                f"Row {number} of {path} looks like data, not like a header: it starts {listed(first[:3])}. "
                "If the file has no header, add --no-header, which names the columns V1, V2 and so on. If "
                "that row is the header, add --header."
            )
        header = not is_data
        if is_data:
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


def tidy_name(name: str) -> str:
    """A header that wraps, or is padded, names the same column as a plain one."""
    if name.isascii() and name.isprintable():
        return " ".join(name.split())
    composed = unicodedata.normalize("NFC", name)
    return " ".join("".join(each if each.isprintable() else " " for each in composed).split())


def used_width(cells: list[str]) -> int:
    """Up to the last cell that holds anything."""
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1].strip()), 0)


def find_header(rows: list[list[str]], wanted: Sequence[str]) -> tuple[int, int]:
    """The first row with the most wanted names, and how many it has. A title is narrower than the table."""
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
    """R's write.table leaves no cell for them in the header. They are distinct, and mostly not fractions."""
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
    folded, like, named = {tidy_name(name).casefold() for name in wanted}, [], list[float | None]()
    for at, (cell, *below) in enumerate(zip_longest(first, *body, fillvalue="")):
        if at >= _COLUMNS_TO_INSPECT and (len(named) > 1 or cell.strip().casefold() not in folded):
            continue
        cell, below = (
            cell.strip(),
            [each.strip() for each in below if each.strip().lower() not in ("", *GAPS)],
        )
        value, values = _number(cell), [number for number in map(_number, below) if number is not None]
        if cell.casefold() in folded and cell not in below:
            named.append(value)
        if cell.lower() in ("", *GAPS) or (
            value is None and not values and len({cell, *below}) == len(below) + 1
        ):
            continue
        if value is None or lenient or not below:
            like.append(value is not None or cell in below)
        else:
            reach = 3 * (max(values, default=0) - min(values, default=0))
            like.append(bool(values) and min(values) - reach <= value <= max(values) + reach)
    # The names that were asked for settle it, unless all that was found is one number.
    return sum(like) > len(like) / 2 and not (None in named or len(named) > 1)


def _number(cell: str) -> float | None:
    is_number = re.fullmatch(NUMBER.format(mark="[.,]"), cell.strip())
    return float(cell.replace(",", ".").replace("−", "-")) if is_number else None
