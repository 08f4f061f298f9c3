"""These are the known differences in classical tests."""

from collections.abc import Callable

from bdt.parity.causes._entry import Edits, Known, Options, Substitute, keywords

_ADJUSTMENTS = {"holm": "holm", "hochberg": "simes-hochberg", "hommel": "hommel", "bonferroni": "bonferroni"}
_ADJUSTMENTS |= {"BH": "fdr_bh", "fdr": "fdr_bh", "BY": "fdr_by"}
_RANK_SUMS = [
    Substitute(f'stats.mannwhitneyu({{x}}, {{y}}, alternative={{alternative}}, method="{method}")')
    for method in ("exact", "asymptotic")
]


def _exactness(approximate: str) -> Callable[[Options], Edits]:
    def edits(r: Options) -> Edits:
        exact, normal = keywords(method='"exact"'), keywords(method=f'"{approximate}"')
        return {"TRUE": [exact, normal], "FALSE": [normal]}.get(r.text("exact"), [normal, exact])

    return edits


CLASSICAL = [
    Known(
        "t.test",
        "scipy.ttest_ind scipy.ttest_ind_from_stats",
        "R's t.test does not assume equal variances unless it is told to, and scipy's does.",
        lambda r: keywords(equal_var=None if r.flag("var.equal", False) else False),
        ("t.test(x, y)$p.value", "stats.ttest_ind(x, y).pvalue"),
    ),
    Known(
        "t.test",
        "statsmodels.ttest_ind .ttest_ind() .tconfint_diff()",
        "R's t.test does not pool the variances unless it is told to, and statsmodels' does.",
        lambda r: keywords(usevar=None if r.flag("var.equal", False) else '"unequal"'),
        ("t.test(x, y)$p.value", "sm.stats.ttest_ind(x, y)[1]"),
    ),
    Known(
        "t.test",
        "scipy.ttest_ind",
        "R's test is paired, which in scipy is another function.",
        lambda r: Substitute("stats.ttest_rel({a}, {b})") if r.flag("paired", False) else None,
        ("t.test(x, y, paired = TRUE)$p.value", "stats.ttest_ind(x, y).pvalue"),
        "a, b",
    ),
    Known(
        "t.test cor.test binom.test",
        ".confidence_interval() .proportion_ci()",
        "R's conf.level goes to the test, and scipy's to the interval.",
        lambda r: keywords(confidence_level=level) if (level := r.number("conf.level")) else None,
        ("t.test(x, conf.level = 0.9)$conf.int[1]", "stats.ttest_1samp(x, 0).confidence_interval().low"),
        "confidence_level=0.95",
    ),
    Known(
        "wilcox.test",
        "scipy.wilcoxon",
        "R's signed-rank test corrects for continuity, and scipy's does not.",
        lambda r: keywords(correction=r.flag("correct", True) or None),
        (
            "wilcox.test(round(iris[, 1] * 10) - 58)$p.value",
            'stats.wilcoxon((iris["Sepal.Length"] * 10).round() - 58).pvalue',
        ),
    ),
    Known(
        "wilcox.test",
        "scipy.wilcoxon",
        "With ties or zeros, R's signed-rank test takes the normal law, and scipy's may permute.",
        _exactness("approx"),
        ("wilcox.test(x - 4, exact = FALSE)$p.value", "stats.wilcoxon(x - 4, correction=True).pvalue"),
    ),
    Known(
        "wilcox.test",
        "scipy.wilcoxon",
        "R's V is the sum of the positive ranks, and scipy's statistic is the smaller of the two sums.",
        Substitute(
            'pd.Series(dict(statistic={function}({args}, alternative="greater").statistic, '
            "pvalue={it}.pvalue))"
        ),
        ("wilcox.test(x - 2)$statistic", "stats.wilcoxon(x - 2).statistic"),
    ),
    Known(
        "wilcox.test",
        "scipy.mannwhitneyu",
        "With no ties, R's rank-sum test is exact under 50 values, and scipy's only up to 8.",
        _exactness("asymptotic"),
        ("wilcox.test(x, y)$p.value", "stats.mannwhitneyu(x, y).pvalue"),
    ),
    Known(
        "wilcox.test",
        "scipy.ranksums",
        "scipy's ranksums corrects neither for ties nor for continuity. R's test is its mannwhitneyu.",
        _RANK_SUMS,
        ("wilcox.test(tied, y, exact = FALSE)$p.value", "stats.ranksums(tied, y).pvalue"),
        "x, y, alternative=None",
    ),
    Known(
        "wilcox.test",
        "scipy.wilcoxon",
        "R's wilcox.test takes two samples as unpaired, which in scipy is another function.",
        lambda r: None if r.flag("paired", False) else _RANK_SUMS,
        ("wilcox.test(x, y)$p.value", "stats.wilcoxon(x, y).pvalue"),
        "x, y, *, alternative=None",
    ),
    Known(
        "fisher.test",
        "scipy.fisher_exact",
        "R's odds ratio is the conditional maximum likelihood estimate, and fisher_exact's is the sample's.",
        Substitute(
            "pd.Series(dict(statistic=stats.contingency.odds_ratio({table}).statistic, pvalue={it}.pvalue))"
        ),
        ("fisher.test(counts)$estimate", "stats.fisher_exact(counts).statistic"),
        "table",
    ),
    Known(
        "mcnemar.test",
        "statsmodels.mcnemar",
        "R's McNemar test is the chi-square one, and statsmodels' is exact.",
        lambda r: keywords(exact=False, correction=None if r.flag("correct", True) else False),
        ("mcnemar.test(counts)$p.value", "sm.stats.mcnemar(counts).pvalue"),
    ),
    Known(
        "prop.test",
        "statsmodels.proportions_ztest",
        "R's prop.test is a chi-square test with a correction for continuity, and not a z test.",
        lambda r: Substitute(
            "stats.chi2_contingency(np.c_[{count}, np.subtract({nobs}, {count})]"
            + (")[:2]" if r.flag("correct", True) else ", correction=False)[:2]")
        ),
        ("prop.test(c(15, 25), c(50, 50))$p.value", "sm.stats.proportions_ztest([15, 25], [50, 50])[1]"),
        "count, nobs",
    ),
    Known(
        "prop.test",
        "statsmodels.proportions_ztest",
        "For one proportion, R takes the variance under the null, and statsmodels that of the sample.",
        keywords(prop_var="{value}"),
        ("prop.test(15, 50, 0.4, correct = FALSE)$p.value", "sm.stats.proportions_ztest(15, 50, 0.4)[1]"),
        "count, nobs, value",
    ),
    Known(
        "binom.test",
        "statsmodels.proportion_confint",
        "binom.test's interval is Clopper and Pearson's, and statsmodels' is the normal one.",
        keywords(method='"beta"'),
        ("binom.test(15, 50)$conf.int", "sm.stats.proportion_confint(15, 50)"),
    ),
    Known(
        "prop.test",
        "statsmodels.proportion_confint",
        "prop.test's interval is Wilson's, by default with a correction for continuity.",
        lambda r: (
            Substitute('stats.binomtest({count}, {nobs}).proportion_ci(1 - {alpha}, "wilsoncc")')
            if r.flag("correct", True)
            else keywords(method='"wilson"')
        ),
        ("prop.test(15, 50)$conf.int", "sm.stats.proportion_confint(15, 50)"),
        "count, nobs, alpha=0.05",
    ),
    Known(
        "cor.test",
        "scipy.kendalltau",
        "With no ties, R's test of Kendall's tau is exact under 50 pairs, and scipy's up to 33.",
        _exactness("asymptotic"),
        ('cor.test(x, y, method = "kendall", exact = FALSE)$p.value', "stats.kendalltau(x, y).pvalue"),
    ),
    Known(
        "oneway.test",
        "scipy.f_oneway",
        "R's oneway.test is Welch's, and f_oneway assumes equal variances.",
        lambda r: (
            None
            if r.flag("var.equal", False)
            else [keywords(equal_var=False), Substitute("sm.stats.anova_oneway([{args}])")]
        ),
        ("oneway.test(c(x, y) ~ rep(1:2, each = 12))$p.value", "stats.f_oneway(x, y).pvalue"),
    ),
    Known(
        "p.adjust pairwise.t.test pairwise.wilcox.test",
        "statsmodels.multipletests",
        "R's p.adjust is by default Holm's, and statsmodels' is Holm and Šidák's.",
        lambda r: keywords(
            method=r.choice(
                "p.adjust.method" if r.text("p.adjust.method") else "method", "holm", _ADJUSTMENTS
            )
        ),
        ("p.adjust(x / 50)", "sm.stats.multipletests(x / 50)[1]"),
        "pvals, alpha, method",
    ),
    Known(
        "ks.test",
        "scipy.kstest scipy.ks_1samp",
        "With ties, or from 100 values, R's Kolmogorov–Smirnov test is asymptotic, and scipy's is exact.",
        keywords(method='"asymp"'),
        ('ks.test(x - 3, "pnorm", exact = FALSE)$p.value', 'stats.kstest(x - 3, "norm").pvalue'),
    ),
]
