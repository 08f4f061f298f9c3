"""Notebooks, other environments, two tables and validation plans."""

import re
import venv
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tests.helpers import DATA, ROOT, contents, page_text, program_in

pytestmark = pytest.mark.end_to_end

WORKSPACE = DATA / "from-r" / "values.RData"
VISITS = pd.DataFrame(
    {
        "id": ["007", "008", "008"],
        "visit": [1, 1, 2],
        "weight": [70.5, 81.25, None],
        "ok": [True, False, True],
    }
)
FROM_R = '"id","visit","weight","ok"\n"007",1,70.5,TRUE\n"008",1,81.25,FALSE\n"008",2,NA,TRUE\n'


def test_the_example_notebooks_agree_and_leave_no_file(compare):
    folder = ROOT / "examples" / "notebook"
    before = contents(folder)
    outcome = compare(folder / "sepals.Rmd", folder / "sepals.ipynb", "--strict")
    assert outcome.status == 0
    assert outcome.variables["figure@14"]["python_cell"] == 4
    assert outcome.variables["test@20"]["line"] == 20
    assert outcome.variables["test@20"]["python_cell"] == 6
    assert outcome.variables["test@20"]["python_line"] == 1
    assert contents(folder) == before


def test_the_two_scripts_need_not_share_a_folder(compare):
    Path("port.py").write_bytes((DATA / "project" / "port.py").read_bytes())
    outcome = compare(DATA / "project" / "analysis.R", "port.py")
    assert outcome.status == 0, outcome.out + outcome.err


def test_magics_do_no_harm(compare):
    here = Path.cwd().as_posix()  # a file that was made in the port's copy would not be seen
    Path("inner").mkdir()
    cells = [
        new_markdown_cell("whole = 0"),
        new_code_cell(f"!echo > {here}/shell\nif True:\n    %cd inner\n%time whole = [1, None, 3]"),
        new_code_cell(f"%%bash\necho > {here}/cell"),
        new_code_cell("whole = 0", metadata={"tags": ["skip-execution"]}),
        new_code_cell("1 / 0", metadata={"tags": ["raises-exception"]}),
        new_code_cell("%%time\n\nday = '2024-02-29'"),
    ]
    nbformat.write(new_notebook(cells=cells), "port.ipynb")
    outcome = compare(WORKSPACE, "port.ipynb", "--only", "whole,day")
    places = {
        name: (result["python_cell"], result["python_line"]) for name, result in outcome.variables.items()
    }
    assert outcome.status == 0
    assert places == {"whole": (2, 4), "day": (6, 3)}
    assert sorted(path.name for path in Path().iterdir()) == ["bdt-comparison", "inner", "port.ipynb"]
    assert "shell" in " ".join(outcome.out.splitlines()[:2]).lower()


def test_a_documents_python_chunks_keep_their_lines(compare):
    chunks = [
        "{r}\nwhole <- 0",
        "{python}\n#| error: true\n1 / 0",
        "{python}\nwhole = [1, None, 3]",
        "{python}\n#| eval: false\nwhole = 0",
    ]
    Path("port.qmd").write_text(
        "---\ntitle: A\n---\n\n" + "".join(f"```{chunk}\n```\n\nText.\n\n" for chunk in chunks)
    )
    whole = compare(WORKSPACE, "port.qmd").variables["whole"]
    assert whole["passed"]
    assert Path("port.qmd").read_text().split("\n")[whole["python_line"] - 1] == "whole = [1, None, 3]"


def test_a_python_with_no_numpy_runs_where_and_how_it_is_told(compare):
    venv.create("bare")
    Path("src").mkdir()
    Path("first.txt").write_text("1")
    Path("src/port.py").write_text(
        "import importlib.util, sys\nassert importlib.util.find_spec('numpy') is None\n"
        "print('\\x1b[2Jworking')\n"
        "whole = [int(open('first.txt').read()), None, len(sys.argv[2])]"
    )
    options = [
        "--cwd",
        ".",
        "--python",
        program_in("bare", "python"),
        "--python-args",
        '--name "a b"',
        "--watch",
    ]
    outcome = compare(WORKSPACE, "src/port.py", "--only", "whole", *options)
    assert outcome.status == 0
    assert outcome.variables["whole"]["passed"]
    assert outcome.err == "    \\x1b[2Jworking\n"


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("port.ipynb", "x = 1", [], "is not a Jupyter notebook"),
        ("port.py", '{"cells": []}', [], "is not a Python script"),
        ("port.qmd", "Only text.", [], "has no Python code"),
        ("port.parquet", "a,b\n1,2", [], "cannot be read as a Parquet file"),
        ("port.py", "x = 1", ["--python", "nowhere/python"], "which is not a program"),
        ("port.py", "x = 1", ["--rscript", "nowhere/Rscript"], "which is not a program"),
        ("port.py", "x = 1", ["--cwd", "nowhere"], "which is not a folder"),
        ("port.py", "x = 1", ["--r-args", '"a'], "No closing quotation"),
        ("port.py", "whole = 1", ["--key", "id"], "No pair of tables has the key"),
    ],
)
def test_a_slip_gets_one_line(compare, name, content, options, message):
    Path(name).write_text(content)
    assert message in compare(WORKSPACE, name, *options).refusal()


