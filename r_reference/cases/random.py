"""Check set.seed, R's distributions, sample, mvrnorm and rmvnorm."""

import math
from typing import Any, Literal

import numpy as np

import bdt
from bdt.parity.judge import Standard
from r_reference.case import BIT_FOR_BIT, DIGITS_12, Case, both_refuse, up_to_signs
from r_reference.cases.parts import r_arguments

SIGMA = np.array([[0.25, 0.075], [0.075, 0.25]])
SIGMA_4 = np.array([[4, 1, 0.5, -1], [1, 3, 0.2, 0.4], [0.5, 0.2, 2, 0.3], [-1, 0.4, 0.3, 1]])
_LAST_BITS = Standard(
    digits=14,
    exact=("next_uniform", "leading_bytes"),
    reason="These draws pass through exp or log, whose last bit depends on the C library.",
)
# A normal's tails take a logarithm, and the others are made from normals or from powers.
_USE_THE_C_LIBRARY = ("rnorm", "rlnorm", "rbeta", "rgamma", "rchisq", "rt")
_BLOCK = 1_000
_BYTES_IN_R = 'bytes <- matrix(as.double(writeBin(x, raw(), endian = "little")), ncol = 8, byrow = TRUE)'
_DRAWS_ARE_SIGNED = Standard(signed=("draws",))
TIED_WEIGHTS = np.array([2.0, 1, 2, 0, 3, 1, 1, 2, 3, 2, 1])


def passed_on(inputs: dict[str, Any]) -> str:
    """Spell arguments under R's names, so that `na_rm` is na.rm and `lambda_` is lambda."""
    return ", ".join(f"{name.rstrip('_').replace('_', '.')} = {name}" for name in inputs)


def _standard_of(function: str) -> Standard:
    return _LAST_BITS if function in _USE_THE_C_LIBRARY else BIT_FOR_BIT


def draw_case(
    name: str,
    function: str,
    seed: float,
    inputs: dict[str, Any],
    kind: Literal["Rejection", "Rounding"] = "Rejection",
    agree: Standard = BIT_FOR_BIT,
) -> Case:
    """Check one call of a generator, and then a uniform, to show that the stream is where R leaves it."""

    def python(**arguments: Any) -> dict[str, Any]:
        rng = bdt.RRandom(seed, sample_kind=kind)
        return {"draws": getattr(rng, function)(**arguments), "next_uniform": rng.runif(1)}

    call = f"{function}({passed_on(inputs)})"
    r = f'set.seed({seed}, sample.kind = "{kind}"); list(draws = {call}, next_uniform = runif(1))'
    return Case(name, r, python, inputs, agree)


def _mvrnorm_case(
    name: str, n: int, mu: Any, sigma: Any, agree: Standard = DIGITS_12, **options: Any
) -> Case:
    return Case(
        f"mvrnorm/{name}",
        f"set.seed(1); mvrnorm({n}, mu, sigma{r_arguments(options)})",
        lambda mu, sigma: bdt.mvrnorm(n, mu, sigma, rng=bdt.RRandom(1), **options),
        {"mu": mu, "sigma": sigma},
        agree,
    )


def _centre() -> Any:
    """Return the middle 85% of some normals, which need only arithmetic."""
    normals = bdt.RRandom(2024).rnorm(500)
    return normals[np.abs(normals) < 1.43]


def _far_tail() -> Any:
    normals = bdt.RRandom(3).rnorm(300_000)
    return normals[np.abs(normals) > 3.3]


def rmvnorm_case(name: str, seed: int, agree: Standard = _DRAWS_ARE_SIGNED, **inputs: Any) -> Case:
    def python(**arguments: Any) -> dict[str, Any]:
        rng = bdt.RRandom(seed)
        return {"draws": bdt.rmvnorm(**arguments, rng=rng), "next_uniform": rng.runif(1)}

    call = f"mvtnorm::rmvnorm({passed_on(inputs)})"
    return Case(
        name, f"set.seed({seed}); list(draws = {call}, next_uniform = runif(1))", python, inputs, agree
    )


