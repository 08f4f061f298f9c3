"""Define the records that a run leaves, in one form for R and for Python."""

from collections.abc import Callable, Collection, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any

from bdt.parity.figures import Figure


@dataclass(frozen=True)
class Call:
    """This is a function that a statement calls, with its named arguments as the script spells them."""

    name: str
    options: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Statement:
    """This is a statement of a script, or of a file that it sources or imports."""

    file: str  # by its path from the script's folder
    line: int  # in a notebook, from the top of its cell
    code: str
    cell: int | None = None
    calls: Sequence[Call] = ()
    texts: Sequence[str] = ()  # the literal texts in it
    is_in_loop: bool = False

    @property
    def place(self) -> str:
        return f"line {self.line}" if self.cell is None else f"cell {self.cell} line {self.line}"


class Form(StrEnum):
    """This is the kind of thing that was observed."""

    VARIABLE = "variable"
    COUNTER = "counter"  # of a loop
    LINK = "link"  # a function, its arguments, or a value that was not seen; it only joins others up
    OUTPUT = "output"
    FILE = "file"
    FIGURE = "figure"


@dataclass(eq=False)
class Observation:
    """This is one value of a variable, one piece of output, one file that was written, or one figure."""

    form: Form
    name: str = ""  # of a variable or a file
    statements: list[Statement] = field(default_factory=list)  # its maker, then others that had a part
    inputs: list["Observation"] = field(default_factory=list, repr=False)
    load: Callable[[], Any] | None = None  # None if there is no value, or it was not kept
    callers: Sequence[Statement] = ()  # those that were waiting on its statement, innermost first

    # Of a variable
    owner: str = ""  # the function or the module that it belongs to
    call: int = 1  # of that function
    is_in_main: bool = False  # its function holds the script's own steps
    is_used: bool = False  # a later statement reads it
    is_replaced: bool = False  # its name was later given to another value
    is_removed: bool = False

    is_withheld: bool = False  # it comes from stored answers, which left out its value and its text
    is_needed: bool = False  # it was a result, though the answers left it out
    is_summary: bool = False  # its value is only the numbers that its text shows

    # Of output
    text: str = ""
    prose: str = ""  # the line of a document round an inline value
    wording: str = ""  # what to call it, in its code's own words

    # Of a figure. It is None if stored answers left the figure out.
    figure: Callable[[], Figure] | None = None

    # What is known of R's value without loading it
    classes: Sequence[str] = ()
    rows: int | None = None
    columns: Sequence[str] = ()

    # What happened while it was made
    drew: bool = False  # random numbers; in a port, from a generator other than R's
    iterated: bool = False  # one of R's solvers ran, which stop when they are near enough
    terms: float = 0.0  # the largest number that went into a sum
    counts: Sequence[int] = ()  # how many values went into each variance or linear fit

    # How to store it: the bytes of a file, and which part of the list in that file it is, from 1
    content: Callable[[], bytes] | None = None
    part: int | None = None

    @property
    def statement(self) -> Statement | None:
        return self.statements[0] if self.statements else None

    @cached_property
    def called(self) -> frozenset[str]:
        """These are the functions that its own statements call."""
        return frozenset(call.name for statement in self.statements for call in statement.calls)

    def lineage(self, settled: Container[object] = ()) -> Iterator["Observation"]:
        """Yield this and all that it was computed from, nearest first, up to what is `settled`."""
        found, seen = [self], {self}
        for observation in found:
            yield observation
            new = [source for source in observation.inputs if source not in seen and source not in settled]
            found += new
            seen.update(new)


@dataclass(frozen=True)
class Files:
    """These are the files that a run used. Each goes by its path from the script's folder."""

    inputs: dict[str, str] = field(default_factory=dict)  # with the SHA-256 of each
    absent: Sequence[str] = ()  # those that it looked for in vain
    listings: Sequence[Sequence[str]] = ()  # how a folder was listed, the folder, the pattern, and a hash
    readers: Mapping[str, Sequence[Statement]] = field(default_factory=dict)  # the statements that read each
    written: Mapping[str, Callable[[], Path]] = field(default_factory=dict)  # where each is kept now
    outside: Sequence[Path] = ()  # those that it changed outside its copy of the project
    read_in_place: Sequence[str] = ()  # those that it read by their full paths, and so not from its copy


@dataclass(frozen=True)
class Recording:
    """This is all that one run of one side did."""

    script: Path
    source: str  # such as "live R", "stored answers" or "a table"
    observations: Sequence[Observation]  # in the order that they were made
    files: Files
    statements: Sequence[Statement] = ()
    versions: Mapping[str, str] = field(default_factory=dict)
    environment: Mapping[str, str] = field(default_factory=dict)  # the variables that the script read
    # For each name that a handled error left unbound: where and how the script failed.
    unmade: Mapping[str, str] = field(default_factory=dict)
    caveats: Sequence[str] = ()  # what a reader must know to weigh the verdict
    most_rows: int | None = None  # the highest row number in any of R's tables
    # A trial of edits goes on after a statement fails. These are the statements that did, with their errors.
    errors: Sequence[tuple[Statement, str]] = ()
    seconds: float = 0.0
    tighter: "Recording | None" = None  # the same script, with R's solvers run to the end
    # The statements whose fits are ill-conditioned or separated. That is checked only on varied data.
    ill_conditioned: Collection[Statement] = ()

    def value_of(self, name: str) -> Any:
        """Return the last value of a top-level variable."""
        load = self.variables[name].load
        return load and load()

    @property
    def variables(self) -> dict[str, Observation]:
        """These are the variables that the script leaves at its top level, by name."""
        return {
            observation.name: observation
            for observation in self.observations
            if observation.form in (Form.VARIABLE, Form.COUNTER)
            and not (observation.owner or observation.is_replaced or observation.is_removed)
        }
