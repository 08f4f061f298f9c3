"""Store fits as JSON. It is plain data, which is read back with every shape checked and nothing run.

Every model has these entries:

- `model`, `options` and `n_dropped` say how it was fitted.
- `levels` are the classes that had rows, and `categories` are all that were declared.
- `predictors` are the columns' names, or a formula's terms as trees, with each factor's levels and the
  constants of scale() and poly().
- `prior`, `counts` and `means` are as in R.
- `loss` and `na` are what `analyze` was given as --cost and --na. An older file has no `na`.
- `moments` has the classes' plain `means`, a `root` R of the scatter R'R within classes, and each class's
  `log_determinants`. A file of version 1 lacks some of them, so its lda has no Box's M and its qda no
  summary.

The other entries are the arrays that the fit's class lists in `_stored`:

- An lda has `svd`, `scaling` and a `whitener` A, with A'WA = I for the pooled covariance W.
- A qda or an rda has `whiteners`, a triangular one for each class.
- Naive Bayes has `parameters`: each number's standard deviation, and each level's probability.
- An sda has `intensities`, `centre`, `spreads` and `beta`.
"""

from __future__ import annotations

import json
from collections.abc import Hashable, Sequence
from dataclasses import asdict
from functools import partial
from os import PathLike
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from bdt._atomic import write_whole
from bdt._data import Columns, Floats, Levels, PooledMoments, Predictors
from bdt._errors import BdtError
from bdt._upgrades import upgraded_model
from bdt.discriminant._fit import Fit
from bdt.discriminant._models import MODELS
from bdt.discriminant._training import METHODS
from bdt.formula import Design, Part, basis_of, is_valid

MODEL_FORMAT = "bdt-model"
MODEL_VERSION = 2


def save_model(fit: Fit, path: str | PathLike[str]) -> None:
    """Write a fit as JSON, whole or not at all, and without its rows. R: ``saveRDS``.

    Parameters
    ----------
    fit : Fit
        Its labels and column names must be text, finite numbers, booleans or intervals.
    path : str or path

    Examples
    --------
    >>> bdt.save_model(bdt.lda("Species ~ .", data=bdt.iris()), "model.json")
    """
    if not isinstance(fit, Fit):
        raise BdtError("`fit` must be a fitted model, such as lda returns. Call save_model(fit, path).")
    write_whole({Path(path): partial(write_model, fit)})


def write_model(fit: Fit, stream: IO[bytes]) -> None:
    levels, moments = fit._all_levels, fit._moments
    document = {
        "format": MODEL_FORMAT,
        "version": MODEL_VERSION,
        "model": fit._name,
        "options": fit._options,
        "n_dropped": fit.n_dropped,
        "levels": _storable(fit.levels),
        "categories": {
            "labels": _storable(levels.labels),
            "ordered": levels.ordered,
            "declared": bool(levels.declared),
        },
        "predictors": _describe(fit._predictors),
        "prior": fit._prior,
        "counts": fit._counts,
        "means": fit._means,
        "loss": fit._loss,
        "na": fit._gap_marks,
        **{field.removeprefix("_"): getattr(fit, field) for field in fit._stored},
        "moments": moments
        and {
            "means": moments.means,
            "root": moments.root,
            "log_determinants": _with_nulls(moments.log_determinants),
        },
    }
    before = "{"
    for name, value in document.items():
        text = json.dumps(value, allow_nan=False, default=np.ndarray.tolist)
        stream.write(f'{before}\n "{name}": {text}'.encode())
        before = ","
    stream.write(b"\n}\n")


def read_model(content: bytes, path: object) -> Fit:
    """Return the fit in the content of a model.json. `path` names the file in messages."""
    try:
        document = json.loads(content)
    except (ValueError, RecursionError):
        raise BdtError(f"{path} is not a bdt model, or is damaged: it is not complete JSON.") from None
    if not isinstance(document, dict) or document.get("format") != MODEL_FORMAT:
        raise BdtError(f"{path} is not a bdt model. Give the model.json that analyze or save_model wrote.")
    if isinstance(version := document.get("version"), int) and version > MODEL_VERSION:
        raise BdtError(
            f"{path} has format version {version}, and this bdt reads up to {MODEL_VERSION}. Upgrade bdt."
        )
    return fit_from_document(document, path)


def fit_from_document(document: dict[str, Any], path: object) -> Fit:
    try:
        _require(document["version"] in (1, MODEL_VERSION), "version")
        _require(isinstance(document["model"], str) and document["model"] in MODELS, "model")
        fit_type = MODELS[document["model"]].fit_type
        return _fit_from(upgraded_model(document, fit_type._defaults), fit_type)
    except (KeyError, TypeError, ValueError, OverflowError, RecursionError) as error:
        fault = f"{error} is missing" if isinstance(error, KeyError) else error
        raise BdtError(f"{path} is damaged: {fault}. Fit and save the model again.") from None