def _short_run(name: str, parameters: dict[str, Any]) -> Case:
    function = name.partition("/")[0]
    return draw_case(name, function, 11, {"n": 90} | parameters, agree=_standard_of(function))


def _long_run(function: str, **parameters: Any) -> Case:
    """Check a long run, in which one wrong turn in a rare branch would put the stream out of step."""

    def python() -> dict[str, Any]:
        rng = bdt.RRandom(5)
        return {"last": getattr(rng, function)(30_000, **parameters)[-5:], "next_uniform": rng.runif(1)}

    r = (
        f"set.seed(5); list(last = tail({function}(30000{r_arguments(parameters)}), 5), next_uniform = "
        "runif(1))"
    )
    return Case(
        f"{function}/long-run/{'-'.join(map(str, parameters.values()))}",
        r,
        python,
        agree=_standard_of(function),
    )


def in_bulk(name: str, function: str, seed: int, n: int, **parameters: Any) -> Case:
    """Check many draws by sums over their bytes, which a change in any one bit would move."""

    def python(**arguments: Any) -> dict[str, Any]:
        rng = bdt.RRandom(seed)
        draws = getattr(rng, function)(n, **arguments)
        return {"sums": _byte_sums(draws), "last": draws[-5:], "next_uniform": rng.runif(1)}

    r = (
        f"set.seed({seed}); x <- as.double({function}({n}, {passed_on(parameters)})); {_BYTES_IN_R}; "
        "list(sums = colSums(bytes * seq_along(x)), last = tail(x, 5), next_uniform = runif(1))"
    )
    return Case(name, r, python, parameters, BIT_FOR_BIT)


def _in_bulk_to_the_last_bits(name: str, function: str, seed: int, n: int, **parameters: Any) -> Case:
    """Check many draws by sums that only a change above their last bits would move.

    The first four bytes of a double hold its sign, its exponent and six digits, and are summed exactly. The
    mantissas are summed in blocks, so that a tiny draw counts as much as a huge one.
    """

    def python(**arguments: Any) -> dict[str, Any]:
        rng = bdt.RRandom(seed)
        draws = getattr(rng, function)(n, **arguments)
        mantissas = 2 * np.abs(np.frexp(draws)[0])
        return {
            "leading_bytes": _byte_sums(draws)[4:],
            "mantissas": [math.fsum(block) for block in mantissas.reshape(-1, _BLOCK)],
            "last": draws[-5:],
            "next_uniform": rng.runif(1),
        }

    r = (
        f"set.seed({seed}); x <- {function}({n}, {passed_on(parameters)}); {_BYTES_IN_R}; "
        "mantissas <- ifelse(x == 0, 0, abs(x) / 2^floor(log2(abs(x)))); "
        "list(leading_bytes = colSums(bytes * seq_along(x))[5:8], "
        f"mantissas = colSums(matrix(mantissas, {_BLOCK})), last = tail(x, 5), next_uniform = runif(1))"
    )
    return Case(name, r, python, parameters, _LAST_BITS)


def _byte_sums(draws: Any) -> Any:
    """Sum each of the eight bytes of the draws, least first, weighted by each draw's position."""
    in_bytes = draws.astype("<f8").view(np.uint8).reshape(-1, 8)
    return in_bytes.T @ np.arange(1, len(draws) + 1, dtype=np.int64)


def _bulk_run(name: str, parameters: dict[str, Any]) -> Case:
    function = name.partition("/")[0]
    make = _in_bulk_to_the_last_bits if function in _USE_THE_C_LIBRARY else in_bulk
    return make(name.replace("/", "/in-bulk/"), function, 7, 300_000, **parameters)


