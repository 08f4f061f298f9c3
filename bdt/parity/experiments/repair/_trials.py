"""Choose the order in which edits are tried for one value, alone and together."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, combinations, islice

from bdt.parity.causes.edits import Change, Suspect

Trial = tuple[Suspect, ...]

_MOST_KNOWN, _MOST_OPTIONS, _MOST_PAIRS = 12, 18, 8


def changes_of(trials: Iterable[Trial]) -> list[Change]:
    return list(dict.fromkeys(change for trial in trials for suspect in trial for change in suspect.changes))


def is_a_guess(trial: Trial) -> bool:
    """Tell whether a trial has an option that a search found, and not only known differences."""
    return any(suspect.is_searched for suspect in trial)


def trials_of(known: Sequence[Suspect], options: Callable[[], Sequence[Suspect]]) -> Iterator[Trial]:
    """Yield the known differences, then the calls' own options, and then two of any at once.

    It takes a run to find the `options`, so they are asked for only when they are needed.
    """
    firsts = tuple({suspect.key: suspect for suspect in reversed(known)}.values())[::-1]
    at_once = [firsts] if len(firsts) > 3 else []
    together = chain(at_once, _groups(known, 2), _groups(known, 3))
    yield from islice(chain(_alone(known), _everywhere(firsts), together), _MOST_KNOWN)
    found = options()
    yield from islice(chain(_alone(found), _everywhere(found)), _MOST_OPTIONS)
    pairs = (pair for pair in _groups([*known[:2], *found], 2) if pair[1].is_searched)
    yield from islice(pairs, _MOST_PAIRS)


def _alone(found: Sequence[Suspect]) -> Iterator[Trial]:
    return ((suspect,) for suspect in found)


def _everywhere(found: Sequence[Suspect]) -> Iterator[Trial]:
    """Yield each edit that fits several places, at all of them."""
    alike = defaultdict[object, list[Suspect]](list)
    for suspect in found:
        alike[suspect.known.why, suspect.is_searched and suspect.changes[0].edit].append(suspect)
    return (tuple(group) for group in alike.values() if len(group) > 1)


def _groups(found: Sequence[Suspect], size: int) -> Iterator[Trial]:
    return (group for group in combinations(found, size) if len({suspect.key for suspect in group}) == size)
