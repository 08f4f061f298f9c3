"""An item is one thing to compare: a variable's value, a statement's output, a file or a figure."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from fnmatch import fnmatchcase
from functools import cached_property

from bdt.parity.figures import Figure
from bdt.parity.items._cell import Cell
from bdt.parity.items._from_text import TextReader
from bdt.parity.items._from_value import Place, cells_in
from bdt.parity.items._labels import words_of
from bdt.parity.items._pieces import Author, Piece
from bdt.parity.items._precision import Rounding
from bdt.parity.items._transcript import MOST_CELLS, size_of
from bdt.parity.judge import Digest, as_table, digest, height
from bdt.parity.objects import as_value
from bdt.parity.recording import Form, Observation, Prose, Recording, Statement
from bdt.parity.values import Array, Opaque, Value, folded, plain

# Values up to this size stay in memory. Any other is read again when it is needed.
_SMALL = 10_000
# A variable's name says what each of so few values is. Of more, it labels only those with no label of their
# own.
_FEW_CELLS = 3


class Role(StrEnum):
    """This is the part that an item plays in its script."""

    RESULT = "result"  # the analysis delivers it, so it needs a partner that agrees
    STEP = "step"  # it leads to a result
    LOOK = "look"  # at the data, as with head()
    TIMING = "timing"
    TEXT = "text"  # with no value in it, such as a heading


class Values:
    """This loads observations' values. It keeps the small ones, and the last two of the others."""

    def __init__(self) -> None:
        self._small: dict[Observation, Value] = {}
        self._recent: dict[Observation, Value] = {}

    def __call__(self, observation: Observation) -> Value:
        if (value := self._small.get(observation, self._recent.get(observation))) is not None:
            return value
        try:
            loaded = Opaque("value that was not kept") if observation.load is None else observation.load()
            value = Opaque("text") if isinstance(loaded, Prose) else as_value(loaded)
        except (TypeError, ValueError, OverflowError, NotImplementedError):
            value = Opaque("kind of value that cannot be read")
        if size_of(value) <= _SMALL:
            self._small[observation] = value
        else:
            self._recent = dict(list(self._recent.items())[-1:]) | {observation: value}
        return value


