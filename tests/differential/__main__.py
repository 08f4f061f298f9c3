"""Print how random problems came out. The exit status is 1 if any disagreement is unexplained."""

import argparse
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from multiprocessing import get_context

from bdt.parity.judge import digits_text
from tests.differential.campaign import GENERATORS, ruling
from tests.differential.referee import Finding, Ruling

_HEADER = [
    "Function",
    "Tried",
    *(finding.value[0].upper() + finding.value[1:] for finding in Finding),
    "Fewest digits",
    "True digits, ours",
    "True digits, R's",
]


def row(name: str, rulings: list[Ruling]) -> str:
    counts = Counter(ruling.finding for ruling in rulings)
    agreeing = [ruling.digits for ruling in rulings if ruling.digits is not None]
    true = [ruling.true_digits for ruling in rulings if ruling.true_digits]
    fewest = [
        min(digits, default=None)
        for digits in (agreeing, [pair[0] for pair in true], [pair[1] for pair in true])
    ]
    cells = [name, len(rulings), *(counts[finding] for finding in Finding), *map(digits_text, fewest)]
    return f"| {' | '.join(map(str, cells))} |"


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--each",
        type=int,
        default=1000,
        help="problems for each costly function; a cheap one gets a multiple",
    )
    parser.add_argument(
        "--first", type=int, default=0, help="the number of the first problem, which is its seed"
    )
    parser.add_argument("--only", choices=GENERATORS, nargs="+", default=list(GENERATORS))
    parser.add_argument("--jobs", type=int, default=1, help="processes, each with an R of its own")
    options = parser.parse_args()
    if min(options.each, options.jobs) < 1:
        parser.error("--each and --jobs must be at least 1")
    return options


def _run(options: argparse.Namespace) -> Iterator[tuple[str, list[Ruling]]]:
    with ExitStack() as stack:
        run = map
        if options.jobs > 1:
            # An embedded R does not survive a fork.
            pool = stack.enter_context(ProcessPoolExecutor(options.jobs, get_context("spawn")))
            run = partial(pool.map, chunksize=10)
        for name in options.only:
            numbers = range(options.first, options.first + options.each * GENERATORS[name][1])
            yield name, list(run(partial(ruling, name), numbers))


def main() -> int:
    options = _options()
    print(f"| {' | '.join(_HEADER)} |\n{'|---' * len(_HEADER)}|")
    known: Counter[str] = Counter()
    unexplained, tried = [], 0
    for name, rulings in _run(options):
        print(row(name, rulings), flush=True)
        tried += len(rulings)
        known.update(f"{name}: {ruling.note}" for ruling in rulings if ruling.finding is Finding.KNOWN)
        unexplained += [
            f"UNEXPLAINED --only {name} --first {number} --each 1: {ruling.note}"
            for number, ruling in enumerate(rulings, options.first)
            if ruling.finding is Finding.UNEXPLAINED
        ]
    print("", *(f"R's own, {entry} ({count})" for entry, count in known.items()), *unexplained, sep="\n")
    print(f"{tried - len(unexplained)} passed, {len(unexplained)} failed")
    return int(bool(unexplained))


if __name__ == "__main__":
    raise SystemExit(main())
