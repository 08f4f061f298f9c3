"""Decide from plain output alone whether a mutant changed a number that R reports. No pairing is used."""

import re

import numpy as np

_NUMBER = re.compile(
    r"(?<![\w.])-?(?:\d{1,3}(?:,\d{3})+(?![\d,])|\d+)(?:\.(\d+))?(?:e([-+]?\d+))?(?![\w.]\w)"
)
# A shorter number, such as a count of 3, turns up by chance in any output. One such as 0.000007 does not.
_LEAST_DIGITS = 2


def numbers_in(text):
    """Return each number in a text, and half the unit of its last digit."""
    found = [
        (float(number[0].replace(",", "")), 10.0 ** (int(number[2] or 0) - len(number[1] or "")) / 2)
        for number in _NUMBER.finditer(text)
        if len(re.sub(r"e.*|\D", "", number[0]).lstrip("0")) >= _LEAST_DIGITS or "0.0000" in number[0]
    ]
    return np.array(found).reshape(-1, 2).T


def _matches(r_text, port_text):
    """Count, for each of R's numbers, those of the port that could be the same, and those of R's own."""
    (r, r_halves), (port, halves) = numbers_in(r_text), numbers_in(port_text)
    slack = np.maximum(r_halves[:, None], halves) * 1.001 + 1e-9 * np.abs(r[:, None])
    is_a_percentage = np.abs(r[:, None] - 100 * port) <= np.maximum(r_halves[:, None], 100 * halves) * 1.001
    return (
        r,
        ((np.abs(r[:, None] - port) <= slack) | (is_a_percentage & (halves < 0.005))).sum(axis=1),
        (r[:, None] == r).sum(axis=1),
    )


def lost_numbers(r_text, right_text, mutant_text):
    """Return R's numbers that the right port shows, and that the mutant shows less often than R does."""
    r, in_right, in_r = _matches(r_text, right_text)
    in_mutant = _matches(r_text, mutant_text)[1]
    return r[in_mutant < np.minimum(in_right, in_r)].tolist()


def shows_only(text, other_text, values):
    """Tell whether a text shows one of some values, at any precision, more often than another text does."""
    numbers, halves = numbers_in(text)
    _, in_other, in_own = _matches(text, other_text)
    lone, halves = numbers[in_other < in_own], halves[in_other < in_own]
    values = np.array([*values, *(100 * value for value in values)])
    return bool((np.abs(values[:, None] - lone) <= halves * 1.001 + 1e-9 * np.abs(lone)).any())


def unmatched(r_text, port_text):
    """Count the numbers of R's that the port's output lacks, and how many more gaps R shows than the port."""
    _, in_port, in_r = _matches(r_text, port_text)
    r_gaps, port_gaps = (
        len(re.findall(r"\b(NA|NaN|nan|None|-?[Ii]nf)\b", text)) for text in (r_text, port_text)
    )
    return int((in_port < in_r).sum()), r_gaps - port_gaps
