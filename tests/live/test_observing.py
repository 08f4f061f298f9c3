"""`bdt compare` watches each script, and changes neither what it does nor the user's files. These need R."""

import os
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from bdt.parity.plan import FOLDERS
from bdt.parity.running import Original, Port, Project, Setting
from tests.corpus.pairs import names
from tests.helpers import DATA, ROOT, contents
from tests.live.pairs import DOSES, REPORT, compare, compare_files, notebook, write

# These are left out: another script loads them, they make the tests' data, or they need lifelines.
LOADED = {"functions.R", "make.R", "with_lifelines.py"}
SCRIPTS = sorted(
    path
    for top in (ROOT / "examples", DATA)
    for path in top.rglob("*")
    if path.suffix in (".R", ".py")
    and path.name not in LOADED
    and (not path.is_relative_to(DATA / "corpus") or path.stem in ("analysis", "port"))
)
# These hold the time at which they were written.
DATED = (".pdf", ".xlsx")
# So does a summary of statsmodels'.
CLOCK = re.compile(rb"(?m)^(Date: +\w{3}, \d\d \w{3} \d{4}|Time: +\d\d:\d\d:\d\d)")
SEEDS = {
    "seed.R": "set.seed(1)\n",
    "sitecustomize.py": """
        import numpy.random
        numpy.random.seed(1)
        numpy.random.default_rng = lambda seed=None: numpy.random.Generator(numpy.random.PCG64(1))
    """,
}


def files_in(folder):
    return {
        path.relative_to(folder).as_posix(): b"" if path.suffix in DATED else content
        for path, content in contents(folder).items()
        if "__pycache__" not in path.parts
    }


def assert_it_runs_as_it_does_alone(script):
    """The traced run has copied the folder by the time that the plain one writes to it."""
    project, is_r = Project.holding([script], root=script.parent), script.suffix == ".R"
    traced = (Original if is_r else Port.read)(script, Setting(), project).start()
    with traced as running:
        trace = running.finished()
    plain = subprocess.run(
        ["Rscript" if is_r else sys.executable, script.name],
        cwd=script.parent,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
    )
    workplace = trace.workplace
    assert trace.failure is None
    for stream in ("stdout", "stderr"):
        printed = (workplace.folder / stream).read_bytes()
        printed = printed.replace(bytes(workplace.copy), bytes(project.root))
        assert CLOCK.sub(b"", printed) == CLOCK.sub(b"", getattr(plain, stream))
    assert files_in(workplace.copy) == files_in(script.parent)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_traced_script_prints_and_writes_what_a_plain_run_does(folder, monkeypatch, script):
    if script.parent.name in names("figure"):  # these jitter their points, and set no seed
        write(SEEDS)
        monkeypatch.setenv("R_PROFILE_USER", str(folder / "seed.R"))
        monkeypatch.setenv("PYTHONPATH", str(folder))
    work = shutil.copytree(script.parent, folder / "work", ignore=shutil.ignore_patterns(REPORT.name))
    assert_it_runs_as_it_does_alone(work / script.name)


DELICATE = {
    "dot.R": """
        library(magrittr)
        d <- data.frame(x = 1:3)
        d %>% write.csv(., "out.csv")
        d %>% { cat(nrow(.), "\\n") }
        "out.csv" %>% readLines(.) %>% writeLines(., "again.txt")
    """,
    "closure.R": """
        password <- "hunter2"
        make <- function(k) function(x) x * k
        double <- make(2)
        saveRDS(double, "double.rds")
        fit <- lm(mpg ~ wt, mtcars)
        saveRDS(fit, "fit.rds")
        save.image("all.RData")
    """,
    "workspace.R": """
        x <- 1
        print(ls(all.names = TRUE))
        print(search())
        f <- function() sys.nframe()
        f()
        x + 1
        print(.Last.value)
        print(exists(".Random.seed"))
        print(commandArgs()[-1])
    """,
    "sinks.R": """
        sink("log.txt", split = TRUE)
        print(1:3)
        cat("no end of line")
        sink()
        print(sink.number())
        capture.output(print(pi))
        closeAllConnections()
        print(2)
        warning("careful")
    """,
    "lazy.R": """
        delayedAssign("late", { cat("forced\\n"); 1 })
        makeActiveBinding("draw", function() runif(1), environment())
        print.noisy <- function(x, ...) cat("printed once", runif(1), "\\n")
        set.seed(1)
        structure(1, class = "noisy")
        cat("before\\n")
        late + draw
    """,
    "sourcing.R": """
        writeLines(c("a <- 2", "a * 3", "f <- function(x) x   # kept"), "part.R")
        kept <- source("part.R", echo = TRUE)
        kept$visible
        g <- function() { source("part.R", local = TRUE); ls() }
        g()
        print(f)
    """,
    "globals.py": """
        import pickle, sys
        class Model:
            slope = 2
        def scale(x):
            return 2 * x
        print(sorted(globals()), __name__, sys.argv, sys.stdout.isatty())
        open("model.pickle", "wb").write(pickle.dumps((Model(), scale)))
    """,
    "lazy.py": """
        class Noisy:
            def __del__(self):
                print("gone")
            def __repr__(self):
                print("shown")
                return "noisy"
        def work():
            local = Noisy()
            squares = (k * k for k in range(3))
            return squares
        squares = work()
        print("after")
        print(list(squares))
    """,
    "streams.py": """
        import atexit, contextlib, io, logging, os, sys
        atexit.register(print, "at exit")
        sys.stdout.buffer.write(b"bytes\\n")
        with contextlib.redirect_stdout(io.StringIO()) as held:
            print(1.5)
        print(held.getvalue(), end="", flush=True)
        os.write(1, b"raw\\n")
        logging.warning("careful")
    """,
}


