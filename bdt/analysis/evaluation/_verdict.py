"""Decide the verdict, and make the box at the top of the report. Green is for a result that should hold."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from bdt._errors import counted
from bdt.analysis._wording import p_text
from bdt.analysis.evaluation._intervals import accuracy_interval
from bdt.analysis.evaluation._score import Score
from bdt.analysis.evaluation._significance import ChanceTest
from bdt.analysis.evaluation._study import Study, Trial
from bdt.evaluation import SIGNIFICANCE
from bdt.report import VerdictBox

_LEAST_SHARE_FOUND = 0.5  # of each class, for a green verdict


class Colour(StrEnum):
    GREEN = "green"
    AMBER = "amber"
    RED = "red"


@dataclass(frozen=True)
class Assessment:
    """This is the verdict on the main model against guessing."""

    colour: Colour
    text: str


def headline(trial: Trial) -> str:
    score = trial.score
    return (
        f"{trial.how.capitalize()}, {trial.name} classifies {score.correct:,} of "
        f"{counted(len(score.truth), 'row')} correctly ({score.accuracy:.1%})."
    )


def first_sentence(trial: Trial, test: ChanceTest) -> str:
    """Return the headline, which says at once if the result is worth nothing."""
    if not trial.score.beats_guessing:
        return f"{headline(trial)[:-1]}, which is no better than guessing."
    return f"{headline(trial)[:-1]}, which may be noise." if test.p_value >= SIGNIFICANCE else headline(trial)


def judged(score: Score, test: ChanceTest) -> Assessment:
    """Assess a score. Green needs it to beat guessing beyond chance, and to find half of every class."""
    subject = "That" if score.is_plain else f"Its {score.measure} is {score.text}, which"
    guess = f"the {score.baseline.text} of always saying {score.labels[score.guess]!r}"
    evidence = f"{p_text(test.p_value)}, {test.name}"
    if not score.beats_guessing:
        return Assessment(Colour.RED, f"{subject} is no better than {guess}. {test.shortage}".strip())
    if test.shortage:
        colour, text = Colour.AMBER, f"{subject} is better than {guess}. {test.shortage}"
    elif test.p_value >= SIGNIFICANCE:
        colour = Colour.AMBER
        text = f"{subject} is better than {guess}, but by no more than noise ({evidence})."
    else:
        colour, text = Colour.GREEN, f"{subject} beats {guess} ({evidence})."
    rates = np.where(score.counts > 0, score.hits / np.maximum(score.counts, 1), 1)
    if rates[worst := rates.argmin()] >= _LEAST_SHARE_FOUND:
        return Assessment(colour, text)
    more = int((rates < _LEAST_SHARE_FOUND).sum()) - 1
    found = f"only {score.hits[worst]:,}" if score.hits[worst] else "none"
    return Assessment(
        Colour.AMBER,
        f"{text} {'But it' if colour is Colour.GREEN else 'It'} finds {found} of the "
        f"{counted(int(score.counts[worst]), 'row')} of {score.labels[worst]!r} ({rates[worst]:.1%})"
        + (f", and under half of {counted(more, 'other class')}." if more else "."),
    )


def box(study: Study, test: ChanceTest, colour: Colour, paragraphs: list[str]) -> VerdictBox:
    score, (low, high) = study.main.score, accuracy_interval(study.main.score)
    groups = [] if study.rows.groups is None else [(f"{study.rows.groups.nunique():,}", "groups")]
    facts = [
        (f"{score.accuracy:.1%}", f"accuracy ({low:.1%} to {high:.1%})"),
        *([(score.text, score.measure)] if not score.is_plain else []),
        (score.baseline.text, f"{score.measure} by guessing"),
        (
            f"{len(study.frame):,} × {study.sample.table.width:,}",
            f"rows and features, in {counted(len(study.labels), 'class')}",
        ),
        *groups,
    ]
    passed = {Colour.GREEN: True, Colour.AMBER: None, Colour.RED: False}[colour]
    return VerdictBox(first_sentence(study.main, test), passed, facts, paragraphs)
