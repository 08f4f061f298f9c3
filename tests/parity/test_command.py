"""`bdt compare` with no R: from stored answers, or from a workspace."""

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
def workspace(compare):
    """Compare a port with a saved workspace, each of whose 11 variables is a result."""

    def command(port, *options):
        Path("port.py").write_text(port, encoding="utf-8")
        return compare(WORKSPACE, "port.py", *options)

    return command


@pytest.mark.parametrize("name", ["lab", "tutorial", "simulation"])
def test_the_examples_agree(compare, name):
    outcome = compare(*(ROOT / "examples" / f"{name}.{suffix}" for suffix in ("R", "py")))
    assert outcome.status == 0, outcome.out + outcome.err
    assert {result["verdict"] for result in outcome.variables.values() if result["role"] == "result"} == {
        "agrees"
    }
    assert [name for name, result in outcome.variables.items() if result["verdict"] == "differs"] == []
    assert len(outcome.variables) >= 3


def test_every_faulty_port_gets_its_own_cause(compare):
    outcome = compare(DATA / "faulty" / "analysis.R", DATA / "faulty" / "port.py", "--only", "*_*")
    results = {name: result for name, result in outcome.variables.items() if result["role"] == "result"}
    expected = {name: CAUSES.get(kind := name.partition("_")[0], kind) for name in results}
    lines = [result["line"] for result in outcome.variables.values()]
    assert outcome.status == 1
    assert {
        name: result["cause"] for name, result in results.items() if result["passed"] is False
    } == expected
    assert len(expected) == 67
    assert set(expected.values()) == {None, *parity.Cause}
    assert [name for name, result in results.items() if result["also"]] == ["transposed_and_signs"]
    assert lines == sorted(lines)


def test_every_result_is_accounted_for_in_the_terminal_the_json_and_the_xml(workspace):
    port = "whole = [1, None, 3]\nwords = ['tea', None, 'é']\nnested = len\ngrid = lambda: 1\nextra = 1"
    outcome = workspace(port, "--junit", "ci/junit.xml", "--skip", "d,day")
    suite = ElementTree.parse("ci/junit.xml").find("testsuite")
    assert outcome.status == 1
    assert "11 results" in outcome.out.splitlines()[0]
    assert outcome.results["format"] == "bdt-comparison"
    assert outcome.results["version"] == 1
    assert {name: result["passed"] for name, result in outcome.variables.items()} == {
        "whole": True,
        "words": False,
    }
    assert set(outcome.results["only_in_r"]) == {
        "numbers",
        "flags",
        "grade",
        "grid",
        "counts",
        "nested",
        "spelt",
    }
    assert outcome.results["skipped"] == ["d", "day"]
    assert outcome.results["only_in_python"] == ["extra"]
    assert {Path(name).name for name in outcome.results["inputs"]} == {"values.RData", "port.py"}
    assert suite.get("tests") == "11"
    assert suite.get("failures") == "8"
    assert suite.get("skipped") == "2"


def test_a_result_is_not_paired_with_what_stands_for_another(workspace):
    outcome = workspace("numbers = {'a': 1.5, 'b': None, 'c': -1e999}")
    assert {name: result["verdict"] for name, result in outcome.variables.items()} == {"numbers": "agrees"}


def test_a_value_acts_as_neither_markup_nor_a_terminals_escape(workspace):
    outcome = workspace("words = ['<script>\\x1b', None, 'é']", "--only", "words", "--junit", "junit.xml")
    assert "<script>" in ElementTree.parse("junit.xml").find("testsuite/testcase/failure").get("message")
    assert "<script>" in page_text("bdt-comparison/report.html")
    assert "<script>" not in Path("bdt-comparison/report.html").read_text(encoding="utf-8")
    assert "\x1b" not in outcome.out


def test_variables_can_be_paired_chosen_and_skipped(workspace):
    port = "import sys\nmine = [1, None, 3]\nwords = 0\nsys.exit(0)"
    outcome = workspace(port, "--pair", "whole=mine", "--only", "w*", "--skip", "wor*")
    assert outcome.status == 0
    assert {name: result["partner"] for name, result in outcome.variables.items()} == {"whole": "mine"}
    assert "words" in outcome.results["skipped"]
    assert len(outcome.results["skipped"]) == 10


def test_a_port_that_makes_nothing_fails(workspace):
    outcome = workspace("def main():\n    whole = [1, None, 3]")
    assert outcome.status == 1
    assert len(outcome.results["only_in_r"]) == 11


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--pair", "whole=hole"], "Did you mean 'whole'?"),
        (["--only", "hole"], "Did you mean 'whole'?"),
        (["--skip", "*"], "nothing to prove"),
        (["--junit", "port.py"], "not JUnit XML"),
    ],
)
def test_a_bad_request_is_refused_and_leaves_no_report(workspace, options, message):
    assert message in workspace("whole = 1", *options).refusal()
    assert not Path("bdt-comparison").exists()


def test_a_port_that_fails_shows_its_own_error_and_none_of_bdts_frames(workspace):
    outcome = workspace("x = 1\nx / 0")
    assert outcome.status == 2
    assert 'port.py", line 2' in outcome.err
    assert "ZeroDivisionError" in outcome.err
    assert outcome.err.count('File "') == 1


def test_stored_answers_serve_pytest_and_go_stale_loudly(tmp_path):
    script = shutil.copytree(ROOT / "examples" / "scikit-learn", tmp_path / "copy") / "analysis.R"
    x, species = bdt.iris().iloc[::2, :4], bdt.iris()["Species"][::2]
    parity.assert_agrees(bdt.lda(x, species), parity.RScript(script)["fit"], digits=12)
    with pytest.raises(KeyError, match="Did you mean 'posterior'"):
        parity.RScript(script)["posteriors"]
    script.write_text(script.read_text() + "\n")
    with pytest.raises(bdt.BdtError, match=r"is stale: 'analysis.R' changed.*needs R"):
        parity.RScript(script)["fit"]
    script.with_name("analysis.R.answers").write_bytes(b"PK")
    with pytest.raises(bdt.BdtError, match="is damaged"):
        parity.RScript(script)["fit"]
