"""Read the files that people have: tables, R's .rds and .RData, and saved models."""

from importlib import import_module
from typing import TYPE_CHECKING

from bdt.files._cells import (
    Batch,
    Cells,
    as_text,
    for_a_spreadsheet,
    looks_like_dates,
    loosely,
    matching_labels,
    read_labels,
    share,
    tidy_label,
)
from bdt.files._editable import EditableTable, Gap, RowValues, read_editable
from bdt.files._export import csv_rows, write_csv
from bdt.files._frame import read_frame
from bdt.files._numbers import DRESSED_NUMBER, looks_numeric, read_numbers
from bdt.files._r_file import (
    is_r_file,
    load_r_parser,
    r_variables,
    read_r,
    read_r_file,
    unreadable,
    unserialize,
)
from bdt.files._r_rows import with_rows_aligned
from bdt.files._source import Reading, Source, open_source

if TYPE_CHECKING:
    from bdt.files._models import is_mass_fit, load_model
else:

    def __getattr__(name):
        """Load the models, and with them scipy, only for a program that reads one."""
        if name not in ("is_mass_fit", "load_model"):
            raise AttributeError(f"module 'bdt.files' has no attribute {name!r}")
        return getattr(import_module("bdt.files._models"), name)


__all__ = [
    "DRESSED_NUMBER",
    "Batch",
    "Cells",
    "EditableTable",
    "Gap",
    "Reading",
    "RowValues",
    "Source",
    "as_text",
    "csv_rows",
    "for_a_spreadsheet",
    "is_mass_fit",
    "is_r_file",
    "load_model",
    "load_r_parser",
    "looks_like_dates",
    "looks_numeric",
    "loosely",
    "matching_labels",
    "open_source",
    "r_variables",
    "read_editable",
    "read_frame",
    "read_labels",
    "read_numbers",
    "read_r",
    "read_r_file",
    "share",
    "tidy_label",
    "unreadable",
    "unserialize",
    "with_rows_aligned",
    "write_csv",
]
