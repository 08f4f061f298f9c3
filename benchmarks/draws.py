"""Time a million random numbers of each kind, and `density`, beside R."""

from collections.abc import Iterator
from functools import partial
from typing import Any, Literal

import bdt
from benchmarks.measure import ROWS, Result, fastest, in_r, share_with_r

# One row for each algorithm. `small` and `mixed` hold a different mean for every draw.
_CALLS: list[tuple[Any, ...]] = [
    ("runif",),
    ("rnorm",),
    ("rexp",),
    ("rgamma", 0.5),
    ("rgamma", 2.5),
    ("rchisq", 3),
    ("rt", 1),
    ("rt", 5),
    ("rbinom", 10, 0.3),
    ("rbinom", 100, 0.4),
    ("rpois", 3),
    ("rpois", 40),
    ("rpois", "small"),
    ("rpois", "mixed"),
]
_RULES: tuple[Literal["nrd0", "SJ"], ...] = ("nrd0", "SJ")


def samplers() -> Iterator[Result]:
    means = {"small": bdt.RRandom(2).runif(ROWS, 0, 10), "mixed": bdt.RRandom(2).runif(ROWS, 0, 40)}
    share_with_r(**means)
    for name, *arguments in _CALLS:
        call = f"{name}({', '.join(['1e6', *map(str, arguments)])})"
        ours = partial(_draw, name, *(means.get(argument, argument) for argument in arguments))
        yield Result(f"`{call}`", fastest(ours), [in_r(f"{{set.seed(1); {call}}}", "result", ours())])


def densities() -> Iterator[Result]:
    for count in (150, ROWS):
        x = bdt.RRandom(1).rnorm(count)
        share_with_r(x=x)
        for rule in _RULES:
            ours = partial(bdt.density, x, rule)
            peer = in_r(f'density(x, "{rule}")', "result$y", ours().y)
            yield Result(f'`density(x, "{rule}")`, {count:,} values', fastest(ours), [peer])


def _draw(name: str, *arguments: Any) -> Any:
    return getattr(bdt.RRandom(1), name)(ROWS, *arguments)
