"""The answers, plans and reports that earlier releases stored. Their files are never made again."""

import json
import re
import shutil
from pathlib import Path

import pytest

from bdt import parity
from tests.helpers import DATA, contents

pytestmark = pytest.mark.end_to_end


def keys_of(results):
    return set(re.findall(r'"(\w+)":', json.dumps(results)))


def stored_results(release):
    return json.loads((DATA / f"comparison-{release}" / "bdt-comparison" / "results.json").read_text())


def test_the_answers_of_0_2_0_are_replayed(compare):
    shutil.copytree(DATA / "comparison-0.2.0", ".", dirs_exist_ok=True)
    shutil.rmtree("bdt-comparison")
    outcome = compare("analysis.R", "port.py")
    passed = {name: result["passed"] for name, result in outcome.variables.items()}
    assert passed == {"x": True, "centre": False, "total": True, "spread": False}
    assert outcome.variables["spread"]["follows"] == ["centre"]
    assert keys_of(stored_results("0.2.0")) <= keys_of(outcome.results)


def test_a_report_that_cannot_show_itself_unedited_is_left_alone(compare):
    shutil.copytree(DATA / "comparison-0.2.0", ".", dirs_exist_ok=True)
    before = contents(".")
    assert "Move it, or choose another --out" in compare("analysis.R", "port.py").refusal()
    assert contents(".") == before


def test_the_answers_and_the_plan_of_0_3_0_still_pass(compare):
    shutil.copytree(DATA / "comparison-0.3.0", ".", dirs_exist_ok=True)
    outcome = compare("analysis.R", "port.py", "--settings", "plan.toml", "--strict")
    released = stored_results("0.3.0")
    assert outcome.status == 0
    for stored in released["variables"]:
        assert outcome.variables[stored["name"]]["verdict"] == stored["verdict"]
    assert keys_of(released) <= keys_of(outcome.results)


def test_the_answers_of_0_3_0_fail_a_wrong_port(compare):
    shutil.copytree(DATA / "comparison-0.3.0", ".", dirs_exist_ok=True)
    Path("port.py").write_text(Path("port.py").read_text().replace("> 65", "> 60"))
    assert compare("analysis.R", "port.py", "--settings", "plan.toml").status == 1


def test_the_calls_of_0_3_0_are_replayed():
    trim = parity.RFunction("trim", DATA / "comparison-0.3.0" / "functions.R")
    assert trim([1, 2, 3, 4, 100], by=0.2) == 3
