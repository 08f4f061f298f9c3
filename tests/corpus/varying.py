"""`make varying` measures --vary on the corpus, and prints the table of docs/parity.md.

A finding on a port as it stands must be borne out by plain runs. Most of those ports differ from R on some
data, so a planted fault counts only for a difference that the port without it lacks on the same data.
"""

import argparse
import shutil
import subprocess
import sys
import tomllib
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import ClassVar

import pandas as pd

from bdt.parity.experiments.vary import VariationRunner, VariationStudy, shared_tables
from bdt.parity.experiments.vary._runner import VariedRun
from bdt.parity.plan import USUAL_RUNS
from bdt.parity.running import Original, Port, Project, Setting
from tests.corpus.forking import fork_the_ports
from tests.corpus.oracle import shows_only, unmatched
from tests.corpus.pairs import CORPUS, Pair, names
from tests.corpus.plain import plain_output
from tests.helpers import DATA

LEAST_SHARE_FOUND = 0.85
ROWS = [
    ("Faults that are found when the port's other differences are set aside", "alone", "faults"),
    ("Faults that get a finding of their own beside those differences", "beside", "faults"),
    ("Ports with no finding", "clean", "ports"),
    ("Findings where one side alone prints a number that is said to differ", "by its numbers", "findings"),
    ("Findings where the port alone fails", "by its error", "findings"),
    ("Findings where the sides print other counts of numbers or gaps", "by counts", "findings"),
    ("Findings that must be read", "not at all", "findings"),
]


class FaultFound(Exception):
    """This ends a search early, since any difference in a run leads to a finding."""


class RememberedR(Original):
    """R gives the same for each port of a pair, so it is run once on each set of data."""

    runs: ClassVar[dict] = {}

    @contextmanager
    def start(self):
        key = self.is_tighter, self.is_varied, *self.replaced.items()
        if key not in self.runs:
            with super().start() as running:
                self.runs[key] = running.finished()
        yield SimpleNamespace(finished=lambda: self.runs[key])


def runner_for(pair, fault=None):
    project = Project.holding([pair.script], root=pair.folder)
    port = replace(Port.read(pair.port, Setting(), project), is_trial=True)
    if fault is not None:
        port = with_fault(port, fault)
    with port.start() as running:
        own = pair.audit(running.finished(), pair.plan)
    assert not own.failures, f"{pair.folder.name} fails on its own data with {fault}"
    tables = shared_tables(own.r.recording, own.port.recording, [project, project])
    return VariationRunner(
        own, RememberedR(pair.script, Setting(), project, is_trial=True), port, tables, lambda step: None
    )


def with_fault(port, fault):
    """Plant a fault in a file of the port. A notebook is run from its cells, so those are read again."""
    code = (port.path.parent / fault["file"]).read_text("utf-8")
    assert code.count(fault["old"]) == 1
    content = code.replace(fault["old"], fault["new"]).encode()
    if not (port.is_notebook and fault["file"] == port.path.name):
        return replace(port, replaced={fault["file"]: content})
    with TemporaryDirectory() as scratch:
        (notebook := Path(scratch, port.path.name)).write_bytes(content)
        return port.with_sources(Port.read(notebook, port.setting, port.project).sources)


def plain_r_output(folder):
    """Return all that R prints and writes in a folder, with no recorder, or None if it fails."""
    with TemporaryDirectory() as scratch:
        copy = shutil.copytree(folder, Path(scratch, "copy"))
        inputs, is_a_script = set(copy.rglob("*.csv")), (copy / "analysis.R").exists()
        command = ["analysis.R"] if is_a_script else ["-e", 'knitr::knit("analysis.Rmd", quiet = TRUE)']
        run = subprocess.run(["Rscript", *command], cwd=copy, capture_output=True, text=True, check=False)
        written = sorted({*copy.rglob("*.csv"), *copy.glob("analysis.md")} - inputs)
        text = run.stdout + run.stderr + "".join(path.read_text().replace(",", " ") for path in written)
        return None if run.returncode else text


def plain_outputs(pair, example):
    """Run both scripts plainly on a finding's data."""
    with TemporaryDirectory() as scratch:
        folder = shutil.copytree(pair.folder, Path(scratch, "pair"))
        for name, content in example.files.items():
            (folder / name).write_bytes(content)
        return plain_r_output(folder), plain_output(folder)


def confirmation(example, texts, own_texts):
    """Say how the plain output bears out a finding, if it does."""
    r_text, port_text = texts
    if r_text is None or port_text is None or example.divergence.error:
        return "by its error" if r_text is not None and port_text is None else "not at all"
    results = example.divergence.results
    if shows_only(r_text, port_text, differing_numbers(results, "R")):
        return "by its numbers"
    if shows_only(port_text, r_text, differing_numbers(results, "Python")):
        return "by its numbers"
    return "by counts" if unmatched(r_text, port_text) != unmatched(*own_texts) else "not at all"


def differing_numbers(findings, side):
    cells = [cell for finding in findings if finding.cells is not None for cell in finding.cells[side]]
    return pd.to_numeric(pd.Series(cells, dtype=object), errors="coerce").dropna().astype(float).tolist()


