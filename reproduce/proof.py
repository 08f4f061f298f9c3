"""Gather every check that the project makes, for the tests, `bdt verify` and the report."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bdt import BdtError
from bdt.parity.judge import Check, digits_text
from bdt.report import Progress, counted
from r_reference.bridge import LiveR, live_r
from r_reference.case import Case
from r_reference.cases import PORT_CASES
from r_reference.store import StoredR
from r_reference.verify import verify
from reproduce.lda_article import cases as lda_article
from reproduce.lda_article.workflow import DEFAULT_SEED
from reproduce.theory_article import cases as theory_article
from reproduce.theory_article.claims import SOURCE, claims


@dataclass(frozen=True)
class Proof:
    checks: Sequence[Check]
    r: StoredR | LiveR

    def where(self, passed: bool | None) -> list[Check]:
        return [check for check in self.checks if check.passed is passed]

    @property
    def against_r(self) -> list[Check]:
        """Return the checks that were run against R."""
        return [check for check in self.checks if check.source == self.r.source]

    @property
    def without_r(self) -> list[Check]:
        return [check for check in self.checks if check.source in (lda_article.PRINT, SOURCE)]

    @property
    def weakest(self) -> Check | None:
        """Return the check with the fewest digits of agreement with R."""
        measured = (check for check in self.against_r if check.digits is not None)
        return min(measured, key=lambda check: check.digits or 0, default=None)

    @property
    def headline(self) -> str:
        if failed := len(self.where(False)):
            return f"{failed} of {counted(failed + len(self.where(True)), 'check')} FAILED."
        with_r, others = len(self.against_r), len(self.without_r)
        sentences = (
            [f"All {with_r} checks agree with R." if with_r > 1 else "The one check agrees with R."]
            if with_r
            else []
        )
        if others:
            sentences.append(
                f"{counted(others, 'check')} of the articles' own text, made without R, "
                f"hold{'s' if others == 1 else ''}."
            )
        return " ".join(sentences) or "No check could be run."

    @property
    def not_checked(self) -> list[str]:
        """Return a sentence for each reason why cases were not checked."""
        by_reason: dict[str, list[Check]] = {}
        for check in self.where(None):
            by_reason.setdefault(check.detail, []).append(check)
        return [
            f"Not checked, since {reason}: {counted(len(checks), 'case')} ({', '.join(by_family(checks))})."
            for reason, checks in by_reason.items()
        ]

    def summary(self) -> list[str]:
        """Return the lines for the terminal."""
        lines = [f"FAILED {check.name}: {check.detail}" for check in self.where(False)]
        versions = ", ".join(
            f"{name} {self.r.versions.get(name, 'unknown')}" for name in ("R", "MASS", "ash")
        )
        lines.append(f"{self.headline} Reference: {self.r.source} ({versions}).")
        if self.weakest:
            lines.append(
                f"Fewest digits of agreement: {digits_text(self.weakest.digits)} ({self.weakest.name})."
            )
        return lines + self.not_checked


def by_family(checks: Iterable[Check]) -> dict[str, list[Check]]:
    families: dict[str, list[Check]] = {}
    for check in checks:
        families.setdefault(check.name.partition("/")[0], []).append(check)
    return families


def all_cases(seed: int = DEFAULT_SEED) -> list[Case]:
    return [*lda_article.cases(seed), *theory_article.cases(), *PORT_CASES]


def checks_without_r() -> list[Check]:
    """Check the first article's printed digits, and the second one's claims."""
    return [*lda_article.printed_checks(), *(claim.as_check() for claim in claims())]


def prove(live: bool, progress: Progress, seed: int = DEFAULT_SEED, pattern: str = "") -> Proof:
    r = live_r() if live else StoredR()
    checks = []
    for check in verify(all_cases(seed), r, pattern, checks_without_r()):
        progress(f"Checking against {r.source}: {check.name}")
        checks.append(check)
    if pattern and all(check.passed is None for check in checks):
        raise BdtError(f"No case that matches {pattern!r} can be run, since {checks[0].detail}.")
    return Proof(checks, r)
