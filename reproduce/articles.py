"""Make the report of `bdt reproduce`, with both articles and their proof."""

import json
from dataclasses import asdict

import matplotlib.style

from bdt import RRandom, __version__
from bdt.parity.judge import checks_table, digits_text
from bdt.report import (
    Block,
    Notes,
    Paragraph,
    Progress,
    Report,
    Section,
    VerdictBox,
    counted,
    figure_files,
    writer_of,
)
from r_reference.bridge import LiveR
from r_reference.pictures import draw_pictures, stored_pictures
from r_reference.store import StoredR
from reproduce.lda_article.cases import pairs_in_r
from reproduce.lda_article.sections import LdaArticle
from reproduce.lda_article.workflow import DEFAULT_SEED
from reproduce.proof import Proof, by_family, prove
from reproduce.theory_article.sections import TheoryArticle

RESULTS = "results.json"
_RESULTS_VERSION = 1


@matplotlib.style.context("default")
def reproduce_articles(seed: int, live: bool, progress: Progress) -> tuple[Report, Proof]:
    RRandom(seed)  # refuses a bad seed before any work is done
    proof = prove(live, progress, seed)
    progress("Drawing the LDA article")
    first = LdaArticle(seed, _r_pictures(proof, seed), pairs_in_r(proof.r))
    sections = first.sections()
    progress("Drawing the decision-theory article")
    second = TheoryArticle()
    sections += [*second.sections(), _every_check(proof)]
    if failed := proof.where(False):
        sections.insert(
            0, Section("Disagreements", [checks_table("The checks that failed", failed)], opens_part=True)
        )

    inputs = {"R's stored answers": proof.r.digest} if isinstance(proof.r, StoredR) else {}
    results = {
        "format": "bdt-results",
        "version": _RESULTS_VERSION,
        "bdt": __version__,
        "inputs": inputs,
        "seed": seed,
        "reference": {"source": proof.r.source, "versions": proof.r.versions},
        "verdict": {
            "agreed": len(proof.where(True)),
            "failed": len(proof.where(False)),
            "not_checked": len(proof.where(None)),
            "against_r": len(proof.against_r),
            "without_r": len(proof.without_r),
            "fewest_digits": proof.weakest and proof.weakest.digits,
        },
        "lda_article": first.results(),
        "theory_article": second.results(),
        "checks": [asdict(check) for check in proof.checks],
    }
    files = {RESULTS: writer_of(json.dumps(results, indent=1, default=lambda array: array.tolist()).encode())}
    title = "Two articles on Gaussian classifiers, redone and checked against R"
    return Report(
        "reproduce", title, _verdict(proof, seed), sections, inputs, files | figure_files(sections)
    ), proof


def _r_pictures(proof: Proof, seed: int) -> dict[str, bytes]:
    if isinstance(proof.r, LiveR):
        return draw_pictures(proof.r, seed)
    return {
        name: png
        for name, png in stored_pictures().items()
        if seed == DEFAULT_SEED or name.startswith("iris")
    }


def _verdict(proof: Proof, seed: int) -> VerdictBox:
    versions, unchecked = proof.r.versions, proof.where(None)
    own_seed = [check for check in unchecked if check.name.startswith("lda-article")]
    remarks = [
        "Each check runs one calculation in bdt, and compares its numbers with those that R gives. "
        + (
            "R itself ran every check just now."
            if isinstance(proof.r, LiveR)
            else "R's numbers were recorded from real R earlier, and come with bdt; bdt's were computed just "
            "now. To have your own R answer instead, add --live."
        )
    ]
    if own_seed:
        remarks.append(
            f"R's answers are stored for seed {DEFAULT_SEED} only. For seed {seed}, the two samples, their "
            "density estimates, the figures' levels and the three rules' accuracies "
            f"({counted(len(own_seed), 'case')}) were not compared with R, and R's pictures of them are "
            "left out. Add --live to check them."
        )
    if weakest := proof.weakest:
        remarks.append(
            f"Even in the check that agrees least, about the first {int(weakest.digits or 0)} digits of "
            "each number "
            "are the same. Computers keep about 16. The last section lists every check."
        )
    if others := [check for check in unchecked if check not in own_seed]:
        remarks.append(
            f"Another {counted(len(others), 'check')} need data or packages that come with R, and were not "
            "run. Nothing in the two articles rests on those."
        )
    facts = [
        (
            f"{sum(bool(check.passed) for check in proof.against_r)} of {len(proof.against_r)}",
            "checks agree with R",
        ),
        (digits_text(weakest.digits if weakest else None), "matching digits, at fewest"),
        (
            f"R {versions.get('R')}",
            f"with its packages MASS {versions.get('MASS')} and ash {versions.get('ash')}",
        ),
        (str(seed), "seed, which fixes the random numbers"),
    ]
    if own_seed and not proof.where(False):
        return VerdictBox(
            f"The simulation on seed {seed} was not checked against R. The other checks agree.",
            None,
            facts,
            remarks,
        )
    return VerdictBox(proof.headline, not proof.where(False), facts, remarks)


def _every_check(proof: Proof) -> Section:
    method = Paragraph(
        "Each check compares a whole result with R's, and shows the value that agrees least, with its place "
        "counted from 0. Digits are −log₁₀ of its relative error. Probabilities, densities and other columns "
        "with no negative number are held value by value, however small; signed ones are held relative to "
        "their column's largest value. Shapes, names, levels and gaps must match exactly. R used "
        f"{proof.r.versions.get('BLAS')} and LAPACK {proof.r.versions.get('LAPACK')}."
    )
    blocks: list[Block] = [method]
    for family, checks in by_family(check for check in proof.checks if check not in proof.without_r).items():
        digits = min((check.digits for check in checks if check.digits is not None), default=None)
        agreeing = f"{sum(bool(check.passed) for check in checks)} of {len(checks)} agree"
        state = "not checked" if all(check.passed is None for check in checks) else agreeing
        blocks.append(
            checks_table(
                f"{family}: {state}" + (f", to {digits_text(digits)} digits" if digits is not None else ""),
                checks,
                folded=True,
            )
        )
    caption = (
        f"Without R: {counted(len(proof.without_r), 'check')} of the articles' printed digits and captions"
    )
    reasons = dict.fromkeys((f"{check.standard}.", check.reason) for check in proof.against_r if check.reason)
    blocks += [
        checks_table(caption, proof.without_r, folded=True, against="print"),
        Paragraph("The usual standard is 12 digits. Each looser one has a reason:"),
        Notes(list(reasons)),
    ]
    return Section("Every check", blocks, opens_part=True)
