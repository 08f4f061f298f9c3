"""Check your own Python against your own R, and learn why they differ.

The public names are those in `__all__`. The others serve bdt's own commands and cases, and may change.
"""

from bdt.parity.audit import (
    RESULTS as RESULTS,
    Check as Check,
    Choice as Choice,
    assert_agrees,
    audit as audit,
    audit_report as audit_report,
    check_scripts as check_scripts,
    check_values as check_values,
    checked_digits as checked_digits,
    checks_table as checks_table,
    compare,
    junit_xml as junit_xml,
    summary_lines as summary_lines,
)
from bdt.parity.judge import (
    ALL_DIGITS as ALL_DIGITS,
    DEFAULT_DIGITS as DEFAULT_DIGITS,
    Cause,
    Comparison,
    Refusal as Refusal,
    Standard as Standard,
    Worst as Worst,
    agreement as agreement,
    digits_text as digits_text,
    shown as shown,
)
from bdt.parity.runners import (
    NoRError as NoRError,
    RScript,
    ScriptError as ScriptError,
    answers_of as answers_of,
    find_rscript as find_rscript,
)
from bdt.parity.values import (
    Array as Array,
    Opaque as Opaque,
    Parts as Parts,
    Value as Value,
    leaves as leaves,
    plain as plain,
    spelt as spelt,
    unnamed as unnamed,
)

__all__ = ["Cause", "Comparison", "RScript", "assert_agrees", "compare"]
