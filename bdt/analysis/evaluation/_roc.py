"""Find the ROC curve of the held-out posteriors, if there are two classes."""

from dataclasses import replace

import numpy as np

from bdt._data import MISSING
from bdt.analysis.evaluation._intervals import auc_interval
from bdt.analysis.evaluation._score import Score
from bdt.analysis.evaluation._study import Study
from bdt.evaluation import Roc, roc


def class_to_find(score: Score) -> int:
    """Return the smaller of two classes, which is taken to be the one that the user looks for."""
    return int(score.counts[1] <= score.counts[0])


def held_out_roc(study: Study) -> Roc | None:
    """Return the curve with the report's own interval for its area, or None if there is none."""
    score = study.main.score
    known = score.decided != MISSING
    if len(score.labels) != 2 or len(np.unique(score.truth[known])) < 2:
        return None
    positive = class_to_find(score)
    curve = roc(score.truth[known], study.posterior[known, positive], positive, direction="<")
    return replace(
        curve, interval=auc_interval(score, curve.auc, study.posterior[:, 1]), positive=score.labels[positive]
    )
