"""These are the known differences in summaries, scaling, quantiles, ranks, rounding and missing values."""

from bdt.parity.causes._entry import Edits, Known, Options, Substitute, keywords

_QUANTILES = (
    "inverted_cdf averaged_inverted_cdf closest_observation interpolated_inverted_cdf hazen weibull linear"
)
_QUANTILES += " median_unbiased normal_unbiased"


def _quantile_method(r: Options) -> str | None:
    methods = {str(kind): name for kind, name in enumerate(_QUANTILES.split(), 1) if kind != 7}
    return r.choice("type", "7", methods)


def _skewness(r: Options) -> Edits:
    first, third = Substitute("stats.skew({a})"), Substitute("stats.skew({a}) * (1 - 1 / len({a})) ** 1.5")
    # With no type, it may be the function of the package moments.
    return {"1": [first], "2": [Substitute("stats.skew({a}, bias=False)")]}.get(
        r.text("type"), [third, first]
    )


def _kurtosis(r: Options) -> Edits:
    raw = "stats.kurtosis({a}, fisher=False)"
    types = {"1": [Substitute("stats.kurtosis({a})")], "2": [Substitute("stats.kurtosis({a}, bias=False)")]}
    return types.get(r.text("type"), [Substitute(raw + " * (1 - 1 / len({a})) ** 2 - 3"), Substitute(raw)])


def _without_gaps(function: str) -> Known:
    return Known(
        function.replace("std", "sd").replace("percentile", "quantile"),
        f"numpy.{function}",
        f"numpy's {function} has no na.rm, and gives NaN if a value is missing.",
        lambda r: Substitute(f"np.nan{function}({{args}})") if r.flag("na.rm", False) else None,
        {
            "std": ("sd(gaps, na.rm = TRUE)", "np.std(gaps, ddof=1)"),
            "var": ("var(gaps, na.rm = TRUE)", "np.var(gaps, ddof=1)"),
            "quantile": ("quantile(gaps, 0.3, na.rm = TRUE)", "np.quantile(gaps, 0.3)"),
            "percentile": ("quantile(gaps, 0.3, na.rm = TRUE)", "np.percentile(gaps, 30)"),
        }.get(function, (f"{function}(gaps, na.rm = TRUE)", f"np.{function}(gaps)")),
        is_about_gaps=True,
    )


