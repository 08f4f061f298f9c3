"""`make simulate`: how often the verdict of `bdt analyze` is wrong, on data whose truth is known.

Each data set goes through the command's own steps. The truth is how the fitted model does on fresh rows.
"""

import argparse
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import binom
from threadpoolctl import threadpool_limits

import bdt
from bdt.analysis.data._columns import Dataset
from bdt.analysis.data._request import AnalysisRequest
from bdt.analysis.evaluation._held_out import run_study
from bdt.analysis.evaluation._intervals import accuracy_interval
from bdt.analysis.evaluation._robustness import fatal_dependence
from bdt.analysis.evaluation._roc import held_out_roc
from bdt.analysis.evaluation._significance import against_chance
from bdt.analysis.evaluation._study import Rows
from bdt.analysis.evaluation._verdict import Colour, judged
from bdt.formula import read_formula_sample

FRESH_ROWS = 5_000
MOST_GREEN_ON_NOISE, LEAST_COVERAGE, MOST_COVERAGE = 0.05, 0.93, 0.98


@dataclass(frozen=True)
class Design:
    units: tuple[int, int]  # rows of each class, or groups of each class
    features: int
    distance: float  # between the classes' means, in standard deviations, if there is an effect
    options: dict = field(default_factory=dict)
    group_size: int = 1
    informative: int = 2
    is_crossed: bool = False  # every group has rows of both classes
    hidden: str = ""  # a dependence that the user does not declare: "subjects", "drift" or "copies"


DESIGNS = {
    "balanced": Design((30, 30), 4, 1.2),
    "rare class": Design((185, 15), 3, 1.2, {"prior": ["equal"]}),
    "costs": Design((130, 20), 3, 1.2, {"costs": ["b=10"]}),
    "wide": Design((20, 20), 100, 3.5, informative=20),
    "wide, by sda": Design((15, 15), 100, 3.0, {"method": "sda"}, informative=20),
    "selected": Design((30, 30), 30, 1.6, {"select": True}),
    "grouped": Design((8, 8), 3, 2.0, {"group": "unit"}, group_size=8),
    "grouped, with both classes in a group": Design((5, 5), 3, 1.2, {"group": "unit"}, 12, is_crossed=True),
    "subjects, undeclared": Design((64, 64), 10, 2.5, hidden="subjects"),
    "drift": Design((100, 100), 4, 12.0, hidden="drift"),
    "near copies": Design((75, 75), 8, 2.5, {"method": "qda"}, hidden="copies"),
}


def drawn(design, distance, rng, times=1):
    """Two thirds of a grouped variable's variance lie between the groups."""
    units = np.repeat([0, 1], np.multiply(design.units, times))
    groups = np.repeat(np.arange(len(units)), design.group_size)
    classes = np.arange(len(groups)) % 2 if design.is_crossed else units[groups]
    x = rng.normal(size=(len(groups), design.features))
    if design.group_size > 1:
        x = (x + 2**0.5 * rng.normal(size=(len(units), design.features))[groups]) / 3**0.5
    if design.hidden:
        x = made_dependent(x, classes, design.hidden, rng)
    x[:, : design.informative] += classes[:, None] * distance / design.informative**0.5
    frame = pd.concat(
        [
            pd.Series(pd.Categorical.from_codes(classes, ["a", "b"]), name="g"),
            pd.DataFrame(x).add_prefix("x"),
        ],
        axis=1,
    )
    return Rows(frame, pd.Series(groups, name="unit") if design.group_size > 1 else None)


