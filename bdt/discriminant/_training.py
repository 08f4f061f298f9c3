"""Make the checks that all the models make before they fit."""

from collections.abc import Mapping
from typing import Any, Literal, TypeAlias, get_args

from bdt._data import Floats, Summary, checked_prior, checks, is_by_label
from bdt._errors import BdtError, listed, warn
from bdt.formula import Design, Training

Estimator: TypeAlias = Literal["moment", "mle"]
Method: TypeAlias = Literal["moment", "mle", "t", "mve"]
DEFAULT_NU = 5
ESTIMATORS, METHODS = get_args(Estimator), get_args(Method)


def refuse_other_arguments(function: str, arguments: Mapping[str, object]) -> None:
    for name in arguments:
        if name.upper() == "CV":
            raise BdtError(
                f"There is no CV here. For R's CV = TRUE, call bdt.{function}_cv in this one's place."
            )
        if name == "na_action":
            raise BdtError("There is no na_action here. A formula drops incomplete rows, as na.omit does.")
        raise TypeError(f"{function}() got an unexpected keyword argument {name!r}")


def checked_method(method: object, choices: tuple[str, ...], function: str) -> str:
    if method == "looCV":
        raise BdtError(f'For R\'s method = "looCV", call bdt.{function}_cv with the arguments of the fit.')
    return checks.one_of(method, "method", choices)


def fitted_prior(prior: Any, summary: Summary) -> Floats:
    """Return the prior of the classes that have rows. As in R, one given in order covers empty ones too."""
    if prior is None:
        return summary.shares
    if is_by_label(prior, summary.labels) and len(prior) == len(summary.labels):
        return checked_prior(prior, summary.classes, "prior")
    values = checked_prior(prior, summary.levels, "prior")
    return values[[label in summary.labels for label in summary.levels.labels]]


def require_two_classes(summary: Summary, function: str) -> None:
    if len(summary.labels) < 2:
        raise BdtError(
            f"{function} needs two classes or more, but every row is in class {listed(summary.labels)}."
        )
    if summary.counts.max() == 1:
        raise BdtError("Every class has a single row, so nothing varies within classes. Check the labels.")
    if summary.empty_labels:
        warn(f"Class {listed(summary.empty_labels)} has no rows, and is left out of the fit.")


def refuse_unused_levels(summary: Summary) -> None:
    """Refuse a factor's level with no rows, whose constant column would hide the cause."""
    if isinstance(summary.predictors, Design):
        for name, levels in summary.predictors.unused_levels(summary.means).items():
            raise BdtError(
                f"No row of the fit has the level {listed(levels)} of {name!r}. Take the rows that you want "
                "first, and then drop unused levels with .cat.remove_unused_categories()."
            )


def for_method(given: Training, method: str) -> Training:
    return given if method in ESTIMATORS else given.in_memory(f"The method {method!r}")
