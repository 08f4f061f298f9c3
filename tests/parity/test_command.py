"""`bdt compare` with no R: from stored answers, or from a workspace."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

import bdt
from bdt import parity
from tests.helpers import DATA, ROOT, page_text

pytestmark = pytest.mark.end_to_end

WORKSPACE = DATA / "from-r" / "values.RData"
CAUSES = {"one": "off by one", "random": "random stream", "unknown": None}
CAUSES |= {"other": "other class", "log": "log base", "empty": "empty text"}


@pytest.fixture
def compare(run):
    def command(port, *options):
        Path("port.py").write_text(port, encoding="utf-8")
        return run("compare", WORKSPACE, "port.py", *options)

    return command


def results():
    return json.loads(Path("bdt-comparison/results.json").read_text())


@pytest.mark.parametrize("name", ["lab", "tutorial", "simulation"])
def test_the_examples_agree(run, name):
    assert run("compare", *(ROOT / "examples" / f"{name}.{suffix}" for suffix in ("R", "py"))).status == 0
    assert [each["passed"] for each in results()["variables"]] == [True] * max(3, len(results()["variables"]))


def test_every_faulty_port_gets_its_own_cause(run):
    assert (
        run("compare", DATA / "faulty" / "analysis.R", DATA / "faulty" / "port.py", "--only", "*_*").status
        == 1
    )
    variables = results()["variables"]
    expected = {each["name"]: CAUSES.get(kind := each["name"].partition("_")[0], kind) for each in variables}
    assert {each["name"]: each["cause"] for each in variables if each["passed"] is False} == expected
    assert (len(expected), set(expected.values())) == (67, {None, *parity.Cause})
    assert [each["name"] for each in variables if each["also"]] == ["transposed_and_signs"]
    assert [each["line"] for each in variables] == sorted(each["line"] for each in variables)


def test_the_evidence(compare):
    port = (
        "numbers = {'a': 1.5, 'b': None, 'c': -1e999}\nwords = ['<script>\\x1b', None, 'é']\nnested = "
        "len\ngrid = lambda: 1\nextra = 1"
    )
    outcome = compare(port, "--junit", "ci/junit.xml")
    assert (outcome.status, outcome.out.splitlines()[0]) == (
        1,
        "Compared 2 of R's 11 results: 1 agrees to 8 digits or more, and 1 differs.",
    )
    assert {each["name"]: each["passed"] for each in results()["variables"]} == {
        "numbers": True,
        "words": False,
        "grid": None,
        "nested": None,
    }
    assert (results()["format"], results()["only_in_python"], len(results()["inputs"])) == (
        "bdt-comparison",
        ["extra"],
        2,
    )
    suite = ElementTree.parse("ci/junit.xml").find("testsuite")
    assert [suite.get(count) for count in ("tests", "failures", "skipped")] == ["11", "1", "9"]
    assert "<script>" in suite.find("testcase/failure").get("message")
    assert "<script>" in page_text("bdt-comparison/report.html")
    assert "<script>" not in Path("bdt-comparison/report.html").read_text(encoding="utf-8")
    assert "\x1b" not in outcome.out


def test_variables_can_be_paired_chosen_and_skipped(compare):
    assert (
        compare(
            "import sys\nmine = [1, None, 3]\nwords = 0\nsys.exit(0)",
            "--pair",
            "whole=mine",
            "--skip",
            "wor*",
        ).status
        == 0
    )
    assert ([each["partner"] for each in results()["variables"]], results()["skipped"]) == (
        ["mine"],
        ["words"],
    )


@pytest.mark.parametrize(
    ("port", "options", "message"),
    [
        ("def main():\n    whole = 1", [], "No variable of"),
        ("whole = 1", ["--pair", "whole=hole"], "Did you mean 'whole'?"),
        ("whole = 1", ["--only", "hole"], "Did you mean 'whole'?"),
        ("whole = 1", ["--junit", "port.py"], "not JUnit XML"),
    ],
)
def test_bad_requests(compare, port, options, message):
    assert message in compare(port, *options).refusal()
    assert not Path("bdt-comparison").exists()


def test_a_port_that_fails_shows_its_own_error(compare):
    outcome = compare("x = 1\nx / 0")
    assert outcome.status == 2
    assert (
        'port.py", line 2' in outcome.err,
        "ZeroDivisionError" in outcome.err,
        "_run_port" in outcome.err,
    ) == (True, True, False)


def test_stored_answers_serve_pytest_and_go_stale_loudly(tmp_path):
    script = shutil.copytree(ROOT / "examples" / "scikit-learn", tmp_path / "copy") / "analysis.R"
    x, species = bdt.iris().iloc[::2, :4], bdt.iris()["Species"][::2]
    parity.assert_agrees(bdt.lda(x, species), parity.RScript(script)["fit"], digits=12)
    with pytest.raises(KeyError, match="Did you mean 'posterior'"):
        parity.RScript(script)["posteriors"]
    script.write_text(script.read_text() + "\n")
    with pytest.raises(bdt.BdtError, match=r"is stale: 'analysis.R' changed.*R was not found"):
        parity.RScript(script)["fit"]
    script.with_name("analysis.R.answers").write_bytes(b"PK")
    with pytest.raises(bdt.BdtError, match="is damaged"):
        parity.RScript(script)["fit"]
