"""Find the cells in printed text.

A number's labels are the words at the start of its line, those just before and after it, and those above it
in a table's header. A word is a cell too, if it came from the data and its line has no number.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from math import nan

from bdt.parity.items._cell import Cell
from bdt.parity.items._labels import words_of
from bdt.parity.items._precision import Rounding
from bdt.parity.items._tokens import Token, tokens_in

_RULE = re.compile(r"[-=_|:+* ─]*[-=─][-=_|:+* ─]*")
_PLACEHOLDER = re.compile(r"%[-+ #0,']*\d*(?:\.\d+)?[dfegsiG]|\{[^{}]*\}|\n")
_MOST_HEADER_LINES = 2
_ESCAPED_BAR = "\0" * len("&#124;")  # as wide as kable's, so that the columns stay in line


@dataclass(frozen=True)
class Author:
    """What is known of the code that printed a piece of text."""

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
    """A part of a line, and the list that its cells go to."""

    text: str
    author: Author
    cells: list[Cell]
    opens_block: bool = False  # it is the first of several lines that were printed at once


class TextReader:
    """Reads lines in turn, and remembers the heading and the table's header that are in force."""

    def __init__(self) -> None:
        self.heading: frozenset[str] = frozenset()
        self._header: list[list[Token]] = []
        self._header_lines: list[str] = []
        self._is_in_table = False

    def read(self, output: Sequence[Piece]) -> None:
        """Add the cells of some text to the lists that its pieces have."""
        lines = list(_lines_of(output))
        texts = ["".join(piece.text for piece in pieces).expandtabs() for pieces in lines]
        for at, (pieces, text) in enumerate(zip(lines, texts, strict=True)):
            # The line above |---|---| is a header, whatever it holds.
            is_header = (
                "|" in text and at + 1 < len(texts) and "|" in texts[at + 1] and _is_rule(texts[at + 1])
            )
            is_header |= pieces[-1].opens_block and _heads_columns(text, texts[at + 1])
            self._read_line(pieces, text, is_header)

    def end_table(self) -> None:
        self._header, self._header_lines, self._is_in_table = [], [], False

    def _read_line(self, pieces: Sequence[Piece], text: str, is_header: bool) -> None:
        if not text.strip():
            self.end_table()
        if not text.strip() or _is_rule(text):
            return
        text = text.replace("&#124;", _ESCAPED_BAR)
        tokens = list(tokens_in(text))
        owners = _owners_of(tokens, pieces)
        literal = _literal_spans(text, pieces)
        is_computed = [
            token.value is not None
            and not is_header
            and not any(a <= token.start and token.end <= b for a, b in literal)
            for token in tokens
        ]
        if sum(is_computed) > 1 and re.fullmatch(r"\d+%", tokens[0].text) and "  " in text.strip():
            is_computed[0] = False  # it names the row, as in a table of quantiles
        is_header = is_header or _is_library_header(text, tokens, owners)
        if any(is_computed) and not is_header:
            self._is_in_table = True
            self._read_numbers(text, tokens, owners, is_computed)
        else:
            self._read_words(text, tokens, owners, is_header)

    def _read_words(self, text: str, tokens: list[Token], owners: list[Piece], is_header: bool) -> None:
        if self._is_in_table:
            self.end_table()
        self._header = [*self._header, tokens][-_MOST_HEADER_LINES:]
        self._header_lines = [*self._header_lines, text][-_MOST_HEADER_LINES:]
        labels = words_of(
            " ".join(
                token.text for token, owner in zip(tokens, owners, strict=True) if not _is_data(token, owner)
            )
        )
        is_laid_out = is_header or text.strip().count("  ") > 1
        for token, owner in zip(tokens, owners, strict=True):
            if token.value is not None:
                owner.cells.append(
                    _number_cell(token, owner, labels, self.heading, text.strip(), is_label=True)
                )
            elif _is_data(token, owner) or is_laid_out:
                owner.cells.append(word_cell(token.text, labels, self.heading, is_label=is_laid_out))
        if not (is_laid_out or any(owner.author.is_library for owner in owners)):
            self.heading = words_of(text)

    def _read_numbers(
        self, text: str, tokens: list[Token], owners: list[Piece], is_computed: list[bool]
    ) -> None:
        numbers = [at for at, computed in enumerate(is_computed) if computed]
        has_row_number = self._starts_with_row_number(tokens, numbers)
        lead = _lead_of(text, tokens, numbers, has_row_number)
        context = self.heading | words_of(
            " ".join(token.text for at, token in enumerate(tokens) if at not in numbers)
        )
        data = [
            (token, owner)
            for token, owner in zip(tokens, owners, strict=True)
            if token.value is None and _is_data(token, owner)
        ]
        keys = _keys_in(text, [token for token, _ in data])
        whole_numbers = frozenset(token.text for token in tokens if token.text.isdigit())
        before = ""
        for order, at in enumerate(numbers):
            token, start = tokens[at], tokens[numbers[order - 1]].end if order else 0
            between, above = (
                text[start : token.start],
                self._above(start if order else token.start - 1, token.end),
            )
            before = between if re.search(r"[^\W\d]", between) else before
            is_row = above and not re.search(r"[^\W\d]{2}[^|]*[:=]", between)
            near = [lead, above] if is_row else [lead if order else "", before, _word_after(text, token)]
            labels = frozenset[str]().union(*map(words_of, near), *map(words_of, keys))
            where = " ".join(
                dict.fromkeys(" ".join(part for part in near[:2]).replace("|", " ").split())
            ).strip(":= ")
            cell = _number_cell(
                token, owners[at], labels, context, where, is_label=has_row_number and not order
            )
            cell.keys, cell.column, cell.is_row_named = (
                keys,
                above or str(order),
                bool(lead.strip()) and not keys,
            )
            cell.whole_numbers_beside = whole_numbers
            cell.is_optional = bool(not order and token.text == lead and self._header)  # a row's key
            owners[at].cells.append(cell)
        for token, owner in data:
            owner.cells.append(word_cell(token.text, words_of(lead), context, is_label=True))
        for at, token in enumerate(tokens):
            if token.value is not None and not is_computed[at]:
                owners[at].cells.append(
                    _number_cell(token, owners[at], words_of(lead), context, "", is_label=True)
                )

    def _starts_with_row_number(self, tokens: list[Token], numbers: list[int]) -> bool:
        """A table's first column has the row numbers if it has no header."""
        first = tokens[0]
        is_whole = numbers[0] == 0 and first.text.isdigit() and len(tokens) > 1
        return (
            is_whole
            and bool(self._header)
            and all(word.start > first.end for line in self._header for word in line)
        )

    def _above(self, start: int, end: int) -> str:
        """Return the header's text over a column. A word goes to the column in which its middle lies."""
        parts = []
        for tokens, line in list(zip(self._header, self._header_lines, strict=True))[::-1]:
            over = [
                token
                for token in tokens
                if start < (token.start + token.end) / 2 <= end + 1 or token.start < end <= token.end
            ]
            if over and (line.startswith((" ", "|")) or "  " in line.strip()):
                parts.append(_widened(line, over[0].start, over[-1].end).replace(_ESCAPED_BAR, ""))
        return " ".join(parts)


