"""No wrong port passes, no right one fails, and the verdict says what it covers."""

import csv
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.helpers import DATA, page_text

pytestmark = pytest.mark.end_to_end

PAIRS = DATA / "pairs"
WRONG_FILTER = {"lengths >= 5.8": "lengths > 5.8"}


def test_no_right_form_fails(compare):
    outcome = compare(PAIRS / "analysis.R", PAIRS / "right.py", "--strict")
    last = {name: result for name, result in outcome.variables.items() if "@" not in name}
    assert {name: result["detail"] for name, result in last.items() if result["verdict"] != "agrees"} == {}
    assert outcome.status == 0
    assert len(last) == 36
    assert set(outcome.results["not_results"]) == {"i", "j", "started"}
    assert {name for name, result in last.items() if result["standard"]} == {"logistic", "errors"}
    assert "as far as R's stopping rule allows" in outcome.out


def test_no_wrong_form_passes(compare):
    outcome = compare(PAIRS / "analysis.R", PAIRS / "wrong.py")
    wrong = ["ids", *re.findall(r"(?m)^(\w+) = ", (PAIRS / "wrong.py").read_text().partition("\nids = ")[2])]
    assert len(wrong) == 33
    assert {name: outcome.variables[name]["verdict"] for name in wrong} == dict.fromkeys(wrong, "differs")
    assert set(wrong) <= set(outcome.failing)
    assert outcome.status == 1


def test_every_kind_of_result_is_found(project):
    outcome = project("--strict")
    partners = {name: result["partner"] for name, result in outcome.variables.items()}
    assert outcome.status == 0
    assert len(partners) == 14
    assert {name: partner for name, partner in partners.items() if partner != name} == {
        "fit@7": "fit@15",
        "printed@11": "printed@21",
    }
    assert outcome.variables["widest"]["paired"] == "by name"
    assert outcome.variables["result.csv"]["paired"] == "by file name"


def test_what_something_later_uses_is_a_step_and_all_else_is_a_result(project):
    outcome = project()
    steps = [name for name, result in outcome.variables.items() if result["role"] == "step"]
    assert outcome.status == 0
    assert steps == ["lengths", "keep", "m", "rows", "visits"]
    assert "9 results" in outcome.results["headline"]


@pytest.mark.parametrize(
    ("edit", "name"),
    [
        ({"np.median(lengths)": "np.max(lengths)"}, "fit@7"),
        ({".max() / 3": ".max() / 4"}, "widest"),
        ({"min() / 7.3": "min() / 3.7"}, "printed@11"),
        ({"visits.to_csv": "visits[:2].to_csv"}, "result.csv"),
    ],
)
def test_a_difference_in_any_kind_of_result_fails(project, edit, name):
    outcome = project(edits=edit)
    assert outcome.status == 1
    assert outcome.failing == [name]


def test_both_files_of_one_name_are_kept(project):
    project(edits={"visits.to_csv": "visits[:2].to_csv"})
    assert len(Path("bdt-comparison/written_by_r/result.csv").read_text().split()) == 4
    assert len(Path("bdt-comparison/written_by_python/result.csv").read_text().split()) == 3
    assert not Path("result.csv").exists()


def test_the_first_difference_is_set_apart(project):
    outcome = project("--junit", "junit.xml", edits=WRONG_FILTER)
    follows = {name: outcome.variables[name]["follows"] for name in outcome.failing}
    assert follows == {"keep": [], "m": ["keep"], "s": ["keep"], "shifted": ["keep", "m"]}
    assert "starts at keep (analysis.R line 3, port.py line 11)" in outcome.out
    assert "77 values in R, 70 in Python" in outcome.out
    assert re.findall(r"(?m)^ +(?:R|Python): +(.*)", outcome.out) == [
        "keep <- lengths[lengths >= 5.8]",
        "keep = lengths[lengths > 5.8]",
    ]
    assert "m and shifted" in outcome.out
    assert "keep <- lengths" in ElementTree.parse("junit.xml").find("testsuite/testcase/failure").text
    text = page_text("bdt-comparison/report.html")
    assert re.findall(r"(?i)\b(?:we|ours?)\b", text) == []
    assert "bdt compare analysis.R port.py --junit" in text


def test_positions_from_0_are_no_fault_in_a_step_and_hide_no_later_one(project):
    outcome = project(edits={"[rows].sum()": "[rows].mean()"})
    assert outcome.variables["rows"]["cause"] == "off by one"
    assert outcome.failing == ["picked"]
    assert outcome.variables["picked"]["follows"] == []


def test_positions_that_are_asked_for_fail_until_their_own_cause_is_accepted(project):
    assert project("--pair", "rows=rows", "--accept", "signs").failing == ["rows"]
    assert project("--pair", "rows=rows", "--accept", "Off by one").status == 0
    assert "accepted" in page_text("bdt-comparison/report.html")


def test_positions_that_are_one_more_than_rs_are_not_accepted(project):
    outcome = project("--accept", "off-by-one", edits={"7.6)": "7.6) + 2", "[rows]": "[rows - 2]"})
    assert outcome.status == 1
    assert outcome.failing == ["rows"]


def test_only_a_known_cause_can_be_accepted(project):
    assert "not a cause" in project("--accept", "offbyone").refusal()


