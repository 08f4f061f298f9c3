"""A port that agrees on the user's data, compared on other data. These need R."""

import hashlib
import re
import shlex
import shutil
from io import StringIO
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest

import bdt
from bdt.parity.plan import USUAL_RUNS
from tests.helpers import DATA, ROOT, code_blocks
from tests.live.pairs import DOSES, PYTHON_READS, R_READS, compare, compare_files, compare_on_doses, write

MEAN = "print(mean(d$dose, na.rm = TRUE))"
SITES = "site,cost\nnorth,12.5\nsouth,31.25\n"


def findings(found):
    return [(finding["variation"], finding["name"]) for finding in found.results["variations"]["findings"]]


def test_a_right_port_passes_and_the_users_files_stay_as_they_are(run):
    found = compare_on_doses(run, MEAN, "print(d.dose.mean())", "--vary")
    assert found.status == 0
    assert re.search(r"They also agree on all \d+ variations of doses.csv", found.said)
    assert found.results["variations"]["runs"] == USUAL_RUNS
    assert Path("doses.csv").read_text() == DOSES


@pytest.mark.parametrize(
    ("r", "python", "variation"),
    [
        (MEAN, "print(4.5875)", "higher values in 'dose'"),
        (MEAN, "print(d.dose.abs().mean())", "negative values in 'dose'"),
        (MEAN, "print(d.drop_duplicates().dose.mean())", "repeated rows"),
        (MEAN, "print(d.dose[d.dose != 0].mean())", "zeros in 'dose'"),
        ("print(sum(d$dose[which(d$dose >= 5)]))", "print(d.dose[d.dose > 5].sum())", "scripts name"),
        (
            "print(is.unsorted(unique(grep('^P', d$id, value = TRUE))) + nrow(d) / 7)",
            "print(len(d) / 7)",
            "order of rows",
        ),
        ("print(sum(d$arm %in% 'a') / 7)", "print((d.arm.str.lower() == 'a').sum() / 7)", "another case"),
        ("print(sum(d$arm %in% 'a') / 7)", "print((d.arm != 'b').sum() / 7)", "a new level in 'arm'"),
    ],
)
def test_each_silent_fault_is_found_with_its_variation(run, r, python, variation):
    found = compare_on_doses(run, r, python, "--vary")
    assert found.status == 1
    (description,) = (description for description, _ in findings(found))
    assert variation in description
    assert found.results["passed"] is False


def test_a_key_with_no_match_is_found(run):
    write({"sites.csv": SITES})
    r = 'print(nrow(merge(d, read.csv("sites.csv"), by = "site")) / 7)'
    python = 'print(len(d.merge(pd.read_csv("sites.csv"), on="site", how="left")) / 7)'
    found = compare_on_doses(run, r, python, "--vary")
    assert findings(found)[0][0].startswith("a key in 'site' with no match")


def test_a_finding_is_small_and_its_command_shows_it_again(run):
    found = compare_on_doses(run, MEAN, "print(d.dose.fillna(0).mean())", "--vary", "--junit", "tests.xml")
    (finding,) = found.results["variations"]["findings"]
    saved = Path("bdt-comparison", *finding["data"]).read_text().splitlines()
    assert saved[0] == DOSES.splitlines()[0]
    assert len(saved) == 3  # a row with the gap, and one without
    assert "from your own data" in found.said
    assert ElementTree.parse("tests.xml").find("testsuite").get("failures") == "1"
    again = run(*shlex.split(finding["command"])[1:])
    assert again.status == 1
    assert finding["detail"] in again.out
    compare_on_doses(run, MEAN, "print(d.dose.mean())")
    assert not Path("bdt-comparison/variations").exists()


def test_saved_data_are_not_lost_to_the_run_that_reads_them(run):
    compare_on_doses(run, MEAN, "print(4.5875)", "--vary", "1")
    again = run("compare", "analysis.R", "port.py", "--data", "bdt-comparison/variations/1")
    assert "Choose another --out" in again.refusal()
    assert Path("bdt-comparison/variations/1/doses.csv").exists()


