"""The rows of a workbook's sheet, as text."""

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
    """Whatever it is named."""
    with path.open("rb") as file:
        is_xls = file.read(4) == b"\xd0\xcf\x11\xe0"
    return is_xls or path.suffix.lower() in (".xlsx", ".xls") or zipfile.is_zipfile(path)


def sheet_rows(path: Path, sheet: str | None, skip: int | None = None) -> tuple[str, Iterator[Row]]:
    """The name and rows of the chosen sheet, or of the only visible one that holds anything."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with _failing_in_one_line(path), path.open("rb") as file:
        workbook = CalamineWorkbook.from_filelike(file)
        if sheet is None:
            names = [
                each.name for each in workbook.sheets_metadata if each.visible == SheetVisibleEnum.Visible
            ]
        elif not (names := [name for name in workbook.sheet_names if name.casefold() == sheet.casefold()]):
            raise BdtError(f"{path} has no sheet {sheet!r}. {suggestion(sheet, workbook.sheet_names)}")
        _refuse_stray_cells(path, names)
        filled = [each for each in map(workbook.get_sheet_by_name, names) if each.height]
        if len(filled) > 1:
            raise BdtError(
                f"{path} has several sheets: {listed(each.name for each in filled)}. Choose one with --sheet."
            )
        if not filled:
            raise BdtError(f"{path} is empty." if sheet is None else f"Sheet {sheet!r} of {path} is empty.")
        cells = filled[0].to_python(skip_empty_area=False)
    if second := _second_table(cells, skip or 0):
        raise BdtError(
            f"Sheet {filled[0].name!r} of {path} has a second table, {second}. Put each table on a sheet of "
            "its own."
        )
    return filled[0].name, enumerate(([_as_text(cell) for cell in row] for row in cells), 1)


def _second_table(cells: list[list[Any]], skip: int) -> str:
    """Where one starts: under an empty row with its own header, or past an empty column on other rows."""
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
    """A panic in the library's Rust prints to standard error, and is then raised as a BaseException."""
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
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return
        links, book = (
            ElementTree.fromstring(archive.read(f"xl/{name}"))
            for name in ("_rels/workbook.xml.rels", "workbook.xml")
        )
        targets = {
            link.get("Id"): link.get("Target", "").removeprefix("/").removeprefix("xl/") for link in links
        }
        for entry in (entry for entry in book.iterfind(".//{*}sheet") if entry.get("name") in sheets):
            link = next(value for key, value in entry.items() if key.endswith("}id"))
            if (member := archive.getinfo(f"xl/{targets[link]}")).file_size > _BYTES_TO_INSPECT:
                continue
            cells = re.findall(
                r'<(?:\w+:)?c [^>]*?r="([A-Z]+)(\d+)"[^>]*(?<!/)>', archive.read(member).decode("latin-1")
            )
            sizes = [(_column_number(letters), int(row)) for letters, row in cells]
            if sizes and max(w for w, _ in sizes) * max(h for _, h in sizes) > _MOST_EMPTY_CELLS + 10 * len(
                cells
            ):
                far = "".join(
                    max(zip(cells, sizes, strict=True), key=lambda each: each[1][0] * each[1][1])[0]
                )
                raise BdtError(
                    f"Sheet {entry.get('name')!r} of {path} has a stray cell at {far}, far from its table. "
                    "Clear it."
                )


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))


def _as_text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
