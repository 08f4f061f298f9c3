"""Write an analysis as results.json, in the format bdt-analysis 1."""

import json
from collections.abc import Mapping

from bdt._version import __version__
from bdt.analysis.evaluation._evaluation import Evaluation
from bdt.analysis.evaluation._intervals import accuracy_interval
from bdt.analysis.evaluation._verdict import Colour
from bdt.discriminant import term_names


def results_json(
    outcome: Evaluation, colour: Colour, agrees_with_r: bool | None, inputs: Mapping[str, str]
) -> bytes:
    """Return the file's content. `inputs` has the hash of each file that was read."""
    study, test, score = outcome.study, outcome.chance, outcome.study.main.score
    groups, row_numbers = study.rows.groups, outcome.dataset.frame.index
    document = {
        "format": "bdt-analysis",
        "version": 1,
        "bdt": __version__,
        "verdict": colour,
        "model": study.main.name,
        "held_out": study.main.how,
        "correct": score.correct,
        "rows": len(score.truth),
        "accuracy": score.accuracy,
        "interval": accuracy_interval(score),
        "p_value": test.p_value,
        "test": test.name,
        "permutations": 0 if test.null is None else len(test.null),
        "risk": score.risk,
        "guess": score.labels[score.guess],
        "risk_of_guessing": score.baseline.risk,
        "classes": study.labels,
        "confusion": score.confusion[:, :-1].tolist(),
        "features": term_names(study.sample),
        "group": None if groups is None else groups.name,
        "groups": None if groups is None else groups.nunique(),
        "auc": outcome.roc and outcome.roc.auc,
        "auc_interval": outcome.roc and outcome.roc.interval,
        "suspect_cells": [
            {"row": int(row_numbers[outlier.position]), "column": outlier.column, "value": outlier.value}
            for outlier in outcome.outliers
        ],
        "doubts": outcome.doubts,
        "remarks": outcome.dataset.remarks,
        "agrees_with_r": agrees_with_r,
        "inputs": inputs,
    }
    return (json.dumps(document, indent=1, allow_nan=False) + "\n").encode()