def test_a_variation_that_r_refuses_is_set_aside_and_counted(run):
    found = compare_on_doses(
        run, "print(quantile(d$dose, 0.3)[[1]])", "print(d.dose.quantile(0.3))", "--vary"
    )
    assert found.status == 0
    # Two kinds leave gaps in the doses: scattered ones, and a whole group's.
    assert "2 were set aside. R's first objection: Error in quantile" in found.said


def test_a_variation_on_which_only_the_port_fails_is_a_finding(run):
    found = compare_on_doses(run, MEAN, "d.dose.astype(int)\nprint(d.dose.mean())", "--vary", "1")
    assert findings(found) == [("gaps in 'dose'", "port.py at line 2")]
    assert "IntCastingNaNError" in found.said


def test_a_branch_that_only_other_data_reach_is_no_finding(run):
    r = 'm <- mean(d$dose, na.rm = TRUE); cat(if (m > 4.58) "high" else "low", round(m, 4), "\\n")'
    python = """
        m = d.dose.mean()
        if m > 4.58:
            print("high", round(m, 4))
        else:
            print("low", round(m, 4))
    """
    assert compare_on_doses(run, r, python, "--vary", "3").status == 0


def test_a_fit_that_other_data_leave_separated_raises_no_alarm(run):
    r = "print(coef(glm(hit ~ x, binomial, read.csv('hits.csv')))[[2]])\n" + MEAN
    python = """
        import statsmodels.api as sm, statsmodels.formula.api as smf
        hits = pd.read_csv("hits.csv")
        print(smf.glm("hit ~ x", hits, family=sm.families.Binomial()).fit().params["x"])
        print(d.dose.mean())
    """
    rows = "x,hit\n1.5,0\n2.5,0\n3.5,{}\n4.5,{}\n5.5,1\n6.5,1\n"
    write({"hits.csv": rows.format(1, 0), "next/hits.csv": rows.format(0, 1), "next/doses.csv": DOSES[:-22]})
    found = compare_on_doses(run, r, python, "--data", "next")
    assert found.status == 2
    assert "could not be judged with any other" in found.said
    assert "ill-conditioned or separated" in found.said


def test_an_ill_conditioned_fit_is_no_excuse_for_an_error_elsewhere(run):
    write({"next/doses.csv": DOSES.replace(",b,", ",a,")})
    r = "print(mean(fitted(lm(dose ~ I(arm == 'a'), d))))\nprint(sum(tapply(d$weight, d$arm, sum)))"
    python = "print(d.dose.mean())\nsums = d.groupby('arm').weight.sum()\nprint(sums['a'] + sums['b'])"
    found = compare_on_doses(run, r, python, "--data", "next")
    assert findings(found) == [("the data in next", "port.py at line 4")]


def test_one_gap_does_not_hide_another_among_many_values(run):
    r = "print(c(1:11 * nrow(d), mean(d$dose) + mean(d$weight)))"
    python = "print([n * len(d) for n in range(1, 12)] + [d.dose.mean(skipna=False) + d.weight.mean()])"
    assert findings(compare_on_doses(run, r, python, "--vary")) == [("gaps in 'weight'", "printed@2")]


def test_columns_and_printed_cells_keep_their_partners_when_they_differ(run):
    write({"next/doses.csv": DOSES.replace("2.1,61.3", "NA,NA")})
    r = """
        sums <- colSums(d[4:5], na.rm = TRUE)
        write.csv(data.frame(a = sums[[1]], b = sums[[2]]) / nrow(d), "out.csv", row.names = FALSE)
        cat("Figure:", sums[[1]] / nrow(d), "\\n")
    """
    python = """
        pd.DataFrame({"x": [d.weight.mean()], "y": [d.dose.mean()]}).to_csv("out.csv", index=False)
        print(f"Figure: {d.dose.median():.2f} in the middle, and {d.dose.mean():.4f} on average")
    """
    said = compare_on_doses(run, r, python, "--data", "next").said
    # The seven rows that are left have doses of 34.6 in all, and weights of 517.1.
    assert f"At b, R gives {517.1 / 8}, and Python {517.1 / 7:.5f}" in said
    assert f"R gives {34.6 / 8}, and Python {34.6 / 7:.4f}" in said


