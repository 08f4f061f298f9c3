"""Hold the outcome of a comparison, and spell its values for messages."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from bdt.parity.plan import Cause

ALL_DIGITS = 16.0
_CONTEXT = 35  # characters on each side of a difference


@dataclass(frozen=True)
class Worst:
    """This is the value that agrees least, with its place counted from 0. A gap is None."""

    where: str
    ours: float | str | None
    theirs: float | str | None


@dataclass(frozen=True)
class Comparison:
    """This says how two results compare. It is true if they agree.

    Attributes
    ----------
    passed : bool
    digits : float or None
        Of the number that agrees least, up to 16. None if no numbers were compared.
    cause : Cause or None
    detail : str
        What differs and, if the cause is known, what to change.
    worst : object with `where`, `ours` and `theirs`, or None
        `ours` is Python's value, and `theirs` is R's.
    differing, compared : int
        How many values miss the standard, and how many there are.
    also : Cause or None
        A second cause, if both must be undone.
    """

    passed: bool
    digits: float | None = None
    cause: Cause | None = None
    detail: str = ""
    worst: Worst | None = None
    differing: int = 0
    compared: int = 0
    also: Cause | None = None

    def __bool__(self) -> bool:
        return self.passed


@dataclass(frozen=True)
class Refusal:
    """This is an error that stands in the place of a result."""

    message: str


def combined(outcomes: Sequence[Comparison]) -> Comparison:
    """Merge the outcomes of a value's parts. The whole passes only if every part does."""

    def shortfall(outcome: Comparison) -> tuple[bool, float]:
        return outcome.passed, (ALL_DIGITS + 1 if outcome.digits is None else outcome.digits)

    return Comparison(
        all(outcomes),
        min((outcome.digits for outcome in outcomes if outcome.digits is not None), default=None),
        None,
        " ".join([outcome.detail for outcome in outcomes if not outcome.passed][:4]),
        min(outcomes, key=shortfall).worst,
        sum(outcome.differing for outcome in outcomes),
        sum(outcome.compared for outcome in outcomes),
    )


def shown(value: float | str | None) -> str:
    return "NA" if value is None else repr(value).removesuffix(".0")


def where_they_differ(first: str, second: str) -> tuple[str, str]:
    """Cut two long texts down to the stretch round their first difference."""
    if max(len(first), len(second)) <= 2 * _CONTEXT:
        return first, second
    unequal = (at for at, pair in enumerate(zip_longest(first, second)) if pair[0] != pair[1])
    start = max(0, next(unequal, 0) - _CONTEXT)
    end = start + 2 * _CONTEXT
    left, right = ("…" * (start > 0) + text[start:end] + "…" * (end < len(text)) for text in (first, second))
    return left, right


def digits_text(digits: float | None) -> str:
    """Spell a number of digits, rounded down so that it never claims more than was measured."""
    if digits is None:
        return "–"
    return "all" if digits == ALL_DIGITS else f"{int(digits * 10) / 10:.1f}"