def _with_nulls(values: Floats | None) -> list[float | None] | None:
    """Spell minus infinity as null, since JSON lacks it."""
    return None if values is None else [value if value > -np.inf else None for value in values.tolist()]


def _storable(labels: Sequence[Hashable] | None) -> list[Hashable] | None:
    """Return labels that JSON can hold. An interval is kept as its text, by which new rows find it."""
    if labels is not None:
        labels = [str(label) if isinstance(label, pd.Interval) else label for label in labels]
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
    terms = [
        [asdict(part) | {"levels": _storable(part.levels)} for part in term] for term in predictors.terms
    ]
    return {"formula": predictors.formula, "terms": terms}


def _fit_from(document: dict[str, Any], fit_type: type[Fit]) -> Fit:
    predictors, levels = _predictors_from(document["predictors"]), _labels(document["levels"], "levels")
    categories = document["categories"]
    labels = _labels(categories["labels"], "categories")
    _require(set(levels) <= set(labels) and isinstance(categories["ordered"], bool), "categories")
    sizes = {"3": 3, "K": len(levels), "p": predictors.count}
    prior, counts = _array(document, "prior", sizes, "K"), _array(document, "counts", sizes, "K")
    # A class that had no rows takes its share of the prior with it.
    lacks_a_share = len(levels) < len(labels) and 0 < prior.sum() < 1
    _require(prior.min() >= 0 and (round(prior.sum(), 5) == 1 or lacks_a_share), "prior")
    _require(counts.min() >= 1 and counts.max() < 2**53 and not (counts % 1).any(), "counts")
    means, moments = _array(document, "means", sizes, "K", "p"), None
    if (entry := document["moments"]) is not None:
        determinants = entry["log_determinants"]
        if determinants is not None:
            determinants = np.nan_to_num(np.array(determinants, dtype=float), nan=-np.inf)
            _require(determinants.shape == counts.shape, "log_determinants")
        moments = PooledMoments(
            counts.astype(np.intp),
            _array({"means": means} | entry, "means", sizes, "K", "p"),
            _array(entry, "root", sizes, "rows", "p"),
            determinants,
        )
    return fit_type(
        levels=levels,
        n_dropped=int(document["n_dropped"]),
        _options=_options_from(document["options"], fit_type),
        _all_levels=Levels(labels, categories["ordered"], labels if categories["declared"] else ()),
        _predictors=predictors,
        _prior=prior,
        _counts=counts.astype(np.intp),
        _means=means,
        _moments=moments,
        _gap_marks=_gap_marks(document["na"]),
        _loss=None if document["loss"] is None else _array(document, "loss", sizes, "K", "K"),
        **{
            field: _array(document, field.removeprefix("_"), sizes, *shape)
            for field, shape in fit_type._stored.items()
        },  # type: ignore[arg-type]
    )


def _options_from(entry: dict[str, Any], fit_type: type[Fit]) -> dict[str, Any]:
    options = {name: entry[name] for name in fit_type._defaults}
    for name, value in options.items():
        is_a_number = type(value) in (int, float) and value >= 0
        is_like_the_default = isinstance(value, str | bool) and type(value) is type(fit_type._defaults[name])
        _require(value in METHODS if name == "method" else is_a_number or is_like_the_default, name)
    return {"prior": entry["prior"], **options}


def _gap_marks(entry: Any) -> tuple[str, ...]:
    _require(isinstance(entry, list) and all(isinstance(mark, str) for mark in entry), "na")
    return tuple(entry)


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
    polynomial, constants = entry["polynomial"], tuple(map(float, entry["constants"]))
    basis = basis_of(expression)
    _require(
        len(constants) == (basis.constant_count if basis else 0) and np.isfinite(constants).all(), "terms"
    )
    _require(polynomial is False or (polynomial is True and levels and entry["first_level"]), "terms")
    return Part(expression, levels, int(entry["first_level"]), polynomial, constants, bool(entry["is_text"]))


def _labels(values: Any, name: str) -> tuple[Hashable, ...]:
    _require(
        isinstance(values, list | tuple)
        and all(map(_is_plain, values))
        and len(set(values)) == len(values) > 0,
        name,
    )
    return tuple(values)


def _array(document: dict[str, Any], name: str, sizes: dict[str, int], *shape: str) -> Floats:
    """Return a stored array of this shape. The first to have a size that is not in `sizes` adds it there."""
    try:
        array = np.array(document[name], dtype=np.float64)
    except (TypeError, ValueError):
        array = np.empty(0)
    fits = array.ndim == len(shape) and all(
        sizes.setdefault(symbol, size) == size for symbol, size in zip(shape, array.shape, strict=True)
    )
    _require(fits and array.size and np.isfinite(array).all(), name)
    return array


def _require(condition: object, name: str) -> None:
    if not condition:
        raise ValueError(f"its entry {name!r} is not valid")
