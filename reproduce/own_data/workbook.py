"""The rows of a workbook's sheet, as text."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from bdt import BdtError
from bdt._errors import listed, suggestion
from reproduce.own_data.layout import Row


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xls") or zipfile.is_zipfile(path)


def sheet_rows(path: Path, sheet: str | None) -> tuple[str, Iterator[Row]]:
    """The name and rows of the chosen sheet, or of the only one that holds anything."""
    try:
        with path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
        names = [
            name for name in workbook.sheet_names if sheet is None or name.casefold() == sheet.casefold()
        ]
        if not names:
            raise BdtError(f"{path} has no sheet {sheet!r}. {suggestion(sheet, workbook.sheet_names)}")
        filled = [each for each in map(workbook.get_sheet_by_name, names) if each.height]
    except CalamineError:
        raise BdtError(
            f"{path} is not a workbook that can be read. Save it again as xlsx, or as CSV."
        ) from None
    if len(filled) > 1:
        raise BdtError(
            f"{path} has several sheets: {listed(each.name for each in filled)}. Choose one with --sheet."
        )
    if not filled:
        raise BdtError(f"{path} is empty." if sheet is None else f"Sheet {sheet!r} of {path} is empty.")
    rows = ([_as_text(cell) for cell in row] for row in filled[0].to_python(skip_empty_area=False))
    return filled[0].name, enumerate(rows, 1)


def _as_text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