def test_a_printed_table_of_small_counts_keeps_its_pairs_of_columns(run):
    shutil.copytree(DATA / "corpus" / "adverse-event-summary", ".", dirs_exist_ok=True)
    write({"next/data/adsl.csv": (DATA / "few_subjects.csv").read_text()})
    found = compare_files(run, "analysis.R", "port.py", "--data", "next", "--only", "printed@49")
    assert found.status == 0


def test_a_printed_table_with_other_rows_is_judged_by_their_labels(run):
    write({"ae.csv": "term,n\nRash,14\nCough,31\nFever,17\n", "next/ae.csv": "term,n\nRash,2\nAche,1\n"})
    r = "d <- read.csv('ae.csv')\nprint(data.frame(term = d$term, total = d$n, row.names = 1))"
    python = "import pandas as pd\nprint(pd.read_csv('ae.csv', index_col='term').clip(2))"
    assert "At Ache total, R gives 1, and Python 2" in compare(run, r, python, "--data", "next").said


def test_rows_whose_labels_differ_only_in_case_may_come_in_another_order(run):
    write({"next/doses.csv": DOSES.replace("P01,a,north", "P01,a,NORTH")})
    r = "print(rev(sort(tapply(d$dose, d$site, mean))))"
    python = "print(d.groupby('site').dose.mean())"
    assert compare_on_doses(run, r, python, "--data", "next").status == 0


@pytest.mark.parametrize("prefix", ["T", ""])
def test_the_same_values_under_other_labels_do_not_pass(run, prefix):
    own, later = ([f"{prefix}{arm},{arm * 2.137}" for arm in arms] for arms in ([1, 2, 3], [2, 1, 3]))
    write({"d.csv": "\n".join(["arm,y", *own, ""]), "next/d.csv": "\n".join(["arm,y", *later, ""])})
    r = """
        d <- read.csv("d.csv")
        for (a in sort(d$arm)) cat(sprintf("Arm %s mean: %.3f\\n", a, mean(d$y[d$arm == a])))
    """
    python = """
        import pandas as pd
        d = pd.read_csv("d.csv")
        for a, mean in zip(d.arm, d.groupby("arm").y.mean()):
            print(f"Arm {a} mean: {mean:.3f}")
    """
    assert "They do not agree with the other d.csv" in compare(run, r, python, "--data", "next").said


def test_counts_whose_labels_a_gap_turns_into_decimals_still_agree(run):
    write(
        {
            "d.csv": "n\n" + "0\n" * 28 + "1\n" * 13 + "2\n" * 5,
            "next/d.csv": "n\nNA\n" + "0\n0\n1\n" * 3 + "2\n",
        }
    )
    python = "import pandas as pd\nprint(pd.read_csv('d.csv').n.value_counts().sort_index().to_string())"
    assert compare(run, "print(table(read.csv('d.csv')$n))", python, "--data", "next").status == 0


def test_a_group_of_gaps_that_the_port_lacks_is_named(run):
    write({"next/doses.csv": DOSES.replace("P01,a", "P01,NA")})
    r = "print(dplyr::summarise(dplyr::group_by(d, arm), mean = mean(dose), most = max(weight)))"
    python = "print(d.groupby('arm').agg(mean=('dose', 'mean'), most=('weight', 'max')))"
    assert "'NA mean', 'NA most'" in compare_on_doses(run, r, python, "--data", "next").said


@pytest.mark.parametrize(("limit", "status"), [(6.2, 0), (6.0, 1)])
def test_a_list_that_other_data_leave_empty_agrees_only_with_an_empty_one(run, limit, status):
    write({"next/doses.csv": DOSES.replace("6.3", "6.1").replace("8.2", "1.2")})
    r = "high <- d$id[d$dose > 6.2]\n" + MEAN
    python = f"print('High doses:', ', '.join(d.id[d.dose > {limit}]))\nprint(d.dose.mean())"
    assert compare_on_doses(run, r, python, "--data", "next").status == status


