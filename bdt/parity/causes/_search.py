"""Try each cause in turn. One is named only if undoing it brings agreement."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from bdt._errors import listed
from bdt.parity.causes import _log_odds, _rearranged, _relabelled, _rescaled, _rounded
from bdt.parity.causes._draws import random_stream
from bdt.parity.causes._evidence import Difference, Explanation, sample_of
from bdt.parity.judge import (
    Cause,
    ComparedPart,
    Comparison,
    Hints,
    Judgement,
    aligned,
    part_agreement,
    sorted_rows,
    taken,
)
from bdt.parity.values import Array, Kind, Opaque, Parts

_Search = Callable[[Difference], Explanation | None]
_FOR_ANY: list[_Search] = [_rearranged.transposed, _rearranged.by_name, _relabelled.names]
_FOR_NUMBERS: list[_Search] = [
    _rescaled.signs,
    _rescaled.negated,
    _rescaled.off_by_one,
    _rearranged.by_value,
    _rescaled.other_class,
    _log_odds.divisor_or_prior,
    _rescaled.log_base,
    _rescaled.power,
    _rescaled.factor,
    _rescaled.offset,
    _rounded.rounding,
]
_FOR_TEXT: list[_Search] = [_rearranged.by_value, _relabelled.empty_text]


def explained(judgement: Judgement, hints: Hints) -> Comparison:
    """Return a judgement as one comparison, with its cause if it has one."""
    comparison = judgement.comparison
    if not judgement.differs:
        return comparison
    differences = {part.path: found for part in judgement.differences if (found := _difference(part, hints))}
    explanation = None
    if not judgement.lacking and len(differences) == len(judgement.differences):
        explanation = _rows_in_another_order(judgement) or _common_explanation(differences, judgement)
    if explanation := explanation or random_stream(hints):
        return replace(comparison, cause=explanation.cause, also=explanation.also, detail=explanation.advice)
    is_noise = bool(differences) and all(map(_is_rounding_noise, differences.values()))
    hint = " They may be zero but for rounding. If so, round both sides." if is_noise else ""
    return replace(comparison, detail=comparison.detail + hint)


def _difference(part: ComparedPart, hints: Hints) -> Difference | None:
    if isinstance(part.python, Opaque) or isinstance(part.r, Opaque):
        return None
    is_empty = not (part.python.values.size and part.r.values.size)
    return None if is_empty else Difference(part.python, part.r, part.standard, hints)


def _rows_in_another_order(judgement: Judgement) -> Explanation | None:
    python, r = judgement.python, judgement.r
    if not (isinstance(python, Parts) and isinstance(r, Parts) and r.is_table) or judgement.rows:
        return None
    if not all(
        isinstance(column, Array) and column.values.ndim == 1 for column in (*python.values(), *r.values())
    ):
        return None
    if len({len(column.values) for column in (*python.values(), *r.values())}) > 1:
        return None
    found, expected = (taken(table, sorted_rows([table[name] for name in r])) for table in (python, r))
    for part in judgement.parts:
        if not part_agreement("", *aligned(found[part.path], expected[part.path], Hints()), part.standard):  # type: ignore[arg-type]
            return None
    return Explanation(
        Cause.ORDER, "It has R's rows in another order. Sort both, or match the rows with --key."
    )


def _common_explanation(differences: dict[str, Difference], judgement: Judgement) -> Explanation | None:
    """Explain all the differing parts together, if each has a cause and there are no more than two."""
    is_table = isinstance(judgement.r, Parts) and judgement.r.is_table and len(judgement.r) > 1
    found = {path: _explanation(difference, is_table) for path, difference in differences.items()}
    for path in _following_the_posteriors(found, differences):
        del found[path]
    posteriors_first = sorted(found, key=lambda path: path != "posterior")
    known = {path: explanation for path in posteriors_first if (explanation := found[path])}
    return _as_one(known) if len(known) == len(found) else None


def _following_the_posteriors(
    found: Mapping[str, Explanation | None], differences: Mapping[str, Difference]
) -> list[str]:
    """Return the parts of a prediction that differ only because its posteriors do: the classes and scores."""
    posterior, scores = found.get("posterior"), found.get("x")
    if posterior is None or posterior.cause not in (Cause.DIVISOR, Cause.PRIOR):
        return []
    following = []
    if "class" in found and _follows(differences["class"].python, differences["posterior"].python):
        following.append("class")
    if scores is not None and (posterior.cause, scores.cause) == (Cause.PRIOR, Cause.OFFSET):
        following.append("x")
    return following


def _as_one(by_path: Mapping[str, Explanation]) -> Explanation | None:
    """Merge the parts' explanations, with the advice for each cause given once."""
    firsts: dict[Cause, Explanation] = {}
    causes: dict[Cause, None] = {}
    for explanation in by_path.values():
        firsts.setdefault(explanation.cause, explanation)
        causes |= dict.fromkeys(filter(None, (explanation.cause, explanation.also)))
    if len(causes) > 2:
        return None
    sentences = []
    for first in firsts.values():
        paths = [path for path, explanation in by_path.items() if explanation == first]
        sentences.append(f"In {listed(paths, most=3)}: {first.advice}" if paths[0] else first.advice)
    cause, *also = causes
    return Explanation(cause, " ".join(sentences), *also)


