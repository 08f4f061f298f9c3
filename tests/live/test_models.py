"""Fits of survival times, groups and counts, against statsmodels, scipy and lifelines. These need R."""

import shutil
from pathlib import Path

import pytest

from tests.helpers import DATA
from tests.live.pairs import OTHER_PYTHON, compare, compare_files

SCRIPTS = {"groups.py": "groups.R", "survival.py": "survival.R", "with_lifelines.py": "survival.R"}
# Each edit spoils one result, whose name stands with it.
MISTAKES = {
    "groups.py": {
        "printed@5": ('groups="site").fit()', 'groups="site").fit(reml=False)'),
        "rate_ratio": ("smf.negativebinomial", "smf.poisson"),
        "printed@9": ("(d.y, d.arm)", "(d.y, d.arm, 0.1)"),
        "size": ("power=0.8,", "power=0.8001,"),
        "welch": ("== 1], equal_var=False", "== 1]"),
        "oneway": ("f_oneway(*arms.values())", "f_oneway(*arms.values(), equal_var=False)"),
        "pairwise": ('"holm"', '"bonferroni"'),
        "correlation": ("pearsonr", "spearmanr"),
    },
    "survival.py": {
        "printed@5": ('ties="efron"', 'ties="breslow"'),
        "curves": ("rows.time, rows.event", "rows.time, rows.event * 0 + 1"),
        "logrank": ("d.event, d.arm", "d.event, d.treated"),
    },
    "with_lifelines.py": {
        "printed@5": ("CoxPHFitter()", "CoxPHFitter(penalizer=0.001)"),
        "curves": ("rows.time, rows.event", "rows.time"),
        "logrank": ("d.arm, d.event", "d.arm"),
    },
}


def compare_port(run, port, edits=()):
    shutil.copytree(DATA / "models", ".", dirs_exist_ok=True)
    code = Path(port).read_text("utf-8")
    for old, new in edits:
        assert code.count(old) == 1, old
        code = code.replace(old, new)
    Path(port).write_text(code, "utf-8")
    return compare_files(run, SCRIPTS[port], port, *["--python", OTHER_PYTHON] * ("lifelines" in port))


@pytest.mark.parametrize("port", SCRIPTS)
def test_a_right_port_passes(run, port):
    found = compare_port(run, port)
    assert found.status == 0
    assert ("a solver stopped early" in found.said) == (port != "survival.py")


@pytest.mark.parametrize("port", SCRIPTS)
def test_each_mistake_fails_its_own_result(run, port):
    found = compare_port(run, port, MISTAKES[port].values())
    assert {result["name"] for result in found.failing} >= set(MISTAKES[port])


def test_a_fit_that_stopped_early_excuses_nothing_in_the_table_that_takes_its_values(run):
    shutil.copy(DATA / "models" / "patients.csv", "d.csv")
    r = """
        d <- read.csv("d.csv")
        mixed <- lme4::lmer(y ~ age + treated + (1 | site), d)
        d$high <- fitted(mixed) > 5
        print(mean(d$age))
    """
    python = """
        import pandas as pd, statsmodels.formula.api as smf
        d = pd.read_csv("d.csv")
        mixed = smf.mixedlm("y ~ age + treated", d, groups="site").fit()
        d["high"] = mixed.fittedvalues > 5
        print(d.age.mean() + {})
    """
    assert [compare(run, r, python.format(shift)).status for shift in (0, 0.02)] == [0, 1]


@pytest.mark.parametrize(
    ("r_shows", "python_shows"),
    [
        ('"effect", effect, "spread", sd(d$age)', '"effect", effect, "spread", d.age.std() * {}'),
        (
            '"rows", length(predict(mixed)), "spread", sd(d$age)',
            '"rows", len(mixed.fittedvalues), "spread", d.age.std() * {}',
        ),
        ('"scaled", round(effect, 2) / sd(d$age)', '"scaled", round(effect, 2) / d.age.std() * {}'),
    ],
)
def test_a_fit_that_stopped_early_excuses_no_value_from_the_data(run, r_shows, python_shows):
    shutil.copy(DATA / "models" / "patients.csv", "d.csv")
    r = """
        d <- read.csv("d.csv")
        mixed <- lme4::lmer(y ~ age + treated + (1 | site), d)
        effect <- lme4::fixef(mixed)[["treated"]]
    """
    r += f'    cat({r_shows}, "\\n")'
    python = """
        import pandas as pd, statsmodels.formula.api as smf
        d = pd.read_csv("d.csv")
        mixed = smf.mixedlm("y ~ age + treated", d, groups="site").fit()
        effect = mixed.params["treated"]
    """
    python += f"    print({python_shows})"
    assert [compare(run, r, python.format(factor)).status for factor in (1, 1.00002)] == [0, 1]


def test_a_prediction_excuses_no_exact_value_that_is_put_beside_it(run):
    shutil.copy(DATA / "models" / "patients.csv", "d.csv")
    r = """
        d <- read.csv("d.csv")
        mixed <- lme4::lmer(y ~ age + treated + (1 | site), d)
        both <- c(round(predict(mixed)[[1]]), sd(d$age))
    """
    python = """
        import pandas as pd, statsmodels.formula.api as smf
        d = pd.read_csv("d.csv")
        mixed = smf.mixedlm("y ~ age + treated", d, groups="site").fit()
        both = [round(mixed.fittedvalues[0]), d.age.std() * {}]
    """
    assert [compare(run, r, python.format(factor)).status for factor in (1, 1.00002)] == [0, 1]
