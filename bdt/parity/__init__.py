"""Check your own Python against your own R, and learn why they differ.

The public names are those in `__all__`. The others serve bdt's own commands and cases, and may change.
"""

from bdt.parity.audit import (
    Check as Check,
    Request as Request,
    assert_agrees,
    check_values as check_values,
    checks_table as checks_table,
    compare,
    compare_sides as compare_sides,
    plan_from as plan_from,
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
)
from bdt.parity.runners import (
    NoRError as NoRError,
    RFunction,
    RScript,
    ScriptError as ScriptError,
    Setting as Setting,
    find_rscript as find_rscript,
    r_side as r_side,
)
from bdt.parity.values import (
    Array as Array,
    Parts as Parts,
    Value as Value,
    leaves as leaves,
    plain as plain,
    spelt as spelt,
    unnamed as unnamed,
)

__all__ = ["Cause", "Comparison", "RFunction", "RScript", "assert_agrees", "compare"]
