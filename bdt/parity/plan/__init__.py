"""Read the user's choices of what to compare and how closely. Nothing here imports numpy or pandas."""

from bdt.parity.plan._cause import Cause
from bdt.parity.plan._outputs import FOLDERS, PATCH, RESULTS, VARIATIONS
from bdt.parity.plan._plan import ANY, MOST_DIGITS, USER_DIGITS, USUAL_RUNS, Entry, Plan, plan_from, read_plan

__all__ = [
    "ANY",
    "FOLDERS",
    "MOST_DIGITS",
    "PATCH",
    "RESULTS",
    "USER_DIGITS",
    "USUAL_RUNS",
    "VARIATIONS",
    "Cause",
    "Entry",
    "Plan",
    "plan_from",
    "read_plan",
]
