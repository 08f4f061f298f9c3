"""Fits as JSON: plain data, read back with every shape checked and nothing evaluated."""

import json
from collections.abc import Hashable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from bdt._atomic import replacing
from bdt._data.checks import Floats
from bdt._data.levels import Levels
from bdt._data.sample import Predictors
from bdt._data.table import Columns
from bdt._errors import BdtError
from bdt.discriminant._design import Design, Part
from bdt.discriminant._expression import is_valid
from bdt.discriminant._lda import LdaFit
from bdt.discriminant._qda import QdaFit
from bdt.discriminant._training import ESTIMATORS

_FORMAT = "bdt-model"
_VERSION = 1


def save_model(fit: LdaFit | QdaFit, path: str | PathLike[str]) -> None:
    """Write a fit as JSON, whole or not at all. R: ``saveRDS``.

    Parameters
    ----------
    fit : LdaFit or QdaFit
        Its labels and column names must be text, finite numbers or booleans.
    path : str or path
    """
    if not isinstance(fit, LdaFit | QdaFit):
        raise BdtError("`fit` must be the result of lda or qda. Call save_model(fit, path).")
    document = {
        "format": _FORMAT,
        "version": _VERSION,
        "model": fit._function,
        "method": fit.method,
        "call_options": fit._options,
        "n_dropped": fit.n_dropped,
        "levels": _storable(fit.levels),
        "categories": {"labels": _storable(fit._all_levels.labels), "ordered": fit._all_levels.ordered},
        "predictors": _describe(fit._predictors),
        "prior": fit._prior.tolist(),
        "counts": fit._counts.tolist(),
        "means": fit._means.tolist(),
    }
    if isinstance(fit, LdaFit):
        arrays = {
            "svd": fit.svd,
            "scaling": fit._scaling,
            "within_root": fit._within_root,
            "whitener": fit._whitener,
        }
    else:
        arrays = {"whiteners": fit._whiteners}
    document |= {name: array.tolist() for name, array in arrays.items()}
    lines = (f" {json.dumps(name)}: {json.dumps(value, allow_nan=False)}" for name, value in document.items())
    with replacing(Path(path)) as draft:
        draft.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8", newline="\n")


def load_model(path: str | PathLike[str]) -> LdaFit | QdaFit:
    """Read a fit that `save_model` or ``bdt analyze`` wrote. R: ``readRDS``.

    Parameters
    ----------
    path : str or path

    Returns
    -------
    LdaFit or QdaFit
        It predicts bit for bit as the saved one did.
    """
    try:
        document = json.loads(Path(path).read_bytes())
    except (ValueError, RecursionError):
        raise BdtError(f"{path} is not a bdt model, or is damaged: it is not complete JSON.") from None
    if not isinstance(document, dict) or document.get("format") != _FORMAT:
        raise BdtError(f"{path} is not a bdt model. Give the model.json that analyze or save_model wrote.")
    if isinstance(version := document.get("version"), int) and version > _VERSION:
        raise BdtError(
            f"{path} has format version {version}, and this bdt reads up to {_VERSION}. Upgrade bdt."
        )
    try:
        _require(version == _VERSION, "version")
        return _fit_from(document)
    except (KeyError, TypeError, ValueError, OverflowError, RecursionError) as error:
        fault = f"{error} is missing" if isinstance(error, KeyError) else error
        raise BdtError(f"{path} is damaged: {fault}. Fit and save the model again.") from None


def _storable(labels: Sequence[Hashable] | None) -> list[Hashable] | None:
    for label in labels or ():
        if not _is_plain(label):
            raise BdtError(
                f"The label or name {label!r} cannot be saved as JSON. Convert it to text and refit."
            )
    return None if labels is None else list(labels)


def _is_plain(label: object) -> bool:
    return isinstance(label, str | int) or (isinstance(label, float) and bool(np.isfinite(label)))


