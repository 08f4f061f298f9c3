"""Define the options that several commands share."""

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from bdt._shell import shell_join


class Decimal(StrEnum):
    POINT = "point"
    COMMA = "comma"


class Gaps(StrEnum):
    MARGINALIZE = "marginalize"


Folder = Annotated[Path, Option("--out", metavar="DIR", help="The folder to write to.")]
Live = Annotated[bool, Option("--live", help="Check against your own R.")]
DataFile = Annotated[
    Path,
    Argument(metavar="FILE", help="Text such as CSV, or xlsx, Parquet, Stata, SPSS, SAS, .rds or .RData."),
]

Sheet = Annotated[
    str | None, Option(metavar="NAME", help="The workbook's sheet, or the .RData's data frame.")
]
DecimalMark = Annotated[Decimal | None, Option(help="The decimal mark. The other one then marks thousands.")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="The text's encoding, such as cp1251.")]
Separator = Annotated[
    str | None,
    Option("--sep", metavar="CHARACTER", help="What separates cells; or tab, or space for any white space."),
]
Header = Annotated[
    bool | None,
    Option(
        "--header/--no-header", help="With no header, the columns are V1, V2 and so on.", show_default=False
    ),
]
Skip = Annotated[int | None, Option(metavar="N", min=0, help="The number of lines above the table.")]
Missing = Annotated[
    list[str] | None, Option("--na", metavar="TEXT", help="What stands for a missing value. Repeatable.")
]


def command_line(context: Context) -> str:
    """Return the command as it was typed. A report may be shared, so the home folder is spelt ~."""
    home = f"{Path.home()}{os.sep}"
    return shell_join(["bdt", *context.obj]).replace(home, f"~{os.sep}")
