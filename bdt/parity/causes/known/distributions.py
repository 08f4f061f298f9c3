"""These are the known differences in densities, probabilities and quantiles.

After its shapes, each of scipy's functions takes a location and a scale.
"""

from bdt.parity.causes._entry import Known, Substitute, keywords


def _in_r(name: str) -> str:
    return " ".join(f"{prefix}{name}" for prefix in "dpq")


def _in_scipy(name: str) -> str:
    methods = ("pdf", "pmf", "cdf", "sf", "ppf", "isf", "logpdf", "logpmf", "logcdf", "logsf")
    return " ".join(f"scipy.{name}.{method}" for method in methods)


DISTRIBUTIONS = [
    Known(
        _in_r("gamma"),
        _in_scipy("gamma"),
        "R's gamma distribution takes a rate. scipy's takes a location, and then a scale, which is 1 / rate.",
        [
            Substitute("{function}({x}, {a}, scale=1 / {loc})"),
            Substitute("{function}({x}, {a}, scale=1 / {scale})"),
        ],
        ("dgamma(x, 3, 2)", "stats.gamma.pdf(x, 3, 2)"),
        "x, a, loc, scale",
    ),
    Known(
        _in_r("exp"),
        _in_scipy("expon"),
        "R's exponential takes a rate. scipy's takes a location, and then a scale, which is 1 / rate.",
        [Substitute("{function}({x}, scale=1 / {loc})"), Substitute("{function}({x}, scale=1 / {scale})")],
        ("pexp(x, 0.4)", "stats.expon.cdf(x, 0.4)"),
        "x, loc, scale",
    ),
    Known(
        _in_r("unif"),
        _in_scipy("uniform"),
        "R's uniform distribution takes its two ends, and scipy's its lower end and its width.",
        Substitute("{function}({x}, {loc}, {scale} - {loc})"),
        ("punif(x, 2, 7)", "stats.uniform.cdf(x, 2, 7)"),
        "x, loc, scale",
    ),
    Known(
        _in_r("weibull"),
        _in_scipy("weibull_min"),
        "After the shape, R's Weibull distribution takes a scale, and scipy's a location.",
        Substitute("{function}({x}, {c}, scale={loc})"),
        ("pweibull(x, 1.5, 4)", "stats.weibull_min.cdf(x, 1.5, 4)"),
        "x, c, loc",
    ),
    Known(
        _in_r("lnorm"),
        _in_scipy("lognorm"),
        "R's lognormal takes meanlog and sdlog. scipy's takes sdlog, and a scale, which is exp(meanlog).",
        [
            Substitute("{function}({x}, {loc}, scale=np.exp({s}))"),
            Substitute("{function}({x}, {s}, scale=np.exp({scale}))"),
        ],
        ("plnorm(x, 1.2, 0.5)", "stats.lognorm.cdf(x, 1.2, 0.5)"),
        "x, s, loc, scale",
    ),
    Known(
        _in_r("geom"),
        _in_scipy("geom"),
        "R's geometric distribution counts the failures, and scipy's counts the success too.",
        keywords(loc=-1),
        ("dgeom(tied, 0.3)", "stats.geom.pmf(tied, 0.3)"),
        "k, p, loc=0",
    ),
    Known(
        _in_r("hyper"),
        _in_scipy("hypergeom"),
        "R's hypergeometric takes the white balls and the black. scipy's takes all the balls and the white.",
        Substitute("{function}({k}, {M} + {n}, {M}, {N})"),
        ("phyper(tied, 30, 12, 9)", "stats.hypergeom.cdf(tied, 30, 12, 9)"),
        "k, M, n, N",
    ),
]
