"""Bring a user's two results into one form, forgiving only what the two languages spell differently."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from bdt.parity.values import Array, Opaque, Parts, Value, folded, numbered, plain, spelt

_MOST_LABELS = 1_000


def matched(ours: Value, theirs: Value) -> tuple[Value, Value]:
    """Names and levels that only one side has are dropped, and so are row numbers."""
    if ours == Opaque("NULL") and isinstance(theirs, Array) and theirs.values.size == 1:
        ours = plain([None])
    if isinstance(ours, Array) and isinstance(theirs, Array):
        return _matched_arrays(ours, theirs)
    if isinstance(ours, Opaque) or isinstance(theirs, Opaque):
        # A list is one thing that cannot be compared, and not one for each of its parts.
        return tuple(Opaque("list") if isinstance(each, Parts) else each for each in (ours, theirs))  # type: ignore[return-value]
    our_parts, their_parts = _as_parts(ours, theirs), _as_parts(theirs, ours)
    by_position = any(all(name.startswith("[[") for name in each) for each in (our_parts, their_parts))
    if by_position and len(our_parts) == len(their_parts):
        partner = dict(zip(our_parts, their_parts, strict=True))
    else:
        by_fold = {folded(name): name for name in their_parts}
        partner = {
            name: name if name in their_parts else by_fold.get(folded(name), name) for name in our_parts
        }
        if len(set(partner.values())) < len(partner):
            partner = {name: name for name in our_parts}
    left, right = Parts({partner[name]: part for name, part in our_parts.items()}), Parts()
    left.is_result = our_parts.is_result
    for name, part in their_parts.items():
        if name in left:
            left[name], right[name] = matched(left[name], part)
        elif not (our_parts.is_result or part == Opaque("NULL")):
            right[name] = part
    for name in [name for name, part in left.items() if part == Opaque("NULL") == right.get(name, part)]:
        del left[name]
        right.pop(name, None)
    return left, right


def _as_parts(value: Array | Parts, other: Array | Parts) -> Parts:
    """An array that meets a table is split into columns, and one that meets a list into rows."""
    if isinstance(value, Parts):
        return value
    keys = set(map(folded, other)) if isinstance(other, Parts) else set()
    columns = set() if value.names[-1] is None else set(map(folded, spelt(value.names[-1])))
    has_those_columns = not columns.isdisjoint(keys)
    axis = value.values.ndim - 1 if has_those_columns or getattr(other, "is_table", False) else 0
    if value.values.shape[axis] != len(keys) and not has_those_columns:
        return numbered([value])
    rest = value.names[:axis] + value.names[axis + 1 :] or (None,)
    slices = [
        Array(np.atleast_1d(np.asarray(each, value.values.dtype)), rest)
        for each in np.moveaxis(value.values, axis, 0)
    ]
    return (
        numbered(slices)
        if (names := value.names[axis]) is None
        else Parts(zip(spelt(names), slices, strict=True))
    )


def _matched_arrays(ours: Array, theirs: Array) -> tuple[Array, Array]:
    if ours.values.ndim != theirs.values.ndim:
        ours, theirs = _squeezed(ours), _squeezed(theirs)
    if ours.is_text != theirs.is_text:
        ours, theirs = _as_numbers(ours, like=theirs), _as_numbers(theirs, like=ours)
    if ours.levels is None or theirs.levels is None:
        ours, theirs = replace(ours, levels=None), replace(theirs, levels=None)
    if ours.values.shape != theirs.values.shape:
        return ours, theirs
    pairs = zip(ours.names, theirs.names, strict=True)
    our_names, their_names = zip(*(_matched_names(*pair, theirs.is_whole) for pair in pairs), strict=True)
    return replace(ours, names=our_names), replace(theirs, names=their_names)


def _squeezed(array: Array) -> Array:
    names = tuple(names for names, size in zip(array.names, array.values.shape, strict=True) if size != 1)
    return Array(np.atleast_1d(array.values.squeeze()), names or (None,), array.levels)


def _as_numbers(array: Array, like: Array) -> Array:
    """R's factor of 0 and 1 meets numbers, and one of TRUE and FALSE meets booleans."""
    if not array.is_text:
        return (
            replace(array, values=np.full(array.values.shape, None))
            if like.is_text and np.isnan(array.values).all()
            else array
        )
    codes, texts = pd.factorize(array.values.ravel())
    try:
        numbers = np.array([*(float({"TRUE": "1", "FALSE": "0"}.get(text, text)) for text in texts), np.nan])
    except ValueError:
        return array
    return (
        Array(numbers[codes].reshape(array.values.shape), array.names)
        if len(set(numbers)) == len(numbers)
        else array
    )


def _matched_names(
    ours: pd.Index | None, theirs: pd.Index | None, are_counts: bool
) -> tuple[pd.Index | None, pd.Index | None]:
    if ours is None or theirs is None:
        return None, None
    if _are_row_numbers(ours, theirs, are_counts):
        return None, None
    if ours.dtype.kind == "f" and str(theirs[0]).endswith("%"):  # of quantiles
        ours = pd.Index([f"{100 * share:.7g}%" for share in ours])
    by_fold = {folded(name): name for name in spelt(theirs)}
    if len(by_fold) == len(set(theirs)):
        ours = pd.Index([by_fold.get(folded(name), name) for name in spelt(ours)])
    return (theirs, theirs) if spelt(ours) == spelt(theirs) else (ours, pd.Index(spelt(theirs)))


def _are_row_numbers(ours: pd.Index, theirs: pd.Index, are_counts: bool) -> bool:
    """R's are one more than ours, or have been counted afresh. Any other numbers are labels."""
    names = spelt(theirs[:_MOST_LABELS])
    if ours.dtype.kind not in "iu" or not all(re.fullmatch(r"\d+(\.\d+)?", name) for name in names):
        return False
    # R calls a repeated row 3.1.
    found, expected = ours[:_MOST_LABELS].tolist(), [int(name.partition(".")[0]) for name in names]
    afresh = list(range(1, len(names) + 1))
    is_reordering = sorted(found) in (afresh, list(range(len(names))))
    is_counted_afresh = expected == afresh and not (is_reordering or are_counts)
    return len(ours) > _MOST_LABELS or [at + 1 for at in found] == expected or is_counted_afresh
