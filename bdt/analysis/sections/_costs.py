"""Say what the user's costs change, and what would happen if those were wrong."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bdt._data import Floats, Mask
from bdt._errors import counted
from bdt.analysis._wording import in_words
from bdt.analysis.evaluation._score import Score
from bdt.analysis.evaluation._study import Study
from bdt.analysis.sections import _figures as figures
from bdt.analysis.sections._answer import Answer
from bdt.analysis.sections._performance import confusion_table
from bdt.report import Beside, Paragraph, ReportTable
from bdt.theory import costs_of_missing, decisions

_FACTORS = (0.1, 0.2, 0.5, 1, 2, 5, 10)


def what_costs_change(study: Study, loss: Floats) -> Answer:
    answer, score = Answer("What do the costs change?"), study.main.score
    equal = replace(score, decided=decisions(study.posterior.T))
    answer.blocks += [Paragraph(_rule(study.labels, loss)), Paragraph(_change(score, equal))]
    answer.add_table("confusion-equal-costs", "With equal costs", confusion_table(equal), is_whole=True)
    answer.add_table("confusion", "With your costs", confusion_table(score), is_whole=True)
    answer.blocks[-2:] = [Beside([block for block in answer.blocks[-2:] if isinstance(block, ReportTable)])]
    errors = ~np.eye(len(loss), dtype=bool)
    if (is_dear := errors & (loss > loss[errors].min())).any():
        _add_other_costs(answer, study, equal, loss, is_dear)
    return answer


def _rule(labels: list[str], loss: Floats) -> str:
    if len(labels) == 2 and (gains := loss[[1, 0], [0, 1]] - np.diag(loss)).min() >= 0 < gains.sum():
        dear = int(gains[1] >= gains[0])
        return (
            f"The rule is to say {labels[dear]!r} whenever its posterior is over "
            f"{gains.min() / gains.sum():.2g}. "
            "With equal costs, that cutoff would be 0.5."
        )
    if (weights := costs_of_missing(loss)) is not None:
        unusual = [
            f"that of {label!r} by {weight:g}"
            for label, weight in zip(labels, weights, strict=True)
            if weight != 1
        ]
        return (
            "The rule is to take the largest posterior, after multiplying "
            f"{in_words(unusual or ['each by 1'])}."
        )
    return (
        "The rule is to take the decision with the least expected cost: the sum, over the classes, of each "
        "posterior times the cost of that decision if the class is the true one."
    )


def _change(score: Score, equal: Score) -> str:
    if not (changed := int((score.decided != equal.decided).sum())):
        return "On the held-out rows, that changes no decision from those that equal costs would give."
    return (
        f"Against equal costs, that changes the decision on {counted(changed, 'held-out row')}. The cost per "
        f"row goes from {equal.text} to {score.text}, and the accuracy from {equal.accuracy:.1%} to "
        f"{score.accuracy:.1%}."
    )


def _add_other_costs(answer: Answer, study: Study, equal: Score, loss: Floats, is_dear: Mask) -> None:
    """Show the risk if all the dearer errors cost more or less, while the cheapest stay as they are."""
    score, rows = study.main.score, {}
    for factor in _FACTORS:
        true = replace(score, loss=np.where(is_dear, factor * loss, loss))
        rules = {
            "this rule": score.decided,
            "a rule for those costs": decisions(study.posterior.T, true.loss),
            "the rule for equal costs": equal.decided,
        }
        rows[factor * loss[is_dear].max()] = {
            name: replace(true, decided=decided).risk for name, decided in rules.items()
        }
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("cost of the dearest error")
    half, double = (table.iloc[_FACTORS.index(factor)].tolist() for factor in (0.5, 2))
    answer.blocks += [
        Paragraph(
            f"Your costs may be wrong. If the dearer errors truly cost half as much, this rule costs "
            f"{half[0]:.3g} a row, where a rule for those costs would cost {half[1]:.3g}. If they cost twice "
            f"as much, it costs {double[0]:.3g} against {double[1]:.3g}."
        ),
        figures.costs(table, float(loss[is_dear].max())),
    ]
    shown = table.rename(index="{:g}".format)
    answer.add_table(
        "other-costs", "The held-out cost per row, if the costs were otherwise", table, True, shown=shown
    )