def subjects_of(classes):
    """Each subject has four rows of each of the two classes, which come one after the other."""
    return np.arange(len(classes)) % (len(classes) // 2) // 4


def made_dependent(x, classes, kind, rng):
    if kind == "drift":
        return x.cumsum(axis=0) / len(x) ** 0.5 * 3
    if kind == "copies":
        return x[np.arange(len(x)) // 5] + 0.02 * rng.normal(size=x.shape)
    sessions = 2 * subjects_of(classes) + classes  # a subject's rows of one class come from one session
    return (x + 2**0.5 * rng.normal(size=x.shape)[sessions]) / 3**0.5


def outcome(name, has_effect, seed):
    """Whether it is green, whether each interval covers, and whether the test was by permutations."""
    design, rng = DESIGNS[name], np.random.default_rng([seed, has_effect])
    rows, request = drawn(design, design.distance * has_effect, rng), AnalysisRequest("g", **design.options)
    columns = (
        {"subject": pd.Series(subjects_of(rows.codes), dtype="category")}
        if design.hidden == "subjects"
        else {}
    )
    if design.hidden in ("subjects", "copies"):  # so that only the column, or the values, give it away
        rows = Rows(rows.frame.sample(frac=1, random_state=seed))
    with warnings.catch_warnings(action="ignore", category=bdt.BdtWarning):
        sample, prior = read_formula_sample("g ~ .", rows.frame), request.priors(["a", "b"], True)
        study = run_study(request, "g ~ .", rows, sample, None, prior, lambda step: None)
        test, score = against_chance(study, lambda step: None), study.main.score
        is_green = judged(score, test).colour is Colour.GREEN
        dataset = Dataset(possible_groups=columns)
        is_green = is_green and not fatal_dependence(study, test, dataset, bool, lambda step: None)
    if design.hidden:
        return is_green, np.nan, np.nan, test.null is not None, test.p_value < 0.05
    fresh = drawn(
        design,
        design.distance * has_effect,
        rng,
        FRESH_ROWS // sum(design.units) // min(design.group_size, 4),
    ).frame
    prediction = study.fit.predict(fresh)
    accuracy = (prediction.labels == fresh["g"]).mean()
    auc = bdt.roc(fresh["g"], prediction.posterior["b"], direction="<").auc
    covers = [
        low <= true <= high
        for true, (low, high) in ((accuracy, accuracy_interval(score)), (auc, held_out_roc(study).interval))
    ]
    return is_green, *covers, test.null is not None, test.p_value < 0.05


def main():
    parser = argparse.ArgumentParser(prog="make simulate")
    parser.add_argument("--sets", type=int, default=1_000, help="of noise, and as many with an effect")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--only", choices=DESIGNS)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    seeds, faults = range(options.first, options.first + options.sets), []
    # What simulation error allows, one time in a thousand.
    limits = [MOST_GREEN_ON_NOISE, LEAST_COVERAGE, MOST_COVERAGE]
    most_green, least_covered, most_covered = (
        binom.ppf([0.999, 0.001, 0.999], options.sets, limits) / options.sets
    )
    titles = [
        "Design",
        "Test",
        "Noise: p < 0.05",
        "Noise: green",
        "Effect: green",
        "Accuracy covered",
        "AUC covered",
    ]
    print(f"| {' | '.join(titles)} |\n{'|---' * len(titles)}|")
    with ProcessPoolExecutor(options.jobs, initializer=threadpool_limits, initargs=[1]) as pool:
        for name in [options.only] if options.only else DESIGNS:
            noise, effect = (
                np.mean(list(pool.map(partial(outcome, name, has_effect), seeds, chunksize=10)), axis=0)
                for has_effect in (False, True)
            )
            test = {0: "approximation", 1: "permutation"}.get(noise[3], "either")
            covered = ("–" if DESIGNS[name].hidden else f"{noise[at]:.1%}, {effect[at]:.1%}" for at in (1, 2))
            print(
                f"| {name} | {test} | {noise[4]:.1%} | {noise[0]:.1%} | {effect[0]:.1%} | "
                f"{' | '.join(covered)} |",
                flush=True,
            )
            coverage = np.array([*noise[1:3], *effect[1:3]])
            if noise[0] > most_green or any(coverage < least_covered) or any(coverage > most_covered):
                faults.append(name)
    if faults:
        print(f"Wrong too often: {', '.join(faults)}.")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
