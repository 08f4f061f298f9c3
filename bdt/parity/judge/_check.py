"""Record a named comparison with its evidence, and show such records in a table."""

from collections.abc import Sequence
from dataclasses import dataclass

from bdt.parity.judge._agreement import agreement
from bdt.parity.judge._outcome import Refusal, Worst, digits_text, shown
from bdt.parity.judge._standard import Standard
from bdt.parity.values import Value
from bdt.report import ReportTable


@dataclass(frozen=True)
class Check:
    """This is one named comparison. Its `passed` is None if it could not be run."""

    name: str
    source: str
    standard: str
    passed: bool | None
    digits: float | None = None
    detail: str = ""
    reason: str = ""  # why the standard is looser than usual
    worst: Worst | None = None


def check_values(
    name: str, source: str, python: Value | Refusal, r: Value | Refusal, standard: Standard
) -> Check:
    outcome = agreement(python, r, standard)
    return Check(
        name,
        source,
        str(standard),
        outcome.passed,
        outcome.digits,
        outcome.detail,
        standard.reason,
        outcome.worst,
    )


def checks_table(
    caption: str, checks: Sequence[Check], folded: bool = False, against: str = "R"
) -> ReportTable:
    outcomes = {True: "agrees", False: "DISAGREES", None: "not checked"}

    def evidence(check: Check) -> list[str]:
        if check.worst is None:
            return [check.detail, ""]
        return [check.worst.where, f"{against}: {shown(check.worst.theirs)}\nbdt: {shown(check.worst.ours)}"]

    rows = [
        [check.name, outcomes[check.passed], digits_text(check.digits), check.standard, *evidence(check)]
        for check in checks
    ]
    return ReportTable(
        caption,
        ["Check", "Result", "Digits", "Standard", "Worst value", "On each side"],
        rows,
        "wlrwwv",
        folded,
    )
