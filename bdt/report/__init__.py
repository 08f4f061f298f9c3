"""Define the report that a workflow returns, and the one renderer that writes it."""

from bdt._atomic import Writer, unwinding_on_sigterm, write_whole
from bdt._errors import counted, listed
from bdt.report._content import (
    Beside,
    Block,
    Code,
    Notes,
    Paragraph,
    Progress,
    Report,
    ReportFigure,
    ReportTable,
    Section,
    VerdictBox,
    figure_files,
    new_figure,
    png,
    writer_of,
)
from bdt.report._folder import PAGE, check_destination, check_folder, file_hash, withdraw_report, write_report
from bdt.report._render import printable

__all__ = [
    "PAGE",
    "Beside",
    "Block",
    "Code",
    "Notes",
    "Paragraph",
    "Progress",
    "Report",
    "ReportFigure",
    "ReportTable",
    "Section",
    "VerdictBox",
    "Writer",
    "check_destination",
    "check_folder",
    "counted",
    "figure_files",
    "file_hash",
    "listed",
    "new_figure",
    "png",
    "printable",
    "unwinding_on_sigterm",
    "withdraw_report",
    "write_report",
    "write_whole",
    "writer_of",
]
