"""Keep track of which statement printed each part of a line, and of what its code spells out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from bdt.parity.items._cell import Cell
from bdt.parity.items._precision import Rounding
from bdt.parity.items._tokens import Token, tokens_in

_PLACEHOLDER = re.compile(r"%[-+ #0,']*\d*(?:\.\d+)?[dfegsiG]|\{[^{}]*\}|\n")


@dataclass(frozen=True)
class Author:
    """This is what is known of the code that printed a piece of text."""

    rounding: Rounding
    literals: Sequence[str] = ()  # the texts that it spells out
    is_library: bool = False  # a library's own method laid the text out
    reads_the_clock: bool = False
    words: frozenset[str] = field(init=False)
    fragments: Sequence[str] = field(init=False)  # the runs of literal text that hold a digit and a letter

    def __post_init__(self) -> None:
        pieces = [piece.replace("%%", "%") for text in self.literals for piece in _PLACEHOLDER.split(text)]
        words = frozenset(token.text.casefold() for piece in pieces for token in tokens_in(piece))
        fragments = {
            piece.strip()
            for piece in pieces
            if re.search(r"\d", piece) and re.search(r"[^\W\d]|[<>%]", piece)
        }
        vars(self).update(words=words, fragments=fragments)


@dataclass(frozen=True)
class Piece:
    """This is some text that one statement printed, with the list that its cells go to."""

    text: str
    author: Author
    cells: list[Cell]
    opens_block: bool = False  # it is the first of several lines that were printed at once


def owners_of(tokens: list[Token], pieces: Sequence[Piece]) -> list[Piece]:
    """Return the piece of a line in which each token ends."""
    owners, at, end = [], 0, len(pieces[0].text)
    for token in tokens:
        while token.end > end and at + 1 < len(pieces):
            at += 1
            end += len(pieces[at].text)
        owners.append(pieces[at])
    return owners


def literal_spans(text: str, pieces: Sequence[Piece]) -> list[tuple[int, int]]:
    """Return the stretches of a line that its code spells out, such as the "95%" of "95% CI"."""
    fragments = {fragment for piece in pieces for fragment in piece.author.fragments if fragment in text}
    return [found.span() for fragment in fragments for found in re.finditer(re.escape(fragment), text)]


def is_data(token: Token, owner: Piece) -> bool:
    """Tell whether a word came from the data, and not from the code, a library or the clock."""
    author = owner.author
    is_the_time = token.is_time and author.reads_the_clock
    return not (author.is_library or is_the_time or token.text.casefold() in author.words)


def lines_of(pieces: Sequence[Piece]) -> Iterator[list[Piece]]:
    """Regroup pieces of text into lines. One line may come from several statements."""
    line: list[Piece] = []
    for piece in pieces:
        *whole, rest = piece.text.split("\n")
        first = next((at for at, text in enumerate(whole) if text.strip()), 0)
        for at, text in enumerate(whole):
            yield [
                *line,
                Piece(text, piece.author, piece.cells, at == first and len(whole) + bool(rest) > at + 2),
            ]
            line = []
        line += [Piece(rest, piece.author, piece.cells)] if rest else []
    if line:
        yield line
