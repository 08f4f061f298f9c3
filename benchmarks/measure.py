"""Data, clocks and one row of results."""

import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from r_reference.bridge import live_r
from r_reference.compare import digits_agreeing

ROWS = 1_000_000
REPEATS = 20
_PATIENCE = 6.0  # seconds, after which a slow peer is not run again


@dataclass(frozen=True)
class Peer:
    name: str
    seconds: float
    digits: float  # how well its answer agrees with ours
    goal: float | None = None


@dataclass(frozen=True)
class Result:
    job: str
    seconds: float
    peers: list[Peer]


def gaussian_classes(rows: int, features: int, classes: int) -> tuple[Any, Any]:
    """Overlapping classes of correlated features, in random order."""
    rng = np.random.default_rng(1)
    labels = rng.integers(classes, size=rows)
    mixing = np.eye(features) + 0.4 * rng.normal(size=(features, features)) / np.sqrt(features)
    x = rng.normal(size=(rows, features)) @ mixing
    x += (2 * rng.normal(size=(classes, features)) / np.sqrt(features))[labels]
    return x, labels


def fastest(run: Callable[[], Any], repeats: int = REPEATS) -> float:
    """The least of several times, since other work on the machine only ever adds to them."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < _PATIENCE:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times)


def share_with_r(**variables: Any) -> None:
    """Copy data into R once, so that no timing includes the transfer."""
    live_r().require("list2env(as.list(environment()), globalenv()); TRUE", variables)


def in_r(job: str, answer: str, ours: Any, goal: float | None = None, repeats: int = REPEATS) -> Peer:
    """Time `job`, which leaves its value in R's `result`, and compare `answer` with ours."""
    r = live_r()
    r.require("gc(); TRUE")
    timed = f"""times <- c()
        while (length(times) < {repeats} && sum(times) < {_PATIENCE}) {{
          start <- Sys.time(); result <<- {job}
          times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
        }}
        min(times)"""
    seconds = float(r.require(timed)[0])
    return Peer("R", seconds, digits_agreeing(np.asarray(ours), r.require(answer)), goal)


def peak_megabytes(run: Callable[[], Any]) -> float:
    """The most memory that Python and numpy hold at once, beyond what they held before."""
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6
