"""Find each of R's results its partner: as asked, by name, by file name, and then by value."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import partial
from pathlib import PurePosixPath

from bdt._errors import BdtError, suggestion
from bdt.parity.audit._examiner import Examiner, is_a_test
from bdt.parity.audit._findings import Found, Pair
from bdt.parity.causes import explained
from bdt.parity.judge import (
    BEYOND_CHANCE,
    Cause,
    Judgement,
    as_table,
    evidence,
    partners_by_key,
    partners_by_name,
)
from bdt.parity.runners import Result, Role, Run
from bdt.parity.values import Array, Parts, Value, folded

_VARIABLES = (Role.LAST, Role.EARLIER, Role.DRAFT)
_DATA = (*_VARIABLES, Role.PRINTED, Role.SELECTION, Role.FILE)
# These leave no doubt that two values are meant as one.
_SAME_NUMBERS = (Cause.NAMES, Cause.ORDER, Cause.TRANSPOSED, Cause.SIGNS, Cause.DIVISOR, Cause.ROUNDING)
_PLACES_APART = 8
_MOST_CANDIDATES = 12
_MOST_PARTS = 30
_MOST_TO_CROSS = 500


class Matchmaker:
    """`wanted` are R's results that should get a partner."""

    def __init__(self, r: Run, port: Run, wanted: Sequence[Result], examiner: Examiner) -> None:
        self._r, self._port, self._wanted, self._examiner = r, port, wanted, examiner
        self._ours = [each for each in port.results if each.load and each.role in _DATA]
        self.pairs: dict[Result, Pair] = {}

    def pair_by_names(self, by_hand: Mapping[str, str]) -> None:
        theirs, ours = (
            {each.name: each for each in run.results if each.name} for run in (self._r, self._port)
        )
        for name, partner in by_hand.items():
            if partner not in ours:
                raise BdtError(
                    f"{self._port.script} leaves no variable {partner!r}. {suggestion(partner, ours)}"
                )
            self.pairs[theirs[name]] = Pair(ours[partner], Found.BY_HAND)
        their_chains, our_chains = _chains(self._r), _chains(self._port)
        free = (
            [name for name in chains if name not in taken]
            for chains, taken in ((their_chains, by_hand), (our_chains, by_hand.values()))
        )
        for name, partner in {**partners_by_name(*free), **by_hand}.items():
            if name in their_chains and partner in our_chains:
                self._pair_chains(their_chains[name], our_chains[partner])
        files = [
            {each.name: each for each in run.results if each.role is Role.FILE and each not in self.pairs}
            for run in (self._r, self._port)
        ]
        if self._r.source == "a table" or self._port.source == "a table":  # which may be a script's variable
            files = [
                {name: chain[-1] for name, chain in chains.items()} | own
                for chains, own in zip((their_chains, our_chains), files, strict=True)
            ]
        keys = str, lambda name: PurePosixPath(name).name, lambda name: folded(PurePosixPath(name).stem)
        for name, partner in partners_by_key(files[0], files[1], *keys).items():
            self.pairs.setdefault(files[0][name], Pair(files[1][partner], Found.BY_FILE_NAME))
        self.pairs = {each: self.pairs[each] for each in self._wanted if each in self.pairs}

    def pair_by_values(self) -> None:
        if not (lone := [each for each in self._wanted if each not in self.pairs]):
            return
        candidates = [each for result in self._ours for each in (result, *self._parts_of(result))]
        sums = sorted(
            (total, at) for at, each in enumerate(candidates) for total in self._examiner.digest(each).sums
        )
        taken, weak = self.taken, dict[Result, list[tuple[Result, Judgement]]]()
        named = set(taken)
        for result in lone:
            near = [candidates[at] for at in _near(sums, self._examiner.digest(result).sums)]
            start = self._between(result)[0]
            near.sort(key=lambda each: self._remoteness(result, each, start) + 3 * (each in taken))
            judged = [(each, self._examiner.judged(result, each)[0]) for each in near[:_MOST_CANDIDATES]]
            if partner := self._beyond_chance(result, judged, named):
                self.pairs[result] = Pair(partner, Found.BY_VALUE, is_sure=False)
                taken.add(partner)
            else:
                weak[result] = [each for each in judged if each[1].agrees]
        for result, agreeing in weak.items():
            if partner := self._in_its_place(result, agreeing):
                self.pairs[result] = Pair(partner, Found.BY_PLACE, is_sure=False)
        self._undo_swaps()
        self._pair_in_line([each for each in lone if each not in self.pairs])

    @property
    def taken(self) -> set[Result]:
        return {pair.partner for pair in self.pairs.values()}

    def likeliest(self, result: Result, free: Sequence[Result]) -> Result | None:
        """A hunch: a value of the same size that is near in its numbers, its name or its place."""
        theirs, (start, end) = self._examiner.digest(result), sorted(self._between(result))

        def score(each: Result) -> float:
            ours = self._examiner.digest(each)
            if not (ours.sums and theirs.sums) or ours.has_numbers != theirs.has_numbers:
                return 0.0
            nearness = min(ours.sums[-1], theirs.sums[-1]) / (max(ours.sums[-1], theirs.sums[-1]) or 1)
            is_alike = ours.size == theirs.size
            likeness = _likeness(result.variable, each.variable) if result.variable else 0.5 * each.is_shown
            return (
                is_alike
                + nearness**8
                + likeness
                + 0.3 * (start < each.order < end)
                + 0.3 * (is_alike and ours.size > 3)
            )

        best = max(free[:500], key=score, default=None)
        return best if best is not None and score(best) > 1.9 else None

    def _pair_chains(self, theirs: list[Result], ours: list[Result]) -> None:
        """The last values meet. Earlier ones meet those that they agree with, and the rest meet in turn."""
        if theirs[-1].role is Role.LAST:
            is_sure = ours[-1].role in (Role.LAST, Role.FUNCTION) and ours[-1].local != "helper"
            self.pairs.setdefault(theirs[-1], Pair(ours[-1], Found.BY_NAME, is_sure))
            theirs, ours = theirs[:-1], ours[:-1]
        if not any(each in self._wanted for each in theirs):
            return
        anchors = [(-1, -1)]
        for at, result in enumerate(theirs):
            later = range(anchors[-1][1] + 1, len(ours))
            same = (place for place in later if self._examiner.judged(result, ours[place])[0].agrees)
            if (place := next(same, None)) is not None:
                anchors.append((at, place))
        ends = [*anchors[1:], (len(theirs), len(ours))]
        for (start, our_start), (end, our_end) in zip(anchors, ends, strict=True):
            count = end - start if end - start == our_end - our_start else 1
            for step in range(start < 0, count):
                result, partner = theirs[start + step], ours[our_start + step]
                is_sure = (
                    len(theirs) == len(ours)
                    and result.role is partner.role is Role.EARLIER
                    and partner.local != "helper"
                )
                self.pairs.setdefault(result, Pair(partner, Found.IN_TURN, is_sure))

    def _undo_swaps(self) -> None:
        """A port may have the right values under each other's names, which only their words can show."""
        by_value = [each for each, pair in self.pairs.items() if pair.found is Found.BY_VALUE]
        theirs = {each: _words(each) for each in by_value}
        ours = {each: _words(self.pairs[each].partner) for each in by_value}
        partners = {each: self.pairs[each].partner for each in by_value}
        for result in by_value[:_MOST_TO_CROSS]:
            size = self._examiner.digest(result).size
            alike = [each for each in by_value if self._examiner.digest(partners[each]).size == size]
            other = max(alike, key=lambda each: len(theirs[result] & ours[each]), default=result)
            # Another's partner has a word of this name, and this one's partner a word of another name.
            has_our_word = (theirs[result] & ours[other]) - ours[result] - theirs[other]
            if has_our_word and any((theirs[each] & ours[result]) - theirs[result] for each in alike):
                self.pairs[result] = Pair(partners[other], Found.BY_WORDS, is_sure=False)

    def _pair_in_line(self, lone: list[Result]) -> None:
        """Tests that are printed between the same two pairs, as many on each side, meet in turn."""
        stretches, taken = defaultdict[tuple[float, float], list[Result]](list), self.taken
        for result in (
            each for each in lone if each.role is Role.PRINTED and is_a_test(self._examiner.value(each))
        ):
            stretches[self._between(result)].append(result)
        for (start, end), theirs in stretches.items():
            shown = (
                each
                for each in self._ours
                if each.is_shown and start < each.order < end and each not in taken
            )
            if len(ours := [each for each in shown if is_a_test(self._examiner.value(each))]) == len(theirs):
                for result, partner in zip(theirs, ours, strict=True):
                    self.pairs[result] = Pair(partner, Found.IN_LINE, is_sure=False)

    def _parts_of(self, result: Result) -> Iterator[Result]:
        """R may keep on its own what the port keeps in a dict, a tuple, a table or a test's result."""

        def part(name: str) -> Value:
            return _parts(self._examiner.value(result))[name]

        for name in list(_parts(self._examiner.value(result)))[:_MOST_PARTS]:
            yield replace(result, name=f"{result.name}${name}", load=partial(part, name))

    def _beyond_chance(
        self, result: Result, judged: list[tuple[Result, Judgement]], named: set[Result]
    ) -> Result | None:
        judged = [each for each in judged if _evidence(each[1]) >= BEYOND_CHANCE]
        for partner, judgement in sorted(
            judged, key=lambda each: (not _are_fits(each[1]), each[1].differs, not each[1].agrees)
        ):
            if judgement.agrees or (partner not in named and self._is_meant(result, partner, judgement)):
                return partner
        return None

    def _is_meant(self, result: Result, partner: Result, judgement: Judgement) -> bool:
        """Whether two values that do not wholly agree are still, beyond doubt, meant as one."""
        agreeing = replace(judgement, parts=[part for part in judgement.parts if part.outcome])
        if not judgement.differs or (
            _are_fits(judgement) and not judgement.lacking and _evidence(agreeing) >= BEYOND_CHANCE
        ):
            return True
        comparison = explained(judgement, self._examiner.hints(result, partner))
        return comparison.cause in _SAME_NUMBERS and comparison.also in (None, *_SAME_NUMBERS)

    def _in_its_place(self, result: Result, agreeing: list[tuple[Result, Judgement]]) -> Result | None:
        """Fewer digits will do for two values that are printed at about the same point of their scripts."""
        start, end = sorted(self._between(result))
        for each, judgement in agreeing:
            slack = _PLACES_APART if _evidence(judgement) >= BEYOND_CHANCE / 2 else 0
            are_printed = result.is_shown and each.is_shown and not (result.variable and each.variable)
            if are_printed and start - slack <= each.order <= end + slack:
                return each
        return None

    def _remoteness(self, result: Result, candidate: Result, start: float) -> float:
        """Of several with the same value, the best has a like name, and comes soon after the last partner."""
        steps = candidate.order - start
        is_alike = bool(result.variable) and _likeness(result.variable, candidate.variable) > 0.5
        return max(steps, -3 * steps) + 5 * ("$" in candidate.name) - 10 * is_alike

    def _between(self, result: Result) -> tuple[float, float]:
        """Where the port made the partners of the pairs just before and after this result."""
        orders = [(each.order, pair.partner.order) for each, pair in self.pairs.items()]
        before = max((each for each in orders if each[0] < result.order), default=(0, -1.0))[1]
        after = min((each for each in orders if each[0] > result.order), default=(0, float("inf")))[1]
        return before, after


