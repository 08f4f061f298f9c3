"""From two runs to verdicts, repairs and evidence."""

from bdt.parity.audit._check import Check, check_values, checks_table
from bdt.parity.audit._command import Request, compare_sides
from bdt.parity.audit._compare import assert_agrees, compare
from bdt.parity.audit._plan import plan_from

__all__ = [
    "Check",
    "Request",
    "assert_agrees",
    "check_values",
    "checks_table",
    "compare",
    "compare_sides",
    "plan_from",
]
