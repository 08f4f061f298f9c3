"""The parts of a report. All text is plain text, whoever wrote it."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import TypeAlias

import matplotlib.figure

from r_reference.compare import ALL_DIGITS
from r_reference.verify import Check


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Code:
    text: str
    wrap: bool = False


@dataclass(frozen=True)
class Notes:
    """A list of points, each with a lead and an explanation."""

    items: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Table:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str = "lr"  # l or r for each column; the last letter serves the remaining ones
    folded: bool = False


@dataclass(frozen=True)
class Figure:
    name: str
    caption: str
    png: bytes
    r_png: bytes | None = None


Block: TypeAlias = Paragraph | Code | Notes | Table | Figure


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    opens_part: bool = False


@dataclass(frozen=True)
class Verdict:
    headline: str
    passed: bool | None  # None: nothing failed, but something is unchecked or needs a look
    facts: Sequence[tuple[str, str]]  # a figure, and what it counts
    remarks: Sequence[str] = ()


@dataclass(frozen=True)
class Report:
    title: str
    verdict: Verdict
    sections: Sequence[Section]
    files: Mapping[str, Callable[[Path], object]] = field(default_factory=dict)  # how to write each companion


def new_figure(width: float, height: float) -> matplotlib.figure.Figure:
    return matplotlib.figure.Figure((width, height), layout="constrained")


def png(figure: matplotlib.figure.Figure) -> bytes:
    buffer = BytesIO()
    with warnings.catch_warnings():
        # A script that the font lacks is drawn as boxes; the report's tables still spell it out.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(buffer, format="png", dpi=130, metadata={"Software": None})
    return buffer.getvalue()


def digits_text(digits: float | None) -> str:
    """Rounded down, so that it never claims more than was measured."""
    if digits is None:
        return "–"
    return "all" if digits == ALL_DIGITS else f"{int(digits * 10) / 10:.1f}"


def checks_table(caption: str, checks: Sequence[Check], folded: bool = False) -> Table:
    outcomes = {True: "agrees", False: "DISAGREES", None: "not checked"}
    rows = [
        [
            check.name,
            outcomes[check.passed],
            digits_text(check.digits),
            check.standard,
            check.source,
            " ".join(filter(None, [check.detail, check.reason])),
        ]
        for check in checks
    ]
    return Table(caption, ["Check", "Result", "Digits", "Standard", "Source", "Note"], rows, "llrl", folded)
