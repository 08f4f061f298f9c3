"""Compute on one float or on an array, so that a formula serves both a single draw and a block.

On some processors numpy's log and exp differ from the C library's, which R calls, in the last bit. That is of
no account in a test of acceptance, but a value that is returned needs the slower `c_log` and `c_exp`. Those
call scipy for a single float too, since on Windows its exp and Python's differ in the last bit.
"""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
import scipy

from bdt._data import Floats, Mask

Real = TypeVar("Real", float, Floats)


def log(x: Real) -> Real:
    return math.log(x) if isinstance(x, float) else np.log(x)


def exp(x: Real) -> Real:
    return math.exp(x) if isinstance(x, float) else np.exp(x)


def sqrt(x: Real) -> Real:
    return math.sqrt(x) if isinstance(x, float) else np.sqrt(x)


def expm1(x: Real) -> Real:
    return math.expm1(x) if isinstance(x, float) else np.expm1(x)


def log_factorial(x: Real) -> Real:
    return math.lgamma(x + 1) if isinstance(x, float) else scipy.special.gammaln(x + 1)


def c_log(x: Real) -> Real:
    logarithm = scipy.special.xlogy(1.0, x)
    return float(logarithm) if isinstance(x, float) else np.asarray(logarithm, dtype=np.float64)


def c_exp(x: Real) -> Real:
    power = scipy.special.inv_boxcox(x, 0.0)
    return float(power) if isinstance(x, float) else np.asarray(power, dtype=np.float64)


def floor(x: Real) -> Real:
    return x // 1 if isinstance(x, float) else np.floor(x)


def at_least(x: Real, least: float) -> Real:
    return (x if x > least else least) if isinstance(x, float) else np.maximum(x, least)


def either(condition: bool | Mask, yes: Callable[[Real], Real], no: Callable[[Real], Real], x: Real) -> Real:
    if isinstance(x, float):
        return yes(x) if condition else no(x)
    return np.where(condition, yes(x), no(x))


def series(coefficients: Sequence[float], x: Real) -> Real:
    """Evaluate a polynomial with no constant term, whose highest power comes first."""
    total = 0 * x
    for coefficient in coefficients:
        total += coefficient
        total *= x
    return total
