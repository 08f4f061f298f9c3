"""Find the tables that both sides read, and the columns of those that the scripts use."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from bdt._errors import BdtError
from bdt.files import EditableTable, read_editable
from bdt.parity.experiments.vary._columns import Column
from bdt.parity.recording import Recording, Statement
from bdt.parity.running import TABLES, Project

MOST_BYTES = 50_000_000

# With any of these, a script may use columns that it never names.
_TAKES_WHOLE_TABLES = re.compile(
    r"~ *\.(?!\w)|na\.omit|complete\.cases|drop_?na\(\)|as\.matrix|\[ *, *[-\d]|\[-|across|everything|"
    r"_with\(|pivot_longer|melt|\b(col)?names\(|\.columns|\.iloc|\.filter\((like|regex)|select_dtypes|"
    r"\b[ls]apply\("
)
_LITERAL = re.compile(r"\d{4}-\d\d-\d\d|(?<![\w.])-?\d+(?:\.\d+)?(?![\w.])")
_CONSTANT = re.compile(r"[\w.]+ *(<-|=) *(c\(|as\.Date\(|\[|\()?[-\d\s.,\"'Inf]+[)\]]?")


@dataclass(frozen=True, eq=False)
class DataFile:
    """This is a table that both sides read."""

    name: str  # its path in R's project
    path: Path
    table: EditableTable
    columns: Sequence[Column]  # those that the scripts use

    @property
    def rows(self) -> range:
        return range(len(self.table.rows))

    @property
    def is_a_lookup(self) -> bool:
        """Tell whether it has one row for each key of another table."""
        return any(column.is_key and column.is_unique for column in self.columns)


def is_a_table(path: Path) -> bool:
    return Path(path.name.removesuffix(".gz")).suffix.lower() in TABLES


def shared_tables(r: Recording, port: Recording, projects: Sequence[Project]) -> dict[str, Path]:
    """Return the files that both sides read from their copies of the project, by their paths in R's.

    A copy has a plain file in the place of each link, so links are not followed.
    """
    in_r, in_port = (
        [
            Path(os.path.normpath(side.script.absolute().parent.resolve() / name))
            for name in side.files.readers
            if name not in side.files.read_in_place
        ]
        for side in (r, port)
    )
    return {
        path.relative_to(projects[0].root).as_posix(): path
        for path in in_r
        if path in in_port and is_a_table(path)
        if all(path.is_relative_to(project.root) for project in projects)
    }


def read_tables(paths: dict[str, Path], statements: Sequence[Statement]) -> tuple[list[DataFile], list[str]]:
    """Return the tables that can be varied, and for each other one the reason why it cannot."""
    code = [statement.code for statement in statements]
    words = sorted({word for text in code for word in re.findall(r"[^\W\d]\w*", text)})
    tables, reasons = dict[str, EditableTable](), []
    for name, path in paths.items():
        try:
            if path.stat().st_size > MOST_BYTES:
                raise BdtError(f"It has more than {MOST_BYTES // 10**6} MB, which is the limit.")
            table = read_editable(path, words, list(_declared_gaps(statements, path.name)))
            if not table.rows:
                raise BdtError("It has no rows.")
            tables[name] = table
        except BdtError as error:
            reasons.append(f"{name} was not varied. {error}")
    files = []
    for name, table in tables.items():
        keys = {column for other in tables.values() if other is not table for column in other.names}
        files.append(DataFile(name, paths[name], table, list(_used_columns(table, keys, code))))
    return files, reasons


def _declared_gaps(statements: Sequence[Statement], file: str) -> Iterator[str]:
    """Yield the spellings of a gap that R's reader is given, which is any reader if none names the file."""
    is_named = any(file in statement.code and statement.calls for statement in statements)
    for statement in (statement for statement in statements if file in statement.code or not is_named):
        for call in statement.calls:
            yield from re.findall(r'"([^"]*)"', call.options.get("na.strings") or call.options.get("na", ""))


def _used_columns(table: EditableTable, keys: set[str], code: Sequence[str]) -> Iterator[Column]:
    naming = [[text for text in code if names_column(text, name)] for name in table.names]
    uses_all = not any(naming) or any(map(_TAKES_WHOLE_TABLES.search, code))
    constants = [text for text in code if _CONSTANT.fullmatch(text)]
    for at, name in enumerate(table.names):
        if name and (uses_all or naming[at] or name in keys):
            values = [row[at] for row in table.rows]
            literals = list(dict.fromkeys(_literals_in([*naming[at], *constants])))
            yield Column(name, at, values, table.gaps[at], name in keys, literals)


def names_column(code: str, column: str) -> bool:
    """Tell whether some code names a column. R's reader puts points in a name, and a script may tidy it."""
    pattern = r"[\W_]*".join(map(re.escape, re.findall(r"[^\W_]+", column)))
    return bool(pattern and re.search(rf"(?<![^\W_]){pattern}(?![^\W_])", code, re.IGNORECASE))


def _literals_in(code: Sequence[str]) -> Iterator[float | date]:
    for text in _LITERAL.findall("\n".join(code)):
        with suppress(ValueError):
            yield date.fromisoformat(text) if text.count("-") == 2 else float(text)
