"""Define the parts of a report. All text is plain text, whoever wrote it."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from io import BytesIO
from typing import TYPE_CHECKING, TypeAlias

from bdt._atomic import Writer

if TYPE_CHECKING:
    import matplotlib.figure

Progress: TypeAlias = Callable[[str], None]


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Code:
    text: str
    wrap: bool = False
    caption: str = ""  # with one, it is folded


@dataclass(frozen=True)
class Notes:
    """This is a list of points, each with a lead and an explanation."""

    items: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class ReportTable:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    # A letter for each column, of which the last serves the rest: l or r to align, w to wrap, v or the
    # narrower n to keep lines, and s to stack on a phone.
    align: str = "lr"
    folded: bool = False


@dataclass(frozen=True)
class Beside:
    """These tables stand side by side, if there is room."""

    tables: Sequence[ReportTable]


@dataclass(frozen=True)
class ReportFigure:
    name: str
    caption: str
    png: bytes
    r_png: bytes | None = None
    stacked: bool = False  # R's picture goes below ours, since side by side they would be too small
    maker: str = "bdt"  # of the picture that stands beside R's


Block: TypeAlias = Paragraph | Code | Notes | ReportTable | Beside | ReportFigure


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    opens_part: bool = False


@dataclass(frozen=True)
class VerdictBox:
    headline: str
    passed: bool | None  # None: nothing failed, but something is unchecked or needs a look
    facts: Sequence[tuple[str, str]]  # a figure, and what it counts
    remarks: Sequence[str] = ()


@dataclass(frozen=True)
class Report:
    command: str
    title: str
    verdict: VerdictBox
    sections: Sequence[Section]
    inputs: Mapping[str, str]  # the SHA-256 of each
    files: Mapping[str, Writer] = field(default_factory=dict)  # how to write each companion
    command_line: str = ""  # as it was typed


def writer_of(content: bytes) -> Writer:
    return lambda stream: stream.write(content)


def figure_files(sections: Sequence[Section]) -> dict[str, Writer]:
    figures = (block for section in sections for block in section.blocks if isinstance(block, ReportFigure))
    return {f"figures/{figure.name}.png": writer_of(figure.png) for figure in figures}


def new_figure(width: float, height: float) -> "matplotlib.figure.Figure":
    import matplotlib.figure  # slow to import

    return matplotlib.figure.Figure((width, height), layout="constrained")


def png(figure: "matplotlib.figure.Figure") -> bytes:
    buffer = BytesIO()
    with warnings.catch_warnings():
        # Letters that no installed font has are drawn as boxes; the report's tables still spell them out.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(buffer, format="png", dpi=130, metadata={"Software": None})
    return buffer.getvalue()
