"""`make corpus` prints the table of docs/parity.md, and fails if a mutant passes or a right port cannot."""

import argparse
import shutil
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from bdt import BdtError
from bdt.parity.judge import Cause
from tests.corpus.causes import misleading
from tests.corpus.figures import measure_figures
from tests.corpus.forking import fork_the_ports
from tests.corpus.mutants import mutants_of
from tests.corpus.oracle import lost_numbers
from tests.corpus.pairs import CORPUS, HELD_BACK, Pair, names
from tests.corpus.plain import plain_output

LEAST_SHARE_OF_FIGURES = 0.85


def r_output(found):
    """Return all that R printed and wrote, but for its looks at the data."""
    printed = (observation.text for finding in found.results for observation in finding.item.observations)
    written = (path().read_text().replace(",", " ") for path in found.r.recording.files.written.values())
    return " ".join([*printed, *written])


def measure(name, count, seed):
    fork_the_ports()
    pair, tally, remarks = Pair(CORPUS / name), Counter(pairs=1), []
    trace = pair.trace_of(pair.folder)
    found = pair.audit(trace)
    tally["labelled"], wrong = pair.wrongly_paired(found)
    tally["paired"], tally["passing"] = tally["labelled"] - len(wrong), int(not found.failures)
    remarks += [f"{name}: {place} is not paired as labelled" for place in wrong]
    remarks += [
        f"{name}: {failure.name} {failure.verdict} with no plan. {failure.comparison.detail}"
        for failure in found.failures
    ]
    if (right := pair.audit(trace, pair.plan)).failures:
        return tally, remarks
    tally["passing with a plan"] = 1
    r_text, right_text = r_output(found), plain_output(pair.folder)
    for mutant in mutants_of(pair.folder, seed):
        if tally["mutants"] == count:
            break
        with TemporaryDirectory() as scratch:
            folder = shutil.copytree(pair.folder, Path(scratch, name))
            (folder / mutant.file).write_text(mutant.text, "utf-8")
            if (text := plain_output(folder)) is None or not (lost := lost_numbers(r_text, right_text, text)):
                continue
            tally["mutants"] += 1
            if (audit := audit_of(pair, folder, mutant)) is None:
                continue
            if not audit.failures:
                tally["surviving"] += 1
                remarks.append(f"{name}: SURVIVOR in {mutant.file} {mutant.change}, which loses {lost[:4]}")
            tally["explained"] += any(failure.causes for failure in audit.failures)
            if wrong := misleading(audit, right, mutant):
                tally["misled"] += 1
                remarks.append(f"{name}: WRONG CAUSE for {mutant.file} {mutant.change}: {wrong[:3]}")
    return tally, remarks


def audit_of(pair, folder, mutant):
    """Compare a mutant with every cause accepted but its own. Return None if it fails to run."""
    plan = replace(pair.plan, accept=[cause for cause in Cause if cause not in mutant.causes])
    try:
        return pair.audit(pair.trace_of(folder), plan)
    except BdtError:
        return None


def measure_any(name, count, seed):
    return (measure_figures if name in names("figure") else measure)(name, count, seed)


def main():
    parser = argparse.ArgumentParser(prog="make corpus")
    parser.add_argument("pairs", nargs="*", default=[*names(), *names("figure")], help="by default, all")
    parser.add_argument("--mutants", type=int, default=15, help="for each pair")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    parts = {"fitted": Counter(), "held back": Counter()}
    with ProcessPoolExecutor(options.jobs) as pool:
        outcomes = pool.map(partial(measure_any, count=options.mutants, seed=options.seed), options.pairs)
        for name, (tally, remarks) in zip(options.pairs, outcomes, strict=True):
            parts["held back" if name in HELD_BACK else "fitted"].update(tally)
            print(*remarks, sep="\n", end="\n" * bool(remarks), flush=True)
    whole = parts["all"] = sum(parts.values(), Counter())
    print(f"\n| Measure | {' | '.join(parts)} |\n|---|---|---|---|")
    for title, (part, of) in {
        "Mutants that exit with 0, with every cause accepted but their own": ("surviving", "mutants"),
        "Mutants that are given their own cause": ("explained", "mutants"),
        "Mutants that are given another cause": ("misled", "mutants"),
        "Results that are paired as labelled": ("paired", "labelled"),
        "Right ports that exit with 0, with no option": ("passing", "pairs"),
        "Right ports that exit with 0, with a plan if need be": ("passing with a plan", "pairs"),
        "Right figures that agree, with no option": ("agreeing", "figures"),
        "Mutants of plotted data whose figures all agree": ("surviving figure mutants", "figure mutants"),
    }.items():
        print(f"| {title} | {' | '.join(f'{counts[part]} of {counts[of]}' for counts in parts.values())} |")
    has_survivors = whole["surviving"] or whole["misled"] or whole["surviving figure mutants"]
    has_false_alarms = whole["agreeing"] < LEAST_SHARE_OF_FIGURES * whole["figures"]
    return int(has_survivors or has_false_alarms or whole["passing with a plan"] < whole["pairs"])


if __name__ == "__main__":
    sys.exit(main())