def measure_port(pair, runs, kept):
    found = VariationStudy(runner_for(pair)).of_variations(runs)
    tally = Counter(ports=1, findings=len(found.counterexamples), clean=int(not found.counterexamples))
    remarks, own_texts = [], (plain_r_output(pair.folder), plain_output(pair.folder))
    for number, example in enumerate(found.counterexamples, 1):
        texts = plain_outputs(pair, example)
        divergence, how = example.divergence, confirmation(example, texts, own_texts)
        tally[how] += 1
        detail = divergence.error or divergence.start.comparison.detail
        lead = f"{pair.folder.name}/{number}, confirmed {how}: {example.description} ({example.rows} rows)"
        remarks.append(f"{lead}: {divergence.name}: {detail}")
        if kept:
            keep(kept / pair.folder.name / str(number), example, remarks[-1], texts)
    return tally, remarks


def keep(folder, example, remark, texts):
    """Save a finding's data, and beside them what a reader needs to confirm it."""
    for name, content in example.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    r_text, port_text = (text or "It failed." for text in texts)
    folder.with_suffix(".txt").write_text(f"{remark}\n\n== R\n{r_text}\n== The port\n{port_text}", "utf-8")


def measure_faults(pair, runs, faults):
    tally, remarks, right = Counter(), [], runner_for(pair)
    for fault in faults:
        is_found_alone = gets_a_finding_alone(runner_for(pair, fault), right, runs)
        is_found_beside = gets_a_finding_of_its_own(runner_for(pair, fault), right, runs)
        tally.update(faults=1, alone=int(is_found_alone), beside=int(is_found_beside))
        if not (is_found_alone and is_found_beside):
            fate = "hidden by another finding" if is_found_alone else "missed"
            remarks.append(f"{pair.folder.name}, {fate}: {fault['new']!r}. {fault['why']}")
    return tally, remarks


def gets_a_finding_of_its_own(faulty, right, runs):
    """Tell whether a fault gets a finding beside those that the port has without it."""
    examples = VariationStudy(faulty).of_variations(runs, shrinks=False).counterexamples
    return any(added_by_the_fault([example.divergence], example.files, right) for example in examples)


def gets_a_finding_alone(faulty, right, runs):
    """Tell whether the search finds a fault when it is shown no difference that the port has without it.

    Data on which the port fails without the fault are set aside, like those that R refuses.
    """
    outcomes_of = faulty.outcomes

    def only_the_faults(contents, outcome):
        if not outcome.divergences:
            return outcome
        if added_by_the_fault(outcome.divergences.values(), contents, right):
            raise FaultFound
        if "error" in differences_in(outcome.divergences.values()):
            return VariedRun(objection="The port fails without the fault too.")
        return replace(outcome, divergences={})

    faulty.outcomes = lambda datasets, purpose: [
        only_the_faults(contents, *outcomes_of([contents], purpose)) for contents in datasets
    ]
    try:
        VariationStudy(faulty).of_variations(runs, shrinks=False)
    except FaultFound:
        return True
    return False


def added_by_the_fault(divergences, contents, right):
    """Tell whether there is an error, or a wrong result, that the right port lacks on the same data."""
    own, anyway = differences_in(divergences), differences_on(contents, right)
    has_timed_out = any("was stopped after" in (divergence.error or "") for divergence in divergences)
    if "error" in anyway or own <= anyway or has_timed_out:
        return False
    again = differences_on(contents, right)  # a port that draws at random may differ only at times
    return bool(own - anyway - again)


def differences_on(contents, runner):
    (outcome,) = runner.outcomes([contents], "")
    return {"error"} if outcome.is_refused else differences_in(outcome.divergences.values())


def differences_in(divergences):
    """Return the names of the results that differ, or just "error" if the port fails."""
    if any(divergence.error for divergence in divergences):
        return {"error"}
    return {finding.name for divergence in divergences for finding in divergence.results}


def measure(name, options):
    """Measure one pair. Its port and its faults are taken together, since they share R's runs."""
    fork_the_ports()
    RememberedR.runs.clear()
    pair, tally, remarks = Pair(CORPUS / name), Counter(), []
    if options.only != "faults":
        tally, remarks = measure_port(pair, options.runs, options.keep)
    faults = [
        fault for fault in tomllib.loads(options.faults.read_text("utf-8"))["fault"] if fault["pair"] == name
    ]
    if options.only != "ports" and faults:
        of_faults, more = measure_faults(pair, options.runs, faults)
        return tally + of_faults, remarks + more
    return tally, remarks


def main():
    parser = argparse.ArgumentParser(prog="make varying")
    parser.add_argument("pairs", nargs="*", default=names(), help="by default, all")
    parser.add_argument("--only", choices=["ports", "faults"])
    parser.add_argument("--runs", type=int, default=USUAL_RUNS)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--faults", type=Path, default=DATA / "silent_faults.toml")
    parser.add_argument(
        "--keep", type=Path, help="a folder for the data and the plain output of each finding"
    )
    options, whole = parser.parse_args(), Counter()
    with ProcessPoolExecutor(options.jobs) as pool:
        for tally, remarks in pool.map(partial(measure, options=options), options.pairs):
            whole.update(tally)
            print(*remarks, sep="\n", end="\n" * bool(remarks), flush=True)
    print("\n| Measure | Result |\n|---|---|")
    for title, part, of in ROWS:
        print(f"| {title} | {whole[part]} of {whole[of]} |")
    return int(whole["alone"] < LEAST_SHARE_FOUND * whole["faults"])


if __name__ == "__main__":
    sys.exit(main())
