"""Exit status 0 means that every number that R reports is accounted for. These need R."""

import re
import tomllib
from pathlib import Path

import pytest

from tests.live.pairs import compare, compare_files, compare_on_doses, write

R_MEAN = 'cat("mean dose:", mean(d$dose), "\\n")\n'
PYTHON_MEAN = 'print("mean dose:", d.dose.mean())\n'

# In each, the port reports a number that is not R's, or lacks one of R's.
WRONG = {
    "a variable under another name": ("spread <- sd(d$dose)", "scatter = d.dose.std(ddof=0)"),
    "a result in brackets": ("(s <- sd(d$dose))\nn <- s > 0", "s = d.dose.std(ddof=0)\nprint(s)\nn = s > 0"),
    "the last turn of a loop": (
        'for (k in 1:3) cat("power", k, mean(d$dose^k), "\\n")',
        'for k in (1, 2, 3): print("power", k, (d.dose**k).mean() + (k == 3))',
    ),
    "a number beside a timestamp": (
        'cat(format(Sys.time()), "sd:", sd(d$dose), "\\n")',
        'import time\nprint(time.strftime("%Y-%m-%d %H:%M:%S"), "sd:", d.dose.std(ddof=0))',
    ),
    "a number beside a timing": (
        't0 <- Sys.time()\ncat("sd", sd(d$dose), "in", as.numeric(Sys.time() - t0), "seconds\\n")',
        'import time\nt0 = time.time()\nprint("sd", d.dose.std(ddof=0), "in", time.time() - t0, "seconds")',
    ),
    "a line after the thousandth": (
        'for (k in 1:1200) cat("step", k, k / 8, "\\n")',
        'for k in range(1, 1201): print("step", k, k / 8 + (k == 1150))',
    ),
    "a row left out of what it prints": (
        "res <- aggregate(dose ~ id, d, max)\nprint(res)",
        'res = d.groupby("id", as_index=False)["dose"].max()\nprint(res[1:])',
    ),
    "a file of another name although a variable is right": (
        'write.csv(aggregate(dose ~ arm, d, mean), "res.csv", row.names = FALSE)',
        'by_arm = d.groupby("arm", as_index=False)["dose"]\nres = by_arm.mean()\n'
        'by_arm.median().to_csv("summary.csv", index=False)',
    ),
    "a bound that is spelt out": (
        'p <- pnorm(-1.8)\ncat("p =", p, "\\n")',
        'p = 0.0359303191129258\nprint("p < 0.001")',
    ),
    "the other conclusion": (
        'if (max(d$dose) > 9) cat("Dose is safe\\n") else cat("Dose is not safe\\n")',
        'print("Dose is safe" if d.dose.max() < 9 else "Dose is not safe")',
    ),
    "a longer list": ('cat("Flagged:", d$id[d$dose > 6], "\\n")', 'print("Flagged:", *d.id[d.dose > 4])'),
    "a message": ('message("sd: ", sd(d$dose))', 'print("sd:", d.dose.std(ddof=0))'),
    "a print inside a function": (
        'f <- function(x) { cat("sd:", sd(x), "\\n"); invisible(NULL) }\nf(d$dose)',
        'def f(x): print("sd:", x.std(ddof=0))\nf(d.dose)',
    ),
    "a print although a variable is right": (
        's <- sd(d$dose)\ncat("sd:", s, "\\n")',
        's = d.dose.std()\nprint("sd:", d.weight.std())',
    ),
    "a bare print although a variable is right": (
        "s <- sd(d$dose)\nprint(s)",
        "s = d.dose.std()\nprint(s * 2)",
    ),
    "two numbers under each other's labels": (
        'cat("lowest:", min(d$dose), "\\n")\ncat("highest:", max(d$dose), "\\n")',
        'print("lowest:", d.dose.max())\nprint("highest:", d.dose.min())',
    ),
    "two numbers that change places in a line": (
        'cat(sprintf("from %.2f to %.2f\\n", min(d$dose), max(d$dose)))',
        'print(f"from {d.dose.max():.2f} to {d.dose.min():.2f}")',
    ),
    "two variables under each other's names": (
        "lowest <- min(d$dose)\nhighest <- max(d$dose)",
        "lowest = d.dose.max()\nhighest = d.dose.min()",
    ),
    "two groups under each other's labels": (
        "print(tapply(d$dose, d$arm, mean))",
        'print(d.groupby("arm").dose.mean().set_axis(["b", "a"]))',
    ),
    "a lost sign": (
        'cat("change:", d$dose[1] - d$dose[2], "\\n")',
        'print("change:", round(d.dose[1] - d.dose[0], 4))',
    ),
    "the last digit shown": (
        'cat(sprintf("sd: %.3f\\n", sd(d$dose)))',
        'print(f"sd: {d.dose.std() + 0.001:.3f}")',
    ),
    "a count that is one out": ('cat("cells:", 1234567, "\\n")', 'print("cells:", 1234568)'),
    "a gap in place of a number": ('cat("sd:", sd(d$dose), "\\n")', 'print("sd:", float("nan"))'),
    "a number in place of a gap": ('cat("sd:", sd(c(d$dose, NA)), "\\n")', 'print("sd:", d.dose.std())'),
    "the opposite conclusion": (
        'cat("above five:", mean(d$dose) > 5, "\\n")',
        'print("above five:", d.dose.mean() < 5)',
    ),
    "another winner": (
        'cat("heaviest:", d$id[which.max(d$weight)], "\\n")',
        'print("heaviest:", d.id[d.weight.idxmin()])',
    ),
    "a tiny p-value": ('cat("p =", pnorm(-9), "\\n")', 'print("p =", 2.257177e-19)'),
    "a number with its unit": (
        'cat(sprintf("total %.1fmg\\n", sum(d$dose)))',
        'print(f"total {d.dose.sum() + 1:.1f}mg")',
    ),
    "a date": (
        'cat("last visit:", format(as.Date("2020-03-01") + 30), "\\n")',
        'print("last visit:", "2020-03-30")',
    ),
    "the head of a ranking": (
        "ranked <- d[order(-d$dose), ]\nprint(head(ranked, 3))",
        'ranked = d.sort_values("dose")\nprint(ranked.head(3))',
    ),
    "the head of a computed table": (
        "means <- aggregate(dose ~ site, d, mean)\nhead(means)",
        'means = d.groupby("site", as_index=False).dose.median()\nprint(means.head())',
    ),
    "a written table although its variable is right": (
        'm <- aggregate(dose ~ arm, d, mean)\nwrite.csv(m, "m.csv", row.names = FALSE)',
        'm = d.groupby("arm", as_index=False).dose.mean()\n'
        'm.assign(dose=m.dose * 2).to_csv("m.csv", index=False)',
    ),
    "a line of a written text": (
        'writeLines(paste("sd", sd(d$dose)), "note.txt")',
        'open("note.txt", "w").write(f"sd {d.dose.std(ddof=0)}\\n")',
    ),
    "text that is sunk to a file": (
        'sink("log.txt"); print(sd(d$dose)); sink()',
        'print(d.dose.std(ddof=0), file=open("log.txt", "w"))',
    ),
    "a table with a row too many": (
        "print(aggregate(dose ~ arm, d, mean))",
        'm = d.groupby("arm", as_index=False).dose.mean()\nm.loc[2] = ["c", 9.9]\nprint(m)',
    ),
    "a result that is missing": ('cat("patients:", nrow(d), "\\n")', ""),
    "a result that only equals a constant": ('cat("outliers:", sum(d$dose > 6), "\\n")', "decimals = 2"),
    "an unused result whose namesake is wrong, beside a cell that equals it": (
        "groups <- 3",
        "groups = 4\nsizes = [3, 5]",
    ),
    "an unused result that is missing, beside a cell that equals it": ("groups <- 3", "sizes = [3, 5]"),
    "a number that is shown too roughly to tell": (
        'cat("share:", mean(d$dose > 6), "\\n")',
        'print("share:", int((d.dose > 5).mean()))',
    ),
    "a second print of one name": (
        "x <- sd(d$dose)\nprint(x)\nx <- sd(d$weight)\nprint(x)",
        "x = d.dose.std()\nprint(x)\ny = d.weight.std()\nprint(x)",
    ),
    "a quartile of a summary": (
        "print(summary(d$dose))",
        's = d.dose.describe()\ns["25%"] = d.dose.quantile(0.25, "lower")\nprint(s)',
    ),
    "a cell of a wide table": (
        "print(aggregate(dose ~ arm + site, d, max))",
        'w = d.pivot_table("dose", "arm", "site", "max")\nw.iloc[:, :] = w.to_numpy().T\nprint(w)',
    ),
    "a number that R prints as it exits": (
        'invisible(reg.finalizer(globalenv(), function(e) cat("sd:", sd(d$dose), "\\n"), onexit = TRUE))',
        'print("sd:", d.dose.std(ddof=0))',
    ),
}

