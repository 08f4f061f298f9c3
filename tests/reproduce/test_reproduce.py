import json
import re
import shutil
from functools import partialmethod
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import bdt
from bdt import GaussianRule
from bdt.cli import main
from r_reference.store import FIXTURES, StoredR
from reproduce.theory_article import claims
from tests.helpers import page_text

pytestmark = [pytest.mark.end_to_end, pytest.mark.xdist_group("reproduce")]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("reproduce") / "new" / "folder"
    assert main(["reproduce", "--out", str(out)]) == 0
    return out


@pytest.fixture(scope="module")
def results(folder):
    return json.loads((folder / "results.json").read_text())


def test_the_verdict_comes_first_and_counts_the_checks(folder, results):
    outcomes = [check["passed"] for check in results["checks"]]
    assert results["format"] == "bdt-results"
    assert results["version"] == 1
    assert results["seed"] == 1
    assert results["verdict"]["agreed"] == outcomes.count(True) == len(outcomes) - outcomes.count(None)
    opening = page_text(folder / "report.html")[:500]
    with_r = [check for check in results["checks"] if check["source"] == "stored R"]
    assert f"All {len(with_r)} checks agree with R. {outcomes.count(True) - len(with_r)} checks of" in opening
    assert f"R {results['reference']['versions']['R']}" in opening


def test_the_page_has_the_articles_numbers(folder):
    text = page_text(folder / "report.html")
    for figure in [
        "0.774616834455073",
        "23.48058",
        "22.85714",
        "63.85%",
        "0.9977",
        "-2.840188675",
        "0.327179957",
    ]:
        assert figure in text


def test_rs_values_stand_beside_ours(folder, results):
    text = page_text(folder / "report.html")
    for check in (check for check in results["checks"] if check["name"].startswith(("ginv/s", "lda/iris"))):
        assert f"R: {check['worst']['theirs']} bdt: {check['worst']['ours']}" in text
    for pair in results["lda_article"]["iris_pairs"]:
        assert "R " + " ".join(f"{value:.10g}" for value in pair["in_r"]["corrected$coefficients"]) in text
    assert f"bdt {bdt.__version__}" in text
    assert results["inputs"]["R's stored answers"] in text


def test_results_keep_every_key_of_version_1(results):
    assert {"seed", "reference", "verdict", "lda_article", "theory_article", "checks"} <= results.keys()
    assert {"agreed", "failed", "not_checked", "fewest_digits"} <= results["verdict"].keys()
    assert {"name", "source", "standard", "passed", "digits", "detail", "reason"} <= results["checks"][
        0
    ].keys()


def test_the_three_problems(results):
    problems = results["theory_article"]["problems"]
    roots = [
        [-2.84018867541, 0.840188675413],
        [-3.23789070188, 1.23789070188],
        [-1.84754498497, 1.1808783183],
        [-2.17019947277, 1.50353280611],
    ]
    assert [boundary["roots"] for boundary in problems["boundaries"]] == pytest.approx(
        np.array(roots), rel=1e-10
    )
    errors = [boundary["bayes_error"] for boundary in problems["boundaries"][:2]]
    assert errors == pytest.approx([0.327179957427, 0.291259319174], rel=1e-11)
    assert problems["naive_bayes_parameters"][-1] == {"n": 10, "binary": 61, "gaussian": 121}
    assert problems["determinants"][-1]["determinant"] == pytest.approx(1.5**10)


def test_every_figure_is_drawn_and_the_page_stands_alone(folder):
    page, figures = (folder / "report.html").read_text(encoding="utf-8"), list((folder / "figures").iterdir())
    assert len(figures) == page.count("<figure>") >= 17
    assert page.count("drawn by R") == 8
    assert all(link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="([^"]*)', page))
    for path in figures:
        with Image.open(path) as image:
            assert np.asarray(image.convert("L")).std() > 10


def test_another_seed_says_what_was_not_checked(run):
    outcome = run("reproduce", "--seed", 7)
    assert outcome.status == 0
    assert outcome.err == ""
    assert re.search(r"Not checked, since it needs --live: .*lda-article", outcome.out)
    assert "The simulation on seed 7 was not checked against R" in page_text("bdt-report/report.html")
    assert Path("bdt-report/report.html").read_text(encoding="utf-8").count("drawn by R") == 2


def test_a_disagreement_is_shown_and_gives_status_1(run, tmp_path, monkeypatch):
    path = shutil.copytree(FIXTURES, tmp_path / "fixtures") / "bandwidth.json"
    family = json.loads(path.read_text())
    family["cases"]["bandwidth/by-sd"]["value"][0] *= 1 + 1e-11
    path.write_text(json.dumps(family, indent=1))
    monkeypatch.setattr(StoredR, "__init__", partialmethod(StoredR.__init__, path.parent))
    for arguments in (["verify", "-k", "bandwidth"], ["reproduce"]):
        outcome = run(*arguments)
        assert outcome.status == 1
        assert outcome.out.startswith("FAILED bandwidth/by-sd")
        assert f"R gives {family['cases']['bandwidth/by-sd']['value'][0]:.14g}" in outcome.out
    assert re.search(
        r"1 of \d+ checks FAILED.*bandwidth/by-sd DISAGREES", page_text("bdt-report/report.html")
    )


def test_each_kind_of_claim_can_fail():
    means, slanted = [[0, 0], [2, 0]], [[2, 1], [1, 2]]
    plain, tilted, biased = (
        GaussianRule(means, 1),
        GaussianRule(means, slanted),
        GaussianRule(means, 1, [0.7, 0.3]),
    )
    false_claims = [
        claims.orthogonal("", [plain, tilted]),
        claims.tilted("", plain),
        claims.parallel("", [plain, tilted]),
        claims.through_midpoint("", biased),
        claims.shifted_away("", [biased, plain]),
        claims.beyond_a_mean("", biased),
        claims.of_kind("", plain, "parabola"),
    ]
    assert not any(claim.holds for claim in false_claims)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["reproduce", "--seed", "one"], "--seed"),
        (["reproduce", "--seed", 2**31], "`seed` must lie"),
        (["reproduce", "--out", __file__], "is a file"),
        (["verify", "-k", "nothing"], "No case has 'nothing'"),
        (["verify", "-k", "crabs"], "Add --live"),
        (["reproduse"], "No such command"),
    ],
)
def test_bad_arguments(run, arguments, message):
    assert message in run(*arguments).refusal()
