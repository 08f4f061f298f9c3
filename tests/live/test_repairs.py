"""The search among a call's own options, and what is said of its trials. These need R."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

from tests.live.pairs import (
    DOSES,
    OTHER_PYTHON,
    PYTHON_READS,
    R_READS,
    compare_files,
    compare_on_doses,
    write,
)

IMPORTS = "import statsmodels.api as sm, statsmodels.formula.api as smf; from scipy import stats\n"
CODES = "rep(c(1, 2, 4), c(3, 3, 2))", "[1, 1, 1, 2, 2, 2, 4, 4]"


def edits(found):
    return [edit["after"] for edit in found.results["repair"]["edits"]]


@pytest.mark.parametrize(
    ("r", "python", "edit"),
    [
        ("gsub('[^0-9]', '', d$id)", "d.id.str.replace('[^0-9]', '')", "regex=True"),
        ("rank(round(d$dose), ties.method = 'max')", "d.dose.round().rank()", 'method="max"'),
        (
            "t.test(d$dose, mu = 4, alternative = 'less')$p.value",
            "stats.ttest_1samp(d.dose, 4).pvalue",
            '"less"',
        ),
        (
            "unname(sapply(split(d$weight, addNA(replace(d$arm, 1, NA))), sum))",
            "d.groupby(d.arm.mask(d.index == 0)).weight.sum().values",
            "dropna=False",
        ),
        (
            f"unname(coef(lm(weight ~ factor(k), transform(d, k = {CODES[0]}))))",
            f"smf.ols('weight ~ k', d.assign(k={CODES[1]})).fit().params.values",
            "weight ~ C(k)",
        ),
        (
            "unname(coef(lm(weight ~ relevel(factor(arm), 'b'), d)))",
            "smf.ols('weight ~ arm', d).fit().params.values",
            "C(arm, Treatment('b'))",
        ),
        (
            "unname(coef(glm(factor(site) ~ dose, binomial, d)))",
            "smf.glm('site ~ dose', d, family=sm.families.Binomial()).fit().params.values",
            "site == 'south'",
        ),
    ],
)
def test_an_option_that_is_in_no_table_is_found(run, r, python, edit):
    found = compare_on_doses(run, f"x <- {r}", f"{IMPORTS}x = {python}", "--repair")
    assert [edit in after for after in edits(found)] == [True]
    assert "the port passes" in found.said


def test_an_option_that_may_have_hit_rs_value_by_chance_is_not_kept(run):
    found = compare_on_doses(
        run, "n <- sum(d$dose > 2.5) - 1", "n = d.dose.between(2.1, 9).sum() - 1", "--repair"
    )
    assert edits(found) == []
    assert "too few digits to tell that from chance" in found.said


def test_an_edit_that_needs_bdt_says_so_where_there_is_none(run):
    r, python = (
        "set.seed(1); x <- rlnorm(4)",
        "import numpy as np\nx = np.random.default_rng(1).lognormal(size=4)",
    )
    assert "the port passes" in compare_on_doses(run, r, python, "--repair").said
    found = compare_on_doses(run, r, python, "--repair", "--python", OTHER_PYTHON)
    assert "could not be tried, since the port's Python has no bdt" in found.said


def test_an_edit_that_crashes_is_not_said_to_have_run(run):
    python = "import numpy as np\nclass Box:\n    def std(self):\n        return 1.5\nx = Box().std()"
    found = compare_on_doses(run, "x <- sd(d$dose)", python, "--repair")
    assert "crashed with TypeError" in found.said
    assert "did not help" not in found.said


def test_the_search_calls_nothing_again_that_is_not_a_librarys_own_computation(run):
    python = """
        def scaled(values, twice=False):
            calls.append(twice)
            assert len(calls) == 1
            return values * (1 + twice)
        calls = []
        x = scaled(d.dose)
    """
    found = compare_on_doses(run, "x <- d$dose * 2", python, "--repair")
    assert edits(found) == []
    assert found.variable("x")["attempts"] == []


def test_the_search_overwrites_no_file_that_a_call_reads(run, tmp_path_factory):
    path = tmp_path_factory.mktemp("elsewhere") / "x.npy"
    np.save(path, np.arange(9) ** 0.5)
    before = path.read_bytes()
    python = (
        f"import numpy as np\nx = np.load({str(path)!r}).sum() + np.memmap({str(path)!r}, mode='r').sum()"
    )
    compare_on_doses(run, "x <- sum(d$dose)", python, "--repair", "--rerun")
    assert path.read_bytes() == before


def test_git_applies_the_patch_at_the_projects_root(run):
    port = PYTHON_READS + "import numpy as np\nx = np.std(d.dose)\n"
    write({"my src/doses.csv": DOSES, "my src/a.R": R_READS + "x <- sd(d$dose)", "my src/p.py": port})
    subprocess.run(["git", "init", "-q"], check=True)
    compare_files(run, "my src/a.R", "my src/p.py", "--repair")
    subprocess.run(["git", "apply", "bdt-comparison/repair.patch"], check=True)
    assert Path("my src/p.py").read_text("utf-8") == port.replace("d.dose", "d.dose, ddof=1")


@pytest.mark.parametrize(
    ("r", "python", "edit"),
    [
        ("Re(fft(matrix(d$dose, 2)))", "np.fft.fft(d.dose.values.reshape(4, 2).T).real", "np.fft.fft2("),
        (
            "t.test(d$dose[1:4], d$dose[5:8], paired = TRUE)$p.value",
            "ttest_ind(d.dose[:4].values, d.dose[4:].values).pvalue",
            "ttest_rel(",
        ),
        ("coef(lm(weight ~ dose, d))[[2]]", "stats.linregress(d.weight, d.dose).slope", "(d.dose, d.weight)"),
        (
            "Box.test(d$dose, lag = 4, type = 'Ljung', fitdf = 2)$p.value",
            "sm.stats.acorr_ljungbox(d.dose, lags=[4]).lb_pvalue.iloc[0]",
            "model_df=2",
        ),
        (
            "wilcox.test(d$dose, mu = 4, alternative = 'less', exact = FALSE)$p.value",
            "stats.wilcoxon(d.dose - 4, correction=True, mode='exact').pvalue",
            'alternative="less"',
        ),
    ],
)
def test_another_function_or_other_arguments_are_found(run, r, python, edit):
    imports = f"import numpy as np; from scipy.stats import ttest_ind; {IMPORTS}"
    found = compare_on_doses(run, f"x <- {r}", f"{imports}x = {python}", "--repair")
    assert [edit in after for after in edits(found)] == [True]
    assert "the port passes" in found.said


def test_a_related_method_that_works_in_place_is_given_a_copy(run, tmp_path_factory):
    path = tmp_path_factory.mktemp("elsewhere") / "x.npy"
    np.save(path, np.arange(9)[::-1] ** 0.5)
    before = path.read_bytes()
    python = f"import numpy as np\nheld = np.load({str(path)!r}, mmap_mode='r+')\nx = held.sum()"
    compare_on_doses(run, "x <- sum(sort(d$dose))", python, "--repair", "--rerun")
    assert path.read_bytes() == before


BY_HAND = "import numpy as np\nx = np.linalg.solve((m := np.vander(d.dose, 3, True)).T @ m, m.T @ d.weight)"


@pytest.mark.parametrize(
    ("r", "python", "said"),
    [
        ("unname(coef(lm(weight ~ poly(dose,\n 2), d)))", BY_HAND, "R's poly gives with raw = TRUE"),
        ("mean(d$dose, trim = 0.25)", "x = sum(d.dose) / 8", "R's mean gives without trim"),
        (
            "quantile(d$weight^0.5, 0.3)[[1]]",
            "x = sorted(d.weight)[2] ** 0.5",
            "quantile gives with type = 1",
        ),
    ],
)
def test_a_setting_of_rs_own_call_is_proven_where_no_edit_mends_the_port(run, r, python, said):
    found = compare_on_doses(run, f"x <- {r}\nprint(nrow(d))", f"{python}\nprint(len(d))", "--repair")
    assert found.status == 1
    assert said in found.said
    assert found.variable("x")["r_setting"]["place"] == "analysis.R line 2"


def test_a_setting_is_proven_in_a_document_too(run):
    document = f"# Doses\n\n```{{r}}\n{R_READS}mean(d$dose, trim = 0.25)\n```\n"
    write({"doses.csv": DOSES, "a.Rmd": document, "p.py": PYTHON_READS + "print(sum(d.dose) / 8)"})
    assert "when a.Rmd line 5 has mean(d$dose)" in compare_files(run, "a.Rmd", "p.py", "--repair").said


def test_a_setting_of_rs_that_may_hit_the_ports_value_by_chance_is_no_cause(run):
    found = compare_on_doses(run, "x <- sum(cut(1:4, c(0, 2, 9), FALSE) == 1)", "x = 1", "--repair")
    assert found.variable("x")["r_setting"] is None


def test_no_setting_is_tried_on_a_function_that_may_have_effects(run):
    r = "total <- function(values, twice = FALSE) sum(values^0.5) * (1 + twice)\nx <- total(d$dose)"
    found = compare_on_doses(run, r, "x = 2 * sum(d.dose**0.5)", "--repair")
    assert found.variable("x")["r_setting"] is None


@pytest.mark.parametrize("change", ["writeLines('lost', {})", "unlink({})", "readr::write_csv(d, {})"])
def test_a_setting_that_leads_r_to_change_a_users_file_is_stopped(run, tmp_path_factory, change):
    path = tmp_path_factory.mktemp("elsewhere") / "log.txt"
    path.write_text("kept")
    r = f"x <- mean(d$dose, trim = 0.25)\nif (x > 4.58) {change.format(repr(path.as_posix()))}\nprint(x)"
    compare_on_doses(run, r, "x = 1.2345\nprint(x)", "--repair")
    assert path.read_text() == "kept"


def test_the_import_of_another_function_hides_none_of_the_ports_names(run):
    python = "from itertools import repeat\nfrom numpy import tile\nx = tile(d.dose.values, 2)"
    found = compare_on_doses(run, "x <- rep(d$dose, each = 2) * 1", python, "--repair")
    assert found.results["repair"]["imports"] == ["from numpy import repeat as repeat_"]
