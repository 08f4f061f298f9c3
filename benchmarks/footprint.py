"""Measure memory, growth with size, and whole commands. Each measure is a name and its result."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import bdt
from bdt.files import write_csv
from benchmarks.measure import ROWS, fastest, gaussian_classes, peak_megabytes

_BDT = str(Path(sys.executable).with_name("bdt"))
# A child's peak memory starts from its parent's, so a small process has to stand between.
_METER = """import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""
# Rows, features and classes.
_ANALYSED = [(333, 6, 3), (300, 2_000, 4), (4_000, 20, 100), (20_000, 20, 500), (ROWS, 20, 5)]


def library() -> Iterator[tuple[str, str]]:
    x, labels = gaussian_classes(ROWS, 20, 5)
    fits: dict[str, Callable[[], object]] = {
        "lda": partial(bdt.lda, x, labels),
        "qda": partial(bdt.qda, x, labels),
        "lda with a formula": partial(bdt.lda, "g ~ .", data=gaussian_frame(ROWS, 20, 5)),
        "kde2d": partial(bdt.kde2d, x[:, 0], x[:, 1], n=100),
        "sda, 100 × 20,000": partial(bdt.sda, *gaussian_classes(100, 20_000, 4)),
    }
    for title, fit in fits.items():
        fit()
        yield f"extra memory of {title}", f"{peak_megabytes(fit):.0f} MB"
    rule = bdt.qda(*gaussian_classes(2_000, 20, 10)).rule
    yield "`bayes_error` of 10 classes in 20 dimensions", f"{fastest(rule.bayes_error, 3):.1f} s"
    tenfold = gaussian_classes(10 * ROWS, 20, 5)
    for function in (bdt.lda, bdt.qda):
        growth = fastest(partial(function, *tenfold)) / fastest(partial(function, x, labels))
        yield f"{function.__name__} fit at ten times the rows", f"{growth:.1f} × the time"


def commands() -> Iterator[tuple[str, str]]:
    with TemporaryDirectory() as folder:
        ours, theirs = (
            fastest(partial(subprocess.run, [sys.executable, "-c", code], check=True))
            for code in ("from bdt import lda", "import numpy, pandas, scipy.linalg, scipy.special")
        )
        yield "`from bdt import lda`", f"{ours:.2f} s, {ours / theirs:.2f} × numpy, pandas and scipy alone"
        yield "`bdt --help`", f"{min(metered(folder, '--help')[0] for _ in range(5)):.2f} s"
        yield "`bdt reproduce`", cost_of(folder, "reproduce")
        for shape in _ANALYSED:
            save_csv(gaussian_frame(*shape), Path(folder, "rows.csv"))
            cost = cost_of(folder, f"analyze rows.csv --class g --out {shape[2]}")
            yield "`bdt analyze`, {:,} × {:,} in {} classes".format(*shape), cost
        yield (
            "`bdt predict`, the last of those files",
            cost_of(folder, "predict 5/model.json rows.csv --out p.csv"),
        )
        save_csv(gaussian_frame(300_000, 20, 500), Path(folder, "rows.csv"))
        yield (
            "`bdt predict`, 300,000 rows in 500 classes",
            cost_of(folder, "predict 500/model.json rows.csv --out p.csv"),
        )


def gaussian_frame(rows: int, features: int, classes: int) -> pd.DataFrame:
    x, labels = gaussian_classes(rows, features, classes)
    return pd.concat([pd.DataFrame(x).add_prefix("x"), pd.Series(labels, name="g")], axis=1)


def save_csv(frame: pd.DataFrame, path: Path) -> None:
    with path.open("wb") as stream:
        write_csv(frame, stream)


def cost_of(folder: str, arguments: str) -> str:
    return as_text(*metered(folder, arguments))


def as_text(seconds: float, megabytes: float) -> str:
    return f"{seconds:.1f} s, {megabytes:,.0f} MB"


def metered(folder: str, arguments: str) -> tuple[float, float]:
    """Return the seconds and the peak megabytes of one command."""
    output = subprocess.check_output([sys.executable, "-c", _METER, _BDT, *arguments.split()], cwd=folder)
    seconds, peak = map(float, output.split())
    return seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6