def _follows(labels: Array, posterior: Array) -> bool:
    """Tell whether the labels go one to one with the posteriors' largest columns."""
    if posterior.values.ndim != 2 or labels.values.shape != posterior.values.shape[:1]:
        return False
    pairs = set(zip(labels.values.tolist(), posterior.values.argmax(axis=1).tolist(), strict=True))
    return len(pairs) == len({label for label, _ in pairs}) == len({column for _, column in pairs})


def _explanation(difference: Difference, is_column: bool) -> Explanation | None:
    """Return the first cause that undoes a difference, or else two that do so together."""
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # about columns that are all NaN
        searches = [*_FOR_ANY, *_in_place(difference), _relabelled.labels]
        # One column of a table cannot be sorted apart from the others.
        searches = [search for search in searches if not (is_column and search is _rearranged.by_value)]
        if explanation := next(filter(None, (search(difference) for search in searches)), None):
            return explanation
        for first, rest in _half_undone(difference):
            if second := next(filter(None, (search(rest) for search in _in_place(rest))), None):
                return Explanation(first.cause, f"{first.advice} Then: {second.advice}", second.cause)
    return None


def _in_place(difference: Difference) -> list[_Search]:
    """Return the searches that suit two arrays of one shape and the same names. Others get none."""
    python, r = difference.python, difference.r
    is_alike = (python.values.shape, python.kind, python.levels) == (
        r.values.shape,
        r.kind,
        r.levels,
    )
    if not (
        is_alike and all(found is expected for found, expected in zip(python.names, r.names, strict=True))
    ):
        return []
    return {Kind.NUMBERS: _FOR_NUMBERS, Kind.TEXT: _FOR_TEXT}.get(r.kind, [_rearranged.by_value])


def _half_undone(difference: Difference) -> Iterator[tuple[Explanation, Difference]]:
    """Yield each rearrangement that may be the first of two causes, with the difference that it leaves."""
    python, r = difference.python, difference.r

    def leaving(found: Array) -> Difference:
        left, right = aligned(found, r, difference.hints)
        assert isinstance(left, Array)
        assert isinstance(right, Array)
        return replace(difference, python=left, r=right)

    if python.values.ndim == 2 and python.values.shape[::-1] == r.values.shape:
        yield (
            Explanation(Cause.TRANSPOSED, "Its rows are R's columns. Take .T."),
            leaving(python.transposed()),
        )
    if python.values.shape != r.values.shape:
        return
    for axis, python_names, r_names in difference.axes_with_other_names():
        if (order := _rearranged.positions_of(r_names, python_names)) is not None:
            yield (
                Explanation(Cause.ORDER, "Its names run in another order."),
                leaving(python.taken(order, axis)),
            )
    if python.values.ndim == 2 and python.names[1] is None and min(python.values.shape) > 2:
        reversed_columns = python.taken(np.arange(python.values.shape[1])[::-1], 1)
        yield Explanation(Cause.ORDER, "Its columns are in reverse order."), leaving(reversed_columns)


def _is_rounding_noise(difference: Difference) -> bool:
    """Tell whether both sides are zero but for rounding, as the means of centred columns are.

    Tiny probabilities are not noise. They are told from it by having no negative among them.
    """
    python, r = sample_of(difference.python.values), sample_of(difference.r.values)
    if difference.python.is_text or difference.r.is_text or python.shape != r.shape:
        return False
    with np.errstate(invalid="ignore"):
        is_small = max(np.abs(python).max(), np.abs(r).max()) < 1e-12
        return bool(is_small and min(python.min(), r.min()) < 0)
