"""Lay out numbers, named vectors and matrices as R prints them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from math import isfinite

import numpy as np

from bdt._data import Floats

_LINE_WIDTH = 80
_CALL_WIDTH = 60
_EPSILON = 2.0**-52
_NOT_FINITE = {"nan": "NA", "inf": "Inf", "-inf": "-Inf"}
_ESCAPES = {
    "\\": "\\\\",
    "\a": "\\a",
    "\b": "\\b",
    "\f": "\\f",
    "\n": "\\n",
    "\r": "\\r",
    "\t": "\\t",
    "\v": "\\v",
}


def format_numbers(values: Iterable[float], digits: int = 7, scipen: int = 0) -> list[str]:
    """Give numbers one format: the fewest decimals that show each to `digits` digits.

    R: ``format(x, digits = digits, trim = TRUE)``. Scientific notation wins only if it is narrower, by more
    than `scipen` characters.
    """
    numbers = [float(value) + 0.0 for value in values]  # adding zero turns -0 into 0
    decimals = mantissa_decimals = 0
    for number in filter(isfinite, numbers):
        mantissa, exponent = f"{abs(number):.{digits - 1}e}".split("e")
        needed = len(mantissa.partition(".")[2].rstrip("0"))
        decimals, mantissa_decimals = max(decimals, needed - int(exponent)), max(mantissa_decimals, needed)
    fixed = [f"{number:.{decimals}f}" for number in numbers]
    scientific = [f"{number:.{mantissa_decimals}e}" for number in numbers]
    is_fixed = max(map(len, fixed), default=0) <= max(map(len, scientific), default=0) + scipen
    return [_NOT_FINITE.get(text, text) for text in (fixed if is_fixed else scientific)]


def format_p_values(values: Sequence[float], digits: int) -> list[str]:
    """Format p-values. R: ``format.pval``.

    Those under the machine's precision become a bound, as wide as the rest allow.
    """
    texts = ["NA"] * len(values)
    for low, high in ((1e-4, np.inf), (_EPSILON, 1e-4)):
        positions = [at for at, value in enumerate(values) if low <= value < high]
        for at, text in zip(positions, format_numbers([values[at] for at in positions], digits), strict=True):
            texts[at] = text
    widest = max((len(text) for text in texts if text != "NA"), default=99)
    bound = format_numbers([_EPSILON], max(1, digits - 2 if widest >= digits + 4 else widest - 7))[0]
    return [
        f"<{' ' if widest > 6 else ''}{bound}" if value < _EPSILON else text
        for value, text in zip(values, texts, strict=True)
    ]


def as_character(value: object) -> str:
    """Spell a label. R: ``as.character``."""
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    if isinstance(value, float) and abs(value) < float("inf"):
        return format_numbers([value], digits=15)[0]
    return str(value)


def format_call(call: str) -> str:
    """Wrap a call: once a line is long enough, it ends at the next comma or spaced operator."""
    lines = [""]
    for piece in re.findall(r"(?:`[^`]*`|.)+?(?:, | [-+*] |$)", call):
        if len(lines[-1].lstrip()) > _CALL_WIDTH:
            lines.append("    ")
        lines[-1] += piece
    return "\n".join(lines)


def format_named(names: Sequence[str], values: Floats) -> str:
    """Lay out a named vector: names above values, all of one width."""
    rows = [escaped(name) for name in names], format_numbers(values)
    width = max(_width(text) for row in rows for text in row)
    per_line = max(1, _LINE_WIDTH // (width + 1))
    return "\n".join(
        "".join(_padding(text, width) + text + " " for text in row[start : start + per_line])
        for start in range(0, len(names), per_line)
        for row in rows
    )


def format_table(title: str, names: Sequence[str], values: Floats) -> str:
    """Lay out a table of one factor."""
    return f"{escaped(title)}\n{format_named(names, values)}"


def format_matrix(
    row_names: Sequence[str],
    column_names: Sequence[str],
    values: Floats,
    titles: tuple[str, str] | None = None,
    alike: bool = False,
) -> str:
    """Lay out a matrix of numbers. Each column has its own format, unless they are `alike` as in a table."""
    if alike:
        texts = format_numbers(values.ravel())
        width = max(map(len, texts))
        cells = np.reshape([text.rjust(width) for text in texts], values.shape).T.tolist()
    else:
        cells = [format_numbers(column) for column in values.T]
    return format_cells(row_names, column_names, cells, titles)


def format_cells(
    row_names: Sequence[str],
    column_names: Sequence[str],
    columns: Sequence[Sequence[str]],
    titles: tuple[str, str] | None = None,
) -> str:
    """Lay out columns of text, wrapped at the line's width. `titles` name the rows and the columns."""
    stubs, heading = ["", *map(escaped, row_names)], []
    if titles is not None:
        # R indents the rows under a short title only as far as it must.
        widest = max(map(_width, stubs))
        indent = " " * max(2, _width(titles[0]) - widest)
        stubs = [escaped(titles[0]), *(indent + stub for stub in stubs[1:])]
        heading = [" " * (len(indent) + widest) + escaped(titles[1])]
    stub_width = max(map(_width, stubs))
    stubs = [stub + _padding(stub, stub_width) for stub in stubs]
    panels: list[list[str]] = []
    for name, column in zip(column_names, columns, strict=True):
        cells = [escaped(name), *column]
        width = max(map(_width, cells)) + 1
        if not panels or _width(panels[-1][0]) + width >= _LINE_WIDTH:
            panels.append(stubs)
        panels[-1] = [
            line + _padding(cell, width) + cell for line, cell in zip(panels[-1], cells, strict=True)
        ]
    return "\n".join(line for panel in panels for line in [*heading, *panel])


def escaped(text: str) -> str:
    """Spell out backslashes and control characters. R: ``encodeString``."""

    def escape(character: str) -> str:
        if unicodedata.category(character) != "Cc":
            return character
        return f"\\{ord(character):03o}" if character.isascii() else f"\\u{ord(character):04x}"

    return "".join(_ESCAPES.get(character) or escape(character) for character in text)


def _width(text: str) -> int:
    visible = (character for character in text if not unicodedata.combining(character))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in visible)


def _padding(text: str, width: int) -> str:
    return " " * (width - _width(text))
