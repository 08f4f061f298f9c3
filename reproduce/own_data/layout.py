"""Find the header among the first rows of a file."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import TypeAlias

Row: TypeAlias = tuple[int, list[str]]  # its number in the file, and its cells

ROWS_TO_INSPECT = 200
_LOWEST_HEADER = 50


def tidy_name(name: str) -> str:
    """A header that wraps, or is padded, names the same column as a plain one."""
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
        return names_found, used_width(cells) >= max(usual - 1, min(usual, 2))

    merits = [merit(cells) for cells in rows[:_LOWEST_HEADER]]
    at = merits.index(max(merits))
    return at, merits[at][0]


def column_names(header: list[str], body: list[list[str]]) -> list[str]:
    """An unnamed column gets "". R's write.table does not even leave a cell for its row names."""
    names, body = [tidy_name(name) for name in header], [cells for cells in body if used_width(cells)]
    one_short = all(len(cells) == len(names) + 1 for cells in body) and any(
        cells[-1].strip() for cells in body
    )
    has_row_names = one_short and names[0] and len({cells[0] for cells in body}) == len(body)
    return ["", *names] if has_row_names else names
