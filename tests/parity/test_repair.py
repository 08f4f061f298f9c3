"""Edits that are tried on a copy, and the table that they come from."""

import shutil
import subprocess
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from bdt.parity.causes.edits import PortSource, edited, suspects
from tests import known
from tests.helpers import ROOT

DATA = (
    "import bdt\nimport numpy\nfrom scipy.stats import ttest_ind as t\nw = "
    "bdt.iris()['Petal.Width'].to_numpy()\na, b = w[:50], w[100:]\n"
)


@pytest.fixture
def compare_port(compare):
    """Compare a port with the R script of examples/repair, whose results are p and effect."""
    for name in ("analysis.R", "analysis.R.answers"):
        shutil.copy(ROOT / "examples" / "repair" / name, name)
    return lambda *arguments: compare("analysis.R", *arguments)


@pytest.mark.end_to_end
def test_each_known_difference_differs_until_its_edit(tmp_path):
    assert known.SCRIPT.read_text("utf-8") == known.script(), "Run `make known`."
    edits, failures = known.edits_that_work(tmp_path)
    assert failures == {}
    assert known.PAGE.read_text("utf-8") == known.page(edits), "Run `make known`."
    assert len(edits) > 120


@pytest.mark.end_to_end
def test_the_patch_keeps_the_layout_and_brings_agreement(compare_port):
    port = (
        DATA
        + "p = t(\n    a,  # setosa\n    b,\n).pvalue\nspread = numpy.std( a )  # é\neffect = (b.mean() - "
        "a.mean()) / spread"
    )
    Path("port.py").write_bytes(content := port.replace("\n", "\r\n").encode())
    outcome = compare_port("port.py", "--repair")
    mended = [name for name, result in outcome.variables.items() if "ddof=1" in (result["fix"] or "")]
    assert outcome.status == 1
    assert Path("port.py").read_bytes() == content
    assert outcome.results["repair"]["runs"] == 1
    assert mended == ["spread", "effect"]
    subprocess.run(["patch", "port.py", "bdt-comparison/repair.patch"], check=True, capture_output=True)
    expected = port.replace("    b,\n", "    b, equal_var=False,\n").replace("( a )", "( a, ddof=1 )")
    assert Path("port.py").read_bytes() == expected.replace("\n", "\r\n").encode()
    assert compare_port("port.py", "--strict").status == 0


@pytest.mark.end_to_end
def test_two_faults_in_one_value_are_found_by_cell(compare_port):
    cells = [DATA, "def test(x, y):\n    return t(x, y, alternative='less')", "p = test(a, b).pvalue"]
    nbformat.write(new_notebook(cells=list(map(new_code_cell, cells))), "port.ipynb")
    (edit,) = compare_port("port.ipynb", "--repair").results["repair"]["edits"]
    assert edit["place"] == "cell 2 line 2"
    assert edit["after"] == "t(x, y, equal_var=False)"
    assert not Path("bdt-comparison/repair.patch").exists()


@pytest.mark.end_to_end
def test_an_edit_that_breaks_what_agreed_is_not_kept(compare_port):
    port = (
        "s = numpy.std(a)\nspread = s\neffect = (b.mean() - a.mean()) / s * 0.98**0.5\nopen('out.log', "
        "'w').write(str(s))"
    )
    Path("port.py").write_text(DATA + port)
    outcome = compare_port("port.py", "--repair")
    assert outcome.variables["spread"]["fix"] is None
    assert "The edit numpy.std(a, ddof=1) at line 6 mends it, but makes 'effect' worse." in outcome.out
    assert not Path("out.log").exists()
    # R's sd is 0.10539, as the edited port's is. With the divisor 50 for 49, that is 0.10433.
    assert Path("bdt-comparison/written_by_python/out.log").read_text().startswith("0.10432")


@pytest.mark.end_to_end
def test_an_edit_that_does_not_help_is_not_kept(compare_port):
    Path("port.py").write_text(DATA + "spread = numpy.std(b)")
    assert compare_port("port.py").variables["spread"]["untried"][0]["after"] == "numpy.std(b, ddof=1)"
    outcome = compare_port("port.py", "--repair")
    assert outcome.results["repair"]["edits"] == []
    assert "ran and did not help" in outcome.out


def suggested(code, **options):
    source = PortSource([code])
    found = suspects(
        source, [(0, line) for line in range(1, 9)], [("t.test", options), ("mean", options)], False
    )
    return [edited(source, suspect.changes)[0] for suspect in found if not suspect.known.is_about_gaps]


def test_an_edit_follows_rs_own_arguments():
    start = "import scipy.stats as s\n"
    assert suggested(start + "s.ttest_ind(a, b)", var="TRUE") == []
    assert suggested(start + "s.ttest_ind(a, b, equal_var=False)", var="TRUE") == [
        start + "s.ttest_ind(a, b)"
    ]


def test_an_import_takes_no_name_that_the_port_uses():
    (code,) = suggested('"""Text."""\nimport numpy\nstats = 2 * numpy.mean(x + 1)', trim="0.1")
    assert (
        code == '"""Text."""\nimport numpy\nimport scipy.stats\nstats = 2 * scipy.stats.trim_mean(x + 1, 0.1)'
    )
