"""Draws by blocks against draws one at a time, and what `rpois` and `density` refuse."""

import copy
import dataclasses
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st

import bdt
from bdt.r._binomial import _binomial
from bdt.r._block import Block
from bdt.r._exponential import Exponential
from bdt.r._gamma import StudentT, _gamma
from bdt.r._poisson import _poisson
from bdt.r._stream import as_uniforms

SEEDS = st.integers(0, 2**31 - 1)
POSITIVE = st.floats(0.01, 3) | st.floats(3, 60) | st.floats(60, 1e12)
CALLS = st.one_of(
    st.tuples(st.sampled_from(["rexp", "rgamma", "rchisq", "rt", "rpois"]), POSITIVE),
    st.tuples(st.just("rbeta"), POSITIVE, POSITIVE),
    st.tuples(st.just("rbinom"), st.integers(0, 300) | st.integers(300, 2**31 - 2), st.floats(0, 1)),
)


def assert_same_in_pieces(seed, name, count, *parameters, piece=90):
    whole, pieces = bdt.RRandom(seed), bdt.RRandom(seed)
    columns = [np.resize(parameter, count) if np.ndim(parameter) else parameter for parameter in parameters]
    drawn = [
        getattr(pieces, name)(
            min(piece, count - at),
            *(column[at : at + piece] if np.ndim(column) else column for column in columns),
        )
        for at in range(0, count, piece)
    ]
    np.testing.assert_array_equal(getattr(whole, name)(count, *parameters), np.concatenate(drawn))
    assert whole.sample(1000, 5).tolist() == pieces.sample(1000, 5).tolist()
    assert whole.runif(700).tolist() == pieces.runif(700).tolist()


@given(SEEDS, CALLS, st.integers(3000, 9000))
def test_one_large_draw_is_many_small_ones(seed, call, count):
    assert_same_in_pieces(seed, call[0], count, *call[1:])


@given(SEEDS, st.sampled_from(["rgamma", "rpois"]), st.lists(POSITIVE | st.just(0), min_size=2, max_size=4))
def test_so_it_is_with_recycled_parameters(seed, name, parameters):
    assert_same_in_pieces(seed, name, 11_000, parameters)


@pytest.mark.parametrize("call", [("rt", 3), ("rgamma", 0.4), ("rbinom", 200, 0.5), ("rpois", [2, 30])])
def test_and_across_many_blocks(call):
    assert_same_in_pieces(1, call[0], 300_000, *call[1:], piece=20_000)


@pytest.mark.parametrize(
    "sampler",
    [
        Exponential(),
        StudentT(1.0),
        *map(_gamma, [1e-3, 0.7, 1.0, 3.686, 13.1, 1e9]),
        *map(_poisson, [9.9, 10.0, 37.2, 500.0, 1e5, 1e15]),
        _binomial(2e9, 1e-8),
        _binomial(100.0, 0.4),
    ],
    ids=lambda sampler: type(sampler).__name__,
)
def test_guides_never_overrule_the_formulas_on_extreme_words(sampler):
    """A real stream has such words once in billions."""
    rng = np.random.default_rng(1)
    words = rng.integers(2**32, size=20_000, dtype=np.uint32)
    words[::3] >>= rng.integers(20, size=len(words[::3]), dtype=np.uint32)
    words[::7] = rng.choice([0, 1, 2**18, 2**30, 2**31 - 1, 2**31, 2**32 - 1], len(words[::7]))
    with np.errstate(all="ignore"):
        lengths, values_at = sampler.table(Block(words))
        values = values_at(np.arange(19_000))
    u = as_uniforms(words).tolist()
    for at, value in enumerate(values):
        taken = iter(u[at : at + int(lengths[at])])
        assert sampler.one(taken.__next__) == value
        assert list(taken) == []


def test_a_stream_can_be_copied_and_pickled_while_it_has_read_ahead():
    rng = bdt.RRandom(1)
    rng.rexp(5000)
    twins = [copy.deepcopy(rng), pickle.loads(pickle.dumps(rng))]
    assert [twin.runif(2000).tolist() for twin in twins] == [rng.runif(2000).tolist()] * 2


def test_memory_beyond_the_result_is_bounded():
    tracemalloc.start()
    draws = bdt.RRandom(1).rt(3_000_000, 5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < draws.nbytes + 20e6


@pytest.mark.parametrize("name", ["rexp", "rgamma", "rchisq", "rt", "rpois"])
def test_no_draws(name):
    rng = bdt.RRandom(1)
    assert getattr(rng, name)(0, [2, 30]).shape == (0,)
    assert rng.runif(1) == bdt.RRandom(1).runif(1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bdt.RRandom(1).rpois(2, [1, -1]), "`lambda_` is negative"),
        (lambda: bdt.RRandom(1).rpois(1, np.nan), "`lambda_` has a missing"),
        (lambda: bdt.RRandom(1).rpois(1, 1e19), "outgrow integers"),
        (lambda: bdt.density([]), "`x` is empty"),
        (lambda: bdt.density(["a", "b"]), "real numbers"),
        (lambda: bdt.density(bdt.iris()), "one of its columns"),
        (lambda: bdt.density([np.nan], na_rm=True), "only missing"),
        (lambda: bdt.density([1, 2], na_rm="no"), "True or False"),
        (lambda: bdt.density([np.inf], 1), "Give `from_` and `to`"),
        (lambda: bdt.density([1, 2], [1, 2]), "`bw` must be one number"),
        (lambda: bdt.density([1, 2], n=0), "`n` must be from 1"),
        (lambda: bdt.density([1, 2], from_=30, to=1), "backwards"),
        (lambda: bdt.density([1e20, 1e20], 1), "Centre or rescale"),
        (lambda: bdt.density([-1e308, 0, 1, 1e308], "SJ"), "rescale"),
    ],
)
def test_bad_calls(call, message):
    with pytest.raises(bdt.BdtError, match=message):
        call()


def test_a_density_is_frozen_and_takes_a_nullable_column():
    estimate = bdt.density(pd.Series([1, None, 3], dtype="Int64"), na_rm=True)
    assert estimate.y.tolist() == bdt.density([1, 3]).y.tolist()
    assert not estimate.y.flags.writeable
    with pytest.raises(dataclasses.FrozenInstanceError):
        estimate.bw = 1
