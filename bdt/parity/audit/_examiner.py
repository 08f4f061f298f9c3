"""Loads results, and judges any two of them by the plan's rule for R's."""

import re
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import replace
from math import floor, log10

import numpy as np

from bdt.parity.audit._plan import Entry, Plan, matching
from bdt.parity.judge import Digest, Hints, Judgement, Rule, as_table, digest, judge
from bdt.parity.objects import as_value
from bdt.parity.runners import Result, Run
from bdt.parity.values import Array, Opaque, Parts, Value, folded, leaves, unnamed

# Values up to this size stay in memory. Any other is read again when it is needed.
_SMALL = 10_000
_DEFAULT_EPSILON = 1e-8
_ROOT_DIGITS = 3  # fisher.test finds its odds ratio by uniroot, to 1.2e-4
# A generator that is made and used up within one statement leaves no other trace.
_SEEDED = re.compile(r"\b(default_rng|RandomState|Random)\(|\brandom_state *=")
_ASKS_FOR_AN_INTERVAL = re.compile(r"\.(confidence_interval|proportion_ci)\(")


class Examiner:
    def __init__(self, r: Run, plan: Plan) -> None:
        self._r, self._plan = r, plan
        self._small, self._digests = dict[Result, Value](), dict[Result, Digest]()
        self._recent: dict[Result, Value] = {}
        self.paired: Container[Result] = ()  # a draw behind one of these is that one's fault
        self._sizes = {result.rows for result in r.results}
        names = {result.name: result.variable for result in r.results if result.name}
        self._entries: dict[str, list[Entry]] = {}
        for entry in plan.entries:
            for name in matching(entry.variable, names):
                self._entries.setdefault(name, []).append(entry)

    def value(self, result: Result) -> Value:
        if (value := self._small.get(result, self._recent.get(result))) is not None:
            return value
        self._recent = dict(list(self._recent.items())[-1:])  # one pair at most
        try:
            value = as_value(result.value())
        except (TypeError, ValueError, OverflowError, NotImplementedError):
            value = Opaque("kind of value that cannot be read")
        size = sum(part.values.size for _, part in leaves(value) if isinstance(part, Array))
        (self._small if size <= _SMALL else self._recent)[result] = value
        return value

    def add_intervals(self, port: Run) -> None:
        """scipy's tests give an interval only when asked. One that the port asked for joins its test."""
        asked = defaultdict[Result, list[Array]](list)
        for result in port.results:
            if result.load and any(_ASKS_FOR_AN_INTERVAL.search(step.code) for step in result.steps):
                ends = [
                    part
                    for path, part in leaves(self.value(result))
                    if path.rpartition("$")[2] in ("low", "high")
                ]
                tests = [each for each in result.inputs if each.load and is_a_test(self.value(each))]
                if len(tests) == 1 and len(ends) == 2 and all(isinstance(end, Array) for end in ends):
                    asked[tests[0]].append(unnamed(np.concatenate([end.values for end in ends])))  # type: ignore[union-attr]
        for test, (interval, *others) in asked.items():
            if isinstance(parts := self.value(test), Parts) and not others:
                parts["conf.int"] = interval

    def digest(self, result: Result) -> Digest:
        if result not in self._digests:
            self._digests[result] = digest(self.value(result))
        return self._digests[result]

    def entries(self, result: Result) -> list[Entry]:
        return self._entries.get(result.name, [])

    def rule(self, result: Result) -> Rule:
        rule = Rule(self._plan.digits, key=self._plan.key)
        for entry in (each for each in self.entries(result) if not each.part):
            rule = Rule(entry.digits or rule.digits, entry.tolerance or rule.tolerance, entry.key or rule.key)
        parts = {
            name: Rule(entry.digits or rule.digits, entry.tolerance or rule.tolerance)
            for entry in self.entries(result)
            for name in self.parts_named(result, entry)
        }
        return replace(rule, parts=parts)

    def parts_named(self, result: Result, entry: Entry) -> list[str]:
        if not entry.part:
            return []
        value = self.value(result)
        return matching(
            entry.part,
            {name: name for name in as_table(value) or (value if isinstance(value, Parts) else ())},
        )

    def hints(self, result: Result, partner: Result) -> Hints:
        drew = any(step.drew for each in result.lineage(self.paired) for step in each.steps)
        return Hints(
            "\n".join(step.code for step in result.steps),
            "\n".join(step.code for step in partner.steps),
            drew,
            drew
            and any(
                step.drew or _SEEDED.search(step.code) for each in partner.lineage() for step in each.steps
            ),
            self._sizes,
            self._r.most_rows,
            result.terms,
        )

    def judged(
        self, result: Result, partner: Result, without: Sequence[str] = ()
    ) -> tuple[Judgement, int | None]:
        """With the digits that R's stopping rule allows, if the two agree only to those."""
        ours, theirs = self.value(partner), self.value(result)
        if without:
            ours, theirs = (_without(each, without) for each in (ours, theirs))
        rule, hints = self.rule(result), self.hints(result, partner)
        judgement = judge(ours, theirs, rule, hints)
        is_a_fit = isinstance(theirs, Parts) and theirs.fitted is not None and theirs.fitted.tolerances
        if judgement.differences and not is_a_fit and (allowed := _stopping_digits(result)) < rule.digits:
            loosened = judge(ours, theirs, replace(rule, digits=allowed), hints)
            if not loosened.differs:
                return loosened, allowed
        return judgement, None


def is_a_test(value: Value) -> bool:
    return isinstance(value, Parts) and value.fitted is not None and "p.value" in value


def _without(value: Value, names: Sequence[str]) -> Value:
    parts, gone = as_table(value) or value, set(map(folded, names))
    return (
        parts.like({name: part for name, part in parts.items() if folded(name) not in gone})
        if isinstance(parts, Parts)
        else value
    )


def _stopping_digits(result: Result) -> int:
    """glm stops when its deviance moves by a share epsilon, which leaves the root of that in all else."""
    calls = result.calls()
    if any(call.name == "fisher.test" for call in calls) and re.search(
        r"estimate|conf\.int", result.steps[-1].code
    ):
        return _ROOT_DIGITS
    fits = [
        call
        for call in calls
        if call.name == "glm" and "gaussian" not in call.options.get("family", "gaussian")
    ]
    if not fits:
        return 16
    try:
        given = [float(call.options["epsilon"]) for call in calls if "epsilon" in call.options]
        epsilon = max(given if len(given) >= len(fits) else [*given, _DEFAULT_EPSILON])
    except ValueError:
        return 16
    # R's standard errors come from the step before its last, which costs them one more digit.
    has_errors = any(call.name in ("confint.default", "vcov", "summary", "tidy") for call in calls)
    return floor(-log10(epsilon) / 2 + 1e-9) - has_errors
