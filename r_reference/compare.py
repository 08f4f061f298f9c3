"""Compare two results in a way that cannot pass by accident."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from r_reference.case import Standard

Value: TypeAlias = NDArray[Any] | dict[str, "Value"]

ALL_DIGITS = 16.0


@dataclass(frozen=True)
class Refusal:
    """An error, in the place of a result."""

    message: str


@dataclass(frozen=True)
class Agreement:
    passed: bool
    digits: float | None = None  # None where there are no numbers to compare
    detail: str = ""


def plain(result: Any) -> Value:
    """Reduce a result to named arrays of numbers or of text. Labels become parts that must match too."""
    if isinstance(result, pd.DataFrame):
        result = {"values": result.to_numpy(), "rows": result.index, "columns": result.columns}
    elif isinstance(result, pd.Series):
        result = {"values": result.to_numpy(), "names": result.index}
    elif is_dataclass(result):
        result = {field.name: getattr(result, field.name) for field in fields(result)}
    if isinstance(result, Mapping):
        return {name: plain(part) for name, part in result.items()}
    array = np.atleast_1d(np.asarray(result))
    return array.astype(np.float64 if array.dtype.kind in "biuf" else str)


def leaves(value: Value, path: str = "") -> Iterator[tuple[str, NDArray[Any]]]:
    """Every array in a value, with a path such as "scaling.values"."""
    if isinstance(value, dict):
        for name, part in value.items():
            yield from leaves(part, f"{path}.{name}" if path else name)
    else:
        yield path or "value", value


def digits_agreeing(ours: NDArray[Any], theirs: NDArray[Any]) -> float:
    """The log relative error of NIST's reference data sets, relative to the largest expected value."""
    error, scale = np.abs(ours - theirs).max(), np.abs(theirs).max()
    if error == 0:
        return ALL_DIGITS
    return float(np.clip(np.log10(scale) - np.log10(error), 0, ALL_DIGITS)) if scale else 0.0


def with_signs_of(theirs: NDArray[Any], ours: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(ours * np.where((ours * theirs).sum(axis=0) < 0, -1, 1))


def compare(ours: Value | Refusal, theirs: Value | Refusal, standard: Standard) -> Agreement:
    """Parts, shapes and text must be equal; numbers must be finite, and meet the standard."""
    if standard.refusal or isinstance(ours, Refusal) or isinstance(theirs, Refusal):
        return _compare_refusals(ours, theirs, standard)
    our_parts, their_parts = dict(leaves(ours)), dict(leaves(theirs))
    if not their_parts or our_parts.keys() != their_parts.keys():
        return Agreement(False, detail=f"we give the parts {sorted(our_parts)}, not {sorted(their_parts)}")
    digits, faults = [], []
    for path, expected in their_parts.items():
        found = our_parts[path]
        if fault := _mismatch(found, expected):
            return Agreement(False, detail=f"{path}: {fault}")
        if expected.dtype.kind == "f":
            if not set(path.split(".")).isdisjoint(standard.up_to_signs):
                found = with_signs_of(expected, found)
            digits.append(digits_agreeing(found, expected))
            if (found != expected).any() if standard.digits is None else digits[-1] < standard.digits:
                faults.append(f"{path}: {_difference(found, expected, np.abs(found - expected))}")
    return Agreement(not faults, min(digits, default=None), "; ".join(faults))


def _mismatch(found: NDArray[Any], expected: NDArray[Any]) -> str | None:
    if found.shape != expected.shape:
        return f"our shape is {found.shape}, not {expected.shape}"
    if expected.size == 0:
        return "there is nothing to compare"
    if found.dtype.kind != expected.dtype.kind:
        return "one side gives text and the other numbers"
    if expected.dtype.kind == "f":
        return None if np.isfinite(found).all() and np.isfinite(expected).all() else "a value is not finite"
    return _difference(found, expected, found != expected) if (found != expected).any() else None


def _difference(found: NDArray[Any], expected: NDArray[Any], size: NDArray[Any]) -> str:
    at = np.unravel_index(size.argmax(), size.shape)
    return f"at {[int(i) for i in at]} we give {found[at].item()!r}, not {expected[at].item()!r}"


def _compare_refusals(ours: Value | Refusal, theirs: Value | Refusal, standard: Standard) -> Agreement:
    said = [side.message if isinstance(side, Refusal) else None for side in (theirs, ours)]
    patterns = standard.refusal or ()
    if patterns and all(
        text and re.search(pattern, text) for pattern, text in zip(patterns, said, strict=True)
    ):
        return Agreement(True)
    r_outcome, our_outcome = ("a result" if text is None else f"the error {text!r}" for text in said)
    return Agreement(False, detail=f"R gives {r_outcome}, and we give {our_outcome}")
