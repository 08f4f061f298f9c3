"""Fitted objects, as records of named parts."""

from typing import Any

from bdt.discriminant import Fit, Prediction, parts_as_in_r
from bdt.evaluation import ConfusionMatrix, Roc
from bdt.parity.values import Parts, Value, numbered, plain


def as_value(result: Any) -> Value:
    """bdt's own results take the names that R gives their parts."""
    parts: dict[str, Any]
    if isinstance(result, Fit):
        parts = parts_as_in_r(result)
    elif isinstance(result, Prediction):
        parts = {"class": result.labels, "posterior": result.posterior, "x": result.scores}
    elif isinstance(result, ConfusionMatrix):
        parts = {"table": result.table, "overall": result.overall, "byClass": result.by_class}
    elif isinstance(result, Roc):
        parts = {
            name: getattr(result, name) for name in ("auc", "thresholds", "sensitivities", "specificities")
        }
    elif isinstance(result, dict | list | tuple) and _holds_a_result(result):
        items = result.items() if isinstance(result, dict) else numbered(result).items()
        return Parts({str(name): as_value(part) for name, part in items})
    else:
        return plain(result)
    value = Parts({name: plain(part) for name, part in parts.items() if part is not None})
    value.is_result = True
    return value


def _holds_a_result(items: Any) -> bool:
    values = items.values() if isinstance(items, dict) else items
    return any(isinstance(item, Fit | Prediction | ConfusionMatrix | Roc) for item in values)
