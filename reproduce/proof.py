"""Every check that the project makes, in one place for the tests, `bdt verify` and the report."""

from collections.abc import Sequence
from dataclasses import dataclass

from bdt._errors import counted
from r_reference.bridge import LiveR, live_r
from r_reference.case import Case
from r_reference.cases import PORT_CASES
from r_reference.store import StoredR
from r_reference.verify import Check, verify
from reproduce.lda_article import cases as lda_article
from reproduce.lda_article.workflow import DEFAULT_SEED
from reproduce.report.content import digits_text
from reproduce.terminal import Progress
from reproduce.theory_article import cases as theory_article
from reproduce.theory_article.claims import claims


@dataclass(frozen=True)
class Proof:
    checks: Sequence[Check]
    r: StoredR | LiveR

    def where(self, passed: bool | None) -> list[Check]:
        return [check for check in self.checks if check.passed is passed]

    @property
    def weakest(self) -> Check | None:
        """The check with the fewest digits of agreement."""
        measured = (check for check in self.checks if check.digits is not None)
        return min(measured, key=lambda check: check.digits or 0, default=None)

    @property
    def headline(self) -> str:
        agreed, failed = len(self.where(True)), len(self.where(False))
        if failed:
            return f"{failed} of {counted(agreed + failed, 'check')} FAILED."
        return f"All {agreed} checks agree." if agreed > 1 else "The one check agrees."

    def summary(self) -> list[str]:
        """Lines for the terminal."""
        lines = [f"FAILED {check.name}: {check.detail}" for check in self.where(False)]
        versions = ", ".join(
            f"{name} {self.r.versions.get(name, 'unknown')}" for name in ("R", "MASS", "ash")
        )
        lines.append(f"{self.headline} Reference: {self.r.source} ({versions}).")
        if self.weakest:
            lines.append(
                f"Fewest digits of agreement: {digits_text(self.weakest.digits)} ({self.weakest.name})."
            )
        if unchecked := self.where(None):
            families = ", ".join(dict.fromkeys(check.name.partition("/")[0] for check in unchecked))
            lines.append(f"Not checked without --live: {counted(len(unchecked), 'case')} ({families}).")
        return lines


def all_cases(seed: int = DEFAULT_SEED) -> list[Case]:
    return [*lda_article.cases(seed), *theory_article.cases(), *PORT_CASES]


def checks_without_r() -> list[Check]:
    """The first article's printed digits, and the second one's claims."""
    return [*lda_article.printed_checks(), *(claim.as_check() for claim in claims())]


def prove(live: bool, progress: Progress, seed: int = DEFAULT_SEED, pattern: str = "") -> Proof:
    r = live_r() if live else StoredR()
    checks = []
    for check in verify(all_cases(seed), r, pattern, checks_without_r()):
        progress(f"Checking against {r.source}: {check.name}")
        checks.append(check)
    return Proof(checks, r)
