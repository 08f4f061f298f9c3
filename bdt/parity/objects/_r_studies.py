"""Take apart R's fits for survival times, groups and counts, and its tables of tests."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import scipy

from bdt._data import Floats
from bdt.parity.objects._r_fits import Adapted, coefficients_in, glm, test_parts_in
from bdt.parity.objects._record import AdaptedFit
from bdt.parity.values import Array, Fitted, unnamed

# Solvers stop when the log-likelihood gains little. Python's come this near to its peak.
_LIKELIHOOD_SLACK = 1e-4
# The tolerance with which R's power functions call uniroot.
_ROOT_SLACK = float(np.finfo(float).eps ** 0.25)
_MOST_SHARE = 1e-3  # of a small solution
_MOST_GIVEN_DIGITS = 8
# R's help page gives the accuracy of the studentized range's quantile and of its integral.
_QUANTILE_SLACK, _INTEGRAL_SLACK = 1e-4, 1e-8

_ROUNDED = {"p": (3, 3), "p.adj": (3, 3), "F": (15, 3), "ges": (15, 3), "cor": (2, None)}
_AS_IN_A_TEST = {"p": "p.value", "F": "statistic", "cor": "estimate"}


def _by_likelihood(parts: dict[str, Any], errors: Any, **scales: Any) -> Adapted:
    """Give a fit the tolerances that follow from a solver's slack in its log-likelihood.

    A log-likelihood is quadratic near its peak, so that slack gives a coefficient's, in standard errors.
    `scales` bound the standard errors of the other parts.
    """
    reach = np.sqrt(2 * _LIKELIHOOD_SLACK)
    scales |= {"coefficients": errors, "std.errors": errors}
    tolerances = {name: reach * np.asarray(scale) for name, scale in scales.items()}
    return parts, Fitted(coefficients_in, tolerances | {"logLik": _LIKELIHOOD_SLACK}, has_likelihood=True)


def _cox(coefficients: Any, errors: Floats, fit: dict[str, Any]) -> Adapted:
    parts = {"coefficients": coefficients, "std.errors": errors, "logLik": np.asarray(fit["loglik"])[-1:]}
    return _by_likelihood(parts, errors)


def _coxph(fit: dict[str, Any]) -> Adapted:
    return _cox(fit["coefficients"], np.sqrt(np.diag(np.asarray(fit["var"]))), fit)


def _summary_of_coxph(summary: dict[str, Any]) -> Adapted:
    table = summary["coefficients"]  # the error that its tests use is the last before z and p
    return _cox(table.iloc[:, 0], table.iloc[:, -3].to_numpy(), summary)


def _mixed_model(fit: dict[str, Any]) -> Adapted:
    """Adapt lme4's fit without its standard errors, since statsmodels finds those in another way."""
    parts = {name: part for name, part in fit.items() if name != "std.errors"}
    sigma = np.asarray(fit["sigma"])
    return _by_likelihood(parts, fit["std.errors"], variances=fit["variances"] + sigma**2, sigma=sigma)


def _negative_binomial(fit: dict[str, Any]) -> Adapted:
    errors = glm(fit | {"family": {"family": ["poisson"], "link": ["log"]}})[0]["std.errors"]
    parts = {"coefficients": fit["coefficients"], "theta": fit["theta"], "logLik": fit["twologlik"] / 2}
    return _by_likelihood(parts, errors, theta=fit["SE.theta"])


def _survfit(fit: dict[str, Any]) -> Adapted:
    """Give a survival curve at its events. If there are several, each goes by its stratum's level."""
    table = pd.DataFrame({name: np.asarray(fit[name]) for name in ("time", "surv", "n.risk", "n.event")})
    strata = fit.get("strata")
    sizes = {"": len(table)} if strata is None else dict(strata.items())
    ends = np.cumsum(list(sizes.values()))
    curves = {
        str(name).partition("=")[2]: table.iloc[end - size : end].query("`n.event` > 0")
        for (name, size), end in zip(sizes.items(), ends, strict=True)
    }
    parts = {level: _curve(rows) for level, rows in curves.items()}
    if strata is None:
        return parts[""], Fitted(_curve_in)
    return {level: AdaptedFit(own) for level, own in parts.items()}, Fitted(needs=tuple(parts))