@pytest.mark.parametrize("name", DELICATE)
def test_a_script_that_could_notice_a_tracer_notices_none(folder, name):
    write({f"work/{name}": DELICATE[name]})
    assert_it_runs_as_it_does_alone(folder / "work" / name)


def test_sourced_files_and_own_modules_have_their_own_file_and_line(run):
    write({"R/part.R": "x <- c(1, 2, 4)\n\nspread <- sd(x)", "part.py": "x = [1, 2, 4]\nspread = 1.247"})
    found = compare(run, 'source("R/part.R")', "from part import *")
    spread = found.variable("spread")
    assert found.status == 1
    assert spread["file"] == "R/part.R"
    assert spread["line"] == 3
    assert spread["python_file"] == "part.py"
    assert spread["python_line"] == 2


def test_a_local_variable_of_the_ports_function_is_seen(run):
    python = "def analyse(x):\n    spread = max(x) - 0.5\n    return 2 * spread\ntwice = analyse([1, 2, 4])"
    found = compare(run, "spread <- diff(range(c(1, 2, 4)))\ntwice <- 2 * spread", python)
    assert found.status == 1
    assert found.variable("spread")["python_line"] == 2


def own_files():
    return {path: content for path, content in contents(".").items() if REPORT not in path.parents}


def test_no_file_of_the_users_changes_and_the_report_keeps_what_each_side_wrote(run):
    write({"data.csv": "x\n1\n", "out.csv": "old", "gone.txt": "keep me", "moved.txt": "me too"})
    r = """
        write.csv(data.frame(y = 2.5), "out.csv", row.names = FALSE)
        unlink("gone.txt")
        invisible(file.rename("moved.txt", "data.csv"))
    """
    python = """
        import os
        open("out.csv", "w").write("y\\n3.5\\n")
        os.remove("gone.txt")
        os.replace("moved.txt", "data.csv")
    """
    write({"analysis.R": r, "port.py": python})
    before = own_files()
    assert compare_files(run, "analysis.R", "port.py", "--repair").status == 1
    assert own_files() == before
    assert [(REPORT / side / "out.csv").read_text().split()[1] for side in FOLDERS[1:]] == ["2.5", "3.5"]


R_WRITES = 'write.csv(data.frame(y = c(2.5, 3.75)), "out.csv", row.names = FALSE)\nn <- 1.25\n'


@pytest.mark.parametrize(
    "python",
    [
        pytest.param("", id="it does nothing"),
        pytest.param("import pandas as pd\nout = pd.read_csv('out.csv')", id="it reads the file"),
        pytest.param(
            "text = open('out.csv').read()\nopen('out.csv', 'w').write(text)", id="it writes it back"
        ),
        pytest.param("import os\nos.utime('out.csv')", id="it touches the file"),
        pytest.param("open('out.csv', 'a').close()", id="it appends nothing"),
    ],
)
def test_the_port_cannot_take_rs_output_for_its_own(run, python):
    write({"out.csv": '"y"\n2.5\n3.75\n'})
    assert compare(run, R_WRITES, f"n = 1.25\n{python}").status == 1


def test_a_result_that_the_port_only_reads_back_proves_nothing(run):
    r = 'x <- c(1, 2, 4)\nn <- length(x) / 4\ns <- sd(x)\ncat("sd:", s, "\\n")\nwrite(s, "s.txt")'
    assert compare(run, r, 'n = 0.75\nprint("sd:", float(open("s.txt").read()))').status == 1


@pytest.mark.parametrize(("statistic", "status"), [("mean", 0), ("median", 1)])
def test_r_can_hand_the_port_a_file_on_purpose(run, statistic, status):
    r = 'set.seed(1)\nd <- data.frame(x = rnorm(9))\nwrite.csv(d, "draws.csv")\ncentre <- mean(d$x)'
    found = compare(run, r, f'import pandas as pd\ncentre = pd.read_csv("draws.csv").x.{statistic}()')
    assert found.status == status
    assert "draws.csv" in found.said
    assert not Path("draws.csv").exists()