def word_cell(text: str, labels: frozenset[str], context: frozenset[str], is_label: bool = False) -> Cell:
    """Return a cell for a word. A time at midnight is spelt as its date."""
    word = re.sub(r"[ T]00:00(:00)?$", "", text).replace("T", " " if text[:1].isdigit() else "T").casefold()
    return Cell(nan, labels, context, word=word, is_label=is_label, column="words")


def _number_cell(
    token: Token, owner: Piece, labels: frozenset[str], context: frozenset[str], where: str, is_label: bool
) -> Cell:
    assert token.value is not None
    rounding, is_library = owner.author.rounding, owner.author.is_library
    unit = (
        token.unit
        if is_library or not token.unit
        else rounding.unit_of_text(token.value, token.unit, token.keeps_a_zero)
    )
    if is_label and not token.bound:
        unit = 0.0
    return Cell(
        token.value, labels, context, where, "", unit, token.bound, token.is_percentage, is_label=is_label
    )


def _is_rule(text: str) -> bool:
    return _RULE.fullmatch(text) is not None


def _heads_columns(text: str, below: str) -> bool:
    """Tell whether a table's first line names its columns by numbers, such as years."""
    numbers = [token for token in tokens_in(text) if token.value is not None]
    is_above_row_names = text.startswith(" ") and not below.startswith("  ")
    is_above_a_title = below.endswith("  ") and all(token.value is None for token in tokens_in(below))
    are_whole = all(token.text.rstrip("%").isdigit() for token in numbers)
    return len(numbers) > 1 and are_whole and (is_above_row_names or is_above_a_title)


def _is_library_header(text: str, tokens: list[Token], owners: list[Piece]) -> bool:
    """Such a header may hold numbers, as statsmodels' [0.025 0.975] does. So may R's legend of stars."""
    return (
        bool(owners) and owners[0].author.is_library and ("[0.0" in text or text.startswith("Signif. codes"))
    )


def _owners_of(tokens: list[Token], pieces: Sequence[Piece]) -> list[Piece]:
    owners, at, end = [], 0, len(pieces[0].text)
    for token in tokens:
        while token.end > end and at + 1 < len(pieces):
            at += 1
            end += len(pieces[at].text)
        owners.append(pieces[at])
    return owners


def _literal_spans(text: str, pieces: Sequence[Piece]) -> list[tuple[int, int]]:
    fragments = {fragment for piece in pieces for fragment in piece.author.fragments if fragment in text}
    return [found.span() for fragment in fragments for found in re.finditer(re.escape(fragment), text)]


def _is_data(token: Token, owner: Piece) -> bool:
    author = owner.author
    is_the_time = token.is_time and author.reads_the_clock
    return not (author.is_library or is_the_time or token.text.casefold() in author.words)


def _lead_of(text: str, tokens: list[Token], numbers: list[int], has_row_number: bool) -> str:
    """Return the text that names a row. A whole number at its start, such as a year, is a part of that."""
    start, rest = (tokens[0].end, numbers[1:]) if has_row_number else (0, numbers)
    if (
        len(rest) > 1
        and tokens[rest[0]].text.isdigit()
        and not text[start : tokens[rest[0]].start].strip(" |")
    ):
        rest = rest[1:]
    return text[start : tokens[rest[0]].start].strip(" |") if rest else ""


def _keys_in(text: str, words: Collection[Token]) -> tuple[str, ...]:
    """Return the runs of text that hold these words, such as a whole name with its hyphen."""
    runs = (
        word.text if word.is_time else _widened(text, word.start, word.end).strip(":,;|") for word in words
    )
    return tuple(dict.fromkeys(runs))


def _widened(text: str, start: int, end: int) -> str:
    """Widen a span to the spaces or the bars round it."""
    left, right = re.search(r"[^\s|]*$", text[:start]), re.match(r"[^\s|,;=]*", text[end:])
    assert left is not None
    assert right is not None
    return left[0] + text[start:end] + right[0]


def _word_after(text: str, token: Token) -> str:
    """Return the word of "60 dishes", unless it labels the next number."""
    found = re.match(r" ([^\W\d]+)\b(?! *[:=(]| +[-\d])", text[token.end :])
    return found[1] if found else ""


def _lines_of(pieces: Sequence[Piece]) -> Iterator[list[Piece]]:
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