def test_a_fit_that_is_always_ill_conditioned_is_no_excuse(run):
    r = "print(mean(fitted(lm(dose ~ weight + I(2 * weight), d))))"
    found = compare_on_doses(run, r, "print(d.dose.fillna(0).mean())", "--vary", "1")
    assert found.status == 1


def test_every_variation_gets_a_verdict_however_many_r_refuses(run):
    r = "stopifnot(nrow(d) == 8, all(d$dose > 0, na.rm = TRUE))\n" + MEAN
    found = compare_on_doses(run, r, "print(d.dose.mean())", "--vary", "1")
    counts = found.results["variations"]
    assert found.status == 0
    assert counts["agreeing"] + counts["refused"] == counts["total"]


def test_a_table_that_cannot_be_varied_leaves_no_proof(run):
    write({"empty.csv": "cost\n"})
    r, python = MEAN + "\ne <- read.csv('empty.csv')", "print(d.dose.mean())\ne = pd.read_csv('empty.csv')"
    found = compare_on_doses(run, r, python, "--vary", "1", "--skip", "e")
    assert found.status == 2
    assert "empty.csv was not varied" in found.said


@pytest.mark.parametrize(
    ("r", "python", "doses"),
    [
        ("mean(log(d$dose))", "np.log(d.dose).mean()", "0 0.5 2"),
        ("sd(d$dose)", "d.dose.std()", "0.1 0.1 0.1"),
    ],
)
def test_an_infinity_or_a_zero_on_both_sides_is_no_finding(run, r, python, doses):
    write({"next/doses.csv": "\n".join(["dose", *doses.split(), ""])})
    assert (
        compare_on_doses(run, f"print({r})", f"import numpy as np\nprint({python})", "--data", "next").status
        == 0
    )


def test_a_table_under_another_name_is_refused(run):
    write({"next/doses.csv": DOSES, "next/Sites 2.csv": SITES})
    assert "has 'Sites 2.csv'" in compare_on_doses(run, MEAN, "print(d.dose.mean())", "--data", "next").said


@pytest.mark.parametrize(
    ("name", "r_reader", "form"),
    [("d.parquet", "nanoparquet::read_parquet", "parquet"), ("d.xlsx", "readxl::read_excel", "excel")],
)
def test_a_parquet_file_or_a_workbook_is_varied_in_its_own_format(run, name, r_reader, form):
    getattr(pd.read_csv(StringIO(DOSES)), f"to_{form}")(name, index=False)
    python = f"import pandas as pd\nprint(pd.read_{form}('{name}').dose.fillna(0).mean())"
    found = compare(run, f"d <- {r_reader}('{name}')\n{MEAN}", python, "--vary", "1")
    assert found.status == 1
    assert getattr(pd, f"read_{form}")(f"bdt-comparison/variations/1/{name}").dose.isna().sum() == 1


def test_a_table_behind_a_link_is_varied(run):
    write({"raw/january.csv": DOSES, "a.R": R_READS + MEAN, "p.py": PYTHON_READS + "print(4.5875)"})
    Path("doses.csv").symlink_to("raw/january.csv")
    assert compare_files(run, "a.R", "p.py", "--vary", "1").status == 1


def test_rs_counts_of_gaps_are_no_finding(run):
    python = "print(d.dose.describe())"
    assert compare_on_doses(run, "print(summary(d$dose))", python, "--vary", "1").status == 0


def test_a_result_that_never_changes_is_said_to_have_no_proof(run):
    found = compare_on_doses(run, MEAN + "\nprint(ncol(d))", "print(d.dose.mean())\nprint(5)", "--vary", "2")
    assert '"print(ncol(d))" never changed' in found.said


