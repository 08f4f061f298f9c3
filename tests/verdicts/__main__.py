"""Write each batch of values as a script and two ports, and compare them as `bdt compare` does."""

import argparse
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from bdt.parity.items import side_of
from bdt.parity.plan import Plan
from bdt.parity.recording import record_r, recording_of
from bdt.parity.running import Port, Project, Setting
from bdt.parity.verdicts import Verdict, audit
from tests.verdicts.values import SHAPES, problem

BATCH = 250
IMPORTS = "import datetime\nimport numpy as np, pandas as pd, polars as pl\n"


def wrong_verdicts(seeds):
    """A right port must agree, and a broken one must fail even without --strict."""
    problems, wrong = {f"v{seed}": problem(seed) for seed in seeds}, []
    with TemporaryDirectory() as folder:
        script, port = Path(folder, "values.R"), Path(folder, "port.py")
        script.write_text(
            "".join(f"{name} <- {problem.r}\n" for name, problem in problems.items()), encoding="utf-8"
        )
        r = side_of(record_r(script, Setting()))
        for side in ("right", "broken"):
            lines = (f"{name} = {getattr(problem, side)}\n" for name, problem in problems.items())
            port.write_text(IMPORTS + "".join(lines), encoding="utf-8")
            with Port.read(port, Setting(), Project.holding([port])).start() as running:
                found = audit(r, side_of(recording_of(running.finished(), "the port")), Plan())
            findings = {result.name: result for result in found.findings}
            for name, posed in problems.items():
                finding = findings.get(name)
                if finding is None:
                    verdict = "It was taken for no result."
                elif finding.verdict is Verdict.AGREES if side == "right" else finding.fails:
                    continue
                else:
                    verdict = f"{finding.verdict}. {finding.comparison.detail}"
                wrong.append(
                    (posed.shape, side, f"{name}: {posed.r}\n    {getattr(posed, side)}\n    {verdict}")
                )
    return Counter(problem.shape for problem in problems.values()), wrong


def main():
    parser = argparse.ArgumentParser(prog="make verdicts")
    parser.add_argument("--values", type=int, default=10_000, help="each gives a right pair and a broken one")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.values)
    tried, wrong = Counter(), Counter()
    with ProcessPoolExecutor(options.jobs) as pool:
        for counts, found in pool.map(
            wrong_verdicts, (seeds[at : at + BATCH] for at in range(0, len(seeds), BATCH))
        ):
            tried += counts
            for shape, side, account in found:
                wrong[shape, side] += 1
                print(f"Wrong on a {side} port. {account[:1500]}", flush=True)
    print("| R's value | Values | Right ports that fail | Broken ports that pass |\n|---|---|---|---|")
    for shape in SHAPES:
        print(f"| {shape} | {tried[shape]:,} | {wrong[shape, 'right']} | {wrong[shape, 'broken']} |")
    return int(wrong.total() > 0)


if __name__ == "__main__":
    sys.exit(main())