def _curve(rows: pd.DataFrame) -> dict[str, Any]:
    return {str(name): column.to_numpy() for name, column in rows.items()} | {"median": [_median_time(rows)]}


def _median_time(curve: pd.DataFrame) -> float:
    """Return the median time. Where the curve runs level at one half, R takes the middle of that stretch."""
    reaches, passes = (curve["time"][curve["surv"] < 0.5 + slack].min() for slack in (1e-8, -1e-8))
    return float(pd.Series([reaches, passes]).mean())


def _curve_in(array: Array) -> dict[str, Array]:
    return {"surv": array}


def _survdiff(test: dict[str, Any]) -> Adapted:
    degrees = np.count_nonzero(np.asarray(test["exp"]).reshape(len(test["var"]), -1).sum(axis=1)) - 1
    p_value = scipy.stats.chi2.sf(test["chisq"], degrees)
    return {"statistic": test["chisq"], "parameter": [degrees], "p.value": p_value}, Fitted(test_parts_in)


def _tukey(terms: dict[str, Any]) -> Adapted:
    """Adapt the test of one factor.

    Python's functions take only one, so several are left as a list of tables.
    """
    (table,) = terms.values()
    reach = _QUANTILE_SLACK * (table["upr"] - table["diff"]).to_numpy()
    tolerances = {"lwr": reach, "upr": reach, "p adj": _INTEGRAL_SLACK}
    return dict(table.items()), Fitted(None, tolerances, needs=("p adj",))


def _table_of_tests(table: pd.DataFrame) -> Adapted:
    """Adapt a table of rstatix's, which rounds some columns. One row also gets the names of an htest."""
    parts = {str(name): column.to_numpy() for name, column in table.items()}
    tolerances = {name: _half_unit(parts[name], *rule) for name, rule in _ROUNDED.items() if name in parts}
    (p_value, *_) = (name for name in ("p.adj", "p") if name in parts)  # one with neither is a plain table
    needs, required = [str(p_value)], {"Effect", "group1", "group2", "statistic", "F", "cor", p_value}
    if len(table) == 1:
        aliases = {alias: name for name, alias in _AS_IN_A_TEST.items() if name in parts}
        parts |= {alias: parts[name] for alias, name in aliases.items()}
        tolerances |= {alias: tolerances[name] for alias, name in aliases.items()}
        needs, required = [*needs, "p.value"], set()
    optional = tuple(name for name in parts if name not in required)
    parts_in = test_parts_in if len(table) == 1 else None
    return parts, Fitted(parts_in, tolerances, is_rounded=True, needs=tuple(needs), optional=optional)


def _half_unit(values: Floats, digits: int, decimals: int | None) -> Floats:
    """Return the error of values that have been rounded to some digits, or else to some decimals."""
    with_digits = 10.0 ** (np.floor(np.log10(np.abs(values))) + 1 - digits)
    units = [with_digits, np.full(len(values), 0.0 if decimals is None else 10.0**-decimals)]
    fitting = [np.where(np.isclose(values / unit, np.rint(values / unit), 1e-12), unit, 0) for unit in units]
    return np.asarray(np.max(fitting, axis=0) * 0.500001)


def _power(test: dict[str, Any]) -> Adapted:
    """Adapt a power calculation, whose solution is the one number with more digits than anyone types."""
    numbers = {name: float(part[0]) for name, part in test.items() if np.asarray(part).dtype.kind in "fi"}
    (name,) = (
        name for name, number in numbers.items() if float(f"{number:.{_MOST_GIVEN_DIGITS}g}") != number
    )
    tolerances = {} if name == "power" else {"solution": min(_ROOT_SLACK, _MOST_SHARE * numbers[name])}
    return {"solution": [numbers[name]]}, Fitted(
        lambda array: {"solution": unnamed(array.values)}, tolerances
    )


ADAPTERS: dict[str, Callable[[Any], Adapted]] = {
    "coxph": _coxph,
    "summary.coxph": _summary_of_coxph,
    "survfit": _survfit,
    "survdiff": _survdiff,
    "merMod": _mixed_model,
    "negbin": _negative_binomial,
    "TukeyHSD": _tukey,
    "power.htest": _power,
    "rstatix_test": _table_of_tests,
    "cor_test": _table_of_tests,
}
