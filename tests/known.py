"""The table of known differences, as a script, its port and a page. `make known` writes them afresh."""

import re
import shutil
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from io import StringIO
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from bdt.cli import main
from bdt.parity.causes import KNOWN
from bdt.parity.causes.edits import edited
from bdt.parity.experiments.repair import FixFinder
from bdt.parity.items import side_of
from bdt.parity.plan import Plan
from bdt.parity.recording import recording_of, replayed
from bdt.parity.running import Port, Project, Setting, stored_path
from bdt.parity.verdicts import Verdict, audit
from tests.helpers import DATA, ROOT

SCRIPT = DATA / "known" / "analysis.R"
PAGE = ROOT / "docs" / "known-differences.md"
CASES = {
    f"case_{at}": known for at, known in enumerate((case for group in KNOWN.values() for case in group), 1)
}

_NUMBERS = {
    "x": [2.31, 4.72, 1.15, 3.86, 5.94, 2.77, 9.48, 3.09, 4.41, 0.63, 6.52, 3.58],
    "y": [3.9, 4.4, 2.8, 5.1, 6.6, 4.9, 7.2, 3.3, 6.1, 2.6, 5.6, 5.3],
    "tied": [4, 2, 2, 7, 4, 1, 8, 4, 3, 2, 5, 4],
    "hit": [0, 1, 0, 0, 1, 1, 1, 0, 0, 0, 1, 1],
    "guess": [0, 1, 0, 1, 1, 0, 1, 1, 1, 0, 1, 1],
}
_IN_R = """gaps <- replace(y^2, 5, NA)
m <- unname(cbind(x, y, tied))
counts <- matrix(c(12, 5, 9, 16), 2)
d <- data.frame(x, y, hit, g = strsplit("aabcbacbcbca", "")[[1]])
"""
_IMPORTS = """from io import StringIO

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from scipy.cluster import hierarchy
from scipy.spatial.distance import mahalanobis, pdist
from sklearn import metrics
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from statsmodels.nonparametric.smoothers_lowess import lowess

import bdt

iris = bdt.iris()
"""
_IN_PYTHON = """gaps = np.where(np.arange(12) == 4, np.nan, y**2)
m = np.column_stack([x, y, tied])
counts = np.array([[12, 9], [5, 16]])
d = pd.DataFrame({"x": x, "y": y, "hit": hit, "g": list("aabcbacbcbca")})
"""
_INTRODUCTION = """# Known differences

R's functions and their Python counterparts often differ in a default. These are the {count} differences that
[`bdt compare --repair`](repair.md) knows, between R and numpy, pandas, scipy, statsmodels and scikit-learn.

Each has an example that is checked against real R: the two sides differ, and agree after the edit.
An edit also follows the arguments of R's own call. If a script says `var.equal = TRUE`, for example, the
port's t test is left as it is.
This page is made from the table in `bdt/parity/causes/known`.
"""


def script():
    data = "".join(f"{name} <- c({str(values)[1:-1]})\n" for name, values in _NUMBERS.items())
    return data + _IN_R + "".join(f"{name} <- {known.case[0]}\n" for name, known in CASES.items())


def port():
    data = "".join(f"{name} = np.array({values})\n" for name, values in _NUMBERS.items())
    lines = (known.case[1].rpartition("; ") for known in CASES.values())
    cases = "".join(
        f"{first}{then}{name} = {last}\n" for name, (first, then, last) in zip(CASES, lines, strict=True)
    )
    return _IMPORTS + data + _IN_PYTHON + cases


def store(folder):
    """Run the script in R, and keep its answers beside it."""
    copy, path = Path(shutil.copy(SCRIPT, folder)), Path(folder, "port.py")
    path.write_text(port(), encoding="utf-8")
    with redirect_stdout(StringIO()):  # every case differs, as it should
        main(["compare", str(copy), str(path), "--store", "--strict", "--out", str(Path(folder, "report"))])
    shutil.copy(stored_path(copy), stored_path(SCRIPT))


def edits_that_work(folder):
    """Return the edits of each entry that mend its case, and why each other case was not mended."""
    (path := Path(folder, "port.py")).write_text(port(), encoding="utf-8")
    stored = replayed(SCRIPT, Setting())
    r, tighter = side_of(stored), stored.tighter and side_of(stored.tighter)
    as_written = replace(Port.read(path, Setting(), Project.holding([path])), goes_on=True)

    def judged(changes):
        tried = as_written.with_sources(edited(finder.source, changes)) if changes else as_written
        with tried.start() as running:
            python = side_of(recording_of(running.finished(), "the port"))
        return audit(r, python, Plan(only=list(CASES)), tighter=tighter)

    first, found = judged([]), {}
    finder = FixFinder(first, as_written)
    own = {
        result.name: [
            suspect.changes
            for suspect in finder.suspects(result, first)
            if any(change.known is CASES[result.name] for change in finder.behind(result, suspect.changes))
        ]
        for result in first.where(Verdict.DIFFERS)
        if result.name in CASES
    }
    suggested = {name for name, edits in own.items() if edits}
    # Where an entry has alternatives, each gets a turn.
    while turn := {name: edits.pop(0) for name, edits in own.items() if edits and name not in found}:
        for result in judged({change for changes in turn.values() for change in changes}).where(
            Verdict.AGREES
        ):
            if result.name in turn:
                changes = finder.behind(first.by_item[result.item], turn[result.name])
                found[result.name] = finder.fixes(
                    change for change in changes if change.known is CASES[result.name]
                )
    failures = {CASES[name].case: why_not_mended(name, own, suggested) for name in CASES if name not in found}
    return found, failures


def why_not_mended(name, differing, suggested):
    if name not in differing:
        return "The two sides do not differ, or one of them fails."
    if name not in suggested:
        return "No call matches the entry's names. The docstring of Known says how to spell them."
    return "The two sides still differ after the edit."


def page(edits):
    names, text = {id(known): name for name, known in CASES.items()}, _INTRODUCTION.format(count=len(CASES))
    for title, group in KNOWN.items():
        text += (
            f"\n## {title}\n\n| The difference | In R | The natural port | The edit |\n|---|---|---|---|\n"
        )
        for earlier, known in pairwise([None, *group]):
            why = "Likewise." if earlier and earlier.why == known.why else known.why
            fix = edits[names[id(known)]][0]
            after = re.sub(r"^np\.random\.\w+\(\d\)\.", "rng.", fix.after)
            text += f"| {why} | `{known.case[0].strip('{}')}` | `{fix.before}` | `{after}` |\n"
    return text


if __name__ == "__main__":
    SCRIPT.write_text(script(), encoding="utf-8")
    with TemporaryDirectory() as scratch:
        store(scratch)
        edits, failures = edits_that_work(scratch)
    if failures:
        sys.exit("\n".join(f"{case}: {why}" for case, why in failures.items()))
    PAGE.write_text(page(edits), encoding="utf-8")
