"""`bdt reproduce`: both articles and their proof, as one report."""

import json
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path

import matplotlib.style

from bdt import RRandom
from bdt._errors import counted
from r_reference.bridge import LiveR
from r_reference.pictures import draw_pictures, stored_pictures
from reproduce.lda_article.sections import LdaArticle
from reproduce.lda_article.workflow import DEFAULT_SEED
from reproduce.proof import Proof, prove
from reproduce.report.content import Figure, Paragraph, Report, Section, Verdict, checks_table, digits_text
from reproduce.terminal import Progress
from reproduce.theory_article.sections import TheoryArticle

RESULTS = "results.json"
_RESULTS_VERSION = 1


@matplotlib.style.context("default")
def reproduce_articles(seed: int, live: bool, progress: Progress) -> tuple[Report, Proof]:
    RRandom(seed)  # refuses a bad seed before any work is done
    proof = prove(live, progress, seed)
    progress("Drawing the LDA article")
    first = LdaArticle(seed, _r_pictures(proof, seed))
    sections = first.sections()
    progress("Drawing the decision-theory article")
    second = TheoryArticle()
    sections += [*second.sections(), _every_check(proof)]
    if failed := proof.where(False):
        sections.insert(
            0, Section("Disagreements", [checks_table("The checks that failed", failed)], opens_part=True)
        )

    results = {
        "format": "bdt-results",
        "version": _RESULTS_VERSION,
        "seed": seed,
        "reference": {"source": proof.r.source, "versions": proof.r.versions},
        "verdict": {
            "agreed": len(proof.where(True)),
            "failed": len(proof.where(False)),
            "not_checked": len(proof.where(None)),
            "fewest_digits": proof.weakest and proof.weakest.digits,
        },
        "lda_article": first.results(),
        "theory_article": second.results(),
        "checks": [asdict(check) for check in proof.checks],
    }
    contents = {RESULTS: json.dumps(results, indent=1, default=lambda array: array.tolist()).encode()}
    for block in (block for section in sections for block in section.blocks if isinstance(block, Figure)):
        contents[f"figures/{block.name}.png"] = block.png
    files: dict[str, Callable[[Path], object]] = {
        name: partial(Path.write_bytes, data=data) for name, data in contents.items()
    }
    return Report(
        "Two articles on Gaussian classifiers, redone and checked against R",
        _verdict(proof, seed),
        sections,
        files,
    ), proof


def _r_pictures(proof: Proof, seed: int) -> dict[str, bytes]:
    if isinstance(proof.r, LiveR):
        return draw_pictures(proof.r, seed)
    return {
        name: png
        for name, png in stored_pictures().items()
        if seed == DEFAULT_SEED or name.startswith("iris")
    }


def _verdict(proof: Proof, seed: int) -> Verdict:
    versions, unchecked = proof.r.versions, proof.where(None)
    own_seed = [check for check in unchecked if check.name.startswith("lda-article")]
    remarks = []
    if own_seed:
        remarks.append(
            f"R's answers are stored for seed {DEFAULT_SEED} only. For seed {seed}, the two samples, their "
            "density estimates, the figures' levels and the three rules' accuracies "
            f"({counted(len(own_seed), 'case')}) were not compared with R, and R's pictures of them are "
            "left out. Add --live to check them."
        )
    if weakest := proof.weakest:
        remarks.append(
            f"The fewest digits are in {weakest.name}, whose standard is {weakest.standard}. {weakest.reason}"
        )
    if len(unchecked) > len(own_seed):
        remarks.append(
            f"Not run: {counted(len(unchecked) - len(own_seed), 'case')} on the data sets that come with "
            "MASS, which need live R. Nothing in the two articles rests on them."
        )
    facts = [
        (f"{len(proof.where(True))} of {len(proof.checks) - len(unchecked)}", "checks agree"),
        (digits_text(weakest.digits if weakest else None), "digits of agreement, at fewest"),
        (
            f"R {versions.get('R')}",
            f"{proof.r.source}, with MASS {versions.get('MASS')} and ash {versions.get('ash')}",
        ),
        (str(seed), "seed"),
    ]
    if own_seed and not proof.where(False):
        return Verdict(
            f"The simulation on seed {seed} was not checked against R. The other checks agree.",
            None,
            facts,
            remarks,
        )
    return Verdict(proof.headline, not proof.where(False), facts, remarks)


def _every_check(proof: Proof) -> Section:
    method = Paragraph(
        "Each check compares a whole result with R's, or with the article's print, or tests a caption's "
        "claim. Digits are −log₁₀ of the largest error, relative to the largest value in the same array; "
        f"shapes and labels must match exactly. R used {proof.r.versions.get('BLAS')} and LAPACK "
        f"{proof.r.versions.get('LAPACK')}."
    )
    table = checks_table(f"The table of all {len(proof.checks)} checks", proof.checks, folded=True)
    return Section("Every check", [method, table], opens_part=True)