@pytest.mark.parametrize(
    ("r", "python", "said"),
    [
        ("print(sqrt(2))", "print(2**0.5)", "read no table"),
        (
            R_READS + "print(ncol(d) / 7)",
            PYTHON_READS + "print(5 / 7)",
            "no result changed",
        ),
        (
            R_READS + "stopifnot(tools::md5sum('doses.csv') == readLines('sum'))\n" + MEAN,
            PYTHON_READS + "print(d.dose.mean())",
            "no other 'doses.csv' could be judged",
        ),
    ],
)
def test_a_run_that_proves_nothing_does_not_pass(run, r, python, said):
    write({"sum": hashlib.md5(DOSES.encode()).hexdigest() + "\n"})
    found = compare(run, r, python, "--vary", "1")
    assert found.status == 2
    assert said in found.said


def test_a_table_that_one_side_reads_in_place_is_not_varied(run):
    python = f"import pandas as pd\nprint(pd.read_csv({str(Path('doses.csv').absolute())!r}).dose.mean())"
    found = compare(run, R_READS + MEAN, python, "--vary")
    assert found.status == 2
    assert "by its path from the script" in found.said


@pytest.mark.parametrize(
    ("r", "python", "edited"),
    [
        ("print(mean(d$dose))", "print(d.dose.mean())", "print(d.dose.mean(skipna=False))"),
        (
            "print(nrow(subset(d, dose != 3.4)) / 7)",
            "print(len(d[d.dose != 3.4]) / 7)",
            "print(len(d[(d.dose != 3.4) & d.dose.notna()]) / 7)",
        ),
    ],
)
def test_repair_mends_what_only_other_data_show(run, r, python, edited):
    found = compare_on_doses(run, r, python, "--vary", "3", "--repair")
    assert found.status == 1
    assert f"+{edited}" in Path("bdt-comparison/repair.patch").read_text()
    assert "With the edits, the two agree on all the varied data" in found.said


def test_an_edit_that_holds_only_on_the_users_data_is_said_to_fail(run):
    python = "import numpy as np\nprint(np.std(d.dose.fillna(0).values))"
    found = compare_on_doses(run, "print(sd(d$dose, na.rm = TRUE))", python, "--vary", "1", "--repair")
    assert "With 1 edit, the port passes on your data" in found.said
    assert found.results["variations"]["left_after_edits"] == ["printed@2"]


def test_the_check_is_one_call_in_a_test(run):
    write({"doses.csv": DOSES, "a.R": R_READS + MEAN, "right.py": PYTHON_READS + "print(d.dose.mean())"})
    write({"wrong.py": PYTHON_READS + "print(4.5875)"})
    bdt.parity.assert_port_agrees("a.R", "right.py", vary=2)
    bdt.parity.assert_port_agrees("a.R", "wrong.py")
    with pytest.raises(AssertionError, match=r"To see it again: bdt compare a\.R wrong\.py --data"):
        bdt.parity.assert_port_agrees("a.R", "wrong.py", vary=2, out="report")


def test_the_manuals_example_prints_what_it_shows(run):
    shutil.copytree(ROOT / "examples", "examples")
    Path(".git").mkdir()  # as in a clone, which is then the project
    (block,) = (block for block in code_blocks(ROOT / "README.md", "console") if "--vary" in block)
    command, shown = block.split("\n", 1)
    assert run(*shlex.split(command)[2:]).out == shown


YEARLY = "year,y\n2019,1.25\n2019,2.5\n2020,3.75\n2020,5.5\n2021,7.125\n2021,9.5\n"
BY_YEAR = 's <- read.csv("sales.csv")\nprint(tapply(s$y, s$year, mean))'
TOP_YEAR = 's <- read.csv("sales.csv")\nprint(sort(tapply(s$y, s$year, mean), decreasing = TRUE)[1])'


def compare_on_later_years(run, r, python):
    later = YEARLY.replace("2019", "2022").replace("2020", "2023").replace("2021", "2024").replace(".5", ".6")
    write({"sales.csv": YEARLY, "next/sales.csv": later})
    means = 'means = pd.read_csv("sales.csv").groupby("year").y.mean()\n'
    return compare(run, r, "import pandas as pd\n" + means + python, "--data", "next")