IN_BULK: dict[str, dict[str, Any]] = {
    "rbinom/small-mean": {"size": 40, "prob": 0.7},
    "rbinom/large-mean": {"size": 1000, "prob": 0.4},
    "rbinom/three-kinds": {"size": [0, 200, 9], "prob": 0.6},
    "rexp/one-rate": {"rate": 0.3},
    "rgamma/one-shape-and-many-scales": {"shape": 1.5, "scale": [0.7, 3, 1.1]},
    "rgamma/three-kinds": {"shape": [0.5, 0, 30]},
    "rpois/small-mean": {"lambda_": 9.99},
    "rpois/least-large-mean": {"lambda_": 10},
    "rpois/large-mean": {"lambda_": 1234.5},
    "rpois/many-small-means": {"lambda_": np.arange(1, 40) / 4},
    "rpois/three-kinds": {"lambda_": [3, 0, 40]},
    "rt/one-degree": {"df": 1},
    "rt/two-degrees": {"df": 2},
}

DISTRIBUTIONS: dict[str, dict[str, Any]] = {
    "rbinom/coin": {"size": 1, "prob": 0.5},
    "rbinom/recycled": {"size": [1, 20, 7], "prob": [0.9, 0.3]},
    "rbinom/large-and-certain": {"size": [1000, 0, 80, 5, 5], "prob": [0.4, 0.5, 0.61, 1, 0]},
    "rexp/recycled": {"rate": [0.3, 7]},
    "rgamma/every-range": {"shape": [0.2, 1, 2.5, 0, 9, 400], "rate": 3},
    "rgamma/scale": {"shape": 2, "scale": [0.7, 3]},
    "rlnorm/recycled": {"meanlog": [2, -1], "sdlog": [0.4, 0, 3]},
    "rbeta/every-range": {"shape1": [0.3, 1, 2, 40, 0.1], "shape2": [0.3, 5, 1, 2]},
    "rchisq/recycled": {"df": [1, 2.5, 30]},
    "rpois/small-mean": {"lambda_": 3},
    "rpois/large-mean": {"lambda_": 40},
    "rpois/small-means": {"lambda_": [0.01, 9.999, 2.5]},
    "rpois/every-range": {"lambda_": [0.5, 0, 10, 9.5, 27.3, 1e4, 1e-300]},
    "rpois/past-32-bits": {"lambda_": [3e9, 1e15]},
    "rt/recycled": {"df": [1, 2.5, 30]},
}

SAMPLES: dict[str, dict[str, Any]] = {
    "permutation": {"x": 70},
    "part": {"x": 20, "size": 6},
    "one-item": {"x": 1, "size": 3, "replace": True},
    "with-replacement": {"x": 10, "size": 50, "replace": True},
    "text": {"x": np.array(["a", "b", "c", "d", "e"]), "size": 4},
    "two-pieces": {"x": 65_540, "size": 30},
    "large-population": {"x": 10**7 + 1, "size": 30},
    "huge-population": {"x": 2**40 + 5, "size": 10},
    "weighted": {"x": 11, "size": 40, "replace": True, "prob": TIED_WEIGHTS},
    "weighted-without-replacement": {"x": 11, "size": 9, "prob": TIED_WEIGHTS},
    "weighted-200-items": {"x": 200, "size": 40, "replace": True, "prob": np.arange(101.0, 301)},
    "weighted-201-items": {"x": 201, "size": 40, "replace": True, "prob": np.arange(101.0, 302)},
}

