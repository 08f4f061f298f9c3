"""Make the data, time a job, and hold one row of results."""

import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from r_reference.bridge import live_r

ROWS = 1_000_000
REPEATS = 20
_PATIENCE = 6.0  # seconds, after which a slow peer is not run again


@dataclass(frozen=True)
class Peer:
    name: str
    seconds: float
    digits: float  # how well its answer agrees with ours


@dataclass(frozen=True)
class Result:
    job: str
    seconds: float
    peers: list[Peer]


def gaussian_classes(rows: int, features: int, classes: int) -> tuple[Any, Any]:
    """Make overlapping classes in random order.

    The features are correlated, unless they outnumber the rows.
    """
    rng = np.random.default_rng(1)
    labels = rng.integers(classes, size=rows)
    x = rng.normal(size=(rows, features))
    if features <= rows:
        x += x @ (0.4 * rng.normal(size=(features, features)) / np.sqrt(features))
    x += (2 * rng.normal(size=(classes, features)) / np.sqrt(features))[labels]
    return x, labels


def digits_agreeing(ours: Any, theirs: Any) -> float:
    """Count the digits that agree, beside the largest value.

    This shows that both sides did the same job. The parity cases hold each value to its own size.
    """
    ours, theirs = np.asarray(ours, dtype=float), np.asarray(theirs, dtype=float)
    error = np.abs(ours.reshape(theirs.shape) - theirs).max() / np.abs(theirs).max()
    return float(-np.log10(np.maximum(error, 1e-16)))


def fastest(run: Callable[[], Any], repeats: int = REPEATS) -> float:
    """Return the least of several times, since other work on the machine only ever adds to them."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < _PATIENCE:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times)


def share_with_r(**variables: Any) -> None:
    """Copy data into R once, so that no timing includes the transfer. Labels `g` become a factor."""
    as_factor = "g <- factor(as.integer(g)); " if "g" in variables else ""
    live_r().require(f"{as_factor}list2env(as.list(environment()), globalenv()); TRUE", variables)


def in_r(job: str, answer: str, ours: Any) -> Peer:
    """Time `job`, which leaves its value in R's `result`, and compare `answer` with ours."""
    r = live_r()
    r.require("gc(); TRUE")
    timed = f"""times <- c()
        while (length(times) < {REPEATS} && sum(times) < {_PATIENCE}) {{
          start <- Sys.time(); result <<- {job}
          times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
        }}
        min(times)"""
    return Peer("R", float(r.require(timed)[0]), digits_agreeing(ours, r.require(answer)))


def peak_megabytes(run: Callable[[], Any]) -> float:
    """Return the most memory that Python and numpy hold at once, beyond what they held before."""
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6
