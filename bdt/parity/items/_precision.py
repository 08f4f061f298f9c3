"""Tell how finely a number was rounded, from the digits that it shows and the code that made it.

The digits alone can mislead. 0.5 may be 0.54 to one decimal, or exactly a half. So a number counts as rounded
only to a number of digits that some statement behind it could have rounded to.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from math import floor, log10

import numpy as np

from bdt._data import Floats
from bdt.parity.recording import Call, Statement

# R prints 7 significant digits by default, and pandas 6 decimals.
_DEFAULT_DIGITS, _DEFAULT_UNIT = 7, 1e-6
# A number that shows this many digits is taken at its word.
_ENOUGH_DIGITS = 5
_MOST_DECIMALS = 10
# These format numbers to digits that their arguments do not show.
_FORMATTERS = frozenset([
    "format", "formatC", "prettyNum", "format.pval", "kable", "pander", "percent", "comma", "number",
    "dollar", "capture.output", "summary", "summary2", "classification_report", "tabulate",
    "to_markdown", "to_latex", "array2string", "format_float_positional", "print_summary",
])  # fmt: skip
# These change how all later numbers are printed.
_SETTERS = frozenset(["options", "set_option", "set_printoptions", "option_context"])
# As in "%5.2f" and "{:,.1%}".
_FORMAT = re.compile(
    r"(?:%[-+ #0,']*\d*|\{[^{}]*:[^{}.]*|^,?)(?:\.(\d+|\*))([a-zA-Z%]?)|%\d*[ge]|:\d*[ge]\}|:\*\}"
)


@dataclass(frozen=True)
class Rounding:
    """This lists the ways in which some statements round numbers."""

    decimals: frozenset[int] = frozenset()  # of a value, as by round()
    digits: frozenset[int] = frozenset()  # significant ones, as by signif()
    shown_decimals: frozenset[int] = frozenset()  # of text, as by "%.2f"
    is_open: bool = False  # text may have been rounded in any way
    printed_digits: int = _DEFAULT_DIGITS  # the significant ones that R prints, as its options set them

    def __or__(self, other: "Rounding") -> "Rounding":
        return Rounding(
            self.decimals | other.decimals,
            self.digits | other.digits,
            self.shown_decimals | other.shown_decimals,
            self.is_open or other.is_open,
            min(self.printed_digits, other.printed_digits),
        )

    def unit_of_text(self, value: float, shown_unit: float, keeps_a_zero: bool) -> float:
        """Return the unit to which a printed number was rounded, whose last digit is worth `shown_unit`."""
        shows_enough = abs(value) >= shown_unit * 10 ** (_ENOUGH_DIGITS - 1)
        if self.is_open or self.digits or keeps_a_zero or shows_enough:
            return shown_unit
        # Zeros at the end may have been dropped, so it was rounded to this place or to a finer one.
        units = [10.0**-decimals for decimals in self.decimals | self.shown_decimals]
        stated = [unit for unit in units if unit <= shown_unit * 1.001]
        by_pandas = _DEFAULT_UNIT if shown_unit >= _DEFAULT_UNIT else 0.0
        by_r = min(shown_unit, _last_unit(value, self.printed_digits))
        return max(by_r, *(stated or [by_pandas]))

    def units_of_values(self, values: Floats) -> Floats:
        """Return the unit to which each value of a column was rounded, or 0 if it was not."""
        finite = np.where(np.isfinite(values), values, 0)
        for decimals in sorted(self.decimals):
            if _are_multiples(finite, 10.0**-decimals).all():
                return np.full(len(values), 10.0**-decimals)
        units = np.zeros(len(values))
        for decimals in sorted(self.decimals, reverse=True):  # as in c(round(a, 1), round(b, 3))
            units[_are_multiples(finite, 10.0**-decimals) & (decimals > 0)] = 10.0**-decimals
        for digits in sorted(self.digits, reverse=True):
            own = np.array([_last_unit(value, digits) for value in finite.tolist()])
            units = np.where(_are_multiples(finite, np.maximum(own, 1e-300)), np.maximum(units, own), units)
        return units


def rounding_in(statements: Iterable[Statement]) -> Rounding:
    """Return all the ways in which these statements round."""
    rounding = Rounding()
    for stated in set(map(_rounding_of, statements)):
        rounding |= stated
    return rounding


def general_rounding(statements: Iterable[Statement]) -> Rounding:
    """Return the rounding that a script sets for all that it prints."""
    rounding = Rounding()
    for call in (call for statement in statements for call in statement.calls if call.name in _SETTERS):
        if call.name != "options":
            rounding |= Rounding(is_open=True)
        elif "digits" in call.options:
            digits = call.options["digits"].removesuffix("L")
            rounding |= Rounding(printed_digits=int(digits)) if digits.isdigit() else Rounding(is_open=True)
    return rounding


@lru_cache(maxsize=2**12)
def _rounding_of(statement: Statement) -> Rounding:
    rounding = Rounding(is_open=any(call.name in _FORMATTERS for call in statement.calls))
    for call in statement.calls:
        if call.name in ("round", "around"):
            rounding |= Rounding(decimals=_digits_given(call, default=0))
        elif call.name == "signif":
            rounding |= Rounding(digits=_digits_given(call, default=6))
    for found in (found for text in statement.texts for found in _FORMAT.finditer(text)):
        is_fixed = found[2] in ("f", "F", "%") and found[1].isdigit()
        rounding |= (
            Rounding(shown_decimals=frozenset([int(found[1])])) if is_fixed else Rounding(is_open=True)
        )
    return rounding


def _digits_given(call: Call, default: int) -> frozenset[int]:
    """Return the digits that a call asks for. If they are not spelt out, they may be any."""
    spelt = " ".join(text for text in call.options.values() if re.fullmatch(r"-?\d+L?|\{.*\}", text))
    if given := re.findall(r"(?:^|[ :])(-?\d+)", spelt):
        return frozenset(map(int, given))
    has_digits = len(call.options) > 1 or not {"digits", "decimals", "ndigits"}.isdisjoint(call.options)
    return frozenset(range(_MOST_DECIMALS) if has_digits else [default])


def _last_unit(value: float, digits: int) -> float:
    """Return what the last of so many significant digits of a value is worth."""
    return 10.0 ** (floor(log10(abs(value))) + 1 - digits) if value else 0.0


def _are_multiples(values: Floats, unit: Floats | float) -> np.ndarray:
    with np.errstate(all="ignore"):
        steps = values / unit
        return np.abs(steps - np.rint(steps)) < 1e-12 * np.maximum(np.abs(steps), 1)
