"""Memory, growth with size, and whole commands."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

import pandas as pd

import bdt
from benchmarks.measure import ROWS, fastest, gaussian_classes, peak_megabytes
from reproduce.own_data.export import write_csv

Measure: TypeAlias = tuple[str, str, str, bool]  # its name, result and goal, and whether that is met

_BDT = str(Path(sys.executable).with_name("bdt"))
# A child's peak memory starts from its parent's, so a small process has to stand between.
_METER = """import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def library() -> Iterator[Measure]:
    x, labels = gaussian_classes(ROWS, 20, 5)
    frame = pd.DataFrame(x).add_prefix("x").assign(g=labels)
    fits: dict[str, Callable[[], object]] = {
        "lda, array": partial(bdt.lda, x, labels),
        "qda, array": partial(bdt.qda, x, labels),
        "lda, formula": partial(bdt.lda, "g ~ .", data=frame),
    }
    for title, fit in fits.items():
        fit()
        share = peak_megabytes(fit) * 1e6 / x.nbytes
        yield f"extra memory of a fit ({title})", f"{share:.0%} of its input", "under 25%", share < 0.25
    megabytes = peak_megabytes(lambda: bdt.kde2d(x[:, 0], x[:, 1], n=100))
    yield "extra memory of kde2d", f"{megabytes:.0f} MB", "under 100 MB", megabytes < 100
    tenfold = gaussian_classes(10 * ROWS, 20, 5)
    for function in (bdt.lda, bdt.qda):
        growth = fastest(partial(function, *tenfold)) / fastest(partial(function, x, labels))
        yield (
            f"{function.__name__} fit at ten times the rows",
            f"{growth:.1f} × the time",
            "at most 11 ×",
            growth <= 11,
        )


def commands() -> Iterator[Measure]:
    with TemporaryDirectory() as folder:
        x, labels = gaussian_classes(ROWS, 20, 5)
        with Path(folder, "rows.csv").open("wb") as stream:
            write_csv({f"x{at}": column for at, column in enumerate(x.T)} | {"g": labels}, stream)
        seconds = min(_metered(folder, "--help")[0] for _ in range(5))
        yield "`bdt --help`", f"{seconds:.2f} s", "under 0.5 s", seconds < 0.5
        for title, arguments, most_megabytes in [
            ("`bdt reproduce`", "reproduce", 500),
            ("`bdt analyze`, a CSV of the main data", "analyze rows.csv --class g", 2000),
        ]:
            seconds, megabytes = _metered(folder, arguments)
            met = seconds < 30 and megabytes < most_megabytes
            yield title, f"{seconds:.0f} s, {megabytes:,.0f} MB", f"under 30 s and {most_megabytes:,} MB", met
        size = Path(folder, "bdt-analysis", "report.html").stat().st_size / 1e6
        yield "its report", f"{size:.1f} MB", "under 5 MB", size < 5
        seconds, megabytes = _metered(folder, "predict bdt-analysis/model.json rows.csv")
        yield "`bdt predict`, the same file", f"{seconds:.0f} s, {megabytes:,.0f} MB", "", True


def _metered(folder: str, arguments: str) -> tuple[float, float]:
    """The seconds and peak megabytes of one command."""
    output = subprocess.check_output([sys.executable, "-c", _METER, _BDT, *arguments.split()], cwd=folder)
    seconds, peak = map(float, output.split())
    return seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6
