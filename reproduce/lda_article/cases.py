"""Check every step of the article against R, and its two printed rules against its own digits."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from bdt.parity.judge import Check, Refusal, check_values
from bdt.parity.values import Array, leaves, plain
from bdt.r import pretty
from r_reference.bridge import LiveR
from r_reference.case import DIGITS_12, Case
from r_reference.store import FixtureError, StoredR
from reproduce.lda_article import r_canvas, r_choices
from reproduce.lda_article.figure_cases import figure_cases
from reproduce.lda_article.workflow import DEFAULT_SEED, PAIRS, Simulation, iris_pair, simulate

PRINT = "the article's print"
PRINTED_SIMULATION_RULE = (0.774616834455073, -0.677099267216323, -0.392884575532226)
PRINTED_IRIS_RULE = (-0.0241617812271933, 0.00198176338720263, 0.00324935477989965)


def cases(seed: int) -> list[Case]:
    """Return the article's cases for a seed. Fixtures exist for the default seed only."""

    def step(name: str, r: str, part: Callable[[Simulation], Any]) -> Case:
        return Case(
            f"lda-article/simulation/{name}",
            f"run <- simulate_sets(seed); {r}",
            lambda seed: part(simulate(seed)),
            {"seed": seed},
            recorded=seed == DEFAULT_SEED,
        )

    return [
        step("set-1", "run$sets[[1]]", lambda run: run.sets[0]),
        step("set-2", "run$sets[[2]]", lambda run: run.sets[1]),
        step("kde2d-1", "run$kde[[1]]", lambda run: run.kde[0]),
        step("kde2d-2", "run$kde[[2]]", lambda run: run.kde[1]),
        step("bins", "run$bins", lambda run: run.bins),
        step("ash", "run$ash", lambda run: run.ash),
        step("ash-mass", "with(run$ash, sum(z) * diff(x)[1] * diff(y)[1])", lambda run: run.ash_mass),
        step("ash-drawing", "drawing_choices(run$ash, run$both)", _drawing_choices),
        step(
            "kde2d-levels",
            "unlist(lapply(run$kde, function(density) pretty(range(density$z), 10)))",
            lambda run: [level for density in run.kde for level in pretty(density.z, 10)],
        ),
        step(
            "kde2d-ticks",
            "pdf(NULL); ticks <- lapply(run$kde, function(d) { contour(d); c(axTicks(1), axTicks(2)) }); "
            "dev.off(); unlist(ticks)",
            lambda run: [
                tick
                for density in run.kde
                for axis in (density.x, density.y)
                for tick in r_choices.ticks(r_choices.padded(axis))
            ],
        ),
        step(
            "rules",
            "lapply(SIMULATION_RULES, describe, run$both, rep(c(TRUE, FALSE), each = 1000))",
            lambda run: run.rules,
        ),
        *map(_pair_case, PAIRS),
        *figure_cases(seed),
    ]


def pairs_in_r(r: StoredR | LiveR) -> dict[tuple[str, str], dict[str, Any]]:
    """Return R's numbers for each iris pair, by paths such as "corrected$line", but for any stale answer."""
    found = {}
    for pair in PAIRS:
        with suppress(FixtureError):
            if not isinstance(answer := r.answer(_pair_case(pair)), Refusal):
                found[pair] = {path: part.values for path, part in leaves(answer) if isinstance(part, Array)}
    return found


def _pair_case(pair: tuple[str, str]) -> Case:
    return Case(f"lda-article/iris/{'-'.join(pair)}", "iris_pair(pair)", iris_pair, {"pair": pair})


def printed_checks() -> list[Check]:
    """Check the printed rules as numbers, since the last of their 15 digits depends on the BLAS."""
    rules = {
        "simulation": (simulate(DEFAULT_SEED).rules["as printed"], PRINTED_SIMULATION_RULE),
        "iris": (iris_pair(PAIRS[0]).as_written, PRINTED_IRIS_RULE),
    }
    return [
        check_values(
            f"lda-article/printed-rule/{name}", PRINT, plain(rule.coefficients), plain(printed), DIGITS_12
        )
        for name, (rule, printed) in rules.items()
    ]


def _drawing_choices(run: Simulation) -> dict[str, Any]:
    filled = pretty(run.ash.z, 20)
    xlim, ylim = (r_choices.padded(values) for values in run.points.T)
    return {
        "contour_levels": pretty(run.ash.z, 10),
        "contour_colours": r_canvas.CONTOUR_COLOURS,
        "filled_levels": filled,
        "filled_colours": r_choices.yellow_to_red(len(filled) - 1),
        "limits": [*xlim, *ylim],
        "x_ticks": r_choices.ticks(xlim),
        "y_ticks": r_choices.ticks(ylim),
        "view": r_choices.view(r_canvas.box_of(run.ash), r_canvas.THETA, r_canvas.PHI),
    }
