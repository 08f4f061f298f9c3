"""The referee of the differential campaign must not let a fault through. A stand-in plays R."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import bdt
from bdt.parity.judge import Refusal
from bdt.parity.values import plain, unnamed
from r_reference.cases.discriminant import cv_case
from tests.differential import campaign, formulas, true_discriminant
from tests.differential.problem import Problem
from tests.differential.referee import Finding, judge

CODES = np.repeat([0, 1], 8)
X = np.random.default_rng(1).normal(size=(16, 2)) + CODES[:, None]


class StandIn:
    def __init__(self, answer):
        self._answer = answer if isinstance(answer, Refusal) else plain(answer)

    def answer(self, case):
        return self._answer


def answering(problem, answer):
    return replace(problem, case=replace(problem.case, python=lambda **inputs: answer))


def refusing(problem, message):
    def refuse(**inputs):
        raise bdt.BdtError(message)

    return replace(problem, case=replace(problem.case, python=refuse))


@pytest.fixture
def problem():
    return Problem(
        cv_case("lda", "lda", {"x": X, "grouping": CODES}),
        lambda change: {"posterior": true_discriminant.lda_left_out(change(X), CODES)},
        levels=["0", "1"],
    )


@pytest.fixture
def right(problem):
    return problem.case.python(**problem.case.inputs)


@pytest.mark.parametrize("label", ["the other", None])
@pytest.mark.parametrize(
    ("our_error", "r_error", "entry", "finding"),
    [
        (1e-13, 1e-11, None, Finding.ROUNDING),
        (1e-6, -1e-6, None, Finding.ROUNDING),
        (0, 1e-3, None, Finding.KNOWN),
        (0, np.nan, None, Finding.KNOWN),
        (0, 1e-3, "a listed difference", Finding.KNOWN),
    ],
)
def test_a_wrong_label_fails_on_every_path(problem, right, our_error, r_error, entry, finding, label):
    problem = replace(problem, known_difference=lambda ours, theirs: entry)
    ours, theirs = (right | {"posterior": right["posterior"] * (1 + error)} for error in (our_error, r_error))
    assert judge(answering(problem, ours), StandIn(theirs)).finding is finding
    labels = right["labels"].values.copy()
    labels[3] = label and {"0": "1", "1": "0"}[labels[3]]
    ruling = judge(answering(problem, ours | {"labels": unnamed(labels)}), StandIn(theirs))
    assert ruling.finding is Finding.UNEXPLAINED
    assert "labels: row 3" in ruling.note


@pytest.mark.parametrize("r_error", [0.5, np.nan, -1])
def test_a_useless_answer_of_rs_does_not_excuse_ours(problem, right, r_error):
    ours, theirs = (right | {"posterior": right["posterior"] * (1 + error)} for error in (1e-9, r_error))
    ruling = judge(answering(problem, ours), StandIn(theirs))
    assert ruling.finding is Finding.UNEXPLAINED
    assert "9.0 true digits" in ruling.note


@pytest.mark.parametrize(
    ("r_says", "we_say", "finding"),
    [
        (
            "variable 1 appears to be constant within groups",
            "is constant within classes",
            Finding.BOTH_REFUSE,
        ),
        ("unexpected symbol", "is constant within classes", Finding.UNEXPLAINED),
        ("variable 1 appears to be constant within groups", "`tol` must be a number", Finding.UNEXPLAINED),
        ("infinite, NA or NaN values in 'x'", "is constant within classes", Finding.UNEXPLAINED),
    ],
)
def test_two_errors_count_only_as_a_listed_pair(r_says, we_say, finding):
    problem = refusing(campaign.problem("lda", 0), we_say)
    assert judge(problem, StandIn(Refusal(r_says))).finding is finding


@pytest.mark.parametrize("outlier", [1.5e-3, 1e-2])
def test_leave_one_outs_truth_keeps_a_direction_however_much_of_it_one_row_holds(outlier):
    x = np.column_stack([X[:, 0], X[:, 0] + 1e-5 * X[:, 1]])
    x[0, 1] += outlier
    others = true_discriminant.Lda(x[1:], CODES[1:], [0.5, 0.5], tol=1e-20)
    expected = others.parts(x[:1])["posterior"].astype(float)
    assert expected.min() > 0
    found = true_discriminant.lda_left_out(x, CODES)[:1].astype(float)
    np.testing.assert_allclose(found, expected, rtol=1e-12)


def test_a_formulas_truth_comes_from_rs_model_matrix():
    frame = pd.DataFrame({"x": X[:, 0], "g": np.array(["p", "q", "r"])[np.arange(16) % 3]})

    def finding(r_column):
        design = {"x": r_column[:, None], "codes": np.arange(16) % 3}
        problem = formulas.formula_problem("g ~ x", frame, design)
        data = frame.assign(x=r_column)
        theirs = problem.case.python(data=data, newdata=data[:5])
        return judge(problem, StandIn(theirs | {"svd": theirs["svd"] * (1 + 1e-9)})).finding

    assert finding(X[:, 0]) is Finding.KNOWN
    assert finding(X[:, 0] * (1 + 1e-6)) is Finding.UNEXPLAINED
