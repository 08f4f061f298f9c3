"""Read the files that a script wrote, and those that stand in for a script."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from bdt._errors import BdtError
from bdt.files import is_r_file, r_variables, read_frame, read_r_file, unreadable, unserialize
from bdt.parity.recording._model import Files, Form, Observation, Recording
from bdt.parity.running import TABLES
from bdt.parity.values import Opaque
from bdt.r import MOST_UNPACKED_BYTES
from bdt.report import file_hash

PICTURES = (".png", ".pdf", ".svg", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".eps", ".ps", ".gif")
_PROSE = (".txt", ".md", ".log", ".out", ".tex", "")
_MOST_PROSE_BYTES = 10_000_000


class Prose(str):
    """This is the content of a file of free text. It is compared as printed text is."""


def r_value(content: bytes) -> Any:
    """Return the value that R's recorder saved, or a placeholder that says why it cannot be read."""
    try:
        return unserialize(content, "A value") if len(content) <= MOST_UNPACKED_BYTES else unreadable(None)
    except BdtError as error:
        return unreadable(error)


def file_value(path: Path) -> Any:
    """Return what a written file holds."""
    suffix = path.suffix.lower()
    try:
        if suffix in PICTURES:
            return Opaque("plot")
        if is_r_file(path):
            return read_r_file(path)[0]
        if suffix == ".json":
            return json.loads(path.read_bytes())
        with suppress(BdtError):
            table = read_frame(path, [], may_have_a_title=False) if suffix in TABLES else None
            if table is not None and (suffix not in _PROSE or _is_tabular(table)):
                return table
        if suffix in (*_PROSE, ".csv", ".tsv") and path.stat().st_size <= _MOST_PROSE_BYTES:
            return Prose(path.read_text("utf-8"))
    except (BdtError, ValueError):
        pass
    return Opaque(f"file that cannot be read, with the SHA-256 {file_hash(path)}")


def _is_tabular(table: pd.DataFrame) -> bool:
    """Tell a table in a .txt file from lines of prose that happen to have as many words each."""
    has_numbers = any(column.dtype.kind in "iuf" for _, column in table.items())
    return (
        table.shape[1] > 1
        and len(table) > 1
        and has_numbers
        and not re.search(r"\d\.\d|[:=]", " ".join(table.columns))
    )


def _without_options(message: str) -> str:
    """Rewrite a reader's message without its advice on options, which only `analyze` has."""
    clauses = re.split(r"(?<=[.;]) (?=[A-Z]|or |if )", message)
    kept = " ".join(clause for clause in clauses if " --" not in clause)
    return (
        message
        if kept == message
        else f"{kept.rstrip('.;')}. Save it as CSV in UTF-8, with a header, commas and decimal points."
    )


def table_recording(path: Path, key: Sequence[str]) -> Recording:
    """Return a table's file as a recording with one value."""
    try:
        frame = read_frame(path, list(key))
    except BdtError as error:
        raise BdtError(_without_options(str(error))) from None
    table = Observation(Form.FILE, path.name, load=lambda: frame, rows=len(frame))
    return Recording(path, "a table", [table], Files({path.name: file_hash(path)}))


def workspace_recording(path: Path) -> Recording:
    """Return a saved workspace as a recording of its variables."""
    variables = (item for item in r_variables(path).items() if not item[0].startswith("."))
    observations = [Observation(Form.VARIABLE, name, load=load) for name, load in variables]
    return Recording(path, "a saved workspace", observations, Files({path.name: file_hash(path)}))
