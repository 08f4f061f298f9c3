"""Random problems for R's building blocks."""

from dataclasses import replace
from typing import Any

import numpy as np

import bdt
from differential import truth
from differential.problem import Problem, Rng, awkward_units, pick, says, some_of, sometimes
from r_reference.bridge import live_r
from r_reference.case import Case
from r_reference.cases.density import ash2_case, bin2_case, kde2d_case
from r_reference.cases.random import draw_case


def _seed(rng: Rng) -> int:
    return int(rng.integers(-(2**31) + 1, 2**31))


def _parameters(rng: Rng) -> Any:
    return awkward_units(rng, rng.normal(size=(pick(rng, 1, 1, 2, 5), 1)))[:, 0]


def runif(rng: Rng) -> Problem:
    low = _parameters(rng)
    limits = {"min": low, "max": low + np.abs(np.resize(_parameters(rng), len(low)))}
    return Problem(draw_case("runif", "runif", _seed(rng), {"n": rng.integers(1, 1500)} | limits))


def rnorm(rng: Rng) -> Problem:
    options = some_of(rng, 0.6, mean=_parameters(rng), sd=np.abs(_parameters(rng)))
    return Problem(draw_case("rnorm", "rnorm", _seed(rng), {"n": rng.integers(1, 20_000)} | options))


def sample(rng: Rng) -> Problem:
    near_a_threshold = pick(rng, 2 ** int(rng.integers(2, 34)), 200, 10**7) + int(rng.integers(-2, 3))
    population = pick(rng, int(rng.integers(1, 30)), int(rng.integers(1, 900)), near_a_threshold)
    size = pick(rng, 1, min(population + 1, 500), *rng.integers(1, min(population, 400) + 1, 6).tolist())
    inputs: dict[str, Any] = {"x": population, "size": size, "replace": sometimes(rng, 0.5)}
    if population < 1000 and sometimes(rng, 0.6):
        inputs["prob"] = pick(
            rng,
            rng.random(population),
            rng.integers(0, 4, population),
            np.ones(population),
            rng.random(population) ** 8,
        )
    return Problem(
        draw_case("sample", "sample", _seed(rng), inputs, pick(rng, "Rejection", "Rejection", "Rounding"))
    )


def mvrnorm(rng: Rng) -> Problem:
    """Signs are not portable, so R's first row is passed on, as a user would pass it."""
    variables, seed, empirical = int(rng.integers(1, 9)), _seed(rng), sometimes(rng, 0.3)
    root = rng.normal(size=(variables + pick(rng, 0, 1, 5, 20), variables))
    scale, rows = 10.0 ** rng.uniform(-6, 9), int(rng.integers(1, 40))
    sigma = (root.T @ root - 3 * sometimes(rng, 0.1) * np.eye(variables)) * scale**2
    inputs = {"n": rows, "mu": rng.normal(size=variables) * scale, "sigma": sigma, "empirical": empirical}
    call = f"set.seed({seed}); x <- mvrnorm(n, mu, sigma, empirical = empirical); "

    def python(**arguments: Any) -> Any:
        printed = live_r().evaluate(call + "signif(rbind(x)[1, ], 7)", inputs)
        first_row = printed if isinstance(printed, np.ndarray) and np.isfinite(printed).all() else None
        return bdt.mvrnorm(**arguments, rng=bdt.RRandom(seed), first_row=first_row)

    def known(ours: Any, theirs: Any) -> str | None:
        return "empirical with too few rows" if says(ours, "empirical=True") and rows == variables else None

    return Problem(Case("mvrnorm", call + "x", python, inputs), known_difference=known)


def bandwidth_nrd(rng: Rng) -> Problem:
    x = awkward_units(rng, rng.standard_t(pick(rng, 1, 30), size=(rng.integers(2, 60), 1)))[:, 0]
    return Problem(
        Case("bandwidth", "bandwidth.nrd(x)", bdt.bandwidth_nrd, {"x": x}),
        lambda change: {"value": [truth.bandwidth(change(x))]},
    )


def kde2d(rng: Rng) -> Problem:
    points = awkward_units(rng, rng.normal(size=(rng.integers(2, 50), 2)))
    spread, centre = np.ptp(points, axis=0), points.mean(axis=0)
    limits = (centre[:, None] + spread[:, None] * rng.normal(size=(2, 2)) / 2).ravel()
    options = some_of(rng, 0.5, h=spread * rng.uniform(0.2, 3, 2) * pick(rng, *[1] * 20, 0), lims=limits)
    inputs = {"x": points[:, 0], "y": points[:, 1], "n": rng.integers(1, 12, 2)} | options

    def exactly(change: Any) -> dict[str, Any]:
        density = bdt.kde2d(**inputs)
        return {"z": truth.kde2d(change(points), options.get("h"), [density.x, density.y])}

    return Problem(kde2d_case("kde2d", **inputs), exactly)


def _binning(rng: Rng, fewest_bins: int) -> dict[str, Any]:
    nbin, count = rng.integers(fewest_bins, 25, 2), rng.integers(2, 150)
    if sometimes(rng, 0.5):
        return {"x": awkward_units(rng, rng.normal(size=(count, 2))), "nbin": nbin}
    low, step = rng.integers(-30, 30, 2) / pick(rng, 1, 10, 100), pick(rng, 0.1, 0.25, 1 / 3, 1.0, 0.07)
    on_the_edges = low + step * rng.integers(-1, nbin + 2, size=(count, 2))
    return {"x": on_the_edges, "ab": np.column_stack([low, low + step * nbin]), "nbin": nbin}


def _binning_difference(ours: Any, theirs: Any) -> str | None:
    if says(ours, "is constant"):
        return "constant column in bin2"
    return "limits that single precision cannot tell apart" if says(ours, "too narrow") else None


def bin2(rng: Rng) -> Problem:
    return Problem(bin2_case("bin2", **_binning(rng, 1)), known_difference=_binning_difference)


def ash2(rng: Rng) -> Problem:
    """R writes outside its arrays when there are fewer bins than `m`, so that is never asked of it."""
    widths = rng.integers(1, 9, 2)
    options = {"m": widths} | some_of(rng, 0.5, kopt=rng.integers(0, 7, 2))
    case = ash2_case("ash2", _binning(rng, max(2, int(widths.max()))), **options)
    return Problem(case, known_difference=_binning_difference)


def ginv(rng: Rng) -> Problem:
    rows, columns, rank = rng.integers(1, 8, 3)
    x = (
        rng.normal(size=(rows, rank))
        * 10.0 ** rng.uniform(-pick(rng, 0, 0, 4, 12), 0, rank)
        @ rng.normal(size=(rank, columns))
    )
    inputs = {"x": awkward_units(rng, x), "tol": pick(rng, 2**-26, 2**-26, 1e-3)}
    return Problem(
        Case("ginv", "ginv(x, tol)", bdt.ginv, inputs),
        lambda change: {"value": truth.ginv(change(inputs["x"]), inputs["tol"])},
    )


def cov(rng: Rng) -> Problem:
    x, method = (
        awkward_units(rng, rng.normal(size=(rng.integers(2, 40), rng.integers(1, 6)))),
        pick(rng, "pearson", "spearman"),
    )
    problem = Problem(Case("cov", "cov(x, method = method)", bdt.cov, {"x": x, "method": method}))
    return (
        replace(problem, truth=lambda change: {"value": truth.cov(change(x))})
        if method == "pearson"
        else problem
    )
