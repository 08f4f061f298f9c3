"""Judge a user's pair of values, part by part."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from bdt._errors import counted, listed
from bdt.parity.judge._agreement import both_values, part_outcome
from bdt.parity.judge._alignment import aligned
from bdt.parity.judge._hints import Hints, name_p_values
from bdt.parity.judge._outcome import Comparison, combined
from bdt.parity.judge._standard import USUAL_TERMS, Misses, Standard, rounding_in
from bdt.parity.judge._tables import (
    RowMatch,
    as_table,
    height,
    key_set,
    matched_rows,
    with_key_columns,
    with_r_columns,
)
from bdt.parity.values import NULL, Array, Fitted, Kind, Opaque, Parts, Value, in_r_spelling, spelt

_MOST_COLUMNS_NAMED = 6


@dataclass(frozen=True)
class Rule:
    """This says how closely a pair must agree."""

    digits: int
    tolerance: float = 0.0  # absolute
    key: Sequence[str] = ()  # the columns that match two tables' rows
    parts: Mapping[str, "Rule"] = field(default_factory=dict)  # for some columns or parts


@dataclass(frozen=True)
class ComparedPart:
    """This is how one column or part of a pair compares, or the whole value if it has no parts."""

    path: str
    python: Array | Opaque
    r: Array | Opaque
    standard: Standard
    outcome: Comparison
    misses: Misses | None = None
    is_loosened: bool = False  # it agrees, but only as far as a solver's stopping rule allows

    @property
    def differs(self) -> bool:
        are_data = isinstance(self.python, Array) and isinstance(self.r, Array)
        return not self.outcome and (are_data or self.outcome.differing > 0)


@dataclass
class Judgement:
    """This is how two values compare, part by part."""

    python: Value  # the two, aligned
    r: Value
    parts: list[ComparedPart]
    lacking: list[str]  # a sentence for whatever only one side has
    uncompared: list[str]  # a sentence for each part that cannot be compared
    rows: RowMatch | None = None
    has_other_size: bool = False  # some part has other numbers of rows, or another shape

    def add(self, part: ComparedPart) -> None:
        self.parts.append(part)
        if not (part.outcome or part.differs):
            self.uncompared.append(part.outcome.detail)
        if isinstance(part.python, Array) and isinstance(part.r, Array) and part.differs:
            self.has_other_size |= part.python.values.shape != part.r.values.shape

    @property
    def differences(self) -> list[ComparedPart]:
        return [part for part in self.parts if part.differs]

    @property
    def differs(self) -> bool:
        return bool(self.lacking or self.differences)

    @property
    def agrees(self) -> bool:
        return not (self.differs or self.uncompared)

    @property
    def comparison(self) -> Comparison:
        outcomes = [part.outcome for part in self.parts if part.outcome or part.differs]
        outcome = combined(outcomes) if outcomes else Comparison(True)
        count = f"{outcome.differing:,} of {outcome.compared:,} values differ{self._columns()}."
        sentences = [*self.lacking, *([count] if outcome.differing and outcome.compared > 1 else [])]
        worst = [part for part in self.differences if part.outcome.worst is outcome.worst]
        others = [part for part in self.differences if part.misses is None and part not in worst]
        sentences += [self.detail_of(part) for part in [*worst[:1], *others[:3]]] + self.uncompared[:3]
        differing = outcome.differing + len(self.lacking)
        return replace(outcome, passed=self.agrees, detail=" ".join(sentences), differing=differing)

    def counts_by_column(self) -> dict[str, int]:
        """Count the values that differ, for each column that has any."""
        counts: dict[str, int] = {}
        for part in self.differences:
            if part.misses is None or not isinstance(part.r, Array):
                continue
            if not part.path and part.r.values.ndim == 2 and part.r.names[1] is not None:
                counts |= dict(zip(spelt(part.r.names[1]), part.misses.by_column.tolist(), strict=True))
            elif part.path:
                counts[part.path] = part.outcome.differing
        return {name: count for name, count in counts.items() if count}

    def keys_at(self, places: Any) -> list[str] | None:
        if self.rows is None or not isinstance(self.r, Parts):
            return None
        return key_set(self.r, self.rows.key, np.asarray(places)).keys

    def detail_of(self, part: ComparedPart) -> str:
        if part.misses is None or not isinstance(part.r, Array) or part.r.values.ndim > 1:
            return part.outcome.detail
        keys = None if "$" in part.path else self.keys_at([part.misses.worst])
        if keys is None or part.outcome.worst is None:
            return part.outcome.detail
        return both_values(part.outcome.worst, f"In {part.path} at {keys[0]}")

    def _columns(self) -> str:
        counts = [f"{name} ({count:,})" for name, count in self.counts_by_column().items()]
        if len(counts) > _MOST_COLUMNS_NAMED:
            return f", in {len(counts):,} columns"
        return f", in {', '.join(counts)}" if counts else ""


def judge(python: Value, r: Value, rule: Rule, hints: Hints) -> Judgement:
    """Match two values' rows by any key, align the values, and compare each part."""
    rows = None
    if (keyed := keyed_tables(python, r, rule.key)) is not None:
        python, r, rows = matched_rows(*keyed)
    elif rule.parts and (python_table := as_table(python)) and (r_table := as_table(r)):
        python, r = (python_table, r_table) if len(r_table) > 1 else (python, r)
    python, r = aligned(python, r, hints)
    judgement = Judgement(python, r, [], [] if rows is None else rows.lacking, [], rows)
    _walk(python, r, "", rule, hints, judgement)
    return judgement


