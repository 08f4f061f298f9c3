"""Apply a plan to R's items: which are compared, which must agree, and by what rule."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from bdt._errors import BdtError, suggestion
from bdt.parity.items import Item, Role, Side
from bdt.parity.judge import Rule
from bdt.parity.plan import Entry, Plan
from bdt.parity.recording import Form
from bdt.parity.values import folded
from bdt.parity.verdicts._allowance import after_an_early_stop
from bdt.parity.verdicts._early_stops import EarlyStops


class Scope:
    """This looks up the plan's names among R's items.

    A name that matches nothing is refused, since it would otherwise pass in silence.
    """

    def __init__(self, r: Side, plan: Plan) -> None:
        self._r, self.plan = r, plan
        self._entries = defaultdict[Item, list[Entry]](list)
        for entry in plan.entries:
            for item in self._named(entry.variable, f", which {plan.file} names"):
                self._entries[item].append(entry)
        only, self._left_out = self._all_named(plan.only), self._all_named(plan.skip)
        self._only = only if plan.only else set(r.items)
        self._paired = {self._exactly(r, name): partners for name, partners in plan.pairs.items()}
        self.early_stops = EarlyStops(r)
        # To ask for a step by name is to need it.
        self._asked_for = {*self._paired, *(item for item in only if item.name == item.variable)}

    def is_chosen(self, item: Item) -> bool:
        return item in self._only and not self.is_skipped(item)

    def is_skipped(self, item: Item) -> bool:
        return item in self._left_out

    def is_needed(self, item: Item) -> bool:
        """Tell whether the run fails unless this item has a partner that agrees."""
        is_checked_step = self.plan.strict and item.role is Role.STEP and _is_a_step_to_check(item)
        return self.is_chosen(item) and (
            item.role is Role.RESULT or is_checked_step or item in self._asked_for
        )

    def by_hand(self, port: Side) -> dict[Item, list[Item]]:
        """Return the partners that the user gave."""
        return {item: [self._exactly(port, name) for name in names] for item, names in self._paired.items()}

    def entries(self, item: Item) -> list[Entry]:
        return self._entries.get(item, [])

    def skipped_parts(self, item: Item, parts: Sequence[str]) -> list[str]:
        """Return those of an item's columns or parts that the plan skips."""
        return [name for entry in self.entries(item) if entry.skip for name in parts_named(entry, parts)]

    def standard_of(self, item: Item, rule: Rule) -> str:
        """Say why a rule is not the plan's number of digits, if it is not."""
        if not rule.parts and (rule.digits, rule.tolerance) == (self.plan.digits, 0):
            return ""
        is_by_a_fit = rule.digits == self.early_stops.digits_of(item) and not (rule.parts or rule.tolerance)
        return after_an_early_stop(rule.digits) if is_by_a_fit else "as the plan asks"

    def rule(self, item: Item, parts: Iterable[str] = ()) -> Rule:
        """Return the rule for an item that has these columns or parts."""
        digits = min(self.plan.digits, self.early_stops.digits_of(item) or self.plan.digits)
        return self.planned_rule(item, parts, digits)

    def planned_rule(self, item: Item, parts: Iterable[str], digits: int | None = None) -> Rule:
        """Return the rule that the plan gives, with no allowance for a solver."""
        rule, parts = Rule(digits or self.plan.digits, key=self.plan.key), list(parts)
        for entry in self.entries(item):
            if not entry.part:
                rule = Rule(
                    entry.digits or rule.digits, entry.tolerance or rule.tolerance, entry.key or rule.key
                )
        for_parts = {
            name: Rule(entry.digits or rule.digits, entry.tolerance or rule.tolerance)
            for entry in self.entries(item)
            for name in parts_named(entry, parts)
        }
        return replace(rule, parts=for_parts)

    def _all_named(self, patterns: Sequence[str]) -> set[Item]:
        return {item for pattern in patterns for item in self._named(pattern)}

    def _named(self, pattern: str, by: str = "") -> list[Item]:
        if not (items := self._r.named(pattern)):
            raise BdtError(
                f"{self._r.recording.script} has nothing named {pattern!r}{by}. "
                f"{suggestion(pattern, self._r.by_name)}"
            )
        return items

    @staticmethod
    def _exactly(side: Side, name: str) -> Item:
        if name not in side.by_name:
            raise BdtError(
                f"{side.recording.script} has nothing named {name!r}. {suggestion(name, side.by_name)}"
            )
        return side.by_name[name]


def parts_named(entry: Entry, parts: Iterable[str]) -> list[str]:
    """Return the columns or parts that an entry such as d$weight stands for. It may spell one otherwise."""
    parts = list(parts) if entry.part else []
    as_spelt = [name for name in parts if name == entry.part or fnmatchcase(name, entry.part)]
    return as_spelt or [name for name in parts if folded(name) == folded(entry.part)]


def _is_a_step_to_check(item: Item) -> bool:
    """Tell whether --strict needs a step. It does not need drafts, counters or helpers' variables."""
    first = item.first
    is_passing = first.is_replaced or first.is_removed or (first.owner and not first.is_in_main)
    return item.form is Form.VARIABLE and not is_passing and (first.is_withheld or item.digest.size > 0)