def _chains(run: Run) -> dict[str, list[Result]]:
    """Each name's values in turn. A helper function's count only where nothing else has the name."""
    chains = defaultdict[str, list[Result]](list)
    for result in (each for each in run.results if each.load and each.role in (*_VARIABLES, Role.FUNCTION)):
        chains[result.variable].append(result)
    for name, chain in chains.items():
        chain = [each for each in chain if each.local != "helper"] or chain
        chains[name] = sorted(chain, key=lambda each: each.name == name)
    return dict(chains)


def _parts(value: Value) -> Mapping[str, Value]:
    if isinstance(value, Array) and value.values.ndim == 1 and 1 < value.values.size <= 10:
        return {f"[[{at + 1}]]": replace(value.taken([at]), names=(None,)) for at in range(value.values.size)}
    if (table := as_table(value)) is not None and not (isinstance(value, Array) and value.values.ndim == 1):
        return (
            table
            if all(isinstance(each, Array) and each.values.size < 500 for each in table.values())
            else {}
        )
    return value if isinstance(value, Parts) else {}


def _near(sums: list[tuple[float, int]], wanted: Sequence[float]) -> list[int]:
    """The candidates that share a sum with a value, those that share most first."""
    counts = defaultdict[int, float](float)
    for total in wanted:
        start, end = (
            bisect_left(sums, (total * factor + offset, -1))
            for factor, offset in ((0.999, 0), (1.001, 1e-300))
        )
        for other, at in sums[start:end][:1_000]:
            counts[at] += 1 + (abs(other - total) <= 1e-9 * total)
    return sorted(counts, key=lambda at: -counts[at])[: 4 * _MOST_CANDIDATES]


def _evidence(judgement: Judgement) -> float:
    """That of the side with fewer digits, since one may be rounded."""
    pairs = [(part.ours, part.theirs, part.standard.digits or 15) for part in judgement.parts]
    return sum(
        min(evidence(a, digits), evidence(b, digits))
        for a, b, digits in pairs
        if isinstance(a, Array) and isinstance(b, Array)
    )


def _are_fits(judgement: Judgement) -> bool:
    sides = (judgement.ours, judgement.theirs)
    return all(isinstance(each, Parts) and each.fitted and each.fitted.source != "array" for each in sides)


def _words(result: Result) -> set[str]:
    """Those of its name, or of the text that it is printed with."""
    code = result.steps[-1].code if result.steps else ""
    labels = " ".join(re.findall(r"""(?<![\[=] )(?<![\[=])["']([^"'{]*)""", code)[:1])
    text = result.name if result.variable else labels
    return {word.casefold() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", text)}


def _likeness(first: str, second: str) -> float:
    return SequenceMatcher(None, folded(first), folded(second)).ratio()