@pytest.mark.parametrize(
    ("r", "python"),
    [
        (BY_YEAR, "print(pd.Series(means.to_numpy(), index=[2019, 2020, 2021]))"),
        (BY_YEAR, "print(pd.DataFrame({'year': [2019, 2020, 2021], 'mean': means.to_numpy()}))"),
        (BY_YEAR, "print(pd.DataFrame([means.to_numpy()], columns=['2019', '2020', '2021']))"),
        (BY_YEAR, "for year, m in zip([2019, 2020, 2021], means):\n    print(f'{year}  {m:.4f}')"),
        (BY_YEAR, "for year, m in zip([2019, 2020, 2021], means):\n    print(f'Year {year}: {m:.4f}')"),
        (BY_YEAR, "print(pd.DataFrame({'mean': means.to_numpy(), 'year': [2019, 2020, 2021]}))"),
        (TOP_YEAR, "print(f'Best, in 2021: {means.max():.4f}')"),
    ],
)
def test_labels_that_the_port_spells_out_are_found_on_other_data(run, r, python):
    found = compare_on_later_years(run, r, python)
    assert [description for description, _ in findings(found)] == ["the data in next"]
    assert found.status == 1


@pytest.mark.parametrize(
    "python",
    [
        "print(pd.Series(means.to_numpy(), index=means.index.to_list()))",
        "print(means.to_numpy())",
        "print(means.reset_index(drop=True))",
        "for year, m in means.items():\n    print(f'Year {year}: {m:.4f}')",
    ],
)
def test_a_port_with_labels_from_the_data_or_with_none_passes_on_other_data(run, python):
    assert compare_on_later_years(run, BY_YEAR, python).status == 0


MEANS = "tapply(s$y, s$g, mean)"
REGIONS, RERANKED = ("north", "south", "west"), ("south", "west", "north")


@pytest.mark.parametrize(
    ("r", "now", "later", "spelt_out", "from_the_data"),
    [
        (
            f"m <- sort({MEANS})\ncat(sprintf('%s=%.4f', names(m), m))",
            REGIONS,
            RERANKED,
            "print('north={:.4f} south={:.4f} west={:.4f}'.format(*m))",
            "print(*(f'{g}={v:.4f}' for g, v in m.items()))",
        ),
        (
            f"print(sort({MEANS})[3])",
            REGIONS,
            RERANKED,
            "print(f'Best mean: {m.max():.4f} (region west)')",
            "print(f'Best mean: {m.max():.4f} (region {m.idxmax()})')",
        ),
        (
            f"print({MEANS})",
            (1, 2, 3),
            (4, 5, 6),
            "for g, v in zip([1, 2, 3], m): print(f'Month {g:02d}: {v:.4f}')",
            "for g, v in m.items(): print(f'Month {g:02d}: {v:.4f}')",
        ),
        (
            f"print({MEANS})",
            (0.5, 1.5, 2.5),
            (3.5, 4.5, 6.5),
            "for g, v in zip([0.5, 1.5, 2.5], m): print(f'Dose {g}: {v:.4f}')",
            "for g, v in m.items(): print(f'Dose {g}: {v:.4f}')",
        ),
    ],
    ids=["in one line", "after the value", "with a leading zero", "with decimals"],
)
def test_a_label_is_held_wherever_it_stands(run, r, now, later, spelt_out, from_the_data):
    def table(groups, values):
        return "g,y\n" + "".join(f"{group},{y}\n" for group, y in zip(groups * 2, values, strict=True))

    def status(python):
        means = 'import pandas as pd\nm = pd.read_csv("s.csv").groupby("g").y.mean().sort_values()\n'
        return compare(run, 's <- read.csv("s.csv")\n' + r, means + python, "--data", "next").status

    write({"s.csv": table(now, [1.25, 3.75, 7.125, 2.5, 5.5, 9.5])})
    write({"next/s.csv": table(later, [1.35, 3.85, 7.225, 2.7, 5.6, 9.7])})
    assert status(from_the_data) == 0
    assert status(spelt_out) == 1
