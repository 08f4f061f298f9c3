"""Read the rows of a workbook's sheet, as text."""

import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from bdt._errors import BdtError, listed, suggestion
from bdt.files._layout import Row

# The library lays out every cell up to the farthest, at 32 bytes each.
_MOST_EMPTY_CELLS = 2_000_000
_BYTES_TO_INSPECT = 30_000_000
_ROWS_OF_A_TABLE = 6  # fewer may be notes above the header


def is_workbook(path: Path) -> bool:
    """Tell whether a file is a workbook, by its name or its content."""
    with path.open("rb") as file:
        is_xls = file.read(4) == b"\xd0\xcf\x11\xe0"
    return is_xls or path.suffix.lower() in (".xlsx", ".xls") or zipfile.is_zipfile(path)


def sheet_rows(path: Path, sheet: str | None, skip: int | None = None) -> tuple[str, Iterator[Row]]:
    """Return the name and the rows of the chosen sheet, or of the only visible one that holds anything."""
    from python_calamine import CalamineWorkbook

    with _failing_in_one_line(path), path.open("rb") as file:
        workbook = CalamineWorkbook.from_filelike(file)
        names = _candidate_sheets(path, workbook, sheet)
        _refuse_stray_cells(path, names)
        filled = [candidate for candidate in map(workbook.get_sheet_by_name, names) if candidate.height]
        if len(filled) > 1:
            choices = listed(candidate.name for candidate in filled)
            raise BdtError(f"{path} has several sheets: {choices}. Choose one with --sheet.")
        if not filled:
            raise BdtError(f"{path} is empty." if sheet is None else f"Sheet {sheet!r} of {path} is empty.")
        cells = filled[0].to_python(skip_empty_area=False)
    if second := _second_table(cells, skip or 0):
        raise BdtError(
            f"Sheet {filled[0].name!r} of {path} has a second table, {second}. Put each table on a sheet of "
            "its own."
        )
    return filled[0].name, enumerate(([_as_text(cell) for cell in row] for row in cells), 1)


def _candidate_sheets(path: Path, workbook: Any, chosen: str | None) -> list[str]:
    from python_calamine import SheetVisibleEnum

    if chosen is None:
        return [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    if not (names := [name for name in workbook.sheet_names if name.casefold() == chosen.casefold()]):
        raise BdtError(f"{path} has no sheet {chosen!r}. {suggestion(chosen, workbook.sheet_names)}")
    return names


def _second_table(cells: list[list[Any]], skip: int) -> str:
    """Say where a second table starts, or return "".

    It is under an empty row with its own header, or past an empty column on other rows.
    """
    if len(cells := cells[skip:]) < _ROWS_OF_A_TABLE:
        return ""
    is_filled = np.array([[cell != "" for cell in row] for row in cells], dtype=bool).reshape(len(cells), -1)
    numbers = np.array([sum(isinstance(cell, int | float) for cell in row) for row in cells])
    widths, above = is_filled.sum(axis=1), np.cumsum(numbers > 0)
    for at in np.flatnonzero((widths[1:-1] > 1) & (numbers[1:-1] == 0) & (numbers[2:] > 0)) + 1:
        if above[at] >= _ROWS_OF_A_TABLE and 0 in widths[max(at - 2, 0) : at]:
            return f"with its header in row {skip + at + 1}"
    is_filled = is_filled[np.argmax(widths > 1) :]
    used = np.flatnonzero(is_filled.any(axis=0))
    for start in used[1:][np.diff(used) > 1]:
        left, right = (np.count_nonzero(side.sum(axis=1) > 1) for side in np.hsplit(is_filled, [start]))
        if min(left, right) > 2 and min(left, right) < 0.8 * max(left, right):
            return f"from its column {start + 1} on"
    return ""


@contextmanager
def _failing_in_one_line(path: Path) -> Iterator[None]:
    """Turn any failure of the library into one line.

    A panic in its Rust prints to standard error, and is then raised as a BaseException.
    """
    standard_error = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    except (BdtError, PermissionError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException:
        raise BdtError(
            f"{path} is not a workbook that can be read. Save it again as xlsx, or as CSV."
        ) from None
    finally:
        os.dup2(standard_error, 2)
        os.close(standard_error)


def _refuse_stray_cells(path: Path, sheets: list[str]) -> None:
    """Refuse a sheet with a cell so far from its table that the library would fill the memory."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        for name, member in _sheet_members(archive, sheets):
            is_small = member.file_size <= _BYTES_TO_INSPECT
            if is_small and (far := _stray_cell(archive.read(member).decode("latin-1"))):
                raise BdtError(
                    f"Sheet {name!r} of {path} has a stray cell at {far}, far from its table. Clear it."
                )


def _sheet_members(archive: zipfile.ZipFile, sheets: list[str]) -> Iterator[tuple[str, zipfile.ZipInfo]]:
    """Yield the name of each of these sheets, with the file in the archive that holds its cells."""
    if "xl/workbook.xml" not in archive.namelist():
        return
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "").removeprefix("/").removeprefix("xl/") for link in links}
    for entry in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        if (name := entry.get("name", "")) in sheets:
            link = next(value for key, value in entry.items() if key.endswith("}id"))
            yield name, archive.getinfo(f"xl/{targets[link]}")


def _stray_cell(xml: str) -> str:
    """Return the address of the farthest cell, such as XFD9999, if the sheet is nearly empty up to it."""
    addresses = re.findall(r'<(?:\w+:)?c [^>]*?r="([A-Z]+)(\d+)"[^>]*(?<!/)>', xml)
    if not addresses:
        return ""
    columns = np.array([_column_number(letters) for letters, _ in addresses], dtype=float)
    rows = np.array([row for _, row in addresses], dtype=float)
    if columns.max() * rows.max() <= _MOST_EMPTY_CELLS + 10 * len(addresses):
        return ""
    return "".join(addresses[(columns * rows).argmax()])


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))


def _as_text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
