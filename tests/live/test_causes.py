"""A cause needs evidence from the code as well as from the numbers. These need R."""

import pytest

from tests.live.pairs import compare_on_doses

IMPORTS = "import numpy as np, statsmodels.api as sm, statsmodels.formula.api as smf\n"
# Each is a value in R, a port of it that differs, and the cause that it must be given.
CASES = {
    "typing_error": ("sqrt(2.37)", "np.sqrt(2.73)", None),
    "other_count": ("sd(d$dose)", "d.dose.std() * np.sqrt(19 / 20)", None),
    "no_spread": ("max(d$dose) * pi", "d.dose.max() * np.pi * 7 / 8", None),
    "whole_column": ("sd(d$dose)", "np.std(d.dose)", "divisor"),
    "one_group": ("sd(c(d$dose, d$weight)[1:13])", "np.std([*d.dose, *d.weight][:13])", "divisor"),
    "axes": (
        "abs(unname(prcomp(d[4:5])$rotation[, 1]))",
        "-abs(np.linalg.eigh(d[['dose', 'weight']].cov())[1][:, 1])",
        "signs",
    ),
    "reversed_difference": ("d$dose - d$weight", "d.weight - d.dose", "factor"),
    "means_of_a_fit": (
        "unname(MASS::lda(arm ~ dose, d)$means[, 1])",
        "-d.groupby('arm').dose.mean().values",
        "factor",
    ),
    "reversed_model": (
        "unname(coef(glm(factor(site) ~ dose, binomial, d, epsilon = 1e-14)))",
        "smf.glm('site ~ dose', d, family=sm.families.Binomial()).fit().params.values",
        "other class",
    ),
    "reconstruction": (
        "with(list(p = prcomp(d[4:5])), unname(p$x %*% t(p$rotation))[, 1])",
        "d.dose.mean() - d.dose.values",
        "factor",
    ),
    "whole_numbers": ("as.integer(d$weight)", "d.weight.astype(int) - 1", "offset"),
    "position": ("which.max(d$dose)", "d.dose.argmax()", "off by one"),
    "positions": ("d$weight |> order() |> head(3)", "d.weight.argsort().values[:3]", "off by one"),
    "count_of_positions": ("length(which(d$dose > 3))", "(d.dose > 3.5).sum()", None),
    "looked_up": ("(2001:2008)[which.max(d$dose)]", "range(2001, 2009)[d.dose.argmax() - 1]", None),
    "weeks": ("lubridate::week(as.Date('2021-03-05') + c(0, 99, 170))", "[9, 23, 33]", "offset"),
    "exchanged_labels": ("d$site", "d.site.map({'north': 'south', 'south': 'north'})", None),
    "other_labels": ("d$site", "d.site.str[0]", "labels"),
    "clusters": ("cutree(hclust(dist(c(1:4, 21:24))), 2)", "[2] * 4 + [1] * 4", "labels"),
    "no_logarithm": ("d$dose", "d.dose / np.log(10)", "factor"),
}


def test_each_difference_gets_only_a_cause_that_its_code_could_have_made(run):
    r = "".join(f"{name} <- {code}\n" for name, (code, _, _) in CASES.items())
    python = "".join(f"{name} = {code}\n" for name, (_, code, _) in CASES.items())
    found = compare_on_doses(run, r, IMPORTS + python)
    assert {result["name"]: result["cause"] for result in found.failing} == {
        name: cause for name, (_, _, cause) in CASES.items()
    }


def test_numbers_that_are_shown_to_few_digits_get_no_offset_that_they_do_not_have(run):
    r = "cat(sprintf('%.1f', c(1234.5, 2345.6, 3456.7, 4567.8)))"
    python = "print(*(f'{each:.1f}' for each in (1234.8, 2345.8, 3457.0, 4568.0)))"
    assert [result["cause"] for result in compare_on_doses(run, r, python).failing] == [None]


@pytest.mark.parametrize(
    ("r", "python", "advice"),
    [
        (
            "set.seed(1); x <- rweibull(5, 2)",
            "x = np.random.default_rng(1).weibull(2, 5)",
            "'rweibull', which bdt.RRandom lacks",
        ),
        (
            'RNGkind("L\'Ecuyer-CMRG"); set.seed(1); x <- runif(5)',
            "import bdt; x = bdt.RRandom(1).runif(5)",
            'generator "L\'Ecuyer-CMRG", which bdt lacks',
        ),
        (
            "set.seed(1); x <- d$dose[sample(8, 6)]",
            "from sklearn.model_selection import train_test_split\n"
            "x = train_test_split(d.dose.values, random_state=1)[0]",
            "splits its rows with train_test_split",
        ),
    ],
)
def test_advice_on_draws_names_only_what_exists(run, r, python, advice):
    assert advice in compare_on_doses(run, r, IMPORTS + python).said


def test_no_hint_is_given_that_the_calls_own_arguments_refute(run):
    r = """
        slopes <- unname(coef(lm(weight ~ dose, d)))
        nearest <- as.character(class::knn(d[4], d[4], d$arm, k = 3))
        spread <- sd(d$dose)
    """
    python = """
        from sklearn.neighbors import KNeighborsClassifier
        import statsmodels.api as sm
        design, k = sm.add_constant(d.dose), 3
        slopes = sm.OLS(d.weight**2, design).fit().params.values
        nearest = KNeighborsClassifier(k).fit(d[["weight"]], d.arm).predict(d[["weight"]])
        spread = d.weight.std()
    """
    found = compare_on_doses(run, r, python)
    assert {result["name"]: result["untried"] for result in found.failing} == {
        "slopes": [],
        "nearest": [],
        "spread": [],
    }
