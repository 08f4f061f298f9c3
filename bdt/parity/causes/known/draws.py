"""These edits turn each of numpy's draws, which never give R's numbers, into one of `bdt.RRandom`'s.

In these templates, {rng} is the generator, and {population} is `a`, as a range if it is a count.
"""

from bdt.parity.causes._entry import Known, Substitute

_WHY = "numpy's generator is not R's, even with the same seed. bdt.RRandom is."


def _draw(r: str, python: str, signature: str, template: str, case: tuple[str, str]) -> Known:
    functions = " ".join(f"numpy.random.{name} Generator.{name}()" for name in python.split())
    seeded = f"{{set.seed(1); {case[0]}}}", f"np.random.default_rng(1).{case[1]}"
    return Known(r, functions, _WHY, Substitute(template), seeded, signature, is_draw=True)


_SPLIT = (
    "[each.take(rows, axis=0) for kept in [%s] for each in [{positional}] "
    "for rows in (kept, np.delete(np.arange(len(each)), kept))]"
)
_SAMPLED = "bdt.RRandom({random_state}).sample(range(len({a})), %s(%s * len({a})))"
_STRATIFIED = "bdt.create_data_partition({stratify}, %s, rng=bdt.RRandom({random_state}))"
_SHARES = ("{train_size}", "(1 - {test_size})")
_ROWS = "bdt.RRandom({random_state}).sample(range(len({self})), %s, replace={replace})"


DRAWS = [
    Known(
        "set.seed",
        "numpy.random.default_rng numpy.random.RandomState",
        _WHY,
        Substitute("bdt.RRandom({seed})"),
        ("{set.seed(7); runif(2)}", "np.random.RandomState(7).rand(2)"),
        "seed",
        is_draw=True,
    ),
    Known(
        "set.seed",
        "numpy.random.seed",
        _WHY,
        Substitute("{rng} = bdt.RRandom({seed})"),
        ("{set.seed(7); rnorm(2)}", "np.random.seed(7); np.random.randn(2)"),
        "seed",
        is_draw=True,
    ),
    Known(
        "set.seed",
        "bdt.RRandom",
        "The two sides start from different seeds.",
        lambda r: None if (seed := r.number("seed")) is None else Substitute(f"{{function}}({seed}{{rest}})"),
        ("{set.seed(1); rnorm(2)}", "bdt.RRandom(2).rnorm(2)"),
        "seed",
    ),
    _draw(
        "rnorm",
        "normal",
        "loc=0, scale=1, size=None",
        "{rng}.rnorm({size}, {loc}, {scale})",
        ("rnorm(3, 5, 2)", "normal(5, 2, 3)"),
    ),
    _draw(
        "rnorm",
        "standard_normal randn",
        "size=None",
        "{rng}.rnorm({size})",
        ("matrix(rnorm(6), 3)", "standard_normal((3, 2))"),
    ),
    _draw(
        "runif",
        "uniform",
        "low=0, high=1, size=None",
        "{rng}.runif({size}, {low}, {high})",
        ("runif(3, 1, 2)", "uniform(1, 2, 3)"),
    ),
    _draw(
        "rlnorm",
        "lognormal",
        "mean=0, sigma=1, size=None",
        "{rng}.rlnorm({size}, {mean}, {sigma})",
        ("rlnorm(3, 2, 0.4)", "lognormal(2, 0.4, 3)"),
    ),
    _draw(
        "rbeta",
        "beta",
        "a, b, size=None",
        "{rng}.rbeta({size}, {a}, {b})",
        ("rbeta(3, 2, 5)", "beta(2, 5, 3)"),
    ),
    _draw(
        "rpois",
        "poisson",
        "lam=1, size=None",
        "{rng}.rpois({size}, {lam})",
        ("rpois(9, 20)", "poisson(20, 9)"),
    ),
    _draw("runif", "random rand random_sample", "size=None", "{rng}.runif({size})", ("runif(1)", "random()")),
    _draw(
        "rbinom",
        "binomial",
        "n, p, size=None",
        "{rng}.rbinom({size}, {n}, {p})",
        ("rbinom(9, 20, 0.3)", "binomial(20, 0.3, 9)"),
    ),
    _draw(
        "rexp",
        "exponential",
        "scale=1, size=None",
        "{rng}.rexp({size}, 1 / {scale})",
        ("rexp(3, 0.5)", "exponential(2, 3)"),
    ),
    _draw(
        "rgamma",
        "gamma",
        "shape, scale=1, size=None",
        "{rng}.rgamma({size}, {shape}, scale={scale})",
        ("rgamma(3, 2, scale = 4)", "gamma(2, 4, 3)"),
    ),
    _draw(
        "rchisq",
        "chisquare",
        "df, size=None",
        "{rng}.rchisq({size}, {df})",
        ("rchisq(3, 4)", "chisquare(4, 3)"),
    ),
    _draw("rt", "standard_t", "df, size=None", "{rng}.rt({size}, {df})", ("rt(3, 4)", "standard_t(4, 3)")),
    _draw(
        "sample sample.int",
        "choice",
        "a, size=None, replace=True, p=None",
        "{rng}.sample({population}, {size}, replace={replace}, prob={p})",
        ("sample(x, 5, replace = TRUE)", "choice(x, 5)"),
    ),
    _draw(
        "sample sample.int",
        "permutation",
        "a",
        "{rng}.sample({population})",
        ("x[sample(12)]", "permutation(x)"),
    ),
    _draw(
        "sample sample.int",
        "integers randint",
        "low, high=None, size=None",
        "{rng}.sample(range({low}, {high}), {size}, replace=True)",
        ("sample(1:6, 9, replace = TRUE)", "integers(1, 7, 9)"),
    ),
    _draw(
        "mvrnorm",
        "multivariate_normal",
        "mean, cov, size",
        "bdt.mvrnorm({size}, {mean}, {cov}, rng={rng})",
        (
            "MASS::mvrnorm(3, c(0, 1), counts + t(counts))",
            "multivariate_normal([0, 1], counts + counts.T, 3)",
        ),
    ),
    Known(
        "sample sample.int",
        ".sample()",
        "pandas samples rows with numpy's generator, which is not R's.",
        [Substitute("{self}.iloc[" + _ROWS % size + "]") for size in ("{n}", "int({frac} * len({self}))")],
        ("{set.seed(3); x[sample(12, 4)]}", "pd.Series(x).sample(4, random_state=3).to_numpy()"),
        "n, frac, replace=False, *, random_state",
    ),
    Known(
        "sample sample.int",
        "sklearn.train_test_split",
        "train_test_split draws with numpy's generator, and shuffles the rows that it leaves out.",
        [Substitute(_SPLIT % (_SAMPLED % (whole, share))) for whole in ("int", "round") for share in _SHARES],
        ("{set.seed(3); x[-sample(12, 9)]}", "train_test_split(x, train_size=0.75, random_state=3)[1]"),
        "a, *, train_size, test_size, random_state",
    ),
    Known(
        "createDataPartition",
        "sklearn.train_test_split",
        "caret draws class by class with R's generator, and keeps the rows in their order.",
        [Substitute(_SPLIT % (_STRATIFIED % share)) for share in _SHARES],
        (
            "{set.seed(3); x[caret::createDataPartition(d$g, p = 0.5)[[1]]]}",
            'train_test_split(x, test_size=0.5, stratify=d["g"], random_state=3)[0]',
        ),
        "*, train_size, test_size, stratify, random_state",
    ),
]
