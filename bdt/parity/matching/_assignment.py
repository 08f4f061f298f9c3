"""Make the one assignment that decides the pairs: of all scored candidates, take the best first."""

from collections.abc import Hashable, Iterable
from typing import Generic, NamedTuple, TypeVar

Thing = TypeVar("Thing", bound=Hashable)


class Candidate(NamedTuple, Generic[Thing]):
    score: float
    r: Thing
    python: Thing
    is_shared: bool = False  # it may be taken although its Python side already has a partner


def assigned(candidates: Iterable[Candidate[Thing]]) -> dict[Thing, Candidate[Thing]]:
    """Give each of R's things one candidate at most.

    The result is stable: no two things would both rather be with each other. An assignment that maximises the
    total would instead give up a sure pair for two doubtful ones.
    """
    chosen: dict[Thing, Candidate[Thing]] = {}
    taken: set[Thing] = set()
    for candidate in sorted(candidates, key=lambda candidate: -candidate.score):
        if candidate.r not in chosen and (candidate.is_shared or candidate.python not in taken):
            chosen[candidate.r] = candidate
            if not candidate.is_shared:
                taken.add(candidate.python)
    return chosen
