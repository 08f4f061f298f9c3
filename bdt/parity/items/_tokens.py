"""Split a line of printed text into numbers and words."""

import re
from collections.abc import Iterator
from math import inf, nan
from typing import NamedTuple

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_TOKEN = re.compile(
    r"""
    (?P<position> ^\s*\[\d+,?\](?=\s) | \[,\d+\] | ^\[\[\d+\]\] )  # R's own numbering
    | (?P<time> \d{4}-\d\d(?:-\d\d)?(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?(?!\d)
              | \d{1,2}:\d\d(?::\d\d)?(?![\d.]) )
    | (?P<date> (?:\d{1,2}\ )? (?:{months})[a-z]* \ (?:\d{1,2},?\ )? \d{4}(?![\d.]) )
    | (?P<ordinal> \d+(?:st|nd|rd|th|Q\d?)\b )
    | (?P<bound> (?<![-=<>])[<>]\s? )? (?P<sign> (?<![\w%).])[-+−] )? [$£€]?
      (?P<digits> (?: \d{1,3}(?:,\d{3})+(?!\d) | \d+ ) (?:\.\d+)? | (?<![\w.])\.\d+ )
      (?: [eE](?P<exponent>[-+]?\d+) )? (?P<percent> \s?% )?
    | (?P<word> (?:(?<![\w.])-(?=[Ii]nf\b))? [^\W\d]\w* (?:(?<=[A-Z])-\d\w*|['’]s\b)? )
    """.replace("{months}", "|".join(_MONTHS)),
    re.VERBOSE,
)
_CONSTANTS = dict.fromkeys(["NA", "NaN", "nan", "NaT", "None"], nan)
_CONSTANTS |= {
    "TRUE": 1.0,
    "True": 1.0,
    "FALSE": 0.0,
    "False": 0.0,
    "Inf": inf,
    "inf": inf,
    "-Inf": -inf,
    "-inf": -inf,
}


class Token(NamedTuple):
    """This is a number or a word, with its place in its line."""

    start: int
    end: int
    text: str
    value: float | None = None  # None for a word
    unit: float = 0.0  # of its last digit; 0 for a constant such as NA or TRUE
    keeps_a_zero: bool = False  # it ends in a zero after its point
    bound: int = 0
    is_percentage: bool = False
    is_time: bool = False


def tokens_in(line: str) -> Iterator[Token]:
    """Yield a line's numbers and words, without the positions such as [1] that R prints."""
    for found in _TOKEN.finditer(line):
        start, end = found.span()
        if found["digits"]:
            yield _number(found)
        elif found["date"]:
            yield Token(start, end, _as_iso(found[0]), is_time=True)
        elif not found["position"]:
            yield Token(start, end, found[0], _CONSTANTS.get(found[0]), is_time=bool(found["time"]))


def _as_iso(date: str) -> str:
    """Spell "15 Jan 2024" as 2024-01-15, and "January 2024" as 2024-01."""
    *day, year = re.findall(r"\d+", date)
    month = next(at for at, name in enumerate(_MONTHS, 1) if name in date)
    return "-".join([year, f"{month:02}", *(number.zfill(2) for number in day[:1])])


def _number(found: re.Match[str]) -> Token:
    digits, exponent = found["digits"].replace(",", ""), max(-400, min(400, int(found["exponent"] or 0)))
    decimals = digits.partition(".")[2]
    value = float(f"{digits}e{exponent}") * (-1 if found["sign"] in ("-", "−") else 1)
    return Token(
        found.start(),
        found.end(),
        found[0],
        value,
        float(f"1e{exponent - len(decimals)}"),
        decimals.endswith("0") and decimals != "0",
        {"<": -1, ">": 1}.get((found["bound"] or "").strip(), 0),
        bool(found["percent"]),
    )