def _describe(predictors: Predictors) -> dict[str, Any]:
    if not isinstance(predictors, Design):
        return {"count": predictors.count, "names": _storable(predictors.names)}
    terms = [[vars(part) | {"levels": _storable(part.levels)} for part in term] for term in predictors.terms]
    return {"formula": predictors.formula, "terms": terms}


def _fit_from(document: dict[str, Any]) -> LdaFit | QdaFit:
    predictors, levels = _predictors_from(document["predictors"]), _labels(document["levels"], "levels")
    categories = document["categories"]
    all_levels = Levels(_labels(categories["labels"], "categories"), categories["ordered"])
    classes, variables = len(levels), predictors.count
    prior, counts = _array(document, "prior", classes), _array(document, "counts", classes)
    _require(set(levels) <= set(all_levels.labels) and isinstance(all_levels.ordered, bool), "categories")
    _require(document["model"] in ("lda", "qda"), "model")
    _require(document["method"] in ESTIMATORS, "method")
    _require(isinstance(document["call_options"], str), "call_options")
    _require(prior.min() >= 0 and 0 < prior.sum() < 1.0001, "prior")
    _require(counts.min() >= 1 and counts.max() < 2**53 and not (counts % 1).any(), "counts")
    common: dict[str, Any] = {
        "levels": levels,
        "method": document["method"],
        "n_dropped": int(document["n_dropped"]),
        "_options": document["call_options"],
        "_all_levels": all_levels,
        "_predictors": predictors,
        "_prior": prior,
        "_counts": counts.astype(np.intp),
        "_means": _array(document, "means", classes, variables),
    }
    if document["model"] == "qda":
        whiteners = _array(document, "whiteners", classes, variables, variables)
        _require(
            np.diagonal(whiteners, axis1=1, axis2=2).all() and not np.tril(whiteners, -1).any(), "whiteners"
        )
        return QdaFit(**common, _whiteners=whiteners)
    svd = _array(document, "svd", None)
    return LdaFit(
        **common,
        svd=svd,
        _scaling=_array(document, "scaling", variables, len(svd)),
        _within_root=_array(document, "within_root", None, variables),
        _whitener=_array(document, "whitener", variables, None),
    )


def _predictors_from(entry: dict[str, Any]) -> Predictors:
    if "formula" not in entry:
        names = None if entry["names"] is None else _labels(entry["names"], "names")
        _require(isinstance(entry["count"], int) and (names is None or len(names) == entry["count"]), "names")
        return Columns(entry["count"], names)
    terms = tuple(tuple(map(_part_from, term)) for term in entry["terms"])
    _require(isinstance(entry["formula"], str) and terms and all(terms), "formula")
    return Design(entry["formula"], terms)


def _part_from(entry: dict[str, Any]) -> Part:
    def as_expression(value: Any) -> Any:
        if isinstance(value, list):
            return tuple(map(as_expression, value))
        return float(value) if isinstance(value, int) else value

    expression = as_expression(entry["expression"])
    _require(is_valid(expression) and entry["first_level"] in (0, 1), "terms")
    levels = None if entry["levels"] is None else _labels(entry["levels"], "terms")
    return Part(expression, levels, int(entry["first_level"]))


def _labels(values: Any, name: str) -> tuple[Hashable, ...]:
    _require(
        isinstance(values, list) and all(map(_is_plain, values)) and len(set(values)) == len(values) > 0, name
    )
    return tuple(values)


def _array(document: dict[str, Any], name: str, *shape: int | None) -> Floats:
    try:
        array = np.array(document[name], dtype=np.float64)
    except (TypeError, ValueError):
        array = np.empty(0)
    fits = array.ndim == len(shape) and all(
        wanted in (None, size) for wanted, size in zip(shape, array.shape, strict=True)
    )
    _require(fits and array.size and np.isfinite(array).all(), name)
    return array


def _require(condition: object, name: str) -> None:
    if not condition:
        raise ValueError(f"its entry {name!r} is not valid")