RIGHT = {
    "a summary of a table that has text": ("summary(d)", "print(d.describe())"),
    "other names": ("spread <- sd(d$dose)", "scatter = d.dose.std()"),
    "a step that only R has": ("sq <- d$dose^2\ntotal <- sum(sq)", "total = (d.dose**2).sum()"),
    "positions from 0 in a step": (
        "at <- which(d$dose > 4)\ntotal <- sum(d$weight[at])",
        "at = (d.dose > 4).to_numpy().nonzero()[0]\ntotal = d.weight[at].sum()",
    ),
    "a helper column and another order in a step": (
        "keep <- d[d$dose > 3, ]\ntotal <- sum(keep$weight)",
        'keep = d[d.dose > 3].assign(one=1).sort_values("weight")\ntotal = keep.weight.sum()',
    ),
    "the counter of a while loop": (
        "k <- 0\ntotal <- 0\nwhile (k < 8) {\n  k <- k + 1\n  total <- total + d$dose[k]\n}\nprint(total)",
        "total = d.dose.sum()\nprint(total)",
    ),
    "summary and describe": ("print(summary(d$dose))", "print(d.dose.describe())"),
    "long and wide": (
        "print(aggregate(dose ~ arm + site, d, max))",
        'print(d.pivot_table("dose", "arm", "site", "max"))',
    ),
    "a table and its two halves": (
        "print(aggregate(cbind(dose, weight) ~ arm, d, mean))",
        'print(d.groupby("arm").dose.mean())\nprint(d.groupby("arm").weight.mean())',
    ),
    "a timestamp": (
        'cat("Run at", format(Sys.time()), "\\n")',
        'import datetime\nprint("Run at", datetime.datetime.now())',
    ),
}


