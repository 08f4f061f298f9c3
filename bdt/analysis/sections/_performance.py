"""Say how good the main model is."""

import numpy as np
import pandas as pd

from bdt._data import Floats
from bdt._errors import counted
from bdt.analysis._wording import in_words
from bdt.analysis.evaluation._held_out import IN_FOLDS, IN_FOLDS_OF_GROUPS, ONE_GROUP_OUT, ONE_OUT
from bdt.analysis.evaluation._intervals import accuracy_interval, class_interval
from bdt.analysis.evaluation._roc import class_to_find
from bdt.analysis.evaluation._score import Score
from bdt.analysis.evaluation._significance import ChanceTest
from bdt.analysis.evaluation._study import ON_TEST, Study
from bdt.analysis.evaluation._verdict import Assessment, headline
from bdt.analysis.sections import _figures as figures
from bdt.analysis.sections._answer import MOST_ROWS, Answer
from bdt.evaluation import Roc
from bdt.report import Paragraph

_METHODS = {
    ONE_OUT: "Each row was classified by a fit to all the other rows. That takes them as independent.",
    IN_FOLDS: "Each tenth of the rows was classified by a fit to the rest. That takes them as independent.",
    ONE_GROUP_OUT: "Each group was classified by a fit to all the others, and intervals count groups.",
    IN_FOLDS_OF_GROUPS: "Each fold was classified by a fit to the rest, and intervals count groups.",
    ON_TEST: "The rows of the test file took no part in the fit, or in the choice of the class to guess.",
}
_PERCENT = ".1%"
_MOST_CLASSES_IN_A_TABLE = 11


def confusion_table(score: Score) -> pd.DataFrame:
    table = pd.DataFrame(
        score.confusion, pd.Index(score.labels, name="True ↓  Predicted →"), [*score.labels, "(none)"]
    )
    return table if score.confusion[:, -1].any() else table.iloc[:, :-1]


def how_good(study: Study, test: ChanceTest, judgement: Assessment, curve: Roc | None) -> Answer:
    trial, answer = study.main, Answer("How good is it?")
    score, (low, high) = trial.score, accuracy_interval(trial.score)
    text = f"{headline(trial)} The 95% interval runs from {low:.1%} to {high:.1%}. {_METHODS[trial.how]}"
    answer.blocks += [
        Paragraph(sentence)
        for sentence in (text, _terms(study), _flattering_figure(study), f"{judgement.text} {test.account}")
        if sentence
    ]
    if test.null is not None and len(test.null):
        answer.blocks.append(figures.null_distribution(score, test.null))
        answer.tables["permutations"] = pd.DataFrame(
            {"risk": test.null}, pd.RangeIndex(1, len(test.null) + 1, name="permutation")
        )
    classes = _classes(score)
    formats = dict.fromkeys(("rate", "95% from", "95% to", "precision"), _PERCENT)
    shown = classes if len(classes) <= MOST_ROWS else classes.sort_values("rate", kind="stable")
    caption = "Each class: the share of its rows that are found, and of the rows called so that are right"
    answer.add_table("classes", caption, classes, formats=formats, shown=shown)
    _add_confusions(answer, score)
    if curve is not None:
        _add_roc(answer, score, curve)
    _add_rows(answer, study, study.posterior)
    return answer


def _terms(study: Study) -> str:
    """State the priors and the costs, if the user gave any."""
    sentences = []
    if study.prior is not None:
        priors = (
            f"{value:.3g} for {label!r}" for label, value in zip(study.labels, study.prior, strict=True)
        )
        sentences.append(f"The priors are {in_words(priors)}.")
    if study.loss is not None:
        unusual = np.argwhere(study.loss != 1 - np.eye(len(study.loss)))
        costs = (
            f"calling {study.labels[true]!r} {study.labels[said]!r} costs {study.loss[said, true]:g}"
            for said, true in unusual
        )
        sentences.append(
            "Each row goes to the class of least risk: "
            f"{in_words([*costs, 'any other error costs 1'], most=7)}."
        )
    return " ".join(sentences)


