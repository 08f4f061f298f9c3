"""Reword a model's formula as R may have read it: with factors, other contrasts or the other class."""

from __future__ import annotations

import re
from itertools import product
from typing import Any, Iterator

_MOST_LEVELS = 30
_MOST_BASELINES = 5
_CONTRASTS = ("Sum", "Poly", "Helmert")


def other_formulas(formula: str, data: Any) -> list[str]:
    """Return other readings of a formula, the likeliest first. `data` is the table that it is fitted to."""
    terms = formula.rpartition("~")[2]
    levels = {name: _levels_of(data[name]) for name in re.findall(r"\w+", formula) if name in data.columns}
    factors = [name for name in levels if 1 < len(levels[name]) <= _MOST_LEVELS and _term(name).search(terms)]
    # These are numbers that the formula takes as such, and R may have taken as a factor.
    codes = [name for name in factors if data[name].dtype.kind in "iuf" and f"C({name}" not in terms]
    found = [
        *(_with_factors(formula, [name]) for name in codes),
        _with_factors(formula, codes),
        *_with_either_class(formula, levels),
        *_with_other_contrasts(formula, [name for name in factors if name not in codes] or codes, levels),
    ]
    return [other for other in dict.fromkeys(found) if other != formula]


def _with_factors(formula: str, names: list[str], contrast: str = "") -> str:
    response, tilde, terms = formula.rpartition("~")
    for name in names:
        code = f"C({name}, {contrast})" if contrast else f"C({name})"
        terms = _term(name).sub(code.replace("\\", r"\\"), terms)
    return response + tilde + terms


def _with_either_class(formula: str, levels: dict[str, list[Any]]) -> list[str]:
    """Return a formula with each of its outcome's two classes as the one that is modelled."""
    response, _, terms = formula.rpartition("~")
    classes = levels.get(outcome := response.strip(), [])
    return (
        [f"I(1 * ({outcome} == {level!r})) ~{terms}" for level in classes[::-1]] if len(classes) == 2 else []
    )


def _with_other_contrasts(formula: str, factors: list[str], levels: dict[str, list[Any]]) -> Iterator[str]:
    """Yield a formula with other contrasts for all factors, then other baselines and contrasts for each."""
    for contrast in _CONTRASTS:
        yield _with_factors(formula, factors, contrast)
    for name in factors:
        for baseline in levels[name][1:_MOST_BASELINES]:
            yield _with_factors(formula, [name], f"Treatment({baseline!r})")
    for name, contrast in product(factors, _CONTRASTS):
        yield _with_factors(formula, [name], contrast)


def _levels_of(column: Any) -> list[Any]:
    """Return a column's distinct values, or none if most are measurements that occur only once."""
    values = column.dropna().unique().tolist()
    is_plain = all(isinstance(element, (str, int, float)) for element in values)
    return sorted(values, key=str) if is_plain and 2 * len(values) <= len(column) else []


def _term(name: str) -> re.Pattern[str]:
    """Return a pattern for a variable on its own or in C(), and not in another function."""
    return re.compile(rf"\bC\({name}\)|(?<![\w.'\"])(?<!\w\(){name}(?![\w.'\"(])")
