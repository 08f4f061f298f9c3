"""Find the causes that change every value in one simple way."""

from fractions import Fraction
from itertools import permutations

import numpy as np

from bdt._data import Floats
from bdt._shell import shell_quote
from bdt.parity.causes._evidence import (
    LOST_BESIDE_ONE,
    MOST_LISTED,
    Difference,
    Explanation,
    distinct_numbers,
    sample_of,
)
from bdt.parity.judge import BEYOND_CHANCE, Cause, evidence

_BASES = {"e": np.e, "2": 2, "10": 10}
_GIVES_A_SPREAD = "var sd cov"
_DIVIDES_SQUARES = """var sd cov cov.wt scale prcomp princomp lda qda naiveBayes lm t.test preProcess describe
length nrow n NROW"""
_TAKES_LOGARITHMS = "log log2 log10 logb entropy"
_SHOW_A_MODEL = "glm glmer multinom coef coefficients fixef"


def signs(difference: Difference) -> Explanation | None:
    """Find columns or rows that are negated, in values that come from axes."""
    if not _may_be_axes(difference):
        return None
    python, r = difference.python.values, difference.r.values
    for axis, kind in [(0, "column"), (1, "row")][: python.ndim]:
        is_flipped = np.nansum(python * r, axis=axis, keepdims=True) < 0
        is_telling = axis == 0 or python.shape[1] > 1  # or else any one value could be negated
        if is_telling and is_flipped.any() and difference.is_undone_by(np.where(is_flipped, -python, python)):
            places = np.flatnonzero(is_flipped)[:MOST_LISTED].tolist()
            which = "Every sign is" if is_flipped.all() else f"The signs of {kind} {places} are"
            verdict = "These come from axes, so" if difference.origins else "If these are axes,"
            return Explanation(Cause.SIGNS, f"{which} the opposite of R's. {verdict} either sign is right.")
    return None


def _may_be_axes(difference: Difference) -> bool:
    return difference.origins is None or difference.origins.has_axes


def negated(difference: Difference) -> Explanation | None:
    """Find that every sign is reversed, in values that are no axes."""
    if not difference.is_undone_by(-difference.python.values):
        return None
    is_of_a_model = difference.hints.calls_any(_SHOW_A_MODEL) or "coefficients" in difference.hints.options
    if is_of_a_model and difference.r.values.size > 1 and _is_logistic(difference):
        advice = (
            "Every sign is the opposite of R's, so the port models the other class. R takes the second level."
        )
        return Explanation(Cause.OTHER_CLASS, advice)
    return Explanation(Cause.FACTOR, "It is R's times -1. Look for a difference taken the other way round.")


def _is_logistic(difference: Difference) -> bool:
    origins = difference.origins
    return origins is not None and origins.calls_any("glm glmer multinom")


def off_by_one(difference: Difference) -> Explanation | None:
    """Find positions that count from 0, where R's count from 1."""
    python, r, origins = difference.python.values, difference.r.values, difference.origins
    if not (difference.r.is_whole and np.nanmin(r) >= 1):
        return None
    # With no code to go by, two counts may differ by one for any reason.
    is_telling = distinct_numbers(r) > 1 if origins is None else origins.has_positions
    if not (is_telling and np.array_equal(python + 1, r, equal_nan=True)):
        return None
    verdict = "These are positions, so" if origins else "If these are positions,"
    return Explanation(
        Cause.OFF_BY_ONE,
        f"Each value is one less than R's. {verdict} the port is right, since Python counts from 0: "
        f"leave it as it is, and pass --accept {shell_quote(Cause.OFF_BY_ONE)}.",
    )


def other_class(difference: Difference) -> Explanation | None:
    """Find probabilities that are 1 less R's."""
    python, r = difference.python.values, difference.r.values
    if not (np.nanmin(r) >= 0 and np.nanmax(r) <= 1 and _is_beyond_chance(difference)):
        return None
    # Whichever side is near 1 has lost the digits of its complement.
    restored = np.where(np.abs(1 - python - r) <= LOST_BESIDE_ONE, r, 1 - python)
    if difference.r.is_whole or not difference.is_undone_by(restored):
        return None
    return Explanation(
        Cause.OTHER_CLASS, "It is 1 less R's: the probability of the other class, or the other tail."
    )


def power(difference: Difference) -> Explanation | None:
    """Find the square or the square root of R's values."""
    if not difference.r.values.any():  # the square of any rounding error is as good as zero
        return None
    python = difference.python.values
    for undone, advice in (
        (python**2 if np.nanmin(python) >= 0 else None, "It is the square root of R's. Square it."),
        (np.sqrt(python), "It is the square of R's. Take its root."),
    ):
        if undone is not None and _is_beyond_chance(difference) and difference.is_undone_by(undone):
            return Explanation(Cause.POWER, advice)
    return None


def log_base(difference: Difference) -> Explanation | None:
    """Find logarithms to another base."""
    if not difference.may_come_from(_TAKES_LOGARITHMS):
        return None
    for python, r in permutations(_BASES, 2):
        undone = difference.python.values * np.log(_BASES[python]) / np.log(_BASES[r])
        if difference.digits >= 6 and difference.is_undone_by(undone):
            return Explanation(
                Cause.LOG_BASE, f"Its logarithms are to the base {python}, and R's to the base {r}."
            )
    return None


def _is_beyond_chance(difference: Difference) -> bool:
    return (
        max(evidence(side, difference.digits) for side in (difference.python, difference.r)) >= BEYOND_CHANCE
    )