def keyed_tables(python: Value, r: Value, key: Sequence[str]) -> tuple[Parts, Parts, list[str]] | None:
    """Return both values as tables, with the key in R's spelling, or None unless both have the key."""
    python_table, r_table = (as_table(python), as_table(r)) if key else (None, None)
    if python_table is None or r_table is None:
        return None
    r_table = with_key_columns(r_table, key)
    python_table = with_r_columns(with_key_columns(python_table, key), r_table)
    names = in_r_spelling(key, list(r_table))
    columns = [table.get(name) for table in (python_table, r_table) for name in names]
    is_usable = all(isinstance(column, Array) and column.values.ndim == 1 for column in columns)
    return (python_table, r_table, names) if is_usable else None


def _walk(
    python: Value, r: Value, path: str, rule: Rule, hints: Hints, found: Judgement, stopping: Any = None
) -> None:
    """Compare two aligned values part by part, and add the outcomes to `found`.

    `stopping` is the error that a solver's stopping rule allows in this part.
    """
    if not (isinstance(python, Parts) and isinstance(r, Parts)):
        assert not isinstance(python, Parts)
        assert not isinstance(r, Parts)
        found.add(_part(path, python, r, rule, hints, stopping))
        return
    _note_lone_parts(python, r, path, found)
    _note_other_kind_of_fit(python, r, path, found)
    if _have_other_heights(python, r):
        lead = f"{path}: " if path else ""
        found.lacking.append(f"{lead}{counted(height(r), 'row')} in R, {height(python):,} in Python.")
        found.has_other_size = True
        return
    shared = [name for name in r if name in python]
    fitted = r.fitted or Fitted()
    allowed = {} if fitted.has_likelihood and "logLik" not in shared else fitted.tolerances
    for name in shared:
        own_path = _path_to(name, path)
        _walk(
            python[name], r[name], own_path, rule.parts.get(own_path, rule), hints, found, allowed.get(name)
        )


def _path_to(name: str, path: str) -> str:
    return f"{path}${name}" if path else name


def _have_other_heights(python: Parts, r: Parts) -> bool:
    return bool(python.is_table and r.is_table and python and r) and height(python) != height(r)


def _note_lone_parts(python: Parts, r: Parts, path: str, found: Judgement) -> None:
    """Record the parts that only one side has.

    In a list or a table they are differences. In a fit they are only not compared, unless the port's fit has
    them and also shares a part with R's.
    """
    is_fit = r.fitted is not None or python.fitted is not None
    is_a_like_fit = python.fitted is not None and not python.keys().isdisjoint(r)
    sides = (("R", r, python, is_fit), ("Python", python, r, is_fit and not is_a_like_fit))
    for side, own, other, is_excused in sides:
        if lone := [_path_to(name, path) for name in own if name not in other]:
            sentences = found.uncompared if is_excused else found.lacking
            sentences.append(f"Only {side} has {listed(lone, len(lone))}.")


def _note_other_kind_of_fit(python: Parts, r: Parts, path: str, found: Judgement) -> None:
    """Note a fit that shares no part with its partner, or none that tells its kind from another."""
    if r.fitted is None and python.fitted is None:
        return
    if python.keys().isdisjoint(r):
        found.uncompared.append(f"{f'In {path}, the' if path else 'The'} two have no part in common.")
    elif r.fitted and r.fitted.needs and python.keys().isdisjoint(r.fitted.needs):
        lacked = _path_to(r.fitted.needs[0], path)
        source = "array" if python.fitted is None else python.fitted.source
        if source == "library":
            found.lacking.append(f"Python's is another kind of fit, which has no {lacked!r}.")
        elif source == "array":
            found.uncompared.append(f"Only R has {lacked!r}.")


def _part(
    path: str, python: Array | Opaque, r: Array | Opaque, rule: Rule, hints: Hints, stopping: Any
) -> ComparedPart:
    """Compare one pair of arrays. If they miss the rule, try again with what the solver's stop allows."""
    standard = Standard(rule.digits) if isinstance(r, Opaque) else _standard(path, r, rule, hints)
    are_data = isinstance(python, Array) and isinstance(r, Array)
    if (are_data and not (python.values.size or r.values.size)) or python == r == NULL:  # type: ignore[union-attr]
        return ComparedPart(path, python, r, standard, Comparison(True))
    outcome, misses = part_outcome(path, python, r, standard)
    has_an_allowance = stopping is not None and np.size(stopping) in (1, outcome.compared)
    if misses is not None and not outcome and has_an_allowance:
        standard = replace(standard, tolerance=np.fmax(stopping, rule.tolerance))
        outcome, misses = part_outcome(path, python, r, standard)
        return ComparedPart(path, python, r, standard, outcome, misses, is_loosened=outcome.passed)
    return ComparedPart(path, python, r, standard, outcome, misses)


def _standard(path: str, r: Array, rule: Rule, hints: Hints) -> Standard:
    """Return the standard for one of R's arrays, from the user's rule and what the array holds."""
    if r.kind in (Kind.TIMES, Kind.INSTANTS):
        return Standard(None, tolerance=rule.tolerance * 1e6)
    name, names = path.rpartition("$")[2], r.names[-1]
    unsigned: Any = (hints.has_tails and r.values.ndim == 1) or name_p_values([name]).any()
    if not unsigned and names is not None:
        unsigned = name_p_values(names)
    return Standard(
        rule.digits,
        signed=(name,) if hints.has_eigenvalues or name == "sdev" else (),
        rounding=rounding_in(len(r.values) if not hints.terms else max(len(r.values), USUAL_TERMS)),
        terms=hints.terms,
        unsigned=unsigned,
        # Python's durations count microseconds.
        tolerance=max(rule.tolerance, 1e-6 if r.kind is Kind.DURATIONS else 0),
    )
