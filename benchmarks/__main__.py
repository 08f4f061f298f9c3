"""Print the tables of docs/performance.md. The exit status is 1 if any answers disagree."""

import argparse
import os
import platform
from importlib.metadata import version
from itertools import chain

from benchmarks import footprint, jobs
from benchmarks.measure import Result
from r_reference.bridge import live_r

_FEWEST_DIGITS = 10
_GROUPS = {"main": jobs.main_case, "ports": jobs.ports, "shapes": jobs.other_shapes}


def row(result: Result) -> str:
    cells = dict.fromkeys(("scikit-learn", "R"), "")
    for peer in result.peers:
        ratio = peer.seconds / result.seconds
        goal = f" (goal {peer.goal:g}{'' if ratio >= peer.goal else ', missed'})" if peer.goal else ""
        cells[peer.name] = f"{peer.seconds:.3g} s, **{ratio:.1f} ×**{goal}"
    digits = min(peer.digits for peer in result.peers)
    return f"| {result.job} | {result.seconds:.3g} s | {' | '.join(cells.values())} | {int(digits)} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=[*_GROUPS, "footprint"])
    only = parser.parse_args().only
    packages = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scikit-learn"))
    print(
        f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, {packages}, R "
        f"{live_r().versions['R']}"
    )
    print("\n| Job | bdt | scikit-learn | R | Digits |\n|---|---|---|---|---|")
    disagreeing = []
    for result in (result for name, group in _GROUPS.items() if only in (None, name) for result in group()):
        print(row(result), flush=True)
        disagreeing += [
            f"{result.job} ({peer.name})" for peer in result.peers if not peer.digits >= _FEWEST_DIGITS
        ]
    if only in (None, "footprint"):
        print("\n| Measure | Result | Goal |\n|---|---|---|")
        for measure, value, goal, met in chain(footprint.library(), footprint.commands()):
            print(f"| {measure} | {value} | {goal}{'' if met else ', missed'} |", flush=True)
    if disagreeing:
        print(f"\nThe answers agree to fewer than {_FEWEST_DIGITS} digits in: {', '.join(disagreeing)}")
    return int(bool(disagreeing))


raise SystemExit(main())
