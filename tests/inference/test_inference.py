import numpy as np
import pytest
from hypothesis import given

import bdt
from r_reference.cases.data import IRIS_X
from tests.helpers import assert_digits, covariance, generators


def test_iris_as_spss_prints_it(iris):
    box = bdt.box_m("Species ~ .", data=iris)
    assert [round(statistic, 3) for statistic in (box.m, box.f, box.df, box.df2)] == [
        146.663,
        7.045,
        20,
        77566.751,
    ]
    functions = bdt.lda("Species ~ .", data=iris).summary().canonical_functions
    assert functions.loc["(Constant)"].abs().round(3).tolist() == [2.105, 6.661]


def test_boxs_f_for_one_variable_is_close_to_bartletts_test(iris):
    box = bdt.box_m(iris[["Sepal.Width"]], iris["Species"])
    assert box.f_p_value == pytest.approx(box.p_value, abs=1e-3)


def test_a_selections_formula_gives_its_fit(iris):
    selection = bdt.greedy_wilks("Species ~ .", data=iris, niveau=0.01)
    assert_digits(bdt.lda(selection.formula, data=iris).svd, selection.fit.svd)


def test_two_classes_with_one_mean_are_no_distance_apart():
    summary = bdt.lda([33, 1.1, 1.1, 1.1, 1.1], [2, 0, 1, 2, 0]).summary()
    assert summary.class_distances.loc[0, 1] == 0


@given(generators)
def test_normality_does_not_depend_on_the_coordinates(rng):
    x = rng.exponential(size=(rng.choice([8, 40]), 3))
    other = x @ covariance(rng, 3) + 50
    assert_digits(
        *(
            [bdt.mardia(sample).b1p, bdt.mardia(sample).b2p, bdt.mshapiro_test(sample).statistic]
            for sample in (x, other)
        ),
        10,
    )


@pytest.mark.parametrize(
    ("x", "message"),
    [(IRIS_X[:4], "needs two more"), (IRIS_X[:, [0, 0]], "Variable 2 is"), (np.arange(5_001.0), "5,000")],
)
def test_what_cannot_be_tested(x, message):
    with pytest.raises(bdt.BdtError, match=message):
        bdt.mshapiro_test(x)
