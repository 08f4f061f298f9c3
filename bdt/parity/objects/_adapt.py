"""Convert any result, with each fitted object in it as a record of named parts."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from bdt.parity.objects import _python_fits, _r_fits, _r_studies
from bdt.parity.objects._record import AdaptedFit
from bdt.parity.values import Fitted, Parts, Value, plain
from bdt.r import RList, notes_on

Adapters: TypeAlias = Mapping[type | str, Callable[[Any], Mapping[str, Any]]]

_R_ADAPTERS = _r_fits.ADAPTERS | _r_studies.ADAPTERS
_KNOWN_BY_PARTS = {"prediction": {"class", "posterior"}, "ash2": {"z", "ab", "kopt"}}
_TIDY_TEST = {"statistic", "p.value", "parameter", "method"}


def as_value(result: Any, adapters: Adapters | None = None) -> Value:
    """Return any result in the neutral form. `adapters` are the user's own, by class."""
    return plain(result, partial(_adapted, adapters or {}))


def _adapted(adapters: Adapters, result: Any, convert: Callable[[Any], Value]) -> Value | None:
    """Return a fitted object as a record of its parts, or None if no adapter knows it."""
    if isinstance(result, AdaptedFit):
        return _record(result.parts, Fitted(source=result.source), convert)
    # summary(aov) is a list of one table.
    table = result[0] if isinstance(result, list) and len(result) == 1 else result
    classes = _r_classes(result, table)
    if adapter := next(filter(None, map(_R_ADAPTERS.get, classes)), None):
        try:
            with np.errstate(all="ignore"):
                record = _record(*adapter(table), convert)
        except (KeyError, TypeError, ValueError, AttributeError, IndexError):  # it only borrows that class
            return None
        record.kind = f"{classes[0]} object"
        return record
    if (found := _python_fits.parts_of(result, adapters)) is not None:
        parts, source = found
        return _record(parts, Fitted(source=source), convert)
    return None


def _r_classes(result: Any, table: Any) -> Sequence[str]:
    """Return the classes of R's object. Some have none of their own, and are known by their parts."""
    if (
        isinstance(table, pd.DataFrame)
        and len(table) == 1
        and {"statistic", "p.value"} <= set(table) <= _TIDY_TEST
    ):
        return ["tidy test"]  # as rstatix gives one
    if not isinstance(result, RList):
        return list(notes_on(table).get("class", ()))
    return result.r_class or [name for name, parts in _KNOWN_BY_PARTS.items() if parts <= result.keys()]


def _record(parts: Mapping[str, Any], fitted: Fitted, convert: Callable[[Any], Value]) -> Parts:
    record = Parts({name: convert(part) for name, part in parts.items()})
    record.fitted = fitted
    return record