SUMMARIES = [
    Known(
        "sd var scale",
        "numpy.std numpy.var numpy.nanstd numpy.nanvar .std() .var()",
        "R divides a sum of squares by n - 1, and numpy by n.",
        keywords(ddof=1),
        ("sd(x)", "np.std(x)"),
        # pandas' own methods divide by n - 1.
        unless=r"^(?!.*(ddof|\b(np|numpy)\.|\.values|to_numpy)).*\b(read_\w+|DataFrame|Series|groupby)\b",
    ),
    Known(
        "mad",
        "scipy.median_abs_deviation",
        "R's mad is scaled by 1.4826, to estimate a standard deviation.",
        lambda r: keywords(scale=None if (c := r.number("constant", 1.4826)) == 1 else f"1 / {c}"),
        ("mad(x)", "stats.median_abs_deviation(x)"),
    ),
    Known(
        "skewness skew",
        "scipy.skew",
        "e1071's skewness is by default of type 3, and scipy's of type 1.",
        _skewness,
        ("e1071::skewness(x)", "stats.skew(x)"),
        "a",
    ),
    Known(
        "kurtosis kurtosi",
        "scipy.kurtosis",
        "e1071's kurtosis is by default of type 3, and scipy's of type 1.",
        _kurtosis,
        ("e1071::kurtosis(x)", "stats.kurtosis(x)"),
        "a",
    ),
    Known(
        "skewness skew",
        ".skew()",
        "pandas' skewness is of type 2, which corrects for bias.",
        _skewness,
        ("e1071::skewness(x)", "pd.Series(x).skew()"),
        "a=self",
    ),
    Known(
        "kurtosis kurtosi",
        ".kurt() .kurtosis()",
        "pandas' kurtosis is of type 2, which corrects for bias.",
        _kurtosis,
        ("e1071::kurtosis(x, type = 1)", "pd.Series(x).kurt()"),
        "a=self",
    ),
    Known(
        "scale prcomp preProcess",
        "scipy.zscore",
        "R's scale divides by the standard deviation with n - 1, and scipy's zscore with n.",
        keywords(ddof=1),
        ("scale(x)", "stats.zscore(x)"),
    ),
    Known(
        "scale prcomp preProcess sd",
        "sklearn.scale StandardScaler.fit_transform()",
        "R's scale divides by the standard deviation with n - 1, and scikit-learn with n.",
        Substitute("{it} * np.sqrt(1 - 1 / len({X}))"),
        ("scale(m)", "StandardScaler().fit_transform(m)"),
        "X",
    ),
    Known(
        "scale prcomp preProcess sd",
        "StandardScaler.transform()",
        "A fitted StandardScaler keeps the standard deviation with n, and R the one with n - 1.",
        Substitute("{it} * np.sqrt(1 - 1 / {self}.n_samples_seen_)"),
        ("scale(m[1:3, ], colMeans(m), apply(m, 2, sd))", "StandardScaler().fit(m).transform(m[:3])"),
    ),
    Known(
        "quantile",
        "numpy.quantile numpy.percentile numpy.nanquantile numpy.nanpercentile",
        "Each of R's nine types of quantile is a method of numpy's.",
        lambda r: keywords(method=_quantile_method(r)),
        ("quantile(x, 0.3, type = 6)", "np.quantile(x, 0.3)"),
    ),
    Known(
        "quantile",
        ".quantile()",
        "pandas has only R's quantile of type 7.",
        lambda r: (
            (
                (method := _quantile_method(r))
                and Substitute(f"np.nanquantile({{self}}, {{q}}, axis=0, method={method})")
            )
            or None
        ),
        ("quantile(x, 0.25, type = 2)", "pd.Series(x).quantile(0.25)"),
        "q=0.5",
    ),
    Known(
        "IQR",
        "scipy.iqr",
        "R's IQR takes a type of quantile too.",
        lambda r: keywords(interpolation=_quantile_method(r)),
        ("IQR(x, type = 6)", "stats.iqr(x)"),
    ),
    Known(
        "fivenum boxplot.stats",
        "numpy.quantile numpy.percentile",
        "Tukey's hinges are not the usual quartiles when n is even.",
        keywords(method='"linear" if len({a}) % 2 else "averaged_inverted_cdf"'),
        ("fivenum(x)", "np.percentile(x, [0, 25, 50, 75, 100])"),
        "a",
    ),
    Known(
        "mean",
        "numpy.mean",
        "R's mean can trim, and numpy's cannot.",
        lambda r: Substitute(f"stats.trim_mean({{a}}, {share})") if (share := r.number("trim")) else None,
        ("mean(x, trim = 0.1)", "np.mean(x)"),
        "a",
    ),
    Known(
        "rank",
        ".rank()",
        "R ranks a missing value last, and pandas leaves it missing.",
        lambda r: keywords(na_option='"bottom"') if r.text("na.last", "TRUE") == "TRUE" else None,
        ("rank(gaps)", "pd.Series(gaps).rank()"),
        is_about_gaps=True,
    ),
    Known(
        "order sort arrange",
        "numpy.argsort .argsort() .sort_values()",
        "R's order keeps tied rows in their order, and numpy's and pandas' sorts need not.",
        keywords(kind='"stable"'),
        (
            "iris$Petal.Length[order(iris$Sepal.Width)]",
            'iris.sort_values("Sepal.Width")["Petal.Length"].to_numpy()',
        ),
    ),
    Known(
        "round",
        "numpy.round numpy.around .round()",
        "numpy multiplies by a power of ten before it rounds, so 2.675 goes up. R and Python's round do not.",
        Substitute("np.vectorize(round)({a}, {decimals})"),
        ("round(2.675, 2)", "np.round(2.675, 2)"),
        "a=self, decimals=0",
    ),
    *map(_without_gaps, ["mean", "median", "sum", "min", "max", "std", "var", "quantile", "percentile"]),
    Known(
        "mean sum median min max sd var colMeans rowMeans colSums rowSums cumsum cumprod",
        ".mean() .sum() .median() .min() .max() .std() .var() .cumsum() .cumprod()",
        "pandas skips missing values unasked, and R does not.",
        lambda r: None if r.flag("na.rm", False) else keywords(skipna=False),
        ("cumsum(gaps)", "pd.Series(gaps).cumsum()"),
        is_about_gaps=True,
    ),
    Known(
        "t.test wilcox.test cor.test kruskal.test shapiro.test",
        "scipy.ttest_ind scipy.ttest_1samp scipy.ttest_rel scipy.mannwhitneyu scipy.wilcoxon scipy.spearmanr "
        "scipy.kendalltau scipy.kruskal scipy.shapiro",
        "R's tests drop missing values, and scipy's give NaN.",
        keywords(nan_policy='"omit"'),
        ("t.test(gaps, mu = 1)$p.value", "stats.ttest_1samp(gaps, 1).pvalue"),
        is_about_gaps=True,
    ),
    Known(
        "cor cov",
        ".corr() .cov()",
        "pandas drops missing values pair by pair, and R's complete.obs drops whole rows.",
        lambda r: (
            Substitute("{self}.dropna().{name}({args})") if r.text("use").startswith(("c", "na")) else None
        ),
        (
            'cor(data.frame(x, y, gaps), use = "complete.obs")',
            'pd.DataFrame({"x": x, "y": y, "gaps": gaps}).corr()',
        ),
    ),
    Known(
        "cov var",
        "numpy.cov",
        "R takes columns as the variables, and numpy's cov takes rows.",
        keywords(rowvar=False),
        ("cov(m)", "np.cov(m)"),
    ),
    Known(
        "cor",
        "numpy.corrcoef",
        "R takes columns as the variables, and numpy's corrcoef takes rows.",
        keywords(rowvar=False),
        ("cor(m)", "np.corrcoef(m)"),
    ),
]
