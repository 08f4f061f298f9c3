"""Pair R's figures with the port's, and judge each.

Panels are paired, and not whole figures, since a port may draw four plots where R draws one of four panels.
Those that agree are paired first. Each one that is left gets the likeliest of the port's that are left.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from bdt._data import Floats
from bdt._errors import listed
from bdt.parity.figures._form import MOST_VALUES, Figure, Panel
from bdt.parity.figures._labels import CLOSE_LIKENESS, likeness, words_in
from bdt.parity.figures._numbers import joined
from bdt.parity.figures._outcome import PanelOutcome, no_spots
from bdt.parity.figures._panels import compare_panels
from bdt.parity.judge import Rule

# Each of R's panels is tried with this many of the port's, the likeliest first.
_MOST_TRIALS = 12
# The weights of the evidence that two panels belong together, beside 1 for having all the same words.
_SAME_EXTENT = 1.0
_NEAR_IN_ORDER = 1.0
_SAME_FIGURE = 0.5
_SHARED_MARKS = 2.0
_NO_FAULT = 1.0
_LEAST_SCORE = 1.0


@dataclass
class FigureOutcome(PanelOutcome):
    """This is what became of one of R's figures."""

    partners: list[Figure] = field(default_factory=list)
    # For each figure, where the marks that differ lie, as shares of its picture's width and height.
    spots: dict[Figure, Floats] = field(default_factory=dict)

    @property
    def agrees(self) -> bool:
        return bool(self.partners) and super().agrees


# A reading that does not fit gives infinities and NaN, and those agree with nothing.
@np.errstate(all="ignore")
def compare_figures(
    rules: Mapping[Figure, Rule], python: Sequence[Figure], by_hand: Mapping[Figure, Sequence[Figure]] = {}
) -> dict[Figure, FigureOutcome]:
    """Compare each of R's figures, by its own rule, with the port's. `by_hand` has the user's own pairs."""
    pairing = _Pairing(rules, python, by_hand)
    # Most panels agree with the likeliest, and once those are gone the others have few left to try.
    pairing.pair_those_that_agree(trials=1)
    pairing.pair_those_that_agree(_MOST_TRIALS)
    pairing.pair_the_rest()
    return {figure: pairing.outcome_of(figure) for figure in rules}