@pytest.mark.parametrize("fault", WRONG)
def test_a_wrong_port_fails_although_another_result_agrees(run, fault):
    r, python = WRONG[fault]
    assert compare_on_doses(run, R_MEAN + r, PYTHON_MEAN + python).status == 1


@pytest.mark.parametrize("difference", RIGHT)
def test_a_right_port_passes_with_no_option(run, difference):
    r, python = RIGHT[difference]
    assert compare_on_doses(run, R_MEAN + r, PYTHON_MEAN + python).status == 0


def test_a_wrong_result_is_shown_with_both_values_and_the_step_where_it_starts(run):
    found = compare_on_doses(
        run,
        'keep <- d[d$dose >= 3.4, ]\ncat("mean dose:", mean(keep$dose), "\\n")',
        'keep = d[d.dose > 3.4]\nprint("mean dose:", keep.dose.mean())',
    )
    assert found.status == 1
    assert "5.333" in found.said  # 32 / 6
    assert "5.72" in found.said  # 28.6 / 5
    assert re.search(r"keep \(analysis.R line 2, port.py line 2\)", found.said)
    assert sorted(result["role"] for result in found.results["variables"] if not result["passed"]) == [
        "result",
        "step",
    ]


def test_a_result_with_a_known_cause_is_still_shown_with_both_values(run):
    found = compare_on_doses(run, "spread <- sd(d$dose)", "spread = d.dose.std(ddof=0)")
    for value in ("2.030", "1.89"):  # the second is the first times the root of 7/8
        assert value in found.said
        assert value in found.page


