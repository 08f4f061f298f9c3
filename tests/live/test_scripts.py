"""Users' scripts under plain Rscript. These need R."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import bdt
from bdt import parity
from tests.helpers import DATA, ROOT

SCRIPTS = [*(ROOT / "examples").rglob("*.R"), DATA / "faulty" / "analysis.R"]


@pytest.mark.parametrize("name", ["lab", "tutorial", "simulation"])
def test_the_examples_give_rs_output_line_for_line(name):
    in_r, in_python = (
        subprocess.check_output([program, ROOT / "examples" / f"{name}.{suffix}"], text=True).splitlines()
        for program, suffix in (("Rscript", "R"), (sys.executable, "py"))
    )
    assert in_python == in_r != []


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_the_stored_answers_are_still_rs(script):
    live, stored = parity.RScript(script, live=True), parity.RScript(script)
    assert list(live) == list(stored)
    outcomes = {name: parity.compare(live[name], stored[name]) for name in live}
    assert {
        name for name, outcome in outcomes.items() if outcome.differing and outcome.cause != "signs"
    } == set()


def test_a_script_runs_as_it_would_on_its_own(run, monkeypatch):
    Path("my work").mkdir()
    Path("profile.R").write_text('cat("Welcome!\\n"); message("4.0.0"); mine <- 1; setwd(tempdir())')
    monkeypatch.setenv("R_PROFILE_USER", str(Path("profile.R").absolute()))
    Path("my work/value.txt").write_text("7\n")
    Path("my work/a.R").write_text(
        "rm(list = ls()); c <- saveRDS <- sort <- function(...) stop()\nb.value <- "
        "scan('value.txt')\nplot(1)\n"
        "gone <- 1; rm(gone)\n`<i>` <- as.raw(1)\nfor (i in 1:2) total <- i"
    )
    Path("my work/a.py").write_text("bValue = int(open('value.txt').read())\ntotal = 2")
    assert run("compare", "my work/a.R", "my work/a.py").status == 0
    results = json.loads(Path("bdt-comparison/results.json").read_text())
    assert [(each["name"], each["line"]) for each in results["variables"]] == [("b.value", 2), ("total", 6)]
    assert (results["only_in_r"], sorted(results["not_results"])) == (["<i>"], ["c", "i", "saveRDS", "sort"])
    assert {path.name for path in Path("my work").iterdir()} == {"a.R", "a.py", "value.txt"}


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("x <- 1\nstop('no such luck')", "a.R failed at line 2: no such luck"),
        ("x <- (", "unexpected end of input"),
        ("quit(status = 3)", "exit status 3"),
        ("x <- 1\nquit()\ny <- 2", "line 2"),
        ("options(error = function() NULL)\nx <- 1\nstop('no such luck')", "no such luck"),
    ],
)
def test_a_script_that_fails_shows_its_own_error(run, code, message):
    Path("a.R").write_text(code)
    Path("a.py").write_text("x = 1")
    outcome = run("compare", "a.R", "a.py")
    assert (outcome.status, message in outcome.err) == (2, True)


@pytest.mark.parametrize("changed", ["a.R", "R/helper.txt", "data/x.csv", ".Rprofile", "both.txt"])
def test_answers_go_stale_with_any_file_that_is_named(run, monkeypatch, changed):
    files = {
        "a.R": "source('R/helper.txt') # it's here\nwrite(x, 'out.txt')\n"
        "y <- scan('both.txt'); write(y, 'both.txt')",
        ".Rprofile": "",
        "both.txt": "2",
        "R/helper.txt": 'x <- scan(file.path("data", "x.csv"))',
        "data/x.csv": "1",
        "out.txt": "",
    }
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text + "\n")
    parity.RScript("a.R", store=True)["x"]
    Path("out.txt").unlink()
    with monkeypatch.context() as without_r:
        without_r.setenv("R_HOME", "nowhere")
        assert parity.RScript("a.R")["x"].tolist() == [1]
    Path(changed).write_text(files[changed] + "\n\n")
    with pytest.warns(bdt.BdtWarning, match=f"stale: '{changed}' changed"):
        assert parity.RScript("a.R")["x"].tolist() == [1]


def test_a_script_is_at_the_top_level_and_a_sourced_one_is_not(tmp_path):
    (tmp_path / "b.R").write_text("if (sys.nframe() == 0) sourced <- 1")
    (tmp_path / "a.R").write_text(
        "source('b.R')\nif (sys.nframe() == 0) depth <- (function() sys.nframe())()"
    )
    assert {name: value.tolist() for name, value in parity.RScript(tmp_path / "a.R").items()} == {
        "depth": [1]
    }


def test_starting_the_generator_is_no_draw(run):
    Path("a.R").write_text("x <- 1.5 + sum(runif(0))")
    Path("a.py").write_text("x = 2.75")
    assert run("compare", "a.R", "a.py").status == 1
    assert json.loads(Path("bdt-comparison/results.json").read_text())["variables"][0]["cause"] is None


@pytest.mark.parametrize("appearing", ["part2.txt", "extra.txt"])
def test_answers_go_stale_by_computed_names_and_absent_files(run, appearing):
    Path("a.R").write_text(
        "x <- scan(paste0('part', 2, '.txt'))\nif (file.exists(paste0('ex', 'tra.txt'))) x <- 0"
    )
    Path("part2.txt").write_text("1\n")
    parity.RScript("a.R", store=True)["x"]
    Path(appearing).write_text("5\n")
    with pytest.warns(bdt.BdtWarning, match=f"stale: '{appearing}'"):
        assert parity.RScript("a.R")["x"].tolist() != [1]


def test_r_markdown_honours_its_chunk_options(run):
    chunks = {"": "x <- 1.5", ", eval=FALSE": "x <- 2", ", error=TRUE": "stop('shown')\ny <- x + 1"}
    Path("a.Rmd").write_text("".join(f"```{{r{options}}}\n{code}\n```\n" for options, code in chunks.items()))
    Path("a.py").write_text("x, y = 1.5, 2.5")
    assert run("compare", "a.Rmd", "a.py", "--strict").status == 0
    results = json.loads(Path("bdt-comparison/results.json").read_text())
    assert [(each["name"], each["line"]) for each in results["variables"]] == [("x", 2), ("y", 9)]


def test_both_sides_get_their_arguments_and_a_long_sequence_is_left_alone(run):
    Path("a.R").write_text("long <- 1:1e9\nlevel <- as.numeric(commandArgs(TRUE)[2])")
    Path("a.py").write_text("import sys\nlevel = float(sys.argv[1])")
    options = ["--only", "level", "--r-args", "--level 0.9", "--python-args"]
    assert [run("compare", "a.R", "a.py", *options, level).status for level in ("0.9", "0.8")] == [0, 1]


def test_a_project_of_renv_uses_its_own_library(run, monkeypatch, tmp_path):
    monkeypatch.setenv("RENV_PATHS_ROOT", str(tmp_path / "renv-root"))
    monkeypatch.setenv("RENV_CONFIG_PPM_ENABLED", "FALSE")
    Path("project").mkdir()
    subprocess.run(["Rscript", "-e", "renv::scaffold(repos = character())"], cwd="project", check=True)
    Path("project/a.R").write_text("own <- grepl('renv', .libPaths()[1])")
    Path("project/a.py").write_text("own = True")
    assert run("compare", "project/a.R", "project/a.py", "--strict").status == 0


def test_a_function_is_called_stored_and_replayed(tmp_path, monkeypatch):
    (source := tmp_path / "f.R").write_text("trim <- function(x, by) mean(x, trim = by)")
    with parity.RFunction("trim", source, store=True) as trim:
        assert trim([1, 2, 3, 4, 100], by=0.2) == 3
        with pytest.raises(bdt.BdtError, match="'trim' must be numeric"):
            trim([1], by="a")
    monkeypatch.setenv("R_HOME", "nowhere")
    assert parity.RFunction("trim", source)([1, 2, 3, 4, 100], by=0.2) == 3
    with pytest.raises(bdt.BdtError, match="No answer is stored"):
        parity.RFunction("trim", source)([1, 2], by=0.2)


_SAMPLES = (
    "import numpy as np\nfrom scipy import stats\na, b = np.sqrt([2, 3, 5, 7]), np.sqrt([6, 11, 13, 19])\n"
)


@pytest.mark.parametrize(
    ("in_r", "right", "wrong"),
    [
        (
            "sd_a <- sd(a); sd_b <- sd(b)",
            "b_sd, a_sd = b.std(ddof=1), a.std(ddof=1)",
            "a_sd, b_sd = b.std(ddof=1), a.std(ddof=1)",
        ),
        (
            "test <- t.test(a, conf.level = 0.9)",
            "test = stats.ttest_1samp(a, 0)\nci = test.confidence_interval(0.9)",
            "test = stats.ttest_1samp(a, 0)\nci = test.confidence_interval()",
        ),
        (
            "test <- t.test(a)\nprint(test$estimate)",
            "test = stats.ttest_1samp(a, 0)\nprint(a.mean())",
            "test = stats.ttest_1samp(a, 0)\nprint(np.median(a))",
        ),
        (
            "t.test(a, b)",
            "test = stats.ttest_ind(a, b, equal_var=False)\nprint(test.statistic, test.pvalue)",
            "test = stats.ttest_ind(b, a, equal_var=False)\nprint(test.statistic, test.pvalue)",
        ),
    ],
)
def test_equal_values_do_not_hide_a_wrong_port(run, in_r, right, wrong):
    Path("a.R").write_text(f"a <- sqrt(c(2, 3, 5, 7)); b <- sqrt(c(6, 11, 13, 19))\n{in_r}")
    for port, status in ((right, 0), (wrong, 1)):
        Path("a.py").write_text(_SAMPLES + port)
        assert run("compare", "a.R", "a.py", "--strict").status == status


def test_among_many_variables_a_hidden_change_is_still_seen(run):
    many = "".join(f"v{at} = {at}.5\n" for at in range(250))
    Path("a.R").write_text(f"{many}last <- length(list2env(list(v7 = 1), globalenv())) * 0")
    Path("a.py").write_text(f"{many}last = 0")
    assert run("compare", "a.R", "a.py").out.splitlines()[1].startswith("v7 ")
