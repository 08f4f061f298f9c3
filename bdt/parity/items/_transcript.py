"""Read all that a script printed, from top to bottom, into the cells of each statement that printed it.

Where the value behind a text is known, and is plain data, the cells come from the value, with all its digits.
Otherwise they come from the text, and then take their further digits from the value if it has them.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

import numpy as np

from bdt._data import Floats, Mask
from bdt.parity.items._cell import Cell
from bdt.parity.items._from_text import TextReader
from bdt.parity.items._from_value import Place, cells_in
from bdt.parity.items._labels import words_of
from bdt.parity.items._pieces import Author, Piece
from bdt.parity.items._tokens import tokens_in
from bdt.parity.recording import Observation
from bdt.parity.values import Array, Parts, Value, leaves

# A value with more cells than this is compared as a whole.
MOST_CELLS = 3_000
# R prints an object of these classes as the data that it holds.
_PLAIN_CLASSES = frozenset([
    "data.frame", "tbl_df", "tbl", "grouped_df", "spec_tbl_df", "rowwise_df", "data.table", "table",
    "xtabs", "summaryDefault", "matrix", "array", "factor", "ordered", "Date", "POSIXct", "POSIXt",
    "difftime", "noquote", "ts", "mts", "list", "numeric", "AsIs", "by", "loadings",
])  # fmt: skip
# These parts are what a fit or a test has found. Its print method adds much else, which a port may leave out.
_FINDINGS = (
    "coefficients",
    "p.value",
    "Pr(>F)",
    "Pr(>Chi)",
    "sdev",
    "importance",
    "means",
    "table",
    "auc",
    "centers",
    "scaling",
    "median",
    "diff",
    "lwr",
    "upr",
    "p adj",
    "p",
    "p.adj",
    "solution",
)
_MOST_PART_VALUES = 2_000
# A longer part that is no finding, such as the residuals, would hold any printed number by chance.
_MOST_VALUES_IN_AN_EXTRA = 3
_HALF_A_UNIT = 0.501  # with room for the rounding of doubles
# A computed number has some 16 digits, so one with no more than this many may have been rounded.
_MOST_ROUNDED_DIGITS = 10
_CLAUSE_END = re.compile(r"[,;.]\s")


def size_of(value: Value) -> int:
    return sum(part.values.size for _, part in leaves(value) if isinstance(part, Array))


def is_plain(observation: Observation, value: Value) -> bool:
    """Tell whether a printed value is data, and no object with a print method of its own."""
    if isinstance(value, Array):
        return set(observation.classes) <= _PLAIN_CLASSES
    if not (isinstance(value, Parts) and value.fitted is None and value.kind == "list"):
        return False
    parts_are_plain = all(is_plain(replace(observation, classes=()), part) for part in value.values())
    return parts_are_plain and set(observation.classes) <= _PLAIN_CLASSES and not observation.is_summary


class Transcript:
    """This takes a script's output in turn, and adds each piece's cells to the list that comes with it.

    Bare text is held back until a value follows or `finish` is called, since one line may have several
    authors.
    """

    def __init__(self, value_of: Callable[[Observation], Value]) -> None:
        self._value_of, self._reader = value_of, TextReader()
        self._waiting: list[Piece] = []
        self.shown_numbers: dict[Observation, dict[str, list[float]]] = {}

    def add(self, output: Observation, author: Author, cells: list[Cell]) -> None:
        value = None if output.load is None else self._value_of(output)
        if output.prose:
            self._add_inline(output, value, author, cells)
        elif value is None or (
            isinstance(value, Array) and value.values.size == 1 and self._is_in_a_line(output)
        ):
            self._waiting.append(Piece(output.text, author, cells))
        elif is_plain(output, value):
            self._add_value(output, value, author, cells)
        else:
            self._add_object(output, value, author, cells)

    def finish(self) -> None:
        self._reader.read(self._waiting)
        self._waiting = []

    def _is_in_a_line(self, output: Observation) -> bool:
        """Tell whether a number was printed among other words, as Python's print does with numpy's."""
        return bool(output.text) and "\n" not in output.text and not output.text.startswith("[")

    def _context(self) -> frozenset[str]:
        """Return the words that lead up to a value: its heading, and the start of its line."""
        start = "".join(piece.text for piece in self._waiting[-5:]).rpartition("\n")[2]
        self.finish()
        self._reader.end_table()
        return self._reader.heading | words_of(start)

    def _add_value(self, output: Observation, value: Value, author: Author, cells: list[Cell]) -> None:
        """Add the cells of plain data from the value itself, with all its digits."""
        context = self._context()
        if size_of(value) > MOST_CELLS:
            return
        if sentence := _as_one_sentence(value):
            self._waiting.append(Piece(f"{sentence}\n", author, cells))
            return
        is_formatted = isinstance(value, Array) and value.is_text and bool(output.classes)
        rounding = replace(author.rounding, is_open=author.rounding.is_open or is_formatted)
        found = list(cells_in(value, Place(rounding, context, literals=author.literals)))
        for cell in found:
            cell.labels = cell.labels or context
        cells += [*found, *_uncovered(output.text, found, context)]

    def _add_inline(
        self, output: Observation, value: Value | None, author: Author, cells: list[Cell]
    ) -> None:
        """Add the cells of a document's inline value, which the prose round its code labels."""
        code = output.statement.code if output.statement else ""
        before, _, after = output.prose.partition(f"`r {code}")
        before, after = before.rpartition("`")[2], after.partition("`")[2].partition("`")[0]
        found, reader = list[Cell](), TextReader()
        if isinstance(value, Array) and not value.is_text:
            found += cells_in(value, Place(author.rounding))
        else:
            # With no literal texts to go by, even a word counts as a value.
            reader.read([Piece(output.text, replace(author, literals=()), found)])
        near = [*_CLAUSE_END.split(before)[-1].split()[-3:], *_CLAUSE_END.split(after)[0].split()[:1]]
        for cell in found:
            cell.labels |= words_of(" ".join(near))
            cell.context, cell.where = words_of(f"{before} {after}"), " ".join(before.split()[-3:])
            cell.is_percentage |= after.lstrip().startswith("%")
        cells += found

    def _add_object(self, output: Observation, value: Value, author: Author, cells: list[Cell]) -> None:
        """Add the cells in the text of a print method. Those beside a fit's main findings are optional."""
        context, found = self._context(), list[Cell]()
        is_table = "knitr_kable" in output.classes
        reader = TextReader()
        reader.heading = context
        literals = ["Table", *author.literals] if is_table else []
        method = Author(replace(author.rounding, is_open=True), literals, is_library=not is_table)
        reader.read([Piece(output.text, method, found)])
        if is_table:
            _share_units(found)
        else:
            self.shown_numbers[output] = shown = _refine([cell for cell in found if not cell.is_label], value)
            has_findings = any(name in _FINDINGS for name in shown)
            for cell in found:
                is_wording = not cell.part and cell.value % 1 == 0  # as in "95% confidence level"
                cell.is_optional = (
                    has_findings or is_wording or not output.classes
                ) and cell.part not in _FINDINGS
        cells += found