def test_a_fit_that_the_port_lacks_is_not_paired_with_its_input_table(run):
    found = compare_on_doses(run, R_MEAN + "summary(lm(weight ~ dose, d))", PYTHON_MEAN)
    assert found.status == 1
    assert [part["line"] for part in found.results["unchecked"] if part["kind"] == "no partner"] == [3]


def test_a_near_miss_under_another_name_is_paired(run):
    found = compare(
        run,
        "x <- c(1, 2, 4, 8)\ns <- sd(x)",
        "import numpy as np\nx = [1, 2, 4, 8]\nspread = round(np.std(x), 6)",
    )
    assert found.status == 1
    assert [(result["name"], result["partner"]) for result in found.failing] == [("s", "spread")]


def test_a_step_that_surely_has_a_partner_and_differs_fails_the_run(run):
    found = compare_on_doses(
        run, "scaled <- d$dose / 3\ncount <- length(scaled)", "scaled = d.dose / 4\ncount = len(scaled)"
    )
    assert found.status == 1
    assert [(result["name"], result["role"]) for result in found.failing] == [("scaled", "step")]


def test_a_harmless_difference_in_a_step_hides_no_later_one(run):
    found = compare_on_doses(
        run,
        "at <- which(d$dose > 4)\nspread <- sd(d$weight[at])",
        "at = (d.dose > 4).to_numpy().nonzero()[0]\nspread = d.weight[at].std(ddof=0)",
    )
    assert [result["name"] for result in found.failing] == ["spread"]
    assert "It starts at at" not in found.said


def test_strict_demands_a_partner_for_a_step(run):
    assert compare_on_doses(run, *RIGHT["a step that only R has"], "--strict").status == 1


def test_looks_timings_and_the_ports_own_numbers_are_listed_and_need_no_partner(run):
    found = compare_on_doses(
        run,
        R_MEAN + "head(d)\nstr(d)\nsystem.time(sum(d$dose))",
        PYTHON_MEAN + 'print("extra:", d.weight.skew())',
    )
    assert found.status == 0
    places = {(part["file"], part["line"]) for part in found.results["unchecked"]}
    assert places >= {("port.py", 3), *(("analysis.R", line) for line in (3, 4, 5))}


@pytest.mark.parametrize(("shown", "status"), [("0.300", 0), ("0.340", 1)])
def test_rs_option_for_digits_does_not_make_a_short_number_vague(run, shown, status):
    r = 'options(digits = 4)\ncat("mean dose:", round(mean(d$dose) - 4.2875, 3), "\\n")'
    python = f'print(f"mean dose: {{d.dose.mean() - 4.5875 + {shown}:.3f}}")'
    assert compare_on_doses(run, r, python).status == status


@pytest.mark.parametrize(("shown", "status"), [(4.587, 0), (4.588, 0), (4.586, 1)])
def test_a_value_at_a_tie_may_be_rounded_either_way(run, shown, status):
    r = 'cat(sprintf("mean dose: %.7f\\n", mean(d$dose)))'
    python = f'print(f"mean dose: {{d.dose.mean() - 4.5875 + {shown}:.3f}}")'
    assert compare_on_doses(run, r, python).status == status


def test_a_small_number_is_held_to_the_decimals_that_it_was_rounded_to(run):
    r = 'cat("rate:", round(nrow(d) / 4e6, 10), "\\n")'
    assert compare_on_doses(run, r, 'print("rate:", round(1.2 * len(d) / 4e6, 10))').status == 1


def test_values_are_not_exchanged_between_labels_that_differ_in_a_sign(run):
    r = 'cat(sprintf("CD4+: %.3f  CD4-: %.3f\\n", mean(d$dose) / 2, sd(d$dose)))'
    python = 'print(f"CD4+: {d.dose.std():.3f}  CD4-: {d.dose.mean() / 2:.3f}")'
    assert compare_on_doses(run, r, python).status == 1


