"""Say which model does best, and whether it does so by more than noise."""

import numpy as np
import pandas as pd

from bdt._shell import shell_quote
from bdt.analysis._wording import in_words, p_text
from bdt.analysis.evaluation._score import Score
from bdt.analysis.evaluation._study import Study
from bdt.analysis.sections._answer import Answer
from bdt.evaluation import SIGNIFICANCE
from bdt.report import Paragraph


def which_model(study: Study) -> Answer:
    answer, scores = Answer("Which model?"), _on_the_same_rows(study)
    main, rows = scores[0], dict[str, dict[str, object]]()
    for trial, score in zip(study.trials, scores, strict=True):
        rows[trial.name] = {"held out": trial.how, "correct": score.correct, "accuracy": score.accuracy}
        if not score.is_plain:
            rows[trial.name][score.measure] = 1 - score.risk if score.loss is None else score.risk
        rows[trial.name]["p_value"] = np.nan if score is main else score.p_against(main)
    answer.blocks.append(Paragraph(f"{best_model(study)[1]} {_worse_models(study, scores)}".strip()))
    test = "McNemar's exact test" if main.is_plain and main.groups is None else "a paired test"
    test += "" if main.groups is None else " over the groups,"
    answer.add_table(
        "models",
        f"Every model on the same {len(main.truth):,} rows; p is from {test} against {study.main.name}",
        pd.DataFrame.from_dict(rows, orient="index").rename_axis("model"),
        formats={"accuracy": ".1%", "accuracy under the priors": ".1%", "p_value": "p"},
    )
    answer.blocks += [
        Paragraph(f"{name} could not be fitted. {reason}") for name, reason in study.refusals.items()
    ]
    return answer


def best_model(study: Study) -> tuple[bool, str]:
    """Return whether another model is significantly better, and a sentence on that."""
    main, *others = _on_the_same_rows(study)
    to_beat, name = min(main.risk, main.baseline.risk), study.main.name
    rivals = sorted(zip(study.trials[1:], others, strict=True), key=lambda pair: pair[1].risk)
    if not (ahead := [(trial, score) for trial, score in rivals if score.risk < to_beat]):
        bar = name if main.risk < main.baseline.risk else "guessing"
        return False, f"No other model does better than {bar}." if others else "No other model can be fitted."
    # A model that does worse than chance is easy to beat, so a rival must beat chance too.
    clear = [
        (trial, score)
        for trial, score in ahead
        if max(score.p_against(main), score.approximate_p) < SIGNIFICANCE
    ]
    trial, score = (clear or ahead)[0]
    gap = f"its {score.measure} is {score.text} against {main.text}"
    p = p_text(max(score.p_against(main), score.approximate_p))
    if not clear:
        return (
            False,
            f"No model is clearly better than {name}. The best is {trial.name}: {gap}, which may be noise "
            f"({p}).",
        )
    advice = f"To use it, give --method {shell_quote(trial.name)}."
    return True, f"{trial.name} does better than {name}: {gap}, which is more than noise ({p}). {advice}"


def _on_the_same_rows(study: Study) -> list[Score]:
    common = np.all([trial.tried for trial in study.trials], axis=0)
    return [trial.score.of_rows(common[trial.tried]) for trial in study.trials]


def _worse_models(study: Study, scores: list[Score]) -> str:
    pairs = zip(study.trials, scores, strict=True)
    worse = [
        trial.name
        for trial, score in pairs
        if score.risk > scores[0].risk and score.p_against(scores[0]) < SIGNIFICANCE
    ]
    return f"Clearly worse than {study.main.name}: {in_words(worse)}." if worse else ""
