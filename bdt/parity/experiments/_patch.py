"""Hold the edits that worked, and write the patch that makes them in the user's own file."""

import difflib
import io
import tokenize
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bdt.parity.running import Port
from bdt.parity.verdicts import Audit, Fix


@dataclass(frozen=True)
class Repair:
    """This is the outcome of `--repair`."""

    fixes: Sequence[Fix]
    after: Audit  # of the port with them
    runs: int
    is_cut_short: bool
    patch: bytes | None
    imports: Sequence[str]
    cells: Sequence[str]  # of the port with them


def patch_for(port: Port, cells: Sequence[str]) -> bytes | None:
    """Return a unified diff, in the file's own encoding and line endings. A notebook gets none."""
    edited = [
        (cell, new)
        for cell, new in zip(port.cells, port.with_sources(cells).cells, strict=True)
        if cell != new
    ]
    if not all(cell.is_verbatim for cell, _ in edited):
        return None
    content = port.path.read_bytes()
    encoding = tokenize.detect_encoding(io.BytesIO(content).readline)[0].removesuffix("-sig")
    old = _lines(content.decode(encoding))
    new, ending = list(old), "\r\n" if old[0].endswith("\r\n") else "\n"
    for cell, new_cell in reversed(edited):
        before, after = cell.source.split("\n"), new_cell.source.split("\n")
        steps = difflib.SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
        for step, start, end, first, last in reversed(steps):
            if step != "equal":
                new[start:end] = [line + ending for line in after[first:last]]
    if old[0].startswith("\ufeff"):
        new = ["\ufeff" * (at == 0) + line.removeprefix("\ufeff") for at, line in enumerate(new)]
    if not old[-1].endswith("\n"):
        new[-1] = new[-1].removesuffix(ending)
    # With these names, `git apply` takes the patch at the project's root.
    name = port.project.place_of(port.path, Path()).as_posix()
    name += "\t" * (" " in name)
    lines = difflib.unified_diff(old, new, f"a/{name}", f"b/{name}")
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    ).encode(encoding)


def added_imports(port: Port, cells: Sequence[str]) -> list[str]:
    old = {line for cell in port.cells for line in cell.source.split("\n")}
    return [
        line
        for text in cells
        for line in text.split("\n")
        if line not in old and line.startswith(("import ", "from "))
    ]


def _lines(text: str) -> list[str]:
    """Split text into lines. For the patch program, only a line feed ends one."""
    return io.StringIO(text, newline="\n").readlines()
