"""From two runs to verdicts and evidence."""

from bdt.parity.audit._audit_report import RESULTS, audit_report, junit_xml, summary_lines
from bdt.parity.audit._check import Check, check_values, checks_table
from bdt.parity.audit._compare import assert_agrees, checked_digits, compare
from bdt.parity.audit._scripts import Choice, audit, check_scripts

__all__ = [
    "RESULTS",
    "Check",
    "Choice",
    "assert_agrees",
    "audit",
    "audit_report",
    "check_scripts",
    "check_values",
    "checked_digits",
    "checks_table",
    "compare",
    "junit_xml",
    "summary_lines",
]
