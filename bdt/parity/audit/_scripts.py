"""Run a user's R script and their port, pair the variables, and compare each pair."""

import json
import os
import pickle
import stat
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from bdt._data import Floats
from bdt._errors import BdtError, listed, suggestion
from bdt.parity.audit._compare import compare_values
from bdt.parity.causes import Context, Difference
from bdt.parity.judge import Comparison, partners_by_name
from bdt.parity.runners import Answers, Origin, ScriptError, named_files, run_quietly
from bdt.parity.values import folded, plain
from bdt.report import Progress, file_hash

_RUNNER = Path(__file__).parent.parent / "runners" / "_run_port.py"
_MOST_POINTS = 2_000


@dataclass(frozen=True)
class Choice:
    """The user's word on which variables to compare. `only` and `skip` may have wildcards."""

    pairs: Sequence[str] = ()  # each as R_NAME=PYTHON_NAME
    only: Sequence[str] = ()
    skip: Sequence[str] = ()


@dataclass(frozen=True)
class Finding:
    name: str
    partner: str
    origin: Origin
    passed: bool | None  # None if it cannot be compared
    comparison: Comparison
    points: Floats | None  # some of R's values and ours, in two rows, if the cause is unknown


@dataclass(frozen=True)
class Audit:
    script: Path
    port: Path
    digits: int
    answers: Answers
    port_versions: dict[str, str]
    port_inputs: dict[str, str]
    findings: list[Finding]
    only_in_r: list[str]
    only_in_python: list[str]
    skipped: list[str]

    def where(self, passed: bool | None) -> list[Finding]:
        return [finding for finding in self.findings if finding.passed is passed]


def check_scripts(script: Path, port: Path, junit: Path | None) -> None:
    """Refuse a slip in the arguments before anything is run."""
    for path in (script, port):
        if not stat.S_ISREG(path.stat().st_mode):
            raise BdtError(f"{path} is not a file.")
    if script.suffix.lower() == ".py" or port.suffix.lower() in (".r", ".rdata", ".rda", ".ipynb"):
        raise BdtError("Give the R script first, and then its port as a Python script.")
    if (
        junit is not None
        and junit.is_file()
        and junit.stat().st_size
        and b"<testsuite" not in junit.read_bytes()[:1000]
    ):
        raise BdtError(f"{junit} is there already, and is not JUnit XML. Choose another --junit.")


def audit(
    script: Path, answers: Answers, port: Path, digits: int, choice: Choice, progress: Progress
) -> Audit:
    by_hand = _pairs_by_hand(choice.pairs, answers, script)
    chosen = _chosen(list(answers.origins), choice, script)
    inputs = {name: file_hash(path) for name, path in named_files(port).items()}
    sizes = {origin.rows for origin in answers.origins.values()}
    with TemporaryDirectory(prefix="bdt-") as scratch:
        progress(f"Running {port}")
        names, versions = _run_port(port, [by_hand.get(name, name) for name in chosen], Path(scratch))
        partners = partners_by_name(chosen, list(answers.origins), names, by_hand, port)
        findings = []
        for name, partner in partners.items():
            progress(f"Comparing {name}")
            theirs, origin = plain(answers.value(name)), answers.origins[name]
            with Path(scratch, f"{names.index(partner)}.pickle").open("rb") as file:
                ours = pickle.load(file)  # our own process wrote it
            comparison, difference = compare_values(
                ours, theirs, digits, Context(origin.code, origin.drew, sizes)
            )
            differs = difference is not None or comparison.differing > 0
            points = _points(difference) if difference is not None and comparison.cause is None else None
            findings.append(
                Finding(
                    name, partner, origin, False if differs else comparison.passed or None, comparison, points
                )
            )
    if all(finding.passed is None for finding in findings):
        raise BdtError(
            f"No variable of {script} can be compared with one of {port}. R has {listed(chosen) or 'none'}, "
            f"and Python has {listed(names) or 'none'} outside its functions. Pair others with --pair "
            "R_NAME=PYTHON_NAME."
        )
    skipped = [name for name in answers.origins if name not in chosen]
    taken = {*partners.values(), *(name for name in names if folded(name) in map(folded, skipped))}
    lone_r, lone_python = (
        [name for name in chosen if name not in partners],
        [name for name in names if name not in taken],
    )
    return Audit(script, port, digits, answers, versions, inputs, findings, lone_r, lone_python, skipped)


def _pairs_by_hand(entries: Sequence[str], answers: Answers, script: Path) -> dict[str, str]:
    pairs = {}
    for name, equals, partner in (each.rpartition("=") for entry in entries for each in entry.split(",")):
        if not equals:
            raise BdtError("--pair must be like R_NAME=PYTHON_NAME.")
        if name not in answers.origins:
            raise BdtError(f"{script} leaves no variable {name!r}. {suggestion(name, answers.origins)}")
        pairs[name] = partner
    return pairs


def _chosen(names: list[str], choice: Choice, script: Path) -> list[str]:
    def matching(entries: Sequence[str]) -> set[str]:
        found = set()
        for pattern in (pattern for entry in entries for pattern in entry.split(",")):
            hits = [name for name in names if fnmatchcase(name, pattern)] or [
                name for name in names if folded(name) == folded(pattern)
            ]
            if not hits:
                raise BdtError(f"{script} leaves no variable {pattern!r}. {suggestion(pattern, names)}")
            found.update(hits)
        return found

    only, skip = matching(choice.only) or set(names), matching(choice.skip)
    return [name for name in names if name in only and name not in skip]


def _run_port(port: Path, wanted: list[str], folder: Path) -> tuple[list[str], dict[str, str]]:
    (folder / "wanted.json").write_text(json.dumps(list(map(folded, wanted))))
    command = [sys.executable, os.fspath(_RUNNER), os.fspath(port.absolute()), os.fspath(folder)]
    status, output = run_quietly(command, port, {"MPLBACKEND": "agg"}, folder)
    if status or not (folder / "index.json").exists():
        raise ScriptError(f"{port} failed, with exit status {status}. Python said:\n{output}")
    index = json.loads((folder / "index.json").read_bytes())
    return index["variables"], index["versions"]


def _points(difference: Difference) -> Floats | None:
    ours, theirs = difference.ours, difference.theirs
    if ours.is_text or theirs.is_text or ours.values.shape != theirs.values.shape or theirs.values.size < 3:
        return None
    with np.errstate(all="ignore"):
        worst = np.nan_to_num(np.abs(ours.values - theirs.values), copy=False).argmax()
    places = np.unravel_index(
        [*range(0, theirs.values.size, 1 + theirs.values.size // _MOST_POINTS), worst], theirs.values.shape
    )
    return np.array([theirs.values[places], ours.values[places]])