@pytest.fixture
def tables(compare):
    def command(frame, *options, name="ours.csv", theirs=FROM_R):
        Path("theirs.csv").write_text(theirs)
        getattr(
            frame, {"csv": "to_csv", "parquet": "to_parquet", "xlsx": "to_excel"}[name.partition(".")[2]]
        )(name, index=False)
        return compare("theirs.csv", name, *options)

    return command


@pytest.mark.parametrize("name", ["ours.csv", "ours.parquet", "ours.xlsx"])
def test_two_tables_match_by_key_in_any_order(tables, name):
    assert tables(VISITS[::-1], "--key", "id,visit", name=name).status == 0
    assert tables(VISITS[::-1], name=name).variables["theirs.csv"]["cause"] == "order"


def test_what_two_tables_lack_and_repeat_is_named(tables):
    ours = pd.concat([VISITS[:2], VISITS[:1]]).assign(weight=[70.5, 81.5, 71], extra=1)
    outcome = tables(ours, "--key", "ID, visit")
    for phrase in [
        "Only R has 1 row: id = 008, visit = 2.",
        "Only Python has 1 row: id = 007, visit = 1.",
        "Python repeats 1 key: id = 007, visit = 1.",
        "Only Python has 'extra'.",
        "id = 008, visit = 1",
        "R gives 81.25, and Python 81.5.",
    ]:
        assert phrase in outcome.out
    assert outcome.status == 1
    assert outcome.variables["theirs.csv"]["columns"] == {"weight": 1}


def test_a_key_that_one_table_lacks_is_refused(tables):
    outcome = tables(VISITS.drop(columns="visit"), "--key", "visit")
    assert "ours.csv has no column 'visit' for the key" in outcome.refusal()


def test_columns_that_are_shuffled_apart_are_not_in_another_order(tables):
    outcome = tables(
        pd.DataFrame({"a": ["y", "x", "z"], "b": [1.5, 3.5, 2.5]}), theirs="a,b\nx,1.5\ny,2.5\nz,3.5"
    )
    assert outcome.status == 1
    assert outcome.variables["theirs.csv"]["cause"] is None


@pytest.mark.parametrize(
    "content",
    [
        pytest.param("v\n1.51\n2.72\n3.93\n4.14\n9.9\n", id="one column with a further value"),
        pytest.param("3.93,4.14\n1.51,2.72\n", id="no header and the rows reversed"),
        pytest.param("1.51,3.93\n2.72,4.14\n", id="no header and transposed"),
    ],
)
def test_the_same_numbers_in_another_table_do_not_agree(compare, content):
    Path("theirs.csv").write_text("a,b\n1.51,2.72\n3.93,4.14\n")
    Path("ours.csv").write_text(content)
    assert compare("theirs.csv", "ours.csv").status != 0


@pytest.mark.parametrize(("gap", "status"), [(0.25, 0), (0.5, 1)])
def test_a_plan_for_two_tables_names_columns(tables, gap, status):
    Path("plan.toml").write_text('key = ["id", "visit"]\n[variables.weight]\ntolerance = 0.3')
    heavier = VISITS.assign(weight=VISITS["weight"] + gap)[::-1]
    assert tables(heavier, "--settings", "plan.toml").status == status


@pytest.mark.parametrize("name", ["ours.csv", "ours.parquet", "ours.xlsx"])
def test_a_row_of_gaps_is_a_row_in_every_format(tables, name):
    frame, in_r = (
        pd.DataFrame({"a": [1.5, None, 3.5], "b": [2.5, None, 4.5]}),
        "a,b\n1.5,2.5\nNA,NA\n3.5,4.5\n",
    )
    assert tables(frame, name=name, theirs=in_r).status == 0
    assert tables(frame.dropna(), name=name, theirs=in_r).status == 1
    assert tables(frame, name=name, theirs=in_r.replace("NA,NA\n", "")).status == 1


@pytest.mark.parametrize("name", ["ours.csv", "ours.parquet", "ours.xlsx"])
@pytest.mark.parametrize(
    ("codes", "status"),
    [(["1.10", "2.50"], 0), (["1.1", "2.5"], 1), ([1.1, 2.5], 1)],
    ids=["the same text", "another text", "numbers"],
)
def test_a_quoted_code_is_text_in_every_format(tables, name, codes, status):
    frame = pd.DataFrame({"code": codes, "n": [1, 2]})
    assert tables(frame, name=name, theirs='"code","n"\n"1.10",1\n"2.50",2\n').status == status


