"""Each line that a verdict draws, tried from just either side of it."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from bdt.analysis.evaluation._score import Score
from bdt.analysis.evaluation._significance import ChanceTest
from bdt.analysis.evaluation._verdict import Colour, first_sentence, judged
from bdt.analysis.sections._answer import Answer
from bdt.analysis.sections._calibration import _add_withholding
from bdt.evaluation import Arrangements, too_few_arrangements

pytestmark = pytest.mark.usefixtures("without_figures")


def score_of(hits, counts=(20, 20)):
    """Classes of these sizes, of which so many rows are found. The rest go to the next class."""
    truth = np.repeat(np.arange(len(counts)), counts)
    is_found = np.concatenate([np.arange(count) < found for count, found in zip(counts, hits, strict=True)])
    decided = np.where(is_found, truth, (truth + 1) % len(counts))
    return Score(list("abcd")[: len(counts)], truth, decided, None, None, 0, None, True)


def colour_of(hits, p_value=0.001, shortage=""):
    return judged(score_of(hits), ChanceTest(p_value, "test", "", shortage=shortage)).colour


@pytest.mark.parametrize(("p_value", "colour"), [(0.0499, Colour.GREEN), (0.05, Colour.AMBER)])
def test_green_needs_p_under_five_percent(p_value, colour):
    assert colour_of([18, 18], p_value) is colour


@pytest.mark.parametrize(("hits", "colour"), [([20, 10], Colour.GREEN), ([20, 9], Colour.AMBER)])
def test_green_needs_half_of_every_class(hits, colour):
    assert colour_of(hits) is colour


@pytest.mark.parametrize(("hits", "colour"), [([10, 10], Colour.RED), ([10, 11], Colour.GREEN)])
def test_a_tie_with_guessing_is_red(hits, colour):
    assert colour_of(hits) is colour


def test_a_test_that_could_not_have_been_significant_is_never_green():
    assert colour_of([18, 18], shortage="Too few groups.") is Colour.AMBER


# One group of n in the first class can be chosen in n ways, and the least p is then 1 / n.
@pytest.mark.parametrize(("groups", "are_too_few"), [(20, True), (21, False)])
def test_groups_are_too_few_if_p_cannot_be_under_five_percent(groups, are_too_few):
    arrangements = Arrangements(np.array([0] + [1] * (groups - 1)), np.arange(groups))
    assert bool(too_few_arrangements(arrangements)) == are_too_few


@pytest.fixture
def withheld():
    """Each class has four rows. The first of a's and the last two of b's are in doubt."""
    answer, best = Answer(""), np.array([0.55, 1, 1, 1, 1, 1, 0.55, 0.55])
    _add_withholding(answer, best, score_of([3, 2], counts=[4, 4]))
    return answer.tables


def test_withheld_rows_are_counted_as_found_or_missed(withheld):
    assert withheld["reject-by-class"].to_numpy().tolist() == [[3, 1, 1, 0], [2, 0, 2, 2]]


def test_the_error_on_the_rest_counts_only_wrong_decisions(withheld):
    assert withheld["reject"].iloc[-1].tolist() == [3 / 8, 1 / 5]


@pytest.mark.parametrize(
    ("hits", "p_value", "ending"),
    [
        ([18, 18], 0.0499, "(90.0%)."),
        ([18, 18], 0.05, "which may be noise."),
        ([10, 10], 0.5, "which is no better than guessing."),
    ],
)
def test_the_first_sentence_says_if_the_result_is_worth_nothing(hits, p_value, ending):
    trial = SimpleNamespace(name="lda", how="leaving one out", score=score_of(hits))
    assert first_sentence(trial, ChanceTest(p_value, "test", "")).endswith(ending)


def assessment_of(counts, hits):
    return judged(score_of(hits, counts), ChanceTest(0.001, "test", ""))


@pytest.mark.parametrize(
    ("count", "found", "colour"), [(0, 0, Colour.GREEN), (1, 1, Colour.GREEN), (1, 0, Colour.AMBER)]
)
def test_a_class_of_one_row_must_be_found_too(count, found, colour):
    assert assessment_of([20, 20, count], [20, 20, found]).colour is colour


def test_the_other_classes_that_are_missed_are_counted():
    assert assessment_of([20] * 4, [20, 10, 9, 2]).text.endswith("and under half of 1 other class.")


@pytest.mark.parametrize(("features", "outcome"), [("Petal.Width", "passed"), ("noise", "failed")])
def test_the_box_has_the_verdicts_colour(analyze, iris, features, outcome):
    # The classes have nearly the same values, so a row that is left out pushes its own class away.
    values = np.random.default_rng(1).normal(size=50)
    noise = np.concatenate([values, values + 1e-3, values + 2e-3])
    analyze(iris.assign(noise=noise), "--class", "Species", "--features", features)
    assert f'class="verdict {outcome}"' in Path("bdt-analysis/report.html").read_text("utf-8")
