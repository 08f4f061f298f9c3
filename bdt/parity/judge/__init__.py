"""Decide whether two values agree.

`_standard` holds the one rule for numbers, and `_agreement` applies it to two arrays of one form, as our own
cases need. For a user's values, `_judgement` first has `_alignment` bring them into one form.
"""

from bdt.parity.judge._agreement import (
    agreement,
    both_values,
    item_of,
    part_agreement,
    part_outcome,
    shown_items,
    with_signs_of,
)
from bdt.parity.judge._alignment import aligned
from bdt.parity.judge._check import Check, check_values, checks_table
from bdt.parity.judge._digest import BEYOND_CHANCE, Digest, digest, digits_in, evidence
from bdt.parity.judge._hints import Hints, Origins, name_p_values
from bdt.parity.judge._judgement import ComparedPart, Judgement, Rule, judge, keyed_tables
from bdt.parity.judge._outcome import (
    ALL_DIGITS,
    Comparison,
    Refusal,
    Worst,
    digits_text,
    shown,
    where_they_differ,
)
from bdt.parity.judge._standard import DEFAULT_DIGITS, MOST_CELLS, USUAL_TERMS, Standard, misses, rounding_in
from bdt.parity.judge._tables import RowMatch, as_table, height, sorted_rows, taken, with_r_columns
from bdt.parity.plan import Cause

__all__ = [
    "ALL_DIGITS",
    "BEYOND_CHANCE",
    "DEFAULT_DIGITS",
    "MOST_CELLS",
    "USUAL_TERMS",
    "Cause",
    "Check",
    "ComparedPart",
    "Comparison",
    "Digest",
    "Hints",
    "Judgement",
    "Origins",
    "Refusal",
    "RowMatch",
    "Rule",
    "Standard",
    "Worst",
    "agreement",
    "aligned",
    "as_table",
    "both_values",
    "check_values",
    "checks_table",
    "digest",
    "digits_in",
    "digits_text",
    "evidence",
    "height",
    "item_of",
    "judge",
    "keyed_tables",
    "misses",
    "name_p_values",
    "part_agreement",
    "part_outcome",
    "rounding_in",
    "shown",
    "shown_items",
    "sorted_rows",
    "taken",
    "where_they_differ",
    "with_r_columns",
    "with_signs_of",
]