@pytest.mark.parametrize("side", ["R", "Python"])
def test_a_script_that_writes_outside_its_copy_is_named_and_not_run_again(run, tmp_path, side):
    log = (tmp_path / "runs.txt").as_posix()
    r = "fit <- glm(am ~ wt, binomial, mtcars)\nslope <- coef(fit)[[2]]\nspread <- sd(c(1, 2, 4))\n"
    python = "import numpy as np\nslope = -4.0\nspread = np.std([1, 2, 4])\n"
    r += f'cat("ran\\n", file = "{log}", append = TRUE)' * (side == "R")
    python += f'print("ran", file=open("{log}", "a"))' * (side == "Python")
    write({"work/analysis.R": r, "work/port.py": python})
    found = compare_files(run, "work/analysis.R", "work/port.py", "--repair")
    assert Path(log).read_text() == "ran\n"
    assert "runs.txt" in found.said


@pytest.mark.parametrize(
    ("r", "python"),
    [
        ('cat("more", file = name, append = TRUE)', "open(name, 'a').write('more')"),
        ("write.csv(1, name)", "import pandas as pd; pd.DataFrame({'a': [1]}).to_csv(name)"),
        ("data.table::fwrite(list(1), name)", "import polars; polars.DataFrame({'a': [1]}).write_csv(name)"),
        ("readr::write_csv(data.frame(a = 1), name)", ""),
        ("", "import pyarrow as pa, pyarrow.parquet as pq; pq.write_table(pa.table({'a': [1]}), name)"),
        ("invisible(file.copy('analysis.R', name, overwrite = TRUE))", "import os; os.truncate(name, 1)"),
        ("png(name); plot(1); invisible(dev.off())", ""),
        ("system(paste('echo 1 >', name))", "import os; os.system(f'echo 1 > {name}')"),
    ],
)
def test_a_file_that_is_too_large_to_copy_is_still_never_changed(run, monkeypatch, r, python):
    monkeypatch.setattr("bdt.parity.running._project.MOST_COPIED_BYTES", 5_000)
    large = dict.fromkeys(["large-r.dat", "large-python.dat"], "0123456789\n" * 1_000)
    write(large)
    found = compare(
        run,
        f'name <- paste0("large-", "r.dat")\nx <- 1.5\n{r}',
        f'name = "large-" + "python.dat"\nx = 1.5\n{python}',
    )
    assert [name for name, text in large.items() if Path(name).read_bytes() != text.encode()] == []
    assert found.status in (0, 1)


def test_a_file_that_another_process_changes_is_not_blamed_on_the_scripts(run, tmp_path):
    """The port waits, in the middle of its run, until the user's editor has saved a note."""
    write({"work/notes.txt": "first", "work/analysis.R": "x <- 1.5"})
    os.mkfifo(pipe := tmp_path / "pipe")
    write({"work/port.py": f"open({str(pipe)!r}).read()\nx = 1.5"})

    def save():
        with pipe.open("w"):
            (tmp_path / "work/notes.txt").write_text("second thoughts")

    threading.Thread(target=save, daemon=True).start()
    found = compare_files(run, "work/analysis.R", "work/port.py")
    assert Path("work/notes.txt").read_text() == "second thoughts"
    assert found.status == 0
    assert "notes.txt" not in found.said


def test_version_control_is_left_out_of_the_copy(run):
    write({".git/HEAD": "ref"})
    python = "import os\nis_there = os.path.exists('.git/HEAD')"
    assert compare(run, "is_there <- FALSE", python).status == 0


def test_an_environment_is_not_copied(run, tmp_path):
    write({"env/pyvenv.cfg": ""})
    original = str(tmp_path / "env/pyvenv.cfg")
    python = f"import os\nis_original = os.path.samefile('env/pyvenv.cfg', {original!r})"
    assert compare(run, "is_original <- TRUE", python).status == 0


def test_the_two_sides_run_at_the_same_time(run, tmp_path):
    r_flag, python_flag = ((tmp_path / name).as_posix() for name in ("r", "python"))
    r = f"""
        dir.create("{r_flag}")
        for (k in 1:200) if (!dir.exists("{python_flag}")) Sys.sleep(0.1)
        stopifnot(dir.exists("{python_flag}"))
        x <- 1.5
    """
    python = f"""
        import os, time
        os.mkdir("{python_flag}")
        assert any(os.path.isdir("{r_flag}") or time.sleep(0.1) for k in range(200))
        x = 1.5
    """
    write({"work/analysis.R": r, "work/port.py": python})
    assert compare_files(run, "work/analysis.R", "work/port.py").status == 0