@dataclass(eq=False)
class Item:
    """This is a variable's value, all that a statement printed, a file or a figure."""

    observations: list[Observation]  # several, if one statement printed again and again
    values: Values
    role: Role = Role.STEP
    variable: str = ""  # the variable that it is or that it prints, or a file's name
    name: str = ""  # unique on its side; it may hold a line number, as in printed@12
    label: str = ""  # another unique name, which survives an edit of the script
    order: int = 0
    printed_cells: list[Cell] = field(default_factory=list)
    _cells: dict[int, list[Cell]] = field(default_factory=dict)

    @property
    def first(self) -> Observation:
        return self.observations[0]

    @property
    def form(self) -> Form:
        return self.first.form

    @property
    def statement(self) -> Statement | None:
        return self.first.statement

    @property
    def figure(self) -> Figure | None:
        """This is what it draws, if it is a figure that was kept."""
        return self.first.figure and self.first.figure()

    @cached_property
    def text(self) -> str:
        """This is all that it printed."""
        return "".join(observation.text for observation in self.observations)

    @property
    def is_printed(self) -> bool:
        return self.form is Form.OUTPUT

    @property
    def is_reported(self) -> bool:
        """Tell whether a reader of the analysis gets to see it."""
        return self.form in (Form.OUTPUT, Form.FILE)

    @property
    def is_prose(self) -> bool:
        """Tell whether it is a file of free text."""
        return self.form is Form.FILE and self.value() == Opaque("text")

    @property
    def title(self) -> str:
        """This is what a sentence calls it."""
        return f'"{self.first.wording}"' if self.is_printed else self.name

    def lineage(self) -> Iterator[Observation]:
        return self.first.lineage()

    @cached_property
    def is_one_value(self) -> bool:
        """Tell whether a single value lies behind it.

        Words may be printed round that, but no other number.
        """
        shown = [observation for observation in self.observations if observation.load is not None]
        has_other_numbers = any(
            re.search(r"\d", observation.text)
            for observation in self.observations
            if observation.load is None
        )
        return not self.is_printed or (len(shown) == 1 and not has_other_numbers and not shown[0].is_summary)

    @cached_property
    def rows_and_columns(self) -> tuple[int, list[str]] | None:
        """These are its height and its columns' names, or None if it is no table."""
        value = self.value()
        table = None if isinstance(value, Array) and value.values.ndim == 1 else as_table(value)
        return None if table is None else (height(table), list(table))

    def value(self) -> Value:
        """Return it as one value. Text, and values printed one by one, give their numbers in turn."""
        if self.is_one_value:
            return self.values(
                next((observation for observation in self.observations if observation.load), self.first)
            )
        return plain([cell.value for cell in self.printed_cells if not (cell.is_label or cell.word)])

    @cached_property
    def digest(self) -> Digest:
        return digest(self.value())

    @cached_property
    def size(self) -> int:
        """This is its number of values."""
        if self.is_printed and self.printed_cells:
            return sum(not cell.is_label for cell in self.printed_cells)
        return size_of(self.value())

    @cached_property
    def words(self) -> frozenset[str]:
        """These are the words in the name of its variable or its file."""
        return words_of(
            self.variable.rpartition("/")[2].rpartition(".")[0] if self.form is Form.FILE else self.variable
        )

    def cells(self, most_values: int = MOST_CELLS) -> list[Cell]:
        """Return its cells, but for those of any array with more than `most_values`."""
        if self.is_printed:
            return self.printed_cells
        if most_values not in self._cells:
            self._cells[most_values] = self._cells_of_value(most_values)
        return self._cells[most_values]

    def _cells_of_value(self, most_values: int) -> list[Cell]:
        found: list[Cell] = []
        if self.is_prose and self.first.load is not None:
            statements = (statement for observation in self.lineage() for statement in observation.statements)
            author = Author(
                Rounding(is_open=True), [text for statement in statements for text in statement.texts]
            )
            TextReader().read([Piece(self.first.load(), author, found)])
        found += cells_in(self.value(), Place(Rounding(), self.words, most_values=most_values))
        for cell in found:
            if len(found) <= _FEW_CELLS or not cell.labels:
                cell.labels |= self.words
        return found


@dataclass(frozen=True)
class Side:
    """This holds the items of one run, in the order that they were made."""

    recording: Recording
    items: Sequence[Item]
    # For each object that R printed, the numbers that its text shows, in full and by the names of its parts.
    shown_numbers: Mapping[Observation, Mapping[str, Sequence[float]]] = field(default_factory=dict)

    @cached_property
    def item_of(self) -> dict[Observation, Item]:
        return {observation: item for item in self.items for observation in item.observations}

    @cached_property
    def by_name(self) -> dict[str, Item]:
        return {item.label: item for item in self.items} | {item.name: item for item in self.items}

    @cached_property
    def superseded(self) -> frozenset[Item]:
        """These are the values that gave way to another of their name, and that nothing was made from."""
        used = {
            source
            for item in self.items
            for source in item.first.inputs
            if item.is_printed or source.name != item.variable
        }
        return frozenset(item for item in self.items if item.first.is_replaced and item.first not in used)

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """These are the words that the script itself spells out, in texts and as the names of arguments."""
        statements = self.recording.statements
        texts = {text for statement in statements for text in statement.texts}
        texts |= {name for statement in statements for call in statement.calls for name in call.options}
        return frozenset[str]().union(*map(words_of, texts))

    @cached_property
    def column_names(self) -> list[str]:
        """These are the names of the columns of all its tables, longest first."""
        names = {name for observation in self.recording.observations for name in observation.columns}
        return sorted(names, key=len, reverse=True)

    def named(self, pattern: str) -> list[Item]:
        """Return the items that a name stands for. A variable's name covers all its values and prints."""
        exact = self.by_name.get(pattern)
        found = [
            item for item in self.items if item is exact or fnmatchcase(item.variable or "printed", pattern)
        ]
        found = found or [
            item for item in self.items if fnmatchcase(item.name, pattern) or fnmatchcase(item.label, pattern)
        ]
        return found or [
            item for item in self.items if item.variable and folded(item.variable) == folded(pattern)
        ]