def _flattering_figure(study: Study) -> str:
    if study.steps is None:
        return ""
    text = (
        "The selection of variables never saw a held-out row."
        if study.test is not None
        else "The variables were selected afresh in each fold."
    )
    flattering = study.flattering
    return (
        f"{text} Selecting once from all the rows, and only then holding some out, would have claimed "
        f"{flattering.accuracy:.1%}."
        if flattering
        else text
    )


def _classes(score: Score) -> pd.DataFrame:
    low, high = np.transpose([class_interval(score, code) for code in range(len(score.labels))])
    with np.errstate(invalid="ignore"):
        rates = {
            "rate": score.hits / score.counts,
            "95% from": low,
            "95% to": high,
            "precision": score.hits / score.confusion[:, :-1].sum(axis=0),
        }
    return pd.DataFrame(
        {"rows": score.counts, "found": score.hits, **rates}, index=pd.Index(score.labels, name="class")
    )


def _add_confusions(answer: Answer, score: Score) -> None:
    table = confusion_table(score)
    errors = score.confusion[:, :-1] * (1 - np.eye(len(score.labels), dtype=int))
    places = zip(
        *np.unravel_index(np.argsort(-errors, axis=None, kind="stable")[:3], errors.shape), strict=True
    )
    commonest = [
        f"{score.labels[true]!r} called {score.labels[said]!r} ({counted(int(errors[true, said]), 'row')})"
        for true, said in places
        if errors[true, said]
    ]
    if commonest:
        answer.blocks.append(
            Paragraph(f"The commonest error{'s are' if commonest[1:] else ' is'} {in_words(commonest)}.")
        )
    is_large = len(table) > _MOST_CLASSES_IN_A_TABLE
    answer.add_table("confusion", "The confusion matrix", table, folded=is_large, is_whole=True)


def _add_roc(answer: Answer, score: Score, curve: Roc) -> None:
    positive, label = class_to_find(score), curve.positive
    sensitivity, specificity = (score.hits / score.counts)[[positive, 1 - positive]]
    answer.blocks += [
        Paragraph(
            f"The area under the ROC curve is {curve.auc:.3f}, with a 95% interval from "
            f"{curve.interval[0]:.3f} to {curve.interval[1]:.3f}. For {label!r}, the sensitivity is "
            f"{sensitivity:.1%} and the specificity {specificity:.1%}. --cost and --prior trade one for the "
            "other."
        ),
        figures.roc_curve(curve, sensitivity, specificity),
    ]
    columns = {"sensitivity": curve.sensitivities, "specificity": curve.specificities}
    answer.tables["roc"] = pd.DataFrame(columns, index=pd.Index(curve.thresholds, name="threshold"))


def _add_rows(answer: Answer, study: Study, posterior: Floats) -> None:
    score, rows = study.main.score, study.held_out.frame.index.rename("row")
    table = pd.DataFrame(posterior, rows, [f"posterior_{label}" for label in score.labels], copy=False)
    for at, (title, codes) in enumerate((("true", score.truth), ("predicted", score.decided))):
        table.insert(at, title, pd.Series(pd.Categorical.from_codes(codes, pd.Index(score.labels)), rows))
    wrong = np.flatnonzero(score.decided != score.truth)
    surest = np.sort(wrong[np.argsort(posterior[wrong, score.truth[wrong]], kind="stable")[:MOST_ROWS]])
    chances = {
        "P(true)": posterior[surest, score.truth[surest]],
        "P(predicted)": posterior[surest, score.decided[surest]],
    }
    if len(wrong):
        caption = (
            f"The {counted(len(wrong), 'misclassified row')}"
            if len(wrong) == len(surest)
            else f"The {len(surest)} worst of the {len(wrong):,} misclassified rows"
        )
        answer.add_table(
            "held-out",
            caption,
            table.iloc[surest, :2].assign(**chances),
            folded=True,
            formats=dict.fromkeys(chances, ".3g"),
        )
    answer.tables["held-out"] = table
