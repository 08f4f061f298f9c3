"""Where people trip between R and Python. Expected values were printed by R 4.4.3 with MASS 7.3-66."""

import numpy as np
import pytest

import bdt
from r_reference.cases.data import THREE_CLASSES, THREE_X, TIED, TWO_CLASSES, TWO_X


def as_printed(expected):
    return pytest.approx(expected, rel=1e-11, abs=0)


@pytest.mark.parametrize(
    ("function", "method", "expected"),
    [
        (bdt.lda, "moment", 0.396506286419),
        (bdt.lda, "mle", 0.348322521716),
        (bdt.qda, "moment", 0.878864312289),
        (bdt.qda, "mle", 0.942788656079),
    ],
)
def test_the_covariance_divisor(function, method, expected):
    assert function(TWO_X, TWO_CLASSES, method=method).predict([2.7, 2.4]).posterior[0, 0] == as_printed(
        expected
    )


def test_axes_are_not_the_rules_weights():
    fit = bdt.lda(TWO_X, TWO_CLASSES)
    assert fit.scaling[:, 0] == as_printed([1.88897469758, -1.33422700646])
    assert fit.rule.boundary("b", "a").normal == as_printed([7.56922034896, -5.34631735426])


def test_svd_squared_is_not_an_eigenvalue():
    fit = bdt.lda(THREE_X, THREE_CLASSES)
    assert fit.svd**2 == as_printed([1207.80752228, 20.9095540265])
    assert fit.canonical_correlations == as_printed([0.998142309766, 0.90713905223])


def test_a_nearly_constant_column_is_named():
    column = np.repeat([1, 2], [6, 4]) + 1e-9 * np.arange(1, 11)
    with pytest.raises(bdt.BdtError, match="Variable 3 is constant within classes"):
        bdt.lda(np.column_stack([TWO_X, column]), TWO_CLASSES)


def test_a_column_that_is_constant_in_one_class_names_it():
    with pytest.raises(bdt.BdtError, match="constant within class 'b'"):
        bdt.qda(np.column_stack([TWO_X, [0.4, 1.9, 0.7, 1.1, 0.2, 1.5, 1, 1, 1, 1]]), TWO_CLASSES)


def test_a_class_that_is_too_small():
    with pytest.raises(bdt.BdtError, match="'b' is too small"):
        bdt.qda(TWO_X[:8], TWO_CLASSES[:8])


def test_small_units_are_not_refused():
    posterior = bdt.qda(TWO_X * 1e-3, TWO_CLASSES).predict([2.7e-3, 2.4e-3]).posterior
    assert posterior[0, 0] == as_printed(0.878864312289)


def test_leave_one_out_is_not_a_refit_loop():
    refit = bdt.lda(np.delete(TWO_X, 4, axis=0), np.delete(TWO_CLASSES, 4))
    assert bdt.lda_cv(TWO_X, TWO_CLASSES).posterior[4, 0] == as_printed(0.039544097677)
    assert refit.predict(TWO_X[4]).posterior[0, 0] == as_printed(0.0331720411367)


def test_predicting_moves_the_random_stream():
    rng = bdt.RRandom(1)
    bdt.lda(THREE_X, THREE_CLASSES).predict(THREE_X, rng=rng)
    assert rng.runif(1) == as_printed([0.201681931037])


def test_ties_give_a_zero_bandwidth():
    assert [bdt.bandwidth_nrd(column) for column in TIED.values()] == [
        pytest.approx(7.482521724, abs=5e-10),
        0,
    ]
    with pytest.raises(bdt.BdtError, match=r"`y` has a bandwidth of zero.*Give `h`"):
        bdt.kde2d(**TIED)


def test_ginv_is_not_pinv():
    assert bdt.ginv(np.diag([4e9, 2])) == as_printed(np.diag([2.5e-10, 0]))


def test_one_seed_gives_rs_numbers():
    assert bdt.RRandom(2024).runif(2) == as_printed([0.836942540482, 0.320867532631])
    assert bdt.RRandom(2024).rnorm(1) == as_printed([0.98196941135])


def test_one_seed_gives_two_splits():
    assert bdt.RRandom(2024).sample(20, 6).tolist() == [2, 5, 13, 17, 18, 9]
    assert bdt.RRandom(2024, "Rounding").sample(20, 6).tolist() == [17, 7, 13, 12, 8, 11]
