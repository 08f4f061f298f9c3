"""Compute the Bayes error of two Gaussians, and the bounds on it.

All three come from M(s) = ∫ (P₀ p₀)^s (P₁ p₁)^(1-s) dx, which has a closed form. Bhattacharyya's bound
is M(1/2) and Chernoff's is the least M(s) on [0, 1]. Since min(1, r) is the inverse Mellin transform of
1 / (s (1 - s)), the error ∫ min(P₀ p₀, P₁ p₁) dx is exactly

    1 / (2πi) ∫ M(s) / (s (1 - s)) ds

along any upward path that crosses the real axis between 0 and 1. Every singularity is on the real axis,
so the path is free to start at the saddle point and go downhill, where the integrand hardly oscillates.
Since 1 / (s (1 - s)) = 1 / (1 - s) + 1 / s, the two parts of the integral are the two classes' errors.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import ndtr

from bdt._data import Floats
from bdt.theory._pair import Pair

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(24)
_NEGLIGIBLE = 1e-16
_EDGE = 1e-15
_FAR_ENOUGH = 1e200  # a squared shift at which M is zero
_MOST_PANELS = 10_000
# Within 45° of the vertical, the Gaussian factors of M keep falling.
_MOST_TILT = np.pi / 6


def bhattacharyya_bound(pair: Pair) -> float:
    return float(np.exp(_log_overlap(pair, 0.5))) if min(pair.priors) else 0.0


def chernoff_bound(pair: Pair) -> float:
    if not min(pair.priors):
        return 0.0
    from scipy.optimize import minimize_scalar  # slow to import

    inside = minimize_scalar(lambda s: _log_overlap(pair, s), bounds=(0, 1), options={"xatol": 1e-12})
    return min(float(np.exp(inside.fun)), bhattacharyya_bound(pair), *pair.priors)


def bayes_error(pair: Pair) -> float:
    ceiling = chernoff_bound(pair)
    if ceiling == 0:
        return 0.0
    return min(_integral(pair, lambda s: np.ones((1, len(s))))[0], ceiling)


def error_rates(pair: Pair) -> tuple[float, float]:
    """Return the share of each class that the Bayes rule gives to the other. No prior may be zero."""
    if not pair.curved.any():
        if (distance := np.linalg.norm(pair.shift)) == 0:
            return (0.0, 1.0) if pair.log_odds >= 0 else (1.0, 0.0)
        tilt = pair.log_odds / distance
        return float(ndtr(-distance / 2 - tilt)), float(ndtr(-distance / 2 + tilt))
    if chernoff_bound(pair) == 0:
        return 0.0, 0.0
    first, second = np.clip(np.divide(_integral(pair, lambda s: np.array([s, 1 - s])), pair.priors), 0, 1)
    return float(first), float(second)


def _integral(pair: Pair, factors: Callable[[Any], Any]) -> list[float]:
    """Compute the integral in this module's docstring, times each of some functions of s."""
    from scipy.optimize import brentq

    saddle = brentq(lambda s: _derivatives(pair, s)[0], _EDGE, 1 - _EDGE)
    peak = _log_integrand(pair, saddle)
    a, b, _ = _scaled(pair)
    singularities = np.concatenate([[0, 1], a[a != b] / (a - b)[a != b]])
    s, total = complex(saddle), np.zeros(1, complex)
    for _ in range(_MOST_PANELS):
        first, second = _derivatives(pair, s)
        tilt = np.arctan2(first.real, abs(first.imag)) if s.imag else 0.0
        direction = 1j * np.exp(1j * np.clip(tilt, -_MOST_TILT, _MOST_TILT))
        length = min(np.abs(s - singularities).min() / 2, 4 / (abs(first) + np.sqrt(abs(second))))
        step = direction * length
        nodes = s + step * (_NODES + 1) / 2
        values = np.exp(_log_integrand(pair, nodes) - peak) * factors(nodes)
        total = total + step / 2 * (values @ _WEIGHTS)
        s += step
        if np.abs(values[:, -1] * s).max() < _NEGLIGIBLE * np.abs(total).max():
            # The lower half of the path is this one's mirror image.
            return [float(value) for value in np.exp(peak) * total.imag / np.pi]
    raise ArithmeticError("The Bayes error integral did not converge.")


def _scaled(pair: Pair) -> tuple[Floats, Floats, Floats]:
    """Return the two variances and the squared shift on each axis, in units of the larger variance."""
    excess = np.maximum(pair.log_variances, 0)
    with np.errstate(over="ignore"):
        squares = np.minimum((pair.shift * np.exp(-excess / 2)) ** 2, _FAR_ENOUGH)
    return np.exp(-excess), np.exp(pair.log_variances - excess), squares


def _log_overlap(pair: Pair, s: Any) -> Any:
    at, (a, b, squares) = np.asarray(s)[..., None], _scaled(pair)
    blend = (1 - at) * a + at * b
    volumes = at * pair.log_variances - np.maximum(pair.log_variances, 0) - np.log(blend)
    return (
        np.log(pair.priors[1])
        + s * pair.log_odds
        + (volumes - at * (1 - at) * squares / blend).sum(axis=-1) / 2
    )


def _log_integrand(pair: Pair, s: Any) -> Any:
    return _log_overlap(pair, s) - np.log(s * (1 - s))


def _derivatives(pair: Pair, s: Any) -> tuple[Any, Any]:
    """Return the first two derivatives of the integrand's log."""
    a, b, squares = _scaled(pair)
    blend = (1 - s) * a + s * b
    rate = (b - a) / blend
    first = pair.log_variances - rate - squares * (1 - 2 * s - s * (1 - s) * rate) / blend
    second = rate**2 + 2 * squares * a * b / blend**3
    return (
        pair.log_odds + first.sum() / 2 - 1 / s + 1 / (1 - s),
        second.sum() / 2 + 1 / s**2 + 1 / (1 - s) ** 2,
    )