AGREED = {"r": "```{r}\nfirst <- 1.5\n```\n\n", "python": "```{python}\nfirst = 1.5\n```\n\n"}
PIECES = {
    "an included file": ("{{< include _part-LANGUAGE.qmd >}}\n"),
    "an indented chunk": "1. A list\n\n    ```{LANGUAGE}\n    second = VALUE\n    ```\n",
    "an inline value": "It is `{LANGUAGE} VALUE * 3` in all.\n",
}


@pytest.mark.parametrize(("value", "status"), [("2.25", 0), ("2.75", 1)])
@pytest.mark.parametrize("piece", PIECES)
def test_every_piece_of_a_document_is_run(run, piece, value, status):
    for language, number in (("r", "2.25"), ("python", value)):
        text = PIECES[piece].replace("LANGUAGE", language).replace("VALUE", number)
        part = f"```{{{language}}}\nsecond = {number}\n```\n"
        write({f"{language}.qmd": AGREED[language] + text, f"_part-{language}.qmd": part})
    assert compare_files(run, "r.qmd", "python.qmd").status == status


def compare_with_notebook(run, *cells):
    write({"analysis.R": "first <- 1.5\nsecond <- 2.25", "port.ipynb": notebook("first = 1.5", *cells)})
    return compare_files(run, "analysis.R", "port.ipynb")


@pytest.mark.parametrize(
    "cells",
    [
        ["second = 0", "%run part.py"],
        ["%cd -q inner", "second = float(open('value.txt').read())"],
        ["import asyncio\nsecond = await asyncio.sleep(0, 2.25)"],
        ["%%time\nsecond = 2.25"],
    ],
    ids=["run", "cd", "await", "time"],
)
def test_a_notebooks_cells_mean_what_they_mean_in_ipython(run, cells):
    write({"part.py": "second = 2.25", "value.txt": "9", "inner/value.txt": "2.25"})
    assert compare_with_notebook(run, *cells).status == 0


@pytest.mark.parametrize("command", ["!touch {}", "lines = !touch {}", "%%bash\ntouch {}", "%sx touch {}"])
def test_a_shell_command_is_not_run_and_the_first_lines_say_so(run, tmp_path, command):
    found = compare_with_notebook(run, command.format(tmp_path / "ran"), "second = 2.25")
    assert not Path("ran").exists()
    assert "shell" in " ".join(found.said.splitlines()[:3]).lower()


def test_a_shell_chunk_of_rs_document_is_not_run_and_the_first_lines_say_so(run, tmp_path):
    write({"r.Rmd": AGREED["r"] + f"```{{bash}}\ntouch {tmp_path / 'ran'}\n```\n", "port.py": "first = 1.5"})
    found = compare_files(run, "r.Rmd", "port.py")
    assert not Path("ran").exists()
    assert "not run" in " ".join(found.said.splitlines()[:3])


def test_a_shell_chunk_of_the_ports_document_is_not_passed_over_in_silence(run):
    write({"analysis.R": "first <- 1.5", "port.qmd": AGREED["python"] + "```{bash}\necho 1\n```\n"})
    assert "not run" in " ".join(compare_files(run, "analysis.R", "port.qmd").said.splitlines()[:3])


@pytest.mark.parametrize(
    ("r", "python"), [("stop('no')", "x = 1.5"), ("x <- 1.5", "x = ("), ("library(stats)", "x = 1.5")]
)
def test_a_run_that_fails_leaves_no_green_page(run, r, python):
    assert compare(run, "x <- 1.5", "x = 1.5", "--junit", "junit.xml").status == 0
    green = {
        path: path.read_bytes()
        for path in (REPORT / "report.html", REPORT / "results.json", Path("junit.xml"))
    }
    assert compare(run, r, python, "--junit", "junit.xml").status == 2
    assert [path for path, content in green.items() if path.exists() and path.read_bytes() == content] == []


def test_scripts_run_in_a_copy_of_a_folder_that_is_far_from_them(run):
    far = "a/b/c/d/e/data"
    write(
        {
            f"{far}/doses.csv": DOSES,
            "v/w/x/y/z/a.R": 'write.csv(read.csv("doses.csv")[1:3, 4:5], "out.csv", row.names = FALSE)',
            "v/w/x/y/z/helper.py": "import pandas as pd\nrows = pd.read_csv('doses.csv').iloc[:3, 3:]",
            "v/w/x/y/z/a.py": "from helper import rows\nrows.to_csv('out.csv', index=False)",
        }
    )
    compared = compare_files(run, "v/w/x/y/z/a.R", "v/w/x/y/z/a.py", "--cwd", far)
    assert compared.status == 0
    assert [path.name for path in Path(far).iterdir()] == ["doses.csv"]