@pytest.mark.parametrize("name", ["ours.csv", "ours.parquet", "ours.xlsx"])
@pytest.mark.parametrize(
    ("seconds", "plan", "status"),
    [
        (0, "", 0),
        (1, "", 1),
        (1, "[variables.at]\ntolerance = 2", 0),
        (3, "[variables.at]\ntolerance = 2", 1),
    ],
    ids=["equal", "a second late", "within the tolerance", "beyond the tolerance"],
)
def test_times_compare_as_times_in_every_format(tables, name, seconds, plan, status):
    Path("plan.toml").write_text(plan)
    times = pd.to_datetime(["2020-03-01 10:00:00", "2020-12-31 23:59:59"]) + pd.Timedelta(seconds=seconds)
    in_r = "id,at\n1,2020-03-01T10:00:00\n2,2020-12-31T23:59:59\n"
    frame = pd.DataFrame({"id": [1, 2], "at": times})
    assert tables(frame, "--settings", "plan.toml", name=name, theirs=in_r).status == status


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(b"a,b\n1,2\n3,4,5,6\n7,8\n", id="a ragged row"),
        pytest.param(b"1,2\n3,5\n", id="no header"),
        pytest.param(b"a;b\n1,234;2\n3,456;4\n", id="commas of two meanings"),
        pytest.param(b"a;b\n1.5;2,5\n3,5;4.5\n", id="two decimal marks"),
        pytest.param(b"a,b\n\x81\x8d\xff,2\n\x90\xfe,4\n", id="an unknown encoding"),
        pytest.param(b"A title\n\nand more\na,b\n1,2\n3,5\n", id="a title"),
        pytest.param(b"a,b\n3,4\n1,2\n", id="another order"),
        pytest.param(b"a,b\n0,1\n2,3\n", id="one less"),
        pytest.param(b"", id="nothing"),
    ],
)
def test_advice_on_two_tables_names_only_options_that_exist(run, content):
    Path("theirs.csv").write_text("a,b\n1,2\n3,4\n")
    Path("ours.csv").write_bytes(content)
    outcome = run("compare", "theirs.csv", "ours.csv")
    assert outcome.status != 0
    assert options_in(outcome.out + outcome.err) <= options_in(run("compare", "--help").out)


def test_advice_on_a_workbook_of_several_sheets_names_only_options_that_exist(run):
    Path("theirs.csv").write_text(FROM_R)
    with pd.ExcelWriter("ours.xlsx") as workbook:
        for sheet in ("first", "second"):
            VISITS.to_excel(workbook, sheet_name=sheet, index=False)
    message = run("compare", "theirs.csv", "ours.xlsx").refusal()
    assert "several sheets" in message
    assert options_in(message) <= options_in(run("compare", "--help").out)


def options_in(text):
    return set(re.findall(r"--[a-z][a-z-]*", text))


def test_a_plan_loosens_only_what_it_names(project):
    Path("plan.toml").write_text(
        '[variables.m]\npartner = "centre"\ndigits = 3\n[variables.shifted]\ntolerance = 0.001\n'
        '[variables.s]\naccept = "divisor"\nreason = "Either will do."\n[variables."result.csv"]\nskip = '
        'true\nreason = "A copy."\n'
        '[variables.visits]\nkey = "id"\n[variables."visits$arm"]\naccept = "any"\nreason = "Blinded."\n'
    )
    edits = {
        "m = keep.mean()": "centre = keep.mean() + 1e-4",
        "- m": "- centre",
        ", ddof=1": "",
        '"a"]})': '"c"]})[::-1]',
    }
    outcome = project("--settings", "plan.toml", "--strict", edits=edits)
    reasons = {
        name: result["reason"]
        for name, result in outcome.variables.items()
        if result["verdict"] == "accepted"
    }
    assert outcome.status == 0
    assert reasons["s"] == "Either will do."
    assert reasons["visits"] == "Blinded."
    assert outcome.results["plan"]["sha256"] in page_text("bdt-comparison/report.html")
    outcome = project("--settings", "plan.toml", edits=edits | {", ddof=1": " / 2", "64.5": "64.25"})
    assert outcome.failing == ["s", "visits"]


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ("[variables.mm]\ndigits = 3", "'mm', which plan.toml names"),
        ('[variables."visits$wait"]\ndigits = 3', "Did you mean 'weight'?"),
        ('[variables.m]\nkey = "id"', "No pair of tables"),
        ('[variables.m]\naccept = "signs"', "needs a reason"),
        ("[variables.lda.fit]\ndigits = 3", "Put quotes round a name"),
        ("[variables.m]\ntolerence = 1", "Did you mean 'tolerance'?"),
        ('digits = "8"', "as a whole number"),
        ("digits = ", "is not TOML"),
    ],
)
def test_a_wrong_plan_is_refused(project, plan, message):
    Path("plan.toml").write_text(plan)
    assert message in project("--settings", "plan.toml").refusal()


@pytest.mark.parametrize(("items", "status"), [("[1, 'two']", 0), ("[1, 'too']", 1)])
def test_a_users_adapter_opens_their_class(compare, items, status):
    Path("plan.toml").write_text('adapters = "adapters.py"')
    Path("adapters.py").write_text("ADAPTERS = {'Mine': lambda fit: {'first': fit.items}}")
    Path("port.py").write_text(f"class Mine:\n    items = {items}\nnested = Mine()")
    assert compare(WORKSPACE, "port.py", "--settings", "plan.toml", "--only", "nested").status == status