def factor(difference: Difference) -> Explanation | None:
    """Find one multiple for all values, which may come from a divisor, or else one for each column."""
    python, r = _as_columns(difference)
    ratios = _at_the_largest(python / r, r)
    if explanation := _one_factor(difference, ratios):
        return explanation
    has_own_factors = ratios.size > 1 and ratios.all() and _is_more_than_chance(r, ratios.size)
    if has_own_factors and _undoes(difference, python / ratios):
        return Explanation(
            Cause.FACTOR, f"Each column is a multiple of R's: {_few(ratios)}. Look for another scaling."
        )
    return None


def _one_factor(difference: Difference, ratios: Floats) -> Explanation | None:
    """Try the largest column's ratio for all. Axes may have other signs beside another divisor."""
    python, r = _as_columns(difference)
    ratio = float(ratios[np.nanargmax(np.nan_to_num(np.abs(sample_of(r))).max(axis=0))])
    flips = np.where(ratios * ratio < 0, -1.0, 1.0) if len(r) > 1 else 1.0
    if not (np.isfinite(ratio) and ratio and _undoes(difference, python / (ratio * flips))):
        return None
    has_signs_too = ratio < 0 or np.min(flips) < 0
    if (found := _divisor(difference, abs(ratio))) and (_may_be_axes(difference) or not has_signs_too):
        return found._replace(advice=found.advice + (" Signs differ too." if has_signs_too else ""))
    if np.min(flips) > 0 and _is_more_than_chance(r, 1):
        return Explanation(
            Cause.FACTOR, f"Every value is {ratio:.10g} times R's. Look for another unit or scaling."
        )
    return None


def offset(difference: Difference) -> Explanation | None:
    """Find a constant that is added to all values, or one for each column."""
    python, r = _as_columns(difference)
    shifts = np.nan_to_num(np.nanmedian(sample_of(python - r), axis=0))
    # A value that should be zero comes back with the rounding of its shift.
    restored = np.where(np.abs(python - shifts - r) <= LOST_BESIDE_ONE * np.abs(shifts), r, python - shifts)
    is_common = np.allclose(shifts, shifts[0], rtol=1e-7, atol=0)
    if _is_more_than_chance(r, 1 if is_common else shifts.size) and _undoes(difference, restored):
        what = (
            f"Every value is R's plus {shifts[0]:.7g}"
            if is_common
            else f"Each column is R's plus a constant: {_few(shifts)}"
        )
        return Explanation(
            Cause.OFFSET, f"{what}. Look for another centre, or a constant that one side leaves out."
        )
    return None


def _divisor(difference: Difference, ratio: float) -> Explanation | None:
    """Explain a ratio, or its square, as that of n to n - K."""
    if not difference.may_come_from(_DIVIDES_SQUARES) or _may_be_shares_or_counts(difference):
        return None
    readings = {"": difference.divisors(ratio), "the root of ": difference.divisors(ratio**2)}
    found = {of_what: divisors for of_what, divisors in readings.items() if divisors}
    if not found:
        return None
    # The root of 5,822/5,821 is also 23,287/23,285, to 12 digits. The plainer reading is the true one.
    of_what = min(found, key=lambda reading: found[reading][0])
    n, less = found[of_what]
    fraction = f"{less:,}/{n:,}" if ratio < 1 else f"{n:,}/{less:,}"
    return Explanation(
        Cause.DIVISOR,
        f"It is R's times {of_what}{fraction}. R divides a sum of squares by n - 1, or by n - K if it pools "
        "K classes; numpy and scikit-learn divide by n unless they are given ddof.",
    )


def _may_be_shares_or_counts(difference: Difference) -> bool:
    """Tell whether R's values are such as have a divisor's ratio by chance, as 48/50 has to 49/50."""
    r = difference.r.values
    value = float(np.nanmax(r[np.isfinite(r)]))
    is_a_fraction = abs(Fraction(value).limit_denominator(10_000) - value) < 1e-13 * abs(value)
    is_a_share = is_a_fraction and distinct_numbers(r) < 2 and not difference.hints.calls_any(_GIVES_A_SPREAD)
    return is_a_share or not np.any(sample_of(r) % 1 > 0)


def _as_columns(difference: Difference) -> tuple[Floats, Floats]:
    python, r = difference.python.values, difference.r.values
    return python.reshape(len(python), -1), r.reshape(len(r), -1)


def _undoes(difference: Difference, columns: Floats) -> bool:
    return difference.is_undone_by(columns.reshape(difference.r.values.shape))


def _at_the_largest(ratios: Floats, r: Floats) -> Floats:
    """Return each column's ratio where R's value has the most digits. A column of zeros gives 1."""
    rows = np.nan_to_num(np.abs(r), posinf=0).argmax(axis=0)
    return np.asarray(np.nan_to_num(ratios[rows, np.arange(len(rows))], nan=1))


def _is_more_than_chance(r: Floats, constants: int) -> bool:
    """Tell whether R has enough distinct values to prove so many fitted constants.

    Any one number is a multiple of any other. So each constant needs two values, or three if they are whole
    numbers.
    """
    return distinct_numbers(r) >= constants * (2 if np.any(sample_of(r) % 1 > 0) else 3)


def _few(values: Floats) -> str:
    return ", ".join(f"{value:.5g}" for value in values[:6]) + (", …" if len(values) > 6 else "")
