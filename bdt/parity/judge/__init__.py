"""Pairing, and the one rule of agreement."""

from bdt.parity.judge._agreement import (
    ALL_DIGITS,
    DEFAULT_DIGITS,
    Cause,
    Comparison,
    Refusal,
    Standard,
    Worst,
    agreement,
    combined,
    digits_text,
    part_agreement,
    shown,
    with_signs_of,
)
from bdt.parity.judge._alignment import matched
from bdt.parity.judge._pairing import partners_by_name

__all__ = [
    "ALL_DIGITS",
    "DEFAULT_DIGITS",
    "Cause",
    "Comparison",
    "Refusal",
    "Standard",
    "Worst",
    "agreement",
    "combined",
    "digits_text",
    "matched",
    "part_agreement",
    "partners_by_name",
    "shown",
    "with_signs_of",
]
