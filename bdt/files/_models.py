"""Load saved models: our own, and the lda and qda fits that R saves."""

from __future__ import annotations

from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.linalg

from bdt._errors import BdtError, listed
from bdt.discriminant import MODEL_VERSION, Fit, fit_from_document, read_model
from bdt.files._r_file import is_r_file, read_r_file
from bdt.files._r_values import Node, attributes_of, kind_of, pairs, symbol, to_python
from bdt.formula import (
    Design,
    Expression,
    Formula,
    Part,
    basis_of,
    check_variable,
    coded_design,
    deparse,
    named_argument,
)
from bdt.r import RList
from bdt.theory import DEFAULT_TOL


def load_model(path: str | PathLike[str]) -> Fit:
    """Read a fit that `save_model` or ``bdt analyze`` wrote, or that R saved. R: ``readRDS``.

    Nothing in the file is evaluated, and R is not needed.

    Parameters
    ----------
    path : str or path
        A model.json; an .rds file with an lda or a qda from MASS; or an .RData file with one such fit.

    Returns
    -------
    Fit
        Of the class that was saved, such as `LdaFit`. One of ours predicts bit for bit as it did.

    Examples
    --------
    >>> bdt.save_model(bdt.lda("Species ~ .", data=bdt.iris()), "model.json")
    >>> bdt.load_model("model.json").levels
    ('setosa', 'versicolor', 'virginica')
    """
    path = Path(path)
    if not is_r_file(path):
        return read_model(path.read_bytes(), path)
    value, is_workspace = read_r_file(path)
    fits = {
        name: variable
        for name, variable in (value if is_workspace else {"": value}).items()
        if is_mass_fit(variable)
    }
    if len(fits) != 1:
        found = f"several fits, {listed(fits)}" if fits else "no lda or qda from MASS (CV = TRUE leaves none)"
        raise BdtError(f"{path} holds {found}. In R, save the one that you want with saveRDS(fit, path).")
    try:
        document = _as_our_document(*fits.values())
    except BdtError as error:
        raise BdtError(f"{path}: {error}") from None
    except (KeyError, IndexError, TypeError, ValueError, AttributeError, RecursionError):
        raise BdtError(f"{path} is damaged: its fit lacks a part that MASS gives.") from None
    return fit_from_document(document, path)


def is_mass_fit(value: Any) -> bool:
    return isinstance(value, RList) and not {"lda", "qda"}.isdisjoint(value.r_class)


def _as_our_document(fit: RList) -> dict[str, Any]:
    means, prior, scaling = fit["means"], np.asarray(fit["prior"]), np.asarray(fit["scaling"])
    call = {name: to_python(node) for name, node in pairs(fit["call"].node)} if "call" in fit else {}
    method = call["method"][0] if isinstance(call.get("method"), np.ndarray) else "moment"
    methods = [name for name in ("moment", "mle", "t", "mve") if name.startswith(method)]
    document = {
        "version": MODEL_VERSION,
        "options": {
            "prior": prior.tolist() if "prior" in call else None,
            "method": methods[0],
            "tol": DEFAULT_TOL,
        },
        "n_dropped": len(fit.get("na.action", ())),
        "levels": fit["prior"].index.tolist(),
        "categories": {"labels": fit["lev"].tolist(), "ordered": False, "declared": True},
        "predictors": asdict(_design(fit)) if "terms" in fit else _columns(means),
        "prior": prior,
        "counts": np.asarray(fit["counts"]),
        "means": np.asarray(means),
        "loss": None,
        "moments": None,
    }
    if "lda" in fit.r_class:
        return document | {"model": "lda", "svd": fit["svd"], "scaling": scaling, "whitener": scaling}
    # The robust methods leave a whitener that is not triangular.
    whiteners = [
        scipy.linalg.rq(whitener)[0] if np.tril(whitener, -1).any() else whitener
        for whitener in np.moveaxis(scaling, -1, 0)
    ]
    return document | {"model": "qda", "whiteners": whiteners}


