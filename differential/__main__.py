"""Print the table of docs/parity.md. The exit status is 1 if any disagreement is unexplained."""

import argparse
import zlib
from collections import Counter
from collections.abc import Callable
from functools import partial

import numpy as np

from differential import discriminant, ports
from differential.problem import Problem, Rng
from differential.referee import Finding, Ruling, judge

GENERATORS: dict[str, Callable[[Rng], Problem]] = {
    **{
        generator.__name__: generator
        for generator in (
            ports.runif,
            ports.rnorm,
            ports.sample,
            ports.mvrnorm,
            ports.bandwidth_nrd,
            ports.kde2d,
            ports.bin2,
            ports.ash2,
            ports.ginv,
            ports.cov,
        )
    },
    **{name: partial(discriminant.fit, name) for name in ("lda", "qda")},
    **{f"{name}_cv": partial(discriminant.leave_one_out, name) for name in ("lda", "qda")},
    "formula": discriminant.formula,
}


def row(name: str, rulings: list[Ruling]) -> str:
    counts = Counter(ruling.finding for ruling in rulings)
    digits = [
        ruling.digits
        for ruling in rulings
        if ruling.digits is not None and ruling.finding is not Finding.KNOWN
    ]
    leads = [ruling.lead for ruling in rulings if ruling.lead is not None]
    nearer = f"{sum(lead >= 0 for lead in leads)}; {np.median(leads):+.1f}" if leads else ""
    cells = [
        name,
        len(rulings),
        *(counts[finding] for finding in Finding),
        f"{min(digits, default=np.nan):.1f}",
        nearer,
    ]
    return f"| {' | '.join(map(str, cells))} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--each", type=int, default=700, help="problems for each function")
    parser.add_argument(
        "--first", type=int, default=0, help="the number of the first problem, which is its seed"
    )
    parser.add_argument("--only", choices=GENERATORS, nargs="+", default=list(GENERATORS))
    options = parser.parse_args()
    if options.each < 1:
        parser.error("--each must be at least 1")
    header = [
        "Function",
        "Tried",
        *(finding.value for finding in Finding),
        "Fewest digits",
        "Ours nearer; median lead",
    ]
    print(f"| {' | '.join(title[0].upper() + title[1:] for title in header)} |\n{'|---' * len(header)}|")
    known: Counter[str] = Counter()
    unexplained = []
    for name in options.only:
        numbers = range(options.first, options.first + options.each)
        rulings = [
            judge(GENERATORS[name](np.random.default_rng([zlib.crc32(name.encode()), number])))
            for number in numbers
        ]
        print(row(name, rulings), flush=True)
        known.update(ruling.note for ruling in rulings if ruling.finding is Finding.KNOWN)
        unexplained += [
            f"UNEXPLAINED --only {name} --first {number} --each 1: {ruling.note}"
            for number, ruling in zip(numbers, rulings, strict=True)
            if ruling.finding is Finding.UNEXPLAINED
        ]
    print(
        "", *(f"R's own: {entry} ({count})" for entry, count in known.most_common()), *unexplained, sep="\n"
    )
    print(f"{len(options.only) * options.each - len(unexplained)} passed, {len(unexplained)} failed")
    return int(bool(unexplained))


if __name__ == "__main__":
    raise SystemExit(main())
