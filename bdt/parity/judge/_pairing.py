"""Pair two scripts' variables by their names."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from bdt.parity.values import folded


def partners_by_name(in_r: Iterable[str], in_python: Iterable[str]) -> dict[str, str]:
    """The same name; or that with underscores for dots; or a name that is alone in being nearly the same."""
    return partners_by_key(in_r, in_python, str, lambda name: name.replace(".", "_"), folded)


def partners_by_key(
    in_r: Iterable[str], in_python: Iterable[str], *keys: Callable[[str], str]
) -> dict[str, str]:
    """Each key in turn pairs the names that are alone, on both sides, in having it."""
    theirs, ours, partners = list(in_r), list(in_python), dict[str, str]()
    for key in keys:
        groups: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for side, (names, taken) in enumerate([(theirs, set(partners)), (ours, set(partners.values()))]):
            for name in (name for name in names if name not in taken):
                groups[key(name)][side].append(name)
        partners |= {left[0]: right[0] for left, right in groups.values() if len(left) == len(right) == 1}
    return partners