def _columns(means: pd.DataFrame) -> dict[str, Any]:
    """Describe a matrix's columns. MASS numbers them if they had no names."""
    names, count = [str(name) for name in means.columns], means.shape[1]
    is_unnamed = isinstance(means.columns, pd.RangeIndex) or names == [str(at + 1) for at in range(count)]
    return {"count": count, "names": None if is_unnamed or "" in names or len(set(names)) < count else names}


def _design(fit: RList) -> Design:
    attributes = attributes_of(fit["terms"].node)
    variables, fitted = (_arguments(attributes[name].node) for name in ("variables", "predvars"))
    in_term, classes = np.asarray(attributes["factors"]) > 0, attributes["dataClasses"]
    parts = {}
    for at in np.flatnonzero(in_term.any(axis=1)):
        check_variable(variables[at])
        parts[variables[at]] = _part(fit, variables[at], fitted[at], classes.index[at], classes.iloc[at])
    terms = tuple(tuple(np.flatnonzero(column).tolist()) for column in in_term.T)
    right = " + ".join(":".join(deparse(variables[at]) for at in term) for term in terms)
    # The response is never read again, so one that we could not parse does no harm as a name.
    text = f"{deparse(str(classes.index[0]))} ~ {right}"
    design = coded_design(Formula(text, "", tuple(variables), terms, bool(attributes["intercept"][0])), parts)
    # A fit does not say which contrasts it has, but its columns' names do.
    for term, span in design.spans():
        factors = [part.name for part in term if part.levels is not None]
        if factors and design.names[span.start : span.stop] != tuple(
            fit["means"].columns[span.start : span.stop]
        ):
            raise BdtError(
                f"The term {factors[0]!r} has contrasts other than R's default ones, which are not supported."
            )
    return design


def _part(fit: RList, variable: Expression, fitted: Any, name: str, data_class: str) -> Part:
    """Describe how R coded a variable. `fitted` is the variable's call with the constants that R found."""
    if (basis := basis_of(variable)) is not None:
        return Part(variable, constants=_constants(fitted) if basis.constant_count else ())
    if data_class in ("numeric", "nmatrix.1"):
        return Part(variable)
    if data_class == "logical":
        return Part(variable, (False, True))
    if data_class not in ("factor", "ordered", "character"):
        raise BdtError(f"The term {name!r} is a matrix or a date, which is not supported.")
    return Part(variable, tuple(fit["xlevels"][name]), polynomial=data_class == "ordered")


def _constants(call: tuple[Any, ...]) -> tuple[float, ...]:
    given = {
        argument[1]: argument[2]
        for argument in call[2:]
        if isinstance(argument, tuple) and argument[0] == "="
    }
    if call[0] == "scale":
        centre, divisor = given.get("center"), given.get("scale")
        return centre if isinstance(centre, float) else 0.0, divisor if isinstance(divisor, float) else 1.0
    return tuple(np.concatenate([given["coefs"]["alpha"], given["coefs"]["norm2"]]).tolist())


def _arguments(call: Node) -> list[Any]:
    return list(_expression(call)[1:])


def _expression(node: Node) -> Any:
    """Convert R's parse tree to ours."""
    if kind_of(node) == "SYM":
        return symbol(node)
    if kind_of(node) == "LANG":
        (_, function), *arguments = pairs(node)
        head = _expression(function)
        operands = (
            named_argument(name, _expression(operand)) if name else _expression(operand)
            for name, operand in arguments
        )
        return (head if isinstance(head, str) else deparse(head), *operands)
    value = to_python(node)
    if not isinstance(value, np.ndarray | pd.Series) or len(value) != 1:
        return value
    (item,) = value.tolist()
    if isinstance(item, bool):
        return (str(item).upper(),)
    return ('"', item) if isinstance(item, str) else float(item)
