"""Say whether the posteriors can be trusted, and what withholding the doubtful rows would gain."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bdt._data import Floats, Mask
from bdt._errors import counted
from bdt.analysis.evaluation._roc import class_to_find
from bdt.analysis.evaluation._score import Score
from bdt.analysis.evaluation._study import Study
from bdt.analysis.sections import _figures as figures
from bdt.analysis.sections._answer import Answer
from bdt.report import Paragraph

_LEVELS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_USUAL_LEVEL = 0.9
_BINS = 10
_MOST_POINTS = 400


def how_sure(study: Study) -> Answer:
    answer, score = Answer("How sure is each decision?"), study.main.score
    is_known = ~np.isnan(study.posterior[:, 0])
    posterior, truth = study.posterior if is_known.all() else study.posterior[is_known], score.truth[is_known]
    best = posterior.max(axis=1)
    if len(score.labels) == 2:
        code = class_to_find(score)
        table = _calibration(posterior[:, code], truth == code)
        subject = f"posterior of {score.labels[code]!r}"
    else:
        table, subject = _calibration(best, posterior.argmax(axis=1) == truth), "largest posterior"
    text = (
        "Costs and doubt both trust the posteriors. On held-out rows, the likeliest class has a posterior of "
        f"{best.mean():.1%} on average, and is the true one in "
        f"{(posterior.argmax(axis=1) == truth).mean():.1%}."
    )
    if study.prior is not None:
        text += (
            " The posteriors follow your priors, so they need not match this file's shares of the classes."
        )
    answer.blocks += [Paragraph(text), figures.calibration(table, subject)]
    answer.tables["calibration"] = table
    _add_withholding(answer, best, score.of_rows(is_known))
    return answer


def _calibration(chances: Floats, came_true: Mask) -> pd.DataFrame:
    bins = np.minimum(chances * _BINS, _BINS - 1).astype(np.intp)
    rows, said, found = (np.bincount(bins, weights, _BINS) for weights in (None, chances, came_true))
    some = np.flatnonzero(rows)
    columns = {
        "rows": rows[some],
        "mean posterior": said[some] / rows[some],
        "share true": found[some] / rows[some],
    }
    return pd.DataFrame(columns, index=pd.Index(some / _BINS, name="from"))


def _add_withholding(answer: Answer, best: Floats, score: Score) -> None:
    """Show what Chow's rule for withholding gives, at the usual levels and along the whole curve."""
    order, is_wrong = np.argsort(best), score.decided != score.truth
    ranked, errors_from = best[order], np.append(np.cumsum(is_wrong[order][::-1])[::-1], 0)

    def at(levels: Floats) -> pd.DataFrame:
        withheld = np.searchsorted(ranked, levels)
        with np.errstate(invalid="ignore"):
            columns = {
                "withheld": withheld / len(best),
                "error on the rest": errors_from[withheld] / (len(best) - withheld),
            }
        return pd.DataFrame(columns, index=pd.Index(levels, name="--reject"))

    usual, curve = at(np.array(_LEVELS)), at(np.unique(ranked[:: 1 + len(best) // _MOST_POINTS]))
    is_withheld = best < _USUAL_LEVEL
    share, error = usual.to_numpy()[_LEVELS.index(_USUAL_LEVEL)]
    outcome = (
        "every row"
        if share == 1
        else f"{share:.1%} of the rows, and the error would go from {is_wrong.mean():.1%} to {error:.1%}"
    )
    answer.blocks += [
        Paragraph(
            f"bdt predict --reject {_USUAL_LEVEL} gives no class to a row whose best posterior is under "
            f"that. Here it would withhold {outcome}. {_price_of_withholding(score, is_withheld)}".strip()
        ),
        figures.withholding(curve),
    ]
    answer.add_table("reject", "Other levels of doubt", usual, True, dict.fromkeys(usual.columns, ".1%"))
    answer.add_table(
        "reject-by-class",
        f"What --reject {_USUAL_LEVEL} withholds from each class",
        _withheld_by_class(score, is_withheld),
        folded=len(score.labels) > 5,
    )


def _withheld_by_class(score: Score, is_withheld: Mask) -> pd.DataFrame:
    is_found = score.decided == score.truth
    columns = {
        "found": is_found,
        "found, but withheld": is_found & is_withheld,
        "missed": ~is_found,
        "missed, and withheld": ~is_found & is_withheld,
    }
    counts = {
        name: np.bincount(score.truth[rows], minlength=len(score.labels)) for name, rows in columns.items()
    }
    return pd.DataFrame(counts, pd.Index(score.labels, name="class"))


def _price_of_withholding(score: Score, is_withheld: Mask) -> str:
    """Say which class loses the most of its right decisions, and what the withheld rows cost as they are."""
    found, lost = _withheld_by_class(score, is_withheld).to_numpy().T[:2]
    if not lost.any():
        return ""
    worst = int((lost / np.maximum(found, 1)).argmax())
    text = (
        f"It would also withhold {lost[worst]:,} of the {counted(int(found[worst]), 'row')} of "
        f"{score.labels[worst]!r} that the rule finds."
    )
    if score.loss is not None:
        cost = replace(score.of_rows(is_withheld), prior=None).risk
        text += (
            f" Under your costs, the withheld rows cost {cost:.3g} each as they are decided now, so "
            "withholding pays only if you can settle one for less."
        )
    return text + (
        " Do not use it if that class is the one you look for." if 2 * lost[worst] > found[worst] else ""
    )
