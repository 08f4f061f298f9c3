"""Nothing of the user's is lost, and the exit status means what it says."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import bdt
from tests.analysis.test_analyze import OUT, TWO
from tests.helpers import COMMAND, DATA, contents

pytestmark = [pytest.mark.end_to_end, pytest.mark.usefixtures("without_figures")]


def test_a_saved_model_does_not_make_a_folder_ours(analyze):
    bdt.save_model(bdt.lda("g ~ .", data=TWO), "model.json")
    Path("data.csv").write_text("mine")
    assert "is there already" in analyze(TWO, "--class", "g", "--out", ".").refusal()
    assert Path("data.csv").read_text() == "mine"


@pytest.mark.parametrize("changed", [None, "data.csv", "analysis.R", "model.json"])
def test_an_earlier_run_is_replaced_unless_the_user_changed_it(analyze, changed):
    analyze(TWO, "--class", "g")
    if changed:
        (OUT / changed).write_text("# mine\n" + (OUT / changed).read_text())
    before = contents(OUT)
    assert analyze(TWO[1:], "--class", "g").status == (2 if changed else 0)
    assert (contents(OUT) == before) is bool(changed)


def test_a_folder_whose_page_lists_no_files_is_left_alone(analyze):
    shutil.copytree(DATA / "analysis-0.1.0", OUT)
    before = contents(OUT)
    assert "Move it, or choose another --out" in analyze(TWO, "--class", "g").refusal()
    assert contents(OUT) == before


def test_an_earlier_runs_leftovers_go_and_the_users_files_stay(analyze, iris):
    analyze(TWO, "--class", "g")
    (OUT / "tables" / "mine.csv").write_text("mine")
    analyze(iris, "--class", "Species")
    assert [(OUT / "tables" / name).exists() for name in ("roc.csv", "mine.csv")] == [False, True]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such permissions, and few may make links")
def test_a_replaced_file_keeps_its_permissions_and_its_link(tmp_path):
    (target := tmp_path / "target.json").touch(0o600)
    (link := tmp_path / "link.json").symlink_to(target)
    bdt.save_model(bdt.lda("g ~ .", data=TWO), link)
    assert link.is_symlink()
    assert target.stat().st_mode & 0o777 == 0o600
    assert bdt.load_model(target).levels == ("a", "b")


@pytest.mark.parametrize("locked", ["model.json", "data.csv", "report.html"])
def test_a_locked_file_leaves_the_folder_as_it_was(analyze, monkeypatch, locked):
    def replace(source, target):
        if locked in (source.name, target.name):
            raise PermissionError(13, "Permission denied", str(source))
        return os.replace(source, target)  # noqa: PTH105

    analyze(TWO[1:], "--class", "g")
    before = contents(OUT)
    monkeypatch.setattr(Path, "replace", replace)
    assert analyze(TWO, "--class", "g").refusal() == f"bdt: {OUT / locked}: Permission denied.\n"
    assert contents(OUT) == before


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without a signal to it")
def test_sigterm_leaves_no_partial_file(tmp_path):
    script = (
        "import os, pathlib, signal, sys; from bdt.report import write_whole\n"
        "write_whole({pathlib.Path(sys.argv[1]): lambda file: (file.write(b'half'), os.kill(os.getpid(), "
        "signal.SIGTERM))}, True)"
    )
    assert (
        subprocess.run([sys.executable, "-c", script, tmp_path / "new" / "out.csv"]).returncode
        == 128 + signal.SIGTERM
    )
    assert list(tmp_path.iterdir()) == []


def test_the_version(run):
    assert run("--version").out == f"bdt {bdt.__version__}\n"


def test_a_fault_is_no_disagreement(run, monkeypatch):
    monkeypatch.setattr("reproduce.proof.prove", lambda *arguments, **options: 1 / 0)
    outcome = run("verify")
    assert outcome.status == 3
    assert "ZeroDivisionError" in outcome.err


def test_a_missing_argument_is_one_line(run):
    assert "Missing argument" in run("predict").refusal()


@pytest.mark.parametrize("arguments", [["--help"], ["verify", "-k", "ldahist"]])
def test_neither_a_closed_pipe_nor_jupyters_backend_is_a_disagreement(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    environment = os.environ | {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    result = subprocess.run([*COMMAND, *arguments], stdout=writer, stderr=subprocess.PIPE, env=environment)
    os.close(writer)
    assert result.returncode in (0, 141)
    assert result.stderr == b""
