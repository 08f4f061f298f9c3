"""What a run of either script leaves: each value that it made, and where that came from."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any

from bdt.parity.values import Opaque

_READS_THE_CLOCK = re.compile(r"\b(Sys\.time|proc\.time|system\.time)\(")


class Role(StrEnum):
    LAST = "last"  # a variable's last value
    EARLIER = "earlier"  # a value that it had before its name was used again
    DRAFT = "draft"  # one that was removed, or gave way to a value made from it
    PRINTED = "printed"
    SELECTION = "selection"  # a printed part of a variable
    FILE = "file"
    COUNTER = "counter"
    FUNCTION = "function"
    ARGUMENT = "argument"
    CLOCK = "clock"  # a timing


@dataclass(frozen=True)
class Call:
    """A function that R's statement calls, with its named arguments as R spells them."""

    name: str
    options: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Step:
    """A statement. In a notebook, its line counts from the top of its cell."""

    line: int
    code: str
    cell: int | None = None
    drew: bool = False  # random numbers; in a port, from a generator other than R's
    calls: Sequence[Call] = ()

    @property
    def place(self) -> str:
        return f"line {self.line}" if self.cell is None else f"cell {self.cell} line {self.line}"


@dataclass(eq=False)
class Result:
    variable: str  # its name in the script, or a file's; "" if it was only printed
    role: Role
    load: Callable[[], Any] | None  # None if it was not kept
    steps: Sequence[Step] = ()  # the one that made it, and those that touched it up
    inputs: Sequence["Result"] = field(default=(), repr=False)
    local: str = ""  # "main" or "helper", for a function's variable
    is_shown: bool = False
    rows: int = 0
    terms: float = 0.0
    name: str = ""  # unique in its run
    order: int = 0

    def value(self) -> Any:
        return Opaque("value that was not kept") if self.load is None else self.load()

    @property
    def step(self) -> Step | None:
        """The statement to show. Giving a sample its column names leaves it what it was."""
        return next(
            (each for each in reversed(self.steps) if each.drew), self.steps[-1] if self.steps else None
        )

    def calls(self) -> list[Call]:
        """Those of every statement that R's value came from."""
        return [call for each in self.lineage() for step in each.steps for call in step.calls]

    def lineage(self, settled: Container[object] = ()) -> Iterator["Result"]:
        """This and all that it was computed from, nearest first, up to what is `settled`."""
        found, seen = [self], {self}
        for result in found:
            yield result
            found += (new := [each for each in result.inputs if each not in seen and each not in settled])
            seen.update(new)


@dataclass(frozen=True)
class Failure:
    how: str  # "error", "handled" or "early"
    line: int | None = None
    cell: int | None = None
    message: str = ""

    def of(self, script: Path) -> str:
        where = "" if self.line is None else f" at {Step(self.line, '', self.cell).place}"
        if self.how == "early":
            return f"{script} stopped{where}, before its end."
        return (
            f"{script} failed{where}{', under its own handler' if self.how == 'handled' else ''}: "
            f"{self.message.strip()}"
        )


@dataclass(frozen=True)
class Run:
    script: Path
    source: str
    results: list[Result]  # in the order that they were made
    inputs: dict[str, str]  # each file's hash, by its path from the script's folder
    versions: dict[str, str] = field(default_factory=dict)
    written: Mapping[str, Callable[[], Path]] = field(default_factory=dict)  # a copy of each table, likewise
    outputs: Sequence[Path] = ()  # every file that it wrote
    unmade: Mapping[str, Failure] = field(default_factory=dict)  # variables that a handled error cut off
    most_rows: int | None = None
    remarks: Sequence[str] = ()
    stumbled: bool = False  # a statement failed, and a trial of edits went on after it
    seeds: Sequence[Call] = ()  # R's calls of set.seed

    def __post_init__(self) -> None:
        """A variable's last value has its name. Any other value has its place too, as in fit@12."""
        bare, taken = dict[str, Result](), Counter[str]()
        for at, result in enumerate(self.results):
            result.order = at
            if result.load and result.variable and result.role not in (Role.EARLIER, Role.DRAFT):
                rival = bare.get(result.variable)
                if rival is None or _rank(result) >= _rank(rival):
                    bare[result.variable] = result
        for result in filter(lambda each: each.load, self.results):
            name, step = result.variable or "printed", result.step
            if bare.get(name) is not result:
                name += "@" + (
                    "" if step is None else ("" if step.cell is None else f"{step.cell}:") + str(step.line)
                )
                taken[name] += 1
            result.name = name + (f".{taken[name]}" if taken[name] > 1 else "")

    @property
    def variables(self) -> dict[str, Result]:
        """What the script leaves at its top level."""
        kept = (each for each in self.results if each.name and each.name == each.variable)
        return {each.name: each for each in kept if not each.local and each.role is not Role.FILE}


def _rank(result: Result) -> tuple[bool, bool, bool]:
    return result.role is not Role.FILE, not result.local, result.local == "main"


def results_in(index: Mapping[str, Any], load: Callable[[int], Any]) -> list[Result]:
    """From the index that either tracer writes. `load` gives a value by its number there, from 1."""
    steps = list(map(step_from, index["steps"]))
    results = [
        Result(
            each["name"],
            Role(each["role"]),
            partial(load, number) if each.get("saved") else None,
            [steps[at - 1] for at in numbers_in(each.get("steps"))],
            local=each.get("local", ""),
            is_shown=each.get("shown", not each["name"]),
            rows=int(each.get("rows", 0)),
            terms=each.get("terms", 0.0),
        )
        for number, each in enumerate(index["values"], 1)
    ]
    for result, each in zip(results, index["values"], strict=True):
        result.inputs = [results[at - 1] for at in numbers_in(each.get("inputs"))]
        if _is_a_timing(result):
            result.role = Role.CLOCK
    return results


def step_from(entry: Mapping[str, Any]) -> Step:
    calls = [Call(call["name"], dict(call["options"])) for call in entry.get("calls", ())]
    return Step(entry["line"], entry["code"], entry.get("cell"), entry.get("drew", False), calls)


def numbers_in(numbers: list[int] | int | None) -> list[int]:
    """R writes a vector of one as a bare number."""
    return [numbers] if isinstance(numbers, int) else numbers or []


def _is_a_timing(result: Result) -> bool:
    code = result.steps[0].code if result.steps else ""
    if result.role is Role.FUNCTION or re.match(r"\s*(for|while)\b", code):
        return False
    is_measured = re.match(rf"\s*{re.escape(result.variable)} *(<-|=) *system\.time\(", code) is not None
    is_from_clock = bool(result.inputs or _READS_THE_CLOCK.search(code)) and "system.time" not in code
    return is_measured or (is_from_clock and all(each.role is Role.CLOCK for each in result.inputs))
