"""Write a small project into the current folder, compare its two sides, and read the report."""

import bz2
import gzip
import json
import lzma
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

from tests.helpers import ROOT, page_text

REPORT = Path("bdt-comparison")
# `make test-live` builds this Python, which has lifelines and scikit-learn, and no bdt.
OTHER_PYTHON = ROOT / ".r-env" / "lifelines" / "bin" / "python"

# The doses have the mean 4.5875, the median 4.3 and the standard deviation 2.030086.
DOSES = """\
id,arm,site,dose,weight
P01,a,north,2.1,61.3
P02,a,south,3.4,72.9
P03,a,north,4.7,58.4
P04,a,south,2.6,80.2
P05,b,north,6.3,66.6
P06,b,south,5.5,91.7
P07,b,north,8.2,77.5
P08,b,south,3.9,69.8
"""
R_READS = 'd <- read.csv("doses.csv")\n'
PYTHON_READS = 'import pandas as pd; d = pd.read_csv("doses.csv")\n'


@dataclass
class Compared:
    status: int
    said: str

    @property
    def results(self):
        return json.loads((REPORT / "results.json").read_text("utf-8"))

    @property
    def failing(self):
        return [result for result in self.results["variables"] if result["fails"]]

    @property
    def page(self):
        return page_text(REPORT / "report.html")

    def variable(self, name):
        (found,) = (result for result in self.results["variables"] if result["name"] == name)
        return found


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(dedent(text).lstrip("\n"), "utf-8")


def compare_files(run, *arguments):
    outcome = run("compare", *arguments)
    # pytest shows this if the test fails. In sys.stdout, the next run would take it for its own.
    print(outcome.out, outcome.err, file=sys.__stdout__, flush=True)
    return Compared(outcome.status, outcome.out + outcome.err)


def compare(run, r, python, *options):
    write({"doses.csv": DOSES, "analysis.R": r, "port.py": python})
    return compare_files(run, "analysis.R", "port.py", *options)


def compare_on_doses(run, r, python, *options):
    """Each side reads the doses as `d` in its first line."""
    r, python = (dedent(code).lstrip("\n") for code in (r, python))
    return compare(run, R_READS + r, PYTHON_READS + python, *options)


def notebook(*sources):
    cells = [
        {"cell_type": "code", "source": source, "metadata": {}, "outputs": [], "execution_count": None}
        for source in sources
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def stored_bytes(script="analysis.R"):
    """All that a script's answers hold, with every layer of compression undone."""
    openers = {b"\x1f\x8b": gzip.decompress, b"BZ": bz2.decompress, b"\xfd7": lzma.decompress}
    with zipfile.ZipFile(f"{script}.answers") as archive:
        members = [archive.read(name) for name in archive.namelist()]
    return b"\n".join(openers.get(member[:2], bytes)(member) for member in members)