def test_text_is_compared_to_the_digits_it_shows_and_the_report_says_how_many(run):
    found = compare_on_doses(
        run, 'cat(sprintf("sd: %.2f\\n", sd(d$dose)))', 'print(f"sd: {d.dose.std() + 1e-4:.2f}")'
    )
    assert found.status == 0
    assert [
        result["shown_digits"] for result in found.results["variables"] if result["role"] == "result"
    ] == [3]
    assert "3 digits" in found.page


@pytest.mark.parametrize(("ddof", "status"), [(1, 0), (0, 1)])
def test_a_comment_changes_no_verdict(run, ddof, status):
    remark = "  # head(d) Sys.time() system.time glm( set.seed runif print(spread) time.time()"
    found = compare_on_doses(
        run, f"spread <- sd(d$dose){remark}", f"spread = d.dose.std(ddof={ddof}){remark}"
    )
    assert found.status == status


R_FIT = "d$y <- c(0, 1, 0, 0, 1, 0, 1, 1)\nfit <- glm(y ~ dose, binomial, d)\n"
PYTHON_FIT = (
    "import statsmodels.formula.api as smf\nd['y'] = [0, 1, 0, 0, 1, 0, 1, 1]\n"
    "fit = smf.logit('y ~ dose', d).fit(disp=0)\n"
)


@pytest.mark.parametrize(("price", "status"), [(1234.56, 0), (1234.65, 1)])
def test_the_allowance_of_a_glm_does_not_spread_to_a_price_beside_it(run, price, status):
    found = compare_on_doses(
        run,
        R_FIT + "out <- list(se = sqrt(vcov(fit)[2, 2]), price = 1234.56)",
        PYTHON_FIT + f"out = dict(se=fit.bse['dose'], price={price})",
    )
    assert found.status == status


def test_a_coefficient_is_allowed_only_the_shift_that_rs_stopping_rule_gives_it(run):
    found = compare_on_doses(
        run, R_FIT + "slope <- coef(fit)[[2]]", PYTHON_FIT + "slope = fit.params['dose'] * 1.0001"
    )
    assert found.status == 1


def test_a_written_plan_awaits_its_reasons_and_then_survives_an_added_line(run):
    r = R_MEAN + 'print(sd(d$dose))\ncat("checksum:", sum(d$weight^2), "\\n")\n'
    python = PYTHON_MEAN + "print(d.dose.std())\n"
    assert compare_on_doses(run, r, python, "--write-plan", "plan.toml").status == 1
    assert compare_on_doses(run, r, python, "--settings", "plan.toml").status == 2

    plan = Path("plan.toml")
    plan.write_text(plan.read_text().replace('reason = ""', 'reason = "Only R needs it."'))
    r, python = "print(median(d$weight))\n" + r, "print(d.weight.median())\n" + python
    assert (
        compare_on_doses(run, r, python, "--settings", "plan.toml", "--write-plan", "plan.toml").status == 0
    )
    reasons = [entry.get("reason") for entry in tomllib.loads(plan.read_text())["variables"].values()]
    assert list(filter(None, reasons)) == ["Only R needs it."]


def test_a_later_run_is_held_to_the_pairs_of_a_written_plan(run):
    r = "spread <- sd(d$dose)"
    assert compare_on_doses(run, r, "scatter = d.dose.std()", "--write-plan", "plan.toml").status == 0
    python = "scatter = d.dose.std(ddof=0)\nspread = d.dose.std()"
    assert compare_on_doses(run, r, python, "--settings", "plan.toml").status == 1


def test_a_skip_in_a_plan_does_not_move_to_a_line_that_is_added_above_it(run):
    r, python = R_MEAN + "{}print(sum(d$weight^2))\n", PYTHON_MEAN
    compare_on_doses(run, r.format(""), python, "--write-plan", "plan.toml")
    plan = Path("plan.toml")
    plan.write_text(plan.read_text().replace('reason = ""', 'reason = "Only R needs it."'))
    found = compare_on_doses(run, r.format("print(sum(d$dose^2))\n"), python, "--settings", "plan.toml")
    assert found.status == 1
    assert "analysis.R line 3" in found.said


