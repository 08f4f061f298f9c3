"""Give each of R's results a verdict, and find where each difference starts."""

from bdt.parity.verdicts._allowance import depends_on_a_solver
from bdt.parity.verdicts._audit import audit
from bdt.parity.verdicts._compare import assert_agrees, compare
from bdt.parity.verdicts._evidence import MOST_POINTS
from bdt.parity.verdicts._findings import Attempt, Audit, Finding, Fix, Verdict
from bdt.parity.verdicts._held_pairs import HeldPairs
from bdt.parity.verdicts._scope import Scope, parts_named

__all__ = [
    "MOST_POINTS",
    "Attempt",
    "Audit",
    "Finding",
    "Fix",
    "HeldPairs",
    "Scope",
    "Verdict",
    "assert_agrees",
    "audit",
    "compare",
    "depends_on_a_solver",
    "parts_named",
]