CASES = [
    *(draw_case(f"runif/seed-{seed}", "runif", seed, {"n": 20}) for seed in (1, 2024, -1, 2**31 - 1, 1.9)),
    draw_case("runif/across-a-refill", "runif", 42, {"n": 700, "min": -3, "max": 7.1}),
    draw_case("runif/empty-intervals", "runif", 42, {"n": 7, "min": [0, 1, 2], "max": 2}),
    draw_case("rnorm/standard", "rnorm", 2024, {"n": 500}, agree=_LAST_BITS),
    Case("rnorm/centre", "set.seed(2024); z <- rnorm(500); z[abs(z) < 1.43]", _centre, agree=BIT_FOR_BIT),
    draw_case("rnorm/recycled", "rnorm", 1, {"n": 9, "mean": [0.1, 10], "sd": [1.7, 0, 3]}, agree=_LAST_BITS),
    Case("rnorm/far-tail", "set.seed(3); z <- rnorm(300000); z[abs(z) > 3.3]", _far_tail, agree=_LAST_BITS),
    *(
        draw_case(f"sample/{name}/{kind.lower()}", "sample", 2024, inputs, kind)
        for name, inputs in SAMPLES.items()
        for kind in ("Rejection", "Rounding")
    ),
    draw_case(
        "sample/too-many", "sample", 1, {"x": 3, "size": 4}, agree=both_refuse("larger than", "replace=True")
    ),
    draw_case(
        "sample/too-few-weights",
        "sample",
        1,
        {"x": 3, "size": 2, "prob": [1, 0, 0]},
        agree=both_refuse("too few positive", "`prob`"),
    ),
    *(_short_run(name, inputs) for name, inputs in DISTRIBUTIONS.items()),
    *(
        _long_run("rbinom", size=size, prob=prob)
        for size, prob in [(50, 0.3), (100, 0.3), (300, 0.5), (100_000, 0.7), (2e9, 0.5)]
    ),
    _long_run("rexp", rate=2),
    *(_long_run("rgamma", shape=shape) for shape in (0.5, 1.2, 5, 20)),
    _long_run("rchisq", df=3),
    *(
        _long_run("rbeta", shape1=a, shape2=b)
        for a, b in [(2, 5), (5, 2), (3, 3), (0.5, 0.5), (0.3, 4), (7, 1)]
    ),
    _long_run("rt", df=4),
    *(_bulk_run(name, parameters) for name, parameters in IN_BULK.items()),
    # The chances fall short of 1 by rounding, and this run has a uniform in the gap.
    in_bulk("rbinom/in-bulk/starting-afresh", "rbinom", 109, 100_000, size=2e9, prob=1e-8),
    in_bulk("rbinom/in-bulk/starting-afresh-by-vector", "rbinom", 109, 100_000, size=[2e9, 2e9], prob=1e-8),
    rmvnorm_case("rmvnorm/four-variables", 1, n=12, mean=[1, 2, 3, 4], sigma=SIGMA_4),
    rmvnorm_case("rmvnorm/defaults", 2, n=1, mean=[5, -5]),
    rmvnorm_case(
        "rmvnorm/asymmetric", 1, both_refuse("symmetric", "not symmetric"), n=2, sigma=[[1, 0.5], [0, 1]]
    ),
    _mvrnorm_case("correlated", 20, [2, -2], SIGMA),
    _mvrnorm_case("identity", 5, [0, 0], np.eye(2)),
    _mvrnorm_case("diagonal", 5, [0, 0], np.diag([4.0, 1])),
    _mvrnorm_case("singular", 5, [0, 1], np.diag([0.0, 2])),
    _mvrnorm_case("one-row", 1, [0, 0], SIGMA),
    _mvrnorm_case("one-variable", 5, 3, 4),
    _mvrnorm_case("empirical", 6, [1, 2], SIGMA, empirical=True),
    _mvrnorm_case("indefinite", 3, [0, 0], [[1, 2], [2, 1]], both_refuse("not positive definite", "`sigma`")),
    Case(
        "mvrnorm/four-variables",
        "set.seed(1); list(along_axes = mvrnorm(12, rep(0, 4), sigma) %*% eigen(sigma)$vectors)",
        lambda sigma: {
            "along_axes": bdt.mvrnorm(12, [0] * 4, sigma, rng=bdt.RRandom(1)) @ np.linalg.svd(sigma).U
        },
        {"sigma": SIGMA_4},
        up_to_signs("along_axes"),
    ),
    Case(
        # Mirroring along one eigenvector gives the sample of an R whose BLAS chose the other sign.
        "mvrnorm/first-row-of-another-blas",
        "set.seed(1); x <- mvrnorm(2, c(0, 0), sigma); v <- eigen(sigma)$vectors[, 2]; x - 2 * x %*% v %*% "
        "t(v)",
        lambda sigma: bdt.mvrnorm(2, [0, 0], sigma, rng=bdt.RRandom(1), first_row=[-0.4997139, -0.005349327]),
        {"sigma": SIGMA},
    ),
]