def _as_one_sentence(value: Value) -> str | None:
    """Return a value's text, if it is a single one with no name, as from `print(paste(...))`."""
    is_one_text = (
        isinstance(value, Array) and value.is_text and value.values.size == 1 and value.names[0] is None
    )
    return value.values.item() if isinstance(value, Array) and is_one_text else None


def _share_units(cells: Sequence[Cell]) -> None:
    """Read a 0 among numbers with three decimals as 0.000, since kable drops a column's last zeros."""
    finest = min((cell.unit for cell in cells if cell.unit), default=0.0)
    for cell in cells:
        cell.unit = finest if cell.unit == 1 and not cell.value else cell.unit


def _refine(cells: Sequence[Cell], value: Value) -> dict[str, list[float]]:
    """Give each printed number the digits and the name of the part that it shows, and return those parts.

    The most precise numbers choose first, and each of the object's values serves one number only.
    """
    parts, shown = _numeric_parts(value), dict[str, list[float]]()
    free = [np.ones(len(values), bool) for _, values in parts]
    for cell in sorted(cells, key=_relative_unit):
        for (name, values), is_free in zip(parts, free, strict=True):
            if (place := _place_shown(cell, name, values, is_free)) is None:
                continue
            is_free[place], number = False, float(values[place])
            shown.setdefault(name, []).append(number)
            cell.part, cell.context = name, cell.context | words_of(name)
            cell.unit = 0.0 if cell.bound else min(cell.unit, _last_place(number))
            cell.value, cell.bound = number, 0
            break
    return shown


def _numeric_parts(value: Value) -> list[tuple[str, Floats]]:
    """Return the parts that a printed number may show: the findings first, and then the smallest."""
    parts = [
        (_part_of(path), part.values.ravel())
        for path, part in leaves(value)
        if isinstance(part, Array) and not part.is_text and part.values.size <= _MOST_PART_VALUES
    ]
    return sorted(parts, key=lambda part: (part[0] not in _FINDINGS, part[1].size))


def _relative_unit(cell: Cell) -> float:
    return np.inf if cell.bound else cell.unit / (abs(cell.value) or 1)


def _place_shown(cell: Cell, name: str, values: Floats, is_free: Mask) -> int | None:
    """Return the place in a part of the value that a printed number shows, or None if that is in doubt."""
    is_a_finding = name in _FINDINGS
    if not is_a_finding and (cell.bound or values.size > _MOST_VALUES_IN_AN_EXTRA):
        return None
    if cell.bound < 0:
        is_near = (values < cell.value) & (values >= 0)
    else:
        is_near = np.isclose(values, cell.value, 0, cell.unit * _HALF_A_UNIT) & np.isfinite(values)
    places = np.flatnonzero(is_near & is_free)
    if len(np.unique(values[places])) != 1:
        return None
    has_two_digits = abs(cell.value) >= 10 * cell.unit
    is_telling = has_two_digits or cell.bound or (is_a_finding and cell.unit < 1)
    return int(places[0]) if is_telling or values[places[0]] == cell.value else None


def _part_of(path: str) -> str:
    """Return the part that a path lies in. One fit may hold several, as a survival curve for each group."""
    return last if (last := path.rpartition("$")[2]) in _FINDINGS else path.partition("$")[0]


def _last_place(value: float) -> float:
    """Return the unit of a short number's last digit, as `summary` may have rounded it, and else 0."""
    _, digits, exponent = Decimal(repr(value)).as_tuple()
    return 10.0 ** int(exponent) if len(digits) <= _MOST_ROUNDED_DIGITS else 0.0


def _uncovered(text: str, cells: Sequence[Cell], context: frozenset[str]) -> Iterator[Cell]:
    """Yield each decimal number in the text that the value does not hold, such as one in an attribute."""
    if "attr(," not in text:
        return
    values = np.array([cell.value for cell in cells])
    for token in (token for line in text.split("\n") for token in tokens_in(line)):
        if token.value is not None and token.unit and not (np.abs(values - token.value) <= token.unit).any():
            yield Cell(token.value, context, context, unit=token.unit, is_optional=True)
