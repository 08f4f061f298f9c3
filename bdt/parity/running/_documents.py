"""Read a script, a notebook or a document as the code that is to be run."""

import re
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from bdt._errors import BdtError, needs_extra

DOCUMENTS = (".rmd", ".qmd")
NOTEBOOKS = (".ipynb", *DOCUMENTS)

_SHORTCODE = re.compile(r"\s*\{\{< *(include|embed) +(.*?) *>\}\}\s*")
_CHUNK_START = re.compile(r"([\s>]*)(`{3,}) *\{(\w+)(.*)\}\s*")
_INLINE_PYTHON = re.compile(r"`\{python\} +([^`]+)`")
_SHELLS = ("bash", "sh", "zsh")
_MOST_INCLUDES = 20  # inside one another


@dataclass(frozen=True)
class CodeCell:
    """This is a piece of a port's code. A script is one cell."""

    source: str  # blank lines in front put a document's chunk at its own line
    file: Path
    number: int | None = None  # in a notebook, counting every cell from 1
    may_fail: bool = False
    is_verbatim: bool = True  # whether it stands in its file just as it is here, so that a patch can edit it


class Line(NamedTuple):
    text: str
    file: Path
    number: int


def lines_of(document: Path, folder: Path | None = None, depth: int = 0) -> Iterator[Line]:
    """Yield a document's lines, with those of each file that it includes in their place, as Quarto does."""
    if depth > _MOST_INCLUDES:
        raise BdtError(f"{document} includes itself.")
    folder = folder or document.parent  # Quarto finds every included file from the main document
    for number, text in enumerate(document.read_text("utf-8-sig", "replace").split("\n"), 1):
        shortcode = _SHORTCODE.fullmatch(text)
        if shortcode is None:
            yield Line(text, document, number)
        elif shortcode[1] == "embed":
            raise BdtError(
                f"{document} embeds output from {shortcode[2]} at line {number}, which bdt does not run. "
                "Compare that notebook on its own, and a copy of this document without that line."
            )
        else:
            yield from lines_of(_included(shortcode[2].strip("\"'"), folder), folder, depth + 1)


def _included(name: str, folder: Path) -> Path:
    """Return an included file's path. One that starts with a slash goes from the Quarto project's top."""
    tops = (parent for parent in (folder, *folder.absolute().parents) if (parent / "_quarto.yml").exists())
    return next(tops, folder) / name[1:] if name.startswith("/") else folder / name


def cells_of(port: Path) -> list[CodeCell]:
    """Return the cells that are to be run."""
    if port.suffix.lower() not in NOTEBOOKS:
        return [CodeCell(_script_text(port), port)]
    cells = _notebook_cells(port) if port.suffix.lower() == ".ipynb" else list(_document_cells(port))
    if not cells:
        raise BdtError(f"{port} has no Python code to run.")
    return cells


def _script_text(port: Path) -> str:
    try:
        with tokenize.open(port) as file:
            source = file.read()
    except (SyntaxError, UnicodeDecodeError):
        source = "\0"
    if "\0" in source or re.match(r'\s*\{\s*"(cells|metadata|nbformat)"', source):
        raise BdtError(f"{port} is not a Python script. If it is a notebook or a table, name it as one.")
    return source


def _notebook_cells(port: Path) -> list[CodeCell]:
    with needs_extra("notebooks", f"Reading {port.name}"):
        import nbformat

    try:
        notebook = nbformat.convert(nbformat.reader.reads(port.read_text("utf-8-sig")), 4)
        cells = list(enumerate(notebook.cells, 1))
    except (ValueError, AttributeError, KeyError, nbformat.ValidationError):
        raise BdtError(f"{port} is not a Jupyter notebook.") from None
    if (language := notebook.metadata.get("kernelspec", {}).get("language", "python")).lower() != "python":
        raise BdtError(f"{port} is a notebook in {language}, and not in Python.")
    return [
        CodeCell(cell.source, port, number, "raises-exception" in tags, is_verbatim=False)
        for number, cell in cells
        if cell.cell_type == "code" and "skip-execution" not in (tags := cell.metadata.get("tags", ()))
    ]


def _document_cells(port: Path) -> Iterator[CodeCell]:
    """Yield each Python chunk that is to be evaluated, and each inline expression."""
    lines = list(lines_of(port))
    defaults = _front_matter([line.text for line in lines], port).get("execute") or {}
    remaining = iter(lines)
    for line in remaining:
        if (start := _CHUNK_START.fullmatch(line.text)) is None:
            for code in _INLINE_PYTHON.findall(line.text):
                yield CodeCell("\n" * (line.number - 1) + code, line.file, is_verbatim=False)
            continue
        indent, fence, engine, header = start.groups()
        body = [text.removeprefix(indent) for text in _up_to(fence, remaining, line)]
        if engine not in ("python", *_SHELLS):
            continue
        options = defaults | _chunk_options(header, body, port)
        if options.get("eval", True) and "".join(body).strip():
            # The recorder notes a shell command, and does not run it.
            source = "\n" * line.number + ("\n".join(body) if engine == "python" else f"!{engine}")
            is_verbatim = engine == "python" and not indent and line.file == port
            yield CodeCell(source, line.file, None, bool(options.get("error")), is_verbatim)


def _front_matter(lines: list[str], port: Path) -> dict[str, Any]:
    has_one = lines[0] == "---" and "---" in lines[1:]
    return _settings(lines[1 : lines.index("---", 1)], port) if has_one else {}


def _up_to(fence: str, remaining: Iterator[Line], start: Line) -> Iterator[str]:
    for line in remaining:
        if line.text.strip(" \t\r>") == fence:
            return
        yield line.text
    raise BdtError(f"The chunk at line {start.number} of {start.file} is never closed.")


def _chunk_options(header: str, body: list[str], port: Path) -> dict[str, Any]:
    """Return the options in a chunk's header, as R Markdown has them, and in its #| lines, as Quarto does."""
    flags = re.findall(r"\b(eval|error) *= *(\w+)", header)
    in_header = {name: value.upper() not in ("FALSE", "F") for name, value in flags}
    return in_header | _settings([text[3:] for text in body if text.startswith("#| ")], port)


def _settings(lines: list[str], port: Path) -> dict[str, Any]:
    with needs_extra("notebooks", f"Reading {port.name}"):
        import yaml

    try:
        found = yaml.load("\n".join(lines), yaml.SafeLoader)
    except yaml.YAMLError as error:
        raise BdtError(f"{port} cannot be read as a document ({str(error).splitlines()[0]}).") from None
    return found if isinstance(found, dict) else {}
