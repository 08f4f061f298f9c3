"""Seed a stream as R's ``set.seed`` does in the middle of a script, which keeps the kind of sampler."""

from bdt.r._random import RRandom


def seeded_like(rng: RRandom, seed: int) -> RRandom:
    return RRandom(seed, "Rounding" if rng._stream.rounding else "Rejection")


def reseed(rng: RRandom, seed: int) -> None:
    vars(rng).update(vars(seeded_like(rng, seed)))
