"""Find the readings of an axis of categories.

A mark belongs to the nearest category, so dodging and jitter fall away.
"""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from bdt._data import Floats
from bdt.parity.figures._axes import DrawnAxis, Map, UnitConversion, undodged
from bdt.parity.figures._labels import likeness, pair_labels, value_of
from bdt.parity.figures._numbers import nearest
from bdt.parity.judge import Cause

_MOST_CATEGORIES = 5_000


def by_names(r: DrawnAxis, python: DrawnAxis) -> Iterator[UnitConversion]:
    """Pair the categories by their names. Those with unrelated names are paired in their order."""
    if not (r.has_categories and any(python.axis.labels)):
        return
    r_names, names = r.axis.labels, python.axis.labels
    pairs, cause = pair_labels(r_names, names), None
    r_lone = [at for at in np.argsort(r.axis.ticks).tolist() if at not in pairs.values()]
    lone = [at for at in np.argsort(python.axis.ticks).tolist() if at not in pairs]
    if len(lone) == len(r_lone):
        cause = _cause_of_unrelated(
            [(r_names[r_at], names[at]) for r_at, at in zip(r_lone, lone, strict=True)]
        )
        pairs |= zip(lone, r_lone, strict=True)
    codes = np.array([pairs.get(at, len(r_names) + at) for at in range(len(names))], float)
    r_codes = np.arange(len(r_names), dtype=float)
    maps = _at_nearest(python.axis.ticks, codes), _at_nearest(r.axis.ticks, r_codes)
    yield UnitConversion(*maps, [*r_names, *names], cause)


def by_values(r: DrawnAxis, python: DrawnAxis) -> Iterator[UnitConversion]:
    """Read categories as the numbers or dates that they name, if the other side draws those on a scale."""
    for named, other in ((r, python), (python, r)):
        values = np.array([value_of(label) for label in named.axis.labels], float)
        if named.has_categories and not other.has_categories and not np.isnan(values).any():
            targets = other.axis.categories if len(other.axis.categories) else values
            maps = _at_nearest(named.axis.ticks, values), partial(undodged, other.stands, targets)
            yield UnitConversion(*maps) if named is python else UnitConversion(maps[1], maps[0])


def by_order(r: DrawnAxis, python: DrawnAxis) -> Iterator[UnitConversion]:
    """Pair the categories in their order, if names are lacking and those that are there allow it."""
    r_places, places = r.distinct_places, python.distinct_places
    if not (_may_be_categories(r, python) and len(r_places) == len(places) <= _MOST_CATEGORIES):
        return
    r_names, codes = _names_at(r_places, r), np.arange(len(places), dtype=float)
    # An axis that runs the other way may be meant to show the categories in R's order, or in its own.
    for ordered in [places, places[::-1]] if r.axis.is_reversed != python.axis.is_reversed else [places]:
        names = list(zip(r_names, _names_at(ordered, python), strict=True))
        if (unrelated := _unrelated_in_order(names)) is not None:
            shown = [r_name or name or str(at) for at, (r_name, name) in enumerate(names, 1)]
            maps = _at_nearest(ordered, codes), _at_nearest(r_places, codes)
            yield UnitConversion(*maps, shown, _cause_of_unrelated(unrelated))


def _may_be_categories(r: DrawnAxis, python: DrawnAxis) -> bool:
    is_counted = (python.is_named and python.only_counts) or (r.has_tiles and r.only_counts)
    return r.axis.is_discrete or r.has_categories or python.has_categories or is_counted


def _unrelated_in_order(names: Sequence[tuple[str, str]]) -> list[tuple[str, str]] | None:
    """Return the pairs of names that are quite unlike, or None if a name is more like another of R's."""
    both = [pair for pair in names if all(pair)]
    scores = likeness([r_name for r_name, _ in both], [name for _, name in both])
    if not (scores.diagonal() >= scores.max(axis=0, initial=0)).all():
        return None
    return [pair for pair, score in zip(both, scores.diagonal(), strict=True) if not score]


def _at_nearest(places: Floats, results: Floats) -> Map:
    return lambda values: results[nearest(values, places)]


def _cause_of_unrelated(pairs: Sequence[tuple[str, str]]) -> Cause | None:
    """Return a cause unless some pairs of unlike names are only a matter of wording.

    One name may be reworded, and a number may be spelt out. But two names may have changed places.
    """
    are_values = [[value_of(name) is not None for name in pair] for pair in pairs if all(pair)]
    has_another_value = any(all(pair) for pair in are_values)
    return Cause.LABELS if has_another_value or sum(not any(pair) for pair in are_values) > 1 else None


def _names_at(places: Floats, side: DrawnAxis) -> list[str]:
    """Return what an axis calls each of these places. One that only counts them calls them nothing."""
    axis = side.axis
    if not side.is_named:
        is_nameless = side.only_counts or axis.is_discrete or len(axis.periods)
        return ["" if is_nameless else f"{place:.12g}" for place in places]
    ticks = nearest(places, axis.ticks)
    is_labelled = np.abs(axis.ticks[ticks] - places) < np.abs(np.diff(places)).min(initial=np.inf) / 2
    is_labelled |= side.has_categories
    return [
        axis.labels[tick] if has_label else "" for tick, has_label in zip(ticks, is_labelled, strict=True)
    ]