@pytest.mark.parametrize(("statistic", "status"), [("mean", 0), ("median", 1)])
def test_a_plan_maps_a_column_and_leaves_out_one_that_only_python_has(run, statistic, status):
    plan = """
        [variables."out$dose"]
        partner = "level"
        [variables."out$note"]
        skip = true
        reason = "Only the port has it."
    """
    write({"plan.toml": plan})
    found = compare_on_doses(
        run,
        "out <- aggregate(dose ~ arm, d, mean)",
        f'out = d.groupby("arm", as_index=False).agg(level=("dose", "{statistic}"), note=("id", "first"))',
        *("--settings", "plan.toml"),
    )
    assert found.status == status


def test_the_page_names_every_result_that_has_no_partner(run):
    names = [f"figure_{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
    r = "".join(f"{name} <- sqrt({at + 0.5})\n" for at, name in enumerate(names))
    found = compare(run, r + "x <- 1.25", "x = 1.25")
    page = found.page
    assert [name for name in names if name not in page] == []
    assert not re.search(r"and \d+ more", page)
    assert found.results["only_in_r"] == names


def test_the_page_gives_each_checked_result_its_code_and_its_count_of_values(run):
    page = compare_on_doses(run, "load <- d$dose * d$weight", "load = d.dose * d.weight").page
    assert "load <- d$dose * d$weight" in page
    assert "load = d.dose * d.weight" in page
    assert "8 values" in page


def test_a_long_text_shows_where_it_differs(run):
    found = compare(run, 'note <- paste0(strrep("same ", 200), "apples")', 'note = "same " * 200 + "pears"')
    assert found.status == 1
    assert "apples" in found.said
    assert "pears" in found.said


TIMES = "id,at\n1,2020-03-01 10:00:00\n2,2020-03-01 11:00:00\n"


@pytest.mark.parametrize(
    ("r", "python", "status"),
    [
        pytest.param("a,b\n1,2\nNA,NA\n3,4\n", "a,b\n1,2\n3,4\n", 1, id="a row of gaps is a row"),
        pytest.param("a,b\n1,2\nNA,NA\n", "a,b\n1,2\n,\n", 0, id="gaps have two spellings"),
        pytest.param("a\n1\nNA\n3\n", 'a\n1\n""\n3\n', 0, id="one column has a gap"),
        pytest.param('code,n\n"007",1\n"010",2\n', "code,n\n7,1\n10,2\n", 1, id="a quoted code is text"),
        pytest.param('code,n\n"1.10",1\n', 'code,n\n"1.1",1\n', 1, id="two quoted codes are texts"),
        pytest.param(
            'code,n\n"007",1\n"010",2\n', "code,n\n007,1\n010,2\n", 0, id="a code need not be quoted"
        ),
        pytest.param(TIMES, TIMES.replace(" 1", "T1"), 0, id="times have two spellings"),
        pytest.param(TIMES, TIMES.replace("11:00:00", "11:00:01"), 1, id="times differ by a second"),
    ],
)
def test_two_tables_are_compared_by_what_their_cells_mean(run, r, python, status):
    write({"r.csv": r, "python.csv": python})
    assert compare_files(run, "r.csv", "python.csv").status == status


def test_advice_on_two_tables_names_only_options_that_exist(run):
    write({"r.csv": "id,x\n1,2.5\n2,3.5\n3,4.5\n", "python.csv": "id,x,note\n3,4.5,a\n1,2.5,b\n"})
    found = compare_files(run, "r.csv", "python.csv")
    named = set(re.findall(r"--[a-z][a-z-]+", found.said + found.page))
    assert found.status == 1
    assert named <= set(re.findall(r"--[a-z][a-z-]+", run("compare", "--help").out))


@pytest.mark.parametrize(("later", "status"), [("11:00:01", 0), ("11:00:09", 1)])
def test_a_plans_tolerance_for_times_is_in_seconds(run, later, status):
    plan = "[variables.at]\ntolerance = 2"
    write({"r.csv": TIMES, "python.csv": TIMES.replace("11:00:00", later), "plan.toml": plan})
    assert compare_files(run, "r.csv", "python.csv", "--settings", "plan.toml").status == status
