"""Gather what the two scripts' parsed calls tell about a pair of values."""

from collections.abc import Container
from functools import cache, partial

from bdt.parity.items import Item, Side
from bdt.parity.judge import Hints
from bdt.parity.recording import Observation
from bdt.parity.verdicts._code_behind import origins_of, other_generator

# A generator that is made and used up within one statement leaves no other trace.
_MAKE_A_GENERATOR = frozenset(["default_rng", "RandomState", "Random"])
# These give results of about 1, whatever they are given.
_STANDARDISE = frozenset(["scale", "cor", "prcomp", "poly"])
# A sum is forgiven the rounding of terms up to this size, which comes to less than 1e-8.
_MOST_TERMS = 5e3


class HintFinder:
    """This gives the judge and the causes their `Hints`, when it is called with a pair of items."""

    def __init__(self, r: Side) -> None:
        self._most_rows = r.recording.most_rows
        self._generator = other_generator(r.recording.statements)
        self._has_drawn = any(observation.drew for observation in r.recording.observations)
        self.paired: Container[Observation] = ()  # a draw behind one of these is that one's fault

    def __call__(self, item: Item, partner: Item) -> Hints:
        own = _own_observations(item)
        calls = [
            call for observation in own for statement in observation.statements for call in statement.calls
        ]
        drew = self._has_drawn and any(observation.drew for observation in item.first.lineage(self.paired))
        return Hints(
            {call.name for call in calls},
            {name: text for call in calls for name, text in call.options.items()},
            {name for observation in _own_observations(partner) for name in observation.called},
            drew,
            drew and any(map(_draws, partner.lineage())),
            self._most_rows,
            terms_of(item),
            cache(partial(origins_of, item, partner, self._generator)),
        )


def terms_of(item: Item) -> float:
    """Return the size of the terms whose rounding may be all that there is to a sum."""
    own = _own_observations(item)
    is_standardised = any(observation.called & _STANDARDISE for observation in own)
    return min(_MOST_TERMS, max(float(is_standardised), *(observation.terms for observation in own)))


def _own_observations(item: Item) -> list[Observation]:
    """Return an item's observation, and that of the one variable which it prints or writes."""
    shown = [source for source in item.first.inputs if source.name] if item.is_reported else []
    return [item.first, *(shown if len(shown) == 1 else [])]


def _draws(observation: Observation) -> bool:
    """Tell whether the port drew random numbers to make a value."""
    is_seeded = any(
        "random_state" in call.options for statement in observation.statements for call in statement.calls
    )
    return observation.drew or is_seeded or not observation.called.isdisjoint(_MAKE_A_GENERATOR)
