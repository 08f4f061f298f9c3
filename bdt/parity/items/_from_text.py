"""Find the cells in printed text.

A number's labels are the words at the start of its line, those just before and after it, and those above it
in a table's header. A word is a cell too, if it came from the data and its line has no number.
"""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache, partial
from math import nan

from bdt.parity.items._cell import Cell
from bdt.parity.items._labels import words_of
from bdt.parity.items._pieces import Piece, is_data, lines_of, literal_spans, owners_of
from bdt.parity.items._tokens import Token, tokens_in

_RULE = re.compile(r"[-=_|:+* ─]*[-=─][-=_|:+* ─]*")
_LETTER = re.compile(r"[^\W\d]")
_OWN_LABEL = re.compile(r"[^\W\d]{2}[^|]*[:=]")  # as in "mean = 4.2", which no header above it labels
_MOST_HEADER_LINES = 2
_ESCAPED_BAR = "\0" * len("&#124;")  # as wide as kable's, so that the columns stay in line


@dataclass(frozen=True)
class _Line:
    """This is what the numbers of one line have in common."""

    text: str
    lead: str  # the text at its start, which names it as a row
    context: frozenset[str]
    keys: tuple[str, ...]  # its texts that came from the data
    numbers: Callable[[], frozenset[str]]  # as `words_of` spells them
    has_row_number: bool


class TextReader:
    """This reads lines in turn, and remembers the heading and the table's header that are in force."""

    def __init__(self) -> None:
        self.heading: frozenset[str] = frozenset()
        self._header: list[list[Token]] = []
        self._header_lines: list[str] = []
        self._is_in_table = False

    def read(self, output: Sequence[Piece]) -> None:
        """Add the cells of some text to the lists that its pieces have."""
        lines = list(lines_of(output))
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
        owners = owners_of(tokens, pieces)
        literal = literal_spans(text, pieces)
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
        """Add the cells of a line with no computed number.

        It is a header, a heading, or words from the data.
        """
        if self._is_in_table:
            self.end_table()
        self._header = [*self._header, tokens][-_MOST_HEADER_LINES:]
        self._header_lines = [*self._header_lines, text][-_MOST_HEADER_LINES:]
        labels = words_of(
            " ".join(
                token.text for token, owner in zip(tokens, owners, strict=True) if not is_data(token, owner)
            )
        )
        is_laid_out = is_header or text.strip().count("  ") > 1
        for token, owner in zip(tokens, owners, strict=True):
            if token.value is not None:
                owner.cells.append(
                    _number_cell(token, owner, labels, self.heading, text.strip(), is_label=True)
                )
            elif is_data(token, owner) or is_laid_out:
                owner.cells.append(word_cell(token.text, labels, self.heading, is_label=is_laid_out))
        if not (is_laid_out or any(owner.author.is_library for owner in owners)):
            self.heading = words_of(text)

    def _read_numbers(
        self, text: str, tokens: list[Token], owners: list[Piece], is_computed: list[bool]
    ) -> None:
        """Add the cells of a line that has computed numbers. Its words and literal numbers become labels."""
        numbers = [at for at, computed in enumerate(is_computed) if computed]
        has_row_number = self._starts_with_row_number(tokens, numbers)
        words = " ".join(token.text for at, token in enumerate(tokens) if at not in numbers)
        data = [at for at, token in enumerate(tokens) if token.value is None and is_data(token, owners[at])]
        line = _Line(
            text,
            lead=_lead_of(text, tokens, numbers, has_row_number),
            context=self.heading | words_of(words),
            keys=_keys_in(text, [tokens[at] for at in data]),
            numbers=cache(partial(_numbers_among, tokens)),
            has_row_number=has_row_number,
        )
        self._add_computed(line, [(tokens[at], owners[at]) for at in numbers])
        literal = [at for at, token in enumerate(tokens) if token.value is not None and not is_computed[at]]
        _add_labels(line, [(tokens[at], owners[at]) for at in data + literal])

    def _add_computed(self, line: _Line, numbers: Sequence[tuple[Token, Piece]]) -> None:
        """Label each number by its row and column if it is in a table, and else by the words beside it."""
        before, start = "", 0
        for order, (token, owner) in enumerate(numbers):
            is_first = order == 0
            between = line.text[start : token.start]
            above = self._above(token.start - 1 if is_first else start, token.end)
            if _LETTER.search(between):
                before = between
            if above and not _OWN_LABEL.search(between):
                near = [line.lead, above]
            else:
                near = ["" if is_first else line.lead, before, _word_after(line.text, token)]
            labels = frozenset[str]().union(*map(words_of, (*near, *line.keys)))
            is_label = is_first and line.has_row_number
            cell = _number_cell(token, owner, labels, line.context, _as_one_phrase(near[:2]), is_label)
            cell.column, cell.keys, cell.numbers_beside = above or str(order), line.keys, line.numbers
            cell.is_row_named = bool(line.lead.strip()) and not line.keys
            is_the_rows_key = is_first and token.text == line.lead and bool(self._header)
            cell.is_optional = is_the_rows_key
            owner.cells.append(cell)
            start = token.end

    def _starts_with_row_number(self, tokens: list[Token], numbers: list[int]) -> bool:
        """Tell whether a line of a table starts with a whole number that has no header above it."""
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


