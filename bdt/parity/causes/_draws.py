"""Explain a difference in values that come from random numbers, with advice that names only what bdt has."""

from bdt._errors import listed
from bdt.parity.causes._evidence import Explanation
from bdt.parity.judge import Cause, Hints, Origins
from bdt.r import RRandom

_R_DRAWS = """rbeta rbinom rcauchy rchisq rexp rf rgamma rgeom rhyper rlnorm rlogis rmultinom rnbinom rnorm
rpois rsignrank rt runif rweibull rwilcox rWishart""".split()  # noqa: SIM905
_SPLITTERS = """train_test_split KFold StratifiedKFold RepeatedKFold RepeatedStratifiedKFold ShuffleSplit
StratifiedShuffleSplit""".split()  # noqa: SIM905
# What bdt has for each of R's ways to split rows.
_SPLITS = {
    "createDataPartition": "bdt.create_data_partition",
    "createFolds": "bdt.create_folds",
    "sample.split": "bdt.sample_split",
    "sample": "bdt.RRandom(seed).sample",
    "sample.int": "bdt.RRandom(seed).sample",
}
_HAND_OVER = "Have R write what it drew to a file, and let the port read that."


def random_stream(hints: Hints) -> Explanation | None:
    """Explain a difference by the generators, if R drew random numbers and the port cannot have the same."""
    origins = hints.origins()
    if origins is None or not (hints.drew and (hints.port_drew or origins.generator)):
        return None
    return Explanation(Cause.RANDOM_STREAM, _advice(origins))


def _advice(origins: Origins) -> str:
    if origins.generator:
        return f"R's script chose the generator {origins.generator!r}, which bdt lacks. {_HAND_OVER}"
    if lacking := [name for name in _R_DRAWS if name in origins.calls and not hasattr(RRandom, name)]:
        return f"R draws with {listed(lacking)}, which bdt.RRandom lacks. {_HAND_OVER}"
    if splitter := next((name for name in _SPLITTERS if name in origins.port_calls), None):
        in_bdt = next((function for name, function in _SPLITS.items() if name in origins.calls), None)
        remedy = f"Split them with {in_bdt}, with R's arguments." if in_bdt else _HAND_OVER
        return (
            f"The port splits its rows with {splitter}, whose generator is not R's, even with the same seed. "
            + remedy
        )
    return (
        "R drew random numbers here, and the port drew from another generator, which differs even with "
        "the same seed. Draw with bdt.RRandom(seed), with R's arguments and in R's order."
    )
