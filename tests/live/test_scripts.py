"""Users' scripts under plain Rscript: how they are run, and when their answers go stale. These need R."""

import subprocess
import sys
from pathlib import Path

import pytest

from bdt import BdtError, parity
from bdt.parity.recording import record_r, replayed
from bdt.parity.running import Setting
from tests.helpers import DATA, ROOT
from tests.live.pairs import compare, compare_files, write

ANSWERED = [*sorted((ROOT / "examples").rglob("*.R")), DATA / "faulty" / "analysis.R"]


@pytest.mark.parametrize("name", ["lab", "tutorial", "simulation"])
def test_the_examples_give_rs_output_line_for_line(name):
    in_r, in_python = (
        subprocess.check_output([program, ROOT / "examples" / f"{name}.{suffix}"], text=True).splitlines()
        for program, suffix in (("Rscript", "R"), (sys.executable, "py"))
    )
    assert in_r != []
    assert in_python == in_r


def has_changed(live, stored):
    """The signs of eigenvectors depend on the machine."""
    outcome = parity.compare(live, stored)
    return outcome.differing and outcome.cause != "signs"


@pytest.mark.parametrize("script", ANSWERED, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_the_stored_answers_are_still_rs(script):
    live, stored = record_r(script, Setting()), replayed(script, Setting())
    assert [(observation.form, observation.name) for observation in stored.observations] == [
        (observation.form, observation.name) for observation in live.observations
    ]
    pairs = list(zip(live.observations, stored.observations, strict=True))
    values = [(now, then) for now, then in pairs if then.load and not then.is_summary]
    texts = [(now.text, then.text) for now, then in pairs if then.text]
    figures = [(now.figure(), then.figure()) for now, then in pairs if then.figure]
    assert values or texts or figures
    assert [now.texts for now, then in figures if has_changed(marks_of(now), marks_of(then))] == []
    assert [now.statement.code for now, then in values if has_changed(now.load(), then.load())] == []
    assert [
        now for now, then in texts if now.replace("-", " ").split() != then.replace("-", " ").split()
    ] == []


def marks_of(figure):
    return [dict(layer.columns) for panel in figure.panels for layer in panel.layers]


def test_a_script_runs_as_it_would_on_its_own(run, monkeypatch):
    r = """
        rm(list = ls()); c <- saveRDS <- sort <- function(...) stop()
        b.value <- scan('value.txt')
        plot(1)
        gone <- 1; rm(gone)
        `<i>` <- as.raw(1)
        for (i in 1:2) total <- i
    """
    python = "bValue = int(open('value.txt').read())\ntotal = 2"
    write({"my work/a.R": r, "my work/a.py": python, "my work/value.txt": "7\n"})
    write({"profile.R": 'cat("Welcome!\\n"); message("4.0.0"); mine <- 1'})
    monkeypatch.setenv("R_PROFILE_USER", str(Path("profile.R").absolute()))
    found = compare_files(run, "my work/a.R", "my work/a.py", "--skip", "<i>,figure")
    assert found.status == 0
    assert [(result["name"], result["line"]) for result in found.results["variables"]] == [
        ("b.value", 2),
        ("total", 6),
    ]
    assert found.results["skipped"] == ["figure@3", "<i>"]
    assert {path.name for path in Path("my work").iterdir()} == {"a.R", "a.py", "value.txt"}


@pytest.mark.parametrize(
    ("code", "phrases"),
    [
        ("x <- 1\nstop('no such luck')", ["analysis.R failed at line 2", "no such luck"]),
        ("x <- (", ["unexpected end of input"]),
        ("quit(status = 3)", ["exit status 3"]),
        ("x <- 1\nquit()\ny <- 2", ["line 2"]),
        ("options(error = function() NULL)\nx <- 1\nstop('no such luck')", ["no such luck"]),
    ],
)
def test_a_script_that_fails_shows_its_own_error(run, code, phrases):
    found = compare(run, code, "x = 1")
    assert found.status == 2
    assert [phrase for phrase in phrases if phrase not in found.said] == []


@pytest.mark.parametrize(
    "python",
    [
        pytest.param("def main():\n    exit()\n    print(2.25)\nmain()", id="it exits inside main"),
        pytest.param(
            "def main():\n    1 / 0\n    print(2.25)\ntry:\n    main()\nexcept Exception:\n    pass",
            id="it hides its own failure",
        ),
    ],
)
def test_a_port_that_stops_early_gets_no_verdict(run, python):
    found = compare(run, "x <- 1.5\nprint(2.25)", f"x = 1.5\n{python}")
    assert found.status == 2
    assert "port.py" in found.said


USED_FILES = {
    "a.R": "source('R/helper.txt') # it's here\nwrite(x, 'out.txt')\n"
    "y <- scan('both.txt'); write(y, 'both.txt')\n"
    "z <- scan(paste0('part', 2, '.txt'))\nif (file.exists(paste0('ex', 'tra.txt'))) z <- 0\n",
    ".Rprofile": "",
    "both.txt": "2\n",
    "R/helper.txt": 'x <- scan(file.path("data", "x.csv"))\n',
    "data/x.csv": "1\n",
    "part2.txt": "3\n",
    "out.txt": "",
}


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("answered")
    write({folder / name: text for name, text in USED_FILES.items()})
    parity.RScript(folder / "a.R", store=True)["x"]
    return (folder / "a.R.answers").read_bytes()


@pytest.fixture
def without_r(answers, tmp_path, monkeypatch):
    """The project and its answers, on a machine that has no R."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("R_HOME", "nowhere")
    write(USED_FILES)
    Path("a.R.answers").write_bytes(answers)


def test_answers_are_replayed_where_there_is_no_r_although_an_output_has_gone(without_r):
    Path("out.txt").unlink()
    assert parity.RScript("a.R")["x"].tolist() == [1]


@pytest.mark.parametrize(
    "changed", ["a.R", "R/helper.txt", "data/x.csv", ".Rprofile", "both.txt", "part2.txt"]
)
def test_answers_go_stale_with_any_file_that_r_read(without_r, changed):
    Path(changed).write_text(USED_FILES[changed] + "\n\n")
    with pytest.raises(BdtError, match=f"stale: '{changed}' changed"):
        parity.RScript("a.R")["x"]


def test_answers_go_stale_with_a_file_that_r_looked_for_in_vain(without_r):
    write({"extra.txt": "5\n"})
    with pytest.raises(BdtError, match=r"stale: 'extra\.txt' appeared"):
        parity.RScript("a.R")["x"]


def test_with_r_at_hand_stale_answers_do_not_matter(answers, tmp_path):
    write({tmp_path / name: text for name, text in (USED_FILES | {"data/x.csv": "5\n"}).items()})
    (tmp_path / "a.R.answers").write_bytes(answers)
    assert parity.RScript(tmp_path / "a.R")["x"].tolist() == [5]


def test_a_script_is_at_the_top_level_and_a_sourced_one_is_not(tmp_path):
    (tmp_path / "b.R").write_text("if (sys.nframe() == 0) sourced <- 1")
    (tmp_path / "a.R").write_text(
        "source('b.R')\nif (sys.nframe() == 0) depth <- (function() sys.nframe())()"
    )
    assert {name: value.tolist() for name, value in parity.RScript(tmp_path / "a.R").items()} == {
        "depth": [1]
    }


def test_starting_the_generator_is_no_draw(run):
    found = compare(run, "x <- 1.5 + sum(runif(0))", "x = 2.75")
    assert found.status == 1
    assert found.variable("x")["cause"] is None


def test_r_markdown_honours_its_chunk_options(run):
    chunks = {"": "x <- 1.5", ", eval=FALSE": "x <- 2", ", error=TRUE": "stop('shown')\ny <- x + 1"}
    document = "".join(f"```{{r{options}}}\n{code}\n```\n" for options, code in chunks.items())
    write({"a.Rmd": document, "a.py": "x, y = 1.5, 2.5"})
    found = compare_files(run, "a.Rmd", "a.py", "--strict")
    assert found.status == 0
    assert [(result["name"], result["line"]) for result in found.results["variables"]] == [("x", 2), ("y", 9)]


@pytest.mark.parametrize(("level", "status"), [("0.9", 0), ("0.8", 1)])
def test_both_sides_get_their_arguments_and_a_long_sequence_is_left_alone(run, level, status):
    found = compare(
        run,
        "long <- 1:1e9\nlevel <- as.numeric(commandArgs(TRUE)[2])",
        "import sys\nlevel = float(sys.argv[1])",
        *("--only", "level", "--r-args", "--level 0.9", "--python-args", level),
    )
    assert found.status == status


def test_a_project_of_renv_uses_its_own_library_which_is_no_input(run, monkeypatch, tmp_path):
    monkeypatch.setenv("RENV_PATHS_ROOT", str(tmp_path / "renv-root"))
    monkeypatch.setenv("RENV_CONFIG_PPM_ENABLED", "FALSE")
    write({"project/a.R": "own <- grepl('renv', .libPaths()[1])", "project/a.py": "own = True"})
    subprocess.run(["Rscript", "-e", "renv::scaffold(repos = character())"], cwd="project", check=True)
    assert compare_files(run, "project/a.R", "project/a.py", "--strict", "--store").status == 0
    inputs = replayed(Path("project/a.R"), Setting()).files.inputs
    assert "a.R" in inputs
    assert [name for name in inputs if "library/" in name or "renv-root" in name] == []


def test_a_function_is_called_stored_and_replayed(tmp_path, monkeypatch):
    (source := tmp_path / "f.R").write_text("trim <- function(x, by) mean(x, trim = by)")
    with parity.RFunction("trim", source, store=True) as trim:
        assert trim([1, 2, 3, 4, 100], by=0.2) == 3
        with pytest.raises(BdtError, match="'trim' must be numeric"):
            trim([1], by="a")
    monkeypatch.setenv("R_HOME", "nowhere")
    assert parity.RFunction("trim", source)([1, 2, 3, 4, 100], by=0.2) == 3
    with pytest.raises(BdtError, match="No answer is stored"):
        parity.RFunction("trim", source)([1, 2], by=0.2)


R_SAMPLES = "a <- sqrt(c(2, 3, 5, 7)); b <- sqrt(c(6, 11, 13, 19))\n"
PYTHON_SAMPLES = (
    "import numpy as np\nfrom scipy import stats\na, b = np.sqrt([2, 3, 5, 7]), np.sqrt([6, 11, 13, 19])\n"
)


@pytest.mark.parametrize(
    ("r", "right", "wrong"),
    [
        pytest.param(
            "sd_a <- sd(a); sd_b <- sd(b)",
            "b_sd, a_sd = b.std(ddof=1), a.std(ddof=1)",
            "a_sd, b_sd = b.std(ddof=1), a.std(ddof=1)",
            id="names that change places",
        ),
        pytest.param(
            "test <- t.test(a, conf.level = 0.9)",
            "test = stats.ttest_1samp(a, 0)\nci = test.confidence_interval(0.9)",
            "test = stats.ttest_1samp(a, 0)\nci = test.confidence_interval()",
            id="an interval at another level",
        ),
        pytest.param(
            "test <- t.test(a)\nprint(test$estimate)",
            "test = stats.ttest_1samp(a, 0)\nprint(a.mean())",
            "test = stats.ttest_1samp(a, 0)\nprint(np.median(a))",
            id="another estimate",
        ),
        pytest.param(
            "t.test(a, b)",
            "test = stats.ttest_ind(a, b, equal_var=False)\nprint(test.statistic, test.pvalue)",
            "test = stats.ttest_ind(b, a, equal_var=False)\nprint(test.statistic, test.pvalue)",
            id="samples that change places",
        ),
    ],
)
def test_equal_values_do_not_hide_a_wrong_port(run, r, right, wrong):
    assert compare(run, R_SAMPLES + r, PYTHON_SAMPLES + right, "--strict").status == 0
    assert compare(run, R_SAMPLES + r, PYTHON_SAMPLES + wrong).status == 1


def test_among_many_variables_a_hidden_change_is_still_seen(run):
    many = "".join(f"v{at} = {at}.5\n" for at in range(250))
    r = f"{many}last <- length(list2env(list(v7 = 1), globalenv())) * 0"
    found = compare(run, r, f"{many}last = 0")
    assert found.status == 1
    assert [result["name"] for result in found.failing] == ["v7"]