def _numbers_among(tokens: Sequence[Token]) -> frozenset[str]:
    return frozenset[str]().union(*(words_of(token.text) for token in tokens if token.value is not None))


def _add_labels(line: _Line, tokens: Sequence[tuple[Token, Piece]]) -> None:
    """Add a cell for each word or literal number of a line. It needs no partner, but may serve as one."""
    labels = words_of(line.lead)
    for token, owner in tokens:
        if token.value is None:
            owner.cells.append(word_cell(token.text, labels, line.context, is_label=True))
        else:
            owner.cells.append(_number_cell(token, owner, labels, line.context, "", is_label=True))


def word_cell(text: str, labels: frozenset[str], context: frozenset[str], is_label: bool = False) -> Cell:
    """Return a cell for a word. A time at midnight is spelt as its date."""
    word = re.sub(r"[ T]00:00(:00)?$", "", text).replace("T", " " if text[:1].isdigit() else "T").casefold()
    return Cell(nan, labels, context, word=word, is_label=is_label, column="words")


def _number_cell(
    token: Token, owner: Piece, labels: frozenset[str], context: frozenset[str], where: str, is_label: bool
) -> Cell:
    assert token.value is not None
    rounding, is_library = owner.author.rounding, owner.author.is_library
    if is_label and not token.bound:
        unit = 0.0
    elif is_library or not token.unit:
        unit = token.unit
    else:
        unit = rounding.unit_of_text(token.value, token.unit, token.keeps_a_zero)
    return Cell(
        token.value, labels, context, where, "", unit, token.bound, token.is_percentage, is_label=is_label
    )


def _as_one_phrase(labels: Sequence[str]) -> str:
    """Join some labels for a message, with each word once and without a table's bars."""
    words = " ".join(labels).replace("|", " ").split()
    return " ".join(dict.fromkeys(words)).strip(":= ")


def _is_rule(text: str) -> bool:
    """Tell whether a line only draws a rule, such as |---|---|."""
    return _RULE.fullmatch(text) is not None


def _heads_columns(text: str, below: str) -> bool:
    """Tell whether a table's first line names its columns by numbers, such as years."""
    numbers = [token for token in tokens_in(text) if token.value is not None]
    is_above_row_names = text.startswith(" ") and not below.startswith("  ")
    is_above_a_title = below.endswith("  ") and all(token.value is None for token in tokens_in(below))
    are_whole = all(token.text.rstrip("%").isdigit() for token in numbers)
    return len(numbers) > 1 and are_whole and (is_above_row_names or is_above_a_title)


def _is_library_header(text: str, tokens: list[Token], owners: list[Piece]) -> bool:
    """Tell whether a library's line is a header or a legend, though it holds numbers.

    Such are statsmodels' [0.025 0.975], and R's legend of stars.
    """
    return (
        bool(owners) and owners[0].author.is_library and ("[0.0" in text or text.startswith("Signif. codes"))
    )


def _lead_of(text: str, tokens: list[Token], numbers: list[int], has_row_number: bool) -> str:
    """Return the text that names a row. A whole number at its start, such as a year, is a part of that."""
    start, rest = (tokens[0].end, numbers[1:]) if has_row_number else (0, numbers)
    leads = [text[start : tokens[at].start].strip(" |") for at in rest[:2]]
    starts_with_a_whole_number = len(rest) > 1 and tokens[rest[0]].text.isdigit() and not leads[0]
    return leads[1] if starts_with_a_whole_number else next(iter(leads), "")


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