class _Pairing:
    """This holds the pairs of panels so far, and remembers each comparison that has been made."""

    def __init__(
        self,
        rules: Mapping[Figure, Rule],
        python: Sequence[Figure],
        by_hand: Mapping[Figure, Sequence[Figure]],
    ) -> None:
        self._python, self._by_hand = python, by_hand
        self._r_panels = [panel for figure in rules for panel in figure.panels]
        self._panels = [panel for figure in python for panel in figure.panels]
        self._figure_of = {panel: figure for figure in (*rules, *python) for panel in figure.panels}
        self._order = {
            panel: (at + 0.5) / len(side)
            for side in (self._r_panels, self._panels)
            for at, panel in enumerate(side)
        }
        self._pairs: dict[Panel, Panel] = {}
        self._compared = cache(lambda r, python: compare_panels(r, python, rules[self._figure_of[r]]))
        summary_of = cache(_summary_of)
        self._likeness = cache(lambda r, python: _likeness(summary_of(r), summary_of(python)))

    @property
    def _lone(self) -> list[Panel]:
        return [panel for panel in self._r_panels if panel not in self._pairs]

    def _likeliest(self, r: Panel) -> list[Panel]:
        """Return the free panels that one of R's may be paired with."""
        given = {figure for partners in self._by_hand.values() for figure in partners}
        allowed = self._by_hand.get(self._figure_of[r]) or [
            candidate for candidate in self._python if candidate not in given
        ]
        taken = set(self._pairs.values())
        free = [panel for figure in allowed for panel in figure.panels if panel not in taken]
        return sorted(free, key=lambda panel: -self._evidence(r, panel))[:_MOST_TRIALS]

    def _evidence(self, r: Panel, python: Panel) -> float:
        siblings = (self._pairs.get(panel) for panel in self._figure_of[r].panels)
        is_with_them = any(panel and self._figure_of[panel] is self._figure_of[python] for panel in siblings)
        nearness = 1 / (1 + abs(self._order[r] - self._order[python]) * len(self._r_panels))
        return self._likeness(r, python) + _NEAR_IN_ORDER * nearness + _SAME_FIGURE * is_with_them

    def pair_those_that_agree(self, trials: int) -> None:
        """Pair panels that agree in full. One that shows more may be the partner of another."""
        for r in self._lone:
            for python in self._likeliest(r)[:trials]:
                outcome = self._compared(r, python)
                if outcome.agrees and not outcome.unchecked:
                    self._pairs[r] = python
                    break

    def pair_the_rest(self) -> None:
        """Pair each panel that is left with the likeliest, so that the report can say how they differ."""
        is_one_for_one = len(self._r_panels) == len(self._panels)
        scored = [
            (self._evidence(r, python) + _evidence_of_marks(self._compared(r, python)), r, python)
            for r in self._lone
            for python in self._likeliest(r)
        ]
        for score, r, python in sorted(scored, key=lambda candidate: -candidate[0]):
            is_likely = score >= _LEAST_SCORE or is_one_for_one or self._figure_of[r] in self._by_hand
            if is_likely and r not in self._pairs and python not in self._pairs.values():
                self._pairs[r] = python

    def outcome_of(self, figure: Figure) -> FigureOutcome:
        paired = [panel for panel in figure.panels if panel in self._pairs]
        outcome = FigureOutcome(partners=list(dict.fromkeys(self._figure_of[self._pairs[r]] for r in paired)))
        for number, r in enumerate(figure.panels if paired else (), 1):
            name = f"the panel {r.title!r}" if r.title else f"panel {number}"
            if r in self._pairs:
                self._add_panel(outcome, r, f"In {name}: " if len(figure.panels) > 1 else "")
            else:
                outcome.faults.append(f"The port has nothing for {name}.")
        outcome.faults += list(self._exchanged_names(paired))[:1]
        self._add_spare_panels(outcome, figure)
        # A figure of the port's that could not be read may well be the partner of one that has none.
        unreadable = [candidate for candidate in self._python if figure.panels and not candidate.panels]
        outcome.doubts += [
            *_obstacles("R's", [figure]),
            *_obstacles("The port's", outcome.partners or unreadable),
        ]
        return outcome

    def _add_panel(self, outcome: FigureOutcome, r: Panel, where: str) -> None:
        found = self._compared(r, self._pairs[r])
        outcome.add(found, where)
        for panel, spots in ((r, found.r_spots), (self._pairs[r], found.python_spots)):
            earlier = outcome.spots.get(self._figure_of[panel], no_spots())
            outcome.spots[self._figure_of[panel]] = np.vstack([earlier, _in_the_picture(panel, spots)])

    def _exchanged_names(self, paired: Sequence[Panel]) -> Iterator[str]:
        """Yield a sentence for each panel that has another's title, captions or file in the port."""
        everyone = list(self._pairs)
        # The freer a name is, the closer must a rival be to count against a pair.
        namings: list[tuple[Callable[[Panel], str], Sequence[Panel], float]] = [
            (lambda panel: panel.title, paired, 0.0),
            (lambda panel: panel.title, everyone, CLOSE_LIKENESS),
            (lambda panel: panel.title or " ".join(panel.captions), paired, CLOSE_LIKENESS),
            (lambda panel: self._figure_of[panel].file, everyone, 1.0),
        ]
        for name_of, rivals, least in namings:
            r_names, names = [name_of(r) for r in rivals], [name_of(self._pairs[r]) for r in rivals]
            scores = likeness(r_names, names)
            for at, r in enumerate(rivals):
                rival = min(scores[at].max(), scores[:, at].max())
                if r in paired and r_names[at] and names[at] and scores[at, at] < rival >= least:
                    yield f"What R calls {r_names[at]!r} is called {names[at]!r} in the port."

    def _add_spare_panels(self, outcome: FigureOutcome, figure: Figure) -> None:
        """Note the port's panels that have no partner. Only a further facet is a fault."""
        taken = set(self._pairs.values())
        has_facets = len(figure.panels) > 1 and all(panel.title for panel in figure.panels)
        for partner in outcome.partners:
            facets = [panel.kinds for panel in partner.panels if panel in taken and has_facets]
            for panel in (panel for panel in partner.panels if panel not in taken):
                if panel.title and panel.kinds in facets:
                    outcome.faults.append(f"The port has the further panel {panel.title!r}.")
                else:
                    outcome.add(PanelOutcome(unchecked=["The port's figure has a further panel."]))


def _summary_of(panel: Panel) -> tuple[set[str], Floats]:
    """Return a panel's words, and the ends of its marks along each axis."""
    texts = [panel.title, panel.x.title, panel.y.title, *panel.captions]
    ends = []
    for side in "xyz":
        values = joined([layer.along(side) for layer in panel.layers if layer.kind != "text"])
        if len(values := values[np.isfinite(values)]):
            ends += [values.min(), values.max()]
    return {word for text in texts for word in words_in(text)}, np.array([end for end in ends if end])


def _likeness(r: tuple[set[str], Floats], python: tuple[set[str], Floats]) -> float:
    (r_words, r_ends), (words, ends) = r, python
    shared_ends = np.isclose(r_ends[:, None], ends, 1e-6, 0).any(axis=1).sum()
    share_of_words = len(r_words & words) / max(len(r_words | words), 1)
    return share_of_words + _SAME_EXTENT * float(shared_ends) / max(len(r_ends), 1)


def _evidence_of_marks(outcome: PanelOutcome) -> float:
    return _SHARED_MARKS * outcome.likeness + _NO_FAULT * (not (outcome.faults or outcome.doubts))


def _obstacles(whose: str, figures: Sequence[Figure]) -> Iterator[str]:
    if any(figure.is_too_large for figure in figures):
        yield f"{whose} figure has more than {MOST_VALUES:,} points, which is the limit."
    if unread := [name for figure in figures for name in figure.unread]:
        yield f"{whose} figure has what bdt cannot read: {listed(dict.fromkeys(unread))}."


def _in_the_picture(panel: Panel, spots: Floats) -> Floats:
    """Convert spots to shares of the picture. One across the panel goes to its middle."""
    columns = []
    for axis, values in zip((panel.x, panel.y), spots.T, strict=True):
        if len(axis.values) != len(axis.places) or len(axis.values) < 2:
            return no_spots()
        order = np.argsort(axis.values)
        places = np.interp(values, axis.values[order], axis.places[order], np.nan, np.nan)
        columns.append(np.where(np.isfinite(values), places, axis.places.mean()))
    placed = np.column_stack(columns)
    return np.delete(placed, np.isnan(placed).any(axis=1), axis=0)