def test_the_cells_that_differ_are_written(project):
    cells = project(edits={"81.25": "81.5", '"b"': '"=b"'}).variables["visits"]["cells"]
    rows = list(csv.reader(Path("bdt-comparison", cells).read_text().splitlines()))
    assert rows[1:] == [
        ["1", "weight", "differs", "81.25", "81.5", "0.25"],
        ["1", "arm", "differs", "b", "'=b", ""],
    ]


def test_a_result_with_no_partner_fails_with_no_option(project):
    outcome = project(edits={"groups = 3": "folds = 3"})
    assert outcome.status == 1
    assert outcome.results["only_in_r"] == ["groups"]
    assert outcome.results["only_in_python"] == ["folds"]


@pytest.mark.parametrize(
    ("code", "options", "verdict"),
    [
        ("groups = object()", [], "not compared"),
        ("groups = object()", ["--pair", "groups=groups"], "not compared"),
        ("groups = []\ngroups += [groups, groups]", [], "differs"),
        ("groups = 4\nfolds = 3", [], "differs"),
    ],
)
def test_a_result_fails_unless_its_namesake_agrees(project, code, options, verdict):
    outcome = project(*options, edits={"groups = 3": code})
    assert outcome.status == 1
    assert outcome.variables["groups"]["verdict"] == verdict


@pytest.mark.parametrize(("options", "status"), [([], 0), (["--strict"], 1)])
def test_only_strict_fails_on_a_step_with_no_partner(project, options, status):
    edits = {"m = keep.mean()": "", "- m": "- keep.mean()"}
    assert project(*options, edits=edits).status == status


def test_other_names_pair_by_value(project):
    outcome = project("--strict", edits={"s = np.std": "spread = np.std"})
    assert outcome.status == 0
    assert outcome.variables["s"]["partner"] == "spread"
    assert outcome.variables["s"]["paired"] == "by value"


@pytest.mark.parametrize(
    ("edit", "name", "partner"),
    [
        ({"picked = iris": "picked_sum = 1.01 * iris"}, "picked", "picked_sum"),
        ({"s = np.std(keep, ddof=1)": "spread = round(np.std(keep, ddof=1), 6)"}, "s", "spread"),
    ],
)
def test_a_near_miss_under_another_name_is_paired_and_fails(project, edit, name, partner):
    outcome = project(edits=edit)
    assert outcome.status == 1
    assert outcome.failing == [name]
    assert outcome.variables[name]["partner"] == partner


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"groups = 3": "raise SystemExit"}, "port.py stopped at line 10, before its end"),
        ({"    widest =": "    exit()\n    widest ="}, "stopped at line 20"),
        (
            {"groups = 3": "try:\n    groups = 1 / 0\nexcept Exception:\n    pass"},
            "under its own handler: ZeroDiv",
        ),
        (
            {
                "\n    main()": "\n    try:\n        main()\n    except Exception:\n        pass",
                "/ 3": "/ None",
            },
            "own handler",
        ),
    ],
)
def test_a_port_that_stops_early_has_failed(project, edit, message):
    assert message in project(edits=edit).refusal()


def test_a_port_may_exit_at_its_end_and_handle_what_does_not_matter(project):
    edits = {
        "\n    main()": "\n    raise SystemExit(main())",
        "groups = 3": "groups = 3\ntry:\n    z = 1 / 0\nexcept Exception:\n    pass",
    }
    assert project("--strict", edits=edits).status == 0


def test_a_file_with_a_computed_name_is_hashed(project):
    Path("part-1.txt").write_text("3")
    inputs = project(edits={"groups = 3": "groups = int(open(f'part-{1}.txt').read())"}).results["inputs"]
    assert inputs["part-1.txt"] == "4e07408562bedb8b60ce05c1decfe3ad16b72230967de01f640b7e4729b49fce"
    assert sorted(inputs) == ["analysis.R", "analysis.R.answers", "part-1.txt", "port.py"]


@pytest.mark.parametrize(
    "target", ["made.xml", "analysis.R.answers", "bdt-comparison/results.json", "bdt-comparison/report.html"]
)
def test_junit_replaces_nothing_of_the_users(project, target):
    edit = {"groups = 3": "groups = 3\nopen('made.xml', 'w').write('<testsuite/>')"}
    assert "Choose another --junit" in project("--junit", target, edits=edit).refusal()
    assert not Path("bdt-comparison").exists()


def test_an_edited_report_is_not_replaced(project):
    project()
    page = Path("bdt-comparison/report.html")
    page.write_text(signed := page.read_text("utf-8").replace("</footer>", "Signed.</footer>"), "utf-8")
    assert "has been edited" in project().refusal()
    assert page.read_text("utf-8") == signed


def test_answers_stay_fresh_with_other_line_endings(project):
    Path("analysis.R").write_bytes(Path("analysis.R").read_bytes().replace(b"\n", b"\r\n"))
    assert project().status == 0


def test_every_row_of_the_translation_table_agrees(compare):
    folder = PAIRS.with_name("every-row")
    # At line 31, R's robust fit prints its own progress.
    options = ["--strict", "--accept", "off by one", "--skip", "printed@31"]
    outcome = compare(folder / "analysis.R", folder / "port.py", *options)
    others = {name for name, result in outcome.variables.items() if result["verdict"] != "agrees"}
    assert outcome.status == 0
    assert len(outcome.variables) == 52
    assert others == {"partition", "folds"}
